"""Probes for arrays: several items, repeats, a bad item late, and the counts of `contains`."""

from collections.abc import Iterator
from decimal import Decimal

from conformance.document.values import Json, type_of
from conformance.document.write import write
from conformance.generate import mistakes
from conformance.generate.frame import Frame
from conformance.generate.probes.probe import MANY, SHORT, Probe
from conformance.generate.site import Site
from conformance.solve.atoms import IS, Contains, Items, Size, Unique, equal_to, holding
from conformance.solve.formula import Formula, both
from conformance.solve.search import found

_LONG = 20
_LOOK_ALIKES: dict[str, tuple[Json, Json]] = {
    "letter-cases": ("a", "A"),
    "one-and-true": (1, True),
    "one-and-its-text": (1, "1"),
}


def probes(site: Site) -> Iterator[Probe]:
    if "array" not in site.kinds_in_mind and (site.is_branch or not site.keyword("type")):
        return
    if not (frame := site.sample("array")):
        return
    valid = both(site.valid, IS["array"])
    yield Probe("no-items", mistakes.SIZE, [], frame=frame)
    for count in (3, 2):
        several = site.reach(both(valid, Size("array", count, None), Unique(True)))
        if isinstance(several, Frame):
            yield Probe("several-items", mistakes.SEVERAL_ITEMS, several.value, frame=several)
            yield Probe("reversed", mistakes.SEVERAL_ITEMS, several.value[::-1], frame=several)
            yield from _repeats(site, several)
            yield from _many(site, several)
            break
    repeating = both(site.without(*site.keyword("uniqueItems")), IS["array"], Unique(False))
    yield Probe("repeated-item", mistakes.REPEAT, goal=repeating)
    yield from _late_faults(site, valid)
    yield from _counts(site)


def _many(site: Site, several: Frame) -> Iterator[Probe]:
    """Only where no `maxItems` has its own probes, and an item may be repeated."""
    last = several.value[-1]
    if not site.keyword("maxItems") and len(write(last)) <= SHORT:
        many = several.value + [last] * (MANY - len(several.value))
        if site.valid.holds(many):
            yield Probe("many-items", mistakes.MANY_ITEMS, many, frame=several)


def _repeats(site: Site, several: Frame) -> Iterator[Probe]:
    if not site.keyword("uniqueItems"):
        return
    first, *middle, _ = several.value
    again = first
    if isinstance(first, dict):
        again = dict(reversed(first.items()))
    elif type(first) is int:
        again = Decimal(f"{first}.0")
    yield Probe("repeat-apart", mistakes.REPEAT, [first, *middle, again], frame=several)
    for name, pair in _LOOK_ALIKES.items():
        both_items = (holding(index, equal_to(item)) for index, item in enumerate(pair))
        yield Probe(name, mistakes.REPEAT, goal=both(site.valid, *both_items))
    if isinstance(first, str):
        for name, twin in (("other-case", first.swapcase()), ("padded", first + " ")):
            if site.valid.holds(twins := [first, *middle, twin]):
                yield Probe(f"twin-{name}", mistakes.REPEAT, twins, frame=several)


def _late_faults(site: Site, valid: Formula) -> Iterator[Probe]:
    longest = min((node.max_items for node in site.nodes if node.max_items), default=_LONG)
    for clause in site.keyword("items"):
        items = clause.formula
        assert isinstance(items, Items)
        for name, length in (("second", 2), ("middle", 3), ("last", None)):
            size = Size("array", items.start + length if length else longest, None)
            frame = site.reach(both(valid, size))
            if not isinstance(frame, Frame) or len(frame.value) <= items.start:
                continue
            step = len(frame.value) - (2 if name == "middle" else 1)
            alike = both(items.formula.opposite, IS[type_of(frame.value[step])])
            for bad in filter(found, map(site.logic.solve, (alike, items.formula.opposite))):
                value = [*frame.value[:step], bad, *frame.value[step + 1 :]]
                yield Probe(f"bad-{name}-item", mistakes.LATER_ITEM, value, frame=frame, step=step)
                break


def _counts(site: Site) -> Iterator[Probe]:
    for clause in site.keyword("contains", "minContains", "maxContains"):
        atom = clause.formula
        assert isinstance(atom, Contains)
        edge, outwards = (atom.low, -1) if atom.high is None else (atom.high, 1)
        rest = both(site.without(clause), IS["array"])
        # A first item that does not match: the search must go on past it.
        late = holding(0, atom.formula.opposite)
        for name, count in (("at", edge), ("past", edge + outwards), ("inside", edge - outwards)):
            if count >= 0:
                goal = both(rest, Contains(0, atom.formula, count, count))
                yield Probe(f"{name}-{clause.keyword}", mistakes.CONTAINS, goal=goal)
                yield Probe(
                    f"{name}-{clause.keyword}-mixed", mistakes.CONTAINS, goal=both(goal, late)
                )
