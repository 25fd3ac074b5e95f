"""Roles as a manifest or `--role` declares them."""

from collections.abc import Callable, Sequence
from urllib.parse import quote

from msgspec.structs import replace

from conformance.case import Role
from conformance.contracts.contract import Contract
from conformance.document.pointer import at, pointer, steps_to
from conformance.document.values import Json
from conformance.errors import InputError
from conformance.phrases import suggestion
from conformance.schema.load import Schema

_HOLDERS = ("/components/schemas", "/definitions", "/$defs")


def fragment_for(place: str, document: Json) -> str:
    """`place` is the name of a definition, or has a pointer already."""
    if "#" in place:
        return place
    defined = _definitions(document)
    if place not in defined:
        raise InputError(f"the schema defines no {place!r}{suggestion(place, defined)}")
    return "#" + quote(defined[place], safe="/$")


def location_of(place: str, schemas: Sequence[Schema]) -> str:
    """`schemas` are the entry points of one file. `other.json#/id` is a place in another."""
    place = fragment_for(place, schemas[0].document)
    if place.startswith("#"):
        return schemas[0].at(place).root.location
    known = [node.location for schema in schemas for node in schema.root.reachable()]
    if place not in known:
        raise InputError(f"no entry point uses {place!r}{suggestion(place, known)}")
    return place


def roles_given(flags: Sequence[str], locate: Callable[[str], Sequence[str]]) -> dict[str, Role]:
    """The role at each location, from the values of `--role`."""
    roles: dict[str, Role] = {}
    for flag in flags:
        name, _, place = (part.strip() for part in flag.partition("="))
        if not place:
            raise InputError(
                f"--role takes ROLE=SUBSCHEMA, as in decimal=#/properties/amount, not {flag!r}"
            )
        if name not in (known := list(map(str, Role))):
            advice = suggestion(name, known) or f"; they are {', '.join(known)}"
            raise InputError(f"--role: there is no role {name!r}{advice}")
        try:
            locations = locate(place)
        except InputError as error:
            raise InputError(f"--role {name}: {error}") from None
        if any(roles.setdefault(each, Role(name)) != name for each in locations):
            raise InputError(f"--role: {place!r} has two roles")
    return roles


def with_roles(contracts: Sequence[Contract], flags: Sequence[str]) -> list[Contract]:
    """The contracts under `--role`. Each subschema must be in one of them."""
    if not (flags and contracts):
        return list(contracts)
    files: dict[object, list[Schema]] = {}
    for contract in contracts:
        files.setdefault(contract.schema.sources, []).append(contract.schema)

    def locate(place: str) -> list[str]:
        locations, errors = [], []
        for schemas in files.values():
            try:
                locations.append(location_of(place, schemas))
            except InputError as error:
                errors.append(error)
        if not locations:
            raise errors[0]
        return locations

    given = roles_given(flags, locate)
    return [replace(contract, given_roles=given) for contract in contracts]


def _definitions(document: Json) -> dict[str, str]:
    holders = filter(None, (steps_to(document, holder) for holder in _HOLDERS))
    tables = ((steps, at(document, steps)) for steps in holders)
    return {
        name: pointer((*steps, name))
        for steps, table in tables
        if isinstance(table, dict)
        for name in table
    }
