"""Two releases of one operation, and what its requests and its responses are compared with."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from conformance.diff.changes import (
    DiffDirection,
    Effect,
    ReleaseChange,
    Scope,
    Site,
    Verdict,
    effects,
)
from conformance.diff.codes import ChangeCode, Presence
from conformance.diff.descriptions.release import ApiOperation, readings
from conformance.diff.entries import Entry
from conformance.diff.inclusion import Use
from conformance.diff.uncompared import differences, not_compared
from conformance.document.pointer import Steps
from conformance.document.values import Json
from conformance.document.write import write
from conformance.errors import InputError
from conformance.openapi.directions import Direction
from conformance.openapi.operation import Content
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
        now: str = "",
    ) -> ReleaseChange:
        """`refused` shows, for either release, a message of its that the other does not take.

        `now` is what is new, so that a waiver covers nothing else that may take its place.
        """
        shown = {self.depending_on(scope.side, end): e for end, e in (refused or {}).items() if e}
        is_gone = code in (ChangeCode.PARAMETER_REMOVED, ChangeCode.HEADER_REMOVED)
        owner = self.old if is_gone else self.new
        location, site = (
            owner.api.description.location_of(steps),
            Site(scope.name, scope.part + now),
        )
        weights = effects() | shown
        return ReleaseChange(code, location, message, weights, scope.part, "", scope, (site,))

    def presence(
        self,
        codes: Presence,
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
            code, words = codes.added, "is new" + ", and required" * now
        elif old and not new:
            code, words = codes.removed, "was removed"
        elif was != now:
            code = codes.required if now else codes.optional
            words = "is now required" if now else "is now optional"
        else:
            return
        refused = {
            end: lacking(end) for end, needed in ((self.old, now), (self.new, was)) if needed
        }
        yield self.change(code, scope, steps, f"{subject} {words}", refused)

    def body_of(self, end: ApiOperation, scope: Scope, content: Content) -> Effect:
        """A body that one release describes, in a media type that the other lacks."""
        witness = write(end.api.example(content, self.reading(scope.side)))
        return Effect(Verdict.BREAKING, witness, scope, request=end.request())

    def rest(
        self, scope: Scope, old: Steps, new: Steps, compared: Container[str]
    ) -> Iterator[ReleaseChange]:
        """A note on the members of two objects that differ, other than those that were compared."""
        before, after = self.old.api.rest(old, compared), self.new.api.rest(new, compared)
        if before is not None and after is not None and (keys := differences(before, after)):
            steps = (*self.new.api.description.resolved(new)[0], keys[0])
            yield self.change(ChangeCode.NOT_COMPARED, scope, steps, not_compared(keys))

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
            text = self.new.api.text_of(after)
            yield self.change(ChangeCode.UNREADABLE_SCHEMA, scope, steps, message, unknown, text)
