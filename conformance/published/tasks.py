"""A run of a published suite: its vectors take the place of every other source of cases."""

from collections.abc import Iterable
from itertools import product
from typing import cast

from conformance.case import Case, Invariant
from conformance.config import Config
from conformance.contracts.contract import Contract
from conformance.document.canonical import NAMED_PROFILES
from conformance.engine.commands import Reproducer
from conformance.engine.job import Job
from conformance.engine.task import REPEATS, Phase, Stage, Task
from conformance.errors import InputError
from conformance.limits import flag
from conformance.published.load import Published, load_suite
from conformance.results import Remedy
from conformance.targets.answers import Answers
from conformance.targets.base import Target

_FOR_A_CONTRACT = ("corpus", "context", "set", "role", "ref", "openapi", "url")
_UNSTABLE = "that its own canonical form is stable needs a target that is running"
_UNKNOWN_TEXTS = "the suite has no canonical text for a value that --tolerate lets a target change"


def contracts_of(config: Config) -> list[Contract]:
    assert config.suite
    given = ["CONTRACT"] if config.contracts else []
    for name in (*given, *(flag(name) for name in _FOR_A_CONTRACT if getattr(config, name))):
        raise InputError(f"a suite runs as it was published, so --suite takes no {name}")
    return load_suite(config.suite, config.entry)


def pose_questions(contracts: Iterable[Contract], targets: Iterable[Target]) -> None:
    """A file of answers has only ids, so it must be told what each vector asked."""
    for contract, target in product(contracts, targets):
        if isinstance(contract, Published) and isinstance(target, Answers):
            target.were_to(contract.entry, contract.vectors)


class SuiteTask(Task):
    def sweep(self) -> Iterable[Case]:
        return cast(Published, self.contract).cases


def suite_task(job: Job, contract: Contract, target: Target) -> Task:
    phases = [
        Phase("gaps", _record_gaps, Stage.JOINT),
        Phase("vectors", lambda task: task.sweep()),
        REPEATS,
    ]
    command = Reproducer.of(job, contract.spec, target.name)
    return SuiteTask(job, contract, target, phases, command, suite=cast(Published, contract).digest)


def _record_gaps(task: Task) -> None:
    for gap in cast(Published, task.contract).gaps:
        task.recorder.gap(*gap)
    if not (task.terms and task.terms.can("canonical")):
        return
    form = task.terms.canonical_form
    if form.function and task.job.tolerate:
        task.recorder.gap(_UNKNOWN_TEXTS, Invariant.CANONICAL)
    is_exact = form.function or form.profile in NAMED_PROFILES
    if isinstance(task.target, Answers) and not is_exact:
        task.recorder.gap(_UNSTABLE, Invariant.CANONICAL, Remedy.RUN_TARGET)
