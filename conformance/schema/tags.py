"""Tagged unions: the few branches of a wide `anyOf` or `oneOf` that an object could match."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

from conformance.document.values import Json, identity
from conformance.regex.match import matcher
from conformance.schema.node import Node, conjuncts

_WIDE = 12  # branches, up to which trying each costs no more than looking one up


class Tags:
    """The branches by the member `name`, which most of them pin by a list or a pattern."""

    def __init__(self, name: str, union: Sequence[Node]) -> None:
        self.name = name
        self._all = range(len(union))
        self._listed: defaultdict[Hashable, list[int]] = defaultdict(list)
        self._patterns: list[tuple[int, str]] = []
        self._unpinned: list[int] = []
        self._optional: list[int] = []
        for index, branch in enumerate(union):
            pin = _pins(branch).get(name)
            if pin is None:
                self._unpinned.append(index)
            elif isinstance(pin, str):
                self._patterns.append((index, pin))
            else:
                for key in set(map(identity, pin)):
                    self._listed[key].append(index)
            if not any(name in node.required for node in conjuncts([branch])):
                self._optional.append(index)
        self._with_tag = lru_cache(4096)(self._find)

    def candidates(self, value: Json) -> Sequence[int]:
        """The positions of all branches but those that the value's tag rules out, in order."""
        if type(value) is not dict:
            return self._all
        if self.name not in value:
            return self._optional
        return self._with_tag(identity(value[self.name]))

    def _find(self, tag: Hashable) -> list[int]:
        matching = (at for at, each in self._patterns if type(tag) is not str or matcher(each)(tag))
        return sorted([*self._unpinned, *self._listed.get(tag, ()), *matching])


_KNOWN: WeakKeyDictionary[Node, dict[str, Tags | None]] = WeakKeyDictionary()


def tags_of(node: Node, keyword: str) -> Tags | None:
    """Of its `anyOf` or `oneOf`. None if that is narrow, or has no tag."""
    union = node.any_of if keyword == "anyOf" else node.one_of
    if len(union) <= _WIDE:
        return None
    known = _KNOWN.setdefault(node, {})
    if keyword not in known:
        known[keyword] = _tags(union)
    return known[keyword]


def _tags(union: Sequence[Node]) -> Tags | None:
    # The member that is pinned in the most different ways tells the branches apart best.
    ways = {(name, repr(pin)): None for each in union for name, pin in _pins(each).items()}
    for name, count in Counter(name for name, _ in ways).most_common(1):
        if count > len(union) // 2:
            return Tags(name, union)
    return None


def _pins(branch: Node) -> dict[str, Sequence[Json] | str]:
    """For each member that has them, the listed values or else the pattern."""
    pins: dict[str, Sequence[Json] | str] = {}
    for node in conjuncts([branch]):
        for name, member in node.properties.items():
            for each in conjuncts([member]):
                if listed := each.const or each.enum:
                    pins[name] = listed
                elif each.pattern is not None:
                    pins.setdefault(name, each.pattern)
    return pins
