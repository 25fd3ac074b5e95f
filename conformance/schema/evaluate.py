"""Evaluation on the graph of nodes: slower than the fast path, but it says why, and how surely."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, repeat
from typing import TypeAlias

from conformance import limits
from conformance.document.pointer import Steps, pointer
from conformance.document.values import Json
from conformance.document.write import excerpt
from conformance.regex.match import matcher
from conformance.schema import assertions, implementation_defined
from conformance.schema.assertions import Fault
from conformance.schema.node import Node
from conformance.schema.tags import tags_of
from conformance.schema.verdict import DIALECT, Violation

Doubts: TypeAlias = frozenset[str]
_SURE: Doubts = frozenset()
_DIALECT: Doubts = frozenset([DIALECT])
_HERE: Steps = ()


class Outcome:
    """What one subschema makes of one value.

    `valid` takes formats as annotations and 1.0 as an integer. `doubts` names the
    implementation-defined choices under which a target could come to the other verdict.
    """

    __slots__ = (
        "doubts",
        "evaluated",
        "faults",
        "node",
        "parts",
        "refuted",
        "shaky",
        "valid",
    )

    def __init__(self, node: Node, faults: list[Fault]) -> None:
        self.node = node
        self.faults = faults
        self.valid = not faults
        self.doubts = _SURE
        self.parts: list[tuple[Steps, str, Outcome]] = []  # under which keyword each applies
        self.evaluated: set[str | int] = set()
        self.shaky = _SURE  # the choices under which `evaluated` could differ
        self.refuted = bool(faults)  # invalid beyond doubt

    def require(self, holds: bool, doubts: Doubts) -> None:
        if not holds:
            self.valid = False
            if not doubts:
                self.refuted, self.doubts = True, _SURE
        if doubts and not self.refuted:
            self.doubts |= doubts

    def demand(self, holds: bool, doubts: Doubts, fault: Fault) -> None:
        self.require(holds, doubts)
        if not holds:
            self.faults.append(fault)

    def include(self, keyword: str, part: Outcome, doubts: Doubts = _SURE) -> None:
        """Add a subschema that the same value must meet."""
        self.require(part.valid, part.doubts | doubts)
        self.parts.append((_HERE, keyword, part))
        self.evaluated |= part.evaluated
        self.shaky |= part.shaky

    def consider(self, keyword: str, part: Outcome) -> None:
        """Add a subschema that the same value may meet."""
        if not part.refuted:
            self.shaky |= part.doubts | part.shaky
        if part.valid:
            self.parts.append((_HERE, keyword, part))
            self.evaluated |= part.evaluated

    def descend(self, keyword: str, step: str | int, part: Outcome, doubts: Doubts = _SURE) -> None:
        """Add a subschema that a member or an item must meet."""
        self.require(part.valid, part.doubts if part.valid else part.doubts | doubts)
        self.parts.append(((step,), keyword, part))
        self.evaluated.add(step)


@limits.roomy
def evaluate(node: Node, value: Json) -> Outcome:
    return _Evaluation(_Evaluation(None)).of(node, value)


@limits.roomy
def holds_with(node: Node, value: Json, stand_ins: Mapping[Node, Node]) -> bool:
    """The verdict if each of some subschemas were another."""
    return Verdicts(stand_ins).of(node, value)


def applied(outcome: Outcome) -> Iterator[tuple[Steps, Node]]:
    """The subschemas that hold, each once at each place. Of an invalid value, some are missing."""
    return ((steps, part.node) for steps, _, _, part in _walk(outcome, False) if part.valid)


def violations(outcome: Outcome) -> Iterator[Violation]:
    for steps, keyword, parent, part in _walk(outcome, True):
        if part.node.never and keyword in _CLOSING:
            message = _CLOSING[keyword].format(excerpt(steps[-1]))
            yield Violation(pointer(steps), keyword, parent.location, message)
            continue
        for fault in part.faults:
            yield Violation(pointer(steps), fault[0], part.node.location, assertions.message(fault))


_CLOSING = {
    **dict.fromkeys(
        ("additionalProperties", "unevaluatedProperties"), "the member {} is not allowed"
    ),
    **dict.fromkeys(("items", "unevaluatedItems"), "no item is allowed at index {}"),
}


def _walk(outcome: Outcome, only_invalid: bool) -> Iterator[tuple[Steps, str, Node, Outcome]]:
    pending = [(_HERE, "", outcome.node, outcome)]
    seen = set()
    while pending:
        steps, _, _, part = entry = pending.pop()
        if (steps, part.node) not in seen and not (only_invalid and part.valid):
            seen.add((steps, part.node))
            yield entry
            for step, keyword, child in reversed(part.parts):
                pending.append((steps + step, keyword, part.node, child))


def _doubts(outcomes: Iterable[Outcome]) -> Doubts:
    return _SURE.union(*[outcome.doubts for outcome in outcomes])


def _count_doubts(outcomes: list[Outcome], least: int, most: int | None) -> Doubts:
    """The choices under which the number of valid outcomes could cross one of its bounds."""
    certain = sum(outcome.valid and not outcome.doubts for outcome in outcomes)
    possible = sum(outcome.valid or bool(outcome.doubts) for outcome in outcomes)
    most = len(outcomes) if most is None else most
    settled = possible < least or certain > most or (least <= certain and possible <= most)
    return _SURE if settled else _doubts(outcomes)


def _judged_members(node: Node, value: dict[str, Json]) -> Iterable[tuple[str, Json]]:
    """Those that some keyword of this subschema looks at, bar `unevaluatedProperties`."""
    if (
        node.additional_properties
        or node.pattern_properties
        or node.property_names
        or node.dependent_schemas
    ):
        return value.items()
    declared = node.properties
    return [(name, value[name]) for name in value if name in declared] if declared else ()


class _Evaluation:
    _may_use_tags = True

    def __init__(self, brief: _Evaluation | None) -> None:
        # Only the verdict of an alternative matters, so a brief evaluation ends at a first fault.
        self._is_brief = brief is None
        self._brief = brief
        # Without this, a recursive `oneOf` would take time exponential in the depth.
        self._known: dict[tuple[Node, int], Outcome] = {}

    def _try(self, node: Node, value: Json) -> Outcome:
        return (self._brief or self).of(node, value)

    def of(self, node: Node, value: Json) -> Outcome:
        key = node, id(value)
        if key in self._known:
            return self._known[key]
        outcome = self._known[key] = Outcome(node, assertions.faults(node, value))
        if node.foreign and type(value) is str and node.is_disputed(node.pattern, value):
            outcome.refuted = any(keyword != "pattern" for keyword, _, _ in outcome.faults)
            outcome.require(True, _DIALECT)
        if self._is_brief and outcome.refuted:
            return outcome
        if doubt := implementation_defined.doubt(node, value):
            outcome.require(True, frozenset([doubt]))
        self._in_place(outcome, node, value)
        if type(value) is dict:
            self._members(outcome, node, value)
        elif type(value) is list:
            self._items(outcome, node, value)
        return outcome

    def _in_place(self, outcome: Outcome, node: Node, value: Json) -> None:
        for child in node.refs:
            outcome.include("$ref", self.of(child, value))
        for child in node.all_of:
            outcome.include("allOf", self.of(child, value))
        if node.any_of:
            self._choice(outcome, "anyOf", node.any_of, value, None)
        if node.one_of:
            self._choice(outcome, "oneOf", node.one_of, value, 1)
        if node.not_:
            part = self._try(node.not_, value)
            fault = "not", "{} matches the schema that `not` forbids", (value,)
            outcome.demand(not part.valid, part.doubts, fault)
        if node.if_:
            self._conditional(outcome, node, self._try(node.if_, value), value)

    def _choice(
        self, outcome: Outcome, keyword: str, union: list[Node], value: Json, most: int | None
    ) -> None:
        tags = self._may_use_tags and tags_of(outcome.node, keyword)
        tried = map(union.__getitem__, tags.candidates(value)) if tags else union
        parts = [self._try(child, value) for child in tried]
        for part in parts:
            outcome.consider(keyword, part)
        count = sum(part.valid for part in parts)
        template = "{} of the {} alternatives match, where " + (
            "exactly one must" if most else "at least one must"
        )
        holds = count == 1 if most else count > 0
        outcome.demand(
            holds, _count_doubts(parts, 1, most), (keyword, template, (count, len(union)))
        )

    def _conditional(self, outcome: Outcome, node: Node, condition: Outcome, value: Json) -> None:
        outcome.consider("if", condition)
        taken, other = (node.then, node.else_) if condition.valid else (node.else_, node.then)
        part = self.of(taken, value) if taken else None
        doubts = _SURE
        if condition.doubts:
            rival = self._try(other, value) if other else None
            agree = (part is None or part.valid) == (rival is None or rival.valid)
            doubts = _SURE if agree and not (rival and rival.doubts) else condition.doubts
        if part:
            outcome.include("then" if condition.valid else "else", part, doubts)
        else:
            outcome.require(True, doubts)

    def _members(self, outcome: Outcome, node: Node, value: dict[str, Json]) -> None:
        for name, member in _judged_members(node, value):
            if self._is_brief and outcome.refuted:
                return
            covered = name in node.properties
            doubts = _SURE
            if node.foreign and any(node.is_disputed(key, name) for key in node.pattern_properties):
                doubts = _DIALECT
                outcome.require(True, doubts)
                outcome.shaky |= doubts
            if covered:
                outcome.descend("properties", name, self.of(node.properties[name], member))
            for pattern, child in node.pattern_properties.items():
                if matcher(pattern)(name):
                    covered = True
                    outcome.descend("patternProperties", name, self.of(child, member), doubts)
            if node.additional_properties and not covered:
                part = self.of(node.additional_properties, member)
                outcome.descend("additionalProperties", name, part, doubts)
            if node.property_names:
                part = self._try(node.property_names, name)
                fault = "propertyNames", "the name {} is not allowed", (name,)
                outcome.demand(part.valid, part.doubts, fault)
            if name in node.dependent_schemas:
                outcome.include("dependentSchemas", self.of(node.dependent_schemas[name], value))
        if rest := node.unevaluated_properties:
            self._unevaluated(outcome, "unevaluatedProperties", rest, value.items())

    def _items(self, outcome: Outcome, node: Node, value: list[Json]) -> None:
        for index, item in enumerate(value if node.items else value[: len(node.prefix_items)]):
            if self._is_brief and outcome.refuted:
                return
            if index < len(node.prefix_items):
                outcome.descend("prefixItems", index, self.of(node.prefix_items[index], item))
            elif node.items:
                outcome.descend("items", index, self.of(node.items, item))
        if node.contains:
            self._contains(outcome, node, [self._try(node.contains, item) for item in value])
        if node.unevaluated_items:
            self._unevaluated(outcome, "unevaluatedItems", node.unevaluated_items, enumerate(value))

    def _contains(self, outcome: Outcome, node: Node, parts: list[Outcome]) -> None:
        matches = [index for index, part in enumerate(parts) if part.valid]
        outcome.parts += [((index,), "contains", parts[index]) for index in matches]
        if node.contains_evaluates:
            outcome.evaluated.update(matches)
            outcome.shaky |= _doubts(parts)
        least, most = 1 if node.min_contains is None else node.min_contains, node.max_contains
        faults = list(
            assertions.count_faults(len(matches), least, most, "Contains", "matching items")
        )
        if not matches and node.min_contains is None:
            faults = [("contains", "no item matches the schema under `contains`", ())]
        outcome.faults += faults
        outcome.require(not faults, _count_doubts(parts, least, most))

    def _unevaluated(
        self, outcome: Outcome, keyword: str, rest: Node, entries: Iterable[tuple[str | int, Json]]
    ) -> None:
        outcome.require(True, outcome.shaky)
        for step, member in entries:
            if step not in outcome.evaluated:
                outcome.descend(keyword, step, self.of(rest, member), outcome.shaky)


class _Supposing(_Evaluation):
    _may_use_tags = False  # a stand-in may lack one

    def __init__(self, stand_ins: Mapping[Node, Node]) -> None:
        super().__init__(None)
        self._stand_ins = stand_ins

    def of(self, node: Node, value: Json) -> Outcome:
        return super().of(self._stand_ins.get(node, node), value)


class Verdicts:
    """`Outcome.valid` alone, at a fraction of the cost. It holds each value that it has judged."""

    def __init__(self, stand_ins: Mapping[Node, Node] | None = None) -> None:
        self._stand_ins = stand_ins or {}
        self._known: dict[tuple[Node, int], tuple[bool, Json]] = {}
        self._in_full = _Supposing(stand_ins) if stand_ins else _Evaluation(None)

    def of(self, node: Node, value: Json) -> bool:
        key = node, id(value)
        if key in self._known:
            return self._known[key][0]
        judge = self._stand_ins.get(node, node)
        if judge.unevaluated_properties or judge.unevaluated_items:
            holds = self._in_full.of(node, value).valid
        else:
            holds = (
                not assertions.faults(judge, value)
                and (type(value) is not dict or self._members(judge, value))
                and (type(value) is not list or self._items(judge, value))
                and self._in_place(judge, value)
            )
        self._known[key] = holds, value
        return holds

    def _in_place(self, node: Node, value: Json) -> bool:
        for child in node.refs + node.all_of:
            if not self.of(child, value):
                return False
        if node.any_of and not any(self._branches(node, "anyOf", node.any_of, value)):
            return False
        if node.one_of and sum(self._branches(node, "oneOf", node.one_of, value)) != 1:
            return False
        if node.not_ and self.of(node.not_, value):
            return False
        taken = node.if_ and (node.then if self.of(node.if_, value) else node.else_)
        return not taken or self.of(taken, value)

    def _branches(self, node: Node, keyword: str, union: list[Node], value: Json) -> Iterator[bool]:
        tags = not self._stand_ins and tags_of(node, keyword)
        tried = map(union.__getitem__, tags.candidates(value)) if tags else union
        return map(self.of, tried, repeat(value))

    def _members(self, node: Node, value: dict[str, Json]) -> bool:
        for name, member in _judged_members(node, value):
            judges = [node.properties[name]] if name in node.properties else []
            for pattern, child in node.pattern_properties.items():
                if matcher(pattern)(name):
                    judges.append(child)
            if node.additional_properties and not judges:
                judges.append(node.additional_properties)
            for judge in judges:
                if not self.of(judge, member):
                    return False
            if node.property_names and not self.of(node.property_names, name):
                return False
            if name in node.dependent_schemas and not self.of(node.dependent_schemas[name], value):
                return False
        return True

    def _items(self, node: Node, value: list[Json]) -> bool:
        judges = chain(node.prefix_items, repeat(node.items) if node.items else ())
        if not all(map(self.of, judges, value)):
            return False
        if not node.contains:
            return True
        count = sum(map(self.of, repeat(node.contains), value))
        least, most = 1 if node.min_contains is None else node.min_contains, node.max_contains
        return least <= count and (most is None or count <= most)
