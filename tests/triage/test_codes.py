"""The catalogue has every code that the package gives, and none that it does not."""

import ast
import runpy
from pathlib import Path

from conformance.codes import CODES, UNCLASSIFIED
from conformance.invariants import probed

ROOT = Path(__file__).parents[2]
# The first two only list codes, and a disagreement is no cause.
OTHERS = ("codes.py", "migration.py", "disagreements.py")
TREES = [
    ast.parse(file.read_text("utf-8"))
    for file in (ROOT / "conformance").rglob("*.py")
    if file.name not in OTHERS
]


def given_codes():
    """Each literal `code=`, and the name of each diagnosis that has none."""
    for call in (node for tree in TREES for node in ast.walk(tree) if isinstance(node, ast.Call)):
        name = getattr(call.func, "id", None)
        if name in ("Diagnosis", "Defect", "replace"):
            codes = [each.value for each in call.keywords if each.arg == "code"]
            for code in codes or call.args[: name != "replace"]:
                options = [code.body, code.orelse] if isinstance(code, ast.IfExp) else [code]
                yield from (each.value for each in options if isinstance(each, ast.Constant))


def test_every_code_that_is_given_is_in_the_catalogue():
    tables = (probed._KEYWORDS, probed._ACCEPTED, probed._REFUSED)
    given = {*given_codes(), *(code for table in tables for code in table)}
    assert len(given) > 100
    assert given - set(CODES) == set()


def test_every_code_in_the_catalogue_is_given_somewhere():
    nodes = (node for tree in TREES for node in ast.walk(tree))
    literals = {node.value for node in nodes if isinstance(node, ast.Constant)}
    assert set(CODES) - literals == {UNCLASSIFIED}


def test_every_code_is_documented():
    script = runpy.run_path(str(ROOT / "scripts" / "cause_codes.py"))
    page = script["PAGE"].read_text("utf-8")
    assert page == script["render"](), "run python scripts/cause_codes.py"
    assert all(f"| `{code}` |" in page for code in CODES)
