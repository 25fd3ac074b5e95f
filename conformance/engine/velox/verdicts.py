"""What the examination of a live server shows of each invariant, and what it cannot."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from conformance.builtin.velox.live import causes
from conformance.builtin.velox.live.examination import Examination
from conformance.builtin.velox.live.record import Group, Record
from conformance.case import Invariant
from conformance.contracts.contract import Contract
from conformance.engine.settings import Settings
from conformance.reports.text import counted
from conformance.results import Checked, Finding, Result, Status, Subject
from conformance.targets.channel import Server
from conformance.triage.present import Reproducer

_UNSEEN = {
    Invariant.VALIDATION: (
        Status.NOT_CHECKED,
        "a live server gives no verdict on a document; a cmd: or python: target does",
    ),
    Invariant.IDENTIFIERS: (Status.NOT_APPLICABLE, "the contract has no identifier"),
    Invariant.DECIMALS: (Status.NOT_APPLICABLE, "the contract has no string decimal"),
    Invariant.CANONICAL: (Status.NOT_CHECKED, "a live server writes no document back"),
    Invariant.VERSIONING: (Status.NOT_APPLICABLE, "the contract has one version"),
}
_SOME_REPLIES = "only the replies that were seen are judged: no error code can be called forth"
_NO_METHOD = (
    "no method that exists was called, so no result was seen, and -32601 counts as the refusal of "
    "an invalid message; --safe-method NAME checks both"
)
_NOT_COMPARED = "no other transport was compared with this one; repeat --target for that"
_NEEDS_HISTORY = "This was not seen alone: it may depend on the other messages, or on chance."
_RELATED = 3


class Verdicts(Struct, frozen=True):
    contract: Contract
    settings: Settings
    notes: tuple[str, ...]

    def of_absent(self, server: Server) -> Checked:
        reason = "the server did not answer"
        results = (self._result(server, each, Status.ERROR, reason) for each in Invariant)
        return Checked(self._subject(server, ()), tuple(results))

    def of(
        self, examination: Examination, all_: Sequence[Examination], *, interrupted: bool
    ) -> Checked:
        server, record = examination.server, examination.record
        gaps = [f"{counted(n, 'case')} not judged: {why}" for why, n in record.unjudged.items()]
        gaps += ["the run was cut short"] if interrupted else []
        results = (
            self._result(server, invariant, *_UNSEEN[invariant])
            if invariant in _UNSEEN
            else self._judged(server, record, invariant, gaps)
            for invariant in Invariant
        )
        is_compared = any(other.server.transport != server.transport for other in all_)
        notes = (*self.notes, *self._notes(record, is_compared))
        return Checked(self._subject(server, notes), tuple(results))

    def _notes(self, record: Record, is_compared: bool) -> Iterator[str]:
        if not self.settings.options.safe_method:
            yield _NO_METHOD
        if not is_compared:
            yield _NOT_COMPARED
        if record.uncompared:
            yield f"{counted(record.uncompared, 'case')} not compared: the reply varies by itself"
        for why, count in record.left_out.items():
            yield f"{counted(count, 'case')} left out: {why}"

    def _subject(self, server: Server, notes: tuple[str, ...]) -> Subject:
        return Subject(server.name, self.contract.name, self.contract.entry, None, notes)

    def _result(self, server: Server, invariant: Invariant, status: Status, reason: str) -> Result:
        contract = self.contract
        return Result(server.name, contract.name, contract.entry, invariant, status, 0, (), reason)

    def _judged(
        self, server: Server, record: Record, invariant: Invariant, gaps: list[str]
    ) -> Result:
        groups = [g for g in record.groups.values() if g.fault.cause.invariant is invariant]
        findings = tuple(self._finding(server, group) for group in groups)
        cases = record.cases
        if invariant is Invariant.RULES:
            cases, gaps = record.replies, [_SOME_REPLIES]
        cases = max([cases, *(finding.cases for finding in findings)])
        status = Status.FAIL if findings else Status.PARTIAL if gaps else Status.PASS
        if not cases:
            status, gaps = Status.NOT_CHECKED, gaps or ["no case was selected"]
        result = self._result(server, invariant, status, "; ".join(gaps))
        return replace(result, cases=cases, findings=findings)

    def _finding(self, server: Server, group: Group) -> Finding:
        fault = group.fault
        cause, probe = fault.cause, fault.probe
        settings = replace(self.settings, only=group.shown_by or self.settings.only)
        if group.other_target:
            settings = replace(settings, flags=("--target", server.name, *settings.flags))
        reproducer = Reproducer(self.contract.spec, group.other_target or server.name, settings)
        others = (message.text for message in probe.messages if message is not fault.message)
        hints = [cause.hint]
        hints += [server.framing] if cause is causes.GARBLED else []
        hints += [] if group.shown_by else [_NEEDS_HISTORY]
        return Finding(
            id=probe.id,
            text=fault.message.text,
            message=cause.message,
            pointer=probe.pointer,
            value=None,
            expected=cause.expected,
            got=fault.got.strip(),
            hint=" ".join(hints),
            reproduce=reproducer.command(probe.id if len(group.shown_by) == 1 else None),
            places=tuple(group.places),
            cases=group.cases,
            failing=tuple(group.failing),
            source=cause.source,
            related=tuple(others)[:_RELATED],
        )
