import shutil
import subprocess

import pytest

from conformance.errors import ExitStatus
from conformance.shipped import CORPORA
from tests.engine.jobs import said
from tests.implementations.catalog import CORRECT, FAULTY
from tests.implementations.in_process import described
from tests.implementations.ship_corpora import is_caught, read_once, replay
from tests.support import ROOT


@pytest.fixture(scope="module")
def corpus():
    return read_once(CORPORA)


def test_it_catches_every_faulty_implementation(corpus):
    missed = [name for name, entry in FAULTY.items() if not is_caught(entry, corpus)]
    assert not missed, "rebuild it: python -m tests.implementations.ship_corpora"


@pytest.mark.parametrize("name", CORRECT)
def test_it_passes_a_correct_implementation(corpus, name):
    run = replay(CORRECT[name], corpus)
    assert run.exit_status is ExitStatus.HOLDS, described(run)


def test_it_has_no_flaw():
    status, output = said(ROOT, "corpus", "lint")
    assert status == 0, output


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_node_alone_runs_it(tmp_path):
    def status(*arguments):
        command = ["node", ROOT / "examples" / "run_corpus.js", *arguments]
        return subprocess.run(command, capture_output=True, timeout=60).returncode

    assert status(CORPORA / "verid") == 0
    assert status(tmp_path) == 3
    trims = tmp_path / "trims.js"
    trims.write_text(f"""
        const sdk = require({str(ROOT / "examples" / "verid_sdk.js")!r});
        const parse = (text, tools) => sdk.parse(text.replaceAll('\\\\n"', '"'), tools);
        module.exports = {{ ...sdk, parse }};
    """)
    assert status(CORPORA / "verid", trims) == 1
