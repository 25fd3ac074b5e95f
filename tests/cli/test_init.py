"""`conformance init` writes a folder that runs, and spoils nothing."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from conformance import api
from conformance.contracts.scaffold import plan, write_folder
from conformance.errors import InputError
from conformance.targets import make_target
from conformance.targets.options import TargetOptions
from tests.support import ROOT, conformance

BOOKING = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "description": 'A booking ends after it starts.\n""" import nothing',
    "type": "object",
    "required": ["start", "end"],
    "additionalProperties": False,
    "properties": {
        "start": {"type": "integer", "minimum": 0, "maximum": 9},
        "end": {"type": "number", "multipleOf": 0.01, "exclusiveMaximum": 9},
        "price": {"$ref": "../common/money.json"},
        "guests": {"items": [{"enum": ["a", 1]}], "additionalItems": False, "uniqueItems": True},
        "then": {"oneOf": [{"type": "null"}, {"$ref": "tags.json"}]},
    },
}
FILES = {
    "api/booking.json": BOOKING,
    "common/money.json": {"type": "string", "pattern": r"^-?\d{1,6}(\.\d{1,2})?$"},
    "elsewhere/t.json": {"type": "array", "contains": {"const": 1}, "maxItems": 2},
}


@pytest.fixture(autouse=True)
def _schemas(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, schema in FILES.items():
        Path(name).parent.mkdir()
        Path(name).write_text(json.dumps(schema))


def booking(language="python"):
    return plan("api/booking.json", language, {"tags.json": Path("elsewhere/t.json")})


@pytest.mark.parametrize(
    ("language", "file", "placeholder", "reader"),
    [
        ("python", "adapter.py", "return None", "return json.loads"),
        ("node", "adapter.cjs", "return null", "return JSON.parse"),
    ],
)
def test_the_printed_command_has_no_verdict_until_the_adapter_names_a_reader(
    language, file, placeholder, reader
):
    if language == "node" and not shutil.which("node"):
        pytest.skip("Node.js is absent")
    flags = ["--adapter", language, "--ref", "tags.json=elsewhere/t.json"]
    done = conformance("init", "api/booking.json", "it's new", *flags)
    assert "wrote the role decimal" in done.stdout
    for name in FILES:
        Path(name).unlink()
    words = [*shlex.split(done.stdout.splitlines()[-1])[1:], "--only", "*:type*", "--examples", 0]
    untouched = conformance(*words)
    assert untouched.returncode == 3 and f"in {file} gives no reader" in untouched.stdout
    adapter = Path("it's new", file)
    adapter.write_text(adapter.read_text().replace(placeholder, reader))
    assert conformance(*words).returncode == 1


def test_the_example_rule_works_once_it_is_uncommented():
    write_folder(booking().files, Path("new"))
    rules, manifest, adapter = (Path("new", n) for n in ("rules.py", "contract.toml", "adapter.py"))
    example, said = rules.read_text().split("# What the schema says")
    assert "A booking ends after it starts." in said
    rules.write_text(example.replace("\n# ", "\n") + "#" + said)
    manifest.write_text(manifest.read_text().replace("# rules =", "rules ="))
    able = adapter.read_text().replace("ABILITIES = []", 'ABILITIES = ["rules"]')
    adapter.write_text(able.replace("return None", "return json.loads"))
    target = make_target("cmd:" + shlex.join([sys.executable, str(adapter)]), TargetOptions())
    run = api.run("new", target=target, only="rules:*", examples=0)
    cited = {finding.source for result in run.results for finding in result.findings}
    assert cited == {"A booking ends after it starts."}


def test_a_file_of_definitions_gives_them_all_or_those_that_are_chosen():
    orders = str(ROOT / "examples/orders/orders.json")
    assert plan(orders, "node", {}).entries == ["#/$defs/Money", "#/$defs/Order"]
    assert plan(orders, "node", {}, ["O*"]).entries == ["#/$defs/Order"]


@pytest.mark.parametrize(
    ("language", "adapter"),
    [("go", "adapter.go"), ("java", "Adapter.java"), ("rust", "src/main.rs")],
)
def test_a_compiled_adapter_is_the_one_that_the_benchmark_runs(language, adapter):
    files = booking(language).files
    assert files[Path(adapter)] == (ROOT / "examples" / language / adapter).read_bytes()
    assert any(b"Your code goes here" in text for text in files.values())


def test_nothing_is_written_if_one_file_is_there():
    Path("new").mkdir()
    Path("new/adapter.py").write_text("mine")
    with pytest.raises(InputError, match=r"adapter\.py exists"):
        write_folder(booking().files, Path("new"))
    assert [path.read_text() for path in Path("new").iterdir()] == ["mine"]


def test_a_schema_that_cannot_be_loaded_leaves_no_folder():
    done = conformance("init", "api/booking.json")
    assert (done.returncode, "--ref tags.json=FILE" in done.stderr) == (2, True)
    assert not Path("booking-contract").exists()
