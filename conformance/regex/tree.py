"""The syntax tree of a pattern. Nodes compare by identity, so that each names one place."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from conformance.regex.charset import CharSet


class Chars(Struct, frozen=True, eq=False):
    """One character out of a set: a literal, an escape, a dot or a class."""

    chars: CharSet
    source: str  # as written


class Series(Struct, frozen=True, eq=False):
    items: tuple[Tree, ...]


class Choice(Struct, frozen=True, eq=False):
    branches: tuple[Tree, ...]


class Quantified(Struct, frozen=True, eq=False):
    body: Tree
    least: int
    most: int | None
    lazy: bool = False


class Capture(Struct, frozen=True, eq=False):
    """A capturing group. Other groups leave no node."""

    body: Tree
    number: int
    name: str | None


class Look(Struct, frozen=True, eq=False):
    body: Tree
    behind: bool
    negated: bool


class Anchor(Struct, frozen=True, eq=False):
    source: str  # ^ $ \b \B
    meaning: Tree  # the same, in lookarounds
    multiline: bool = False


class Backreference(Struct, frozen=True, eq=False):
    group: int | str
    any_case: bool

    def names(self, group: Capture) -> bool:
        return self.group in (group.number, group.name)


Tree = Chars | Series | Choice | Quantified | Capture | Look | Anchor | Backreference


def children(tree: Tree) -> tuple[Tree, ...]:
    match tree:
        case Series(parts) | Choice(parts):
            return parts
        case Quantified(body) | Capture(body) | Look(body):
            return (body,)
    return ()


def walk(tree: Tree) -> Iterator[Tree]:
    """The node and all below it, in the order of the source."""
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        pending += reversed(children(node))


def is_edge(tree: Tree, source: str) -> bool:
    """Whether this is `^` or `$`, as `source` says, meaning an end of the whole text."""
    return isinstance(tree, Anchor) and tree.source == source and not tree.multiline


def starts_anchored(tree: Tree) -> bool:
    """Whether every match plainly begins at the start of the text."""
    return _is_anchored(tree, "^", 0)


def ends_anchored(tree: Tree) -> bool:
    return _is_anchored(tree, "$", -1)


def _is_anchored(tree: Tree, edge: str, index: int) -> bool:
    match tree:
        case Series(items):
            return bool(items) and _is_anchored(items[index], edge, index)
        case Choice(branches):
            return all(_is_anchored(branch, edge, index) for branch in branches)
        case Capture(body):
            return _is_anchored(body, edge, index)
    return is_edge(tree, edge)


def shortest(tree: Tree) -> int:
    """No match has fewer characters."""
    match tree:
        case Chars():
            return 1
        case Series(items):
            return sum(map(shortest, items))
        case Choice(branches):
            return min(map(shortest, branches))
        case Quantified(body, least):
            return least * shortest(body)
        case Capture(body):
            return shortest(body)
    return 0
