"""However a command ends: one message, a true status, and nothing left behind."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from conformance.cli.ending import status_of
from conformance.cli.group import COMMANDS
from conformance.cli.signals import interruptible
from conformance.errors import NoVerdictError
from tests.cli.kit import call
from tests.support import conformance

PROGRAM = [sys.executable, "-m", "conformance"]
SCHEMA = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "properties": {"é": {"type": "string", "maxLength": 3}},
}
TARGET = ["--target", "python:sdk:read", "--python", sys.executable]
SDK = """
import json

def read(text):
    if text.count("[") + text.count("{") > 500:
        raise ValueError("too deep")
    document = json.loads(text, parse_constant=int)
    name = document.get("é", "") if isinstance(document, dict) else None
    if not isinstance(name, str) or len(name) > 3:
        raise ValueError("no")
"""

needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in ("PYTHONUNBUFFERED", "CONFORMANCE_TRACE"):
        monkeypatch.delenv(name, raising=False)
    Path("s.json").write_text(json.dumps(SCHEMA))
    Path("good.json").write_text("{}")
    Path("bad.json").write_text(json.dumps({"é": "long"}))
    Path("sdk.py").write_text(SDK, encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("rnu", "did you mean 'run'"),
        ("--hlep", "--help"),
        ("run --taget x", "--target"),
        ("corpus lnt", "lnt"),
        ("generate", "CONTRACT"),
        ("generate virid", "did you mean 'verid'"),
        ("generate s.json --random -1", "--random"),
        ("generate s.json --limit 99999999999999999999999", "--limit"),
        ("generate s.json --max-depth nan", "--max-depth"),
        ("diff s.json s.json --budget nan", "--budget"),
        ("audit s.json --budget -1", "--budget"),
        ("canonical good.json --profile jcs", "rfc8785"),
    ],
)
def test_bad_usage_is_one_line(line, said):
    status, out, err = call(*line.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("conformance: ")
    assert said in err


@pytest.mark.parametrize(
    "line",
    [
        "generate {}",
        "validate {} good.json",
        "validate s.json {}",
        "validate verid good.json --context {}",
        "canonical {}",
        "diff s.json {}",
        "audit {}",
        "init {}",
        "openapi {}",
        "run {}",
        "run verid --context {}",
        "corpus add s.json {}",
    ],
)
def test_what_is_no_readable_file_is_one_line(line):
    Path("folder").mkdir()
    Path("loop").symlink_to("loop")
    for name in ("folder", "loop", "x" * 300, "", "s.json/x", "no\udcff\x1b[0m"):
        status, _, err = call(*(word.format(name) for word in line.split()))
        (message,) = (each for each in err.splitlines() if not each.startswith("note: "))
        assert (status, message.isprintable()) == (2, True), name


def test_an_internal_error_is_no_violation(monkeypatch):
    monkeypatch.setattr("conformance.document.canonical.canonical", lambda *_: 1 / 0)
    status, _, err = call("canonical", "good.json")
    assert (status, err.count("\n")) == (3, 1)
    assert "ZeroDivisionError" in err
    assert "CONFORMANCE_TRACE" in err
    monkeypatch.setenv("CONFORMANCE_TRACE", "1")
    assert "Traceback" in call("canonical", "good.json").err


def test_help_lists_every_command():
    listed = call("--help").out.partition("Commands:")[2]
    assert re.findall(r"(?m)^  (\w+)", listed) == list(COMMANDS)


def test_a_commands_own_help_imports_no_machinery():
    script = (
        "import sys; from conformance.cli import ending\n"
        "from conformance.cli.group import COMMANDS\n"
        "assert not any(ending.status_of([name, '--help']) for name in COMMANDS)\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0
    heavy = {"hypothesis", "jsonschema", "jsonschema_rs", "jinja2", "requests", "conformance.solve"}
    assert heavy.isdisjoint(done.stderr.split())


@needs_full_device
@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("--help", 2),
        ("generate s.json", 2),
        ("canonical good.json", 2),
        ("diff s.json s.json --json", 2),
        ("validate s.json bad.json", 1),
    ],
)
def test_a_full_disk_is_one_line_and_no_success(line, status):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*PROGRAM, *line.split()], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (status, 1)
    assert b"No space left" in done.stderr


def test_a_disk_that_fills_up_damages_no_earlier_report():
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000))

    Path("reports").mkdir()
    Path("reports/report.json").write_text("earlier")
    done = conformance("run", "s.json", *TARGET, "--examples", 0, preexec_fn=small_disk)
    assert done.returncode == 2
    assert "cannot write the reports" in done.stderr
    assert [path.read_text() for path in Path("reports").iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("number", "status", "said"),
    [(None, 0, b""), (signal.SIGINT, 3, b"interrupted"), (signal.SIGTERM, 3, b"interrupted")],
)
def test_an_endless_stream_ends_with_its_reader_or_a_signal(number, status, said):
    with subprocess.Popen(
        [*PROGRAM, "generate", "s.json", "--random", "100000000"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        if number:
            process.send_signal(number)
            process.stdout.read()
        process.stdout.close()
        assert process.stderr.read().removeprefix(b"conformance: ").strip() == said
    assert process.returncode == status


def test_a_closed_pipe_does_not_change_a_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    command = [*PROGRAM, "validate", "s.json", "good.json", "bad.json"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)


def test_an_ascii_locale():
    Path("bad.json").rename("bäd.json")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = conformance("validate", "s.json", "bäd.json", env=os.environ | ascii_only)
    assert (done.returncode, done.stderr) == (1, "")
    assert "/\\xe9: too many characters" in done.stdout


@pytest.mark.parametrize("has_cache", [pytest.param(True, marks=pytest.mark.thorough), False])
def test_a_run_leaves_only_its_reports(folder, tmp_path, has_cache):
    cache, scratch = tmp_path / "cache", tmp_path / "scratch"
    scratch.mkdir()
    if not has_cache:
        cache.write_text("a file, so that no folder can be made")
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "TMPDIR": str(scratch)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    environment.pop("HYPOTHESIS_STORAGE_DIRECTORY", None)
    before = set(folder.iterdir())
    done = conformance("run", "s.json", *TARGET, "--examples", 80, "--seed", 1, env=environment)
    assert done.returncode == 0
    assert set(folder.iterdir()) - before == {folder / "reports"}
    assert not any(scratch.iterdir())
    assert any(cache.rglob("*.gz")) == has_cache


def test_a_signal_after_the_verdict_costs_neither_the_reports_nor_the_status(monkeypatch):
    def interrupted(run):
        signal.raise_signal(signal.SIGINT)
        return "late"

    monkeypatch.setattr("conformance.reports.markdown.render", interrupted)
    Path("lax.py").write_text("def check(text): pass")
    assert status_of(["run", "s.json", "--target", "python:lax.py:check", "--examples", "0"]) == 1
    assert Path("reports/report.md").read_text() == "late"


def test_an_interrupt_that_lands_in_a_finalizer_is_not_lost():
    class Doomed:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(NoVerdictError, match="interrupted"), interruptible():
        Doomed()
        time.sleep(30)
