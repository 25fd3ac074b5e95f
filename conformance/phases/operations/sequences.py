"""Sequences of steps: played against the service, shrunk, and reported."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from conformance.clusters import by_key
from conformance.codes import code_named
from conformance.document.pointer import Steps, pointer, walk
from conformance.document.values import Json
from conformance.document.write import printable, write
from conformance.invariants.check import observed
from conformance.invariants.diagnoses import ABSENT, CHANGED, LOST, RESIZED, RETYPED
from conformance.invariants.differences import differences, place_of
from conformance.openapi.encoding import UnsendableError
from conformance.phases.operations.comparison import IGNORED
from conformance.phases.operations.driver import Driver
from conformance.phases.operations.inventory import Attempt, Resource
from conformance.phases.operations.readback import MISSING, UNASKED, UNDEAD, Discrepancy, ReadBack
from conformance.phases.operations.service import RESPONSES
from conformance.phases.operations.values import member_of, with_value
from conformance.reports.excerpt import described
from conformance.scenario import Scenario, Step
from conformance.targets.http.curl import curl
from conformance.targets.http.disclosure import Disclosure
from conformance.targets.http.wire import Call

SEQUENCES = "sequence"

_NOT_KEPT = (CHANGED, LOST, RESIZED, IGNORED)
_PLAYS = 40  # to shrink one sequence
_SHRUNK = 3  # sequences for one diagnosis. Others lose steps, and keep their documents


class Player:
    def __init__(self, driver: Driver, read_back: ReadBack) -> None:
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
            recorder, change = each.endpoint.task.recorder, each.change
            if not (each.is_borne_out or each.key in self._read_back.trusted):
                name = member_of(change.steps) or place_of(change.steps)
                reason = (
                    f"`{name}` did not come back as written, and is taken to be the server's own"
                )
                recorder.gap(f"{reason}; --exempt {name} says so", change.invariant)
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
            first.endpoint.task.recorder.gap(reason, first.change.invariant)
        elif (shown := self._again(first, first.steps)) is None:
            reason = f"once, and not again: {first.change.diagnosis.message}"
            first.endpoint.task.recorder.gap(reason, first.change.invariant)
        else:
            self._shrunk.append(first.key[1])
            may_shrink = self._shrunk.count(first.key[1]) <= _SHRUNK
            best, calls = self._smallest(*shown, with_texts=may_shrink)
            name = member_of(best.change.steps)
            if may_shrink and (source := self._derived_from(best)):
                self._sources[best.memory, name] = source
            if source := self._sources.get((best.memory, name), ""):
                reason = f"`{name}` is taken to be worked out from `{source}`; --exempt says so"
                best.endpoint.task.recorder.gap(reason, best.change.invariant)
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
        tried = {best.steps}
        while len(tried) <= _PLAYS and not best.endpoint.task.is_out_of_time:
            simpler = self._simpler(best.steps, with_texts=with_texts)
            if (steps := next((each for each in simpler if each not in tried), None)) is None:
                break
            tried.add(steps)
            best, calls = self._again(best, steps) or (best, calls)
        return best, calls

    def _simpler(self, steps: tuple[Step, ...], *, with_texts: bool) -> Iterator[tuple[Step, ...]]:
        """With fewer steps, and then with fewer members in their documents."""
        last = steps[-1]
        needed = tuple(each for each in steps[:-1] if each.name == last.on and each.on is None)
        yield (*needed, last)
        yield from (
            steps[:n] + steps[n + 1 :] for n in range(len(steps) - 1) if steps[n] not in needed
        )
        for number, step in reversed(list(enumerate(steps))) if with_texts else ():
            for text in self._shorter_texts(step):
                yield (*steps[:number], replace(step, text=text), *steps[number + 1 :])

    def _shorter_texts(self, step: Step) -> Iterator[str]:
        chosen = self._service.endpoints[step.operation].input(step.entry)
        if chosen is None or step.text is None:
            return
        label = chosen.label(step.text)
        members: list[Steps] = [at for at, _ in walk(label.value) if 0 < len(at) < 3]
        documents = [with_value(label.value, at, ABSENT) for at in members]
        for document in [chosen.control] * (chosen.control is not ABSENT) + documents:
            text = write(document)
            if len(text) < len(step.text) and chosen.label(text).expect is label.expect:
                yield text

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
        self._service.record(found.endpoint, replace(failure, more=found.count - 1))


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
