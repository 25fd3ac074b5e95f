"""Roots and entry points that accept everything."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.audit.finding import AuditCheck, AuditFinding, Exhibit
from conformance.audit.subject import AuditScope
from conformance.case import Invariant
from conformance.contracts.contract import Contract
from conformance.schema.node import Node
from conformance.solve.search import Miss

ACCEPTS_EVERYTHING = AuditCheck(
    "accepts-everything", Invariant.VALIDATION, "any document is refused"
)


def roots(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    entry = subject.by_root.get(node)
    if not entry and not (node.location == "#" and node in subject.roots):
        return
    answer = subject.solve(subject.formula(node).opposite)
    if answer is Miss.EMPTY and node not in subject.incomplete:
        contract = entry or Contract(subject.contracts[0].name, "", subject.schema.at("#"))
        defined = isinstance(node.source, dict) and node.source.keys() & {"$defs", "definitions"}
        message = "this accepts every JSON value" + (
            "; whoever validates against it, and not against a definition, checks nothing"
            if defined
            else ""
        )
        evidence = Exhibit(contract, "anything at all", as_it_is=True)
        binding = subject.is_declared or not entry  # a definition of "any value" is no mistake
        finding = ACCEPTS_EVERYTHING.at(node.location, message, binding=binding)
        yield replace(finding, evidence=evidence)
    elif isinstance(answer, Miss) and answer is not Miss.EMPTY:
        yield ACCEPTS_EVERYTHING.undecided(node.location, answer.value)
