"""From what a task has recorded to its findings, and to the corpus."""

from collections.abc import Hashable
from functools import partial

from msgspec.structs import replace

from conformance.case import Case
from conformance.clusters import by_key
from conformance.engine.replay import Effort, evidence_in
from conformance.engine.task import Task
from conformance.engine.waivers.subject import Waiving
from conformance.errors import InputError
from conformance.invariants.check import Failure, Symptom, Unjudged
from conformance.reports.text import counted
from conformance.results import Finding, Remedy
from conformance.triage import Triage
from conformance.triage.evidence import Replay
from conformance.triage.experiments import MOST_EXPERIMENTS, Experiments
from conformance.triage.explain import explain
from conformance.triage.group import Group, grouped, identities
from conformance.triage.hypotheses.refusals import UNSTATED_RULE
from conformance.triage.neighbours import neighbours
from conformance.triage.shrink import RESTARTS, Counterexample

_EXAMPLES = 3  # of one cause are shrunk, however many entry points show it
_MOST_IF_DEPLOYED = 400  # experiments
_MAY_WANT_DATA = " If the endpoint wants a real value there, give one with --set or --context."


class Findings:
    """`control` is a valid document, to record beside the failing ones."""

    def __init__(
        self,
        task: Task,
        replay: Replay | None,
        effort: Effort,
        control: Case | None,
        seconds: float | None,
    ) -> None:
        assert task.terms
        self._task = task
        self._replay = replay
        self._effort = effort
        self._control = control
        self._evidence = evidence_in(task.recorder)
        self._evidence.failures = [f for f in self._evidence.failures if not self._is_excused(f)]
        # Each request to a deployed service may store something there.
        self._most = _MOST_IF_DEPLOYED if task.target.is_deployed else MOST_EXPERIMENTS
        experiments = None
        if replay:
            smaller = task.generator.shrink
            experiments = Experiments(
                task.terms,
                replay,
                smaller,
                most=self._most,
                seconds=seconds,
                is_deployed=task.target.is_deployed,
            )
            experiments.recall(self._evidence.failures)
        self._triage = Triage(task.terms, experiments, effort.known)

    def record(self, waiving: Waiving) -> None:
        task, recorder, share = self._task, self._task.recorder, self._task.job.share
        more = None if task.job.is_whole else partial(neighbours, task.sweep, self._most // 2)
        groups = self._triage.groups(self._evidence, more)
        recorder.unjudged.update(self._triage.unjudged)
        findings, disputed = [], 0
        for part in waiving.parts(filter(self._is_a_fault, groups)):
            group = part.group
            if not share.is_whole and waiving.may_explain(part):
                reason = "only the merge can tell whether a waiver covers them"
                unjudged = Unjudged(group.invariant, reason, Remedy.MERGE_SHARDS)
                recorder.unjudged[unjudged] += group.cases
            elif example := self._example(group):
                if self._is_excused(example.failure, is_traced=bool(self._replay)):
                    continue
                findings.append((group.invariant, waiving.show(part, self._shown(group, example))))
            else:
                disputed += group.cases
                reason = "two validators disagree on the expected answer"
                unjudged = Unjudged(group.invariant, reason, Remedy.REPORT_SCHEMA)
                recorder.unjudged[unjudged] += group.cases
        if disputed:
            recorder.note(
                f"{counted(disputed, 'failing case')} not reported: "
                "a second validator does not agree with the expected answer"
            )
        if self._replay and share.is_merged_offline:
            self._ask_for_the_merge()
        recorder.findings += findings

    def _is_excused(self, failure: Failure, *, is_traced: bool = False) -> bool:
        text, blamed = failure.case.text, failure.pointer if is_traced else None
        return failure.symptom is Symptom.REFUSED and self._task.target.excuses(text, blamed)

    def _is_a_fault(self, group: Group) -> bool:
        """A service may have rules of its own, and no schema can state one between two members."""
        if not (self._task.target.is_deployed and group.diagnosis.code == UNSTATED_RULE):
            return True
        reason = f"{group.diagnosis.message}. --rules or --set can teach it"
        self._task.recorder.unjudged[Unjudged(group.invariant, reason)] += group.cases
        return False

    def _example(self, group: Group) -> Counterexample | None:
        shrunk, keys = self._effort.shrunk, identities(group)
        is_known = any(shrunk[key] >= _EXAMPLES for key in keys)
        example = self._triage.example(group, shrink=self._task.job.config.record or not is_known)
        if example and example.alone:
            shrunk.update(keys)
        return example

    def _shown(self, group: Group, example: Counterexample) -> Finding:
        task = self._task
        assert task.terms
        if example.alone is False and not task.target.is_deployed and self._effort.histories:
            self._effort.histories -= 1
            self._effort.restarts = max(self._effort.restarts, 0) + RESTARTS + 1
            example = replace(example, earlier=self._triage.history(example, self._evidence))
        if task.job.config.record and not any(each.origin.is_recorded for each in group.failures):
            self._keep(group, example)
        finding = explain(group, example, task.terms, task.command)
        may_want_data = task.target.is_deployed and example.failure.symptom is Symptom.REFUSED
        return replace(
            finding,
            curl=task.target.curl(task.contract.entry, finding.text),
            hint=finding.hint + _MAY_WANT_DATA * may_want_data,
        )

    def _keep(self, group: Group, example: Counterexample) -> None:
        task, failure, earlier = self._task, example.failure, example.earlier
        assert task.job.corpus
        if example.alone is False and not earlier:
            task.recorder.note(
                f"the record of {failure.origin.id} may pass on replay: "
                "no few earlier documents make it fail again"
            )
        try:
            task.job.corpus.record(task.contract, group.invariant, failure, self._control, earlier)
        except InputError as error:  # the finding is worth more than its record
            task.recorder.problem(str(error))

    def _ask_for_the_merge(self) -> None:
        """The merge has no target, and may show a finding by the plainest failure of any kind."""

        def kind(failure: Failure) -> Hashable:
            return (
                failure.invariant,
                failure.symptom,
                failure.diagnosis.name,
                failure.origin.is_random,
            )

        task = self._task
        for alike in by_key(self._evidence.failures, kind):
            if example := self._triage.example(grouped(alike)):
                task.target.curl(task.contract.entry, example.failure.case.text)  # also kept
