"""A pattern rewritten in the small syntax that Rust's linear-time engine reads as ECMA-262 does."""

from functools import lru_cache

from conformance.regex import charset
from conformance.regex.charset import CharSet
from conformance.regex.syntax import parse
from conformance.regex.tree import (
    Capture,
    Chars,
    Choice,
    Quantified,
    Series,
    Tree,
    children,
    is_edge,
)

_MOST_WEIGHT = 20_000  # well under what the engine refuses to compile


class _NotPortableError(Exception):
    pass


@lru_cache(maxsize=4096)
def portable(pattern: str) -> str | None:
    """None for lookarounds, word boundaries, backreferences and patterns too large to compile."""
    tree = parse(pattern).tree
    try:
        return _written(tree) if _weight(tree) <= _MOST_WEIGHT else None
    except _NotPortableError:
        return None


def _written(tree: Tree) -> str:
    match tree:
        case Chars(chars):
            return _class(chars)
        case Series(items):
            return "".join(map(_written, items))
        case Choice(branches):
            return f"(?:{'|'.join(map(_written, branches))})"
        case Capture(body):
            return _written(body)
        case Quantified(body, least, most) if _consumes(body):
            atom = _written(body) if isinstance(body, Chars) else f"(?:{_written(body)})"
            return f"{atom}{{{least},{'' if most is None else most}}}"
    for edge in "^$":
        if is_edge(tree, edge):
            return edge
    raise _NotPortableError


def _consumes(tree: Tree) -> bool:
    """The engine refuses to repeat what has no characters in it."""
    return isinstance(tree, Chars) or any(map(_consumes, children(tree)))


def _class(chars: CharSet) -> str:
    spans = list(charset.ranges(charset.minus(chars, charset.SURROGATES)))
    if not spans:
        raise _NotPortableError
    parts = [_code(a) if a == b else f"{_code(a)}-{_code(b)}" for a, b in spans]
    return parts[0] if charset.size(chars) == 1 else f"[{''.join(parts)}]"


def _code(code: int) -> str:
    return chr(code) if code > 0x7F or chr(code).isalnum() else f"\\x{code:02X}"


def _weight(tree: Tree) -> int:
    """Roughly the number of states that the engine builds, which works on UTF-8."""
    if isinstance(tree, Chars):
        return sum(1 if last < 0x80 else 8 for _, last in charset.ranges(tree.chars))
    inside = 1 + sum(map(_weight, children(tree)))
    return inside * max(tree.least, tree.most or 1) if isinstance(tree, Quantified) else inside
