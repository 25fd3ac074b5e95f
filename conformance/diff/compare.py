"""Comparing schemas: each edit is listed once, and weighed wherever it is used."""

import time
from collections.abc import Iterator, Sequence
from itertools import chain, product

from msgspec.structs import replace

from conformance import limits
from conformance.diff.assumptions import DEFAULT_BUDGET, Assumptions, MemberPolicy
from conformance.diff.changes import (
    Comparison,
    DiffDirection,
    Effect,
    ReleaseChange,
    Scope,
    Verdict,
    effects,
    once_each,
    worst,
)
from conformance.diff.codes import ChangeCode
from conformance.diff.edits import Edit, edits
from conformance.diff.inclusion import Entry, Inclusion, Prover, Use
from conformance.diff.likeness import alike
from conformance.diff.pairs import Pair, Pairs, Route
from conformance.diff.writers import Sender
from conformance.document.parse import parse
from conformance.document.pointer import pointer
from conformance.document.values import Json
from conformance.schema import evaluate
from conformance.schema.load import Schema, schema_from
from conformance.schema.node import Node, reachable_from
from conformance.solve.formula import TRUE, Formula, both
from conformance.solve.search import Miss

_Reach = list[tuple[Use, Route]]


def compare(old: Schema, new: Schema, budget: float = DEFAULT_BUDGET) -> Comparison:
    use = Use(Scope(), Entry.of(old), Entry.of(new))
    changes = compare_uses([use], Assumptions(budget=budget))
    # The id of a case about a release holds a position in this list, so what is new goes last.
    return Comparison(tuple(sorted(changes, key=lambda change: change.code.deprecates)))


@limits.roomy
def compare_uses(uses: Sequence[Use], assumed: Assumptions) -> list[ReleaseChange]:
    """The verdict in a direction is that on the whole schemas. The changes then explain it."""
    written = alike(_roots(uses), annotated=True)
    changed = [use for use in uses if written[use.old.root] is not written[use.new.root]]
    return _Comparer(changed, written, assumed).changes() if changed else []


@limits.roomy
def example_of(
    entry: Entry,
    scope: Scope,
    assumed: Assumptions,
    examples: Sequence[Json] = (),
    wanted: Formula = TRUE,
) -> Effect:
    """The effect of losing a schema altogether: any document of it is a witness."""
    use = Use(scope, entry, Entry.of(schema_from(False)), possible=wanted, examples=examples)
    prover = Prover({}, assumed.budget, time.monotonic() + assumed.budget)
    return Inclusion(prover, use, use.old, use.new, TRUE).overall


def _roots(uses: Sequence[Use]) -> list[Node]:
    return [entry.root for use in uses for entry in (use.old, use.new)]


class _Comparer:
    def __init__(self, uses: list[Use], written: dict[Node, Node], assumed: Assumptions) -> None:
        deadline = time.monotonic() + assumed.budget * len(uses)
        meant = alike([written[node] for node in reachable_from(_roots(uses))])
        meant = {node: meant.get(like, like) for node, like in written.items()}
        self._assumed = assumed
        self._prover = Prover(meant, assumed.budget, deadline)
        translator = self._prover.translator
        # Declared members come first: such a witness is the likelier, and breaks either way.
        self._writers = {
            each: Sender(translator, written, each is MemberPolicy.DECLARED, assumed.withheld)
            for each in dict.fromkeys((MemberPolicy.DECLARED, assumed.members))
        }
        self._pairs = Pairs(translator, written, self._writers[assumed.members].withholds)
        self._uses: dict[Pair, list[Use]] = {}
        for use in uses:
            self._uses.setdefault(self._pairs.of(use.old.root, use.new.root), []).append(use)
        self._inclusions: dict[tuple[Use, DiffDirection, MemberPolicy], Inclusion] = {}
        self._explained: dict[tuple[Use, DiffDirection, MemberPolicy], Verdict] = {}

    def changes(self) -> list[ReleaseChange]:
        return once_each((*self._edited(), *self._unexplained()))

    def _edited(self) -> Iterator[ReleaseChange]:
        solver = self._prover.solver
        for pair in list(self._pairs):
            if solver.is_out_of_time():
                yield self._budget_spent()
                return
            reach: _Reach = []
            for edit in edits(pair, lambda goal: solver.solve(goal) is not Miss.EMPTY):
                narrowed = both(pair.old.formula, edit.new.opposite)
                widened = both(pair.new.formula, edit.old.opposite)
                goals = [
                    each for each in (narrowed, widened) if solver.solve(each) is not Miss.EMPTY
                ]
                if goals or edit.code.is_note:  # any other edit means the same as before
                    reach = reach or self._reach(pair)
                    yield self._weighed(edit, goals, reach)

    def _budget_spent(self) -> ReleaseChange:
        """Changes may be missing, so each direction that is not proved stays open."""
        weights, members = effects(), self._assumed.members
        for use, direction in product(chain(*self._uses.values()), DiffDirection):
            if not self._inclusion(use, direction, members).is_quickly_proved:
                weights[direction] = Effect(Verdict.UNKNOWN)
        message = "the budget ran out, so this list may lack changes"
        return ReleaseChange(ChangeCode.BUDGET_SPENT, "#", message, weights)

    def _reach(self, pair: Pair) -> _Reach:
        return [(use, way) for holder, way in pair.outward() for use in self._uses.get(holder, ())]

    def _weighed(self, edit: Edit, goals: list[Formula], reach: _Reach) -> ReleaseChange:
        inside = pointer((edit.inside,)) if edit.inside else ""
        weights = {each: self._effect(each, goals, reach, inside) for each in DiffDirection}
        use, way = reach[0]
        names = tuple(filter(None, dict.fromkeys(each.scope.name for each, _ in reach)))
        change = ReleaseChange(edit.code, edit.location, edit.message, weights, edit.detail)
        return replace(change, place=way.place + inside, scope=use.scope, reaches=names)

    def _effect(
        self, direction: DiffDirection, goals: list[Formula], reach: _Reach, inside: str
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
        self, direction: DiffDirection, members: MemberPolicy, goals: list[Formula], reach: _Reach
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
        """One more change for each verdict on a whole schema that no edit accounts for."""
        for use in chain(*self._uses.values()):
            for direction in DiffDirection:
                only_if_open = False
                if self._inclusion(use, direction, self._assumed.members).is_quickly_proved:
                    continue
                for members in self._writers:
                    explained = self._explained.get((use, direction, members), Verdict.COMPATIBLE)
                    if explained is Verdict.BREAKING:
                        break
                    inclusion = self._inclusion(use, direction, members)
                    effect = replace(inclusion.overall, only_if_open=only_if_open)
                    is_decisive = effect.witness or members is self._assumed.members
                    if is_decisive and worst(explained, effect.verdict) is not explained:
                        yield _combined(inclusion, direction, effect)
                        break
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
    if effect.witness:
        *_, violation = evaluate.violations(evaluate.evaluate(root, parse(effect.witness)))
        location, message, detail = violation.location, violation.message, violation.keyword
        effect = replace(effect, place=violation.pointer)
    change = ReleaseChange(
        ChangeCode.COMBINED_EFFECT, location, message, effects(**{direction: effect})
    )
    names = tuple(filter(None, [use.scope.name]))
    return replace(change, detail=detail, place=effect.place, scope=use.scope, reaches=names)
