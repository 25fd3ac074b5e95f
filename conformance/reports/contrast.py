"""Where two texts that are much alike differ."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TypeAlias

Pieces: TypeAlias = list[tuple[str, bool]]  # each with whether the other text differs there

_TOKEN = re.compile(r"\w+|.", re.DOTALL)
_SHORTEST = 24  # below this, a difference is plain to see
_MOST_ALIGNED = 1_000  # tokens; aligning takes time as their square


def contrasted(expected: str, got: str) -> tuple[Pieces, Pieces] | None:
    """None if they have too little in common. Words after a JSON text are no part of it."""
    end = max(map(expected.rfind, '}]"')) + 1 if expected[:1] in '{["' else 0
    words = expected[end:] if end and expected[end:].startswith(", ") else ""
    one, other = _TOKEN.findall(expected.removesuffix(words)), _TOKEN.findall(got)
    if min(len(expected), len(got)) < _SHORTEST or one == other:
        return None
    start = alike_for([one, other])
    ending = alike_for([one[start:][::-1], other[start:][::-1]])
    middles = [each[start : len(each) - ending] for each in (one, other)]
    blocks = [(middles[0], middles[1], True)]
    if max(map(len, middles)) <= _MOST_ALIGNED:
        steps = SequenceMatcher(None, middles[0], middles[1], autojunk=False).get_opcodes()
        blocks = [(middles[0][a:b], middles[1][c:d], tag != "equal") for tag, a, b, c, d in steps]
    shared = one[:start], one[len(one) - ending :]
    blocks = [(shared[0], shared[0], False), *blocks, (shared[1], shared[1], False)]
    left = [("".join(tokens), differs) for tokens, _, differs in blocks]
    right = [("".join(tokens), differs) for _, tokens, differs in blocks]
    alike = sum(len(text) for text, differs in left if not differs)
    return ([*left, (words, False)], right) if 2 * alike > min(len(expected), len(got)) else None


def alike_for(texts: Sequence[Sequence[str]]) -> int:
    """The length of what they all begin with."""
    columns = enumerate(zip(*texts, strict=False))
    return next((at for at, column in columns if len(set(column)) > 1), min(map(len, texts)))
