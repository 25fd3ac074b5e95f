"""A waiver, and the failures that it is for."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from conformance.case import Case, Invariant, is_random_id
from conformance.invariants.check import Failure, Symptom

ACCEPTED, REFUSED, CRASH, HANG = "accepted", "refused", "crash", "hang"
ANY = "*"
RANDOM = "*:random:*"
# A failure moves from `validation` to one of these when its place gains a role. It stays waived.
_BY_ROLE = (Invariant.IDENTIFIERS, Invariant.DECIMALS)


class Waiver(Struct, frozen=True):
    """As `schemas/waivers.schema.json` describes it. What it leaves out does not narrow it."""

    contract: str
    reason: str
    expires: date | None = None  # the last day on which it holds
    target: str | None = None
    invariant: str | None = None
    code: str | None = None  # of the finding's cause
    message: str | None = None  # of a scenario's failure
    symptom: str | None = None
    mistakes: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()  # of a comparison of releases; a run takes no notice of it
    number: int = 0  # its position in the file, from 1

    def __hash__(self) -> int:
        return self.number

    @property
    def patterns(self) -> tuple[str, ...]:
        return self.cases or (ANY,)

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires < today()

    @property
    def grounds(self) -> str:
        return f"{self.reason} (until {self.expires})" if self.expires else self.reason

    def is_for(self, target: str, contract: str, entry: str) -> bool:
        is_named = any(matches(name, [self.contract]) for name in (contract, contract + entry))
        is_its = self.target is None or matches(target, [self.target])
        return is_named and is_its and not self.changes

    def admits(self, invariant: str, code: str) -> bool:
        """Is it for a finding of this invariant and code?"""
        is_refiled = bool(self.cases) and invariant in _BY_ROLE
        meant = (None, invariant, Invariant.VALIDATION if is_refiled else None)
        return self.invariant in meant and matches(code, [self.code or ANY])

    def fits(self, failure: Failure) -> bool:
        """Does a case that it names fail in the way that it means?"""
        if self.symptom:
            is_meant = matches(symptom_of(failure), [self.symptom]) or (
                failure.symptom is Symptom.WRONG
                and failure.invariant in _BY_ROLE
                and self.symptom == f"{Invariant.VALIDATION}:{failure.diagnosis.name}"
            )
        else:  # whoever waives a wrong answer has not thereby waived a crash
            is_meant = bool(self.invariant or self.code or failure.scenario) or not is_breakdown(
                failure
            )
        # A report names no place for a whole request or response, so `places` may lack one.
        is_placeless = bool(failure.scenario) and not (failure.place or self.symptom)
        if self.message:
            is_meant &= bool(failure.scenario) and matches(
                failure.diagnosis.message, [self.message]
            )
        return (
            is_meant
            and matches(failure.case.mistake.name, self.mistakes)
            and (is_placeless or matches(failure.place, self.places))
            and matches(failure.detail, self.details)
        )


class Waivers(Struct, frozen=True):
    file: Path = Path()
    listed: tuple[Waiver, ...] = ()
    reason: str | None = None  # if given, today's failures are waived too, and written down
    expires: date | None = None


class Claim(NamedTuple):
    """One pattern of a waiver. Each must still be needed."""

    waiver: Waiver
    pattern: str


def today() -> date:
    return datetime.now(UTC).date()


def matches(text: str, patterns: Iterable[str]) -> bool:
    """True if there are none. A text may itself hold `[` or `*`, so equality comes first."""
    return not patterns or any(text == each or fnmatchcase(text, each) for each in patterns)


def is_glob(pattern: str) -> bool:
    return not set(pattern).isdisjoint("*?[")


def is_breakdown(failure: Failure) -> bool:
    return failure.symptom in (Symptom.CRASHED, Symptom.HUNG)


def symptom_of(failure: Failure) -> str:
    plain = {
        Symptom.ACCEPTED: ACCEPTED,
        Symptom.REFUSED: REFUSED,
        Symptom.HUNG: HANG,
        Symptom.CRASHED: f"{CRASH}:{failure.diagnosis.name}",
    }
    return plain.get(failure.symptom, f"{failure.invariant}:{failure.diagnosis.name}")


def is_by_chance(case: Case) -> bool:
    """Is it a random case, or the record of one? Its id then says nothing under another seed."""
    return case.is_random or is_random_id(case.found_as)
