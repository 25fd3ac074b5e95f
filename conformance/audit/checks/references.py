"""References that lead nowhere, or only to a stand-in."""

from collections.abc import Iterator

from conformance.audit.finding import AuditCheck, AuditFinding
from conformance.audit.subject import AuditScope
from conformance.case import Invariant
from conformance.schema.keywords import REFERENCES
from conformance.schema.node import Node

UNRESOLVED = AuditCheck("unresolved-ref", Invariant.VALIDATION, "the reference resolves")


def references(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    for why in filter(None, map(node.gaps.get, REFERENCES)):
        yield UNRESOLVED.at(node.location, why.replace(_where(subject, node), ""), about=why)
    for target in node.refs:
        if remark := subject.stand_ins.get(target.location):
            yield UNRESOLVED.at(node.location, remark)


def _where(subject: AuditScope, node: Node) -> str:
    """The part of the loader's message that the pointer repeats."""
    return f" at {subject.schema.place_of(node).describe()}"
