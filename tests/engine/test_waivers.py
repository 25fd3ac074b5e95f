import json

import junitparser
import pytest

from conformance.engine.waivers.file import read_waivers
from conformance.errors import ExitStatus
from conformance.phases.plan import execute
from tests.engine.jobs import job_for, said, small_project
from tests.implementations.catalog import FAULTY
from tests.implementations.in_process import described
from tests.live.velox import kit

FILE = "conformance-waivers.toml"
BY_HAND = '[[waiver]]\ncontract = "order"\nreason = "ticket 7"\n'


def findings(folder):
    report = json.loads((folder / "reports" / "report.json").read_text())
    return [finding for result in report["results"] for finding in result["failures"]]


def waived_project(folder, *faults):
    assert said(small_project(folder, *faults), "run", "--waive", "ticket 7")[0] == 0
    return folder


@pytest.mark.parametrize("name", ["wazuh-takes-a-paraphrase", "loyumi-trusts-the-prefix"])
def test_waivers_hold_under_another_seed(tmp_path, name):
    file = tmp_path / FILE
    with job_for(FAULTY[name], waivers=file, waive="known") as job:
        execute(job)
    with job_for(FAULTY[name], seed=1, examples=9, waivers=file) as job:
        run = execute(job)
    assert run.exit_status is ExitStatus.HOLDS, described(run)


def test_waived_findings_stay_in_every_report(tmp_path):
    waived_project(tmp_path, "newline", "strict", "crash")
    written = (tmp_path / FILE).read_text()
    status, output = said(tmp_path, "run", "--seed", 5, "--examples", 100)
    assert status == 0
    assert {finding["waiver"] for finding in findings(tmp_path)} == {"ticket 7"}
    reports = [path.read_text() for path in (tmp_path / "reports").iterdir()]
    assert all("ticket 7" in text and "newline" in text for text in (output, *reports))
    assert junitparser.JUnitXml.fromfile(str(tmp_path / "reports/junit.xml")).failures == 0
    assert said(tmp_path, "run", "--no-waivers")[0] == 1
    assert said(tmp_path, "run", "--waive", "again")[0] == 0
    assert (tmp_path / FILE).read_text() == written


@pytest.mark.parametrize("new", ["upper", "crash", "strict"])
def test_a_new_failure_is_not_hidden(tmp_path, new):
    small_project(waived_project(tmp_path, "newline"), "newline", new)
    assert said(tmp_path, "run", "--examples", 0)[0] == 1
    for finding in findings(tmp_path):
        assert bool(finding["waiver"]) == ("\\n" in finding["text"])


def test_one_finding_is_split_where_a_waiver_covers_part_of_it(tmp_path):
    assert said(small_project(tmp_path, "any"), "run", "--examples", 0)[0] == 1
    (whole,) = findings(tmp_path)
    (tmp_path / FILE).write_text(f'{BY_HAND}cases = "{whole["id"]}"')
    assert said(tmp_path, "run", "--examples", 0)[0] == 1
    new, old = findings(tmp_path)
    assert (new["waiver"], old["waiver"]) == (None, "ticket 7")
    assert (new["cases"], old["cases"]) == (whole["cases"] - 1, 1)


def test_a_waiver_of_wrong_answers_does_not_cover_a_crash(tmp_path):
    (small_project(tmp_path, "newline", "crash") / FILE).write_text(f'{BY_HAND}cases = "*"')
    assert said(tmp_path, "run")[0] == 1
    assert all(bool(each["waiver"]) != ("crash" in each["message"]) for each in findings(tmp_path))


def test_a_waiver_whose_cases_pass_is_an_error_until_it_is_removed(tmp_path):
    file = waived_project(tmp_path, "newline", "strict") / FILE
    file.write_text("# ours\n" + file.read_text())
    status, output = said(small_project(tmp_path, "strict"), "run")
    assert status == 1
    assert "no longer needed" in output
    assert all("no longer needed" in path.read_text() for path in (tmp_path / "reports").iterdir())
    assert said(tmp_path, "run", "--only", "*/count:*")[0] == 0
    assert said(tmp_path, "run", "--waive", "tidy")[0] == 0
    assert file.read_text().startswith("# ours")
    assert {waiver.symptom for waiver in read_waivers(file)} == {"refused"}


def test_a_waiver_of_what_the_target_cannot_show_is_no_error(tmp_path):
    (small_project(tmp_path) / FILE).write_text(f'{BY_HAND}invariant = "canonical"')
    assert said(tmp_path, "run")[0] == 0


@pytest.mark.parametrize(("day", "status"), [("2000-01-01", 1), ('"2999-01-01"', 0)])
def test_an_expired_waiver_waives_nothing_and_says_so(tmp_path, day, status):
    (small_project(tmp_path, "newline") / FILE).write_text(f'{BY_HAND}cases = "*"\nexpires = {day}')
    got, output = said(tmp_path, "run")
    assert (got, "expired on 2000-01-01" in output) == (status, bool(status))


def test_a_waiver_covers_the_record_of_its_case(tmp_path):
    said(waived_project(tmp_path, "newline"), "run", "--record")
    assert said(tmp_path, "replay", "--corpus", "corpora")[0] == 0
    assert said(tmp_path, "replay", "--corpus", "corpora", "--no-waivers")[0] == 1


def test_a_live_servers_finding_is_waived_until_it_grows(tmp_path):
    def status(*arguments):
        only = ("--only", "*past-binary64", "--only", "*:random:*", "--examples", 10)
        return said(tmp_path, "run", "velox", "--target", server, *only, *arguments)[0]

    with kit.unix("rounds-id") as server:
        assert status("--waive", "known", "--seed", 1) == 0
        assert status("--seed", 2) == 0
        file = tmp_path / FILE
        file.write_text(file.read_text().replace('past-binary64"', 'another"'))
        assert status("--seed", 2) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BY_HAND, "would waive everything"),
        (f'{BY_HAND}case = "*"', "did you mean 'cases'"),
        (f'{BY_HAND}cases = "*"\nexpires = "1/2/2030"', "YYYY-MM-DD"),
        ('[[waiver]]\ncontract = "order"\ncases = "*"', "reason"),
        ("[[waivers]]", "did you mean 'waiver'"),
        ("format = 2", "format 2"),
    ],
)
def test_a_bad_waiver_is_named(tmp_path, text, message):
    (small_project(tmp_path) / FILE).write_text(text)
    status, output = said(tmp_path, "run")
    assert status == 2
    assert FILE in output and message in output
