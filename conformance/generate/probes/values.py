"""Probes for any value: each JSON type, what converts to the right one, listed values, sizes."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from conformance.document.parse import NotJsonError, parse
from conformance.document.values import TYPES, Json, type_of
from conformance.document.write import write
from conformance.errors import LimitError
from conformance.generate import mistakes
from conformance.generate.probes.probe import PROSE, Probe
from conformance.generate.site import Site
from conformance.solve.atoms import IS, Among, Size
from conformance.solve.formula import both

_OF_TYPE: dict[str, Json] = dict(zip(TYPES, (None, True, 1, "a", [], {}), strict=True))


def probes(site: Site) -> Iterator[Probe]:
    yield from _listed(site)
    if not site.is_branch or site.keyword("type", "enum", "const"):
        yield from _types(site)
    yield from _sizes(site)


def _types(site: Site) -> Iterator[Probe]:
    typing = site.keyword("type", "enum", "const")
    for kind in TYPES:
        mistake = mistakes.NULL if kind == "null" else mistakes.OTHER_TYPE
        if frame := site.sample(kind):
            yield Probe(f"as-{kind}", mistake, frame.value, frame=frame)
            if kind == "boolean":
                yield Probe("other-boolean", mistake, not frame.value)
            for name, value in _look_alikes(frame.value):
                yield Probe(name, mistakes.COERCION, value)
        else:
            yield Probe(
                f"as-{kind}", mistake, _OF_TYPE[kind], both(site.without(*typing), IS[kind])
            )
    if site.role:
        yield Probe("prose-in-array", mistakes.OTHER_TYPE, [PROSE])
        yield Probe("prose-in-object", mistakes.OTHER_TYPE, {"text": PROSE})


def _look_alikes(value: Json) -> Iterator[tuple[str, Json]]:
    kind = type_of(value)
    if kind == "string":
        with suppress(NotJsonError, LimitError):
            yield "unquoted", parse(value)
    else:
        yield f"{kind}-in-quotes", write(value)
    if kind == "boolean":
        yield from (("one-for-true", 1), ("zero-for-false", 0))
    if kind == "number":
        yield "false-for-zero", False
    if kind == "array":
        yield from (("item-for-array", item) for item in value[:1])
    elif kind != "null":
        yield f"{kind}-in-array", [value]


def _listed(site: Site) -> Iterator[Probe]:
    for clause in site.keyword("enum", "const"):
        assert isinstance(clause.formula, Among)
        listed = clause.formula.values.listed
        for index, value in enumerate(listed):
            yield Probe(f"{clause.keyword}-{index}", mistakes.LISTED, value)
        ends = {type_of(value): [value] for value in reversed(listed)}
        for value in listed:
            ends[type_of(value)][1:] = [value]
        for value in (value for pair in ends.values() for value in pair):
            for name, near in _near(value):
                yield Probe(name, mistakes.UNLISTED, near)


def _near(value: Json) -> Iterator[tuple[str, Json]]:
    """Values one small edit away. Strings have probes of their own."""
    match type_of(value):
        case "boolean":
            yield "opposite", not value
            yield "as-number", int(value)
        case "number":
            yield from (("one-more", value + 1), ("one-less", value - 1))
            yield "half-more", value + Decimal("0.5")
        case "array":
            yield from (("item-dropped", value[:-1]), ("item-added", [*value, *(value[:1] or [0])]))
            yield "items-reversed", value[::-1]
            yield from (("item-changed", [near, *value[1:]]) for near in _changed(value[:1]))
        case "object":
            yield "member-dropped", dict(list(value.items())[:-1])
            yield "member-added", {**value, "extra": 0}
            for name in list(value)[:1]:
                yield from (("member-changed", {**value, name: n}) for n in _changed([value[name]]))


def _changed(values: list[Json]) -> Iterator[Json]:
    for value in values:
        yield from [value + "x"] if isinstance(value, str) else (near for _, near in _near(value))


def _sizes(site: Site) -> Iterator[Probe]:
    for clause in site.own:
        if isinstance(size := clause.formula, Size):
            edge, outwards = (size.low, -1) if size.high is None else (size.high, 1)
            for name, count in (
                ("at", edge),
                ("past", edge + outwards),
                ("inside", edge - outwards),
            ):
                if count >= 0 and (name != "inside" or size.kind != "string"):
                    goal = both(site.without(clause), IS[size.kind], Size(size.kind, count, count))
                    yield Probe(f"{name}-{clause.keyword}", mistakes.SIZE, goal=goal)
