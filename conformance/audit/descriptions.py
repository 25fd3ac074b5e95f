"""The requests and responses of a description, as entry points to audit."""

from msgspec.structs import replace

from conformance.audit.budget import Budget
from conformance.audit.checks.examples import INVALID_DEFAULT, INVALID_EXAMPLE
from conformance.audit.finding import AuditCheck, AuditFinding
from conformance.audit.subject import AuditScope
from conformance.case import Invariant
from conformance.config import Config
from conformance.contracts.contract import Contract
from conformance.contracts.declarations import with_roles
from conformance.diff.assumptions import Assumptions
from conformance.diff.descriptions.release import Api
from conformance.diff.entries import Entry, Files
from conformance.document.parse import parse
from conformance.document.pointer import Steps, pointer
from conformance.errors import InputError
from conformance.openapi.bundling import fragment_of
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction
from conformance.openapi.operation import selected
from conformance.schema.build import Graph
from conformance.schema.evaluate import evaluate
from conformance.schema.load import Schema
from conformance.schema.place import InvalidSchemaError

_NAMED = (("components", "schemas"), ("definitions",))
INVALID_SCHEMA = AuditCheck("invalid-schema", Invariant.VALIDATION, "this is a schema")


def subjects_of(
    description: Description, budget: Budget, config: Config
) -> tuple[list[AuditScope], list[AuditFinding]]:
    """One for what clients write and one for what the server does, and the schemas left out."""
    api, include, exclude = Api(description, Assumptions()), config.include, config.exclude
    every = [end.operation for end in api.operations]
    chosen = set(selected(every, include, exclude) if include or exclude else every)
    named: dict[Direction, dict[Steps, str]] = {each: {} for each in Direction}
    for end in api.operations:
        for direction, part, steps in end.schemas() if end.operation in chosen else ():
            named[direction].setdefault(steps, f"{end.label} {part}")
    groups = () if include or exclude else _NAMED
    unused = [(*group, name) for group in groups for name in description.resolved(group)[1]]
    if not any(named.values()):  # a library of components
        named[Direction.RESPONSE] = {steps: str(steps[-1]) for steps in unused}
    subjects, invalid = [], []
    last = [direction for direction, names in named.items() if names][-1:]
    for direction, names in named.items():
        blank = api.blank(direction)
        files = Files(Schema(Graph(blank.sources, tolerant=True), blank.entry[1:], directed=True))
        loaded = api.entries(files, [*names, *(unused if direction in last else ())])
        for steps, error in loaded.items():
            if isinstance(error, InputError):
                invalid.append(_invalid(steps, error, names.get(steps)))
        roots = {steps: each.root for steps, each in loaded.items() if isinstance(each, Entry)}
        contracts = [
            Contract(name, name, files.schema.at(fragment_of(steps)))
            for steps, name in names.items()
            if steps in roots
        ]
        if contracts:
            others = [root for steps, root in roots.items() if steps not in names]
            subjects.append(
                AuditScope(with_roles(contracts, config.role), others, budget, is_declared=False)
            )
    if not (subjects or invalid):
        raise InputError(f"{description.name} has no schema to audit")
    return subjects, invalid


def _invalid(steps: Steps, error: InputError, user: str | None) -> AuditFinding:
    """One for each fault, however many schemas refer to the one that has it."""
    why = str(error)
    if isinstance(error, InvalidSchemaError):
        steps, why = error.steps, error.problem
    where = "#" + pointer(steps)
    finding = INVALID_SCHEMA.at(where, f"what uses this cannot be audited: {why}")
    return replace(finding, places=(user,) if user else ())


def is_fair(finding: AuditFinding, subjects: list[AuditScope]) -> bool:
    """An example may be one of a request or one of a response."""
    if finding.check not in (INVALID_EXAMPLE.name, INVALID_DEFAULT.name) or not finding.sample:
        return True
    nodes = (subject.node_at(finding.pointer) for subject in subjects)
    return not any(node and evaluate(node, parse(finding.sample)).valid for node in nodes)
