"""Evidence becomes a witness only once the oracle has accepted it."""

from msgspec.structs import replace

from conformance.audit.finding import AuditFinding, Exhibit, Standing
from conformance.audit.subject import AuditScope
from conformance.choices import SeededChoices
from conformance.document.pointer import at
from conformance.document.values import Json, same
from conformance.document.write import write
from conformance.errors import LimitError
from conformance.schema.evaluate import applied, evaluate


def witnessed(subject: AuditScope, finding: AuditFinding) -> AuditFinding:
    if not (evidence := finding.evidence):
        return finding
    try:
        document = _fitted(evidence)
        outcome = evaluate(evidence.contract.schema.root, document)
        valid = outcome.valid
        if valid and subject.incomplete and any(node.gaps for _, node in applied(outcome)):
            return replace(finding, evidence=None)  # nobody can say whether it is valid
    except LimitError:
        valid = False
    if valid:
        return replace(finding, witness=write(document))
    message = f"the oracle did not confirm the witness for this: {finding.message}"
    standing = min(finding.standing, Standing.UNDECIDED)
    return replace(finding, message=message, standing=standing, evidence=None)


def _fitted(evidence: Exhibit) -> Json:
    """The document with the contract's rules kept, so that the finding is all that is odd in it."""
    contract, document, steps = evidence.contract, evidence.document, evidence.steps
    if evidence.as_it_is or not contract.rulebook:
        return document
    fitted, _ = contract.rulebook.fit(document, keep=steps, choices=SeededChoices("witness"))
    intact = contract.oracle.is_valid(fitted) and same(at(fitted, steps), at(document, steps))
    return fitted if intact else document
