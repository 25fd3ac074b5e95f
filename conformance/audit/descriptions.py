"""The requests and responses of a description, as entry points to audit."""

from collections.abc import Iterator, Sequence

from conformance.audit.budget import Budget
from conformance.audit.checks.examples import INVALID_DEFAULT, INVALID_EXAMPLE
from conformance.audit.finding import Finding
from conformance.audit.subject import Subject
from conformance.contracts.contract import Contract
from conformance.diff.apis import Api, readings
from conformance.diff.terms import Terms
from conformance.document.parse import parse
from conformance.document.pointer import Steps
from conformance.errors import InputError
from conformance.openapi.bundling import fragment_of
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction
from conformance.openapi.operation import Content, Operation, Parameter, selected
from conformance.schema.build import Graph
from conformance.schema.evaluate import evaluate
from conformance.schema.load import Schema

_NAMED = (("components", "schemas"), ("definitions",))


def subjects_of(
    description: Description, budget: Budget, include: Sequence[str], exclude: Sequence[str]
) -> list[Subject]:
    """One for what clients write, and one for what the server does. A schema may be in both."""
    api = Api(description, Terms())
    chosen = set(selected(list(api.operations.values()), include, exclude))
    named: dict[Direction, dict[Steps, str]] = {each: {} for each in Direction}
    for label, operation in api.operations.items():
        directions = readings(inverted=label in api.inverted)
        for is_response, part, steps in _schemas(operation) if operation in chosen else ():
            named[directions[is_response]].setdefault(steps, f"{label} {part}")
    groups = () if include or exclude else _NAMED
    unused = [(*group, name) for group in groups for name in description.resolved(group)[1]]
    subjects: list[Subject] = []
    for direction, names in reversed(named.items()):
        if names := names or ({} if subjects else dict.fromkeys(unused[:1], "")):
            subjects.append(_subject(api, direction, names, [] if subjects else unused, budget))
    if not subjects:
        raise InputError(f"{description.name} has no schema to audit")
    return subjects


def is_fair(finding: Finding, subjects: list[Subject]) -> bool:
    """An example may be one of a request or one of a response."""
    if finding.check not in (INVALID_EXAMPLE.name, INVALID_DEFAULT.name) or not finding.sample:
        return True
    nodes = (subject.node_at(finding.pointer) for subject in subjects)
    return not any(node and evaluate(node, parse(finding.sample)).valid for node in nodes)


def _schemas(operation: Operation) -> Iterator[tuple[bool, str, Steps]]:
    """Each with whether it is of a response, and what it is called."""
    holders: list[tuple[bool, str, Parameter | Content]] = [
        (False, f"{each.location} parameter {each.name}", each) for each in operation.parameters
    ]
    contents = operation.body.content.values() if operation.body else ()
    holders += [(False, "request", each) for each in contents]
    for status, response in operation.responses.items():
        holders += [(True, f"response {status}", each) for each in response.content.values()]
        holders += [(True, f"header {each.name}", each) for each in response.headers.values()]
    for is_response, part, holder in holders:
        item = holder.item_schema if isinstance(holder, Content) else None
        yield from ((is_response, part, steps) for steps in (holder.schema, item) if steps)


def _subject(
    api: Api, direction: Direction, names: dict[Steps, str], others: list[Steps], budget: Budget
) -> Subject:
    graph = Graph(api.blank(direction).sources, tolerant=True)
    places = [graph.sources.entry(fragment_of(steps)[1:]) for steps in (*names, *others)]
    nodes = graph.roots(places)
    contracts = [
        Contract(name, name, Schema(graph, fragment_of(steps)[1:], directed=True))
        for steps, name in names.items()
    ]
    return Subject(contracts, nodes[len(names) :], budget, is_declared=False)
