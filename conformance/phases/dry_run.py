"""`--dry-run`: what would be sent, and where."""

from collections.abc import Iterator, Sequence

from conformance.engine.job import Job
from conformance.engine.task import Batch, Task
from conformance.phases.api.target import OperationTarget
from conformance.phases.http.actions import REDEMPTION, SURFACE
from conformance.reports.text import counted
from conformance.results import Run, Subject
from conformance.targets.api.writes import NEEDS_FLAG
from conformance.targets.http.curl import curl
from conformance.targets.http.target import HttpTarget

_WHAT = {
    "corpus": "the corpus",
    "probes": "a valid request, and what it needs",
    "schemathesis": "the cases of schemathesis",
    SURFACE: "one GET",
    REDEMPTION: "invalid redemptions, then four valid ones of the cheapest action",
}


def dry_run(job: Job, batches: Sequence[Batch]) -> Run:
    """A run with no results. The notes of each subject say what it would get."""
    tasks = [task for batch in batches for task in batch.tasks]
    subjects = [Subject(*task.key, notes=tuple(_described(task))) for task in tasks]
    changed = dict.fromkeys(task.contract.name for task in tasks if _may_change(task))
    problems = ["a dry run: nothing was checked"]
    return Run(job.seed, subjects=subjects, problems=problems, changed=list(changed))


def _needs_the_flag(task: Task) -> bool:
    target = task.target
    if not (isinstance(target, OperationTarget) and task.phases):
        return False
    return target.scripts.driver.guard.writes.needs_the_flag(target.operation)


def _may_change(task: Task) -> bool:
    target = task.target
    is_allowed = isinstance(target, OperationTarget) and target.is_allowed_to_write
    return is_allowed and _needs_the_flag(task)


def _described(task: Task) -> Iterator[str]:
    target = task.target
    if not (isinstance(target, HttpTarget | OperationTarget) and task.phases):
        yield "not called" if target.is_deployed else "not over HTTP"
        return
    if _needs_the_flag(task) and not _may_change(task):
        yield f"not checked: {NEEDS_FLAG}"
        return
    is_operation = isinstance(target, OperationTarget)
    entry, parts = task.contract.entry, []
    request = target.template(entry) if isinstance(target, HttpTarget) else target.sample_request()
    for phase in task.phases:
        if phase.name == "sweep":
            count = 0
            for case in task.generator.sweep():
                count += task.job.selects(case.id)
                if request and request.body is None and not is_operation:
                    request = request.with_text(case.text)
            parts.append(f"{counted(count, 'case')} of the sweep")
        elif phase.name == "random":
            parts.append(f"{task.job.config.examples:,} random ones")
        else:
            parts.append(_WHAT.get(phase.name, phase.name))
    rate = target.client.pace.rate
    yield ", ".join(parts) + (f"; at most {rate:g} a second" if rate else "")
    if _may_change(task):
        yield "it changes what this run has not made, as --allow-write permits"
    yield from (reason for _, reason in task.recorder.gaps)
    if request and task.phases[0].name != REDEMPTION:
        yield curl(target.client, request)
