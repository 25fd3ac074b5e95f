"""One reading of the schemas: each edit is listed once, and weighed wherever it is used."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product

from msgspec.structs import replace

from conformance.diff import silent
from conformance.diff.accounted import Accounted, Goals
from conformance.diff.annotations import annotations
from conformance.diff.assumptions import Assumptions, MemberPolicy
from conformance.diff.changes import (
    DiffDirection,
    Effect,
    ReleaseChange,
    Site,
    Verdict,
    effects,
    once_each,
    worst,
)
from conformance.diff.codes import ChangeCode
from conformance.diff.edits import Edit, edits
from conformance.diff.inclusion import Inclusion, Prover, Reach, Use
from conformance.diff.likeness import alike, fingerprint
from conformance.diff.overlaps import overlapping
from conformance.diff.pairs import Pair, Pairs
from conformance.diff.readings import Reading
from conformance.diff.writers import Sender
from conformance.document.parse import parse
from conformance.document.pointer import pointer
from conformance.schema import evaluate
from conformance.schema.node import Node, reachable_from
from conformance.solve.formula import Formula, both
from conformance.solve.search import Miss


def roots_of(uses: Sequence[Use]) -> list[Node]:
    return [entry.root for use in uses for entry in (use.old, use.new)]


class Comparer:
    def __init__(
        self, uses: list[Use], written: dict[Node, Node], assumed: Assumptions, reading: Reading
    ) -> None:
        deadline = time.monotonic() + assumed.budget * len(uses)
        nodes = [written[node] for node in reachable_from(roots_of(uses))]
        meant = alike(nodes, formats=reading.formats)
        meant = {node: meant.get(like, like) for node, like in written.items()}
        self._assumed, self._has_overlaps = assumed, bool(reading.overlapping)
        if shared := {meant[node] for node in reading.overlapping}:
            reading = replace(
                reading, overlapping=frozenset(n for n in meant if meant[n] in shared)
            )
        self._prover = Prover(meant, reading, assumed.budget, deadline)
        translator = self._prover.translator
        # Declared members come first: such a witness is the likelier, and breaks either way.
        self._writers = {
            each: Sender(translator, written, each is MemberPolicy.DECLARED, assumed.withheld)
            for each in dict.fromkeys((MemberPolicy.DECLARED, assumed.members))
        }
        self._writer = self._writers[assumed.members]
        self._pairs = Pairs(translator, written, self._writer.withholds)
        self._uses: dict[Pair, list[Use]] = {}
        for use in uses:
            self._uses.setdefault(self._pairs.of(use.old.root, use.new.root), []).append(use)
        self._inclusions: dict[tuple[Use, DiffDirection, MemberPolicy], Inclusion] = {}
        # The goals of the edits that were found to fail.
        self._shown: dict[DiffDirection, Goals] = {each: {} for each in DiffDirection}
        self._explained: dict[tuple[Use, DiffDirection, MemberPolicy], Verdict] = {}

    def changes(self) -> list[ReleaseChange]:
        return once_each((*self._edited(), *self._unexplained()))

    def overlapping(self, nodes: list[Node]) -> frozenset[Node]:
        """An `anyOf` that has not changed hides nothing, but a `oneOf` can leave no document."""
        formula = self._prover.translator.formula
        pairs = (pair for pair in self._pairs.every if pair.old.formula is not pair.new.formula)
        edited = {formula(node) for pair in pairs for node in (*pair.old.nodes, *pair.new.nodes)}
        unions = (node for node in nodes if node.one_of or formula(node) in edited)
        return overlapping(unions, self._writer, self._prover.solver)

    def _edited(self) -> Iterator[ReleaseChange]:
        solver = self._prover.solver

        def is_possible(goal: Formula) -> bool:
            return solver.solve(goal) is not Miss.EMPTY

        for pair in list(self._pairs):
            if solver.is_out_of_time():
                yield self._budget_spent()
                return
            reach: Reach = []
            for edit in (*annotations(pair, self._writer), *edits(pair, is_possible)):
                narrowed = both(pair.old.formula, edit.new.opposite)
                widened = both(pair.new.formula, edit.old.opposite)
                goals = list(filter(is_possible, (narrowed, widened)))
                is_listed = goals or edit.code.is_note or self._is_newly_read(pair, edit)
                if not (is_listed or edit.code is ChangeCode.MEMBER_REMOVED):
                    continue  # it means the same as before
                if edit.code is ChangeCode.BRANCH_ADDED and self._overlaps_in(pair):
                    # One that an old branch covers is harmless, whatever that one declares.
                    self._account_for(pair, goals, DiffDirection)
                    continue
                if not reach:
                    reach, sites = self._reach(pair), self._sites(pair)
                change = self._weighed(edit, goals, reach, sites)
                failing = (d for d in DiffDirection if change.verdict(d) is not Verdict.COMPATIBLE)
                self._account_for(pair, goals, failing)
                unseen = self._silent_effects(pair, edit, reach)
                if is_listed or unseen != effects():
                    yield from once_each((change, replace(change, effects=unseen)))

    def _overlaps_in(self, pair: Pair) -> bool:
        return not all(map(self._prover.translator.is_exclusive, pair.old.nodes + pair.new.nodes))

    def _is_newly_read(self, pair: Pair, edit: Edit) -> bool:
        """A new member that takes anything is refused by nobody, and is still an addition."""
        is_new = edit.code is ChangeCode.MEMBER_ADDED and self._assumed.reads_declared
        return is_new and all(pair.new.at(edit.inside).formula.by_type.values())

    def _account_for(
        self, pair: Pair, goals: list[Formula], directions: Iterable[DiffDirection]
    ) -> None:
        for direction in directions:
            self._shown[direction].setdefault(pair, []).extend(goals)

    def _silent_effects(self, pair: Pair, edit: Edit, reach: Reach) -> dict[DiffDirection, Effect]:
        if edit.code is ChangeCode.DEFAULT_CHANGED:
            return silent.of_a_default(*edit.defaults, reach)
        if edit.code is ChangeCode.MEMBER_REMOVED and self._assumed.reads_declared:
            writer = self._writers[MemberPolicy.DECLARED]
            return effects(silent.of_a_member(self._prover, writer, pair, edit.inside, reach))
        return effects()

    def _budget_spent(self) -> ReleaseChange:
        """Changes may be missing, so each direction that is not proved stays open."""
        weights, members = effects(), self._assumed.members
        for use, direction in product(chain(*self._uses.values()), DiffDirection):
            if not self._inclusion(use, direction, members).is_quickly_proved:
                weights[direction] = Effect(Verdict.UNKNOWN)
        message = "the budget ran out, so this list may lack changes"
        return ReleaseChange(ChangeCode.BUDGET_SPENT, "#", message, weights)

    def _reach(self, pair: Pair) -> Reach:
        return [(use, way) for holder, way in pair.outward() for use in self._uses.get(holder, ())]

    def _sites(self, pair: Pair) -> list[Site]:
        holders = pair.places()
        # Under `not` or `if`, what one edit breaks depends on all the others there.
        tests = (each for each in holders if any(way.is_a_test for _, way in each.holders))
        around = fingerprint(node for each in tests for node in each.new.nodes)
        return [
            Site(use.scope.name, " ".join((use.scope.part, *places)) + around)
            for holder, places in holders.items()
            for use in self._uses.get(holder, ())
        ]

    def _weighed(
        self, edit: Edit, goals: list[Formula], reach: Reach, sites: list[Site]
    ) -> ReleaseChange:
        inside = pointer((edit.inside,)) if edit.inside else ""
        weights = {each: self._effect(each, goals, reach, inside) for each in DiffDirection}
        (use, way), brought = reach[0], fingerprint(edit.brings)
        change = ReleaseChange(edit.code, edit.location, edit.message, weights, edit.detail)
        own = tuple(Site(each.user, each.facts + brought) for each in sites)
        return replace(change, place=way.place + inside, scope=use.scope, sites=own)

    def _effect(
        self, direction: DiffDirection, goals: list[Formula], reach: Reach, inside: str
    ) -> Effect:
        effect = earlier = Effect()
        for members in self._writers:
            earlier, effect = effect, self._first_break(direction, members, goals, reach)
            if effect.verdict is Verdict.BREAKING:
                break
        only_if_open = members is MemberPolicy.OPEN and earlier.verdict is Verdict.COMPATIBLE
        for each in [MemberPolicy.OPEN] if only_if_open else MemberPolicy:
            for use, _ in reach:
                key = use, direction, each
                self._explained[key] = worst(
                    self._explained.get(key, effect.verdict), effect.verdict
                )
        if effect.verdict is Verdict.COMPATIBLE:
            return effect
        return replace(effect, place=effect.place + inside, only_if_open=only_if_open)

    def _first_break(
        self, direction: DiffDirection, members: MemberPolicy, goals: list[Formula], reach: Reach
    ) -> Effect:
        undecided = None
        for use, way in reach if goals else ():
            if self._inclusion(use, direction, self._assumed.members).is_quickly_proved:
                continue
            # Under `not`, `if` or `oneOf`, a widening can refuse more and a narrowing less.
            for goal in goals:
                effect = self._inclusion(use, direction, members).effect(way.lift(goal))
                effect = replace(effect, scope=use.scope, place=way.place)
                if effect.verdict is Verdict.BREAKING:
                    return effect
                if effect.verdict is Verdict.UNKNOWN:
                    undecided = undecided or effect
        return undecided or Effect()

    def _unexplained(self) -> Iterator[ReleaseChange]:
        """One more change wherever a whole schema loses a document that no edit accounts for."""
        for direction in DiffDirection:
            accounted = Accounted(self._shown[direction])
            for pair, uses in self._uses.items():
                for use in uses:
                    yield from self._rest(use, direction, accounted.shows_in(pair).opposite)

    def _rest(self, use: Use, direction: DiffDirection, rest: Formula) -> Iterator[ReleaseChange]:
        if self._inclusion(use, direction, self._assumed.members).is_quickly_proved:
            return
        only_if_open = False
        for members in self._writers:
            explained = self._explained.get((use, direction, members), Verdict.COMPATIBLE)
            inclusion = self._inclusion(use, direction, members)
            # A break that is listed may be waived, so it must not stand for any other.
            if explained is Verdict.BREAKING or self._has_overlaps:
                effect, explained = inclusion.effect(rest), Verdict.COMPATIBLE
            else:
                effect = inclusion.overall
            is_decisive = effect.witness or members is self._assumed.members
            if is_decisive and worst(explained, effect.verdict) is not explained:
                yield _combined(inclusion, direction, replace(effect, only_if_open=only_if_open))
                return
            only_if_open = effect.verdict is Verdict.COMPATIBLE

    def _inclusion(self, use: Use, direction: DiffDirection, members: MemberPolicy) -> Inclusion:
        key = use, direction, members
        if key not in self._inclusions:
            old_writes = (direction is DiffDirection.BACKWARD) != self._assumed.server_writes
            source, target = (use.old, use.new) if old_writes else (use.new, use.old)
            sent = self._writers[members].sends([source.root])
            self._inclusions[key] = Inclusion(self._prover, use, source, target, sent)
        return self._inclusions[key]


def _combined(inclusion: Inclusion, direction: DiffDirection, effect: Effect) -> ReleaseChange:
    use, root = inclusion.use, inclusion.target.root
    location, message, detail = root.location, "the combined effect of the changes", ""
    outcome = evaluate.evaluate(root, parse(effect.witness)) if effect.witness else None
    if outcome and not outcome.valid:
        *_, violation = evaluate.violations(outcome)
        location, message, detail = violation.location, violation.message, violation.keyword
        effect = replace(effect, place=violation.pointer)
    change = ReleaseChange(
        ChangeCode.COMBINED_EFFECT, location, message, effects(**{direction: effect})
    )
    site = Site(use.scope.name, use.scope.part + fingerprint([use.new.root]))
    return replace(change, detail=detail, place=effect.place, scope=use.scope, sites=(site,))
