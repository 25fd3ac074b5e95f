"""Telling a subschema that forbids on purpose from one that contradicts itself."""

from conformance.audit.subject import AuditScope
from conformance.schema.node import Node, conjuncts


def is_meant_to_be_empty(subject: AuditScope, node: Node) -> bool:
    """`false`, or one of the ways in which drafts without it say so."""
    return any(
        each.never
        or each.enum == []
        or (each.not_ is not None and all(subject.formula(each.not_).by_type.values()))
        for each in conjuncts([node])
    )


def is_empty_by_accident(subject: AuditScope, node: Node) -> bool:
    return not is_meant_to_be_empty(subject, node) and subject.is_empty(subject.formula(node))
