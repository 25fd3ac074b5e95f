"""A subschema of any draft, in the terms of draft 2020-12, with its references resolved."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field

from conformance.document.values import TYPES, Json, Number, type_of
from conformance.regex.dialects import Foreign
from conformance.schema import keywords

# In `Node.content`, beside the names of encodings.
JSON = "application/json"
JSON_IN_BASE64 = "application/json;base64"
CONTENT_SCHEMA = "contentSchema"  # which we do not read, so that no string is sure to meet it

_SUBSCHEMAS = [
    keywords.FIELDS[keyword]
    for keyword in (*keywords.ONE_SCHEMA, *keywords.SCHEMA_LISTS, *keywords.SCHEMA_MAPS)
]


@dataclass(eq=False, repr=False)
class Node:
    """One subschema. Nodes compare by identity, and form cycles where a schema is recursive.

    A subschema that `$dynamicRef` gives several meanings has one node for each. Keywords that
    its draft or vocabulary ignores, such as the siblings of a draft 7 `$ref`, are not set.
    """

    location: str  # "#/$defs/id" in the main file, "other.json#/$defs/id" elsewhere
    source: Json  # as written, for annotations
    spelled: dict[str, str] = field(default_factory=dict)  # 2020-12 keyword -> as written, if other
    gaps: dict[str, str] = field(default_factory=dict)  # keywords a tolerant load left out: why

    never: bool = False  # the schema `false`
    types: tuple[str, ...] | None = None  # may hold "integer"; `nullable` has added "null"
    draft4_integer: bool = False  # an implementation may hold that 1.0 is no "integer"
    enum: list[Json] | None = None
    const: tuple[Json] | None = None

    minimum: Number | None = None
    maximum: Number | None = None
    exclusive_minimum: Number | None = None
    exclusive_maximum: Number | None = None
    multiple_of: Number | None = None

    min_length: int | None = None
    max_length: int | None = None
    pattern: str | None = None
    # Where `pattern` or a key of `pattern_properties` is a translation from another dialect.
    foreign: dict[str, Foreign] = field(default_factory=dict)
    format: str | None = None
    content: tuple[str, ...] = ()  # what the content keywords promise, which a checker may assert

    prefix_items: list[Node] = field(default_factory=list)
    items: Node | None = None
    min_items: int | None = None
    max_items: int | None = None
    unique_items: bool = False
    contains: Node | None = None
    min_contains: int | None = None
    max_contains: int | None = None
    contains_evaluates: bool = True  # for `unevaluatedItems`; not so in draft 2019-09
    unevaluated_items: Node | None = None

    properties: dict[str, Node] = field(default_factory=dict)
    pattern_properties: dict[str, Node] = field(default_factory=dict)
    additional_properties: Node | None = None
    property_names: Node | None = None
    required: list[str] = field(default_factory=list)
    min_properties: int | None = None
    max_properties: int | None = None
    dependent_required: dict[str, list[str]] = field(default_factory=dict)
    dependent_schemas: dict[str, Node] = field(default_factory=dict)
    unevaluated_properties: Node | None = None

    refs: list[Node] = field(default_factory=list)  # `$ref`, `$dynamicRef`, `$recursiveRef`
    all_of: list[Node] = field(default_factory=list)
    any_of: list[Node] = field(default_factory=list)
    one_of: list[Node] = field(default_factory=list)
    not_: Node | None = None
    if_: Node | None = None
    then: Node | None = None
    else_: Node | None = None

    def as_written(self, pattern: str) -> str:
        return self.foreign[pattern].written if pattern in self.foreign else pattern

    def is_disputed(self, pattern: str | None, text: str) -> bool:
        """Whether engines differ on the text, under a pattern of another dialect."""
        return pattern in self.foreign and self.foreign[pattern].is_disputed(text)

    def in_place(self) -> list[Node]:
        """The subschemas that judge the same value as this one."""
        single = (self.not_, self.if_, self.then, self.else_)
        return [
            *self.refs,
            *self.all_of,
            *self.any_of,
            *self.one_of,
            *self.dependent_schemas.values(),
            *(node for node in single if node),
        ]

    def inside(self) -> list[Node]:
        """The subschemas that judge the members, names or items of the value."""
        single = (
            self.additional_properties,
            self.property_names,
            self.unevaluated_properties,
            self.items,
            self.contains,
            self.unevaluated_items,
        )
        return [
            *self.properties.values(),
            *self.pattern_properties.values(),
            *self.prefix_items,
            *(node for node in single if node),
        ]

    def reachable(self) -> list[Node]:
        """This node and all that it leads to, each once, nearest first."""
        found = [self]
        seen = {self}
        for node in found:
            for child in (*node.in_place(), *node.inside()):
                if child not in seen:
                    seen.add(child)
                    found.append(child)
        return found

    def __repr__(self) -> str:
        return f"<Node {self.location}>"


def reachable_from(roots: list[Node]) -> list[Node]:
    return Node("", None, all_of=roots).reachable()[1:]


def conjuncts(nodes: Iterable[Node]) -> list[Node]:
    """The nodes, with all that they take in through `$ref` and `allOf`."""
    closure = list(dict.fromkeys(nodes))
    seen = set(closure)
    for node in closure:
        for part in (*node.refs, *node.all_of):
            if part not in seen:
                seen.add(part)
                closure.append(part)
    return closure


def copied_graph(root: Node) -> dict[Node, Node]:
    """A copy of each node, which leads to the copies of its subschemas."""
    copies = {node: copy(node) for node in root.reachable()}
    for node in copies.values():
        for name in ("refs", *_SUBSCHEMAS):
            held = getattr(node, name)
            if isinstance(held, dict):
                setattr(node, name, {key: copies[child] for key, child in held.items()})
            elif isinstance(held, list):
                setattr(node, name, [copies[child] for child in held])
            elif held:
                setattr(node, name, copies[held])
    return copies


def types_of(node: Node, seen: frozenset[Node] = frozenset()) -> set[str]:
    """The JSON types that a subschema may allow."""
    allowed = set(TYPES)
    for each in conjuncts([node]) if node not in seen else ():
        if each.types is not None:
            allowed &= {"number" if name == "integer" else name for name in each.types}
        for listed in filter(None, (each.enum, each.const)):
            allowed &= set(map(type_of, listed))
        for union in filter(None, (each.any_of, each.one_of)):
            allowed &= {kind for branch in union for kind in types_of(branch, seen | {node})}
    return allowed
