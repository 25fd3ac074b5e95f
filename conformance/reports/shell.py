"""Command lines that can be pasted into a POSIX shell."""

import os
import shlex
from collections.abc import Iterable

from conformance.reports.text import inert


def program() -> str:
    """How to call us again. Under nox we are not on the caller's PATH, so nox says where we are."""
    return os.environ.get("CONFORMANCE_COMMAND") or "conformance"


def command_line(words: Iterable[str]) -> str:
    """One printable line, from which a shell gets back the very same words."""
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    quoted = shlex.quote(word)
    if inert(quoted) == quoted:
        return quoted
    # `printf` works in every shell, and `$'...'` not in dash; but `$(...)` drops final newlines.
    body = word.rstrip("\n")
    newlines = "\\n" * (len(word) - len(body))
    return f"\"$(printf '{_octal(body)}')\"" + (f"$'{newlines}'" if newlines else "")


def _octal(text: str) -> str:
    try:
        data = os.fsencode(text)
    except UnicodeEncodeError:
        data = text.encode("utf-8", "surrogatepass")
    return "".join(
        chr(byte) if bytes([byte]).isalnum() or byte in b" ./_" else f"\\{byte:03o}"
        for byte in data
    )
