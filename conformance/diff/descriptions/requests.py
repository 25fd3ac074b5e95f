"""What changed in how an operation is called: its parameters, its body and its credentials."""

from functools import partial

from msgspec.structs import replace

from conformance.diff.changes import BREAKS, Effect, Scope, Verdict
from conformance.diff.codes import ChangeCode
from conformance.diff.descriptions import security
from conformance.diff.descriptions.pair import REQUEST, Found, OperationPair
from conformance.diff.descriptions.release import ApiOperation
from conformance.document.write import excerpt, write
from conformance.openapi.operation import Operation, Parameter, essence, is_json
from conformance.solve.atoms import Matches, Size
from conformance.solve.formula import TRUE, both

_PREFIXED = {"label", "matrix"}
# An empty list is written by leaving the parameter out.
_SENDABLE = Size("array", 1, None)
_SENDABLE_IN = {
    "path": both(_SENDABLE, Size("string", 1, None)),
    "header": both(_SENDABLE, Matches("[^ -~]|^ | $", False)),
}


def compare_requests(pair: OperationPair) -> Found:
    yield from _credentials(pair)
    olds, news = (_by_what_is_sent(end.operation) for end in pair.both)
    for key in olds | news:
        yield from _parameter(pair, olds.get(key), news.get(key))
    yield from _body(pair)


def _credentials(pair: OperationPair) -> Found:
    old, new = (security.requirements(end.api.description, end.operation) for end in pair.both)
    lost = {pair.old: security.refused(old, new), pair.new: security.refused(new, old)}
    if refused := {end: BREAKS for end, options in lost.items() if options}:
        message = f"the credentials were {security.spelt(old)}, and are now {security.spelt(new)}"
        is_own = any("security" in end.operation.source for end in pair.both)
        steps = (*pair.new.operation.steps, "security") if is_own else ("security",)
        change = pair.change(
            ChangeCode.SECURITY_CHANGED, pair.scope(REQUEST), steps, message, refused
        )
        yield replace(change, detail=security.spelt(new))


def _by_what_is_sent(operation: Operation) -> dict[tuple[str, str | int], Parameter]:
    """A path's parameters go by their position, and a header's name has no letter case."""

    def name(each: Parameter) -> str | int:
        if each.location == "path":
            return operation.placeholders.index(each.name)
        return {"header": each.name.lower(), "querystring": ""}.get(each.location, each.name)

    return {(each.location, name(each)): each for each in operation.parameters}


def _parameter(pair: OperationPair, old: Parameter | None, new: Parameter | None) -> Found:
    own = new or old
    assert own
    scope = pair.scope(REQUEST, f"{own.location} parameter {own.name}")
    subject = f"the {own.location} parameter {excerpt(own.name)}"

    def lacking(end: ApiOperation) -> Effect:
        others = {each.name: v for each, v in end.required() if each.location == own.location}
        return Effect(Verdict.BREAKING, write(others), scope, request=end.request())

    yield from pair.presence("parameter", subject, scope, own.steps, (old, new), lacking)
    if not (old and new):
        return
    if new.deprecated and not old.deprecated:
        message = f"{subject} is now deprecated"
        yield pair.change(ChangeCode.PARAMETER_DEPRECATED, scope, new.steps, message)
    yield from _style(pair, scope, subject, old, new)
    as_text = not is_json(new.media_type or "")
    requests = partial(pair.old.request, old), partial(pair.new.request, new)
    yield from pair.schemas(
        scope,
        (old.schema, new.schema),
        old.examples,
        requests,
        as_text=as_text,
        possible=_SENDABLE_IN.get(own.location, _SENDABLE) if as_text else TRUE,
    )


def _style(
    pair: OperationPair, scope: Scope, subject: str, old: Parameter, new: Parameter
) -> Found:
    """A style matters to a scalar only where it adds a prefix."""
    before, after = _style_of(old), _style_of(new)
    if before == after:
        return
    minds_scalars = old.media_type != new.media_type or (
        old.style != new.style and {old.style, new.style} & _PREFIXED
    )
    refused = {}
    for end, own in ((pair.old, old), (pair.new, new)):
        value = end.api.example(own, pair.reading(REQUEST), several=True)
        if minds_scalars or isinstance(value, list | dict):
            refused[end] = Effect(
                Verdict.BREAKING, write(value), scope, "", end.request(own, value)
            )
    if refused:
        message = f"{subject} was written as {before}, and is now written as {after}"
        yield pair.change(ChangeCode.PARAMETER_STYLE_CHANGED, scope, new.steps, message, refused)


def _style_of(parameter: Parameter) -> str:
    exploded = parameter.explode and parameter.style != "deepObject"
    return essence(parameter.media_type or "") or parameter.style + " with explode" * exploded


def _body(pair: OperationPair) -> Found:
    old, new = (end.operation.body for end in pair.both)
    scope, steps = pair.scope(REQUEST, "body"), (*pair.new.operation.steps, "requestBody")

    def lacking(end: ApiOperation) -> Effect:
        return Effect(Verdict.BREAKING, "", scope, request=end.request())

    for change in pair.presence("body", "the body", scope, steps, (old, new), lacking):
        # A release that describes no body accepts none of the media types.
        if not (old and new) and (only := old or new):
            end = pair.old if old else pair.new
            sent = pair.body_of(end, scope, next(iter(only.content.values())))
            change = replace(
                change, effects=change.effects | {pair.depending_on(REQUEST, end): sent}
            )
        yield change
    if old and new:
        yield from pair.contents(REQUEST, "body", steps, old.content, new.content)
