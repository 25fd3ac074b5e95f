"""Which operation of one description is which of the other, and what changed in them as a whole."""

from collections.abc import Sequence
from itertools import chain

from msgspec.structs import replace

from conformance.diff.assumptions import Assumptions
from conformance.diff.changes import BREAKS, ReleaseChange, Scope, effects, once_each
from conformance.diff.codes import ChangeCode
from conformance.diff.compare import compare_uses
from conformance.diff.descriptions.pair import REQUEST, Found, OperationPair, PendingUse
from conformance.diff.descriptions.release import Api, ApiOperation
from conformance.diff.descriptions.requests import compare_requests
from conformance.diff.descriptions.responses import compare_responses
from conformance.diff.inclusion import Use
from conformance.diff.pairs import pair_up
from conformance.document.write import excerpt
from conformance.errors import InputError
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction
from conformance.openapi.operation import COMPOSED, PLACEHOLDER, selected


def compare_descriptions(
    old: Description,
    new: Description,
    assumed: Assumptions,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> list[ReleaseChange]:
    olds, news = (Api(each, assumed).loaded().operations for each in (old, new))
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
    # A schema that is left out, or is made of a form's fields, stands nowhere in the file.
    locations = {each.label: each.location for each in news}
    return once_each(
        replace(each, location=locations[each.scope.operation])
        if each.location.startswith(f"#/{COMPOSED}/")
        else each
        for each in changes
    )


def _keys(end: ApiOperation) -> list[object]:
    """The names of placeholders are not sent, and a prefix may move between server and path."""
    if end.is_inverted:
        return [end.label] * 3
    method, route = end.operation.method, PLACEHOLDER.sub("{}", end.operation.path)
    return [end.label, (method, route), (method, end.base_paths[0] + route)]


def _compared(old: ApiOperation | None, new: ApiOperation | None) -> Found:
    if old and new:
        pair = OperationPair(old, new)
        yield from chain(_notes(pair), _base(pair), compare_requests(pair), compare_responses(pair))
    elif end := old or new:
        if new:
            code, fate, weights = ChangeCode.OPERATION_ADDED, "is new", effects(forward=BREAKS)
        else:
            fate = "was removed" + ", after being deprecated" * end.operation.deprecated
            code, weights = ChangeCode.OPERATION_REMOVED, effects(BREAKS)
        location, scope = end.location, Scope("", end.label, REQUEST)
        yield ReleaseChange(
            code, location, f"the operation {fate}", weights, "", "", scope, (end.label,)
        )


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


def _base(pair: OperationPair) -> Found:
    """It breaks only where both releases spell one out. Otherwise it is left to each deployment."""
    olds, news = (end.base_paths for end in pair.both)
    routes = {PLACEHOLDER.sub("", end.operation.path) for end in pair.both}
    if set(olds).isdisjoint(news) and len(routes) == 1 and not pair.new.is_inverted:
        is_stated = all(each and "{" not in each for each in (*olds, *news))
        before, after = (excerpt(each[0] or "/") for each in (olds, news))
        key = "servers" if "openapi" in pair.new.api.description.document else "basePath"
        yield pair.change(
            ChangeCode.BASE_PATH_CHANGED,
            pair.scope(REQUEST),
            (key,),
            f"the base path changed from {before} to {after}",
            dict.fromkeys(pair.both, BREAKS) if is_stated else None,
        )
