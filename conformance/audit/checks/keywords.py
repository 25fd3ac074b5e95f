"""Keywords that do nothing: misspelt, unknown to their draft, or about another type."""

from collections.abc import Iterator

from conformance.audit.finding import AuditCheck, AuditFinding, listed
from conformance.audit.subject import AuditScope
from conformance.case import Invariant
from conformance.document.pointer import pointer
from conformance.document.values import TYPES
from conformance.schema.node import Node
from conformance.schema.remarks import slips

MISSPELT = AuditCheck("misspelt-keyword", Invariant.VALIDATION, "each keyword is known")
IGNORED = AuditCheck("ignored-keyword", Invariant.VALIDATION, "each keyword has an effect")

# Generators write these on values of any type, and no promise hangs on them there.
_HARMLESS = ("additionalProperties", "uniqueItems")
_PARTNERS = {"then": "if", "else": "if", "minContains": "contains", "maxContains": "contains"}


def keywords(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    place = subject.schema.place_of(node)
    for slip in slips(place):
        check = MISSPELT if slip.meant else IGNORED
        harmless = slip.key == "additionalItems" and not node.prefix_items
        binding = not (harmless or _only_repeats(node, slip.key))
        yield check.at(_at(node, slip.key), slip.remark, binding=binding)
    active = place.dialect.active(node.source) if isinstance(node.source, dict) else {}
    for keyword, partner in _PARTNERS.items():
        if keyword in active and partner not in active:
            yield IGNORED.at(_at(node, keyword), f"`{keyword}` has no effect without `{partner}`")
    if "if" in active and not (node.then or node.else_ or _is_evaluated(subject, node)):
        yield IGNORED.at(_at(node, "if"), "`if` has no effect without `then` or `else`")
    yield from _about_other_types(subject, node)


def _about_other_types(subject: AuditScope, node: Node) -> Iterator[AuditFinding]:
    allowed = {name.replace("integer", "number") for name in node.types or TYPES}
    for clause in subject.direct_clauses([node]):
        if clause.keyword in ("type", "enum", "const", "not", "false", "format"):
            continue
        about = {kind for kind, answer in clause.formula.by_type.items() if answer is None}
        if about and about.isdisjoint(allowed):
            message = (
                f"`{clause.written}` is about {min(about)}s, and has no effect on "
                f"{listed([f'{name}s' for name in node.types or ()])}"
            )
            binding = clause.keyword not in _HARMLESS
            yield IGNORED.at(_at(node, clause.written), message, binding=binding)


def _at(node: Node, keyword: str) -> str:
    return node.location + pointer((keyword,))


def _only_repeats(node: Node, keyword: str) -> bool:
    """Beside a `$ref`, a keyword may just say again what its target says or implies."""
    for target in node.refs:
        if keyword == "type" and (target.types or target.enum or target.in_place()):
            return target.types is None or node.source["type"] in (*target.types, [*target.types])
        if isinstance(target.source, dict) and keyword in target.source:
            return bool(target.source[keyword] == node.source[keyword])
    return False


def _is_evaluated(subject: AuditScope, node: Node) -> bool:
    """A lone `if` still marks members and items as evaluated."""
    return any(
        each.unevaluated_properties or each.unevaluated_items for each in subject.around(node)
    )
