"""What was released keeps working. The files in `released/` are added to, and never changed."""

import importlib
import inspect
import json
import shutil
from pathlib import Path

import click
import pytest

import conformance
from conformance.cli import COMMANDS
from conformance.report.json_report import read_report
from tests.cli.kit import call

RELEASED = Path(__file__).parent / "released"


def command_words(name, command):
    yield name
    for parameter in command.params:
        if isinstance(parameter, click.Option):
            yield from (f"{name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
    for inner, subcommand in getattr(command, "commands", {}).items():
        yield from command_words(f"{name} {inner}", subcommand)


def python_words(name, thing):
    """Each parameter with its position, if it has one, since callers rely on both."""
    yield name
    if inspect.isclass(thing):
        for member, value in vars(thing).items():
            if inspect.isfunction(value) and not member.startswith("_"):
                yield from python_words(f"{name}.{member}", value)
        if issubclass(thing, Exception):
            return
    for position, parameter in enumerate(inspect.signature(thing).parameters.values()):
        place = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {position}"
        yield f"{name}({parameter.name}{place})"


def surface():
    for name in COMMANDS:
        module = importlib.import_module(f"conformance.cli.{name}")
        yield from command_words(f"conformance {name}", module.command)
    for name in conformance.__all__:
        yield from python_words(name, getattr(conformance, name))


def test_the_public_surface_is_all_pinned_and_all_there():
    assert sorted(surface()) == sorted((RELEASED / "surface.txt").read_text().splitlines())


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A user's project in format 1: manifest, rules, settings, waivers, corpus and report."""
    shutil.copytree(RELEASED / "format-1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def statuses(project):
    results = json.loads((project / "reports" / "report.json").read_text())["results"]
    return {result["invariant"]: result["status"] for result in results}


def test_a_stored_project_still_replays_under_its_waivers(project):
    assert call("replay", "--no-waivers").status == 1
    assert statuses(project)["identifiers"] == "fail"
    assert call("replay").status == 0
    assert statuses(project)["identifiers"] == "waived"
    assert call("corpus", "lint", "room", "--corpus", "corpora").status == 0


def test_a_stored_report_still_opens(project):
    run = read_report(project / "report.json")
    (finding,) = (finding for result in run.results for finding in result.findings)
    assert (run.seed, finding.pointer, finding.value) == (1, "/name", '"a\\n"')
