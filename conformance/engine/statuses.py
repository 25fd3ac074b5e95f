"""The status of each invariant. None passes on what was not checked."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from conformance.case import Case, Invariant
from conformance.contracts.contract import Contract
from conformance.engine.settings import Settings
from conformance.engine.tally import Tally
from conformance.generate.coverage import CUT_SHORT
from conformance.invariants import CHECKS
from conformance.invariants.check import Check, Unjudged
from conformance.invariants.terms import Terms
from conformance.reports.text import counted
from conformance.results import Checked, Finding, Result, Status, Subject
from conformance.triage.group import Group


def unchecked(contract: Contract, target: str, status: Status, reason: str) -> Checked:
    """For a target that was given no document."""
    results = tuple(
        Result(target, contract.name, contract.entry, check.invariant, status, 0, reason=reason)
        for check in CHECKS
    )
    return Checked(Subject(target, contract.name, contract.entry), results)


@dataclass
class Conclusion:
    target: str
    terms: Terms
    tally: Tally
    settings: Settings
    interrupted: bool
    control: Case | None = None
    no_control: str | None = None  # why the sweep had no document that must be accepted
    cut_short: bool = False  # by its limit on work
    _findings: dict[Invariant, list[Finding]] = field(default_factory=dict)

    def add(self, group: Group, finding: Finding) -> None:
        self._findings.setdefault(group.invariant, []).append(finding)

    def dispute(self, group: Group) -> None:
        doubt = Unjudged(group.invariant, "two validators disagree on the expected answer")
        self.tally.unjudged[doubt] += group.cases

    def postpone(self, group: Group) -> None:
        doubt = Unjudged(group.invariant, "only the merge can tell whether a waiver covers them")
        self.tally.unjudged[doubt] += group.cases

    def results(self) -> tuple[Result, ...]:
        return tuple(map(self._result, CHECKS))

    def _result(self, check: Check) -> Result:
        invariant, contract = check.invariant, self.terms.contract
        findings = tuple(self._findings.get(invariant, ()))
        cases = max(self.tally.cases[invariant], *(finding.cases for finding in findings), 0)
        status, reason = self._status(check, cases)
        if findings:
            status, reason = Status.FAIL, reason if status is Status.PARTIAL else ""
        return Result(
            target=self.target,
            contract=contract.name,
            entry=contract.entry,
            invariant=invariant,
            status=status,
            cases=cases,
            findings=findings,
            reason=reason,
            unanswered=self.tally.unanswered[invariant],
        )

    def _status(self, check: Check, cases: int) -> tuple[Status, str]:
        tally = self.tally
        shortfall = check.shortfall(self.terms)
        idle = not (cases or tally.unanswered[check.invariant])
        if shortfall and shortfall.status is not Status.PARTIAL and idle:
            return shortfall.status, shortfall.reason
        if tally.unanswered.total():
            return Status.ERROR, "the target did not answer every case"
        if self._refuses_what_is_valid() and (cases or self.settings.is_whole):
            return Status.ERROR, "no valid document was accepted, so a refusal proves nothing"
        if self.no_control and cases and not tally.took_an_either:
            return Status.ERROR, self.no_control
        gaps = list(self._gaps(check.invariant))
        if not cases:
            return Status.NOT_CHECKED, "; ".join(gaps) or self._why_no_case()
        if shortfall and shortfall.status is not Status.NOT_APPLICABLE:
            gaps.insert(0, shortfall.reason)
        return (Status.PARTIAL, "; ".join(gaps)) if gaps else (Status.PASS, "")

    def _refuses_what_is_valid(self) -> bool:
        asked = self.control is not None and self.tally.cases and not self.interrupted
        return bool(asked and not self.tally.accepted.cases)

    def _gaps(self, invariant: Invariant) -> Iterator[str]:
        for unjudged, count in self.tally.unjudged.items():
            if unjudged.invariant is invariant:
                yield f"{counted(count, 'case')} not judged: {unjudged.reason}"
        if invariant is Invariant.RULES and self.terms.can("rules") and self.settings.is_whole:
            rules = (rule.name for rule in self.terms.contract.rulebook.rules)
            if untried := [name for name in rules if name not in self.tally.rules_broken]:
                yield f"no case breaks {', '.join(untried)}"
        if self.no_control:
            yield self.no_control
        if self.cut_short:
            yield CUT_SHORT
        if self.interrupted:
            yield "the run was cut short"

    def _why_no_case(self) -> str:
        if not self.settings.share.is_whole:
            return "this shard has none of its cases"
        if self.settings.only:
            return "--only selects none of its cases"
        if self.settings.replay:
            return "the corpus has no case for it"
        return "there was no case that it could judge"


def unmet_requirements(
    required: tuple[Invariant, ...], results: list[Result], only: tuple[str, ...] = ()
) -> Iterator[str]:
    in_full = (Status.PASS, Status.FAIL)
    for invariant in required:
        if only and {"*", f"{invariant}:*"}.isdisjoint(only):
            yield f"--require {invariant} is not met: --only leaves out some of its cases"
            continue
        applicable = [
            result
            for result in results
            if result.invariant is invariant and result.status is not Status.NOT_APPLICABLE
        ]
        if not applicable:
            yield f"--require {invariant} is not met: it applies to nothing in this run"
        for result in applicable:
            if result.status not in in_full and (result.reason or not result.findings):
                name = result.contract + result.entry.removesuffix("#")
                where = f"on {name} by {result.target}"
                yield f"--require {invariant} is not met {where}: {result.reason}"
