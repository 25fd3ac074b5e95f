"""Write, then read back: through the resource's own GET, and through each list that shows it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import TypeAlias

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.differences import differences, place_of
from conformance.document.pointer import Steps, walk
from conformance.document.values import ABSENT, Json, same
from conformance.invariants.diagnoses import LOST, Diagnosis
from conformance.invariants.storage import (
    IGNORED,
    Alignment,
    Memory,
    Mismatch,
    ViewCheck,
    gathered,
    side_effects,
)
from conformance.openapi.operation import Operation
from conformance.openapi.resources import KEY_WORDS, shape, words
from conformance.phases.api.hearing import Hearing
from conformance.phases.api.watch import Watch
from conformance.scenario import Step
from conformance.targets.api.driver import Driver
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.api.identify import member_holding
from conformance.targets.api.inputs import PARAMETERS, Body
from conformance.targets.api.resources import Attempt, Resource
from conformance.targets.api.values import branches, declared_at, member_of, value_at
from conformance.targets.api.views import View, Viewer
from conformance.targets.http.wire import SAFE_METHODS, Call

OVERREACH = Diagnosis(
    "patch-changes-more",
    "a PATCH changes a member that it does not name",
    "Apply only the members that are in the request: fill in no default for an absent one.",
)
HALF_APPLIED = Diagnosis(
    "refused-write-applied",
    "a write that was refused has changed the resource",
    "Validate the whole request before storing any of it, or undo the write in a transaction.",
)
SIBLING_CHANGED = Diagnosis(
    "other-resource-changed",
    "a write to one resource changes another",
    "Limit the write to the row that the request names, and share no default between rows.",
)
MISSING = Diagnosis(
    "ensure-resource-availability",
    "resource is not available after creation",
    "Serve a resource as soon as its write is answered. If the store lags, give --read-lag.",
    code="created-resource-missing",
)
UNDEAD = Diagnosis(
    "use-after-free",
    "deleted resource still available",
    "Leave what was deleted out of every GET and list. If the store lags, give --read-lag.",
    code="deleted-resource-served",
)

UNASKED = (OVERREACH, HALF_APPLIED, SIBLING_CHANGED)  # both of their values are the server's
_HISTORY = 8  # steps
_PATIENCE = 2  # times that one discrepancy is waited out
_Shown: TypeAlias = Iterator[tuple[Mismatch, View]]


@dataclass(eq=False)
class Discrepancy:
    endpoint: Endpoint  # that wrote
    change: Mismatch
    memory: Memory
    write: Call
    read: Call
    steps: tuple[Step, ...] = ()  # that lead to it
    count: int = 1

    @property
    def key(self) -> tuple[str, str, str]:
        change = self.change
        return self.endpoint.operation.label, change.diagnosis.name, place_of(change.steps)

    @property
    def is_borne_out(self) -> bool:
        return self.memory.bears_out(self.change.steps, self.change.evidence)


@dataclass
class _Past:
    """Of one resource, or of a path that has no id in it."""

    view: View | None = None
    writes: int = 0  # that had been sent when the view was taken
    listed: list[View] = field(default_factory=list)  # just before it was deleted
    steps: list[Step] = field(default_factory=list)


class ReadBack:
    def __init__(self, driver: Driver, hearing: Hearing) -> None:
        self.found: dict[tuple[str, str, str], Discrepancy] = {}
        self.trusted: set[tuple[str, str, str]] = set()  # an earlier run has borne them out
        self.compared: dict[Endpoint, set[Invariant]] = defaultdict(set)
        self._driver = driver
        self._service = driver.service
        self._viewer = Viewer(driver)
        self._watch = Watch()
        self._hearing = hearing
        self._exempt = hearing.job.config.exempt
        self._memories: dict[object, Memory] = defaultdict(Memory)
        self._alignments: dict[tuple[Body, Operation], Alignment] = defaultdict(Alignment)
        self._pasts: dict[object, _Past] = defaultdict(_Past)
        self._waits: Counter[object] = Counter()

    def send(self, attempt: Attempt) -> list[Discrepancy]:
        """Send it, and see what it has done."""
        prelude, operation, subject = (
            self._hearing.prelude,
            attempt.endpoint.operation,
            attempt.subject,
        )
        is_of_one = attempt.is_real and not attempt.step.creates
        reader = self._viewer.reader_after(operation) if is_of_one else None
        is_followed = reader or (subject and operation in subject.kind.deleters)
        past = self._past_of(attempt.about) if is_followed else _Past()
        is_watched = self._watch.is_due(attempt)
        before = past.view or (self._viewer.view(reader, subject) if is_watched else None)
        if subject and operation in subject.kind.deleters and attempt.is_real and attempt.is_valid:
            before, past.listed = self._viewer.own(subject), list(self._viewer.listings(subject))
        prelude.steps = _sequence(attempt, past.steps)
        making = (call for each in attempt.parents for call in each.calls)
        prelude.calls = (*making, *attempt.prelude)
        past.view, past.steps = None, [*past.steps[-_HISTORY:], attempt.step]
        try:
            self._driver.send(attempt)
            past.writes = self._driver.writes[attempt.about]
            prelude.calls = tuple(dict.fromkeys([*prelude.calls, attempt.call]))
            if not attempt.status or operation.method in SAFE_METHODS:
                return []
            is_refused = 400 <= attempt.status < 500
            is_spoilt = not (is_refused or attempt.is_valid or attempt.step.entry == PARAMETERS)
            if is_watched or is_spoilt:
                found = self._settled(attempt, reader, before, past)
                self._watch.note(attempt, is_wrong=is_refused and bool(found))
                return found
            past.view = before if is_refused else None
            return []
        finally:
            prelude.steps = prelude.calls = ()

    def note(self, found: list[Discrepancy]) -> None:
        """Keep the plainest of each kind, to be confirmed and shrunk at the end."""
        for each in found:
            if (known := self.found.setdefault(each.key, each)) is not each:
                best = min(known, each, key=lambda one: len(one.write.body or b""))
                best.count, self.found[each.key] = known.count + 1, best

    def remember(self, resource: Resource) -> None:
        past = self._past_of(resource)
        past.view = past.view or self._viewer.own(resource)

    def revisit(self, resource: Resource, write: Attempt) -> list[Discrepancy]:
        """A write to another resource of its type must have left it and its texts alone."""
        past, maker = self._past_of(resource), self._service.of(resource.kind.makers[0])
        before, past.view = past.view, self._viewer.own(resource)
        if not (before and before.document and past.view):
            return []
        changes = [Mismatch((), "the resource", ABSENT, SIBLING_CHANGED)] * past.view.is_gone
        for change in self._unasked(maker.body, before, past.view, SIBLING_CHANGED):
            changes += [change] * isinstance(change.sent, str)
        return self._discrepancies(write, iter([(each, past.view) for each in changes]))

    def _past_of(self, about: object) -> _Past:
        """A view is void once a write has gone by that was not read back, such as a control."""
        past, writes = self._pasts[about], self._driver.writes[about]
        if past.writes != writes:
            past.view, past.writes = None, writes
        return past

    def _settled(
        self, attempt: Attempt, reader: Operation | None, before: View | None, past: _Past
    ) -> list[Discrepancy]:
        """With a store that lags, only what is still wrong when the time is up counts."""
        found: list[Discrepancy] = []
        creations = self._driver.creations
        is_allowed = bool(creations.lag_after(attempt))
        for is_late in creations.polls(attempt, in_doubt=True):
            found = self._discrepancies(attempt, self._changes(attempt, reader, before, past))
            if is_late and not found:
                creations.note_lag(attempt)
            is_stale = before and past.view and same(before.document, past.view.document)
            is_stale = is_stale or any(each.change.diagnosis in (MISSING, UNDEAD) for each in found)
            patience = _PATIENCE if is_allowed else int(bool(is_stale))
            if all(self._waits[each.key] >= patience for each in found):
                break
        self._waits.update(each.key for each in found)
        if found and attempt.status == 202 and not self._service.config.read_lag:
            reason = "a write that got 202 had not taken effect; --read-lag waits longer"
            attempt.endpoint.gap(reason, Invariant.STATE)
            return []
        return found

    def _discrepancies(self, attempt: Attempt, shown: _Shown) -> list[Discrepancy]:
        memory, steps = self._memory(attempt), self._hearing.prelude.steps
        return [
            Discrepancy(attempt.endpoint, change, memory, attempt.call, view.attempt.call, steps)
            for change, view in shown
            if not self._is_exempt(change.steps)
        ]

    def _memory(self, attempt: Attempt) -> Memory:
        operation = attempt.endpoint.operation
        kind = self._driver.graph.written_by(operation)
        kind = kind or (attempt.subject.kind if attempt.subject and attempt.body is None else None)
        return self._memories[kind or shape(operation.path)]

    def _is_exempt(self, steps: Steps) -> bool:
        places = [place_of(steps[:end]) for end in range(1, len(steps) + 1)]
        names = [*places, *(step for step in steps if isinstance(step, str))]
        return any(fnmatchcase(name, glob) for glob in self._exempt for name in names)

    def _changes(
        self, attempt: Attempt, reader: Operation | None, before: View | None, past: _Past
    ) -> _Shown:
        operation, subject = attempt.endpoint.operation, attempt.subject
        is_update = attempt.is_real and subject and operation in subject.kind.updaters
        if attempt.made:
            view = self._viewer.own(attempt.made)
            if not attempt.is_case:  # the next step of a sequence starts from it
                self._past_of(attempt.made).view = view
            if view and view.is_gone and attempt.made.is_sure and attempt.is_valid:
                yield Mismatch((), "the resource", ABSENT, MISSING), view
            yield from self._of_write(attempt, attempt.made, view, None)
        elif subject and subject.is_deleted and operation in subject.kind.deleters:
            yield from (
                self._of_deletion(attempt, subject, before, past.listed) if attempt.is_valid else ()
            )
        elif attempt.accepted and (reader or is_update):
            past.view = self._viewer.view(reader, subject)
            yield from self._of_write(attempt, subject if is_update else None, past.view, before)
        elif reader and before and 400 <= attempt.status < 500:
            view = past.view = self._viewer.view(reader, subject)
            if view:
                self._hearing.task(attempt.endpoint).recorder.cases[Invariant.STATE] += (
                    view.document is not None
                )
                changes = self._unasked(attempt.body, before, view, HALF_APPLIED)
                yield from ((each, view) for each in changes)

    def _of_write(
        self, attempt: Attempt, resource: Resource | None, view: View | None, before: View | None
    ) -> _Shown:
        if resource and view:
            resource.id_member = member_holding(view.document, resource.id) or resource.id_member
            if resource.is_spoilt and resource.id_member:
                self._service.taint.ids.add((resource.id_member, str(resource.id)))
        if not attempt.is_valid or attempt.document is ABSENT:
            return
        changes = list(self._compare(attempt, view, before, is_summary=False)) if view else []
        if view:
            yield from ((each, view) for each in changes)
        if (
            view
            and before
            and attempt.call.method == "PATCH"
            and isinstance(attempt.document, dict)
        ):
            others = self._unasked(attempt.body, before, view, OVERREACH, attempt.document)
            yield from ((each, view) for each in others)
        is_listed = not (view and view.document) or self._watch.shows_news(attempt)
        for listed in self._viewer.listings(resource) if resource and is_listed else ():
            for change in self._compare(attempt, listed, None, is_summary=view is not None):
                if change.steps not in (each.steps for each in changes):
                    yield change, listed

    def _compare(
        self, attempt: Attempt, view: View, before: View | None, *, is_summary: bool
    ) -> Iterator[Mismatch]:
        body, endpoint = attempt.body, attempt.endpoint
        assert body
        alignment = self._alignments[body, view.attempt.endpoint.operation]
        alignment.learn(attempt.document, view.document)
        inner, outer = alignment.best
        sent, got = value_at(attempt.document, inner), value_at(view.document, outer)
        if not (alignment.is_known and isinstance(sent, dict) and isinstance(got, dict)):
            return
        memory = self._memory(attempt)
        comparison = ViewCheck(body.contract, attempt.document, memory, is_summary=is_summary)
        earlier = value_at(before.document, outer) if before else ABSENT
        ids = {str(each) for each in (attempt.made or attempt).values.values()}
        shown = declared_at(view.nodes, outer)
        got = gathered(sent, got, view.document, shown) if outer else got
        for change in comparison.changes(inner, sent, got, shown, earlier):
            # The path, or the server, has the last word on an id.
            name = member_of(change.steps)
            is_key = name in endpoint.operation.placeholders or set(words(name)[-1:]) & {*KEY_WORDS}
            if is_key and change.evidence == 2 and str(change.got) in ids:
                continue
            # A member that can be stored, and had no value before an update, is not lost by it.
            was_unset = before and value_at(earlier, change.steps[len(inner) :]) is change.got
            is_skipped = (
                change.diagnosis is LOST and was_unset and memory.bears_out(change.steps, 1)
            )
            yield change._replace(diagnosis=IGNORED) if is_skipped else change
        self._hearing.task(endpoint).recorder.cases.update(comparison.compared)
        self.compared[endpoint] |= comparison.compared

    def _unasked(
        self, body: Body | None, before: View, after: View, diagnosis: Diagnosis, sent: Json = None
    ) -> Iterator[Mismatch]:
        """The changes between two views, in members that clients set and `sent` does not name."""
        if body is None or same(before.document, after.document):
            return
        kind = self._driver.graph.written_by(body.operation)
        makers = [self._service.of(each).body for each in (kind.makers[:1] if kind else ())]
        bodies = list(filter(None, [body, *makers]))
        known = (self._alignments[each, after.attempt.endpoint.operation] for each in bodies)
        inner, outer = next((each.best for each in known if each.is_known), ((), ()))
        old, new = value_at(before.document, outer), value_at(after.document, outer)
        named = value_at(sent, inner) if isinstance(value_at(sent, inner), dict) else {}
        if not (isinstance(old, dict) and isinstance(new, dict)):
            return
        roots = [node for each in bodies for node in each.nodes_at(inner)]
        names = dict.fromkeys(name for node in branches(roots) for name in node.properties)
        writable = ((name, declared_at(roots, (name,))) for name in names if name not in named)
        for name, evidence, is_reset in side_effects(old, new, writable, named):
            values = old.get(name, ABSENT), new.get(name, ABSENT)
            yield Mismatch((*inner, name), *values, diagnosis, evidence=evidence, is_reset=is_reset)

    def _of_deletion(
        self, attempt: Attempt, resource: Resource, before: View | None, listed: list[View]
    ) -> _Shown:
        """A resource that is still served, and has changed, has been marked, which is allowed."""
        recorder, own = self._hearing.task(attempt.endpoint).recorder, self._viewer.own(resource)
        if own or self._viewer.is_listed(resource):
            recorder.cases[Invariant.STATE] += 1
            self.compared[attempt.endpoint].add(Invariant.STATE)
        is_served = own is not None and own.document is not None
        earlier = {each.attempt.endpoint: each for each in filter(None, [before, *listed])}
        for view in [own] if own and is_served else list(self._viewer.listings(resource)):
            old = earlier.get(view.attempt.endpoint)
            if old is None and before and _is_a_part(view.document, before.document):
                old = view  # the list did not show it before, and shows nothing new of it
            if old is None or old.document is None:
                reason = "a deleted resource is served, and it is not known how it looked before"
                recorder.gap(reason, Invariant.STATE)
            elif self._changed_places(old, view) - self._restless_places(view, resource):
                recorder.note("a deleted resource is still served, with a mark that says so")
            else:
                yield Mismatch((), ABSENT, "the resource", UNDEAD), view
                return

    def _changed_places(self, one: View, other: View) -> set[str]:
        return {place_of(each.steps) for each in differences(one.document, other.document)}

    def _restless_places(self, view: View, resource: Resource) -> set[str]:
        """Those that change from one reading to the next, as a count of views does."""
        again = (self._viewer.own(resource), *self._viewer.listings(resource))
        alike = (each for each in again if each and each.attempt.endpoint is view.attempt.endpoint)
        return {place for each in alike for place in self._changed_places(view, each)}


def _is_a_part(part: Json, whole: Json) -> bool:
    """The whole may be in an envelope."""
    objects = (each for _, each in walk(whole) if isinstance(each, dict))
    return isinstance(part, dict) and any(
        all(name in each and same(value, each[name]) for name, value in part.items())
        for each in objects
    )


def _sequence(attempt: Attempt, earlier: list[Step]) -> tuple[Step, ...]:
    """The steps that make its subject, bring it to its present state, and make the request."""
    origin = attempt.subject.step if attempt.subject else None
    later = enumerate((*earlier, attempt.step), 1)
    steps = tuple(replace(each, name=number, on=0 if origin else None) for number, each in later)
    return (replace(origin, name=0, on=None), *steps) if origin else steps
