import errno
import os
import subprocess
import sys

import pytest

from conformance import entry_points
from conformance.errors import InputError
from conformance.reports import writers
from tests.reports.samples import compared_run, failing_run, publish
from tests.support import ROOT

NAMES = ["junit.xml", "report.html", "report.json", "report.md"]
PUBLISH = """
import pathlib, sys
from tests.reports.samples import publish, run_saying
publish(run_saying("東京"), pathlib.Path(sys.argv[1]))
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def publish_in_a_process(folder, **options):
    command = [sys.executable, "-c", PUBLISH, folder]
    return subprocess.run(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, **options)


def test_the_folder_is_made_and_holds_only_the_reports(tmp_path):
    publish(failing_run(), tmp_path / "a b" / "é")
    assert sorted(contents(tmp_path / "a b" / "é")) == NAMES


@pytest.mark.parametrize(
    ("folder", "cause"),
    [("file", "it is a file"), ("file/below", "Not a directory"), (".", "report.md is a folder")],
)
def test_a_folder_that_cannot_be_written_is_refused_before_the_run(tmp_path, folder, cause):
    (tmp_path / "file").touch()
    (tmp_path / "report.md").mkdir()
    with pytest.raises(InputError, match=cause):
        writers(tmp_path / folder)


def test_a_disk_that_fills_up_damages_no_earlier_report(tmp_path, monkeypatch):
    publish(failing_run(), tmp_path)
    earlier, written = contents(tmp_path), []

    def fill_up(descriptor):
        written.append(descriptor)
        if len(written) == 4:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(InputError, match="No space left on device"):
        publish(compared_run(), tmp_path)
    assert contents(tmp_path) == earlier


def test_a_closed_pipe_gets_one_message_and_the_files_are_still_written(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        done = publish_in_a_process(tmp_path, stdout=pipe)
    assert done.returncode == 0
    assert done.stderr.count("cannot write to standard output: Broken pipe") == 1
    assert sorted(contents(tmp_path)) == NAMES


def test_an_ascii_terminal_gets_escapes(tmp_path):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = publish_in_a_process(tmp_path, stdout=subprocess.PIPE, env=environment)
    assert done.returncode == 0
    assert "\\u6771" in done.stdout


def test_files_can_be_written_in_silence(tmp_path, capsys):
    publish(failing_run(), tmp_path, terminal=False)
    assert sorted(contents(tmp_path)) == NAMES
    assert capsys.readouterr() == ("", "")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a package with one entry point in `conformance.reports`."""
    folder = tmp_path / "site" / "acme-1.dist-info"
    folder.mkdir(parents=True)
    (folder / "METADATA").write_text("Name: acme\nVersion: 1\n")
    monkeypatch.syspath_prepend(folder.parent)
    monkeypatch.setattr(entry_points, "_all", entry_points._all.__wrapped__)
    return lambda line: (folder / "entry_points.txt").write_text(f"[conformance.reports]\n{line}")


def codes(run):
    return " ".join(cause.code for cause in run.causes)


def test_another_package_can_add_a_format(install, tmp_path):
    install(f"codes.txt = {__name__}:codes")
    publish(failing_run(), tmp_path)
    assert "trailing-newline-accepted" in (tmp_path / "codes.txt").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("codes.txt = no_such_module:render", "cannot load no_such_module"),
        ("report.json = builtins:repr", "has the name of another report"),
        ("../codes.txt = builtins:repr", "needs a plain file name"),
    ],
)
def test_a_format_that_cannot_work_is_refused_before_the_run(line, cause, install, tmp_path):
    install(line)
    with pytest.raises(InputError, match=cause):
        writers(tmp_path)


@pytest.mark.parametrize(("name", "cause"), [("len", "failed: TypeError"), ("id", "returned int")])
def test_a_format_that_fails_costs_no_other_report(name, cause, install, tmp_path):
    install(f"codes.txt = builtins:{name}")
    with pytest.raises(InputError, match=cause):
        publish(failing_run(), tmp_path / "out")
    assert sorted(contents(tmp_path / "out")) == NAMES
