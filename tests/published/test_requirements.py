import json
from pathlib import Path

import pytest

from conformance import api
from conformance.reports.json_report import read_report
from tests.published.licence import Sdk, write_contract


def statuses(run):
    return {each.id: each.status for each in run.requirements if each.is_rule}


def run_on(target, **flags):
    return api.run(write_contract(), target=target, seed=0, examples=0, **flags)


@pytest.mark.parametrize(
    ("sdk", "status", "must", "should"),
    [
        (Sdk(), 0, "pass", "pass"),
        (Sdk(most=500), 0, "pass", "fail"),
        (Sdk(sevens=True), 1, "fail", "pass"),
        (Sdk(sevens=True, most=500, can=()), 0, "not-checked", "not-checked"),
        (Sdk(most=0), 1, "error", "error"),
    ],
)
def test_each_rule_has_a_status_and_only_a_must_fails_the_run(sdk, status, must, should):
    run = run_on(sdk)
    assert (run.exit_status, statuses(run)) == (status, {"LIC-1": must, "LIC-2": should})


def test_every_report_has_the_requirements_and_shows_a_failed_should(capsys):
    run = run_on(Sdk(most=500), report_dir="reports", terminal=True)
    files = {
        name: Path("reports", name).read_text()
        for name in ("report.md", "report.html", "junit.xml")
    }
    for text in files.values():
        assert all(each in text for each in ("LIC-1", "SHOULD", "https://example.com/a%20b#sevens"))
    for text in (*files.values(), capsys.readouterr().out):
        assert "at most 100 seats." in text and "is not met" in text
    assert "<failure" not in files["junit.xml"]
    should = json.loads(Path("reports/report.json").read_text())["requirements"][1]
    assert (should["level"], should["status"]) == ("should", "fail") and should["cases"] > 0
    assert json.loads(should["example"])["seats"] > 100
    assert read_report(Path("reports/report.json")).requirements == run.requirements


def test_a_waived_rule_has_not_passed():
    for flags in ({"waive": "known"}, {}):
        run = run_on(Sdk(sevens=True), waivers="waivers.toml", **flags)
        assert (run.exit_status, statuses(run)) == (0, {"LIC-1": "waived", "LIC-2": "pass"})


def test_a_rule_that_no_chosen_case_breaks_is_not_checked():
    assert set(statuses(run_on(Sdk(), only="*:plain")).values()) == {"not-checked"}
