"""Turns a syntax tree into the state that holds the strings in which the pattern is found."""

from collections.abc import Mapping

from conformance.regex import charset, terms
from conformance.regex.terms import ANY_STRETCH, ANYTHING, UNBOUNDED, Kind, Term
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
    is_edge,
    starts_anchored,
    walk,
)

_NO_MATCH = terms.chars(())


def literal(text: str) -> Term:
    """The piece that matches just this text."""
    return terms.make(Kind.SERIES, tuple(terms.chars(charset.of(each)) for each in text))


def translate(
    tree: Tree, *, wide: bool = True, pinned: Mapping[Capture, str] | None = None
) -> Term:
    """Exact without backreferences. With them it holds too much if `wide`, else too little.

    A group in `pinned` matches only the given text, so that references to it become exact.
    """
    translator = _TermBuilder(pinned or {})
    branches = tree.branches if isinstance(tree, Choice) else (tree,)
    state = terms.any_of([translator.search(branch, wide) for branch in branches])
    past = []
    for body in translator.lookbehinds:
        past += [body, terms.then(ANY_STRETCH, terms.then(body, terms.MARK))]
    return terms.with_past(state, terms.make(Kind.PAST, tuple(past)))


def is_plain(tree: Tree) -> bool:
    """Whether what the tree matches is the same wherever it stands."""
    return not any(isinstance(node, Look | Anchor | Backreference) for node in walk(tree))


class _TermBuilder:
    def __init__(self, pinned: Mapping[Capture, str]) -> None:
        self.pinned = pinned
        self.lookbehinds: dict[Term, None] = {}
        self.captured: list[Capture] = []  # sure to have matched, on the way to the current node
        self.backwards = False  # in a lookbehind, a group on the left has not matched yet

    def search(self, tree: Tree, wide: bool) -> Term:
        anchored = starts_anchored(tree)
        if isinstance(tree, Series) and anchored and is_edge(tree.items[0], "^"):
            tree = Series(tree.items[1:])
        found = terms.then(self.apart(tree, wide), ANYTHING)
        return found if anchored else terms.then(ANY_STRETCH, found)

    def apart(self, tree: Tree, wide: bool) -> Term:
        """The piece of a subtree whose groups later nodes cannot count on."""
        count = len(self.captured)
        piece = self.piece(tree, wide)
        del self.captured[count:]
        return piece

    def piece(self, tree: Tree, wide: bool) -> Term:
        match tree:
            case Chars(members):
                return terms.chars(members)
            case Series(items):
                return terms.make(Kind.SERIES, tuple([self.piece(item, wide) for item in items]))
            case Choice(branches):
                return terms.make(Kind.CHOICE, tuple([self.apart(each, wide) for each in branches]))
            case Quantified(body, least, most):
                piece = self.apart(body, wide)
                return terms.repeat(piece, least, UNBOUNDED if most is None else most)
            case Capture(body):
                text = self.pinned.get(tree)
                piece = self.piece(body, wide) if text is None else literal(text)
                self.captured.append(tree)
                return piece
            case Anchor(_, meaning):
                return self.piece(meaning, wide)
            case Look():
                return self.look(tree, wide)
            case Backreference():
                return self.backreference(tree, wide)

    def look(self, tree: Look, wide: bool) -> Term:
        if tree.behind:
            outer, self.backwards = self.backwards, True
            body = self.apart(tree.body, wide != tree.negated)
            self.backwards = outer
            self.lookbehinds[body] = None
            return terms.make(Kind.BEHIND, (body,), (int(tree.negated),))
        found = terms.then(self.apart(tree.body, wide != tree.negated), ANYTHING)
        return terms.make(Kind.AHEAD, (terms.negation(found) if tree.negated else found,))

    def backreference(self, tree: Backreference, wide: bool) -> Term:
        group = next(filter(tree.names, self.captured), None)
        if group is None or self.backwards or tree.any_case or not is_plain(group):
            return ANY_STRETCH if wide else _NO_MATCH
        if group in self.pinned:
            return literal(self.pinned[group])
        return self.apart(group.body, wide) if wide else _NO_MATCH
