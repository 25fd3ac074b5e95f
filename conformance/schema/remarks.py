"""Keywords that have no effect, though their author most likely meant them to."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from conformance.document.values import Json
from conformance.document.write import excerpt, printable
from conformance.schema import metaschema
from conformance.schema.dialect import ASSERTING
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


def slips(place: Place) -> Iterator[Slip]:
    if not isinstance(place.value, dict):
        return
    dialect = place.dialect
    active = dialect.active(place.value)
    for key, value in place.value.items():
        if key in dialect.keywords:
            if key in ASSERTING and key not in active:
                yield Slip(key, f"{dialect.title} ignores the keywords beside a $ref")
        elif key in ASSERTING or key == "nullable":
            yield Slip(key, f"{excerpt(key)} has no effect in {dialect.title}")
        elif (meant := _meant(key)) and _could_stand_for(place, meant, value):
            remark = f'{excerpt(key)} is no keyword, and has no effect; did you mean "{meant}"?'
            yield Slip(key, remark, meant)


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
