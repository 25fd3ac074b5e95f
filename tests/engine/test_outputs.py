"""Every output is tried before a run, and a report says only what was really written."""

import json

import junitparser
import pytest

from conformance import ConformanceError, api
from conformance.errors import InputError
from conformance.results import Checked

SCHEMA = {"type": "integer", "maximum": 5}


def lax(text):
    if not text.lstrip("-").isdigit():
        raise ValueError(text)


def run(*contracts, **flags):
    return api.run(
        *contracts or [SCHEMA], **{"target": lax, "only": "*max*", "examples": 0} | flags
    )


def refuse(*_):
    raise InputError("the disk is full")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "flags",
    [
        {"record": True, "corpus": "corpora"},
        {"waive": "known", "waivers": "file/waivers.toml"},
        {"report_dir": "file"},
    ],
)
def test_an_output_that_cannot_be_written_stops_the_run_before_it_starts(folder, flags):
    (folder / "corpora").mkdir()
    for blocker in ("file", "corpora/schema"):
        (folder / blocker).touch()
    sent = []
    with pytest.raises(ConformanceError, match="cannot write"):
        run(target=sent.append, **flags)
    assert not sent


def test_a_corpus_that_fails_midway_costs_no_finding(monkeypatch):
    monkeypatch.setattr("conformance.corpus.store.Corpus.add", refuse)
    report = run(record=True)
    assert (report.exit_status, report.problems) == (1, ["the disk is full"])


def test_waivers_that_cannot_be_written_waive_nothing(monkeypatch):
    monkeypatch.setattr("conformance.engine.waivers.baseline.rewrite", refuse)
    report = run(waive="known")
    assert (report.exit_status, report.problems) == (1, ["the disk is full"])
    assert not report.causes[0].waived


def test_an_interrupted_waive_reports_its_findings_as_failures(folder):
    def interrupt(event):
        if isinstance(event, Checked) and event.subject.entry.endswith("/a"):
            raise KeyboardInterrupt

    report = run(
        {"$defs": {"a": SCHEMA, "b": SCHEMA}}, waive="x", writers=[interrupt], report_dir="."
    )
    assert (report.exit_status, report.complete) == (1, False)
    assert not (folder / "conformance-waivers.toml").exists()
    assert junitparser.JUnitXml.fromfile("junit.xml").failures == 1
    assert (
        "no waiver was written" in json.loads((folder / "report.json").read_text())["problems"][-1]
    )


@pytest.mark.parametrize("name", ["corpus", "random"])
def test_the_name_of_an_entry_point_changes_nothing(folder, name):
    cause = run({"$defs": {name: SCHEMA}}, record=True).causes[0]
    assert "--seed" not in cause.findings[0].reproduce
    assert api.replay({"$defs": {name: SCHEMA}}, target=lax, corpus="corpora").exit_status == 1
