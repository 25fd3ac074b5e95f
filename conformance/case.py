"""A case: one document as raw text, with the answer that it must get."""

from enum import StrEnum

from msgspec import Struct

from conformance.document.values import Json
from conformance.schema.verdict import Expect


class Invariant(StrEnum):
    VALIDATION = "validation"
    IDENTIFIERS = "identifiers"
    DECIMALS = "decimals"
    CANONICAL = "canonical"
    VERSIONING = "versioning"
    RULES = "rules"
    ROBUSTNESS = "robustness"
    TRANSPORT = "transport"


class Role(StrEnum):
    """What a contract promises about a place, beyond its keywords."""

    IDENTIFIER = "identifier"
    DECIMAL = "decimal"
    TIMESTAMP = "timestamp"
    VERSION = "version"  # a version marker, or the tag of a registry of types


class Mistake(Struct, frozen=True):
    """What a wrong answer to a case points to. Cases that probe for one mistake share it."""

    name: str  # "trailing-newline"
    subject: str  # "a trailing newline": a report adds "is accepted" or "is refused"
    hint: str


class Case(Struct, frozen=True):
    id: str  # invariant:place:kind
    text: str
    expect: Expect
    invariant: Invariant
    mistake: Mistake
    pointer: str = ""  # the place in `text` that the case is about
    place: str = ""  # the same place, named so that each branch of a union is apart
    keyword: str | None = None  # the keyword whose edge the case meets
    location: str | None = None  # the subschema that has that keyword
    entry: str = "#"
    context: Json = None
    rule: str | None = None  # the one rule that it breaks: a target with `rules` must refuse it
    latitude: tuple[str, ...] = ()  # why the specifications leave a choice, for `either`
    spellings: tuple[str, ...] = ()  # other texts of the same value, where a corpus names some
    found_as: str = ""  # of a recorded case: the id under which it first failed

    @property
    def is_random(self) -> bool:
        return self.id.rpartition(":")[0].endswith(":random")

    @property
    def is_recorded(self) -> bool:
        return self.id.partition(":")[2].startswith("corpus:")
