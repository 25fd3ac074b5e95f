import pytest

from tests.targets.support import survivors


@pytest.fixture(autouse=True)
def started(tmp_path, monkeypatch):
    """The processes that fake targets have noted. No test may leave one, or a temporary file."""
    pid_file, temporary = tmp_path / "pids", tmp_path / "temporary"
    pid_file.touch()
    temporary.mkdir()
    monkeypatch.setenv("PID_FILE", str(pid_file))
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr("tempfile.tempdir", str(temporary))

    def pids():
        return pid_file.read_text().split()

    yield pids
    assert not survivors(pids())
    assert not list(temporary.iterdir())
