import hashlib
import json
import shutil
from pathlib import Path

import jsonschema
import pytest

from conformance import api
from conformance.errors import InputError, NoVerdictError
from conformance.published.load import load_suite
from tests.published.answering import vectors_in
from tests.published.licence import RULES, SCHEMA, Sdk, write_contract
from tests.support import ROOT, conformance

HERE = Path("suite")


def by_id():
    return {each["id"]: each for each in vectors_in(HERE)}


def contents():
    return {path: path.read_bytes() for path in HERE.rglob("*") if path.is_file()}


def with_seats(**keywords):
    return SCHEMA | {"properties": {"seats": SCHEMA["properties"]["seats"] | keywords}}


@pytest.fixture
def earlier(suite):
    shutil.copytree(suite, HERE)
    return by_id()


def test_the_files_keep_their_schemas_and_hold_no_code(suite):
    index = json.loads((suite / "suite.json").read_text())
    for name, values in (("suite", [index]), ("vector", vectors_in(suite))):
        schema = json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())
        for value in values:
            jsonschema.Draft202012Validator(schema).validate(value)
            assert value.keys() <= schema["properties"].keys()
    lines = (suite / "vectors.jsonl").read_bytes()
    assert index["digest"] == f"sha256:{hashlib.sha256(lines).hexdigest()}" and lines.isascii()
    assert {path.suffix for path in suite.rglob("*.*")} == {".json", ".jsonl", ".md"}
    assert "[`LIC-1`](https://example.com/a%20b#sevens)" in (suite / "README.md").read_text()


def test_a_vector_says_what_it_expects_of_whom_and_why(suite):
    vectors = vectors_in(suite)
    ruled = {(v["requirement"], v["expect"], *v["needs"]) for v in vectors if "requirement" in v}
    assert ruled == {("LIC-1", "reject", "rules"), ("LIC-2", "either", "rules")}
    above = next(each for each in vectors if each["text"] == '{"seats":501}')
    assert "/seats" in above["reason"] and "500" in above["reason"]
    spaced = next(
        each for each in vectors if each["id"].endswith("-spelt-spaces") and "same_as" in each
    )
    assert spaced["canonical"]["rfc8785"] == "".join(spaced["text"].split())


def test_the_same_contract_gives_the_same_bytes(earlier):
    before = contents()
    done = api.export(write_contract(), HERE)
    assert (done.added, done.retired, contents()) == ((), {}, before)


def test_a_new_member_only_adds_and_earlier_vectors_keep_their_order(earlier):
    wider = SCHEMA | {"properties": {"note": {"type": "boolean"}, **SCHEMA["properties"]}}
    done, after = api.export(write_contract(schema=wider), HERE), by_id()
    assert done.added and not done.retired and list(after) == [*earlier, *done.added]
    assert all(after[name]["text"] == each["text"] for name, each in earlier.items())
    assert not api.export(write_contract(schema=wider), HERE).added


def test_a_label_that_no_longer_holds_is_retired_and_its_id_never_used_again(earlier):
    done = api.export(write_contract(schema=with_seats(minimum=0)), HERE)
    name = next(name for name, each in earlier.items() if each["text"] == '{"seats":0}')
    assert "it expects reject, and the contract now says reject by a rule" in done.retired[name]
    api.export(write_contract(), HERE)
    retired = [each["id"] for each in json.loads((HERE / "suite.json").read_text())["retired"]]
    assert name in retired and by_id().keys().isdisjoint(retired)
    assert any(each["text"] == '{"seats":0}' for each in by_id().values())
    assert api.replay(suite=HERE, target=Sdk()).exit_status == 0


def test_a_should_that_becomes_a_must_retires_its_vectors_alone(earlier):
    done = api.export(write_contract(rules=RULES.replace('"should"', '"must"')), HERE)
    assert {earlier[name].get("requirement") for name in done.retired} == {"LIC-2"}


def test_an_export_writes_over_nothing_but_its_own_suite(earlier):
    Path("other.json").write_text('{"type": "null"}')
    with pytest.raises(InputError, match="the suite of licence, not of other"):
        api.export("other.json", HERE)
    Path("README.md").write_text("mine")
    with pytest.raises(InputError, match=r"holds README\.md and is no suite"):
        api.export("other.json", ".")
    assert (Path("README.md").read_text(), by_id()) == ("mine", earlier)
    with pytest.raises(NoVerdictError, match="could prove nothing"):
        api.export({"not": {}}, "empty")


def test_a_suite_that_no_run_could_read_is_not_written():
    with pytest.raises(InputError, match="--max-file-bytes raises it"):
        api.export({"type": "null"}, HERE, max_file_bytes=20_000)
    assert not contents()


def test_definitions_are_entry_points_and_a_narrower_export_retires_none():
    Path("defs.json").write_text('{"$defs": {"A": {"type": "null"}, "B": {"type": "boolean"}}}')
    api.export("defs.json", HERE)
    assert [each.entry for each in load_suite(HERE)] == ["#/$defs/A", "#/$defs/B"]
    for spec, flags in (("defs.json", {"entry": "A"}), ("defs.json#/$defs/A", {})):
        with pytest.raises(InputError, match=r"also has #/\$defs/B"):
            api.export(spec, HERE, **flags)


def test_the_schemas_that_it_refers_to_go_with_it():
    files = {
        "src/main/s.json": {
            "properties": {
                "a": {"$ref": "../a.json"},
                "b": {"$ref": "https://example.com/b"},
                "c": {"$ref": "c.json"},
            }
        },
        "src/a.json": {"type": "null"},
        "src/vendor/b.json": {"type": "boolean"},
        "src/vendor/given.json": {"const": 3},
    }
    for name, schema in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(json.dumps(schema))
    refs = {"https://example.com/b": "src/vendor/b.json", "c.json": "src/vendor/given.json"}
    api.export("src/main/s.json", "first", ref=refs)
    shutil.rmtree("src")
    shutil.move("first", HERE)
    (contract,) = load_suite(HERE)
    documents = [{"a": None, "b": True, "c": 3}, {"a": 1}, {"b": 1}, {"c": 1}]
    assert list(map(contract.oracle.is_valid, documents)) == [True, False, False, False]
    assert str(Path.cwd()).encode() not in b"".join(contents().values())


def test_each_line_is_added_to_the_corpus_and_published_unless_it_is_secret():
    contract = write_contract()
    Path("real.jsonl").write_bytes(
        b'\xef\xbb\xbf{"seats": 33}\r\n\r\n{"seats": 34}\r\n{"seats"\r\n'
    )
    done = conformance("corpus", "add", contract, "real.jsonl")
    outcomes = [line.partition(",")[0] for line in done.stdout.splitlines()]
    assert outcomes == ["real.jsonl:1: accept", "real.jsonl:3: accept", "real.jsonl:4: reject"]
    secret = next(p for p in Path("corpora").rglob("*.json") if ": 34" in p.read_text())
    case = json.loads(secret.read_text()) | {"text": '{"seats": ${N}}', "variables": ["N"]}
    secret.write_text(json.dumps(case))
    note, _ = api.export(contract, HERE).notes
    recorded = {v["text"] for v in vectors_in(HERE) if ":corpus:" in v["id"] and "probe" in v}
    assert recorded == {'{"seats": 33}', '{"seats"'} and secret.name in note
