"""A Velox server that shares no code with the suite. Each trait is one choice or one mistake.

As a program it is a native messaging host: python mock.py TRAIT...
"""

import json
import os
import struct
import sys
import threading
import time
from contextlib import suppress
from decimal import Decimal


class Hangup(Exception):
    """End the connection."""


class Death(Exception):
    """End the server."""


def _refuse(name):
    raise ValueError(name)


def _number(text):
    number = Decimal(text)
    return int(number) if abs(number.adjusted()) < 30 and number == int(number) else float(number)


def is_id(value):
    return type(value) in (int, str)


def is_request(message):
    return (
        isinstance(message, dict)
        and set(message) <= {"jsonrpc", "id", "method", "params"}
        and message.get("jsonrpc") == "2.0"
        and isinstance(message.get("method"), str)
        and is_id(message.get("id", 0))
        and isinstance(message.get("params", {}), dict)
    )


def error(identifier, code, **more):
    return {"jsonrpc": "2.0", "id": identifier, "error": {"code": code, "message": "no", **more}}


class Peer:
    """One connection. `send` takes a payload."""

    def __init__(self, traits, send, seen=None):
        self.has = set(traits).__contains__
        self.seen = [] if seen is None else seen
        self._send = send
        self._lock = threading.Lock()
        self._count = 0
        self._is_stuck = False

    def say(self, value):
        text = json.dumps(value, ensure_ascii=False, indent=1 if self.has("pretty") else None)
        with self._lock:
            self._send(text.encode(errors="backslashreplace"))

    def later(self, seconds, value):
        def say():
            with suppress(Exception):  # the client may have left
                self.say(value)

        timer = threading.Timer(seconds, say)
        timer.daemon = True
        timer.start()

    def take(self, payload):
        self.seen.append(payload)
        self._count += 1
        if self._is_stuck:
            return None
        if self.has("chatty"):
            self.say({"jsonrpc": "2.0", "method": "tick", "params": {"id": self._count, "é": 1}})
        if self.has("bare-notifications"):
            self.say({"jsonrpc": "2.0", "method": "tick"})
        try:
            text = payload.decode("latin-1" if self.has("latin-1") else "utf-8")
            message = json.loads(text, parse_constant=_refuse, parse_float=_number)
        except (ValueError, RecursionError):
            return self.refuse(None, -32600 if self.has("one-code") else -32700)
        if self.has("lenient") and isinstance(message, dict):
            message.pop("extra", None)
        if not is_request(message):
            identifier = message.get("id") if isinstance(message, dict) else None
            keeps = is_id(identifier) or (self.has("echoes-any-id") and identifier is True)
            return self.refuse(identifier if keeps else None, -32600)
        return self.serve(message)

    def refuse(self, identifier, code):
        has = self.has
        if has("dies-on-bad-json") and code == -32700:
            raise Death
        if has("closes") or (has("closes-on-bad-json") and code == -32700):
            raise Hangup
        if has("ignores-invalid") or (has("silent") and identifier is None):
            return
        if has("null-ids"):
            identifier = None
        if has("zero-for-null") and identifier is None:
            identifier = 0
        reply = error(0 if has("zero-for-all") else identifier, code)
        if has("result-for-invalid"):
            reply = {"jsonrpc": "2.0", "id": identifier, "result": None}
        if has("omits-null-id") and identifier is None:
            del reply["id"]
        self.deliver(reply)
        self._is_stuck = has("stuck") and code == -32700
        if has("errs-then-closes"):
            raise Hangup

    def serve(self, message):
        has, identifier = self.has, message.get("id")
        if identifier is None:
            if has("answers-notifications") or (has("answers-some") and message.get("params")):
                self.say(error(None, -32601))
            if has("answers-late"):
                self.later(0.3, error(None, -32601))
            if has("closes-on-notifications"):
                raise Hangup
            return
        if identifier == "":
            self._is_stuck = has("hangs")
            if has("dies-on-empty-id"):
                raise Death
            if has("closes-on-empty-id"):
                raise Hangup
        if self._is_stuck or has("ignores-unknown") or (has("truthy-id") and not identifier):
            return
        reply = self.answer(message, self.returned(identifier))
        self.deliver(reply)
        if has("twice") and "params" in message:
            self.deliver(reply)

    def returned(self, identifier):
        has, is_text = self.has, isinstance(identifier, str)
        if has("digits-as-number") and is_text and identifier.isdecimal():
            return int(identifier)
        if has("id-as-text"):
            return str(identifier)
        if has("rounds-id") and not is_text:
            return int(float(identifier))
        if has("trims-id") and is_text:
            return identifier.strip()
        return None if has("null-for-unknown") else identifier

    def answer(self, message, identifier):
        has = self.has
        results = {
            "ping": "pong" if has("pong") else None,
            "clock": time.monotonic_ns(),
            "echo": message.get("params", {}),
        }
        if message["method"] in results or has("result-for-unknown"):
            return {"jsonrpc": "2.0", "id": identifier, "result": results.get(message["method"])}
        if message["method"] == "fetch":
            return error(identifier, -32013, data={} if has("no-detail") else {"httpStatus": 503})
        reply = error(identifier, -32000 if has("wrong-code") else -32601)
        if has("null-result-too"):
            reply["result"] = None
        if has("extra-member"):
            reply["took"] = 1
        if has("text-data"):
            reply["error"]["data"] = "why"
        return reply

    def deliver(self, reply):
        if self.has("slow"):
            self.later(0.03, reply)
        elif self.has("out-of-order") and self._count % 2:
            self.later(0.004, reply)
        else:
            self.say(reply)


def _frames(buffer, prefixed):
    """Takes each whole frame off the buffer as it is asked for."""
    while True:
        if prefixed:
            start = 4
            end = after = 4 + int.from_bytes(buffer[:4], sys.byteorder)
        else:
            start, end = 0, buffer.find(b"\n")
            after = end + 1
        if end < 0 or after > len(buffer):
            return
        payload = bytes(buffer[start:end])
        del buffer[:after]
        yield payload


def converse(traits, read, write, *, prefixed, seen=None):
    def send(payload):
        length = len(payload.decode() if "counts-characters" in traits else payload)
        frame = struct.pack("=I", length) + payload if prefixed else payload + b"\n"
        for piece in (frame[:2], frame[2:]) if "in-pieces" in traits else (frame,):
            write(piece)

    peer, buffer = Peer(traits, send, seen), bytearray()
    while data := read():
        if "decodes-each-read" in traits:
            data = data.decode(errors="replace").encode()
        buffer += data
        for payload in _frames(buffer, prefixed):
            if "small-buffer" in traits:
                payload = payload[:4096]
            peer.take(payload)
            if "one-a-read" in traits:
                buffer.clear()
        if "forgets-the-rest" in traits and len(data) < 200:
            buffer.clear()


def _write_out(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    with suppress(Hangup):
        converse(sys.argv[1:], lambda: os.read(0, 65536), _write_out, prefixed=True)
