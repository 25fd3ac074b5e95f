"""ECMA-262's own algorithm, never trying a thing twice.

Slow, but it follows backreferences, needs no set-up, and can tell which node matched where.
"""

from functools import lru_cache

from msgspec import Struct

from conformance import limits
from conformance.regex import charset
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
    starts_anchored,
    walk,
)

_TRIES_PER_STATE = 20  # of the limit on states


class _Close(Struct, frozen=True):
    group: Capture
    opened_at: int


class _Round(Struct, frozen=True):
    repeat: Quantified
    done: int
    barred_at: int | None  # an optional round must not end where it began


_Captures = frozenset[tuple[Capture, str]]
_Agenda = tuple["Tree | _Close | _Round", "_Agenda"] | None
_Thread = tuple[_Agenda, int, _Captures]
_Trail = tuple[_Thread, "_Trail"] | None  # the latest thread first


def search(tree: Tree, text: str) -> bool:
    """Raises LimitError rather than take too long."""
    return _finds(tree, text, limits.current())


@lru_cache(maxsize=256)  # the solver, the sweep and the oracle each ask about the same text
def _finds(tree: Tree, text: str, _limits: limits.Limits) -> bool:
    return _search(tree, text) is not None


def locate(tree: Tree, text: str) -> dict[Tree, list[slice]]:
    """What each node outside lookarounds matched, in the first match. Empty if there is none."""
    path = []
    trail = _search(tree, text)
    while trail:
        thread, trail = trail
        path.append(thread)
    found: dict[Tree, list[slice]] = {}
    unfinished: list[tuple[Tree, int, _Agenda]] = []
    for agenda, at, _ in reversed(path):
        while unfinished and unfinished[-1][2] is agenda:
            node, start, _ = unfinished.pop()
            found.setdefault(node, []).append(slice(start, at))
        if agenda and not isinstance(agenda[0], _Close | _Round):
            unfinished.append((agenda[0], at, agenda[1]))
    return found


def _search(tree: Tree, text: str) -> _Trail:
    starts = range(0 if starts_anchored(tree) else len(text), -1, -1)
    threads: list[_Thread] = [((tree, None), at, frozenset()) for at in starts]
    return _Backtracker(tree, text).first_match(threads, backwards=False)


class _Backtracker:
    def __init__(self, tree: Tree, text: str) -> None:
        self.text = text
        self.references = [node for node in walk(tree) if isinstance(node, Backreference)]
        self.tries_left = _TRIES_PER_STATE * limits.current().max_automaton_states

    def first_match(self, starts: list[_Thread], backwards: bool) -> _Trail:
        tried: set[_Thread] = set()
        pending: list[tuple[_Thread, _Trail]] = [(thread, None) for thread in starts]
        while pending:
            trail = pending.pop()
            thread = agenda, at, captures = trail[0]
            if agenda is None:
                return trail
            self.tries_left -= 1
            if self.tries_left < 0:
                raise limits.exceeded("max_automaton_states", "matching a backreference")
            if isinstance(agenda[0], Choice | _Round):
                if thread in tried:
                    continue
                tried.add(thread)
            ways = self.advance(*agenda, at, captures, backwards)
            pending += [(way, trail) for way in reversed(ways)]
        return None

    def advance(
        self,
        task: Tree | _Close | _Round,
        rest: _Agenda,
        at: int,
        captures: _Captures,
        backwards: bool,
    ) -> list[_Thread]:
        """The ways to go on, the preferred one first."""
        match task:
            case Chars(chars):
                found, end = self.read(at, 1, backwards)
                fits = found and charset.contains(chars, ord(found))
                return [(rest, end, captures)] if fits else []
            case Series(items):
                for item in items if backwards else reversed(items):
                    rest = (item, rest)
            case Choice(branches):
                return [((branch, rest), at, captures) for branch in branches]
            case Anchor(_, meaning):
                rest = (meaning, rest)
            case Capture(body):
                wanted = any(reference.names(task) for reference in self.references)
                rest = (body, (_Close(task, at), rest) if wanted else rest)
            case _Close(group, opened_at):
                captures |= {(group, self.text[min(at, opened_at) : max(at, opened_at)])}
            case Quantified():
                rest = (_Round(task, 0, None), rest)
            case _Round():
                return _go_round(task, rest, at, captures)
            case Look(body, behind, negated):
                inner = self.first_match([((body, None), at, captures)], behind)
                if (inner is None) != negated:
                    return []
                captures = inner[0][2] if inner else captures
            case Backreference(_, any_case):
                held = next((text for group, text in captures if task.names(group)), "")
                found, at = self.read(at, len(held), backwards)
                if found != held and not (any_case and found.lower() == held.lower()):
                    return []
        return [(rest, at, captures)]

    def read(self, at: int, length: int, backwards: bool) -> tuple[str, int]:
        if backwards:
            return self.text[max(at - length, 0) : at], at - length
        return self.text[at : at + length], at + length


@lru_cache(maxsize=1024)
def _parts(tree: Tree) -> frozenset[Tree]:
    return frozenset(walk(tree))


def _go_round(task: _Round, rest: _Agenda, at: int, captures: _Captures) -> list[_Thread]:
    repeat, done = task.repeat, task.done
    if at == task.barred_at:
        return []
    leave = (rest, at, captures)
    if done == repeat.most:
        return [leave]
    optional = done >= repeat.least
    counted = done if optional and repeat.most is None else done + 1
    following = _Round(repeat, counted, at if optional else None)
    inside = _parts(repeat.body) if captures else ()
    kept = frozenset(capture for capture in captures if capture[0] not in inside)
    again = ((repeat.body, (following, rest)), at, kept)
    if not optional:
        return [again]
    return [leave, again] if repeat.lazy else [again, leave]
