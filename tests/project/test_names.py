"""A class name means one thing in the whole package."""

import ast
from collections import defaultdict

from tests.support import ROOT

# Each built-in contract has its reference implementation under this name.
ALIKE = {"Implementation"}


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path in (ROOT / "conformance").rglob("*.py"):
        for node in ast.parse(path.read_text("utf-8")).body:
            if isinstance(node, ast.ClassDef) and node.name not in ALIKE:
                homes[node.name.lstrip("_")].append(str(path.relative_to(ROOT)))
    assert {name: paths for name, paths in homes.items() if paths[1:]} == {}
