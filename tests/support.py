"""What tests share: the outside data, and a way to call the command."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"

thorough = pytest.mark.thorough
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the outside test data is absent")


def conformance(*arguments, **options):
    """Run the command in a process of its own."""
    command = [sys.executable, "-m", "conformance", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


def sampled(values, every, always=()):
    """Parameters of which all but every so many are for a thorough run."""
    return [
        pytest.param(value, marks=() if number % every == 0 or value in always else thorough)
        for number, value in enumerate(values)
    ]
