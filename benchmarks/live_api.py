"""`fuzz` and schemathesis alone, on the natural FastAPI service for Verid.

The service logs every exchange, and both tools are scored from that log, by one oracle.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks._measure import CONFORMANCE, cost, table
from conformance.contracts.load import load_contract
from conformance.document.pointer import at, steps_to
from conformance.document.values import type_of
from conformance.document.write import write_ascii
from conformance.live.wrapping import wrapped
from tests.live.http.kit import asgi

_SEEDS = (1, 2, 3)
_CRASHES = {"a lone surrogate": "\\ud800", "NaN": ":NaN", "1e400": ":1e400"}
(_VERID,) = load_contract("verid")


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
    """Each kind in an accepted text: the member, and the pattern or the JSON type that got in."""
    label = _VERID.oracle.label(text)
    for violation in _VERID.oracle.violations(label.value) if label.expect == "reject" else ():
        steps = steps_to(label.value, violation.pointer) or ()
        holder = at(label.value, steps[:-1])
        member = f"{holder.get('type', '')}.{steps[-1]}" if steps and type(holder) is dict else ""
        kind = type_of(at(label.value, steps))
        yield member, "malformed string" if violation.keyword == "pattern" else kind


def measure(command: list[object], log: Path) -> dict[str, Any]:
    log.write_text("")
    began = time.monotonic()
    spent = cost(command)
    seconds = time.monotonic() - began
    exchanges = [json.loads(line) for line in log.read_text().splitlines()]
    accepted = {each["body"] for each in exchanges if each["status"] == 200}
    crashed = "".join(each["body"].replace(" ", "") for each in exchanges if each["status"] == 500)
    return {
        "kinds": {kind for text in accepted for kind in false_accepts(text)},
        "crashes": sum(mark in crashed for mark in _CRASHES.values()),
        "timestamps": b"timestamp is written back" in spent.output,
        "requests": len(exchanges),
        "cpu": spent.cpu,
        "seconds": seconds,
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
            runs = {
                name: [measure([*words, "--seed", seed], log) for seed in _SEEDS]
                for name, words in tools.items()
            }
    known = {kind for each in runs.values() for run in each for kind in run["kinds"]}

    def row(name: str) -> list[object]:
        def middle(key: str) -> float:
            return median(run[key] for run in runs[name])

        decimals = [("amount.value", "malformed string") in run["kinds"] for run in runs[name]]
        return [
            name,
            f"{median(len(run['kinds']) for run in runs[name])} of {len(known)}",
            "yes" if median(decimals) else "no",
            f"{middle('crashes')} of {len(_CRASHES)}",
            "yes" if middle("timestamps") else "no",
            f"{middle('requests'):,}",
            f"{middle('cpu'):.1f}",
            f"{middle('seconds'):.0f}",
        ]

    heads = ("Tool", "Kinds of false accept", "Malformed decimal", "HTTP 500s", "Changed timestamp")
    title = f"Verid on FastAPI, median of {len(_SEEDS)} seeds"
    table(title, (*heads, "Requests", "CPU s", "Wall s"), map(row, runs))
    print("\nKinds:", "; ".join(f"{member.strip('.')} as {kind}" for member, kind in sorted(known)))


if __name__ == "__main__":
    main()
