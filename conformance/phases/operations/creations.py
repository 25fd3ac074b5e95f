"""What an accepted request has made, and whether that is the run's own to delete."""

import time
from collections import Counter
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.values import Json
from conformance.invariants.diagnoses import ABSENT
from conformance.openapi.operation import Operation
from conformance.openapi.resources import KEY_WORDS, ResourceGraph, ResourceType, is_item, words
from conformance.phases.http.responses import json_in
from conformance.phases.operations.filling import Uniques
from conformance.phases.operations.identify import Guess, guesses, member_holding
from conformance.phases.operations.inventory import Attempt, Resource
from conformance.phases.operations.service import Service
from conformance.phases.operations.values import leaves, member_of
from conformance.targets.http.wire import Response

_VERIFICATIONS = 3  # replies of one operation in which the id is looked for
_USUAL_LAG = 2.0  # seconds, after a 202 or of a store that is seen to lag
_DOUBT = 0.5  # seconds for which the first stale reading of a kind is watched
_FIRST_PAUSE = 0.02


class Creations:
    """`is_there` asks for a resource, and gives None if no operation can tell."""

    def __init__(
        self, service: Service, graph: ResourceGraph, is_there: Callable[[Resource], bool | None]
    ) -> None:
        self._service = service
        self._graph = graph
        self._is_there = is_there
        self._has_lagged = False
        self._ways: dict[Operation, list[object]] = {}  # that have given the right id so far
        self._searches: Counter[Operation] = Counter()
        self._located: set[Operation] = set()
        self._known: dict[tuple[object, ...], Resource] = {}

    def of(self, attempt: Attempt, response: Response, uniques: Uniques) -> Resource | None:
        method = attempt.call.method
        made = self._put(attempt) if method == "PUT" else None
        made = self._posted(attempt, response, uniques) if method == "POST" else made
        if made is None:
            return None
        known = self._known.get(_identity(made))
        if method == "POST" and made.is_sure and known and known.is_alive:
            made.is_ours &= known.is_ours
            if response.status != 201:
                attempt.is_repeat = True
                return None
        made.parents = tuple(each for each in attempt.parents if each.kind is not made.kind)
        made.step, made.call = replace(attempt.step, creates=method == "PUT"), attempt.call
        made.id_member = member_holding(json_in(response), made.id)
        self.remember(made)
        return made

    def remember(self, resource: Resource) -> None:
        self._known[_identity(resource)] = resource

    def polls(self, attempt: Attempt, *, in_doubt: bool = False) -> Iterator[bool]:
        """At once, then after longer and longer pauses, for as long as a write may take to show.

        Each says whether it comes later than the user, or the status, has allowed for.
        """
        allowed = self.lag_after(attempt)
        deadline, pause = time.monotonic() + (allowed or _DOUBT * in_doubt), _FIRST_PAUSE
        yield False
        while (left := deadline - time.monotonic()) > 0:
            time.sleep(min(pause, left))
            pause *= 2
            yield not allowed

    def lag_after(self, attempt: Attempt) -> float:
        lags = attempt.status == 202 or self._has_lagged
        return self._service.job.config.read_lag or _USUAL_LAG * lags

    def note_lag(self, attempt: Attempt) -> None:
        """That may be by design, so it is no finding. From now on, writes are waited for."""
        self._has_lagged = True
        reason = "a write did not show at once; if the store may lag, --read-lag says so"
        attempt.endpoint.task.recorder.gap(reason, Invariant.STATE)

    def may_send(self, guess: Guess, attempt: Attempt) -> bool:
        """A reply may hand a credential back, and a finding would show the request."""
        text, sent = " ".join(map(str, guess.values.values())), str(attempt.document)
        return self._service.client.credentials.secrets.masked(text, sent) == text

    def _ids_sent(self, attempt: Attempt) -> dict[str, Json]:
        """A service that takes a made-up parent keeps the new resource under that one."""
        needs = () if attempt.is_real else self._graph.needs[attempt.endpoint.operation]
        sent = attempt.sent_for(needs).items()
        return attempt.values | {key: value for key, value in sent if value is not ABSENT}

    def _put(self, attempt: Attempt) -> Resource | None:
        """A made-up id was known to be vacant before it was sent."""
        operation = attempt.endpoint.operation
        kind, needs = self._graph.subject(operation), self._graph.needs[operation]
        is_new = attempt.step.creates or not attempt.is_real
        if not (kind and is_item(operation) and is_new and operation in kind.makers):
            return None
        values = attempt.sent_for(needs)
        own = values[needs[-1].key]
        if not attempt.step.creates and own == attempt.values.get(needs[-1].key):
            return None
        return Resource(kind, dict.fromkeys(kind.names, own) | values, is_ours=True, is_sure=True)

    def _posted(self, attempt: Attempt, response: Response, uniques: Uniques) -> Resource | None:
        operation = attempt.endpoint.operation
        kind, location = self._graph.made_by.get(operation), response.headers.get("location")
        if location and not (kind and kind.readers) and operation not in self._located:
            self._located.add(operation)
            kind = self._graph.adopt(operation, location.partition("?")[0]) or kind
        if kind and response.status == 200 and operation.responses.keys() >= {"200", "201"}:
            attempt.is_repeat = True
        guess = self._id_in(kind, attempt, response) if kind and not attempt.is_repeat else None
        if kind is None or guess is None:
            return None
        made = Resource(kind, self._ids_sent(attempt) | guess.values, is_sure=guess.is_sure)
        names = (member_of(at) for at, value in leaves(attempt.document) if value == made.id)
        chosen = [n for n in names if type(made.id) is str or set(words(n)[-1:]) & set(KEY_WORDS)]
        uniques.names.update(chosen[:1] if guess.is_sure else ())
        # An id that we chose, or are not sure of, may be that of another's resource.
        is_new = response.status == 201 or not chosen or made.id in uniques.made_up
        made.is_ours = is_new and guess.is_sure and (guess.is_likely or type(made.id) is str)
        return made

    def _id_in(self, kind: ResourceType, attempt: Attempt, response: Response) -> Guess | None:
        """The first reply shows where the id is: the place whose value a GET then finds.

        Two places may agree at first, as `id` and `number` do. A GET decides once they differ.
        """
        operation = attempt.endpoint.operation
        every = guesses(kind, response, json_in(response), attempt.document)
        found = [each for each in every if self.may_send(each, attempt)]
        known = [each for each in found if each.way in self._ways.get(operation, ())]
        is_first = operation not in self._ways and self._searches[operation] < _VERIFICATIONS
        if kind.readers and (is_first or any(each.values != known[0].values for each in known)):
            self._searches[operation] += 1
            known = self._verified(kind, attempt, known or found) or known[:1]
            if known:
                self._ways[operation] = [each.way for each in known]
        if known:
            return known[0]._replace(is_sure=True)
        return next((each for each in found if each.is_likely), None)

    def _verified(self, kind: ResourceType, attempt: Attempt, found: list[Guess]) -> list[Guess]:
        """The first that names a resource, with those that agree with it."""
        is_first = self._searches[attempt.endpoint.operation] == 1
        for is_late in self.polls(attempt, in_doubt=bool(found) and is_first):
            for guess in found:
                if self._is_there(Resource(kind, self._ids_sent(attempt) | guess.values)):
                    if is_late:
                        self.note_lag(attempt)
                    return [each for each in found if each.values == guess.values]
        return []


def _identity(resource: Resource) -> tuple[object, ...]:
    return resource.kind, *sorted((key, str(each)) for key, each in resource.values.items())
