"""Probes that tell canonical writers apart, wherever the schema has room for them."""

from collections.abc import Iterator
from decimal import Decimal

from conformance.case import Mistake
from conformance.document.values import Json
from conformance.generate import mistakes
from conformance.generate.frame import Frame
from conformance.generate.probes.objects import member_formula
from conformance.generate.probes.probe import Probe
from conformance.generate.site import Site
from conformance.generate.strings.mistakes import SPECIAL_CHARACTERS
from conformance.solve.search import found

# By code point U+FF21 comes first, and by UTF-16 code unit last.
_AROUND_SURROGATES = ("\U0001f600", "\uff21", "\ud7a3")
_CONTROLS = "a" + "".join(map(chr, range(32))) + "\x7f\x85\u2028/<"
# A name sorts otherwise once it is escaped.
_ESCAPED = ("a#", 'a"', "a\n", "a\x1f", "a\\", "a")
_NEGATIVE_FRACTIONS = {
    "negative-half": Decimal("-0.5"),
    "negative-fraction": Decimal("-12.25"),
    "negative-millionth": Decimal("-0.000001"),
    "negative-ten-millionth": Decimal("-1.5e-7"),
}
_FREE_DATA: dict[str, tuple[Mistake, Json]] = {
    "around-surrogates": (mistakes.FRAGILE_NAMES, dict.fromkeys(_AROUND_SURROGATES, 7)),
    "control-characters": (SPECIAL_CHARACTERS, _CONTROLS),
    "negative-fractions": (mistakes.FREE_DATA, list(_NEGATIVE_FRACTIONS.values())),
    "null-first": (mistakes.FREE_DATA, {"a": None, "b": [None, {"a": None, "b": 7}]}),
}


def probes(site: Site) -> Iterator[Probe]:
    if site.is_branch and not site.keyword("type"):
        return
    if site.valid.holds(_CONTROLS):
        yield Probe("control-characters", SPECIAL_CHARACTERS, _CONTROLS)
    for kind, number in _NEGATIVE_FRACTIONS.items():
        if site.valid.holds(number):
            yield Probe(kind, mistakes.FRACTION, number)
    if frame := site.sample("object"):
        declared = [name for node in site.nodes for name in node.properties]
        for kind, mistake, members in _objects(site, frame, declared):
            if site.valid.holds(members):
                yield Probe(kind, mistake, members, frame=frame)


def _objects(
    site: Site, frame: Frame, declared: list[str]
) -> Iterator[tuple[str, Mistake, dict[str, Json]]]:
    # Beside declared members these are first of all undeclared ones, and share their causes.
    mistake = mistakes.EXTRA if declared else mistakes.FRAGILE_NAMES
    for kind, names in (("around-surrogates", _AROUND_SURROGATES), ("escaped-order", _ESCAPED)):
        if members := _filled(site, names):
            yield f"names-{kind}", mistake, frame.value | members
    for name in declared:
        if member_formula(site, name).holds(None):
            later = (each for each in declared if each > name and each not in frame.value)
            others = frame.value | _filled(site, tuple(later)[:1])
            yield "null-first", mistakes.NULL, {name: None} | others | {name: None}
            break
    else:
        others = frame.value or _filled(site, ("b",))
        yield "null-first", mistake if declared else mistakes.NULL, {"A": None} | others
    for kind, (its, content) in () if declared else _FREE_DATA.items():
        yield f"in-object-{kind}", its, frame.value | {"a": content}


def _filled(site: Site, names: tuple[str, ...]) -> dict[str, Json]:
    """Each name with a valid value that is not null; or nothing, if one of them has none."""
    values = [site.logic.solve(member_formula(site, name)) for name in names]
    if not all(map(found, values)):
        return {}
    return {name: 7 if value is None else value for name, value in zip(names, values, strict=True)}
