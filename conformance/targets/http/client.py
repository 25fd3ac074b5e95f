"""The one way out to a deployment: each request is paced, authenticated, and to one origin."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from urllib.parse import urljoin, urlsplit

from msgspec.structs import replace

from conformance import limits
from conformance.targets.http.address import Address, escaped, origin_of
from conformance.targets.http.credentials import Credentials, overlaid
from conformance.targets.http.crew import Crew
from conformance.targets.http.disclosure import Disclosure
from conformance.targets.http.guard import Guard
from conformance.targets.http.pacing import Pace, StoppedError, retry_after
from conformance.targets.http.secrets import Secrets
from conformance.targets.http.users import TokenError, User, read_users
from conformance.targets.http.variables import Variables
from conformance.targets.http.wire import (
    Breakdown,
    Call,
    HttpConnection,
    Response,
    Silence,
    tls_context,
)
from conformance.targets.options import TargetOptions

JSON = (("Content-Type", "application/json"),)

_LONGEST_URL = 600
_REDIRECTS = 5
_STALLS = 9  # in a whole run: each costs a full timeout
_BACKOFF = 0.25
_PATIENCE = 4  # times --max-retry-after, for one request
_FIRST_TRIES, _TRIES = 5, 20


class Client:
    """Its methods raise `StoppedError` once it has given up."""

    def __init__(self, address: Address, options: TargetOptions) -> None:
        self.address = address
        self.options = options.http
        self._target_options = options
        users: Sequence[User | None] = read_users(auth) if (auth := self.options.auth) else [None]
        secrets = Secrets()
        self.users = [
            Credentials(address, self.options, secrets, self._log_in, user, suffix)
            for user, suffix in zip(users, ("", "_2"), strict=False)
        ]
        self.credentials = self.users[0]
        self._served: dict[int, Call] = {}  # for each user, what this session has been served
        self.disclosure = Disclosure(self.credentials.secrets, is_whole=self.options.show_responses)
        self.variables = Variables(self.options.templates)
        self.guard = Guard()
        self.pace = Pace(address.origin, self.options)
        self.crew = Crew(self.options.workers)
        self._timeout = options.timeout
        self._most_bytes = limits.current().max_reply_bytes
        secure = address.origin.scheme == "https"
        self._tls = tls_context(self.options) if secure else None
        self._idle: list[HttpConnection] = []
        self._connections: list[HttpConnection] = []
        self._has_answered = False
        self._stalls = 0
        self.waits = 0  # that the server has asked for
        self._repeats: Counter[tuple[str, bool]] = Counter()
        self._was_unclear: dict[int, bool] = {}  # the last answer, by the hash of a request

    def send(self, call: Call, ready: Callable[[], object] | None = None) -> Response | Silence:
        """Raises `WithheldError` unless the guard admits it."""
        self.guard.admit(call)
        answer = self._send_patiently(call, ready)
        self.guard.observe(call, answer)
        return answer

    def _send_patiently(self, call: Call, ready: Callable[[], object] | None) -> Response | Silence:
        """A 429 is waited out, and the end of a session earns one new token."""
        waited, tries, renewed, credentials = 0.0, 0, False, self.users[call.user]
        while True:
            renewals = credentials.renewals
            answer, ready = self._send_once(call, ready), None
            if isinstance(answer, Silence):
                return answer
            may_renew = not (renewed or call.anonymous) and self._is_logged_out(call, answer)
            if may_renew and credentials.renew(renewals):
                renewed = True
            elif answer.status == 429 or (answer.status == 503 and "retry-after" in answer.headers):
                tries += 1
                waited += self._wait_out(answer, tries, waited)
                if answer.status == 503:  # what that means is for the caller to find out
                    return answer
            else:
                self._has_answered = True
                return answer

    def _is_logged_out(self, call: Call, answer: Response) -> bool:
        """A 403 may be about the request. It is not if a GET that was served now gets one too."""
        if not self.users[call.user].login:
            return answer.status == 401
        served = self._served.get(call.user)
        if answer.status < 300 and (call.method == "GET" or not (served and served.is_safe)):
            self._served[call.user] = call
        if answer.status != 403 or served is None:
            return answer.status == 401
        again = self._send_once(served, None) if served.is_safe else answer
        if is_over := isinstance(again, Response) and again.status in (401, 403):
            self._served.pop(call.user, None)
        return is_over

    def _log_in(self, address: Address, call: Call) -> Response:
        """By a client that may send nothing else. Another origin gets nothing meant for the API."""
        http = replace(self.options, auth=None)
        if address.origin == self.address.origin:
            address.inherit(self.address)
        else:
            http = replace(http, header=(), cert=None, key=None)
        client = Client(address, replace(self._target_options, http=http))
        client.guard = Guard(call)
        try:
            answer = client.send(call)
        except StoppedError as stop:
            raise TokenError(str(stop)) from None
        finally:
            client.close()
        if isinstance(answer, Silence):
            raise TokenError(answer.name)
        return answer

    def send_at_once(self, call: Call, count: int) -> list[Response | Silence]:
        """On `count` connections, which each hold back their last byte until all are ready."""
        from concurrent.futures import ThreadPoolExecutor

        barrier = threading.Barrier(count)
        patience = 1 + (count / self.pace.rate if self.pace.rate else 0)

        def ready() -> None:
            with suppress(threading.BrokenBarrierError):
                barrier.wait(min(patience, self._timeout / 2))

        self.close()  # a server that takes one connection at a time would wait on an idle one
        call = replace(call, headers=(*call.headers, ("Connection", "close")))
        with ThreadPoolExecutor(count) as pool:
            return list(pool.map(lambda _: self.send(call, ready), range(count)))

    def follow(self, call: Call) -> Response | Silence:
        """For a GET: it follows redirects that stay at the origin."""
        for _ in range(_REDIRECTS):
            answer = self.send(call)
            if not (isinstance(answer, Response) and 300 <= answer.status < 400):
                break
            try:
                url = urljoin(f"{self.address.origin}{call.path}", answer.headers["location"])
            except (KeyError, ValueError):
                break
            if origin_of(url) != self.address.origin:
                break
            parts = urlsplit(url)
            call = replace(call, path=escaped(parts.path) or "/", query=escaped(parts.query))
        return answer

    def describe(self, answer: Response | Silence) -> str:
        if isinstance(answer, Silence):
            return answer.name
        if 300 <= answer.status < 400 and self.disclosure.is_whole:
            where = answer.headers.get("location", "nowhere").partition("?")[0][:_LONGEST_URL]
            return f"{answer.name} to {self.credentials.secrets.masked(where)}"
        return answer.name

    def take_repeats(self) -> list[str]:
        """A note on the requests, since it was last asked, that may have taken effect twice."""
        repeats, self._repeats = self._repeats, Counter()
        return [
            f"{count:,} {method} {'requests' if count > 1 else 'request'} repeated an earlier one, "
            f"{repeats[method, True]:,} of them after no clear answer; each may have taken effect"
            for method in dict.fromkeys(method for method, _ in repeats)
            if (count := repeats[method, True] + repeats[method, False])
        ]

    def close(self) -> None:
        for connection in self._connections:
            connection.close()

    def _send_once(self, call: Call, ready: Callable[[], object] | None) -> Response | Silence:
        with self.crew.waiting() if self.pace.rate else nullcontext():
            self.pace.take_turn()
        try:
            headers, token = self._headers(call), self.users[call.user].query(call.without)
        except TokenError as error:
            raise self.pace.stop(str(error)) from None
        query = self.address.query_with(call.query, call.without)
        call = replace(call, query="&".join(filter(None, [query, token])))
        timeout = min(self._timeout, max(self.pace.seconds_left, 0.001))
        connection = self._connection()
        was_idle = connection.is_open
        with self.crew.waiting():
            answer = connection.exchange(call, headers, timeout, ready)
        self._counted(call, answer)
        if was_idle and isinstance(answer, Silence) and answer.fault is Breakdown.DROPPED:
            # A server may close an idle connection just as a request sets out.
            answer = self._counted(call, connection.exchange(call, headers, timeout))
        self._idle.append(connection)
        if isinstance(answer, Silence):
            self._count(answer, cut_short=timeout < self._timeout)
        return answer

    def _counted(self, call: Call, answer: Response | Silence) -> Response | Silence:
        if not (isinstance(answer, Silence) and answer.fault is Breakdown.UNREACHABLE):
            is_refused = isinstance(answer, Response) and 400 <= answer.status < 500
            if not (call.is_idempotent or is_refused):
                if (was_unclear := self._was_unclear.get(hash(call))) is not None:
                    self._repeats[call.method, was_unclear] += 1
                self._was_unclear[hash(call)] = isinstance(answer, Silence) or answer.status > 501
        return answer

    def _count(self, silence: Silence, *, cut_short: bool) -> None:
        if silence.fault is Breakdown.INSECURE:
            raise self.pace.stop(silence.name)
        if silence.fault in (Breakdown.STALLED, Breakdown.ENDLESS):
            if cut_short:
                self.pace.take_turn()  # it is the budget that ran out
            self._stalls += 1
            if self._stalls > _STALLS:
                raise self.pace.stop(f"{self._stalls} requests got {silence.name}")

    def _connection(self) -> HttpConnection:
        try:
            return self._idle.pop()
        except IndexError:
            connection = HttpConnection(self.address.origin, self._tls, self._most_bytes)
            self._connections.append(connection)
            return connection

    def _headers(self, call: Call) -> list[tuple[str, str]]:
        host = str(self.address.origin).partition("://")[2]
        headers = [("Host", host), ("User-Agent", "schema-conformance"), ("Accept", "*/*")]
        headers.append(("Accept-Encoding", "gzip, deflate"))
        given = self.users[call.user].headers(call.without)
        return overlaid(overlaid(headers, call.headers), given)

    def _wait_out(self, answer: Response, tries: int, waited: float) -> float:
        cap = self.options.max_retry_after
        # An endpoint that has never given another answer gets less patience.
        most_tries, most_seconds = (
            (_TRIES, cap * _PATIENCE) if self._has_answered else (_FIRST_TRIES, cap)
        )
        if tries >= most_tries or waited >= most_seconds:
            raise self.pace.stop(
                f"the endpoint still answers {answer.name} after {tries} tries and {waited:.0f} s; "
                "lower --rate, or raise --max-retry-after"
            )
        backoff = _BACKOFF * 2 ** (tries - 1)
        asked = retry_after(answer.headers)
        wait = backoff if asked is None else asked or backoff - _BACKOFF
        wait = min(wait, cap, most_seconds - waited)
        self.pace.pause(wait)
        self.waits += 1
        return wait
