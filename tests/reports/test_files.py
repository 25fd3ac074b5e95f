import errno
import os
import subprocess
import sys

import pytest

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
