import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.engine import shop
from tests.support import conformance


@pytest.fixture
def project(tmp_path):
    """A user's folder, whose schema needs a --ref."""
    shutil.copy(shop.__file__, tmp_path)
    schema = json.dumps(shop.SCHEMA).replace("#/$defs/id", "urn:shop:id")
    (tmp_path / "my shop.json").write_text(schema)
    (tmp_path / "id.json").write_text(json.dumps(shop.SCHEMA["$defs"]["id"]))
    return tmp_path


def run_of(name):
    target = ["--target", f"python:shop.py:{name}", "--python", sys.executable]
    return ["run", "my shop.json", "--ref", "urn:shop:id=id.json", "--examples", "0", *target]


def report(project):
    return json.loads((project / "reports" / "report.json").read_text())


def failures(project):
    return [failure for result in report(project)["results"] for failure in result["failures"]]


def test_the_reproduce_command_fails_again_in_a_shell(project):
    done = conformance(*run_of("TrailingNewline"), "--max-depth", 150, cwd=project)
    assert done.returncode == 1
    assert f"seed {report(project)['seed']}" in done.stdout
    (failure,) = failures(project)
    assert "--max-depth 150" in failure["reproduce"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    again = subprocess.run(
        failure["reproduce"], shell=True, cwd=project, env=os.environ | {"PATH": path}
    )
    assert again.returncode == 1
    assert failures(project) == [failure], "the full report survives"
    assert json.dumps(failure["text"]) in (project / "reports/again/report.json").read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_writes_the_report_so_far(project, number):
    command = [sys.executable, "-m", "conformance", *run_of("Stalls"), "--timeout", "60"]
    with subprocess.Popen(command, cwd=project, stderr=subprocess.PIPE, text=True) as process:
        while not (project / "stalled").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=50)[1]
    assert process.returncode == 1
    assert report(project)["complete"] is False
    assert failures(project)[0]["message"] == "a trailing newline is accepted"


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["verid", "--require", "decimal"], 2, "decimals"),
        (["verid", "--timeout", "nan"], 2, "--timeout"),
        (["verid", "--corpus", "nowhere"], 2, "nowhere"),
        (["id.json"], 2, "--target"),
        (["--target", "cmd:./no-such-sdk"], 3, "no-such-sdk"),
    ],
)
def test_what_cannot_run_gets_one_message(project, arguments, status, said):
    done = conformance("run", *arguments, cwd=project)
    assert done.returncode == status
    assert len([line for line in done.stderr.splitlines() if said in line]) == 1
    assert "Traceback" not in done.stderr
