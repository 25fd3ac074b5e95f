"""Arrays that satisfy a conjunction."""

from collections.abc import Iterator
from itertools import combinations, islice, product

from conformance import limits
from conformance.document.values import Json
from conformance.document.write import write
from conformance.solve.atoms import Contains, Item, Items, Unique, equal_to, holding, none_of
from conformance.solve.bulk import most_characters
from conformance.solve.conjunction import Conjunction
from conformance.solve.formula import TRUE, Formula, all_of, both
from conformance.solve.runs import LONG_RUN, run_of
from conformance.solve.search import Miss, Search, found


class ArrayShape:
    """The atoms of an array, by position. From `head` on, all positions are alike."""

    def __init__(self, conjunction: Conjunction) -> None:
        self.low, self.high = conjunction.sizes()
        self.contains = conjunction.each(Contains)
        self.unique = {atom.wanted for atom in conjunction.each(Unique)}
        single, ranges = conjunction.each(Item), conjunction.each(Items)
        starts = [atom.start for atom in ranges] + [atom.start for atom in self.contains]
        self.head = max([0, *starts, *(atom.index + 1 for atom in single)])
        self._formulas = [
            both(
                *(atom.formula for atom in ranges if atom.start <= index),
                *(atom.formula for atom in single if atom.index == index),
            )
            for index in range(self.head + 1)
        ]

    def at(self, index: int) -> Formula:
        return self._formulas[min(index, self.head)]


def find_array(search: Search, conjunction: Conjunction) -> list[Json] | Miss:
    shape = ArrayShape(conjunction)
    if len(shape.unique) > 1 or (shape.high is not None and shape.low > shape.high):
        return Miss.EMPTY
    if _too_large(search, shape):
        return search.doubt(Miss.TOO_LARGE)
    if False in shape.unique:
        return _with_repeat(search, conjunction, shape)
    formulas = _positions(search, shape)
    if formulas is None:
        return Miss.EMPTY
    search.spend(0, effort=len(formulas) // 10)
    if True in shape.unique:
        return _distinct(search, formulas, forced=not shape.contains)
    solved = {formula: search.solve(formula) for formula in dict.fromkeys(formulas)}
    return [solved[formula] for formula in formulas]


def _too_large(search: Search, shape: ArrayShape) -> bool:
    length = max([shape.low, *(atom.low for atom in shape.contains)])
    if length <= shape.head + 8 or not found(item := search.solve(shape.at(shape.head))):
        return False
    too_long = length > limits.current().max_document_size
    return too_long or length * len(write(item)) > most_characters()


def _positions(search: Search, shape: ArrayShape) -> list[Formula] | None:
    """A satisfiable formula for each item of the shortest array that has the right counts."""
    if not shape.contains:
        first = range(min(shape.low, shape.head + 1))
        if all(found(search.solve(shape.at(index))) for index in first):
            return [shape.at(index) for index in range(shape.low)]
        return None
    longest = max(shape.low, shape.head) + sum(atom.low for atom in shape.contains)
    longest = longest if shape.high is None else min(longest, shape.high)
    # For each tally of matches that the items so far can have: one way to it, as a linked list.
    ways: dict[tuple[int, ...], Json] = {(0,) * len(shape.contains): None}
    options: list[tuple[tuple[bool, ...], Formula]] = []
    for index in range(longest + 1):
        for tally, way in ways.items() if index >= shape.low else ():
            if all(n >= atom.low for n, atom in zip(tally, shape.contains, strict=True)):
                return _unlinked(way)
        if index == longest or not ways:
            break
        if index <= shape.head:
            options = list(_options(search, shape, index))
        search.spend(len(ways) * len(options) // 20)
        longer: dict[tuple[int, ...], Json] = {}
        for (tally, way), (matches, formula) in product(ways.items(), options):
            if (after := _counted(shape.contains, tally, matches)) is not None:
                longer.setdefault(after, (way, formula))
        ways = longer
    return None


def _options(
    search: Search, shape: ArrayShape, index: int
) -> Iterator[tuple[tuple[bool, ...], Formula]]:
    """Which `contains` an item at `index` can count for, fewest first."""
    sides = [(False, True) if atom.start <= index else (False,) for atom in shape.contains]
    hopeless: list[set[int]] = []  # to match more of those with no upper count is no easier
    for matches in product(*sides):
        search.spend()
        wanted = {at for at, match in enumerate(matches) if match}
        if any(each <= wanted for each in hopeless):
            continue
        formula = all_of(
            atom.formula if match else TRUE if atom.high is None else atom.formula.opposite
            for atom, match in zip(shape.contains, matches, strict=True)
            if atom.start <= index
        )
        if found(item := search.solve(formula := both(shape.at(index), formula))):
            yield matches, formula
        elif item is Miss.EMPTY and all(atom.high is None for atom in shape.contains):
            hopeless.append(wanted)


def _counted(
    atoms: list[Contains], tally: tuple[int, ...], matches: tuple[bool, ...]
) -> tuple[int, ...] | None:
    after = []
    for atom, count, match in zip(atoms, tally, matches, strict=True):
        if atom.high is not None and count + match > atom.high:
            return None
        after.append(min(count + match, atom.low) if atom.high is None else count + match)
    return tuple(after)


def _unlinked(way: Json) -> list[Formula]:
    formulas = []
    while way:
        way, formula = way
        formulas.append(formula)
    return formulas[::-1]


def _distinct(search: Search, formulas: list[Formula], forced: bool) -> list[Json] | Miss:
    """Different values for the formulas. One that runs out of values gets an earlier pick."""
    if len(formulas) > LONG_RUN and len(set(formulas)) == 1:
        items = list(islice(run_of(search, formulas[0]), len(formulas)))
        if len(items) == len(formulas):
            return items
    order = list(range(len(formulas)))
    for _ in range(min(len(formulas), 8) + 1):
        taken: dict[int, Json] = {}
        for index in order:
            search.spend(len(taken) // 50, effort=4 * len(taken))
            item = search.solve(both(formulas[index], none_of(taken.values())))
            if not found(item):
                break
            taken[index] = item
        else:
            return [taken[index] for index in range(len(formulas))]
        if all(formulas[other] is formulas[index] for other in taken):
            return Miss.EMPTY if forced else search.doubt(Miss.BEYOND_US)
        order.sort(key=lambda other: formulas[other] is not formulas[index])
    return search.doubt(Miss.BEYOND_US)


def _with_repeat(search: Search, conjunction: Conjunction, shape: ArrayShape) -> list[Json] | Miss:
    rest = all_of(atom for atom in conjunction.atoms if not isinstance(atom, Unique))
    for first, second in combinations(range(shape.head + 2), 2):
        common = both(shape.at(first), shape.at(second))
        wishes = [side for atom in shape.contains for side in (atom.formula, atom.formula.opposite)]
        for wish in (TRUE, *wishes):
            if found(item := search.solve(both(common, wish))):
                twice = (holding(index, equal_to(item)) for index in (first, second))
                array: list[Json] | Miss = search.solve(both(rest, *twice))
                if found(array):
                    return array
    return search.doubt(Miss.BEYOND_US) if len(shape.contains) > 1 else Miss.EMPTY
