"""Rebuilds corpora/: `python -m tests.implementations.ship_corpora`.

A faulty implementation that the cases so far do not catch adds what a run records against it.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from tests.implementations.catalog import FAULTY
from tests.implementations.in_process import examine, findings_of
from tests.support import ROOT


def is_caught(entry, folder):
    run = examine(entry, corpus=folder, replay=True)
    return entry.breaks in {invariant for invariant, _ in findings_of(run)}


def rebuild(folder):
    """The names of those that it does not catch."""
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        for entry in FAULTY.values():
            if not is_caught(entry, draft):
                own = Path(scratch, entry.name)
                examine(entry, corpus=own, record=True)
                shutil.copytree(own, draft, dirs_exist_ok=True)
        shutil.rmtree(folder)
        shutil.copytree(draft, folder)
    return [name for name, entry in FAULTY.items() if not is_caught(entry, folder)]


if __name__ == "__main__":
    missed = rebuild(ROOT / "corpora")
    sys.exit(f"not caught: {', '.join(missed)}" if missed else 0)
