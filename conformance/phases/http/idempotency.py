"""The live checks of an action that spends: what it must refuse, and that one key spends once."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from conformance.case import Case, Invariant, Mistake
from conformance.contracts.actions import Action
from conformance.contracts.contract import Contract
from conformance.contracts.pins import Pin, pinned
from conformance.document.parse import parse
from conformance.document.pointer import pointer
from conformance.document.values import Json
from conformance.document.write import write
from conformance.engine.scenarios import judged_by_plugins
from conformance.engine.task import Task
from conformance.errors import NoVerdictError
from conformance.generate.cases import Generator
from conformance.invariants.check import Failure, observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.phases.http.failures import crashed, shown_by
from conformance.schema.load import schema_from
from conformance.schema.verdict import Expect
from conformance.targets.http.blame import insist, is_doubtful
from conformance.targets.http.client import Client
from conformance.targets.http.meanings import Meanings
from conformance.targets.http.wire import Call, Response

AT_ONCE = 6
MOST_WRONGLY_ACCEPTED = 6

_KEY_LENGTH = 32
_SHOWS_WITHIN = 3.0  # seconds, for the balance to show that something was spent
_POLL = 0.1
_NO_ANSWER = (401, 405, 407, 408)
_NEEDS_BALANCE = "that one key redeems once is judged by the balance"
_KEYS_UNTRIED = "not every valid request was accepted, so the ends of a key's length are in doubt"
_NOT_TRIED = Response(409)
_OTHER_ITEM = Mistake(
    "other-item", "a request for another item", "Hold the request to the action's own `input`."
)
_TWICE = Diagnosis(
    "same-key-twice",
    "the same key, sent twice, redeems twice",
    "Store each key with its result, and answer a repeat from that store.",
    code="key-spends-twice",
)
_RACE = Diagnosis(
    "same-key-at-once",
    "the same key, sent at once, redeems more than once",
    "Claim the key and spend in one atomic step: a unique index, or a lock around both. "
    f"The curl line shows it only if {AT_ONCE} copies run at once, with a new key.",
    code="key-spends-in-race",
)
_REFUSAL_SPENDS = Diagnosis(
    "refusal-spends",
    "a request that was refused has spent all the same",
    "Check the whole request before anything is spent.",
)


class IdempotencyCheck:
    """`balance` reads what there is to spend. `run` raises `NoVerdictError` or `StoppedError`."""

    def __init__(
        self,
        client: Client,
        template: Call,
        action: Action,
        balance: Callable[[], int] | None,
        task: Task,
    ) -> None:
        self._client = client
        self._shown = client.disclosure
        self._template = template
        self._action = action
        self._balance = balance
        self._task = task
        self._recorder = task.recorder
        self._meanings = Meanings(client.options)
        key = schema_from(action.input).root.properties[action.key]
        self._key_lengths = (key.min_length or 1, key.max_length or 2 * _KEY_LENGTH)
        self._usual = min(max(_KEY_LENGTH, self._key_lengths[0]), self._key_lengths[1])
        self._mark = _new_key(self._usual)  # stands for the key, which is new in every request
        contract = Contract(action.name, action.name, schema_from(action.input))
        self._cases = list(
            Generator(pinned(contract, [Pin((action.key,), write(self._mark))])).sweep()
        )
        self._valid: Json = parse(self._cases[0].text)
        self._failures: list[Failure] = []
        self._lag = 0.0  # of the balance
        self._wrongly_accepted: Counter[str] = Counter()

    def near_misses(self) -> Iterator[Case]:
        first, item = self._cases[0], self._action.item
        place = pointer((item,))
        for other in self._action.other_items[:2]:
            text = write({**self._valid, item: other})
            yield replace(first, text=text, mistake=_OTHER_ITEM, pointer=place, keyword="const")
        yield from (case for case in self._cases if case.expect is Expect.REJECT)

    def run(self) -> None:
        try:
            self._run()
        finally:
            for failure in self._failures:
                self._recorder.add(failure)

    def _run(self) -> None:
        before = self._balance() if self._balance else None
        for case in self.near_misses():
            self._try_near_miss(case)
        if self._wrongly_accepted or before is None:
            before = self._settled_balance()
        elif (after := self._settled_balance()) != before:
            self._spent_on_refusals(before, after)
            before = after
        price = self._redeem_twice(before)
        refused: list[tuple[Call, Response]] = []
        for length in (*self._key_lengths, self._usual):
            call = self._template.with_text(
                write({**self._valid, self._action.key: _new_key(length)})
            )
            response = self._race(call, price) if price else self._answer(call)
            self._judge_key(call, response, refused)
        if price and self._recorder.cases[Invariant.RULES] < 2:
            self._unjudged("no race could be run: the account lacks the points, or has a limit")

    def _try_near_miss(self, case: Case) -> None:
        """Each that is accepted spends, so a place is left alone once it has shown its fault."""
        place = "an undeclared member" if case.keyword == "additionalProperties" else case.pointer
        if place in self._wrongly_accepted:
            return
        if self._wrongly_accepted.total() >= MOST_WRONGLY_ACCEPTED:
            self._recorder.gap("the rest were not sent, as each may spend", Invariant.VALIDATION)
            return
        call = self._template.with_text(case.text.replace(self._mark, _new_key(self._usual)))
        response = self._answer(call)
        if response.status >= 500:
            self._recorder.gap("some requests crashed it", Invariant.VALIDATION)
            return
        self._recorder.cases[Invariant.VALIDATION] += 1
        if self._meanings.verdict(response.status):
            self._wrongly_accepted[place] += 1
            where = f" at {case.pointer}" if case.pointer else ""
            diagnosis = Diagnosis(
                f"accepted{place.replace(' ', '-')}",
                f"a redemption with {case.mistake.subject}{where} is accepted",
                case.mistake.hint,
                code="invalid-document-accepted",
            )
            self._add_at(case.pointer, diagnosis, "refused", response.name, call)

    def _redeem_twice(self, before: int | None) -> int | None:
        """What one redemption takes from the balance, if a race can be judged by that."""
        call = self._template.with_text(
            write({**self._valid, self._action.key: _new_key(self._usual)})
        )
        response = self._answer(call)
        if not self._meanings.verdict(response.status):
            if not self._wrongly_accepted:  # it may not be the service at all
                self._failures.clear()
            raise NoVerdictError(
                f"a valid redemption gets {response.name}, so a refusal proves nothing. "
                f"The account may lack the points.\n{self._shown.said(response)}".strip()
            )
        self._recorder.cases[Invariant.VALIDATION] += 1
        if before is None:
            self._unjudged(f"{_NEEDS_BALANCE} at --surface-url, and there is none")
            return None
        between = self._changed_balance(before)
        price = before - between
        if price <= 0:
            self._unjudged(f"{_NEEDS_BALANCE}, which did not fall after a redemption")
            return None
        if between < price:
            self._unjudged("the balance is too low to show a second redemption")
            return None
        self._answer(call)
        spent = before - (self._settled_balance() or 0)
        return price if self._spent_once(spent, price, call, _TWICE) else None

    def _race(self, call: Call, price: int) -> Response:
        before, waits = self._settled_balance() or 0, self._client.waits
        if before < 2 * price:
            return _NOT_TRIED
        answers = self._client.send_at_once(call, AT_ONCE)
        responses = [
            each for each in answers if isinstance(each, Response) and not is_doubtful(each)
        ]
        for response in responses:
            self._note(call, response)
        if len(responses) < 2 or self._client.waits - waits >= AT_ONCE - 1:
            self._unjudged("requests that were sent at once did not get through together")
        accepted = [each for each in responses if self._meanings.verdict(each.status)]
        if accepted:
            self._changed_balance(before)
            self._spent_once(before - (self._settled_balance() or 0), price, call, _RACE)
        return next(iter(accepted or responses), _NOT_TRIED)

    def _judge_key(
        self, call: Call, response: Response, refused: list[tuple[Call, Response]]
    ) -> None:
        """An account may have a limit, so a refusal counts only if a later request is accepted."""
        verdict = self._meanings.verdict(response.status)
        if not verdict:
            refused += [(call, response)] if verdict is False else []
            self._recorder.gap(_KEYS_UNTRIED, Invariant.VALIDATION)
            return
        self._recorder.cases[Invariant.VALIDATION] += 1
        while refused:
            call, response = refused.pop()
            hint = "Take keys of {} to {} characters, both included.".format(*self._key_lengths)
            diagnosis = Diagnosis("key-refused", "a key of an allowed length is refused", hint)
            got = f"{response.name} {self._shown.said(response)}"
            self._add_at(pointer((self._action.key,)), diagnosis, "accepted", got, call)

    def _spent_once(self, spent: int, price: int, call: Call, diagnosis: Diagnosis) -> bool:
        if spent < price or spent % price:
            self._unjudged("the balance changed by an amount that these requests do not explain")
            return False
        self._recorder.cases[Invariant.RULES] += 1
        if spent > price:
            expected, got = f"the balance falls by {price:,}", f"it fell by {spent:,}"
            self._add(observed(Invariant.RULES, diagnosis, expected, got), call)
        return spent == price

    def _spent_on_refusals(self, before: int, after: int | None) -> None:
        cost, spent = self._action.cost, before - (after or 0)
        if not cost or spent < 0 or spent % cost:
            self._unjudged("the balance changed by an amount that these requests do not explain")
            return
        got = f"it fell by {spent:,} while only invalid requests were sent"
        failure = observed(Invariant.RULES, _REFUSAL_SPENDS, "the balance stays as it was", got)
        self._add(failure, self._template.with_text(next(self.near_misses()).text))

    def _add_at(
        self, place: str, diagnosis: Diagnosis, expected: str, got: str, call: Call
    ) -> None:
        invariant = Invariant.VALIDATION
        self._add(observed(invariant, diagnosis, expected, got, pointer=place, place=place), call)

    def _add(self, failure: Failure, call: Call) -> None:
        self._failures.append(shown_by(failure, self._client, call, "redemption"))

    def _answer(self, call: Call) -> Response:
        response = insist(self._client, call)
        status = response.status
        if self._meanings.verdict(status) is None and (status < 400 or status in _NO_ANSWER):
            raise NoVerdictError(f"POST {call.path} answers {self._client.describe(response)}")
        self._note(call, response)
        return response

    def _note(self, call: Call, response: Response) -> None:
        self._recorder.cases[Invariant.ROBUSTNESS] += 1
        if response.status >= 500:
            self._add(crashed(response.name, self._shown.body(response)), call)
            return
        reply = self._shown.reply(response, self._meanings.verdict(response.status))
        for failure in judged_by_plugins(self._task, call.shown, reply):
            self._add(failure, call)

    def _changed_balance(self, before: int) -> int:
        assert self._balance
        began = time.monotonic()
        while (now := self._balance()) == before and time.monotonic() - began < _SHOWS_WITHIN:
            time.sleep(_POLL)
            self._lag = max(self._lag, time.monotonic() - began)
        return now

    def _settled_balance(self) -> int | None:
        """Once a change would have had twice the time that the slowest took to show."""
        if self._balance is None:
            return None
        time.sleep(_POLL + 2 * self._lag)
        return self._balance()

    def _unjudged(self, why: str) -> None:
        self._recorder.gap(why, Invariant.RULES)


def _new_key(length: int) -> str:
    """Not from the seed: a server remembers the keys of earlier runs."""
    return os.urandom(length).hex()[:length]
