"""Velox's messages as a client writes and reads them. The live checks name no member."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from conformance.builtin.velox import rules
from conformance.contracts.contract import Contract
from conformance.contracts.rules import Rulebook
from conformance.document.values import Json, Raw
from conformance.document.write import write
from conformance.schema.oracle import Oracle

REQUEST = "#/$defs/Request"
MARK = "jsonrpc"  # in every message
UNKNOWN = "conformance-unknown-"  # begins the name of each method that we make up
METHOD_NOT_FOUND = -32601
ID = ("id",)
PARAMS = "params"

_LETTERS = "".join(f"(?:{letter}|\\\\u{ord(letter):04x})" for letter in "method")
# Up to the start of whatever a lenient reader could take for the name of a method.
_BEFORE_NAME = _LETTERS + r"""\\*["']?\s*:[\s\[]*\\*["']"""
_PLAIN_NAME = re.compile(r'(?<="method":)"[\w-]*"')
_FIRST_MEMBER = re.compile(r"""(?<=\{)(?=\s*["'])""")


def message(method: str, identifier: Json = None, params: Json = None) -> str:
    """A `Request`. With no identifier, it is not to be answered."""
    members = {MARK: "2.0", "id": identifier, "method": method, PARAMS: params}
    return write({name: value for name, value in members.items() if value is not None})


def disarmed(text: str, safe: Iterable[str]) -> str:
    """The text with each method that is not `safe` renamed to one that no server has."""
    kept = "|".join([UNKNOWN, *(re.escape(write(name)[1:]) for name in safe)])
    return re.sub(f"(?i:{_BEFORE_NAME})(?!{kept})", lambda found: found[0] + UNKNOWN, text)


def calling(text: str, method: str, params: Json) -> str | None:
    """The text as a call of another method, if it plainly names one."""
    called, count = _PLAIN_NAME.subn(lambda _: write(method), text)
    if not count:
        return None
    return called if params is None else with_member(called, PARAMS, params)


def with_member(text: str, name: str, value: Json) -> str:
    """The text, which need not be JSON, with a member put first unless it may have it."""
    if f'"{name}"' in text:
        return text
    return _FIRST_MEMBER.sub(lambda _: f'"{name}":{write(value)},', text, count=1)


def id_of(value: Json) -> Json:
    return value.get("id") if isinstance(value, dict) else None


def method_of(value: Json) -> Json:
    return value.get("method") if isinstance(value, dict) else None


def error_of(response: Json) -> Json:
    return response["error"]


def is_notification(value: Json) -> bool:
    """Is it meant as one? It need not be valid."""
    return isinstance(value, dict) and "method" in value and not {"result", "error"} & set(value)


class Answer(NamedTuple):
    """What is meant as a `Response`. It need not be valid."""

    id: Json
    is_error: bool
    is_result: bool
    code: Json
    result: Json

    @classmethod
    def of(cls, value: Json) -> "Answer":
        members = value if isinstance(value, dict) else {}
        error = members.get("error")
        code = error.get("code") if isinstance(error, dict) else None
        is_error = error is not None
        is_result = "result" in members and not is_error
        return cls(members.get("id"), is_error, is_result, code, members.get("result"))


def without_null_id(response: Json) -> Json:
    """JSON-RPC demands a null id where none can be read, which the schema forbids."""
    is_null = isinstance(response, dict) and response.get("id", 0) is None
    return {**response, "id": 0} if is_null else response


def _elided(members: dict[str, Json], *names: str) -> dict[str, Json]:
    held = (name for name in names if isinstance(members.get(name), str | dict | list))
    return members | {name: Raw("...") for name in held if members[name]}


class Judges(Struct, frozen=True):
    """The judges of all that passes over a connection."""

    request: Oracle
    response: Oracle
    notification: Oracle
    identifier: Oracle
    rulebook: Rulebook
    shows_all: bool = False  # --show-responses

    def shown(self, message: Json, text: str) -> str:
        """A message of the server's, less the data that it carries."""
        if self.shows_all or not isinstance(message, dict):
            return text
        reduced = _elided(message, "result", "params")
        if isinstance(error := message.get("error"), dict):
            reduced["error"] = _elided(error, "data")
        return text if reduced == message else write(reduced)

    @classmethod
    def of(cls, contract: Contract) -> "Judges":
        names = ("Request", "Response", "Notification", "Id")
        request, response, notification, identifier = (
            Oracle(contract.schema.at(f"#/$defs/{name}")) for name in names
        )
        return cls(
            request, response, notification, identifier, Rulebook(vars(rules), rules.__name__)
        )
