"""One keyword that a target leaves out of a branch or a condition, and that shows in several ways.

A branch that takes too much lets in what was aimed at its neighbours. Under `oneOf`, `if`, `not` or
`contains`, it also gets valid documents refused. So each keyword there is supposed to be absent, to
see whether the schema would then give the target's answers.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace as with_fields
from typing import Any, NamedTuple

from msgspec.structs import replace

from conformance.case import Case
from conformance.codes import code_named
from conformance.document.parse import parse
from conformance.errors import InputError
from conformance.generate.descent import possible_subschemas
from conformance.invariants.check import Symptom
from conformance.invariants.probed import code_of_keyword
from conformance.schema.evaluate import evaluate, holds_with
from conformance.schema.keywords import FIELDS
from conformance.schema.node import Node, reachable_from
from conformance.schema.verdict import Expect
from conformance.triage.evidence import Evidence
from conformance.triage.group import Group, root, swept
from conformance.triage.localise.faults import content
from conformance.triage.localise.lax import unenforced

_BLANK = Node("", True)
_SUSPECTS = 60
_OF_A_GROUP = 12  # failures that are looked at
_RIGHT_ANSWERS = 300  # of each kind, besides those that are about the keyword's own subschema
_ALSO_REFUSES = " Valid documents are refused for it too, as they then match where they should not."


class Omission(NamedTuple):
    node: Node
    keyword: str
    name: str | None = None  # the one member, of `required`

    def changes(self, schema: Node, cases: Iterable[Case]) -> Iterator[bool]:
        """For each case, whether it would get the other verdict."""
        field = FIELDS[self.keyword]
        rest = [each for each in self.node.required if each != self.name]
        value: Any = getattr(_BLANK, field) if self.name is None else rest
        stand_ins = {self.node: with_fields(self.node, **{field: value})}
        for case in cases:
            yield holds_with(schema, parse(case.text), stand_ins) != (case.expect is Expect.ACCEPT)


def with_omissions_as_one(groups: list[Group], evidence: Evidence, schema: Node) -> list[Group]:
    nodes = schema.reachable() if groups[1:] else []
    # Under `unevaluated*`, a valid document also needs the subschemas that it meets.
    is_closed = any(node.unevaluated_properties or node.unevaluated_items for node in nodes)
    if not (eligible := set(nodes) if is_closed else _in_a_choice(nodes)):
        return groups
    suspects = [_suspects(group, schema, eligible) for group in groups]
    if is_closed:
        every = {each: None for found in suspects for each in found}
        suspects = [
            every if _is_refusal(g) else own for g, own in zip(groups, suspects, strict=True)
        ]
    counts = Counter(each for found in suspects for each in found)
    left = dict(enumerate(groups))
    shared = (omission for omission, count in counts.most_common(_SUSPECTS) if count > 1)
    explaining = {
        omission: [
            number
            for number, group in left.items()
            if omission in suspects[number] and all(omission.changes(schema, _cases(group)))
        ]
        for omission in shared
    }
    for omission, numbers in sorted(explaining.items(), key=lambda pair: -len(pair[1])):
        alike = {number: left[number] for number in numbers if number in left}
        if len(alike) > 1 and (merged := _as_one(alike, omission, evidence, schema)):
            left = {number: left[number] for number in left if number not in alike} | merged
    return [left[number] for number in sorted(left)]


def _as_one(
    groups: dict[int, Group], omission: Omission, evidence: Evidence, schema: Node
) -> dict[int, Group] | None:
    """A keyword that is only lax may be so in two ways. Then only the refusals are its doing."""
    accepting = [n for n, each in groups.items() if not _is_refusal(each)]
    roots: tuple[str, ...]
    if len(accepting) != 1 and _is_total(omission, evidence, schema):
        keyword = omission.node.spelled.get(omission.keyword, omission.keyword)
        # Its other places, outside any branch, may be known under one of these.
        named = (each.diagnosis for each in groups.values())
        codes = (code_of_keyword(keyword), "any-string-accepted")
        diagnosis = next((each for each in named if each.code in codes), unenforced(keyword))
        known = (each for g in groups.values() if g.diagnosis.code in codes for each in g.roots)
        roots = (root(keyword, content([omission.node])), *known)
        apart: list[int] = []
    elif accepting:
        diagnosis, roots = groups[accepting[0]].diagnosis, groups[accepting[0]].roots
        apart = accepting[1:]
    else:
        return None
    if len(accepting) < len(groups):
        diagnosis = replace(diagnosis, hint=diagnosis.hint + _ALSO_REFUSES)
    merged = {number: groups[number] for number in apart}
    homes: dict[str, int] = {}
    for number in (each for each in dict.fromkeys([*accepting, *groups]) if each not in apart):
        group = groups[number]
        if (home := homes.setdefault(group.invariant, number)) == number:
            merged[number] = replace(group, diagnosis=diagnosis, roots=roots)
        else:
            more = [replace(each, place="") for each in group.failures]
            merged[home] = replace(merged[home], failures=merged[home].failures + more)
    return merged


def _is_total(omission: Omission, evidence: Evidence, schema: Node) -> bool:
    """Would every answer that was right still be so?"""
    own = (case for case in evidence.refused if case.location == omission.node.location)
    spread = (
        each[:: len(each) // _RIGHT_ANSWERS + 1] for each in (evidence.refused, evidence.accepted)
    )
    return not any(any(omission.changes(schema, _parsable(each))) for each in (own, *spread))


def _cases(group: Group) -> list[Case]:
    failures = swept(group.failures)
    return [each.case for each in failures[:: len(failures) // _OF_A_GROUP + 1]]


def _parsable(cases: Iterable[Case]) -> Iterator[Case]:
    for case in cases:
        with suppress(InputError):
            parse(case.text)
            yield case


def _is_refusal(group: Group) -> bool:
    return group.failures[0].symptom is Symptom.REFUSED


def _in_a_choice(nodes: list[Node]) -> set[Node]:
    heads = (each for n in nodes for each in (*n.any_of, *n.one_of, n.not_, n.if_, n.contains))
    return set(reachable_from(list(filter(None, heads))))


def _suspects(group: Group, schema: Node, eligible: set[Node]) -> dict[Omission, None]:
    """The keywords that some part of its document fails, on any branch."""
    cases = _cases(group)
    if group.failures[0].repairs and not code_named(group.diagnosis.code).is_local:
        return {}  # the target has mended the document, so it did not overlook the fault
    if cases[0].is_random:
        return {}  # too few others are like it, to refute a guess
    if any(c.expect is Expect.EITHER for c in cases) or len(list(_parsable(cases))) < len(cases):
        return {}
    found: dict[Omission, None] = {}
    places = possible_subschemas(schema, parse(cases[0].text), with_contains=True)
    for node, value in ((node, value) for _, nodes, value in places for node in nodes):
        if node in eligible and not (outcome := evaluate(node, value)).valid:
            keywords = [keyword for keyword, _, _ in outcome.faults]
            keywords += (keyword for _, keyword, part in outcome.parts if not part.valid)
            found |= {
                Omission(node, k): None for k in keywords if k in FIELDS and k != "properties"
            }
            for keyword, _, names in outcome.faults:
                found |= {Omission(node, keyword, names[0]): None} if keyword == "required" else {}
    return found
