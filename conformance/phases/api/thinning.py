"""Which cases a whole API gets: each in the first input that has it, and a few in the others.

Every input meets each of its keywords from both sides. A member is swept in full by the first
operation that writes it, and a parser by the first request that can carry its probe. Elsewhere one
case stands for each kind of mistake, and a wrong answer to it brings the rest back.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from typing import NamedTuple
from zlib import crc32

from conformance.case import Case, Invariant, Tier
from conformance.clusters import by_key
from conformance.document.pointer import Steps, names_in
from conformance.document.write import write
from conformance.engine.task import Task
from conformance.generate import mistakes
from conformance.generate.probes.names import ESCAPED_NAMES, RUNTIME_NAMES
from conformance.invariants.check import Symptom
from conformance.schema.node import Node
from conformance.schema.verdict import Expect
from conformance.targets.api.inputs import Body, Input
from conformance.targets.api.values import branches, declared_at

_BY_ROLE = (Invariant.IDENTIFIERS, Invariant.DECIMALS)
_DEMANDS = re.compile(r"enum|const|pattern|format|multipleOf|uniqueItems|(min|max|exclusive).+")
_ODD_NAMES = {*RUNTIME_NAMES, *ESCAPED_NAMES.values()} - {"__proto__"}
_CHOICES = 8  # listed values of one place, as each may lead to code of its own
_BULKY = 5_000  # characters
_MIXES = 2  # documents with many members
_IN_FULL = 2  # inputs of one method that get a case of each kind
_SHARES = 4  # among which later inputs divide the kinds, and the random cases
_WHY = "an operation with the same member, or the same media type, has had them"


class _Keys(NamedTuple):
    probe: Hashable  # alike wherever the case would show the same. None: it is never sent first
    spot: Hashable  # the places of one input with other spots leave the probe to the first
    kind: Hashable  # alike for the cases of one input that one can stand for
    quota: int = 0  # of that kind, that every input gets


class _Place(NamedTuple):
    steps: Steps
    demands: frozenset[tuple[str, str]]
    member: Hashable  # alike in all the inputs that lead to the same check and the same storage
    is_declared: bool


class Thinning:
    """What the inputs of one API have been sent, and what has failed."""

    def __init__(self) -> None:
        self.first: dict[Hashable, tuple[Input, Hashable]] = {}  # with its spot, by probe
        self.failed: set[Hashable] = set()
        self.turns: Counter[Hashable] = Counter()

    def takes_turn(self, key: Hashable, salt: str = "") -> bool:
        """The first few that ask do, and then one in a few."""
        self.turns[key] += 1
        turn = self.turns[key]
        return turn <= _IN_FULL or (turn + crc32(salt.encode())) % _SHARES == 0


class ThinSweep:
    """Of one input. `owner` gives the type of resource that a place is about, or its like."""

    def __init__(
        self, shared: Thinning, chosen: Input, owner: Callable[[Steps], Hashable], task: Task
    ) -> None:
        self.has_news = True  # it is the first to have some member
        self._shared = shared
        self._input = chosen
        self._owner = owner
        self._task = task
        self._claimed: dict[Hashable, int] = {}  # the hash of the text that has each probe
        self._put_off: list[tuple[Case, _Keys]] = []
        self._place = cache(self._describe)

    def sweep(self, cases: Iterable[Case]) -> Iterator[Case]:
        sent: Counter[Hashable] = Counter()
        self.has_news, self._put_off = False, []
        for case in cases:
            keys = self._keys(case)
            if self._is_first(case, keys) or self._is_vital(case):
                sent[keys.kind] += 1
                yield case
            else:
                self._put_off.append((case, keys))
        yield from self._taken(self._stand_ins(sent))

    def closer_look(self) -> Iterator[Case]:
        """Once the sweep is answered: the cases that tell how far each wrong answer goes."""
        shared, places, kinds = self._shared, set[Hashable](), set[Hashable]()
        habitual: set[str] = set()
        for probe, text in self._claimed.items():
            if text in self._input.untried:
                del shared.first[probe]
        failures = [each for each in self._task.recorder.failures() if not each.origin.is_random]
        for failure, keys in ((each, self._keys(each.origin)) for each in failures):
            if keys.probe not in shared.failed:
                places.add((failure.origin.place, failure.origin.expect))
                kinds.add(keys.kind)
            elif failure.symptom is Symptom.ACCEPTED:  # a habit, unless more gets in here
                habitual.add(failure.origin.place)
        broken = {each.origin.keyword for each in failures}
        own = [case for case, _ in self._put_off if case.tier is not Tier.RUNTIME]
        misses = (each for each in own if each.place in habitual and each.expect is Expect.REJECT)
        chosen = {case.id for case in own if (case.place, case.expect) in places}
        chosen.update(case.id for case, keys in self._put_off if keys.kind in kinds)
        for alike in by_key(misses, lambda case: (case.place, case.keyword, case.mistake)):
            chosen.update(case.id for case in alike[:_IN_FULL] if case.keyword in broken)
        yield from self._taken(chosen)
        shared.failed.update(filter(None, (self._keys(each.origin).probe for each in failures)))
        for case, _ in self._put_off:
            self._task.leave_out(case, _WHY)
        self._put_off.clear()

    def random(self, cases: Iterable[Case]) -> Iterator[Case]:
        turn = crc32(ascii(self._task.key[1:]).encode())
        for number, case in enumerate(cases):
            # They come in pairs of a valid document and a near miss.
            if self.has_news or (number // 2 + turn) % _SHARES == 0:
                yield case
            else:
                self._task.leave_out(case, _WHY)

    def _is_first(self, case: Case, keys: _Keys) -> bool:
        if keys.probe is None:
            return False
        here = self._input, keys.spot
        if self._shared.first.setdefault(keys.probe, here) != here:
            return False
        if isinstance(self._input, Body):
            self._claimed[keys.probe] = hash(case.text)
        self.has_news |= case.tier is Tier.VALUE and self._is_a_member(case)
        return True

    def _is_a_member(self, case: Case) -> bool:
        place = self._place(case.pointer)
        is_id = not isinstance(self._input, Body) and place.steps[:1] == ("path",)
        is_whole = any(key == "properties" for key, _ in place.demands)
        return place.is_declared and not (is_id or is_whole)

    def _is_vital(self, case: Case) -> bool:
        is_main = not isinstance(self._input, Body) or self._input.entry == "#"
        is_of_a_role = case.invariant in _BY_ROLE and case.expect is Expect.REJECT and is_main
        return case.tier is Tier.KEYWORD or is_of_a_role or self._task.waiving.wants(case)

    def _stand_ins(self, sent: Counter[Hashable]) -> set[str]:
        """One case for each habit, and of each kind the longest, as the hardest on a server."""
        shared, operation = self._shared, self._input.operation
        habits = {
            (c.place, c.expect): c for c, k in self._put_off[::-1] if k.probe in shared.failed
        }
        kinds = by_key(habits.values(), lambda case: (case.mistake, case.expect))
        chosen = {case.id for alike in kinds for case in alike[:_IN_FULL]}
        others = (
            (c, k) for c, k in self._put_off if not (k.probe in shared.failed or _is_bulky(c))
        )
        for alike in by_key(others, lambda each: each[1].kind):
            case, keys = alike[0]
            wanted = keys.quota or (
                not sent[keys.kind]
                and shared.takes_turn((keys.kind, operation.method), case.mistake.name)
            )
            ranks = (
                (-len(c.text), crc32(ascii((operation.label, c.id)).encode()), c.id)
                for c, _ in alike
            )
            chosen.update(each[-1] for each in sorted(ranks)[: max(wanted - sent[keys.kind], 0)])
        return chosen

    def _taken(self, ids: set[str]) -> list[Case]:
        taken = [case for case, _ in self._put_off if case.id in ids]
        self._put_off = [each for each in self._put_off if each[0].id not in ids]
        return taken

    def _keys(self, case: Case) -> _Keys:
        place, chosen = self._place(case.pointer), self._input
        name = case.id.rpartition(":")[2], case.expect
        kind = case.mistake.name, case.expect
        if case.mistake == mistakes.RANDOM and case.tier is Tier.VALUE:  # random cases follow
            return _Keys(None, None, kind, _MIXES)
        if case.invariant in _BY_ROLE:
            return _Keys((place.member, name), place.steps, (case.place, *kind), 1)
        if case.tier is Tier.RUNTIME:
            # The long lists are for parsers of JSON, which a text may have for its free parts.
            is_json = isinstance(chosen, Body) and chosen.is_json
            is_sent = is_json or not place.is_declared or case.mistake == mistakes.DEEP
            # One document has all the odd names, and only if that fails is each tried alone.
            if not place.is_declared and case.expect is Expect.ACCEPT:
                is_sent &= place.steps[-1] not in _ODD_NAMES
            return _Keys((is_json, name) if is_sent else None, None, (is_json, *kind))
        is_choice = case.mistake == mistakes.LISTED or place.demands == {("type", "boolean")}
        if is_choice and case.expect is Expect.ACCEPT:
            return _Keys((place.member, name), place.steps, (case.place, *kind), _CHOICES)
        return _Keys((place.member, name), place.steps, (place.demands, case.keyword, *kind))

    def _describe(self, pointer: str) -> _Place:
        steps: Steps = ()
        declared, nodes = 0, [self._input.contract.schema.root]
        for name in names_in(pointer):
            items = declared_at(nodes, (int(name),)) if name.isdecimal() and not name[9:] else []
            is_named = any(name in node.properties for node in branches(nodes))
            declared += declared == len(steps) and (is_named or bool(_demands(items)))
            nodes, steps = items or declared_at(nodes, (name,)), (*steps, 0 if items else name)
        demands, top = _demands(nodes), self._input.contract.envelope or 1
        if declared < len(steps):  # free data is kept in one way, whatever holds it
            member: Hashable = steps[: min(top, declared)], steps[declared:], demands
        elif steps[-1:] == (0,):  # and so are the like items of two arrays side by side
            member = self._owner(steps), steps[:-2], demands
        else:
            member = self._owner(steps), steps, demands
        return _Place(steps, demands, member, declared == len(steps))


def _is_bulky(case: Case) -> bool:
    """Thousands of names or numbers, for a parser. Once stored, they weigh on every later read."""
    return case.tier is Tier.RUNTIME and case.expect is Expect.ACCEPT and len(case.text) > _BULKY


def _demands(nodes: list[Node]) -> frozenset[tuple[str, str]]:
    """The model of an update often has the members of the creation's, each "or null"."""
    found: set[tuple[str, str]] = set()
    for node in branches(nodes):
        source = node.source if isinstance(node.source, dict) else {}
        found.update(("type", each) for each in node.types or () if each != "null")
        found.update(("properties", name) for name in node.properties)
        found.update(
            (key, write(value)) for key, value in source.items() if _DEMANDS.fullmatch(key)
        )
    return frozenset(found)
