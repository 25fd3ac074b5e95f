"""What every report for people says, worded once. All that is returned is inert."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from conformance.document.write import write
from conformance.errors import ExitStatus
from conformance.generate.coverage import CUT_SHORT, CoverageSummary
from conformance.phrases import first_few
from conformance.reports.excerpt import excerpt
from conformance.reports.text import brief, brief_lines, counted, inert, shortened, spelt_out
from conformance.results import Disagreement, Finding, Result, Run, Status, Subject

_VERDICTS = {
    ExitStatus.HOLDS: "PASS",
    ExitStatus.VIOLATION: "FAIL",
    ExitStatus.NO_VERDICT: "NO VERDICT",
}
_SHORTFALLS = {
    Status.ERROR: "no verdict",
    Status.NOT_CHECKED: "not checked",
    Status.PARTIAL: "checked in part",
}
_PLACES_NAMED = 6
_LONGEST_CURL = 4_000


class Verdict(NamedTuple):
    word: str
    detail: str


def verdict(run: Run) -> Verdict:
    statuses = Counter(result.status for result in run.results)
    failed = [result for result in run.results if result.status is Status.FAIL]
    cases = counted(_cases_sent(run), "case")
    waived = sum(bool(each.waiver) for result in run.results for each in result.findings)
    if failed:
        findings = sum(not each.waiver for result in failed for each in result.findings)
        parts = [f"{counted(findings, 'finding')} in {cases}"]
    elif run.stale_waivers:
        parts = [f"no new finding in {cases}"]
    elif run.exit_status is ExitStatus.HOLDS and waived:
        parts = [f"all that was checked holds or is waived, on {cases}"]
    elif run.exit_status is ExitStatus.HOLDS:
        parts = [f"all that was checked holds, on {cases}"]
    elif not _cases_sent(run):
        parts = ["nothing was checked"]
    else:
        parts = [f"no violation was found in {cases}, but that is no pass"]
    parts += [
        f"{counted(statuses[status], 'invariant')} {'with ' * (status is Status.ERROR)}{words}"
        for status, words in _SHORTFALLS.items()
        if statuses[status]
    ]
    if waived:
        parts.append(f"{counted(waived, 'finding')} waived")
    if run.stale_waivers:
        parts.append(f"{counted(len(run.stale_waivers), 'waiver')} no longer needed")
    if unanswered := sum(result.unanswered for result in run.results):
        parts.append(f"{counted(unanswered, 'case')} unanswered")
    if not run.complete:
        parts.append("the run is incomplete")
    return Verdict(_VERDICTS[run.exit_status], f"{'; '.join(parts)} (seed {run.seed})")


def problems(run: Run) -> list[str]:
    """What is wrong with the run itself. These are not yet inert."""
    return [*run.problems, *(each.message for each in run.stale_waivers)]


def status_of(result: Result, finding: Finding) -> Status:
    return Status.WAIVED if finding.waiver else result.status


def _cases_sent(run: Run) -> int:
    """A case counts for each invariant that it bears on, so their counts cannot be added up."""
    most: Counter[tuple[str, str, str]] = Counter()
    for result in run.results:
        most |= Counter({(result.target, result.contract, result.entry): result.cases})
    return most.total()


def contract_name(of: Result | Subject | Disagreement) -> str:
    return brief(of.contract if of.entry == "#" else of.contract + of.entry)


def subject_name(subject: Subject) -> str:
    name = f"{contract_name(subject)} on {brief(subject.target)}"
    return f"{name} ({described})" if (described := self_description(subject)) else name


def self_description(subject: Subject) -> str:
    if not (identity := subject.identity):
        return ""
    name = brief(f"{identity.name} {identity.version}".strip(), 120)
    abilities = f"can {brief(', '.join(sorted(identity.can)))}" if identity.can else "validates"
    return f"{name}; {abilities}" if name else abilities


def notes(subject: Subject) -> list[str]:
    warnings = subject.identity.warnings if subject.identity else ()
    return [brief(note, 1_000) for note in dict.fromkeys((*subject.notes, *warnings))]


def shortfall(result: Result) -> str:
    """What a result leaves open, if anything."""
    parts = [" ".join(brief_lines(result.reason))] if result.reason else []
    if result.unanswered:
        parts.append(f"{counted(result.unanswered, 'case')} unanswered")
    return "; ".join(parts) or _SHORTFALLS.get(result.status, "")


def left_open(run: Run) -> list[Result]:
    return [r for r in run.results if r.status is not Status.NOT_APPLICABLE and shortfall(r)]


def extent(finding: Finding) -> str:
    cases = counted(finding.cases, "case")
    return f"{counted(len(finding.places), 'place')}, {cases}" if finding.places else cases


def headline(finding: Finding) -> str:
    return f"{brief(finding.message)} ({extent(finding)})"


def offence(finding: Finding) -> str:
    """The place, and what stands there."""
    place = brief(finding.pointer, 200) or "the document"
    if finding.value is None or not finding.pointer:
        return place
    return f"{place} = {spelt_out(shortened(finding.value, 160))}"


def evidence(finding: Finding, limit: int) -> Iterator[tuple[str, str]]:
    """The labelled lines that follow the place and the two answers."""
    yield "document", inert("".join(excerpt(finding.text, finding.pointer, limit))) or "(empty)"
    for text in finding.related:
        yield "together with", brief(text, limit)
    if finding.context is not None:
        yield "context", brief(write(finding.context), limit)
    if len(finding.places) > 1:
        named = [brief(place, 120) or "the document" for place in finding.places]
        yield "places", first_few(named, _PLACES_NAMED)
    if finding.source:
        yield "contract", brief(finding.source, 1_000)
    if finding.hint:
        yield "hint", brief(finding.hint, 1_000)
    if finding.waiver:
        yield "waived", brief(finding.waiver, 1_000)
    if finding.reproduce:
        yield "again", inert(finding.reproduce)
    if finding.curl:
        fits = len(finding.curl) <= _LONGEST_CURL
        yield "curl", inert(finding.curl) if fits else "too long to show: it is in report.json"


def explanation(finding: Finding, limit: int = 400) -> list[str]:
    """A finding as lines of plain text, less its headline."""
    place = offence(finding)
    expected, got = brief_lines(finding.expected), brief_lines(finding.got)
    first = f"{place}    expected: {expected[0]}    got: {got[0]}"
    if len(first) <= 110 and len(expected) == len(got) == 1:
        lines = [first]
    else:
        lines = [place, *_labelled("expected", expected), *_labelled("got", got)]
    return lines + [f"{label}: {text}" for label, text in evidence(finding, limit)]


def account(result: Result) -> str:
    """Every finding of a result, as plain text."""
    return "\n\n".join(
        "\n  ".join((headline(finding), *explanation(finding, 2_000)))
        for finding in result.findings
    )


def waivers(result: Result) -> str:
    """What is waived, and why."""
    waived = (each for each in result.findings if each.waiver)
    return "; ".join(brief(f"{each.message}: {each.waiver}") for each in waived)


def _labelled(label: str, lines: list[str]) -> list[str]:
    # The bar keeps a target's own lines from passing for ours.
    return [f"{label}: {lines[0]}", *(f"  | {line}" for line in lines[1:])]


def coverage_line(coverage: CoverageSummary) -> str:
    total, gaps = len(coverage.places), Counter(str(place.gap) for place in coverage.gaps)
    met = total - gaps.total()
    parts = [f"the sweep meets {met:,} of {counted(total, 'keyword place')} from both sides"]
    if gaps:
        parts.append("the rest: " + ", ".join(f"{n:,} {why}" for why, n in sorted(gaps.items())))
    if coverage.accepts:
        parts.append(f"the schema accepts {coverage.accepts}")
    if coverage.cut_short:
        parts.append(CUT_SHORT)
    parts += coverage.faults
    if coverage.dropped:
        parts.append(f"{counted(coverage.dropped, 'case')} dropped for an uncertain label")
    return "; ".join(parts)
