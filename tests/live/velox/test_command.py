"""Live servers as the user meets them, through the command."""

import json
import shlex
import subprocess
import sys
from contextlib import contextmanager

import pytest

from conformance.case import Invariant
from tests.live.velox import kit
from tests.support import conformance

REFERENCE = [sys.executable, "-m", "conformance.reference.velox_server"]


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def reference(*arguments):
    with subprocess.Popen([*REFERENCE, *arguments], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def results(tmp_path):
    return json.loads((tmp_path / "reports" / "report.json").read_text())["results"]


def test_the_reference_passes_on_three_transports_with_no_contract_named(tmp_path):
    with reference("unix", "s") as unix, reference("ws") as ws:
        targets = [unix, ws, "native:" + shlex.join([*REFERENCE, "native"])]
        flags = [word for target in targets for word in ("--target", target)]
        done = conformance(
            "run", *flags, "--safe-method", "ping", "--require", "transport", "--examples", 20
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert not (tmp_path / "s").exists()
    for target in targets:
        mine = [each for each in results(tmp_path) if each["target"] == target]
        velox = {each["invariant"]: each["status"] for each in mine if each["contract"] == "velox"}
        assert (velox["transport"], velox["robustness"]) == ("pass", "pass")
        assert (velox["validation"], velox["rules"]) == ("not-checked", "partial")
        assert {each["status"] for each in mine if each["contract"] != "velox"} == {"not-checked"}


def test_findings_are_recorded_and_fail_again_until_they_are_fixed(tmp_path):
    faults = ("decodes-each-read", "rounds-id")
    with kit.unix(*faults) as faulty, kit.unix() as fixed:
        only = ("--only", "transport:split:at-*", "--only", "*past-binary64")
        assert conformance("run", "velox", "--target", faulty, "--record", *only).returncode == 1
        found = [failure for each in results(tmp_path) for failure in each["failures"]]
        assert len(found) == len(list(tmp_path.glob("corpora/velox/*.json"))) == len(faults)
        assert conformance(*shlex.split(found[0]["reproduce"])[1:]).returncode == 1

        assert conformance("replay", "--corpus", "corpora", "--target", faulty).returncode == 1
        again = [failure for each in results(tmp_path) for failure in each["failures"]]
        assert sorted(f["message"] for f in again) == sorted(f["message"] for f in found)
        assert kit.run([fixed], corpus=tmp_path / "corpora", replay=True).exit_status == 0


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"only": ("nothing",)}, "matches no case"),
        ({"only": ("*:id:word",), "require": (Invariant.RULES,)}, "--require rules"),
        ({"only": ("*:absent:call",), "safe": ("absent",)}, "does not know the --safe-method"),
    ],
)
def test_what_was_not_checked_is_no_pass(settings, problem):
    with kit.unix() as spec:
        run = kit.run([spec], **settings)
    assert run.exit_status == 3
    assert problem in run.problems[0]
