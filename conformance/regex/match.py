"""Whether a pattern is found in a text, as ECMA-262 has it, in time that cannot explode.

regress answers where its backtracking is sure to be short, and the automaton everywhere else.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache
from math import inf, prod

from conformance import limits
from conformance.regex import backtrack, charset
from conformance.regex.derivatives import accepts, step
from conformance.regex.syntax import parse
from conformance.regex.terms import ANYTHING, NOTHING, Term
from conformance.regex.translate import translate
from conformance.regex.tree import (
    Backreference,
    Capture,
    Chars,
    Choice,
    Look,
    Quantified,
    Series,
    Tree,
    shortest,
    starts_anchored,
    walk,
)

_MOST_PATHS = 200_000
_TRIED_LENGTHS = (1 << 30, 4096, 256, 64, 32, 16, 8)
_MOST_KEPT_STATES = 5_000
_WORK_PER_STATE = 40  # of the limit on states


def check_pattern(pattern: str) -> None:
    """Raises InputError unless this is an ECMA-262 regular expression."""
    parse(pattern)


@lru_cache(maxsize=4096)
def matcher(pattern: str) -> Callable[[str], bool]:
    parsed = parse(pattern)
    find = parsed.engine.find
    safe_length = _safe_length(parsed.tree)
    scan = Scanner(parsed.tree).finds

    def matches(text: str) -> bool:
        if len(text) > safe_length:
            return scan(text)
        try:
            return find(text) is not None
        except UnicodeEncodeError:  # a lone surrogate
            return scan(text)

    return matches


class Scanner:
    """A deterministic automaton, built as the texts call for its states."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._has_references = any(isinstance(node, Backreference) for node in walk(tree))
        self._rows: dict[Term, dict[str, Term]] = {}

    @cached_property
    def _start(self) -> Term:
        return translate(self._tree)

    def finds(self, text: str) -> bool:
        state, rows = self._start, self._rows
        work_left = _WORK_PER_STATE * limits.current().max_automaton_states
        for character in text:
            try:
                state = rows[state][character]
            except KeyError:
                if state is NOTHING or state is ANYTHING:
                    break
                work_left -= len(state.parts)
                if work_left < 0:
                    raise limits.exceeded("max_automaton_states", "matching a pattern") from None
                if len(rows) > _MOST_KEPT_STATES:
                    rows.clear()
                row = rows.setdefault(state, {})
                state = row[character] = step(state, ord(character))
        return accepts(state) and (not self._has_references or backtrack.search(self._tree, text))


def _safe_length(tree: Tree) -> int:
    """A length of text up to which backtracking has few paths to try."""
    if any(map(_misread_by_regress, walk(tree))):
        return -1
    for length in _TRIED_LENGTHS:
        starts = 1 if starts_anchored(tree) else length + 1
        if starts * _paths(tree, length) <= _MOST_PATHS:
            return length
    return -1


def _misread_by_regress(node: Tree) -> bool:
    """An escaped lone surrogate, and a group that refers to itself."""
    if isinstance(node, Capture):
        return any(isinstance(inner, Backreference) and inner.names(node) for inner in walk(node))
    return isinstance(node, Chars) and charset.plainest(node.chars) is None


def _paths(tree: Tree, length: int) -> float:
    """At most how many ways there are to try the tree at one place in a text of this length."""
    match tree:
        case Series(items):
            return prod(_paths(item, length) for item in items)
        case Choice(branches):
            return sum(_paths(branch, length) for branch in branches)
        case Capture(body) | Look(body):
            return _paths(body, length)
        case Quantified(body, least, most):
            size = shortest(body)
            if size == 0:
                return inf
            rounds = length // size + 1 if most is None else min(most, length // size + 1)
            counts = max(rounds - least, 0) + 1.0
            each = _paths(body, length)
            if each > 1 and (rounds > 20 or each > _MOST_PATHS):
                return inf
            return counts * each**rounds
    return 1.0
