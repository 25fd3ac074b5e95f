"""The one guard on writes to a whole API: a run changes only what it has made.

It goes by the request as it is about to leave, and not by what the sender meant by it.
"""

import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import parse_qsl

from conformance.document.values import Json
from conformance.openapi.operation import Operation
from conformance.openapi.resources import Need, ResourceGraph, ResourceType, is_id_of_another
from conformance.targets.api.fields import Field, fields_of, readings
from conformance.targets.api.filling import Uniques
from conformance.targets.api.identify import Naming, naming, shows_id_as
from conformance.targets.api.resources import GONE, Resource
from conformance.targets.api.service import Service
from conformance.targets.api.writes import Writes
from conformance.targets.http.crew import WORKER
from conformance.targets.http.guard import CounterError, Guard, WithheldError
from conformance.targets.http.wire import Call, Response, Silence

Ids = dict[str, str]  # by the key of each parameter that names a resource

_UNGUESSABLE = 8  # characters, of an id that was made up at random
_PLAUSIBLE = re.compile(r"[\w.@-]{1,64}")
_MALFORMED = (400, 422)
_VACANCIES = 5
_JUST_NOW = 1.0  # seconds
_HIGHEST_ID = 2**30  # which leaves a counter of 32 bits half of its range


class Placement(Enum):
    HARMLESS = auto()  # it reads, creates, or is about something under what the run has made
    OURS = auto()
    VACANT = auto()  # its id has just been shown to name nothing
    FOREIGN = auto()  # --allow-write permits it


class _Admitted(NamedTuple):
    call: Call
    operation: Operation
    ids: Ids
    placement: Placement


class WriteGuard(Guard):
    """`ask` makes a GET that is not judged. `uniques` have the values that were drawn at random."""

    def __init__(
        self,
        service: Service,
        graph: ResourceGraph,
        allowed: Collection[Operation],
        ask: Callable[[Operation, dict[str, Json]], Response | None],
        uniques: Mapping[object, Uniques],
    ) -> None:
        self.changed: dict[str, None] = {}  # the operations that wrote to what was not ours
        self.has_deleted_anothers = False
        self.counted: set[ResourceType] = set()  # whose ids the service takes from a counter
        self.writes = Writes(service.description.operations, graph)
        self.allowed = allowed
        self._service = service
        self._graph = graph
        self._ask = ask
        self._uniques = uniques
        self._ours: dict[tuple[str, str], list[Resource]] = defaultdict(list)
        self._theirs: set[tuple[ResourceType, str]] = set()
        self._chosen: set[tuple[str, str]] = set()  # by the user, a list or an example
        self._admitted: dict[int, _Admitted] = {}  # by worker
        self._free: dict[int, set[tuple[ResourceType, str]]] = defaultdict(set)  # by worker
        self._creating: set[Operation] = set()  # PUTs that have taken a vacant id
        self._answers: dict[tuple[Operation, str], tuple[float, Response | None]] = {}
        self._vacancies: Counter[tuple[Operation, str | None]] = Counter()
        self._id_members: dict[ResourceType, set[str]] = defaultdict(set)

    def own(self, resource: Resource, keys: Collection[str]) -> None:
        """`keys` are those of the parameters by which it is known to be reached."""
        self.note_id_member(resource)
        for key in keys:
            alike = self._ours[key, str(resource.values[key])]
            alike[:] = [each for each in alike if each.is_alive and not each.is_claim]
            alike.append(resource)

    def note_id_member(self, resource: Resource) -> None:
        self._id_members[resource.kind].update(filter(None, [resource.id_member]))

    def note_anothers(self, kind: ResourceType, value: Json) -> None:
        self._theirs.add((kind, str(value)))

    def is_ours(self, key: str, value: Json) -> bool:
        return any(each.is_ours and each.is_alive for each in self._ours.get((key, str(value)), ()))

    def was_vacant(self, kind: ResourceType, value: Json) -> bool:
        """Whether the last write held this id, which was drawn at random or shown to be free."""
        return (kind, str(value)) in self._free[WORKER.get()]

    def is_anothers(self, kind: ResourceType, value: Json) -> bool:
        return (kind, str(value)) in self._theirs

    def place(self, call: Call, *, is_chosen: bool = False) -> Placement:
        """`is_chosen`: its ids are real ones, and not made up. Raises `WithheldError`."""
        if call.is_safe:
            return Placement.HARMLESS
        admitted = self._admitted.get(WORKER.get())
        if admitted is None or admitted.call != call:
            operation = self._service.operation_at(call)
            if operation is None:
                raise WithheldError
            ids = self._ids_in(operation, call)
            self._chosen.update(ids.items() if is_chosen else ())
            placement = self._placement(operation, call, ids)
            is_new = placement is Placement.VACANT and call.method == "PUT"
            if is_new and operation in self._creating:
                self._spare_counter(operation, [*ids.values()][-1])
            self._free[WORKER.get()].clear()
            if taken := frozenset(self._taken_members(operation, call, ids)):
                raise WithheldError(taken)
            admitted = self._admitted[WORKER.get()] = _Admitted(call, operation, ids, placement)
        return admitted.placement

    def admit(self, call: Call) -> None:
        self.place(call)

    def observe(self, call: Call, answer: Response | Silence) -> None:
        admitted = self._admitted.get(WORKER.get())
        if admitted is None or admitted.call != call:
            return
        _, operation, ids, placement = admitted
        status = answer.status if isinstance(answer, Response) else 0
        if 0 < status < 502:  # else it may be sent again, though it has taken effect
            self._admitted.pop(WORKER.get(), None)
        if 400 <= status < 500:
            return
        self._answers = {key: (0, each) for key, (_, each) in self._answers.items() if _is_ok(each)}
        if placement is Placement.FOREIGN:
            self.changed[f"{call.method} {operation.path}"] = None
            self.has_deleted_anothers |= call.method == "DELETE"
        elif placement is Placement.VACANT and call.method != "DELETE" and ids:
            self._creating.update([operation] if 0 < status < 300 else ())
            need = self._graph.needs[operation][-1]
            claim = Resource(self._graph.by_key[need.key], dict(ids), True, is_claim=True)
            self.own(claim, [need.key])

    def _placement(self, operation: Operation, call: Call, ids: Ids) -> Placement:
        """`operation` has the path, and unless another method is being tried, the method too."""
        needs, writes = self._graph.needs[operation], self.writes
        is_described = call.method == operation.method
        is_allowed = operation in self.allowed
        if is_described and writes.creates(operation):
            if not is_allowed and self._is_under_a_stranger(needs, ids):
                raise WithheldError
            return Placement.HARMLESS
        if is_described and writes.only_computes(operation) and not self._names_anothers(call):
            return Placement.HARMLESS
        if len(ids) < len(needs):  # without its id, it may be about them all
            raise WithheldError
        ours = self._ours_among(needs, ids)
        kind = self._graph.subject(operation)
        if ours and kind and (needs[-1] in ours or not kind.readers):
            return Placement.OURS if needs[-1] in ours else Placement.HARMLESS
        if is_allowed and all(n in ours or (n.key, ids[n.key]) in self._chosen for n in needs):
            return Placement.FOREIGN
        may_create = is_described and writes.may_create_at_an_id(operation)
        if not (is_allowed or ours or may_create or call.method in ("PUT", "DELETE")):
            raise WithheldError
        if kind:
            is_vacant, own = self._is_vacant(kind, ids), ids[needs[-1].key]
            # With no GET that can tell, only an id that nobody could have is taken to be free.
            is_free = (may_create or is_allowed or bool(kind.readers)) and self._is_unheard_of(own)
            if is_vacant or (is_vacant is None and is_free):
                return Placement.VACANT
        if may_create and (reader := self._graph.at("GET", operation.path)):
            answer = self._ask(reader, dict(ids))
            if answer and answer.status in GONE and not (kind and reader in kind.readers):
                return Placement.HARMLESS  # there is none at that path yet
        raise WithheldError

    def _is_under_a_stranger(self, needs: list[Need], ids: Ids) -> bool:
        """Whether a made-up id happens to name the parent of what is to be made."""
        if not needs or len(ids) < len(needs) or self._ours_among(needs, ids):
            return False
        made_up = [ids[each.key] for each in needs if (each.key, ids[each.key]) not in self._chosen]
        if not made_up or any(map(self._is_unheard_of, made_up)):
            return False
        return self._is_vacant(self._graph.by_key[needs[-1].key], ids) is False

    def _ids_in(self, operation: Operation, call: Call) -> Ids:
        sent = {
            "path": operation.placed(call.path),
            "query": _once_each(parse_qsl(call.query)),
            "header": _once_each(list(call.headers)),
        }
        found = (
            (n.key, sent.get(n.location, {}).get(n.name)) for n in self._graph.needs[operation]
        )
        return {key: text for key, text in found if text}

    def _ours_among(self, needs: list[Need], ids: Ids) -> list[Need]:
        """To link ours to another's, as `PUT /teams/{theirs}/members/{ours}` does, changes both."""
        ours: list[Need] = []
        for number, need in enumerate(needs):
            kinds = {self._graph.by_key[each.key] for each in ours}
            above = [
                each.key for each in needs[:number] if self._graph.by_key[each.key] not in kinds
            ]
            # A near miss with white space around our id can be taken for no other.
            texts = ids[need.key], ids[need.key].strip()
            if any(
                each.is_ours
                and each.is_alive
                and all(str(each.values.get(key)) == ids[key].strip() for key in above)
                for text in texts
                for each in self._ours.get((need.key, text), ())
            ):
                ours.append(need)
        return ours

    def _is_vacant(self, kind: ResourceType, ids: Ids) -> bool | None:
        """None if no GET can tell. One that has never served anything may answer 404 to all."""
        for reader in kind.readers[:1]:
            # Once a few ids of one stem name nothing, the server is known to read their ends.
            stem = reader, self._uniques[kind].stems.get([*ids.values()][-1])
            if stem[1] is not None and self._vacancies[stem] >= _VACANCIES:
                return True
            answer = self._answer(reader, kind, ids)
            if _is_ok(answer):
                self._vacancies[stem] = -sys.maxsize
                return False
            if answer and answer.status in (*GONE, *_MALFORMED):
                is_known = self._service.of(reader).has_accepted
                self._vacancies[stem] += is_known and answer.status in GONE
                return is_known or None
        return None

    def _answer(self, reader: Operation, kind: ResourceType, ids: Ids) -> Response | None:
        own = next(text for key, text in reversed(ids.items()) if key in kind.names)
        values: dict[str, Json] = dict.fromkeys(kind.names, own) | ids
        key = reader, repr(values)
        asked, answer = self._answers.get(key, (0, None))
        if not _is_ok(answer) and time.monotonic() - asked > _JUST_NOW:
            answer = self._ask(reader, values)
            self._answers[key] = time.monotonic(), answer
        return answer

    def _is_made_up(self, text: str) -> bool:
        values = [text, int(text)] if text.isdecimal() and len(text) < 40 else [text]
        return any(not each.made_up.isdisjoint(values) for each in self._uniques.values())

    def _is_unheard_of(self, text: str) -> bool:
        is_random = len(text) >= _UNGUESSABLE and self._is_made_up(text)
        return is_random or not any(map(_PLAUSIBLE.fullmatch, readings(text)))

    def _names_anothers(self, call: Call) -> bool:
        return any(
            is_id_of_another(names[-1])
            and (kind := self._graph.referred_to(names[-1])) is not None
            and self.is_anothers(kind, text)
            for names, text in fields_of(call)
        )

    def _taken_members(self, operation: Operation, call: Call, ids: Ids) -> Iterator[str]:
        """Those that hold the id of something that exists, which a store may overwrite."""
        kind, needs = self._graph.written_by(operation), self._graph.needs[operation]
        if kind is None:
            return
        routing = {(need.name,) for need in needs if need.location == "query"}
        fields = [each for each in fields_of(call) if each[0] not in routing]
        own = {text for key, text in ids.items() if key in kind.names}
        is_wrapped = len({names[0] for names, _ in fields}) == 1
        for field in dict.fromkeys(each for each in fields if each[1] not in own):
            names, known = field[0], self._id_members[kind]
            rank = Naming.SURE if names[-1] in known else naming(kind, names[-1])
            if rank is Naming.NONE or (rank is Naming.MAYBE and known):
                continue
            if any(self._graph.referred_to(each) not in (None, kind) for each in names):
                continue
            is_sure = rank is Naming.SURE and (is_wrapped or len(names) == 1)
            if is_sure:
                self._spare_counter(operation, field[1])
            if any(
                self._is_taken(kind, ids, field, text, is_sure=is_sure)
                for text in readings(field[1]) - own
            ):
                yield names[-1]

    def _spare_counter(self, operation: Operation, own_id: str) -> None:
        if self._graph.written_by(operation) in self.counted and operation not in self.allowed:
            with suppress(ValueError):
                if float(own_id) > _HIGHEST_ID:  # a store may clamp one that it cannot hold
                    raise CounterError

    def _is_taken(
        self, kind: ResourceType, ids: Ids, field: Field, text: str, *, is_sure: bool
    ) -> bool:
        """`is_sure`: the member is named as the id is, and is the resource's own."""
        key = next(reversed(kind.names))
        if self.is_ours(key, text):
            return False
        is_random = len(text) >= _UNGUESSABLE and self._is_made_up(text)
        if is_random and not (text.isdecimal() and kind.readers):  # a large table has most numbers
            self._free[WORKER.get()].add((kind, text))
            return False
        if not kind.readers:
            is_guessable = len(text) < _UNGUESSABLE and not self._is_unheard_of(text)
            return is_sure and (is_guessable or self.is_anothers(kind, text))
        asked = {name: each for name, each in ids.items() if name != key} | {key: text}
        answer = self._answer(kind.readers[0], kind, asked)
        if answer and _is_ok(answer):
            return is_sure or shows_id_as(answer.document, text, field[0])
        is_vacant = answer is not None and answer.status in (*GONE, *_MALFORMED)
        if is_random or (is_vacant and self._service.of(kind.readers[0]).has_accepted):
            self._free[WORKER.get()].add((kind, text))
        return is_sure and (
            self.is_anothers(kind, text) or not (is_vacant or self._is_unheard_of(text))
        )


def _is_ok(answer: Response | None) -> bool:
    return answer is not None and answer.status < 400


def _once_each(pairs: list[tuple[str, str]]) -> dict[str, str]:
    """Of a name that is there twice, a server may take either value, so neither is known."""
    names = [name for name, _ in pairs]
    return {name: text for name, text in pairs if names.count(name) == 1}
