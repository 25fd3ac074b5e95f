"""A file of definitions: a schema whose root constrains nothing, and that names other schemas."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from conformance.document.pointer import names_in
from conformance.errors import InputError
from conformance.phrases import first_few, suggestion
from conformance.schema.dialect import DEFINITIONS
from conformance.schema.keywords import FIELDS
from conformance.schema.load import Schema
from conformance.schema.node import Node

_LISTED_NAMES = 8
# These only hand a value on, so they ask no more than their subschemas do.
_HANDING_ON = ("allOf", "anyOf", "properties", "additionalProperties", "items", "prefixItems")
_ASSERTING = [field for keyword, field in FIELDS.items() if keyword not in _HANDING_ON]


def definitions_of(schema: Schema) -> list[str]:
    """The entry points of a file of definitions, in its order. Empty for any other schema."""
    entries = defined_in(schema)
    return entries if entries and allows_anything(schema.legacy_root) else []


def defined_in(schema: Schema) -> list[str]:
    """The entry point of each definition at the root of a file, whatever that root asks."""
    root = schema.place
    if root is not schema.sources.main or not isinstance(root.value, dict):
        return []
    return [
        place.location
        for keyword in root.value
        if keyword in DEFINITIONS
        for place in root[keyword].members()
        if isinstance(place.value, dict | bool)
    ]


def allows_anything(node: Node) -> bool:
    """Whether it has only annotations, and subschemas of which the same is true."""
    return not (_asserts(node) or any(map(_asserts, node.reachable())))


def _asserts(node: Node) -> bool:
    """What a tolerant load left out, such as a `$ref` that leads nowhere, may assert too."""
    blank = Node("", None)
    is_set = (getattr(node, field) != getattr(blank, field) for field in _ASSERTING)
    return node.never or bool(node.gaps) or any(is_set)


def name_of(entry: str) -> str:
    """`Tool` for `#/$defs/Tool`: the last step of an entry point. Empty for the root."""
    return "".join(names_in(entry.partition("#")[2])[-1:])


def is_chosen(entry: str, globs: Sequence[str]) -> bool:
    """Whether `--entry` names it. A name may itself hold `[` or `*`, and a pointer will do too."""
    name = name_of(entry)
    return not globs or any(glob in (name, entry) or fnmatchcase(name, glob) for glob in globs)


def check_globs(globs: Sequence[str], entries: Iterable[str]) -> None:
    """Raise `InputError` for a glob that chooses none of the entry points."""
    entries = list(entries)
    for glob in globs:
        if not any(is_chosen(entry, [glob]) for entry in entries):
            names = [name for name in dict.fromkeys(map(name_of, entries)) if name]
            advice = f"; the names are {first_few(names, _LISTED_NAMES)}"
            if not names:
                advice = ": the schema has no definitions"
            raise InputError(
                f"--entry {glob!r} matches no entry point{suggestion(glob, names) or advice}"
            )
