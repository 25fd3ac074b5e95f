"""All the probes of one string place. They carry no label: the oracle gives each its own."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from conformance import limits
from conformance.case import Role
from conformance.document.values import has_surrogate
from conformance.generate.strings import texts
from conformance.generate.strings.decimals import decimal_probes
from conformance.generate.strings.identifiers import identifier_probes
from conformance.generate.strings.lengths import deep_faults, length_probes
from conformance.generate.strings.place import StringPlace, StringProbe
from conformance.generate.strings.timestamps import ordinary_instant, timestamp_probes
from conformance.generate.strings.versions import version_probes
from conformance.generate.strings.walking import pattern_probes

__all__ = ["StringProbe", "string_probes"]

_BY_ROLE = {
    Role.IDENTIFIER: identifier_probes,
    Role.DECIMAL: decimal_probes,
    Role.TIMESTAMP: timestamp_probes,
    Role.VERSION: version_probes,
}


def string_probes(
    sample: str,
    *,
    patterns: Sequence[str],
    min_length: int,
    max_length: int | None,
    formats: Sequence[str],
    role: Role | None,
    words: Sequence[str] = (),
) -> Sequence[StringProbe]:
    """`sample` is a valid string of the place. No two probes share a kind or a text."""
    known = tuple(name for name in dict.fromkeys(formats) if name in texts.FORMS)
    place = StringPlace(tuple(dict.fromkeys(patterns)), min_length, max_length, known)
    return _distinct_probes(place, sample, role, tuple(words), limits.current())


@lru_cache(maxsize=1024)
def _distinct_probes(
    place: StringPlace,
    sample: str,
    role: Role | None,
    words: tuple[str, ...],
    within: limits.Limits,
) -> tuple[StringProbe, ...]:
    by_text: dict[str, StringProbe] = {}
    for probe in _probes(place, sample, role, words):
        if len(probe.text) <= within.max_document_size and not has_surrogate(probe.text):
            by_text.setdefault(probe.text, probe)
    return tuple(by_text.values())


def _probes(
    place: StringPlace, sample: str, role: Role | None, words: tuple[str, ...]
) -> Iterator[StringProbe]:
    """Where two probes have one text, the first names the likelier cause."""
    if words:
        yield from _BY_ROLE[role](place, sample) if role else ()
        yield from texts.word_probes(place, sample, words)
        return
    if role is Role.TIMESTAMP and (instant := ordinary_instant(place)):
        sample = instant
    yield from length_probes(place, sample)
    yield from texts.variations(place, sample)
    yield from _BY_ROLE[role](place, sample) if role else ()
    yield from texts.format_probes(place)
    if role is Role.TIMESTAMP:
        place = _with_real_instants(place, sample)
    for index in range(len(place.patterns)):
        yield from pattern_probes(place, index, sample)
    if place.patterns:
        yield from texts.mismatches(place)
        yield from texts.encodings(place.without_formats(), sample)
        yield from deep_faults(place.without_formats(), sample)
    if not place.formats:
        yield from texts.free_text(place, sample)


def _with_real_instants(place: StringPlace, sample: str) -> StringPlace:
    """Where a pattern admits month 13, an implementation is still right to refuse it."""
    real = (replace(place, formats=(name,)) for name in ("date-time", "date"))
    return place if place.formats else next((each for each in real if each.takes(sample)), place)
