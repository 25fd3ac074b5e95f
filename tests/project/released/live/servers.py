"""Faulty services, whose findings the waivers beside this file name."""

import json
import re
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler


class Rooms(BaseHTTPRequestHandler):
    """Serves api.json. It lets a newline through, and breaks its description in three ways."""

    def do_POST(self):
        try:
            room = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)))
        except (ValueError, RecursionError):
            return self.answer(400, {})
        if room == []:
            return self.answer(500, {})
        if not isinstance(room, dict) or list(room) != ["name"]:
            return self.answer(400, {})
        is_valid = isinstance(room["name"], str) and re.match("^[a-z]+$", room["name"])
        return self.answer(200, room) if is_valid else self.answer(400, {})

    def do_GET(self):
        if self.path.startswith("/price"):
            return self.answer(200, {"price": 0.1})
        if self.path.startswith("/health"):
            return self.answer(202, {})
        if self.path.startswith("/surface"):
            return self.answer(200, {"name": "two words"})
        return self.answer(200, {}) if self.path.startswith("/floors") else self.answer(500, {})

    def answer(self, status, document):
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Velox(StreamRequestHandler):
    """Gives an unknown method the wrong code, and answers with an id that is not allowed."""

    def handle(self):
        for line in self.rfile:
            try:
                request = json.loads(line)
            except (ValueError, RecursionError):
                return
            if not isinstance(request, dict):
                return
            if "id" in request:
                error = {"code": -32600, "message": "Invalid Request"}
                reply = {"jsonrpc": "2.0", "id": request["id"], "error": error}
                self.wfile.write(json.dumps(reply).encode() + b"\n")
