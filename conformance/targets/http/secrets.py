"""Keeping credentials out of all that is shown: by naming variables, and by masking echoes."""

import base64
import html
import json
import os
import re
from urllib.parse import quote, quote_plus, unquote

from conformance.targets.http.variables import MASK, VARIABLE

_SCHEMES = ("basic", "bearer", "token", "apikey", "digest")
_PART = re.compile(r'[^\s;,"]+')
_PLAIN = re.compile(r"true|false|null|none|.{0,3}", re.IGNORECASE | re.DOTALL)
_WINDOW = 8  # so much of a secret is masked wherever it turns up, as servers cut tokens short


def stand_in(name: str, template: str) -> str:
    """What is shown for a secret value: the user's own variable, or one named after it."""
    scheme, space, rest = template.partition(" ")
    if space and scheme.lower() in _SCHEMES:
        return f"{scheme} {stand_in('token' if name.lower() == 'authorization' else name, rest)}"
    if VARIABLE.fullmatch(template):
        return template
    return "${CONFORMANCE_" + re.sub(r"[^A-Z0-9]", "_", name.upper()) + "}"


class Secrets:
    """The credentials met so far, in the spellings in which a server might write them back."""

    def __init__(self) -> None:
        self._pieces: dict[int, frozenset[str]] = {}  # by length

    def add(self, secret: str) -> None:
        words = [word for word in _PART.findall(secret) if word.lower() not in _SCHEMES]
        parts = [*words, *(word.partition("=")[2] for word in words), *_basic_parts(secret)]
        if not secret.lower().startswith(_SCHEMES):
            parts.append(secret)
        pieces = dict(self._pieces)
        for part in parts:
            for text in () if _PLAIN.fullmatch(part) else _spellings(part):
                size = min(len(text), _WINDOW)
                windows = (text[at : at + size] for at in range(len(text) - size + 1))
                pieces[size] = pieces.get(size, frozenset()).union(windows)
        self._pieces = pieces  # at once, for other threads are reading

    def masked(self, text: str, sent: str = "") -> str:
        """What also stands in `sent`, a document of ours, gives nothing away and is kept."""
        spans = sorted(
            (at, at + size)
            for size, pieces in self._pieces.items()
            for at in range(len(text) - size + 1)
            if text[at : at + size] in pieces and text[at : at + size] not in sent
        )
        parts, end = [], -1
        for start, stop in spans:
            if start > end:
                parts += [text[max(end, 0) : start], MASK]
            end = max(end, stop)
        return "".join(parts) + text[max(end, 0) :]


def _basic_parts(secret: str) -> list[str]:
    scheme, _, encoded = secret.partition(" ")
    try:
        return base64.b64decode(encoded).decode().split(":", 1) if scheme.lower() == "basic" else []
    except ValueError:
        return []


def _spellings(text: str) -> set[str]:
    data = os.fsencode(text)
    escaped = json.dumps(text)[1:-1]
    encoded = base64.b64encode(data).decode().rstrip("=")
    in_urls = (quote(data, safe=""), quote_plus(data), unquote(text))
    misread = data.decode("latin-1")
    return {text, escaped, escaped.replace("/", "\\/"), html.escape(text), encoded, misread}.union(
        in_urls
    )
