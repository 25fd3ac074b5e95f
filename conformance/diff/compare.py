"""Comparing schemas: by the letter, and as they are meant."""

import time
from collections.abc import Sequence

from conformance import limits
from conformance.diff.assumptions import DEFAULT_BUDGET, Assumptions
from conformance.diff.changes import (
    Comparison,
    Effect,
    ReleaseChange,
    Scope,
    once_each,
)
from conformance.diff.codes import ChangeCode
from conformance.diff.comparer import Comparer, roots_of
from conformance.diff.entries import Entry
from conformance.diff.inclusion import Inclusion, Prover, Use
from conformance.diff.likeness import alike
from conformance.diff.readings import Reading, has_a_known_format
from conformance.document.values import Json
from conformance.schema.load import Schema, schema_from
from conformance.schema.node import reachable_from
from conformance.solve.formula import TRUE, Formula


def compare(old: Schema, new: Schema, budget: float = DEFAULT_BUDGET) -> Comparison:
    """By the letter alone, so that any validator agrees with each witness."""
    use = Use(Scope(), Entry.of(old), Entry.of(new))
    found = compare_uses([use], Assumptions(budget=budget), as_meant=False)
    changes = (each for each in found if each.code is not ChangeCode.NOT_COMPARED)
    # The id of a case about a release holds a position in this list, so what is new goes last.
    return Comparison(tuple(sorted(changes, key=lambda change: change.code.deprecates)))


@limits.roomy
def compare_uses(
    uses: Sequence[Use], assumed: Assumptions, *, as_meant: bool = True
) -> list[ReleaseChange]:
    """The verdict in a direction is that on the whole schemas. The changes then explain it.

    What breaks under either reading breaks. In an API, a format is a constraint under both.
    """
    written = alike(roots_of(uses), annotated=True)
    changed = [use for use in uses if written[use.old.root] is not written[use.new.root]]
    if not changed:
        return []
    first = Comparer(changed, written, assumed, Reading(formats=assumed.is_api))
    changes = first.changes()
    if as_meant:
        nodes = reachable_from(roots_of(changed))
        reading = Reading(True, first.overlapping(nodes), assumed.reads_declared)
        odd = {*reading.overlapping, *filter(has_a_known_format, () if assumed.is_api else nodes)}
        if odd:
            again = [u for u in changed if not odd.isdisjoint(reachable_from(roots_of([u])))]
            changes += Comparer(again, written, assumed, reading).changes()
    return once_each(changes)


@limits.roomy
def example_of(
    entry: Entry,
    scope: Scope,
    assumed: Assumptions,
    examples: Sequence[Json] = (),
    wanted: Formula = TRUE,
) -> Effect:
    """The effect of losing a schema altogether: any document of it is a witness."""
    use = Use(scope, entry, Entry.of(schema_from(False)), possible=wanted, examples=examples)
    reading = Reading(formats=assumed.is_api)
    prover = Prover({}, reading, assumed.budget, time.monotonic() + assumed.budget)
    return Inclusion(prover, use, use.old, use.new, TRUE).overall
