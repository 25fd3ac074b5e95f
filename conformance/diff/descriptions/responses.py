"""What changed in how an operation answers: its statuses, and the bodies and headers of each."""

from collections.abc import Mapping

from msgspec.structs import replace

from conformance.diff.changes import BREAKS, ReleaseChange
from conformance.diff.codes import OF_HEADER, ChangeCode
from conformance.diff.descriptions.contents import compare_contents
from conformance.diff.descriptions.pair import RESPONSE, Found, OperationPair
from conformance.document.write import excerpt
from conformance.openapi.operation import Parameter, ResponseSpec

_Responses = Mapping[str, ResponseSpec]


def compare_responses(pair: OperationPair) -> Found:
    olds, news = (dict(end.operation.responses) for end in pair.both)
    if replaced := _replaced_success(olds, news):
        before, after = replaced
        message, refused = (
            f"the status changed from {before} to {after}",
            dict.fromkeys(pair.both, BREAKS),
        )
        scope = pair.scope(RESPONSE, after)
        yield pair.change(ChangeCode.STATUS_CHANGED, scope, news[after].steps, message, refused)
        olds[after] = replace(olds.pop(before), status=after)
    seen = set()
    for status in olds | news:
        old, new = _answering(olds, status), _answering(news, status)
        if not (old and new):
            yield _lone_status(pair, status, is_new=new is not None)
        elif (old.status, new.status) not in seen:
            seen.add((old.status, new.status))
            yield from _response(pair, old, new)


def _successes(responses: _Responses) -> list[str]:
    return [status for status in responses if status.startswith("2")]


def _answering(responses: _Responses, status: str) -> ResponseSpec | None:
    """`default` stands for a success only where none is listed."""
    keys = [status, f"{status[:1]}XX", "default"]
    if status.startswith("2") and _successes(responses):
        keys.pop()
    return next((responses[key] for key in keys if key in responses), None)


def _replaced_success(olds: _Responses, news: _Responses) -> tuple[str, str] | None:
    match _successes(olds), _successes(news):
        case [before], [after] if not (_answering(news, before) or _answering(olds, after)):
            return before, after
    return None


def _lone_status(pair: OperationPair, status: str, *, is_new: bool) -> ReleaseChange:
    """A description must list every success, but only the errors that it knows of."""
    own, other = (pair.new, pair.old) if is_new else (pair.old, pair.new)
    refused = {}
    if status.startswith("2") and other.operation.responses:
        refused[own] = BREAKS
        if not _successes(other.operation.responses):
            refused[other] = BREAKS
    code = ChangeCode.STATUS_ADDED if is_new else ChangeCode.STATUS_REMOVED
    steps = (*pair.new.operation.steps, "responses", status)
    message = f"the status {status} {'is new' if is_new else 'was removed'}"
    return pair.change(code, pair.scope(RESPONSE, status), steps, message, refused)


def _response(pair: OperationPair, old: ResponseSpec, new: ResponseSpec) -> Found:
    status = new.status if new.status.isdigit() else old.status
    # A 304 with no body does not contradict the body of `default`.
    if old.status == new.status or (old.content and new.content):
        yield from compare_contents(pair, RESPONSE, status, new.steps, old.content, new.content)
    if old.status == new.status:
        compared = "content", "headers", "schema"
        yield from pair.rest(pair.scope(RESPONSE, status), old.steps, new.steps, compared)
    for name in {**old.headers, **new.headers}:
        yield from _header(pair, status, old.headers.get(name), new.headers.get(name))


def _header(
    pair: OperationPair, status: str, old: Parameter | None, new: Parameter | None
) -> Found:
    own = new or old
    assert own
    scope, subject = (
        pair.scope(RESPONSE, f"{status} header {own.name}"),
        f"the header {excerpt(own.name)}",
    )
    for change in pair.presence(OF_HEADER, subject, scope, own.steps, (old, new), lambda _: BREAKS):
        yield replace(change, detail=own.name.lower())
    if old and new:
        yield from pair.schemas(scope, (old.schema, new.schema), old.examples, as_text=True)
        yield from pair.rest(scope, old.steps, new.steps, ("required", "schema", "content"))
