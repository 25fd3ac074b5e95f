"""The inputs of each operation, with what the user has said of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl

from conformance.case import Invariant
from conformance.contracts.modules import import_rules
from conformance.contracts.pins import Pin
from conformance.contracts.rules import Rulebook
from conformance.document.pointer import Steps
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.generate.real_values import with_pins
from conformance.openapi.description import Description
from conformance.openapi.operation import (
    FORM,
    MULTIPART,
    Content,
    Operation,
    Parameter,
    essence,
    is_json,
)
from conformance.openapi.servers import moved
from conformance.targets.api.inputs import (
    ANYTHING,
    Body,
    Input,
    Parameters,
    compose_parameters,
    entry_for,
    sent_as,
)
from conformance.targets.base import Crash
from conformance.targets.http.address import Address
from conformance.targets.http.client import Client
from conformance.targets.http.variables import expanded

_ELSEWHERE = "its own `servers` are not at --url; check it apart, with --include and its own --url"
_SET_BY_HTTP = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")


@dataclass(eq=False)
class Endpoint:
    """An operation that may be called, and what has been learnt of it."""

    operation: Operation
    parameters: Parameters | None
    bodies: list[Body]
    arguments: Json = field(default_factory=dict)  # of the control, before real ids are put in
    body: Body | None = None  # of the control
    is_reached: bool | None = None  # None until it has been tried
    why_not: str = ""
    said: str = ""  # in the first refusal of a valid request, fit to be shown
    is_withheld: bool = False  # no request to it was safe
    is_elsewhere: bool = False  # its own `servers` are not at --url
    has_accepted: bool = False
    unconfirmed: set[int] = field(
        default_factory=set
    )  # workers whose last request it did not accept
    outages: int = 0  # times that its control was refused, which voids what it had answered since
    why_lost: str = ""  # its control is no longer accepted
    spends_its_subject: bool = False  # it works once on each resource, as `cancel` does
    only_creates: bool = False  # it is a PUT whose control is refused for a resource that exists
    takes_weak_tags: bool = False  # in `If-Match`
    statuses: Counter[int] = field(default_factory=Counter)
    gaps: dict[tuple[Invariant, str], None] = field(default_factory=dict)  # what is not checked
    unstated: dict[str, dict[str, None]] = field(default_factory=dict)  # reasons, by entry
    crashes_of_cases: set[tuple[str, str]] = field(default_factory=set)
    is_fatal: dict[Steps, bool] = field(default_factory=dict)  # any made-up id at that place
    fatal_references: set[str] = field(default_factory=set)  # members that must not name nothing

    def claim(self, crash: Crash, occasion: str = "") -> None:
        """A case has met this crash, so no scenario need report it."""
        self.crashes_of_cases.add((crash.summary, occasion))

    def gap(self, reason: str, invariant: Invariant = Invariant.VALIDATION) -> None:
        self.gaps[invariant, reason] = None

    def header(self, name: str) -> Parameter | None:
        """By its name in lower case, if it is declared and the run may choose its value."""
        own = self.parameters.by_place.values() if self.parameters else ()
        return next((p for p in own if (p.location, p.name.lower()) == ("header", name)), None)

    def input(self, entry: str | None) -> Input | None:
        inputs = (*self.bodies, self.parameters)
        return next((each for each in inputs if each and each.entry == entry), None)


def given_values(written: Sequence[str], operations: Sequence[Operation]) -> dict[str, str]:
    known = {parameter.name for each in operations for parameter in each.parameters}
    values = {}
    for name, equals, value in (pair.partition("=") for pair in written):
        value = expanded(value, f"--param {name}")
        if not (equals and value.isprintable()):
            raise InputError("--param takes NAME=VALUE, with no control character")
        if name not in known:
            raise InputError(f"--param: no operation to be checked has a parameter {name!r}")
        values[name] = value
    return values


def endpoints_of(
    client: Client, description: Description, operations: Sequence[Operation]
) -> list[Endpoint]:
    fixed = _fixed(client)
    varied: dict[Operation, list[Parameter]] = {}
    description.compose(str(ANYTHING[1]), {})
    for operation in operations:
        known = description.security_schemes
        schemes = (known[name] for each in operation.security for name in each if name in known)
        taken = fixed | {(each.location, each.name.lower()) for each in schemes}
        own = [p for p in operation.parameters if (p.location, p.name.lower()) not in taken]
        varied[operation] = own
        compose_parameters(description, operation, own)
    endpoints, elsewhere = [], _elsewhere(client.address, operations)
    for operation, own in varied.items():
        endpoint = Endpoint(operation, None, [])
        if operation in elsewhere:
            endpoint.is_elsewhere = endpoint.is_withheld = True
            endpoint.is_reached, endpoint.why_not = False, _ELSEWHERE
        for name in operation.callbacks:
            endpoint.gap(f"its callback {name!r} is not awaited")
        for name, location in operation.misplaced.items():
            why = f"{location!r} is no `in` of this version of OpenAPI"
            endpoint.gap(f"its parameter {name!r} is not sent: {why}")
        for name in operation.unread:
            endpoint.gap(f"`{name}` is not read: this version of OpenAPI has none there")
        try:
            endpoint.parameters = Parameters(description, operation, own) if own else None
        except InputError as error:
            endpoint.gap(f"its parameters are not swept: {error}")
            endpoint.arguments = _untyped(own)
        contents = _contents(operation)[: 1 if ("header", "content-type") in fixed else None]
        for content in contents:
            try:
                entry = entry_for(content) if endpoint.bodies else "#"
                endpoint.bodies.append(body := _body(description, operation, content, entry))
                for part in body.unwritten:
                    endpoint.gap(f"its part {part.name!r} is not written in {part.media_type}")
            except InputError as error:
                endpoint.gap(f"its body in {content.media_type} is not swept: {error}")
        endpoints.append(endpoint)
    return endpoints


def _elsewhere(address: Address, operations: Sequence[Operation]) -> set[Operation]:
    """Those that --url does not stand for. If that were all, it is meant for the first."""
    base, host = address.path.rstrip("/"), str(address.origin).partition("://")[2]

    def is_here(operation: Operation) -> bool:
        is_named = any(each.host == host and base in each.paths for each in operation.servers)
        return is_named or moved(base, operation.servers, operation.common_servers) is not None

    away = {each for each in operations if not is_here(each)}
    if len(away) == len(operations):
        return {each for each in away if each.servers != operations[0].servers}
    return away


def _fixed(client: Client) -> set[tuple[str, str]]:
    """The parameters that the user gives with every request, or that HTTP itself sets."""
    headers = [(name.lower(), value) for name, value in client.credentials.headers_given]
    cookies = (each for name, value in headers if name == "cookie" for each in value.split(";"))
    return {
        *(("header", name) for name in (*dict(headers), *_SET_BY_HTTP)),
        *(("query", name.lower()) for name, _ in parse_qsl(client.address.query)),
        *(("cookie", each.partition("=")[0].strip().lower()) for each in cookies),
    }


def _untyped(parameters: Sequence[Parameter]) -> dict[str, dict[str, object]]:
    arguments: dict[str, dict[str, object]] = {}
    for each in parameters:
        if each.required:
            arguments.setdefault(each.location, {})[each.name] = next(iter(each.examples), 1)
    return arguments


def _contents(operation: Operation) -> list[Content]:
    """JSON first, and one for each media type however it is spelt."""
    listed = operation.body.content.values() if operation.body else ()
    ordered = sorted(listed, key=lambda each: not is_json(each.media_type))
    by_type = {essence(sent_as(each)): each for each in reversed(ordered)}
    return [each for each in ordered if each in by_type.values()]


def _body(description: Description, operation: Operation, content: Content, entry: str) -> Body:
    if content.unread and essence(content.media_type).startswith("multipart/"):
        raise InputError(f"parts are not written by `{content.unread[0]}` there")
    body = Body(description, operation, content, entry)
    kinds = {kind for node in body.branches_at(()) for kind in node.types or ()}
    is_form = essence(body.media_type) in (FORM, MULTIPART)
    if not (body.is_json or is_form or kinds <= {"string"}):
        raise InputError("only a string can be written in that media type")
    return body


def add_rules_and_pins(
    endpoints: Sequence[Endpoint], rules: Sequence[str], pins: Sequence[Pin]
) -> None:
    bodies = [body for each in endpoints for body in each.bodies]
    for written in rules:
        pattern, equals, module = written.rpartition("=")
        if not equals:
            raise InputError("--rules takes OPERATION=MODULE, as in 'POST /stays=stay_rules.py'")
        members = vars(import_rules(module, Path()))
        if not (named := [each for each in bodies if each.operation.is_named_by(pattern)]):
            raise InputError(f"--rules {pattern!r} names no operation that has a body")
        for body in named:
            body.contract.rulebook = Rulebook(
                members, module, body.contract.oracle.is_valid, body.contract.layout
            )
    pinned = with_pins([each.contract for each in bodies], pins)
    for body, contract in zip(bodies, pinned, strict=True):
        body.contract = contract
        body.pinned = {pin.names[-1] for pin in pins if pin.names}
