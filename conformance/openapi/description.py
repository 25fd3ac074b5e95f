"""An OpenAPI description: its operations, and the schemas in it."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from conformance.case import Role
from conformance.contracts.contract import Contract
from conformance.contracts.declarations import fragment_for, roles_given
from conformance.document.files import name_of, naming, read_data
from conformance.document.pointer import Steps
from conformance.document.values import Json
from conformance.document.write import write_ascii
from conformance.errors import InputError
from conformance.openapi.bundling import (
    Part,
    bundled,
    fragment_of,
    location_in,
    parts,
    resolved,
    target_of,
    transformed,
)
from conformance.openapi.directions import VARIANTS, Direction, Rewriter
from conformance.openapi.operation import (
    COMPOSED,
    Operation,
    SecurityScheme,
    operations_in,
    security_schemes,
)
from conformance.openapi.slips import check_part, check_paths
from conformance.schema.build import Graph
from conformance.schema.dialect import api_version
from conformance.schema.load import Schema
from conformance.schema.sources import Sources


class Description:
    """No schema is read until it is asked for."""

    def __init__(self, document: Json, name: str, path: Path | None, refs: Mapping[str, Path]):
        if (version := api_version(document)) is None:
            raise InputError(f"{name} is no OpenAPI document: it has no `openapi` version")
        if not isinstance(document.get("paths", document.get("webhooks")), dict):
            raise InputError(f"{name} has no `paths`")
        if not isinstance(document.get("openapi", ""), str):
            raise InputError(f'{name}: `openapi` must be a string, such as "{version}.0" in quotes')
        self.name = name
        self.version = version
        self.document: Part = {"paths": {}, **bundled(document, name, path, refs), COMPOSED: {}}
        self._roles: dict[str, Role] = {}
        self._graphs: dict[tuple[Direction, bool, bool], Graph] = {}
        with naming(name):
            check_part(self.document, (), self.document, "description")
            check_paths(self.document)
            self.operations = list(operations_in(self.document, ("paths",)))
            for each in () if "openapi" in document else self.operations:
                if each.form_schema:
                    self.compose(each.label, each.form_schema)

    @cached_property
    def webhooks(self) -> list[Operation]:
        return list(operations_in(self.document, ("webhooks",)))

    @cached_property
    def security_schemes(self) -> dict[str, SecurityScheme]:
        return security_schemes(self.document)

    @cached_property
    def plain(self) -> dict[str, Any]:
        """With floats, as other tools read it, and with no address that they would fetch."""

        def local(_: Steps, part: Part) -> Part:
            is_remote = any(str(part.get(n, "#"))[:1] != "#" for n in ("operationRef", "$ref"))
            return {} if is_remote or "externalValue" in part else part

        plain: dict[str, Any] = json.loads(write_ascii(transformed(self.document, local)))
        return plain

    def resolved(self, steps: Steps) -> tuple[Steps, Part]:
        """The object at a place, past any references. It is empty if there is none."""
        return resolved(self.document, steps)

    def location_of(self, steps: Steps) -> str:
        """Where a part was written. The union of a base schema's heirs is put at that schema."""
        if steps[:1] == (VARIANTS,):
            named = ("components", "schemas") if "openapi" in self.document else ("definitions",)
            steps = (*named, steps[1])
        return location_in(self.document, self._rewriter.origin_of(steps))

    def compose(self, name: str, schema: Json) -> Steps:
        """Add a schema that refers to others of the description. Add all before reading any."""
        self.document[COMPOSED][name] = schema
        self._graphs.clear()
        vars(self).pop("_rewriter", None)
        return COMPOSED, name

    def schema(
        self,
        steps: Steps,
        direction: Direction,
        *,
        lenient: bool = False,
        null_as_meant: bool = False,
    ) -> Schema:
        """In one of the readings of `directions`. Raises `InputError` if it is not valid."""
        if (key := (direction, lenient, null_as_meant)) not in self._graphs:
            document = self._rewriter.rewritten(
                direction, lenient=lenient, null_as_meant=null_as_meant
            )
            self._graphs[key] = Graph(Sources(document, self.name, None, {}))
        return Schema(self._graphs[key], fragment_of(steps)[1:], directed=True)

    def contract(
        self, name: str, steps: Steps, direction: Direction, entry: str = "#", lenient: bool = False
    ) -> Contract:
        schema = self.schema(steps, direction, lenient=lenient)
        schema.entry = entry  # its operation names it
        one_way = self._rewriter.one_way_members
        return Contract(name, name, schema, one_way_members=one_way, given_roles=self._roles)

    def declare_roles(self, flags: Sequence[str]) -> None:
        """From the values of `--role`, before any contract is asked for."""

        def locate(place: str) -> list[str]:
            steps = target_of(self.document, fragment_for(place, self.document))
            if not steps:
                raise InputError(f"{self.name} has nothing at {place}")
            return [self.schema(steps, Direction.REQUEST).root.location]

        self._roles = roles_given(flags, locate)

    @cached_property
    def _rewriter(self) -> Rewriter:
        return Rewriter(self.document, self.version)


def as_request(contract: Contract) -> Contract:
    """A schema of an OpenAPI file as the body of a request, which has no read-only members."""
    schema = contract.schema
    main = schema.sources.main
    marks = {Direction.REQUEST, "discriminator", "x-nullable"}
    if not main.is_api or not any(marks & part.keys() for _, part in parts(schema.document)):
        return contract
    document = {"paths": {}, **schema.document}
    description = Description(document, main.file.name, main.file.path, schema.sources.refs)
    sent = description.contract(contract.name, schema.place.steps, Direction.REQUEST, schema.entry)
    return replace(contract, schema=sent.schema, one_way_members=sent.one_way_members)


def read_description(file: str, refs: Mapping[str, Path]) -> Description:
    return Description(read_data(file), name_of(file), None if file == "-" else Path(file), refs)
