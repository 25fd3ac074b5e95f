import sys

import pytest

from conformance.reports.progress import ProgressWriter
from conformance.results import Finished, Progress, Run
from tests.reports.samples import HOSTILE, compared_run, failing_run, publish, result, run_saying


def test_a_finding_reads_like_a_compiler_error(tmp_path, capsys):
    publish(failing_run(), tmp_path)
    out, err = capsys.readouterr()
    assert (
        "FAIL  verid  identifiers  a trailing newline is accepted (2 places, 18 cases)\n"
        '      /agent_id = "a\\n"    expected: refused    got: accepted\n'
        '      document: {"tool":"t","agent_id":"a\\n"}\n'
    ) in out
    assert "      again: conformance run verid --target cmd:./sdk\n" in out
    assert "the target lacks `canonical`" in out
    assert "meets 2 of 3 keyword places from both sides; the rest: 1 redundant" in out
    assert out.endswith("FAIL: 2 findings in 40 cases; 1 invariant not checked (seed 7)\n")
    assert "\x1b" not in out + err
    assert str(tmp_path) in err


@pytest.mark.parametrize(
    ("run", "last_line"),
    [
        (Run(1, [result()]), "PASS: all that was checked holds, on 40 cases"),
        (Run(1, [result()], complete=False), "the run is incomplete"),
        (Run(1, [result(unanswered=2)]), "2 cases unanswered"),
        (Run(1, [result(status="not-checked")]), "NO VERDICT"),
        (Run(1), "NO VERDICT: nothing was checked"),
    ],
)
def test_the_verdict_comes_last(run, last_line, tmp_path, capsys):
    publish(run, tmp_path)
    assert last_line in capsys.readouterr().out.splitlines()[-1]


def test_targets_are_compared_side_by_side(tmp_path, capsys):
    publish(compared_run(), tmp_path)
    table = capsys.readouterr().out.partition("side by side")[2]
    rows = [" ".join(row.split()) for row in table.splitlines()]
    assert "verid identifiers fail pass they disagree" in rows
    assert "verid canonical not-checked pass" in rows


def test_foreign_text_is_inert(tmp_path, capsys):
    publish(run_saying(HOSTILE), tmp_path)
    out = capsys.readouterr().out
    assert all(line.isprintable() for line in out.split("\n"))
    assert "::error::" not in out and "##[" not in out
    assert "<U+202E>" in out


def test_a_long_value_is_shortened_for_display_only(tmp_path, capsys):
    run = run_saying("x" * 100_000)
    publish(run, tmp_path)
    long_lines = [line for line in capsys.readouterr().out.splitlines() if len(line) > 3_000]
    assert [line.split()[0] for line in long_lines] == ["again:"] * 2
    assert "x" * 100_000 in (tmp_path / "report.json").read_text()


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_it_is_declined(no_color, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    publish(failing_run(), tmp_path)
    assert ("\x1b[31m" in capsys.readouterr().out) == (not no_color)


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_shows_only_on_a_long_run(terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    now = 0
    writer = ProgressWriter(lambda: now)
    event = Progress("cmd:./sdk", "verid", "#", "sweep", 1200)
    writer(event)
    assert capsys.readouterr().err == ""
    now = 11
    for each in (event, event, Finished(Run(1))):
        writer(each)
    line = "sweep: 1,200 cases, verid on cmd:./sdk"
    assert capsys.readouterr() == ("", f"\r\x1b[K{line}\r\x1b[K" if terminal else line + "\n")


def test_github_gets_one_annotation_a_finding_and_a_summary(tmp_path, capsys, monkeypatch):
    summary = tmp_path / "summary"
    summary.write_text("earlier\n")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    publish(run_saying(HOSTILE), tmp_path)
    lines = capsys.readouterr().out.split("\n")
    annotation, notice = [line for line in lines if line.lstrip().startswith("::")]
    assert notice.startswith("::notice title=")
    title, _, message = annotation.removeprefix("::error title=").partition("::")
    assert not {",", ":"} & set(title)
    assert message.startswith("target: ") and "%250A" in message
    assert summary.read_bytes() == b"earlier\n" + (tmp_path / "report.md").read_bytes() + b"\n"
