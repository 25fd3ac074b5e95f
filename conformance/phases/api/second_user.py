"""The second user of `--auth`: the requests that it sends, and the resources that it makes."""

from contextlib import suppress

from msgspec.structs import replace

from conformance.openapi.encoding import UnsendableError
from conformance.openapi.operation import Operation
from conformance.openapi.resources import ResourceType
from conformance.phases.api.marks import marked_attempts, shows
from conformance.scenario import Step
from conformance.targets.api.driver import Driver
from conformance.targets.api.identify import guesses
from conformance.targets.api.resources import Attempt, Resource
from conformance.targets.http.wire import Call, Response


class SecondUser:
    """Its answers are not put to the other invariants, and teach the driver nothing."""

    def __init__(self, driver: Driver) -> None:
        self.is_known = False  # its credentials have been seen to work
        self.left = 0  # resources that it has made, and not deleted
        self._driver = driver
        self._service = driver.service
        self._own: dict[ResourceType, Resource | None] = {}

    def send(self, call: Call) -> Response | None:
        answer = self._service.exchange(replace(call, user=1))
        return answer if isinstance(answer, Response) else None

    def look(self, reader: Operation, resource: Resource) -> Response | None:
        """Raises `UnsendableError`."""
        return self.send(self._driver.prepare(Step(reader.label), resource).call)

    def note_served(self, call: Call) -> None:
        """That proves its credentials, if the GET is not served without them."""
        client = self._service.client
        if not (self.is_known or self._service.config.skip_auth_checks):
            bare = replace(call, user=1, without=frozenset(client.users[1].slots))
            answer = self._service.exchange(bare)
            self.is_known = isinstance(answer, Response) and answer.status in (401, 403)

    def own(self, kind: ResourceType) -> Resource | None:
        """One that it has made, under parents of its own."""
        if kind not in self._own:
            self._own[kind] = None
            with suppress(UnsendableError):
                made = self._make(kind)
                del self._own[kind]  # so that it comes after its parents
                self._own[kind] = made
        return self._own[kind]

    def discard(self, resource: Resource) -> bool:
        """Whether it is gone."""
        for deleter in resource.kind.deleters[:1]:
            with suppress(UnsendableError):
                answer = self.send(self._driver.prepare(Step(deleter.label), resource).call)
                return answer is not None and answer.status < 300
        return False

    def clean_up(self) -> None:
        for resource in filter(None, reversed(self._own.values())):
            try:
                self.left -= self.discard(resource)
            finally:
                resource.is_ours = False  # for the first user, its id may name another thing
        self._own.clear()

    def _make(self, kind: ResourceType) -> Resource | None:
        graph = self._driver.graph
        maker = next((each for each in kind.makers if self._service.of(each).is_reached), None)
        if maker is None:
            return None
        creates = maker.method == "PUT"
        above = graph.needs[maker][: -1 if creates else None]
        parent = self.own(graph.by_key[above[-1].key]) if above else None
        if above and parent is None:
            return None
        for attempt, marks in marked_attempts(self._driver, maker, parent, creates=creates):
            if creates and not self._is_vacant(Resource(kind, attempt.values)):
                return None
            answer = self.send(attempt.call)
            if answer is None or answer.status in (401, 403):
                return None
            if answer.status < 300:
                self.is_known = True
                self.left += 1
                return self._found(kind, attempt, answer, marks)
        return None

    def _is_vacant(self, resource: Resource) -> bool:
        """The guard has asked as the first user, who may be shown other things."""
        answers = (self.look(each, resource) for each in resource.kind.readers[:1])
        return any(each and 400 <= each.status < 500 for each in answers)

    def _found(
        self, kind: ResourceType, attempt: Attempt, answer: Response, marks: frozenset[str]
    ) -> Resource | None:
        """It is the run's own if it holds our random values, or a 201 has named it."""
        every = guesses(kind, answer, answer.document, attempt.document)
        found = [each for each in every if self._driver.creations.may_send(each, attempt)]
        ids = [{}] if attempt.step.creates else [each.values for each in found]
        is_named = answer.status == 201 and bool(found) and found[0].is_sure
        for number, values in enumerate(ids):
            made = Resource(kind, attempt.values | values, True, tuple(attempt.parents))
            views = (self.look(each, made) for each in kind.readers[:1])
            is_sure = attempt.step.creates or (is_named and not (number or marks))
            if is_sure or any(shows(marks, each) for each in (views if kind.readers else [answer])):
                made.call = replace(attempt.call, user=1)
                self._driver.guard.own(made, kind.names)
                return made
        return None
