"""Ways to put texts to a target, and to see what it left behind."""

import shlex
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from conformance.targets import make_target
from conformance.targets.base import Hello, Reply
from conformance.targets.options import TargetOptions

HERE = Path(__file__).parent
HELLO = Hello("verid", "#", {"type": "object"})
SHORT = 0.5  # a timeout that is waited out, yet ample for a reply on a busy machine


class Document(NamedTuple):
    text: str
    context: object = None


def fake(*arguments):
    return "cmd:" + shlex.join([sys.executable, "-S", str(HERE / "fake_target.py"), *arguments])


def opened(spec, hello=HELLO, **options):
    return closing(make_target(spec, TargetOptions(**options)).open(hello))


def outcomes(session, texts, context=None):
    documents = [Document(text, context) for text in texts]
    pairs = list(session.check(documents))
    assert [document for document, _ in pairs] == documents
    return [outcome for _, outcome in pairs]


def run(spec, texts, **options):
    with opened(spec, **options) as session:
        return outcomes(session, texts)


def verdicts(found):
    """True or False for a reply, and the class of any other outcome."""
    return [each.accepted if isinstance(each, Reply) else type(each) for each in found]


def survivors(pids):
    """Those of the processes that still run. A killed one may take a moment to go."""
    deadline = time.monotonic() + 10
    while (alive := [pid for pid in pids if _runs(pid)]) and time.monotonic() < deadline:
        time.sleep(0.02)
    return alive


def _runs(pid):
    stat = Path("/proc", pid, "stat")
    if not Path("/proc/self").exists():
        return subprocess.run(["ps", "-p", pid], capture_output=True).returncode == 0
    try:
        return stat.read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
