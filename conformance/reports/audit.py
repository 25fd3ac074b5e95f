"""An audit as JSON, and for the terminal."""

from collections.abc import Iterator

from msgspec.structs import asdict

from conformance.audit.finding import AuditFinding, listed
from conformance.audit.run import Audit
from conformance.document.values import Json
from conformance.reports.console import styled
from conformance.reports.text import brief, counted, inert

FORMAT = 1
_INDENT = " " * 6
_NOTES_SHOWN = 20


def as_json(audit: Audit) -> Json:
    return {
        "format": FORMAT,
        "contract": audit.contract,
        "findings": list(map(_item, audit.findings)),
        "undecided": list(map(_item, audit.undecided)),
        "notes": list(map(_item, audit.notes)),
        "stale": list(map(asdict, audit.stale)),
    }


def _item(finding: AuditFinding) -> Json:
    evidence = finding.evidence
    optional = {
        "reason": finding.reason,
        "sample": finding.sample,
        "capacity": finding.capacity,
        "entry": evidence.contract.entry if evidence else None,
        "context": evidence.context if evidence else None,
    }
    return {
        "invariant": finding.invariant.value,
        "check": finding.check,
        "pointer": finding.pointer,
        "message": finding.message,
        "witness": finding.witness,
        "acknowledged": finding.reason is not None,
        "places": list(finding.places),
        **{key: value for key, value in optional.items() if value is not None},
    }


def as_lines(audit: Audit, *, every_note: bool) -> Iterator[str]:
    """What fails the audit comes last, where a terminal leaves it in sight."""
    shown = audit.notes if every_note else audit.notes[:_NOTES_SHOWN]
    for note in shown:
        yield f"{_heading('note', None, note)}  {brief(note.message)}"
    if hidden := len(audit.notes) - len(shown):
        yield f"{_INDENT}and {counted(hidden, 'more note')}: --notes lists them all"
    for finding in (*audit.findings, *audit.undecided):
        if finding.reason is not None:
            yield from _block("known", "green", finding)
    for each in audit.stale:
        named = inert(f"{each.check or 'any check'}  {each.pointer}")
        yield f"\n{styled('stale', 'yellow', bold=True)} {named}"
        yield f"{_INDENT}the manifest acknowledges this, but there is no such finding: remove it"
    for label, colour, items in (
        ("OPEN", "yellow", audit.undecided),
        ("FAIL", "red", audit.findings),
    ):
        for finding in items:
            if finding.reason is None:
                yield from _block(label, colour, finding)
    yield "\n" + _summary(audit)


def _heading(label: str, colour: str | None, finding: AuditFinding) -> str:
    title = styled(label.ljust(5), colour, bold=colour is not None)
    return f"{title} {inert(finding.check)}  {brief(finding.pointer)}"


def _block(label: str, colour: str, finding: AuditFinding) -> Iterator[str]:
    yield "\n" + _heading(label, colour, finding)
    yield _INDENT + brief(finding.message, 800)
    places = [place or "the root" for place in finding.places]
    details = {
        "at": listed(places) if places else None,
        "value": finding.sample if finding.sample != finding.witness else None,
        "witness": finding.witness,
        "reason": finding.reason,
    }
    for name, text in details.items():
        if text is not None:
            yield f"{_INDENT}{name}: {brief(text)}"


def _summary(audit: Audit) -> str:
    known = sum(finding.reason is not None for finding in audit.findings)
    parts = [
        counted(len(audit.findings), "finding") + (f" ({known} acknowledged)" if known else "")
    ]
    if audit.undecided:
        parts.append(f"{len(audit.undecided):,} undecided")
    if audit.stale:
        parts.append(counted(len(audit.stale), "stale acknowledgement"))
    return f"{inert(audit.contract)}: {', '.join(parts)}, {counted(len(audit.notes), 'note')}"
