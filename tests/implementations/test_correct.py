import shlex
import shutil

import pytest

from conformance.errors import ExitStatus
from conformance.results import Status
from conformance.targets import make_target
from conformance.targets.options import TargetOptions
from tests.implementations.catalog import CORRECT
from tests.implementations.in_process import described, examine, examine_target
from tests.support import ROOT, sampled, thorough

MANY_SEEDS = {"seeds": range(20), "examples": 15}


@pytest.mark.parametrize("name", sampled(CORRECT, 3, ["verid-generous"]))
def test_a_correct_implementation_passes(name):
    entry = CORRECT[name]
    run = examine(entry, **MANY_SEEDS)
    assert run.exit_status is ExitStatus.HOLDS, described(run)
    (rules,) = (result.status for result in run.results if result.invariant == "rules")
    if "rules" in entry.build.can:
        assert rules is Status.PASS
    else:
        assert rules is (Status.PARTIAL if "decide" in entry.build.can else Status.NOT_CHECKED)


@thorough
@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_the_node_example_passes():
    command = shlex.join(["node", str(ROOT / "examples" / "adapter.js")])
    run = examine_target(make_target(f"cmd:{command}", TargetOptions()), "verid", **MANY_SEEDS)
    assert run.exit_status is ExitStatus.HOLDS, described(run)
