"""What a run finds, and the events through which reports learn of it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol, TypeAlias

from conformance.case import Invariant
from conformance.document.values import Json
from conformance.errors import ExitStatus
from conformance.generate.coverage import CoverageSummary
from conformance.targets.base import Identity


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    WAIVED = "waived"
    NOT_APPLICABLE = "not-applicable"
    NOT_CHECKED = "not-checked"
    PARTIAL = "partial"
    ERROR = "error"


JUDGED = (Status.PASS, Status.PARTIAL, Status.FAIL, Status.WAIVED)


@dataclass(frozen=True)
class Finding:
    """One root cause, shown by its smallest document."""

    id: str  # of the case shown
    text: str
    message: str  # "a trailing newline is accepted"
    pointer: str
    value: str | None  # the JSON text at `pointer`, where there is one
    expected: str
    got: str
    hint: str
    reproduce: str
    places: tuple[str, ...]
    cases: int
    context: Json = None
    source: str | None = None  # the sentence of the contract that is broken
    related: tuple[str, ...] = ()  # the other documents that it takes to show it
    curl: str | None = None  # the request as a shell command, for an HTTP target
    waiver: str | None = None  # why it does not fail the run
    failing: tuple[str, ...] = ()  # of a live server: the ids of its cases, but for random ones


@dataclass(frozen=True)
class Result:
    target: str
    contract: str
    entry: str
    invariant: Invariant
    status: Status
    cases: int
    findings: tuple[Finding, ...] = ()
    reason: str = ""  # what was not checked, and why
    unanswered: int = 0


@dataclass(frozen=True)
class Subject:
    """One target on one entry point of one contract."""

    target: str
    contract: str
    entry: str
    identity: Identity | None = None
    notes: tuple[str, ...] = ()  # inferred roles, stand-ins, warnings, dropped cases
    coverage: CoverageSummary | None = None


@dataclass(frozen=True)
class Side:
    answer: str  # "accepted", or a canonical text
    targets: tuple[str, ...]


@dataclass(frozen=True)
class Witness:
    """A document that got several answers."""

    id: str
    text: str
    pointer: str
    sides: tuple[Side, ...]
    reproduce: str


@dataclass(frozen=True)
class Disagreement:
    """One cause of differing answers. It fails nothing."""

    contract: str
    entry: str
    message: str
    hint: str
    cases: int
    witnesses: tuple[Witness, ...]


@dataclass(frozen=True)
class StaleWaiver:
    """Its cases ran and passed, so it could only hide their failing again."""

    contract: str
    invariant: Invariant
    message: str


@dataclass
class Run:
    seed: int
    results: list[Result] = field(default_factory=list)
    subjects: list[Subject] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each alone leaves the run with no verdict
    complete: bool = True
    disagreements: list[Disagreement] = field(default_factory=list)
    stale_waivers: list[StaleWaiver] = field(default_factory=list)

    @property
    def exit_status(self) -> ExitStatus:
        statuses = {result.status for result in self.results}
        if Status.FAIL in statuses or self.stale_waivers:
            return ExitStatus.VIOLATION
        checked = statuses & {Status.PASS, Status.PARTIAL, Status.WAIVED}
        unanswered = any(result.unanswered for result in self.results)
        if Status.ERROR in statuses or unanswered or self.problems:
            return ExitStatus.NO_VERDICT
        return ExitStatus.HOLDS if checked and self.complete else ExitStatus.NO_VERDICT


@dataclass(frozen=True)
class Progress:
    target: str
    contract: str
    entry: str
    phase: str
    cases: int


@dataclass(frozen=True)
class Checked:
    subject: Subject
    results: tuple[Result, ...]


@dataclass(frozen=True)
class Finished:
    run: Run


Event: TypeAlias = Progress | Checked | Finished


class Writer(Protocol):
    def __call__(self, event: Event) -> None: ...
