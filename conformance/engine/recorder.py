"""All that is learnt of one target on one entry point. It does not grow with the case count."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.invariants import CHECKS, added_checks
from conformance.invariants.check import Alibi, Failure, Remark, Symptom, Unjudged
from conformance.invariants.exchange import Exchange
from conformance.results import Finding
from conformance.schema.verdict import Expect

_KEPT = 12  # of one cause at one place
_KINDS = 4_000  # past this many, places are no longer told apart
_SAMPLE_CHARACTERS = 8_000_000
_PROBLEMS = 20


@dataclass
class Sample:
    """Cases that got the right answer, as many as fit. They show what a mistake is not."""

    cases: list[Case] = field(default_factory=list)
    room: int = _SAMPLE_CHARACTERS

    def add(self, case: Case) -> None:
        if len(case.text) < self.room:
            self.cases.append(case)
            self.room -= len(case.text) + 100


@dataclass
class _Alike:
    samples: list[Failure] = field(default_factory=list)
    more: int = 0

    def add(self, failure: Failure) -> None:
        """One document may lose several members, and each of them keeps a sample."""
        is_again = bool(self.samples) and self.samples[-1].origin is failure.origin
        if is_again and (len(self.samples) >= _KEPT or self._like(failure)):
            return
        self.samples.append(failure)
        if len(self.samples) > _KEPT:
            # The first stays: if a recorded case fails, it is that one, and needs no recording.
            dropped = max(self.samples[1:-1], key=lambda f: (self._like(f) > 1, f.plainness()))
            self.samples.remove(dropped)
            self.more += all(f.origin is not dropped.origin for f in self.samples) + dropped.more

    def _like(self, failure: Failure) -> int:
        return sum(each.pointer == failure.pointer for each in self.samples)


class Recorder:
    """Every phase writes here, and `statuses` reads nothing else."""

    def __init__(self) -> None:
        self.selected = 0  # cases that the run chose to send
        self.cases: Counter[Invariant] = Counter()  # that each invariant has judged
        self.unanswered: Counter[Invariant] = Counter()
        self.missed: Counter[str] = Counter()  # the same cases, by their place
        self.unjudged: Counter[Unjudged] = Counter()
        self.left_out: Counter[str] = Counter()
        self.gaps: dict[tuple[Invariant | None, str], str | None] = {}  # each with its remedy
        self.notes: dict[str, None] = {}
        self.run_notes: list[str] = []  # about more than this entry point
        self.problems: dict[str, None] = {}  # each alone leaves the run with no verdict
        self.error = ""  # why no invariant has a verdict here
        self.doubt = ""  # why the cases that were judged prove nothing
        self.why_idle = ""  # why no case was sent
        self.findings: list[tuple[Invariant, Finding]] = []
        # The evidence by which triage tells one cause from another.
        self.alibis: dict[tuple[Invariant, str], Alibi] = {}
        self.accepted = Sample()
        self.refused = Sample()
        self.took_an_either = False
        self.guarded: Counter[str] = Counter()  # the near misses refused at each place
        self.rules_broken: set[str] = set()  # by the cases that were answered
        self.mark: Callable[[Failure], Failure] = lambda failure: failure  # for the waivers
        self._added = added_checks()
        self._checks = (*CHECKS, *self._added)
        self._kinds: dict[Hashable, _Alike] = {}

    def judge(self, exchange: Exchange) -> None:
        """Put a reply to every invariant."""
        # Most replies leave the built-in ones nothing to look at. `versioning` also judges schemas.
        is_plain = exchange.is_plainly_right and exchange.case.invariant is not Invariant.VERSIONING
        for check in self._added if is_plain else self._checks:
            for remark in check.judge(exchange):
                self.add(remark)
        if exchange.first is None:
            self._count(exchange)

    def add(self, remark: Remark) -> None:
        if isinstance(remark, Unjudged):
            self.unjudged[remark] += 1
        elif isinstance(remark, Alibi):
            self.alibis[remark.invariant, remark.diagnosis] = remark
        else:
            place = remark.place if len(self._kinds) < _KINDS else None
            remark = self.mark(remark)
            cause: tuple[Hashable, ...] = remark.diagnosis.name, remark.diagnosis.code, remark.roots
            if remark.scenario:
                cause += (remark.scenario.other_target, place is None or remark.detail)
            if remark.symptom is Symptom.CRASHED:  # a valid document is the one to show
                cause += (remark.case.expect,)
            key = (remark.invariant, remark.symptom, cause, place, remark.mark)
            self._kinds.setdefault(key, _Alike()).add(remark)

    def gap(
        self, reason: str, invariant: Invariant | None = None, remedy: str | None = None
    ) -> None:
        """Keep an invariant, or all of them, from a full pass."""
        self.gaps[invariant, reason] = remedy

    def note(self, text: str) -> None:
        self.notes[text] = None

    def problem(self, text: str, error: str = "") -> None:
        """Leave the run with no verdict; with `error`, also each invariant here."""
        if len(self.problems) < _PROBLEMS:
            self.problems[text] = None
        self.error = self.error or error

    def miss(self, invariant: Invariant, reason: str, place: str = "") -> None:
        self.missed[place if len(self.missed) < _KINDS else ""] += 1
        self.unanswered[invariant] += 1
        self.problem(reason, "the target did not answer every case")

    def failures(self) -> list[Failure]:
        """Those of cases, which triage can send again."""
        return [each for each in self._failures() if not each.scenario]

    def scenarios(self) -> list[Failure]:
        return [each for each in self._failures() if each.scenario]

    def _failures(self) -> list[Failure]:
        return [
            replace(sample, more=sample.more + kind.more) if index == 0 else sample
            for kind in self._kinds.values()
            for index, sample in enumerate(kind.samples)
        ]

    def _count(self, exchange: Exchange) -> None:
        case = exchange.case
        tells = exchange.is_decisive or exchange.emitted is not None
        for check in self._checks:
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
