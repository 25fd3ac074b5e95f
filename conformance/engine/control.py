"""A control: a document that the target accepts, from which its cases are varied.

A near miss of a document that is refused anyway would prove nothing.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.choices import Choices
from conformance.contracts.authoring import Example
from conformance.contracts.contract import Contract
from conformance.contracts.judgement import Judgement
from conformance.contracts.rules import Rulebook
from conformance.ddmin import Trial, ddmin
from conformance.document.differences import differences
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, pointer, steps_to, walk
from conformance.document.values import ABSENT, Json, Raw
from conformance.document.write import write
from conformance.engine.executor import Anchors, Executor
from conformance.engine.recorder import Recorder
from conformance.generate.cases import Generator
from conformance.generate.labels import relabelled
from conformance.generate.mistakes import PLAIN
from conformance.generate.outline import Edit, Outline, edited, is_same
from conformance.generate.specimens import Specimens
from conformance.schema.verdict import Expect

_TRIES = 120
_CRASHES = 8  # that the search may cause, as each may cost a restart
_SAMPLES = 20  # random documents, which are tried last


class Prober:
    """Asks a target about documents like one case. The answers count towards no result."""

    def __init__(self, executor: Executor, like: Case, is_late: Callable[[], bool]) -> None:
        self._session, self._terms = executor.session, executor.terms
        self._like = like
        self._is_late = is_late
        self._answers: dict[str, bool | None] = {like.text: False}
        self._crashes = 0

    def __call__(self, document: Json) -> bool | None:
        if (text := write(document)) not in self._answers:
            case = relabelled(self._terms.contract, self._like, text)
            if case.expect is not Expect.ACCEPT or self._crashes >= _CRASHES or self._is_late():
                return None
            executor = Executor(self._session, self._terms, case.context)
            exchanges = list(executor.ask([case], Recorder(), Anchors()))
            self._answers[text] = any(each.accepted for each in exchanges)
            self._crashes += executor.breaker.crashes if exchanges else _CRASHES
        return self._answers[text]


def candidates(contract: Contract, plainest: Json, context: Json) -> Iterator[Json]:
    """The schema's examples and defaults first."""
    yield from islice(Specimens(contract).alternatives(plainest), _TRIES)
    samples = Generator(contract, context).random(0, _SAMPLES, valid_only=True, hypothesis=False)
    yield from (parse(each.text) for each in samples)


def find_control(
    contract: Contract, plainest: Json, context: Json, accepts: Callable[[Json], bool | None]
) -> Json:
    """An accepted document that differs no more than it must from the plainest, or ABSENT."""

    def test(edits: list[Edit]) -> Trial:
        return Trial.FAILS if accepts(edited(plainest, *edits)) else Trial.UNRESOLVED

    for document in filter(accepts, candidates(contract, plainest, context)):
        edits = Outline(document, contract).edits_from(Outline(plainest, contract))
        return edited(plainest, *ddmin(list(edits), test))
    return ABSENT


def based_on(contract: Contract, plainest: Json, control: Json) -> Contract:
    """The contract, under which a document has the control's values in place of the plainest."""
    copy = replace(contract)
    copy.rulebook = _BasedOnControl(contract, plainest, control)
    return copy


class _BasedOnControl(Rulebook):
    moves_values = True

    def __init__(self, contract: Contract, plainest: Json, control: Json) -> None:
        vars(self).update(vars(contract.rulebook))
        self._unbased = contract.rulebook
        self._oracle = contract.oracle
        self._control = control
        self._changes = list(differences(plainest, control))

    def judge(self, document: Json, context: Json = None) -> Judgement:
        return self._unbased.judge(document, context)

    def fit(
        self, document: Json, *, keep: Steps | None = None, choices: Choices, context: Json = None
    ) -> tuple[Json, Json]:
        document, context = self._unbased.fit(document, keep=keep, choices=choices, context=context)
        edits = [
            (steps, wanted)
            for steps, plain, wanted in self._changes
            if steps and (keep or ())[: len(steps)] != steps and _has(document, steps, plain)
        ]
        if not edits or any(type(part) is Raw for _, part in walk(document)):
            return document, context
        # A case must stay about what it was about.
        faults = self._faults(document, context)
        if self._faults(whole := edited(document, *edits), context) == faults:
            return whole, context
        for edit in edits if edits[1:] else ():
            if self._faults(changed := edited(document, edit), context) == faults:
                document = changed
        return document, context

    def examples(
        self, valid: Callable[[], Json], choices: Choices, context: Json = None
    ) -> Iterator[Example]:
        yield from self._unbased.examples(valid, choices, context)
        # Each value that was replaced is still to be reported, and one must not hide the next.
        for steps, plain, _ in self._changes if self._changes[1:] and not self else ():
            if self._oracle.is_valid(document := edited(self._control, (steps, plain))):
                yield Example("plainest", document, None, steps, None, PLAIN, Invariant.VALIDATION)

    def _faults(self, document: Json, context: Json) -> list[tuple[str, str]]:
        if not self._oracle.is_valid(document):
            return [(each.pointer, each.keyword) for each in self._oracle.violations(document)]
        judgement = self.judge(document, context)
        return [(each.pointer, each.rule) for each in (*judgement.broken, *judgement.open)]


def _has(document: Json, steps: Steps, value: Json) -> bool:
    if steps_to(document, pointer(steps[:-1])) != steps[:-1]:
        return False
    holder = at(document, steps[:-1])
    if isinstance(step := steps[-1], str):
        return isinstance(holder, dict) and is_same(holder.get(step, ABSENT), value)
    return isinstance(holder, list) and step < len(holder) and is_same(holder[step], value)
