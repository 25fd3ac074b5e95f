"""The waivers of a run: what they cover, which are no longer needed, and writing new ones."""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.codes import Harm, code_named
from conformance.engine.waivers import drafting
from conformance.engine.waivers.file import rewrite
from conformance.engine.waivers.subject import Waiving, waived
from conformance.engine.waivers.waiver import (
    CRASH,
    HANG,
    Claim,
    Waiver,
    Waivers,
    is_glob,
)
from conformance.errors import InputError
from conformance.phrases import first_few
from conformance.reports.text import brief, counted
from conformance.results import JUDGED, Checked, Finding, Result, Run, StaleWaiver, Status, Written

_PATTERNS_NAMED = 3
_OF_ANSWERS = (Harm.CRASH, Harm.INVALID_ACCEPTED, Harm.VALID_REFUSED)
_BY_CHANCE = re.compile(":(random|schemathesis):")


class Baseline:
    def __init__(
        self,
        waivers: Waivers,
        *,
        replay: bool,
        whole: bool,
        entries: Mapping[str, int],
        many_targets: bool,
        some_entries: bool = False,
    ) -> None:
        self._some_entries = some_entries  # of their contracts were chosen, and others left out
        self._waivers = waivers
        self._replay = replay
        self._whole = whole
        self._entries = entries  # how many each contract has in this run
        self._many_targets = many_targets
        self._subjects: dict[tuple[str, str, str], Waiving] = {}
        self._passed: dict[Claim, tuple[str, Invariant]] = {}
        self._open: set[Claim] = set()  # still needed, or not known to be needless
        self._expired: set[Waiver] = set()
        self._drafts: dict[Waiver, str] = {}

    def of(self, target: str, contract: str, entry: str) -> Waiving:
        key = target, contract, entry
        if key not in self._subjects:
            valid = [w for w in self._waivers.listed if w.is_for(*key) and not w.has_expired]
            self._subjects[key] = Waiving(valid, thorough=self._waivers.reason is not None)
        return self._subjects[key]

    def settle(self, checked: Checked) -> Checked:
        subject = checked.subject
        key = subject.target, subject.contract, subject.entry
        waiving = self.of(*key)
        results = tuple(_with(result, list(result.findings)) for result in checked.results)
        self._draft(waiving, *key)
        self._weigh(waiving, results)
        expired = [w for w in self._waivers.listed if w.is_for(*key) and w.has_expired]
        self._expired.update(expired)
        notes = [f"{self._name(w)} expired on {w.expires}, and waives nothing" for w in expired]
        return Checked(replace(subject, notes=(*subject.notes, *notes)), results)

    def close(self, run: Run) -> Written | None:
        """Name the waivers that are no longer needed; with `--waive`, write the file anew."""
        stale = [claim for claim in self._passed if claim not in self._open]
        reason, file = self._waivers.reason, self._waivers.file
        if reason is None:
            run.stale_waivers = list(self._told(stale)) if run.complete else []
            return None
        if not run.complete:
            run.problems.append(f"no waiver was written to {file}, as the run was cut short")
            return None
        stale += (Claim(waiver, pattern) for waiver in self._expired for pattern in waiver.patterns)
        added = [(why, waiver) for waiver, why in self._drafts.items()]
        try:
            if added or stale:
                rewrite(file, added, set(stale))
        except InputError as error:
            run.problems.append(str(error))
            return None
        # Only now are today's findings waived.
        new = [Waiver("", reason, self._waivers.expires)]
        run.results = [
            _with(result, [each if each.waiver else waived(each, new) for each in result.findings])
            for result in run.results
        ]
        changes = f"{counted(len(added), 'waiver')} added, {counted(len(stale), 'pattern')} removed"
        return Written(str(file), changes)

    def _draft(self, waiving: Waiving, target: str, contract: str, entry: str) -> None:
        """The bodies of an operation share the ids of their cases, so a waiver names its own."""
        is_alone = entry == "#" and self._entries[contract] == 1
        for group, finding in waiving.uncovered:
            blank = Waiver(
                contract if is_alone else contract + entry,
                self._waivers.reason or "",
                self._waivers.expires,
                target if self._many_targets else None,
                code=finding.code,
            )
            for draft in drafting.for_group(group, waiving.due, blank):
                self._drafts.setdefault(draft, f"{group.invariant}: {finding.message}")
        waiving.uncovered.clear()

    def _weigh(self, waiving: Waiving, results: tuple[Result, ...]) -> None:
        self._open |= waiving.needed | set(+waiving.waiting)
        listed = self._waivers.listed
        tried = {claim: owner for claim, owner in waiving.tried.items() if claim.waiver in listed}
        for waiver in waiving.waivers:
            if _is_for_a_scenario(waiver) and waiver.invariant and self._whole:
                steady = (each for each in waiver.patterns if not _BY_CHANCE.search(each))
                tried |= {Claim(waiver, each): Invariant(waiver.invariant) for each in steady}
        for claim, owner in tried.items():
            named = claim.waiver.invariant or (claim.waiver.symptom or "").partition(":")[0]
            named = Invariant.ROBUSTNESS if named in (CRASH, HANG) else named
            result = next((each for each in results if each.invariant == named), None)
            # A waiver that is about a whole invariant needs all of it to have been checked.
            is_checked = not result.reason if result else named not in set(Invariant)
            result = result or next((each for each in results if each.invariant is owner), None)
            if result is None:  # it is for another entry point
                continue
            # A replay has seen only the corpus, of all the cases that a pattern may name.
            is_seen = not self._replay or ":corpus:" in claim.pattern
            if is_checked and is_seen and result.status in JUDGED and self._has_met(claim, results):
                self._passed.setdefault(claim, (result.contract, result.invariant))

    def _has_met(self, claim: Claim, results: tuple[Result, ...]) -> bool:
        """Has the run looked wherever a waiver that names no cases might be needed?"""
        waiver = claim.waiver
        if is_glob(waiver.contract) and waiver.contract != results[0].contract:
            return False  # another run may need it for another contract
        if waiver.cases:
            return True
        if self._some_entries and "#" not in waiver.contract:
            return False
        if not waiver.code or waiver.invariant or waiver.symptom:
            return True
        # Any target shows a crash or a wrong answer. The rest may need an ability that it lacks.
        needs_nothing = code_named(waiver.code).harm in _OF_ANSWERS and "rule" not in waiver.code
        in_full = (each.status is Status.NOT_APPLICABLE or not each.reason for each in results)
        return needs_nothing or all(in_full)

    def _told(self, stale: list[Claim]) -> Iterator[StaleWaiver]:
        for waiver in sorted({claim.waiver for claim in stale}, key=lambda each: each.number):
            patterns = [each for each in waiver.patterns if Claim(waiver, each) in stale]
            if len(patterns) == len(waiver.patterns):
                what = "is no longer needed: its cases ran and passed. Remove it"
            else:
                named = first_few(patterns, _PATTERNS_NAMED)
                what = f"names cases that ran and passed: {named}. Remove them"
            message = f"{self._name(waiver)} {what}, or let --waive do so."
            yield StaleWaiver(*self._passed[Claim(waiver, patterns[0])], message)

    def _name(self, waiver: Waiver) -> str:
        return f"waiver {waiver.number} of {self._waivers.file} ({brief(waiver.reason, 80)})"


def _is_for_a_scenario(waiver: Waiver) -> bool:
    return bool(waiver.message or (waiver.code and not waiver.mistakes))


def _with(result: Result, findings: list[Finding]) -> Result:
    is_waived = findings and all(each.waiver for each in findings)
    status = Status.WAIVED if is_waived else result.status
    return replace(result, findings=tuple(findings), status=status)
