"""Phrases that messages of every layer share."""

import difflib
from collections.abc import Iterable, Sequence


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about a misspelt word; empty if nothing is close."""
    by_lower_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f"; did you mean {by_lower_case[close[0]]!r}?" if close else ""


def first_few(words: Sequence[str], most: int, separator: str = ", ") -> str:
    """As in "a, b and 3 more"."""
    rest = len(words) - most
    return separator.join(words[:most]) + (f" and {rest:,} more" if rest > 0 else "")
