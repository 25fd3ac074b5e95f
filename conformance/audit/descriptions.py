"""The requests and responses of a description, as entry points to audit."""

from collections.abc import Sequence

from conformance.audit.budget import Budget
from conformance.audit.checks.examples import INVALID_DEFAULT, INVALID_EXAMPLE
from conformance.audit.finding import AuditFinding
from conformance.audit.subject import AuditScope
from conformance.contracts.contract import Contract
from conformance.diff.assumptions import Assumptions
from conformance.diff.descriptions.release import Api
from conformance.document.parse import parse
from conformance.document.pointer import Steps
from conformance.errors import InputError
from conformance.openapi.bundling import fragment_of
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction
from conformance.openapi.operation import selected
from conformance.schema.build import Graph
from conformance.schema.evaluate import evaluate
from conformance.schema.load import Schema

_NAMED = (("components", "schemas"), ("definitions",))


def subjects_of(
    description: Description, budget: Budget, include: Sequence[str], exclude: Sequence[str]
) -> list[AuditScope]:
    """One for what clients write, and one for what the server does. A schema may be in both."""
    api = Api(description, Assumptions())
    chosen = set(selected([end.operation for end in api.operations], include, exclude))
    named: dict[Direction, dict[Steps, str]] = {each: {} for each in Direction}
    for end in api.operations:
        for direction, part, steps in end.schemas() if end.operation in chosen else ():
            named[direction].setdefault(steps, f"{end.label} {part}")
    groups = () if include or exclude else _NAMED
    unused = [(*group, name) for group in groups for name in description.resolved(group)[1]]
    subjects: list[AuditScope] = []
    for direction, names in reversed(named.items()):
        if names := names or ({} if subjects else dict.fromkeys(unused[:1], "")):
            subjects.append(_subject(api, direction, names, [] if subjects else unused, budget))
    if not subjects:
        raise InputError(f"{description.name} has no schema to audit")
    return subjects


def is_fair(finding: AuditFinding, subjects: list[AuditScope]) -> bool:
    """An example may be one of a request or one of a response."""
    if finding.check not in (INVALID_EXAMPLE.name, INVALID_DEFAULT.name) or not finding.sample:
        return True
    nodes = (subject.node_at(finding.pointer) for subject in subjects)
    return not any(node and evaluate(node, parse(finding.sample)).valid for node in nodes)


def _subject(
    api: Api, direction: Direction, names: dict[Steps, str], others: list[Steps], budget: Budget
) -> AuditScope:
    graph = Graph(api.blank(direction).sources, tolerant=True)
    places = [graph.sources.entry(fragment_of(steps)[1:]) for steps in (*names, *others)]
    nodes = graph.roots(places)
    contracts = [
        Contract(name, name, Schema(graph, fragment_of(steps)[1:], directed=True))
        for steps, name in names.items()
    ]
    return AuditScope(contracts, nodes[len(names) :], budget, is_declared=False)
