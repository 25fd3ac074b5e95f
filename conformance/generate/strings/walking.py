"""Probes from walking a pattern: each edit of each node, made inside a whole string.

An edit is first spliced into a valid string that passes through its node. Only where that does
not tell the pattern from its faulty twin, or breaks another constraint, are automata searched.
"""

import dataclasses
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

from msgspec.structs import replace

from conformance import limits
from conformance.errors import LimitError
from conformance.generate.strings import mistakes
from conformance.generate.strings.edits import StringEdit, edits, plain_text, surroundings
from conformance.generate.strings.place import StringPlace, StringProbe
from conformance.regex import backtrack
from conformance.regex.language import Language
from conformance.regex.match import matcher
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
    walk,
)

_MOST_NODES = 600
_MOST_EDITS = 700  # past this, only the essential ones are made
_SEARCH_BUDGET = 20_000  # searches, times the nodes of the pattern
_TRACE_BUDGET = 200_000  # the same for strings traced through the pattern
_MOST_SEARCHES = 300
_MOST_FAILURES = 6  # searches and checks that ran past their limit
_STATES_IN_A_SEARCH = 1_500
_LONGEST_TRACED = 600
_MOST_OVERWRITTEN = 24

_T = TypeVar("_T")
_Host = tuple[str, list[slice]]  # a valid string, and where a node matched in it


def pattern_probes(place: StringPlace, index: int, sample: str) -> list[StringProbe]:
    """The probes of the pattern at this index of the place's."""
    states = min(_STATES_IN_A_SEARCH, limits.current().max_automaton_states)
    with limits.applied(dataclasses.replace(limits.current(), max_automaton_states=states)):
        return list(_walked(place, index, sample))


def _walked(place: StringPlace, index: int, sample: str) -> Iterator[StringProbe]:
    walker = _Walker(place, index, sample)
    numbers = {node: number for number, node in enumerate(walker.nodes)}
    inner = _spread([node for node in walker.nodes if not isinstance(node, Anchor)], _MOST_NODES)
    planned: list[tuple[Tree, StringEdit]] = [
        (node, edit) for node in inner for edit in walker.plan(node)
    ]
    if len(planned) > _MOST_EDITS:
        planned = _spread([step for step in planned if step[1].essential], 2 * _MOST_EDITS)
    anchors = _spread([node for node in walker.nodes if isinstance(node, Anchor)], _MOST_NODES)
    planned[:0] = [(node, edit) for node in anchors for edit in walker.plan(node)]
    prefix = f"pattern{index + 1}" if index else "pattern"
    # What single characters show is the least missed if the searches run out.
    for node, edit in sorted(planned, key=lambda step: isinstance(step[0], Chars)):
        if walker.failures_left < -_MOST_FAILURES:  # even matching is past the limit
            return
        if (text := walker.realise(node, edit)) is not None:
            mistake = mistakes.LOOKAROUND if walker.looks_around(node) else edit.mistake
            yield StringProbe(f"{prefix}-{numbers[node]}-{edit.kind}", text, mistake)


def _spread(items: list[_T], most: int) -> list[_T]:
    """No more than `most` of the items, evenly spaced."""
    count = min(most, len(items))
    return [items[index * len(items) // count] for index in range(count)]


class _Walker:
    def __init__(self, place: StringPlace, index: int, sample: str) -> None:
        self.place = place
        self.sample = sample
        self.pattern = place.patterns[index]
        self.others = place.without_pattern(index)
        self.tree = parse(self.pattern).tree
        self.nodes = list(walk(self.tree))
        self.parents = {child: node for node in self.nodes for child in children(node)}
        self.branches = self.tree.branches if isinstance(self.tree, Choice) else (self.tree,)
        self.context_matters = any(map(_depends_on_context, self.nodes))
        self.searches_left = min(_MOST_SEARCHES, _SEARCH_BUDGET // len(self.nodes))
        self.traces_left = _TRACE_BUDGET // len(self.nodes) + 1
        self.failures_left = _MOST_FAILURES
        self.hosts: dict[Tree, _Host] = {}
        self.trace(sample)

    def ancestors(self, node: Tree) -> Iterator[tuple[Tree, Tree]]:
        """Each ancestor, nearest first, with its child on the way down."""
        while node in self.parents:
            yield self.parents[node], node
            node = self.parents[node]

    def looks_around(self, node: Tree) -> list[Look]:
        return [parent for parent, _ in self.ancestors(node) if isinstance(parent, Look)]

    def trace(self, text: str) -> None:
        if len(text) > _LONGEST_TRACED or self.traces_left <= 0:
            return
        self.traces_left -= 1
        with suppress(LimitError):
            for node, spans in backtrack.locate(self.tree, text).items():
                self.hosts.setdefault(node, (text, spans))

    def plan(self, node: Tree) -> Iterator[StringEdit]:
        if _is_filler(node) and self.looks_around(node):
            # The `.*` of `(?=.*x)` only passes over text that the rest of the pattern judges.
            yield from (edit for edit in edits(node, "") if edit.kind in ("times-0", "times-2"))
            return
        if node not in self.hosts and not self.looks_around(node):
            through = self.focused(node, node)
            text: str | None = plain_text(through)
            if not self.place.takes(text or ""):
                text = self.search(self.place, through, matches=True) or text
            self.trace(text or "")
        text, spans = self.hosts.get(node, ("", [slice(0)]))
        yield from edits(node, text[spans[len(spans) // 2]])
        if node in self.branches:
            yield from surroundings(node, text[spans[0]])

    def realise(self, node: Tree, edit: StringEdit) -> str | None:
        shown = self.focused(node, edit.shown)
        matches, narrowed = edit.matches, None
        if sum(look.negated for look in self.looks_around(node)) % 2:
            matches = not matches
        elif edit.narrowed:
            narrowed = self.rewritten(node, edit.narrowed)
        # A near miss is spliced into a well-formed string, which keeps the format if anything can.
        others = self.others if matches else self.others.without_formats()
        candidates = [text for text in self.spliced(node, edit, shown) if self.is_(text, matches)]
        candidates.sort(key=lambda text: not self.others.takes(text))
        kept = list(filter(others.takes, candidates))
        for text in kept:
            if self.shows(text, shown, narrowed):
                return text
        if edit.essential:
            if matches and isinstance(node, Chars) and not self.looks_around(node):
                shown = self.focused(node, edit.shown, any_round=True)
            if (found := self.search(others, shown, matches, narrowed)) is not None:
                return found
        if node not in self.hosts and self.context_matters:  # these were only guesses
            return None
        return next(iter(kept if matches else kept or candidates), None)

    def spliced(self, node: Tree, edit: StringEdit, shown: Tree) -> Iterator[str]:
        if node in self.hosts:
            text, spans = self.hosts[node]
            for span in (spans[len(spans) // 2], spans[-1], spans[0])[: len(spans)]:
                yield from (text[: span.start] + new + text[span.stop :] for new in edit.texts)
            if edit.narrowed:
                yield text
        elif isinstance(node, Chars) and self.looks_around(node):  # it may be any one character
            text = self.sample
            for at in range(min(len(text), _MOST_OVERWRITTEN)):
                yield from (text[:at] + new + text[at + 1 :] for new in edit.texts)
        if edit.texts and not self.context_matters:
            yield plain_text(shown)

    def is_(self, text: str, matching: bool) -> bool:
        try:
            return matcher(self.pattern)(text) == matching
        except LimitError:
            self.failures_left -= 1
            return False

    def shows(self, text: str, shown: Tree, narrowed: Tree | None) -> bool:
        """Whether the edit is all that is wrong with the text, or is needed for it to be right."""
        if len(text) > _LONGEST_TRACED or len(self.nodes) > _MOST_NODES or self.failures_left <= 0:
            return True
        try:
            if self.context_matters and not backtrack.search(shown, text):
                return False
            return narrowed is None or not backtrack.search(narrowed, text)
        except LimitError:
            self.failures_left -= 1
            return True

    def search(
        self, place: StringPlace, shown: Tree, matches: bool, narrowed: Tree | None = None
    ) -> str | None:
        if min(self.searches_left, self.failures_left) <= 0:
            return None
        self.searches_left -= 1
        language = Language.of_pattern(self.pattern)
        within = Language.of_tree(shown) & (language if matches else ~language)
        if narrowed:
            within &= ~Language.of_tree(narrowed)
        try:
            text = place.search(within)
        except LimitError:
            self.failures_left -= 1
            return None
        return text if text is not None and self.is_(text, matches) else None

    def focused(self, node: Tree, shown: Tree, *, any_round: bool = False) -> Tree:
        """The pattern whose every match passes once through `shown`, in the place of the node."""
        for parent, child in self.ancestors(node):
            match parent:
                case Quantified(body, least, most):
                    most = most and most - 1
                    if any_round:  # the count is then left to the pattern itself
                        shown = Series(
                            (Quantified(body, 0, most), shown, Quantified(body, 0, most))
                        )
                    else:
                        shown = Series((shown, Quantified(body, max(least - 1, 0), most)))
                case Look():
                    shown = replace(parent, body=shown, negated=False)
                case Series() | Capture():
                    shown = _with_child(parent, child, shown)
        return shown

    def rewritten(self, node: Tree, faulty: Tree) -> Tree:
        for parent, child in self.ancestors(node):
            faulty = _with_child(parent, child, faulty)
        return faulty


def _with_child(parent: Tree, old: Tree, new: Tree) -> Tree:
    if isinstance(parent, Quantified | Capture | Look):
        return replace(parent, body=new)
    parts = tuple([new if child is old else child for child in children(parent)])
    return Choice(parts) if isinstance(parent, Choice) else Series(parts)


def _is_filler(node: Tree) -> bool:
    if isinstance(node, Quantified) and (node.least, node.most) == (0, None):
        node = node.body
    return isinstance(node, Chars) and node.source == "."


def _depends_on_context(node: Tree) -> bool:
    is_boundary = isinstance(node, Anchor) and node.source not in "^$"
    return is_boundary or isinstance(node, Look | Backreference)
