"""What an audit has to say about one subschema."""

from __future__ import annotations

from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Invariant
from conformance.contracts.contract import Contract
from conformance.document.pointer import Steps
from conformance.document.values import Json


class Standing(IntEnum):
    """Where the uses of one definition differ, the highest counts."""

    NOTE = 0
    UNDECIDED = 1
    FINDING = 2


class Exhibit(Struct, frozen=True):
    """A document that a check offers as a witness, before the oracle has seen it."""

    contract: Contract
    document: Json
    steps: Steps = ()  # the place that shows the finding
    context: Json = None
    as_it_is: bool = False  # it must not be fitted to the contract's rules


class AuditFinding(Struct, frozen=True):
    check: str
    invariant: Invariant
    pointer: str  # into the schema
    message: str
    standing: Standing = Standing.FINDING
    about: str = ""  # tells apart the findings of one check on one subschema
    places: tuple[str, ...] = ()  # in documents
    evidence: Exhibit | None = None
    witness: str | None = None  # the text of the evidence, once the oracle has accepted it
    sample: str | None = None  # the JSON text of the one value at issue, valid or not
    capacity: int | str | None = None  # characters, or "unbounded"
    reason: str | None = None  # why the manifest acknowledges it


class AuditCheck(Struct, frozen=True):
    """One kind of finding."""

    name: str
    invariant: Invariant
    question: str  # completes "could not decide whether"

    def at(
        self, pointer: str, message: str, *, binding: bool = True, about: str = ""
    ) -> AuditFinding:
        standing = Standing.FINDING if binding else Standing.NOTE
        return AuditFinding(self.name, self.invariant, pointer, message, standing, about)

    def undecided(self, pointer: str, why: str, *, binding: bool = True) -> AuditFinding:
        unknown = self.at(pointer, f"could not decide whether {self.question}: {why}")
        return replace(unknown, standing=Standing.UNDECIDED if binding else Standing.NOTE)


def listed(words: list[str], most: int = 6) -> str:
    """The words as a sentence would list them."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))
