"""What changed in how an operation is called: its parameters, its body and its credentials."""

from functools import partial

from msgspec.structs import replace

from conformance.diff.changes import BREAKS, DiffDirection, Effect, ReleaseChange, Verdict
from conformance.diff.codes import OF_BODY, OF_PARAMETER, ChangeCode
from conformance.diff.descriptions import parameters, security, styles
from conformance.diff.descriptions.contents import compare_contents
from conformance.diff.descriptions.pair import REQUEST, Found, OperationPair
from conformance.diff.descriptions.release import ApiOperation
from conformance.document.write import excerpt, write
from conformance.openapi.operation import Parameter, is_json
from conformance.solve.atoms import Matches, Size
from conformance.solve.formula import TRUE, both

_OF_A_PARAMETER = (
    *("name", "in", "required", "deprecated", "schema", "content"),
    *("style", "explode", "allowReserved", "allowEmptyValue"),
)
# An empty list is written by leaving the parameter out.
_SENDABLE = Size("array", 1, None)
_SENDABLE_IN = {
    "path": both(_SENDABLE, Size("string", 1, None)),
    "header": both(_SENDABLE, Matches("[^ -~]|^ | $", False)),
}


def compare_requests(pair: OperationPair) -> Found:
    yield from _credentials(pair)
    for old, new in parameters.matched(pair):
        yield from _parameter(pair, old, new)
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


def _parameter(pair: OperationPair, old: Parameter | None, new: Parameter | None) -> Found:
    own = new or old
    assert own
    scope = pair.scope(REQUEST, f"{own.location} parameter {own.name}")
    subject = f"the {own.location} parameter {excerpt(own.name)}"

    def lacking(end: ApiOperation) -> Effect:
        others = {each.name: v for each, v in end.required() if each.location == own.location}
        return Effect(Verdict.BREAKING, write(others), scope, request=end.request())

    for change in pair.presence(OF_PARAMETER, subject, scope, own.steps, (old, new), lacking):
        yield change if new else _ignored(change)
    if not (old and new):
        return
    if new.deprecated and not old.deprecated:
        message = f"{subject} is now deprecated"
        yield pair.change(ChangeCode.PARAMETER_DEPRECATED, scope, new.steps, message)
    written = styles.Written.of(pair.old, old), styles.Written.of(pair.new, new)
    yield from styles.restyled(pair, ChangeCode.PARAMETER_STYLE_CHANGED, scope, subject, *written)
    yield from pair.rest(scope, old.steps, new.steps, _OF_A_PARAMETER)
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


def _ignored(change: ReleaseChange) -> ReleaseChange:
    """A parameter that is gone is no longer read, or in a callback no longer sent."""
    backward = change.effects[DiffDirection.BACKWARD]
    gone = replace(BREAKS, is_silent=True) if backward == Effect() else backward
    return replace(change, effects=change.effects | {DiffDirection.BACKWARD: gone})


def _body(pair: OperationPair) -> Found:
    old, new = (end.operation.body for end in pair.both)
    scope, steps = pair.scope(REQUEST, "body"), (*pair.new.operation.steps, "requestBody")

    def lacking(end: ApiOperation) -> Effect:
        return Effect(Verdict.BREAKING, "", scope, request=end.request())

    for change in pair.presence(OF_BODY, "the body", scope, steps, (old, new), lacking):
        # A release that describes no body accepts none of the media types.
        if not (old and new) and (only := old or new):
            end = pair.old if old else pair.new
            sent = pair.body_of(end, scope, next(iter(only.content.values())))
            change = replace(
                change, effects=change.effects | {pair.depending_on(REQUEST, end): sent}
            )
        yield change
    if old and new:
        before = (*pair.old.operation.steps, "requestBody")
        yield from pair.rest(scope, before, steps, ("content", "required"))
        yield from compare_contents(pair, REQUEST, "body", steps, old.content, new.content)
