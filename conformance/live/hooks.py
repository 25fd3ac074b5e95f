"""Our checks, for a plain `schemathesis run`: SCHEMATHESIS_HOOKS=conformance.live.hooks."""

import threading
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import schemathesis

from conformance.contracts.contract import Contract
from conformance.document.differences import differences
from conformance.document.parse import parse
from conformance.document.pointer import pointer
from conformance.document.values import ABSENT
from conformance.document.write import excerpt, write_ascii
from conformance.errors import InputError
from conformance.invariants.diagnoses import likely_cause
from conformance.invariants.responses import ResponseJudge
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction
from conformance.openapi.operation import Operation, covering, is_json
from conformance.openapi.wrapping import ECHO
from conformance.schema.verdict import Expect
from conformance.targets.http.disclosure import Disclosure
from conformance.targets.http.echo import echoed
from conformance.targets.http.wire import Response

_lock = threading.Lock()  # the oracle is not made for the engine's workers
_known: dict[int, tuple[Any, Description]] = {}


@schemathesis.check
def conformance_request(context: Any, response: Any, case: Any) -> None:
    """A body that the exact oracle refuses is not accepted."""
    with _lock:
        text, contract = _accepted_text(response, case)
        if contract and (label := contract.oracle.label(text)).expect is Expect.REJECT:
            found = contract.oracle.violations(label.value)[:1]
            _fail("an invalid body is accepted", *(f"{v.pointer}: {v.message}" for v in found))


@schemathesis.check
def conformance_response(context: Any, response: Any, case: Any) -> None:
    """A response keeps its schema, read exactly: a decimal does not come back as a number."""
    with _lock:
        operation = _operation_of(case)
        judge = _judge(_description(case), operation) if operation else None
        for flaw in judge.of_body(_ours(response)) if judge else ():
            _fail(flaw.diagnosis.message, f"{flaw.pointer}: {flaw.got}", flaw.diagnosis.hint)


@schemathesis.check
def conformance_echo(context: Any, response: Any, case: Any) -> None:
    """An operation marked `x-conformance-echo` writes back the very value that it took."""
    with _lock:
        operation = _operation_of(case)
        text, contract = _accepted_text(response, case)
        if not (operation and contract and isinstance(place := operation.source.get(ECHO), str)):
            return
        if (label := contract.oracle.label(text)).expect is not Expect.ACCEPT:
            return
        try:
            returned = parse(echoed(_ours(response), place, text, Disclosure(is_whole=True)) or "")
        except InputError:
            raise AssertionError("the document is not written back") from None
        for steps, sent, got in differences(label.value, returned):
            cause = likely_cause(sent, got)
            shown = ["nothing" if each is ABSENT else excerpt(each) for each in (sent, got)]
            _fail(cause.message, f"{pointer(steps)}: {' became '.join(shown)}", cause.hint)


def _fail(message: str, *details: str) -> None:
    raise AssertionError("\n".join([message, *details]))


def _ours(response: Any) -> Response:
    headers = {name.lower(): values[-1] for name, values in response.headers.items()}
    return Response(response.status_code, headers, response.content)


def _accepted_text(response: Any, case: Any) -> tuple[str, Contract | None]:
    """The JSON body of a request that got a 2xx, and its contract."""
    request, operation = response.request, _operation_of(case)
    media_type = request.headers.get("Content-Type", "")
    is_ours = request.body is not None and is_json(media_type)
    if not (operation and is_ours and 200 <= response.status_code < 300):
        return "", None
    text = request.body if isinstance(request.body, str) else request.body.decode(errors="replace")
    return text, _body(_description(case), operation, media_type)


def _operation_of(case: Any) -> Operation | None:
    """None for a request with another method than its operation's."""
    label = f"{case.method.upper()} {case.operation.path}"
    return next((each for each in _description(case).operations if each.label == label), None)


def _description(case: Any) -> Description:
    schema = case.operation.schema
    if id(schema) not in _known:  # a schema has no hash; it is kept, so that its id stays its own
        where = urlsplit(schema.location or "")
        path = Path(unquote(where.path)) if where.scheme == "file" else None
        document = parse(write_ascii(schema.raw_schema))
        _known[id(schema)] = schema, Description(document, "the description", path, {})
    return _known[id(schema)][1]


@cache
def _body(description: Description, operation: Operation, media_type: str) -> Contract | None:
    content = covering(operation.body.content, media_type) if operation.body else None
    if content is None or content.schema is None:
        return None
    return description.contract(operation.label, content.schema, Direction.REQUEST, lenient=True)


@cache
def _judge(description: Description, operation: Operation) -> ResponseJudge:
    disclosure = Disclosure()
    disclosure.learn(lambda: description.document)
    return ResponseJudge(description, operation, disclosure)
