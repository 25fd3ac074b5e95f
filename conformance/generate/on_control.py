"""The rules of a contract whose cases vary a control: a document that the target accepts."""

from collections.abc import Callable, Iterator

from conformance.case import Invariant
from conformance.choices import Choices
from conformance.contracts.authoring import Example
from conformance.contracts.contract import Contract
from conformance.contracts.judgement import Judgement
from conformance.contracts.rules import Rulebook
from conformance.document.differences import differences
from conformance.document.pointer import Steps, at, pointer, steps_to, walk
from conformance.document.values import ABSENT, Json, Raw
from conformance.generate.mistakes import PLAIN
from conformance.generate.outline import edited, is_same


class BasedOnControl(Rulebook):
    """Fits a document to the control, wherever it has what the plainest one has."""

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
        for steps, plain, _ in self._changes if self._shows_each_change() else ():
            if self._oracle.is_valid(document := edited(self._control, (steps, plain))):
                yield Example("plainest", document, None, steps, None, PLAIN, Invariant.VALIDATION)

    def _shows_each_change(self) -> bool:
        """The plainest document has been reported, but one of its values must not hide the next."""
        return len(self._changes) > 1 and not self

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
