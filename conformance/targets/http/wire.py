"""One request on a kept-alive connection, within a time and a size that no server can stretch."""

import http.client
import io
import os
import socket
import ssl
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import Enum, auto
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from conformance import limits
from conformance.errors import InputError
from conformance.targets.http.address import Origin
from conformance.targets.http.options import HttpOptions

_CHUNK = 1 << 16


class Call(Struct, frozen=True):
    """A request, less the credentials."""

    method: str
    path: str
    query: str = ""
    body: bytes | None = None
    headers: tuple[tuple[str, str], ...] = ()

    def with_text(self, text: str) -> "Call":
        return replace(self, body=text.encode(errors="surrogatepass"))


class Response(Struct, frozen=True):
    status: int
    headers: dict[str, str] = field(default_factory=dict)  # by their names in lower case
    body: bytes = b""

    @property
    def name(self) -> str:
        return f"HTTP {self.status} {http.client.responses.get(self.status, '')}".strip()

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")


class Fault(Enum):
    UNREACHABLE = auto()  # nothing was sent
    INSECURE = auto()  # TLS cannot be set up, and trying again will not help
    DROPPED = auto()
    ENDLESS = auto()
    STALLED = auto()


class Silence(Struct, frozen=True):
    fault: Fault
    name: str


class _TimedSocket(io.RawIOBase):
    """All reads share one deadline, so that a reply which drips in is cut off too."""

    def __init__(self, raw: socket.socket, deadline: float) -> None:
        self._raw = raw
        self._deadline = deadline

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._raw.settimeout(left)
        return self._raw.recv_into(buffer)

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)


class Connection:
    """It goes straight to the origin: no proxy variable and no `.netrc` is read."""

    def __init__(self, origin: Origin, tls: ssl.SSLContext | None, most_bytes: int) -> None:
        self._origin = origin
        self._tls = tls
        self._most_bytes = most_bytes
        self._socket: socket.socket | None = None

    def exchange(
        self,
        call: Call,
        headers: Iterable[tuple[str, str]],
        timeout: float,
        ready: Callable[[], object] | None = None,
    ) -> Response | Silence:
        """`ready` is called when all but the last byte has been sent."""
        data = _request_bytes(call, headers)
        was_idle = self._socket is not None
        answer = self._attempt(call.method, data, timeout, ready)
        if was_idle and isinstance(answer, Silence) and answer.fault is Fault.DROPPED:
            return self._attempt(call.method, data, timeout, None)  # servers close idle connections
        return answer

    def close(self) -> None:
        raw, self._socket = self._socket, None
        if raw:
            with suppress(OSError):
                raw.shutdown(socket.SHUT_RDWR)  # wakes a thread that is reading
            raw.close()

    def _attempt(
        self, method: str, data: bytes, timeout: float, ready: Callable[[], object] | None
    ) -> Response | Silence:
        try:
            raw = self._socket = self._socket or self._connect(timeout)
        except OSError as error:
            return _unreachable(error, self._origin)
        answer: Response | Silence
        keep = False
        try:
            deadline = time.monotonic() + timeout
            raw.settimeout(timeout)
            # A server may refuse a large body and hang up before it has all been sent.
            with suppress(ConnectionError, ssl.SSLEOFError):
                if ready:
                    raw.sendall(data[:-1])
                    ready()
                raw.sendall(data[-1:] if ready else data)
            answer, keep = self._read(_TimedSocket(raw, deadline), method)
        except TimeoutError:
            answer = Silence(Fault.STALLED, f"no complete reply in {timeout:g} s")
        except (OSError, http.client.IncompleteRead) as error:
            if isinstance(error, ssl.SSLError) and "ALERT" in str(error.reason):
                return _unreachable(error, self._origin)
            answer = Silence(Fault.DROPPED, "the connection was closed with no complete reply")
        except (http.client.HTTPException, ValueError, zlib.error):
            answer = Silence(Fault.DROPPED, "the reply is not well-formed HTTP")
        finally:
            if not keep:
                self.close()
        return answer

    def _connect(self, timeout: float) -> socket.socket:
        raw = socket.create_connection((self._origin.host, self._origin.port), timeout)
        raw.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self._tls.wrap_socket(raw, server_hostname=self._origin.host) if self._tls else raw

    def _read(self, source: Any, method: str) -> tuple[Response | Silence, bool]:
        """The answer, and whether the connection can be used again."""
        reply = _Reply(source, method=method)
        reply.begin()
        headers = {name.lower(): value for name, value in reply.getheaders()}
        if headers.get("content-type", "").startswith("text/event-stream"):  # it need never end
            return Response(reply.status, headers), False
        body = bytearray()
        while len(body) <= self._most_bytes and (chunk := reply.read(_CHUNK)):
            body += chunk
        data = bytes(body)
        if len(data) <= self._most_bytes and headers.get("content-encoding") in ("gzip", "deflate"):
            data = zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(data, self._most_bytes + 1)
        if len(data) > self._most_bytes:
            flag = limits.flag("max_reply_bytes")
            return Silence(
                Fault.ENDLESS, f"a reply past {self._most_bytes:,} bytes ({flag})"
            ), False
        if reply.length:
            raise http.client.IncompleteRead(b"")
        return Response(reply.status, headers, data), not reply.will_close


class _Reply(http.client.HTTPResponse):
    def _read_status(self) -> tuple[str, int, str]:
        """Every interim reply is passed over as a 100 is."""
        version, status, reason = super()._read_status()  # type: ignore[misc]
        return version, 100 if status < 200 else status, reason


def _request_bytes(call: Call, headers: Iterable[tuple[str, str]]) -> bytes:
    lines = [f"{call.method} {call.path}{'?' if call.query else ''}{call.query} HTTP/1.1"]
    lines += [f"{name}: {value}" for name, value in headers]
    if call.body is not None or call.method in ("POST", "PUT", "PATCH"):
        lines.append(f"Content-Length: {len(call.body or b'')}")
    return os.fsencode("\r\n".join(lines)) + b"\r\n\r\n" + (call.body or b"")


def _unreachable(error: OSError, origin: Origin) -> Silence:
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = f"the certificate of {origin} is not trusted ({error.verify_message})"
        return Silence(Fault.INSECURE, f"{cause}; --cacert names a private CA")
    if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
        reason = str(error.reason).lower().replace("_", " ")
        hint = "--cert gives a client certificate" if "alert" in reason else "is it http://?"
        return Silence(Fault.INSECURE, f"TLS with {origin} failed ({reason}); {hint}")
    cause = (error.strerror or "timed out").lower()
    return Silence(Fault.UNREACHABLE, f"cannot connect to {origin}: {cause}")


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
