"""Ten times the schema or the cases: time against output, memory, and the first case."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks._measure import CONFORMANCE, Cost, cost, table

_WHOLE_SWEEP = "--max-sweep-steps=1000000000"  # the default would flatter the largest schema


def wide_schema(members: int) -> object:
    def member(number: int) -> object:
        fields = {
            "code": {"type": "string", "pattern": f"^[a-z]{{2}}-{number}$"},
            "count": {"type": "integer", "minimum": 0, "maximum": number + 1},
        }
        return {"type": "object", "properties": fields, "required": ["code"]}

    properties = {f"member{number}": member(number) for number in range(members)}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def long_enum(values: int) -> object:
    return {"properties": {"code": {"enum": [f"v{number}" for number in range(values)]}}}


def tagged_union(branches: int) -> object:
    def branch(number: int) -> object:
        fields = {"kind": {"const": f"k{number}"}, f"v{number}": {"type": "string"}}
        return {"type": "object", "properties": fields, "required": list(fields)}

    return {"oneOf": [branch(number) for number in range(branches)]}


def row(name: str, spent: Cost) -> tuple[str, ...]:
    megabytes = len(spent.output) / 1e6
    figures = megabytes, spent.cpu, spent.cpu / megabytes, spent.megabytes, spent.first_line
    return name, *(f"{figure:.2f}" for figure in figures)


def rows(folder: str) -> Iterator[tuple[str, ...]]:
    file = Path(folder, "schema.json")
    for make, sizes, noun in (
        (wide_schema, (10, 100, 1_000), "members"),
        (long_enum, (1_000, 10_000), "listed values"),
        (tagged_union, (20, 200), "branches"),
    ):
        for size in sizes:
            file.write_text(json.dumps(make(size)))
            command = [*CONFORMANCE, "generate", file, _WHOLE_SWEEP]
            yield row(f"sweep, {size:,} {noun}", cost(command))
    for count in (5_000, 50_000):
        command = [*CONFORMANCE, "generate", "verid", "--random", count]
        yield row(f"Verid, {count:,} random cases", cost(command))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        heads = ("Job", "Output MB", "CPU s", "CPU s/MB", "Peak MB", "First case, s")
        table("Scale", heads, rows(scratch))
