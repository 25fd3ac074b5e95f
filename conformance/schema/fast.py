"""The fast path: jsonschema-rs, on a flat schema whose patterns it cannot misread."""

from collections.abc import Callable
from functools import lru_cache, partial

import jsonschema_rs

from conformance.document.values import Json
from conformance.regex.match import matcher
from conformance.regex.portable import portable
from conformance.schema import implementation_defined, rounding
from conformance.schema.flat import flatten
from conformance.schema.node import Node


class FastValidator:
    """It raises `ValueError` on a schema or a value that is beyond it.

    It must be given no wild number whose digits matter: it holds
    1.0000000000000000000001 to be a multiple of 1.
    """

    def __init__(self, root: Node) -> None:
        if not all(map(rounding.is_big_integer, rounding.wild_numbers(root.reachable()))):
            raise ValueError("a number has more digits than binary64")
        # Broken formats do not fail `is_valid`. They are counted, as are strings on which engines
        # differ. While the count stands still, no verdict has depended on one.
        self.open_choices = 0
        self._asserting = False
        # A case varies one place, and the strings around it stay as they were.
        self._breaks_format = lru_cache(maxsize=128)(implementation_defined.breaks_format)
        self._checks: dict[str, Callable[[str], bool]] = {}
        self.is_valid: Callable[[Json], bool] = jsonschema_rs.Draft202012Validator(
            flatten(root, self._finish),
            formats=self._checks,
            validate_formats=True,
            pattern_options=jsonschema_rs.RegexOptions(),
            offline=True,
        ).is_valid

    def is_valid_with_formats(self, value: Json) -> bool:
        self._asserting = True
        try:
            return self.is_valid(value)
        finally:
            self._asserting = False

    def _finish(self, node: Node, schema: dict[str, Json]) -> None:
        schema.pop("format", None)
        if implementation_defined.applies_to_strings(node):
            schema["format"] = self._callback(lambda text: self._count(node, text))
        if node.pattern is not None:
            schema["pattern"] = portable(node.pattern)
            if schema["pattern"] is None or node.foreign:
                del schema["pattern"]
                check = {"format": self._callback(partial(self._match, node, node.pattern))}
                schema["allOf"] = [*schema.get("allOf", ()), check]
        if node.pattern_properties:
            members = {portable(key): sub for key, sub in schema["patternProperties"].items()}
            if None in members or len(members) < len(node.pattern_properties) or node.foreign:
                raise ValueError("a pattern for names has no portable form of its own")
            schema["patternProperties"] = members

    def _callback(self, check: Callable[[str], bool]) -> str:
        name = f"callback-{len(self._checks)}"
        self._checks[name] = check
        return name

    def _match(self, node: Node, pattern: str, text: str) -> bool:
        self.open_choices += node.is_disputed(pattern, text)
        return matcher(pattern)(text)

    def _count(self, node: Node, text: str) -> bool:
        broken = self._breaks_format(node, text)
        self.open_choices += broken
        return not (broken and self._asserting)
