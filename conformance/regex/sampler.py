"""Random strings of an automaton.

Walking an automaton is slow in Python, so a walk is made once and kept as a shape: the character
classes in order. Each sample picks a length, one of its shapes and a palette, and fills it in.
"""

import random
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import groupby, islice

from conformance import limits
from conformance.choices import Choices
from conformance.regex import charset
from conformance.regex.automaton import Automaton
from conformance.regex.charset import CharSet
from conformance.regex.derivatives import moves

Shape = list[tuple[tuple[str, ...], slice]]  # runs: an alphabet for each palette, and where it goes

_SHORT_LENGTHS = 20
_USUAL_REACH = 160  # past the least length, where nothing bounds it
_FURTHEST_BOUND = 5_000
_AFFORDABLE_STATES = 2_200
_MOST_DRAWS = 251  # a longer string repeats itself
_PALETTES = (0, 0, 1, 1, 1, 2, 2, 3)
_FOREIGN = (
    "\xe9\xdf\xc5\xf1\u0130\u0131\u03a9\u03c2\u0416\u044f\u05d0\u0639\u0663\u0967\u4e2d\u6587\ud55c"
    "\u20ac\u2014\u201c\u0301\xa0\u200b\u2028\ufb01\uff21\U0001d400\U0001f600\U00020000\t\n"
)


def sampler(strings: Automaton, least: int, most: int | None) -> Callable[[Choices], str] | None:
    """None if there is no string within the bounds."""
    lengths = _lengths(strings, least, most)
    if not lengths:
        return None
    routes = lru_cache(maxsize=None)(strings.route)

    @cache
    def shape(length: int, variant: int) -> Shape:
        stream = random.Random(length << 8 | variant)
        loyalty = stream.choice((0, 0.5, 0.8, 0.95))  # how often a run of one class goes on
        state = strings.start
        classes: list[CharSet] = []
        for viable in routes(length):
            options = [move for move in moves(state).items() if move[0] in viable]
            if len(options) > 1 and stream.random() < loyalty:
                options.sort(key=lambda move: -charset.size(move[1]))
                del options[1:]
            state, chars = stream.choice(options) if len(options) > 1 else options[0]
            classes.append(chars)
        runs, start = [], 0
        for chars, run in groupby(classes):
            runs.append((_alphabets(chars), slice(start, start := start + len(list(run)))))
        return runs

    variants = {each: max(2, min(128, 512 * 20 // len(lengths) // (each + 1))) for each in lengths}

    def sample(choices: Choices) -> str:
        length = lengths[choices.below(len(lengths))]
        variant, palette = divmod(choices.below(variants[length] * len(_PALETTES)), len(_PALETTES))
        palette = _PALETTES[palette]
        drawn = choices.octets(min(length, _MOST_DRAWS)).decode("latin-1")
        drawn *= length // _MOST_DRAWS + 1
        runs = shape(length, variant)
        return "".join([drawn[run].translate(tables[palette]) for tables, run in runs])

    return sample


def _lengths(strings: Automaton, least: int, most: int | None) -> list[int]:
    """The lengths to pick from, in order: mostly short ones, some longer, and both bounds."""
    first = next(strings.lengths(least, most), None)
    if first is None:
        return []
    furthest = max(first, min(first + _FURTHEST_BOUND, limits.current().max_document_size))
    bound = furthest if most is None else min(most, furthest)
    reach = max(first, strings.depth_within(_AFFORDABLE_STATES, bound))
    if reach != most and strings.goes_past(reach):
        reach = min(reach, first + _USUAL_REACH)  # no bound is near enough to meet
    usual = list(strings.lengths(first, min(reach, first + _USUAL_REACH)))
    longer = usual[_SHORT_LENGTHS:]
    picked = [*islice(usual, _SHORT_LENGTHS), *longer[:: len(longer) // 6 + 1]]
    last = strings.greatest_length(reach) or first
    return sorted([*picked, *picked[1:_SHORT_LENGTHS], first, last])


@lru_cache(maxsize=4096)
def _alphabets(chars: CharSet) -> tuple[str, ...]:
    """Letters and digits; printable ASCII; that and other scripts; the edges of the class."""
    edges = charset.edges(chars, 12)
    printable = charset.among(chars, charset.PRINTABLE)
    ordinary = printable or "".join(islice(charset.plainest_first(chars), 64))
    plain = charset.among(chars, charset.ALPHANUMERIC) or ordinary
    foreign = charset.among(chars, _FOREIGN)
    alphabets = plain, ordinary, ordinary + foreign * 2, edges + foreign
    return tuple(each * (256 // len(each) + 1) for each in alphabets)  # one for each octet
