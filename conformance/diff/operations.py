"""Comparing two descriptions: can a client of the one use a server of the other?"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Protocol, TypeVar

from msgspec.structs import replace

from conformance.diff import security
from conformance.diff.apis import Api, base_path, readings
from conformance.diff.changes import (
    BREAKS,
    Change,
    Direction,
    Effect,
    Scope,
    Verdict,
    effects,
    once_each,
)
from conformance.diff.codes import ChangeCode
from conformance.diff.compare import compare_uses
from conformance.diff.inclusion import Entry, Use
from conformance.diff.pairs import pair_up
from conformance.diff.terms import Terms
from conformance.document.pointer import Steps, pointer
from conformance.document.values import Json
from conformance.document.write import excerpt, write
from conformance.errors import InputError
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction as Reading
from conformance.openapi.operation import (
    FORM,
    MULTIPART,
    PLACEHOLDER,
    Content,
    Operation,
    Parameter,
    ResponseSpec,
    covering,
    essence,
    is_json,
    selected,
)
from conformance.solve.atoms import Size
from conformance.solve.formula import TRUE, Formula

REQUEST, RESPONSE = "request", "response"
_Found = Iterator[Change | tuple[Reading, Use]]


class _Optional(Protocol):
    @property
    def required(self) -> bool: ...


_T = TypeVar("_T", bound=_Optional)


def compare_descriptions(
    old: Description,
    new: Description,
    terms: Terms,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> list[Change]:
    apis = Api(old, terms), Api(new, terms)
    for api in apis:
        api.load()
    every = [operation for api in apis for operation in api.operations.values()]
    chosen = set(selected(every, include, exclude) if include or exclude else every)
    changes: list[Change] = []
    uses: dict[tuple[Reading, str], list[Use]] = {}
    olds, news = (list(api.operations.items()) for api in apis)
    for before, after in pair_up(olds, news, _operation_keys):
        if chosen.isdisjoint(each[1] for each in (before, after) if each):
            continue
        if before and after:
            for found in _Operations(*apis, after[0], before[1], after[1]).compared():
                if isinstance(found, Change):
                    changes.append(found)
                else:
                    uses.setdefault((found[0], found[1].scope.side), []).append(found[1])
        elif lone := before or after:
            changes.append(_one_sided(*lone, is_new=lone is after))
    for (reading, _), group in uses.items():
        own = replace(terms, withheld=reading.value, server_writes=reading is Reading.RESPONSE)
        changes += compare_uses(group, own)
    return once_each(changes)


def _operation_keys(named: tuple[str, Operation]) -> list[object]:
    """The names of placeholders are not sent, and a prefix may move between server and path."""
    label, operation = named
    if label != operation.label:
        return [label] * 3
    route = PLACEHOLDER.sub("{}", operation.path)
    return [label, (operation.method, route), (operation.method, base_path(operation) + route)]


def _one_sided(label: str, operation: Operation, *, is_new: bool) -> Change:
    if is_new:
        code, message, weights = ChangeCode.OPERATION_ADDED, "is new", effects(forward=BREAKS)
    else:
        message = "was removed" + ", after being deprecated" * operation.deprecated
        code, weights = ChangeCode.OPERATION_REMOVED, effects(BREAKS)
    change = Change(code, "#" + pointer(operation.steps), f"the operation {message}", weights)
    return replace(change, scope=Scope(operation=label, side=REQUEST), reaches=(label,))


class _Operations:
    """Two releases of one operation."""

    def __init__(self, old_api: Api, new_api: Api, label: str, old: Operation, new: Operation):
        self._apis = old_api, new_api
        self._label, self._old, self._new = label, old, new
        self._readings = dict(
            zip((REQUEST, RESPONSE), readings(inverted=label != new.label), strict=True)
        )

    def compared(self) -> _Found:
        yield from self._notes()
        yield from self._security()
        for before, after in pair_up(
            [(self._old, each) for each in self._old.parameters],
            [(self._new, each) for each in self._new.parameters],
            _parameter_keys,
        ):
            yield from self._parameter(before and before[1], after and after[1])
        yield from self._body()
        yield from self._responses()

    def _scope(self, side: str, part: str = "") -> Scope:
        return Scope("", self._label, side, part, self._label != self._new.label)

    def _direction(self, scope: Scope, *, from_old: bool) -> Direction:
        """The one that depends on messages which are written to OLD, or else to NEW."""
        by_client = self._readings[scope.side] is Reading.REQUEST
        return Direction.BACKWARD if by_client == from_old else Direction.FORWARD

    def _change(
        self,
        code: ChangeCode,
        scope: Scope,
        steps: Steps,
        message: str,
        from_old: Effect | None = None,
        from_new: Effect | None = None,
    ) -> Change:
        """`from_old` is what befalls a message that is written to OLD and read by NEW."""
        is_backward = self._direction(scope, from_old=True) is Direction.BACKWARD
        weights = effects(from_old, from_new) if is_backward else effects(from_new, from_old)
        location, reaches = "#" + pointer(steps), (self._label,)
        return Change(code, location, message, weights, scope.part, scope=scope, reaches=reaches)

    def _notes(self) -> _Found:
        old, new, scope = self._old, self._new, self._scope(REQUEST)
        if new.deprecated and not old.deprecated:
            steps, message = (*new.steps, "deprecated"), "the operation is now deprecated"
            yield self._change(ChangeCode.OPERATION_DEPRECATED, scope, steps, message)
        before, after = (each.source.get("operationId") for each in (old, new))
        if before and before != after:
            message = f"`operationId` changed from {excerpt(before)} to {excerpt(after)}"
            steps = (*new.steps, "operationId")
            yield self._change(ChangeCode.OPERATION_ID_CHANGED, scope, steps, message)
        before, after = (base_path(each) or "/" for each in (old, new))
        if before != after and len({PLACEHOLDER.sub("", each.path) for each in (old, new)}) == 1:
            message = f"the base path changed from {excerpt(before)} to {excerpt(after)}"
            key = "servers" if "openapi" in self._apis[1].description.document else "basePath"
            yield self._change(ChangeCode.BASE_PATH_CHANGED, scope, (key,), message)

    def _security(self) -> _Found:
        old, new = (
            security.requirements(api.description, operation)
            for api, operation in zip(self._apis, (self._old, self._new), strict=True)
        )
        lost, gained = security.refused(old, new), security.refused(new, old)
        if lost or gained:
            message = (
                f"the credentials were {security.spelt(old)}, and are now {security.spelt(new)}"
            )
            is_own = any("security" in each.source for each in (self._old, self._new))
            steps = (*self._new.steps, "security") if is_own else ("security",)
            weights = (BREAKS if each else None for each in (lost, gained))
            change = self._change(
                ChangeCode.SECURITY_CHANGED, self._scope(REQUEST), steps, message, *weights
            )
            yield replace(change, detail=security.spelt(new))

    def _presence(
        self,
        noun: str,
        subject: str,
        scope: Scope,
        steps: Steps,
        both: tuple[_T | None, _T | None],
        lacking: Callable[[int], Effect],
    ) -> Iterator[Change]:
        """Whether a parameter, a body or a header is there, and must be.

        `lacking` shows a message without it, as written to OLD (0) or to NEW (1).
        """
        old, new = both
        was, now = (each is not None and each.required for each in both)
        if old is None and new:
            fate, words = "added", "is new" + ", and required" * now
        elif old and new is None:
            fate, words = "removed", "was removed"
        elif was != now:
            fate, words = (
                ("required", "is now required") if now else ("optional", "is now optional")
            )
        else:
            return
        weights = lacking(0) if now else None, lacking(1) if was else None
        yield self._change(
            ChangeCode(f"{noun}-{fate}"), scope, steps, f"{subject} {words}", *weights
        )

    def _parameter(self, old: Parameter | None, new: Parameter | None) -> _Found:
        own = new or old
        assert own
        scope = self._scope(REQUEST, f"{own.location} parameter {own.name}")
        subject = f"the {own.location} parameter {excerpt(own.name)}"

        def lacking(which: int) -> Effect:
            api, operation = self._apis[which], (self._old, self._new)[which]
            others = {p.name: v for p, v in api.sent(operation) if p.location == own.location}
            return Effect(Verdict.BREAKING, write(others), scope, request=api.request(operation))

        yield from self._presence("parameter", subject, scope, own.steps, (old, new), lacking)
        if not (old and new):
            return
        if new.deprecated and not old.deprecated:
            message = f"{subject} is now deprecated"
            yield self._change(ChangeCode.PARAMETER_DEPRECATED, scope, new.steps, message)
        lines = (
            partial(self._apis[0].request, self._old, old),
            partial(self._apis[1].request, self._new, new),
        )
        yield from self._style(scope, subject, old, new, lines)
        possible = Size("string", 1, None) if own.location == "path" else TRUE
        as_text = not is_json(new.media_type or "")
        yield from self._schemas(scope, (old.schema, new.schema), old, as_text, possible, lines)

    def _style(
        self,
        scope: Scope,
        subject: str,
        old: Parameter,
        new: Parameter,
        lines: Sequence[Callable[[Json], str]] = (),
    ) -> _Found:
        """A style matters to a scalar only where it adds a prefix."""
        before, after = map(_style_of, (old, new))
        if before == after:
            return
        weights: list[Effect | None] = []
        for which, (api, own) in enumerate(zip(self._apis, (old, new), strict=True)):
            value = api.example(own, self._readings[scope.side], several=True)
            is_bare = not isinstance(value, list | dict) and not {old.style, new.style} & _PREFIXED
            request = lines[which](value) if lines else None
            shown = Effect(Verdict.BREAKING, write(value), scope, request=request)
            weights.append(None if is_bare and old.media_type == new.media_type else shown)
        if any(weights):
            message = f"{subject} was written as {before}, and is now written as {after}"
            code = ChangeCode.PARAMETER_STYLE_CHANGED
            yield self._change(code, scope, new.steps, message, *weights)

    def _body(self) -> _Found:
        old, new = self._old.body, self._new.body
        scope, steps = self._scope(REQUEST, "body"), (*self._new.steps, "requestBody")

        def lacking(which: int) -> Effect:
            request = self._apis[which].request((self._old, self._new)[which])
            return Effect(Verdict.BREAKING, "", scope, request=request)

        for change in self._presence("body", "the body", scope, steps, (old, new), lacking):
            # A server that describes no body accepts none of the media types.
            if not (old and new) and (only := old or new):
                sent = self._sent(int(only is new), scope, next(iter(only.content.values())))
                way = self._direction(scope, from_old=only is old)
                change = replace(change, effects=change.effects | {way: sent})
            yield change
        if old and new:
            yield from self._contents(REQUEST, "body", steps, old.content, new.content)

    def _sent(self, which: int, scope: Scope, content: Content) -> Effect:
        """A body that one release describes, in a media type that the other lacks."""
        api, operation = self._apis[which], (self._old, self._new)[which]
        witness = write(api.example(content, self._readings[scope.side]))
        return Effect(Verdict.BREAKING, witness, scope, request=api.request(operation))

    def _contents(
        self,
        side: str,
        part: str,
        steps: Steps,
        olds: Mapping[str, Content],
        news: Mapping[str, Content],
    ) -> _Found:
        """The client chooses the media type, of its request and also of the response."""
        pairs = {(name, c.media_type) for name in olds if (c := _counterpart(news, name, side))}
        pairs |= {(c.media_type, name) for name in news if (c := _counterpart(olds, name, side))}
        for which, (own, other) in enumerate(((olds, news), (news, olds))):
            for name in (name for name in own if not _counterpart(other, name, side)):
                scope = self._scope(side, f"{part} {name}")
                shown = self._sent(which, scope, own[name])
                weights = (shown, None) if (which == 0) == (side == REQUEST) else (None, shown)
                code = ChangeCode.MEDIA_TYPE_ADDED if which else ChangeCode.MEDIA_TYPE_REMOVED
                message = f"the media type {excerpt(name)} {'is new' if which else 'was removed'}"
                yield self._change(code, scope, (*steps, "content", name), message, *weights)
        for before, after in sorted(pairs):
            old, new = olds[before], news[after]
            name = after if "*" in before else before
            scope, as_text = (
                self._scope(side, f"{part} {name}"),
                not is_json(name) and "*" not in name,
            )
            is_form = essence(name) in (FORM, MULTIPART)
            lines = [partial(_whatever, api.request, operation) for api, operation in self._both]
            for places in ((old.schema, new.schema), (old.item_schema, new.item_schema)):
                # Bytes and plain text are described by a schema or by none, as the version prefers.
                if all(places) or (any(places) and (is_form or not as_text)):
                    yield from self._schemas(scope, places, old, as_text, TRUE, lines)

    @property
    def _both(self) -> list[tuple[Api, Operation]]:
        return [(self._apis[0], self._old), (self._apis[1], self._new)]

    def _responses(self) -> _Found:
        olds, news = self._old.responses, self._new.responses
        pairs: dict[tuple[str, str], tuple[ResponseSpec, ResponseSpec]] = {}
        successes = [[r for r in each.values() if _is_success(r.status)] for each in (olds, news)]
        if [*map(len, successes)] == [1, 1] and not _answering(olds, successes[1][0].status):
            (before,), (after,) = successes
            if not _answering(news, before.status):
                message = f"the status changed from {before.status} to {after.status}"
                scope, code = self._scope(RESPONSE, after.status), ChangeCode.STATUS_CHANGED
                yield self._change(code, scope, after.steps, message, BREAKS, BREAKS)
                olds = {after.status if each is before else k: each for k, each in olds.items()}
        for status in olds | news:
            old, new = _answering(olds, status), _answering(news, status)
            if old and new:
                pairs[old.status, new.status] = old, new
                continue
            # A description must list every success, but only the errors that it knows of.
            shown = BREAKS if _is_success(status) and olds and news else None
            none_left = shown and not any(map(_is_success, olds if new else news))
            scope, steps = self._scope(RESPONSE, status), (*self._new.steps, "responses", status)
            code = ChangeCode.STATUS_ADDED if new else ChangeCode.STATUS_REMOVED
            message = f"the status {status} {'is new' if new else 'was removed'}"
            weights = shown if old or none_left else None, shown if new or none_left else None
            yield self._change(code, scope, steps, message, *weights)
        for old, new in pairs.values():
            status = new.status if new.status.isdigit() else old.status
            # A 304 with no body does not contradict the body of `default`.
            if old.status == new.status or (old.content and new.content):
                yield from self._contents(RESPONSE, status, new.steps, old.content, new.content)
            for name in {**old.headers, **new.headers}:
                yield from self._header(status, old.headers.get(name), new.headers.get(name))

    def _header(self, status: str, old: Parameter | None, new: Parameter | None) -> _Found:
        own = new or old
        assert own
        scope = self._scope(RESPONSE, f"{status} header {own.name}")
        subject = f"the header {excerpt(own.name)}"
        found = self._presence("header", subject, scope, own.steps, (old, new), lambda _: BREAKS)
        for change in found:
            yield replace(change, detail=own.name.lower())
        if old and new:
            yield from self._schemas(scope, (old.schema, new.schema), old, True, TRUE, ())

    def _schemas(
        self,
        scope: Scope,
        places: tuple[Steps | None, Steps | None],
        holder: Parameter | Content,
        as_text: bool,
        possible: Formula,
        lines: Sequence[Callable[[Json], str]],
    ) -> _Found:
        reading = self._readings[scope.side]
        old, new = (
            api.entry(steps, reading) for api, steps in zip(self._apis, places, strict=True)
        )
        if isinstance(old, Entry) and isinstance(new, Entry):
            yield reading, Use(scope, old, new, as_text, possible, holder.examples, lines)
        elif len({api.text_of(steps) for api, steps in zip(self._apis, places, strict=True)}) > 1:
            error = new if isinstance(new, InputError) else old
            unknown = Effect(Verdict.UNKNOWN)
            message, code = f"it changed, and cannot be read: {error}", ChangeCode.UNREADABLE_SCHEMA
            yield self._change(code, scope, places[1] or places[0] or (), message, unknown, unknown)


_PREFIXED = {"label", "matrix"}


def _whatever(request: Callable[[Operation], str], operation: Operation, body: Json) -> str:
    return request(operation)


def _style_of(parameter: Parameter) -> str:
    exploded = parameter.explode and parameter.style != "deepObject"
    return essence(parameter.media_type or "") or parameter.style + " with explode" * exploded


def _parameter_keys(held: tuple[Operation, Parameter]) -> list[object]:
    operation, parameter = held
    if parameter.location == "path":
        return [operation.placeholders.index(parameter.name)]
    name = parameter.name.lower() if parameter.location == "header" else parameter.name
    return [(parameter.location, "" if parameter.location == "querystring" else name)]


def _counterpart(contents: Mapping[str, Content], media_type: str, side: str) -> Content | None:
    """A response that was of any type, and is now of one, has only been described better."""
    narrower = (c for name, c in contents.items() if covering({media_type: True}, name))
    return covering(contents, media_type) or (next(narrower, None) if side == RESPONSE else None)


def _is_success(status: str) -> bool:
    return status.startswith("2")


def _answering(responses: Mapping[str, ResponseSpec], status: str) -> ResponseSpec | None:
    """`default` stands for a success only where none is listed."""
    keys = [status, f"{status[0]}XX", "default"]
    if _is_success(status) and any(map(_is_success, responses)):
        keys.pop()
    return next((responses[key] for key in keys if key in responses), None)
