"""Probes for how values are compared, under `uniqueItems`, `enum` and `const`."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from itertools import islice, permutations

from conformance.document.pointer import replaced, walk
from conformance.document.values import SAFE_INTEGER, Json, map_numbers, same, type_of
from conformance.document.write import write
from conformance.generate import mistakes
from conformance.generate.frame import Frame
from conformance.generate.probes.names import OF_JAVASCRIPT, OF_PYTHON
from conformance.generate.probes.probe import SHORT, Probe
from conformance.generate.site import Site
from conformance.solve.atoms import IS, Among, Size, Unique, holding
from conformance.solve.formula import Formula, both

# Different values that some language, or some way to make a key of a value, takes for one.
_UNLIKE: dict[str, tuple[Json, Json]] = {
    "one-true": (1, True),
    "zero-false": (0, False),
    "one-text": (1, "1"),
    "array-object": ([], {}),
    "zero-null": (0, None),
    "false-null": (False, None),
    "empty-null": ("", None),
    "empty-zero": ("", 0),
    "null-text": (None, "null"),
    "true-text": (True, "true"),
    "array-text": ([1], "[1]"),
    "array-joined": (["a", "b"], ["a,b"]),
    "array-indexed": ([7], {"0": 7}),
    "array-length": ([], {"length": 0}),
    "array-order": ([1, 2], [2, 1]),
    "array-longer": ([1], [1, None]),
    "array-nesting": ([[1], 2], [1, [2]]),
    "member-null": ({}, {"a": None}),
    "member-names": ({"a": None}, {"b": None}),
    "member-values": ({"a": 1, "b": 2}, {"a": 2, "b": 1}),
    "normal-forms": ("\xe9", "e\u0301"),
    "after-nul": ("a", "a\0b"),
    "numerals": ("1", "1.0"),
    "fraction": (1, Decimal("1.5")),
    "low-bits": (1, 2**32 + 1),
    "binary32": (2**24, 2**24 + 1),
    "hashes": (-1, -2),
}
_ALIKE: dict[str, tuple[Json, Json]] = {
    "whole": (1, Decimal("1.0")),
    "member-order": ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
    "zeros": (0, Decimal("-0.0")),
    "nulls": (None, None),
    "falses": (False, False),
    "empty-texts": ("", ""),
    "empty-arrays": ([], []),
    "empty-objects": ({}, {}),
}
_EVERYWHERE = ("one-true", "zero-false", "whole", "member-order")
_LONG = 24  # items: past this many, libraries turn from comparing pairs to hashing or sorting
_PARTS = 12  # of a listed value, and listed values of one keyword


def probes(site: Site) -> Iterator[Probe]:
    for clause in site.keyword("enum", "const"):
        assert isinstance(clause.formula, Among)
        yield from _listed(clause.formula.values.listed)
    if (clauses := site.keyword("uniqueItems")) and site.sample("array"):
        rest = both(site.without(*clauses), IS["array"])
        for kind, frame, items in _arrays(site):
            if rest.holds(items):
                yield Probe(kind, mistakes.REPEAT, items, frame=frame)


def _listed(listed: list[Json]) -> Iterator[Probe]:
    """A listed string has probes of its own."""
    others = [value for value in listed if not isinstance(value, str)]
    for value in others if len(others) <= _PARTS else others[: _PARTS - 1] + others[-1:]:
        for steps, part in islice(walk(value), _PARTS):
            for near in _confused_with(part):
                yield Probe("look-alike", mistakes.UNLISTED, replaced(value, steps, near))
        if isinstance(value, list | dict):
            yield Probe("listed-with-points", mistakes.WHOLE_SPELLING, _with_points(value))
            yield Probe("listed-reordered", mistakes.ORDER, _reordered(value))


def _confused_with(value: Json) -> Iterator[Json]:
    for pair in _UNLIKE.values():
        yield from (other for one, other in (pair, pair[::-1]) if same(one, value))
    match type_of(value):
        case "array":
            yield {str(index): item for index, item in enumerate(value)}
            yield from ([*value, None], write(value))
        case "object":
            yield from (value | {name: 7} for name in OF_JAVASCRIPT[:4] if name not in value)
            yield from (value | {"extra": None}, write(value))
            # As many members, and an absent one reads as null.
            yield from [dict(list(value.items())[:-1]) | {"extra": None}] if value else ()
        case "string":
            yield [value]


def _with_points(value: Json) -> Json:
    def respelt(number: Json) -> Json:
        return (
            Decimal(f"{number}.0")
            if type(number) is int and abs(number) <= SAFE_INTEGER
            else number
        )

    return map_numbers(value, respelt)


def _reordered(value: Json) -> Json:
    if isinstance(value, dict):
        return {name: _reordered(value[name]) for name in reversed(value)}
    return list(map(_reordered, value)) if isinstance(value, list) else value


def _arrays(site: Site) -> Iterator[tuple[str, Frame, list[Json]]]:
    def distinct(count: int, first: Formula | None = None) -> Frame | None:
        start = [holding(0, first)] if first else []
        frame = site.reach(
            both(site.valid, IS["array"], Size("array", count, None), Unique(True), *start)
        )
        return frame if isinstance(frame, Frame) else None

    if not (several := distinct(3) or distinct(2)):
        return
    is_first = site.is_first("equality", *map(type_of, several.value[:2]))
    for kind, items in _repeats(several.value, every=is_first):
        yield kind, several, items
    # Items that have more than one spelling.
    rich = {"number": IS["number"], "object": both(IS["object"], Size("object", 2, None))}
    for name, goal in rich.items():
        if frame := distinct(2, goal):
            first, _, *more = frame.value
            for how, twin in (("points", _with_points(first)), ("order", _reordered(first))):
                if write(twin) != write(first):
                    yield f"repeat-{name}-{how}", frame, [first, *more, twin]
    for kind in ("number", "string", "object") if is_first else ():
        if len(write(several.value)) <= 3 * SHORT and (frame := distinct(_LONG, IS[kind])):
            first, *rest = frame.value
            twin = _reordered(_with_points(first))
            yield f"long-{kind}-distinct", frame, frame.value
            yield f"long-{kind}-repeat", frame, [*rest[:7], first, *rest[7:], twin]
    filler = several.value[2:] if not site.valid.holds(several.value[:2]) else []
    host = distinct(2, IS["object"])
    for kind, pair in _pairs(site, several.value[1], host.value[0] if host else None):
        yield kind, several, [*pair, *filler]


def _repeats(items: list[Json], *, every: bool) -> Iterator[tuple[str, list[Json]]]:
    """The repeated item at each position, and of each rank once the items are sorted."""
    ranked, more = sorted(items[:3], key=write), items[3:]
    orders = ["abb", "bba", "aab"]
    if every:
        orders += ["".join(each) for word in ("abb", "aab", "abbc") for each in permutations(word)]
    for order in dict.fromkeys(orders):
        ranks = ["abc".index(letter) for letter in order]
        if max(ranks) < len(ranked):
            yield f"repeat-{order}", [*(ranked[rank] for rank in ranks), *more]


def _pairs(site: Site, other: Json, host: Json) -> Iterator[tuple[str, tuple[Json, Json]]]:
    """Two items that differ, or do not, only in what the schema leaves free."""
    nests: dict[str, Callable[[Json], Json]] = {
        "item": lambda part: part,
        "nested": lambda part: [part],
    }
    if host is not None:
        nests["member"] = lambda part: host | {"n": part}
        nests["deep"] = lambda part: host | {"n": [{"m": part}]}
        nests |= {f"at-{name}": partial(replaced, host, (name,)) for name in list(host)[:4]}
    pairs = _UNLIKE | _ALIKE
    for where, nest in nests.items():
        is_first = site.is_first(
            "pairs", where, *(site.valid.holds([nest(each), other]) for each in (1, "a"))
        )
        for kind in pairs if is_first else _EVERYWHERE:
            yield f"{where}-{kind}", (nest(pairs[kind][0]), nest(pairs[kind][1]))
    is_first = site.is_first("compared names", type_of(other), host is None)
    for name in (*OF_JAVASCRIPT, *OF_PYTHON[:2]) if is_first else OF_JAVASCRIPT[:3]:
        yield from ((f"{name}-once", (name, other)), (f"{name}-twice", (name, name)))
        for kind, (one, two) in (("number", (7, 8)), ("object", ({"k": 7}, {"k": 8}))):
            if host is not None and name not in host:
                yield f"{name}-{kind}-alike", (host | {name: one}, host | {name: one})
                yield f"{name}-{kind}-unlike", (host | {name: one}, host | {name: two})
                yield from [(f"{name}-{kind}-absent", (host, host | {name: one}))] * is_first
