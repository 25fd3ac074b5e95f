"""Wide tagged unions, whose formulas cost as much as the few branches that a tag leaves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from conformance.document.values import TYPES, Json, type_of
from conformance.schema.tags import Tags
from conformance.solve.formula import Derived, ExactlyOne, Formula, any_of, both


class Branches:
    """The parts of a union with their index. Equal parts make equal `Branches`."""

    def __init__(self, parts: tuple[Formula, ...], tags: Tags) -> None:
        self.parts = parts
        self.tag = tags.name  # None for the value itself
        self._tags = tags
        self._hash = hash(parts)

    @cached_property
    def answers(self) -> dict[str, Counter[bool | None]]:
        """For each type, how many parts have each answer in `by_type`."""
        return {kind: Counter(part.by_type[kind] for part in self.parts) for kind in TYPES}

    def candidates(self, value: Json, but: int = -1) -> Iterator[Formula]:
        if self.answers[type_of(value)][False] == len(self.parts):
            return iter(())
        return (self.parts[at] for at in self._tags.candidates(value) if at != but)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Branches) and self.parts == other.parts)


@dataclass(eq=False)
class Tagged(Derived):
    """`oneOf` if it is `exclusive`, and otherwise `anyOf`."""

    is_dear = True
    branches: Branches
    exclusive: bool

    @cached_property
    def plain(self) -> Formula:
        return ExactlyOne(self.branches.parts) if self.exclusive else any_of(self.branches.parts)

    def others(self, index: int) -> Formula:
        return Rivals(self.branches, index)

    def expand(self) -> Formula:
        if not self.exclusive:
            return self.plain
        parts = enumerate(self.branches.parts)
        return any_of(both(part, self.others(index).opposite) for index, part in parts)

    def holds(self, value: Json, formats: bool = False) -> bool:
        candidates = self.branches.candidates(value)
        if not self.exclusive:
            return any(part.holds(value, formats) for part in candidates)
        matching = [part for part in candidates if part.holds(value)]
        return len(matching) == 1 and (not formats or matching[0].holds(value, True))

    def negation(self) -> Formula:
        return self.plain.opposite

    def _settled_by(self, kind: str) -> bool | None:
        return self.plain.by_type[kind]


@dataclass(eq=False)
class Rivals(Derived):
    """Some branch holds that is not the one at `index`."""

    is_dear = True
    branches: Branches
    index: int

    def expand(self) -> Formula:
        return ExactlyOne(self.branches.parts).others(self.index)

    def holds(self, value: Json, formats: bool = False) -> bool:
        return any(
            each.holds(value, formats) for each in self.branches.candidates(value, self.index)
        )

    def _settled_by(self, kind: str) -> bool | None:
        own = Counter([self.branches.parts[self.index].by_type[kind]])
        answers = self.branches.answers[kind] - own
        return True if True in answers else None if None in answers else False
