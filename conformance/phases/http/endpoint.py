"""The cases that suit a deployed endpoint, which has one context and may take every entry point."""

from collections.abc import Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from conformance.case import Case
from conformance.engine.task import REPEATS, Phase, Task
from conformance.generate.labels import relabelled
from conformance.schema.verdict import Expect


def for_an_endpoint(phases: Iterable[Phase]) -> list[Phase]:
    return [
        each if each is REPEATS else replace(each, run=partial(_suited, each)) for each in phases
    ]


def suits_another_entry(task: Task, case: Case) -> bool:
    """One URL may take every entry point of a contract, and then cannot tell which is meant."""
    contract = task.contract
    return any(
        entry.oracle.label(case.text).expect is not Expect.REJECT
        for entry in task.job.contracts
        if entry.name == contract.name and entry.entry != contract.entry
    )


def _suited(phase: Phase, task: Task) -> Iterator[Case]:
    context = task.job.context
    for case in phase.run(task) or ():
        # A recorded case was fitted to a context that the deployment need not share.
        if context is not None and case.is_recorded and case.expect is Expect.ACCEPT:
            case = relabelled(task.contract, replace(case, context=context), case.text)
        if not (case.expect is Expect.REJECT and suits_another_entry(task, case)):
            yield case
        elif task.job.selects(case.id):
            task.recorder.left_out["another entry point allows them at the same URL"] += 1
