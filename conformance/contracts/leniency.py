"""What a lenient implementation takes an invalid value for.

A near miss needs a context that would let it through: else a rule refuses the document, and
hides that the schema was not enforced.
"""

import json
import unicodedata

from conformance.document.values import Json, Raw, has_surrogate
from conformance.document.write import write


def is_text(value: Json) -> bool:
    """Is it a string that every language can hold? A context has no other."""
    return type(value) is str and not has_surrogate(value)


def as_text(value: Json) -> str | None:
    """The string that `value` is, or would be coerced to."""
    if isinstance(value, Raw):
        try:
            value = json.loads(value.text, parse_float=str, parse_int=str, parse_constant=str)
        except (ValueError, RecursionError):
            return None
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, list | dict | Raw):
        return None
    text = value if isinstance(value, str) else write(value)
    return text if is_text(text) else None


def readings(value: Json, max_length: int) -> list[str]:
    """`value` as text, and that text trimmed, cut short, normalised and scrubbed."""
    if (text := as_text(value)) is None:
        return []
    scrubbed = "".join(c for c in text if c.isascii() and c.isprintable() and c != " ")
    normal = unicodedata.normalize("NFKC", text)
    cut = (text[:max_length], text.partition("\0")[0])
    return list(dict.fromkeys((text, text.strip(), *cut, normal, scrubbed, text.lower())))
