"""`versioning` holds a contract's own releases to only adding."""

import json

import pytest
from jsonschema_rs import validator_for

from conformance import api


def refuse(constant):
    raise ValueError(constant)


def versioning(folder, longest, version, identifier):
    for name, length, uri in (("old", 5, "urn:v1"), ("new", longest, identifier)):
        schema = {"$id": uri, "type": "string", "maxLength": length}
        (folder / f"{name}.json").write_text(json.dumps(schema))
    (folder / "contract.toml").write_text(
        f'format = 1\nschema = "new.json"\nversion = "{version}"\n'
        '[[versions]]\nname = "1.0"\nschema = "old.json"\n'
    )
    check = validator_for(json.loads((folder / "new.json").read_text())).validate

    def target(text):
        try:
            check(json.loads(text, parse_constant=refuse))
        except RecursionError:
            raise ValueError from None

    results = api.run(folder, target=target, examples=0).results
    return next(result for result in results if result.invariant == "versioning")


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
    assert result.status == status
    assert [len(json.loads(each.text)) for each in result.findings] == [5] * (status == "fail")
