"""Contracts as the operations of an OpenAPI 3.1 document."""

import re
from collections.abc import Mapping, Sequence

from conformance.contracts.contract import Contract
from conformance.document.values import Json
from conformance.schema import keywords
from conformance.schema.flat import flatten

ECHO = "x-conformance-echo"  # of an operation: the pointer at which a 2xx holds the request's body

_MOST_INLINED = 5_000  # subschemas; past it, references stay
_REFUSALS = {"400": "Refused", "413": "Refused as too large", "422": "Refused"}


def wrapped(paths: Mapping[str, Sequence[Contract]], *, echo_at: str | None = None) -> Json:
    """A POST at each path, which takes a document of any of its entry points."""
    components: dict[str, Json] = {}
    operations = {
        path: {"post": _operation(path, entries, components, echo_at)}
        for path, entries in paths.items()
    }
    names = dict.fromkeys(entry.name for entries in paths.values() for entry in entries)
    return {
        "openapi": "3.1.0",
        "info": {"title": ", ".join(names), "version": "1"},
        "paths": operations,
        **({"components": {"schemas": components}} if components else {}),
    }


def _operation(
    path: str, entries: Sequence[Contract], components: dict[str, Json], echo_at: str | None
) -> Json:
    bodies = [_Inliner(entry, components).schema() for entry in entries]
    content = {"application/json": {"schema": bodies[0] if len(bodies) == 1 else {"anyOf": bodies}}}
    accepted = {"description": "Accepted", **({"content": content} if echo_at == "" else {})}
    refused = {status: {"description": text} for status, text in _REFUSALS.items()}
    return {
        "operationId": _slug(f"post{path}"),
        "requestBody": {"required": True, "content": content},
        "responses": {"2XX": accepted, **refused},
        **({} if echo_at is None else {ECHO: echo_at}),
    }


def _slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")


class _Inliner:
    """schemathesis reaches the bounds of a subschema only where it is written in place."""

    def __init__(self, contract: Contract, components: dict[str, Json]) -> None:
        self._components = components
        self._prefix = _slug(contract.name + contract.entry.rpartition("/")[2]) or "schema"
        self._room = _MOST_INLINED
        root = flatten(contract.schema.root)
        self._definitions = {"#": root}
        if isinstance(root, dict):
            del root["$schema"]
            named = root.pop("$defs", {})
            self._definitions |= {f"#/$defs/{name}": each for name, each in named.items()}

    def schema(self) -> Json:
        schema = self._use("#", ())
        return schema if isinstance(schema, dict) else {} if schema else {"not": {}}

    def _use(self, address: str, within: tuple[str, ...]) -> Json:
        if address not in within and self._room > 0:
            return self._copy(self._definitions[address], (*within, address))
        name = self._prefix + address.replace("#/$defs/", ".").removesuffix("#")
        if name not in self._components:
            self._components[name] = {}  # it may refer to itself
            self._components[name] = self._copy(self._definitions[address], (*within, address))
        return {"$ref": f"#/components/schemas/{name}"}

    def _copy(self, schema: Json, within: tuple[str, ...]) -> Json:
        self._room -= 1
        if not isinstance(schema, dict):
            return schema
        copy = {}
        for keyword, value in schema.items():
            if keyword in keywords.ONE_SCHEMA:
                copy[keyword] = self._copy(value, within)
            elif keyword in keywords.SCHEMA_LISTS:
                copy[keyword] = [self._copy(each, within) for each in value]
            elif keyword in keywords.SCHEMA_MAPS:
                copy[keyword] = {name: self._copy(each, within) for name, each in value.items()}
            elif keyword != "$ref":
                copy[keyword] = value
        if "$ref" not in schema:
            return copy
        target = self._use(schema["$ref"], within)
        if isinstance(target, dict) and not copy.keys() & keywords.FIELDS.keys():
            return target | copy
        return copy | {"allOf": [target, *copy.get("allOf", ())]}
