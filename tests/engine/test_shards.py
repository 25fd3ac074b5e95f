import json
import shutil

import pytest

from conformance.errors import ExitStatus
from conformance.phases.plan import execute
from tests.engine.jobs import in_shards, job_for, said, small_project
from tests.implementations.catalog import FAULTY
from tests.support import thorough


@pytest.mark.parametrize(
    "name",
    [
        "wazuh-takes-a-paraphrase",
        "velox-forgets-path",
        pytest.param("loyumi-refuses-instructions-in-a-label", marks=thorough),
    ],
)
def test_the_merged_run_is_the_single_one(tmp_path, name):
    with job_for(FAULTY[name], examples=20) as job:
        single = execute(job)
        shards, merged = in_shards(job, 2, tmp_path)
    assert merged == single
    assert merged.exit_status is ExitStatus.VIOLATION
    first, second, whole = (run.results[-1].cases for run in (*shards, single))
    assert first + second == whole
    assert abs(first - second) <= 2


def test_a_shard_passes_on_waivers_whose_cases_it_lacks(tmp_path):
    entry, file = FAULTY["velox-forgets-path"], tmp_path / "waivers.toml"
    with job_for(entry, waivers=file, waive="known") as job:
        execute(job)
    with job_for(entry, examples=20, waivers=file) as job:
        shards, merged = in_shards(job, 5, tmp_path)
    assert {run.exit_status for run in (*shards, merged)} == {ExitStatus.HOLDS}
    assert "waived" in {result.status for result in merged.results}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """With two shards of a target that is lenient, strict and crashing, all at once."""
    folder = small_project(tmp_path_factory.mktemp("project"), "newline", "strict", "crash")
    for index in (1, 2):
        assert said(folder, "run", "--shard", f"{index}/2", "--report-dir", f"s/{index}")[0] == 1
    return folder


def test_merge_writes_the_report_of_a_single_run_with_no_target(project, tmp_path):
    said(project, "run", "--seed", 0, "--report-dir", "single")
    copy = shutil.copytree(project, tmp_path / "copy")
    (copy / "sdk.py").unlink()
    assert said(copy, "merge", "s", "--report-dir", "merged")[0] == 1
    single, merged = ((copy / name / "report.json").read_text() for name in ("single", "merged"))
    assert merged == single
    assert sum(len(result["failures"]) for result in json.loads(merged)["results"]) >= 3


@pytest.mark.parametrize(
    ("places", "message"),
    [
        (["s/1"], "shard 2/2 is missing"),
        (["s", "s/2"], "shard 2/2 is given twice"),
        (["order.json"], "not the file of a shard"),
        (["nowhere"], "cannot read nowhere"),
    ],
)
def test_merge_takes_each_shard_once(project, places, message):
    status, output = said(project, "merge", *places)
    assert status == 2
    assert message in output


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ('"seed":0', '"seed":1', 2, "differ in seed"),
        ('"shard":"2/2"', '"shard":"2/3"', 2, "of 3"),
        ('"complete":true', '"complete":false', 2, "cut short"),
        ('"format":1', '"format":2', 2, "format 2"),
        ('"version":""', '"version":"2"', 2, "two versions"),
        ('"fields":"{}"}],"', '"fields":"{}"}],"lost', 1, "no shard has the answer"),
    ],
)
def test_merge_notices_a_shard_that_does_not_fit(project, tmp_path, old, new, status, message):
    text = (project / "s/2/shard-2-of-2.json").read_text()
    (tmp_path / "shard-2-of-2.json").write_text(text.replace(old, new))
    got, output = said(project, "merge", "s/1", tmp_path)
    assert got == status
    assert message in output


def test_merge_refuses_another_schema(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy")
    (copy / "order.json").write_text('{"type": "object"}')
    assert "is not the one that the shards had" in said(copy, "merge", "s")[1]


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1", "a/b", ""])
def test_a_shard_is_one_of_n(project, shard):
    status, output = said(project, "run", "--shard", shard)
    assert status == 2
    assert "I/N" in output
