"""`fit` for a module that has none: small edits, tried until the rules are kept."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import chain, islice
from types import CodeType

from conformance.contracts.authoring import Rule
from conformance.contracts.draft import Draft
from conformance.contracts.judgement import Breach
from conformance.contracts.layout import Layout, may_replace
from conformance.document.pointer import Steps, replaced, walk
from conformance.document.values import Json
from conformance.schema.node import conjuncts
from conformance.solve.search import found

_MOST_EDITS = 24
_TRIALS_PER_EDIT = 120
_VALUES_PER_PLACE = 40
_WORK = 20_000  # trials of a document, times the values in it
_LONGEST_LITERAL = 60


class Mender:
    """It takes new values from the schema, the context, the document and the rule's own code."""

    def __init__(self, layout: Layout, rules: Iterable[Rule]) -> None:
        self._layout = layout
        self._literals = {rule.name: _literals_of(rule.check) for rule in rules}

    def mend(
        self,
        draft: Draft,
        breaches_of: Callable[[Json], list[Breach] | None],
        is_allowed: Callable[[Json], bool],
    ) -> None:
        """`breaches_of` gives None for a document that the checks cannot read."""
        breaches = breaches_of(draft.document) or []
        incurable: list[Breach] = []
        trials = _WORK // sum(1 for _ in walk(draft.document)) if breaches else 0
        for _ in range(_MOST_EDITS if len(breaches) <= _MOST_EDITS else 0):
            breach = next((each for each in breaches if each not in incurable), None)
            if breach is None:
                return
            for edited in islice(self._edits(draft, breach), _TRIALS_PER_EDIT):
                if (trials := trials - 1) < 0:
                    return
                left = breaches_of(edited) if is_allowed(edited) else None
                if left is not None and len(left) < len(breaches):
                    draft.document, breaches = edited, left
                    break
            else:
                incurable.append(breach)

    def _edits(self, draft: Draft, breach: Breach) -> Iterator[Json]:
        """The place filled or changed, then the document without it, then changes beside it."""
        steps, document = breach.steps, draft.document
        parent = draft.get(*steps[:-1])
        near = [place for place, _ in islice(walk(parent, steps[:-1]), _TRIALS_PER_EDIT)]
        is_there = steps in near
        may_reshape = bool(steps) and draft.keep != steps[:-1]
        if may_reshape and not is_there and isinstance(parent, dict):
            yield from (replaced(document, steps, each) for each in self._fresh(steps))
        for place in (place for place in near if place[: len(steps)] == steps):
            yield from self._changed(draft, place, self._literals[breach.rule])
        if may_reshape and is_there and draft.is_free(steps) and not self._is_required(steps):
            rest = parent.copy()
            del rest[steps[-1]]
            yield replaced(document, steps[:-1], rest)
        for place in (place for place in near if place[: len(steps)] != steps):
            yield from self._changed(draft, place, [])

    def _changed(self, draft: Draft, place: Steps, literals: list[Json]) -> Iterator[Json]:
        value, nodes = draft.get(*place), self._layout.at(place)
        if draft.is_free(place):
            others = self._alternatives(draft, place, literals)
            values = (each for each in others if not nodes or may_replace(nodes, value, each))
        else:
            values = (each for each in self._grown(draft, place) if draft.keep != place)
        return (replaced(draft.document, place, each) for each in islice(values, _VALUES_PER_PLACE))

    def _is_required(self, steps: Steps) -> bool:
        """A near miss must not gain a second fault."""
        holders = conjuncts(self._layout.at(steps[:-1]))
        return any(steps[-1] in node.required for node in holders)

    def _alternatives(self, draft: Draft, place: Steps, literals: list[Json]) -> Iterator[Json]:
        """Rules mostly ask that a value equal or exceed another, or be there at all."""
        value = draft.get(*place)
        if isinstance(value, bool):
            yield not value
        elif isinstance(value, list | dict):
            yield from (value[:1], []) if value and isinstance(value, list) else ()
            yield from self._grown(draft, place)
        elif isinstance(value, str | int | Decimal):
            seen = {value}
            written = chain(self._layout.examples(self._layout.at(place)), literals)
            for other in chain(
                (each for held in written for each in _like(value, held)),
                _held_elsewhere(draft, value),
                (each for held in literals for each in _spliced(value, held)),
                _with_other_digits(value),
            ):
                if other not in seen:
                    seen.add(other)
                    yield other

    def _grown(self, draft: Draft, place: Steps) -> Iterator[Json]:
        """An array with one more item, or an object with one more of its declared members."""
        value = draft.get(*place)
        if isinstance(value, list):
            yield from ([*value, item] for item in self._fresh((*place, len(value))))
        elif isinstance(value, dict):
            nodes = self._layout.applying(self._layout.at(place))
            for name in dict.fromkeys(n for node in nodes for n in node.properties):
                if name not in value:
                    yield from (value | {name: each} for each in self._fresh((*place, name)))

    def _fresh(self, steps: Steps) -> Iterator[Json]:
        nodes = self._layout.at(steps)
        yield from self._layout.examples(nodes)[:1]
        yield from filter(found, map(self._layout.plainest, nodes[:1]))


def _literals_of(function: Callable[..., object]) -> list[Json]:
    """The strings and integers in its code, and in the tables that the code names."""
    codes = [code] if (code := getattr(function, "__code__", None)) else []
    values: list[object] = []
    for code in codes:
        codes += (each for each in code.co_consts if isinstance(each, CodeType))
        values += (*code.co_consts, *map(function.__globals__.get, code.co_names))
    for value in islice(values, 1_000):
        if isinstance(value, tuple | list | dict):
            values += islice(value, _VALUES_PER_PLACE)
        elif isinstance(value, set | frozenset):
            values += sorted(value, key=repr)[:_VALUES_PER_PLACE]
    texts = (each for each in values if type(each) is str and len(each) <= _LONGEST_LITERAL)
    numbers = (each for each in values if type(each) is int)
    return [*sorted(dict.fromkeys(texts), key=lambda text: " " in text), *dict.fromkeys(numbers)]


def _held_elsewhere(draft: Draft, value: Json) -> Iterator[Json]:
    for place, held in walk(draft.context):
        yield from _like(value, held)
        yield from (each for name in place[-1:] if type(name) is str for each in _like(value, name))
    for _, held in walk(draft.document):
        yield from _like(value, held)


def _like(value: Json, held: Json) -> list[Json]:
    if isinstance(value, str):
        return [held] if isinstance(held, str) else []
    return [held, held + 1, held - 1] if type(held) in (int, Decimal) else []


def _spliced(value: Json, literal: Json) -> list[Json]:
    """For a rule on how a string starts or ends."""
    if not isinstance(value, str):
        return []
    text = str(literal)
    size = len(text)
    return [text + value[size:], text + value, value[:-size] + text, value + text, text + "0"]


def _with_other_digits(value: Json) -> list[Json]:
    if not isinstance(value, str):
        return [1, -value, value + 1, value - 1]
    runs = list(islice(re.finditer("[0-9]+", value), 8))
    return [
        value[: run.start()] + digits + value[run.end() :]
        for run in runs
        for digits in ("1".zfill(len(run[0])), "1", "9" * len(run[0]))
    ]
