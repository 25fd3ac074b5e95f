"""Keywords that have no effect, though their author most likely meant them to."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache

from conformance.document.write import excerpt, printable
from conformance.schema.dialect import ASSERTING
from conformance.schema.place import Place

_MOST = 10
_SPELLINGS = {keyword.lower(): keyword for keyword in sorted(ASSERTING)}


def ignored_keywords(places: list[Place]) -> list[str]:
    """One remark for each kind of slip, naming its first place."""
    found: dict[str, list[Place]] = {}
    for place in places:
        for remark in _remarks(place) if isinstance(place.value, dict) else ():
            found.setdefault(remark, []).append(place)
    return [
        f"{remark} (at {printable(first.location)}{f' and {len(rest)} more' if rest else ''})"
        for remark, (first, *rest) in list(found.items())[:_MOST]
    ]


def _remarks(place: Place) -> Iterator[str]:
    dialect = place.dialect
    active = dialect.active(place.value)
    if any(key in dialect.keywords and key not in active for key in ASSERTING & place.value.keys()):
        yield f"{dialect.title} ignores the keywords beside a $ref"
    for key in place.value:
        if key in dialect.keywords:
            continue
        if key in ASSERTING or key == "nullable":
            yield f"{excerpt(key)} has no effect in {dialect.title}"
        elif meant := _meant(key):
            yield f'{excerpt(key)} is no keyword, and has no effect; did you mean "{meant}"?'


@cache
def _meant(key: str) -> str | None:
    if key.startswith("x-") or len(key) > 30:
        return None
    close = get_close_matches(key.lower(), _SPELLINGS, 1, 0.85)
    return _SPELLINGS[close[0]] if close else None
