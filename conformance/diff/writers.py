"""What a writer sends, where that is less than its schema allows.

With `--members declared`, an object that lists `properties` and says nothing of other members is
written with the listed ones alone. In a description, a client also leaves out what is `readOnly`,
and a server what is `writeOnly`. Readers always accept all that their schema does.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from conformance.document.values import Json
from conformance.generate.descent import subschemas_at
from conformance.schema.node import Node, conjuncts
from conformance.solve.atoms import Has, Item, Items, Matches, Members, Properties, lacking, none_of
from conformance.solve.formula import FALSE, TRUE, Derived, Formula, all_of, any_of, both
from conformance.solve.translate import Translator

_MOST_CASES = 500  # combinations of branches at one place; further unions are not split


class Option(NamedTuple):
    """Subschemas that describe a value on a condition: a `then`, or a second fitting branch."""

    condition: Formula
    nodes: tuple[Node, ...]


class Sender:
    """`withheld` is the annotation of the members that it never sends."""

    def __init__(
        self, translator: Translator, alike: Mapping[Node, Node], declared: bool, withheld: str
    ) -> None:
        self.formula = translator.formula
        self.declared = declared
        self._alike = alike
        self.withheld = withheld
        self._closures: dict[tuple[Node, ...], tuple[Node, ...]] = {}
        self._structured: dict[Node, bool] = {}

    def sends(self, nodes: Iterable[Node], others: Iterable[tuple[Node, ...]] = ()) -> Formula:
        """Of the values that are valid under `nodes`, those that it writes.

        `others` may describe the value too, and then declare further members.
        """
        nodes = self.closure(nodes)
        if not (self.declared or self.withheld) or not any(map(self.is_structured, nodes)):
            return TRUE
        further = (each for each in others if not set(each) <= set(nodes))
        options = (Option(all_of(map(self.formula, each)), each) for each in further)
        return Sent(self, nodes, tuple(options), frozenset(), 1)

    def closure(self, nodes: Iterable[Node]) -> tuple[Node, ...]:
        if (key := tuple(nodes)) not in self._closures:
            self._closures[key] = tuple(
                dict.fromkeys(self._alike.get(n, n) for n in conjuncts(key))
            )
        return self._closures[key]

    def is_structured(self, node: Node) -> bool:
        if node not in self._structured:
            is_own = bool(node.inside() or node.required)
            self._structured[node] = is_own or any(map(self.is_structured, node.in_place()))
        return self._structured[node]

    def withholds(self, member: Iterable[Node]) -> bool:
        sources = (each.source for each in conjuncts(member) if isinstance(each.source, dict))
        return bool(self.withheld) and any(each.get(self.withheld) is True for each in sources)


@dataclass(eq=False)
class Sent(Derived):
    """Each union is split into its branches, since the branch decides what is declared."""

    writer: Sender
    nodes: tuple[Node, ...]
    options: tuple[Option, ...]
    split: frozenset[tuple[Node, ...]]  # the unions whose branch is among `nodes`
    cases: int

    def holds(self, value: Json, formats: bool = False) -> bool:
        return not isinstance(value, dict | list) or self.body.holds(value)

    def _settled_by(self, kind: str) -> bool | None:
        return None if kind in ("object", "array") else True

    def expand(self) -> Formula:
        if self._is_listed:
            return TRUE
        if self.branches:
            return any_of(both(self.writer.formula(each), sent) for each, sent in self.branches)
        return both(self._undeclared(), *self._members(), *self._items())

    @cached_property
    def branches(self) -> list[tuple[Node, Sent]]:
        """Those of the next union to be split, each with what is sent under it."""
        unions = (each for each in self._unions() if self.cases * len(each) <= _MOST_CASES)
        union = () if self._is_listed else next(unions, ())
        return [(branch, self._taking(branch, union)) for branch in union]

    def at(self, step: str | int) -> Formula:
        """What is sent for a member or an item, if that is the same whatever else the value has."""
        is_plain = not (self._is_listed or self.branches)
        if isinstance(step, str):
            is_plain = is_plain and any(step in node.properties for node in self.nodes)
        ways = self._at(step) if is_plain else []
        return ways[0][1] if len(ways) == 1 else TRUE

    @property
    def _is_listed(self) -> bool:
        return any(node.enum is not None or node.const for node in self.nodes)

    def _unions(self) -> Iterator[tuple[Node, ...]]:
        for node in self.nodes:
            for union in (tuple(node.one_of), tuple(node.any_of)):
                if union not in self.split and any(map(self.writer.is_structured, union)):
                    yield union

    def _taking(self, branch: Node, union: tuple[Node, ...]) -> Sent:
        writer, options = self.writer, self.options
        if any(union == tuple(node.any_of) for node in self.nodes):  # several may fit at once
            others = (each for each in union if each is not branch and not _exclusive(each, branch))
            options += tuple(
                Option(writer.formula(each), writer.closure([each])) for each in others
            )
        nodes = writer.closure([*self.nodes, branch])
        return Sent(writer, nodes, options, self.split | {union}, self.cases * len(union))

    @cached_property
    def _conditional(self) -> list[Option]:
        """The parts that are sure to apply whenever their condition holds."""
        found, formula = [Option(TRUE, self.nodes)], self.writer.formula
        for outer, nodes in found:
            for node in nodes:
                arms = [(Has(name), each) for name, each in node.dependent_schemas.items()]
                met = formula(node.if_)
                parts = [(met, node.then), (met.opposite, node.else_), *arms]
                for union in (tuple(node.one_of), tuple(node.any_of)):
                    parts += [(formula(each), each) for each in union if union not in self.split]
                found += [
                    Option(both(outer, condition), self.writer.closure([part]))
                    for condition, part in parts
                    if part and self.writer.is_structured(part)
                ]
        return found[1:]

    def _undeclared(self) -> Formula:
        if not self.writer.declared or _is_open(self.nodes):
            return TRUE
        options = [*self._conditional, *self.options]
        listed = (each.condition for each in self._conditional if _lists(each.nodes))
        is_listed = TRUE if _lists(self.nodes) else any_of(listed)
        is_opened = any_of(each.condition for each in self._conditional if _is_open(each.nodes))
        nodes = [*self.nodes, *(node for each in options for node in each.nodes)]
        own = _names(self.nodes)
        patterns = (Matches(each, False) for node in nodes for each in node.pattern_properties)
        strangers = Members(both(none_of(sorted(_names(nodes))), *patterns), FALSE)
        conditions: dict[str, list[Formula]] = {}
        for option in options:
            for name in _names(option.nodes):
                conditions.setdefault(name, []).append(option.condition)
        guests = (any_of((lacking(n), *when)) for n, when in conditions.items() if n not in own)
        return any_of((is_listed.opposite, is_opened, both(strangers, *guests)))

    def _members(self) -> Iterator[Formula]:
        writer, options = self.writer, [*self._conditional, *self.options]
        nodes = [*self.nodes, *(node for each in options for node in each.nodes)]
        names = dict.fromkeys(name for node in nodes for name in node.properties)
        plain = {}
        for name in names:
            if writer.withholds(subschemas_at(list(self.nodes), name)):
                plain[name] = FALSE
            elif len(ways := self._at(name)) == 1:
                plain[name] = ways[0][1]
            else:
                yield any_of(both(when, Properties(((name, sent),))) for when, sent in ways)
        yield Properties(tuple((name, sent) for name, sent in plain.items() if sent is not TRUE))
        rest = none_of(sorted(names))
        for node in self.nodes:
            for pattern, member in node.pattern_properties.items():
                if (sent := writer.sends([member])) is not TRUE:
                    yield Members(both(rest, Matches(pattern, True)), sent)
        others = [node.additional_properties or node.unevaluated_properties for node in self.nodes]
        if (sent := writer.sends(filter(None, others))) is not TRUE:
            patterns = (Matches(each, False) for node in nodes for each in node.pattern_properties)
            yield Members(both(rest, *patterns), sent)

    def _items(self) -> Iterator[Formula]:
        prefix = max(len(node.prefix_items) for node in self.nodes)
        for index in range(prefix + 1):
            kind = Items if index == prefix else Item
            ways = self._at(index)
            yield any_of(
                both(when, TRUE if sent is TRUE else kind(index, sent)) for when, sent in ways
            )

    def _at(self, step: str | int) -> list[tuple[Formula, Formula]]:
        """What is sent for a member or an item, by which of the options describes it."""
        if step not in self._known:
            writer, own = self.writer, self.writer.closure(subschemas_at(list(self.nodes), step))
            more: dict[tuple[Node, ...], list[Formula]] = {}
            for option in (*self._conditional, *self.options):
                nodes = writer.closure(subschemas_at(list(option.nodes), step))
                if any(each not in own and writer.is_structured(each) for each in nodes):
                    more.setdefault(nodes, []).append(option.condition)
            contained = (node.contains for node in self.nodes if isinstance(step, int))
            others = [*more, *(writer.closure([each]) for each in contained if each)]
            ways = [(any_of(when), writer.sends([*own, *n], others)) for n, when in more.items()]
            none_applies = all_of(when.opposite for when, _ in ways)
            self._known[step] = [(none_applies, writer.sends(own, others)), *ways]
        return self._known[step]

    @cached_property
    def _known(self) -> dict[str | int, list[tuple[Formula, Formula]]]:
        return {}


def _lists(nodes: Iterable[Node]) -> bool:
    return any(node.properties for node in nodes)


def _is_open(nodes: tuple[Node, ...]) -> bool:
    """Whether the subschemas speak of members beyond those that they list."""
    for node in nodes:
        others = (node.additional_properties, node.unevaluated_properties, node.property_names)
        if any(each and not each.never for each in others):
            return True
        if node.min_properties and node.min_properties > len(_names(nodes)):
            return True
    return False


def _names(nodes: Iterable[Node]) -> set[str]:
    """A member that is required or tested for is declared too."""
    names: set[str] = set()
    for node in nodes:
        names.update(node.properties, node.required, node.dependent_schemas)
        names.update(node.dependent_required, *node.dependent_required.values())
        if node.if_:
            names |= _names(conjuncts([node.if_]))
    return names


def _exclusive(one: Node, other: Node) -> bool:
    """Whether a required tag plainly tells two branches apart."""
    ones, others = conjuncts([one]), conjuncts([other])
    for name in (name for node in (*ones, *others) for name in node.required):
        tags = [_tags(subschemas_at(side, name)) for side in (ones, others)]
        if all(tags) and not any(tag in tags[1] for tag in tags[0]):
            return True
    return False


def _tags(nodes: list[Node]) -> list[Json]:
    return next((list(tags) for each in conjuncts(nodes) if (tags := each.const or each.enum)), [])
