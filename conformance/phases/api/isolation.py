"""`isolation`: the second user tries each read and write on what the first has made."""

import dataclasses
from collections.abc import Collection, Sequence
from contextlib import suppress

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.differences import differences, place_of
from conformance.invariants.check import observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.openapi.encoding import UnsendableError
from conformance.openapi.operation import Operation
from conformance.openapi.resources import ResourceType
from conformance.phases.api.hearing import Hearing
from conformance.phases.api.marks import Marked, marked_attempts, own_marks, shows
from conformance.phases.api.probes import PROBES
from conformance.phases.api.second_user import SecondUser
from conformance.scenario import Step
from conformance.targets.api.conditions import DEMANDED, FAILED
from conformance.targets.api.driver import Driver
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.api.resources import GONE, Attempt, Resource
from conformance.targets.api.views import Viewer
from conformance.targets.http.wire import SAFE_METHODS, Call, Response

_HINT = (
    "Look a resource up among those of the caller, and a child under the parent in its path. "
    "If any user may do this, name the operation with --public."
)
READ, CHANGED, DELETED = (
    Diagnosis(name, f"one user can {verb} what another has made", _HINT, code=name)
    for verb, name in (
        ("read", "other-user-reads"),
        ("change", "other-user-changes"),
        ("delete", "other-user-deletes"),
    )
)
NAMES = (READ.name, CHANGED.name, DELETED.name)

_DENIED = (401, 403, *GONE)
_UNKNOWN = "the second user's credentials were not seen to work"


class _UnprovenError(Exception):
    """Why a trial shows neither that the users are kept apart, nor that they are not."""


class Isolation:
    def __init__(self, driver: Driver, hearing: Hearing, public: Collection[Operation]) -> None:
        self.second = SecondUser(driver)
        self._driver = driver
        self._graph = driver.graph
        self._service = driver.service
        self._hearing = hearing
        self._public = public
        self._kept: dict[ResourceType, Marked | None] = {}  # for reads, which spoil nothing

    def check(self, endpoints: Sequence[Endpoint]) -> None:
        held = []
        try:
            for endpoint in sorted(endpoints, key=lambda each: each.operation.method != "GET"):
                if kinds := self._kinds_behind(endpoint.operation):
                    try:
                        held += [endpoint] * self._holds(endpoint, kinds)
                    except _UnprovenError as why:
                        self._gap(endpoint, str(why))
                    except UnsendableError:
                        self._gap(endpoint, "no request could be made for the second user")
            for kind in list(self._kept) if held else ():
                if not self.second.is_known:
                    self.second.own(kind)
        finally:
            self.second.clean_up()
        for marked in filter(None, reversed(self._kept.values())):
            self._driver.discard_if_spare(marked.resource)
        self._kept.clear()
        for endpoint in held:
            recorder = self._hearing.task(endpoint).recorder
            if self.second.is_known:
                recorder.cases[Invariant.ISOLATION] += 1
            else:
                self._gap(endpoint, _UNKNOWN)
                recorder.problem(f"--auth: {_UNKNOWN}, so its refusals prove nothing")

    def _gap(self, endpoint: Endpoint, reason: str) -> None:
        self._hearing.task(endpoint).recorder.gap(reason, Invariant.ISOLATION)

    def _kinds_behind(self, operation: Operation) -> list[ResourceType]:
        """Those that it may show or change. To add a child is neither."""
        is_adding = operation.method == "POST" and operation in self._graph.made_by
        if operation in self._public or is_adding:
            return []
        kinds = [each for each in dict.fromkeys(self._graph.by_key.values()) if each.makers]
        subject = self._graph.subject(operation)
        listed = [each for each in kinds if operation in each.lists]
        return listed or ([subject] if subject else kinds * (operation.method == "GET"))

    def _holds(self, endpoint: Endpoint, kinds: list[ResourceType]) -> bool:
        """False after a finding, or where there is nothing of the first user's to be seen."""
        operation = endpoint.operation
        if self._hearing.task(endpoint).is_out_of_time:
            raise _UnprovenError("--time-budget ran out before the second user had tried it")
        if not endpoint.is_reached:
            raise _UnprovenError("it accepts no request of the first user")
        if operation.method in SAFE_METHODS:
            return self._reads(endpoint, kinds)
        self._victim(kinds[0])
        return self._writes(endpoint, kinds[0], is_rehomed=False) and (
            not self._graph.needs[operation][1:] or self._writes_rehomed(endpoint, kinds[0])
        )

    def _victim(self, kind: ResourceType) -> Marked | None:
        if kind not in self._kept:
            self._kept[kind] = self._make(kind)
        return self._kept[kind]

    def _make(self, kind: ResourceType) -> Marked | None:
        for maker in (each for each in kind.makers if self._service.of(each).is_reached):
            creates = maker.method == "PUT"
            with suppress(UnsendableError):
                for attempt, marks in marked_attempts(self._driver, maker, None, creates=creates):
                    if (made := self._driver.send(attempt).made) and made.is_ours:
                        for _ in self._driver.creations.polls(attempt):
                            if self._driver.creations.is_there(made) is not False:
                                break
                        if not marks or self._keeps(made, marks, attempt):
                            return Marked(made, marks or self._own_marks(made))
                        self._driver.discard_if_spare(made)
                    elif attempt.accepted:
                        break
        return None

    def _keeps(self, resource: Resource, marks: frozenset[str], making: Attempt) -> bool:
        """A server may put its own value in the member that was to mark it."""
        if shows(marks, making.answer) or not resource.kind.readers:
            return True
        view = Viewer(self._driver).own(resource)
        return view is None or shows(marks, view.attempt.answer)

    def _own_marks(self, resource: Resource) -> frozenset[str]:
        """Of one that holds no text of ours: what sets it apart from a twin."""
        twin = self._driver.make(resource.kind) if resource.kind.readers else None
        if twin is None:
            return frozenset()
        mine, theirs = (Viewer(self._driver).own(each) for each in (resource, twin))
        self._driver.discard_if_spare(twin)
        return own_marks(resource, mine and mine.document, twin, theirs and theirs.document)

    def _rehomed(self, operation: Operation, resource: Resource) -> Resource | None:
        """Its id, under a parent of the second user's."""
        kinds = (self._graph.by_key[need.key] for need in reversed(self._graph.needs[operation]))
        kind = next((each for each in kinds if each is not resource.kind), None)
        if kind is None or (parent := self.second.own(kind)) is None:
            return None
        values = resource.values | parent.values
        return dataclasses.replace(resource, values=values, parents=(*resource.parents, parent))

    def _reads(self, endpoint: Endpoint, kinds: list[ResourceType]) -> bool:
        operation, is_shown = endpoint.operation, False
        subject = self._graph.subject(operation)
        victims = list(filter(None, map(self._victim, kinds)))
        for group in [[each] for each in victims] if subject else [victims] * bool(victims):
            resource = group[0].resource if subject else None
            first = self._driver.perform(Step(operation.label), resource)
            if not (first.accepted and isinstance(first.answer, Response)):
                continue
            shown = [each for each in group if each.is_in(first, first.answer)]
            if not (shown or subject in kinds):
                continue
            answer = self.second.send(first.call)
            for victim in (each for each in shown if each.is_in(first, answer)):
                return self._report(endpoint, READ, victim.resource, first.call, answer)
            if answer is None or not (answer.status in _DENIED or (shown and answer.status < 500)):
                raise _UnprovenError(_unclear(answer))
            if answer.status < 300:
                self.second.note_served(first.call)
            is_shown = True
            for victim in shown if subject in kinds else ():
                if moved := self._rehomed(operation, victim.resource):
                    call = self._driver.prepare(Step(operation.label), moved).call
                    if victim.is_in(first, answer := self.second.send(call)):
                        return self._report(endpoint, READ, moved, call, answer)
        if not is_shown and (subject or any(operation in each.lists for each in kinds)):
            raise _UnprovenError("it shows the first user nothing that this run has made")
        return is_shown

    def _writes_rehomed(self, endpoint: Endpoint, kind: ResourceType) -> bool:
        try:
            return self._writes(endpoint, kind, is_rehomed=True)
        except (_UnprovenError, UnsendableError):
            self._gap(endpoint, "it could not be tried under a parent of the second user's")
            return True

    def _writes(
        self, endpoint: Endpoint, kind: ResourceType, *, is_rehomed: bool, is_repeat: bool = False
    ) -> bool:
        if (victim := self._make(kind)) is None:
            raise _UnprovenError("the first user could make nothing to try it on")
        operation, resource = endpoint.operation, victim.resource
        try:
            target = self._rehomed(operation, resource) if is_rehomed else resource
            if target is None:
                raise _UnprovenError("the second user could make no parent")
            watched = self._watched(operation, victim)
            self._check_is_no_namesake(victim, target, watched)
            for attempt, marks in marked_attempts(self._driver, operation, target):
                before = self._again(watched)
                answer = self.second.send(attempt.call)
                is_taken = answer is not None and answer.status < 300
                diagnosis, is_proof, witness = self._effect(
                    victim, attempt, marks, (watched, before), is_taken=is_taken
                )
                if diagnosis and not (is_proof or is_repeat):  # it may have changed by itself
                    return self._writes(endpoint, kind, is_rehomed=is_rehomed, is_repeat=True)
                if diagnosis:
                    resource.is_deleted = diagnosis is DELETED
                    return self._report(endpoint, diagnosis, target, attempt.call, answer, witness)
                sent = attempt.call.path.casefold()
                if shows({each for each in victim.marks if each not in sent}, answer):
                    return self._report(endpoint, READ, target, attempt.call, answer)
                may_have_made = is_taken and operation in kind.makers
                if (
                    may_have_made
                    and answer
                    and (answer.status == 201 or self._has_own(target, marks))
                ):
                    self.second.left += not self.second.discard(target)
                    return True
                # Any other operation may have done what no GET of the resource would show.
                if is_taken and operation in (*kind.deleters, *(kind.updaters if marks else ())):
                    return True
                if answer is None or answer.status in (FAILED, DEMANDED) or answer.status >= 500:
                    break
                if is_rehomed and answer.status in _DENIED:
                    return True
                # A refusal counts if the very same request is good enough from the first user.
                if not (is_rehomed or is_taken) and self._driver.send(attempt).accepted:
                    return True
            raise _UnprovenError(_unclear(answer))
        finally:
            self._driver.discard_if_spare(resource)

    def _watched(self, operation: Operation, victim: Marked) -> list[Attempt]:
        """The first user's GETs that show it, with their answers."""
        kind = victim.resource.kind
        beside = self._graph.at("GET", operation.path)
        readers = dict.fromkeys([*(kind.readers[:1] or kind.lists), *filter(None, [beside])])
        looks = filter(None, (self._driver.look(each, victim.resource) for each in readers))
        watched = [
            each
            for each in looks
            if each.accepted
            and isinstance(each.answer, Response)
            and (each.endpoint.operation not in kind.lists or victim.is_in(each, each.answer))
        ]
        if not watched:
            raise _UnprovenError("no GET shows the first user what it does")
        return watched

    def _check_is_no_namesake(
        self, victim: Marked, target: Resource, watched: list[Attempt]
    ) -> None:
        """Where each user has ids of their own, this one may name what the run has not made."""
        look, kind = watched[0], target.kind
        answer = self.second.look(look.endpoint.operation, target)
        if answer is None or answer.status >= 500:
            raise _UnprovenError(_unclear(answer))
        is_listed = look.endpoint.operation in kind.lists
        is_there = any(victim.rows(answer)) if is_listed else answer.status < 300
        if is_there and not victim.is_in(look, answer):
            raise _UnprovenError("for the second user that id names something else, which is kept")

    def _has_own(self, target: Resource, marks: frozenset[str]) -> bool:
        return any(shows(marks, self.second.look(each, target)) for each in target.kind.readers[:1])

    def _again(self, watched: list[Attempt]) -> list[Response]:
        answers = [self._service.exchange(each.call) for each in watched]
        served = [each for each in answers if isinstance(each, Response) and each.status < 500]
        if len(served) < len(answers):
            raise _UnprovenError("the first user could not read it again")
        return served

    def _effect(
        self,
        victim: Marked,
        attempt: Attempt,
        marks: frozenset[str],
        views: tuple[list[Attempt], list[Response]],
        *,
        is_taken: bool,
    ) -> tuple[Diagnosis | None, bool, Call | None]:
        """What the first user sees of a write, whether nothing else explains that, and by what."""
        watched, before = views
        for _ in self._driver.creations.polls(attempt, in_doubt=is_taken):
            for look, old, new in zip(watched, before, self._again(watched), strict=True):
                is_list = look.endpoint.operation in victim.resource.kind.lists
                if shows(marks, new):
                    return CHANGED, True, look.call
                if new.status in (403, *GONE) or (is_list and not any(victim.rows(new))):
                    if not is_list or any(victim.rows(old)):
                        is_whole = look is watched[0] and attempt.call.method == "DELETE"
                        return DELETED if is_whole else CHANGED, is_whole, look.call
                elif is_taken and new.status < 300 and (changed := _changes(victim, old, new)):
                    assert isinstance(look.answer, Response)
                    restless = _changes(victim, look.answer, old)
                    if changed - restless - _changes(victim, new, *self._again([look])):
                        return CHANGED, False, look.call
        return None, False, None

    def _report(
        self,
        endpoint: Endpoint,
        diagnosis: Diagnosis,
        resource: Resource,
        call: Call,
        answer: Response | None,
        witness: Call | None = None,
    ) -> bool:
        if call.is_safe and endpoint.operation.source.get("security") == []:
            raise _UnprovenError("any user can read it, as `security: []` allows; --public says so")
        proof = "the first user sees the effect" if witness else "it holds the first user's data"
        got = f"{answer.name if answer else 'no answer'} for the second user, and {proof}"
        call = replace(call, user=1)
        expected = "HTTP 403 or 404, or nothing of the first user's"
        found = observed(Invariant.ISOLATION, diagnosis, expected, got, text=call.shown)
        earlier = (*resource.calls, *[call] * bool(witness))
        self._hearing.report(endpoint, found, witness or call, PROBES, earlier)
        return False


def _changes(victim: Marked, old: Response, new: Response) -> set[str]:
    one, other = (list(victim.rows(each)) or [each.document] for each in (old, new))
    return {place_of(each.steps) for each in differences(one, other)}


def _unclear(answer: Response | None) -> str:
    got = answer.name if answer else "no answer"
    return f"the second user got {got}, which shows neither access nor a denial"
