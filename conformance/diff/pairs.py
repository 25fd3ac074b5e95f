"""The two schemas side by side: which subschemas of each judge the same value."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar

from conformance.document.pointer import pointer
from conformance.generate.descent import subschemas_at
from conformance.schema.node import Node, conjuncts
from conformance.solve.atoms import IS, Has, Members, holding, holding_some
from conformance.solve.formula import TRUE, Formula, all_of, any_of, both
from conformance.solve.translate import Clause, Translator

UNIONS = ("anyOf", "oneOf")
Lift = Callable[[Formula], Formula]
T = TypeVar("T")


@dataclass(eq=False)
class Side:
    translator: Translator
    nodes: list[Node]  # closed under `$ref` and `allOf`

    @cached_property
    def formula(self) -> Formula:
        return all_of(map(self.translator.formula, self.nodes))

    def clauses(self, *keywords: str) -> list[Clause]:
        every = (clause for node in self.nodes for clause in self.translator.clauses(node))
        return [clause for clause in every if clause.keyword in keywords]

    def demand(self, *keywords: str) -> Formula:
        return all_of(clause.formula for clause in self.clauses(*keywords))

    def of(self, *nodes: Node | None) -> Side:
        return Side(self.translator, conjuncts(filter(None, nodes)))

    def at(self, step: str | int) -> Side:
        return self.of(*subschemas_at(self.nodes, step))

    @cached_property
    def names(self) -> dict[str, None]:
        return dict.fromkeys(name for node in self.nodes for name in node.properties)

    @cached_property
    def prefix(self) -> int:
        return max((len(node.prefix_items) for node in self.nodes), default=0)


@dataclass(eq=False)
class Pair:
    old: Side
    new: Side
    place: str  # in a document; `*` stands for any item or undeclared member
    lift: Lift  # a goal for the value here, as a goal for the whole document

    def inner(self, old: Side, new: Side, suffix: str, lift: Lift) -> Pair:
        return Pair(old, new, self.place + suffix, lambda goal: self.lift(lift(goal)))

    def matched(self, *keywords: str) -> list[tuple[Clause | None, Clause | None]]:
        """The clauses of these keywords, each with its counterpart if it has one."""
        return pair_up(self.old.clauses(*keywords), self.new.clauses(*keywords), self._clause_keys)

    def branches(self, old: Clause, new: Clause) -> list[tuple[Node | None, Node | None]]:
        return pair_up(union_of(old), union_of(new), self._branch_keys)

    def _clause_keys(self, clause: Clause) -> list[object]:
        condition = self.old.translator.formula(clause.node.if_) if clause.keyword == "if" else None
        named = clause.keyword != "if"
        return [clause.formula, condition or clause.detail, clause.detail if named else ()]

    def _branch_keys(self, branch: Node) -> list[object]:
        """What tells that two branches are one: meaning, tag, name, members, type."""
        side = self.old.of(branch)
        tags = [side.at(name).demand("const", "enum") for name in side.names]
        name = branch.refs[0].location.rpartition("/")[2] if branch.refs else branch
        tag = next((tag for tag in tags if tag is not TRUE), branch)
        shape = side.demand("type"), frozenset(side.names)
        return [side.translator.formula(branch), tag, name, shape, side.demand("type")]


def pair_up(
    olds: list[T], news: list[T], keys: Callable[[T], list[object]]
) -> list[tuple[T | None, T | None]]:
    """Pairs that agree on a key, the earlier keys first, and then whatever is left alone."""
    left = [(each, keys(each)) for each in olds]
    right = [(each, keys(each)) for each in news]
    pairs: list[tuple[T | None, T | None]] = []
    for rank in range(len(left[0][1]) if left else 0):
        waiting: dict[object, deque[tuple[T, list[object]]]] = {}
        for entry in right:
            waiting.setdefault(entry[1][rank], deque()).append(entry)
        unpaired = []
        for old, key in left:
            if waiting.get(key[rank]):
                pairs.append((old, waiting[key[rank]].popleft()[0]))
            else:
                unpaired.append((old, key))
        left, right = unpaired, [entry for queue in waiting.values() for entry in queue]
    return pairs + [(old, None) for old, _ in left] + [(None, new) for new, _ in right]


def union_of(clause: Clause) -> list[Node]:
    return clause.node.any_of if clause.keyword == "anyOf" else clause.node.one_of


def differs(old: Formula, new: Formula) -> Formula:
    return any_of((both(old, new.opposite), both(new, old.opposite)))


def pairs(translator: Translator, old: Node, new: Node) -> Iterator[Pair]:
    """Each pair of subschemas once, at the shallowest place where it applies."""
    blank = Side(translator, [])
    queue = deque([Pair(blank.of(old), blank.of(new), "", both)])
    seen: set[tuple[tuple[Node, ...], ...]] = set()
    while queue:
        pair = _unwrapped(queue.popleft())
        key = tuple(tuple(filter(_says_something, side.nodes)) for side in (pair.old, pair.new))
        if key not in seen:
            seen.add(key)
            yield pair
            queue.extend(_inside(pair))
            queue.extend(_in_place(pair))


def _says_something(node: Node) -> bool:
    is_bare_reference = isinstance(node.source, dict) and node.source.keys() <= {
        "$ref",
        "description",
        "title",
    }
    return not is_bare_reference


def _unwrapped(pair: Pair) -> Pair:
    """Where one side has grown a union around the other, as for null, compare with that branch."""
    old, new = pair.old, pair.new
    if bool(old.clauses(*UNIONS)) == bool(new.clauses(*UNIONS)):
        return pair
    plain, wrapped = (old, new) if new.clauses(*UNIONS) else (new, old)
    kinds = [kind for kind, answer in plain.formula.by_type.items() if answer is not False]
    like = [
        branch
        for branch in union_of(wrapped.clauses(*UNIONS)[0])
        if any(wrapped.of(branch).formula.by_type[kind] is not False for kind in kinds)
    ]
    if len(like) != 1:
        return pair
    merged = wrapped.of(*wrapped.nodes, *like)
    merged.formula = wrapped.formula
    return Pair(*((plain, merged) if plain is old else (merged, plain)), pair.place, pair.lift)


def _inside(pair: Pair) -> Iterator[Pair]:
    old, new = pair.old, pair.new
    tail = max(old.prefix, new.prefix)
    steps: list[str | int] = [name for name in old.names if name in new.names]
    for step in (*steps, *range(tail + 1)):
        if old.at(step).nodes or new.at(step).nodes:
            suffix = "/*" if step == tail else pointer((step,))
            yield pair.inner(old.at(step), new.at(step), suffix, partial(holding, step))
    for before, after in pair.matched("patternProperties") + pair.matched("additionalProperties"):
        if before and after and is_open(before) and is_open(after):
            assert isinstance(before.formula, Members)
            assert isinstance(after.formula, Members)
            names = both(before.formula.names, after.formula.names)
            sides = old.of(for_members(before)), new.of(for_members(after))
            yield pair.inner(*sides, "/*", partial(holding_some, names))


def for_members(clause: Clause) -> Node | None:
    node = clause.node
    return (
        node.pattern_properties[clause.detail[0]] if clause.detail else node.additional_properties
    )


def is_open(clause: Clause) -> bool:
    node = for_members(clause)
    return node is not None and not node.never


def _in_place(pair: Pair) -> Iterator[Pair]:
    for keywords in (UNIONS, ("not",), ("if",), ("dependentSchemas",)):
        for before, after in pair.matched(*keywords):
            if before and after:
                # A change in a branch shows only where it changes what the whole keyword says.
                shows = differs(before.formula, after.formula)
                when = both(IS["object"], Has(before.detail[0])) if before.detail else TRUE
                for old, new in _parts(pair, before, after):
                    if old or new:
                        sides = pair.old.of(old), pair.new.of(new)
                        yield pair.inner(*sides, "", partial(both, shows, when))


def _parts(pair: Pair, before: Clause, after: Clause) -> list[tuple[Node | None, Node | None]]:
    old, new = before.node, after.node
    if before.keyword in UNIONS:
        return [each for each in pair.branches(before, after) if all(each)]
    if before.keyword == "if":
        return [(old.if_, new.if_), (old.then, new.then), (old.else_, new.else_)]
    if before.keyword == "not":
        return [(old.not_, new.not_)]
    (name,) = before.detail
    return [(old.dependent_schemas[name], new.dependent_schemas[name])]
