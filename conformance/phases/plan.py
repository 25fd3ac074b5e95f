"""From a job to its batches of tasks."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from conformance.clusters import by_key
from conformance.contracts.contract import Contract
from conformance.contracts.modules import import_named
from conformance.engine.commands import Reproducer
from conformance.engine.job import Job, Pair
from conformance.engine.run import run
from conformance.engine.sweeps import SharedSweeps
from conformance.engine.task import Batch, Task
from conformance.errors import InputError
from conformance.phases.documents import usual_phases, with_feedback
from conformance.results import Run, Writer
from conformance.targets.base import Target
from conformance.targets.channel import Server


def execute(job: Job, writers: Sequence[Writer] = ()) -> Run:
    return run(job, plan(job), writers)


def plan(job: Job) -> list[Batch]:
    """Nothing is sent to a target yet. Raises `InputError`."""
    if job.config.openapi:
        from conformance.phases.api.plan import plan_api

        return [plan_api(job)]
    if job.config.is_of_a_service:
        from conformance.phases.http.plans import plan_service

        return plan_service(job)
    live = [pair for pair in job.pairs if _has_own_phases(*pair)]
    plain = [pair for pair in job.pairs if not _has_own_phases(*pair)]
    by_entry = (list(pairs) for _, pairs in groupby(plain, lambda pair: id(pair[0])))
    batches = [_entry_batch(job, pairs) for pairs in sorted(by_entry, key=_parts_first)]
    _share_definitions(job, batches)
    return [*batches, *_own_batches(job, live)]


def _parts_first(pairs: list[Pair]) -> tuple[int, int]:
    """A definition comes after those that it uses, so that each is swept in full on its own."""
    contract = pairs[0][0]
    return (1, len(contract.schema.root.reachable())) if contract.is_definition else (0, 0)


def _share_definitions(job: Job, batches: list[Batch]) -> None:
    # An id that is asked for may be one that a light sweep lacks. A whole invariant names none.
    if any(wanted.rpartition(":")[2] != "*" or wanted.count(":") > 1 for wanted in job.config.only):
        return
    sweeps = SharedSweeps(job.context, many_targets=len(job.config.target) > 1)
    for task in (task for batch in batches for task in batch.tasks):
        task.sweeps = sweeps if task.contract.is_definition else None


def can_be_shared(job: Job) -> bool:
    """Checks that build on each other's answers, as a live service's do, take one process."""
    is_live = job.config.is_of_a_service or any(isinstance(each, Server) for _, each in job.pairs)
    return not (is_live or job.config.interop or job.newer)


def _has_own_phases(contract: Contract, target: Target) -> bool:
    return bool(contract.phases) and isinstance(target, Server)


def _entry_batch(job: Job, pairs: list[Pair]) -> Batch:
    """The targets of one entry point."""
    batch = Batch([_task(job, contract, target) for contract, target in pairs])
    if pairs[1:]:
        from conformance.engine.comparison import Disagreements

        comparison = Disagreements(pairs[0][0], job)
        for task in batch.tasks:
            task.observers.append(comparison.observer(task.target.name))
        batch.after = [lambda: batch.disagreements.extend(comparison.finish())]
    if job.config.interop:
        from conformance.phases.interop import add_interop

        add_interop(batch)
    if job.newer:
        from conformance.phases.newer import add_newer

        for task in batch.tasks:
            add_newer(task)
    return batch


def _task(job: Job, contract: Contract, target: Target) -> Task:
    if job.config.suite:
        from conformance.published.tasks import suite_task

        task = suite_task(job, contract, target)
    else:
        phases = usual_phases(job)
        if not target.is_deployed:  # for a deployment, the budget is a ceiling on its load
            phases = with_feedback(phases, job)
        task = Task(job, contract, target, phases, Reproducer.of(job, contract.spec, target.name))
    if target.is_deployed:
        from conformance.phases.http.endpoint import for_an_endpoint

        task.phases = for_an_endpoint(task.phases)
    return task


def _own_batches(job: Job, pairs: list[Pair]) -> Iterator[Batch]:
    """Those that the manifests name, for servers that are spoken to as their clients do."""
    for own in by_key(pairs, lambda pair: pair[0].name):
        entries = list(dict.fromkeys(contract for contract, _ in own))
        servers = list({target.name: target for _, target in own}.values())
        for name in entries[0].phases:
            module = import_named(name, entries[0].folder, "module of phases")
            if not callable(getattr(module, "plan", None)):
                raise InputError(f"the module of phases {name} has no function `plan`")
            yield module.plan(job, entries, servers)
