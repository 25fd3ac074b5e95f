"""All that is kept of the replies of one target. Its size does not grow with their number."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.invariants import CHECKS
from conformance.invariants.check import Alibi, Failure, Remark, Unjudged
from conformance.invariants.exchange import Exchange
from conformance.schema.verdict import Expect

_SAMPLES = 12  # of one cause at one place
_KINDS = 4_000  # past this many, places are no longer told apart
_SHELF_CHARACTERS = 8_000_000
_REASONS = 10


@dataclass
class Shelf:
    """Cases that got the right answer, as many as fit. They show what a mistake is not."""

    cases: list[Case] = field(default_factory=list)
    room: int = _SHELF_CHARACTERS

    def add(self, case: Case) -> None:
        if len(case.text) < self.room:
            self.cases.append(case)
            self.room -= len(case.text) + 100


@dataclass
class _Kind:
    samples: list[Failure] = field(default_factory=list)
    more: int = 0

    def add(self, failure: Failure) -> None:
        if self.samples and self.samples[-1].origin is failure.origin:
            return
        self.samples.append(failure)
        if len(self.samples) > _SAMPLES:
            # The first stays: if a recorded case fails, it is that one, and needs no recording.
            self.samples.remove(max(self.samples[1:-1], key=Failure.plainness))
            self.more += 1


class Tally:
    def __init__(self, mark: Callable[[Failure], Failure] = lambda failure: failure) -> None:
        self.cases: Counter[Invariant] = Counter()
        self.unanswered: Counter[Invariant] = Counter()
        self.missed: Counter[str] = Counter()  # the same cases, by their place
        self.unjudged: Counter[Unjudged] = Counter()
        self.silences: list[str] = []  # why cases went unanswered
        self.left_out: Counter[str] = Counter()
        self.alibis: dict[tuple[Invariant, str], Alibi] = {}
        self.accepted = Shelf()
        self.refused = Shelf()
        self.took_an_either = False
        self.guarded: Counter[str] = Counter()  # the near misses refused at each place
        self.rules_broken: set[str] = set()  # by the cases that were answered
        self._mark = mark
        self._kinds: dict[Hashable, _Kind] = {}

    def judge(self, exchange: Exchange) -> None:
        # Most replies leave nothing to look at. `versioning` also judges schemas.
        if not exchange.is_plainly_right or exchange.case.invariant is Invariant.VERSIONING:
            self.note(remark for check in CHECKS for remark in check.judge(exchange))
        if exchange.first is None:
            self._count(exchange)

    def note(self, remarks: Iterable[Remark]) -> None:
        for remark in remarks:
            if isinstance(remark, Unjudged):
                self.unjudged[remark] += 1
            elif isinstance(remark, Alibi):
                self.alibis[remark.invariant, remark.cause] = remark
            else:
                place = remark.place if len(self._kinds) < _KINDS else None
                remark = self._mark(remark)
                key = (remark.invariant, remark.symptom, remark.cause.name, place, remark.mark)
                self._kinds.setdefault(key, _Kind()).add(remark)

    def miss(self, invariant: Invariant, reason: str, place: str = "") -> None:
        self.missed[place if len(self.missed) < _KINDS else ""] += 1
        self.unanswered[invariant] += 1
        if reason not in self.silences and len(self.silences) < _REASONS:
            self.silences.append(reason)

    def failures(self) -> list[Failure]:
        return [
            replace(sample, more=kind.more) if index == 0 else sample
            for kind in self._kinds.values()
            for index, sample in enumerate(kind.samples)
        ]

    def _count(self, exchange: Exchange) -> None:
        case = exchange.case
        tells = exchange.is_decisive or exchange.emitted is not None
        for check in CHECKS:
            if (tells and check.invariant is exchange.owner) or check.also_covers(exchange):
                self.cases[check.invariant] += 1
        if case.rule:
            self.rules_broken.add(case.rule)
        if exchange.accepted and exchange.expected is Expect.ACCEPT:
            self.accepted.add(case)
        self.took_an_either |= bool(exchange.accepted) and exchange.expected is Expect.EITHER
        refused = exchange.reply and not exchange.accepted and exchange.expected is Expect.REJECT
        if refused and case.keyword and not case.is_random:
            self.refused.add(case)
            self.guarded[case.place] += 1
