"""Unicode properties and case folding, read out of regress so that the two cannot disagree."""

from array import array
from functools import cache

import regress

from conformance.regex import charset
from conformance.regex.charset import CharSet

# regress cannot be shown a surrogate, so the property values that hold them are named here.
_OF_SURROGATES = {"Any", "Assigned", "C", "Other", "Cs", "Surrogate", "Zzzz", "Unknown"}
_LAST_CASED = 0x1FFFF


@cache
def with_property(name: str) -> CharSet:
    """What `\\p{name}` matches."""
    found = _scan(rf"\p{{{name}}}+", "u", _encoded(charset.SCALARS))
    has_surrogates = name.rpartition("=")[2] in _OF_SURROGATES
    return charset.union((found, charset.SURROGATES)) if has_surrogates else found


@cache
def in_any_case(chars: CharSet, source: str, flags: str) -> CharSet:
    """What the atom `source`, which matches `chars`, matches inside `(?i:...)`."""
    cased = _cased()
    folded = _scan(f"(?i:{source})", flags, _encoded(cased))
    return charset.union((charset.minus(chars, cased), folded))


@cache
def _cased() -> CharSet:
    found = with_property("Changes_When_Casemapped")
    return charset.intersection(found, charset.span(0, _LAST_CASED))


@cache
def _encoded(chars: CharSet) -> bytes:
    codes = array("I")
    for first, last in charset.ranges(chars):
        codes.extend(range(first, last + 1))
    return codes.tobytes().decode("utf-32").encode()


def _scan(pattern: str, flags: str, text: bytes) -> CharSet:
    matches = regress.Regex(pattern, flags).find_iter(text.decode()) or ()
    runs = (text[match.range()].decode() for match in matches)
    found = charset.union(charset.span(ord(run[0]), ord(run[-1])) for run in runs)
    return charset.minus(found, charset.SURROGATES)
