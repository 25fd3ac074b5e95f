"""The waivers of one target on one entry point.

Each failure is matched as it comes, before any are merged. So a finding that holds a waived
failure and a new one is reported as two.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.engine.waivers.waiver import (
    ACCEPTED,
    Claim,
    Waiver,
    is_by_chance,
    is_glob,
    symptom_of,
)
from conformance.invariants.check import Failure, Symptom
from conformance.invariants.exchange import Exchange
from conformance.results import Finding
from conformance.schema.verdict import Expect
from conformance.triage.group import Group


class Mark(NamedTuple):
    """What was true of a failure before merging changed it. Only alike ones share a sample."""

    claims: tuple[Claim, ...]
    symptom: str
    place: str
    case: str  # its id, where every failure is to be kept


class Portion(NamedTuple):
    group: Group
    waivers: tuple[Waiver, ...]  # none if it is not waived


class Waiving:
    """`thorough`: keep every failure and the id of every case, to write waivers from."""

    def __init__(self, waivers: Sequence[Waiver] = (), *, thorough: bool = False) -> None:
        self.waivers = waivers
        self.needed: set[Claim] = set()
        self.tried: dict[Claim, Invariant] = {}  # those of which a case was judged
        self.waiting: Counter[Claim] = Counter()  # their cases that were not answered
        self.due: dict[str, Expect] = {}
        self.uncovered: list[tuple[Group, Finding]] = []  # what new waivers are written for
        self._thorough = thorough
        self._exact: dict[str, list[Claim]] = {}
        self._globs: list[Claim] = []
        for waiver in waivers:
            for pattern in waiver.patterns:
                self._exact.setdefault(pattern, []).append(Claim(waiver, pattern))
                self._globs += [Claim(waiver, pattern)] if is_glob(pattern) else []

    def offer(self, case: Case) -> None:
        """For every case there is, also one that this run leaves out."""
        if self._thorough and not case.is_random:
            self.due[case.id] = Expect.REJECT if case.rule else case.expect
        if self._exact and not case.is_random:
            self.waiting.update(self._claims_on(case))

    def wants(self, case: Case) -> bool:
        """Whether a waiver names it by its id, or waivers are to be written for all that fail."""
        return self._thorough or case.id in self._exact

    def observe(self, exchange: Exchange) -> None:
        case = exchange.case
        if not self._exact or exchange.first or case.is_random:
            return
        for claim in self._claims_on(case) if exchange.reply else ():
            self.waiting[claim] -= 1
            if exchange.is_decisive or claim.waiver.symptom not in (None, ACCEPTED):
                self.tried.setdefault(claim, exchange.owner)

    def mark(self, failure: Failure) -> Failure:
        if not (self._exact or self._thorough):
            return failure
        claims = tuple(
            each for each in self._claims_on(failure.origin) if each.waiver.fits(failure)
        )
        kept = failure.origin.id if self._thorough else ""
        return replace(failure, mark=Mark(claims, symptom_of(failure), failure.place, kept))

    def parts(self, groups: Iterable[Group]) -> Iterator[Portion]:
        for group in groups:
            claims = [self._claims_in(group, failure) for failure in group.failures]
            self.needed.update(claim for found in claims for claim in found)
            known = {
                kinship(failure)
                for failure, found in zip(group.failures, claims, strict=True)
                if found and not is_by_chance(failure.origin)
            }
            waived: list[Failure] = []
            new: list[Failure] = []
            for failure, found in zip(group.failures, claims, strict=True):
                is_traced = is_by_chance(failure.origin) and kinship(failure) in known
                (waived if found or is_traced else new).append(failure)
            waivers = tuple(dict.fromkeys(claim.waiver for found in claims for claim in found))
            if new and waived:
                yield Portion(replace(group, failures=new), ())
                yield Portion(replace(group, failures=waived), waivers)
            else:
                yield Portion(group, waivers)

    def may_explain(self, part: Portion) -> bool:
        """Could its failures be known ones, which only the cases of other shards would show?"""
        by_chance = all(is_by_chance(each.origin) for each in part.group.failures)
        return bool(self.waivers) and by_chance and not part.waivers

    def show(self, part: Portion, finding: Finding) -> Finding:
        finding = waived(finding, part.waivers)
        if self._thorough and not finding.waiver:
            self.uncovered.append((part.group, finding))
        return finding

    def _claims_on(self, case: Case) -> list[Claim]:
        names = [case.id, case.found_as] if case.found_as else [case.id]
        claims = [claim for name in names for claim in self._exact.get(name, ())]
        claims += (c for c in self._globs for name in names if fnmatchcase(name, c.pattern))
        return list(dict.fromkeys(claims))

    def _claims_in(self, group: Group, failure: Failure) -> list[Claim]:
        claims = failure.mark.claims if isinstance(failure.mark, Mark) else ()
        return [
            claim for claim in claims if claim.waiver.admits(group.invariant, group.diagnosis.code)
        ]


def kinship(failure: Failure) -> Hashable:
    """A random failure is a known one if it has this in common with one of its finding."""
    case = failure.case
    if failure.symptom is Symptom.ACCEPTED:
        return case.location, case.keyword, case.rule
    return failure.mark.symptom if isinstance(failure.mark, Mark) else None


def waived(finding: Finding, waivers: Sequence[Waiver]) -> Finding:
    if not waivers:
        return finding
    grounds = "; ".join(dict.fromkeys(waiver.grounds for waiver in waivers))
    return replace(finding, waiver=grounds, reproduce=f"{finding.reproduce} --no-waivers")
