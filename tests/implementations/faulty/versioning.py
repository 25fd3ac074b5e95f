"""Verid implementations that break the promise that versions only add."""

from decimal import Decimal

from tests.implementations.base import require
from tests.implementations.registry import faulty
from tests.implementations.verid import Verid, VeridValidator, predicates_of


@faulty("versioning")
class StuckAtTheFirstRelease(Verid):
    def __init__(self):
        super().__init__()
        del self.shapes["model_provenance"]


@faulty("versioning", also=("validation", "identifiers", "decimals", "rules"), findings=6)
class DemandsProvenance(Verid):
    def read(self, document):
        document = super().read(document)
        require(predicates_of(document, "model_provenance"), "which model?")
        return document


@faulty("versioning")
class TakesTheNumberOfTheRelease(Verid):
    def version(self, value):
        return value if value == "1.1" else super().version(value)


@faulty("versioning")
class TakesAnyMinorVersion(Verid):
    def version(self, value):
        return self.matching(value, r"1\.[0-9]+")


@faulty("versioning")
class VersionMayBeANumber(Verid):
    def version(self, value):
        return super().version("1.0" if type(value) in (int, Decimal) and value == 1 else value)


@faulty("versioning", also=("identifiers",), findings=3)
class SkipsUnregisteredTypes(VeridValidator):
    def predicate(self, value):
        kind = value.get("type") if isinstance(value, dict) else None
        unregistered = isinstance(kind, str) and kind not in self.shapes
        return value if unregistered else super().predicate(value)


@faulty("versioning", also=("canonical",))
class NewMemberChangesOldBytes(Verid):
    def canonical(self, document):
        if not predicates_of(document, "model_provenance"):
            document = document | {"model_provenance": None}
        return super().canonical(document)
