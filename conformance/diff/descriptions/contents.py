"""What changed in the bodies of a request or of a response, media type by media type."""

from collections.abc import Mapping

from conformance.diff.changes import ReleaseChange, Scope
from conformance.diff.codes import ChangeCode
from conformance.diff.descriptions import media_types, styles
from conformance.diff.descriptions.pair import REQUEST, RESPONSE, Found, OperationPair
from conformance.diff.descriptions.release import ApiOperation
from conformance.diff.uncompared import not_compared
from conformance.document.pointer import Steps
from conformance.document.write import excerpt
from conformance.openapi.operation import FORM, MULTIPART, Content, essence, is_json

_Contents = Mapping[str, Content]
_COMPARED = "schema", "itemSchema", "encoding"


def compare_contents(
    pair: OperationPair, side: str, part: str, steps: Steps, olds: _Contents, news: _Contents
) -> Found:
    pairs: dict[tuple[str, str], None] = {}
    for end, own, others in ((pair.old, olds, news), (pair.new, news, olds)):
        for name, content in own.items():
            if like := _counterpart(others, name, side):
                pairs[(name, like) if end is pair.old else (like, name)] = None
            else:
                yield _lone_type(pair, end, pair.scope(side, f"{part} {name}"), steps, content)
    for before, after in pairs:
        name = after if "*" in before else before
        scope = pair.scope(side, f"{part} {name}")
        yield from _content(pair, scope, name, olds[before], news[after])


def _counterpart(contents: _Contents, media_type: str, side: str) -> str | None:
    """A response that was of any type, and is now of one, has only been described better."""
    narrower = (name for name in contents if media_types.covers(media_type, name))
    closest = media_types.closest(contents, media_type)
    return closest or (next(narrower, None) if side == RESPONSE else None)


def _lone_type(
    pair: OperationPair, end: ApiOperation, scope: Scope, steps: Steps, content: Content
) -> ReleaseChange:
    """The caller chooses the media type of the response too, so either kind is its loss."""
    is_new, name = end is pair.new, content.media_type
    other = pair.old if is_new else pair.new
    refused = {end if scope.side == REQUEST else other: pair.body_of(end, scope, content)}
    code = ChangeCode.MEDIA_TYPE_ADDED if is_new else ChangeCode.MEDIA_TYPE_REMOVED
    message = f"the media type {excerpt(name)} {'is new' if is_new else 'was removed'}"
    return pair.change(code, scope, (*steps, "content", name), message, refused)


def _content(pair: OperationPair, scope: Scope, name: str, old: Content, new: Content) -> Found:
    as_text = not is_json(name) and "*" not in name
    is_a_form = essence(name) in (FORM, MULTIPART)
    requests = [end.request_for_any_body for end in pair.both]
    for before, after in ((old.schema, new.schema), (old.item_schema, new.item_schema)):
        is_whole = (before, after) == (old.schema, new.schema)
        if not (lone := before or after):
            continue
        if as_text and not (is_a_form or (before and after)):
            # Bytes and plain text are described by a schema or by none, as the version prefers.
            api = pair.old.api if before else pair.new.api
            if not (is_whole and api.is_a_string(lone, pair.reading(scope.side))):
                message = not_compared([str(lone[-1])])
                yield pair.change(ChangeCode.NOT_COMPARED, scope, lone, message)
                continue
            before, after = before or pair.old.api.any_text, after or pair.new.api.any_text
        is_text = as_text and is_whole
        yield from pair.schemas(scope, (before, after), old.examples, requests, as_text=is_text)
    if is_a_form:
        yield from styles.encodings(pair, scope, old, new)
    if old.schema and new.schema and not (pair.old.api.is_swagger or pair.new.api.is_swagger):
        yield from pair.rest(scope, old.schema[:-1], new.schema[:-1], _COMPARED)
