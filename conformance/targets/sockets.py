"""A connected socket that can neither block us nor fill our memory."""

import fcntl
import select
import socket
import struct
import termios
import time
from contextlib import suppress

from conformance.targets.channel import UnreachableError

_CHUNK = 1 << 16
_GRACE = 0.2  # seconds for the server to end its own side


def unreachable(error: OSError) -> UnreachableError:
    return UnreachableError((error.strerror or str(error)).lower())


class SocketStream:
    def __init__(self, connected: socket.socket) -> None:
        connected.setblocking(False)
        self._socket = connected
        self._outgoing = bytearray()

    def send(self, data: bytes) -> None:
        """Never waits: what the socket cannot take now is written during `receive`."""
        self._outgoing += data
        self._write()

    def receive(self, deadline: float) -> bytes | None:
        """Its next bytes: empty once they have ended, None at the `time.monotonic` deadline."""
        while True:
            left = deadline - time.monotonic()
            poll = select.poll()
            poll.register(self._socket, select.POLLIN | (select.POLLOUT if self._outgoing else 0))
            poll.poll(max(left, 0) * 1000)
            self._write()
            try:
                return self._socket.recv(_CHUNK)
            except BlockingIOError:
                if left <= 0:
                    return None
            except OSError:
                return b""

    def unread_input(self) -> int:
        """Above zero while the server is known not to have read all that was sent."""
        queued = 0
        if self._socket.family == socket.AF_UNIX:  # for TCP, the count is of missing ACKs
            with suppress(OSError):
                count = fcntl.ioctl(self._socket, termios.TIOCOUTQ, bytes(4))
                (queued,) = struct.unpack("i", count)
        return len(self._outgoing) + queued

    def ending(self) -> str:
        return "closed the connection"

    def stderr_tail(self) -> str:
        return ""

    def stop(self, *, patiently: bool = True) -> None:
        """Patiently, it spares the server a reset, and lets it finish before our next call."""
        with self._socket, suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
            deadline = time.monotonic() + _GRACE
            while patiently and self.receive(deadline) and time.monotonic() < deadline:
                pass

    def _write(self) -> None:
        try:
            if self._outgoing:
                del self._outgoing[: self._socket.send(self._outgoing)]
        except BlockingIOError:
            pass
        except OSError:  # what the server wrote before it closed is still to be read
            self._outgoing.clear()
