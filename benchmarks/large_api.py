"""500 operations: how soon `fuzz` starts sending, and how a short budget is shared."""

import json
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks._measure import CONFORMANCE, cost, table
from tests.live.http.kit import serving

_RESOURCES = 100  # of five operations each
_BUDGET = 30  # seconds


def description() -> dict:
    paths, schemas = {}, {}
    for number in range(_RESOURCES):
        name = f"things{chr(97 + number // 26)}{chr(97 + number % 26)}"
        members = {
            "code": {"type": "string", "pattern": f"^[a-z][a-z0-9-]{{0,{number + 8}}}$"},
            "amount": {"type": "string", "pattern": r"^(0|[1-9][0-9]{0,9})(\.[0-9]{1,4})?$"},
            "count": {"type": "integer", "minimum": 1, "maximum": number + 9},
            "tags": {"type": "array", "items": {"type": "string", "maxLength": 20}},
        }
        schemas[name] = {"type": "object", "required": ["code"], "properties": members}
        schema = {"$ref": f"#/components/schemas/{name}"}
        body = {"required": True, "content": {"application/json": {"schema": schema}}}
        done = {"responses": {"200": {"description": "Done"}}}
        page = [{"name": "page", "in": "query", "schema": {"type": "integer", "minimum": 1}}]
        key = [{"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}]
        write = done | {"requestBody": body}
        paths[f"/{name}"] = {"get": done | {"parameters": page}, "post": write}
        paths[f"/{name}/{{id}}"] = {"parameters": key, "get": done, "put": write, "patch": write}
    info = {"title": "Large", "version": "1"}
    return {"openapi": "3.1.0", "info": info, "paths": paths, "components": {"schemas": schemas}}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "api.json")
        file.write_text(json.dumps(description()))
        fuzz = [*CONFORMANCE, "fuzz", "--openapi", file, "--seed", 1, "--url"]
        # A service that asks for a pause at once ends the run at its first request.
        with serving(lambda _: (429, {}, {"Retry-After": "1"})) as server:
            start = cost([*fuzz, server.url, "--max-retry-after", 0.001]).cpu
        with serving(lambda _: (200, {"id": 1})) as server:
            began = time.monotonic()
            spent = cost([*fuzz, server.url, "--time-budget", _BUDGET, "--allow-partial"])
            seconds = time.monotonic() - began
    shares = Counter(
        (each.method, *each.path.split("/")[1:2], each.path.count("/")) for each in server.seen
    )
    counts = sorted(shares.values())
    row = [f"{start:.1f}", len(shares), counts[0], counts[len(counts) // 2], counts[-1]]
    heads = ["CPU s of a run that ends at its first request", "Operations sent to"]
    heads += ["Fewest requests to one", "Median", "Most", "CPU s", "Wall s"]
    title = f"{_RESOURCES * 5} operations, --time-budget {_BUDGET}"
    table(title, heads, [[*row, f"{spent.cpu:.1f}", f"{seconds:.0f}"]])


if __name__ == "__main__":
    main()
