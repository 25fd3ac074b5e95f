"""Values for an operation's parameters, so that its body can be swept."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from urllib.parse import quote, urlencode

from conformance.document.parse import parse
from conformance.document.pointer import Steps
from conformance.document.values import Json
from conformance.document.write import write
from conformance.errors import InputError
from conformance.generate.cases import Generator
from conformance.openapi.description import REQUEST
from conformance.openapi.operations import PLACEHOLDER, Operation
from conformance.schema.verdict import Expect
from conformance.targets.http.address import escaped
from conformance.targets.http.wire import Call

_LIKELY = (1, "1")  # the first row of most tables


def given_values(written: Sequence[str], operations: Sequence[Operation]) -> dict[str, str]:
    """From each `--param NAME=VALUE`."""
    known = {parameter["name"] for each in operations for _, parameter in each.parameters}
    values = {}
    for name, equals, value in (pair.partition("=") for pair in written):
        if not (equals and value.isprintable()):
            raise InputError("--param takes NAME=VALUE, with no control character")
        if name not in known:
            raise InputError(f"--param: no operation to be checked has a parameter {name!r}")
        values[name] = value
    return values


def filled(operation: Operation, base_path: str, given: Mapping[str, str]) -> Call:
    """A request, less its body, with each parameter that is required or given."""
    values: dict[str, dict[str, Json]] = {"path": {}, "query": {}, "header": {}, "cookie": {}}
    for steps, parameter in operation.parameters:
        name, where = parameter["name"], parameter["in"]
        if where in values and (name in given or where == "path" or parameter.get("required")):
            made = (each for each in _candidates(operation, steps, parameter) if _is_usable(each))
            values[where][name] = given[name] if name in given else next(made, _LIKELY[0])
    pieces = PLACEHOLDER.split(operation.path)
    pieces[::2] = map(escaped, pieces[::2])
    pieces[1::2] = (quote(_text(values["path"].get(name, 1)), safe=",") for name in pieces[1::2])
    headers = [
        (name, _text(value)) for name, value in values["header"].items() if name.isprintable()
    ]
    if cookies := [f"{name}={quote(_text(value))}" for name, value in values["cookie"].items()]:
        headers.append(("Cookie", "; ".join(filter(str.isprintable, cookies))))
    if operation.body:
        headers.append(("Content-Type", operation.body[0]))
    query = urlencode(list(_pairs(values["query"])))
    return Call(operation.method, base_path + "".join(pieces), query, None, tuple(headers))


def _candidates(operation: Operation, steps: Steps, parameter: Json) -> Iterator[Json]:
    description = operation.description
    schema = description.resolved((*steps, "schema"))[1] or parameter
    examples = parameter.get("examples")
    yield parameter.get("example")
    for name in examples if isinstance(examples, dict) else ():
        yield description.resolved((*steps, "examples", name))[1].get("value")
    for keyword in ("example", "examples", "default", "enum"):
        value = schema.get(keyword)
        yield from value if keyword in ("examples", "enum") and isinstance(value, list) else [value]
    with suppress(InputError):
        contract = description.contract("parameter", (*steps, "schema"), REQUEST)
        yield from (v for v in _LIKELY if contract.oracle.label_value(v).expect is Expect.ACCEPT)
        cases = islice(Generator(contract).sweep(), 200)
        yield from (parse(case.text) for case in cases if case.expect is Expect.ACCEPT)


def _is_usable(value: Json) -> bool:
    text = _text(value)
    return value is not None and text.isprintable() and bool(text.strip(". "))


def _pairs(query: Mapping[str, Json]) -> Iterator[tuple[str, str]]:
    for name, value in query.items():
        if isinstance(value, dict):
            yield from ((member, _text(each)) for member, each in value.items())
        else:
            yield from ((name, _text(v)) for v in (value if isinstance(value, list) else [value]))


def _text(value: Json) -> str:
    if isinstance(value, list):
        return ",".join(map(_text, value))
    return value if isinstance(value, str) else write(value)
