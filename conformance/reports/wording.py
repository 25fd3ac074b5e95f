"""What every report for people says, worded once. All that is returned is inert."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from conformance.document.write import write
from conformance.errors import ExitStatus
from conformance.generate.coverage import CUT_SHORT, CoverageSummary
from conformance.phrases import first_few
from conformance.reports.excerpt import condensed, described, excerpt
from conformance.reports.requirements import failed_shoulds
from conformance.reports.text import brief, brief_lines, counted, inert, spelt_out
from conformance.results import (
    Cause,
    Disagreement,
    Finding,
    Occurrence,
    Requirement,
    Result,
    Run,
    Status,
    Subject,
)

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
CHANGED = "Changed, though this run had not made it"
FEW = 6  # places or entry points that are named, before the rest are counted
_LONGEST_CURL = 4_000
_OPERATION = re.compile("[A-Z]+ /")


class VerdictLine(NamedTuple):
    word: str
    detail: str


def verdict(run: Run) -> VerdictLine:
    if run.gathered:
        return VerdictLine("MATRIX", _of_a_matrix(run))
    cases = counted(cases_sent(run.results), "case")
    waived = sum(bool(each.waiver) for result in run.results for each in result.findings)
    if any(result.status is Status.FAIL for result in run.results):
        causes = sum(not cause.waived for cause in run.causes)
        parts = [f"{counted(causes, 'cause')} in {cases}"]
    elif run.stale_waivers:
        parts = [f"no new finding in {cases}"]
    elif run.exit_status is ExitStatus.HOLDS and waived:
        parts = [f"all that was checked holds or is waived, on {cases}"]
    elif run.exit_status is ExitStatus.HOLDS:
        parts = [f"all that was checked holds, on {cases}"]
    elif not cases_sent(run.results):
        parts = ["nothing was checked"]
    else:
        parts = [f"no violation was found in {cases}, but that is no pass"]
    if run.checks_references:
        parts.insert(0, "no target was given, so the reference implementations were checked")
    if run.only:
        parts.append("--only leaves out the other cases")
    parts += shortfalls(run.results)
    if shoulds := {(each.contract, each.id) for each in failed_shoulds(run.requirements)}:
        parts.append(f"{counted(len(shoulds), 'SHOULD')} not met")
    if waived:
        parts.append(f"{counted(waived, 'finding')} waived")
    if run.stale_waivers:
        parts.append(f"{counted(len(run.stale_waivers), 'waiver')} no longer needed")
    if unanswered := sum(result.unanswered for result in run.results):
        parts.append(f"{counted(unanswered, 'case')} unanswered")
    if not run.complete:
        parts.append("the run is incomplete")
    return VerdictLine(_VERDICTS[run.exit_status], f"{'; '.join(parts)} (seed {run.seed})")


def _of_a_matrix(run: Run) -> str:
    targets = counted(len({each.target for each in run.results}), "target")
    contracts = counted(len({each.contract for each in run.results}), "contract")
    first = f"{targets} on {contracts}, from {counted(run.gathered, 'separate run')}"
    return "; ".join((first, *shortfalls(run.results)))


def shortfalls(results: Sequence[Result]) -> Iterator[str]:
    """As in "3 entry points not checked" and "1 invariant checked in part"."""
    skipped, rest = split_skipped(results)
    for status, words in _SHORTFALLS.items():
        words = "with " * (status is Status.ERROR) + words
        if entries := [each for each in skipped if each.status is status]:
            yield f"{how_many(entries)} {words}"
        if invariants := {each.invariant for each in left_open(rest) if openness(each) is status}:
            yield f"{counted(len(invariants), 'invariant')} {words}"


def openness(result: Result) -> Status:
    """Of a result that leaves something open. One that also fails was checked in part."""
    return result.status if result.status in _SHORTFALLS else Status.PARTIAL


def unmet(should: Requirement) -> str:
    """A failed `should`, with a document that shows it."""
    document = brief(condensed(should.example or ""))
    return f"{brief(should.id)} ({brief(should.source)}) is not met: {document} is accepted"


def split_skipped(results: Sequence[Result]) -> tuple[list[Result], list[Result]]:
    """The results of entry points that were left out whole, for one reason; and the others."""
    outcomes: dict[tuple[str, str, str], set[tuple[Status, str, int]]] = {}
    for each in results:
        if each.status is not Status.NOT_APPLICABLE:
            outcomes.setdefault(_subject(each), set()).add((each.status, each.reason, each.cases))
    whole = {
        subject
        for subject, ((status, _, cases), *others) in outcomes.items()
        if status in _SHORTFALLS and not cases and not others
    }
    skipped = [each for each in results if _subject(each) in whole]
    return skipped, [each for each in results if _subject(each) not in whole]


def _subject(result: Result) -> tuple[str, str, str]:
    return result.target, result.contract, result.entry


def how_many(parts: Sequence[Result | Occurrence]) -> str:
    """Counts operations, or else contracts, or else entry points if any is not a root."""
    contracts = {each.contract for each in parts}
    if all(map(_OPERATION.match, contracts)):
        return counted(len(contracts), "operation")
    entries = {(each.contract, each.entry) for each in parts}
    return counted(len(entries), "entry point" if any(e != "#" for _, e in entries) else "contract")


def problems(run: Run) -> list[str]:
    """What is wrong with the run itself. These are not yet inert."""
    return [*run.problems, *(each.message for each in run.stale_waivers)]


def changes(run: Run) -> str:
    return ", ".join(brief(each, 200) for each in run.changed)


def tolerances(run: Run) -> str:
    return brief(", ".join(run.tolerances))


def cases_sent(results: Iterable[Result]) -> int:
    """A case counts for each invariant that it bears on, so their counts cannot be added up."""
    most: Counter[tuple[str, str, str]] = Counter()
    for result in results:
        most[_subject(result)] = max(most[_subject(result)], result.cases)
    return most.total()


def contract_name(of: Result | Subject | Disagreement | Occurrence) -> str:
    return brief(of.contract if of.entry == "#" else of.contract + of.entry)


def subject_name(subject: Subject) -> str:
    name = f"{contract_name(subject)} on {brief(subject.target)}"
    return f"{name} ({described})" if (described := self_description(subject)) else name


def self_description(subject: Subject, *, with_name: bool = True) -> str:
    if not (identity := subject.identity):
        return ""
    name = brief(f"{identity.name} {identity.version}".strip(), 120)
    if subject.target.endswith(name) or not with_name:
        name = ""
    abilities = f"can {brief(', '.join(sorted(identity.can)))}" if identity.can else "validates"
    return f"{name}; {abilities}" if name else abilities


def notes(subject: Subject) -> list[str]:
    warnings = subject.identity.warnings if subject.identity else ()
    faults = subject.coverage.faults if subject.coverage else ()
    return [brief(note, 1_000) for note in dict.fromkeys((*subject.notes, *warnings, *faults))]


def shortfall(result: Result) -> str:
    """What a result leaves open, if anything."""
    parts = [" ".join(brief_lines(result.reason))] if result.reason else []
    if result.unanswered:
        parts.append(f"{counted(result.unanswered, 'case')} unanswered")
    return "; ".join(parts) or _SHORTFALLS.get(result.status, "")


def left_open(results: Iterable[Result]) -> list[Result]:
    return [r for r in results if r.status is not Status.NOT_APPLICABLE and shortfall(r)]


def order_of_harm(causes: Sequence[Cause]) -> str:
    harms = dict.fromkeys(
        "waived" if each.waived else each.harm.replace("-", " ") for each in causes
    )
    return f"{counted(len(causes), 'cause')}, the most harmful first: {', then '.join(harms)}"


def status_of(cause: Cause) -> Status:
    return Status.WAIVED if cause.waived else Status.FAIL


def places_of(findings: Iterable[Finding]) -> list[str]:
    return list(dict.fromkeys(place for finding in findings for place in finding.places))


def extent(cause: Cause) -> str:
    """As in "3 operations, 41 cases", or "2 places, 4 cases" within one entry point."""
    if len({(at.contract, at.entry) for at in cause.where}) > 1:
        return f"{how_many(cause.where)}, {counted(cause.cases, 'case')}"
    return _extent(cause.findings)


def _extent(findings: Sequence[Finding]) -> str:
    places, cases = len(places_of(findings)), sum(each.cases for each in findings)
    return f"{counted(places, 'place')}, " * bool(places) + counted(cases, "case")


def headline(cause: Cause) -> str:
    return f"{brief(cause.message)} ({extent(cause)})"


def offence(finding: Finding) -> str:
    """The place, and what stands there."""
    place = brief(finding.pointer, 200) or "the document"
    if finding.value is None or not finding.pointer:
        return place
    return f"{place} = {spelt_out(described(finding.value, 160))}"


def places_line(findings: Iterable[Finding]) -> Iterator[tuple[str, str]]:
    if len(places := places_of(findings)) > 1:
        named = [brief(place, 120) or "the document" for place in places]
        yield "places", first_few(named, FEW)


def explanation(finding: Finding, limit: int, more: Iterable[tuple[str, str]]) -> list[str]:
    """A finding as lines of plain text, less its headline. `more` has further labelled lines."""
    place = offence(finding)
    expected, got = (brief_lines(condensed(text)) for text in (finding.expected, finding.got))
    first = f"{place}    expected: {expected[0]}    got: {got[0]}"
    has_reason = ": " in expected[0]  # after which "got" would be hard to find
    if len(first) <= 110 and len(expected) == len(got) == 1 and not has_reason:
        lines = [first]
    else:
        lines = [place, *_labelled("expected", expected), *_labelled("got", got)]
    labelled = (*_documents(finding, limit), *more, *_remedies(finding))
    return lines + [f"{label}: {text}" for label, text in labelled]


def _documents(finding: Finding, limit: int) -> Iterator[tuple[str, str]]:
    yield "document", inert("".join(excerpt(finding.text, finding.pointer, limit))) or "(empty)"
    for text in finding.related:
        yield "together with", brief(condensed(text), limit)
    if finding.context is not None:
        yield "context", brief(write(finding.context), limit)


def _remedies(finding: Finding) -> Iterator[tuple[str, str]]:
    for label, text in (
        ("contract", finding.source),
        ("hint", finding.hint),
        ("waived", finding.waiver),
    ):
        if text:
            yield label, brief(text, 1_000)
    yield from _commands(finding)


def answer_and_commands(finding: Finding) -> list[str]:
    """What is a target's own, where the document has been shown for another."""
    got = brief_lines(condensed(finding.got))[0]
    return [f"{label}: {text}" for label, text in (("got", got), *_commands(finding))]


def _commands(finding: Finding) -> Iterator[tuple[str, str]]:
    if finding.reproduce:
        yield "again", inert(finding.reproduce)
    for line in finding.curl.split("\n") if finding.curl else ():
        fits = len(line) <= _LONGEST_CURL
        yield "curl", inert(line) if fits else "too long to show: it is in report.json"


def account(result: Result) -> str:
    """Every finding of a result, as plain text."""
    blocks = []
    for finding in result.findings:
        first = f"{brief(finding.message)} ({_extent([finding])})  [{brief(finding.code)}]"
        blocks.append("\n  ".join((first, *explanation(finding, 2_000, places_line([finding])))))
    return "\n\n".join(blocks)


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
    if coverage.thinned:
        parts.append(f"{counted(coverage.thinned, 'further use')} of definitions swept lightly")
    if coverage.dropped:
        parts.append(f"{counted(coverage.dropped, 'case')} dropped for an uncertain label")
    return "; ".join(parts)
