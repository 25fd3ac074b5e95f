"""Which cases a whole API gets: each in the first input that has it, and a few in the others.

Every input meets each of its keywords from both sides. A member is swept in full by the first
operation that writes it, and a parser by the first request that can carry its probe. Elsewhere one
case stands for each kind of mistake, and a wrong answer to it brings the rest back.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from typing import NamedTuple
from zlib import crc32

from conformance.case import Case, Invariant, Tier
from conformance.document.pointer import Steps, names_in
from conformance.document.write import write
from conformance.engine.task import Task
from conformance.generate import mistakes
from conformance.invariants.check import Symptom
from conformance.openapi.operation import essence
from conformance.schema.node import Node
from conformance.schema.verdict import Expect
from conformance.targets.api.inputs import Body, Input
from conformance.targets.api.values import branches, declared_at

_BY_ROLE = (Invariant.IDENTIFIERS, Invariant.DECIMALS)
_DEMANDS = re.compile(r"enum|const|pattern|format|multipleOf|uniqueItems|(min|max|exclusive).+")
_CHOICES = 8  # listed values of one place, as each may lead to code of its own
_CONFIRMATIONS = 3  # cases of one kind that have failed in another operation
_RANDOM_SHARES = 4  # among which inputs with nothing new divide the random cases
_WHY = "an operation with the same member, or the same media type, has had them"


class _Keys(NamedTuple):
    probe: Hashable  # alike wherever the case would show the same. None: it is never sent first
    kind: Hashable  # alike for the cases of one input that one can stand for
    quota: int


class Thinning:
    """What the inputs of one API have been sent, and what has failed."""

    def __init__(self) -> None:
        self.first: dict[Hashable, tuple[Input, str | None]] = {}  # and the place, by probe
        self.failed: set[Hashable] = set()
        self.light = 0  # inputs that had nothing new


class ThinSweep:
    """Of one input. `owner` is what its members belong to, such as a type of resource."""

    def __init__(self, shared: Thinning, chosen: Input, owner: Hashable, task: Task) -> None:
        self.has_news = False
        self._shared = shared
        self._input = chosen
        self._owner = owner
        self._task = task
        self._claimed: dict[Hashable, int] = {}  # the hash of the text that has each probe
        self._put_off: list[tuple[Case, _Keys]] = []
        self._place = cache(self._describe)

    def sweep(self, cases: Iterable[Case]) -> Iterator[Case]:
        sent: Counter[Hashable] = Counter()
        self._put_off.clear()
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
        shared, places, kinds = self._shared, set[tuple[str, Expect | None]](), set[Hashable]()
        for probe, text in self._claimed.items():
            if text in self._input.untried:
                del shared.first[probe]
        failures = [each for each in self._task.recorder.failures() if not each.origin.is_random]
        for failure, keys in ((each, self._keys(each.origin)) for each in failures):
            if keys.probe not in shared.failed:
                places.add((failure.origin.place, None))
                kinds.add(keys.kind)
            elif failure.symptom is Symptom.ACCEPTED:  # a habit, unless more gets in here
                places.add((failure.origin.place, Expect.REJECT))

        def is_near(case: Case) -> bool:
            is_there = not places.isdisjoint([(case.place, None), (case.place, case.expect)])
            return is_there and case.tier is not Tier.RUNTIME

        yield from self._taken({c.id for c, k in self._put_off if is_near(c) or k.kind in kinds})
        shared.failed.update(filter(None, (self._keys(each.origin).probe for each in failures)))
        for case, _ in self._put_off:
            self._task.leave_out(case, _WHY)
        self._put_off.clear()

    def random(self, cases: Iterable[Case]) -> Iterator[Case]:
        turn = self._shared.light = self._shared.light + (not self.has_news)
        for number, case in enumerate(cases):
            # They come in pairs of a valid document and a near miss.
            if self.has_news or (number // 2 + turn) % _RANDOM_SHARES == 0:
                yield case
            else:
                self._task.leave_out(case, _WHY)

    def _is_first(self, case: Case, keys: _Keys) -> bool:
        if keys.probe is None:
            return False
        here = self._input, case.place if case.tier is Tier.RUNTIME else None
        if self._shared.first.setdefault(keys.probe, here) != here:
            return False
        if isinstance(self._input, Body):
            self._claimed[keys.probe] = hash(case.text)
        self.has_news |= case.tier is Tier.VALUE and bool(case.pointer)
        return True

    def _is_vital(self, case: Case) -> bool:
        is_main = not isinstance(self._input, Body) or self._input.entry == "#"
        is_of_a_role = case.invariant in _BY_ROLE and case.expect is Expect.REJECT and is_main
        return case.tier is Tier.KEYWORD or is_of_a_role or self._task.waiving.wants(case)

    def _stand_ins(self, sent: Counter[Hashable]) -> set[str]:
        """The longest of a kind is as a rule the hardest on a server."""
        label, failed = self._input.operation.label, self._shared.failed
        by_kind: defaultdict[Hashable, list[tuple[Case, _Keys]]] = defaultdict(list)
        for case, keys in self._put_off:
            by_kind[keys.kind].append((case, keys))
        chosen: list[Case] = []
        for kind, alike in by_kind.items():
            habits = [case for case, keys in alike if keys.probe in failed][:_CONFIRMATIONS]
            others = sorted(
                (case for case, keys in alike if keys.probe not in failed),
                key=lambda each: (-len(each.text), crc32(ascii((label, each.id)).encode())),
            )
            chosen += [*habits, *others[: max(alike[0][1].quota - sent[kind] - len(habits), 0)]]
        return {each.id for each in chosen}

    def _taken(self, ids: set[str]) -> list[Case]:
        taken = [case for case, _ in self._put_off if case.id in ids]
        self._put_off = [each for each in self._put_off if each[0].id not in ids]
        return taken

    def _keys(self, case: Case) -> _Keys:
        names, declared, demands = self._place(case.pointer)
        chosen, name = self._input, case.id.rpartition(":")[2]
        if isinstance(chosen, Body):
            channel: Hashable = chosen.is_json or essence(chosen.media_type)
            owner = self._owner if names == declared else None
        else:
            channel = names[:1]
            is_id = names[:1] == ("path",)
            owner = (self._owner, chosen.operation.method == "GET") if is_id else None
        kind: tuple[Hashable, ...] = case.mistake.name, case.expect
        if case.tier is Tier.RUNTIME and case.invariant not in _BY_ROLE:
            # The long lists are for parsers of JSON, and text has only its free parts for them.
            is_parsed = channel is True or names != declared
            probe: Hashable = channel, names[len(declared) :], name, case.expect
            return _Keys(probe if is_parsed else None, kind, 1)
        probe = owner, names, demands, name, case.expect
        is_choice = case.mistake == mistakes.LISTED or demands == {("type", "boolean")}
        if is_choice and case.expect is Expect.ACCEPT:
            return _Keys(probe, (case.place, *kind), _CHOICES)
        where = case.place if case.invariant in _BY_ROLE else demands
        return _Keys(probe, (where, case.keyword, *kind), 1)

    def _describe(self, pointer: str) -> tuple[Steps, Steps, frozenset[tuple[str, str]]]:
        """The steps to a place, those of them that the schema names, and what it asks there."""
        steps: Steps = ()
        declared, nodes = steps, [self._input.contract.schema.root]
        for name in names_in(pointer):
            items = declared_at(nodes, (int(name),)) if name.isdecimal() and not name[9:] else []
            is_named = any(name in node.properties for node in branches(nodes))
            is_declared = declared == steps and (is_named or bool(_demands(items)))
            nodes, steps = items or declared_at(nodes, (name,)), (*steps, 0 if items else name)
            declared = steps if is_declared else declared
        return steps, declared, _demands(nodes)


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
