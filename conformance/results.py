"""What a run finds, and the events through which reports learn of it."""

from enum import StrEnum
from typing import Protocol, TypeAlias

from msgspec import Struct, field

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


class Finding(Struct, frozen=True):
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


class Result(Struct, frozen=True):
    target: str
    contract: str
    entry: str
    invariant: Invariant
    status: Status
    cases: int
    findings: tuple[Finding, ...] = ()
    reason: str = ""  # what was not checked, and why
    unanswered: int = 0


class Subject(Struct, frozen=True):
    """One target on one entry point of one contract."""

    target: str
    contract: str
    entry: str
    identity: Identity | None = None
    notes: tuple[str, ...] = ()  # inferred roles, stand-ins, warnings, dropped cases
    coverage: CoverageSummary | None = None


class Side(Struct, frozen=True):
    answer: str  # "accepted", or a canonical text
    targets: tuple[str, ...]


class Witness(Struct, frozen=True):
    """A document that got several answers."""

    id: str
    text: str
    pointer: str
    sides: tuple[Side, ...]
    reproduce: str


class Disagreement(Struct, frozen=True):
    """One cause of differing answers. It fails nothing."""

    contract: str
    entry: str
    message: str
    hint: str
    cases: int
    witnesses: tuple[Witness, ...]


class StaleWaiver(Struct, frozen=True):
    """Its cases ran and passed, so it could only hide their failing again."""

    contract: str
    invariant: Invariant
    message: str


class Run(Struct):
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


class Progress(Struct, frozen=True):
    target: str
    contract: str
    entry: str
    phase: str
    cases: int


class Checked(Struct, frozen=True):
    subject: Subject
    results: tuple[Result, ...]


class Finished(Struct, frozen=True):
    run: Run


Event: TypeAlias = Progress | Checked | Finished


class Writer(Protocol):
    def __call__(self, event: Event) -> None: ...
