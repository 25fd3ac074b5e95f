"""From what a task has recorded to its findings, and to the corpus."""

from collections.abc import Hashable

from msgspec.structs import replace

from conformance.case import Case
from conformance.clusters import by_key
from conformance.engine.recorder import Scripted
from conformance.engine.replay import Retrial
from conformance.engine.task import Task
from conformance.engine.waivers.subject import Waiving
from conformance.errors import InputError
from conformance.invariants.check import Failure, Symptom, Unjudged
from conformance.reports.text import counted
from conformance.results import Finding
from conformance.triage.group import Group, grouped, with_its_like
from conformance.triage.history import history_of
from conformance.triage.merge import merge
from conformance.triage.present import confirmed, present

_MOST_CRASH_FINDINGS = 4  # for one status
_MAY_WANT_DATA = " If the endpoint wants a real value there, give one with --set or --context."


def triage(
    task: Task, waiving: Waiving, retrial: Retrial | None, control: Case | None, *, whole: bool
) -> None:
    """The findings of the task's cases. `control` is a valid document, to record beside them."""
    recorder, share = task.recorder, task.job.share
    assert task.terms
    groups = merge(recorder, task.terms, retrial, whole=whole)
    if task.target.is_deployed:
        groups = [part for group in groups for part in _crashes_apart(group)]
    findings, disputed = [], 0
    for part in waiving.parts(groups):
        group = part.group
        if not share.is_whole and waiving.may_explain(part):
            reason = "only the merge can tell whether a waiver covers them"
            recorder.unjudged[Unjudged(group.invariant, reason)] += group.cases
        elif finding := _finding(task, group, retrial, control):
            findings.append((group.invariant, waiving.show(part, finding)))
        else:
            disputed += group.cases
            reason = "two validators disagree on the expected answer"
            recorder.unjudged[Unjudged(group.invariant, reason)] += group.cases
    if disputed:
        recorder.note(
            f"{counted(disputed, 'failing case')} not reported: "
            "a second validator does not agree with the expected answer"
        )
    if retrial and share.is_merged_offline:
        _ask_for_the_merge(task, retrial)
    recorder.findings += findings


def finding_of_script(task: Task, alike: Scripted) -> Finding:
    failure, command = alike.shown, task.command
    script, diagnosis = failure.script, failure.cause
    assert script
    if script.other_target:
        command = command.of(task.job, task.contract.spec, script.other_target, task.target.name)
    return Finding(
        id=failure.case.id,
        text=failure.case.text,
        message=diagnosis.message,
        pointer=failure.pointer,
        value=script.value,
        expected=failure.expected,
        got=failure.got,
        hint=diagnosis.hint,
        reproduce=command.for_cases(script.only),
        places=tuple(sorted(alike.places)),
        cases=alike.cases,
        source=failure.source,
        code=diagnosis.code,
        roots=(diagnosis.name,),
        related=script.related,
        curl=script.curl,
        failing=tuple(alike.ids),
    )


def _finding(
    task: Task, group: Group, retrial: Retrial | None, control: Case | None
) -> Finding | None:
    contract, corpus = task.contract, task.job.corpus
    assert task.terms
    failure = confirmed(group.failures, contract)
    if failure is None:
        return None
    alone = retrial.fails_alone(failure) if retrial else None
    if retrial and alone:
        failure = confirmed([retrial.shrunk(failure)], contract) or failure
    is_new = not any(each.origin.is_recorded for each in group.failures)
    if corpus and task.job.config.record and is_new:
        earlier = _history(task, failure, retrial) if retrial and alone is False else []
        try:
            corpus.record(contract, group.invariant, failure, control, earlier)
        except InputError as error:  # the finding is worth more than its record
            task.recorder.problem(str(error))
    finding = present(group, failure, task.terms, task.command, alone=alone is not False)
    may_want_data = task.target.is_deployed and group.failures[0].symptom is Symptom.REFUSED
    return replace(
        finding,
        curl=task.target.curl(contract.entry, finding.text),
        hint=finding.hint + _MAY_WANT_DATA * may_want_data,
    )


def _history(task: Task, failure: Failure, retrial: Retrial) -> list[Case]:
    earlier = history_of(failure, task.recorder.accepted.cases, retrial)
    if not earlier:
        task.recorder.note(
            f"the record of {failure.origin.id} may pass on replay: "
            "no few earlier documents make it fail again"
        )
    return earlier


def _ask_for_the_merge(task: Task, retrial: Retrial) -> None:
    """The merge has no target, and may show a finding by the plainest failure of any kind."""

    def kind(failure: Failure) -> Hashable:
        return failure.invariant, failure.symptom, failure.cause.name, failure.origin.is_random

    for alike in by_key(task.recorder.failures(), kind):
        failure = min(alike, key=Failure.plainness)
        failure = retrial.shrunk(failure) if retrial.fails_alone(failure) else failure
        task.target.curl(task.contract.entry, failure.case.text)  # which the transcript keeps too


def _crashes_apart(group: Group) -> list[Group]:
    """A bare 500 does not say what went wrong, so each kind of cause is shown."""
    if any(failure.symptom is not Symptom.CRASHED for failure in group.failures):
        return [group]
    swept = [failure for failure in group.failures if not failure.origin.is_random]
    kinds: list[list[Failure]] = by_key(swept, lambda failure: failure.case.mistake.name)
    if not 0 < len(kinds) <= _MOST_CRASH_FINDINGS:
        return [with_its_like(group)]
    kinds[0] += [failure for failure in group.failures if failure.origin.is_random]
    parts = [grouped(kind) for kind in kinds]
    for part in parts:
        subject = part.failures[0].case.mistake.subject
        part.cause = replace(part.cause, message=f"{part.cause.message}, on {subject}")
    return parts
