"""schemathesis's requests, sent by our client: it opens no connection of its own."""

import io
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from msgspec import Struct
from msgspec.structs import replace
from requests.adapters import HTTPAdapter
from schemathesis.core.parameters import ParameterLocation
from schemathesis.transport.requests import REQUESTS_TRANSPORT

from conformance import limits
from conformance.openapi.operations import Operation, is_json, route
from conformance.phases.http.watch import Watch
from conformance.targets.base import Crash, Unanswered
from conformance.targets.http.blame import insist, is_doubtful, settle
from conformance.targets.http.client import Client
from conformance.targets.http.pacing import StoppedError
from conformance.targets.http.wire import Call, Response

_ORIGIN = "http://relay.invalid"
_OUR_HEADERS = ("content-length", "accept-encoding", "connection", "user-agent", "host")
_PARAMETERS = [
    each for each in ParameterLocation if each.name in ("PATH", "QUERY", "HEADER", "COOKIE")
]
_ENCODINGS = ("content-encoding", "content-length", "transfer-encoding")
_NOT_SENT = Response(404)


class Sent(Struct, frozen=True):
    watch: Watch
    call: Call
    response: Response  # without its body
    is_json: bool  # its body is for our oracle to judge
    body_is_negative: bool


class Relay(HTTPAdapter):
    """`everything` is each operation of the API, and `watches` those that may be called."""

    def __init__(
        self, client: Client, base: str, everything: Sequence[Operation], watches: Sequence[Watch]
    ) -> None:
        super().__init__()
        self.sent: dict[str, Sent] = {}  # by the id of schemathesis's case
        self.pulse: Callable[[int], None] = lambda count: None  # after each request
        self._count = 0
        self.error: BaseException | None = None  # of ours, which the engine would swallow
        self.public = ""  # what the user has written openly, and so gives nothing away
        self.closed = False
        self.lock = threading.Lock()
        self._client = client
        self._base = base
        self._everything = everything
        self._watches = {watch.operation.label: watch for watch in watches}
        self._limits = limits.current()
        self._control: Call | None = None
        self._case: Any = None

    def carry(self, case: Any, **options: Any) -> Any:
        session = requests.Session()
        session.trust_env = False
        session.adapters.clear()
        session.mount("", self)
        with self.lock, limits.applied(self._limits):  # the engine calls from threads of its own
            self._case = case
            options |= {"session": session, "base_url": _ORIGIN, "max_redirects": 0}
            return REQUESTS_TRANSPORT.send(case, **options)

    def send(self, request: Any, *_: Any, **__: Any) -> requests.Response:
        try:
            response = self._answer(request)
        except Exception as error:
            self.error, response = error, _NOT_SENT
        self.pulse(self._count)
        headers = {k: v for k, v in response.headers.items() if k not in _ENCODINGS}
        raw = urllib3.HTTPResponse(
            io.BytesIO(response.body), headers, response.status, 11, preload_content=False
        )
        return self.build_response(request, raw)

    def _answer(self, request: Any) -> Response:
        url = urlsplit(request.url)
        operation = route(self._everything, request.method, url.path)
        watch = self._watches.get(self._case.operation.label)
        headers = _headers(request.headers)
        if self.closed or watch is None or watch.operation is not operation or watch.is_deaf:
            return _NOT_SENT
        if headers is None or not request.url.startswith(f"{_ORIGIN}/"):
            return _NOT_SENT
        body = request.body.encode() if isinstance(request.body, str) else request.body
        if self._carries_secret(f"{url.path}?{url.query} {headers}", body or b""):
            return _NOT_SENT
        ours = watch.body is not None and is_json(request.headers.get("Content-Type", ""))
        if ours and body is not None:
            body = watch.fitted(body)
        call = Call(request.method, self._base + url.path, url.query, body, headers)
        outcome = self._outcome(call)
        self._count += 1
        meta = self._case.meta
        plain = not (meta and any(map(meta.is_negative_at, _PARAMETERS)))
        watch.learn(call, outcome, plain=plain, is_json=ours)
        if not isinstance(outcome, Response):
            return _NOT_SENT
        negative = bool(meta and meta.is_negative_at(ParameterLocation.BODY))
        self.sent[self._case.id] = Sent(watch, call, replace(outcome, body=b""), ours, negative)
        return outcome

    def _carries_secret(self, head: str, body: bytes) -> bool:
        """schemathesis reuses values from responses, and a finding would show the request."""
        text = head + body.decode(errors="replace")
        return self._client.credentials.secrets.masked(text, self.public) != text

    def _outcome(self, call: Call) -> Response | Crash | Unanswered:
        client = self._client
        try:
            answer = client.send(call)
            if isinstance(answer, Response) and not is_doubtful(answer):
                if answer.status < 500 and _rank(call) >= _rank(self._control):
                    self._control = call
                elif (
                    answer.status >= 500
                    and self._control
                    and insist(client, self._control).status >= 500
                ):
                    return Unanswered(
                        f"the service now answers {answer.name} to a request that it had taken"
                    )
                return answer
            if self._control is None:
                return insist(client, call)
            return settle(client, call, answer, self._control)
        except StoppedError as stop:
            return Unanswered(str(stop))


def _rank(call: Call | None) -> int:
    """A control is sent many times, so one that changes nothing is best."""
    return 0 if call is None else {"GET": 3, "DELETE": 1}.get(call.method, 2)


def _headers(given: Mapping[str, str | bytes]) -> tuple[tuple[str, str], ...] | None:
    """None if they cannot be put on the wire as they are."""
    headers = []
    for name, value in given.items():
        data = value if isinstance(value, bytes) else value.encode("latin-1", "replace")
        if set(data + name.encode()) & set(b"\r\n\0"):
            return None
        if name.lower() not in _OUR_HEADERS and not name.lower().startswith("x-schemathesis"):
            headers.append((name, data.decode(errors="surrogateescape")))
    return tuple(headers)


class RelayTransport:
    """schemathesis's own transport in all but where it sends."""

    def __init__(self, relay: Relay) -> None:
        self.send = relay.carry

    def __getattr__(self, name: str) -> Any:
        return getattr(REQUESTS_TRANSPORT, name)
