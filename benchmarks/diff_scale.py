"""What `diff` costs on ten times the members: as a command, and less its start-up."""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks._measure import CONFORMANCE, cost, table
from benchmarks.diff_releases import ratio
from conformance import api

FEW, MANY = 100, 1_000
Schema = dict[str, Any]


def record(count: int, narrowed: range = range(0), required: bool = False) -> Schema:
    members = {
        f"member{at}": {"type": "string", "maxLength": at % 50 + (5 if at in narrowed else 9)}
        if at % 2
        else {"type": "integer", "maximum": at + (5 if at in narrowed else 9)}
        for at in range(count)
    }
    return {"type": "object", "properties": members, "required": [*members] if required else []}


EDITS: dict[str, Callable[[int], tuple[Schema, Schema]]] = {
    "One of the required members is narrowed": lambda n: (
        record(n, required=True),
        record(n, range(1), True),
    ),
    "Every member is narrowed": lambda n: (record(n), record(n, range(n))),
    "Half are narrowed, and half widened": lambda n: (
        record(n, range(n // 2)),
        record(n, range(n // 2, n)),
    ),
    "Half are new": lambda n: (record(n // 2), record(n)),
    "Half are gone": lambda n: (record(n), record(n // 2)),
    "Every member is now required": lambda n: (record(n), record(n, required=True)),
}


def as_a_command(pair: tuple[Schema, Schema]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("old.json", "new.json")]
        for file, schema in zip(files, pair, strict=True):
            file.write_text(json.dumps(schema))
        return min(cost([*CONFORMANCE, "diff", *files]).cpu for _ in range(2))


def rows() -> Iterator[tuple[object, ...]]:
    for name, edit in EDITS.items():
        few, many = as_a_command(edit(FEW)), as_a_command(edit(MANY))
        bare = ratio(partial(api.diff, *edit(MANY)), partial(api.diff, *edit(FEW)), turns=3)
        yield name, f"{few:.2f}", f"{many:.2f}", f"{many / few:.1f}", f"{bare:.1f}"


if __name__ == "__main__":
    heads = ("Edit", f"CPU s, {FEW}", f"CPU s, {MANY:,}", "Ratio", "Ratio, less start-up")
    table("diff on ten times the members", heads, rows())
