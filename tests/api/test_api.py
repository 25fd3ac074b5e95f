"""The commands as functions."""

import json
import re
import runpy
import shutil
from pathlib import Path

import pydantic
import pytest

from conformance import ConformanceError, api
from tests.support import ROOT

CODE = {"type": "string", "pattern": "^[a-c]{1,3}$"}


def loose(text):
    try:
        value = json.loads(text)
    except RecursionError:
        raise ValueError("too deep") from None
    if not (isinstance(value, str) and re.match(CODE["pattern"], value)):
        raise ValueError("not a code")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_run_finds_the_newline_in_a_callable_and_prints_and_writes_nothing(folder, capfd):
    validate = runpy.run_path(str(ROOT / "examples" / "stock_jsonschema.py"))["validate"]
    report = api.run("verid", target=validate, seed=7, examples=20, only="identifiers:/agent_id:*")
    assert report.exit_status == 1
    assert ("trailing-newline-accepted", "identifiers") in [
        (cause.code, cause.invariant) for cause in report.causes
    ]
    assert capfd.readouterr() == ("", "")
    assert not list(folder.iterdir())


def test_no_settings_or_waivers_are_read_unless_a_keyword_asks(folder):
    (folder / "code.json").write_text(json.dumps(CODE))
    (folder / "conformance.toml").write_text('examples = 0\nreport-dir = "out"')
    assert api.run("code.json", target=loose, settings=True, waive="known").exit_status == 0
    assert api.run("code.json", target=loose, settings=True).exit_status == 0
    shutil.rmtree(folder / "out")
    assert api.run(Path("code.json"), target=loose, examples=30).exit_status == 1
    assert not (folder / "out").exists()


def test_the_terminal_and_the_files_are_each_asked_for(folder, capfd):
    api.run(CODE, target=loose, examples=0, report_dir=folder / "out")
    assert capfd.readouterr() == ("", "")
    assert json.loads((folder / "out" / "report.json").read_text())["causes"]
    api.run(CODE, target=loose, examples=0, terminal=True)
    assert "trailing newline" in capfd.readouterr().out


def test_a_model_is_a_target_that_emits():
    class Price(pydantic.BaseModel):
        amount: float

    amount = {"type": "string", "pattern": r"^[0-9]{1,6}\.[0-9]{2}$"}
    schema = {"type": "object", "required": ["amount"], "properties": {"amount": amount}}
    report = api.run(schema, target=Price, only="decimals:*", examples=0)
    assert "decimal-as-number" in [cause.code for cause in report.causes]


def test_an_exception_of_a_callable_is_a_crash_unless_it_refuses():
    def strict(text):
        if text.strip() != "true":
            raise KeyError(text)

    flags = {"target": strict, "only": ["*:plain", "*:opposite"]}
    assert [cause.code for cause in api.run({"const": True}, **flags).causes] == ["crash"]
    assert not api.run({"const": True}, refuses="KeyError", **flags).causes


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: api.run("verid", sed=1), "did you mean 'seed'"),
        (lambda: api.run("verid", seed="7"), "--seed takes a whole number"),
        (lambda: api.run("verid", timeout=0), "--timeout takes seconds"),
        (lambda: api.run("verid", record="yes"), "--record takes true or false"),
        (lambda: api.run("verid", only=[3]), "--only takes text"),
        (lambda: api.run("verid", max_depth=-1), "--max-depth takes a count"),
        (lambda: api.run("verid", ref="a=b"), "a mapping"),
        (lambda: api.run("verid", target=3), "must be a function"),
        (lambda: api.run("verid", url="http://127.0.0.1:9"), "run has no option 'url'"),
        (lambda: api.run("verid", context={"tools": 3}), "no context for verid"),
        (lambda: api.run(3), "a contract is a name"),
        (lambda: api.run({"type": "text"}, target=loose), "text"),
        (lambda: api.run(CODE), "no reference implementation"),
        (lambda: api.replay(), "needs --corpus"),
        (lambda: api.fuzz("verid"), "needs --url"),
        (lambda: api.generate("absent.json"), "absent.json"),
        (lambda: api.generate(CODE, limt=3), "did you mean 'limit'"),
        (lambda: api.validate(CODE, b"1", line=True), "did you mean 'lines'"),
    ],
)
def test_bad_input_raises(call, message):
    with pytest.raises(ConformanceError, match=message):
        call()


def test_generate_takes_a_schema():
    cases = list(api.generate({"type": "integer", "minimum": 3}))
    answers = {case.text: case.expect for case in cases}
    assert (answers["3"], answers["2"]) == ("accept", "reject")
    drawn = list(api.generate({"type": "integer"}, random=9, valid_only=True, limit=4))
    assert [case.expect for case in drawn] == ["accept"] * 4


def test_validate_takes_files_texts_and_values(folder):
    (folder / "good.json").write_text('{"a": 1}')
    schema = {"properties": {"a": {"type": "integer"}}}
    result = api.validate(schema, "good.json", b'{"a": 1.5}', {"a": None}, {"a": 2}, b"{")
    assert [each.is_valid for each in result.documents] == [True, False, False, True, False]
    assert result.exit_status == 1
    assert api.validate(schema, folder / "good.json").exit_status == 0
    assert api.validate(schema, "absent.json").exit_status == 2


def test_diff_and_audit_take_schemas():
    assert api.diff({"type": "number"}, {"type": "integer"}).verdict == "breaking"
    assert api.audit({"type": "boolean"}).exit_status == 0
