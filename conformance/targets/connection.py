"""One life of a target's process: a greeting for each entry point, and numbered requests."""

import time
from collections.abc import Callable, Sequence
from typing import Protocol

from conformance.document.write import excerpt, write_ascii
from conformance.errors import NoVerdictError
from conformance.targets.base import Identity, Inexpressible, Outcome, Request
from conformance.targets.lines import LOG_ADVICE, LineChild, Message, NoReplyError
from conformance.targets.options import TargetOptions

FLUSH_FAULT = (
    "the target replies only once its input is closed. "
    "Answer each line as it comes, and flush standard output after each reply."
)
_FLUSH_WAIT = 1.0


class Wire(Protocol):
    """A protocol of JSON lines, as spoken for one entry point."""

    counter: str  # the member of a reply that gives its request's number
    farewell: bytes
    why_unsupported: str  # as the target put it, if it did
    is_reusable: bool  # the greeting's reply offers the process for other entry points

    def greet(self, ask: Callable[[Message], Message]) -> Identity | None:
        """None if the contract is not supported. Raises `NoVerdictError`."""

    def encode(self, number: int, request: Request) -> bytes | Inexpressible: ...

    def decode(self, reply: Message) -> Outcome: ...


class Connection:
    """Raises `NoVerdictError` when the target does not start, or breaks the protocol."""

    def __init__(self, command: Sequence[str], wire: Wire, options: TargetOptions) -> None:
        self.sent = self.answered = 0
        self._options = options
        self._unsent: list[bytes] = []
        self._last_size = 0
        self.child = LineChild(command, options.target_dir)
        self.greet(wire)

    def greet(self, wire: Wire) -> None:
        """Turn the process to the entry point of `wire`."""
        self._wire = wire
        waited = self.child.waited
        try:
            self.identity = self._identity()
        except BaseException:
            self.child.stop(patiently=False)
            raise
        self.child.waited = waited

    @property
    def is_idle(self) -> bool:
        return self.sent == self.answered

    @property
    def is_reusable(self) -> bool:
        return self.is_idle and self._wire.is_reusable

    def queue(self, request: Request) -> Inexpressible | None:
        """The request goes out at the next `reply`, in one write with the others."""
        line = self._wire.encode(self.sent + 1, request)
        if isinstance(line, Inexpressible):
            return line
        self.sent += 1
        self._last_size = len(line)
        self._unsent.append(line)
        return None

    def reply(self) -> Outcome:
        """The outcome of the oldest open request. Raises `NoReplyError`."""
        if self._unsent:
            self._send()
        reply = self.child.read(self._options.timeout)
        number = reply.get(self._wire.counter)
        if number != self.answered + 1 or number is True:
            raise NoVerdictError(self._out_of_step(reply))
        self.answered += 1
        return self._wire.decode(reply)

    def replies_at_end_of_input(self) -> bool:
        self._send()
        self.child.end_input()
        return self._speaks_within(min(self._options.timeout / 2, _FLUSH_WAIT))

    def left_request_unread(self) -> bool:
        return self.child.unread_input() >= self._last_size

    def close(self) -> None:
        if self.is_idle:
            self.child.send(self._wire.farewell)
        self.child.stop(patiently=self.is_idle)

    def _send(self) -> None:
        self.child.send(b"".join(self._unsent))
        self._unsent.clear()

    def _identity(self) -> Identity | None:
        deadline = time.monotonic() + self._options.start_timeout

        def ask(message: Message) -> Message:
            self.child.send(write_ascii(message).encode() + b"\n")
            return self.child.read(deadline - time.monotonic())

        try:
            return self._wire.greet(ask)
        except NoReplyError as silence:
            fault = self._start_fault(silence)
        except NoVerdictError as error:
            fault = str(error)
        self.child.stop(patiently=False)
        raise NoVerdictError(with_stderr(fault, self.child.stderr_tail()))

    def _start_fault(self, silence: NoReplyError) -> str:
        if not silence.hung:
            wrote = f" It wrote {excerpt(silence.last_words, 500)}." if silence.last_words else ""
            return f"the target {silence.summary} before it answered the first request.{wrote}"
        self.child.end_input()
        if self._speaks_within(_FLUSH_WAIT):
            return FLUSH_FAULT
        return (
            f"the target did not answer the first request in {self._options.start_timeout:g} s. "
            "It must read a line from standard input, write one to standard output and flush; "
            "if it is only slow to start, raise --start-timeout."
        )

    def _speaks_within(self, seconds: float) -> bool:
        try:
            self.child.read(seconds)
        except (NoReplyError, NoVerdictError):
            return False
        return True

    def _out_of_step(self, reply: Message) -> str:
        name, due = self._wire.counter, self.answered + 1
        if name not in reply:
            return (
                f"the target wrote {excerpt(reply)}, which has no `{name}`. "
                f"Copy the request's `{name}` into its one reply. {LOG_ADVICE}"
            )
        number = reply[name]
        if type(number) is int and 0 < number < due:
            return (
                f"the target answered request {number} twice. "
                f"Write one reply for each request, with that request's `{name}`."
            )
        if type(number) is int and due < number <= self.sent:
            return (
                f"the target answered request {number} before request {due}. "
                "Reply to every request, in the order in which they came."
            )
        return (
            f"the target answered request {due} with the `{name}` {excerpt(number)}. "
            f"Copy the request's `{name}` unchanged."
        )


def with_stderr(message: str, stderr: str) -> str:
    return f"{message} Its standard error ends:\n{stderr}" if stderr else message
