"""A control: a document that the target accepts, from which its cases are varied.

A near miss of a document that is refused anyway would prove nothing.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from msgspec.structs import replace

from conformance.case import Case
from conformance.contracts.contract import Contract
from conformance.ddmin import Trial, ddmin
from conformance.document.parse import parse
from conformance.document.values import ABSENT, Json
from conformance.document.write import write
from conformance.engine.executor import Anchors, Executor
from conformance.engine.recorder import Recorder
from conformance.generate.cases import Generator
from conformance.generate.labels import relabelled
from conformance.generate.on_control import BasedOnControl
from conformance.generate.outline import Edit, Outline, edited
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
    copy.rulebook = BasedOnControl(contract, plainest, control)
    return copy
