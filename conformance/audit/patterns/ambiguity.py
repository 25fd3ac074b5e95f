"""Loops that can match one text in two ways.

A backtracking engine tries both ways for each repetition of that text, which is what makes it
exponential. The automaton has a state for each character set of the loop's body, and counts the
ways from one to the next, so that the inner and the outer loop of `(a+)+` stay apart.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import reduce

from msgspec import Struct, field

from conformance import limits
from conformance.regex import charset
from conformance.regex.charset import CharSet
from conformance.regex.tree import (
    Anchor,
    Backreference,
    Capture,
    Chars,
    Choice,
    Quantified,
    Series,
    Tree,
    children,
    walk,
)

_MANY = 16  # rounds from which a counted repeat is as bad as a loop
_FEW, _MOST_COPIES = 4, 64
_START = -1


def loops(tree: Tree) -> Iterator[Quantified]:
    """The repeats with many rounds, of more than one character."""
    repeats = (node for node in walk(tree) if isinstance(node, Quantified))
    for repeat in repeats:
        if not isinstance(repeat.body, Chars) and (repeat.most is None or repeat.most >= _MANY):
            yield repeat


def ambiguous_text(loop: Quantified, spend: Callable[[], None]) -> str | None:
    """A shortest text that rounds of the loop match in two ways. Lookarounds count as passed."""
    automaton = _PositionAutomaton()
    body = automaton.looped(automaton.part(loop.body))
    follow = {**automaton.follow, _START: body.first}
    texts = {(_START, _START, False): ""}
    queue = deque(texts)
    while queue:
        spend()
        left, right, parted = state = queue.popleft()
        if body.last[left] and body.last[right] and (parted or body.last[left] > 1):
            return texts[state]
        for one, ways in follow[left].items():
            for other in follow[right]:
                reached = (min(one, other), max(one, other), parted or one != other or ways > 1)
                if reached not in texts and (character := automaton.shared(one, other)):
                    texts[reached] = texts[state] + character
                    queue.append(reached)
    return None


def lead_in(tree: Tree, loop: Quantified) -> str:
    """A short text that takes a match as far as the loop."""
    text = ""
    while tree is not loop:
        parts = children(tree)
        index = next(at for at, part in enumerate(parts) if loop in walk(part))
        if isinstance(tree, Series):
            text += "".join(map(_short_match, parts[:index]))
        tree = parts[index]
    return text


def _short_match(tree: Tree) -> str:
    match tree:
        case Chars(chars):
            return charset.plainest(chars) or ""
        case Series(items):
            return "".join(map(_short_match, items))
        case Choice(branches):
            return min(map(_short_match, branches), key=len)
        case Capture(body):
            return _short_match(body)
        case Quantified(body, least):
            text = _short_match(body)
            if len(text) * least > limits.current().max_document_size:
                raise limits.exceeded("max_document_size", "a text that reaches a loop")
            return text * least if text else ""
    return ""


class _Part(Struct, frozen=True):
    """In how many ways a subtree matches nothing, starts at each state, and ends at each."""

    empty: int = 1
    first: Counter[int] = field(default_factory=Counter)
    last: Counter[int] = field(default_factory=Counter)


def _times(ways: Counter[int], factor: int) -> Counter[int]:
    return Counter({state: min(count * factor, 2) for state, count in ways.items() if factor})


class _PositionAutomaton:
    def __init__(self) -> None:
        self.follow: dict[int, Counter[int]] = {}
        self._sets: list[CharSet] = []
        self._shared: dict[tuple[CharSet, CharSet], str | None] = {}
        self._work_left = limits.current().max_automaton_states

    def shared(self, one: int, other: int) -> str | None:
        """A character that leads to both states."""
        sets = self._sets[one], self._sets[other]
        if sets not in self._shared:
            self._shared[sets] = charset.plainest(charset.intersection(*sets))
        return self._shared[sets]

    def part(self, tree: Tree) -> _Part:
        self._spend(1)
        match tree:
            case Chars(chars):
                state = len(self._sets)
                self._sets.append(chars)
                self.follow[state] = Counter()
                return _Part(0, Counter([state]), Counter([state]))
            case Series(items):
                return reduce(self._joined, map(self.part, items), _Part())
            case Choice(branches):
                return reduce(_either, map(self.part, branches))
            case Capture(body):
                return self.part(body)
            case Quantified():
                return self._repeated(tree)
            case Backreference() | Anchor(source="^" | "$", multiline=False):
                return _Part(0)  # it cannot be passed again and again
        return _Part()

    def looped(self, part: _Part) -> _Part:
        self._link(part, part)
        return part

    def _repeated(self, repeat: Quantified) -> _Part:
        least = min(repeat.least, _MOST_COPIES)
        rest = _Part()
        if repeat.most is None or repeat.most - least > _FEW:
            rest = self.looped(self.part(repeat.body))
            rest, least = (rest, least - 1) if least else (_optional(rest), 0)
        else:
            for _ in range(repeat.most - least):
                rest = _optional(self._joined(self.part(repeat.body), rest))
        return reduce(self._joined, (*(self.part(repeat.body) for _ in range(least)), rest))

    def _joined(self, left: _Part, right: _Part) -> _Part:
        self._link(left, right)
        first = left.first + _times(right.first, left.empty)
        last = right.last + _times(left.last, right.empty)
        return _Part(min(left.empty * right.empty, 2), first, last)

    def _link(self, left: _Part, right: _Part) -> None:
        self._spend(len(left.last) * len(right.first) // 10)
        for state, ways in left.last.items():
            self.follow[state].update(_times(right.first, ways))

    def _spend(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise limits.exceeded("max_automaton_states", "a pattern")


def _either(left: _Part, right: _Part) -> _Part:
    return _Part(left.empty + right.empty, left.first + right.first, left.last + right.last)


def _optional(part: _Part) -> _Part:
    """An optional round may not match nothing, so there is one way to skip it."""
    return _Part(1, part.first, part.last)
