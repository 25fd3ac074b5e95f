"""What was edited between two subschemas, in words, with the demands that the edit swapped."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from conformance.diff.codes import ChangeCode
from conformance.diff.enums import listed_in, listing, relisted
from conformance.diff.pairs import UNIONS, Conjuncts, Pair, for_members, is_open, name_of, union_of
from conformance.document.pointer import pointer
from conformance.document.values import TYPES, Json
from conformance.document.write import excerpt, write
from conformance.schema.dialect import ASSERTING
from conformance.schema.keywords import FIELDS
from conformance.schema.node import Node
from conformance.solve.atoms import IS, WHOLE, Has, Members, Properties, none_of
from conformance.solve.formula import TRUE, Formula, any_of, both
from conformance.solve.translate import Clause

_CONTAINS = ("contains", "minContains", "maxContains")
_COMPARED_AS_WRITTEN = {
    ("minimum", "exclusiveMinimum"): ChangeCode.RANGE_CHANGED,
    ("maximum", "exclusiveMaximum"): ChangeCode.RANGE_CHANGED,
    ("multipleOf",): ChangeCode.MULTIPLE_OF_CHANGED,
    ("pattern",): ChangeCode.PATTERN_CHANGED,
    ("minLength",): ChangeCode.LENGTH_CHANGED,
    ("maxLength",): ChangeCode.LENGTH_CHANGED,
    ("uniqueItems",): ChangeCode.UNIQUE_ITEMS_CHANGED,
    ("minItems",): ChangeCode.ITEM_COUNT_CHANGED,
    ("maxItems",): ChangeCode.ITEM_COUNT_CHANGED,
    ("minProperties",): ChangeCode.MEMBER_COUNT_CHANGED,
    ("maxProperties",): ChangeCode.MEMBER_COUNT_CHANGED,
    _CONTAINS: ChangeCode.CONTAINS_CHANGED,
    ("propertyNames",): ChangeCode.MEMBER_NAMES_CHANGED,
    ("unevaluatedProperties",): ChangeCode.UNDECLARED_MEMBERS_CHANGED,
    ("unevaluatedItems",): ChangeCode.UNEVALUATED_ITEMS_CHANGED,
}
_OF_OTHER_MEMBERS = ("additionalProperties", "unevaluatedProperties")


class Edit(Struct, frozen=True):
    """`old` and `new` are what each side demands, in the one respect that was edited."""

    code: ChangeCode
    message: str
    location: str  # a keyword of the new schema, or in the old one if it is gone
    detail: str = ""
    old: Formula = TRUE
    new: Formula = TRUE
    inside: str = ""  # the member that it is about
    brings: Sequence[Node | None] = ()  # new subschemas, which `detail` does not spell out
    defaults: tuple[Sequence[Json], Sequence[Json]] = (), ()  # that of each side, if it has one


Edits: TypeAlias = Iterator[Edit]


def edits(pair: Pair, possible: Callable[[Formula], bool]) -> Edits:
    if pair.old.formula is not pair.new.formula:
        yield from _types(pair, possible)
        yield from _other_branches(pair)
        for family in (_values, _as_written, _required, _members, _undeclared, _unions, _logic):
            yield from (within_branches(pair, edit) for edit in family(pair))


def within_branches(pair: Pair, edit: Edit) -> Edit:
    """An edit of the branches that were taken says nothing of null, nor of the other branches."""
    if not (pair.old.taken or pair.new.taken):
        return edit
    outside_old, outside_new = (
        any_of((IS["null"], side.of(*side.taken.values()).formula.opposite))
        for side in (pair.old, pair.new)
    )
    return replace(edit, old=any_of((edit.old, outside_new)), new=any_of((edit.new, outside_old)))


def _other_branches(pair: Pair) -> Edits:
    """Those beside the one that was taken. One of a new type is an edit of the type."""
    for side, other in ((pair.old, pair.new), (pair.new, pair.old)):
        for union, taken in side.taken.items():
            for branch in union_of(union):
                if branch is not taken and side.of(branch).kinds & other.kinds - {"null"}:
                    demands = union.formula, other.formula
                    is_new = side is pair.new
                    yield _branch(
                        pair, union, branch, is_new, *(demands[::-1] if is_new else demands)
                    )


def _where(pair: Pair, *keywords: str) -> str:
    clauses = pair.new.clauses(*keywords) or pair.old.clauses(*keywords)
    return _location(clauses[-1]) if clauses else (pair.new.nodes or pair.old.nodes)[-1].location


def _location(clause: Clause) -> str:
    return clause.node.location + ("" if clause.node.never else pointer((clause.written,)))


def _held_by(clause: Clause | None) -> list[Node | None]:
    """The subschemas of a keyword."""
    if clause is None:
        return []
    node = clause.node
    if clause.keyword == "if":
        return [node.if_, node.then, node.else_]
    held = node.contains if clause.keyword in _CONTAINS else getattr(node, FIELDS[clause.keyword])
    held = held[clause.detail[0]] if isinstance(held, dict) else held
    return [each for each in (held if isinstance(held, list) else [held]) if isinstance(each, Node)]


def became(subject: str, before: str, after: str) -> str:
    if before and after:
        return f"{subject} changed" + ("" if before == after else f" from {before} to {after}")
    return f"{subject} {after} was added" if after else f"{subject} {before} was removed"


def _types(pair: Pair, possible: Callable[[Formula], bool]) -> Edits:
    kinds: dict[str, Formula] = {kind: IS[kind] for kind in TYPES}
    kinds["number with a fraction"] = WHOLE.opposite
    gained: dict[str, Formula] = {}
    lost: dict[str, Formula] = {}
    for name, kind in kinds.items():
        before, after = (possible(both(side.formula, kind)) for side in (pair.old, pair.new))
        if before != after and not (name not in TYPES and "number" in gained | lost):
            (gained if after else lost)[name] = kind
    location = _where(pair, "type", "false")
    if lost:
        message = f"no longer allowed: {', '.join(lost)}"
        yield Edit(
            ChangeCode.TYPE_REMOVED,
            message,
            location,
            ", ".join(lost),
            new=any_of(lost.values()).opposite,
        )
    if gained:
        message = f"now allowed: {', '.join(gained)}"
        yield Edit(
            ChangeCode.TYPE_ADDED,
            message,
            location,
            ", ".join(gained),
            old=any_of(gained.values()).opposite,
        )


def _values(pair: Pair) -> Edits:
    before, after = listed_in(pair.old), listed_in(pair.new)
    old, new = (side.demand("enum", "const") for side in (pair.old, pair.new))
    location = _where(pair, "enum", "const")
    branch = "one branch is " if any(not step.place for _, step in pair.holders) else ""
    if before is not None and after is not None:
        if lost := [value for value in before if not new.holds(value)]:
            message = f"no longer listed: {listing(lost)}"
            yield Edit(
                ChangeCode.ENUM_VALUE_REMOVED, message, location, detail_of(lost), new=none_of(lost)
            )
        if gained := [value for value in after if not old.holds(value)]:
            message = f"now listed: {listing(gained)}"
            yield Edit(
                ChangeCode.ENUM_VALUE_ADDED,
                message,
                location,
                detail_of(gained),
                old=none_of(gained),
            )
    elif after is not None:
        message = relisted(pair) or f"{branch}now limited to {listing(after)}"
        yield Edit(ChangeCode.ENUM_ADDED, message, location, detail_of(after), new=new)
    elif before is not None:
        message = relisted(pair) or f"{branch}no longer limited to {listing(before)}"
        yield Edit(ChangeCode.ENUM_REMOVED, message, location, old=old)


def detail_of(values: list[Json]) -> str:
    return ",".join(sorted(each if isinstance(each, str) else write(each) for each in values))


def _as_written(pair: Pair) -> Edits:
    for keywords, code in _COMPARED_AS_WRITTEN.items():
        old, new = pair.old.demand(*keywords), pair.new.demand(*keywords)
        if old is not new:
            sides = pair.old.clauses(*keywords), pair.new.clauses(*keywords)
            names = {clause.written for clauses in sides for clause in clauses}
            before, after = (
                " and ".join(_spelling(each, named=len(names) > 1) for each in clauses)
                for clauses in sides
            )
            subject = f"`{min(names)}`" if len(names) == 1 else "the limit"
            detail = detail_of([each.node.source.get(each.written) for each in sides[1]])
            message = became(subject, before, after)
            held = [node for each in sides[1] for node in _held_by(each)]
            yield Edit(code, message, _where(pair, *keywords), detail, old, new, brings=held)


def _spelling(clause: Clause, named: bool) -> str:
    value = excerpt(clause.node.source.get(clause.written), 80)
    return f"`{clause.written}` {value}" if named else value


def _required(pair: Pair) -> Edits:
    for keyword in ("required", "dependentRequired"):
        before, after = (
            {clause.detail: clause for clause in side.clauses(keyword)}
            for side in (pair.old, pair.new)
        )
        for detail, clause in (before | after).items():
            if (detail in before) != (detail in after):
                beside = f" beside {excerpt(detail[0])}" if len(detail) > 1 else ""
                now = detail in after
                message = f"{excerpt(detail[-1])} is {'now' if now else 'no longer'} required"
                demands = (TRUE, clause.formula) if now else (clause.formula, TRUE)
                code = ChangeCode.REQUIRED_ADDED if now else ChangeCode.REQUIRED_REMOVED
                yield Edit(code, message + beside, _location(clause), ",".join(detail), *demands)


def _members(pair: Pair) -> Edits:
    old, new = pair.old, pair.new
    for name in old.names | new.names:
        if (name in old.names) != (name in new.names):
            now = name in new.names
            declaring = next(n for n in (new if now else old).nodes if name in n.properties)
            message = f"the member {excerpt(name)} is {'new' if now else 'no longer declared'}"
            was, becomes = (_member_demand(side, name) for side in (old, new))
            code = ChangeCode.MEMBER_ADDED if now else ChangeCode.MEMBER_REMOVED
            at = declaring.properties[name].location
            yield Edit(code, message, at, "", was, becomes, name, new.at(name).nodes)


def _member_demand(side: Conjuncts, name: str) -> Formula:
    own = Properties(((name, side.at(name).formula),))
    if name in side.names:
        return own
    return both(own, any_of((Has(name).opposite, side.demand("unevaluatedProperties"))))


def _undeclared(pair: Pair) -> Edits:
    undeclared = none_of(pair.old.names | pair.new.names)

    def demand(clause: Clause | None) -> Formula:
        if clause is None:
            return TRUE
        assert isinstance(clause.formula, Members)
        return Members(both(undeclared, clause.formula.names), clause.formula.formula)

    def state(clause: Clause | None) -> str:
        if clause and not is_open(clause):
            return "refused"
        is_free = not clause or all(pair.old.of(for_members(clause)).formula.by_type.values())
        return "free" if is_free else "constrained"

    for before, after in pair.matched("additionalProperties"):
        if state(before) != state(after):
            message = f"undeclared members were {state(before)}, and are now {state(after)}"
            location = _where(pair, "additionalProperties")
            code = ChangeCode.UNDECLARED_MEMBERS_CHANGED
            demands = demand(before), demand(after)
            yield Edit(code, message, location, state(after), *demands, brings=_held_by(after))
    for before, after in pair.matched("patternProperties"):
        clause = after or before
        if clause and state(before) != state(after):
            subject = f"members that match {excerpt(clause.detail[0], 80)}"
            change = "are now declared" if not before else "are no longer declared"
            change = f"are now {state(after)}" if before and after else change
            assert isinstance(clause.formula, Members)
            others = Members(clause.formula.names, TRUE.opposite)
            old, new = (
                any_of((others, side.demand("patternProperties", *_OF_OTHER_MEMBERS)))
                for side in (pair.old, pair.new)
            )
            code, detail = ChangeCode.PATTERN_MEMBERS_CHANGED, clause.detail[0]
            message, held = f"{subject} {change}", _held_by(after)
            yield Edit(code, message, _location(clause), detail, old, new, brings=held)


def _unions(pair: Pair) -> Edits:
    formula = pair.old.translator.formula
    for before, after in pair.matched(*UNIONS):
        if not (before and after):
            edit = _whole_keyword(ChangeCode.UNION_CHANGED, before, after)
            yield replace(edit, message=relisted(pair) or edit.message)
            continue
        if before.keyword != after.keyword:
            message = f"`{before.keyword}` became `{after.keyword}`"
            shared = any_of(map(formula, union_of(before))), any_of(map(formula, union_of(after)))
            excused = both(*shared).opposite
            was, becomes = (any_of((excused, each.formula)) for each in (before, after))
            code, held = ChangeCode.UNION_CHANGED, _held_by(after)
            yield Edit(code, message, _location(after), old=was, new=becomes, brings=held)
        branches = pair.branches(before, after)
        successors = [new for old, new in branches if not old]
        for old, new in branches:
            if (branch := old or new) and not (old and new):
                edit = _branch(pair, after, branch, bool(new), before.formula, after.formula)
                yield edit if new else replace(edit, brings=successors)


def _branch(
    pair: Pair, union: Clause, branch: Node, is_new: bool, old: Formula, new: Formula
) -> Edit:
    matches = pair.old.translator.formula(branch)
    name, fate = _branch_name(branch), "is new" if is_new else "was removed"
    code = ChangeCode.BRANCH_ADDED if is_new else ChangeCode.BRANCH_REMOVED
    message = f"the `{union.keyword}` branch {name} {fate}"
    # It is this branch's doing only where the value matches it.
    was, becomes = (any_of((matches.opposite, each)) for each in (old, new))
    return Edit(code, message, branch.location, name.strip('"'), was, becomes, brings=[branch])


def _branch_name(branch: Node) -> str:
    source = branch.source
    if isinstance(source, dict):
        source = source.get("title") or {k: v for k, v in source.items() if k in ASSERTING}
    return excerpt(name_of(branch) or source)


def _logic(pair: Pair) -> Edits:
    for keyword in ("not", "if", "dependentSchemas"):
        for before, after in pair.matched(keyword):
            if not (before and after):
                yield _whole_keyword(ChangeCode.CONDITION_CHANGED, before, after)


def _whole_keyword(code: ChangeCode, before: Clause | None, after: Clause | None) -> Edit:
    clause = after or before
    assert clause
    subject = " ".join((f"`{clause.written}`", *map(excerpt, clause.detail)))
    was, becomes = (each.formula if each else TRUE for each in (before, after))
    fate = "added" if after else "removed"
    detail = ",".join((fate, *clause.detail))
    message = f"{subject} was {fate}"
    return Edit(code, message, _location(clause), detail, was, becomes, brings=_held_by(after))
