"""Distinct random valid documents per CPU second, and their size, beside two peers."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks._measure import CONFORMANCE, cost, table
from benchmarks._peers import random_valid
from benchmarks._yardstick import documents, firm_texts, mutants

_OURS, _PEERS = 10_000, 1_000  # documents: enough that start-up is a small part for each


def rows(folder: str) -> Iterator[tuple[object, ...]]:
    for name, schema in mutants.seeds().items():
        file = Path(folder, f"{name}.json")
        file.write_text(json.dumps(schema))
        contract = "velox#/$defs/Response" if name == "velox" else name
        ours = cost([*CONFORMANCE, "generate", contract, "--random", _OURS, "--valid-only"])
        runs: list[tuple[str, Any, Any]] = [("conformance", ours, firm_texts(ours.output))]
        for peer in ("schemathesis", "hypothesis-jsonschema"):
            spent = random_valid(peer, file, _PEERS)
            runs.append((peer, spent, spent.output.splitlines()))
        rates, judge = [], mutants.judge(schema)
        for tool, spent, texts in runs:
            distinct = {_plain(each) for each in documents(texts) if _is_valid(judge, each)}
            rates.append(len(distinct) / spent.cpu)
            size = sum(map(len, distinct)) / max(len(distinct), 1)
            ratio = f"{rates[0] / rates[-1]:,.0f}" if rates[-1] and len(rates) > 1 else ""
            yield name, tool, f"{rates[-1]:,.0f}", ratio, f"{size:,.0f}", f"{spent.megabytes:.0f}"


def _plain(document: Any) -> str:
    return json.dumps(document, sort_keys=True, ensure_ascii=False, default=float)


def _is_valid(judge: Any, document: Any) -> bool:
    try:
        return bool(judge(document))
    except ValueError:  # a lone surrogate
        return False


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        heads = (
            "Contract",
            "Tool",
            "Documents/CPU s",
            "Ours, times that",
            "Mean length",
            "Peak MB",
        )
        table("Random valid documents", heads, rows(scratch))
