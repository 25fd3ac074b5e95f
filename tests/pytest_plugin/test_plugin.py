import json
import os
import re
import subprocess
import sys
from unittest.mock import Mock

import pytest
from junitparser import JUnitXml

from conformance.pytest_plugin import hub
from tests.engine.jobs import said, small_project

PYTEST = [sys.executable, "-m", "pytest", "-p", "conformance.pytest_plugin", "-p", "xdist.plugin"]
ENVIRONMENT = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
SOCKET_SERVER = [sys.executable, "-u", "-m", "execnet.script.socketserver", "127.0.0.1:0"]


def outcomes(folder, *arguments):
    """For each test, how it ended and what it said."""
    command = [*PYTEST, "--junitxml=out.xml", "--conformance-seed=1", *arguments]
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, timeout=300)
    assert done.returncode in (0, 1), done.stdout.decode()
    (suite,) = JUnitXml.fromfile(str(folder / "out.xml"))
    return {
        case.name.removeprefix("test_sdk"): [(type(e).__name__, e.message) for e in case.result]
        for case in suite
    }


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A crash is waived, and a newline is not."""
    folder = small_project(tmp_path_factory.mktemp("project"), "crash")
    said(folder, "run", "--waive", "ticket 7")
    (folder / "test_sdk.py").write_text("import conformance\ntest_sdk = conformance.suite()\n")
    return small_project(folder, "crash", "newline")


@pytest.fixture(scope="module")
def alone(project):
    return outcomes(project)


def test_each_invariant_is_a_test_with_the_findings_of_a_run(project, alone):
    said(project, "run", "--seed", 1)
    results = json.loads((project / "reports" / "report.json").read_text())["results"]
    assert len(alone) == len(results)
    kinds = {"pass": [], "partial": [], "fail": ["Failure"]}
    for result in results:
        ending = alone[f"[order-{result['invariant']}]"]
        assert [kind for kind, _ in ending] == kinds.get(result["status"], ["Skipped"])
        assert all(each["message"] in ending[0][1] for each in result["failures"])
    assert "ticket 7" in alone["[order-robustness]"][0][1]


def test_k_picks_an_invariant_and_a_stale_waiver_fails_it(project, tmp_path):
    for name in ("test_sdk.py", "conformance-waivers.toml"):
        (small_project(tmp_path) / name).write_text((project / name).read_text())
    (((kind, message),),) = outcomes(tmp_path, "-k", "robustness").values()
    assert kind == "Failure"
    assert "no longer needed" in message


def test_a_local_and_a_remote_worker_give_the_same(project, alone):
    server = subprocess.Popen(
        SOCKET_SERVER, cwd=project, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
    )
    with server:
        try:
            port = next(m[1] for line in server.stdout if (m := re.search(r"1', (\d+)", line)))
            remote = f"socket=127.0.0.1:{port}//chdir={project}"
            assert outcomes(project, "--dist=load", "--tx=popen", f"--tx={remote}") == alone
        finally:
            server.kill()


def test_the_hub_deals_each_portion_once_and_outlives_a_worker():
    dealer = hub.Hub()
    one, other = dealer.connect(Mock()), dealer.connect(Mock())
    one.isclosed.return_value = False

    def tell(worker, message):
        worker.setcallback.call_args.args[0](message)
        return worker.send.call_args.args[0]

    assert {tell(worker, (hub.JOIN, "job", None)) for worker in (one, other)} == {(hub.WORK, None)}
    assert [tell(worker, (hub.CLAIM, "job", "s")) for worker in (one, other, one)] == [0, 1, 2]
    assert tell(one, (hub.DELIVER, "job", b"heard")) == 2  # no reply while the other works
    tell(other, None)
    assert one.send.call_args.args[0] == (hub.ANSWERS, [b"heard"])


def test_it_imports_nothing_that_pytest_has_not():
    code = (
        "import sys, pytest; before = set(sys.modules); import conformance.pytest_plugin;"
        "print(*sorted(set(sys.modules) - before))"
    )
    added = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert added.split() == ["conformance", "conformance.pytest_plugin"]
