"""How a target is examined. Most have an audition; an HTTP endpoint has more to it."""

from collections.abc import Callable
from typing import Protocol

from conformance.engine.audition import Audition
from conformance.results import Checked
from conformance.targets.base import Target


class Hearing(Protocol):
    """As `Audition`, whose arguments it is made with."""

    selected: int
    problems: list[str]
    interrupted: bool  # if so from the start, it only tells what has been heard already

    def hold(self) -> Checked: ...


def has_been_heard(target: Target) -> bool:
    """Before its own turn: the operations of an API are explored together."""
    return getattr(target, "has_been_heard", False)


def hearing_for(target: Target) -> Callable[..., Hearing]:
    """A target may name its own, as `hearing`."""
    own: Callable[..., Hearing] | None = getattr(target, "hearing", None)
    if own is None and hasattr(target, "curl"):
        from conformance.engine.http.endpoint import EndpointAudition

        return EndpointAudition
    return own or Audition
