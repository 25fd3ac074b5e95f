import sys

import pytest
from msgspec.structs import replace

from conformance.contracts.roles import InferredRole
from conformance.reports.progress import ProgressWriter
from conformance.results import Finished, Progress, Run, Subject
from tests.reports.samples import (
    HOSTILE,
    NEWLINE,
    NO_EMIT,
    compared_run,
    failing_run,
    publish,
    result,
    run_saying,
    three_targets,
)


def test_a_finding_reads_like_a_compiler_error(tmp_path, capsys):
    publish(failing_run(), tmp_path)
    out, err = capsys.readouterr()
    assert (
        "FAIL  identifiers  a trailing newline is accepted (2 places, 18 cases)"
        "  [trailing-newline-accepted]\n"
        '      verid  /agent_id = "a\\n"    expected: refused    got: accepted\n'
        '      document: {"tool":"t","agent_id":"a\\n"}\n'
    ) in out
    assert "      again: conformance run verid --target cmd:./sdk\n" in out
    assert "the target lacks `canonical`" in out
    assert out.endswith("FAIL: 2 causes in 40 cases; 1 invariant not checked (seed 7)\n")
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


def lines_of(run, capsys, **options):
    publish(run, None, **options)
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_the_causes_come_first_and_then_a_line_for_each_contract_and_target(capsys):
    lines = lines_of(three_targets(), capsys)
    assert lines[0] == "4 causes, the most harmful first: crash, then invalid accepted"
    assert lines[2].startswith("FAIL robustness the target crashes")
    start = lines.index("fail verid on acme-node 40 cases fails identifiers")
    assert lines[start - 1].endswith("identifiers, decimals, robustness; not checked: canonical")
    assert lines[start + 1] == "pass verid on other 40 cases"
    assert {"also breaks: decimals", "also found in: acme-node", "not found in: other"} < set(lines)
    assert "the same document shows it as for sdk.py:parse" in lines
    assert lines.count("hint: `$` also matches before a final newline.") == 1
    assert "tolerated: defaults, timestamps" in lines


def test_a_target_that_lacks_an_ability_is_not_cleared_of_what_needs_it(capsys):
    run = compared_run()
    assert "not found in: other" in lines_of(run, capsys)
    run.results[5:] = [
        replace(each, reason="it needs `emit`", **NO_EMIT) for each in run.results[5:]
    ]
    assert "not found in: other" not in lines_of(run, capsys)


def test_a_whole_api_says_each_thing_once(capsys):
    failed = result(
        "identifiers", "fail", "http://api", findings=(NEWLINE,), reason="needs `emit`", **NO_EMIT
    )
    results = [
        replace(failed, contract=f"POST /things/{number}", entry=entry)
        for number in range(20)
        for entry in ("#", "#/parameters")
    ]
    text = "\n".join(lines_of(Run(1, results), capsys))
    assert "(20 operations, 720 cases)" in text
    assert text.count("again:") == text.count("needs `emit`") == text.count("--echo ") == 1
    assert text.count("80 cases fails identifiers") == 20


def test_definitions_go_by_their_names_and_those_left_out_are_said_once(capsys):
    failed = result("identifiers", "fail", findings=(NEWLINE,))
    lacks = result("canonical", "not-checked", cases=0, reason="it lacks the ability")
    results = [replace(r, entry=f"#/$defs/{name}") for name in "AB" for r in (failed, lacks)]
    results += [
        replace(lacks, entry=f"#/$defs/{name}", invariant=r.invariant, reason=f"sdk has no {name}")
        for name in ("Tool", "Task")
        for r in (failed, lacks)
    ]
    lines = lines_of(Run(1, results), capsys)
    assert lines[1].startswith("A /agent_id") and "also in: B" in lines
    assert [line for line in lines if "not checked" in line] == [
        "fail verid 80 cases fails identifiers; not checked: canonical; 2 entry points not checked",
        "not checked: Tool, Task: sdk has no {entry}",
        "not checked: canonical: it lacks the ability",
        "FAIL: 1 cause in 80 cases; 2 entry points not checked; 1 invariant not checked (seed 1)",
    ]


def test_notes_on_the_whole_run_come_first_and_those_alike_but_for_a_pointer_are_one(capsys):
    names = [f"POST /{number}" for number in range(20)]
    roles = {name: InferredRole("decimal", "a sign", ("#/a", f"#/{name[6:]}")) for name in names}
    subjects = [Subject("t", n, "#", notes=(r.note,), inferred=(r,)) for n, r in roles.items()]
    results = [replace(result(target="t"), contract=name) for name in names]
    lines = lines_of(Run(1, results, subjects, notes=["7 resources stay"]), capsys)
    notes = [line for line in lines if line.startswith("note")]
    assert notes == [
        "note: 7 resources stay",
        "note: the role decimal was inferred from a sign at 21 places",
    ]


def test_a_contract_that_was_checked_in_part_is_not_shown_as_passed(capsys):
    run = Run(1, [result(), result("canonical", "not-checked", cases=0)])
    assert "partial verid 40 cases not checked: canonical" in lines_of(run, capsys)


def test_verbose_gives_a_line_for_each_invariant(capsys):
    assert not any("coverage" in line for line in lines_of(failing_run(), capsys))
    lines = lines_of(failing_run(), capsys, verbose=True)
    assert {"pass validation 40 cases", "not-applicable transport", "note: a note"} < set(lines)
    assert "coverage: the sweep meets 2 of 3 keyword places" in "".join(lines)


def test_a_waived_cause_is_brief_and_last(capsys):
    run = failing_run()
    run.results[1] = result("identifiers", "waived", findings=(replace(NEWLINE, waiver="Soon"),))
    lines = lines_of(run, capsys)
    assert lines[0].endswith("invalid accepted, then waived")
    assert lines[lines.index("waived: Soon") - 1].startswith("WAIVED identifiers a trailing")
    assert sum(line.startswith("again:") for line in lines) == 1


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


def test_github_gets_one_annotation_a_cause_and_a_summary(tmp_path, capsys, monkeypatch):
    summary = tmp_path / "summary"
    summary.write_text("earlier\n")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    publish(run_saying(HOSTILE), tmp_path)
    lines = capsys.readouterr().out.split("\n")
    annotation, tolerated, notice = [line for line in lines if line.lstrip().startswith("::")]
    assert tolerated.startswith("::notice title=Tolerated::")
    assert notice.startswith("::notice title=")
    title, _, message = annotation.removeprefix("::error title=").partition("::")
    assert not {",", ":"} & set(title)
    assert message.startswith("target: ") and "%250A" in message
    assert summary.read_bytes() == b"earlier\n" + (tmp_path / "report.md").read_bytes() + b"\n"
