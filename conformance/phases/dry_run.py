"""`--dry-run`: what would be sent, and where."""

from collections.abc import Iterator, Sequence

from conformance.engine.job import Job
from conformance.engine.task import Batch, Task
from conformance.phases.http.actions import REDEMPTION, SURFACE
from conformance.phases.operations.target import OperationTarget
from conformance.reports.text import counted
from conformance.results import Run, Subject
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
    tasks = (task for batch in batches for task in batch.tasks)
    subjects = [Subject(*task.key, notes=tuple(_described(task))) for task in tasks]
    return Run(job.seed, subjects=subjects, problems=["a dry run: nothing was checked"])


def _described(task: Task) -> Iterator[str]:
    target = task.target
    if not (isinstance(target, HttpTarget | OperationTarget) and task.phases):
        yield "not called" if target.is_deployed else "not over HTTP"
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
    yield from (reason for _, reason in task.recorder.gaps)
    if request and task.phases[0].name != REDEMPTION:
        yield curl(target.client, request)
