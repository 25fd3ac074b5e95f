"""report.md, in GitHub's dialect. Foreign text is escaped, or set as code."""

import re
from collections.abc import Iterable, Iterator

from conformance.reports import disagreements, requirements, wording
from conformance.reports.overview import Overview, ScopedText
from conformance.reports.text import brief, brief_lines, code_spans, web_address
from conformance.results import Result, Run, Status

# Markup, and what GitHub turns into a link, a mention, an emoji or a formula.
_ACTIVE = re.compile(r"[\\`*_\[\]<>&|~#$@!]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )")
_GAPS_LISTED = 200


def render(run: Run) -> str:
    overview = Overview(run)
    word, detail = wording.verdict(run)
    blocks = [f"# Conformance: {word}", f"{detail[0].upper()}{detail[1:]}."]
    if run.tolerances:
        blocks.append(f"Tolerated: {prose(wording.tolerances(run))}.")
    if run.changed:
        blocks.append(f"{wording.CHANGED}: {prose(wording.changes(run))}.")
    blocks += [fenced(brief_lines(problem)) for problem in wording.problems(run)]
    first = [("Causes", _causes), (requirements.TITLE, _requirements)]
    for title, section in (
        *(reversed(first) if run.gathered else first),
        ("What was checked", _matrix),
        ("Not checked in full", _gaps),
        (disagreements.TITLE, _disagreements),
        ("Targets", _targets),
        ("Notes and coverage", _notes),
    ):
        if content := list(filter(None, section(overview))):
            blocks += [f"## {title}", *content]
    return "\n\n".join(blocks) + "\n"


def _causes(overview: Overview) -> Iterator[str]:
    if overview.causes:
        yield f"{wording.order_of_harm(overview.causes)}."
    for cause in overview.causes:
        yield f"### {wording.status_of(cause).upper()} {prose(wording.headline(cause))}"
        code, target = code_span(brief(cause.code)), code_span(overview.labels[cause.target])
        yield f"{code} breaks **{cause.invariant}** in {target}."
        yield fenced(overview.explanation(cause, 2_000))


def _requirements(overview: Overview) -> Iterator[str]:
    names = {target: code_span(label) for target, label in overview.labels.items()}
    if overview.compares:
        yield table(["Target", "Total"], ([names[t], str(overview.total(t))] for t in names))
    for each in overview.tables:
        rows = [
            [
                linked(row.about.id, row.about.url),
                row.about.level.upper(),
                prose(brief(row.about.source)),
                *(_status(row.status(target)) for target in each.targets),
            ]
            for row in each.rows
        ]
        totals = ["Total", "", "", *(each.total(target).short for target in each.targets)]
        title = code_span(brief(each.contract)) if each.contract else "Id"
        yield table(
            [title, "Level", "Requirement", *map(names.__getitem__, each.targets)], [*rows, totals]
        )
    yield _listed(overview.unmet)


def _matrix(overview: Overview) -> Iterator[str]:
    lines = []
    for row in overview.rows:
        names = code_span(row.contract), code_span(overview.labels[row.target])
        cells = (_cell(row.cells.get(invariant)) for invariant in overview.invariants)
        lines.append([*names, *cells, f"{row.cases:,}"])
    if overview.rows:
        yield table(["Contract", "Target", *overview.invariants, "Cases"], lines)


def _cell(result: Result | None) -> str:
    return _status(result.status if result else Status.NOT_APPLICABLE)


def _status(status: Status) -> str:
    return {Status.NOT_APPLICABLE: "n/a", Status.FAIL: f"**{status}**"}.get(status, str(status))


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = headings, ["---"] * len(headings), *rows
    return "\n".join(f"| {' | '.join(map(_in_a_table, line))} |" for line in lines)


def linked(name: str, url: str | None) -> str:
    text, address = code_span(brief(name, 80)), web_address(url)
    return f"[{text}]({address})" if address else text


def _in_a_table(text: str) -> str:
    return text.replace("|", "\\|")


def _gaps(overview: Overview) -> Iterator[str]:
    lines = []
    for gap in overview.gaps:
        lines.append(f"- {prose(str(gap))}")
        lines += [f"  - {prose(remedy)}"] if (remedy := " ".join(overview.remedies(gap))) else []
    yield "\n".join(lines)


def _disagreements(overview: Overview) -> Iterator[str]:
    if overview.run.disagreements:
        yield disagreements.PREAMBLE
    for each in overview.run.disagreements:
        yield f"### {prose(disagreements.headline(each))}"
        yield fenced(list(disagreements.explanation(each, overview.labels, 2_000)))


def _targets(overview: Overview) -> Iterator[str]:
    lines = []
    for target, label in overview.labels.items():
        said = prose(overview.description(target))
        lines.append(
            f"- {code_span(label)} is {code_span(brief(target))}" + f": {said}" * bool(said)
        )
    yield "\n".join(lines)


def _notes(overview: Overview) -> Iterator[str]:
    yield _listed(overview.notes)
    for name, coverage in overview.coverages:
        gaps = coverage.gaps
        lines = [f"{code_span(name)}: {wording.coverage_line(coverage)}."]
        lines += [
            f"- {code_span(brief(gap.keyword))} at {code_span(brief(gap.place) or '/')}: {gap.gap}"
            for gap in gaps[:_GAPS_LISTED]
        ]
        if len(gaps) > _GAPS_LISTED:
            lines.append(f"- and {len(gaps) - _GAPS_LISTED:,} more, in report.json")
        yield "\n".join(lines)


def _listed(remarks: list[ScopedText]) -> str:
    return "\n".join(f"- {prose(str(remark))}" for remark in remarks)


def prose(text: str) -> str:
    parts = list(code_spans(text.strip()))
    if "``" in text:  # code spans that touch would run together
        parts = [(text.strip(), False)]
    return "".join(
        code_span(part) if code else _ACTIVE.sub(r"\\\g<0>", part) for part, code in parts
    )


def code_span(text: str) -> str:
    ticks = _ticks(text, 1)
    padding = " " if "`" in text or not text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def fenced(lines: list[str]) -> str:
    text = "\n".join(lines)
    ticks = _ticks(text, 3)
    return f"{ticks}text\n{text}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    """A run of backticks longer than any in `text`."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
