"""Servers on 127.0.0.1, in a thread or in a process of their own, and runs against them."""

import json
import re
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from click.testing import CliRunner

from conformance.cli.group import cli
from conformance.errors import ConformanceError
from tests.support import ROOT

ORDER = {
    "type": "object",
    "additionalProperties": False,
    "required": ["item", "count"],
    "properties": {
        "item": {"type": "string", "minLength": 1, "maxLength": 8},
        "count": {"type": "integer", "minimum": 1, "maximum": 9},
    },
}


def is_order(order):
    if type(order) is not dict or set(order) != {"item", "count"}:
        return False
    item, count = order["item"], order["count"]
    is_count = type(count) in (int, float) and count in range(1, 10)
    return type(item) is str and 1 <= len(item) <= 8 and is_count


def orders(request):
    """A correct endpoint, which writes the order back."""
    return (200, request.json) if is_order(request.json) else (422, "no order")


@dataclass
class Request:
    number: int
    method: str
    target: str
    headers: dict
    body: bytes
    handler: BaseHTTPRequestHandler

    @property
    def path(self):
        return self.target.partition("?")[0]

    @property
    def json(self):
        try:
            return json.loads(self.body.decode())
        except (ValueError, RecursionError):
            return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        server, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(len(server.seen), self.command, self.path, self.headers, body, self)
        server.seen.append(request)
        answer = None if server.is_dead else server.answer(request)
        if answer is None:
            self.close_connection = True
            return
        status, content, headers = (*answer, {})[:3]
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        defaults = {"Content-Type": "application/json", "Content-Length": len(content)}
        for name, value in (defaults | headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self.respond
        raise AttributeError(name)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64
    is_dead = False

    def handle_error(self, *_):
        if not isinstance(sys.exception(), OSError):  # the client hung up
            super().handle_error(*_)

    def die(self):
        self.is_dead = True
        self.shutdown()
        self.socket.close()


@contextmanager
def serving(answer, tls=None):
    """`answer(request)` gives (status, body[, headers]), or None to hang up."""
    server = _Server(("127.0.0.1", 0), _Handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.answer, server.seen, server.ended = answer, [], threading.Event()
    server.url = f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.ended.set()
        server.die()


@contextmanager
def started(*command):
    """The URL of a server that prints it on standard error."""
    process = subprocess.Popen(command, stderr=subprocess.PIPE, cwd=ROOT, text=True)
    try:
        lines = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in process.stderr)
        url = next(filter(None, lines))[0]
        threading.Thread(target=_drain, args=(process.stderr,), daemon=True).start()
        yield url
    finally:
        process.kill()
        process.wait()


def _drain(stream):
    with suppress(ValueError), stream:
        while stream.read(65536):
            pass


def asgi(application):
    options = ("--host", "127.0.0.1", "--port", "0", "--no-access-log")
    return started(sys.executable, "-m", "uvicorn", application, *options)


@dataclass
class Outcome:
    status: int
    output: str
    report: dict

    @property
    def findings(self):
        return [each for result in self.report["results"] for each in result["failures"]]

    @property
    def messages(self):
        return [finding["message"] for finding in self.findings]

    def statuses(self, contract=None):
        results = [each for each in self.report["results"] if contract in (None, each["contract"])]
        return {result["invariant"]: result["status"] for result in results}


def command(*words):
    """In this process, which spares each test the imports, and in the working directory."""
    report = Path("reports/report.json")
    report.unlink(missing_ok=True)
    done = CliRunner().invoke(cli, list(map(str, words)))
    status, output = done.exit_code, done.output
    if isinstance(done.exception, ConformanceError):
        status, output = done.exception.status, f"{output}{done.exception}"
    elif done.exception and not isinstance(done.exception, SystemExit):
        raise done.exception
    return Outcome(status, output, json.loads(report.read_text()) if report.exists() else {})


def run(url, *flags):
    return command("run", "order.json", "--target", url, "--examples", 0, *flags)


def fuzz(url, *flags):
    return command("fuzz", "order.json", "--url", url, "--examples", 3, "--seed", 1, *flags)
