"""What an invariant is made of, and what it may say about a reply."""

from collections.abc import Callable, Hashable, Iterable
from enum import Enum, auto
from typing import Self, TypeAlias

from msgspec import Struct

from conformance.case import Case, Invariant, Mistake
from conformance.contracts.contract import Contract
from conformance.document.differences import Difference
from conformance.document.values import Json
from conformance.generate.mistakes import EXTRA
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.exchange import Exchange, Repeat
from conformance.invariants.form import Form
from conformance.invariants.terms import Terms
from conformance.results import Remedy, Status
from conformance.scenario import Scenario
from conformance.schema.verdict import KEPT_IF_TAKEN, Expect


class Symptom(Enum):
    """Failures with one symptom are merged in one way."""

    ACCEPTED = auto()  # an invalid document
    REFUSED = auto()  # a valid one
    CRASHED = auto()
    HUNG = auto()
    UNSTEADY = auto()  # one document, two answers
    WRONG = auto()  # anything else, whose cause the reply itself shows


class Failure(Struct, frozen=True):
    invariant: Invariant
    symptom: Symptom
    diagnosis: Diagnosis
    case: Case  # as it was sent
    origin: Case  # the case that leads to it: another one if `case` was a follow-up
    repeat: Repeat | None
    pointer: str
    place: str
    expected: str
    got: str
    source: str | None = None
    unless_accepted: str | None = None  # a text that, if accepted too, shows a plainer fault
    more: int = 0  # failures like it that were only counted
    mark: Hashable = None  # what the waivers make of it
    tolerable: tuple[str, ...] = ()  # the further names of `--tolerate` that would allow it
    scenario: Scenario | None = None  # where it takes more than sending `case` to show it
    roots: tuple[str, ...] = ()  # of a scenario: what is to blame, if its diagnosis does not say
    detail: str = ""  # what a waiver tells it by from others of its cause at its place
    repairs: tuple[Difference, ...] = ()  # by which the target made an invalid document valid

    def plainness(self) -> tuple[int, ...]:
        """Least for the one to show. An id that needs no seed is the easier to come back to."""
        origin = self.origin
        indirect = origin.invariant is not self.invariant or bool(origin.latitude)
        # An odd name would look as if it were to blame.
        odd = origin.mistake == EXTRA and not self.pointer.endswith("/extra")
        # A number that a target may keep says more than one that it cannot, such as 1e400.
        outlandish = not KEPT_IF_TAKEN.issuperset(origin.latitude)
        return origin.is_random, origin.is_recorded, indirect, outlandish, odd, len(self.case.text)


def failure(
    exchange: Exchange,
    invariant: Invariant,
    diagnosis: Diagnosis,
    expected: str,
    got: str,
    *,
    symptom: Symptom = Symptom.WRONG,
    at: tuple[str, str] | None = None,
    source: str | None = None,
) -> Failure:
    """`at` is a pointer and its place; by default, those that the case is about."""
    case = exchange.case
    origin = (exchange.first or exchange).case
    pointer, place = at or (case.pointer, case.place)
    return Failure(
        invariant=invariant,
        symptom=symptom,
        diagnosis=diagnosis,
        case=case,
        origin=origin,
        repeat=exchange.repeat,
        pointer=pointer,
        place=place,
        expected=expected,
        got=got,
        source=source,
    )


def observed(
    invariant: Invariant,
    diagnosis: Diagnosis,
    expected: str,
    got: str,
    *,
    case_id: str = "",
    text: str = "",
    pointer: str = "",
    place: str = "",
    source: str | None = None,
    scenario: Scenario | None = None,
    roots: tuple[str, ...] = (),
    detail: str = "",
) -> Failure:
    """The failure of a scenario. `text` is the document or the request to show."""
    mistake = Mistake(diagnosis.name, diagnosis.message, diagnosis.hint)
    case = Case(case_id, text, Expect.EITHER, invariant, mistake, pointer, place)
    return Failure(
        invariant=invariant,
        symptom=Symptom.WRONG,
        diagnosis=diagnosis,
        case=case,
        origin=case,
        repeat=None,
        pointer=pointer,
        place=place,
        expected=expected,
        got=got,
        source=source,
        scenario=scenario or Scenario(),
        roots=roots,
        detail=detail,
    )


class Unjudged(Struct, frozen=True):
    """A case that an invariant asked for and could not judge, which keeps it from a full pass."""

    invariant: Invariant
    reason: str
    remedy: Remedy | None = None

    @classmethod
    def moot(cls, invariant: Invariant, reason: str) -> Self:
        """It would be judged, but for a cause that is reported."""
        return cls(invariant, reason, Remedy.FIX_CAUSE)

    @classmethod
    def crashed(cls, invariant: Invariant) -> Self:
        return cls(invariant, "the target crashed or hung", Remedy.FIX_CRASH)

    @classmethod
    def unreadable(cls, invariant: Invariant) -> Self:
        return cls(invariant, "`emitted` was missing or unreadable", Remedy.EMIT_ALWAYS)


class Alibi(Struct, frozen=True):
    """Clears an invariant of its failures with one cause, which turned out to be another's."""

    invariant: Invariant
    diagnosis: str
    unjudged: str = ""  # why those cases then prove nothing, if so


Remark: TypeAlias = Failure | Unjudged | Alibi


class Shortfall(Struct, frozen=True):
    """Why an invariant cannot be checked in full, known before any case is sent."""

    status: Status
    reason: str
    remedy: Remedy | None = None


class FollowUp(Struct, frozen=True):
    repeat: Repeat
    text: str
    form: Form | None = None  # the one respect in which it differs from the plain text, if known


class Check(Struct, frozen=True):
    invariant: Invariant
    judge: Callable[[Exchange], Iterable[Remark]]
    shortfall: Callable[[Terms], Shortfall | None] = lambda terms: None
    # The replies that it learns from, beyond those to its own cases.
    also_covers: Callable[[Exchange], bool] = lambda exchange: False
    # The sweep with its own cases added, given the contract and the deployment's context.
    extend: Callable[[Iterable[Case], Contract, Json], Iterable[Case]] = lambda sweep, *_: sweep
    # What to send after an accepted document, to compare the replies.
    follow_ups: Callable[[Exchange], Iterable[FollowUp]] = lambda exchange: ()
    is_on_request: bool = False  # it has a result only in a run that asks for it
