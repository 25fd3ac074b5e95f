"""The sites next to a site: its members, its items and its branches."""

from collections.abc import Callable, Iterator
from functools import partial
from urllib.parse import unquote

from msgspec import Struct

from conformance.document.pointer import Steps, pointer
from conformance.document.values import Json
from conformance.generate.frame import Frame
from conformance.generate.site import UNEVALUATED, Site, Way
from conformance.regex.match import matcher
from conformance.schema.node import Node, conjuncts
from conformance.solve.atoms import (
    IS,
    Contains,
    Has,
    Item,
    Items,
    Members,
    Properties,
    SomeMember,
    holding,
    none_of,
)
from conformance.solve.formula import TRUE, All, ExactlyOne, Formula, all_of, any_of, both
from conformance.solve.search import Miss
from conformance.solve.translate import Clause
from conformance.solve.unevaluated import Unevaluated
from conformance.solve.unions import Tagged

MEMBER_KEYWORDS = ("properties", "patternProperties", "additionalProperties")
ITEM_KEYWORDS = ("prefixItems", "items")


class Neighbour(Struct, frozen=True):
    """A site that is not built yet: building one costs a search, and many are never visited."""

    name: str
    focus: list[Node]
    build: Callable[[], Site | Miss]


def neighbours(site: Site) -> Iterator[Neighbour]:
    yield from _branches(site)
    if site.valid.by_type["object"] is not False:
        yield from _members(site)
    if site.valid.by_type["array"] is not False:
        yield from _items(site)


def subschemas_at(nodes: list[Node], step: str | int) -> list[Node]:
    found: list[Node | None] = []
    for node in nodes:
        if isinstance(step, int):
            found.append(node.prefix_items[step] if step < len(node.prefix_items) else node.items)
            continue
        named = [node.properties[step]] if step in node.properties else []
        named += [child for each, child in node.pattern_properties.items() if matcher(each)(step)]
        found += named or [node.additional_properties]
    return [node for node in found if node]


def possible_subschemas(
    root: Node, document: Json, *, with_contains: bool = False
) -> Iterator[tuple[Steps, list[Node], Json]]:
    """Each value, outermost first, with the subschemas that judge it on any branch."""
    pending: list[tuple[Steps, list[Node], Json]] = [((), [root], document)]
    for steps, nodes, value in pending:
        for node in nodes:
            nodes += [part for part in node.in_place() if part not in nodes]
        yield steps, nodes, value
        if isinstance(value, dict | list):
            may_match = with_contains and isinstance(value, list)
            sought = [node.contains for node in nodes if may_match and node.contains]
            for step in value if isinstance(value, dict) else range(len(value)):
                if inside := subschemas_at(nodes, step) + sought:
                    pending.append(((*steps, step), inside, value[step]))


def undeclared_names(site: Site, clause: Clause) -> Formula:
    """The names that a keyword for undeclared members applies to."""
    declared = none_of(name for node in site.nodes for name in node.properties)
    if isinstance(clause.formula, Unevaluated):
        return both(declared, clause.formula.widest().matching.opposite)
    assert isinstance(clause.formula, Members)
    return both(declared, clause.formula.names)


def _members(site: Site) -> Iterator[Neighbour]:
    for name in dict.fromkeys(name for node in site.focus for name in node.properties):
        yield _inner(site, name)
    for clause in site.keyword("patternProperties", "additionalProperties", UNEVALUATED[0]):
        names = undeclared_names(site, clause)
        frame = site.reach(both(site.valid, IS["object"], SomeMember(names, TRUE)))
        if isinstance(frame, Frame):
            name = next(name for name in frame.value if names.holds(name))
            unevaluated = clause.keyword in UNEVALUATED
            yield _inner(
                site, name, clause, clause.node.unevaluated_properties if unevaluated else None
            )


def _items(site: Site) -> Iterator[Neighbour]:
    indexes = {index for node in site.focus for index in range(len(node.prefix_items))}
    indexes |= {len(node.prefix_items) for node in site.focus if node.items}
    for index in sorted(indexes):
        yield _inner(site, index)
    for clause in site.keyword("unevaluatedItems"):
        assert isinstance(clause.formula, Unevaluated)
        yield _inner(site, clause.formula.widest().prefix, clause, clause.node.unevaluated_items)
    for clause in site.keyword("contains", "minContains"):
        atom = clause.formula
        assert isinstance(atom, Contains)
        just_enough = Contains(0, atom.formula, max(atom.low, 1), max(atom.low, 1))
        frame = site.reach(both(site.valid, IS["array"], just_enough))
        if isinstance(frame, Frame):
            index = next(at for at, item in enumerate(frame.value) if atom.formula.holds(item))
            yield _inner(site, index, clause, clause.node.contains, just_enough)


def _inner(
    site: Site,
    step: str | int,
    through: Clause | None = None,
    extra: Node | None = None,
    also: Formula = TRUE,
) -> Neighbour:
    """The member or item at `step`. `extra` judges it too, by way of the clause `through`."""
    focus = conjuncts([extra] if extra else subschemas_at(site.focus, step))
    name = site.name + pointer((step,)) + (f"@{through.keyword}" if through and extra else "")

    def build() -> Site | Miss:
        keywords = MEMBER_KEYWORDS if isinstance(step, str) else ITEM_KEYWORDS
        applying = [clause for clause in site.clauses if clause.keyword in keywords]
        around = site.without(*applying, *([through] if through and extra else ()))

        def lift(goal: Formula) -> Formula:
            elsewhere = [_exempting(clause.formula, step) for clause in applying]
            if isinstance(also, Contains):  # the other matches, which this one completes
                others = Contains(int(step) + 1, also.formula, also.low - 1, also.low - 1)
                before = (Item(at, also.formula.opposite) for at in range(int(step)))
                elsewhere += [others, *before]
            return both(*elsewhere, holding(step, goal))

        wanted = site.logic.formula(extra)
        outer = site.reach(both(site.valid, also, holding(step, wanted)))
        if not isinstance(outer, Frame):  # nothing is valid there, so all that is left is to refuse
            outer = site.reach(both(around, lift(TRUE)))
        if not isinstance(outer, Frame):
            return outer
        nodes = conjuncts([*focus, *subschemas_at(site.nodes, step)])
        way = Way(site, step, around, lift)
        start = outer.enter(step, around)
        return _or_shared(Site(site.logic, name, focus, nodes, start, way, decisive=site.decisive))

    return Neighbour(name, focus, build)


def _exempting(formula: Formula, step: str | int) -> Formula:
    """The same demand on every member or item but the one at `step`."""
    match formula:
        case All(parts):
            return all_of(_exempting(part, step) for part in parts)
        case Properties(pairs):
            return Properties(tuple(pair for pair in pairs if pair[0] != step))
        case Members(names, each):
            return Members(both(names, none_of([step])), each)
        case Item(index) if index == step:
            return TRUE
        case Items(start, each) if isinstance(step, int) and start <= step:
            return both(*(Item(at, each) for at in range(start, step)), Items(step + 1, each))
    return formula


def _branches(site: Site) -> Iterator[Neighbour]:
    formula = site.logic.formula
    for clause in site.own:
        node, branch = clause.node, partial(_branch, site, clause)
        if clause.keyword in ("anyOf", "oneOf"):
            union = node.any_of if clause.keyword == "anyOf" else node.one_of
            tagged = clause.formula if isinstance(clause.formula, Tagged) else None
            every = tagged or ExactlyOne(tuple(map(formula, union)))
            for index, child in enumerate(union):
                label = _definition_name(child) or f"{clause.keyword}{index}"
                yield branch(label, child, partial(_none_of_the_others, every, index), union)
        elif clause.keyword == "not" and node.not_:
            yield branch("not", node.not_, lambda: TRUE)
        elif clause.keyword == "dependentSchemas":
            (name,) = clause.detail
            present = partial(both, IS["object"], Has(name))
            yield branch(f"with-{name}", node.dependent_schemas[name], present)
        elif clause.keyword == "if" and node.if_:
            met, then, otherwise = map(formula, (node.if_, node.then, node.else_))
            label = _position(node)
            for word, arm, when in (("then", node.then, met), ("else", node.else_, met.opposite)):
                if arm:
                    yield branch(word + label, arm, partial(both, when))
            differ = (both(then.opposite, otherwise), both(then, otherwise.opposite))
            yield branch("if" + label, node.if_, partial(any_of, differ))


def _none_of_the_others(union: ExactlyOne | Tagged, index: int) -> Formula:
    return union.others(index).opposite


def _branch(
    site: Site,
    clause: Clause,
    label: str,
    child: Node,
    deciding: Callable[[], Formula],
    union: list[Node] | None = None,
) -> Neighbour:
    focus = conjuncts([child])
    name = f"{site.name}@{label}"

    def build() -> Site | Miss:
        way = Way(site, None, deciding(), both)
        inner = Site(
            site.logic,
            name,
            focus,
            conjuncts([*focus, *site.nodes]),
            site.start.enter(None, way.around),
            way,
            site.opened | {clause},
            tuple(each for each in union or () if each is not child),
            site.decisive,
        )
        return _or_shared(inner)

    return Neighbour(name, focus, build)


def _or_shared(site: Site) -> Site:
    """Another branch of an `anyOf` may take all that is valid here. It must still be accepted."""
    if isinstance(site.base, Frame):
        return site
    opened = (clause for each in (site, *site.lineage()) for clause in each.opened)
    if any(clause.keyword == "anyOf" for clause in opened):
        base = (shared := site.out_of_context()).base
        if isinstance(base, Frame) and base.verdict.holds(base.value):
            return shared
    return site


def _definition_name(node: Node) -> str | None:
    return unquote(node.refs[0].location.rpartition("/")[2]).strip("#") if node.refs else None


def _position(node: Node) -> str:
    """Tells apart the conditions of one `allOf`."""
    parent, _, last = node.location.rpartition("/")
    return last if parent.endswith("/allOf") else ""
