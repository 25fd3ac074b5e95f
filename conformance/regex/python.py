"""Whether Python's own `re` reads a pattern."""

import re
import warnings


def python_refusal(pattern: str) -> str | None:
    """Why it cannot compile the pattern; None if it can."""
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        return str(getattr(error, "msg", error))
    return None
