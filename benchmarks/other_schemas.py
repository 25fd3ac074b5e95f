"""One-mistake implementations of real schemas: those that the sweep and schemathesis expose."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks._measure import CONFORMANCE, SHARED, cost, table
from benchmarks._peers import schemathesis_run
from benchmarks._yardstick import exposed, firm_texts, mutants

DRAFT = "https://json-schema.org/draft/2020-12/schema"
_EVERY = 6  # schemathesis takes ten seconds or more on each
_LARGEST = 6_000  # bytes with references inlined: each mutant is a whole validator


def schemas() -> Iterator[tuple[str, Any]]:
    """Those that the yardstick can inline, and that mean the same as draft 2020-12."""
    for file in sorted([*SHARED.glob("hard-schemas/*.json"), *SHARED.glob("schemastore/*.json")]):
        original = json.loads(file.read_text())
        try:
            schema = mutants.inline(original, original)
            mutants.judge(schema)
            for _, _, mutant in (
                mutants.mutants(schema) if len(json.dumps(schema)) < _LARGEST else ()
            ):
                mutants.judge(mutant)
        except (RecursionError, KeyError, TypeError, ValueError):
            continue
        if len(json.dumps(schema)) < _LARGEST:
            yield file.stem, schema


def main() -> None:
    count = ours = theirs = only_theirs = 0
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "schema.json")
        for name, schema in list(schemas())[::_EVERY]:
            file.write_text(json.dumps({"$schema": DRAFT, **schema}))
            swept = exposed(schema, firm_texts(cost([*CONFORMANCE, "generate", file]).output))
            peer = exposed(schema, schemathesis_run(schema).output.splitlines())
            for mutant in sorted(peer - swept):
                print(f"missed: {name}{mutant}", file=sys.stderr)
            count, ours, theirs = count + 1, ours + len(swept), theirs + len(peer)
            only_theirs += len(peer - swept)
    heads = ("Schemas", "Exposed by the sweep", "By schemathesis", "By schemathesis alone")
    table("Other schemas", heads, [(count, f"{ours:,}", f"{theirs:,}", only_theirs)])


if __name__ == "__main__":
    main()
