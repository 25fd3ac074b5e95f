"""Probes for the short cuts that fast parsers take: rewriting the text, caching names, rounding."""

import math
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from string import ascii_lowercase

from conformance.case import Role
from conformance.choices import SeededChoices, pick
from conformance.document.values import Json, Number
from conformance.document.write import write
from conformance.generate import mistakes
from conformance.generate.descent import subschemas_at
from conformance.generate.frame import Frame
from conformance.generate.probes.objects import member_formula
from conformance.generate.probes.probe import SHORT, Probe
from conformance.generate.site import Site
from conformance.generate.strings import mistakes as of_strings
from conformance.solve.formula import all_of
from conformance.solve.search import found

_RUN = "12345678901234567891"  # past 2^63, so that a reader of big integers would quote it
_BESIDE_PUNCTUATION = {
    "digits-before-comma": f"see {_RUN}, later",
    "digits-like-a-member": f'a": {_RUN}, "b":-{_RUN}}}',
    "digits-like-items": f"[{_RUN},{_RUN}.5, {_RUN}]",
    "digits-like-a-big-integer": f"{_RUN}n",
}
# Lengths, as a hash takes a name eight bytes at a time, and the characters to put at each position.
_SIMILAR_NAMES = {
    "short": (range(1, 17), "01589z"),
    "medium": (range(17, 25), "01589z"),
    "long": ((32, 33, 64, 65), "56"),
}
_SHORT_VALUE = 30  # characters, as a thousand members hold it
_NUMBERS = 3_000  # of up to 24 characters, and so still of a size that every parser takes
_FEW = 30
_INSTANT = "2024-01-15T10:20:30"
_WIDE_OFFSETS = ("+14:00", "+14:01", "-18:00", "+18:01", "+23:59", "-23:59")


def probes(site: Site) -> Iterator[Probe]:
    if site.is_branch and not site.keyword("type"):
        return
    yield from _texts(site)
    yield from _offsets(site)
    if frame := site.sample("object"):
        yield from _similar_names(site, frame)
    yield from _many_numbers(site)


def _texts(site: Site) -> Iterator[Probe]:
    """Each alone and inside free data: such a reader looks at what stands around the string too."""
    for kind, text in _BESIDE_PUNCTUATION.items():
        for shape, value in (("", text), ("-in-object", {"a": [{"a": text}]})):
            is_free = value is text or not any(node.properties for node in site.nodes)
            if is_free and site.valid.holds(value) and site.is_first(kind, shape):
                yield Probe(kind + shape, of_strings.SPECIAL_CHARACTERS, value)


def _offsets(site: Site) -> Iterator[Probe]:
    """RFC 3339 allows up to 23:59, though no zone is past 14:00."""
    formats = {node.format for node in site.nodes}
    starts = ["10:20:30"] if "time" in formats else [_INSTANT, _INSTANT + ".123"]
    if formats.isdisjoint(("date-time", "time")) and site.role is not Role.TIMESTAMP:
        return
    takes = (each for each in starts if site.valid.holds(each + "+01:00"))
    if start := next(takes, None):
        for offset in _WIDE_OFFSETS:
            yield Probe(f"offset{offset.replace(':', '')}", of_strings.WIDE_OFFSET, start + offset)


def _similar_names(site: Site, frame: Frame) -> Iterator[Probe]:
    """A cache of names that goes by their hash, or by their ends, takes two of these for one."""
    is_map = not any(node.properties for node in site.nodes)
    formula = member_formula(site, "abc")
    good = 7 if formula.holds(7) else site.logic.solve(formula)
    if not found(good) or len(write(good)) > _SHORT_VALUE:
        return
    for kind in _SIMILAR_NAMES:
        if not site.may_be_first("similar-names", kind, is_map):
            continue
        members = frame.value | dict.fromkeys(_names(kind), good)
        if site.valid.holds(members) and site.is_first("similar-names", kind, is_map):
            mistake = mistakes.SIMILAR_NAMES if is_map else mistakes.EXTRA
            fewer = frame.value | dict(list(members.items())[-_FEW:])
            yield Probe(f"similar-{kind}-names", mistake, _due(site, members, fewer), frame=frame)


@cache
def _names(kind: str) -> list[str]:
    lengths, characters = _SIMILAR_NAMES[kind]
    return [
        name[:at] + each + name[at + 1 :]
        for name in ((ascii_lowercase * 3)[:length] for length in lengths)
        for at in range(len(name))
        for each in characters
    ]


def _many_numbers(site: Site) -> Iterator[Probe]:
    """A reader or writer of floats that is wrong once in a thousand times needs that many."""
    if not site.may_be_first("many-numbers"):
        return
    few = [Decimal("0.5"), Decimal("12.5")]
    item = all_of(map(site.logic.formula, subschemas_at(site.nodes, SHORT)))
    is_array = site.valid.by_type["array"] is not False and any(map(item.holds, few))
    is_map = not any(node.properties for node in site.nodes) and site.valid.holds({"a": few})
    for name, numbers in _numbers() if is_array or is_map else []:
        numbers = list(filter(item.holds, numbers)) if is_array else numbers
        value = numbers if is_array else {"a": numbers}
        if len(numbers) > SHORT and site.valid.holds(value) and site.is_first("many-numbers"):
            fewer = numbers[:_FEW] if is_array else {"a": numbers[:_FEW]}
            yield Probe(f"many-{name}", mistakes.MANY_NUMBERS, _due(site, value, fewer))


def _due(site: Site, whole: Json, part: Json) -> Json:
    return whole if site.logic.in_bulk or not site.valid.holds(part) else part


@cache
def _numbers() -> list[tuple[str, list[Number]]]:
    """Each is the shortest spelling of a binary64 number, so every reader of those keeps it."""
    choices = SeededChoices("many numbers")

    def fraction(bits: int) -> float:
        """Of that many significant bits, from about a millionth to a thousand million."""
        significand = (1 << (bits - 1)) + choices.below(1 << (bits - 1))
        return math.ldexp(pick(choices, (1, -1)) * significand, choices.below(50) - 20 - bits)

    spellings = (("binary64", 53, "{!r}"), ("binary32", 24, "{!r}"), ("fractions", 53, "{:.7g}"))
    return [
        (name, [Decimal(form.format(fraction(bits))) for _ in range(_NUMBERS)])
        for name, bits, form in spellings
    ]
