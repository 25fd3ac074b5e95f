"""What an implementation must do with a document."""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from conformance.document.values import Json


class Expect(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    EITHER = "either"


# Why a document is `either`: the choices that the specifications leave to an implementation.
DUPLICATE_KEY = "duplicate-key"
BOM = "bom"
LONE_SURROGATE = "lone-surrogate"
DIALECT = "pattern-dialect"
FORMAT = "format"
BINARY64 = "binary64"
BIG_INTEGER = "big-integer"
LONG_FRACTION = "long-fraction"
DRAFT4_INTEGER = "draft4-integer"
DEPENDENCIES = "dependencies"
ONE_WAY = "one-way-member"
NEWER_RELEASE = "newer-release"
LOOSE_DECIMAL = "loose-decimal"  # not an example, of a decimal that admits other text too
SIZE = "size"
DEPTH = "depth"
# A target may refuse such a number. If it takes it, it must write back the very same.
KEPT_IF_TAKEN = frozenset((BIG_INTEGER, LONG_FRACTION, LOOSE_DECIMAL))

# Past these, a parser or a web server may refuse a valid document on its default settings.
PORTABLE_BYTES = 100_000
PORTABLE_DEPTH = 30
PORTABLE_DIGITS = 400


class Label(NamedTuple):
    expect: Expect
    latitude: tuple[str, ...]  # the implementation-defined choices that make it `either`
    value: Json  # None also for a text that is not JSON, or is past a limit
    valid: bool = False  # under the keywords, with `format` as an annotation


class Violation(Struct, frozen=True):
    pointer: str  # of the value in the document
    keyword: str  # as draft 2020-12 names it; "false" for that schema
    location: str  # of the subschema that holds the keyword
    message: str
