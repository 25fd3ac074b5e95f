"""What a formula over a container demands of one place in it, once the rest is fixed."""

from dataclasses import dataclass

from conformance.document.pointer import replaced
from conformance.document.values import Json, same, type_of
from conformance.solve.atoms import (
    Among,
    Atom,
    Contains,
    Item,
    Items,
    Members,
    NotAmong,
    Properties,
    SomeMember,
    Unique,
    Values,
    none_of,
)
from conformance.solve.formula import (
    FALSE,
    TRUE,
    All,
    AnyOf,
    Conditional,
    Derived,
    ExactlyOne,
    Formula,
    Not,
    all_of,
    any_of,
)
from conformance.solve.unions import Rivals, Tagged


class Hole:
    """A container in which the value at `step` is left open."""

    def __init__(self, container: Json, step: str | int) -> None:
        self._container = container
        self._step = step
        self._kind = type_of(container)
        self._others = _without(container, step)
        self._known: dict[Formula, Formula] = {}

    def residual(self, formula: Formula) -> Formula:
        """Holds of a value exactly when `formula` holds of the container with that value in it."""
        if (settled := formula.by_type[self._kind]) is not None:
            return _constant(settled)
        if formula not in self._known:
            self._known[formula] = self._compound(formula)
        return self._known[formula]

    def filled(self, value: Json) -> Json:
        return replaced(self._container, (self._step,), value)

    def _compound(self, formula: Formula) -> Formula:
        match formula:
            case All(parts):
                return all_of(self._until(FALSE, parts))
            case AnyOf(parts):
                return any_of(self._until(TRUE, parts))
            case Not(inner):
                return self.residual(inner).opposite
            case ExactlyOne(parts):
                possible = tuple(part for part in map(self.residual, parts) if part is not FALSE)
                return ExactlyOne(possible) if len(possible) > 1 else any_of(possible)
            case Conditional(condition, then, otherwise):
                met = self.residual(condition)
                if met is TRUE or met is FALSE:
                    return self.residual(then if met is TRUE else otherwise)
                arms = self.residual(then), self.residual(otherwise)
                return arms[0] if arms[0] is arms[1] else Conditional(met, *arms)
            case Tagged(branches) | Rivals(branches) if branches.tag in (self._step, None):
                return _AtTheTag(self, formula)
            case Tagged(branches, exclusive):
                parts = tuple(branches.candidates(self._container))
                return self.residual(ExactlyOne(parts) if exclusive else any_of(parts))
            case Rivals(branches, index):
                return self.residual(any_of(branches.candidates(self._container, index)))
            case Derived():
                return self.residual(formula.body)
            case Among(values):
                return self._completing(values)
            case NotAmong(values):
                return self._completing(values).opposite
            case Atom() if isinstance(self._step, str):
                return self._member(formula, self._step)
            case Atom() if isinstance(self._step, int):
                return self._item(formula, self._step)
        raise TypeError(formula)

    def _until(self, decisive: Formula, parts: tuple[Formula, ...]) -> list[Formula]:
        residuals = []
        for part in parts:
            residuals.append(self.residual(part))
            if residuals[-1] is decisive:
                break
        return residuals

    def _completing(self, values: Values) -> Formula:
        step = self._step
        fitting = [
            value[step]
            for value in values.listed
            if type_of(value) == self._kind
            and len(value) == len(self._container)
            and (isinstance(step, int) or step in value)
            and same(_without(value, step), self._others)
        ]
        return Among(Values(fitting)) if fitting else FALSE

    def _member(self, atom: Atom, name: str) -> Formula:
        match atom:
            case Properties():
                return atom.named.get(name, TRUE) if atom.holds(self._others) else FALSE
            case Members(names, formula):
                own = formula if names.holds(name) else TRUE
                return own if atom.holds(self._others) else FALSE
            case SomeMember(names, formula):
                own = formula if names.holds(name) else FALSE
                return TRUE if atom.holds(self._others) else own
        return _constant(atom.holds(self._container))

    def _item(self, atom: Atom, index: int) -> Formula:
        match atom:
            case Item(position, formula) if position == index:
                return formula
            case Items(start, formula) if start <= index:
                return formula if atom.holds(self._others) else FALSE
            case Contains(start, formula, low, high) if start <= index:
                count = atom.count(self._others)
                met, unmet = (low <= n and (high is None or n <= high) for n in (count + 1, count))
                return _constant(met) if met == unmet else formula if met else formula.opposite
            case Unique(wanted):
                unique = none_of(self._others) if Unique(True).holds(self._others) else FALSE
                unique = unique if self._others else TRUE
                return unique if wanted else unique.opposite
        return _constant(atom.holds(self._container))


@dataclass(eq=False)
class _AtTheTag(Derived):
    """The residual of a wide union at its tag, where no branch can be ruled out beforehand."""

    is_dear = True
    hole: Hole
    union: Tagged | Rivals

    def expand(self) -> Formula:
        union = self.union
        return self.hole.residual(union.plain if isinstance(union, Tagged) else union.body)

    def holds(self, value: Json, formats: bool = False) -> bool:
        return self.union.holds(self.hole.filled(value), formats)

    def _settled_by(self, kind: str) -> bool | None:
        return None


def _constant(truth: bool) -> Formula:
    return TRUE if truth else FALSE


def _without(container: Json, step: str | int) -> Json:
    rest = container.copy()
    del rest[step]
    return rest
