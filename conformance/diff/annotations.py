"""What was edited in the keywords by which no validator need refuse anything."""

from conformance.diff.codes import ChangeCode
from conformance.diff.edits import Edit, Edits, became, detail_of, within_branches
from conformance.diff.enums import listing
from conformance.diff.pairs import Conjuncts, Pair
from conformance.diff.uncompared import differences, not_compared, uncompared
from conformance.diff.writers import Sender
from conformance.document.pointer import pointer
from conformance.document.values import identity
from conformance.document.write import excerpt
from conformance.schema.formats import formats_of
from conformance.schema.node import Node

_CONTENT = ("contentEncoding", "contentMediaType")


def annotations(pair: Pair, writer: Sender) -> Edits:
    yield from _format(pair)
    yield from _default(pair)
    yield from _others(pair, writer.withheld)
    yield from _deprecation(pair)
    yield from _withheld(pair, writer)


def _others(pair: Pair, withheld: str) -> Edits:
    olds, news = (
        {key: (node, value) for node in side.nodes[::-1] for key, value in uncompared(node).items()}
        for side in (pair.old, pair.new)
    )
    values = ({key: value for key, (_, value) in each.items()} for each in (olds, news))
    known = (withheld, *(_CONTENT if _formats(pair.old) != _formats(pair.new) else ()))
    if keys := differences(next(values), next(values), known):
        location = (olds | news)[keys[0]][0].location + pointer((keys[0],))
        yield Edit(ChangeCode.NOT_COMPARED, not_compared(keys), location)


def _deprecation(pair: Pair) -> Edits:
    before, after = (
        [node for node in _annotated(side, "deprecated") if node.source["deprecated"] is True]
        for side in (pair.old, pair.new)
    )
    if after and not before:
        yield Edit(ChangeCode.DEPRECATED, "now deprecated", f"{after[0].location}/deprecated")


def _formats(side: Conjuncts) -> list[str]:
    return sorted({name for node in side.nodes for name in formats_of(node)})


def _format(pair: Pair) -> Edits:
    before, after = _formats(pair.old), _formats(pair.new)
    old, new = pair.old.demand("format"), pair.new.demand("format")
    if before != after or old is not new:
        node = next(n for n in (*pair.new.nodes, *pair.old.nodes) if formats_of(n))
        location = node.location + ("/format" if node.format else "")
        message = became("`format`", listing(before), listing(after))
        edit = Edit(ChangeCode.FORMAT_CHANGED, message, location, ",".join(after), old, new)
        yield within_branches(pair, edit)


def _default(pair: Pair) -> Edits:
    before, after = _annotated(pair.old, "default"), _annotated(pair.new, "default")
    old, new = ([node.source["default"] for node in nodes[:1]] for nodes in (before, after))
    if identity(old) != identity(new):
        message = became("`default`", listing(old), listing(new))
        location = f"{(after or before)[0].location}/default"
        yield Edit(
            ChangeCode.DEFAULT_CHANGED, message, location, detail_of(new), defaults=(old, new)
        )


def _withheld(pair: Pair, writer: Sender) -> Edits:
    """A member that is still listed, but is never sent."""
    for name in pair.old.names if writer.withheld else ():
        if name in pair.new.names and writer.withholds(nodes := pair.new.at(name).nodes):
            message = f"the member {excerpt(name)} is now `{writer.withheld}`"
            yield Edit(ChangeCode.MEMBER_REMOVED, message, nodes[0].location, inside=name)


def _annotated(side: Conjuncts, keyword: str) -> list[Node]:
    return [node for node in side.nodes if isinstance(node.source, dict) and keyword in node.source]
