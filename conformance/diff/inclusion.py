"""One question: does a reader accept all that a writer sends? A proof, a witness, or neither."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from conformance.diff import wire
from conformance.diff.changes import Effect, Scope, Verdict
from conformance.diff.pairs import Conjuncts
from conformance.diff.refusal import refusal
from conformance.diff.witness import PLAIN, polished
from conformance.document.parse import parse
from conformance.document.values import Json
from conformance.document.write import write
from conformance.schema.evaluate import evaluate
from conformance.schema.load import Schema
from conformance.schema.node import Node
from conformance.solve.atoms import IS, Size, none_of
from conformance.solve.formula import TRUE, Formula, both
from conformance.solve.search import Miss, found
from conformance.solve.solver import Solver
from conformance.solve.translate import Clause, Subschema, Translator

if TYPE_CHECKING:
    from conformance.schema.second import SecondOpinion

_STEPS = 5_000  # for one question, before the whole budget is spent on it
_MOST_RESPELT, _MOST_REMEMBERED = 200, 50
_NOT_AN_EMPTY_LIST = Size("array", 1, None)


class Files:
    """The files of one release. All of their entry points must be loaded before any is judged."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    @cached_property
    def second_opinion(self) -> SecondOpinion:
        from conformance.schema.second import shared_opinion

        return shared_opinion(self.schema)


class Entry(NamedTuple):
    files: Files
    root: Node

    @classmethod
    def of(cls, schema: Schema) -> Entry:
        return cls(Files(schema), schema.root)

    def is_judged(self, text: str, *, valid: bool) -> bool:
        """Whether both validators come to that verdict."""
        if evaluate(self.root, parse(text)).valid is not valid:
            return False
        place = self.files.schema.place_of(self.root)
        return self.files.second_opinion.accepts(text, place) is valid


class Use(Struct, frozen=True, eq=False):
    """Two releases of the schema of one thing: a file, a definition, a body or a parameter."""

    scope: Scope
    old: Entry
    new: Entry
    as_text: bool = False  # it travels in a URL, a header or a form
    possible: Formula = TRUE  # what can travel there at all
    examples: Sequence[Json] = ()
    requests: Sequence[Callable[[Json], str]] = ()  # under OLD and NEW, the one for a value


@dataclass(eq=False)
class _Remembering(Subschema):
    """The solver puts the same objects into one candidate after another."""

    @cached_property
    def _verdicts(self) -> dict[int, tuple[Json, bool]]:
        return {}

    def holds(self, value: Json, formats: bool = False) -> bool:
        if not isinstance(value, dict):
            return self.body.holds(value)
        if (known := self._verdicts.get(id(value))) is None:
            if len(self._verdicts) > _MOST_REMEMBERED:
                self._verdicts.clear()
            known = self._verdicts[id(value)] = value, self.body.holds(value)
        return known[1]


class _Formatless(Translator):
    """Subschemas that differ only in `format` share a formula, so it must not have either's."""

    def __init__(self, alike: Mapping[Node, Node]) -> None:
        super().__init__(alike)
        self._remembering: dict[Node | None, Formula] = {}

    def formula(self, node: Node | None) -> Formula:
        if node not in self._remembering:
            plain = super().formula(node)
            self._remembering[node] = (
                _Remembering(self, plain.node) if isinstance(plain, Subschema) else plain
            )
        return self._remembering[node]

    def clauses(self, node: Node) -> list[Clause]:
        clauses = super().clauses(node)
        return [each for each in clauses if each.keyword != "format"] if node.format else clauses


class Prover:
    """The solvers that all the questions of a comparison share."""

    def __init__(self, alike: Mapping[Node, Node], budget: float, deadline: float) -> None:
        self.translator: Translator = _Formatless(alike)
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
                return Effect(Verdict.BREAKING, text, self.use.scope, request=request)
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
        reader = self._prover.translator.formula(self.target.root)
        return self.use.as_text and wire.is_readable(value, reader)

    def _is_witness(self, text: str) -> bool:
        return self.source.is_judged(text, valid=True) and self.target.is_judged(text, valid=False)
