"""The deterministic sweep: every site of a schema, and every keyword there from both sides."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from conformance.document.values import type_of
from conformance.generate import mistakes
from conformance.generate.coverage import KeywordPlace, Reason
from conformance.generate.descent import ITEM_KEYWORDS
from conformance.generate.frame import Frame
from conformance.generate.probes import probes
from conformance.generate.probes.probe import TO_BE_FOUND, Probe
from conformance.generate.site import Logic, Site
from conformance.generate.walk import sites
from conformance.schema.node import Node
from conformance.solve.atoms import IS, equal_to
from conformance.solve.formula import Formula, both
from conformance.solve.search import Miss, found
from conformance.solve.translate import Clause

_REASONS = {Miss.TOO_LARGE: Reason.TOO_LARGE, Miss.BEYOND_US: Reason.BEYOND_US}
_SWEPT_INSIDE = ("properties", *ITEM_KEYWORDS, "format")
_ON_PROBES = 0.5
_WORK_OF_A_CASE = 40


class Candidate(Struct, frozen=True):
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
    """Past half of its budget of work it only breaks each keyword, so as to reach more of them."""

    def __init__(self, logic: Logic, root: Node, admit: Admit[T], budget: int) -> None:
        self.cut_short = False
        self._budget = budget
        self._work_before = logic.work
        self._logic = logic
        self._root = root
        self._admit = admit
        self.places: list[KeywordPlace] = []

    def __iter__(self) -> Iterator[T]:
        self._work_before = self._logic.work
        for site in sites(self._logic, self._root, self._has_spent):
            if isinstance(site, Site):
                yield from self.at(site)
            elif site.why is not Miss.EMPTY or not any(node.never for node in site.focus):
                reason = _REASONS.get(site.why, Reason.UNSATISFIABLE)
                self.places.append(KeywordPlace(site.name, "*", site.focus[0].location, reason))

    def at(self, site: Site) -> Iterator[T]:
        """The cases of one site. What no probe breaks alone, the solver is then asked to."""
        isolated: set[Formula | None] = set()
        touched: set[Clause] = set()

        def tried(probe: Probe, site: Site = site) -> Iterator[T]:
            if candidate := _placed(site, probe):
                self._logic.charge(_work_of(candidate))
                made, firm = self._admit(candidate)
                if firm and probe.raw is None:
                    isolated.add(candidate.isolates)
                    touched.update(candidate.broken)
                if made is not None:
                    yield made

        # A `oneOf` branch may never hold alone. Its values are then the ones to be refused.
        probed = site.out_of_context() if site.rivals and site.base is Miss.EMPTY else site
        if isinstance(base := probed.base, Frame):
            yield from tried(Probe("plain", mistakes.PLAIN, base.value, frame=base), probed)
            for probe in () if self._has_spent(_ON_PROBES) else probes(probed):
                yield from tried(probe, probed)
                if self._has_spent(_ON_PROBES):
                    break
        for clause in filter(_counts, site.own):
            keyword = " ".join((clause.written, *clause.detail))
            place = KeywordPlace(site.name, keyword, clause.node.location)
            if clause.formula not in isolated and self._has_spent():
                self.places.append(replace(place, gap=Reason.TOO_LARGE))
                continue
            kind = "-".join(("breaks", clause.written, *clause.detail))
            mistake = mistakes.unenforced(clause.written)
            frame = None if clause.formula in isolated else _breaking(site, clause)
            if isinstance(frame, Frame):
                yield from tried(Probe(kind, mistake, frame.value, frame=frame))
            elif frame and clause not in touched and found(value := _nearest(site, clause)):
                yield from tried(Probe(kind, mistake, value))
            gap = _gap(site, clause, frame, met=clause.formula in isolated)
            self.places.append(replace(place, gap=gap))

    def _has_spent(self, share: float = 1) -> bool:
        """Ask only where a yes leaves something out."""
        spent = self._logic.work - self._work_before > self._budget * share
        self.cut_short |= spent
        return spent


def _work_of(candidate: Candidate) -> int:
    value = candidate.frame.value
    parts = len(value) if isinstance(value, list | dict) else 0
    return _WORK_OF_A_CASE + candidate.site.breadth + parts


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
    elif probe.goal and not site.decisive and not site.valid.holds(probe.value):
        refused = site.logic.solve(both(probe.goal, frame.verdict.opposite))  # by every branch
        frame = frame.holding(refused) if found(refused) else frame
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
