"""The deterministic sweep: every site of a schema, and every keyword there from both sides."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from conformance import limits
from conformance.document.values import type_of
from conformance.generate import mistakes
from conformance.generate.coverage import KeywordPlace, Reason
from conformance.generate.descent import ITEM_KEYWORDS, Neighbour, neighbours
from conformance.generate.frame import Frame
from conformance.generate.probes import probes
from conformance.generate.probes.probe import TO_BE_FOUND, Probe
from conformance.generate.site import Logic, Site
from conformance.schema.node import Node
from conformance.solve.atoms import IS, equal_to
from conformance.solve.formula import Formula, both
from conformance.solve.search import Miss, found
from conformance.solve.translate import Clause

_RECURSIONS = 2  # times that one subschema is swept on one path
_REASONS = {Miss.TOO_LARGE: Reason.TOO_LARGE, Miss.BEYOND_US: Reason.BEYOND_US}
_SWEPT_INSIDE = ("properties", *ITEM_KEYWORDS, "format")


@dataclass(frozen=True)
class Candidate:
    """A probe in its document, before the oracle has had its say."""

    site: Site
    probe: Probe
    frame: Frame
    broken: list[Clause]

    @property
    def valid(self) -> bool:
        return self.frame.verdict.holds(self.frame.value)

    @property
    def isolates(self) -> Formula | None:
        """The one demand that it fails, if that alone decides its verdict."""
        failed = {clause.formula for clause in self.broken}
        if len(failed) == 1 and self.site.decisive and self.frame.context.holds(self.frame.value):
            return failed.pop()
        return None


T = TypeVar("T")
# Makes something of a candidate, or nothing; and says if it has a firm verdict under the schema.
Admit = Callable[[Candidate], tuple[T | None, bool]]


class Sweep(Generic[T]):
    def __init__(self, logic: Logic, root: Node, admit: Admit[T]) -> None:
        self._root = Site.root(logic, root)
        self._admit = admit
        self.places: list[KeywordPlace] = []

    def __iter__(self) -> Iterator[T]:
        """Shallow sites first, so that a limit costs only the deepest uses of a definition."""
        queue = deque([(self._root, neighbours(self._root))])
        yield from self.at(self._root)
        swept = set(self._root.focus)
        repeats_left = limits.current().max_repeated_places
        names: Counter[str] = Counter()
        while queue:
            parent, waiting = queue.popleft()
            for neighbour in waiting if isinstance(parent.base, Frame) else ():
                if _recurs(parent, neighbour):
                    continue
                if swept.issuperset(neighbour.focus) and (repeats_left := repeats_left - 1) < 0:
                    self._unvisited(neighbour, Reason.TOO_LARGE)
                elif isinstance(site := neighbour.build(), Miss):
                    self._unvisited(neighbour, _REASONS.get(site, Reason.UNSATISFIABLE))
                else:
                    names[site.name] += 1
                    site.name += f"@{names[site.name]}" if names[site.name] > 1 else ""
                    swept.update(site.focus)
                    yield from self.at(site)
                    queue.append((site, neighbours(site)))

    def at(self, site: Site) -> Iterator[T]:
        """The cases of one site. What no probe breaks alone, the solver is then asked to."""
        isolated: set[Formula | None] = set()
        touched: set[Clause] = set()

        def tried(probe: Probe) -> Iterator[T]:
            if candidate := _placed(site, probe):
                made, firm = self._admit(candidate)
                if firm and probe.raw is None:
                    isolated.add(candidate.isolates)
                    touched.update(candidate.broken)
                if made is not None:
                    yield made

        if isinstance(site.base, Frame):
            yield from tried(Probe("plain", mistakes.PLAIN, site.base.value, frame=site.base))
            for probe in probes(site):
                yield from tried(probe)
        for clause in filter(_counts, site.own):
            kind = "-".join(("breaks", clause.written, *clause.detail))
            mistake = mistakes.unenforced(clause.written)
            frame = None if clause.formula in isolated else _breaking(site, clause)
            if isinstance(frame, Frame):
                yield from tried(Probe(kind, mistake, frame.value, frame=frame))
            elif frame and clause not in touched and found(value := _nearest(site, clause)):
                yield from tried(Probe(kind, mistake, value))
            gap = _gap(site, clause, frame, met=clause.formula in isolated)
            keyword = " ".join((clause.written, *clause.detail))
            self.places.append(KeywordPlace(site.name, keyword, clause.node.location, gap))

    def _unvisited(self, neighbour: Neighbour, reason: Reason) -> None:
        if not any(node.never for node in neighbour.focus) or reason is not Reason.UNSATISFIABLE:
            self.places.append(
                KeywordPlace(neighbour.name, "*", neighbour.focus[0].location, reason)
            )


def _recurs(parent: Site, neighbour: Neighbour) -> bool:
    ancestors = (parent, *parent.lineage())
    return any(
        sum(node in site.focus for site in ancestors) >= _RECURSIONS for node in neighbour.focus
    )


def _counts(clause: Clause) -> bool:
    """Keywords that only hand a value on to a subschema are met through that subschema's site."""
    if clause.keyword in _SWEPT_INSIDE:
        return False
    node = clause.node
    inner = {
        "additionalProperties": node.additional_properties,
        "unevaluatedProperties": node.unevaluated_properties,
        "unevaluatedItems": node.unevaluated_items,
    }.get(clause.keyword)
    if clause.keyword == "patternProperties":
        inner = node.pattern_properties[clause.detail[0]]
    return inner is None or inner.never


def _placed(site: Site, probe: Probe) -> Candidate | None:
    frame = probe.frame or (site.base if isinstance(site.base, Frame) else site.start)
    if probe.value is not TO_BE_FOUND:
        frame = frame.holding(probe.value)
    if probe.value is TO_BE_FOUND or not frame.context.holds(probe.value):
        reached = site.reach(probe.goal or equal_to(probe.value))
        if isinstance(reached, Frame):
            frame = reached
        elif probe.value is TO_BE_FOUND:
            return None
    broken = [clause for clause in site.clauses if not clause.formula.holds(frame.value)]
    return Candidate(site, probe, frame, broken)


def _breaking(site: Site, clause: Clause) -> Frame | Miss:
    """A value that fails this clause alone, of the usual type if there is one."""
    goal = both(site.without(clause), clause.formula.opposite)
    if isinstance(site.base, Frame):
        frame = site.reach(both(goal, IS[type_of(site.base.value)]))
        if isinstance(frame, Frame):
            return frame
    return site.reach(goal)


def _nearest(site: Site, clause: Clause) -> object:
    """A value that fails this clause, and keeps as many of the others as it easily can."""
    goal = clause.formula.opposite
    for other in site.clauses:
        if found(site.logic.solve(stricter := both(goal, other.formula))):
            goal = stricter
    return site.logic.solve(goal)


def _gap(site: Site, clause: Clause, breaking: Frame | Miss | None, *, met: bool) -> Reason | None:
    if isinstance(site.base, Miss) and not (met and clause.keyword == "false"):
        return _REASONS.get(site.base, Reason.UNSATISFIABLE)
    if met:
        return None
    if breaking is Miss.EMPTY or not site.decisive:
        return Reason.REDUNDANT
    if isinstance(breaking, Miss):
        return _REASONS[breaking]
    return Reason.BEYOND_US
