"""What is left of a state after one more character."""

from functools import lru_cache
from itertools import pairwise, product
from math import prod

from conformance.regex import charset, terms
from conformance.regex.charset import CharSet
from conformance.regex.terms import (
    ANYTHING,
    NOTHING,
    UNBOUNDED,
    Kind,
    Term,
    all_of,
    any_of,
    both,
)

_END_OF_TEXT = -1  # in no set; the derivative by it is ANYTHING or NOTHING
_NO_PAST = terms.make(Kind.PAST)
_MOST_ALTERNATIVES = 64


def accepts(state: Term) -> bool:
    """Whether the text may end here."""
    return step(state, _END_OF_TEXT) is ANYTHING


def step(state: Term, code: int, past: Term = _NO_PAST) -> Term:
    match state.kind:
        case Kind.THEN:
            key = (code, past) if state.looks_behind else code
            if (after := state.steps.get(key)) is None:
                after = state.steps[key] = _step_along(state, code, past)
            return after
        case Kind.OR:
            return any_of([step(part, code, past) for part in state.parts])
        case Kind.AND:
            return all_of([step(part, code, past) for part in state.parts])
        case Kind.NOT:
            return terms.negation(step(state.parts[0], code, past))
        case Kind.WITH_PAST:
            inner, past = state.parts
            tracked = list(past.parts)
            tracked[1::2] = [step(tracker, code, past) for tracker in tracked[1::2]]
            return terms.with_past(step(inner, code, past), terms.make(Kind.PAST, tuple(tracked)))
    return ANYTHING if state is terms.END and code == _END_OF_TEXT else NOTHING


def _step_along(state: Term, code: int, past: Term) -> Term:
    """The character goes to the first piece, or to a later one if those before it match nothing."""
    ways, condition = [], ANYTHING
    while state.kind == Kind.THEN:
        piece, state = state.parts
        ways.append(both(condition, _consume(piece, state, code, past)))
        condition = both(condition, _skip(piece, code, past))
        if condition is NOTHING:
            return any_of(ways)
    return any_of((*ways, both(condition, step(state, code, past))))


def _consume(piece: Term, rest: Term, code: int, past: Term) -> Term:
    """What is left if the character is the first that `piece` matches."""
    if piece.kind == Kind.CHARS:
        return rest if charset.contains(piece.numbers, code) else NOTHING
    if not any(charset.contains(first.numbers, code) for first in piece.first_sets):
        return NOTHING
    match piece.kind:
        case Kind.CHOICE:
            return any_of([_consume(branch, rest, code, past) for branch in piece.parts])
        case Kind.SERIES:
            after = NOTHING
            for item in reversed(piece.parts):
                if item.may_be_empty:
                    later = both(_skip(item, code, past), after)
                    after = any_of((_consume(item, rest, code, past), later))
                else:
                    after = _consume(item, rest, code, past)
                rest = terms.then(item, rest)
            return after
        case Kind.REPEAT:
            (body,), (least, most) = piece.parts, piece.numbers
            most = most if most == UNBOUNDED else most - 1

            def again(times: int) -> Term:
                return _consume(body, terms.then(terms.repeat(body, times, most), rest), code, past)

            after = again(max(least - 1, 0))
            if least > 1 and body.may_be_empty:  # empty rounds here can make up the count
                return any_of((after, both(_skip(body, code, past), again(0))))
            return after
    return NOTHING


def _skip(piece: Term, code: int, past: Term) -> Term:
    """What must hold after the character for `piece` to have matched nothing before it."""
    if piece.optional or not piece.may_be_empty:
        return ANYTHING if piece.optional else NOTHING
    if piece.kind == Kind.AHEAD:
        return step(piece.parts[0], code, past)
    if piece.kind == Kind.BEHIND:
        tracker = past.parts[2 * past.parts[::2].index(piece.parts[0]) + 1]
        found = _reaches_mark(tracker, code, past)
        return terms.negation(found) if piece.numbers[0] else found
    join = any_of if piece.kind == Kind.CHOICE else all_of
    return join([_skip(part, code, past) for part in piece.parts])


def _reaches_mark(tracker: Term, code: int, past: Term) -> Term:
    """What must hold after the character for the body of a lookbehind to end before it."""
    if not tracker.marked:
        return step(tracker, code, past)
    if tracker.kind == Kind.THEN:
        piece, rest = tracker.parts
        condition = _skip(piece, code, past)
        if condition is NOTHING:
            return NOTHING
        return both(condition, _reaches_mark(rest, code, past))
    join = any_of if tracker.kind == Kind.OR else all_of  # the mark itself has no parts
    return join([_reaches_mark(part, code, past) for part in tracker.parts])


def moves(state: Term) -> dict[Term, CharSet]:
    """The next states of a nondeterministic automaton, each with the characters that lead to it."""
    if state.moves is None:
        found: dict[Term, list[CharSet]] = {}
        for block in _blocks(state.first_sets):
            for target in _alternatives(step(state, block[0])):
                found.setdefault(target, []).append(block)
        state.moves = {target: _merged(tuple(blocks)) for target, blocks in found.items()}
    return state.moves


_merged = lru_cache(maxsize=4096)(charset.union)


@lru_cache(maxsize=4096)
def _blocks(sets: frozenset[Term]) -> list[CharSet]:
    """All characters but the surrogates, in blocks that none of the sets tells apart."""
    toggles = dict.fromkeys(charset.SCALARS, 1)
    for index, each in enumerate(sets, 1):
        for boundary in each.numbers:
            toggles[boundary] = toggles.get(boundary, 0) | 1 << index
    blocks: dict[int, list[int]] = {}
    inside = 0
    for start, stop in pairwise(sorted(toggles)):
        inside ^= toggles[start]
        if inside & 1:
            blocks.setdefault(inside, []).extend((start, stop))
    return [tuple(block) for block in blocks.values()]


def _alternatives(state: Term) -> list[Term]:
    """States whose union is this one. Keeping them apart avoids the blow-up of subsets."""
    if state.kind == Kind.OR:
        return [each for part in state.parts for each in _alternatives(part)]
    if state.kind == Kind.WITH_PAST:
        return [terms.with_past(each, state.parts[1]) for each in _alternatives(state.parts[0])]
    if state.kind == Kind.AND:
        factors = [_alternatives(part) for part in state.parts]
        if 1 < prod(map(len, factors)) <= _MOST_ALTERNATIVES:
            return [each for each in map(all_of, product(*factors)) if each is not NOTHING]
    return [state]
