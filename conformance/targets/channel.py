"""A server that exchanges whole messages over a connection, whatever they say."""

import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from conformance import limits
from conformance.targets.base import Target

_SHOWN_BYTES = 200


class Stream(Protocol):
    """Bytes in and bytes out. `process.Child` says what each method does."""

    def send(self, data: bytes) -> None: ...

    def receive(self, deadline: float) -> bytes | None: ...

    def unread_input(self) -> int: ...

    def ending(self) -> str: ...

    def stderr_tail(self) -> str: ...

    def stop(self, *, patiently: bool = True) -> None: ...


class ClosedError(Exception):
    """The server has ended the connection."""


class UnreachableError(Exception):
    """No connection could be made, for now."""


class FramingError(Exception):
    """What the server sent cannot be cut into messages. The connection is of no more use."""

    def __init__(self, reason: str, data: bytes | bytearray = b"") -> None:
        self.data = bytes(data)
        start = bytes(data[:_SHOWN_BYTES]).decode(errors="backslashreplace")
        super().__init__(f"{reason}: {start}" if start else reason)


class Channel(ABC):
    """One connection. Framing and writing are apart, so that a frame can be sent in pieces."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.unframed = bytearray()  # the start of a message that is still coming
        self._messages: deque[bytes] = deque()

    @abstractmethod
    def frame(self, payload: bytes, *, fragmented: bool = False) -> bytes:
        """The bytes that carry one message."""

    @abstractmethod
    def _unframe(self, data: bytes) -> None:
        """Add to `_messages` those that `data` completes."""

    def write(self, data: bytes, *, ends_frame: bool = True) -> None:
        self.stream.send(data)

    def receive(self, deadline: float) -> bytes | None:
        """The next message, or None at the deadline. Raises `ClosedError` and `FramingError`."""
        while not self._messages:
            data = self.stream.receive(deadline)
            if data == b"":
                raise ClosedError
            if data:
                self._unframe(data)
            if not self._messages and time.monotonic() >= deadline:
                return None
        return self._messages.popleft()

    def close(self, *, patiently: bool = True) -> None:
        self.stream.stop(patiently=patiently)

    def _check_size(self, size: int, subject: str) -> None:
        if size > limits.current().max_reply_bytes:
            raise FramingError(f"{limits.exceeded('max_reply_bytes', subject)}", self.unframed)


class Server(Target, Struct, frozen=True):
    """A target that is not asked about documents, but spoken to as its clients speak to it."""

    name: str
    transport: str  # "a Unix socket"
    framing: str  # how a message is framed there, as advice
    connect: Callable[[float], Channel]  # within so many seconds. Raises `UnreachableError`
    is_started_by_us: bool = False  # each connection is a process of its own
    carries_newlines: bool = True
    has_fragments: bool = False
