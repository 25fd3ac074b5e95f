"""Strings at and around the length bounds that keep the other constraints where they can."""

from collections.abc import Iterator

from conformance import limits
from conformance.case import Mistake
from conformance.errors import LimitError
from conformance.generate.strings import mistakes
from conformance.generate.strings.place import StringPlace, StringProbe, stretched
from conformance.regex.language import Language

_WIDE = {
    "two-byte": ("\xe9", r"[\xa1-\uffff]"),
    "astral": ("\U0001f600", r"[\u{10000}-\u{10ffff}]"),
    "combining": ("\u0301", r".[\u0300-\u036f]"),
}
_DEEP = 16
_LONG = 300  # past the 255 of a database column
_VERY_LONG = 4_100  # past a buffer of one page


def length_probes(place: StringPlace, sample: str) -> Iterator[StringProbe]:
    least, most = place.min_length, place.max_length
    if least:
        yield from _around(place, sample, "min", least, mistakes.MIN_LENGTH)
        yield from _wide(place, sample, "below-min", least - 1, ("two-byte", "astral"))
        yield from _wide(place, sample, "at-min", least, ("astral", "combining"))
    if most is not None:
        yield from _around(place, sample, "max", most, mistakes.MAX_LENGTH)
        yield from _wide(place, sample, "at-max", most, ("two-byte", "astral"))
        yield from _wide(place, sample, "above-max", most + 1, ("combining",))
        if longest := of_length(place, sample, most):  # too long, but not once it is trimmed
            yield StringProbe("padded-above-max-length", longest + " ", mistakes.PADDING)
    elif not (place.patterns or place.formats) and least < _LONG:
        yield StringProbe("long", stretched(sample, _LONG, 0), mistakes.UNBOUNDED)
        yield StringProbe("very-long", stretched(sample, _VERY_LONG, 0), mistakes.UNBOUNDED)


def deep_faults(place: StringPlace, sample: str) -> Iterator[StringProbe]:
    """One wrong character late in the longest string that the patterns allow, up to a point."""
    most = min(_LONG, place.max_length or _LONG)
    longest = of_length(place, sample, most) or _nearest(place, most, downwards=True) or ""
    if len(longest) < _DEEP:
        return
    for kind, at in (("late-fault", len(longest) * 3 // 4), ("last-but-one-fault", -2)):
        texts = (longest[:at] + each + longest[at + 1 :] for each in "! \n")
        if text := next((text for text in texts if not place.takes(text)), None):
            yield StringProbe(kind, text, mistakes.PARTIAL_CHECK)


def of_length(place: StringPlace, sample: str, length: int) -> str | None:
    """A string of just this length that keeps the patterns and formats."""
    if not 0 <= length <= limits.current().max_document_size:
        return None
    exact = place.sized(length, length)
    spots = dict.fromkeys((len(sample) // 2, max(len(sample) - 1, 0), 0))
    found = exact.first_taken(stretched(sample, length, at) for at in spots)
    return exact.find() if found is None else found


def _around(
    place: StringPlace, sample: str, bound: str, edge: int, mistake: Mistake
) -> Iterator[StringProbe]:
    for side, length in (("below", edge - 1), ("at", edge), ("above", edge + 1)):
        if not 0 <= length <= limits.current().max_document_size:
            continue
        kind = f"{side}-{bound}-length"
        text = of_length(place, sample, length)
        if text is None and not place.fits(length):
            text = of_length(place.without_formats(), sample, length) if place.formats else None
        if text is None:  # the pattern skips this length, so take the next that it has
            downwards = side == "below" or (side == "at" and bound == "max")
            if (nearest := _nearest(place, length, downwards)) is not None:
                yield StringProbe(f"nearest-{kind}", nearest, mistake)
            if not place.fits(length):
                text = stretched(sample, length, len(sample) // 2)
        if text is not None:
            yield StringProbe(kind, text, mistake)


def _nearest(place: StringPlace, length: int, downwards: bool) -> str | None:
    if not downwards:
        return place.sized(length, None).find()
    try:
        return place.language.longest(length)
    except LimitError:
        return None


def _wide(
    place: StringPlace, sample: str, where: str, length: int, widths: tuple[str, ...]
) -> Iterator[StringProbe]:
    plain = of_length(place, sample, length)
    if not plain:
        return
    exact = place.sized(length, length)
    for width in widths:
        character, pattern = _WIDE[width]
        start = int(width == "combining")  # a mark needs a character to sit on
        if length <= start:
            continue
        text = exact.first_taken((plain[:start].ljust(length, character), plain[:-1] + character))
        if text is None and _may_be_wide(place):
            text = exact.find(Language.of_pattern(pattern))
        if text is not None:
            yield StringProbe(f"{width}-{where}-length", text, mistakes.LENGTH_UNIT)


def _may_be_wide(place: StringPlace) -> bool:
    """One search, whose result is kept, spares one for each width at each bound."""
    return place.find(Language.of_pattern(r"[^\0-\x7f]")) is not None
