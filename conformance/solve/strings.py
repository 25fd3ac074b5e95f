"""Strings that satisfy a conjunction: its patterns, formats and lengths as one automaton."""

from functools import reduce
from itertools import chain, islice
from operator import and_

from conformance import limits
from conformance.errors import LimitError
from conformance.regex.language import Language
from conformance.schema.formats import format_language
from conformance.solve.atoms import Formatted, Matches, NotAmong, Preferred
from conformance.solve.conjunction import Conjunction
from conformance.solve.search import Miss, Search

_TRIES = 300  # where the automaton only approximates, and its members must be filtered


def language_of(conjunction: Conjunction, formats: bool, rare: bool = False) -> Language:
    language = Language.ANY
    for atom in conjunction.each(Matches):
        matching = Language.of_pattern(atom.pattern)
        language &= matching if atom.wanted else ~matching
    for formatted in conjunction.each(Formatted) if formats else ():
        language &= format_language(formatted.name, rare) or Language.ANY
    for preferred in conjunction.each(Preferred) if formats else ():
        language &= Language.of_pattern(preferred.pattern)
    return language


def has_members(*patterns: str) -> bool:
    """Whether some short string is known to match them all."""
    try:
        return (
            next(reduce(and_, map(Language.of_pattern, patterns)).members(0, 200), None) is not None
        )
    except LimitError:
        return False


def find_string(search: Search, conjunction: Conjunction) -> str | Miss:
    low, high = conjunction.sizes()
    if high is not None and low > high:
        return Miss.EMPTY
    if low > limits.current().max_document_size:
        return search.doubt(Miss.TOO_LARGE)
    tries = _TRIES + sum(len(atom.values.listed) for atom in conjunction.each(NotAmong))

    def fits(text: str) -> bool:
        return all(atom.holds(text, search.formats) for atom in conjunction.atoms)

    tried = 0
    try:
        # The empty string comes last: it is a case of its own, and a poor stand-in for the rest.
        languages = dict.fromkeys(
            language_of(conjunction, search.formats, rare) for rare in (False, True)
        )
        members = chain.from_iterable(each.members(max(low, 1), high) for each in languages)
        for text in islice(members, tries) if high != 0 else ():
            if fits(text):
                return text
            tried += 1
    except LimitError:
        tried = tries
    if low == 0 and fits(""):
        return ""
    # A format's language leaves out its rarer forms, so running out of members proves nothing.
    if tried == tries or (search.formats and any(map(conjunction.each, (Formatted, Preferred)))):
        return search.doubt(Miss.BEYOND_US)
    return Miss.EMPTY
