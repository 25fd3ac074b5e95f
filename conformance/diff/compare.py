"""The verdict on two schemas: compatible by proof, breaking by witness, or unknown."""

import time
from collections.abc import Iterator
from enum import StrEnum
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from conformance import limits
from conformance.diff.edits import Edit, edits
from conformance.diff.likeness import alike
from conformance.diff.pairs import Pair, pairs
from conformance.document.pointer import pointer
from conformance.document.write import write
from conformance.generate.shrink import smallest
from conformance.schema.load import Schema
from conformance.schema.oracle import Oracle
from conformance.schema.verdict import Expect
from conformance.solve.formula import TRUE, Formula, both
from conformance.solve.search import Miss, found
from conformance.solve.solver import Solver
from conformance.solve.translate import Translator

DEFAULT_BUDGET = 20.0  # seconds
_STEPS_FOR_A_CHANGE = 5_000


class Verdict(StrEnum):
    COMPATIBLE = "compatible"
    UNKNOWN = "unknown"
    BREAKING = "breaking"


class Direction(StrEnum):
    BACKWARD = "backward"  # new readers accept old documents
    FORWARD = "forward"  # old readers accept new documents


def worst(*verdicts: Verdict) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.COMPATIBLE)


class Effect(Struct, frozen=True):
    """What a change does in one direction."""

    verdict: Verdict = Verdict.COMPATIBLE
    witness: str | None = None


class Change(Struct, frozen=True):
    location: str  # in the schema
    place: str  # in a document
    message: str
    effects: dict[Direction, Effect]
    is_note: bool = False


class Comparison(Struct, frozen=True):
    changes: tuple[Change, ...]

    def verdict(self, *directions: Direction) -> Verdict:
        effects = (change.effects[each] for change in self.changes for each in directions)
        return worst(*(effect.verdict for effect in effects))


def change_of(location: str, message: str, **effects: Effect) -> Change:
    """A change that is not about one place. It has no effect in a direction that is not named."""
    by_direction = {each: effects.get(each.value, Effect()) for each in Direction}
    return Change(location, "", message, by_direction, is_note=not effects)


@limits.roomy
def compare(old: Schema, new: Schema, budget: float = DEFAULT_BUDGET) -> Comparison:
    """A direction's verdict is that on the whole schemas. The changes then explain it."""
    start = time.monotonic()
    translator = Translator(alike(old.root, new.root))
    checks = {
        Direction.BACKWARD: _Inclusion(translator, old, new, start + budget * 0.4),
        Direction.FORWARD: _Inclusion(translator, new, old, start + budget * 0.6),
    }
    solver = Solver(formats=False, steps=_STEPS_FOR_A_CHANGE, deadline=start + budget)
    changes = list(dict(_changes(pairs(translator, old.root, new.root), checks, solver)).values())
    for direction, check in checks.items():
        changes = check.reconciled(changes, direction)
    if solver.solve(translator.formula(new.root).opposite) is Miss.EMPTY:
        advice = "the new schema accepts everything; to compare a definition, add its pointer"
        changes.append(change_of(new.entry, advice))
    return Comparison(tuple(changes))


def _changes(
    walk: Iterator[Pair], checks: dict[Direction, "_Inclusion"], solver: Solver
) -> Iterator[tuple[tuple[str, str], Change]]:
    for pair in walk:
        if solver.is_out_of_time():
            yield ("", ""), change_of("#", "the budget ran out, so this list may lack changes")
            return
        for edit in edits(pair, lambda goal: solver.solve(goal) is not Miss.EMPTY):
            if change := _weighed(pair, edit, checks, solver):
                yield (change.location, change.message), change


def _weighed(
    pair: Pair, edit: Edit, checks: dict[Direction, "_Inclusion"], solver: Solver
) -> Change | None:
    """None for an edit that means the same as before."""
    narrowed = both(pair.old.formula, edit.new.opposite)
    widened = both(pair.new.formula, edit.old.opposite)
    goals = [goal for goal in (narrowed, widened) if solver.solve(goal) is not Miss.EMPTY]
    if not goals and not edit.is_note:
        return None
    # Under `not`, `if` or `oneOf`, a widening can refuse more and a narrowing less: try both.
    lifted = [pair.lift(goal) for goal in goals]
    effects = {direction: check.effect(solver, lifted) for direction, check in checks.items()}
    place = pair.place + (pointer((edit.inside,)) if edit.inside else "")
    return Change(edit.location, place, edit.message, effects, edit.is_note)


class _Inclusion:
    """Is every document that `source` accepts accepted by `target`?"""

    def __init__(
        self, translator: Translator, source: Schema, target: Schema, deadline: float
    ) -> None:
        self._source, self._target = Oracle(source), Oracle(target)
        accepted, refused = translator.formula(source.root), translator.formula(target.root)
        self._lost = both(accepted, refused.opposite)
        self._with_formats = Solver(formats=True, steps=_STEPS_FOR_A_CHANGE)
        self._overall = self._shown(Solver(formats=False, steps=10**9, deadline=deadline), TRUE)

    def effect(self, solver: Solver, goals: list[Formula]) -> Effect:
        effect = Effect()
        for goal in goals if self._overall.verdict is not Verdict.COMPATIBLE else ():
            shown = self._shown(solver, goal)
            if shown.witness:
                return shown
            effect = Effect(worst(effect.verdict, shown.verdict))
        return effect

    def reconciled(self, changes: list[Change], direction: Direction) -> list[Change]:
        """The changes, and one more if none of them accounts for the verdict on the whole."""
        explained = Comparison(tuple(changes)).verdict(direction)
        if worst(explained, self._overall.verdict) is explained:
            return changes
        if witness := self._overall.witness:
            violation = self._target.violations(self._target.label(witness).value)[-1]
            change = change_of(violation.location, violation.message, **{direction: self._overall})
            return [*changes, replace(change, place=violation.pointer)]
        message = "the combined effect of the changes"
        return [
            *changes,
            change_of(self._target.schema.entry, message, **{direction: self._overall}),
        ]

    def _shown(self, solver: Solver, goal: Formula) -> Effect:
        goal = both(self._lost, goal)
        document = solver.solve(goal)
        if not found(document):
            return Effect(Verdict.COMPATIBLE if document is Miss.EMPTY else Verdict.UNKNOWN)
        well_formed = self._with_formats.solve(goal)
        for each in filter(found, (well_formed, document)):
            text = write(smallest(each, partial(goal.holds, formats=each is well_formed)))
            if self._is_witness(text):
                return Effect(Verdict.BREAKING, text)
        return Effect(Verdict.UNKNOWN)

    def _is_witness(self, text: str) -> bool:
        value = self._source.label(text).value
        return (
            self._source.is_valid(value)
            and not self._target.is_valid(value)
            and self._source.confirms(text, Expect.ACCEPT)
            and self._target.confirms(text, Expect.REJECT)
        )
