"""Values from hypothesis-jsonschema, which shares no idea with our generator, and so no blind spot.

It reads drafts 4 to 7, has no recursion and filters a great deal, so it gets small subschemas, and
its values are grafted into our documents. The oracle then judges each result.
"""

import json
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache

import hypothesis

from conformance.choices import Choices, pick
from conformance.contracts.contract import Contract
from conformance.document.parse import parse
from conformance.document.pointer import replaced
from conformance.document.values import SAFE_INTEGER, Json
from conformance.document.write import write
from conformance.generate.storage import hypothesis_storage
from conformance.regex.python import python_refusal
from conformance.schema.flat import flatten
from conformance.schema.node import Node

_SUBSCHEMAS = 8
_LEAST_SIZE = 64  # a `minLength` or `minItems` past this overruns Hypothesis's buffer
_LISTED = 50  # values of an `enum`; its work grows with their square
_EACH, _BUFFERS, _BYTES = 4, 12, 2_048  # values from one subschema, and the draws to get them
# It checks its strings with Python's `re`, which a repeat of a repeat can hang.
_NESTED_REPEAT = re.compile(r"\)[+*{]")


class SecondSourceError(Exception):
    """hypothesis-jsonschema raised on a subschema that it should read."""


def grafts(contract: Contract, host: Json, choices: Choices) -> Iterator[Json]:
    """The valid document `host`, with one part replaced in a few ways."""
    places = [(steps, node) for steps, node in contract.oracle.applied(host) if _is_simple(node)]
    if not places:
        return
    steps, node = pick(choices, places)
    schema = write(flatten(node, _bound_numbers))
    try:
        values = _values(schema, choices)
    except Exception as error:
        reason = f"{type(error).__name__}: {error}"[:200]
        raise SecondSourceError(
            f"hypothesis-jsonschema failed on {node.location}: {reason}"
        ) from error
    for value in values:
        yield replaced(host, steps, parse(json.dumps(value)))


@lru_cache(maxsize=256)
def _strategy(schema: str) -> hypothesis.strategies.SearchStrategy[object]:
    """The entry points of one file have many subschemas in common."""
    from hypothesis_jsonschema import from_schema  # the import alone writes to the storage

    return from_schema(json.loads(schema) | {"$schema": "http://json-schema.org/draft-07/schema#"})


def _values(schema: str, choices: Choices) -> list[object]:
    """Drawn from our own bytes: Hypothesis's would hold the literals of the loaded modules."""
    values: list[object] = []
    with hypothesis_storage(), warnings.catch_warnings(action="ignore"):

        @hypothesis.settings(
            hypothesis.settings.get_profile("default"), database=None, deadline=None
        )
        @hypothesis.given(_strategy(schema))
        def collect(value: object) -> None:
            if value not in values:
                values.append(value)

        for _ in range(_BUFFERS):
            # Zero bytes ask for short collections and plain characters.
            least = choices.below(160)
            buffer = choices.octets(_BYTES).translate(bytes(least) + bytes(range(least, 256)))
            if len(values) < _EACH:
                collect.hypothesis.fuzz_one_input(buffer)  # type: ignore[attr-defined]
    return values


def _bound_numbers(node: Node, schema: dict[str, Json]) -> None:
    """Nearly every integer would have 128 bits otherwise, which a target may refuse."""
    if {"integer", "number"}.intersection(node.types or ()):
        schema.setdefault("minimum", -SAFE_INTEGER)
        schema.setdefault("maximum", SAFE_INTEGER)


def _is_simple(root: Node) -> bool:
    if not isinstance(root.source, dict) or root.const or root.enum:
        return False
    nodes = [root]
    for node in nodes:  # a cycle runs into the limit too
        nodes += (*node.in_place(), *node.inside())
        beyond = node.prefix_items or node.unevaluated_items or node.unevaluated_properties
        least = max(node.min_length or 0, node.min_items or 0, node.min_properties or 0)
        if (
            len(nodes) > _SUBSCHEMAS
            or beyond
            or least > _LEAST_SIZE
            or len(node.enum or ()) > _LISTED
        ):
            return False
        patterns = (node.pattern or "", *node.pattern_properties)
        if any(_NESTED_REPEAT.search(each) or python_refusal(each) for each in patterns):
            return False
    return True
