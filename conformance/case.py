"""A case: one document as raw text, with the answer that it must get."""

import re
from enum import Enum, StrEnum, auto
from typing import cast

from msgspec import Struct

from conformance.document.values import Json
from conformance.schema.verdict import Expect

_RANDOM_ID = re.compile(r":random:([0-9]+)$")


class Invariant(StrEnum):
    """The built-in ones. `Invariant("name")` also gives one that another package adds."""

    VALIDATION = "validation"
    IDENTIFIERS = "identifiers"
    DECIMALS = "decimals"
    CANONICAL = "canonical"
    VERSIONING = "versioning"
    RULES = "rules"
    ROBUSTNESS = "robustness"
    TRANSPORT = "transport"
    STATE = "state"
    ISOLATION = "isolation"
    INTEROP = "interop"

    @classmethod
    def _missing_(cls, value: object) -> "Invariant":
        added = str.__new__(cls, value)
        added._name_ = added._value_ = str(value)
        return cast(Invariant, cls._value2member_map_.setdefault(value, added))

    def __reduce_ex__(self, protocol: object) -> tuple[object, ...]:
        return Invariant, (self.value,)


class Role(StrEnum):
    """What a contract promises about a place, beyond its keywords."""

    IDENTIFIER = "identifier"
    DECIMAL = "decimal"
    TIMESTAMP = "timestamp"
    VERSION = "version"  # a version marker, or the tag of a registry of types


class Tier(Enum):
    """What a case of the sweep is about, and so where else it would show the same."""

    KEYWORD = auto()  # one keyword, from one side
    VALUE = auto()  # the check or the storage of one place
    RUNTIME = auto()  # a parser or a runtime, which treats all places alike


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
    is_recorded: bool = False  # it comes from a corpus
    is_traced: bool = False  # a Python target is to say whether it reached new code
    drawn: str = ""  # its text before ordinary values were put in, which tells a repeat
    tier: Tier = Tier.KEYWORD

    @property
    def name(self) -> str:
        """Its id less the invariant: `/sku:trailing-newline`, or `random:7`."""
        return self.id.partition(":")[2]

    @property
    def is_random(self) -> bool:
        return is_random_id(self.id)


def interop_id(case_id: str) -> str:
    """The id of the case that carries what a target wrote for this one."""
    return f"{Invariant.INTEROP}:{case_id.partition(':')[2]}"


def is_random_id(case_id: str) -> bool:
    """As in `validation:random:7`. Such an id names another case under another seed."""
    return case_id[-1:].isdigit() and random_number(case_id) is not None


def random_number(case_id: str) -> int | None:
    return int(found[1]) if (found := _RANDOM_ID.search(case_id)) else None
