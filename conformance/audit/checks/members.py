"""Members that one keyword requires or declares, and another forbids."""

from collections.abc import Iterator

from conformance.audit.emptiness import is_empty_by_accident, is_meant_to_be_empty
from conformance.audit.finding import AuditCheck, AuditFinding, listed
from conformance.audit.subject import AuditScope
from conformance.case import Invariant
from conformance.document.write import excerpt
from conformance.generate.descent import subschemas_at
from conformance.schema.node import Node, conjuncts
from conformance.solve.atoms import IS, Has
from conformance.solve.translate import Clause

FORBIDDEN_MEMBER = AuditCheck(
    "forbidden-member", Invariant.VALIDATION, "each member can be present"
)

_FORBIDDING = ("additionalProperties", "propertyNames", "patternProperties", "properties", "not")


def forbidden_members(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    around = subject.around(node)
    clauses = [
        clause
        for clause in subject.direct_clauses(around)
        if clause.keyword in _FORBIDDING and clause.node not in subject.unsure
    ]
    clauses += [
        clause
        for clause in subject.translator.clauses(node)
        if clause.keyword == "unevaluatedProperties" and node not in subject.unsure
    ]
    for holder in conjuncts([node]):
        needed = (name for names in holder.dependent_required.values() for name in names)
        for name in dict.fromkeys((*holder.required, *needed)):
            if by := _forbidding(subject, clauses, around, name):
                message = f"the member {excerpt(name)} is required, but {_blame(by, holder)}"
                yield FORBIDDEN_MEMBER.at(holder.location, message, about=name)


def shut_out_members(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    """`additionalProperties` sees only the `properties` beside it, not those of an `allOf`."""
    offered = [
        name
        for name, member in node.properties.items()
        if name not in node.required and not is_meant_to_be_empty(subject, member)
    ]
    for other in subject.around(node)[1:] if offered else ():
        if not (rest := other.additional_properties) or not rest.never:
            continue
        if names := [name for name in offered if subschemas_at([other], name) == [rest]]:
            message = (
                f"{listed(list(map(excerpt, names)))} can never be present: "
                f"`additionalProperties` at {other.location} sees only its own `properties`"
            )
            yield FORBIDDEN_MEMBER.at(node.location, message)


def _forbidding(
    subject: AuditScope, clauses: list[Clause], around: list[Node], name: str
) -> Clause | None:
    for clause in clauses:
        if clause.keyword != "required" and subject.is_empty(
            IS["object"], Has(name), clause.formula
        ):
            broken = (is_empty_by_accident(subject, each) for each in subschemas_at(around, name))
            return None if any(broken) or subject.is_empty(IS["object"], clause.formula) else clause
    return None


def _blame(clause: Clause, holder: Node) -> str:
    where = "" if clause.node is holder else f" at {clause.node.location}"
    return f"`{clause.written}`{where} forbids it"
