"""Two releases of one operation, and what its requests and its responses are compared with."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from conformance.diff.changes import DiffDirection, Effect, ReleaseChange, Scope, Verdict, effects
from conformance.diff.codes import ChangeCode
from conformance.diff.descriptions.release import ApiOperation, readings
from conformance.diff.inclusion import Entry, Use
from conformance.document.pointer import Steps
from conformance.document.values import Json
from conformance.document.write import excerpt, write
from conformance.errors import InputError
from conformance.openapi.directions import Direction
from conformance.openapi.operation import FORM, MULTIPART, Content, covering, essence, is_json
from conformance.solve.formula import TRUE, Formula

REQUEST, RESPONSE = "request", "response"


class PendingUse(NamedTuple):
    """Two schemas that are still to be compared, with all the others of their direction."""

    direction: Direction
    use: Use


Found: TypeAlias = Iterator[ReleaseChange | PendingUse]


class Omissible(Protocol):
    @property
    def required(self) -> bool: ...


class OperationPair:
    def __init__(self, old: ApiOperation, new: ApiOperation) -> None:
        self.old, self.new = old, new
        self.both = old, new

    def scope(self, side: str, part: str = "") -> Scope:
        return Scope("", self.new.label, side, part, self.new.is_inverted)

    def reading(self, side: str) -> Direction:
        return readings(inverted=self.new.is_inverted)[side == RESPONSE]

    def depending_on(self, side: str, writer: ApiOperation) -> DiffDirection:
        """The direction that fails if the other release refuses what `writer` describes."""
        by_client = self.reading(side) is Direction.REQUEST
        is_backward = by_client == (writer is self.old)
        return DiffDirection.BACKWARD if is_backward else DiffDirection.FORWARD

    def change(
        self,
        code: ChangeCode,
        scope: Scope,
        steps: Steps,
        message: str,
        refused: Mapping[ApiOperation, Effect | None] | None = None,
    ) -> ReleaseChange:
        """`refused` shows, for either release, a message of its that the other does not take."""
        shown = {self.depending_on(scope.side, end): e for end, e in (refused or {}).items() if e}
        is_gone = code in (ChangeCode.PARAMETER_REMOVED, ChangeCode.HEADER_REMOVED)
        owner = self.old if is_gone else self.new
        location, names = owner.api.description.location_of(steps), (scope.name,)
        return ReleaseChange(
            code, location, message, effects() | shown, scope.part, "", scope, names
        )

    def presence(
        self,
        noun: str,
        subject: str,
        scope: Scope,
        steps: Steps,
        parts: tuple[Omissible | None, Omissible | None],
        lacking: Callable[[ApiOperation], Effect],
    ) -> Iterator[ReleaseChange]:
        """Whether a parameter, a body or a header is there, and must be.

        `lacking` shows a message of one release that does without it.
        """
        old, new = parts
        was, now = (each is not None and each.required for each in parts)
        if new and not old:
            fate, words = "added", "is new" + ", and required" * now
        elif old and not new:
            fate, words = "removed", "was removed"
        elif was != now:
            fate = "required" if now else "optional"
            words = f"is now {fate}"
        else:
            return
        refused = {
            end: lacking(end) for end, needed in ((self.old, now), (self.new, was)) if needed
        }
        yield self.change(ChangeCode(f"{noun}-{fate}"), scope, steps, f"{subject} {words}", refused)

    def body_of(self, end: ApiOperation, scope: Scope, content: Content) -> Effect:
        """A body that one release describes, in a media type that the other lacks."""
        witness = write(end.api.example(content, self.reading(scope.side)))
        return Effect(Verdict.BREAKING, witness, scope, request=end.request())

    def contents(
        self,
        side: str,
        part: str,
        steps: Steps,
        olds: Mapping[str, Content],
        news: Mapping[str, Content],
    ) -> Found:
        pairs: dict[tuple[str, str], None] = {}
        for end, own, others in ((self.old, olds, news), (self.new, news, olds)):
            for name, content in own.items():
                if like := _counterpart(others, name, side):
                    names = name, like.media_type
                    pairs[names if end is self.old else (names[1], names[0])] = None
                else:
                    yield self._lone_type(end, self.scope(side, f"{part} {name}"), steps, content)
        requests = [end.request_for_any_body for end in self.both]
        for before, after in pairs:
            old, new, name = olds[before], news[after], after if "*" in before else before
            scope = self.scope(side, f"{part} {name}")
            as_text = not is_json(name) and "*" not in name
            # Bytes and plain text are described by a schema or by none, as the version prefers.
            may_lack = as_text and essence(name) not in (FORM, MULTIPART)
            for places in ((old.schema, new.schema), (old.item_schema, new.item_schema)):
                if all(places) or (any(places) and not may_lack):
                    is_text = as_text and places[0] != old.item_schema
                    yield from self.schemas(scope, places, old.examples, requests, as_text=is_text)

    def _lone_type(
        self, end: ApiOperation, scope: Scope, steps: Steps, content: Content
    ) -> ReleaseChange:
        """The caller chooses the media type of the response too, so either kind is its loss."""
        is_new, name = end is self.new, content.media_type
        other = self.old if is_new else self.new
        refused = {end if scope.side == REQUEST else other: self.body_of(end, scope, content)}
        code = ChangeCode.MEDIA_TYPE_ADDED if is_new else ChangeCode.MEDIA_TYPE_REMOVED
        message = f"the media type {excerpt(name)} {'is new' if is_new else 'was removed'}"
        return self.change(code, scope, (*steps, "content", name), message, refused)

    def schemas(
        self,
        scope: Scope,
        places: tuple[Steps | None, Steps | None],
        examples: Sequence[Json],
        requests: Sequence[Callable[[Json], str]] = (),
        *,
        as_text: bool,
        possible: Formula = TRUE,
    ) -> Found:
        reading, (before, after) = self.reading(scope.side), places
        old, new = self.old.api.entry(before, reading), self.new.api.entry(after, reading)
        if isinstance(old, Entry) and isinstance(new, Entry):
            yield PendingUse(reading, Use(scope, old, new, as_text, possible, examples, requests))
        elif self.old.api.text_of(before) != self.new.api.text_of(after):
            message = (
                f"it changed, and cannot be read: {new if isinstance(new, InputError) else old}"
            )
            unknown = dict.fromkeys(self.both, Effect(Verdict.UNKNOWN))
            steps = after or before or ()
            yield self.change(ChangeCode.UNREADABLE_SCHEMA, scope, steps, message, unknown)


def _counterpart(contents: Mapping[str, Content], media_type: str, side: str) -> Content | None:
    """A response that was of any type, and is now of one, has only been described better."""
    narrower = (c for name, c in contents.items() if covering({media_type: True}, name))
    return covering(contents, media_type) or (next(narrower, None) if side == RESPONSE else None)
