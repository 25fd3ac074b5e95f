"""Tagged unions: the few branches of a wide `anyOf` or `oneOf` that a value could match."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

from conformance.document.values import Json, identity
from conformance.regex.match import matcher
from conformance.schema.node import Node, conjuncts

_WIDE = 12  # branches, up to which trying each costs no more than looking one up
_START = 40
_LITERAL_START = re.compile(rf"\^([\w@:/-]{{1,{_START}}})(?![*?{{])", re.ASCII)


class Tags:
    """The branches by the member `name`, which most of them pin by a list or a pattern.

    Where `name` is None they pin the value itself, as in a `oneOf` of titled constants.
    """

    def __init__(self, name: str | None, union: Sequence[Node]) -> None:
        self.name = name
        self._all = range(len(union))
        self._listed: defaultdict[Hashable, list[int]] = defaultdict(list)
        # By the text that a pattern must start with, so that most need not be tried.
        self._patterns: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        self._unpinned: list[int] = []
        self._optional: list[int] = []
        for index, branch in enumerate(union):
            pin = _pins(branch).get(name)
            if pin is None:
                self._unpinned.append(index)
            elif isinstance(pin, str):
                self._patterns[_start(pin)].append((index, pin))
            else:
                for key in set(map(identity, pin)):
                    self._listed[key].append(index)
            if not any(name in node.required for node in conjuncts([branch])):
                self._optional.append(index)
        self._with_tag = lru_cache(4096)(self._find)

    def candidates(self, value: Json) -> Sequence[int]:
        """The positions of all branches but those that the value's tag rules out, in order."""
        if self.name is None:
            return self._with_tag(identity(value))
        if type(value) is not dict:
            return self._all
        if self.name not in value:
            return self._optional
        return self._with_tag(identity(value[self.name]))

    def _find(self, tag: Hashable) -> list[int]:
        if isinstance(tag, str):
            starts = (tag[:length] for length in range(min(len(tag), _START) + 1))
            tried = (each for start in starts for each in self._patterns.get(start, ()))
            matching = [at for at, pattern in tried if matcher(pattern)(tag)]
        else:  # a pattern says nothing of other types
            matching = [at for each in self._patterns.values() for at, _ in each]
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


def _start(pattern: str) -> str:
    found = _LITERAL_START.match(pattern)
    return found[1] if found and "|" not in pattern else ""


def _pins(branch: Node) -> dict[str | None, Sequence[Json] | str]:
    """For the value and each member that has them, the listed values or else the pattern."""
    pins: dict[str | None, Sequence[Json] | str] = {}
    for node in conjuncts([branch]):
        for name, member in (*node.properties.items(), (None, node)):
            for each in conjuncts([member]):
                if listed := each.const or each.enum:
                    pins[name] = listed
                elif each.pattern is not None:
                    pins.setdefault(name, each.pattern)
    return pins
