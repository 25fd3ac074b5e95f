"""The values that a subschema lists, in an `enum` or as the branches of a union."""

from conformance.diff.pairs import UNIONS, Conjuncts, Pair, union_of
from conformance.document.values import Json
from conformance.document.write import excerpt
from conformance.phrases import first_few
from conformance.solve.atoms import Among
from conformance.solve.formula import both

_LISTED = 6


def listing(values: list[Json]) -> str:
    return first_few([excerpt(value) for value in values], _LISTED)


def listed_in(side: Conjuncts) -> list[Json] | None:
    lists = [clause.formula for clause in side.clauses("enum", "const")]
    if not lists or not isinstance(lists[0], Among):
        return None
    return [value for value in lists[0].values.listed if both(*lists).holds(value)]


def relisted(pair: Pair) -> str | None:
    """What became of all the values, where one side lists them a branch at a time."""
    whole = next((holder for holder, step in pair.holders if not step.place), pair)
    before, after = _every_value(whole.old), _every_value(whole.new)
    if before is None:
        return None if after is None else f"now limited to {listing(after)}"
    if after is None:
        return f"no longer limited to {listing(before)}"
    lost = [each for each in before if not whole.new.formula.holds(each)]
    gained = [each for each in after if not whole.old.formula.holds(each)]
    fates = {"no longer": lost, "now": gained}
    return "; ".join(f"{fate} listed: {listing(own)}" for fate, own in fates.items() if own)


def _every_value(side: Conjuncts) -> list[Json] | None:
    """None unless they are all listed."""
    side = side.outer or side
    if (listed := [None] if side.kinds == {"null"} else listed_in(side)) is not None:
        return listed
    for union in side.clauses(*UNIONS):
        lists = [_every_value(side.of(branch)) for branch in union_of(union)]
        if None not in lists:
            return [value for each in lists for value in each or () if side.formula.holds(value)]
    return None
