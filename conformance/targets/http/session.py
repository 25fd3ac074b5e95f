"""Documents posted to one endpoint, and what each status says of them."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from conformance.errors import NoVerdictError
from conformance.targets.base import (
    WITHDRAWN,
    Crash,
    Identity,
    Inexpressible,
    Outcome,
    R,
    Reply,
    Unanswered,
    is_withdrawn,
)
from conformance.targets.http.blame import insist, is_doubtful, settle
from conformance.targets.http.client import Client
from conformance.targets.http.confirm import Standing, confirmed
from conformance.targets.http.echo import echoed
from conformance.targets.http.meanings import Meanings
from conformance.targets.http.pacing import StoppedError
from conformance.targets.http.wire import Call, Response, Silence

WANTS_DATA = (
    "It may want data that we lack: pin members to real values with --set /POINTER=VALUE, "
    "or give --context FILE if the contract has one."
)
_ADVICE = {
    3: "Redirects are not followed: give the URL that takes the documents.",
    401: "Give credentials with --auth, --header or --token-command.",
    403: "Check the credentials.",
    404: "Check the URL.",
    405: "Check the URL.",
    415: "Give the type that it takes with --header 'Content-Type: ...'.",
}
_SAMPLE = 40  # valid documents that are tried if the plainest is not accepted
_BATCH = 8  # requests for each worker
_CONTROL_TRIES = 3


class HttpSession:
    def __init__(self, client: Client, template: Call, echo_at: str | None) -> None:
        self._client = client
        self._template = template
        self._meanings = Meanings(client.options)
        self._echo = echo_at
        self._control = template
        self._spare_controls: Iterator[str] = iter(())
        self.given_up: Unanswered | Inexpressible | None = None
        self.is_confirmed = True
        self._pool: ThreadPoolExecutor | None = None
        abilities = () if self._echo is None else ("emit",)
        self.identity = Identity("HTTP endpoint", can=frozenset(abilities))

    def begin(self, controls: Iterable[str]) -> None:
        """Find a valid document that is accepted. Without one, no answer would prove anything."""
        accepted: list[Call] = []
        others: list[Response] = []
        try:
            self._spare_controls = iter(controls)
            for text in islice(self._spare_controls, _SAMPLE):
                call = self._template.with_text(text)
                response = insist(self._client, call)
                if self._meanings.verdict(response.status):
                    self._check_echo(response, text)
                    accepted.append(call)
                else:
                    others.append(response)
                if len(accepted) > len(others) or self._is_hopeless(others, accepted):
                    break
        except StoppedError as stop:
            raise NoVerdictError(str(stop)) from None
        # A few that get through by luck do not show that the rest are wrongly refused.
        if len(accepted) * 3 < len(others) or not accepted:
            raise NoVerdictError(self._why_no_control(others, len(accepted)))
        self._control = accepted[0]

    def check(self, requests: Iterable[R]) -> Iterator[tuple[R, Outcome]]:
        return confirmed(requests, self._ask, self)

    def recheck(self) -> Standing:
        """An endpoint may refuse a document that it has seen, so others are tried after it."""
        credentials = self._client.credentials
        spares = map(self._template.with_text, self._spare_controls)
        try:
            if self._accepts(first := insist(self._client, self._control)):
                return Standing.STEADY
            if first.status == 403 and credentials.renew(credentials.renewals):
                if self._accepts(insist(self._client, self._control)):
                    return Standing.RESTORED
            elif any(
                self._accepts(insist(self._client, c)) for c in islice(spares, _CONTROL_TRIES)
            ):
                return Standing.STEADY
            reason = (
                f"the endpoint now answers {self._client.describe(first)} to a document "
                f"that it had accepted. {advice_for(first.status)}".strip()
            )
        except StoppedError as stop:
            reason = str(stop)
        self.given_up = Unanswered(reason)
        return Standing.LOST

    def _accepts(self, response: Response) -> bool:
        # Only a 409 says that the very repetition is the trouble.
        self.is_confirmed = bool(self._meanings.verdict(response.status)) or response.status == 409
        return self.is_confirmed

    def _ask(self, requests: Iterable[R]) -> Iterator[tuple[R, Outcome]]:
        workers, pending = self._client.options.workers, iter(requests)
        while batch := list(islice(pending, 1 if workers == 1 else workers * _BATCH)):
            calls = [self._template.with_text(request.text) for request in batch]
            answers = self._first_answers(calls, workers)
            for request, call, answer in zip(batch, calls, answers, strict=True):
                is_moot = is_withdrawn(request)
                yield request, WITHDRAWN if is_moot else self._outcome(request.text, call, answer)

    def restart(self) -> bool:
        return False

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None
        self._client.close()

    def _first_answers(self, calls: list[Call], workers: int) -> list[Response | Silence | None]:
        """None for those left over after a doubtful one, which is then looked into alone."""
        trouble = False

        def send(call: Call) -> Response | Silence | None:
            nonlocal trouble
            if trouble or self.given_up:
                return None
            try:
                answer = self._client.send(call)
            except StoppedError:
                return None
            trouble = trouble or is_doubtful(answer)
            return answer

        if len(calls) == 1:
            return [send(calls[0])]
        self._pool = self._pool or ThreadPoolExecutor(workers)
        return list(self._pool.map(send, calls))

    def _outcome(self, text: str, call: Call, answer: Response | Silence | None) -> Outcome:
        if self.given_up:
            return self.given_up
        self.is_confirmed = False
        try:
            settled = self._settled(call, answer or self._client.send(call))
        except StoppedError as stop:
            self.given_up = Unanswered(str(stop))
            return self.given_up
        if not isinstance(settled, Response):
            return settled
        self.is_confirmed = bool(self._meanings.verdict(settled.status))
        return self._meaning(text, settled)

    def _settled(self, call: Call, answer: Response | Silence) -> Response | Crash | Unanswered:
        if isinstance(answer, Response) and self._meanings.verdict(answer.status) is not None:
            return answer
        return settle(self._client, call, answer, self._control)

    def _meaning(self, text: str, response: Response) -> Outcome:
        shown, accepted = self._client.disclosure, self._meanings.verdict(response.status)
        if accepted:
            emitted = None if self._echo is None else echoed(response, self._echo, text, shown)
            return Reply(True, emitted=emitted)
        if accepted is not None:
            return shown.refusal(response)
        if response.status >= 500:
            return Crash(response.name, shown.body(response))
        return Unanswered(
            f"some documents got {response.name}, which neither accepts nor refuses; "
            "--accept-status and --refuse-status say what a status means"
        )

    def _is_hopeless(self, others: list[Response], accepted: list[Call]) -> bool:
        """Do the answers so far say that the documents are not even looked at?"""
        deaf = all(each.status < 400 or each.status in (401, 405, 415) for each in others)
        return deaf and len(others) >= _CONTROL_TRIES and not accepted

    def _check_echo(self, response: Response, text: str) -> None:
        shown = self._client.disclosure
        if self._echo and echoed(response, self._echo, text, shown) is None:
            raise NoVerdictError(
                f"--echo-at {self._echo}: the reply to a valid document has no such place "
                + shown.said(response)
            )

    def _why_no_control(self, others: list[Response], accepted: int) -> str:
        if not others:
            return "the schema gives no valid document to try the endpoint with"
        first = others[0]
        verdict = self._meanings.verdict(first.status)
        advice = WANTS_DATA if verdict is False else advice_for(first.status)
        if first.status in (403, 404, 409) and verdict is None:
            advice = f"{advice} {WANTS_DATA}".strip()
        share = f"only {accepted} of" if accepted else "none of"
        return (
            f"{self._template.method} {self._template.path} accepts {share} "
            f"{len(others) + accepted} valid documents: it answers {self._client.describe(first)}. "
            f"{advice}\n{self._client.disclosure.said(first)}"
        ).strip()


def advice_for(status: int) -> str:
    return _ADVICE.get(status) or _ADVICE.get(status // 100, "")
