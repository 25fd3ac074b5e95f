"""Files of JSON Lines."""

from collections.abc import Iterator
from pathlib import Path

from conformance.document.files import name_of, read_text

LINES_SUFFIXES = (".jsonl", ".ndjson")


def read_lines(path: Path | str) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its place, as in `answers.jsonl:7`."""
    text = read_text(path)
    # Not `splitlines`, which also ends a line at characters that a JSON string may hold.
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), 1):
        if line.strip(" \t\r"):
            yield f"{name_of(path)}:{number}", line.removesuffix("\r")
