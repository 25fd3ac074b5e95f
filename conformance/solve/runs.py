"""Many different scalars for one formula. Asking the solver for each in turn is quadratic."""

from collections.abc import Iterator
from contextlib import suppress

from conformance.document.values import Json
from conformance.errors import LimitError
from conformance.solve.conjunction import Conjunction
from conformance.solve.formula import Formula
from conformance.solve.numbers import numbers_within
from conformance.solve.search import Search
from conformance.solve.strings import language_of

LONG_RUN = 100  # values, below which the solver's plainer ones are worth their cost
_MISSES = 1_000  # in a row


def run_of(search: Search, formula: Formula) -> Iterator[Json]:
    """Different strings, then numbers, of which the formula holds. Running out proves nothing."""
    for kind in ("string", "number"):
        conjunction = Conjunction(kind).extended(formula)
        seen, misses = set(), 0
        for value in _candidates(search, conjunction) if conjunction else ():
            search.spend(0, effort=2)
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
