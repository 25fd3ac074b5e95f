"""The second opinion: Python's `jsonschema` on the files as written, not on the graph of nodes.

Each keyword is that library's own, for the draft of its subschema, except where it is not exact.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn
from urllib.parse import quote, urljoin

import jsonschema
from jsonschema import ValidationError
from referencing import Anchor, Registry, Specification
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DynamicAnchor

from conformance import limits
from conformance.document.parse import exact_decimal
from conformance.document.pointer import at, pointer, walk
from conformance.document.values import Json, identity, is_whole, map_numbers
from conformance.errors import LimitError
from conformance.regex.dialects import as_meant
from conformance.regex.match import matcher
from conformance.schema.dialect import DRAFT_2020
from conformance.schema.load import Schema
from conformance.schema.place import RECURSIVE, Place

Errors = Iterator[ValidationError]

_STOCK: dict[int, Any] = {
    4: jsonschema.Draft4Validator,
    6: jsonschema.Draft6Validator,
    7: jsonschema.Draft7Validator,
    2019: jsonschema.Draft201909Validator,
    2020: jsonschema.Draft202012Validator,
}
_RECURSIVE_ANCHOR = "recursive anchor"  # no schema can use a name with a space


def _pattern(validator: Any, pattern: str, value: Json, schema: Json) -> Errors:
    if isinstance(value, str) and not matcher(pattern)(value):
        yield ValidationError("pattern")


def _multiple_of(validator: Any, divisor: Json, value: Json, schema: Json) -> Errors:
    is_number = validator.is_type(value, "number")
    if is_number and (Fraction(value) / Fraction(divisor)).denominator != 1:
        yield ValidationError("multipleOf")


def _unique_items(validator: Any, unique: bool, value: Json, schema: Json) -> Errors:
    # The stock one sorts, and so misses `[[1], [true], [1]]`.
    if unique and isinstance(value, list) and len(set(map(identity, value))) < len(value):
        yield ValidationError("uniqueItems")


def _is_integer(checker: Any, value: Json) -> bool:
    return type(value) in (int, Decimal) and is_whole(value)


_EXACT = {
    "pattern": _pattern,
    "multipleOf": _multiple_of,
    "uniqueItems": _unique_items,
    # That of draft 2019-09 takes the keywords under `additionalProperties` for names.
    "unevaluatedProperties": _STOCK[2020].VALIDATORS["unevaluatedProperties"],
    "$dynamicRef": _STOCK[2020].VALIDATORS["$dynamicRef"],
}


class _NamePatterns(dict[str, Json]):
    """`patternProperties`, which the library hands to `re` in several places.

    Iterating gives, for each pattern, one that lists the names it matches in the document.
    """

    def __init__(
        self, members: dict[str, Json], names: list[str], read: Callable[[str], str]
    ) -> None:
        super().__init__(members)
        self._read = read
        self._names = names
        self._listed: dict[str, Json] | None = None

    def forget(self) -> None:
        self._listed = None

    def items(self) -> Any:
        if self._listed is None:
            self._listed = {}
            for index, (pattern, schema) in enumerate(super().items()):
                names = [
                    re.escape(name) for name in filter(matcher(self._read(pattern)), self._names)
                ]
                self._listed[rf"(?#{index})\A(?:{'|'.join([*names, '(?!)'])})\Z"] = schema
        return self._listed.items()

    def __iter__(self) -> Iterator[str]:
        return (pattern for pattern, _ in self.items())


class SecondOpinion:
    def __init__(self, schema: Schema, checks: Mapping[str, Any] | None = None) -> None:
        """`checks` take the place of keywords. Each is also given the place of its subschema."""
        self._checks = checks or {}
        self.extent = _extent(schema)
        self._places: dict[int, Place] = {}  # by the id of a subschema's copy
        self._read: Callable[[str], str] = str if schema.is_tolerant else as_meant
        self._inside: dict[int, list[Json]] = {}
        self._names: list[str] = []
        self._name_patterns: list[_NamePatterns] = []
        self._is_dynamic = False
        self._held: dict[tuple[int, int], bool] = {}  # by the ids of a `$ref` and of a value
        self._unfinished: dict[tuple[int, int], tuple[Any, str, Json, Json]] = {}
        specification: Specification[Json] = Specification(  # type: ignore[call-arg]
            name="mixed drafts",
            id_of=lambda value: value.get("$id") if id(value) in self._places else None,
            subresources_of=lambda value: self._inside.get(id(value), []),
            anchors_in=self._anchors,
            maybe_in_subresource=lambda segments, resolver, subresource: resolver.in_subresource(
                subresource
            ),
        )
        copies = self._copy(schema)
        registry: Any = Registry().with_resources(
            (uri, specification.create_resource(copies[root.file.uri]))
            for uri, root in schema.sources.roots.items()
        )
        kind = jsonschema.validators.create(
            meta_schema={"$id": DRAFT_2020.metaschema},
            validators={
                keyword: self._keyword(keyword)
                for stock in _STOCK.values()
                for keyword in stock.VALIDATORS
            },
            type_checker=_STOCK[2020].TYPE_CHECKER.redefine("integer", _is_integer),
            applicable_validators=self._applicable,
        )
        self._base = schema.sources.main.base
        self._blank = kind({}, registry=registry.crawl())

    def accepts(self, text: str, place: Place) -> bool | None:
        """Whether the text is JSON and valid. None if this validator cannot tell.

        `place` is an entry point of the main file, which must have been loaded beforehand.
        """
        fragment = quote(pointer(place.steps), errors="surrogatepass")
        validator = self._blank.evolve(schema={"$ref": f"{self._base}#{fragment}"})
        try:
            return self._accepts(validator, text)
        except (LimitError, Unresolvable, ArithmeticError, ValueError):
            return None

    @limits.roomy
    def _accepts(self, validator: Any, text: str) -> bool:
        try:
            value = json.loads(text, parse_float=exact_decimal, parse_constant=_no_constant)
        except json.JSONDecodeError:
            return False
        self._held.clear()
        self._unfinished.clear()
        if self._name_patterns:
            objects = (part for _, part in walk(value) if isinstance(part, dict))
            self._names[:] = dict.fromkeys(name for members in objects for name in members)
            for patterns in self._name_patterns:
                patterns.forget()
        try:
            return bool(validator.is_valid(value))
        except RecursionError:
            if self._is_dynamic:
                raise
        self._finish_innermost_first()
        return bool(validator.is_valid(value))

    def _finish_innermost_first(self) -> None:
        """Give each reference that ran out of stack a fresh one.

        No setting lets the library's generators nest deeper on Python 3.12.
        """
        while count := len(self._unfinished):
            try:
                self._holds(*next(reversed(self._unfinished.values())))
            except RecursionError:
                if len(self._unfinished) <= count:  # it got no further
                    raise

    def _copy(self, schema: Schema) -> dict[str, Json]:
        """Each file, with the identifiers of all drafts spelt alike."""
        roots = schema.sources.roots.values()
        copies = {root.file.uri: map_numbers(root.value, lambda number: number) for root in roots}
        places = {*schema.sources.checked, *(place for root in roots for place in root.walk())}
        found = {place: at(copies[place.file.uri], place.steps) for place in places}
        self._has_unevaluated_items = any(
            isinstance(copy, dict) and "unevaluatedItems" in copy for copy in found.values()
        )
        for place, copy in found.items():
            if isinstance(copy, dict):
                self._places[id(copy)] = place
                self._inside[id(copy)] = [found[sub] for sub in place.subschemas if sub in found]
                self._prepare(place, copy)
        return copies

    def _prepare(self, place: Place, copy: dict[str, Json]) -> None:
        for keyword in ("$schema", "$id", "$anchor", "$dynamicAnchor"):
            copy.pop(keyword, None)  # `$schema` would bring the stock keywords back
        if place.resource is place:
            copy["$id"] = place.base
        if place.resource.steps and isinstance(reference := copy.get("$ref"), str):
            # The library overlooks an `$id` directly under `not`, `if`, `oneOf` or `contains`.
            local = reference.startswith("#")
            with suppress(ValueError):
                copy["$ref"] = place.base + reference if local else urljoin(place.base, reference)
        if place.dynamic_anchor is not None:
            self._is_dynamic = True
            copy["$dynamicAnchor"] = place.dynamic_anchor or _RECURSIVE_ANCHOR
        if place.dialect.year == 2019:
            self._prepare_2019(place, copy)
        if isinstance(copy.get("pattern"), str):
            copy["pattern"] = self._read(copy["pattern"])
        if isinstance(copy.get("patternProperties"), dict):
            copy["patternProperties"] = _NamePatterns(
                copy["patternProperties"], self._names, self._read
            )
            self._name_patterns.append(copy["patternProperties"])

    def _prepare_2019(self, place: Place, copy: dict[str, Json]) -> None:
        copy.pop("$dynamicRef", None)
        if "$recursiveRef" in copy:
            dynamic = place.resource.dynamic_anchor == RECURSIVE
            copy["$dynamicRef"] = "#" + _RECURSIVE_ANCHOR * dynamic
        if not self._has_unevaluated_items:
            return
        # Its `unevaluatedItems` fails on a boolean `items`, and counts what `contains` matches.
        if isinstance(copy.get("items"), bool):
            copy["items"] = {"allOf": [copy["items"]]}
        if "contains" in copy and isinstance(others := copy.get("allOf", []), list):
            group = [key for key in ("contains", "minContains", "maxContains") if key in copy]
            copy["allOf"] = [*others, {"not": {"not": {key: copy.pop(key) for key in group}}}]

    def _anchors(self, specification: Specification[Json], value: Json) -> list[Any]:
        if id(value) not in self._places:
            return []
        resource = specification.create_resource(value)
        dynamic = value.get("$dynamicAnchor")
        names = self._places[id(value)].anchors()
        kinds: dict[str, Any] = dict.fromkeys(names, Anchor)
        if dynamic:
            kinds[dynamic] = DynamicAnchor
        return [kind(name, resource) for name, kind in kinds.items()]

    def _applicable(self, schema: Json) -> Iterable[tuple[str, Json]]:
        if id(schema) not in self._places:
            return list(schema.items())
        active = self._places[id(schema)].dialect.active(schema)
        if active.pop("$recursiveRef", None):
            active["$dynamicRef"] = schema["$dynamicRef"]
        if active.get("nullable") is True and isinstance(active.get("type"), str):
            active["type"] = [active["type"], "null"]
        if not isinstance(active.get("items"), list):
            active.pop("additionalItems", None)
        return active.items()

    def _reference(self, validator: Any, reference: str, value: Json, schema: Json) -> Errors:
        if not self._holds(validator, reference, value, schema):
            yield ValidationError("$ref")

    def _holds(self, validator: Any, reference: str, value: Json, schema: Json) -> bool:
        """It remembers, or a recursive `oneOf` would take time exponential in the depth."""
        key = id(schema), id(value)
        if self._is_dynamic or key not in self._held:
            self._unfinished[key] = validator, reference, value, schema
            errors = _STOCK[2020].VALIDATORS["$ref"](validator, reference, value, schema)
            self._held[key] = next(errors, None) is None
        self._unfinished.pop(key, None)
        return self._held[key]

    def _keyword(self, keyword: str) -> Any:
        def check(validator: Any, argument: Json, value: Json, schema: Json) -> Any:
            place = self._places.get(id(schema))
            stock = _STOCK[place.dialect.year if place else 2020].VALIDATORS.get(keyword)
            if keyword in self._checks:
                return self._checks[keyword](validator, argument, value, schema, place)
            return stock(validator, argument, value, schema) if stock else ()

        return self._reference if keyword == "$ref" else _EXACT.get(keyword, check)


def shared_opinion(schema: Schema) -> SecondOpinion:
    """Making one copies every file, which a large description cannot afford for each operation."""
    sources = schema.sources
    known: SecondOpinion | None = sources.second_opinion
    if known is None or known.extent != _extent(schema):
        known = sources.second_opinion = SecondOpinion(schema)
    return known


def _extent(schema: Schema) -> tuple[int, int, bool]:
    """It changes when another entry point brings in further subschemas or files."""
    return len(schema.sources.checked), len(schema.sources.roots), schema.is_tolerant


def _no_constant(name: str) -> NoReturn:
    raise json.JSONDecodeError("not a number", name, 0)
