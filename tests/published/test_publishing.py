"""The how-to and the GitHub action, as their users would run them."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.published.answering import answer, vectors_in
from tests.published.licence import Sdk
from tests.support import ROOT, conformance, thorough

GUIDE = (ROOT / "docs" / "how-to" / "publish.md").read_text()
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def test_five_commands_go_from_a_schema_to_a_matrix():
    for name, content in re.findall(r'^```\w+ title="(.*?)"\n(.*?)^```', GUIDE, re.DOTALL | re.M):
        Path(name).write_text(content)
    lines = re.findall("^conformance (.*)", GUIDE, re.M)
    assert len(lines) == 5
    for line in lines:
        done = conformance(*shlex.split(line, comments=True))
        assert done.returncode == line.endswith("# exits 1"), done.stdout + done.stderr
    assert re.search(r"validation +MUST +pass +fail\n", done.stdout)
    colours = {p.stem: json.loads(p.read_text())["color"] for p in Path("site/badges").iterdir()}
    assert colours == {"sdks.py-strict": "yellow", "sdks.py-lax": "red"}


def check_step(**inputs):
    """As a runner would run it, with this environment in place of the one that it installs."""
    step = ACTION["runs"]["steps"][-1]
    values = {name: each.get("default", "") for name, each in ACTION["inputs"].items()} | inputs
    variables = {
        name: values[re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", written)[1]]
        for name, written in step["env"].items()
    }
    Path("temp").mkdir()
    Path("temp/conformance").symlink_to(sys.prefix)
    variables |= {"RUNNER_TEMP": str(Path("temp").resolve()), "GITHUB_ACTION_PATH": str(ROOT)}
    variables |= {"GITHUB_OUTPUT": "outputs", "GITHUB_STEP_SUMMARY": "summary"}
    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert Path("outputs").read_text() == f"status={done.returncode}\n"
    return done


def test_the_action_runs_a_suite_and_expands_nothing(suite):
    target = answer(Sdk(sevens=True), vectors_in(suite), Path("$(touch x) a.jsonl"))
    assert check_step(suite=str(suite), target=target, args="--only '*'").returncode == 1
    assert "LIC-1" in Path("summary").read_text() and not Path("x").exists()
    assert json.loads(Path("reports/report.json").read_text())["only"] == ["*"]


@thorough
def test_the_action_runs_a_contract():
    Path("any.json").write_text("{}")
    done = check_step(contract="any.json", target="python:json:loads\n", args="--only *:plain")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "inputs",
    [
        {"contract": "verid", "target": " "},
        {"target": "cmd:x"},
        {"suite": "s", "target": "cmd:x", "args": "'"},
    ],
)
def test_the_action_refuses_inputs_that_would_check_something_else(inputs):
    done = check_step(**inputs)
    assert (done.returncode, done.stdout[:9]) == (2, "::error::")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_takes_the_action_and_the_use_that_the_guide_shows():
    """It reads only workflows, so the action's own steps are put into one."""
    Path(".git").mkdir()
    Path("conformance").mkdir()
    shutil.copy(ROOT / "action.yml", "conformance")
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    use = yaml.safe_load(re.search("```yaml\n(.*?)```", GUIDE, re.DOTALL)[1])
    outputs = {name: each["value"] for name, each in ACTION["outputs"].items()}
    jobs = {
        "use": {"runs-on": "ubuntu-latest", "steps": use},
        "own": {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"], "outputs": outputs},
    }
    Path(".github/workflows").mkdir(parents=True)
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": jobs}
    Path(".github/workflows/check.yml").write_text(yaml.safe_dump(workflow))
    done = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
