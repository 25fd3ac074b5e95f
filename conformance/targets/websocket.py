"""`ws://HOST:PORT/PATH`: a server on a WebSocket, one text message each."""

import socket
import time
from functools import partial

from websockets.client import ClientProtocol
from websockets.exceptions import InvalidURI
from websockets.frames import DATA_OPCODES, CloseCode, Frame, Opcode
from websockets.protocol import State
from websockets.uri import WebSocketURI, parse_uri

from conformance import limits
from conformance.errors import InputError
from conformance.targets.channel import (
    Channel,
    ClosedError,
    FramingError,
    Server,
    UnreachableError,
)
from conformance.targets.http.variables import Variables, expanded
from conformance.targets.options import TargetOptions
from conformance.targets.sockets import SocketStream, unreachable

_FRAMING = "Each message is one WebSocket text message."
_FRAGMENT_BYTES = 5
_MOST_UNREAD = 1 << 20  # past this, a server that pings and never reads gets no more pongs


def make(spec: str, options: TargetOptions) -> Server:
    try:
        uri = parse_uri(expanded(spec, "--target"))
        uri.host.encode("idna")
    except (InvalidURI, ValueError) as error:
        cause = error.msg if isinstance(error, InvalidURI) else Variables([spec]).hidden(str(error))
        raise InputError(f"the target {spec!r} is no WebSocket address: {cause}") from None
    return Server(spec, "a WebSocket", _FRAMING, partial(_connect, uri), has_fragments=True)


def _connect(uri: WebSocketURI, seconds: float) -> Channel:
    deadline = time.monotonic() + seconds
    try:
        client = socket.create_connection((uri.host, uri.port), seconds)
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    except OSError as error:
        raise unreachable(error) from None
    channel = _WebSocket(SocketStream(client), uri)
    try:
        channel.shake_hands(deadline)
    except BaseException:
        channel.close(patiently=False)
        raise
    return channel


class _WebSocket(Channel):
    def __init__(self, stream: SocketStream, uri: WebSocketURI) -> None:
        super().__init__(stream)
        self._protocol = ClientProtocol(uri, max_size=limits.current().max_reply_bytes)
        self._is_within_frame = False
        self._end: ClosedError | FramingError | None = None

    def shake_hands(self, deadline: float) -> None:
        protocol = self._protocol
        protocol.send_request(protocol.connect())
        self._flush()
        while protocol.state is State.CONNECTING and not protocol.handshake_exc:
            data = self.stream.receive(deadline)
            if data is None or time.monotonic() > deadline:
                raise UnreachableError("it did not answer the WebSocket handshake in time")
            if data:
                self._unframe(data)
            else:
                protocol.receive_eof()
                break
        if protocol.handshake_exc or protocol.state is State.CONNECTING:
            raise UnreachableError(f"the WebSocket handshake failed: {protocol.handshake_exc}")

    def frame(self, payload: bytes, *, fragmented: bool = False) -> bytes:
        size = _FRAGMENT_BYTES if fragmented else len(payload) + 1
        starts = range(0, len(payload) or 1, size)
        frames = (
            Frame(Opcode.CONT if at else Opcode.TEXT, payload[at : at + size], at == starts[-1])
            for at in starts
        )
        return b"".join(frame.serialize(mask=True) for frame in frames)

    def write(self, data: bytes, *, ends_frame: bool = True) -> None:
        if self._end is None:
            self.stream.send(data)
            self._is_within_frame = not ends_frame
            self._flush()

    def receive(self, deadline: float) -> bytes | None:
        if self._end and not self._messages:
            raise self._end
        return super().receive(deadline)

    def close(self, *, patiently: bool = True) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_close(CloseCode.NORMAL_CLOSURE)
            self._flush()
        super().close(patiently=patiently)

    def _unframe(self, data: bytes) -> None:
        protocol = self._protocol
        was_open = protocol.state is State.OPEN
        protocol.receive_data(data)
        for event in protocol.events_received():
            if isinstance(event, Frame) and self._end is None:
                self._take(event)
        if protocol.parser_exc and self._end is None:
            self._end = FramingError(f"no WebSocket frame ({protocol.parser_exc})", data)
        self._flush()
        if was_open and self._end and not self._messages:
            raise self._end

    def _take(self, frame: Frame) -> None:
        if frame.opcode is Opcode.CLOSE:
            self._end = ClosedError()
        elif frame.opcode is Opcode.BINARY:
            self._end = FramingError("a binary message", bytes(frame.data))
        elif frame.opcode in DATA_OPCODES:
            self.unframed += frame.data
            if frame.fin:
                self._messages.append(bytes(self.unframed))
                self.unframed.clear()

    def _flush(self) -> None:
        """Send what the protocol owes, such as a pong, but never inside a frame of ours."""
        if not self._is_within_frame:
            owed = b"".join(self._protocol.data_to_send())
            if self.stream.unread_input() < _MOST_UNREAD:
                self.stream.send(owed)
