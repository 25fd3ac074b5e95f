"""`${NAME}`: a value from the environment, which reports and records show only by that name."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from conformance.errors import InputError

T = TypeVar("T")
VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
MASK = "[redacted]"
_SHORT = 4  # characters. A shorter value stands in most texts by chance, as part of a word
_START = 12  # so much of a long value is recognised where a message has cut it short


def expanded(template: str, what: str) -> str:
    """With each `${NAME}` filled in from the environment."""

    def value(match: re.Match[str]) -> str:
        if not os.environ.get(match[1]):
            raise InputError(f"{what} needs the environment variable {match[1]}, which is not set")
        return os.environ[match[1]]

    return VARIABLE.sub(value, template)


class Variables:
    """Those that some templates name."""

    def __init__(self, templates: Iterable[str] = ()) -> None:
        names = {name for each in templates for name in VARIABLE.findall(each)}
        values = ((name, os.environ[name]) for name in sorted(names) if os.environ.get(name))
        self._values = dict(sorted(values, key=lambda each: -len(each[1])))
        patterns = (f"(?P<{name}>{_pattern(value)})" for name, value in self._values.items())
        self._pattern = re.compile("|".join(patterns), re.IGNORECASE)

    def __bool__(self) -> bool:
        return bool(self._values)

    @property
    def names(self) -> list[str]:
        return list(self._values)

    def split(self, text: str) -> Iterator[tuple[str, str | None]]:
        """Each piece of a text, with the name of the variable whose value follows it, if any."""
        start = 0
        for match in self._pattern.finditer(text) if self else ():
            name = match.lastgroup or ""
            value, before = self._values[name], text[start : match.start()]
            is_cut = len(match[0]) < len(value)
            # A near miss in another case is not the value, and would give it away.
            is_near = match[0] == value.swapcase() != value
            yield (before + MASK, None) if is_cut or is_near else (before, name)
            start = match.end()
        yield text[start:], None

    def hidden(self, value: T) -> T:
        """A text, or all that a value holds, with names in place of the values."""

        def hide(text: str) -> str:
            return "".join(f"{part}${{{n}}}" if n else part for part, n in self.split(text))

        return _mapped(value, hide) if self else value

    def restored(self, value: T) -> T:
        """The reverse of `hidden`, for JSON texts."""

        def spelt(match: re.Match[str]) -> str:
            found = self._values.get(match[1])
            return match[0] if found is None else json.dumps(found, ensure_ascii=False)[1:-1]

        return _mapped(value, lambda text: VARIABLE.sub(spelt, text)) if self else value


def _pattern(value: str) -> str:
    characters = list(map(_spellings, value))
    if len(value) < _SHORT:
        return rf"(?<![\w.-]){''.join(characters)}(?![\w.-])"
    whole = "".join(characters)
    if len(value) <= _START:
        return whole
    return rf"{whole}|{''.join(characters[:_START])}[^\s\"]*?(?=\.\.\.)"


def _spellings(character: str) -> str:
    """As it stands, or escaped for JSON or a URL."""
    data = character.encode(errors="surrogateescape")
    units = character.encode("utf-16-be", errors="surrogatepass").hex()
    forms = {
        character,
        json.dumps(character)[1:-1],
        "".join(f"%{byte:02x}" for byte in data),
        "".join(f"\\u{units[at : at + 4]}" for at in range(0, len(units), 4)),
        data.decode("latin-1"),
        {" ": "+", "/": "\\/"}.get(character, character),
    }
    return f"(?:{'|'.join(map(re.escape, sorted(forms, key=len, reverse=True)))})"


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    if type(value) is str:
        return change(value)
    if isinstance(value, Struct):
        return replace(value, **{n: _mapped(each, change) for n, each in asdict(value).items()})
    if type(value) is dict:
        return {_mapped(name, change): _mapped(each, change) for name, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_mapped(each, change) for each in value)
    return value
