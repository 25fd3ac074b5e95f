"""Keywords that do not have the effect that their author most likely meant them to."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from conformance.document.values import Json
from conformance.document.write import excerpt, printable
from conformance.schema import metaschema
from conformance.schema.dialect import ASSERTING
from conformance.schema.node import Node
from conformance.schema.place import Place

_MOST = 10
_SPELLINGS = {keyword.lower(): keyword for keyword in sorted(ASSERTING)}
_SHORTHANDS = {
    "min": "minimum",
    "max": "maximum",
    "minlen": "minLength",
    "maxlen": "maxLength",
    "regex": "pattern",
    "unique": "uniqueItems",
}


class Slip(NamedTuple):
    key: str
    remark: str
    meant: str | None = None  # the keyword that it misspells


def ignored_keywords(places: list[Place]) -> list[str]:
    """One remark for each kind of slip, naming its first place."""
    found: dict[str, list[Place]] = {}
    for place in places:
        for remark in dict.fromkeys(slip.remark for slip in slips(place)):
            found.setdefault(remark, []).append(place)
    return [
        f"{remark} (at {printable(first.location)}{f' and {len(rest)} more' if rest else ''})"
        for remark, (first, *rest) in list(found.items())[:_MOST]
    ]


def foreign_patterns(root: Node) -> list[str]:
    """One remark for each pattern of another dialect, naming its first place."""
    found = {each: node for node in reversed(root.reachable()) for each in node.foreign.values()}
    return [
        f"the pattern {excerpt(each.written)} looks written for {each.engines}: ECMA-262 does not "
        f"read its {printable(each.token[:30])} as they do. No verdict is given on a string on "
        f"which the readings differ (at {printable(node.location)})"
        for each, node in list(reversed(found.items()))[:_MOST]
    ]


def slips(place: Place) -> Iterator[Slip]:
    if not isinstance(place.value, dict):
        return
    dialect = place.dialect
    active = dialect.active(place.value)
    for key, value in place.value.items():
        if key in dialect.keywords:
            if key in ASSERTING and key not in active:
                yield Slip(key, f"{dialect.title} ignores the keywords beside a $ref")
            elif key == "nullable" and value is True and (why := _why_not_nullable(place.value)):
                yield Slip(key, f'"nullable" has no effect in {dialect.title} {why}')
        elif key in metaschema.ANNOTATIONS:
            if not metaschema.allows(dialect, key, value):
                yield Slip(key, f"{excerpt(key)} is malformed, and is ignored")
        elif key in ASSERTING or key == "nullable":
            yield Slip(key, f"{excerpt(key)} has no effect in {dialect.title}")
        elif (meant := _meant(key)) and _could_stand_for(place, meant, value):
            remark = f'{excerpt(key)} is no keyword, and has no effect; did you mean "{meant}"?'
            yield Slip(key, remark, meant)


def _why_not_nullable(schema: dict[str, Json]) -> str | None:
    """It only adds `null` to the `type` beside it (OpenAPI 3.0.3, Schema Object)."""
    if "$ref" in schema:
        return "beside a $ref"
    if isinstance(schema.get("enum"), list) and None not in schema["enum"]:
        return 'unless "enum" lists null too'
    is_composed = not {"allOf", "anyOf", "oneOf"}.isdisjoint(schema)
    return 'without a "type" beside it' if is_composed and "type" not in schema else None


def _could_stand_for(place: Place, keyword: str, value: Json) -> bool:
    """A vendor's `note` is not a misspelt `not`, since its value is no schema."""
    return keyword not in place.value and metaschema.allows(place.dialect, keyword, value)


@cache
def _meant(key: str) -> str | None:
    if key.startswith("x-") or len(key) > 30:
        return None
    plain = key.lower().replace("_", "").replace("-", "")
    if plain in _SHORTHANDS:
        return _SHORTHANDS[plain]
    shuffled = (word for word in _SPELLINGS if sorted(word) == sorted(plain))
    close = get_close_matches(plain, _SPELLINGS, 1, 0.85) or list(shuffled)
    return _SPELLINGS[close[0]] if close else None
