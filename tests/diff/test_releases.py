"""`versioning` holds a contract's own releases to only adding."""

import json
import sys

import pytest

from tests.support import conformance

ADAPTER = """
import json, jsonschema_rs
check = jsonschema_rs.validator_for(json.load(open("new.json"))).validate
def refuse(constant):
    raise ValueError(constant)
def validate(text):
    try:
        check(json.loads(text, parse_constant=refuse))
    except RecursionError:
        raise ValueError from None
"""


def versioning(folder, longest, version, identifier):
    for name, length, uri in (("old", 5, "urn:v1"), ("new", longest, identifier)):
        schema = {"$id": uri, "type": "string", "maxLength": length}
        (folder / f"{name}.json").write_text(json.dumps(schema))
    (folder / "contract.toml").write_text(
        f'format = 1\nschema = "new.json"\nversion = "{version}"\n'
        '[[versions]]\nname = "1.0"\nschema = "old.json"\n'
    )
    (folder / "adapter.py").write_text(ADAPTER)
    target = ["--target", "python:adapter.py:validate", "--python", sys.executable]
    conformance("run", ".", *target, "--examples", 0, cwd=folder)
    results = json.loads((folder / "reports" / "report.json").read_text())["results"]
    return next(result for result in results if result["invariant"] == "versioning")


@pytest.mark.parametrize(
    ("longest", "version", "identifier", "status"),
    [
        (6, "1.1", "urn:v1", "partial"),
        (4, "1.1", "urn:v1", "fail"),
        (4, "1.1", "urn:v2", "fail"),
        (4, "2.0", "urn:v1", "fail"),
        (4, "2.0", "urn:v2", "not-applicable"),
    ],
)
def test_a_step_may_break_only_with_a_new_id_and_major(
    tmp_path, longest, version, identifier, status
):
    result = versioning(tmp_path, longest, version, identifier)
    assert result["status"] == status
    assert [len(json.loads(each["text"])) for each in result["failures"]] == [5] * (
        status == "fail"
    )
