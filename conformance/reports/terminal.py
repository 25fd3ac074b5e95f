"""Results on standard output: the causes, a line for each contract, and the verdict last."""

from collections.abc import Iterator, Sequence

from conformance.reports import disagreements, wording
from conformance.reports.console import show, styled
from conformance.reports.overview import Overview, ScopedText, grouped
from conformance.reports.text import brief, brief_lines, counted
from conformance.results import Cause, Event, Finished, Result, Status

# From the gravest down. A contract's line has the first status that one of its invariants has.
_COLOURS = {
    Status.FAIL: "red",
    Status.ERROR: "magenta",
    Status.WAIVED: "cyan",
    Status.PARTIAL: "yellow",
    Status.PASS: "green",
    Status.NOT_CHECKED: "yellow",
    Status.NOT_APPLICABLE: None,
}
_WORTH_NAMING = {
    Status.FAIL: "fails",
    Status.ERROR: "no verdict on",
    Status.WAIVED: "waived:",
    Status.PARTIAL: "in part:",
    Status.NOT_CHECKED: "not checked:",
}
_VERDICT_COLOURS = {"PASS": "green", "FAIL": "red"}
_INDENT = " " * 6
_WIDEST_NAME = 48
_REMARKS_SHOWN = 12


class TerminalWriter:
    """`verbose` gives every finding of a cause, and a line for each invariant."""

    def __init__(self, *, verbose: bool = False) -> None:
        self._verbose = verbose

    def __call__(self, event: Event) -> None:
        if isinstance(event, Finished):
            blocks = ("\n".join(block) for block in self._blocks(Overview(event.run)))
            show("\n\n".join(filter(None, blocks)))

    def _blocks(self, overview: Overview) -> Iterator[Iterator[str] | list[str]]:
        if len(overview.causes) > 1:
            yield [wording.order_of_harm(overview.causes)]
        firsts: dict[tuple[str, str], Cause] = {}
        for cause in overview.causes:
            first = firsts.setdefault((cause.code, cause.findings[0].text), cause)
            yield self._cause(cause, first, overview)
        for each in overview.run.disagreements:
            title = f"{styled('DIFFER', 'cyan', bold=True)}  {disagreements.headline(each)}"
            lines = disagreements.explanation(each, overview.labels)
            yield [title, *(_INDENT + line for line in lines)]
        if self._verbose:
            yield from _tables(overview)
            yield list(requirement_lines(overview, only_rules=True))
            yield [f"note: {brief(note, 1_000)}" for note in overview.run.notes]
        else:
            yield _contracts(overview)
            yield [*_remarks("not checked", overview.gaps), *_remarks("note", overview.notes)]
        yield list(_remarks("should", overview.unmet))
        yield [f"hint: {sentence}" for sentence in overview.advice]
        yield _ending(overview)

    def _cause(self, cause: Cause, first: Cause, overview: Overview) -> Iterator[str]:
        """`first` is the earliest cause with the same code and document, in any target."""
        status = wording.status_of(cause)
        label = styled(status.upper(), _COLOURS[status], bold=True)
        headline = styled(wording.headline(cause), bold=True)
        yield f"{label}  {cause.invariant}  {headline}  [{brief(cause.code)}]"
        if overview.compares:
            yield f"{_INDENT}target: {overview.labels[cause.target]}"
        if cause.waived and not self._verbose:
            reasons = dict.fromkeys(brief(each.waiver or "", 1_000) for each in cause.findings)
            yield from (f"{_INDENT}waived: {reason}" for reason in reasons)
            return
        lines = overview.explanation(cause)
        if first.target != cause.target and not self._verbose:
            own = wording.answer_and_commands(cause.findings[0])
            lines = [f"the same document shows it as for {overview.labels[first.target]}", *own]
        if self._verbose:
            for at, finding in zip(cause.where[1:], cause.findings[1:], strict=True):
                name = overview.name(at)
                lines.append(f"and: {name}  {at.invariant}  {wording.offence(finding)}")
        yield from (_INDENT + line for line in lines)


def _contracts(overview: Overview) -> Iterator[str]:
    groups = [
        own
        for results in grouped(overview.run.results, lambda result: result.contract).values()
        for own in grouped(results, lambda result: result.target).values()
    ]
    statuses = [_gravest(own) for own in groups]
    names = [
        brief(own[0].contract) + f" on {overview.labels[own[0].target]}" * overview.compares
        for own in groups
    ]
    counts = [counted(wording.cases_sent(own), "case") for own in groups]
    for own, status, name, count in zip(groups, statuses, names, counts, strict=True):
        name = name.ljust(min(_widest(names), _WIDEST_NAME))
        start = f"{_status(status, _widest(statuses))}  {name}  {count:>{_widest(counts)}}"
        yield f"{start}  {'; '.join(_shortfalls(own))}".rstrip()


def _widest(texts: Sequence[str]) -> int:
    return max(map(len, texts))


def _gravest(results: list[Result]) -> Status:
    statuses = {result.status for result in results}
    if {Status.PASS, Status.NOT_CHECKED} <= statuses:
        statuses.add(Status.PARTIAL)
    return next(status for status in _COLOURS if status in statuses)


def _shortfalls(results: list[Result]) -> Iterator[str]:
    skipped, results = wording.split_skipped(results)
    for status, words in _WORTH_NAMING.items():
        if names := dict.fromkeys(str(each.invariant) for each in results if each.status is status):
            yield f"{words} {', '.join(names)}"
    if results:
        yield from wording.shortfalls(skipped)


def _remarks(label: str, remarks: list[ScopedText]) -> Iterator[str]:
    yield from (f"{label}: {remark}" for remark in remarks[:_REMARKS_SHOWN])
    if rest := remarks[_REMARKS_SHOWN:]:
        yield f"{label}: {len(rest):,} more, in the report files and with -v"


def _tables(overview: Overview) -> Iterator[list[str]]:
    results = grouped(overview.run.results, lambda each: (each.target, each.contract, each.entry))
    for subject in overview.run.subjects:
        lines = [styled(wording.subject_name(subject), bold=True)]
        for result in results.get((subject.target, subject.contract, subject.entry), ()):
            cases = counted(result.cases, "case") if result.cases else ""
            status = _status(result.status, _widest(list(Status)))
            line = f"  {status}  {result.invariant:<11}  {cases:>12}"
            lines.append(f"{line}  {wording.shortfall(result)}".rstrip())
        if subject.coverage:
            lines.append(f"  coverage: {wording.coverage_line(subject.coverage)}")
        yield lines + [f"  note: {note}" for note in wording.notes(subject)]


def requirement_lines(overview: Overview, *, only_rules: bool = False) -> Iterator[str]:
    """A table for each contract, and unless `only_rules` each target's total."""
    for table in overview.tables:
        rows = [row for row in table.rows if row.about.is_rule or not only_rules]
        heads = [overview.labels[target] for target in table.targets]
        widths = [_widest([head, Status.NOT_APPLICABLE]) for head in heads]
        names = [brief(table.contract, 80), *(f"  {brief(row.about.id, 80)}" for row in rows)]
        lines = [f"{'':6}  " + "  ".join(map(str.ljust, heads, widths))] if rows else []
        for row in rows:
            cells = map(_status, map(row.status, table.targets), widths)
            lines.append(f"{row.about.level.upper():6}  {'  '.join(cells)}")
        width = _widest(names)
        yield from (f"{n:{width}}  {line}".rstrip() for n, line in zip(names, lines, strict=False))
    for target, label in () if only_rules else overview.labels.items():
        yield f"{label}: {overview.total(target)}"


def _status(status: Status, width: int) -> str:
    return styled(f"{status:<{width}}", _COLOURS[status])


def _ending(overview: Overview) -> Iterator[str]:
    run = overview.run
    for target, label in overview.labels.items() if overview.compares else ():
        if label != target:
            yield f"target: {label} is {brief(target)}"
    if run.tolerances:
        yield f"tolerated: {wording.tolerances(run)}"
    if run.changed:
        yield f"changed, though this run had not made it: {wording.changes(run)}"
    for problem in wording.problems(run):
        yield "problem: " + "\n  | ".join(brief_lines(problem))
    word, detail = wording.verdict(run)
    yield f"{styled(word, _VERDICT_COLOURS.get(word, 'magenta'), bold=True)}: {detail}"
