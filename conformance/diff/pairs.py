"""The two schemas side by side: which subschemas of each judge the same value."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from conformance.diff.routes import Route, Step
from conformance.document.pointer import pointer
from conformance.generate.descent import subschemas_at
from conformance.schema.node import Node, conjuncts
from conformance.solve.atoms import IS, Has, Members
from conformance.solve.formula import FALSE, TRUE, Formula, all_of, any_of, both
from conformance.solve.translate import Clause, Translator

UNIONS = ("anyOf", "oneOf")
_MOST_ROUTES = 3
T = TypeVar("T")


@dataclass(eq=False)
class Conjuncts:
    translator: Translator
    nodes: list[Node]  # closed under `$ref` and `allOf`
    taken: dict[Clause, Node] = field(default_factory=dict)  # unions, by the branch in `nodes`
    outer: Conjuncts | None = None  # as it was before any branch was taken

    @cached_property
    def formula(self) -> Formula:
        if self.outer:
            return self.outer.formula
        return all_of(map(self.translator.formula, self.nodes))

    def clauses(self, *keywords: str) -> list[Clause]:
        every = (clause for node in self.nodes for clause in self.translator.clauses(node))
        return [each for each in every if each.keyword in keywords and each not in self.taken]

    def taking(self, union: Clause, branch: Node) -> Conjuncts:
        """With the keywords of one branch beside its own, and the same meaning as before."""
        nodes = conjuncts([*self.nodes, branch])
        return Conjuncts(self.translator, nodes, {**self.taken, union: branch}, self.outer or self)

    @property
    def by_its_branches(self) -> Formula:
        """If it accepts a value, then by the branches that were taken."""
        taken = all_of(map(self.translator.formula, self.taken.values()))
        return any_of((taken, self.formula.opposite))

    @property
    def kinds(self) -> set[str]:
        """The JSON types that it does not plainly rule out."""
        return {kind for kind, answer in self.formula.by_type.items() if answer is not False}

    def demand(self, *keywords: str) -> Formula:
        return all_of(clause.formula for clause in self.clauses(*keywords))

    def of(self, *nodes: Node | None) -> Conjuncts:
        return Conjuncts(self.translator, conjuncts(filter(None, nodes)))

    def at(self, step: str | int) -> Conjuncts:
        return self.of(*subschemas_at(self.nodes, step))

    @cached_property
    def names(self) -> dict[str, None]:
        return dict.fromkeys(name for node in self.nodes for name in node.properties)

    @cached_property
    def prefix(self) -> int:
        return max((len(node.prefix_items) for node in self.nodes), default=0)


@dataclass(eq=False)
class Pair:
    old: Conjuncts
    new: Conjuncts
    holders: list[tuple[Pair, Route]] = field(default_factory=list)
    parts: list[tuple[Pair, Route]] = field(default_factory=list)  # those that it is a holder of

    def outward(self) -> list[tuple[Pair, Route]]:
        """This pair and each that leads to it, nearest first, with a way here.

        That is the shortest. If a branch may hide a change on it, a few more are given.
        """
        found = [(self, Route())]
        routes = {self: [Route()]}
        for pair, route in found:
            for holder, step in pair.holders:
                known, longer = routes.setdefault(holder, []), route.within(step)
                if not any(each.is_sure for each in known) and (
                    longer.is_sure or len(known) < _MOST_ROUTES
                ):
                    known.append(longer)
                    found.append((holder, longer))
        return found

    def places(self) -> dict[Pair, list[str]]:
        """For this pair and each that leads to it, the place of every step on the ways here."""
        down: dict[Pair, list[tuple[Pair, Route]]] = {pair: [] for pair, _ in self.outward()}
        for part in down:
            for holder, step in part.holders:
                down[holder].append((part, step))

        def below(start: Pair) -> Iterator[str]:
            first, found = {start: ""}, [start]
            for pair in found:
                for part, step in sorted(down[pair], key=lambda each: each[1].place):
                    yield first[pair] + step.place
                    if part not in first:
                        first[part] = first[pair] + step.place
                        found.append(part)

        return {pair: sorted(below(pair)) for pair in down}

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
        """What tells that two branches are one: meaning, tags, name, members, type."""
        side = self.old.of(branch)
        listed = {name: side.at(name).demand("const", "enum") for name in side.names}
        tags = frozenset(
            (name, each)
            for name, each in listed.items()
            if any(node.const or len(node.enum or ()) == 1 for node in side.at(name).nodes)
        )
        name, kind = name_of(branch) or branch, side.demand("type")
        shape = kind, frozenset(side.names)
        meaning = side.translator.formula(branch)
        return [meaning, (tags, name), tags or branch, name, shape, branch if tags else kind]


def name_of(branch: Node) -> str:
    """That of the definition which a branch stands for, if any."""
    targets = (target for part in (branch, *branch.all_of) for target in part.refs)
    return next((each.location.rpartition("/")[2].rstrip("#") for each in targets), "")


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


class Pairs:
    """The pairs that are not written alike, each once however many entry points lead to it."""

    def __init__(
        self,
        translator: Translator,
        alike: Mapping[Node, Node],
        is_withheld: Callable[[list[Node]], bool],
    ) -> None:
        self._is_withheld = is_withheld
        self._blank = Conjuncts(translator, [])
        self._alike = alike
        self._known: dict[tuple[tuple[Node, ...], ...], Pair] = {}
        self._unvisited: deque[Pair] = deque()

    def of(self, old: Node, new: Node) -> Pair:
        return self._pair(self._blank.of(old), self._blank.of(new))

    @property
    def every(self) -> Iterable[Pair]:
        return self._known.values()

    def __iter__(self) -> Iterator[Pair]:
        """Those that `of` has made, and then all below them, the shallowest first."""
        while self._unvisited:
            yield (pair := self._unvisited.popleft())
            taken = pair.old.by_its_branches
            through = Route("", (Step(None, both(taken, pair.new.by_its_branches), taken),))
            for old, new, step in (*_inside(pair), *_in_place(pair)):
                is_sent = not (self._is_withheld(old.nodes) and self._is_withheld(new.nodes))
                if self._classes(old.nodes) != self._classes(new.nodes) and is_sent:
                    part, route = self._pair(old, new), step.within(through)
                    part.holders.append((pair, route))
                    pair.parts.append((part, route))

    def _classes(self, nodes: Iterable[Node]) -> set[Node]:
        return {self._alike[node] for node in nodes}

    def _pair(self, old: Conjuncts, new: Conjuncts) -> Pair:
        old, new = _unwrapped(old, new)
        key = tuple(tuple(filter(_says_something, side.nodes)) for side in (old, new))
        if key not in self._known:
            self._known[key] = Pair(old, new)
            self._unvisited.append(self._known[key])
        return self._known[key]


def _says_something(node: Node) -> bool:
    is_bare_reference = isinstance(node.source, dict) and node.source.keys() <= {
        "$ref",
        "description",
        "title",
    }
    return not is_bare_reference


def _unwrapped(old: Conjuncts, new: Conjuncts) -> tuple[Conjuncts, Conjuncts]:
    """Where one side has a union around the other, as for null, compare with that branch."""
    while True:
        old, new = _past_null(old), _past_null(new)
        if bool(old.clauses(*UNIONS)) == bool(new.clauses(*UNIONS)):
            return old, new
        plain, wrapped = (old, new) if new.clauses(*UNIONS) else (new, old)
        union = wrapped.clauses(*UNIONS)[0]
        if not (branch := _likest(plain, wrapped, union)):
            return old, new
        merged = wrapped.taking(union, branch)
        old, new = (plain, merged) if plain is old else (merged, plain)


def _past_null(side: Conjuncts) -> Conjuncts:
    for union in side.clauses(*UNIONS):
        branches = [each for each in union_of(union) if side.of(each).kinds != {"null"}]
        if len(branches) == 1:
            return _past_null(side.taking(union, branches[0]))
    return side


def _likest(plain: Conjuncts, wrapped: Conjuncts, union: Clause) -> Node | None:
    """The branch that `plain` has become, or has come from."""
    own = set(map(plain.translator.formula, plain.nodes))
    kinds = plain.kinds - {"null"} or plain.kinds
    sides = {each: wrapped.of(each) for each in union_of(union)}
    like = [each for each, side in sides.items() if side.kinds & kinds]

    def likeness(branch: Node) -> tuple[bool, int, int]:
        side = sides[branch]
        shared = side.names.keys() & plain.names.keys() - wrapped.names.keys()
        same = sum(side.at(name).formula is plain.at(name).formula for name in shared)
        return plain.translator.formula(branch) in own, same, len(shared)

    best = max(like, key=likeness, default=None)
    return best if best and (len(like) == 1 or any(likeness(best))) else None


def _inside(pair: Pair) -> Iterator[tuple[Conjuncts, Conjuncts, Route]]:
    old, new = pair.old, pair.new
    tail, kinds = max(old.prefix, new.prefix), new.kinds
    steps: list[str | int] = [name for name in old.names if name in new.names]

    def route(place: str, key: str | int | Formula) -> Route:
        """Once the value has another type, that says all about what was inside it."""
        is_kept = ("array" if isinstance(key, int) else "object") in kinds
        return Route(place, (Step(key, TRUE, TRUE if is_kept else FALSE, key == tail),))

    for step in (*steps, *range(tail + 1)):
        yield old.at(step), new.at(step), route("/*" if step == tail else pointer((step,)), step)
    for before, after in pair.matched("patternProperties") + pair.matched("additionalProperties"):
        if before and after and is_open(before) and is_open(after):
            assert isinstance(before.formula, Members)
            assert isinstance(after.formula, Members)
            names = both(before.formula.names, after.formula.names)
            sides = old.of(for_members(before)), new.of(for_members(after))
            yield *sides, route("/*", names)


def for_members(clause: Clause) -> Node | None:
    node = clause.node
    return (
        node.pattern_properties[clause.detail[0]] if clause.detail else node.additional_properties
    )


def is_open(clause: Clause) -> bool:
    node = for_members(clause)
    return node is not None and not node.never


def _in_place(pair: Pair) -> Iterator[tuple[Conjuncts, Conjuncts, Route]]:
    for keywords in (UNIONS, ("not",), ("if",), ("dependentSchemas",)):
        for before, after in pair.matched(*keywords):
            if before and after:
                # A change in a branch shows only where it changes what the whole keyword says.
                shows = differs(before.formula, after.formula)
                when = both(IS["object"], Has(before.detail[0])) if before.detail else TRUE
                for old, new in _parts(pair, before, after):
                    sides = pair.old.of(old), pair.new.of(new)
                    own = differs(sides[0].formula, sides[1].formula)
                    is_a_test = old is not None and old in (before.node.not_, before.node.if_)
                    applies = FALSE if is_a_test else both(sides[0].formula, when)
                    step = Step(None, both(shows, own, when), applies)
                    yield *sides, Route("", (step,), is_sure=False)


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
