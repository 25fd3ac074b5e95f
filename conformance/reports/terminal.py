"""Results on standard output: each subject as it is done, and the verdict last."""

from collections.abc import Iterator

from conformance.reports import disagreements, wording
from conformance.reports.console import show, styled
from conformance.reports.matrix import Matrix, matrices_of
from conformance.reports.text import brief, brief_lines, counted
from conformance.results import Checked, Event, Finished, Result, Run, Status

_COLOURS = {
    Status.PASS: "green",
    Status.FAIL: "red",
    Status.ERROR: "magenta",
    Status.PARTIAL: "yellow",
    Status.NOT_CHECKED: "yellow",
    Status.WAIVED: "cyan",
}
_VERDICT_COLOURS = {"PASS": "green", "FAIL": "red"}
_STATUS_WIDTH = max(map(len, Status))
_INDENT = " " * 6


def write_terminal(event: Event) -> None:
    if isinstance(event, Checked):
        show("\n".join(_subject(event)))
    elif isinstance(event, Finished):
        show("\n".join(_ending(event.run)))


def _subject(event: Checked) -> Iterator[str]:
    subject = event.subject
    yield styled(wording.subject_name(subject), bold=True)
    for result in event.results:
        cases = counted(result.cases, "case") if result.cases else ""
        line = f"  {_status(result.status)}  {result.invariant:<11}  {cases:>12}"
        yield f"{line}  {wording.shortfall(result)}".rstrip()
    if subject.coverage:
        yield f"  coverage: {wording.coverage_line(subject.coverage)}"
    yield from (f"  note: {note}" for note in wording.notes(subject))
    yield ""
    for result in event.results:
        yield from _findings(result)


def _status(status: Status) -> str:
    return styled(f"{status:<{_STATUS_WIDTH}}", _COLOURS.get(status))


def _findings(result: Result) -> Iterator[str]:
    for finding in result.findings:
        status = wording.status_of(result, finding)
        label = styled(status.upper(), _COLOURS.get(status), bold=True)
        headline = styled(wording.headline(finding), bold=True)
        yield f"{label}  {wording.contract_name(result)}  {result.invariant}  {headline}"
        yield from (_INDENT + line for line in wording.explanation(finding))
        yield ""


def _ending(run: Run) -> Iterator[str]:
    for each in run.disagreements:
        yield f"{styled('DIFFER', 'cyan', bold=True)}  {disagreements.headline(each)}"
        yield from (_INDENT + line for line in disagreements.explanation(each))
        yield ""
    for matrix in matrices_of(run):
        if len(matrix.targets) > 1:
            yield from _comparison(matrix)
    for problem in wording.problems(run):
        yield "problem: " + "\n  | ".join(brief_lines(problem))
    word, detail = wording.verdict(run)
    yield f"{styled(word, _VERDICT_COLOURS.get(word, 'magenta'), bold=True)}: {detail}"


def _comparison(matrix: Matrix) -> Iterator[str]:
    yield styled("The targets, side by side", bold=True)
    for number, target in enumerate(matrix.targets, 1):
        yield f"  [{number}] {brief(target)}"
    labels = [f"{row.contract}  {row.invariant}" for row in matrix.rows]
    width = max(map(len, labels))
    heads = (f"[{n}]".ljust(_STATUS_WIDTH) for n in range(1, len(matrix.targets) + 1))
    yield f"  {'':<{width}}  {'  '.join(heads)}".rstrip()
    for label, row in zip(labels, matrix.rows, strict=True):
        cells = "  ".join(_status(cell.status) for cell in row.cells)
        yield f"  {label:<{width}}  {cells}  {'they disagree' if row.splits else ''}".rstrip()
    yield ""
