import json

import jsonschema
import jsonschema_rs
import pytest
from junitparser import Error, Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt

from conformance.errors import InputError
from conformance.reports import formats, json_report, junit, markdown
from conformance.results import Run
from conformance.shipped import SCHEMAS
from tests.reports.samples import (
    HOSTILE,
    compared_run,
    failing_run,
    result,
    run_saying,
    three_targets,
)
from tests.support import ROOT


def closed(schema):
    """The schema, refusing any member that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    inner = {name: closed(value) for name, value in schema.items()}
    return inner | {"additionalProperties": False} if "required" in schema else inner


def test_json_has_the_published_shape():
    report = json.loads(json_report.render(compared_run()))
    jsonschema.validate(report, closed(json.loads((SCHEMAS / "report.schema.json").read_text())))
    assert (report["format"], report["seed"], report["exit_status"]) == (1, 7, 1)
    failed = report["results"][1]
    assert (failed["invariant"], failed["status"], failed["cases"]) == ("identifiers", "fail", 40)
    assert failed["failures"][0]["text"] == '{"tool":"t","agent_id":"a\\n"}'


def test_json_lists_each_cause_once_with_all_that_shows_it():
    report = json.loads(json_report.render(three_targets()))
    crash, newline, *rest = report["causes"]
    assert (crash["code"], crash["harm"], len(rest)) == ("crash", "crash", 2)
    assert (newline["code"], newline["invariant"]) == ("trailing-newline-accepted", "identifiers")
    assert [(at["contract"], at["entry"], at["id"]) for at in newline["where"]] == [
        ("verid", "#", "identifiers:/agent_id:trailing-newline"),
        ("verid", "#", "decimals:/v:newline"),
    ]
    assert report["results"][0]["failures"][0]["code"] == newline["code"]


@pytest.mark.parametrize("name", formats())
def test_every_file_starts_with_the_causes_by_harm_and_lists_the_tolerances(name):
    text = formats()[name](three_targets())
    assert text.index("crashes") < text.index("trailing newline") < text.index("not declare")
    assert "defaults" in text and "timestamps" in text
    assert name == "report.json" or "nested 15,000 deep" in text


@pytest.mark.parametrize("folder", ["format-1", "live"])
def test_a_report_of_the_first_release_opens(folder):
    run = json_report.read_report(ROOT / "tests/project/released" / folder / "report.json")
    assert run.seed == 1
    assert '"a\\n"' in [finding.value for cause in run.causes for finding in cause.findings]
    assert all(render(run) for render in formats().values())


@pytest.mark.parametrize("run", [compared_run(), Run(0), run_saying(HOSTILE.replace("\ud800", ""))])
def test_json_gives_the_run_back(run, tmp_path):
    (tmp_path / "report.json").write_text(json_report.render(run))
    assert json_report.read_report(tmp_path / "report.json") == run


def test_json_holds_no_lone_surrogate():
    report = json.loads(json_report.render(run_saying(HOSTILE)))
    assert json.dumps(report, ensure_ascii=False).encode()
    assert jsonschema_rs.is_valid(json.loads((SCHEMAS / "report.schema.json").read_text()), report)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 2}', "has format 2"),
        ("[]", "is not a report"),
        ('{"format": 1, "seed": 1, "results": [{}]}', "at /results/0"),
    ],
)
def test_a_file_that_is_no_report_is_refused(text, cause, tmp_path):
    (tmp_path / "report.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        json_report.read_report(tmp_path / "report.json")


def read_junit(run):
    return JUnitXml.fromstring(junit.render(run).encode())


def outcomes(run):
    return {
        case.name: [type(outcome) for outcome in case.result]
        for suite in read_junit(run)
        for case in suite
    }


def test_junit_has_a_test_case_for_each_invariant():
    assert outcomes(failing_run()) == {
        "validation": [],
        "identifiers": [Failure],
        "decimals": [Failure],
        "canonical": [Skipped],
        "transport": [Skipped],
    }
    report = read_junit(compared_run())
    assert (report.tests, report.failures, report.errors, report.skipped) == (10, 2, 0, 2)


@pytest.mark.parametrize(
    "run",
    [
        Run(1),
        Run(1, [result()], complete=False),
        Run(1, [result()], problems=["--require rules is unmet"]),
        Run(1, [result(unanswered=1)]),
        Run(1, [result(status="error")]),
        Run(1, [result(status="not-checked")]),
    ],
)
def test_junit_is_never_green_without_a_verdict(run):
    assert [Error] in outcomes(run).values()


def test_junit_keeps_foreign_text_as_text():
    failure = next(case for suite in read_junit(run_saying(HOSTILE)) for case in suite).result[0]
    assert "<script>" in failure.message and "<U+0000>" in failure.text


def markdown_tokens(run):
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown.render(run))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def test_an_invariant_that_is_unchecked_wherever_it_applies_keeps_its_column():
    unchecked = result("rules", "not-checked", cases=0, reason="it lacks the ability")
    other = [result(target="other"), result("rules", "not-applicable", "other", 0)]
    assert "| pass | not-checked | 40 |" in markdown.render(Run(1, [result(), unchecked, *other]))


def test_markdown_tells_the_verdict_the_findings_and_what_was_left():
    text = markdown.render(compared_run())
    assert text.startswith("# Conformance: FAIL\n")
    assert "| `verid` | `my-sdk` | pass | **fail** | **fail** | not-checked | n/a | 40 |" in text
    assert "not found in: other\n" in text
    assert "- canonical (my-sdk): the target lacks `canonical`" in text
    assert "- `my-sdk` is `cmd:./sdk`: my-sdk 1.4.0; can emit, rules" in text
    assert "`minLength` at `/agent_id`: redundant" in text


@pytest.mark.parametrize("text", [HOSTILE, "`a``<b>`", "a\\|<b>", "- x", "1. x", "`<b>", "\\`<b>`"])
def test_foreign_text_changes_nothing_in_the_structure_of_the_markdown(text):
    def structure(run):
        return [t.type for t in markdown_tokens(run) if t.type not in ("text", "code_inline")]

    assert structure(run_saying(text)) == structure(run_saying("plain"))
