"""What an accepted request has made, and whether that is the run's own to delete."""

import dataclasses
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.values import ABSENT, Json
from conformance.openapi.operation import Operation
from conformance.openapi.resources import (
    KEY_WORDS,
    ResourceGraph,
    ResourceType,
    is_item,
    shape,
    words,
)
from conformance.targets.api.fields import readings
from conformance.targets.api.filling import Uniques
from conformance.targets.api.guard import WriteGuard
from conformance.targets.api.identify import (
    Guess,
    Naming,
    guesses,
    in_members,
    items_in,
    member_holding,
    naming,
)
from conformance.targets.api.jobs import Jobs
from conformance.targets.api.resources import GONE, Attempt, Birth, Resource
from conformance.targets.api.service import Service
from conformance.targets.api.values import leaves, member_of
from conformance.targets.http.wire import Response

_VERIFICATIONS = 3  # replies of one operation in which the id is looked for
_USUAL_LAG = 2.0  # seconds, after a 202 or of a store that is seen to lag
_DOUBT = 0.5  # seconds for which the first stale reading of a kind is watched
_FIRST_PAUSE = 0.02
_UNGUESSABLE = 16  # characters, past which two types of resource share no id by chance


class Creations:
    """`look` makes a GET of a resource, or of a list that may show it."""

    def __init__(
        self,
        service: Service,
        graph: ResourceGraph,
        guard: WriteGuard,
        look: Callable[[Operation, Resource | None], Attempt | None],
    ) -> None:
        self.jobs = Jobs(graph, look)
        self._service = service
        self._graph = graph
        self._guard = guard
        self._look = look
        self._surveyed: set[tuple[ResourceType, str]] = set()
        self._reusing: dict[Operation, int] = {}  # the status with which it gives back an old one
        self._assigning: set[Operation] = set()  # that have chosen an id themselves
        self._addresses: dict[Operation, list[str]] = {}
        self._has_lagged = False
        self._ways: dict[Operation, list[object]] = {}  # that have given the right id so far
        self._searches: Counter[Operation] = Counter()
        self._located: set[Operation] = set()
        self._known: dict[tuple[object, ...], Resource] = {}

    def of(self, attempt: Attempt, response: Response, uniques: Uniques) -> Resource | None:
        method = attempt.call.method
        made = self._put(attempt) if method == "PUT" else None
        made = self._posted(attempt, response, uniques) if method == "POST" else made
        if made is None or _identity(made) in map(_identity, attempt.repeats):
            return None
        known = self._known.get(_identity(made))
        maker = attempt.endpoint.operation
        if method == "POST" and made.is_sure and known and known.is_alive:
            # To be given the row that we ask for by the service's own id says nothing of others.
            if attempt.is_valid and not (
                maker in self._assigning and self._choosing(made, attempt)
            ):
                self._note_reuse(attempt, known)
            made.is_ours &= known.is_ours
            if response.status != 201:
                attempt.is_repeat = True
                return None
        made.parents = tuple(each for each in attempt.parents if each.kind is not made.kind)
        made.step, made.call = replace(attempt.step, creates=method == "PUT"), attempt.call
        made.id_member = member_holding(response.document, made.id)
        made.birth = Birth(response.status, _has_made_up_value(attempt.document, uniques))
        if method == "POST" and made.is_ours:
            made.is_ours = self._is_new(made, maker)
        self._known[_identity(made)] = made
        self._guard.note_id_member(made)
        if made.is_ours and (keys := self._keys_of(made, attempt, response)):
            self._guard.own(made, keys)
        else:
            made.is_ours = False
        return made

    def renamed(self, attempt: Attempt, response: Response) -> Resource | None:
        """A resource of ours under the id that an update has given it, to be deleted there."""
        old, operation = attempt.subject, attempt.endpoint.operation
        if not (old and old.is_ours and attempt.is_real and operation in old.kind.updaters):
            return None
        sent, told = (
            [value for at, value in leaves(each) if at[-1:] == (old.id_member,) and len(at) < 3]
            for each in (attempt.document, response.document)
        )
        if not (old.kind.deleters and sent) or sent[0] == old.id or sent[0] not in told:
            return None
        keys = _own_keys(old.kind)
        new = dataclasses.replace(old, values=old.values | dict.fromkeys(keys, sent[0]))
        if not self.is_there(new) or self._is_still_served(old):
            return None
        self._guard.own(new, [key for key in keys if self._guard.is_ours(key, old.id)])
        return new

    def _is_still_served(self, old: Resource) -> bool:
        """A redirect to its new name, of which `is_there` can tell nothing, is not that."""
        attempt = self._look(old.kind.readers[0], old)
        return attempt is None or 200 <= attempt.status < 300

    def survey(self, kind: ResourceType, attempt: Attempt, uniques: Uniques) -> None:
        """Before the first of a type is made, see what a list shows to be there already."""
        if (kind, attempt.call.path) in self._surveyed or any(p.is_ours for p in attempt.parents):
            return
        self._surveyed.add((kind, attempt.call.path))
        for lister in kind.lists[:1] if attempt.is_real else ():
            listed = self._look(lister, Resource(kind, attempt.values))
            answer = listed.answer if listed and listed.accepted else None
            for item in items_in(answer.document) or () if isinstance(answer, Response) else ():
                for guess in (each for each in in_members(kind, item) if each.is_likely):
                    self._guard.note_anothers(kind, next(reversed(guess.values.values())))
                    break
                for steps, value in leaves(item):
                    if isinstance(value, str) and naming(kind, member_of(steps)) is not Naming.NONE:
                        uniques.avoid(steps, value)

    def found(self, resource: Resource) -> None:
        """A list has shown it. What lies under something of ours is ours to change."""
        self._known[_identity(resource)] = resource
        if any(each.is_ours for each in resource.parents):
            self._guard.own(dataclasses.replace(resource, is_ours=True), _own_keys(resource.kind))
        else:
            self._guard.note_anothers(resource.kind, resource.id)

    def is_there(self, resource: Resource) -> bool | None:
        """None if no operation can tell."""
        readers = resource.kind.readers
        attempt = self._look(readers[0], resource) if readers else None
        if attempt is None or not (attempt.accepted or attempt.status in GONE):
            return None
        return bool(attempt.accepted)

    def _is_new(self, made: Resource, maker: Operation) -> bool:
        """Some POSTs answer with the row that has those values already, as if they had made it."""
        assert made.birth
        is_under_ours = any(each.is_ours for each in made.parents)
        if self._guard.is_anothers(made.kind, made.id) and not is_under_ours:
            self._guard.changed[maker.label] = None
            return False
        is_like_a_reuse = self._reusing.get(maker) == made.birth.status
        return is_under_ours or made.birth.has_made_up_value or not is_like_a_reuse

    def _note_reuse(self, attempt: Attempt, known: Resource) -> None:
        maker = attempt.endpoint.operation
        self._reusing[maker] = attempt.status
        if known.is_ours and known.birth:
            known.is_ours = self._is_new(known, maker)

    def _keys_of(self, made: Resource, attempt: Attempt, response: Response) -> list[str]:
        """Those under which its id leads to it. Elsewhere that id may name another thing."""
        maker, kind = attempt.endpoint.operation, made.kind
        if maker not in self._addresses:
            keys = _own_keys(kind)
            under = [key for key in keys if key.startswith(shape(maker.path)) or key in kind.links]
            is_sure = attempt.call.method == "PUT" or len(str(made.id)) >= _UNGUESSABLE
            sources = attempt.document, response.document
            views = {key: self._is_like(made, key, sources) for key in keys if not is_sure}
            self._addresses[maker] = [
                key
                for key in keys
                if is_sure or views[key] or (views[key] is None and (key in under or not under))
            ]
        return self._addresses[maker]

    def _is_like(self, made: Resource, key: str, sources: tuple[Json, Json]) -> bool | None:
        """Whether a GET shows something of what was sent, or answered. None if it cannot tell."""
        readers = (r for r in made.kind.readers if self._graph.needs[r][-1].key == key)
        attempt = self._look(reader, made) if (reader := next(readers, None)) else None
        if not (attempt and attempt.accepted and isinstance(attempt.answer, Response)):
            return None
        served = {member_of(at): str(value) for at, value in leaves(attempt.answer.document)}
        pairs = [
            (str(value).strip().casefold(), served[name].strip().casefold())
            for source in sources
            for at, value in leaves(source)
            if (name := member_of(at)) in served and served[name] != str(made.id)
        ]
        return any(mine == theirs for mine, theirs in pairs) if pairs else None

    def polls(self, attempt: Attempt, *, in_doubt: bool = False) -> Iterator[bool]:
        """At once, then after longer and longer pauses, for as long as a write may take to show.

        Each says whether it comes later than the user, or the status, has allowed for.
        """
        allowed = self.lag_after(attempt)
        deadline, pause = time.monotonic() + (allowed or _DOUBT * in_doubt), _FIRST_PAUSE
        yield False
        while (left := deadline - time.monotonic()) > 0:
            with self._service.client.crew.waiting():
                time.sleep(min(pause, left))
            pause *= 2
            yield not allowed

    def lag_after(self, attempt: Attempt) -> float:
        lags = attempt.status == 202 or self._has_lagged
        return self._service.config.read_lag or _USUAL_LAG * lags

    def settle(self) -> None:
        """Wait until any write has shown."""
        time.sleep(self._service.config.read_lag or _USUAL_LAG)

    def note_lag(self, attempt: Attempt) -> None:
        """That may be by design, so it is no finding. From now on, writes are waited for."""
        self._has_lagged = True
        reason = "a write did not show at once; if the store may lag, --read-lag says so"
        attempt.endpoint.gap(reason, Invariant.STATE)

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
        """A made-up id was known to be vacant before it was sent, or lies under what is ours."""
        operation = attempt.endpoint.operation
        kind, needs = self._graph.subject(operation), self._graph.needs[operation]
        is_under_ours = attempt.step.creates and any(each.is_ours for each in attempt.parents)
        is_new = attempt.is_vacant or is_under_ours
        if not (kind and is_item(operation) and is_new and operation in kind.makers):
            return None
        values = attempt.sent_for(needs)
        own = values[needs[-1].key]
        return Resource(kind, dict.fromkeys(kind.names, own) | values, is_ours=True, is_sure=True)

    def _posted(self, attempt: Attempt, response: Response, uniques: Uniques) -> Resource | None:
        operation = attempt.endpoint.operation
        kind, location = self._graph.made_by.get(operation), response.headers.get("location")
        if location and not (kind and kind.readers) and operation not in self._located:
            self._located.add(operation)
            kind = self._graph.adopt(operation, location.partition("?")[0]) or kind
        if kind and response.status == 200 and operation.responses.keys() >= {"200", "201"}:
            attempt.is_repeat = True
        told = kind and self.jobs.outcome(kind, attempt, response, self.polls(attempt))
        told = None if attempt.is_repeat else told
        guess = self._id_in(kind, attempt, told) if kind and told else None
        if kind is None or guess is None:
            return None
        made = Resource(kind, self._ids_sent(attempt) | guess.values, is_sure=guess.is_sure)
        chosen = self._choosing(made, attempt)
        uniques.names.update(chosen[:1] if guess.is_sure else ())
        if not chosen:
            self._assigning.add(operation)
            if guess.is_sure and re.fullmatch("[0-9]{1,9}", str(made.id)):
                self._guard.counted.add(kind)
        # An id that we chose, or are not sure of, may be that of another's resource.
        is_vacant = self._guard.was_vacant(kind, made.id)
        is_new = response.status == 201 or not chosen or is_vacant or made.id in uniques.made_up
        made.is_ours = is_new and guess.is_sure and (guess.is_likely or type(made.id) is str)
        return made

    def _choosing(self, made: Resource, attempt: Attempt) -> list[str]:
        """The members by which the request may have given it its id."""
        own = str(made.id)
        # The first child has the number of the first parent.
        is_parent = any(each.is_ours and str(each.id) == own for each in attempt.parents)

        def chooses(name: str, value: Json) -> bool:
            if is_parent and self._graph.referred_to(name) not in (None, made.kind):
                return False
            if type(value) is str and value == made.id:
                return True
            is_key = not set(words(name)[-1:]).isdisjoint(KEY_WORDS)
            return is_key and own.lstrip("-").isdecimal() and own in readings(str(value).lower())

        sent = ((member_of(at), value) for at, value in leaves(attempt.document))
        return [name for name, value in sent if chooses(name, value)]

    def _id_in(self, kind: ResourceType, attempt: Attempt, response: Response) -> Guess | None:
        """The first reply shows where the id is: the place whose value a GET then finds.

        Two places may agree at first, as `id` and `number` do. A GET decides once they differ.
        """
        operation = attempt.endpoint.operation
        every = guesses(kind, response, response.document, attempt.document)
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
                if self.is_there(Resource(kind, self._ids_sent(attempt) | guess.values)):
                    if is_late:
                        self.note_lag(attempt)
                    return [each for each in found if each.values == guess.values]
        return []


def _own_keys(kind: ResourceType) -> list[str]:
    """Less the first parts of a composite key, such as an owner, which others have too."""
    names = kind.names
    return [key for key in names if not any(each.startswith(f"{key}/{{}}") for each in names)]


def _has_made_up_value(document: Json, uniques: Uniques) -> bool:
    names = uniques.names
    return any(
        v in uniques.made_up for at, v in leaves(document) if member_of(at) in names or not names
    )


def _identity(resource: Resource) -> tuple[object, ...]:
    return resource.kind, *sorted((key, str(each)) for key, each in resource.values.items())
