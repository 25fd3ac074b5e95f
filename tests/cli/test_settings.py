import json
import runpy
from contextlib import chdir
from pathlib import Path

import pytest

from conformance import api
from conformance.api.jobs import prepare
from conformance.config import EVERYDAY, options_of
from conformance.config.files import with_settings
from conformance.config.keywords import LIMITS, configure, from_words
from conformance.errors import InputError
from tests.cli.kit import call
from tests.engine.jobs import SETTINGS, said, small_project
from tests.support import ROOT


def job_in(folder, command, *words, settings=True, **flags):
    with chdir(folder):
        return prepare(
            configure(command, with_settings(command, from_words(words) | flags, settings))
        )


def test_the_published_schema_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "commands.py"))
    assert script["SETTINGS"].read_text() == script["render_settings"](), "run scripts/commands.py"


@pytest.mark.parametrize("command", EVERYDAY)
def test_the_help_is_a_screen_and_the_whole_help_has_every_flag(command):
    short, whole = (call(command, each).out for each in ("--help", "--help-all"))
    assert short.count("\n") <= 40
    assert all(f"--{name.replace('_', '-')} " in short for name in EVERYDAY[command].split())
    assert all(f"--{name.replace('_', '-')}" in whole for name in (*options_of(command), *LIMITS))


def test_a_comparison_takes_its_own_settings_and_none_that_narrow_a_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, schema in (("old", {"$defs": {"A": {}, "B": {}}}), ("new", {"$defs": {"A": {}}})):
        Path(f"{name}.json").write_text(json.dumps(schema))
    level = 'level = "definition-removed=note"'
    for text, status in (('entry = "A"', 1), ('[diff]\nentry = "A"', 0), (level, 0)):
        Path("conformance.toml").write_text(text)
        assert call("diff", "old.json", "new.json").status == status
    assert call("diff", "old.json", "new.json", "--no-settings").status == 1
    assert [api.diff("old.json", "new.json", settings=x).exit_status for x in (None, True)] == [
        1,
        0,
    ]


def test_paths_are_relative_to_the_file(tmp_path):
    deep = small_project(tmp_path, "newline") / "a" / "b"
    deep.mkdir(parents=True)
    (tmp_path / "conformance.toml").write_text(SETTINGS + 'report-dir = "out"')
    assert said(deep, "run", "--waive", "known")[0] == 0
    assert (tmp_path / "out" / "report.json").is_file()
    assert (tmp_path / "conformance-waivers.toml").is_file()
    assert job_in(deep, "run", "--target", "cmd:./own").options.target_dir is None


def test_the_command_line_wins(tmp_path):
    (small_project(tmp_path) / "conformance.toml").write_text(SETTINGS + "record = true\nseed = 3")
    job = job_in(tmp_path, "run", contracts="wazuh", target="cmd:x", examples=1, record=False)
    ((contract, target),) = job.pairs
    assert (contract.name, target.name) == ("wazuh", "cmd:x")
    assert (job.config.examples, job.config.record, job.config.seed) == (1, False, 3)
    assert job_in(tmp_path, "run", "--", "wazuh", settings=False).seed != 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pyproject_serves_each_command(tmp_path, encoding):
    said(small_project(tmp_path, "newline"), "run", "--record")
    (tmp_path / "conformance.toml").unlink()
    text = f"""[tool.conformance]\n{SETTINGS}corpus = "corpora"\nstart_timeout = 2.5
    [tool.conformance.fuzz]\nurl = "http://127.0.0.1:9/orders"\nexamples = 3"""
    (tmp_path / "pyproject.toml").write_text(text, encoding, newline="\r\n")
    run, replay, fuzz = (job_in(tmp_path, name) for name in ("run", "replay", "fuzz"))
    assert (run.config.examples, run.options.start_timeout) == (8, 2.5)
    assert (replay.config.corpus, replay.pairs[0][0].name) == (Path("corpora"), "order")
    assert (fuzz.config.examples, fuzz.config.url) == (3, "http://127.0.0.1:9/orders")


def test_the_search_ends_at_the_root_of_a_repository(tmp_path):
    (small_project(tmp_path) / "inner" / ".git").mkdir(parents=True)
    (tmp_path / "inner" / "pyproject.toml").write_text("not ours [")
    assert not job_in(tmp_path / "inner", "run", "--", "wazuh").names_targets


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timout = 3", "did you mean 'timeout'"),
        ("[fuzz]\nulr = 'x'", "did you mean 'url'"),
        ("[run]\nurl = 'x'", "url to run"),
        ("examples = 'many'", "/examples"),
        ("timeout = nan", "/timeout"),
        ("report-dir = 'a'\nreport_dir = 'b'", "set twice"),
        ("format = 2", "format 2"),
        ("seed = ", "not TOML"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    (tmp_path / "conformance.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        job_in(tmp_path, "run")


def test_two_files_are_one_too_many(tmp_path):
    (small_project(tmp_path) / "pyproject.toml").write_text("[tool.conformance]\nseed = 1")
    with pytest.raises(InputError, match="keep them in one"):
        job_in(tmp_path, "run")
