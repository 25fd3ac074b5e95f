"""Reads a pattern into a tree. regress says what is well-formed, so the reader checks nothing."""

import re
from functools import lru_cache

import regress
from msgspec import Struct

from conformance import limits
from conformance.document.values import SURROGATE
from conformance.errors import InputError
from conformance.regex import charset, unicode
from conformance.regex.charset import CharSet
from conformance.regex.tree import (
    Anchor,
    Backreference,
    Capture,
    Chars,
    Choice,
    Look,
    Quantified,
    Series,
    Tree,
)

_QUANTIFIER = re.compile(r"(?:([*+?])|\{([0-9]+)(,([0-9]*))?\})(\?)?")
_SHORT_QUANTIFIERS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_LOOK = re.compile(r"\?(<?)([=!])")
_MODIFIERS = re.compile(r"\?([ims]*)-?([ims]*):")
_GROUP_NAME = re.compile(r"\?<([^>]+)>")
_BY_NUMBER = re.compile(r"\\([1-9][0-9]*)")
_BY_NAME = re.compile(r"\\k<([^>]+)>")
_ANCHOR = re.compile(r"[$^]|\\[bB]")
_PROPERTY = re.compile(r"([pP])\{([^}]*)\}")
_PAIR = re.compile(r"u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})")
_HEX = re.compile(r"x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})")
_BRACED_HEX = re.compile(r"u\{([0-9a-fA-F]+)\}")
_OCTAL = re.compile(r"[0-3][0-7]{0,2}|[4-7][0-7]?")
_CONTROL = re.compile(r"c([A-Za-z])")
_CONTROL_IN_CLASS = re.compile(r"c([A-Za-z0-9_])")
_RANGE_DASH = re.compile(r"-(?!\])")
_OPENINGS = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|(\((?!\?))|(\(\?<(?![=!]))", re.DOTALL)

_CLASS_ESCAPES = {"d": charset.DIGITS, "w": charset.WORD, "s": charset.SPACES}
_CHARACTER_ESCAPES = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_ALWAYS_READ = 10_000  # characters, so that a low limit does not refuse our own patterns
_LEVELS_IN_A_GROUP = 4  # a repeat of a group of a choice of a series


class Pattern(Struct, frozen=True):
    tree: Tree
    unicode_mode: bool  # False if only the older grammar, without the `u` flag, reads it
    engine: regress.Regex  # backtracks, so it can hang


@lru_cache(maxsize=4096)
def parse(pattern: str) -> Pattern:
    """Raises InputError if neither grammar of ECMA-262 reads the pattern."""
    if len(pattern) > max(limits.current().max_automaton_states, _ALWAYS_READ):
        raise limits.exceeded("max_automaton_states", f"a pattern of {len(pattern):,} characters")
    source = SURROGATE.sub(lambda found: f"\\u{ord(found[0]):04x}", pattern)
    for flags in ("u", ""):
        try:
            engine = regress.Regex(source, flags)
        except regress.RegressError as error:
            reason = str(error)
        else:
            return Pattern(_PatternReader(source, flags).choice(""), bool(flags), engine)
    raise InputError(f"the pattern {pattern!r} is not an ECMA-262 regular expression: {reason}")


class _PatternReader:
    def __init__(self, source: str, flags: str) -> None:
        self.source = source
        self.flags = flags
        self.at = self.depth = self.groups_opened = 0
        openings = _OPENINGS.findall(source)
        self.group_count = sum(map(any, openings))
        self.has_names = any(named for _, named in openings)

    def take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        if found := token.match(self.source, self.at):
            self.at = found.end()
        return found

    def skip(self, text: str) -> bool:
        if found := self.source.startswith(text, self.at):
            self.at += len(text)
        return found

    def next_character(self) -> str:
        self.at += 1
        return self.source[self.at - 1]

    def choice(self, modes: str) -> Tree:
        branches = [self.series(modes)]
        while self.skip("|"):
            branches.append(self.series(modes))
        return Choice(tuple(branches)) if len(branches) > 1 else branches[0]

    def series(self, modes: str) -> Tree:
        items = []
        while self.at < len(self.source) and self.source[self.at] not in "|)":
            items.append(self.quantified(self.atom(modes)))
        return items[0] if len(items) == 1 else Series(tuple(items))

    def quantified(self, atom: Tree) -> Tree:
        if not (found := self.take(_QUANTIFIER)):
            return atom
        sign, least, comma, most, lazy = found.groups()
        if sign:
            return Quantified(atom, *_SHORT_QUANTIFIERS[sign], bool(lazy))
        most = most if comma else least
        return Quantified(atom, _count(least), _count(most) if most else None, bool(lazy))

    def atom(self, modes: str) -> Tree:
        start = self.at
        if self.skip("("):
            return self.group(modes)
        if found := self.take(_ANCHOR):
            return _anchor(found[0], self.word_characters(modes), "m" in modes)
        if reference := self.backreference():
            return Backreference(reference, "i" in modes)
        if self.skip("."):
            dot = charset.EVERYTHING if "s" in modes else charset.complement(charset.LINE_ENDS)
            return Chars(dot, ".")
        chars = self.bracketed() if self.skip("[") else _as_set(self.character(_CONTROL))
        source = self.source[start : self.at]
        if "i" in modes and source != "\\":
            chars = unicode.in_any_case(chars, source, self.flags)
        return Chars(chars, source)

    def word_characters(self, modes: str) -> CharSet:
        if "i" in modes:
            return unicode.in_any_case(charset.WORD, r"\w", self.flags)
        return charset.WORD

    def backreference(self) -> int | str | None:
        if self.has_names and (found := self.take(_BY_NAME)):
            return found[1]
        found = _BY_NUMBER.match(self.source, self.at)
        if found and _count(found[1]) <= self.group_count:
            self.at = found.end()
            return int(found[1])
        return None

    def group(self, modes: str) -> Tree:
        self.depth += _LEVELS_IN_A_GROUP
        if self.depth > limits.current().max_depth:
            raise limits.exceeded("max_depth", f"the pattern {self.source!r}")
        tree: Tree
        if found := self.take(_LOOK):
            tree = Look(self.choice(modes), behind=bool(found[1]), negated=found[2] == "!")
        elif found := self.take(_MODIFIERS):
            tree = self.choice("".join(m for m in modes + found[1] if m not in found[2]))
        else:
            found = self.take(_GROUP_NAME)
            number = self.groups_opened = self.groups_opened + 1
            tree = Capture(self.choice(modes), number, found[1] if found else None)
        self.skip(")")
        self.depth -= _LEVELS_IN_A_GROUP
        return tree

    def bracketed(self) -> CharSet:
        negated = self.skip("^")
        parts: list[int | CharSet] = []
        while not self.skip("]"):
            first = self.character(_CONTROL_IN_CLASS)
            if not self.take(_RANGE_DASH):
                parts.append(first)
                continue
            last = self.character(_CONTROL_IN_CLASS)
            if isinstance(first, int) and isinstance(last, int):
                parts.append(charset.span(first, last))
            else:  # the older grammar reads [\w-.] as three members
                parts += (first, ord("-"), last)
        chars = charset.union(map(_as_set, parts))
        return charset.complement(chars) if negated else chars

    def character(self, control: re.Pattern[str]) -> int | CharSet:
        """A code point, or the set of an escape such as `\\d`."""
        if not self.skip("\\"):
            return ord(self.next_character())
        if self.flags and (found := self.take(_PROPERTY)):
            chars = unicode.with_property(found[2])
            return chars if found[1] == "p" else charset.complement(chars)
        if (code := self.numeric_escape(control)) is not None:
            return code
        if self.source[self.at] == "c":  # with no control letter, the backslash is itself
            return ord("\\")
        letter = self.next_character()
        if letter in "dwsDWS":
            chars = _CLASS_ESCAPES[letter.lower()]
            return chars if letter.islower() else charset.complement(chars)
        return ord(_CHARACTER_ESCAPES.get(letter, letter))

    def numeric_escape(self, control: re.Pattern[str]) -> int | None:
        if found := self.take(_PAIR):
            return ord(bytes.fromhex(found[1] + found[2]).decode("utf-16-be"))
        if found := self.take(_HEX):
            return int(found[1] or found[2], 16)
        if found := self.take(_BRACED_HEX):  # regress reads this in both grammars
            return int(found[1], 16)
        if found := self.take(_OCTAL):
            return int(found[0], 8)
        if found := self.take(control):
            return ord(found[1]) % 32
        return None


def _count(digits: str) -> int:
    """No text is as long as twenty digits say, and `int` refuses thousands of them."""
    return int(digits.lstrip("0")[:20] or "0")


def _as_set(member: int | CharSet) -> CharSet:
    return charset.span(member, member) if isinstance(member, int) else member


def _anchor(source: str, word: CharSet, multiline: bool) -> Anchor:
    if source in "^$":
        inside = charset.complement(charset.LINE_ENDS) if multiline else charset.EVERYTHING
        return Anchor(source, Look(Chars(inside, ""), source == "^", negated=True), multiline)
    letter = Chars(word, r"\w")
    differ = source == r"\b"
    sides = (
        Series((Look(letter, True, absent), Look(letter, False, absent != differ)))
        for absent in (False, True)
    )
    return Anchor(source, Choice(tuple(sides)))
