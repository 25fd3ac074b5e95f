"""Text from a target or a schema, made safe and legible for display."""

import re
from collections.abc import Iterator
from urllib.parse import quote

# Python counts these as printable, though they draw nothing: fillers and variation selectors.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
UNUSUAL = re.compile("([^ -~])")
# The character that would open a command to a CI runner: `::error::`, `##[error]`, `##vso[`.
_CI_COMMAND = re.compile(r"(?<![\w\[]):(?=:[A-Za-z])|:(?=:(?:error|warning|notice)::)|#(?=#\w*\[)")


def is_visible(character: str) -> bool:
    return character.isprintable() and not _BLANK.match(character)


def code_point(character: str) -> str:
    """Unlike `\\n`, this cannot be taken for an escape that the document itself has."""
    return f"<U+{ord(character):04X}>"


def inert(text: str) -> str:
    """One line that no terminal or CI runner acts on, with invisible characters spelt out."""
    shown = UNUSUAL.sub(lambda m: m[0] if is_visible(m[0]) else code_point(m[0]), text)
    return _CI_COMMAND.sub(lambda m: code_point(m[0]), shown)


def spelt_out(text: str) -> str:
    """Like `inert`, but all in ASCII, so that a look-alike cannot pass for a Latin letter."""
    return inert(UNUSUAL.sub(lambda m: code_point(m[0]), text))


def shortened(text: str, limit: int = 400) -> str:
    """Both ends of a long text, where mistakes tend to sit, and how much lies between."""
    if len(text) <= limit:
        return text
    head, tail = limit // 2, limit // 4
    return f"{text[:head]}[... {len(text) - head - tail:,} more characters ...]{text[-tail:]}"


def brief(text: str, limit: int = 400) -> str:
    return inert(shortened(text, limit))


def brief_lines(text: str, limit: int = 2_000) -> list[str]:
    """A text that may hold a traceback, line by line."""
    return [inert(line) for line in shortened(text.rstrip("\n"), limit).split("\n")]


def code_spans(text: str) -> Iterator[tuple[str, bool]]:
    """The parts of a sentence, and whether each stood between backticks."""
    for index, part in enumerate(re.split(r"`([^`]+)`", text)):
        if part:
            yield part, index % 2 == 1


def web_address(url: str | None) -> str:
    """As a link may hold it in any markup. Empty unless it leads to a web page."""
    is_of_a_page = url and url.startswith(("https://", "http://"))
    return quote(url or "", safe="%/:?#&=+,;@", errors="replace") if is_of_a_page else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
