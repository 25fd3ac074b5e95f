"""What a formula demands of a value of one type: atoms, and disjunctions still to be decided."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeVar

from msgspec import Struct

from conformance.document.values import Json, type_of
from conformance.solve.atoms import Among, NotAmong, Size, equal_to, holding, none_of
from conformance.solve.formula import (
    All,
    AnyOf,
    Derived,
    Formula,
    Not,
    Opened,
    all_of,
    any_of,
    both,
)

F = TypeVar("F", bound=Formula)


class Disjunction(Struct, frozen=True):
    formula: AnyOf
    negated: (
        bool  # it comes from a negation, so it lists ways to fail and not the schema's branches
    )


class Conjunction:
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.atoms: list[Formula] = []
        self.pending: list[Disjunction] = []
        self._assumed: set[Formula] = set()

    def extended(self, formula: Formula) -> Conjunction | None:
        """This and `formula` together, or None if that is plainly a contradiction."""
        larger = Conjunction(self.kind)
        larger.atoms = self.atoms.copy()
        larger._assumed = self._assumed.copy()
        larger.pending = self.pending.copy()
        return larger if larger._assume(formula) else None

    def _assume(self, formula: Formula) -> bool:
        stack = [(formula, False)]
        while stack:
            formula, negated = stack.pop()
            if self._known(formula):
                continue
            if self._refuted(formula):
                return False
            self._assumed.add(formula)
            if isinstance(formula, All):
                stack.extend((part, negated) for part in reversed(formula.parts))
            elif isinstance(formula, Derived) and formula.is_dear:
                negated |= isinstance(formula, Not)
                self.pending.append(Disjunction(AnyOf((Opened(formula),)), negated))
            elif isinstance(formula, Derived):
                stack.append((formula.body, negated or isinstance(formula, Not)))
            elif isinstance(formula, AnyOf):
                alternatives = self.alternatives(formula)
                if not alternatives:
                    return False
                if len(alternatives) == 1:
                    stack.append((alternatives[0], negated))
                else:
                    self.pending.append(Disjunction(formula, negated))
            elif isinstance(formula, NotAmong) and self.kind in ("array", "object"):
                stack.append((_differing(formula.values.listed, self.kind), True))
            else:
                self.atoms.append(formula)
        return True

    def _known(self, formula: Formula) -> bool:
        if formula in self._assumed:
            return True
        return formula.by_type[self.kind] is True

    def _refuted(self, formula: Formula) -> bool:
        return formula.by_type[self.kind] is False or formula.opposite in self._assumed

    def alternatives(self, formula: AnyOf) -> list[Formula]:
        return [part for part in formula.parts if not self._refuted(part)]

    def undecided(self) -> list[Disjunction]:
        return [each for each in self.pending if not any(map(self._known, each.formula.parts))]

    def each(self, kind_of_atom: type[F]) -> list[F]:
        return [atom for atom in self.atoms if type(atom) is kind_of_atom]

    def sizes(self) -> tuple[int, int | None]:
        sizes = self.each(Size)
        highs = [size.high for size in sizes if size.high is not None]
        return max((size.low for size in sizes), default=0), min(highs, default=None)

    def listed(self) -> Iterator[Json] | None:
        """The only values that it can hold of, where those are few."""
        if self.kind == "null":
            return iter([None])
        if self.kind == "boolean":
            return iter([False, True])
        if lists := [atom.values.listed for atom in self.each(Among)]:
            return (value for value in min(lists, key=len) if type_of(value) == self.kind)
        return None

    def holds(self, value: Json, formats: bool) -> bool:
        return all(atom.holds(value, formats) for atom in self.atoms) and all(
            each.formula.holds(value, formats) for each in self.pending
        )


def _differing(values: list[Json], kind: str) -> Formula:
    """An array or object that is none of `values`, in terms of what it holds."""
    others = [
        dict(enumerate(value)) if kind == "array" else value
        for value in values
        if type_of(value) == kind
    ]
    # Differing from all of them in one place is the quick way, where there is room for it.
    quick = [
        holding(step, none_of(other[step] for other in others if step in other))
        for step in others[-1]
    ]
    exact = all_of(
        both(
            *(holding(step, equal_to(held)) for step, held in other.items()),
            Size(kind, len(other), len(other)),
        ).opposite
        for other in others
    )
    return any_of((*quick, exact))
