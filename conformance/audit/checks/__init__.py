"""The checks, by what each is asked about."""

from conformance.audit.checks import (
    amounts,
    backtracking,
    demands,
    dialects,
    examples,
    integers,
    keywords,
    members,
    overlap,
    prose,
    references,
    roots,
    rules,
    spellings,
    timestamps,
    unsatisfiable,
)

# Of each subschema, used or not. Each is asked of all in turn, the cheapest first.
OF_NODES = (
    references.references,
    keywords.keywords,
    examples.examples,
    roots.roots,
    members.shut_out_members,
    members.forbidden_members,
    backtracking.backtracking,
    unsatisfiable.unsatisfiable,
    overlap.overlaps,
)
# Of each place where a document can hold a value.
OF_SPOTS = (
    prose.strings,
    prose.objects,
    prose.arrays,
    amounts.amounts,
    integers.integers,
    spellings.spellings,
    timestamps.timestamps,
)
# Of each subschema, once its places are known.
OF_PLACED_NODES = (dialects.dialects,)
# Of each entry point.
OF_CONTRACTS = (demands.demands, rules.rules)
