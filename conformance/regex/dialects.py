r"""Patterns that were written for another engine, such as `\A[[:alpha:]]+\z` or `(?i)yes`.

ECMA-262 refuses them, or in its older grammar takes their tokens for literal text. Each is
translated into what its author meant, and its other readings are kept, so that no target is blamed
for choosing one of them.
"""

import re
from collections.abc import Set
from functools import lru_cache

from msgspec import Struct

from conformance.errors import InputError, LimitError
from conformance.regex import charset
from conformance.regex.match import matcher
from conformance.regex.syntax import parse
from conformance.regex.tree import Chars

POSIX_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r"\t\x20",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`\{-~",
    "space": r"\t-\r\x20",
    "upper": "A-Z",
    "word": "0-9A-Za-z_",
    "xdigit": "0-9A-Fa-f",
}
_BEYOND_ASCII, _ANY = r"\u{80}-\u{10ffff}", r"\s\S"
# Each kind of token, and the engines that have it.
_ENGINES = {
    "flags": "Python, Java, PCRE or Go",
    "anchor": "Ruby, Java, PCRE or Python",
    "posix": "POSIX, Ruby, PCRE or Go",
    "property": "Java, Ruby, PCRE or Go",
    "escape": "Ruby, Java or PCRE",
    "quoted": "Java, PCRE or Go",
    "group": "Python or PCRE",
    "count": "Python or Ruby",
    "intersection": "Java or Ruby",
}
_POSIX = r"\[:\^?[a-z]+:\]"
_ESCAPES = (
    r"(?P<property>\\[pP](?:\{[^}]*\}|[A-Z]))|(?P<escape>\\[aehHR]|\\x\{[0-9A-Fa-f]+\})"
    r"|(?P<quoted>\\Q.*?(?:\\E|\Z))|\\u\{\w+\}|\\."
)
_OUTSIDE = re.compile(
    r"(?P<flags>\(\?[aimsuU]*(?:-[ims]+)?\))|(?P<anchor>\\[AZz])|(?P<count>\{,[0-9]+\})"
    r"|(?P<group>\(\?P<|\(\?P=\w+\)|\(\?#[^)]*\))"
    r"|(?P<intersection>\[(?P<left>(?:\\.|[^][&\\])+)&&(?P<right>\[(?:\\.|[^][\\])+\])\])"
    rf"|\[(?P<members>(?:{_POSIX}|\\.|[^]\\])*+)\]|{_ESCAPES}|\{{[0-9]+(?:,[0-9]*)?\}}|.",
    re.DOTALL,
)
_INSIDE = re.compile(rf"(?P<posix>{_POSIX})|{_ESCAPES}|.", re.DOTALL)
_IS_A_SET = re.compile(rf"{_POSIX}|\\[dDsSwWhHpP]")


class Foreign(Struct, frozen=True):
    written: str
    token: str  # the first that gives it away
    engines: str
    meant: str  # in ECMA-262, as are the others
    others: tuple[str, ...]

    def is_disputed(self, text: str) -> bool:
        found = matcher(self.meant)(text)
        return any(matcher(other)(text) != found for other in self.others)


@lru_cache(maxsize=4096)
def foreign(pattern: str) -> Foreign | None:
    """None for a pattern of ECMA-262, and for one that we cannot translate."""
    if _is_unicode_pattern(pattern):
        return None
    meant = _Rewriting(pattern)
    if not meant.tokens or not _is_unicode_pattern(meant.text):
        return None
    # An engine may know some kinds of token and not others, and take a class in its wider sense.
    readings = [pattern, _Rewriting(pattern, wide=True).text]
    readings += [_Rewriting(pattern, unknown={kind}).text for kind in meant.tokens]
    others = dict.fromkeys(each for each in readings if each != meant.text and _is_pattern(each))
    kind, token = next(iter(meant.tokens.items()))
    return Foreign(pattern, token, _ENGINES[kind], meant.text, tuple(others))


def as_meant(pattern: str) -> str:
    return found.meant if (found := foreign(pattern)) else pattern


def _is_unicode_pattern(pattern: str) -> bool:
    return _is_pattern(pattern) and parse(pattern).unicode_mode


def _is_pattern(pattern: str) -> bool:
    try:
        parse(pattern)
    except LimitError:
        raise
    except InputError:
        return False
    return True


class _Rewriting:
    """`text` is the pattern for Unicode mode, but for the `unknown` kinds of token."""

    def __init__(
        self, pattern: str, *, wide: bool = False, unknown: Set[str] = frozenset()
    ) -> None:
        self.tokens: dict[str, str] = {}  # the first of each kind
        self._wide, self._unknown = wide, unknown
        self._flags: list[list[str]] = [[]]  # for each open group, the flags that were set in it
        self.text = _OUTSIDE.sub(self._outside, pattern) + ")" * len(self._flags[-1])

    def _outside(self, found: re.Match[str]) -> str:
        token, kind = found[0], found.lastgroup
        if kind == "members":
            return self._bracketed(found[kind])
        if kind is None:
            return self._plain(token)
        if not self._knows(kind, token):
            return "" if kind == "flags" else token
        match kind:
            case "flags":
                return self._set(re.sub("[auU]", "", token[2:-1]))
            case "anchor":
                return self._anchor(token)
            case "count":
                return "{0" + token[1:]
            case "group":
                self._flags += [[]] if token == "(?P<" else []
                return {"<": "(?<", "=": rf"\k<{token[4:-1]}>"}[token[3]] if token[2] == "P" else ""
            case "intersection":
                left, right = map(self._bracketed, (found["left"], found["right"][1:-1]))
                return f"(?:(?={right}){left})"
            case "quoted":
                return _literal(token[2:].removesuffix(r"\E"))
        if token == r"\R":
            return r"(?:\r\n|[\n-\r\x85\u2028\u2029])"
        return f"[{self._members(kind, token)}]"

    def _knows(self, kind: str, token: str) -> bool:
        self.tokens.setdefault(kind, token)
        return kind not in self._unknown

    def _plain(self, token: str) -> str:
        """Flags that are set in a group hold to its end, through all its later branches."""
        opened = self._flags[-1]
        if token == "(":
            self._flags.append([])
        elif token == ")" and len(self._flags) > 1:
            return ")" * (len(self._flags.pop()) + 1)
        elif token == "|":
            return ")" * len(opened) + "|" + "".join(f"(?{flags}:" for flags in opened)
        return _literal(token) if token in ("{", "}", "]") else _strict(token)

    def _set(self, flags: str) -> str:
        self._flags[-1] += [flags] * bool(flags)
        return f"(?{flags}:" if flags else ""

    def _anchor(self, token: str) -> str:
        is_multiline = any("m" in flags for group in self._flags for flags in group)
        start, end = ("(?<![^])", "(?![^])") if is_multiline else "^$"
        if token == r"\Z" and self._wide:  # before a last newline too, but for Python
            return rf"(?=\n?{end})"
        return start if token == r"\A" else end

    def _bracketed(self, members: str) -> str:
        tokens = list(_INSIDE.finditer(members))
        parts = []
        for at, found in enumerate(tokens):
            token, kind = found[0], found.lastgroup
            beside = (each[0] for each in tokens[max(at - 1, 0) : at + 2])
            if token == "-" and any(map(_IS_A_SET.match, beside)):
                parts.append(r"\-")
            elif kind is None:
                parts.append(_strict(token))
            else:
                parts.append(self._members(kind, token) if self._knows(kind, token) else token)
        return f"[{''.join(parts)}]"

    def _members(self, kind: str, token: str) -> str:
        """What stands between brackets for the token."""
        if kind == "quoted":
            return _literal(token[2:].removesuffix(r"\E"))
        if token[1] == "x":
            return rf"\u{token[2:]}"
        if token[1] in "aeR":
            return {"a": r"\x07", "e": r"\x1b", "R": "R"}[token[1]]
        if token[1] in "hH":  # a hex digit in Ruby, and a blank elsewhere
            return _ranges(POSIX_CLASSES["blank" if self._wide else "xdigit"], token[1] == "H")
        name = token.strip("[:]") if kind == "posix" else token[2:].strip("{}")
        is_negated = (token[1] == "P") != name.startswith("^")
        name = name.removeprefix("^")
        bare = name.removeprefix("Is").removeprefix("In")
        if ascii_ := POSIX_CLASSES.get(bare.lower()):  # Ruby's go beyond ASCII, and Java's do not
            return _ranges(ascii_ + _BEYOND_ASCII * (self._wide and name != "ASCII"), is_negated)
        for each in (name, bare, f"Script={name}", f"Script={bare}"):
            is_block = name.startswith("In") and each.endswith(bare) and not each.endswith(name)
            if _is_unicode_pattern(known := rf"\{'pP'[is_negated]}{{{each}}}") and not is_block:
                return known
        return "" if self._wide else _ANY  # unknown to us, so every character is in dispute


def _ranges(members: str, is_negated: bool) -> str:
    if not is_negated:
        return members
    tree = parse(f"[^{members}]").tree
    assert isinstance(tree, Chars)
    return "".join(rf"\u{{{first:x}}}-\u{{{last:x}}}" for first, last in charset.ranges(tree.chars))


def _strict(token: str) -> str:
    r"""Unicode mode refuses a needless escape, such as `\_`."""
    is_needless = len(token) == 2 and token[0] == "\\" and not token[1].isalnum()
    return _literal(token[1]) if is_needless else token


def _literal(text: str) -> str:
    return "".join(each if each.isalnum() else rf"\u{{{ord(each):x}}}" for each in text)
