"""`--newer`: which documents of a later release a target built for this one refuses or damages."""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.contracts.contract import Contract
from conformance.contracts.definitions import name_of
from conformance.ddmin import Trial, ddmin
from conformance.document.differences import differences, place_of
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, pointer
from conformance.document.values import ABSENT, Json
from conformance.document.write import excerpt, write
from conformance.engine.task import Phase, Task
from conformance.generate.outline import Edit, edited
from conformance.generate.specimens import Specimens
from conformance.invariants.additions import Addition, additions
from conformance.invariants.answers import answer
from conformance.invariants.check import Failure, Unjudged, observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.exchange import Exchange
from conformance.invariants.outputs import read_output
from conformance.invariants.tolerance import Tolerator
from conformance.results import Remedy
from conformance.scenario import Scenario
from conformance.schema.verdict import NEWER_RELEASE, Expect

_DOCUMENTS = 12  # with the same additions at the same places
_ROUNDS = 40  # each of one trial for every refused document, which are sent together

_MEMBER_LOST = Diagnosis(
    "new-member-lost",
    "a member that the newer release adds is lost",
    "A program that passes documents on with this target strips what newer peers wrote. "
    "Keep unknown members, and write them back.",
)
_MEMBER_REFUSED = Diagnosis(
    "new-member-refused",
    "a member that the newer release adds is refused",
    "Readers must be upgraded before any writer uses it, unless they ignore unknown members.",
)
_REFUSED_HINT = (
    "Readers must be upgraded before any writer uses it, unless they keep a value that they do "
    "not know."
)
_CHANGED_HINT = "The target takes it for something that it knows. Keep it as it is, or refuse it."


class _UnaskedError(Exception):
    """A reduction needs an answer that the target has yet to give."""


def add_newer(task: Task) -> None:
    reader = _OldReader(task)
    steps = (reader.cases, *[reader.trials] * _ROUNDS, reader.conclude)
    task.phases = [*task.phases, *(Phase("newer", each) for each in steps)]
    task.observers.append(reader.observe)


class _OldReader:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._added: dict[str, list[Addition]] = {}  # by the text of each document
        self._culprits: dict[str, list[Addition]] = {}  # of a refused one; none if it is unclear
        self._trials: dict[str, Case] = {}  # by their texts
        self._specimens = Specimens(task.contract)
        self._exchanges: dict[str, Exchange] = {}

    @cached_property
    def _newer(self) -> Contract | None:
        """By name, since a release may move its definitions from `definitions` to `$defs`."""
        name = name_of(self._task.contract.entry)
        return next((each for each in self._task.job.newer if name_of(each.entry) == name), None)

    def cases(self, task: Task) -> Iterator[Case]:
        """The target may refuse any of them, so `conclude` and no invariant judges the answers."""
        if self._newer is None:
            task.recorder.gap("the newer release lacks this entry point", Invariant.VERSIONING)
            return
        uses: Counter[Hashable] = Counter()
        for case in self._valid_cases(self._newer):
            document = parse(case.text)
            added = additions(task.contract.schema.root, self._newer.schema.root, document)
            kind = frozenset((each.location, place_of(each.steps)) for each in added)
            uses[kind] += 1
            if not added or uses[kind] > _DOCUMENTS:
                continue
            name = f"{Invariant.VERSIONING}:{case.name}-newer"
            case = replace(
                case,
                id=name,
                expect=Expect.EITHER,
                invariant=Invariant.VERSIONING,
                latitude=(NEWER_RELEASE,),
            )
            self._added[case.text] = added
            yield case
        if not self._added:
            task.recorder.note("where the newer release adds nothing, `versioning` does not apply")

    def _valid_cases(self, newer: Contract) -> Iterator[Case]:
        if newer.schema.digest != self._task.contract.schema.digest:
            sweep = self._task.generator_for(newer).sweep()
            yield from (case for case in sweep if case.expect is Expect.ACCEPT)

    def observe(self, exchange: Exchange) -> None:
        if NEWER_RELEASE in exchange.case.latitude and exchange.reply:
            self._exchanges[exchange.case.text] = exchange

    def trials(self, task: Task) -> list[Case]:
        """The next question of each reduction. Each starts over, with the answers so far."""
        asked = len(self._trials)
        for text, added in self._added.items():
            exchange = self._exchanges.get(text)
            if exchange and not exchange.accepted and text not in self._culprits:
                with suppress(_UnaskedError):
                    self._culprits[text] = self._reduced(exchange, added)
        return list(self._trials.values())[asked:]

    def _reduced(self, refused: Exchange, added: list[Addition]) -> list[Addition]:
        def test(kept: list[Addition]) -> Trial:
            undone = [each for each in added if each not in kept]
            undone.sort(key=lambda each: -len(each.steps))
            text = write(edited(refused.document, *map(self._undoing, undone)))
            if text in self._exchanges:
                return Trial.PASSES if self._exchanges[text].accepted else Trial.FAILS
            if text in self._trials:
                return Trial.UNRESOLVED
            self._trials[text] = replace(refused.case, text=text)
            raise _UnaskedError

        values = [each for each in added if not each.is_member]
        if len(added) == len(values) == 1:
            return values
        if test([]) is Trial.PASSES:
            return ddmin(added, test)
        # The older release forbids a new value, whatever else the target has against the document.
        return values if len(values) == 1 else []

    def _undoing(self, added: Addition) -> Edit:
        older = () if added.is_member else self._specimens.plainest(added.older)
        return added.steps, next(iter(older), ABSENT if added.steps else None)

    def conclude(self, task: Task) -> None:
        answered = [each for text, each in self._exchanges.items() if text in self._added]
        answered.sort(key=lambda each: (len(self._added[each.case.text]), len(each.case.text)))
        task.recorder.cases[Invariant.VERSIONING] += len(answered)
        accepted = [each for each in answered if each.accepted]
        if accepted and not accepted[0].terms.can("emit"):
            task.recorder.gap(
                "that what is new comes back needs `emit`",
                Invariant.VERSIONING,
                Remedy.DECLARE_EMIT,
            )
        failures = [*self._refusals(answered), *chain.from_iterable(map(self._damage, accepted))]
        for added, failure in failures:
            task.recorder.add(replace(failure, roots=(added.location,)))

    def _refusals(self, answered: list[Exchange]) -> Iterator[tuple[Addition, Failure]]:
        for exchange in (each for each in answered if not each.accepted):
            if not (culprits := self._culprits.get(exchange.case.text)):
                reason = "the target refuses them without what is new too"
                self._task.recorder.add(Unjudged(Invariant.VERSIONING, reason))
                continue
            culprit = min(culprits, key=lambda each: each.is_member)
            diagnosis = _MEMBER_REFUSED
            if not culprit.is_member:
                message = f"{_described(culprit, exchange.document)} is refused"
                diagnosis = Diagnosis("new-value-refused", message, _REFUSED_HINT)
            assert exchange.reply
            yield (
                culprit,
                _failure(exchange, culprit, diagnosis, "accepted", answer(exchange.reply)),
            )

    def _damage(self, exchange: Exchange) -> Iterator[tuple[Addition, Failure]]:
        """Only at what is new: the contract's own cases show what happens to the rest."""
        assert exchange.reply and self._newer
        output = read_output("emitted", "emit", exchange.reply.emitted)
        if output.flaw or not exchange.terms.can("emit"):
            return
        tolerator = Tolerator(self._newer, exchange.terms.tolerate)
        written = tolerator.reconciled(exchange.document, output.value)
        changes = list(differences(exchange.document, written))
        for added in self._added[exchange.case.text]:
            for steps, sent, got in changes:
                # An item that is dropped shows as a change of the array that held it.
                is_around = type(sent) is list and added.steps[: len(steps)] == steps
                if steps != added.steps and not (is_around or _is_in(steps, added)):
                    continue
                diagnosis = _MEMBER_LOST
                if not (added.is_member and got is ABSENT):
                    message = f"{_described(added, exchange.document)} is changed"
                    diagnosis = Diagnosis("new-value-changed", message, _CHANGED_HINT)
                came = "no such member" if got is ABSENT else write(got)
                expected = "no such member" if sent is ABSENT else write(sent)
                yield added, _failure(exchange, added, diagnosis, expected, f"{came} in `emitted`")
                break


def _is_in(steps: Steps, added: Addition) -> bool:
    """A new kind of value, such as a new branch of a union, is new in all its parts."""
    return not added.is_member and steps[: len(added.steps)] == added.steps


def _described(added: Addition, document: Json) -> str:
    value = at(document, added.steps)
    if added.is_member:
        return f"the new member {excerpt(added.steps[-1])}"
    if isinstance(value, dict | list):
        return f"a value that only the newer {added.location} allows"
    return f"the new value {excerpt(value)}"


def _failure(
    exchange: Exchange, added: Addition, diagnosis: Diagnosis, expected: str, got: str
) -> Failure:
    case = exchange.case
    return observed(
        Invariant.VERSIONING,
        diagnosis,
        expected,
        got,
        case_id=case.id,
        text=case.text,
        pointer=pointer(added.steps),
        place=place_of(added.steps),
        scenario=Scenario(only=(case.id,), value=write(at(exchange.document, added.steps))),
    )
