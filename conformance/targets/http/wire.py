"""One request on a kept-alive connection, within a time and a size that no server can stretch."""

import http.client
import io
import os
import socket
import ssl
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace
from urllib3 import BaseHTTPResponse, HTTPHeaderDict
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import DecodeError, HTTPError, ReadTimeoutError

from conformance import limits
from conformance.document.parse import parse
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.openapi.operation import charset_of, is_json_lines
from conformance.targets.http.address import Origin, Slot
from conformance.targets.options import HttpOptions

SAFE_METHODS = ("GET", "HEAD", "OPTIONS", "TRACE", "QUERY")
_CHUNK = 1 << 16
_STREAM_SECONDS, _STREAM_BYTES = 0.5, 1 << 18  # for which a read listens to JSON Lines
_EVENTS = "text/event-stream"


class Call(Struct, frozen=True):
    """A request, less the credentials."""

    method: str
    path: str
    query: str = ""
    body: bytes | None = None
    headers: tuple[tuple[str, str], ...] = ()
    without: frozenset[Slot] = frozenset()  # of what the user has given for every request
    user: int = 0  # which of those in `--auth` sends it

    @property
    def anonymous(self) -> bool:
        return bool(self.without)

    @property
    def is_safe(self) -> bool:
        return self.method in SAFE_METHODS

    @property
    def is_idempotent(self) -> bool:
        return self.method in (*SAFE_METHODS, "PUT", "DELETE")

    @property
    def shown(self) -> str:
        """Its body, or else its first line."""
        line = f"{self.method} {self.path}?{self.query}".removesuffix("?")
        return line if self.body is None else self.body.decode(errors="replace")

    def with_text(self, text: str) -> "Call":
        return replace(self, body=text.encode(errors="surrogatepass"))


class Response(Struct, frozen=True):
    status: int
    headers: dict[str, str] = field(default_factory=dict)  # by their names in lower case
    body: bytes = b""
    cookies: tuple[str, ...] = ()  # each `Set-Cookie`
    is_cut: bool = False  # it is a stream of JSON values, and the body has its first lines

    @property
    def name(self) -> str:
        return f"HTTP {self.status} {http.client.responses.get(self.status, '')}".strip()

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    @property
    def document(self) -> Json:
        """None if it holds no JSON."""
        try:
            return parse(self.text) if self.body else None
        except InputError:
            return None

    @property
    def decoded(self) -> str | None:
        """In its own charset. None if it is no such text."""
        try:
            return self.body.decode(charset_of(self.headers.get("content-type", "")))
        except (LookupError, ValueError):
            return None

    @property
    def is_endless(self) -> bool:
        """It need never end, so its body has not been read."""
        return self.media_type == _EVENTS


class Breakdown(Enum):
    UNREACHABLE = auto()  # nothing was sent
    INSECURE = auto()  # TLS cannot be set up, and trying again will not help
    DROPPED = auto()
    ENDLESS = auto()
    STALLED = auto()


class Silence(Struct, frozen=True):
    fault: Breakdown
    name: str
    has_waited: bool = False  # for a whole timeout, to connect


class _Deadline(Struct):
    at: float


class _TimedReader(io.RawIOBase):
    """All reads share one deadline, so that a reply which drips in is cut off too."""

    def __init__(self, raw: socket.socket, deadline: _Deadline) -> None:
        self._raw = raw
        self._file = raw.makefile("rb", buffering=0)  # keeps the socket open for a last reply
        self._deadline = deadline

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline.at - time.monotonic()) <= 0:
            raise TimeoutError
        self._raw.settimeout(left)
        return self._file.readinto(buffer)

    def close(self) -> None:
        self._file.close()
        super().close()


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, raw: socket.socket, method: str, deadline: _Deadline) -> None:
        super().__init__(raw, method=method)
        self.fp.close()
        self.fp = io.BufferedReader(_TimedReader(raw, deadline))

    def begin(self) -> None:
        """Every interim reply, such as 103 Early Hints, is passed over as a 100 is."""
        super().begin()
        while self.status < 200:
            self.headers = None  # type: ignore[assignment]
            super().begin()


class HttpConnection:
    """It goes straight to the origin: no proxy variable and no `.netrc` is read."""

    def __init__(self, origin: Origin, tls: ssl.SSLContext | None, most_bytes: int) -> None:
        self._origin = origin
        self._most_bytes = most_bytes
        place = origin.host, origin.port
        self._http = HTTPSConnection(*place, ssl_context=tls) if tls else HTTPConnection(*place)

    @property
    def is_open(self) -> bool:
        return self._http.is_connected

    def exchange(
        self,
        call: Call,
        headers: Iterable[tuple[str, str]],
        timeout: float,
        ready: Callable[[], object] | None = None,
    ) -> Response | Silence:
        """`ready` is called when all but the last byte of the body has been sent."""
        connection = self._http
        connection.timeout = timeout
        try:
            if not self.is_open:
                connection.close()
                connection.connect()
        except (OSError, HTTPError) as error:
            connection.close()
            cause = error.__cause__ if isinstance(error, HTTPError) else None
            return _unreachable(cause or error, self._origin)
        deadline = _Deadline(time.monotonic() + timeout)
        timed: Any = partial(_TimedResponse, deadline=deadline)
        connection.response_class = timed
        answer: Response | Silence | None = None
        try:
            # A server may refuse a large body and hang up before it has all been sent.
            with suppress(ConnectionError, ssl.SSLEOFError):
                self._send(call, headers, ready)
            with connection.getresponse() as reply:
                answer = self._read(reply, call, deadline)
        except (OSError, HTTPError, http.client.HTTPException, ValueError) as error:
            answer = self._failed(error, timeout)
        finally:
            if not isinstance(answer, Response) or answer.is_endless or answer.is_cut:
                self.close()
        return answer

    def close(self) -> None:
        if raw := self._http.sock:
            with suppress(OSError):
                raw.shutdown(socket.SHUT_RDWR)  # wakes a thread that is reading
        self._http.close()

    def _send(
        self, call: Call, headers: Iterable[tuple[str, str]], ready: Callable[[], object] | None
    ) -> None:
        fields = HTTPHeaderDict([(n, os.fsencode(v).decode("latin-1")) for n, v in headers])
        if call.body is not None:
            fields["Content-Length"] = str(len(call.body))
        body = _held_back(call.body, ready) if ready and call.body else call.body
        target = f"{call.path}?{call.query}" if call.query else call.path
        self._http.request(call.method, target, body, fields, preload_content=False)

    def _read(self, reply: BaseHTTPResponse, call: Call, deadline: _Deadline) -> Response | Silence:
        head = Response(reply.status, {n.lower(): v for n, v in reply.headers.itermerged()})
        head = replace(head, cookies=tuple(reply.headers.getlist("set-cookie")))
        if head.is_endless:
            return head
        if is_json_lines(head.media_type) and "content-length" not in head.headers:
            if not call.is_safe:  # to hang up might undo it
                return _listened(head, reply, self._most_bytes)
            deadline.at = min(deadline.at, time.monotonic() + _STREAM_SECONDS)
            return _listened(head, reply, min(self._most_bytes, _STREAM_BYTES))
        body = bytearray()
        for chunk in reply.stream(_CHUNK, decode_content=True):  # not the default, if chunked
            body += chunk
            if len(body) > self._most_bytes:
                flag = limits.flag("max_reply_bytes")
                return Silence(
                    Breakdown.ENDLESS, f"a reply past {self._most_bytes:,} bytes ({flag})"
                )
        return replace(head, body=bytes(body))

    def _failed(self, error: Exception, timeout: float) -> Silence:
        if isinstance(error, TimeoutError | ReadTimeoutError):
            return Silence(Breakdown.STALLED, f"no complete reply in {timeout:g} s")
        if isinstance(error, ssl.SSLError) and "ALERT" in str(error.reason):
            return _unreachable(error, self._origin)
        if isinstance(error, OSError | HTTPError) and not isinstance(error, DecodeError):
            return Silence(Breakdown.DROPPED, "the connection was closed with no complete reply")
        return Silence(Breakdown.DROPPED, "the reply is not well-formed HTTP")


def _listened(head: Response, reply: BaseHTTPResponse, most_bytes: int) -> Response:
    """A stream need never end. If it does not, its whole lines so far are the body."""
    body = bytearray()
    with suppress(TimeoutError, ReadTimeoutError):
        while len(body) <= most_bytes:
            if not (chunk := reply.read1(_CHUNK, decode_content=True)):
                return replace(head, body=bytes(body))
            body += chunk
    # A value of a JSON text sequence may take several lines.
    end = body.rfind(b"\x1e") if body.startswith(b"\x1e") else body.rfind(b"\n")
    return replace(head, body=bytes(body[: max(end, 0)]), is_cut=True)


def _held_back(body: bytes, ready: Callable[[], object]) -> Iterator[bytes]:
    yield body[:-1]
    ready()
    yield body[-1:]


def _unreachable(error: BaseException, origin: Origin) -> Silence:
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = f"the certificate of {origin} is not trusted ({error.verify_message})"
        return Silence(Breakdown.INSECURE, f"{cause}; --cacert names a private CA")
    if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
        reason = str(error.reason).lower().replace("_", " ")
        hint = "--cert gives a client certificate" if "alert" in reason else "is it http://?"
        return Silence(Breakdown.INSECURE, f"TLS with {origin} failed ({reason}); {hint}")
    told = getattr(error, "strerror", None)
    cause = (told or "timed out").lower()
    has_waited = isinstance(error, TimeoutError) or not told
    return Silence(Breakdown.UNREACHABLE, f"cannot connect to {origin}: {cause}", has_waited)


def tls_context(options: HttpOptions) -> ssl.SSLContext:
    if options.key and not options.cert:
        raise InputError("--key needs --cert")
    try:
        context = ssl.create_default_context(cafile=options.cacert)
    except OSError as error:
        raise _unusable(f"--cacert {options.cacert}", error, "a certificate") from None
    if options.cert:
        try:
            context.load_cert_chain(options.cert, options.key, password="")
        except OSError as error:
            wanted = "a certificate and its unencrypted key (--key)"
            raise _unusable(f"--cert {options.cert}", error, wanted) from None
    return context


def _unusable(flag: str, error: OSError, wanted: str) -> InputError:
    cause = f"it must be {wanted} in PEM" if isinstance(error, ssl.SSLError) else error.strerror
    return InputError(f"{flag}: {cause}")
