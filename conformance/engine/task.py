"""What the engine runs: tasks, the phases that they are made of, and batches of them."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cached_property

from msgspec import Struct

from conformance.case import Case, Invariant
from conformance.contracts.contract import Contract
from conformance.engine.commands import Reproducer
from conformance.engine.job import Job
from conformance.engine.recorder import Recorder
from conformance.engine.rule_tally import RuleTally
from conformance.engine.share import SubjectKey
from conformance.engine.sweeps import SharedSweeps
from conformance.engine.waivers.subject import Waiving
from conformance.generate.cases import Generator
from conformance.generate.coverage import CoverageSummary
from conformance.invariants import all_checks
from conformance.invariants.exchange import Exchange
from conformance.invariants.terms import Terms
from conformance.results import Disagreement
from conformance.targets.base import Target


class Stage(IntEnum):
    """Every task of a batch finishes one stage before any begins the next."""

    OWN = auto()
    JOINT = auto()  # it builds on what the batch's other tasks have learnt
    SPARE = auto()  # it takes what is left of the time budget, and may be cut short at no cost


class Phase(Struct, frozen=True):
    """A source of cases, or a script.

    `run` returns cases, which the engine sends to the target and puts to every invariant. A
    script makes its own exchanges, writes to `task.recorder`, and returns None. Either may raise
    `NoVerdictError`, which ends the task.
    """

    name: str
    run: Callable[["Task"], Iterable[Case] | None]
    stage: Stage = Stage.OWN


# The follow-ups that the invariants ask for, on documents that the earlier phases had accepted.
REPEATS = Phase("repeats", lambda task: ())


@dataclass(eq=False)
class Task:
    """One target on one entry point."""

    job: Job
    contract: Contract
    target: Target
    phases: Sequence[Phase]
    command: Reproducer
    # Each gets a result. So does any other for which something is recorded.
    invariants: Sequence[Invariant] = field(
        default_factory=lambda: [
            check.invariant for check in all_checks() if not check.is_on_request
        ]
    )
    observers: list[Callable[[Exchange], None]] = field(default_factory=list)
    sweeps: SharedSweeps | None = None  # of a file of definitions
    suite: str | None = None  # the digest of the published suite whose vectors are its sweep

    def __post_init__(self) -> None:
        self.recorder = Recorder()
        self.rules = RuleTally()
        self.observers.append(self.rules.observe)
        self.terms: Terms | None = None  # once the target has said what it can do
        self.coverage: CoverageSummary | None = None  # once the sweep has been made
        self.deadline: float | None = None  # of its present turn, by `time.monotonic`
        self.was_cut_short = False  # by the time budget. A script sets it, if it stops early
        self.progress: Callable[[int], None] = lambda cases: None
        self.waiving = Waiving()

    def leave_out(self, case: Case, why: str) -> None:
        self.waiving.offer(case)
        self.recorder.left_out[why] += 1

    @property
    def key(self) -> SubjectKey:
        return self.target.name, self.contract.name, self.contract.entry

    @cached_property
    def generator(self) -> Generator:
        return self.generator_for(self.contract)

    def generator_for(self, contract: Contract) -> Generator:
        if self.sweeps:
            return self.sweeps.generator(self.target.name, contract)
        return Generator(contract, self.job.context)

    def sweep(self) -> Iterable[Case]:
        """The generator's sweep, with the cases that the invariants add to it."""
        cases: Iterable[Case] = self.generator.sweep()
        for check in all_checks():
            cases = check.extend(cases, self.contract, self.job.context)
        return cases

    @property
    def is_out_of_time(self) -> bool:
        return self.deadline is not None and time.monotonic() >= self.deadline

    def release(self) -> None:
        """Free all that was kept on the way to its results."""
        vars(self).pop("generator", None)
        self.observers.clear()
        self.__post_init__()


@dataclass(eq=False)
class Batch:
    """Tasks that get their results together, so that a script may record on any of them."""

    tasks: Sequence[Task]
    before: Sequence[Callable[[], None]] = ()
    after: Sequence[Callable[[], None]] = ()  # once the failures of cases have been triaged
    reserve: float = 0.0  # the share of the time budget that is kept for `after`
    disagreements: list[Disagreement] = field(default_factory=list)
