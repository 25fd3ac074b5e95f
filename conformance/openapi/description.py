"""An OpenAPI description, read from a file or a URL, and the schemas in it."""

import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from conformance.contracts.contract import Contract
from conformance.document.files import name_of, naming, read_data
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, steps_to
from conformance.document.values import Json
from conformance.document.write import write_ascii
from conformance.errors import InputError, NoVerdictError
from conformance.openapi.bundling import bundled, copied, fragment_of, parts
from conformance.schema.build import Graph
from conformance.schema.dialect import api_version
from conformance.schema.load import Schema
from conformance.schema.sources import Sources
from conformance.targets.http.client import Client
from conformance.targets.http.served import fetch

REQUEST, RESPONSE = "readOnly", "writeOnly"  # each by the members that it does not carry

_MOST_HOPS = 50


class Description:
    def __init__(self, document: Json, name: str, path: Path | None, refs: Mapping[str, Path]):
        if api_version(document) is None:
            raise InputError(f"{name} is no OpenAPI document: it has no `openapi` version")
        if not isinstance(document.get("paths"), dict):
            raise InputError(f"{name} has no `paths`")
        if not isinstance(version := document.get("openapi", ""), str):
            raise InputError(f'{name}: `openapi` must be a string, such as "{version}.0" in quotes')
        self.name = name
        with naming(name):
            self.document: Json = bundled(document, path, refs)
        self._graphs: dict[str, Graph] = {}

    @cached_property
    def plain(self) -> dict[str, Any]:
        """With floats, as other tools read it."""
        plain: dict[str, Any] = json.loads(write_ascii(self.document))
        return plain

    def resolved(self, steps: Steps) -> tuple[Steps, Json]:
        """The object at a place, past any references. It is empty if there is none."""
        for _ in range(_MOST_HOPS):
            try:
                value = at(self.document, steps)
            except (LookupError, TypeError):
                break
            if not isinstance(value, dict):
                break
            if not isinstance(value.get("$ref"), str):
                return steps, value
            steps = steps_to(self.document, unquote(value["$ref"][1:])) or ()
        return steps, {}

    def contract(self, name: str, steps: Steps, direction: str) -> Contract:
        """Raises `InputError` if that is no valid schema."""
        graph = self._graphs.pop(direction, None)  # one that fails is not used again
        graph = graph or Graph(Sources(self._as_sent(direction), self.name, None, {}))
        schema = Schema(graph, fragment_of(steps)[1:], directed=True)
        self._graphs[direction] = graph
        schema.entry = "#"  # its operation names it
        return Contract(name, name, schema, one_way_members=self._one_way_members)

    @cached_property
    def _one_way_members(self) -> frozenset[str]:
        objects = [steps for steps, part in parts(self.document) if "properties" in part]
        marked = (self._marked(steps, mark, 0) for steps in objects for mark in (REQUEST, RESPONSE))
        return frozenset().union(*marked)

    def _as_sent(self, direction: str) -> Json:
        """A request need not carry a read-only member, nor a response a write-only one."""
        document = copied(self.document)
        for steps, part in parts(document):
            if isinstance(part.get("required"), list) or isinstance(part.get("properties"), dict):
                absent = self._marked(steps, direction, 0)
                # One branch of an `allOf` may demand what another defines.
                if steps[-2:-1] == ("allOf",):
                    absent |= self._marked(steps[:-2], direction, 0)
                _leave_out(part, absent, keep_properties=direction == RESPONSE)
        return document

    def _marked(self, steps: Steps, mark: str, depth: int) -> set[str]:
        steps, schema = self.resolved(steps)
        members, branches = schema.get("properties"), schema.get("allOf")
        names = {
            name
            for name, member in (members.items() if isinstance(members, dict) else ())
            if isinstance(member, dict)
            and True in (member.get(mark), self.resolved((*steps, "properties", name))[1].get(mark))
        }
        for index in range(len(branches) if isinstance(branches, list) and depth < 5 else 0):
            names |= self._marked((*steps, "allOf", index), mark, depth + 1)
        return names


def _leave_out(schema: dict[str, Json], names: set[str], *, keep_properties: bool) -> None:
    if names and isinstance(schema.get("required"), list):
        schema["required"] = [name for name in schema["required"] if str(name) not in names]
        if not schema["required"]:
            del schema["required"]
    if not keep_properties and isinstance(schema.get("properties"), dict):
        for name in names:
            schema["properties"].pop(name, None)


def as_request(contract: Contract) -> Contract:
    """A schema of an OpenAPI file as the body of a request, which has no read-only members."""
    schema = contract.schema
    main = schema.sources.main
    if not main.is_api or not any(REQUEST in part for _, part in parts(schema.document)):
        return contract
    document = {"paths": {}, **schema.document}
    description = Description(document, main.file.name, main.file.path, schema.sources.refs)
    sent = description.contract(contract.name, schema.place.steps, REQUEST)
    sent.schema.entry = schema.entry
    return replace(contract, schema=sent.schema, one_way_members=sent.one_way_members)


def read_description(file: str, refs: Mapping[str, Path]) -> Description:
    return Description(read_data(file), name_of(file), None if file == "-" else Path(file), refs)


def fetch_description(client: Client, refs: Mapping[str, Path]) -> Description:
    from conformance.document.yaml import parse_yaml

    name = client.address.shown
    try:
        text = fetch(client).text.removeprefix("\ufeff")
    except NoVerdictError as error:
        raise NoVerdictError(f"the description cannot be read: {error}") from None
    finally:
        client.close()
    try:
        document = parse(text) if text.lstrip().startswith("{") else parse_yaml(text)
    except InputError:  # its message may quote the reply, and that a credential
        raise InputError(f"{name} gives neither JSON nor YAML") from None
    return Description(document, name, None, refs)
