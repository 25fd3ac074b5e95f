"""A boolean or listed parameter with the name of a member: the list holds only what matches."""

from collections.abc import Iterator
from contextlib import suppress

from conformance.document.values import ABSENT, Json, same
from conformance.document.write import write
from conformance.invariants.diagnoses import Diagnosis
from conformance.openapi.encoding import UnsendableError
from conformance.openapi.resources import ResourceType
from conformance.phases.api.promises.trial import Trial
from conformance.scenario import Step
from conformance.schema.node import Node
from conformance.targets.api.identify import items_in
from conformance.targets.api.resources import Attempt
from conformance.targets.api.values import value_at, with_value
from conformance.targets.http.wire import Response

_MOST_VALUES = 6
_IGNORED = Diagnosis(
    "filter-ignored",
    "a list holds items that its filter excludes",
    "Apply the parameter to the query, or take it out of the description.",
)


def check_filters(trial: Trial) -> None:
    if kind := trial.listed_kind:
        for name, nodes in trial.query.items():
            if values := _values(nodes):
                _check(trial, kind, name, values)


def _values(nodes: list[Node]) -> list[Json]:
    listed = [value for node in nodes for value in node.enum or () if value is not None]
    is_boolean = any("boolean" in (node.types or ()) for node in nodes)
    return listed[:_MOST_VALUES] or ([True, False] if is_boolean else [])


def _check(trial: Trial, kind: ResourceType, name: str, values: list[Json]) -> None:
    """One value may mean "these too", or "at least". So it takes two that admit each other."""
    for value in values[:2]:
        _make_with(trial, kind, name, value)
    about = next(iter(trial.made), None)
    if not (usual := list(_shown(trial.ask({}, about), name))):
        return None  # it is no member of the items
    asked = [(value, trial.ask({name: value}, about)) for value in values]
    lists = [(value, attempt, list(_shown(attempt, name))) for value, attempt in asked]
    every = [*usual, *(each for *_, shown in lists for each in shown)]
    real = [each for each in lists if each[1].accepted and _has(every, each[0])]
    for value, attempt, shown in real:
        for other, second, theirs in real:
            if other is not value and _has(shown, other) and _has(theirs, value):
                calls = [*(call for each in trial.made for call in each.calls)]
                got = f"also items with {write(other)}, and the reverse"
                calls = [*dict.fromkeys(calls), second.call, attempt.call]
                return trial.fail(_IGNORED, f"only `{name}`: {write(value)}", got, calls, name)
    if not real[1:]:
        return trial.gap(f"the filter `{name}` is not checked: the items have one value of it")
    if all(same(each, value) for value, _, shown in real for each in shown):
        return trial.held()
    return trial.gap(f"`{name}` lets other values through in one direction, as it may be meant to")


def _make_with(trial: Trial, kind: ResourceType, name: str, value: Json) -> None:
    maker = trial.driver.service.of(kind.makers[0])
    if (body := maker.body) and body.nodes_at((name,)):
        document = with_value(body.control, (name,), value)
        step = Step(maker.operation.label, body.entry, write(document))
        with suppress(UnsendableError):
            if body.is_acceptable(document) and maker.operation.method == "POST":
                trial.keep(trial.driver.perform(step).made)


def _shown(attempt: Attempt, name: str) -> Iterator[Json]:
    """The member's value in each item."""
    answer = attempt.answer if attempt.accepted else None
    items = items_in(answer.document) if isinstance(answer, Response) else None
    values = (value_at(item, (name,)) for item in items or ())
    return (each for each in values if each is not ABSENT)


def _has(values: list[Json], wanted: Json) -> bool:
    return any(same(each, wanted) for each in values)
