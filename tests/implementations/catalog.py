"""Every implementation, by name. They are written from the contracts alone, and use none of
the suite's code, so that they check it independently.

`python -m tests.implementations.catalog NAME` serves one over the line protocol.
"""

import importlib
import json
import sys
from pathlib import Path

from tests.implementations.registry import REGISTERED

importlib.import_module("tests.implementations.correct")
for _path in sorted(Path(__file__).with_name("faulty").glob("*.py")):
    importlib.import_module(f"tests.implementations.faulty.{_path.stem}")

FAULTY = {name: entry for name, entry in REGISTERED.items() if entry.breaks}
CORRECT = {name: entry for name, entry in REGISTERED.items() if not entry.breaks}


def serve(implementation):
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps(getattr(implementation, request["op"])(request)), flush=True)


if __name__ == "__main__":
    serve(REGISTERED[sys.argv[1]].build())
