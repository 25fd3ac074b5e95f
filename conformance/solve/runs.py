"""Many different values for one formula. Asking the solver for each in turn is quadratic."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from conformance.document.pointer import at, replaced, walk
from conformance.document.values import Json, same
from conformance.errors import LimitError
from conformance.solve.atoms import IS, Size
from conformance.solve.conjunction import Conjunction
from conformance.solve.formula import Formula, both
from conformance.solve.numbers import numbers_within
from conformance.solve.residual import Hole
from conformance.solve.search import Search, found
from conformance.solve.strings import language_of

LONG_RUN = 100  # values, below which the solver's plainer ones are worth their cost
_MISSES = 1_000  # in a row
_PLACES = 50


def run_of(search: Search, formula: Formula) -> Iterator[Json]:
    """Different values of which the formula holds. Running out proves nothing."""
    yield from _scalars(search, formula)
    for kind in ("object", "array"):
        if found(host := search.solve(both(formula, IS[kind], Size(kind, 1, None)))):
            yield from _variations(search, formula, host)


def _variations(search: Search, formula: Formula, host: Json) -> Iterator[Json]:
    """The host with another scalar in place of one of its own."""
    for steps, value in islice(walk(host), 1, _PLACES):
        if not isinstance(value, list | dict):
            residual = formula
            for depth, step in enumerate(steps):
                residual = Hole(at(host, steps[:depth]), step).residual(residual)
            others = (each for each in _scalars(search, residual) if not same(each, value))
            yield from (replaced(host, steps, each) for each in others)


def _scalars(search: Search, formula: Formula) -> Iterator[Json]:
    for kind in ("string", "number"):
        conjunction = Conjunction(kind).extended(formula)
        seen, misses = set(), 0
        for value in _candidates(search, conjunction) if conjunction else ():
            search.spend(0, effort=4)
            if value not in seen and formula.holds(value, search.formats):
                seen.add(value)
                misses = 0
                yield value
            elif (misses := misses + 1) > _MISSES:
                break


def _candidates(search: Search, conjunction: Conjunction) -> Iterator[Json]:
    if (listed := conjunction.listed()) is not None:
        yield from listed
    elif conjunction.kind == "number":
        yield from numbers_within(conjunction)
    else:
        low, high = conjunction.sizes()
        with suppress(LimitError):
            yield from language_of(conjunction, search.formats).members(max(low, 1), high)
