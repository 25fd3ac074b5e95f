"""How many pairs `diff` decides: the outside pairs, and every mutant of the yardstick both ways."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from benchmarks._measure import SHARED, table
from benchmarks._yardstick import mutants
from conformance.diff.changes import DiffDirection
from conformance.diff.compare import compare
from conformance.document.parse import parse
from conformance.schema.load import schema_from


def row(name: str, pairs: Iterable[Any], directions: list[DiffDirection]) -> tuple[object, ...]:
    verdicts: Counter[str] = Counter()
    slowest = 0.0
    for old, new, stated in pairs:
        start = time.process_time()
        comparison = compare(schema_from(old), schema_from(new))
        slowest = max(slowest, time.process_time() - start)
        for verdict in map(comparison.verdict, directions):
            verdicts["wrong" if stated not in (None, verdict) else verdict] += 1
    counts = (verdicts[each] for each in ("compatible", "breaking", "unknown", "wrong"))
    return name, *counts, f"{slowest:.1f}"


def rows() -> Iterator[tuple[object, ...]]:
    for name in ("made", "real"):
        lines = (SHARED / "schema-pairs" / f"{name}.jsonl").read_text("utf-8").splitlines()
        pairs = ((pair["old"], pair["new"], pair["verdict"]) for pair in map(parse, lines))
        yield row(f"{name} pairs", pairs, [DiffDirection.BACKWARD])
    seeds = mutants.seeds().values()
    mutated = ((seed, mutant, None) for seed in seeds for _, _, mutant in mutants.mutants(seed))
    yield row("mutants, both ways", mutated, list(DiffDirection))


if __name__ == "__main__":
    table("diff", ("Pairs", "Compatible", "Breaking", "Unknown", "Wrong", "Slowest, CPU s"), rows())
