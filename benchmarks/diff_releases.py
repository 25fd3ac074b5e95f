"""`diff` on whole releases: the labelled pairs, a protocol, GitHub's API, and unchanged schemas.

npm installs the releases of GitHub's description into the temporary folder. Each witness of a
changed schema is then judged again by `jsonschema`, on the files as published, unless it rests on
a format or on branches that overlap.
"""

import json
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import jsonschema

from benchmarks._measure import CONFORMANCE, SHARED, cost, table
from benchmarks._sdks import node_project
from conformance import api
from conformance.contracts.load import load_contract
from conformance.diff.codes import ChangeCode
from conformance.document.parse import parse

GITHUB = ("22.0.0", "23.0.2")
COUNTS = ("Changes", "Breaking", "Decided")


def compared(*arguments: object) -> tuple[list[Any], tuple[object, ...]]:
    """The changes, and the cells of a row about them."""
    spent = cost([*CONFORMANCE, "diff", *arguments, "--json"])
    changes = json.loads(spent.output)["changes"]
    breaking = sum(each["kind"] == "breaking" for each in changes)
    decided = sum("not decided" not in each["message"] for each in changes)
    return changes, (len(changes), breaking, decided, f"{spent.cpu:.1f}", f"{spent.megabytes:.0f}")


def labelled() -> Iterator[tuple[object, ...]]:
    lines = (SHARED / "schema-pairs" / "releases.jsonl").read_text("utf-8").splitlines()
    right = sum(
        api.diff(each["old"], each["new"], members=(each["flags"] or [None])[-1]).verdict
        == each["verdict"]
        for each in map(parse, lines)
    )
    yield len(lines), right


def protocol() -> Iterator[tuple[object, ...]]:
    for old, new in pairwise(sorted((SHARED / "mcp").glob("*.json"))):
        for members in ("open", "declared"):
            yield f"{old.stem} to {new.stem}", members, *compared(old, new, "--members", members)[1]


def github() -> Iterator[tuple[object, ...]]:
    inside = "node_modules/@octokit/openapi/generated/api.github.com.json"
    files = [node_project(f"@octokit/openapi@{version}") / inside for version in GITHUB]
    changes, cells = compared(*files)
    old, new = (json.loads(each.read_bytes(), object_hook=_plain) for each in files)
    confirmed: Counter[bool] = Counter()
    for change in changes:
        code = ChangeCode(change["code"])
        is_literal = code is not ChangeCode.FORMAT_CHANGED and "overlap" not in change["message"]
        if change["witness"] and is_literal and not code.is_of_an_operation:
            verdicts = [_accepts(each, change) for each in (old, new)]
            confirmed[verdicts == [change["side"] == "request", change["side"] == "response"]] += 1
    operations = sum(len(item) for item in new["paths"].values())
    yield " to ".join(GITHUB), operations, *cells, f"{confirmed[True]} of {confirmed.total()}"


def _plain(part: dict[str, Any]) -> dict[str, Any]:
    """`nullable`, in the keywords of draft 4."""
    if part.get("nullable") is not True:
        return part
    return {"anyOf": [{"type": "null"}, {k: v for k, v in part.items() if k != "nullable"}]}


def _accepts(description: Any, change: Any) -> bool:
    def resolved(part: Any) -> Any:
        _, *names = part.get("$ref", "").split("/")
        return description["components"][names[1]][names[2]] if names else part

    method, path = change["operation"].split()
    operation, (first, *_, last) = (
        description["paths"][path][method.lower()],
        change["part"].split(),
    )
    if " parameter " in change["part"]:
        holder = next(x for x in map(resolved, operation["parameters"]) if x["name"] == last)
    else:
        message = operation["requestBody"] if first == "body" else operation["responses"][first]
        holder = resolved(message)["content"][last]
    schema = {"allOf": [holder["schema"]], "components": description["components"]}
    return jsonschema.Draft4Validator(schema).is_valid(json.loads(change["witness"]))


def ratio(call: Callable[[], object], baseline: Callable[[], object], turns: int = 9) -> float:
    """Of their least CPU times. They take turns, so that both meet the same load."""
    times: dict[object, list[float]] = {call: [], baseline: []}
    for each in (call, baseline) * turns:
        start = time.process_time()
        each()
        times[each].append(time.process_time() - start)
    return min(times[call]) / min(times[baseline])


def unchanged() -> Iterator[tuple[object, ...]]:
    files = sorted((SHARED / "schemastore").glob("*.json"))
    with tempfile.TemporaryDirectory() as folder:
        copies = [Path(shutil.copy(each, folder)) for each in files]
        for name, others in (("Itself", files), ("A copy", copies)):
            ratios = sorted(
                ratio(partial(api.diff, old, new), partial(load_contract, str(old)))
                for old, new in zip(files, others, strict=True)
            )
            yield name, len(files), f"{ratios[len(ratios) // 2]:.2f}", f"{ratios[-1]:.2f}"


if __name__ == "__main__":
    table("Labelled releases", ("Pairs", "Right"), labelled())
    table("A protocol", ("Releases", "Members", *COUNTS, "CPU s", "Peak MB"), protocol())
    table("Unchanged", ("Against", "Schemas", "Median, of loading", "Highest"), unchanged())
    heads = ("Releases", "Operations", *COUNTS, "CPU s", "Peak MB", "Witnesses confirmed")
    table("GitHub", heads, github())
