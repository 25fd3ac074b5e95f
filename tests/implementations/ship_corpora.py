"""Rebuilds corpora/: `python -m tests.implementations.ship_corpora`.

A faulty implementation that the cases so far do not catch adds what a run records against it.
"""

import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

from conformance.corpus.store import Corpus
from conformance.triage.shrink import Reducer
from tests.implementations.catalog import FAULTY
from tests.implementations.in_process import examine, findings_of
from tests.support import ROOT


def read_once(folder):
    corpus = Corpus(folder)
    corpus.cases_for = cache(corpus.cases_for)
    return corpus


def replay(entry, corpus, **settings):
    with (
        patch("conformance.api.jobs.Corpus", lambda *_, **__: corpus),
        patch.object(Reducer, "shrunk", lambda _, failure, *__: failure),  # they are so already
        patch(
            "conformance.engine.findings.neighbours", lambda *_: []
        ),  # the corpus alone must catch it
    ):
        return examine(entry, corpus=corpus.folder, replay=True, **settings)


def is_caught(entry, corpus):
    run = replay(entry, corpus, only=(f"{entry.breaks}:*",))
    return entry.breaks in {invariant for invariant, _ in findings_of(run)}


def recorded(entry, folder):
    """None if its replay does not fail. The invariant's own cases are the quickest to try."""
    for only in ((f"{entry.breaks}:*",), ()):
        shutil.rmtree(folder, ignore_errors=True)
        examine(entry, corpus=folder, record=True, only=only)
        if is_caught(entry, Corpus(folder)):
            return folder
    return None


def rebuild(folder):
    """The names of those that it does not catch."""
    missed = []
    with tempfile.TemporaryDirectory() as draft, tempfile.TemporaryDirectory() as scratch:
        corpus = read_once(Path(draft))
        for entry in FAULTY.values():
            if is_caught(entry, corpus):
                continue
            if own := recorded(entry, Path(scratch, "own")):
                shutil.copytree(own, draft, dirs_exist_ok=True)
                corpus = read_once(Path(draft))
            else:
                missed.append(entry.name)
            print(entry.name, "added" if own else "not caught", flush=True)
        shutil.rmtree(folder)
        shutil.copytree(draft, folder)
        folder.chmod(0o755)
    return missed


if __name__ == "__main__":
    missed = rebuild(ROOT / "corpora")
    sys.exit(f"not caught: {', '.join(missed)}" if missed else 0)
