"""Which keyword places the sweep met from both sides, and why it did not meet the rest."""

from enum import StrEnum

from msgspec import Struct

CUT_SHORT = "cases were left out to keep within --max-sweep-steps"


class Reason(StrEnum):
    REDUNDANT = "redundant"  # whatever breaks it breaks another keyword too
    UNSATISFIABLE = "unsatisfiable"  # no valid document reaches it
    TOO_LARGE = "too large"
    REPEATED = "repeated"  # a further use of a definition that was swept at another place
    BEYOND_US = "beyond us"


class KeywordPlace(Struct, frozen=True):
    place: str
    keyword: str
    location: str
    gap: Reason | None = None  # None: met from both sides


class CoverageSummary(Struct, frozen=True):
    places: tuple[KeywordPlace, ...]
    accepts: str | None = None  # "nothing" or "everything", where the schema does
    dropped: int = 0  # cases on which the oracle and the generator differed
    cut_short: bool = False  # cases were left out, at the limit on work
    thinned: int = 0  # further uses of definitions, at which only each keyword was met
    faults: tuple[str, ...] = ()  # of the libraries that make cases, each of which cost a few

    @property
    def gaps(self) -> list[KeywordPlace]:
        return [place for place in self.places if place.gap]
