"""Comparing releases that hold several schemas: which is compared with which, and what is gone."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conformance.contracts.definitions import check_globs, definitions_of, is_chosen
from conformance.diff.assumptions import Assumptions
from conformance.diff.changes import Effect, ReleaseChange, Scope, Site, Verdict, effects, once_each
from conformance.diff.codes import ChangeCode
from conformance.diff.compare import compare_uses, example_of
from conformance.diff.entries import Entry, Files
from conformance.diff.inclusion import Use
from conformance.diff.inputs import (
    ROOT,
    Definitions,
    EntryPoints,
    SchemaFolder,
    Unreadable,
    definitions_in,
)
from conformance.diff.likeness import fingerprint
from conformance.document.write import excerpt
from conformance.schema.load import Schema
from conformance.schema.node import Node, reachable_from
from conformance.solve.search import Miss
from conformance.solve.solver import Solver
from conformance.solve.translate import Translator

Single = Schema | Definitions | EntryPoints
_Matched = Iterator[Use | ReleaseChange]


def compare_folders(
    old: SchemaFolder, new: SchemaFolder, assumed: Assumptions, globs: Sequence[str]
) -> list[ReleaseChange]:
    def matched() -> _Matched:
        for name in old.schemas | new.schemas:
            if not is_chosen(f"#/{name.replace('/', '~1')}", globs):
                continue
            before, after = old.schemas.get(name), new.schemas.get(name)
            if isinstance(before, Unreadable) or isinstance(after, Unreadable):
                yield _unreadable(name, before, after)
            elif before is None or after is None:
                content = before or after
                schema = content.schema if isinstance(content, Definitions) else content
                assert schema
                yield _one_sided(Entry.of(schema), Scope(name), assumed, is_new=before is None)
            else:
                yield from _matched(before, after, assumed, (), name)

    check_globs(globs, (f"#/{name.replace('/', '~1')}" for name in old.schemas | new.schemas))
    return _compared(list(matched()), assumed)


def _unreadable(name: str, old: object, new: object) -> ReleaseChange:
    broken = new if isinstance(new, Unreadable) else old
    assert isinstance(broken, Unreadable)
    unknown, message = Effect(Verdict.UNKNOWN), f"it cannot be read: {broken.why}"
    weights = effects(unknown, unknown)
    now = fingerprint(_nodes(new)) if isinstance(new, Schema | Definitions) else broken.digest
    code, site = ChangeCode.UNREADABLE_SCHEMA, Site(name, now)
    return ReleaseChange(code, "#", message, weights, scope=Scope(name), sites=(site,))


def _nodes(content: Schema | Definitions) -> list[Node]:
    if isinstance(content, Schema):
        return [content.root]
    return [content.schema.root, *content.named.values()]


def compare_files(
    old: Single, new: Single, assumed: Assumptions, globs: Sequence[str]
) -> list[ReleaseChange]:
    changes = _compared(list(_matched(old, new, assumed, globs, "")), assumed)
    if isinstance(new, Schema):
        refused = Translator().formula(new.root).opposite
        if Solver(formats=False).solve(refused) is Miss.EMPTY:
            message = "the new schema accepts everything"
            changes.append(
                ReleaseChange(ChangeCode.ACCEPTS_EVERYTHING, new.entry, message, effects())
            )
    return changes


def _compared(matched: list[Use | ReleaseChange], assumed: Assumptions) -> list[ReleaseChange]:
    uses = [each for each in matched if isinstance(each, Use)]
    lone = (each for each in matched if isinstance(each, ReleaseChange))
    return once_each((*compare_uses(uses, assumed), *lone))


def _matched(
    old: Single, new: Single, assumed: Assumptions, globs: Sequence[str], file: str
) -> _Matched:
    if isinstance(old, EntryPoints) or isinstance(new, EntryPoints):
        yield from _entry_points(old, new, assumed, globs)
    elif isinstance(old, Schema) and isinstance(new, Schema):
        check_globs(globs, [old.entry, new.entry])
        yield Use(Scope(file), Entry.of(old), Entry.of(new))
    else:
        olds, news = (x if isinstance(x, Definitions) else definitions_in(x) for x in (old, new))
        if not (globs or (definitions_of(olds.schema) and definitions_of(news.schema))):
            yield Use(Scope(file), Entry.of(olds.schema), Entry.of(news.schema))
        if olds.schema.entry == news.schema.entry == ROOT:
            yield from _definitions(olds, news, assumed, globs, file)


def _entry_points(old: Single, new: Single, assumed: Assumptions, globs: Sequence[str]) -> _Matched:
    """A bare file stands for the other side's entry points, as far as it has them."""

    def entries(own: Single, other: Single) -> dict[str, Schema]:
        if isinstance(own, EntryPoints):
            return own.schemas
        schema = own.schema if isinstance(own, Definitions) else own
        assert isinstance(other, EntryPoints)
        if schema.entry != ROOT:
            return {schema.entry: schema}
        return {entry: schema.at(entry) for entry in other.schemas}

    olds, news = entries(old, new), entries(new, old)
    check_globs(globs, olds | news)
    for name in (name for name in olds | news if is_chosen(name, globs)):
        if name in olds and name in news:
            yield Use(Scope(name), Entry.of(olds[name]), Entry.of(news[name]))
        else:
            lone = Entry.of(olds.get(name) or news[name])
            yield _one_sided(lone, Scope(name), assumed, is_new=name in news)


def _definitions(
    old: Definitions, new: Definitions, assumed: Assumptions, globs: Sequence[str], file: str
) -> _Matched:
    check_globs(globs, (node.location for each in (old, new) for node in each.named.values()))
    olds, news = (
        {name: node for name, node in each.named.items() if is_chosen(node.location, globs)}
        for each in (old, new)
    )
    before, after = Files(old.schema), Files(new.schema)
    for name, node in news.items():
        if name in olds:
            yield Use(Scope(file + node.location), Entry(before, olds[name]), Entry(after, node))
    for files, own, other in ((before, olds, news), (after, news, olds)):
        lone = {name: node for name, node in own.items() if name not in other}
        kept = [files.schema.root, *(node for name, node in own.items() if name in other)]
        used = _used(list(lone.values()), kept)
        for name, node in lone.items():
            is_new, scope = files is after, Scope(file + node.location)
            code = ChangeCode.DEFINITION_ADDED if is_new else ChangeCode.DEFINITION_REMOVED
            message = f"the definition {excerpt(name)} {'is new' if is_new else 'was removed'}"
            if node in used:
                message += "" if is_new else ", and counts only where others used it"
                yield ReleaseChange(code, node.location, message, effects(), scope=scope)
            else:
                change = _one_sided(Entry(files, node), scope, assumed, is_new=is_new)
                yield replace(change, code=code, message=message)


def _used(lone: list[Node], kept: list[Node]) -> set[Node]:
    """The definitions for which another answers. Of some that only use each other, one is not."""
    used = set(reachable_from(kept)) if lone else set()
    below = {node: set(node.reachable()) for node in lone if node not in used}
    for node in sorted(below, key=lambda each: -len(below[each])):
        if node not in used:
            used |= below[node] - {node}
    return used


def _one_sided(entry: Entry, scope: Scope, assumed: Assumptions, *, is_new: bool) -> ReleaseChange:
    """Where there is no schema, no document is accepted."""
    effect, location = example_of(entry, scope, assumed), entry.root.location
    if is_new:
        code, message, weights = ChangeCode.SCHEMA_ADDED, "is new", effects(forward=effect)
    else:
        code, message, weights = ChangeCode.SCHEMA_REMOVED, "was removed", effects(effect)
    return ReleaseChange(code, location, f"this schema {message}", weights, scope=scope)
