"""Servers on sockets of the tests' own, and runs against them."""

import shlex
import socket
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from conformance.contracts.load import load_contract
from tests.implementations.in_process import run_on
from tests.live.velox import mock


@contextmanager
def listening(handle, *, one_at_a_time=False, turns_away=False):
    """A Unix socket on which `handle(connection)` serves each client."""
    busy = threading.Lock()

    def serve_one(connection):
        with connection, suppress(OSError, mock.Hangup):
            if turns_away and not busy.acquire(blocking=False):
                return
            try:
                handle(connection)
            except mock.Death:
                listener.shutdown(socket.SHUT_RDWR)
            finally:
                if turns_away:
                    threading.Timer(0.05, busy.release).start()

    def accept():
        with suppress(OSError):
            while True:
                thread = threading.Thread(target=serve_one, args=listener.accept()[:1], daemon=True)
                thread.run() if one_at_a_time else thread.start()

    # A socket's path must be short, which that of tmp_path need not be.
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/s")
        listener.listen()
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield f"unix:{folder}/s"
        finally:
            with suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)


def unix(*traits, seen=None):
    def handle(client):
        mock.converse(traits, lambda: client.recv(65536), client.sendall, prefixed=False, seen=seen)

    return listening(
        handle, one_at_a_time="one-at-a-time" in traits, turns_away="turns-away" in traits
    )


@contextmanager
def native(*traits):
    yield "native:" + shlex.join([sys.executable, "-IS", str(Path(mock.__file__)), *traits])


@contextmanager
def ws(*traits):
    def handle(connection):
        def send(payload):
            text = payload.decode()
            if "in-pieces" in traits:
                connection.ping()
                connection.send([text[:9], text[9:]])
            else:
                connection.send(payload if "binary" in traits else text)

        peer = mock.Peer(traits, send)
        with suppress(ConnectionClosed, mock.Hangup):
            while True:
                if "one-frame-a-message" in traits:
                    pieces = list(connection.recv_streaming())
                else:
                    pieces = [connection.recv()]
                for piece in pieces:
                    peer.take(piece.encode())

    with serve(handle, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


TRANSPORTS = {"unix": unix, "native": native, "ws": ws}


@contextmanager
def servers(*descriptions):
    """Each is a transport and its traits, as words."""
    with ExitStack() as stack:
        words = [description.split() for description in descriptions]
        yield [stack.enter_context(TRANSPORTS[kind](*traits)) for kind, *traits in words]


@cache
def _velox():
    return load_contract("velox")


def run(specs, *, timeout=10.0, safe=(), **settings):
    waits = {"timeout": timeout, "start_timeout": 3 * timeout}
    return run_on(_velox(), list(specs), safe_method=safe, **waits, **settings)


def findings(run):
    return [(str(result.invariant), found) for result in run.results for found in result.findings]


def statuses(run):
    return {str(result.invariant): str(result.status) for result in run.results}


def arguments(finding, flag):
    """The values of a flag in a finding's command."""
    words = shlex.split(finding.reproduce)
    return tuple(words[at + 1] for at, word in enumerate(words) if word == flag)
