"""The text of each file of a new contract folder."""

import textwrap
from collections.abc import Mapping
from pathlib import Path

from conformance.contracts.manifest import FORMAT
from conformance.document.write import printable, write
from conformance.schema.load import Schema

_MOST_PROMISES = 40


def manifest(
    schema: Path, entries: list[str], refs: Mapping[str, Path], roles: Mapping[str, list[str]]
) -> str:
    lines = [f"format = {FORMAT}", f"schema = {_quoted(schema.as_posix())}"]
    if entries:
        lines += _array("entries", entries)
    lines += ["", "# Take the # off once rules.py has a rule.", '# rules = "rules.py"', ""]
    if roles:
        lines += ["# Strike out what is wrong, and add what is missing."]
        lines += ["# A decimal that is listed here must come back verbatim."]
        lines += ["[roles]", *(line for item in roles.items() for line in _array(*item))]
    else:
        lines += ["# Nothing in the schema suggests a role. To declare one:", "# [roles]"]
        lines += ['# identifier = ["#/properties/id"]']
    if refs:
        lines += ["", "[refs]"]
        lines += [f"{_quoted(uri)} = {_quoted(path.as_posix())}" for uri, path in refs.items()]
    return "\n".join(lines) + "\n"


def rules(schemas: list[Schema]) -> str:
    """A promise that no keyword enforces is most often made in a description."""
    described = {
        node.location: description
        for schema in schemas
        for node in schema.root.reachable()
        if isinstance(node.source, dict)
        and isinstance(description := node.source.get("description"), str)
    }
    lines = ["", "# What the schema says in words:"] if described else []
    for location, description in list(described.items())[:_MOST_PROMISES]:
        said = printable(f"{location}: {' '.join(description.split())}")
        lines += textwrap.wrap(said, 100, initial_indent="# - ", subsequent_indent="#   ")
    if len(described) > _MOST_PROMISES:
        lines.append(f"# - and {len(described) - _MOST_PROMISES:,} more")
    template = Path(__file__).with_name("rules.py.template").read_text(encoding="utf-8")
    return template + "".join(f"{line}\n" for line in lines)


def _array(key: str, items: list[str]) -> list[str]:
    return [f"{key} = [", *(f"    {_quoted(item)}," for item in items), "]"]


def _quoted(text: str) -> str:
    return write(text).replace("\x7f", "\\u007f")
