"""What the server says to a payload, on any transport."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from conformance.builtin.support import exact
from conformance.builtin.support.shapes import Refusal
from conformance.builtin.velox.reference import read_request

MAX_PAYLOAD_BYTES = 1 << 20
_METHODS: dict[str, Callable[[dict[str, Any]], Any]] = {
    "ping": lambda params: None,
    "echo": lambda params: params,
}


def reply_to(payload: bytes) -> bytes | None:
    response = _response(payload)
    return None if response is None else exact.dumps({"jsonrpc": "2.0", **response}).encode()


def _response(payload: bytes) -> dict[str, Any] | None:
    try:
        request = read_request(payload.decode())
    except (UnicodeDecodeError, Refusal):
        return _refusal(payload)
    method = _METHODS.get(request["method"])
    if method is None:
        response = _error(request.get("id"), -32601, "Method not found")
    else:
        response = {"id": request.get("id"), "result": method(request.get("params", {}))}
    return response if "id" in request else None


def _refusal(payload: bytes) -> dict[str, Any]:
    with suppress(UnicodeDecodeError, Refusal):
        message = exact.loads(payload.decode())
        identifier = message.get("id") if isinstance(message, dict) else None
        is_usable = type(identifier) in (int, str)
        return _error(identifier if is_usable else None, -32600, "Invalid Request")
    return _error(None, -32700, "Parse error")


def _error(identifier: Any, code: int, message: str) -> dict[str, Any]:
    return {"id": identifier, "error": {"code": code, "message": message}}
