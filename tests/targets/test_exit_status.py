"""Broken targets as the user meets them, through `conformance run`."""

import json
import signal
import subprocess
import sys
import time

import pytest

from tests.support import conformance
from tests.targets.support import fake


@pytest.fixture(autouse=True)
def _small_contract(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "digit.json").write_text('{"type": "integer", "minimum": 0, "maximum": 9}')


def arguments(fault):
    return ["run", "digit.json", "--target", fake(fault), "--seed", "1", "--examples", "0"]


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        ("banner", 3, "logs to standard error"),
        ("invalid-utf8", 3, "not UTF-8"),
        ("at-random", 1, "FAIL"),
    ],
)
def test_a_broken_target_does_not_pass(fault, status, message):
    done = conformance(*arguments(fault))
    assert done.returncode == status
    assert message in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_sigterm_ends_the_target_too(started, tmp_path):
    command = [sys.executable, "-m", "conformance", *arguments("stops-reading")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as suite:
        while not started() and suite.poll() is None:
            time.sleep(0.02)
        suite.send_signal(signal.SIGTERM)
    assert suite.returncode == 3
    assert json.loads((tmp_path / "reports" / "report.json").read_text())["complete"] is False
