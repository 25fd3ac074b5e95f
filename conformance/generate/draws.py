"""How a random value of each type is built from the atoms of a conjunction."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import islice
from typing import Protocol, TypeAlias

from conformance.choices import Choices, pick
from conformance.document.values import SAFE_INTEGER, Json, identity
from conformance.errors import LimitError
from conformance.solve import atoms
from conformance.solve.arrays import ArrayShape
from conformance.solve.conjunction import Conjunction
from conformance.solve.formula import Formula, both
from conformance.solve.numbers import Range, to_number
from conformance.solve.objects import ObjectShape
from conformance.solve.solver import Solver
from conformance.solve.strings import language_of

Draw: TypeAlias = Callable[[Choices, int], Json]

_SHORT, _LONG = 16, 2_000  # characters beyond the least that a string must have
_SPANS = (10, 1_000, 10**6, 2**33, SAFE_INTEGER)
_SIGNIFICANT = 10**15 - 1  # a fraction with more digits may not survive binary64
_GRIDS = (1, 1, 10, 100, 10**6)
_REGIONS = 8


class Compiler(Protocol):
    solver: Solver
    compiled: Callable[[Formula], Draw | None]


def is_built_in(atom: Formula, conjunction: Conjunction) -> bool:
    """Whether every value that the builders below make is sure to satisfy the atom."""
    match atom:
        case atoms.Multiple(_, wanted):
            return wanted
        case atoms.NumberFormat():
            return True
        case atoms.Matches():
            return language_of(conjunction, formats=True).exact
        case atoms.Size(kind):
            return kind == "string"
        case atoms.Item() | atoms.Items():  # dropping a repeat moves the later items
            return not (conjunction.each(atoms.Unique) and ArrayShape(conjunction).head)
    sure = atoms.Bound, atoms.Formatted, atoms.Has, atoms.Properties, atoms.Members
    return isinstance(atom, sure)


def _number(_: Compiler, conjunction: Conjunction, known: Json) -> Draw:
    allowed = Range.of(conjunction)
    grids = []
    for step in [allowed.step] if allowed.step else [Fraction(1, each) for each in _GRIDS]:
        low, high = allowed.multiples(step)
        if low is None or high is None or low <= high:
            reach = (SAFE_INTEGER if step.denominator == 1 else _SIGNIFICANT) // step.numerator
            grids.append((step, low, high, reach // (1 if step.denominator == 1 else 10)))

    def draw(choices: Choices, _: int) -> Json:
        if not grids:
            return known
        step, low, high, reach = pick(choices, grids)
        mode = choices.below(len(_SPANS) + 2)
        if mode >= len(_SPANS) and (edge := (low, high)[mode - len(_SPANS)]) is not None:
            factor = edge
        else:
            span = min(_SPANS[mode % len(_SPANS)], reach)
            least = -span if high is None else min(-span, high - span) if high < 0 else -span
            least = least if low is None else max(low, least)
            most = least + span if least > 0 else span
            most = most if high is None else min(high, most)
            # Counting on from the plainest number, so that choice 0 gives that one.
            plainest = min(max(least, 0), most)
            factor = least + (plainest - least + choices.below(most - least + 1)) % (
                most - least + 1
            )
        return factor * step.numerator if step.denominator == 1 else to_number(factor * step)

    def well_formed(choices: Choices, size: int) -> Json:
        drawn = (draw(choices, size) for _ in range(4))
        return next((n for n in drawn if all(each.test(n, True) for each in formats)), known)

    formats = conjunction.each(atoms.NumberFormat)
    return well_formed if formats else draw


def _string(_: Compiler, conjunction: Conjunction, known: Json) -> Draw:
    low, high = conjunction.sizes()
    language = language_of(conjunction, formats=True)
    least = max(low, len(known))
    try:
        short, long = (
            language.sampler(low, least + more if high is None else min(high, least + more))
            for more in (_SHORT, _LONG if high is not None else _LONG // 10)
        )
    except LimitError:
        return lambda choices, size: known

    def draw(choices: Choices, size: int) -> Json:
        return (long if choices.below(3 if size > 0 else 12) == 2 else short)(choices)

    return draw


def _array(compiler: Compiler, conjunction: Conjunction, known: Json) -> Draw:
    shape = ArrayShape(conjunction)
    # What `contains` wants sits where it does in the known array.
    pinned = {
        index: both(shape.at(index), *wanted)
        for index, item in enumerate(known if shape.contains else ())
        if (wanted := [atom.formula for atom in shape.contains if atom.formula.holds(item)])
    }
    capped = both(*(atom.formula.opposite for atom in shape.contains if atom.high is not None))
    free = [both(shape.at(index), capped) for index in range(shape.head + 1)]
    least = max(shape.low, len(known))

    def draw(choices: Choices, size: int) -> Json:
        most = least + max(size, 0) if shape.high is None else min(shape.high, least + max(size, 0))
        mode = choices.below(6)
        spare = min(most - least, 3 + shape.head) if mode < 3 else most - least
        length = most if mode == 5 else least + choices.below(spare + 1)
        each = (size - 1) // max(length, 1) if size > 0 else size - 1
        items = []
        for index in range(length):
            item = compiler.compiled(pinned.get(index) or free[min(index, shape.head)])
            if item is None:
                break
            items.append(item(choices, each))
        if True in shape.unique:
            items = list({identity(item): item for item in items}.values())
        if pinned and not shape.head:
            turn = choices.below(len(items) + 1)
            items = items[turn:] + items[:turn]
        return items

    return draw


class _Object:
    def __init__(self, compiler: Compiler, conjunction: Conjunction, known: Json) -> None:
        self._compiled = compiler.compiled
        self._shape = shape = ObjectShape(compiler.solver, conjunction)
        self._known = known
        self._at = lru_cache(256)(shape.at)
        self._fixed = {name: shape.at(name) for name in shape.required}
        for atom in shape.wanted:
            for name in islice((name for name in known if atom.holds({name: known[name]})), 1):
                self._fixed[name] = both(self._fixed.get(name) or shape.at(name), atom.formula)
        self._optional = [name for name in shape.declared() if name not in self._fixed]

    @cached_property
    def _regions(self) -> list[Draw]:
        regions = islice(self._shape.regions(), _REGIONS)
        return [draw for names, _ in regions if (draw := self._compiled(names))]

    @cached_property
    def _may_have_more(self) -> bool:
        return bool(self._optional or self._regions)

    @cached_property
    def _fixed_draws(self) -> tuple[list[tuple[str, Draw]], int]:
        return self._draws(self._fixed)

    def _draws(self, formulas: dict[str, Formula]) -> tuple[list[tuple[str, Draw]], int]:
        """For each member that can have a value; and how many may be arrays or objects."""
        draws = [(name, draw) for name, each in formulas.items() if (draw := self._compiled(each))]
        return draws, sum(map(_may_nest, formulas.values()))

    def __call__(self, choices: Choices, size: int) -> Json:
        shape, (draws, nested) = self._shape, self._fixed_draws
        if self._may_have_more and (size >= 0 or len(self._fixed) < shape.low):
            names = [*self._some_optional(choices, size), *self._some_undeclared(choices, size)]
            room = None if shape.high is None else shape.high - len(self._fixed)
            more, more_nested = self._draws(
                {name: self._at(name) for name in names[:room] if name not in self._fixed}
            )
            draws, nested = draws + more, nested + more_nested
        each = (size - 1) // (1 + nested // 2) if size > 0 else size - 1
        members = {name: draw(choices, each) for name, draw in draws}
        for name in self._known if len(members) < shape.low else ():
            if len(members) < shape.low:
                members.setdefault(name, self._known[name])
        return members

    def _some_optional(self, choices: Choices, size: int) -> list[str]:
        names, most = self._optional, max(size, 0) + 2
        quarters = (0, 2, 3, 3, 4, 4)[choices.below(6)] if names else 0
        if quarters and len(names) > most:
            names = [pick(choices, names) for _ in range(most)]
        return [name for name in names if choices.below(4) >= 4 - quarters] if quarters else []

    def _some_undeclared(self, choices: Choices, size: int) -> list[str]:
        if not self._regions:
            return []
        # An object that declares nothing is a map, and a map is there to be filled.
        is_map = not self._optional and not self._fixed
        most = min(max(size, 1), 12) if is_map else min(size, 4) * choices.below(2)
        count = max(choices.below(max(most, 0) + 1), self._shape.low - len(self._fixed))
        return [pick(choices, self._regions)(choices, 0) for _ in range(count)]


@lru_cache(20_000)
def _may_nest(formula: Formula) -> bool:
    return formula.by_type["array"] is not False or formula.by_type["object"] is not False


BUILDERS: dict[str, Callable[[Compiler, Conjunction, Json], Draw]] = {
    "number": _number,
    "string": _string,
    "array": _array,
    "object": _Object,
}
