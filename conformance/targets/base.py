"""The interface that every kind of target has."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeAlias, TypeVar

from msgspec import Struct, field

from conformance.document.values import Json

ABILITIES = ("emit", "canonical", "rules", "decide")
UNSUPPORTED = "the target does not support this contract"


class Hello(Struct, frozen=True):
    contract: str
    entry: str
    schema: Json  # self-contained, and rooted at the entry point
    # Valid texts, the plainest first, by which a deployment shows that it reads documents at all.
    controls: Callable[[], Iterable[str]] = tuple


class Identity(Struct, frozen=True):
    """What a target says of itself."""

    name: str
    version: str = ""
    can: frozenset[str] = frozenset()
    profile: str = "own"
    warnings: tuple[str, ...] = ()


class Request(Protocol):
    """Anything with a text and a context; a `Case` is one. Only those two reach the target."""

    @property
    def text(self) -> str: ...

    @property
    def context(self) -> Json: ...


class Reply(Struct, frozen=True):
    accepted: bool
    reason: str = ""
    emitted: str | None = None
    canonical: str | None = None
    fields: dict[str, Json] = field(default_factory=dict)  # the rest, such as `decision`
    shown_reason: str | None = None  # for reports, where `reason` may hold a service's data


class Crash(Struct, frozen=True):
    """The target died, hung or raised on this very document."""

    summary: str  # alike for one cause: "exited with status 1", "no reply in 10 s", "KeyError"
    detail: str = ""  # the end of its standard error, or the traceback
    hung: bool = False


class Unanswered(Struct, frozen=True):
    """No verdict on this document, and no blame on it either."""

    reason: str


class Inexpressible(Struct, frozen=True):
    """This kind of target has no way to be given the document, so the case does not apply.

    It is not counted as checked, and unlike `Unanswered` it does not cost the run its verdict.
    """

    reason: str
    applies: bool = False  # it does apply after all, so its invariant is checked only in part


Outcome: TypeAlias = Reply | Crash | Unanswered | Inexpressible
R = TypeVar("R", bound=Request)
WITHDRAWN = Unanswered("its like had crashed the target already")


def is_withdrawn(request: Request) -> bool:
    """Since it was read ahead, the caller has lost interest. It is not worth another crash."""
    return getattr(request, "is_withdrawn", False)


class Session(Protocol):
    """A target that is ready for the documents of one entry point."""

    identity: Identity

    def check(self, requests: Iterable[R]) -> Iterator[tuple[R, Outcome]]:
        """Each request with its outcome, in order. Reads `requests` a bounded way ahead.

        One call runs at a time. Once the session has given up, all is `Unanswered` at once.
        """

    def restart(self) -> bool:
        """Start the implementation afresh. False where that is not in our power."""

    def close(self) -> None: ...


class Target:
    """An implementation under test. A subclass declares what sets its kind apart."""

    __slots__ = ()

    name: str  # as the user wrote it
    is_deployed: bool = False  # it runs elsewhere, and may want real data
    runs_in_copies: bool = False  # each session is a process, so `--workers` opens more

    def open(self, hello: Hello) -> Session | None:
        """None if the target does not support the contract. Raises `NoVerdictError`."""
        return None

    def why_unsupported(self, entry: str) -> str:
        """Once `open` has given None."""
        return UNSUPPORTED

    def excuses(self, text: str, blamed: str | None = None) -> bool:
        """Whether it may refuse a valid document, for what a schema cannot be expected to state.

        `blamed` is the pointer that triage has traced the refusal to. With it, requests may go.
        """
        return False

    def curl(self, entry: str, text: str) -> str | None:
        """A shell command that sends it this document, if there is such a thing."""
        return None

    def take_notes(self) -> list[str]:
        """What a report must say of the way that cases were sent, since it was last asked."""
        return []

    def changes(self) -> list[str]:
        """The operations that have written to something which the run had not made."""
        return []

    def interrupt(self) -> None:
        """The run has been cut short, so nothing must go on waiting."""

    def close(self) -> None:
        """The run is over."""
