"""Interned terms, simplified as they are built so that a pattern has few distinct derivatives.

A *piece* matches a stretch of text. A *state* is the set of ways in which the whole text may go
on to its end. A lookahead is then just the intersection of two states.
"""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter
from typing import Final
from weakref import WeakValueDictionary

from conformance.regex import charset
from conformance.regex.charset import CharSet

UNBOUNDED = 1 << 70  # above any count that a pattern can state


class Kind:
    """Not an enum, whose members are several times slower to reach on Python 3.11."""

    # Pieces
    CHARS: Final = 1  # numbers: the set
    SERIES: Final = 2
    CHOICE: Final = 3
    REPEAT: Final = 4  # numbers: least, most
    AHEAD: Final = 5  # parts: a state
    BEHIND: Final = 6  # parts: a piece; numbers: whether it is negated
    # States
    END: Final = 7
    MARK: Final = 8  # where the body of a lookbehind ends
    THEN: Final = 9  # parts: a piece, a state
    OR: Final = 10
    AND: Final = 11
    NOT: Final = 12
    WITH_PAST: Final = 13  # parts: a state, its PAST
    PAST: Final = 14  # parts: by turns the body of a lookbehind, and the state that tracks it


class Term:
    __slots__ = (
        "__weakref__",
        "first_sets",
        "kind",
        "looks_behind",
        "marked",
        "may_be_empty",
        "moves",
        "numbers",
        "optional",
        "outline",
        "parts",
        "rank",
        "steps",
    )

    def __init__(self, kind: int, parts: tuple[Term, ...], numbers: tuple[int, ...]) -> None:
        self.kind = kind
        self.parts = parts
        self.numbers = numbers
        self.steps: dict[object, Term] = {}  # derivatives found so far
        self.moves: dict[Term, CharSet] | None = None
        # Made of integers alone, so the order of terms is the same in every process.
        self.rank: int = hash((kind, numbers, *map(by_rank, parts)))
        # The same for states that differ only in how often their repeats may go on.
        self.outline: int = self.rank
        if kind == Kind.THEN:
            self.outline = hash((_as_repeat(parts[0])[0].rank, parts[1].outline))
        self.marked: bool = kind == Kind.MARK
        self.looks_behind: bool = kind == Kind.BEHIND
        for part in () if kind == Kind.WITH_PAST else parts:
            self.marked |= part.marked
            self.looks_behind |= part.looks_behind
        # Of a piece: whether it matches no characters somewhere, and whether it does everywhere.
        self.may_be_empty: bool = kind in (Kind.AHEAD, Kind.BEHIND)
        self.optional: bool = False
        if kind in (Kind.SERIES, Kind.CHOICE, Kind.REPEAT):
            holds = any if kind == Kind.CHOICE else all
            skipped = kind == Kind.REPEAT and numbers[0] == 0
            self.may_be_empty = skipped or holds(part.may_be_empty for part in parts)
            self.optional = skipped or holds(part.optional for part in parts)
        self.first_sets: frozenset[Term] = self._first_sets()

    def _first_sets(self) -> frozenset[Term]:
        """The CHARS pieces that the next character can be tested against."""
        if self.kind == Kind.CHARS:
            return frozenset((self,))
        found: frozenset[Term] = frozenset()
        for part in self.parts:
            found = found | part.first_sets if found else part.first_sets
            if self.kind in (Kind.SERIES, Kind.THEN) and not part.may_be_empty:
                break
        return found


def _as_repeat(piece: Term) -> tuple[Term, tuple[int, ...]]:
    return (piece.parts[0], piece.numbers) if piece.kind == Kind.REPEAT else (piece, (1, 1))


_interned: WeakValueDictionary[object, Term] = WeakValueDictionary()
by_rank = attrgetter("rank")


def make(kind: int, parts: tuple[Term, ...] = (), numbers: tuple[int, ...] = ()) -> Term:
    key = (kind, parts, numbers)
    term = _interned.get(key)
    if term is None:
        term = _interned[key] = Term(kind, parts, numbers)
    return term


NOTHING = make(Kind.OR)
ANYTHING = make(Kind.AND)
END = make(Kind.END)
MARK = make(Kind.MARK)
EMPTY = make(Kind.SERIES)


def chars(members: CharSet) -> Term:
    return make(Kind.CHARS, (), members)


def repeat(body: Term, least: int, most: int) -> Term:
    if most == 0 or body is EMPTY:
        return EMPTY
    if least == most == 1:
        return body
    if body.kind == Kind.REPEAT:
        fewest, greatest = body.numbers
        if least == most or (least + 1) * fewest <= least * greatest + 1:  # no count is skipped
            return repeat(body.parts[0], least * fewest, min(most * greatest, UNBOUNDED))
    return make(Kind.REPEAT, (body,), (0 if body.optional else least, most))


ANY_CHARACTER = chars(charset.EVERYTHING)
ANY_STRETCH = repeat(ANY_CHARACTER, 0, UNBOUNDED)


def then(piece: Term, rest: Term) -> Term:
    if rest is NOTHING or (rest is ANYTHING and piece.optional):
        return rest
    if piece.kind == Kind.SERIES:
        for item in reversed(piece.parts):
            rest = then(item, rest)
        return rest
    if piece.kind == Kind.AHEAD:
        return both(piece.parts[0], rest)
    if piece.kind == Kind.REPEAT and rest.kind == Kind.THEN:
        body, (least, most) = _as_repeat(rest.parts[0])
        if body is piece.parts[0] and rest.parts[0].kind == Kind.REPEAT:
            most = min(most + piece.numbers[1], UNBOUNDED)
            return then(repeat(body, least + piece.numbers[0], most), rest.parts[1])
    if piece is ANY_STRETCH and rest is END:
        return ANYTHING
    if piece is ANY_CHARACTER and rest is ANYTHING:
        return negation(END)
    return make(Kind.THEN, (piece, rest))


def negation(state: Term) -> Term:
    if state.kind == Kind.NOT:
        return state.parts[0]
    if state is NOTHING or state is ANYTHING:
        return ANYTHING if state is NOTHING else NOTHING
    return make(Kind.NOT, (state,))


def any_of(states: Iterable[Term]) -> Term:
    members = _flattened(Kind.OR, states)
    if len(members) < 2 or ANYTHING in members:
        return ANYTHING if ANYTHING in members else next(iter(members), NOTHING)
    if len({member.outline for member in members}) < len(members):
        members = _merge_counts(_without_covered(members))
    return _joined(Kind.OR, members)


def both(left: Term, right: Term) -> Term:
    if left is ANYTHING or right is NOTHING:
        return right
    return left if right is ANYTHING or left is NOTHING else all_of((left, right))


def all_of(states: Iterable[Term]) -> Term:
    members = _flattened(Kind.AND, states)
    if NOTHING in members:
        return NOTHING
    for member in members:
        if member.kind == Kind.NOT and not members.isdisjoint(_flattened(Kind.OR, member.parts)):
            return NOTHING
    return _joined(Kind.AND, members)


def with_past(state: Term, past: Term) -> Term:
    return make(Kind.WITH_PAST, (state, past)) if state.looks_behind else state


def _flattened(kind: int, states: Iterable[Term]) -> set[Term]:
    members: set[Term] = set()
    for state in states:
        if state.kind == kind:
            members.update(state.parts)
        else:
            members.add(state)
    return members


def _joined(kind: int, members: set[Term]) -> Term:
    if len(members) == 1:
        return members.pop()
    return make(kind, tuple(sorted(members, key=by_rank)))


def _without_covered(members: set[Term]) -> set[Term]:
    """Nested counts reach one point in many ways. Those that have used up more add nothing."""
    kept: dict[tuple[int, int], list[Term]] = {}
    for member in members:
        # Those that still owe different counts seldom cover each other, and may be many.
        owed = _as_repeat(member.parts[0])[1][0] if member.kind == Kind.THEN else 0
        alike = kept.setdefault((member.outline, max(owed, 1)), [])
        if not any(_covers(other, member) for other in alike):
            alike[:] = [member, *(other for other in alike if not _covers(member, other))]
    return {member for alike in kept.values() for member in alike}


def _covers(wide: Term, narrow: Term) -> bool:
    while wide is not narrow and wide.kind == narrow.kind == Kind.THEN:
        body, (least, most) = _as_repeat(wide.parts[0])
        other, (other_least, other_most) = _as_repeat(narrow.parts[0])
        if body is not other or least > other_least or most < other_most:
            return False
        wide, narrow = wide.parts[1], narrow.parts[1]
    return wide is narrow


def _merge_counts(members: set[Term]) -> set[Term]:
    """`a{2,5}b|a{3,6}b` is `a{2,6}b`. Without this, a search holds a state for every count."""
    counted: dict[tuple[Term, Term], list[Term]] = {}
    for member in members:
        if member.kind == Kind.THEN and member.parts[0].kind == Kind.REPEAT:
            piece, rest = member.parts
            counted.setdefault((piece.parts[0], rest), []).append(member)
    for (body, rest), alike in counted.items():
        if len(alike) > 1:
            members.difference_update(alike)
            counts = charset.union(charset.span(*each.parts[0].numbers) for each in alike)
            members.update(then(repeat(body, *each), rest) for each in charset.ranges(counts))
    return members
