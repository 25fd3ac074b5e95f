"""The lives of resources, as a Hypothesis state machine chooses them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    consumes,
    precondition,
    rule,
    run_state_machine_as_test,
)
from msgspec.structs import replace

from conformance.document.differences import differences
from conformance.document.pointer import Steps
from conformance.document.values import ABSENT, Json, same
from conformance.document.write import write
from conformance.generate.storage import hypothesis_storage
from conformance.openapi.operation import Operation
from conformance.scenario import Step
from conformance.schema.verdict import Expect
from conformance.targets.api.inputs import Body
from conformance.targets.api.values import leaves, value_at, with_value

_STEPS = 12  # in one sequence
_FEWEST, _SAMPLES = 4, 24
_MOST_MEMBERS = 8
_LONGEST_VALUE = 40
_WRONG_VALUES: tuple[Json, ...] = ([[]], "not a valid value \n")


@dataclass
class Moves:
    """What can be done with one type of resource. No step is about any one resource yet."""

    creations: list[Step] = field(default_factory=list)  # the two fullest first
    updates: list[Step] = field(default_factory=list)
    refusals: list[Step] = field(default_factory=list)  # valid changes beside one wrong member
    deletions: list[Step] = field(default_factory=list)
    openings: list[list[Step]] = field(default_factory=list)  # the same on every run

    def add_maker(self, operation: Operation, body: Body | None) -> None:
        steps = [_step(body, each) for each in (*_fullest(body), *_known(body))] if body else []
        steps = steps or [Step(operation.label)] * 2
        self.creations += [replace(each, creates=operation.method == "PUT") for each in steps]

    def add_updater(self, body: Body) -> None:
        """Each member is set alone, and refused alone, on a resource that differs in the others."""
        fullest = _fullest(body)
        self.updates += [_step(body, each) for each in (*fullest, *_known(body))]
        # In a second media type, the members are stored by the same code.
        creations = self.creations if body.entry == "#" else []
        for creation, document in zip(creations, reversed(fullest), strict=False):
            refusals = [_step(body, each) for each in _spoilt(body, document)]
            alone = [_step(body, each) for each in _one_by_one(body, document)]
            self.refusals += refusals
            self.openings += [[creation, *refusals], *([creation, each] for each in alone)]

    def add_deleter(self, operation: Operation) -> None:
        self.deletions.append(Step(operation.label))
        self.openings += [[creation, self.deletions[-1]] for creation in self.creations[:1]]

    def fixed_sequences(self) -> Iterator[list[Step]]:
        for first, *rest in self.openings:
            yield [first, *(replace(each, name=n, on=0) for n, each in enumerate(rest, 1))]
        for step in (*self.updates[:1], *self.deletions):  # the first resource only looks on
            bystander, subject = self.creations[1], replace(self.creations[0], name=1)
            yield [bystander, subject, replace(step, name=2, on=1)]


def search(moves: Moves, seed: int, count: int) -> list[list[Step]]:
    """The rules only choose: what a service answers must not steer Hypothesis's replays."""

    class Lives(RuleBasedStateMachine):
        resources: Bundle[int] = Bundle("resources")

        def __init__(self) -> None:
            super().__init__()
            self.chosen: list[Step] = []

        def choose(self, steps: list[Step], number: int, on: int | None) -> int:
            name = len(self.chosen)
            self.chosen.append(replace(steps[number % len(steps)], name=name, on=on))
            return name

        @precondition(lambda self: sum(each.on is None for each in self.chosen) < 3)
        @rule(target=resources, number=_numbers(moves.creations))
        def create(self, number: int) -> int:
            return self.choose(moves.creations, number, None)

        @precondition(lambda _: bool(moves.updates))
        @rule(resource=resources, number=_numbers(moves.updates))
        def update(self, resource: int, number: int) -> None:
            self.choose(moves.updates, number, resource)

        @precondition(lambda _: bool(moves.refusals))
        @rule(resource=resources, number=_numbers(moves.refusals))
        def update_wrongly(self, resource: int, number: int) -> None:
            self.choose(moves.refusals, number, resource)

        @precondition(lambda _: bool(moves.deletions))
        @rule(resource=consumes(resources), number=_numbers(moves.deletions))
        def delete(self, resource: int, number: int) -> None:
            self.choose(moves.deletions, number, resource)

        @rule()
        def wait(self) -> None:
            """Hypothesis needs a rule that always applies."""

        def teardown(self) -> None:
            sequences.append(self.chosen)

    sequences: list[list[Step]] = []
    settings = hypothesis.settings(
        hypothesis.settings.get_profile("default"),  # not the profile of the host program
        max_examples=count,
        stateful_step_count=_STEPS,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    with hypothesis_storage():
        run_state_machine_as_test(hypothesis.seed(seed)(Lives), settings=settings)
    return [steps for steps in sequences if any(each.on is not None for each in steps)]


def _numbers(steps: list[Step]) -> st.SearchStrategy[int]:
    return st.integers(0, max(len(steps) - 1, 0))


def _step(body: Body, document: Json) -> Step:
    return Step(body.operation.label, body.entry, write(document))


def _known(body: Body) -> list[Json]:
    """The documents that were accepted; or, if the sweep has not run, some that should be."""
    if not body.accepted[_FEWEST:]:
        body.accepted += body.samples(_SAMPLES)
    return body.accepted


def _fullest(body: Body) -> list[Json]:
    """Two documents with as many members as were accepted, and other values where there are any."""
    documents = [body.control, body.control]
    for accepted in _known(body):
        for steps, _, value in islice(differences(body.control, accepted), 4):
            first, second = (value_at(each, steps) for each in documents)
            is_telling = type(value) is bool or (
                value is not ABSENT and value and any(leaves(value))
            )
            if not (steps and is_telling and len(str(value)) <= _LONGEST_VALUE):
                continue
            if not body.nodes_at(steps) or (isinstance(value, str) and not value[:1].isalnum()):
                continue
            if first is ABSENT or (second is ABSENT or same(first, second)):
                which = first is not ABSENT and not same(first, value)
                if body.is_acceptable(changed := with_value(documents[which], steps, value)):
                    documents[which] = changed
    return documents


def _members(document: Json) -> list[Steps]:
    """Those of the object, or of the one envelope that holds it."""
    if not isinstance(document, dict):
        return []
    if len(document) == 1 and isinstance(inner := next(iter(document.values())), dict):
        return [(*document, name) for name in islice(inner, _MOST_MEMBERS)]
    return [(name,) for name in islice(document, _MOST_MEMBERS)]


def _one_by_one(body: Body, document: Json) -> Iterator[Json]:
    for steps in _members(document):
        if body.is_acceptable(alone := with_value(body.control, steps, value_at(document, steps))):
            yield alone


def _spoilt(body: Body, document: Json) -> Iterator[Json]:
    for steps in _members(document):
        for value in _WRONG_VALUES:
            text = write(spoilt := with_value(document, steps, value))
            label = body.label(text)
            if label.expect is Expect.REJECT and body.is_decisive(text, label):
                yield spoilt
                break
