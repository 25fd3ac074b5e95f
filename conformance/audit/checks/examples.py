"""Examples and defaults that their own subschema refuses."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.audit.finding import AuditCheck, AuditFinding
from conformance.audit.subject import AuditScope
from conformance.case import Invariant
from conformance.document.pointer import Steps, pointer
from conformance.document.values import Json
from conformance.document.write import excerpt, write
from conformance.schema.evaluate import evaluate, violations
from conformance.schema.node import Node

INVALID_DEFAULT = AuditCheck("invalid-default", Invariant.VALIDATION, "the default is valid")
INVALID_EXAMPLE = AuditCheck("invalid-example", Invariant.VALIDATION, "the examples are valid")


def examples(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    if node in subject.unsure or not isinstance(node.source, dict):
        return
    for steps, value in _offered(node.source):
        if violation := next(violations(evaluate(node, value)), None):
            check, noun = INVALID_EXAMPLE, "example"
            if steps[0] == "default":
                check, noun = INVALID_DEFAULT, "default"
            where = f" at {violation.pointer}" if violation.pointer else ""
            message = f"the {noun} {excerpt(value)} is not valid{where}: {violation.message}"
            yield replace(check.at(node.location + pointer(steps), message), sample=write(value))


def _offered(source: dict[str, Json]) -> Iterator[tuple[Steps, Json]]:
    yield from (((key,), source[key]) for key in ("default", "example") if key in source)
    if isinstance(listed := source.get("examples"), list):
        yield from ((("examples", index), value) for index, value in enumerate(listed))
