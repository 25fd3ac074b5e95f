"""Sets of strings that can be intersected, joined, complemented, listed and sampled."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice, zip_longest
from typing import ClassVar
from weakref import WeakValueDictionary

from msgspec import Struct

from conformance import limits
from conformance.choices import Choices
from conformance.regex import terms
from conformance.regex.automaton import automaton
from conformance.regex.sampler import sampler
from conformance.regex.syntax import parse
from conformance.regex.terms import Term
from conformance.regex.translate import is_plain, literal, translate
from conformance.regex.tree import Backreference, Capture, Look, Series, Tree, walk

_PINNED_TEXTS = 8
_SURE_MEMBERS_FIRST = 64


class Language(Struct, frozen=True, eq=False, weakref=True):
    """A set of strings. Lengths are in code points, and no member has a lone surrogate.

    A backreference is beyond an automaton, so the set is held between two that are not.
    """

    ANY: ClassVar[Language]

    _at_most: Term
    _at_least: Term

    @staticmethod
    @lru_cache(maxsize=4096)
    def of_pattern(pattern: str) -> Language:
        """The strings in which the pattern is found."""
        return Language.of_tree(parse(pattern).tree)

    @staticmethod
    def of_tree(tree: Tree) -> Language:
        wide = translate(tree)
        if not any(isinstance(node, Backreference) for node in walk(tree)):
            return _interned(wide, wide)
        narrow = [translate(tree, wide=False, pinned=pinned) for pinned in _pinnings(tree)]
        return _interned(wide, terms.any_of(narrow))

    @staticmethod
    def of_strings(strings: Iterable[str]) -> Language:
        state = terms.any_of([terms.then(literal(text), terms.END) for text in strings])
        return _interned(state, state)

    @property
    def exact(self) -> bool:
        """If not, having no members is still a proof, but each member must be checked."""
        return self._at_most is self._at_least

    def __and__(self, other: Language) -> Language:
        return self._joined(other, terms.all_of)

    def __or__(self, other: Language) -> Language:
        return self._joined(other, terms.any_of)

    def __invert__(self) -> Language:
        return _interned(terms.negation(self._at_least), terms.negation(self._at_most))

    def _joined(self, other: Language, join: Callable[[Iterable[Term]], Term]) -> Language:
        at_most = join((self._at_most, other._at_most))
        return _interned(at_most, join((self._at_least, other._at_least)))

    def members(self, min_length: int = 0, max_length: int | None = None) -> Iterator[str]:
        """Every member once, shortest and plainest first; if not exact, some sure ones lead."""
        sure = []
        if not self.exact:
            sure = list(
                islice(_members(self._at_least, min_length, max_length), _SURE_MEMBERS_FIRST)
            )
            yield from sure
        for text in _members(self._at_most, min_length, max_length):
            if text not in sure:
                yield text

    def longest(self, max_length: int | None = None) -> str | None:
        """The plainest of the longest members, up to `max_length` or else the limit on size."""
        strings = automaton(self._at_most)
        most = limits.current().max_document_size if max_length is None else max_length
        length = strings.greatest_length(most)
        return None if length is None else next(self.members(length, length))

    def sampler(
        self, min_length: int = 0, max_length: int | None = None
    ) -> Callable[[Choices], str]:
        """Raises ValueError if no member is within the bounds."""
        for state in (self._at_least, self._at_most):
            if sample := _sampler(state, min_length, max_length, limits.current()):
                return sample
        raise ValueError("the language has no member within these lengths")


_languages: WeakValueDictionary[tuple[Term, Term], Language] = WeakValueDictionary()


def _interned(at_most: Term, at_least: Term) -> Language:
    return _languages.setdefault((at_most, at_least), Language(at_most, at_least))


ANY = Language.ANY = _interned(terms.ANYTHING, terms.ANYTHING)
of_pattern = Language.of_pattern
of_strings = Language.of_strings


@lru_cache(maxsize=1024)
def _sampler(
    state: Term, least: int, most: int | None, _limits: limits.Limits
) -> Callable[[Choices], str] | None:
    return sampler(automaton(state), least, most)


def _members(state: Term, least: int, most: int | None) -> Iterator[str]:
    strings = automaton(state)
    for length in strings.lengths(least, most):
        yield from strings.strings(length)


def _pinnings(tree: Tree) -> Iterator[dict[Capture, str]]:
    """Some ways to fix the text of the groups that are referred to, and one that fixes none."""
    yield {}
    nodes = list(walk(tree))
    references = [node for node in nodes if isinstance(node, Backreference)]
    looked_at = {inner for node in nodes if isinstance(node, Look) for inner in walk(node)}
    groups = [
        node
        for node in nodes
        if isinstance(node, Capture)
        and node not in looked_at
        and is_plain(node)
        and any(reference.names(node) for reference in references)
    ]
    # Fixing a group would also fix the groups inside it, so only the innermost are fixed.
    groups = [group for group in groups if set(groups).isdisjoint(walk(group.body))]
    for texts in zip_longest(*map(_some_matches, groups)):
        yield {group: text for group, text in zip(groups, texts, strict=True) if text is not None}


def _some_matches(group: Capture) -> list[str]:
    strings = automaton(translate(_whole(group.body)))
    lengths = list(islice(strings.lengths(0, None), _PINNED_TEXTS))
    each = _PINNED_TEXTS // max(len(lengths), 1) + 1
    return [text for length in lengths for text in islice(strings.strings(length), each)]


def _whole(tree: Tree) -> Tree:
    """The tree that must match all of the text."""
    return Series((parse("^").tree, tree, parse("$").tree))
