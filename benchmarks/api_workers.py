"""What `--workers` gains on a whole API, against real servers that take 20 ms a request."""

import json
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks import _servers
from benchmarks._measure import CONFORMANCE, cost, table

_SERVERS = {"loopback": _servers.loopback, "django": _servers.django}


def measured(folder: Path, name: str, workers: int) -> tuple[float, int, Counter[str]]:
    """Its wall time, its requests, and the codes of its causes."""
    with _SERVERS[name](folder) as server, tempfile.TemporaryDirectory() as reports:
        words = ["--openapi", server.description, "--url", server.url, "--allow-delete"]
        words += ["--seed", 1, "--workers", workers, "--report-dir", reports]
        words += ["--header", server.header] if server.header else []
        start = time.monotonic()
        cost([*CONFORMANCE, "fuzz", *words])
        seconds = time.monotonic() - start
        causes = json.loads(Path(reports, "report.json").read_text())["causes"]
        return seconds, len(server.log), Counter(each["code"] for each in causes)


def rows(folder: Path, names: list[str]):
    for name in names:
        (one, sent, causes), (four, more, others) = (measured(folder, name, n) for n in (1, 4))
        differing = ", ".join((causes - others) + (others - causes)) or "none"
        times = f"{one:.0f}", f"{four:.0f}", f"{four / one:.2f}"
        yield name, f"{sent:,}", f"{more:,}", *times, causes.total(), differing


if __name__ == "__main__":
    os.environ |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    _servers.LATENCY["seconds"] = 0.02
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("REAL_APIS", scratch))
        _servers.install(folder)
        heads = ["Server", "Requests", "With four", "One worker, s", "Four, s", "Ratio"]
        names = [name for name in _SERVERS if name in sys.argv[1:]] or list(_SERVERS)
        table("A slow API", [*heads, "Causes", "That differ"], rows(folder, names))
