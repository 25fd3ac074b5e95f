"""The three framings. Each serves until it is interrupted, or its input ends."""

import socketserver
import struct
import sys
from contextlib import suppress
from pathlib import Path

from conformance.reference.velox_server.replies import MAX_PAYLOAD_BYTES, reply_to

_LENGTH = struct.Struct("=I")


def serve_native() -> None:
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    while len(prefix := source.read(_LENGTH.size)) == _LENGTH.size:
        (length,) = _LENGTH.unpack(prefix)
        if length > MAX_PAYLOAD_BYTES:
            return
        if reply := reply_to(source.read(length)):
            sink.write(_LENGTH.pack(len(reply)) + reply)
            sink.flush()


class _LineHandler(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        with suppress(ConnectionError):
            while (line := self.rfile.readline(MAX_PAYLOAD_BYTES + 1)).endswith(b"\n"):
                if reply := reply_to(line):
                    self.wfile.write(reply + b"\n")


def serve_unix(path: str) -> None:
    with socketserver.ThreadingUnixStreamServer(path, _LineHandler) as server:
        server.daemon_threads = True
        try:
            print(f"unix:{path}", flush=True)
            server.serve_forever()
        finally:
            Path(path).unlink(missing_ok=True)


def serve_websocket(port: int) -> None:
    from websockets.exceptions import ConnectionClosed
    from websockets.sync.server import ServerConnection, serve

    def converse(connection: ServerConnection) -> None:
        with suppress(ConnectionClosed):
            for message in connection:
                if isinstance(message, bytes):
                    return connection.close(1003, "text messages only")
                if reply := reply_to(message.encode()):
                    connection.send(reply.decode())
        return None

    with serve(converse, "127.0.0.1", port, max_size=MAX_PAYLOAD_BYTES) as server:
        print(f"ws://127.0.0.1:{server.socket.getsockname()[1]}", flush=True)
        server.serve_forever()
