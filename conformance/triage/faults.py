"""What is wrong with an invalid document, as a path of checks from the schema's root to a keyword.

A target that skips any one check of the path lets the document in.
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple, TypeAlias

from conformance.case import Case
from conformance.document.canonical import to_binary64
from conformance.document.pointer import Steps, at
from conformance.document.values import Json, Number, map_numbers, type_of
from conformance.document.write import excerpt, write
from conformance.schema import assertions
from conformance.schema.evaluate import Outcome, evaluate, violations
from conformance.schema.node import Node, conjuncts, types_of
from conformance.triage.group import root

INSIDE = "inside"  # stands for all that is asked of the contents of an object or an array
OF_THE_VALUE = ("type", "enum", "const")
CLOSING = ("additionalProperties", "unevaluatedProperties")
UNIONS = ("anyOf", "oneOf")
# These are one feature of a validator, which has them all or none.
_FAMILY = {"minContains": "contains", "maxContains": "contains", "then": "if", "else": "if"}
_NAMING_MEMBERS = ("required", "dependentRequired")
_ANNOTATIONS = ("description", "title", "$comment", "examples", "example", "deprecated")
_MOST_FAULTS = 8


class Link(NamedTuple):
    """One check. A keyword is one link, and each name or subschema under it is another."""

    node: Node
    keyword: str  # as the schema spells it
    detail: object = None
    depth: int = 0  # of the value in the document


Path: TypeAlias = tuple[Link, ...]


class Fault(NamedTuple):
    path: Path
    node: Node
    keyword: str  # that fails, as the schema spells it
    steps: Steps  # to the value that it judges
    value: Json
    names: tuple[str, ...]  # the members that it asks for
    message: str


def faults_of(document: Json, schema: Node, case: Case) -> list[Fault]:
    """The one that the case aims at comes first."""
    # To most targets `1e-400` is 0, and it gets in if 0 does.
    for reading in (map_numbers(document, _flushed), document):
        walk = _walk(evaluate(schema, reading), reading, (), case.location)
        if faults := list(islice(walk, _MOST_FAULTS)):
            faults.sort(key=lambda f: (f.keyword != case.keyword, f.node.location != case.location))
            return [_through_contents(fault, document) for fault in faults]
    return []


def content(nodes: Iterable[Node]) -> list[str]:
    """What subschemas demand: the same for a definition, its uses and its copies."""
    demands = (
        {name: value for name, value in node.source.items() if name not in (*_ANNOTATIONS, "$ref")}
        if isinstance(node.source, dict)
        else node.source
        for node in conjuncts(nodes)
    )
    return sorted({write(each) for each in demands} - {"{}"})


def roots_of(fault: Fault) -> list[str]:
    """The keyword with its value, and the subschema, where two keywords are one check."""
    if fault.names:
        return [root(fault.keyword, fault.names)]
    source = fault.node.source if isinstance(fault.node.source, dict) else {}
    roots = [root(fault.keyword, write(source.get(fault.keyword))), root(content([fault.node]))]
    if fault.keyword == "const":  # an unknown tag is one mistake, whichever branch it is tried on
        roots += [root(content([link.node])) for link in fault.path if link.keyword in UNIONS][-1:]
    return roots


def roots_at(name: str | None, nodes: Iterable[Node], *, of_value: bool) -> list[str]:
    """Of a place in a valid document, alike in every contract that uses or copies its subschema.

    `name` is that of a declared member. `of_value`: the check of a value may be to blame, which
    members of other names may share.
    """
    nodes = list(map(_without_null, nodes))
    demands = content(nodes)
    is_specific = any(node.pattern or node.enum or node.format for node in conjuncts(nodes))
    return [root(name, demands), *([root(None, demands)] if of_value and is_specific else [])]


def _without_null(node: Node) -> Node:
    """The model of an update often has the members of the creation's, each "or null"."""
    rest = [each for each in (*node.any_of, *node.one_of) if types_of(each) != {"null"}]
    return rest[0] if len(rest) == 1 and not node.types else node


def _flushed(number: Number) -> Number:
    return 0 if isinstance(number, Decimal) and to_binary64(number) == 0 else number


def _walk(outcome: Outcome, value: Json, steps: Steps, aim: str | None) -> Iterator[Fault]:
    node, depth = outcome.node, len(steps)

    def links(keyword: str, detail: object) -> Path:
        family = _FAMILY.get(keyword, keyword)
        written = node.spelled.get(family, family)
        return Link(node, written, None, depth), Link(node, written, detail, depth)

    def within(keyword: str, part: Outcome, step: Steps) -> Iterator[Fault]:
        for fault in _walk(part, value[step[0]] if step else value, steps + step, aim):
            if fault.keyword == "false" and step and keyword != "properties":
                what = f"the member {excerpt(step[0])}" if isinstance(step[0], str) else "this item"
                written, message = node.spelled.get(keyword, keyword), f"{what} is not allowed"
                fault = fault._replace(node=node, keyword=written, message=message)
            yield fault._replace(path=links(keyword, part.node) + fault.path)

    for found in outcome.faults:
        keyword = found[0]
        union = {"anyOf": node.any_of, "oneOf": node.one_of}.get(keyword)
        if union and (branch := _closest(union, value, aim)):
            yield from within(keyword, branch, ())
            continue
        names = tuple(found[2]) if keyword in _NAMING_MEMBERS else ()
        path, written = links(keyword, (keyword, *names)), node.spelled.get(keyword, keyword)
        message = (union and _of_no_type(union, value)) or assertions.message(found)
        yield Fault(path, node, written, steps, value, names, message)
    for step, keyword, part in outcome.parts:
        if not part.valid:
            yield from within(keyword, part, step)


def _of_no_type(union: list[Node], value: Json) -> str | None:
    """As of a list of types, which is all that many a union is."""
    named = dict.fromkeys(name for node in conjuncts(union) for name in node.types or ())
    if not named or any(type_of(value) in types_of(branch) for branch in union):
        return None
    return f"{excerpt(value)} is not of type {' or '.join(named)}"


def _closest(union: list[Node], value: Json, aim: str | None) -> Outcome | None:
    """The branch that the value was meant for, if none holds and one stands out."""
    outcomes = [evaluate(branch, value) for branch in union]
    if any(outcome.valid for outcome in outcomes):
        return None

    def distance(outcome: Outcome) -> tuple[int, ...]:
        found = list(violations(outcome))
        return (
            any(each.keyword == "type" and not each.pointer for each in found),
            any(each.keyword == "const" and each.location != aim for each in found),
            all(each.location != aim for each in found),
            len(found),
            -max((each.pointer.count("/") for each in found), default=0),  # it has got further in
        )

    ranked = sorted(zip(map(distance, outcomes), outcomes, strict=True), key=lambda pair: pair[0])
    (least, best), *others = ranked
    is_of_no_type = least[0]  # then it is as far from each
    return None if others and (is_of_no_type or others[0][0] == least) else best


def _through_contents(fault: Fault, document: Json) -> Fault:
    """A target may make sure that a value is an object, and never look inside."""
    path: list[Link] = []
    is_of_whole = fault.path[-1].keyword in (*OF_THE_VALUE, "false")
    is_of_whole = is_of_whole or type_of(fault.value) not in types_of(fault.node)
    for link in fault.path:
        if not path or link.depth > path[-1].depth:
            value = at(document, fault.steps[: link.depth])
            if isinstance(value, dict | list) and not (
                is_of_whole and link.depth == len(fault.steps)
            ):
                path.append(Link(link.node, INSIDE, type_of(value), link.depth))
        path.append(link)
    return fault._replace(path=tuple(path))
