"""What a client asks before any request leaves. Unless it is given a guard, it only reads."""

from conformance.openapi.encoding import UnsendableError
from conformance.targets.http.wire import Call, Response, Silence


class WithheldError(UnsendableError):
    """The request could change what the run has not made."""

    def __init__(self, members: frozenset[str] = frozenset()) -> None:
        self.members = members  # those that hold the id of another's resource, if that is why


class CounterError(WithheldError):
    """A store counts on from the highest id that it has held, and this one would use that up."""


class Guard:
    """`named` are the requests that the user has asked for by their URL, less their bodies."""

    def __init__(self, *named: Call) -> None:
        self._named = {(each.method, each.path) for each in named}

    def admit(self, call: Call) -> None:
        """Raises `WithheldError`."""
        if not (call.is_safe or (call.method, call.path) in self._named):
            raise WithheldError

    def observe(self, call: Call, answer: Response | Silence) -> None:
        """Of each request that it has admitted."""
