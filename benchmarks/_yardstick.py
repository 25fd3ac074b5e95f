"""One-mistake implementations of a schema, from the outside test data."""

import importlib
import json
import sys
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from benchmarks._measure import SHARED

if not (SHARED / "yardstick").is_dir():
    print(f"skipped: this benchmark needs {SHARED / 'yardstick'}")
    sys.exit()
sys.path.insert(0, str(SHARED / "yardstick"))
mutants: Any = importlib.import_module("mutants")
KILLABLE = json.loads((SHARED / "yardstick" / "killable.json").read_text())


def documents(texts: list[Any]) -> Iterator[Any]:
    for text in dict.fromkeys(texts):
        try:
            yield json.loads(text, parse_float=Decimal, parse_constant=int)
        except (ValueError, ArithmeticError, RecursionError):
            continue


def firm_texts(output: bytes) -> list[str]:
    """The `accept` and `reject` cases that `generate` printed."""
    cases = map(json.loads, output.splitlines())
    return [case["text"] for case in cases if case["expect"] != "either"]


def exposed(schema: Any, texts: list[Any], only: Any = None) -> set[str]:
    killers = mutants.killers(schema, list(documents(texts)), only)
    return {name for name, index in killers.items() if index is not None}
