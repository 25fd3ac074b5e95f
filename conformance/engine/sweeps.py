"""How the entry points of a file of definitions, and their targets, share the work of sweeping."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Set
from copy import copy
from functools import partial
from itertools import tee
from typing import Any
from weakref import WeakValueDictionary

from conformance.case import Case
from conformance.contracts.contract import Contract
from conformance.document.values import Json
from conformance.generate.cases import Generator
from conformance.schema.node import Node

# A target's types share one parser. The first so many, and then one in so many, get bulky probes.
_IN_BULK = 8


class SharedSweeps:
    """A target gets each definition in full once, and lightly wherever else it is used."""

    def __init__(self, context: Json, *, many_targets: bool) -> None:
        self._context = context
        self._kind = _CachingGenerator if many_targets else _SharingGenerator
        self._swept: defaultdict[str, set[Node]] = defaultdict(set)  # by target
        self._entries: Counter[str] = Counter()
        self._in_use: WeakValueDictionary[Hashable, Generator] = WeakValueDictionary()

    def generator(self, target: str, contract: Contract) -> Generator:
        """Ask once the target is known to support the entry point, whose sweep then counts."""
        root, swept = contract.schema.root, self._swept[target]
        used = {definition for node in root.reachable() for definition in node.refs} - {root}
        elsewhere = frozenset(used & swept)
        swept.update(used, [root])
        in_bulk = self._entries[target] < _IN_BULK or self._entries[target] % _IN_BULK == 0
        self._entries[target] += 1
        key = id(contract), elsewhere, in_bulk
        made = self._in_use.get(key) or self._kind(contract, self._context, elsewhere, in_bulk)
        self._in_use[key] = made
        return made


class _SharingGenerator(Generator):
    def __init__(self, contract: Contract, context: Json, swept: Set[Node], in_bulk: bool) -> None:
        super().__init__(contract, context, swept)
        self._logic.in_bulk = in_bulk


class _CachingGenerator(_SharingGenerator):
    """It makes each case once for all the targets that are to get the same ones."""

    def __init__(self, contract: Contract, context: Json, swept: Set[Node], in_bulk: bool) -> None:
        super().__init__(contract, context, swept, in_bulk)
        self._made: dict[Hashable, Iterator[Case]] = {}

    def sweep(self) -> Iterator[Case]:
        return self._from_the_start("sweep", super().sweep)

    def random(self, *arguments: Any, **flags: Any) -> Iterator[Case]:
        make = partial(super().random, *arguments, **flags)
        return self._from_the_start((arguments, *flags.items()), make)

    def _from_the_start(self, key: Hashable, make: Callable[[], Iterator[Case]]) -> Iterator[Case]:
        if key not in self._made:
            (self._made[key],) = tee(make(), 1)
        return copy(self._made[key])
