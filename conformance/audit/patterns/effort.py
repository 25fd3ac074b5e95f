"""How many steps a backtracking engine can take on a text, counted without taking them."""

from collections import Counter
from collections.abc import Callable

from conformance.regex import charset
from conformance.regex.tree import Anchor, Capture, Chars, Choice, Look, Quantified, Series, Tree

Paths = Counter[int]  # how many lead to each position in the text


def steps_to_fail(tree: Tree, text: str, spend: Callable[[], None]) -> int | None:
    """The steps of a match from the start of the text; None if that can succeed."""
    walker = _StepCounter(text, spend)
    return None if walker.after(tree, Counter([0])) else walker.steps


class _StepCounter:
    def __init__(self, text: str, spend: Callable[[], None]) -> None:
        self._text = text
        self._spend = spend
        self._rounds: dict[tuple[Tree, int], tuple[Paths, int]] = {}  # with the steps of each
        self.steps = 0

    def after(self, tree: Tree, paths: Paths) -> Paths:
        match tree:
            case Chars(chars):
                self.steps += paths.total()
                inside = (at for at in paths if at < len(self._text))
                taken = (at for at in inside if charset.contains(chars, ord(self._text[at])))
                return Counter({at + 1: paths[at] for at in taken})
            case Series(items):
                for item in items:
                    paths = self.after(item, paths) if paths else paths
                return paths
            case Choice(branches):
                return sum((self.after(branch, paths) for branch in branches), Counter())
            case Capture(body) | Anchor(meaning=body):
                return self.after(body, paths)
            case Look(negated=negated):
                return Counter(
                    {at: n for at, n in paths.items() if self._sees(tree, at) != negated}
                )
            case Quantified():
                return self._repeated(tree, paths)
        return Counter()  # a backreference: counting too few steps accuses nobody

    def _sees(self, look: Look, at: int) -> bool:
        """A lookaround stops at its first match, so only the steps of a failure are sure."""
        before = self.steps
        if look.behind:
            seen = at in self.after(look.body, Counter(range(at + 1)))
        else:
            seen = bool(self.after(look.body, Counter([at])))
        if seen or look.behind:
            self.steps = before
        return seen

    def _repeated(self, repeat: Quantified, paths: Paths) -> Paths:
        ends: Paths = Counter()
        rounds = max(repeat.least - len(self._text) - 1, 0)  # so many must match nothing
        while paths:
            self._spend()
            optional = rounds >= repeat.least
            if optional and repeat.most is None:
                return self._without_end(repeat.body, paths)
            if optional:
                ends.update(paths)
            if rounds == repeat.most:
                break
            paths = self._round(repeat.body, paths, optional)
            rounds += 1
        return ends

    def _without_end(self, body: Tree, paths: Paths) -> Paths:
        """Each further round moves on, so one pass from left to right counts them all."""
        ends = paths.copy()
        for at in range(min(ends), len(self._text) + 1):
            if at in ends:
                ends.update(self._round(body, Counter({at: ends[at]}), optional=True))
        return ends

    def _round(self, body: Tree, paths: Paths, optional: bool) -> Paths:
        """An optional round that matches nothing is abandoned."""
        ends: Paths = Counter()
        for at, count in paths.items():
            if (body, at) not in self._rounds:
                before = self.steps
                self._rounds[body, at] = self.after(body, Counter([at])), self.steps - before
                self.steps = before
            reached, steps = self._rounds[body, at]
            self.steps += steps * count
            ends.update({end: n * count for end, n in reached.items() if end > at or not optional})
        return ends
