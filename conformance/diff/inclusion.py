"""One question: does a reader accept all that a writer sends? A proof, a witness, or neither."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from conformance.diff import formats, wire
from conformance.diff.changes import Effect, Scope, Verdict
from conformance.diff.entries import Entry
from conformance.diff.pairs import Conjuncts
from conformance.diff.readings import Reader, Reading
from conformance.diff.refusal import refusal
from conformance.diff.routes import Route
from conformance.diff.witness import PLAIN, polished
from conformance.document.values import Json
from conformance.document.write import write
from conformance.schema.evaluate import evaluate
from conformance.schema.node import Node
from conformance.solve.atoms import IS, Size, none_of
from conformance.solve.formula import TRUE, Formula, both
from conformance.solve.search import Miss, found
from conformance.solve.solver import Solver
from conformance.solve.translate import Translator

_STEPS = 5_000  # for one question, before the whole budget is spent on it
_MOST_RESPELT = 200
_NOT_AN_EMPTY_LIST = Size("array", 1, None)


class Use(Struct, frozen=True, eq=False):
    """Two releases of the schema of one thing: a file, a definition, a body or a parameter."""

    scope: Scope
    old: Entry
    new: Entry
    as_text: bool = False  # it travels in a URL, a header or a form
    possible: Formula = TRUE  # what can travel there at all
    examples: Sequence[Json] = ()
    requests: Sequence[Callable[[Json], str]] = ()  # under OLD and NEW, the one for a value


Reach: TypeAlias = list[tuple[Use, Route]]  # the uses of a pair of subschemas, the nearest first


class Prover:
    """The solvers that all the questions of a comparison share."""

    def __init__(
        self, alike: Mapping[Node, Node], reading: Reading, budget: float, deadline: float
    ) -> None:
        self.translator = Reader(alike, reading)
        self.tolerant = Reader(alike, reading, formats.tolerance)
        self.with_formats_alone = Reader({}, Reading(formats=True))
        self.formatted = Translator()
        self.solver = Solver(formats=False, steps=_STEPS, deadline=deadline)
        self.with_formats = Solver(formats=True, steps=_STEPS)
        self._budget, self._deadline = budget, deadline

    def not_null(self, node: Node) -> Json:
        value = self.with_formats.solve(both(self.formatted.formula(node), IS["null"].opposite))
        return value if found(value) else None

    def patient_solver(self) -> Solver:
        deadline = min(self._deadline, time.monotonic() + self._budget / 4)
        return Solver(formats=False, steps=10**9, deadline=deadline)


class Inclusion:
    """`sent` is what the writer keeps to, beyond being valid under `source`."""

    def __init__(self, prover: Prover, use: Use, source: Entry, target: Entry, sent: Formula):
        self.use, self.source, self.target = use, source, target
        self._prover = prover
        translator = prover.translator
        refused = refusal(translator, [source.root], [target.root], sent)
        given = both(translator.formula(source.root), sent, use.possible)
        if use.as_text:
            writer, reader = (Conjuncts(translator, []).of(each.root) for each in (source, target))
            given = both(given, wire.readable(writer, reader, prover.solver).opposite)
        self._lost = both(given, refused)
        # The same question, in the form in which the solver best sees a recursion come round.
        self._plainly_lost = both(given, translator.formula(target.root).opposite)

    @cached_property
    def is_quickly_proved(self) -> bool:
        return self._prover.solver.solve(self._lost) is Miss.EMPTY

    @cached_property
    def overall(self) -> Effect:
        prover = self._prover
        for is_patient, goal in product((False, True), (self._lost, self._plainly_lost)):
            effect = self._shown(prover.patient_solver() if is_patient else prover.solver, goal)
            if effect.verdict is not Verdict.UNKNOWN:
                break
        return effect

    def effect(self, goal: Formula) -> Effect:
        """The answer for the documents of which `goal` holds."""
        if self.is_quickly_proved:
            return Effect()
        effect = self._shown(self._prover.solver, both(self._lost, goal))
        is_moot = effect.verdict is Verdict.UNKNOWN and self.overall.verdict is Verdict.COMPATIBLE
        return Effect() if is_moot else effect

    def _shown(self, solver: Solver, goal: Formula) -> Effect:
        document = solver.solve(goal)
        for _ in range(_MOST_RESPELT):
            if not found(document) or not self._is_readable(document):
                break
            document = solver.solve(goal := both(goal, none_of([document])))
        if not found(document):
            return Effect(Verdict.COMPATIBLE if document is Miss.EMPTY else Verdict.UNKNOWN)
        for each in (self._likeliest(goal, document), document):
            if not self._is_readable(each) and self._is_witness(text := write(each)):
                lines = self.use.requests
                request = lines[self.source is self.use.new](each) if lines else None
                effect = Effect(Verdict.BREAKING, text, self.use.scope, request=request)
                return replace(effect, proviso=self._proviso(each))
        return Effect(Verdict.UNKNOWN)

    def _likeliest(self, goal: Formula, document: Json) -> Json:
        """Plain characters and valid formats, wherever the witness does not depend on others."""
        prover = self._prover
        for wish in (PLAIN, _NOT_AN_EMPTY_LIST):
            if not wish.holds(document) and found(better := prover.solver.solve(both(goal, wish))):
                document, goal = better, both(goal, wish)
        formed = both(goal, prover.formatted.formula(self.source.root))
        document = self._polished(document, formed if formed.holds(document, True) else goal)
        if formed.holds(document, True) or not found(better := prover.with_formats.solve(formed)):
            return document
        return self._polished(better, formed)

    def _polished(self, document: Json, goal: Formula) -> Json:
        def will_do(value: Json) -> bool:
            return goal.holds(value, True) and not self._is_readable(value)

        return polished(
            document, will_do, self.source.root, self.use.examples, self._prover.not_null
        )

    def _is_readable(self, value: Json) -> bool:
        """Whether a reader may take it after all: as text, or by a rare form of a format."""
        reader = self._prover.tolerant.formula(self.target.root)
        if self._prover.tolerant.reading.formats and reader.holds(value):
            return True
        return self.use.as_text and wire.is_readable(value, reader)

    def _is_witness(self, text: str) -> bool:
        reader = self._prover.tolerant
        verdicts = (each.verdict(text, reader) for each in (self.source, self.target))
        return next(verdicts) is True and next(verdicts) is False

    def _proviso(self, witness: Json) -> str:
        """What a stock validator would not agree with."""
        reading = self._prover.translator.reading
        needs_formats = reading.formats and not self.use.scope.operation
        if not (reading.overlapping or needs_formats):
            return ""
        source, target = (evaluate(each.root, witness).valid for each in (self.source, self.target))
        if source and not target:
            return ""
        formatted = self._prover.with_formats_alone.formula
        if formatted(self.source.root).holds(witness) and not formatted(self.target.root).holds(
            witness
        ):
            return "if they check `format`" if needs_formats else ""
        return "if each of the overlapping branches is taken on its own"
