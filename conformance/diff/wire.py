"""Values that travel as text, in a URL, a header or a form, where `7` and `"7"` are one thing."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from conformance.diff.pairs import Conjuncts
from conformance.document.parse import parse
from conformance.document.values import Json, identity, type_of
from conformance.document.write import write
from conformance.errors import InputError
from conformance.solve.atoms import (
    IS,
    WHOLE,
    Among,
    Bound,
    Items,
    Matches,
    Properties,
    Types,
    Values,
)
from conformance.solve.formula import Formula, any_of, both
from conformance.solve.search import Miss
from conformance.solve.solver import Solver

_SCALAR = Types(frozenset({"boolean", "number", "string"}))
_INTEGER = both(IS["number"], WHOLE)
_DIGITS = "[0-9]+"


def _spelt(pattern: str) -> Formula:
    return both(IS["string"], Matches(f"^{pattern}$", True))


def readable(source: Conjuncts, target: Conjuncts, solver: Solver) -> Formula:
    """Values of `source` whose text `target` takes, as that type or as another."""
    items = _as_scalar(source.at(0), target.at(0), solver)
    members = tuple((n, _as_flat(source.at(n), target.at(n), solver)) for n in target.names)
    return any_of(
        (
            _as_flat(source, target, solver),
            both(IS["array"], _but(target, "items"), Items(0, items)),
            both(IS["object"], _but(target, "properties"), Properties(members)),
        )
    )


def is_readable(value: Json, target: Formula) -> bool:
    """The same question of one value, for the cases that `readable` has no formula for."""
    return any(map(target.holds, _readings(value)))


def _readings(value: Json) -> Iterator[Json]:
    if isinstance(value, list):
        yield [next(_respelt(item), item) for item in value]
    elif isinstance(value, dict):
        for name, member in value.items():
            yield from ({**value, name: other} for other in _readings(member))
    else:
        yield from _respelt(value)
        yield from ([each] for each in (value, *_respelt(value)))


def _but(side: Conjuncts, keyword: str) -> Formula:
    """All that the subschemas demand, but for one keyword."""
    clauses = (clause for node in side.nodes for clause in side.translator.clauses(node))
    return both(
        *(each.formula for each in clauses if each.keyword not in (keyword, "$ref", "allOf"))
    )


def _as_flat(source: Conjuncts, target: Conjuncts, solver: Solver) -> Formula:
    """Null is written by leaving the value out, and one value is also a list of one."""
    alone = _as_scalar(source, target, solver)
    if not _but(target, "items").holds(["one"]):
        return any_of((IS["null"], alone))
    return any_of((IS["null"], alone, both(_SCALAR, _as_scalar(source, target.at(0), solver))))


def _as_scalar(source: Conjuncts, target: Conjuncts, solver: Solver) -> Formula:
    takes = target.formula
    if takes is source.formula:
        return takes
    listed = [
        False,
        True,
        *_listed(source),
        *(o for each in _listed(target) for o in _respelt(each)),
    ]
    ways = [takes, Among(Values(v for v in listed if any(map(takes.holds, _respelt(v)))))]
    for numbers, texts in (
        (both(_INTEGER, Bound(Fraction(0), False, False)), _spelt(_DIGITS)),
        (_INTEGER, _spelt(f"-?{_DIGITS}")),
        (IS["number"], _spelt(rf"-?{_DIGITS}(\.{_DIGITS})?")),
    ):
        for given, read in ((numbers, texts), (texts, numbers)):
            if solver.solve(both(read, takes.opposite)) is Miss.EMPTY:
                ways.append(given)
    return any_of(ways)


def _listed(side: Conjuncts) -> list[Json]:
    return [value for node in side.nodes for value in node.enum or node.const or ()]


def _respelt(value: Json) -> Iterator[Json]:
    """The value of another type that has the same text, if there is one."""
    if type_of(value) in ("boolean", "number"):
        yield write(value)
    elif isinstance(value, str) and value == value.strip():
        with suppress(InputError):
            if type_of(other := parse(value)) in ("boolean", "number"):
                yield other


def as_text(value: Json) -> object:
    """Equal for two values that travel alike, such as 10 and "10"."""
    items = value if isinstance(value, list) else [] if value is None else [value]
    return [
        identity(next(_respelt(each), each) if isinstance(each, str) else each) for each in items
    ]
