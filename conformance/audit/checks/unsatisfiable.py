"""Subschemas, branches, types and listed values that no document can use."""

from collections.abc import Iterator

from conformance.audit.checks.members import forbidden_members
from conformance.audit.emptiness import is_empty_by_accident, is_meant_to_be_empty
from conformance.audit.finding import AuditCheck, AuditFinding, listed
from conformance.audit.subject import AuditScope
from conformance.case import Invariant
from conformance.document.write import excerpt
from conformance.schema import keywords
from conformance.schema.node import Node, conjuncts
from conformance.solve.atoms import IS
from conformance.solve.formula import Formula, all_of
from conformance.solve.search import Miss, found
from conformance.solve.translate import Clause

UNSATISFIABLE = AuditCheck("unsatisfiable", Invariant.VALIDATION, "any value is valid here")
DEAD_BRANCH = AuditCheck("dead-branch", Invariant.VALIDATION, "any value can take this branch")
DEAD_VALUE = AuditCheck("dead-value", Invariant.VALIDATION, "each listed type and value is valid")

_LIMITS = (*keywords.BOUNDS, *keywords.COUNTS, "multipleOf", "pattern")


def unsatisfiable(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    is_entry = node in subject.by_root
    if node in subject.unsure or (is_meant_to_be_empty(subject, node) and not is_entry):
        return
    answer = subject.solve(subject.formula(node))
    if found(answer):
        yield from _dead_types(subject, node)
        yield from _dead_values(subject, node)
        yield from _dead_branches(subject, node)
    elif answer is not Miss.EMPTY:
        if not any(subject.solve(subject.formula(part)) is answer for part in _own_parts(node)):
            yield UNSATISFIABLE.undecided(node.location, answer.value)
    elif not _has_another_cause(subject, node):
        yield UNSATISFIABLE.at(node.location, f"no value is valid here, {_why(subject, node)}")


def _parts(node: Node) -> list[Node]:
    """The subschemas whose emptiness can make this one empty."""
    members = [node.properties[name] for name in node.required if name in node.properties]
    items = [*node.prefix_items, node.items][: node.min_items or 0]
    parts = (*node.refs, *node.all_of, *node.any_of, *node.one_of, *members, *items, node.contains)
    return [part for part in parts if part]


def _own_parts(node: Node) -> Iterator[Node]:
    """On a cycle, each node would pass the blame to the next. Only a reference may do so."""
    return (part for part in _parts(node) if part in node.refs or node not in part.reachable())


def _has_another_cause(subject: AuditScope, node: Node) -> bool:
    if any(is_empty_by_accident(subject, part) for part in _own_parts(node)):
        return True
    return any(forbidden_members(subject, node))


def _why(subject: AuditScope, node: Node) -> str:
    clauses = [
        clause
        for each in conjuncts([node])
        for clause in subject.translator.clauses(each)
        if clause.keyword not in ("$ref", "allOf")
    ]
    core = _conflict(subject, clauses)
    if any(clause.keyword in ("properties", "items", "prefixItems") for clause in core):
        endless = (part for part in _parts(node) if node in part.reachable())
        if any(subject.is_empty(subject.formula(part)) for part in endless):
            return "since each would have to hold another like it, without end"
    return f"because of {_names(core)}"


def _conflict(subject: AuditScope, clauses: list[Clause], *given: Formula) -> list[Clause]:
    """Clauses that leave no value, none of which can be spared."""
    for clause in clauses:
        rest = [other for other in clauses if other is not clause]
        if subject.is_empty(*given, *(other.formula for other in rest)):
            clauses = rest
    return clauses


def _names(clauses: list[Clause]) -> str:
    return listed(list(dict.fromkeys(f"`{clause.written}`" for clause in clauses)))


def _dead_types(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    clauses = subject.translator.clauses(node)
    limits = [clause for clause in clauses if clause.keyword in _LIMITS]
    if node.types is None:
        kinds = [k for k in IS if any(clause.formula.by_type[k] is None for clause in limits)]
    else:
        kinds = list(dict.fromkeys(name.replace("integer", "number") for name in node.types))
        limits += [clause for clause in clauses if clause.keyword in ("type", "enum", "const")]
    for kind in kinds:
        answer = subject.solve(IS[kind], *(clause.formula for clause in limits))
        if isinstance(answer, Miss) and answer is not Miss.EMPTY:
            yield DEAD_VALUE.undecided(node.location, answer.value)
        elif answer is Miss.EMPTY:
            why = _names(_conflict(subject, limits, IS[kind]))
            message = f"the type {kind} is provided for, but no such value passes {why}"
            yield DEAD_VALUE.at(node.location, message, about=kind)


def _dead_values(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    clauses = subject.direct_clauses([node])
    others = [clause for clause in clauses if clause.keyword in ("type", *_LIMITS)]
    kept = all_of(clause.formula for clause in others)
    if dead := [value for value in node.enum or () if not kept.holds(value)]:
        why = _names([each for each in others if not all(map(each.formula.holds, dead))])
        message = f"`enum` lists {listed(list(map(excerpt, dead)))}, which cannot pass {why}"
        yield DEAD_VALUE.at(node.location, message)


def _dead_branches(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    branches = [b for b in (*node.any_of, *node.one_of, node.if_, node.then, node.else_) if b]
    if not branches or not subject.unsure.isdisjoint(around := subject.around(node)):
        return
    setting = subject.setting(node)
    for branch in branches if found(subject.solve(setting)) else ():
        formula = subject.formula(branch)
        if not found(subject.solve(formula)) or found(answer := subject.solve(setting, formula)):
            continue
        if answer is not Miss.EMPTY:
            yield DEAD_BRANCH.undecided(branch.location, answer.value)
        elif not any(forbidden_members(subject, branch)):
            why = _names(_conflict(subject, subject.direct_clauses(around), formula))
            message = f"no value can take this branch, because of {why} around it"
            yield DEAD_BRANCH.at(branch.location, message)
