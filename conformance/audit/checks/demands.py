"""Documents that the contract demands, and its schema refuses."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.audit.finding import AuditCheck, AuditFinding
from conformance.audit.subject import AuditScope
from conformance.case import Invariant
from conformance.contracts.contract import Contract
from conformance.document.files import naming
from conformance.document.parse import parse
from conformance.document.write import write
from conformance.schema.oracle import Oracle

REFUSED = AuditCheck("refused-document", Invariant.VALIDATION, "the demanded documents are valid")


def demands(subject: AuditScope, contract: Contract) -> Iterator[AuditFinding]:
    for demand in contract.audit.get("must_accept", ()):
        with naming(f"{contract.name}: audit.must_accept"):
            document = parse(demand["document"])
            entry = contract.schema.at(demand.get("entry", contract.entry))
        # One that is no entry point is still audited with the whole file.
        is_spare = entry.root not in subject.by_root and entry.root in subject.nodes
        if not (
            contract is subject.contracts[0] if is_spare else entry.root is contract.schema.root
        ):
            continue
        for violation in Oracle(entry).violations(document)[:1]:
            message = f"{demand['source']} The schema refuses that: {violation.message}"
            finding = REFUSED.at(violation.location, message, about=demand["document"])
            place = subject.place_name(contract, violation.pointer)
            yield replace(finding, places=(place,), sample=write(document))
