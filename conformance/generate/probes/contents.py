"""Probes for what has no fixed shape: free data, the entries of a map, and recursion."""

from collections.abc import Iterator

from conformance.document.pointer import at, replaced
from conformance.document.values import Json
from conformance.document.write import write
from conformance.generate import mistakes
from conformance.generate.frame import Frame
from conformance.generate.probes.probe import MANY, SHORT, Probe
from conformance.generate.site import Site
from conformance.solve.formula import Formula
from conformance.solve.search import found

_EMPTIES: list[Json] = [None, False, 0, "", [], {}]
_FREE_DATA: dict[str, Json] = {
    "free-array": [*_EMPTIES, _EMPTIES, {"a": None}],
    "free-object": {**dict(zip("abcdef", _EMPTIES, strict=True)), "g": {"a": None, "b": [None]}},
}
_FRAGILE_NAMES = ("a.b", "camelCase", "snake_case", " a ", "007", "e\u0301")
_ROUNDS, _DEEPEST = 12, 24


def probes(site: Site) -> Iterator[Probe]:
    if site.is_branch and not site.keyword("type"):
        return
    if not any(node.properties for node in site.nodes):
        for kind, data in _FREE_DATA.items():
            if site.valid.holds(data):
                yield Probe(kind, mistakes.FREE_DATA, data)
    yield from _entries(site)
    yield from _recursion(site)


def _blatant(valid: Formula) -> list[Json]:
    """A value of the wrong type, if there is one. Only code that does not look lets it in."""
    return [each for each in ([[1]], {"a": [1]}, True) if not valid.holds(each)][:1]


def _entries(site: Site) -> Iterator[Probe]:
    for clause in site.keyword("additionalProperties"):
        wanted = site.logic.formula(clause.node.additional_properties)
        good = site.logic.solve(wanted)
        if not (found(good) and (frame := site.sample("object"))):
            continue
        three = frame.value | dict.fromkeys(("aa", "bb", "cc"), good)
        if site.valid.holds(three):
            for bad in _blatant(wanted):
                members = three | {"bb": bad}
                yield Probe("bad-middle-entry", mistakes.LATER_ENTRY, members, None, frame, "bb")
        if len(write(good)) > SHORT:
            continue
        for kind, mistake, names in (
            ("fragile-names", mistakes.FRAGILE_NAMES, _FRAGILE_NAMES),
            ("many-entries", mistakes.MANY_ENTRIES, [f"a{number}" for number in range(MANY)]),
        ):
            if site.valid.holds(members := frame.value | dict.fromkeys(names, good)):
                yield Probe(kind, mistake, members, frame=frame)


def _recursion(site: Site) -> Iterator[Probe]:
    """The way from a definition to its own next use, gone many more times."""
    frame, outer = site.base, _enclosing_use(site)
    if outer is None or not isinstance(frame, Frame):
        return
    start = len(outer.start.steps)
    shell, way = at(frame.document, frame.steps[:start]), frame.steps[start:]

    def buried(value: Json) -> Json:
        for _ in range(min(_ROUNDS, (_DEEPEST - len(frame.steps)) // len(way))):
            value = replaced(shell, way, value)
        return value

    if (deep := buried(frame.value)) != frame.value and site.valid.holds(deep):
        yield Probe("deep-recursion", mistakes.RECURSION, deep)
        for bad in _blatant(site.valid):
            yield Probe("deep-fault", mistakes.RECURSION, buried(bad))


def _enclosing_use(site: Site) -> Site | None:
    """None across a union: a correct validator may take exponential time on those."""
    for each in (site, *site.lineage()):
        if each.is_branch or any(node.one_of or node.any_of for node in each.nodes):
            return None
        if each is not site and not set(each.focus).isdisjoint(site.focus):
            return each
    return None
