"""The changes to one node of a pattern that show a mistake at that node."""

import string
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from conformance import limits
from conformance.case import Mistake
from conformance.generate.strings import mistakes
from conformance.generate.strings.place import stretched
from conformance.regex import charset
from conformance.regex.charset import CharSet
from conformance.regex.syntax import parse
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
    children,
    is_edge,
    shortest,
    starts_anchored,
)

_SMALL_CLASS = 128
_MOST_RANGES = 10
_MANY_CHARACTERS, _MANY_ROUNDS = 260, 12
_LINE_BREAKS = "\n\r\u2028"
_FOREIGN = "\u0663\xe9\xc9\xa0\ufeff\U0001f600"
_SEPARATORS = "_-.:/, "
_JUNK = Quantified(Chars(charset.EVERYTHING, ""), 1, None)
_NOTHING = Series(())


class StringEdit(Struct, frozen=True):
    kind: str
    mistake: Mistake
    shown: Tree  # what stands in the node's place, once
    matches: bool  # whether the pattern should still match
    texts: tuple[str, ...] = ()  # strings for `shown` that are worth trying before a search
    narrowed: Tree | None = None  # a faulty node that the probe must be refused by
    essential: bool = True  # the others are left out of a huge pattern first, and never searched


def edits(node: Tree, matched: str) -> Iterator[StringEdit]:
    """`matched` is what the node matches in some valid string."""
    match node:
        case Chars(chars) if charset.size(chars) == 1:
            yield from _literal(chr(chars[0]))
        case Chars():
            yield from _members(node)
            yield from _strangers(node.chars, matched)
        case Quantified():
            yield from _counts(node, matched)
        case Choice(branches):
            for index, branch in enumerate(branches):
                others = Choice(branches[:index] + branches[index + 1 :])
                kind, text = f"branch-{index + 1}", plain_text(branch)
                yield StringEdit(kind, mistakes.ALTERNATIVE, branch, True, (text,), others)
        case Look(negated=negated):
            yield StringEdit(
                "broken-look", mistakes.LOOKAROUND, replace(node, negated=not negated), False
            )
        case Anchor():
            yield from _anchor(node)
        case Backreference():
            texts = tuple(matched[:-1] + each for each in "ab01AB\"'")
            yield StringEdit("other-text", mistakes.BACKREFERENCE, _JUNK, False, texts)


def surroundings(branch: Tree, matched: str) -> Iterator[StringEdit]:
    """Text beside a top-level branch, on each side where nothing anchors it."""
    mistake = mistakes.UNANCHORED
    if not starts_anchored(branch):
        anchored = Series((parse("^").tree, branch))
        yield StringEdit("text-before", mistake, branch, True, ("~" + matched,), anchored)
    if not any(is_edge(last, "$") for last in children(branch)[-1:]):
        anchored = Series((branch, parse("$").tree))
        yield StringEdit("text-after", mistake, branch, True, (matched + "~",), anchored)


def plain_text(tree: Tree) -> str:
    """A short string that the tree matches, if its assertions allow."""
    match tree:
        case Chars(chars):
            return charset.plainest(chars) or ""
        case Series(items):
            return "".join(map(plain_text, items))
        case Choice(branches):
            return plain_text(min(branches, key=shortest))
        case Quantified(body, least) if shortest(tree) <= limits.current().max_document_size:
            return unit * least if (unit := plain_text(body)) else ""
        case Capture(body):
            return plain_text(body)
    return ""


def _one_of(characters: str) -> Chars:
    return Chars(charset.of(characters), "")


def _name(character: str) -> str:
    return f"u{ord(character):04x}"


def _literal(character: str) -> Iterator[StringEdit]:
    others = Chars(charset.minus(charset.of(charset.PRINTABLE), charset.of(character)), "")
    yield StringEdit("replaced", mistakes.LITERAL, others, False, ("x", "0", "~"))
    yield StringEdit("dropped", mistakes.LITERAL, _NOTHING, False, ("",))
    for other in _SEPARATORS.replace(character, "") if character in _SEPARATORS else "":
        kind, shown = f"as-{_name(other)}", _one_of(other)
        yield StringEdit(kind, mistakes.LITERAL, shown, False, (other,), essential=False)
    if not character.isalnum():
        twice = Quantified(_one_of(character), 2, 2)
        yield StringEdit(
            "doubled", mistakes.LITERAL, twice, False, (character * 2,), essential=False
        )
    elif len(swapped := character.swapcase()) == 1 and swapped != character:
        shown = _one_of(swapped)
        yield StringEdit("case", mistakes.LETTER_CASE, shown, False, (swapped,))


def _members(node: Chars) -> Iterator[StringEdit]:
    chars = node.chars
    # The far ends of Unicode are noncharacters, which I-JSON lets a reader refuse.
    edges = filter(str.isprintable, charset.edges(chars, _MOST_RANGES))
    if charset.size(chars) <= _SMALL_CLASS:
        wanted = [*edges, *node.source, *string.punctuation, *string.whitespace, *_FOREIGN]
    else:
        wanted = [*edges, *"a0A -_./\t", *_LINE_BREAKS, *_FOREIGN]
    for each in charset.among(chars, dict.fromkeys(wanted)):
        without = Chars(charset.minus(chars, charset.of(each)), "")
        yield StringEdit(
            f"with-{_name(each)}", _blamed(each), _one_of(each), True, (each,), without
        )


def _strangers(chars: CharSet, matched: str) -> Iterator[StringEdit]:
    outside = charset.complement(chars)
    inside = charset.among(chars, charset.PRINTABLE)
    neighbours = "".join(filter(str.isprintable, charset.edges(outside, _MOST_RANGES + 1)))
    swapped = charset.among(outside, inside.swapcase())[:1]
    if len(inside) == 2 and inside == inside[::-1].swapcase():  # [Aa] is a letter in any case
        essential, extra = neighbours[-1:], ""
    elif charset.size(chars) > _SMALL_CLASS:
        essential, extra = neighbours + "a0A -\t" + _LINE_BREAKS + _FOREIGN, ""
    else:
        essential = neighbours + swapped + " @/" + _foreign_twins(inside, matched)
        extra = "a0A_-." if inside.isalnum() else "a0A\n" + string.punctuation
    for each in charset.among(outside, dict.fromkeys(essential + extra)):
        mistake = mistakes.LETTER_CASE if each == swapped else _blamed(each)
        shown = _one_of(each)
        yield StringEdit(
            f"with-{_name(each)}", mistake, shown, False, (each,), None, each in essential
        )
    yield StringEdit("dropped", mistakes.REPEAT, _NOTHING, False, ("",), essential=False)


def _foreign_twins(inside: str, matched: str) -> str:
    """What a Unicode-aware `\\d`, `\\w` or `\\s` would add. A digit keeps its value."""
    digit = matched if matched in string.digits and matched else "3"
    twins = {str.isdigit: chr(0x660 + int(digit)), str.islower: "\xe9", str.isupper: "\xc9"}
    twins[str.isspace] = "\x85"
    long_s = "\u017f" * ("s" in inside and "S" in inside)  # an s, to a case-insensitive flag
    return "".join(twin for test, twin in twins.items() if any(map(test, inside))) + long_s


def _blamed(character: str) -> Mistake:
    if character in _LINE_BREAKS:
        return mistakes.LINE_BREAK
    return mistakes.CHARACTER_CLASS if character.isascii() else mistakes.UNICODE_CLASS


def _counts(node: Quantified, matched: str) -> Iterator[StringEdit]:
    body, least, most = node.body, node.least, node.most
    is_run = isinstance(body, Chars)
    unit = plain_text(body)
    many = least + (_MANY_CHARACTERS if is_run else _MANY_ROUNDS)
    upper = (least + 2, many) if most is None else (most - 1, most, most + 1)
    for count in dict.fromkeys((least - 1, least, least + 1, *upper)):
        if not 0 <= count * max(len(unit), 1) <= limits.current().max_document_size:
            continue
        allowed = least <= count and (most is None or count <= most)
        narrowed = None
        if count == least != most:
            narrowed = Quantified(body, least + 1, most)
        elif least < count and allowed:
            narrowed = Quantified(body, least, count - 1)
        texts: tuple[str, ...] = (unit * count,)
        if is_run and matched:
            texts = (stretched(matched, count, len(matched) - 1), *texts)
        shown = Quantified(body, count, count)
        essential = most is not None or count != many
        yield StringEdit(
            f"times-{count}", mistakes.REPEAT, shown, allowed, texts, narrowed, essential
        )


def _anchor(node: Anchor) -> Iterator[StringEdit]:
    newline = _one_of("\n")
    if node.source == "^":
        yield StringEdit(
            "text-before", mistakes.START_ANCHOR, Series((node, _JUNK)), False, ("x", "~")
        )
        line = Series((node, _JUNK, newline))
        yield StringEdit("line-before", mistakes.MULTILINE, line, False, ("x\n", "~\n"))
    elif node.source == "$":
        yield StringEdit(
            "newline", mistakes.TRAILING_NEWLINE, Series((newline, node)), False, ("\n",)
        )
        yield StringEdit(
            "text-after", mistakes.END_ANCHOR, Series((_JUNK, node)), False, ("x", "~")
        )
        line = Series((newline, _JUNK, node))
        yield StringEdit("line-after", mistakes.MULTILINE, line, False, ("\nx", "\n~"))
    else:
        opposite = parse(node.source.swapcase()).tree
        yield StringEdit("broken-boundary", mistakes.LOOKAROUND, opposite, False)
