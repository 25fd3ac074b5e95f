"""Values from hypothesis-jsonschema, which shares no idea with our generator, and so no blind spot.

It reads drafts 4 to 7, has no recursion and filters a great deal, so it gets small subschemas, and
its values are grafted into our documents. The oracle then judges each result.
"""

import contextlib
import json
import re
import warnings
from collections.abc import Iterator

from conformance.choices import SeededChoices, pick
from conformance.contracts.contract import Contract
from conformance.document.parse import parse
from conformance.document.pointer import replaced
from conformance.document.values import Json
from conformance.document.write import write
from conformance.generate.search import examples
from conformance.generate.storage import hypothesis_storage
from conformance.schema.flat import flatten
from conformance.schema.node import Node

_SUBSCHEMAS = 8
_LEAST_SIZE = 64  # a `minLength` or `minItems` past this overruns Hypothesis's buffer
_EACH = 5  # values from one subschema; the first is always the plainest, and is passed over
# It checks its strings with Python's `re`, which a repeat of a repeat can hang.
_NESTED_REPEAT = re.compile(r"\)[+*{]")


def grafts(contract: Contract, host: Json, seed: int) -> Iterator[Json]:
    """The valid document `host`, with one part replaced in a few ways."""
    choices = SeededChoices("graft", seed)
    places = [(steps, node) for steps, node in contract.oracle.applied(host) if _is_simple(node)]
    if not places:
        return
    steps, node = pick(choices, places)
    values = []
    # What it cannot read costs only this second opinion, whatever it raises.
    with hypothesis_storage(), warnings.catch_warnings(), contextlib.suppress(Exception):
        warnings.simplefilter("ignore")
        from hypothesis_jsonschema import from_schema  # the import alone writes to the storage

        schema = json.loads(write(flatten(node, lambda *_: None)))
        schema["$schema"] = "http://json-schema.org/draft-07/schema#"
        values = [parse(json.dumps(each)) for each in examples(from_schema(schema), seed, _EACH)]
    for value in values[1:]:
        yield replaced(host, steps, value)


def _is_simple(root: Node) -> bool:
    if not isinstance(root.source, dict) or root.const or root.enum:
        return False
    nodes = [root]
    for node in nodes:  # a cycle runs into the limit too
        nodes += (*node.in_place(), *node.inside())
        beyond = node.prefix_items or node.unevaluated_items or node.unevaluated_properties
        least = max(node.min_length or 0, node.min_items or 0, node.min_properties or 0)
        patterns = (node.pattern or "", *node.pattern_properties)
        risky = any(map(_NESTED_REPEAT.search, patterns))
        if len(nodes) > _SUBSCHEMAS or beyond or risky or least > _LEAST_SIZE:
            return False
    return True
