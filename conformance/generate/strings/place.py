"""What a string place demands, and the search for strings that meet it."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from conformance import limits
from conformance.case import Mistake
from conformance.errors import LimitError
from conformance.regex.language import Language
from conformance.regex.match import matcher
from conformance.schema.formats import check_format, format_language

_CANDIDATES = 64  # to try, where a language only approximates


class StringProbe(Struct, frozen=True):
    kind: str
    text: str
    mistake: Mistake


class StringPlace(Struct, frozen=True, dict=True):
    patterns: tuple[str, ...]
    min_length: int
    max_length: int | None
    formats: tuple[str, ...]  # known ones only
    unit: tuple[str, str] = ("", "")  # what stands around each text that `takes` is asked about

    def fits(self, length: int) -> bool:
        return self.min_length <= length and (self.max_length is None or length <= self.max_length)

    def takes(self, text: str) -> bool:
        """False also where matching would take too long."""
        try:
            return self._is_met_by(text.join(self.unit))
        except LimitError:
            return False

    def _is_met_by(self, text: str) -> bool:
        return (
            self.fits(len(text))
            and all(matcher(pattern)(text) for pattern in self.patterns)
            and all(check_format(name, text) for name in self.formats)
        )

    def first_taken(self, texts: Iterable[str]) -> str | None:
        return next(filter(self.takes, texts), None)

    @cached_property
    def language(self) -> Language:
        language = Language.ANY
        for each in (*map(Language.of_pattern, self.patterns), *map(format_language, self.formats)):
            language &= each or Language.ANY
        return language

    def search(self, within: Language) -> str | None:
        """The plainest string that the place takes. Raises LimitError."""
        most = limits.current().max_document_size
        most = most if self.max_length is None else min(most, self.max_length)
        members = (self.language & within).members(self.min_length, most)
        return next(filter(self._is_met_by, islice(members, _CANDIDATES)), None)

    def find(self, within: Language = Language.ANY) -> str | None:
        """The same, but None also if the string is too hard to find."""
        try:
            return self.search(within)
        except LimitError:
            return None

    def sized(self, least: int, most: int | None) -> "StringPlace":
        return replace(self, min_length=least, max_length=most)

    def without_pattern(self, index: int) -> "StringPlace":
        return replace(self, patterns=self.patterns[:index] + self.patterns[index + 1 :])

    def in_unit(self, unit: tuple[str, str]) -> "StringPlace":
        return replace(self, unit=unit)

    def without_formats(self) -> "StringPlace":
        return replace(self, formats=())


def stretched(text: str, length: int, at: int) -> str:
    """The text at another length: its character `at` is repeated, or some are cut out there."""
    if length >= len(text):
        return text[:at] + (text[at : at + 1] or "a") * (length - len(text)) + text[at:]
    at = min(at, length)
    return text[:at] + text[at + len(text) - length :]
