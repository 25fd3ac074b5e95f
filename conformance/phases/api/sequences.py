"""Sequences of steps: played against the service, shrunk, and reported."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import TypeVar

from msgspec.structs import replace

from conformance.clusters import by_key
from conformance.codes import code_named
from conformance.ddmin import SpentError, Trial, ddmin
from conformance.document.differences import Difference, differences, place_of
from conformance.document.pointer import Steps, pointer
from conformance.document.values import ABSENT, Json
from conformance.document.write import printable, write
from conformance.invariants.check import observed
from conformance.invariants.diagnoses import CHANGED, LOST, RESIZED, RETYPED
from conformance.invariants.storage import IGNORED
from conformance.openapi.encoding import UnsendableError
from conformance.phases.api.hearing import RESPONSES, Hearing
from conformance.phases.api.readback import MISSING, UNASKED, UNDEAD, Discrepancy, ReadBack
from conformance.reports.excerpt import described
from conformance.scenario import Scenario, Step
from conformance.targets.api.driver import Driver
from conformance.targets.api.resources import Attempt, Resource
from conformance.targets.api.values import member_of, with_value
from conformance.targets.http.curl import curl
from conformance.targets.http.disclosure import Disclosure
from conformance.targets.http.wire import Call

T = TypeVar("T")
SEQUENCES = "sequence"

_NOT_KEPT = (CHANGED, LOST, RESIZED, IGNORED)
_PLAYS = 40  # to shrink one sequence
_SHRUNK = 3  # sequences for one diagnosis. Others lose steps, and keep their documents


class Player:
    def __init__(self, driver: Driver, hearing: Hearing, read_back: ReadBack) -> None:
        self._hearing = hearing
        self._driver = driver
        self._service = driver.service
        self._read_back = read_back
        self._shrunk: list[str] = []
        self._sources: dict[tuple[object, str], str] = {}  # of the members that are worked out

    def play(self, steps: Sequence[Step]) -> Iterator[tuple[Discrepancy, list[Call]]]:
        """On new resources. Each discrepancy comes with the requests that show it."""
        made: dict[int, Resource] = {}
        calls: list[Call] = []
        shown = []
        for number, step in enumerate(steps, 1):
            subject = None if step.on is None else made.get(step.on)
            if step.on is not None and not (subject and subject.is_usable):
                continue
            with suppress(UnsendableError):
                attempt = self._driver.prepare(step, subject)
                calls += [call for parent in attempt.parents for call in parent.calls]
                found = self._checked(attempt, list(made.values()))
                calls.append(attempt.call)
                made |= {step.name: attempt.made} if attempt.made else {}
                for each in found:
                    each.steps = tuple(steps[:number])
                    shown.append((each, [*dict.fromkeys(calls), each.read]))
        for resource in reversed(made.values()):
            self._driver.discard_if_spare(resource)
        return iter(shown)

    def _checked(self, attempt: Attempt, made: list[Resource]) -> list[Discrepancy]:
        subject = attempt.subject
        kin = [each for each in made if subject and each.kind is subject.kind]
        others = [each for each in kin if each is not subject and each.is_usable][-1:]
        for each in others:
            self._read_back.remember(each)
        found = self._read_back.send(attempt)
        return found + [one for each in others for one in self._read_back.revisit(each, attempt)]

    def report(self, *, may_ask: bool) -> None:
        """Record each discrepancy that shows again on a new resource."""
        confirmed: list[tuple[Discrepancy, list[Call]]] = []
        try:
            for each in self._distinct():
                confirmed += self._confirm(each, may_ask)
        finally:
            _name_alike([each for each, _ in confirmed])
            for each, calls in confirmed:
                self._record(each, calls)

    def _distinct(self) -> Iterator[Discrepancy]:
        found = self._read_back.found
        while found:
            each = found.pop(next(iter(found)))
            related = [other for other in found.values() if other.key[::2] == each.key[::2]]
            change = each.change
            if not (each.is_borne_out or each.key in self._read_back.trusted):
                name = member_of(change.steps) or place_of(change.steps)
                reason = (
                    f"`{name}` did not come back as written, and is taken to be the server's own"
                )
                each.endpoint.gap(f"{reason}; --exempt {name} says so", change.invariant)
            elif heir := next((o for o in related if _explains(o, each)), None):
                heir.count += each.count
            else:
                for other in filter(lambda other: _explains(each, other), related):
                    each.count += found.pop(other.key).count
                yield each

    def _confirm(
        self, first: Discrepancy, may_ask: bool
    ) -> Iterator[tuple[Discrepancy, list[Call]]]:
        if not may_ask:
            reason = "a difference in what was read back could not be tried again"
            first.endpoint.gap(reason, first.change.invariant)
        elif (shown := self._again(first, first.steps)) is None:
            reason = f"once, and not again: {first.change.diagnosis.message}"
            first.endpoint.gap(reason, first.change.invariant)
        else:
            self._shrunk.append(first.key[1])
            may_shrink = self._shrunk.count(first.key[1]) <= _SHRUNK
            best, calls = self._smallest(*shown, with_texts=may_shrink)
            name = member_of(best.change.steps)
            if may_shrink and (source := self._derived_from(best)):
                self._sources[best.memory, name] = source
            if source := self._sources.get((best.memory, name), ""):
                reason = f"`{name}` is taken to be worked out from `{source}`; --exempt says so"
                best.endpoint.gap(reason, best.change.invariant)
            else:
                best.count = first.count
                yield best, calls

    def _derived_from(self, found: Discrepancy) -> str:
        """A member that the smallest write still needs, for another to be given a new value."""
        step = found.steps[-1]
        body = found.endpoint.input(step.entry)
        if found.change.diagnosis is not CHANGED or body is None or step.text is None:
            return ""
        others = differences(body.control, body.label(step.text).value)
        steps = found.change.steps
        added = (each.steps for each in others if each.sent is ABSENT)
        return next((member_of(each) for each in added if each != steps[: len(each)]), "")

    def _again(
        self, like: Discrepancy, steps: Sequence[Step]
    ) -> tuple[Discrepancy, list[Call]] | None:
        return next((each for each in self.play(steps) if each[0].key == like.key), None)

    def _smallest(
        self, best: Discrepancy, calls: list[Call], *, with_texts: bool
    ) -> tuple[Discrepancy, list[Call]]:
        """With the fewest steps, and then with the fewest edits of their controls."""
        plays, task = count(), self._hearing.task(best.endpoint)

        def trial(steps: Sequence[Step] | None) -> Trial:
            nonlocal best, calls
            if next(plays) >= _PLAYS or task.is_out_of_time:
                raise SpentError
            if steps is None:
                return Trial.UNRESOLVED
            shown = self._again(best, steps)
            best, calls = shown or (best, calls)
            return Trial.FAILS if shown else Trial.PASSES

        def reduce(edits: Sequence[T], build: Callable[[list[T]], Sequence[Step] | None]) -> None:
            if edits and trial(build([])) is not Trial.FAILS:
                ddmin(edits, lambda kept: trial(build(kept)))

        steps, last = best.steps, best.steps[-1]
        spare = [each for each in steps[:-1] if not (each.name == last.on and each.on is None)]
        with suppress(SpentError):
            reduce(
                spare, lambda kept: [each for each in steps if each in kept or each not in spare]
            )
            for number in reversed(range(len(best.steps))) if with_texts else ():
                if number < len(best.steps):
                    reduce(
                        self._edits(best.steps[number]), partial(self._edited, best.steps, number)
                    )
        return best, calls

    def _edits(self, step: Step) -> list[Difference]:
        chosen = self._service.endpoints[step.operation].input(step.entry)
        if chosen is None or step.text is None or chosen.control is ABSENT:
            return []
        whole = differences(chosen.control, chosen.label(step.text).value)
        return [part for each in whole for part in _member_by_member(each)]

    def _edited(
        self, steps: tuple[Step, ...], number: int, edits: list[Difference]
    ) -> list[Step] | None:
        """None if that would make a valid document invalid, or the reverse."""
        step = steps[number]
        chosen = self._service.endpoints[step.operation].input(step.entry)
        assert chosen and step.text is not None
        document = chosen.control
        for edit in edits:
            document = with_value(document, edit.steps, edit.got)
        if chosen.label(step.text).expect is not chosen.label(text := write(document)).expect:
            return None
        return [*steps[:number], replace(step, text=text), *steps[number + 1 :]]

    def _record(self, found: Discrepancy, calls: list[Call]) -> None:
        change, client = found.change, self._service.client
        diagnosis, mask = change.diagnosis, client.credentials.secrets.masked
        origin = RESPONSES if diagnosis in (MISSING, UNDEAD) else SEQUENCES
        # A slip at one member is a cause of its own; a habit of the store is one for all.
        # An update that skips members, or fills in their defaults, does so in one piece of code.
        member = "" if change.is_reset or diagnosis is IGNORED else member_of(change.steps)
        member = member or found.endpoint.operation.path
        texts = [call.body.decode(errors="replace") for call in calls if call.body]
        read = f"{found.read.method} {found.read.path}"
        wrote = None if change.diagnosis in UNASKED else change.sent
        values = (change.sent, change.got)
        sent, got = (_shown(each, change.steps, client.disclosure, wrote) for each in values)
        failure = observed(
            change.invariant,
            replace(diagnosis, message=_message(found)),
            mask(sent),
            mask(f"{got}, from {read}", " ".join(texts)),
            case_id=f"{change.invariant}:{origin}:{diagnosis.name}",
            text=(found.write.body or f"{found.write.method} {found.write.path}".encode()).decode(
                errors="replace"
            ),
            pointer=pointer(change.steps),
            place=place_of(change.steps),
            roots=(member,) if code_named(diagnosis.code).is_local else (),
            scenario=Scenario(
                steps=found.steps,
                curl="\n".join(curl(client, each) for each in calls),
                related=tuple(texts[: -1 if found.write.body else None]),
            ),
        )
        self._hearing.record(found.endpoint, replace(failure, more=found.count - 1))


def _member_by_member(edit: Difference) -> Iterator[Difference]:
    """An envelope that is new is one edit for each of its members."""
    if edit.sent is ABSENT and isinstance(edit.got, dict) and edit.got and len(edit.steps) < 2:
        yield from (Difference((*edit.steps, n), ABSENT, each) for n, each in edit.got.items())
    else:
        yield edit


def _name_alike(found: list[Discrepancy]) -> None:
    """A member that is dropped here, and replaced or ignored there, is one mistake."""
    for alike in by_key(found, lambda each: (each.memory, member_of(each.change.steps))):
        is_lost = any(each.change.diagnosis is LOST for each in alike)
        for each in alike:  # the string "null" that comes back as null was not parsed, then
            if is_lost and each.change.diagnosis is RETYPED and each.change.got is None:
                each.change = each.change._replace(diagnosis=LOST)
        unkept = [each for each in alike if each.change.diagnosis in _NOT_KEPT]
        if len({each.change.diagnosis for each in unkept}) > 1:
            for each in unkept:
                each.change = each.change._replace(diagnosis=CHANGED)


def _message(found: Discrepancy) -> str:
    diagnosis = found.change.diagnosis
    is_about_a_value = diagnosis.name != diagnosis.code and found.change.steps
    return f"{diagnosis.message} in storage" if is_about_a_value else diagnosis.message


def _explains(one: Discrepancy, other: Discrepancy) -> bool:
    """A store that rounds also drops zeros, and a lost member looks like an ignored one."""
    names = (
        *one.change.diagnosis.explains,
        *["update-ignored"] * bool(one.change.diagnosis.explains),
    )
    return one.is_borne_out and other.change.diagnosis.name in names


def _shown(value: Json, steps: Steps, disclosure: Disclosure, sent: Json) -> str:
    if value is ABSENT:
        return "nothing"
    if not steps:
        return str(value)
    return described(printable(write(disclosure.scrubbed(value, steps, sent))), 200)
