"""No document crashes or hangs the target, and each always gets the same answer."""

import re
from collections.abc import Iterator

from conformance.case import Invariant
from conformance.invariants.answers import answer, changes_owned, wrong_answer
from conformance.invariants.check import Check, Failure, FollowUp, Symptom, Unjudged, failure
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.exchange import Exchange, Repeat
from conformance.schema.verdict import Expect
from conformance.targets.base import Crash

_EXCEPTION = re.compile(r"\b\w{1,60}(?:Error|Exception)\b")
_UNSTEADY = Diagnosis(
    "unsteady",
    "one document gets two answers",
    "Keep nothing from one request to the next. A JavaScript pattern with the `g` flag does.",
    code="unsteady-answer",
)


def judge(exchange: Exchange) -> Iterator[Failure | Unjudged]:
    yield from wrong_answer(exchange, Invariant.ROBUSTNESS)
    yield from changes_owned(exchange, Invariant.ROBUSTNESS)
    outcome = exchange.outcome
    if isinstance(outcome, Crash):
        yield _crashed(exchange, outcome)
        if exchange.is_decisive:
            yield Unjudged.crashed(exchange.owner)
    elif exchange.repeat in (Repeat.AGAIN, Repeat.RESTART) and not outcome.accepted:
        expected, got = "accepted, as before", answer(outcome)
        yield failure(
            exchange, Invariant.ROBUSTNESS, _UNSTEADY, expected, got, symptom=Symptom.UNSTEADY
        )


def _crashed(exchange: Exchange, crash: Crash) -> Failure:
    if crash.hung:
        hint = "Look for a pattern that backtracks, or work that grows with a number's value."
        diagnosis = Diagnosis("hang", f"the target hangs: {crash.summary}", hint)
    else:
        # Most runtimes end with one status whatever went wrong; the exception tells causes apart.
        named = [
            name for name in _EXCEPTION.findall(crash.detail)[-1:] if name not in crash.summary
        ]
        summary = ", ".join([crash.summary, *named])
        hint = "Answer every text, however malformed: turn this error into a refusal, or avoid it."
        if exchange.expected is Expect.ACCEPT:
            hint = "This document is valid, and must be accepted."
        diagnosis = Diagnosis(summary, f"the target crashes: {summary}", hint, code="crash")
    got = f"{crash.summary}\n{crash.detail}".strip()
    symptom = Symptom.HUNG if crash.hung else Symptom.CRASHED
    return failure(exchange, Invariant.ROBUSTNESS, diagnosis, "an answer", got, symptom=symptom)


CHECK = Check(
    Invariant.ROBUSTNESS,
    judge,
    also_covers=lambda exchange: True,
    follow_ups=lambda exchange: [FollowUp(Repeat.AGAIN, exchange.case.text)],
)
