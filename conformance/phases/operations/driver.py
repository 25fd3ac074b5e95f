"""Steps as real requests: it makes the resources that they need, and keeps track of them."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from conformance.document.pointer import Steps
from conformance.document.values import Json, same
from conformance.document.write import write
from conformance.invariants.diagnoses import ABSENT
from conformance.openapi.encoding import UnsendableError
from conformance.openapi.operation import Operation
from conformance.openapi.resources import (
    KEY_WORDS,
    ResourceGraph,
    ResourceType,
    is_item,
    shape,
    words,
)
from conformance.phases.http.responses import json_in
from conformance.phases.operations.filling import Uniques, filled, near_miss_of
from conformance.phases.operations.identify import (
    Guess,
    guesses,
    in_members,
    items_in,
    member_holding,
)
from conformance.phases.operations.inputs import PARAMETERS, Body, Parameters, call_of
from conformance.phases.operations.inventory import Resource
from conformance.phases.operations.service import Endpoint, Service, Step
from conformance.phases.operations.values import leaves, member_of, value_at, with_value
from conformance.schema.verdict import Expect
from conformance.targets.base import Crash, Unanswered
from conformance.targets.http.wire import Call, Response

SAFE_METHODS = ("GET", "HEAD", "OPTIONS", "TRACE", "QUERY")
GONE = (404, 410)

_NO_BODY, _MADE_UP = "The request has no body.", "An id in the request names nothing."
_FAILURES = 4  # in a row, after which a type is no longer made
_VERIFICATIONS = 3
_MADE_UP_IDS = 20  # for one write
_LAG_OF_202 = 2.0  # seconds
_FIRST_PAUSE = 0.02


class WithheldError(UnsendableError):
    """The request could change or delete what is not ours."""


@dataclass(eq=False)
class Attempt:
    """A request, and later what came of it."""

    endpoint: Endpoint
    step: Step
    subject: Resource | None
    values: dict[str, Json] = field(default_factory=dict)  # real ones, by their keys
    parents: list[Resource] = field(default_factory=list)
    arguments: Json = None
    call: Call = Call("", "")  # noqa: RUF009 (frozen)
    body: Body | None = None
    document: Json = ABSENT  # of the body, as it is sent
    is_valid: bool = True  # under every reading
    is_real: bool = True  # each id in its parameters is that of a resource
    occasion: str = ""  # what a probe has done to it
    answer: Response | Crash | Unanswered = Unanswered("not sent")  # noqa: RUF009 (frozen)
    accepted: bool | None = None
    made: Resource | None = None

    @property
    def status(self) -> int:
        return self.answer.status if isinstance(self.answer, Response) else 0


class Driver:
    """`given` has the values of `--param`. `reach` finds the control of an operation."""

    reach: Callable[[Operation], bool]
    learn: Callable[[Endpoint], None]

    def __init__(self, service: Service, given: Mapping[str, str], lag: float) -> None:
        self._lag = lag
        self.service = service
        self.given = given
        self.graph = ResourceGraph([each.operation for each in service.endpoints.values()])
        self.made: list[Resource] = []
        self.by_bare_names: set[Body] = set()  # whose `account` is an id, as `account_id` is
        needs = (need for each in self.graph.needs.values() for need in each)
        self._pinned = {need.key: given[need.name] for need in needs if need.name in given}
        self._shared: dict[ResourceType, Resource] = {}
        self._scratch: dict[Operation, Resource] = {}
        self._busy: set[ResourceType] = set()
        self._failures: Counter[object] = Counter()
        self._tried: dict[Operation, set[str | None]] = defaultdict(set)  # with made-up ids
        self._missed: dict[Operation, set[str | None]] = defaultdict(set)  # of those, not found
        self._ways: dict[Operation, object] = {}
        self._uniques: dict[object, Uniques] = defaultdict(Uniques)
        self._dangling: dict[tuple[Body, str], Json] = {}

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
        self._set_arguments(attempt, step.text if isinstance(chosen, Parameters) else None)
        attempt.call = call_of(operation, self.service.base, attempt.arguments)
        if not self.service.leads_to(operation, attempt.call):
            raise UnsendableError
        if isinstance(chosen, Body):
            self._set_body(attempt, chosen, step.text, renew)
        elif endpoint.body:
            self._set_body(attempt, endpoint.body, write(endpoint.body.control), renew)
        if operation.method not in SAFE_METHODS:
            self._check_it_is_ours(attempt)
        return attempt

    def send(self, attempt: Attempt) -> Attempt:
        endpoint, operation = attempt.endpoint, attempt.endpoint.operation
        is_plain = attempt.is_valid or attempt.step.entry != PARAMETERS
        is_bare = attempt.call.body is None and bool(endpoint.bodies)
        occasion = attempt.occasion or (
            _NO_BODY if is_bare else "" if attempt.is_real else _MADE_UP
        )
        attempt.answer = self.service.send(
            endpoint,
            attempt.call,
            is_valid=attempt.is_valid,
            is_routed=attempt.is_real and is_plain and not attempt.occasion,
            occasion=occasion,
        )
        attempt.accepted = self.service.verdict(operation, attempt.answer)
        if not attempt.is_real and attempt.status in GONE and operation.method not in SAFE_METHODS:
            self._missed[operation].add(attempt.step.text)
        if attempt.accepted and isinstance(attempt.answer, Response):
            if operation.method == "DELETE":
                self._note_deletion(attempt)
            elif operation.method not in SAFE_METHODS:
                self.uniques(operation).take(attempt.document)
                attempt.made = self._note_creation(attempt, attempt.answer)
                self._note_spoiling(attempt)
        return attempt

    def look(self, reader: Operation, resource: Resource | None) -> Attempt | None:
        """A GET of a resource, or of a list that may show it. None if it cannot be made."""
        with suppress(UnsendableError):
            return self.perform(Step(reader.label), resource)
        return None

    def uniques(self, operation: Operation) -> Uniques:
        return self._uniques[self.type_written_by(operation) or operation]

    def type_written_by(self, operation: Operation) -> ResourceType | None:
        kind = self.graph.subject(operation)
        return self.graph.made_by.get(operation) or (
            kind if kind and operation in kind.updaters else None
        )

    def subject_for(self, operation: Operation) -> Resource | None:
        """Reads and new children share one resource. Any other write gets its own to spoil."""
        kind, endpoint = self.graph.subject(operation), self.service.of(operation)
        if kind is None or self.graph.needs[operation][-1].key in self._pinned:
            return None
        is_gentle = operation.method == "POST" and operation in self.graph.made_by
        if operation.method in SAFE_METHODS or (is_gentle and not endpoint.spends_its_subject):
            return self.shared(kind)
        own = self._scratch.get(operation)
        if own is None or not own.is_usable:
            self.discard(own)
            if own := self.make(kind):
                self._scratch[operation] = own
        return own or (None if operation in kind.makers else self.shared(kind))

    def retire(self, resource: Resource) -> None:
        """It has gone, or is of no more use: the next request gets another."""
        resource.is_spoilt = resource.is_ours

    def shared(self, kind: ResourceType) -> Resource | None:
        found = self._shared.get(kind)
        if found is None or not found.is_usable:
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
        if kind in self._busy or self._failures[kind] >= _FAILURES:
            return None
        self._busy.add(kind)
        try:
            for maker in filter(self.reach, list(kind.makers)):
                step = Step(maker.label, creates=maker.method == "PUT")
                with suppress(UnsendableError):
                    if not (attempt := self.perform(step)).made:
                        self.learn(attempt.endpoint)
                        uniques = self.uniques(maker).names
                        attempt = self.send(self.prepare(step, renew=uniques))
                    if attempt.made:
                        self._failures[kind] = 0
                        if self.lag_after(attempt):
                            self._first_there(kind, attempt, [Guess("", attempt.made.values, True)])
                        return attempt.made
                self._failures[kind] += 1
            return None
        finally:
            self._busy.remove(kind)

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
            if not resource.is_alive and self.made[-1:] == [resource]:
                self.made.pop()

    def clean_up(self, kind: ResourceType | None = None) -> None:
        """Children go before their parents."""
        for resource in reversed(list(self.made)):
            if kind is None or _is_within(resource, kind):
                self.discard(resource)
        self.made = [each for each in self.made if each.is_alive]

    def _borrow(self, kind: ResourceType) -> Resource | None:
        """One that is there already: from a list, or under an id that the description gives."""
        if kind in self._busy or self._failures[kind, "borrow"]:
            return None
        self._failures[kind, "borrow"] += 1
        listers = [*kind.lists, *filter(None, map(self.graph.collection_of, kind.names))]
        for lister in filter(self.reach, dict.fromkeys(listers)):
            attempt = self.perform(Step(lister.label))
            listed = json_in(attempt.answer) if isinstance(attempt.answer, Response) else None
            for item in (items_in(listed) or [])[:1]:
                for guess in (g for g in in_members(kind, item) if self._may_send(g, attempt)):
                    found = Resource(
                        kind, attempt.values | guess.values, False, (*attempt.parents,)
                    )
                    if self._is_there(found) or (guess.is_likely and not kind.readers):
                        return found
        any(map(self.reach, kind.readers))
        return self._shared.get(kind)

    def _may_send(self, guess: Guess, attempt: Attempt) -> bool:
        """A reply may hand a credential back, and a finding would show the request."""
        text, sent = " ".join(map(str, guess.values.values())), str(attempt.document)
        return self.service.client.credentials.secrets.masked(text, sent) == text

    def _is_there(self, resource: Resource) -> bool | None:
        """None if no operation can tell."""
        readers = resource.kind.readers
        attempt = self.look(readers[0], resource) if readers else None
        if attempt is None or not (attempt.accepted or attempt.status in GONE):
            return None
        return bool(attempt.accepted)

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
        if value is None or self._is_there(Resource(kind, attempt.values | values)):
            raise WithheldError
        return values

    def _set_arguments(self, attempt: Attempt, text: str | None) -> None:
        """In a case, the control's value stands for the real one, as do its near misses."""
        endpoint, parameters = attempt.endpoint, attempt.endpoint.parameters
        arguments = control = endpoint.arguments
        if parameters and text is not None:
            parameters.check_shape(text, arguments := parameters.label(text).value)
        real = {
            (need.location, need.name): attempt.values[need.key]
            for need in self.graph.needs[endpoint.operation]
            if need.key in attempt.values
        }
        for each in endpoint.operation.parameters:
            real |= (
                {(each.location, each.name): self.given[each.name]}
                if each.name in self.given
                else {}
            )
        for steps, value in real.items():
            own, usual = value_at(arguments, steps), value_at(control, steps)
            parameter = parameters.by_place.get(steps) if parameters else None
            if parameters is None or parameter is None or own is usual:
                pass
            elif own is ABSENT and parameter.required:
                continue
            elif own is ABSENT or (usual is not ABSENT and same(own, usual)):
                pass
            elif steps[1] in self.given and attempt.is_valid:
                raise WithheldError
            elif spoilt := near_miss_of(parameters.nodes_at(steps), own, value):
                value = spoilt
            else:
                attempt.is_real = False
                continue
            arguments = with_value(arguments, steps, value)
        for need in self.graph.needs[endpoint.operation] if text is not None else ():
            steps = need.location, need.name
            if steps not in real and value_at(arguments, steps) != value_at(control, steps):
                attempt.is_real = False
        attempt.arguments = arguments

    def _set_body(
        self, attempt: Attempt, body: Body, text: str | None, renew: Collection[str]
    ) -> None:
        attempt.body = body
        if text is None:
            return

        def real_id(steps: Steps, value: Json) -> Json:
            return self._referred(attempt, body, steps, value)

        text = filled(body, text, real_id, self.uniques(attempt.endpoint.operation), renew)
        data, media_type = body.encoded(text)
        attempt.document = body.label(text).value
        headers = (*attempt.call.headers, ("Content-Type", media_type))
        attempt.call = replace(attempt.call, body=data, headers=headers)

    def _referred(self, attempt: Attempt, body: Body, steps: Steps, value: Json) -> Json:
        """The id of the resource that a member names, if it names one."""
        operation, name = attempt.endpoint.operation, member_of(steps)
        own, named = self.type_written_by(operation), words(name)
        if (
            named == ["id"]
            and len(steps) > 1
            and self.graph.referred_to(member_of(steps[:-1])) is not own
        ):
            name = f"{member_of(steps[:-1])}_id"  # as in `"customer": {"id": 7}`
            named = words(name) if self.graph.referred_to(name) else named
        needs = self.graph.needs[operation]
        is_about_it = own is not None and own is self.graph.subject(operation)
        if is_about_it and len(steps) < 3 and named in (["id"], words(needs[-1].name)):
            return attempt.values.get(needs[-1].key)
        kind = self.graph.referred_to(name)
        is_bare = len(named) < 2 or named[-1] not in KEY_WORDS
        if kind is None or kind is own or (is_bare and body not in self.by_bare_names):
            return None
        if body.control is not ABSENT and attempt.is_valid and len(str(value)) > 3:
            # One made-up id goes as it is: a reference to nothing must not crash the service.
            is_usual = value in (value_at(body.control, steps), value_at(body.plainest, steps))
            if not is_usual and self._dangling.setdefault((body, name), value) == value:
                attempt.is_real = False
                return None
        if known := [attempt.values[key] for key in kind.names if key in attempt.values]:
            return known[-1]
        found = self.shared(kind)
        attempt.parents += [found] if found else []
        return found and found.id

    def _check_it_is_ours(self, attempt: Attempt) -> None:
        operation, subject = attempt.endpoint.operation, attempt.subject
        needs = self.graph.needs[operation]
        is_made_up = not attempt.is_real and attempt.step.entry == PARAMETERS
        if operation.method != "DELETE":
            # Once so many made-up ids have named nothing, more would tell no more.
            missed = self._missed[operation]
            is_futile = (
                len(missed) >= _MADE_UP_IDS and attempt.step.text not in self._tried[operation]
            )
            if is_made_up and (is_futile or not self._is_vacant(attempt)):
                raise WithheldError
            self._tried[operation].update([attempt.step.text] * is_made_up)
        elif is_made_up:
            raise WithheldError
        elif needs:
            if not (needs[-1].key in self._pinned or (subject and subject.is_ours)):
                raise WithheldError
        elif not any(each.name in self.given for each in operation.parameters if each.required):
            self._check_it_is_empty(operation)

    def _is_vacant(self, attempt: Attempt) -> bool:
        """Whether made-up ids name nothing. With no way to ask, only invalid ones are taken to."""
        needs = self.graph.needs[attempt.endpoint.operation]
        if not needs:
            return True
        values = {n.key: value_at(attempt.arguments, (n.location, n.name)) for n in needs}
        kind, text = self.graph.by_key[needs[-1].key], attempt.step.text or ""
        if ABSENT in values.values():
            return True
        if kind.readers:
            found = Resource(kind, dict.fromkeys(kind.names, values[needs[-1].key]) | values)
            asked = self.look(kind.readers[0], found)
            return asked is not None and 400 <= asked.status < 500
        parameters = attempt.endpoint.parameters
        assert parameters
        return not attempt.is_valid and parameters.is_decisive(text, parameters.label(text))

    def _check_it_is_empty(self, deleter: Operation) -> None:
        """A whole collection is deleted only while its own list shows nothing."""
        lister, maker = (self.graph.at(method, deleter.path) for method in ("GET", "POST"))
        if not (lister and self.reach(lister)):
            raise WithheldError
        if maker in self.graph.made_by:
            self.clean_up(self.graph.made_by[maker])
        attempt = self.perform(Step(lister.label))
        listed = json_in(attempt.answer) if isinstance(attempt.answer, Response) else None
        if not attempt.accepted or items_in(listed) != []:
            raise WithheldError

    def _note_deletion(self, attempt: Attempt) -> None:
        subject, operation = attempt.subject, attempt.endpoint.operation
        if subject and operation in subject.kind.deleters:
            subject.is_deleted = True

    def _note_spoiling(self, attempt: Attempt) -> None:
        written = attempt.made or attempt.subject
        if attempt.endpoint.spends_its_subject and attempt.subject:
            self.retire(attempt.subject)
        if attempt.is_valid or attempt.step.entry == PARAMETERS:
            return
        if written and written.kind is self.type_written_by(attempt.endpoint.operation):
            written.is_spoilt = written.is_ours
            if written.id_member:
                self.service.taint.ids.add((written.id_member, str(written.id)))
                return
        self.service.taint.paths.add(shape(attempt.endpoint.operation.path))

    def _note_creation(self, attempt: Attempt, response: Response) -> Resource | None:
        operation, graph = attempt.endpoint.operation, self.graph
        kind, location = graph.made_by.get(operation), response.headers.get("location")
        if operation.method == "PUT":
            kind, needs = graph.subject(operation), graph.needs[operation]
            is_new = attempt.step.creates or (not attempt.is_real and attempt.body is not None)
            if not (kind and is_item(operation) and is_new and operation in kind.makers):
                return None
            values = {n.key: value_at(attempt.arguments, (n.location, n.name)) for n in needs}
            if attempt.subject and values[needs[-1].key] == attempt.subject.id:
                return None
            made = Resource(kind, dict.fromkeys(kind.names, values[needs[-1].key]) | values, True)
            made.is_sure = True
        elif operation.method == "POST":
            if location and not (kind and kind.readers) and not self._failures[operation, "adopt"]:
                self._failures[operation, "adopt"] += 1
                kind = graph.adopt(operation, location.partition("?")[0]) or kind
            if not (kind and (found := self._identified(kind, attempt, response))):
                return None
            made = found
        else:
            return None
        made.parents = tuple(each for each in attempt.parents if each.kind is not kind)
        made.step, made.call = (
            replace(attempt.step, creates=operation.method == "PUT"),
            attempt.call,
        )
        made.id_member = member_holding(json_in(response), made.id)
        self.made += [made] * made.is_ours
        return made

    def _first_there(
        self, kind: ResourceType, attempt: Attempt, found: list[Guess]
    ) -> Guess | None:
        for _ in polls(self.lag_after(attempt)):
            for guess in found:
                if self._is_there(Resource(kind, attempt.values | guess.values)):
                    return guess
        return None

    def lag_after(self, attempt: Attempt) -> float:
        """How long a write may take to show."""
        return self._lag or _LAG_OF_202 * (attempt.status == 202)

    def _identified(
        self, kind: ResourceType, attempt: Attempt, response: Response
    ) -> Resource | None:
        """The first reply shows where the id is: the place whose value a GET then finds."""
        operation = attempt.endpoint.operation
        if response.status == 200 and "201" in operation.responses and "200" in operation.responses:
            return None  # it was there already
        every = guesses(kind, response, json_in(response), attempt.document)
        found = [each for each in every if self._may_send(each, attempt)]
        chosen = next((each for each in found if each.way == self._ways.get(operation)), None)
        is_known = chosen is not None
        if not is_known and kind.readers and self._failures[operation] < _VERIFICATIONS:
            self._failures[operation] += 1
            chosen = self._first_there(kind, attempt, found)
            self._ways |= {operation: chosen.way} if chosen and operation not in self._ways else {}
            is_known = chosen is not None
        chosen = chosen or next((each for each in found if each.is_likely), None)
        if chosen is None:
            return None
        made = Resource(kind, attempt.values | chosen.values, is_sure=is_known or chosen.is_sure)
        uniques = self.uniques(operation)
        own = [steps for steps, value in leaves(attempt.document) if value == made.id]
        own = [steps for steps in own if type(made.id) is str or words(member_of(steps)) == ["id"]]
        uniques.names.update(map(member_of, own[:1]))
        # An id that we chose, or are not sure of, may be that of another's resource.
        is_new = response.status == 201 or not own or made.id in uniques.made_up
        made.is_ours = is_new and (made.is_sure or not kind.readers)
        return made


def _is_within(resource: Resource, kind: ResourceType) -> bool:
    return resource.kind is kind or any(_is_within(each, kind) for each in resource.parents)


def polls(seconds: float) -> Iterator[None]:
    """At once, and then after longer and longer pauses until the time is up."""
    deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE
    yield
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(pause, left))
        pause *= 2
        yield
