"""Steps as real requests: it makes the resources that they need, and keeps track of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Protocol

from msgspec.structs import replace

from conformance.document.pointer import Steps
from conformance.document.values import Json, is_number
from conformance.document.write import write
from conformance.openapi.encoding import UnsendableError
from conformance.openapi.operation import Operation
from conformance.openapi.resources import (
    ResourceGraph,
    ResourceType,
    shape,
)
from conformance.scenario import Step
from conformance.schema.verdict import Expect
from conformance.targets.api.conditions import DEMANDED, FAILED, IF_MATCH, with_header
from conformance.targets.api.creations import Creations
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.api.filling import Uniques, filled
from conformance.targets.api.guard import Placement, WriteGuard
from conformance.targets.api.identify import (
    in_members,
    items_in,
)
from conformance.targets.api.inputs import PARAMETERS, Body, Parameters, call_of
from conformance.targets.api.references import References
from conformance.targets.api.resources import (
    GONE,
    Attempt,
    Resource,
)
from conformance.targets.api.service import Service
from conformance.targets.api.values import member_of, value_at
from conformance.targets.base import Crash
from conformance.targets.http.crew import WORKER
from conformance.targets.http.guard import WithheldError
from conformance.targets.http.wire import SAFE_METHODS, Response

_NO_BODY, MADE_UP = "The request has no document.", "An id in the request names nothing."
HALF_WRITTEN = "An update of this resource has crashed before, and may have left it unusable."
SPOILT = "This resource has taken an invalid value before, which may have left it unusable."
_CLASHES = (409, 423)
_FAILURES = 4  # in a row, after which a type is no longer made


class Search(Protocol):
    """Finding a control takes resources, and making a resource takes a control."""

    def reach(self, operation: Operation) -> bool: ...

    def learn(self, endpoint: Endpoint) -> None: ...


class Driver:
    """`given` has the values of `--param`, and `allowed` the operations of `--allow-write`."""

    def __init__(
        self,
        service: Service,
        given: Mapping[str, str],
        allowed: Collection[Operation],
        search: Search,
    ) -> None:
        self.observers: list[Callable[[Attempt], None]] = []  # of every answer
        self._search = search
        self.service = service
        self.given = given
        self.graph = ResourceGraph([each.operation for each in service.endpoints.values()])
        self.made: list[Resource] = []
        self.writes: Counter[object] = Counter()  # by what they are about
        self._uniques: dict[object, Uniques] = defaultdict(Uniques)
        self.guard = WriteGuard(service, self.graph, allowed, self._ask, self._uniques)
        service.client.guard = self.guard
        self.creations = Creations(service, self.graph, self.guard, self.look)
        self.references = References(self.graph, given, self.shared)
        needs = (need for each in self.graph.needs.values() for need in each)
        self._pinned = {need.key: given[need.name] for need in needs if need.name in given}
        self._shared: dict[ResourceType, Resource] = {}
        self._homes: dict[Operation, list[Resource]] = {}  # shared ones, on which it last worked
        self._scratch: dict[tuple[Operation, int], Resource] = {}  # of each worker
        self._busy: set[tuple[ResourceType, int]] = set()  # that a worker is making
        self._full: set[ResourceType] = set()  # for which no vacant id was found
        self._failures: Counter[object] = Counter()

    def perform(self, step: Step, subject: Resource | None = None) -> Attempt:
        return self.send(self.prepare(step, subject))

    def prepare(
        self, step: Step, subject: Resource | None = None, renew: Collection[str] = ()
    ) -> Attempt:
        """Raises `UnsendableError`. `renew` names members that get unused values."""
        endpoint = self.service.endpoints[step.operation]
        operation, chosen = endpoint.operation, endpoint.input(step.entry)
        if endpoint.only_creates and subject is None:
            step = replace(step, creates=True)
        if endpoint.parameters and not endpoint.arguments:
            endpoint.arguments = endpoint.parameters.guess(0)
        subject = subject or (None if step.creates else self.subject_for(operation))
        attempt = Attempt(endpoint, step, subject)
        self._find_values(attempt)
        if chosen and step.text is not None:
            label = chosen.label(step.text)
            is_valid = label.expect is Expect.ACCEPT
            attempt.is_valid = is_valid and chosen.is_decisive(step.text, label)
        text = step.text if isinstance(chosen, Parameters) else None
        attempt.arguments = self.references.arguments(attempt, text)
        attempt.call = call_of(operation, self.service.base, attempt.arguments)
        if not self.service.leads_to(operation, attempt.call):
            raise UnsendableError
        self._set_condition(attempt)
        if operation.method == "POST" and (kind := self.graph.made_by.get(operation)):
            self.creations.survey(kind, attempt, self.uniques(operation))
        bare, is_chosen = attempt.call, attempt.is_real and not step.creates
        try:
            self._complete(attempt, renew, is_chosen)
        except WithheldError as error:
            if not error.members:
                raise
            attempt.call, attempt.renewed = bare, error.members
            self._complete(attempt, {*renew, *error.members}, is_chosen)
        return attempt

    def _set_condition(self, attempt: Attempt) -> None:
        """Where a write needs `If-Match`, the control's value stands for the real `ETag`."""
        endpoint, header = attempt.endpoint, attempt.endpoint.header(IF_MATCH)
        if not header or attempt.call.is_safe or attempt.step.creates or not attempt.is_real:
            return
        steps = header.location, header.name
        is_usual = value_at(attempt.arguments, steps) == value_at(endpoint.arguments, steps)
        if is_usual and (header.required or endpoint.statuses[DEMANDED]):
            tag = self.tag_of(endpoint.operation, attempt.values)
            # By RFC 9110 a weak tag matches nothing, but some servers take no other.
            endpoint.takes_weak_tags |= not endpoint.has_accepted and FAILED in endpoint.statuses
            if tag and (endpoint.takes_weak_tags or not tag.startswith("W/")):
                attempt.call = with_header(attempt.call, header.name, tag)

    def tag_of(self, operation: Operation, values: dict[str, Json]) -> str:
        """The `ETag` of what an operation is about. Empty if it has none, or is gone."""
        kind = self.graph.subject(operation)
        reader = self.graph.at("GET", operation.path) or (kind and next(iter(kind.readers), None))
        answer = self._ask(reader, values) if reader else None
        tag = answer.headers.get("etag", "") if answer and answer.status < 300 else ""
        return tag if tag.isascii() and tag.isprintable() else ""

    def _complete(self, attempt: Attempt, renew: Collection[str], is_chosen: bool) -> None:
        """The guard is asked early, so that no more is done for a request that cannot leave."""
        endpoint, step = attempt.endpoint, attempt.step
        if isinstance(chosen := endpoint.input(step.entry), Body):
            self._set_body(attempt, chosen, step.text, renew)
        elif endpoint.body:
            self._set_body(attempt, endpoint.body, write(endpoint.body.control), renew)
        placement = self.guard.place(attempt.call, is_chosen=is_chosen)
        if placement is Placement.OURS and not is_chosen:
            raise UnsendableError  # a made-up id happens to name what other checks rely on
        attempt.is_vacant = placement is Placement.VACANT

    def send(self, attempt: Attempt) -> Attempt:
        endpoint = attempt.endpoint
        is_plain = attempt.is_valid or attempt.step.entry != PARAMETERS
        is_bare = attempt.call.body in (None, b"", b"null") and bool(endpoint.bodies)
        attempt.is_routed = attempt.is_real and is_plain and not attempt.occasion
        attempt.occasion = attempt.occasion or _occasion(attempt, is_bare=is_bare)
        if not attempt.call.is_safe:
            self.writes[attempt.about] += 1
        attempt.answer = self.service.send(endpoint, attempt.call)
        crew = self.service.client.crew
        if crew.has_company and (isinstance(attempt.answer, Crash) or attempt.status in _CLASHES):
            with crew.alone():
                self._send_again(attempt)
        return self.note(attempt)

    def _send_again(self, attempt: Attempt) -> None:
        """Another worker may have been in its way, as in a store with one lock."""
        with suppress(WithheldError):
            again = self.service.send(attempt.endpoint, attempt.call)
            verdict = self.service.verdict(attempt.endpoint.operation, again)
            # A valid POST that is now refused may have been half stored.
            is_doubtful = attempt.is_valid and attempt.call.method == "POST" and not verdict
            if isinstance(again, Response) and not is_doubtful:
                attempt.answer = again

    def note(self, attempt: Attempt) -> Attempt:
        """Take in its answer."""
        operation = attempt.endpoint.operation
        attempt.accepted = self.service.verdict(operation, attempt.answer)
        for observe in self.observers:
            observe(attempt)
        self._note_crash(attempt)
        if attempt.accepted and attempt.is_real:
            above = (each for parent in attempt.parents for each in parent.lineage)
            self._homes[operation] = [each for each in above if self._shared.get(each.kind) is each]
        if attempt.accepted and isinstance(attempt.answer, Response):
            if operation.method == "DELETE":
                self._note_deletion(attempt)
            elif operation.method not in SAFE_METHODS:
                (uniques := self.uniques(operation)).take(attempt.document)
                made = attempt.made = self.creations.of(attempt, attempt.answer, uniques)
                self.made += [made] if made and made.is_ours else []
                self._note_spoiling(attempt)
                self.made += filter(None, [self.creations.renamed(attempt, attempt.answer)])
        return attempt

    def look(self, reader: Operation, resource: Resource | None) -> Attempt | None:
        """A GET of a resource, or of a list that may show it. None if it cannot be made."""
        with suppress(UnsendableError):
            return self.perform(Step(reader.label), resource)
        return None

    def _ask(self, reader: Operation, values: dict[str, Json]) -> Response | None:
        """For the guard. The answer is not judged, since no case has asked for it."""
        kind = self.graph.subject(reader)
        with suppress(UnsendableError):
            call = self.prepare(Step(reader.label), Resource(kind, values) if kind else None).call
            answer = self.service.exchange(call)
            return answer if isinstance(answer, Response) else None
        return None

    def only_update(self, kind: ResourceType) -> None:
        """No PUT has made one, so from now on a PUT goes to one that exists."""
        self._full.add(kind)

    def uniques(self, operation: Operation) -> Uniques:
        return self._uniques[self.graph.written_by(operation) or operation]

    def subject_for(self, operation: Operation) -> Resource | None:
        """Reads and new children share one resource. Any other write gets its own to spoil."""
        kind, endpoint = self.graph.subject(operation), self.service.of(operation)
        if kind is None or self.graph.needs[operation][-1].key in self._pinned:
            return None
        is_gentle = operation.method == "POST" and operation in self.graph.made_by
        if operation.method in SAFE_METHODS or (is_gentle and not endpoint.spends_its_subject):
            return self.shared(kind)
        own = self._scratch.get((operation, WORKER.get()))
        if own is None or not own.is_usable:
            self.discard(own)
            if own := self.make(kind):
                self._scratch[operation, WORKER.get()] = own
        may_create = operation in kind.makers and kind not in self._full
        return own or (None if may_create else self.shared(kind))

    def is_separable(self, operation: Operation) -> bool:
        """Whether workers can call it side by side, each about resources of its own."""
        if operation.method in SAFE_METHODS or self.guard.writes.only_computes(operation):
            return True
        if self.guard.writes.creates(operation) or self.service.of(operation).only_creates:
            return True
        subject = self.subject_for(operation)
        return bool(subject and subject.is_ours and subject in self._scratch.values())

    def retire(self, resource: Resource) -> None:
        """It has gone, or is of no more use: the next request gets another."""
        resource.is_spoilt = resource.is_ours

    def retire_own(self, operation: Operation) -> None:
        if own := self._scratch.get((operation, WORKER.get())):
            self.retire(own)

    def start_afresh(self, resource: Resource) -> None:
        """Anything above it may be what has gone, and may have kept others from being made."""
        self.retire(resource)
        self._failures[resource.kind] = 0
        for parent in resource.parents:
            self.start_afresh(parent)

    def go_back(self, operation: Operation) -> bool:
        """To what it last worked on, if another operation has had that replaced since.

        It may need what the run has built up there, such as a first commit.
        """
        left = [r for r in self._homes.get(operation, ()) if self._shared.get(r.kind) is not r]
        if not left or any(each.damage or not each.is_alive for each in left):
            return False
        for each in left:
            each.is_spoilt, self._shared[each.kind] = False, each
        self._failures.clear()
        return True

    def shared(self, kind: ResourceType) -> Resource | None:
        found = self._shared.get(kind)
        if found is None or not found.is_usable:
            with self.service.client.crew.alone():
                found = self.make(kind) or self._shared.get(kind)
                found = found if found and found.is_usable else self._borrow(kind)
            if found:
                self._shared[kind] = found
        return found

    def keep(self, attempt: Attempt) -> None:
        """What a control has made, or has named by luck, serves the other operations."""
        if made := attempt.made:
            self._shared.setdefault(made.kind, made)
        values = dict(attempt.values)
        for need in self.graph.needs[attempt.endpoint.operation]:
            kind, is_guess = self.graph.by_key[need.key], need.key not in values
            values.setdefault(need.key, value_at(attempt.arguments, (need.location, need.name)))
            if is_guess and attempt.call.method != "DELETE":
                named = dict.fromkeys(kind.names, values[need.key])
                self._shared.setdefault(kind, Resource(kind, named | values))

    def make(self, kind: ResourceType) -> Resource | None:
        if (busy := (kind, WORKER.get())) in self._busy or self._failures[kind] >= _FAILURES:
            return None
        self._busy.add(busy)
        try:
            for maker in filter(self._search.reach, list(kind.makers)):
                if maker.method == "PUT" and kind in self._full:
                    continue
                step = Step(maker.label, creates=maker.method == "PUT")
                with suppress(UnsendableError):
                    if not ((attempt := self.perform(step)).made and attempt.made.is_ours):
                        with self.service.client.crew.alone():
                            self._search.learn(attempt.endpoint)
                            attempt = self.send(self.prepare(step, renew=self.uniques(maker).names))
                    if attempt.made:
                        self._failures[kind] = 0
                        for _ in self.creations.polls(attempt):
                            lags = self.creations.lag_after(attempt)
                            if not lags or self.creations.is_there(attempt.made) is not False:
                                break
                        return attempt.made
                self._failures[kind] += 1
            return None
        finally:
            self._busy.remove(busy)

    def discard(self, resource: Resource | None) -> None:
        """Delete it, if it is ours and DELETE may be called."""
        if not (resource and resource.is_ours and resource.is_alive and resource.kind.deleters):
            return
        deleter = resource.kind.deleters[0]
        with suppress(UnsendableError):
            if self.perform(Step(deleter.label), resource).status in GONE:
                resource.is_deleted = True

    def discard_if_spare(self, resource: Resource | None) -> None:
        """Lists then stay short, and show the next one."""
        if resource and self._shared.get(resource.kind) is not resource:
            self.discard(resource)
            if not resource.is_alive and resource in self.made[-self.service.client.crew.size :]:
                self.made.remove(resource)

    def clean_up(self) -> None:
        """Children go before their parents."""
        for resource in reversed(list(self.made)):
            self.discard(resource)
        self.made = [each for each in self.made if each.is_ours and each.is_alive]

    def _borrow(self, kind: ResourceType) -> Resource | None:
        """One that is there already: from a list, or under an id that the description gives."""
        if job := self.creations.jobs.latest.get(kind):
            return job
        if (kind, WORKER.get()) in self._busy or self._failures[kind, "borrow"]:
            return None
        self._failures[kind, "borrow"] += 1
        listers = [*kind.lists, *filter(None, map(self.graph.collection_of, kind.names))]
        for lister in filter(self._search.reach, dict.fromkeys(listers)):
            attempt = self.perform(Step(lister.label))
            listed = attempt.answer.document if isinstance(attempt.answer, Response) else None
            for item in (items_in(listed) or [])[:1]:
                for guess in in_members(kind, item):
                    found = Resource(
                        kind, attempt.values | guess.values, False, (*attempt.parents,)
                    )
                    is_usable = self.creations.may_send(guess, attempt)
                    if is_usable and (
                        self.creations.is_there(found) if kind.readers else guess.is_likely
                    ):
                        self.creations.found(found)
                        return found
        any(map(self._search.reach, kind.readers))
        return self._shared.get(kind)

    def _find_values(self, attempt: Attempt) -> None:
        operation, subject = attempt.endpoint.operation, attempt.subject
        needs = self.graph.needs[operation]
        values = dict(subject.values) if subject else {}
        attempt.parents += [subject] if subject else []
        for need in reversed(needs[: len(needs) - attempt.step.creates]):
            kind = self.graph.by_key[need.key]
            if need.key not in values | self._pinned and (found := self.shared(kind)):
                values = found.values | values
                attempt.parents.append(found)
        attempt.values = values | {
            n.key: self._pinned[n.key] for n in needs if n.key in self._pinned
        }
        if attempt.step.creates:
            attempt.values |= self._vacant_id(attempt)

    def _vacant_id(self, attempt: Attempt) -> dict[str, Json]:
        endpoint = attempt.endpoint
        need = self.graph.needs[endpoint.operation][-1]
        kind, steps = self.graph.by_key[need.key], (need.location, need.name)
        assert endpoint.parameters
        like = value_at(endpoint.arguments, steps)
        value = self._uniques[kind].unused(endpoint.parameters.nodes_at(steps), steps, like)
        values = dict.fromkeys(kind.names, value)
        if value is None:
            raise WithheldError
        return values

    def _set_body(
        self, attempt: Attempt, body: Body, text: str | None, renew: Collection[str]
    ) -> None:
        attempt.body = body
        if text is None:
            return

        meant: dict[Steps, Json] = {}

        def real_id(steps: Steps, value: Json) -> Json:
            if (real := self.references.in_body(attempt, body, steps, value)) is not None:
                meant[steps] = real
            return real

        text = filled(body, text, real_id, self.uniques(attempt.endpoint.operation), renew)
        data, media_type = body.encoded(text)
        attempt.document = body.label(text).value
        for steps, real in meant.items():  # a near miss may have gone as it was
            sent = value_at(attempt.document, steps)
            if (is_number(sent) or type(sent) is str) and f"{sent}" != f"{real}":
                attempt.dangling[member_of(steps)] = steps
        headers = (*attempt.call.headers, ("Content-Type", media_type))
        attempt.call = replace(attempt.call, body=data, headers=headers)

    def _note_crash(self, attempt: Attempt) -> None:
        """An update may store its value and then crash, as may every later request about it."""
        subject, operation = attempt.subject, attempt.endpoint.operation
        is_update = subject and subject.is_ours and operation in subject.kind.updaters
        if subject and is_update and isinstance(attempt.answer, Crash):
            subject.is_spoilt, subject.damage = True, HALF_WRITTEN

    def _note_deletion(self, attempt: Attempt) -> None:
        subject, operation = attempt.subject, attempt.endpoint.operation
        if subject and attempt.is_real and operation in subject.kind.deleters:
            # A near miss of its id may have been read as another, which names nothing.
            subject.is_deleted = attempt.is_valid or not self.creations.is_there(subject)

    def _note_spoiling(self, attempt: Attempt) -> None:
        written = attempt.made or attempt.subject
        if attempt.endpoint.spends_its_subject and attempt.subject:
            self.retire(attempt.subject)
        if attempt.is_valid or attempt.step.entry == PARAMETERS:
            return
        if written and written.kind is self.graph.written_by(attempt.endpoint.operation):
            written.is_spoilt, written.damage = written.is_ours, written.damage or SPOILT
            if written.id_member:
                self.service.taint.ids.add((written.id_member, str(written.id)))
                return
        self.service.taint.paths.add(shape(attempt.endpoint.operation.path))


def _occasion(attempt: Attempt, *, is_bare: bool) -> str:
    if is_bare:
        return _NO_BODY
    if not attempt.is_real:
        return MADE_UP
    return attempt.subject.damage if attempt.subject and attempt.subject.is_ours else ""
