"""`fuzz` and schemathesis alone, on the natural FastAPI service for Verid.

The service logs every exchange, and both tools are scored from that log, by one oracle.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks._measure import CONFORMANCE, cost, table
from conformance.contracts.load import load_contract
from conformance.document.pointer import at, steps_to
from conformance.document.values import type_of
from conformance.document.write import write_ascii
from conformance.openapi.wrapping import wrapped
from conformance.schema.oracle import Oracle
from tests.live.http.kit import asgi

_SEED = 1
_CRASHES = {"a lone surrogate": "\\ud800", "NaN": ":NaN", "1e400": ":1e400"}
(_VERID,) = load_contract("verid")
_BRANCHES = {
    schema["properties"]["type"]["const"]: Oracle(_VERID.schema.at(f"#/$defs/{name}"))
    for name, schema in _VERID.schema.document["$defs"].items()
    if "type" in schema.get("properties", {})
}


async def logged(scope: Any, receive: Any, send: Any) -> None:
    """The service, as an ASGI application."""
    from tests.live.http.natural import app

    exchange = {"body": "", "status": 0}

    async def read() -> Any:
        message = await receive()
        exchange["body"] += message.get("body", b"").decode(errors="replace")
        return message

    async def write(message: Any) -> None:
        if message["type"] == "http.response.start":
            exchange["status"] = message["status"]
            with Path(os.environ["EXCHANGE_LOG"]).open("a") as log:
                print(json.dumps(exchange), file=log)
        await send(message)

    await app(scope, read, write)


def false_accepts(text: str) -> Iterator[tuple[str, str]]:
    """Each kind in an accepted text: the member, and the JSON type that got in there."""
    label = _VERID.oracle.label(text)
    if label.expect != "reject":
        return
    parts = [("", _VERID.oracle, label.value | {"predicates": []})]
    # A union fails as a whole, so each predicate is judged by the branch that it names.
    for each in label.value.get("predicates", ()):
        parts.append((each["type"], _BRANCHES[each["type"]], each))
    for name, oracle, part in parts:
        for violation in oracle.violations(part):
            kind = type_of(at(part, steps_to(part, violation.pointer) or ()))
            yield (
                name + violation.pointer,
                "malformed string" if violation.keyword == "pattern" else kind,
            )


def measure(command: list[object], log: Path) -> dict[str, Any]:
    log.write_text("")
    spent = cost(command)
    exchanges = [json.loads(line) for line in log.read_text().splitlines()]
    accepted = {each["body"] for each in exchanges if each["status"] == 200}
    crashed = "".join(each["body"].replace(" ", "") for each in exchanges if each["status"] == 500)
    return {
        "kinds": {kind for text in accepted for kind in false_accepts(text)},
        "crashes": sum(mark in crashed for mark in _CRASHES.values()),
        "timestamps": b"timestamp is written back" in spent.output,
        "requests": len(exchanges),
        "cpu": spent.cpu,
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        log, description = Path(folder, "log"), Path(folder, "openapi.json")
        description.write_text(write_ascii(wrapped({"/verid": [_VERID]}, echo_at="")))
        os.environ |= {"EXCHANGE_LOG": str(log), "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        with asgi("benchmarks.live_api:logged") as url:
            alone = [sys.executable, "-m", "schemathesis.cli", "run", description, "--url", url]
            ours = [*CONFORMANCE, "fuzz", "verid", "--url", f"{url}/verid", "--echo"]
            tools = {
                "conformance fuzz": ours,
                "schemathesis run": alone,
                "schemathesis run --continue-on-failure": [*alone, "--continue-on-failure"],
            }
            runs = {name: measure([*words, "--seed", _SEED], log) for name, words in tools.items()}
    known = {kind for run in runs.values() for kind in run["kinds"]}
    rows = [
        [
            name,
            f"{len(run['kinds'])} of {len(known)}",
            "yes" if ("amount/value", "malformed string") in run["kinds"] else "no",
            f"{run['crashes']} of {len(_CRASHES)}",
            "yes" if run["timestamps"] else "no",
            f"{run['requests']:,}",
            f"{run['cpu']:.1f}",
        ]
        for name, run in runs.items()
    ]
    heads = ("Tool", "Kinds of false accept", "Malformed decimal", "HTTP 500s", "Changed timestamp")
    table(f"Verid on FastAPI, seed {_SEED}", (*heads, "Requests", "CPU s"), rows)
    print("\nKinds:", "; ".join(f"{member} as {kind}" for member, kind in sorted(known)))


if __name__ == "__main__":
    main()
