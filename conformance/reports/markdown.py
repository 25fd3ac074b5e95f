"""report.md, in GitHub's dialect. Foreign text is escaped, or set as code."""

import re
from collections.abc import Iterator

from conformance.reports import disagreements, wording
from conformance.reports.matrix import Matrix, matrices_of
from conformance.reports.text import brief, brief_lines, code_spans, counted
from conformance.results import Result, Run, Status

# Markup, and what GitHub turns into a link, a mention, an emoji or a formula.
_ACTIVE = re.compile(r"[\\`*_\[\]<>&|~#$@!]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )")
_GAPS_LISTED = 200


def render(run: Run) -> str:
    word, detail = wording.verdict(run)
    blocks = [f"# Conformance: {word}", f"{detail[0].upper()}{detail[1:]}."]
    blocks += [_fenced(brief_lines(problem)) for problem in wording.problems(run)]
    blocks += map(_table, matrices_of(run))
    for title, section in (
        ("Findings", _findings),
        ("Mistakes that only some targets make", _splits),
        (disagreements.TITLE, _disagreements),
        ("Not checked in full", _left_open),
        ("Coverage and notes", _subjects),
    ):
        if content := list(section(run)):
            blocks += [f"## {title}", *content]
    return "\n\n".join(blocks) + "\n"


def _table(matrix: Matrix) -> str:
    targets = [_code(brief(target)) for target in matrix.targets]
    rows = [["Contract", "Invariant", *targets], ["---"] * (2 + len(targets))]
    rows += [[_code(row.contract), row.invariant, *map(_cell, row.cells)] for row in matrix.rows]
    return "\n".join("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in rows)


def _cell(result: Result) -> str:
    status = f"**{result.status}**" if result.status is Status.FAIL else str(result.status)
    return f"{status}, {counted(result.cases, 'case')}" if result.cases else status


def _findings(run: Run) -> Iterator[str]:
    for result in run.results:
        for finding in result.findings:
            status = wording.status_of(result, finding).upper()
            yield f"### {status} {_prose(wording.headline(finding))}"
            yield _where(result)
            yield _fenced(wording.explanation(finding, 2_000))


def _disagreements(run: Run) -> Iterator[str]:
    if run.disagreements:
        yield disagreements.PREAMBLE
    for each in run.disagreements:
        yield f"### {_prose(disagreements.headline(each))}"
        yield _fenced(list(disagreements.explanation(each, 2_000)))


def _splits(run: Run) -> Iterator[str]:
    items = [
        f"- {_code(row.contract)}, {row.invariant}: {_prose(brief(split.message))}. "
        f"Found in {_names(split.found_in)}; not in {_names(split.not_found_in)}."
        for matrix in matrices_of(run)
        for row in matrix.rows
        for split in row.splits
    ]
    if items:
        yield "\n".join(items)


def _left_open(run: Run) -> Iterator[str]:
    if results := wording.left_open(run):
        yield "\n".join(f"- {_where(r)}: {_prose(wording.shortfall(r))}" for r in results)


def _subjects(run: Run) -> Iterator[str]:
    for subject in run.subjects:
        yield f"### {_code(wording.subject_name(subject))}"
        lines = [f"- {_prose(note)}" for note in wording.notes(subject)]
        if coverage := subject.coverage:
            lines.append(f"- Coverage: {wording.coverage_line(coverage)}.")
            gaps = coverage.gaps
            lines += [
                f"  - {_code(brief(gap.keyword))} at {_code(brief(gap.place) or '/')}: {gap.gap}"
                for gap in gaps[:_GAPS_LISTED]
            ]
            if len(gaps) > _GAPS_LISTED:
                lines.append(f"  - and {len(gaps) - _GAPS_LISTED:,} more, in report.json")
        yield "\n".join(lines) or "No notes."


def _where(result: Result) -> str:
    contract, target = _code(wording.contract_name(result)), _code(brief(result.target))
    return f"**{result.invariant}** of {contract} on {target}"


def _names(targets: tuple[str, ...]) -> str:
    return ", ".join(_code(brief(target)) for target in targets)


def _prose(text: str) -> str:
    parts = list(code_spans(text.strip()))
    if "``" in text:  # code spans that touch would run together
        parts = [(text.strip(), False)]
    return "".join(_code(part) if code else _ACTIVE.sub(r"\\\g<0>", part) for part, code in parts)


def _code(text: str) -> str:
    ticks = _ticks(text, 1)
    padding = " " if "`" in text or not text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def _fenced(lines: list[str]) -> str:
    text = "\n".join(lines)
    ticks = _ticks(text, 3)
    return f"{ticks}text\n{text}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    """A run of backticks longer than any in `text`."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
