"""`unix:PATH`: a server on a Unix socket, one message a line."""

import socket
from functools import partial

from conformance.errors import InputError
from conformance.targets.channel import Channel, Server
from conformance.targets.options import TargetOptions
from conformance.targets.sockets import SocketStream, unreachable

_FRAMING = "Each message is one line of UTF-8, ended by a newline."


def make(spec: str, options: TargetOptions) -> Server:
    path = spec.partition(":")[2]
    if not path:
        raise InputError(f"the target {spec!r} names no socket; write 'unix:PATH'")
    return Server(spec, "a Unix socket", _FRAMING, partial(_connect, path), carries_newlines=False)


def _connect(path: str, seconds: float) -> Channel:
    client = socket.socket(socket.AF_UNIX)
    try:
        client.settimeout(seconds)
        client.connect(path)
    except OSError as error:
        client.close()
        raise unreachable(error) from None
    return _Lines(SocketStream(client))


class _Lines(Channel):
    def frame(self, payload: bytes, *, fragmented: bool = False) -> bytes:
        return payload + b"\n"

    def _unframe(self, data: bytes) -> None:
        self.unframed += data
        if b"\n" in data:
            *lines, self.unframed = self.unframed.split(b"\n")
            self._messages.extend(bytes(line) for line in lines if line.strip())
        self._check_size(len(self.unframed), "a line")
