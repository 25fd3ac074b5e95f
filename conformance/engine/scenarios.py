"""The failures of scenarios as findings. They are grouped, waived and recorded as any others."""

from collections.abc import Hashable, Iterator

import msgspec
from msgspec.structs import replace

from conformance.case import Case, Invariant, Mistake
from conformance.clusters import by_key
from conformance.contracts.contract import Contract
from conformance.corpus.entry import entry_of
from conformance.engine.task import Task
from conformance.engine.waivers.subject import Waiving
from conformance.errors import InputError
from conformance.invariants import added_checks
from conformance.invariants.check import Failure, observed
from conformance.invariants.exchange import Exchange
from conformance.invariants.terms import Terms
from conformance.results import Finding
from conformance.scenario import SEQUENCE
from conformance.schema.load import schema_from
from conformance.schema.verdict import Expect
from conformance.targets.base import Identity, Reply
from conformance.triage.group import Group

_MOST_PLACES = 200
_STEP = Mistake("step", "a step of a scenario", "")


def findings_of_scenarios(task: Task, waiving: Waiving) -> Iterator[tuple[Invariant, Finding]]:
    alike = (sorted(each, key=_effort) for each in by_key(task.recorder.scenarios(), _cause))
    groups = (Group(each[0].invariant, each[0].diagnosis, each) for each in alike)
    for part in waiving.parts(groups):
        failures = part.group.failures
        if task.job.config.record:
            _record(task, failures[0])
        yield part.group.invariant, waiving.show(part, _finding(task, failures))


def judged_by_plugins(task: Task, text: str, reply: Reply) -> list[Failure]:
    """One step of a scenario, as the invariants of other packages see it."""
    if not (checks := added_checks()):
        return []
    terms = task.terms or Terms(task.contract, Identity(task.target.name))
    case = Case("", text, Expect.EITHER, Invariant.TRANSPORT, _STEP)
    task.recorder.cases.update(check.invariant for check in checks)
    remarks = (each for check in checks for each in check.judge(Exchange(terms, case, reply)))
    return [
        observed(each.invariant, each.diagnosis, each.expected, each.got)
        for each in remarks
        if isinstance(each, Failure)
    ]


def _cause(failure: Failure) -> Hashable:
    assert failure.scenario
    diagnosis = failure.diagnosis
    named = diagnosis.name, diagnosis.code
    # Between transports the other target is only a witness, and any will do.
    other = None if failure.invariant is Invariant.TRANSPORT else failure.scenario.other_target
    return failure.invariant, named, failure.roots, other


def _effort(failure: Failure) -> tuple[bool, bool, int]:
    """Least for the one that is the easiest to show again."""
    scenario = failure.scenario
    assert scenario
    return not scenario.only, failure.case.is_random, len(scenario.curl or "")


def _finding(task: Task, failures: list[Failure]) -> Finding:
    failure, command = failures[0], task.command
    scenario, diagnosis = failure.scenario, failure.diagnosis
    assert scenario
    if other := scenario.other_target:
        command = command.of(task.job, task.contract.spec, other, task.target.name)
    # A random case has another id and place under another seed.
    steady = [each for each in failures if not each.case.is_random]
    return Finding(
        id=failure.case.id,
        text=failure.case.text,
        message=diagnosis.message,
        pointer=failure.pointer,
        value=scenario.value,
        expected=failure.expected,
        got=failure.got,
        hint=diagnosis.hint,
        reproduce=command.for_cases(scenario.only),
        places=tuple(sorted({each.place for each in steady} - {""})[:_MOST_PLACES]),
        cases=sum(1 + each.more for each in failures),
        source=failure.source,
        code=diagnosis.code,
        roots=failure.roots or (diagnosis.name,),
        related=scenario.related,
        curl=scenario.curl,
        failing=tuple(dict.fromkeys(each.case.id for each in steady)),
    )


def _record(task: Task, failure: Failure) -> None:
    assert failure.scenario and task.job.corpus
    if failure.scenario.steps is None:
        return
    schema = schema_from(True)
    schema.entry = SEQUENCE
    case = replace(failure.case, text=msgspec.json.encode(failure.scenario.steps).decode())
    try:
        task.job.corpus.add(
            entry_of(case, Contract(task.contract.name, "", schema), failure.invariant)
        )
    except InputError as error:  # the finding is worth more than its record
        task.recorder.problem(str(error))
