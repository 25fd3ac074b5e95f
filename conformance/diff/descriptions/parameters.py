"""The parameters of two releases of an operation, by what is sent."""

from collections.abc import Iterator
from typing import TypeAlias

from msgspec.structs import replace

from conformance.contracts.definitions import allows_anything
from conformance.diff.descriptions import security
from conformance.diff.descriptions.pair import REQUEST, OperationPair
from conformance.diff.descriptions.release import ApiOperation
from conformance.diff.entries import Entry
from conformance.openapi.directions import Direction
from conformance.openapi.operation import Parameter
from conformance.schema.node import Node, conjuncts

Key: TypeAlias = tuple[str, str | int]
_AUTHORIZATION = "header", "authorization"


def matched(pair: OperationPair) -> Iterator[tuple[Parameter | None, Parameter | None]]:
    """An exploded object is its members, unless both releases keep the same ones in it."""
    reading = pair.reading(REQUEST)
    sides = [{_key(end, each): each for each in end.parameters} for end in pair.both]
    if any(
        security.fills(end.api.description, end.operation, "authorization") for end in pair.both
    ):
        sides = [
            {key: each for key, each in side.items() if key != _AUTHORIZATION} for side in sides
        ]
    members = [
        {key: _members(end, each, reading) for key, each in side.items()}
        for end, side in zip(pair.both, sides, strict=True)
    ]
    owners = [{name: key for key, own in side.items() for name in own or [key]} for side in members]
    moved = {name for name in owners[0].keys() & owners[1] if owners[0][name] != owners[1][name]}
    spread = {each[name] for each in owners for name in moved}
    spread |= sides[0].keys() ^ sides[1].keys()
    olds, news = (
        {
            name: each
            for key, whole in side.items()
            for name, each in ((key in spread and inside[key]) or {key: whole}).items()
        }
        for side, inside in zip(sides, members, strict=True)
    )
    return ((olds.get(key), news.get(key)) for key in olds | news)


def _key(end: ApiOperation, parameter: Parameter) -> Key:
    """A path's parameters go by their position, and a header's name has no letter case."""
    location, name = parameter.location, parameter.name
    if location == "path":
        return location, end.operation.placeholders.index(name)
    return location, {"header": name.lower(), "querystring": ""}.get(location, name)


def _members(end: ApiOperation, whole: Parameter, reading: Direction) -> dict[Key, Parameter]:
    """Those of an object, if each is sent under a name of its own and it asks nothing else."""
    is_deep = whole.style == "deepObject"
    is_spread = whole.location in ("query", "cookie") and (whole.explode or is_deep)
    entry = end.api.entry(whole.schema, reading)
    if whole.media_type or not (is_spread and isinstance(entry, Entry)):
        return {}
    nodes = conjuncts([entry.root])
    names = [name for node in nodes for name in node.properties]
    if len(set(names)) < len(names) or not all(map(_only_lists, nodes)):
        return {}
    required = {name for node in nodes for name in node.required}
    members = (
        replace(
            whole,
            name=f"{whole.name}[{name}]" if is_deep else name,
            required=whole.required and name in required,
            schema=member.steps,
            style="form",
            explode=True,
            examples=(),
        )
        for name, member in end.api.members(whole.schema, reading).items()
    )
    return {_key(end, each): each for each in members}


def _only_lists(node: Node) -> bool:
    others = node.additional_properties
    is_joint = node.dependent_required or node.max_properties is not None or node.min_properties
    is_open = node.pattern_properties or (others and not (others.never or allows_anything(others)))
    return not (is_joint or is_open or len(node.in_place()) > len(node.refs + node.all_of))
