"""What is found about a service outside the sweep, kept once for each cause."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Invariant
from conformance.results import Finding, Result, Status
from conformance.targets.http.client import Client
from conformance.targets.http.curl import curl
from conformance.targets.http.wire import Call

_PLACES = 200


class Flaw(Struct, frozen=True):
    invariant: Invariant
    name: str  # alike for one cause
    message: str
    expected: str
    got: str
    hint: str
    pointer: str = ""
    place: str = ""
    value: str | None = None
    text: str | None = None  # the document to show, if it is not the request's body
    source: str | None = None


@dataclass
class _Entry:
    flaw: Flaw
    call: Call
    cases: int = 0
    places: set[str] = field(default_factory=set)


class Ledger:
    def __init__(self, client: Client) -> None:
        self.cases: Counter[Invariant] = Counter()
        self.gaps: dict[str, Invariant] = {}  # what keeps an invariant from a full pass
        self.notes: dict[str, None] = {}
        self.silences: Counter[str] = Counter()  # why requests went unanswered
        self._client = client
        self._entries: dict[tuple[Invariant, str], _Entry] = {}

    def add(self, flaw: Flaw, call: Call) -> None:
        entry = self._entries.setdefault((flaw.invariant, flaw.name), _Entry(flaw, call))
        if _size(call) < _size(entry.call):
            entry.flaw, entry.call = flaw, call
        entry.cases += 1
        if flaw.place and len(entry.places) < _PLACES:
            entry.places.add(flaw.place)

    def forget_flaws(self) -> None:
        self._entries.clear()

    def merged(
        self, results: Sequence[Result], blank: Result, origin: str, again: Callable[[str], str]
    ) -> tuple[Result, ...]:
        """`results` with all this added. `blank` is the row of an invariant that they lack."""
        rows = {result.invariant: result for result in results}
        touched = {*self.cases, *self.gaps.values(), *(key[0] for key in self._entries)}
        for invariant in touched | {blank.invariant}:
            row = rows.get(invariant, replace(blank, invariant=invariant))
            rows[invariant] = self._added(row, tuple(self._findings(invariant, origin, again)))
        return tuple(rows[invariant] for invariant in Invariant if invariant in rows)

    def _added(self, row: Result, findings: tuple[Finding, ...]) -> Result:
        cases = self.cases[row.invariant]
        status, reasons = row.status, [row.reason]
        if cases and status in (Status.NOT_APPLICABLE, Status.NOT_CHECKED):
            # What its requests need and lack stays unchecked, whatever its responses show.
            is_open = status is Status.NOT_CHECKED and row.reason
            status, reasons = (Status.PARTIAL, reasons) if is_open else (Status.PASS, [])
        gaps = [gap for gap, invariant in self.gaps.items() if invariant is row.invariant]
        if gaps and status is Status.PASS:
            status = Status.PARTIAL
        return replace(
            row,
            status=Status.FAIL if findings else status,
            cases=row.cases + cases,
            findings=(*row.findings, *findings),
            reason="; ".join(filter(None, reasons + gaps)),
        )

    def _findings(
        self, invariant: Invariant, origin: str, again: Callable[[str], str]
    ) -> Iterator[Finding]:
        for entry in self._entries.values():
            flaw, call = entry.flaw, entry.call
            if flaw.invariant is invariant:
                name = f"{invariant}:{origin}:{flaw.name}"
                line = f"{call.method} {call.path}?{call.query}".removesuffix("?")
                body = line if call.body is None else call.body.decode(errors="replace")
                yield Finding(
                    id=name,
                    text=body if flaw.text is None else flaw.text,
                    message=flaw.message,
                    pointer=flaw.pointer,
                    value=flaw.value,
                    expected=flaw.expected,
                    got=flaw.got,
                    hint=flaw.hint,
                    reproduce=again(name),
                    places=tuple(sorted(entry.places)),
                    cases=entry.cases,
                    source=flaw.source,
                    curl=curl(self._client, call),
                )


def crashed(summary: str, detail: str) -> Flaw:
    hint = "Answer every request, however malformed: turn this error into a refusal, or avoid it."
    got = f"{summary}\n{detail}".strip()
    name = "-".join(summary.lower().split()[:2])
    return Flaw(
        Invariant.ROBUSTNESS, name, f"the target crashes: {summary}", "an answer", got, hint
    )


def _size(call: Call) -> int:
    return len(call.path) + len(call.query) + len(call.body or b"") + len(repr(call.headers))
