"""Sending cases to a target, then the follow-ups that the invariants ask for."""

import re
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.document.values import Json
from conformance.document.write import write
from conformance.engine.breaker import CircuitBreaker
from conformance.engine.recorder import Recorder
from conformance.generate import mistakes
from conformance.invariants import CHECKS
from conformance.invariants.check import FollowUp, Unjudged
from conformance.invariants.exchange import Exchange, Repeat
from conformance.invariants.form import Form, form_difference
from conformance.invariants.terms import Terms
from conformance.results import Remedy
from conformance.schema.verdict import PORTABLE_BYTES, Expect
from conformance.targets.base import Inexpressible, Outcome, Session, Unanswered

_ANCHORS = 300
_ANCHOR_CHARACTERS = 400_000
_ANCHOR_VALUES = 600
_EVERY = 25
_NUMBER = re.compile(r'(?:":|[\[,])(-?[0-9][-+.0-9eE]*)')
# Each kind of character that may be escaped in a way of its own.
_BY_BYTES = ("\x80-\u07ff", "^\0-\u07ff\U00010000-\U0010ffff", "\U00010000-\U0010ffff")
_ESCAPABLE = [re.compile(f"[{kind}]") for kind in (*'/<&\x7f"', r"\\", *_BY_BYTES)]
_RESPELT = {
    Form.WHITESPACE: mistakes.WHITESPACE,
    Form.ESCAPES: mistakes.WHITESPACE,
    Form.ORDER: mistakes.ORDER,
    Form.NUMBERS: mistakes.WHOLE_SPELLING,
}


class Question(NamedTuple):
    text: str
    context: Json
    case: Case
    first: Exchange | None
    repeat: Repeat | None
    breaker: CircuitBreaker

    @property
    def is_traced(self) -> bool:
        return self.case.is_traced

    @property
    def is_withdrawn(self) -> bool:
        return self.breaker.forbids(self.case)


class Anchors:
    """The accepted documents that are followed up: those with something new, and a few others."""

    def __init__(self, *, every: bool = False) -> None:
        self.exchanges: list[Exchange] = []
        self._every = every
        self._offered = 0
        self._room = _ANCHOR_CHARACTERS
        self._seen: set[Hashable] = set()
        self._chosen: set[str] = set()

    def choose(self, case: Case) -> bool:
        """Before the answer is known, so that each shard of a run makes the same choice."""
        if case.expect is not Expect.ACCEPT:
            return False
        if self._every or case.is_recorded:
            return True
        self._offered += 1
        if len(self._chosen) >= _ANCHORS or len(case.text) > self._room // 8:
            return False
        if case.text.count(",") > _ANCHOR_VALUES:  # each spelling of each would be judged
            return False
        unseen = (kind for kind in _ESCAPABLE if kind not in self._seen)
        traits = {("at", case.place), *(kind for kind in unseen if kind.search(case.text))}
        if case.pointer:
            traits.update(_NUMBER.findall(case.text))
        if traits <= self._seen and self._offered % _EVERY:
            return False
        self._seen |= traits
        self._room -= len(case.text)
        self._chosen.add(case.id)
        return True

    def offer(self, exchange: Exchange) -> None:
        if self._every or exchange.case.is_recorded or exchange.case.id in self._chosen:
            self.exchanges.append(exchange)


class Executor:
    def __init__(self, session: Session, terms: Terms, spare_context: Json = None) -> None:
        self.session = session
        self.terms = terms
        self.spare_context = spare_context  # for a text that no context can be fitted to
        self.breaker = CircuitBreaker()

    def ask(
        self, cases: Iterable[Case], recorder: Recorder, anchors: Anchors
    ) -> Iterator[Exchange]:
        requests = (self._request(case) for case in cases)
        for exchange in self._send(requests, recorder):
            if exchange.accepted and exchange.expected is Expect.ACCEPT:
                anchors.offer(exchange)
            yield exchange

    def follow_up(
        self,
        anchors: Iterable[Exchange],
        recorder: Recorder,
        repeats: Iterable[Repeat] = tuple(Repeat),
    ) -> Iterator[Exchange]:
        repeats = set(repeats)
        later: list[Question] = []

        def requests() -> Iterator[Question]:
            for first in anchors:
                for request in self._follow_ups(first, repeats):
                    if request.repeat is Repeat.RESTART:
                        later.append(request)
                    else:
                        yield request

        yield from self._send(requests(), recorder)
        if later and self.session.restart():
            yield from self._send(reversed(later), recorder)
        elif later:
            reason = "the target could not be restarted"
            recorder.add(Unjudged(Invariant.CANONICAL, reason, Remedy.ALLOW_RESTART))

    def _follow_ups(self, first: Exchange, repeats: set[Repeat]) -> Iterator[Question]:
        asked = dict.fromkeys(each for check in CHECKS for each in check.follow_ups(first))
        for each in asked:
            if each.repeat not in repeats:
                continue
            if each.text == first.case.text:
                yield self._request(first.case, first, each.repeat)
            elif self._stays_valid(each):
                yield self._request(_respelt(first, each), first, each.repeat)

    def _stays_valid(self, follow_up: FollowUp) -> bool:
        """`1.0` is no integer in draft 4, and padding can take a text past the portable size."""
        text, form, oracle = follow_up.text, follow_up.form, self.terms.contract.oracle
        may_matter = form is None or (form is Form.NUMBERS and oracle.minds_how_numbers_are_spelt)
        if may_matter or 4 * len(text) > PORTABLE_BYTES:
            return oracle.label(text).expect is Expect.ACCEPT
        return True

    def _request(
        self, case: Case, first: Exchange | None = None, repeat: Repeat | None = None
    ) -> Question:
        context = None
        if self.terms.can("rules") or self.terms.can("decide"):
            context = case.context if case.context is not None else self.spare_context or {}
        return Question(case.text, context, case, first, repeat, self.breaker)

    def _send(self, requests: Iterable[Question], recorder: Recorder) -> Iterator[Exchange]:
        for request, outcome in self._outcomes(requests, recorder):
            case = request.case
            if isinstance(outcome, Unanswered):
                recorder.miss(self.terms.owner(case), outcome.reason, case.place)
            elif isinstance(outcome, Inexpressible) and outcome.applies:
                recorder.add(Unjudged(self.terms.owner(case), outcome.reason))
            elif isinstance(outcome, Inexpressible):
                recorder.left_out[outcome.reason] += 1
            else:
                exchange = Exchange(self.terms, case, outcome, request.first, request.repeat)
                recorder.judge(exchange)
                yield exchange

    def _outcomes(
        self, requests: Iterable[Question], recorder: Recorder
    ) -> Iterator[tuple[Question, Outcome]]:
        def is_wanted(request: Question) -> bool:
            if is_withdrawn := request.is_withdrawn:
                recorder.add(Unjudged.crashed(self.terms.owner(request.case)))
            return not is_withdrawn

        for request, outcome in self.session.check(filter(is_wanted, requests)):
            # What counts must not depend on how far ahead the requests happened to be.
            if is_wanted(request):
                self.breaker.observe(request.case, outcome)
                yield request, outcome


def _respelt(first: Exchange, follow_up: FollowUp) -> Case:
    case, text, form = first.case, follow_up.text, follow_up.form
    if form is None:
        # Spellings vary the plain text in one way, and the case itself may vary it in another.
        plain = write(first.document)
        form = form_difference(case.text if text == plain else plain, text)
    mistake = _RESPELT[form]
    return replace(
        case, text=text, invariant=Invariant.VALIDATION, mistake=mistake, pointer="", place=""
    )
