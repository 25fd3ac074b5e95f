"""The deterministic sweep: every site of a schema, and every keyword there from both sides.

It goes over the sites in passes, so that a run which is cut short has still been everywhere:
one case on each side of each keyword, then the probes that the keywords suggest, then those for
the habits of parsers and runtimes, and last those for roles and canonical writers.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set
from itertools import chain
from typing import Any, Generic, TypeVar

from msgspec import Struct, field

from conformance.contracts.contract import Contract
from conformance.document.values import Json, type_of
from conformance.generate import mistakes
from conformance.generate.coverage import KeywordPlace, Reason
from conformance.generate.descent import ITEM_KEYWORDS
from conformance.generate.frame import Frame
from conformance.generate.probes import (
    keyword_probes,
    promise_probes,
    runtime_probes,
    schema_probes,
)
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
_ON_REPEATS = 0.03  # of the budget, in each pass, on further uses of definitions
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


class _Visit(Struct, Generic[T]):
    """What is known of a site between the passes."""

    site: Site
    probed: Site
    clauses: list[Clause]
    # The cases of the first pass, by the kind and step of their probes.
    made: dict[tuple[str, object], T | None] = field(default_factory=dict)
    isolated: Counter[Formula | None] = field(default_factory=Counter)
    touched: set[Clause] = field(default_factory=set)
    breaking: dict[Clause, Frame | Miss] = field(default_factory=dict)

    def place(self, clause: Clause) -> KeywordPlace:
        keyword = " ".join((clause.written, *clause.detail))
        met, breaking = clause.formula in self.isolated, self.breaking.get(clause)
        gap = _gap(self.site, clause, breaking, met=met) if met or breaking else Reason.TOO_LARGE
        return KeywordPlace(self.site.name, keyword, clause.node.location, gap)


class Sweep(Generic[T]):
    """Take `keywords`, `depth`, `runtimes` and `promises` in turn. `budget` is for them all."""

    def __init__(
        self,
        logic: Logic,
        root: Node,
        admit: Admit[T],
        budget: int,
        swept_elsewhere: Set[Node] = frozenset(),
    ) -> None:
        self._swept_elsewhere = swept_elsewhere
        self.cut_short = False
        self.thinned: set[Site] = set()  # further uses of definitions that a pass left out
        self._budget = budget
        self._work_before = logic.work
        self._logic = logic
        self._root = root
        self._admit = admit
        self._visits: list[_Visit[T] | KeywordPlace] = []

    @property
    def places(self) -> Iterator[KeywordPlace]:
        for each in self._visits:
            yield from map(each.place, each.clauses) if isinstance(each, _Visit) else [each]

    def keywords(self) -> Iterator[T]:
        """The plainest value of each site, and one that breaks each of its keywords alone."""
        self._work_before, self._visits = self._logic.work, []
        self.thinned.clear()

        def may_repeat() -> bool:
            return self._logic.work - self._work_before <= self._budget * _ON_REPEATS

        for site in sites(
            self._logic, self._root, self._has_spent, may_repeat, self._swept_elsewhere
        ):
            if isinstance(site, Site):
                self._visits.append(visit := _visit(site))
                yield from self._keywords_at(visit)
            elif site.why is not Miss.EMPTY or not any(node.never for node in site.focus):
                reason = _REASONS.get(site.why, Reason.UNSATISFIABLE)
                reason = Reason.REPEATED if site.repeated and reason is Reason.TOO_LARGE else reason
                self._visits.append(KeywordPlace(site.name, "*", site.focus[0].location, reason))

    def depth(self) -> Iterator[T]:
        """All that the keywords suggest. The cases of the first pass come again, in their turn."""
        return self._pass(self._depth_at)

    def runtimes(self) -> Iterator[T]:
        """Cases for how parsers and runtimes hold numbers, names and text."""
        return self._pass(lambda visit: self._cases_at(visit, runtime_probes(visit.probed)))

    def promises(self, contract: Contract) -> Iterator[T]:
        """Cases for roles, for canonical writers, and for the short cuts of fast parsers."""

        def cases_at(visit: _Visit[T], in_full: bool = True) -> Iterator[T]:
            return self._cases_at(visit, promise_probes(visit.probed, contract, in_full=in_full))

        return self._pass(cases_at, lambda visit: cases_at(visit, in_full=False))

    def at(self, site: Site) -> Iterator[T]:
        """The first two passes, at one site."""
        visit: _Visit[T] = _visit(site)
        list(self._keywords_at(visit))
        return self._depth_at(visit)

    def _pass(
        self,
        cases_at: Callable[[_Visit[T]], Iterator[T]],
        few_at: Callable[[_Visit[T]], Iterable[T]] = lambda _: (),
    ) -> Iterator[T]:
        for_repeats = self._budget * _ON_REPEATS
        for visit in (each for each in self._visits if isinstance(each, _Visit)):
            if visit.site.borrowed or (visit.site.repeated and for_repeats < 0):
                self.thinned.add(visit.site)
                yield from few_at(visit)
            elif not self._has_spent():
                before = self._logic.work
                yield from cases_at(visit)
                for_repeats -= (self._logic.work - before) * visit.site.repeated

    def _keywords_at(self, visit: _Visit[T]) -> Iterator[T]:
        """What no probe breaks alone, the solver is asked to."""
        site = visit.site

        def kept(candidate: Candidate | None) -> Iterator[T]:
            if candidate:
                made = visit.made[_key(candidate.probe)] = self._tried(visit, candidate)
                yield from () if made is None else [made]

        if isinstance(base := visit.probed.base, Frame):
            yield from kept(_placed(visit.probed, _plain(base)))
            for candidate in _isolating(visit) if visit.probed.decisive else ():
                if self._has_spent():
                    break
                yield from kept(candidate)
        for clause in visit.clauses:
            if clause.formula not in visit.isolated and not self._has_spent():
                frame = visit.breaking[clause] = _breaking(site, clause)
                if isinstance(frame, Frame):
                    yield from kept(_placed(site, _breaks(clause, frame.value, frame)))

    def _depth_at(self, visit: _Visit[T]) -> Iterator[T]:
        def cases(site: Site, probes: Iterable[Probe]) -> Iterator[T]:
            for probe in probes:
                if (key := _key(probe)) in visit.made:
                    made = visit.made.pop(key)
                elif self._has_spent():
                    return
                else:
                    made = self._tried(visit, _placed(site, probe))
                if made is not None:
                    yield made

        if isinstance(base := visit.probed.base, Frame):
            yield from cases(visit.probed, chain([_plain(base)], schema_probes(visit.probed)))
        for clause, frame in visit.breaking.items():
            if isinstance(frame, Frame):
                if visit.isolated[clause.formula] <= 1:  # no probe has broken it alone
                    yield from cases(visit.site, [_breaks(clause, frame.value, frame)])
            elif clause not in visit.touched and found(value := _nearest(visit.site, clause)):
                yield from cases(visit.site, [_breaks(clause, value)])

    def _cases_at(self, visit: _Visit[T], probes: Iterable[Probe]) -> Iterator[T]:
        site = visit.probed
        for probe in probes if isinstance(site.base, Frame) else ():
            if self._has_spent():
                return
            if (made := self._tried(visit, _placed(site, probe))) is not None:
                yield made

    def _tried(self, visit: _Visit[T], candidate: Candidate | None) -> T | None:
        if candidate is None:
            return None
        self._logic.charge(_work_of(candidate))
        made, firm = self._admit(candidate)
        if firm and candidate.broken and candidate.probe.raw is None:
            visit.isolated[candidate.isolates] += 1
            visit.touched.update(candidate.broken)
        return made

    def _has_spent(self) -> bool:
        """Ask only where a yes leaves something out."""
        spent = self._logic.work - self._work_before > self._budget
        self.cut_short |= spent
        return spent


def _visit(site: Site) -> _Visit[Any]:
    # A `oneOf` branch may never hold alone. Its values are then the ones to be refused.
    probed = site.out_of_context() if site.rivals and site.base is Miss.EMPTY else site
    return _Visit(site, probed, list(filter(_counts, site.own)))


def _key(probe: Probe) -> tuple[str, object]:
    return probe.kind, probe.step


def _plain(base: Frame) -> Probe:
    return Probe("plain", mistakes.PLAIN, base.value, frame=base)


def _breaks(clause: Clause, value: Json, frame: Frame | None = None) -> Probe:
    kind = "-".join(("breaks", clause.written, *clause.detail))
    return Probe(kind, mistakes.unenforced(clause.written), value, frame=frame)


def _fails_any(formulas: set[Formula], value: Json) -> bool:
    return not all(formula.holds(value) for formula in formulas)


def _isolating(visit: _Visit[Any]) -> Iterator[Candidate]:
    """The first probe that breaks each keyword alone, while the caller notes which are met."""
    site, seen = visit.probed, set()
    for keywords, probes in keyword_probes(site):
        wanted = {clause.formula for clause in visit.clauses if clause.keyword in keywords}
        wanted.difference_update(visit.isolated)
        for probe in probes if wanted else ():
            is_first = _key(probe) not in seen  # a later one of its name has a number in its id
            seen.add(_key(probe))
            if is_first and (probe.value is TO_BE_FOUND or _fails_any(wanted, probe.value)):
                candidate = _placed(site, probe)
                broken = candidate and candidate.isolates
                if candidate and broken in wanted:
                    yield candidate
                    wanted -= {broken} if broken in visit.isolated else set()
                    if not wanted:
                        break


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
