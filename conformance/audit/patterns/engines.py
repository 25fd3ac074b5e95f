"""What Python's `re` and RE2 take a pattern to mean, written out again in ECMA-262."""

import re
from collections.abc import Callable, Mapping

from msgspec import Struct

from conformance.regex import charset
from conformance.regex.charset import CharSet
from conformance.regex.dialects import POSIX_CLASSES
from conformance.regex.python import python_refusal
from conformance.regex.syntax import parse
from conformance.regex.tree import Backreference, Look, Quantified, Tree, children, walk

_POSIX = r"\[:[a-z]+:\]"
_RE2_MOST_ROUNDS = 1_000
_RE2_ESCAPE = re.compile(
    r"\\(?:[^A-Za-z1-9\x80-\U0010ffff]|[1-7][0-7]|[adDfnrsStvwW]|x[0-9A-Fa-f{]|[pP](?:[A-Z]|\{(?:[A-Z][a-z]?|Any)\}))"
)
_LINE_ENDS = {".": r"[^\n]"}


class Engine(Struct, frozen=True):
    name: str
    refusal: Callable[[str], str | None]  # why it cannot compile a pattern
    classes: Mapping[str, CharSet]  # by the letter of an escape, where they are not ECMA-262's
    tokens: Mapping[str, str]  # others that mean something else
    line_ends: Mapping[str, str]  # and those that differ only about the end of a line
    in_class: str  # what it reads as one token between brackets

    def reading(self, pattern: str, *, line_ends: bool) -> str:
        tokens = {**self.tokens, **(self.line_ends if line_ends else {})}

        def outside(found: re.Match[str]) -> str:
            token = found[0]
            if found["members"] is not None:
                members = re.sub(rf"^\]|{self.in_class}", self._member, found["members"])
                return f"[{found['negated']}{members}]"
            if token[0] == "\\" and token[1].lower() in self.classes:
                return f"[{self._member(found)}]"
            return tokens.get(token[:2], token[:2]) + token[2:]

        return self._tokens().sub(outside, pattern)

    def _tokens(self) -> re.Pattern[str]:
        members = rf"\]?+(?:{self.in_class}|[^\]\\])*+"
        bracketed = rf"\[(?P<negated>\^?+)(?P<members>{members})\]"
        return re.compile(rf"{bracketed}|\\.|\{{,\d*\}}|[.$]", re.DOTALL)

    def _member(self, found: re.Match[str]) -> str:
        token = found[0]
        if token[0] == "[":
            return POSIX_CLASSES.get(token[2:-2], token)
        if token[0] == "\\" and (chars := self.classes.get(token[1].lower())):
            return _ranges(chars if token[1].islower() else charset.complement(chars))
        return {"]": r"\]", r"\a": r"\x07"}.get(token, token)


def _ranges(chars: CharSet) -> str:
    return "".join(rf"\u{{{first:x}}}-\u{{{last:x}}}" for first, last in charset.ranges(chars))


def _re2_refusal(pattern: str) -> str | None:
    tree = parse(pattern).tree
    for kind, name in ((Look, "lookarounds"), (Backreference, "backreferences")):
        if any(isinstance(node, kind) for node in walk(tree)):
            return f"it has no {name}"
    if _rounds(tree) > _RE2_MOST_ROUNDS:
        return f"it counts no further than {_RE2_MOST_ROUNDS:,}"
    for found in re.finditer(rf"\[\^?+\]?+(?:{_POSIX}|\\.|[^\]\\])*+(\]?)|\\.", pattern, re.DOTALL):
        if found[1] == "":
            return "it has no empty class"
        for escape in re.finditer(r"\\.", found[0], re.DOTALL):
            is_anchor = found[0] in (r"\A", r"\z", r"\b", r"\B")
            if not is_anchor and not _RE2_ESCAPE.match(pattern, found.start() + escape.start()):
                return f"it has no such escape as this {escape[0]}"
    return None


def _rounds(tree: Tree) -> int:
    own = max(tree.most or tree.least, 1) if isinstance(tree, Quantified) else 1
    return own * max(map(_rounds, children(tree)), default=1)


# Python's classes take in all of Unicode. One character of each kind is enough to show that.
_DIGITS = charset.union((charset.DIGITS, charset.of("\u0663")))
_WORD = charset.union((charset.WORD, _DIGITS, charset.of("\xe9")))
_SPACES = charset.minus(
    charset.union((charset.SPACES, charset.of("\x1c\x1d\x1e\x1f\x85"))), charset.of("\ufeff")
)
DISPUTED = "\u0663\xe9\xa0\x1c\n\r"
_LETTER = f"[{_ranges(_WORD)}]"

PYTHON = Engine(
    "Python",
    python_refusal,
    {"d": _DIGITS, "w": _WORD, "s": _SPACES},
    {
        r"\A": "(?:^)",
        r"\Z": "(?:$)",
        r"\z": "(?:$)",
        r"\a": r"\x07",
        r"\b": f"(?:(?<={_LETTER})(?!{_LETTER})|(?<!{_LETTER})(?={_LETTER}))",
        r"\B": f"(?:(?<={_LETTER})(?={_LETTER})|(?<!{_LETTER})(?!{_LETTER}))",
        "{,": "{0,",
    },
    {**_LINE_ENDS, "$": r"(?=\n?$)"},
    r"\\.",
)
RE2 = Engine(
    "RE2",
    _re2_refusal,
    {"s": charset.of("\t\n\f\r ")},
    {r"\A": "(?:^)", r"\z": "(?:$)", r"\a": r"\x07"},
    _LINE_ENDS,
    rf"{_POSIX}|\\.",
)
ENGINES = (PYTHON, RE2)
