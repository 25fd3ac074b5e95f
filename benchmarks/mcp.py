"""Every type of the Model Context Protocol against its two official SDKs, and each on the other.

python -m benchmarks.mcp [typescript|python|interop|newer ...]
"""

import sys
from collections.abc import Iterator

from benchmarks._measure import SHARED, table
from benchmarks._sdks import HOME, TOLERATE, environment, node_project, run

CURRENT, EARLIER = (SHARED / "mcp" / f"{day}.json" for day in ("2025-11-25", "2025-06-18"))
TYPESCRIPT = "--target=node:@modelcontextprotocol/sdk/types.js:{entry}Schema"
PYTHON = "--target=python:mcp.types:{entry}"


def typescript() -> list[object]:
    folder = node_project("@modelcontextprotocol/sdk@1.32.3", "zod@4.6.7")
    return [TYPESCRIPT, "--target-dir", folder]


def python() -> list[object]:
    return [PYTHON, "--python", environment("mcp==2.4.1", "pydantic==2.14.4")]


def newer() -> list[object]:
    folder = node_project("@modelcontextprotocol/sdk@1.17.0")
    return [EARLIER, "--newer", CURRENT, "--only=versioning:*", TYPESCRIPT, "--target-dir", folder]


RUNS = {
    "typescript": lambda: [CURRENT, *typescript()],
    "python": lambda: [CURRENT, *python()],
    "interop": lambda: [CURRENT, *typescript(), *python(), "--interop"],
    "newer": newer,
}


def rows() -> Iterator[list[object]]:
    for name in sys.argv[1:] or RUNS:
        outcome = run(f"mcp-{name}", *RUNS[name](), TOLERATE)
        causes = len(outcome.report["causes"])
        yield [name, outcome.checked, outcome.cases, causes, f"{outcome.cpu:.0f}"]


if __name__ == "__main__":
    table("MCP", ["Run", "Entry points checked", "Cases", "Causes", "CPU s"], rows())
    print(f"\nThe reports are in {HOME / 'reports'}.")
