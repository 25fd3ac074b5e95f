"""The findings that a manifest says its owner knows of."""

from msgspec import Struct
from msgspec.structs import replace

from conformance.audit.finding import AuditFinding, Standing
from conformance.contracts.contract import Contract


class Acknowledgement(Struct, frozen=True):
    pointer: str
    check: str | None  # None for any
    reason: str

    def covers(self, finding: AuditFinding) -> bool:
        same_place = self.pointer.removeprefix("#") == finding.pointer.removeprefix("#")
        return same_place and self.check in (None, finding.check)


def listed_in(contract: Contract) -> list[Acknowledgement]:
    return [
        Acknowledgement(pointer, each.get("check"), each["reason"])
        for each in contract.audit.get("acknowledge", ())
        for pointer in ([each["pointer"]] if isinstance(each["pointer"], str) else each["pointer"])
    ]


def acknowledged(finding: AuditFinding, known: list[Acknowledgement]) -> AuditFinding:
    if finding.standing is Standing.NOTE:
        return finding
    return replace(finding, reason=next((k.reason for k in known if k.covers(finding)), None))
