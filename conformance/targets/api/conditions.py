"""Conditional requests: the header that names the version which a write is meant for."""

from msgspec.structs import replace

from conformance.targets.http.wire import Call

IF_MATCH = "if-match"
FAILED, DEMANDED = 412, 428


def with_header(call: Call, name: str, value: str) -> Call:
    others = (each for each in call.headers if each[0].lower() != name.lower())
    return replace(call, headers=(*others, (name, value)))
