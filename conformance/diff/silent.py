"""Breaks in which nothing is refused: a member that is no longer read, a default that changed."""

from collections.abc import Sequence
from functools import cache

from conformance.contracts.definitions import allows_anything
from conformance.diff import wire
from conformance.diff.changes import DiffDirection, Effect, Verdict, effects
from conformance.diff.inclusion import Prover, Reach, Use
from conformance.diff.pairs import Pair
from conformance.diff.routes import Route, Step
from conformance.diff.writers import Sender
from conformance.document.pointer import pointer
from conformance.document.values import Json
from conformance.generate.descent import subschemas_at
from conformance.regex.match import matcher
from conformance.schema.node import Node
from conformance.solve.atoms import holding
from conformance.solve.formula import FALSE, TRUE, Formula, any_of, both
from conformance.solve.search import Miss, found


def of_a_default(
    old: Sequence[Json], new: Sequence[Json], reach: Reach
) -> dict[DiffDirection, Effect]:
    """A request that leaves a value out relies on the default. One that is new only adds."""
    before, after = (wire.as_text(each[0] if each else None) for each in (old, new))
    if old and before != after and any(use.scope.side == "request" for use, _ in reach):
        breaks = Effect(Verdict.BREAKING, is_silent=True)
        return effects(breaks, breaks if new else None)
    return effects()


def of_a_member(prover: Prover, writer: Sender, pair: Pair, name: str, reach: Reach) -> Effect:
    """One that a subschema no longer declares, though another may."""
    member, effect = pair.old.at(name), Effect()
    is_sent = member.kinds and not writer.withholds(member.nodes)
    for use, way in reach if is_sent and "object" in pair.old.kinds & pair.new.kinds else ():
        if (verdict := _is_gone(prover, use, way, name, writer)) is not Verdict.COMPATIBLE:
            effect = Effect(verdict, None, use.scope, way.place + pointer((name,)), is_silent=True)
        if verdict is Verdict.BREAKING:
            break
    return effect


def _is_gone(prover: Prover, use: Use, way: Route, name: str, writer: Sender) -> Verdict:
    """Breaking if some old document has the member, and nothing in NEW declares it there."""
    formula = prover.translator.formula
    steps = [each for each in reversed(way.steps) if each.key is not None]

    @cache
    def declared(node: Node, depth: int) -> Formula:
        if depth == len(steps):
            own = TRUE if _declares(node, name, writer) else FALSE
        else:
            inner = any_of(declared(each, depth + 1) for each in _beyond(node, steps[depth]))
            own = FALSE if inner is FALSE else steps[depth].into(inner)
        arms = (node.then, node.else_, *node.dependent_schemas.values())
        ways = [own, *(declared(each, depth) for each in (*node.refs, *node.all_of, *arms) if each)]
        for union in (node.any_of, node.one_of):
            # A value that no branch takes has been lost for another reason, which is listed.
            is_refused = any_of(map(formula, union)).opposite
            ways += (both(any_of((formula(b), is_refused)), declared(b, depth)) for b in union)
        return any_of(ways)

    present, kept = way.leading_to(holding(name, TRUE)), declared(use.new.root, 0)
    if present is FALSE or kept is TRUE:
        return Verdict.COMPATIBLE
    if kept is FALSE:
        return Verdict.BREAKING
    sent = both(formula(use.old.root), writer.sends([use.old.root]))
    answer = prover.solver.solve(both(sent, present, kept.opposite))
    if found(answer):
        return Verdict.BREAKING
    return Verdict.COMPATIBLE if answer is Miss.EMPTY else Verdict.UNKNOWN


def _beyond(node: Node, step: Step) -> list[Node]:
    if isinstance(step.key, str | int):
        return subschemas_at([node], step.key)
    return [
        each for each in (*node.pattern_properties.values(), node.additional_properties) if each
    ]


def _declares(node: Node, name: str, writer: Sender) -> bool:
    """A map declares every member."""
    if name in node.properties:
        return not writer.withholds([node.properties[name]])
    others = node.additional_properties
    is_a_map = others and not (node.properties or others.never or allows_anything(others))
    is_matched = any(matcher(each)(name) for each in node.pattern_properties)
    return bool(is_a_map or is_matched or name in node.required)
