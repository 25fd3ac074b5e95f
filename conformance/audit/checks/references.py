"""References that lead nowhere, or only to a stand-in."""

from collections.abc import Iterator

from conformance.audit.finding import Check, Finding
from conformance.audit.subject import Subject
from conformance.case import Invariant
from conformance.schema.keywords import REFERENCES
from conformance.schema.node import Node

UNRESOLVED = Check("unresolved-ref", Invariant.VALIDATION, "the reference resolves")


def references(subject: Subject, node: Node) -> Iterator[Finding]:
    for why in filter(None, map(node.gaps.get, REFERENCES)):
        yield UNRESOLVED.at(node.location, why.replace(_where(subject, node), ""), about=why)
    for target in node.refs:
        for contract in subject.contracts:
            if remark := contract.stand_ins.get(target.location):
                yield UNRESOLVED.at(node.location, remark)


def _where(subject: Subject, node: Node) -> str:
    """The part of the loader's message that the pointer repeats."""
    return f" at {subject.schema.place_of(node).describe()}"
