"""Formulas over one JSON value, and the connectives that join them.

Formulas are interned: two that are built alike are one object, so comparing and hashing are free.

`format` binds only where it helps a document to be valid, and never makes one invalid under a
negation. That is what `holds(value, formats)` and `Not` express between them.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from conformance.document.values import TYPES, Json

_interned: WeakValueDictionary[tuple[Any, ...], Formula] = WeakValueDictionary()


class _Interning(type):
    def __call__(cls, *arguments: Any) -> Any:
        key = (cls, *arguments)
        formula = _interned.get(key)
        if formula is None:
            formula = _interned[key] = super().__call__(*arguments)
        return formula


class Formula(metaclass=_Interning):
    def holds(self, value: Json, formats: bool = False) -> bool:
        raise NotImplementedError

    def negation(self) -> Formula:
        """The opposite, with the negation pushed one level in."""
        raise NotImplementedError

    def _settled_by(self, kind: str) -> bool | None:
        raise NotImplementedError

    @cached_property
    def by_type(self) -> dict[str, bool | None]:
        """For each JSON type: holds of every such value, of none, or None if it depends."""
        return {kind: self._settled_by(kind) for kind in TYPES}

    @cached_property
    def opposite(self) -> Formula:
        if self is TRUE or self is FALSE:
            return FALSE if self is TRUE else TRUE
        return self.inner if isinstance(self, Not) else Not(self)


class Derived(Formula):
    """A formula that stands for another, which is built only when it is needed."""

    is_dear = False  # testing a value costs far less than `expand`, so the solver tries that first

    def expand(self) -> Formula:
        raise NotImplementedError

    @cached_property
    def body(self) -> Formula:
        return self.expand()

    def holds(self, value: Json, formats: bool = False) -> bool:
        return self.body.holds(value, formats)

    def negation(self) -> Formula:
        return self.body.opposite

    def _settled_by(self, kind: str) -> bool | None:
        return self.body.by_type[kind]


@dataclass(eq=False)
class All(Formula):
    parts: tuple[Formula, ...]

    def holds(self, value: Json, formats: bool = False) -> bool:
        for part in self.parts:  # noqa: SIM110 (twice as fast as `all`, on the hottest path)
            if not part.holds(value, formats):
                return False
        return True

    def negation(self) -> Formula:
        return any_of(part.opposite for part in self.parts)

    def _settled_by(self, kind: str) -> bool | None:
        answers = {part.by_type[kind] for part in self.parts}
        return False if False in answers else None if None in answers else True


@dataclass(eq=False)
class AnyOf(Formula):
    parts: tuple[Formula, ...]

    def holds(self, value: Json, formats: bool = False) -> bool:
        return any(part.holds(value, formats) for part in self.parts)

    def negation(self) -> Formula:
        return all_of(part.opposite for part in self.parts)

    def _settled_by(self, kind: str) -> bool | None:
        answers = {part.by_type[kind] for part in self.parts}
        return True if True in answers else None if None in answers else False


TRUE: Formula = All(())
FALSE: Formula = AnyOf(())


@dataclass(eq=False)
class Not(Derived):
    inner: Formula

    def __post_init__(self) -> None:
        self.is_dear = isinstance(self.inner, Derived) and self.inner.is_dear

    def expand(self) -> Formula:
        return self.inner.negation()

    def holds(self, value: Json, formats: bool = False) -> bool:
        return not self.inner.holds(value)

    def negation(self) -> Formula:
        return self.inner

    def _settled_by(self, kind: str) -> bool | None:
        answer = self.inner.by_type[kind]
        return None if answer is None else not answer


@dataclass(eq=False)
class Opened(Derived):
    """A dear formula, once the solver has decided to expand it."""

    inner: Derived

    def expand(self) -> Formula:
        return self.inner.body

    def holds(self, value: Json, formats: bool = False) -> bool:
        return self.inner.holds(value, formats)

    def _settled_by(self, kind: str) -> bool | None:
        return self.inner.by_type[kind]


@dataclass(eq=False)
class ExactlyOne(Derived):
    parts: tuple[Formula, ...]

    def others(self, index: int) -> Formula:
        return any_of(self.parts[:index] + self.parts[index + 1 :])

    def several(self) -> Formula:
        return any_of(
            both(part, any_of(self.parts[index + 1 :])) for index, part in enumerate(self.parts)
        )

    def expand(self) -> Formula:
        return any_of(
            both(part, self.others(index).opposite) for index, part in enumerate(self.parts)
        )

    def holds(self, value: Json, formats: bool = False) -> bool:
        matching = [part for part in self.parts if part.holds(value)]
        return len(matching) == 1 and (not formats or matching[0].holds(value, True))

    def negation(self) -> Formula:
        return any_of((any_of(self.parts).opposite, self.several()))

    def _settled_by(self, kind: str) -> bool | None:
        answers = [part.by_type[kind] for part in self.parts]
        if answers.count(True) > 1:
            return False
        return None if None in answers else True in answers


@dataclass(eq=False)
class Conditional(Derived):
    condition: Formula
    then: Formula
    otherwise: Formula

    def expand(self) -> Formula:
        unmet = both(self.condition.opposite, self.otherwise)
        return any_of((unmet, both(self.condition, self.then)))

    def holds(self, value: Json, formats: bool = False) -> bool:
        if self.condition.holds(value):
            return self.then.holds(value, formats)
        return self.otherwise.holds(value, formats)

    def negation(self) -> Formula:
        return Conditional(self.condition, self.then.opposite, self.otherwise.opposite)


def all_of(formulas: Iterable[Formula]) -> Formula:
    parts = dict.fromkeys(formulas)
    parts.pop(TRUE, None)
    if FALSE in parts:
        return FALSE
    return next(iter(parts)) if len(parts) == 1 else All(tuple(parts))


def any_of(formulas: Iterable[Formula]) -> Formula:
    parts = dict.fromkeys(formulas)
    parts.pop(FALSE, None)
    if TRUE in parts:
        return TRUE
    return next(iter(parts)) if len(parts) == 1 else AnyOf(tuple(parts))


def both(*formulas: Formula) -> Formula:
    return all_of(formulas)
