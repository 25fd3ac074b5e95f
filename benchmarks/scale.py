"""Ten times the schema or the cases: time against output, memory, and the first case."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks._measure import CONFORMANCE, Cost, cost, table


def wide_schema(members: int) -> object:
    def member(number: int) -> object:
        fields = {
            "code": {"type": "string", "pattern": f"^[a-z]{{2}}-{number}$"},
            "count": {"type": "integer", "minimum": 0, "maximum": number + 1},
        }
        return {"type": "object", "properties": fields, "required": ["code"]}

    properties = {f"member{number}": member(number) for number in range(members)}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def row(name: str, spent: Cost) -> tuple[str, ...]:
    megabytes = len(spent.output) / 1e6
    figures = megabytes, spent.cpu, spent.cpu / megabytes, spent.megabytes, spent.first_line
    return name, *(f"{figure:.2f}" for figure in figures)


def rows(folder: str) -> Iterator[tuple[str, ...]]:
    for members in (100, 1_000):
        file = Path(folder, "wide.json")
        file.write_text(json.dumps(wide_schema(members)))
        yield row(f"sweep, {members:,} members", cost([*CONFORMANCE, "generate", file]))
    for count in (5_000, 50_000):
        command = [*CONFORMANCE, "generate", "verid", "--random", count]
        yield row(f"Verid, {count:,} random cases", cost(command))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        heads = ("Job", "Output MB", "CPU s", "CPU s/MB", "Peak MB", "First case, s")
        table("Scale", heads, rows(scratch))
