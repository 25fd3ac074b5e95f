"""A reader of Velox's three kinds of JSON-RPC message."""

from typing import Any

from conformance.builtin.support import exact
from conformance.builtin.support.adapter import Adapter
from conformance.builtin.support.shapes import (
    anything,
    integer,
    nullable,
    one_of,
    record,
    require,
    text,
)

_DETAIL_OF_CODE = {-32013: "httpStatus", -32011: "path", -32014: "retryAfterSec"}


def _id(value: Any) -> None:
    require(type(value) in (int, str), "must be an integer or a string")


_VERSION = one_of("2.0")
_PARAMS = record({}, closed=False)
_DETAILS = {
    **dict.fromkeys(("httpStatus", "retryAfterSec"), nullable(integer())),
    **dict.fromkeys(("path", "taskId", "expected", "actual"), nullable(text())),
}
_ERROR = record(
    {"code": integer(), "message": text()}, {"data": nullable(record({}, _DETAILS, closed=False))}
)
_REQUEST = record({"jsonrpc": _VERSION, "method": text()}, {"id": _id, "params": _PARAMS})
_RESPONSE = record({"jsonrpc": _VERSION, "id": _id}, {"result": anything, "error": _ERROR})
_NOTIFICATION = record({"jsonrpc": _VERSION, "method": text(), "params": _PARAMS})


def read_request(message: str) -> Any:
    return exact.load_as(_REQUEST, message)


def read_notification(message: str) -> Any:
    return exact.load_as(_NOTIFICATION, message)


def read_response(message: str) -> Any:
    response = exact.load_as(_RESPONSE, message)
    require(("result" in response) != ("error" in response), "needs one of result and error")
    error = response.get("error")
    if error and (detail := _DETAIL_OF_CODE.get(error["code"])):
        require(detail in (error.get("data") or {}), f"error: data.{detail} is missing")
    return response


_READERS = {
    "#/$defs/Request": read_request,
    "#/$defs/Response": read_response,
    "#/$defs/Notification": read_notification,
}
_SHAPES = dict(zip(_READERS, (_REQUEST, _RESPONSE, _NOTIFICATION), strict=True))


class Implementation(Adapter):
    contract = "velox"
    entries = tuple(_READERS)

    def validate(self, text: str) -> Any:
        return exact.load_as(_SHAPES[self.entry], text)

    def read(self, text: str, context: Any) -> Any:
        return _READERS[self.entry](text)


adapter = Implementation(any_name=True)
