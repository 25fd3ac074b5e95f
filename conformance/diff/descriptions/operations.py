"""Which operation of one description is which of the other, and what changed in them as a whole."""

from collections.abc import Sequence
from itertools import chain

from msgspec.structs import replace

from conformance.diff.assumptions import Assumptions
from conformance.diff.changes import BREAKS, ReleaseChange, Scope, Site, effects, once_each
from conformance.diff.codes import ChangeCode
from conformance.diff.compare import compare_uses
from conformance.diff.descriptions.components import uncompared_parts, with_first_subtypes_untagged
from conformance.diff.descriptions.pair import REQUEST, Found, OperationPair, PendingUse
from conformance.diff.descriptions.release import Api, ApiOperation
from conformance.diff.descriptions.requests import compare_requests
from conformance.diff.descriptions.responses import compare_responses
from conformance.diff.inclusion import Use
from conformance.diff.pairs import pair_up
from conformance.diff.uncompared import not_compared
from conformance.document.write import excerpt
from conformance.errors import InputError
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction
from conformance.openapi.operation import COMPOSED, PLACEHOLDER, selected
from conformance.openapi.slips import METHODS
from conformance.phrases import first_few

_OF_AN_OPERATION = (
    *("parameters", "requestBody", "responses", "security", "servers"),
    *("consumes", "produces", "deprecated", "operationId"),
)
_OF_A_PATH = (*METHODS, "additionalOperations", "parameters", "servers")


def compare_descriptions(
    old: Description,
    new: Description,
    assumed: Assumptions,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> list[ReleaseChange]:
    apis = [Api(each, assumed).loaded() for each in (old, with_first_subtypes_untagged(old, new))]
    olds, news = (each.operations for each in apis)
    every = [each.operation for each in (*olds, *news)]
    if not every:
        raise InputError(
            f"{new.name} has no operation; name a schema, as in FILE#/components/schemas/NAME"
        )
    chosen = set(selected(every, include, exclude) if include or exclude else every)
    changes: list[ReleaseChange] = []
    uses: dict[tuple[Direction, str], list[Use]] = {}
    for before, after in pair_up(olds, news, _keys):
        if any(each and each.operation in chosen for each in (before, after)):
            for found in _compared(before, after):
                if isinstance(found, PendingUse):
                    uses.setdefault((found.direction, found.use.scope.side), []).append(found.use)
                else:
                    changes.append(found)
    for (direction, _), group in uses.items():
        by_server = direction is Direction.RESPONSE
        changes += compare_uses(
            group, replace(assumed, withheld=direction, server_writes=by_server)
        )
    changes += () if include or exclude else uncompared_parts(*apis)
    # A schema that is left out, or is made of a form's fields, stands nowhere in the file.
    locations = {each.label: each.location for each in news}
    return once_each(
        replace(each, location=locations[each.scope.operation])
        if each.location.startswith(f"#/{COMPOSED}/")
        else each
        for each in changes
    )


def _keys(end: ApiOperation) -> list[object]:
    """No name of a placeholder or of a callback is sent, and a prefix may move to the server."""
    method, path = end.operation.method, end.operation.path
    if caller := end.caller:
        owner = caller.method, _route(caller.path), method
        return [(end.label, path), (*owner, path), end.label]
    if end.is_inverted:
        return [end.label] * 3
    base = next((each.paths[0] for each in end.servers), "")
    return [end.label, (method, _route(path)), (method, base + _route(path))]


def _route(path: str) -> str:
    return PLACEHOLDER.sub("{}", path)


def _compared(old: ApiOperation | None, new: ApiOperation | None) -> Found:
    if old and new:
        pair = OperationPair(old, new)
        address = _callback_url(pair) if new.is_inverted else _base(pair)
        yield from chain(_notes(pair), address, compare_requests(pair), compare_responses(pair))
    elif end := old or new:
        if new:
            code, fate, weights = ChangeCode.OPERATION_ADDED, "is new", effects(forward=BREAKS)
        else:
            fate = "was removed" + ", after being deprecated" * end.operation.deprecated
            code, weights = ChangeCode.OPERATION_REMOVED, effects(BREAKS)
        location, scope = end.location, Scope("", end.label, REQUEST)
        message, site = f"the operation {fate}", Site(end.label, end.operation.path)
        yield ReleaseChange(code, location, message, weights, "", "", scope, (site,))


def _notes(pair: OperationPair) -> Found:
    old, new, scope = pair.old.operation, pair.new.operation, pair.scope(REQUEST)
    if new.deprecated and not old.deprecated:
        steps, message = (*new.steps, "deprecated"), "the operation is now deprecated"
        yield pair.change(ChangeCode.OPERATION_DEPRECATED, scope, steps, message)
    before, after = (each.source.get("operationId") for each in (old, new))
    if before and before != after:
        message = f"`operationId` changed from {excerpt(before)} to {excerpt(after)}"
        yield pair.change(
            ChangeCode.OPERATION_ID_CHANGED, scope, (*new.steps, "operationId"), message
        )
    compared = _OF_AN_OPERATION if pair.new.is_inverted else (*_OF_AN_OPERATION, "callbacks")
    yield from pair.rest(scope, old.steps, new.steps, compared)
    yield from pair.rest(scope, old.steps[:-1], new.steps[:-1], _OF_A_PATH)


def _callback_url(pair: OperationPair) -> Found:
    before, after = (end.operation.path for end in pair.both)
    if before != after:
        message = f"the URL changed from {excerpt(before, 200)} to {excerpt(after, 200)}"
        code, steps = ChangeCode.CALLBACK_URL_CHANGED, pair.new.operation.steps[:-1]
        yield pair.change(
            code, pair.scope(REQUEST), steps, message, dict.fromkeys(pair.both, BREAKS), after
        )


def _base(pair: OperationPair) -> Found:
    """It breaks only where both releases spell one out. Otherwise it is left to each deployment."""
    olds, news = (end.servers for end in pair.both)
    before, after = (dict.fromkeys(p for each in own for p in each.paths) for own in (olds, news))
    steps, scope = ("basePath" if pair.new.api.is_swagger else "servers",), pair.scope(REQUEST)
    lost = {pair.old: _lost(pair.old, pair.new), pair.new: _lost(pair.new, pair.old)}
    if any(lost.values()):
        is_stated = olds and news and not any("{" in each for each in (*before, *after))
        old, new = (
            first_few([excerpt(p or "/") for p in each or [""]], 3) for each in (before, after)
        )
        refused = {end: BREAKS for end, is_lost in lost.items() if is_lost and is_stated}
        message, now = f"the base path changed from {old} to {new}", " ".join(sorted(after))
        yield pair.change(ChangeCode.BASE_PATH_CHANGED, scope, steps, message, refused, now)
    elif _addresses(pair.old) != _addresses(pair.new):
        yield pair.change(ChangeCode.NOT_COMPARED, scope, steps, not_compared(["servers"]))


def _lost(own: ApiOperation, other: ApiOperation) -> bool:
    """A whole server may go, such as a sandbox, but not all of them, nor a value of a variable."""
    served = {path for paths in _full_paths(other) for path in paths}
    kept = [served & paths for paths in _full_paths(own)]
    return not any(kept) or any(
        k and k != paths for k, paths in zip(kept, _full_paths(own), strict=True)
    )


def _full_paths(end: ApiOperation) -> list[set[str]]:
    route = _route(end.operation.path)
    return [{base + route for base in each.paths} for each in end.servers] or [{route}]


def _addresses(end: ApiOperation) -> set[str]:
    route = _route(end.operation.path)
    return {each.host + each.paths[0] + route for each in end.servers} or {route}
