"""A session with a child process: pipelined requests, and the search for what made it fail.

When the process dies or hangs, any open request may be the cause: it may have read ahead, or have
lost replies in its buffer. So they are all sent again one at a time, and a document is blamed
only if it brings down a fresh process that has seen no other.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from msgspec import Struct, field

from conformance import limits
from conformance.errors import NoVerdictError
from conformance.targets.base import (
    UNSUPPORTED,
    WITHDRAWN,
    Crash,
    Hello,
    Identity,
    Inexpressible,
    Outcome,
    R,
    Request,
    Session,
    Target,
    Unanswered,
    is_withdrawn,
)
from conformance.targets.connection import FLUSH_FAULT, Connection, Wire, with_stderr
from conformance.targets.lines import NoReplyError
from conformance.targets.options import TargetOptions

WINDOW = 64
MAX_HANGS = 6  # timeouts that one session may wait out; pinning a hang takes two
MIN_HANG_SECONDS = 20.0  # with a short timeout, it may wait out more


class PipedTarget(Target, Struct, frozen=True):
    runs_in_copies = True

    name: str
    command: Sequence[str]
    wire: Callable[[Hello], Wire]
    options: TargetOptions
    _kept: list[Connection] = field(default_factory=list)  # waiting for the next entry point
    _reasons: dict[str, str] = field(default_factory=dict)  # by each unsupported entry point

    def open(self, hello: Hello) -> Session | None:
        wire = self.wire(hello)
        connection = self._reused(wire) or Connection(self.command, wire, self.options)
        if connection.identity is None:
            self._reasons[hello.entry] = wire.why_unsupported
            self.release(connection)
            return None
        return _PipedSession(self, wire, connection, connection.identity)

    def why_unsupported(self, entry: str) -> str:
        return self._reasons.get(entry) or UNSUPPORTED

    def release(self, connection: Connection) -> None:
        if connection.is_reusable:
            self._kept.append(connection)
        else:
            connection.close()

    def close(self) -> None:
        while self._kept:
            self._kept.pop().close()

    def _reused(self, wire: Wire) -> Connection | None:
        """None also if the kept process has failed: a new one shows whose fault that is."""
        with suppress(IndexError, NoVerdictError):
            connection = self._kept.pop()
            connection.greet(wire)
            return connection
        return None


class _Stoppage(Struct, frozen=True):
    crash: Crash
    fresh: bool  # the process had answered nothing yet
    unread: bool  # it had not so much as read the last request

    def without_culprit(self) -> Unanswered:
        what = f"gave {self.crash.summary}" if self.crash.hung else self.crash.summary
        advice = "raise --timeout" if self.crash.hung else "keep it running until its input ends"
        message = (
            f"the target {what} midway, but no document makes it do so alone. "
            f"Look for state that it keeps between documents, or {advice}."
        )
        return Unanswered(with_stderr(message, self.crash.detail))


class _PipedSession:
    def __init__(
        self, target: PipedTarget, wire: Wire, connection: Connection, identity: Identity
    ) -> None:
        self.identity = identity
        self._target = target
        self._wire = wire
        self._timeout = target.options.timeout
        self._connection: Connection | None = connection
        self._given_up: Unanswered | None = None
        self._restarts = 0
        self._hangs = 0

    def check(self, requests: Iterable[R]) -> Iterator[tuple[R, Outcome]]:
        if self._connection and not self._connection.is_idle:
            self._disconnect()  # an earlier call was abandoned, and its replies are still to come
        source = iter(requests)
        # An open request stands with None, and one that could not be sent with its outcome.
        window: deque[tuple[R, Inexpressible | None]] = deque()
        while not self._given_up:
            size = self._window_size()
            batch = list(islice(source, size - len(window))) if len(window) <= size // 2 else []
            if not batch and not window:
                return
            try:
                connection = self._connect()
                window.extend([(request, connection.queue(request)) for request in batch])
                batch = []
                outcome = window[0][1] or connection.reply()
            except NoReplyError as silence:
                yield from self._find_culprit([request for request, _ in window], silence)
                window.clear()
            except NoVerdictError as error:
                self._give_up(error)
                window.extend((request, None) for request in batch)
            else:
                yield window.popleft()[0], outcome
        yield from ((request, self._given_up) for request, _ in window)
        yield from ((request, self._given_up) for request in source)

    def restart(self) -> bool:
        self._disconnect()
        return not self._given_up

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            self._target.release(connection)
        self._give_up(NoVerdictError("the target has been closed."))

    def _window_size(self) -> int:
        """Small at first, and for a slow target: one that answers in batches must be in time."""
        connection = self._connection
        if not connection or not connection.answered:
            return 1
        size = min(connection.answered + 1, WINDOW)
        pace = connection.child.waited / connection.answered
        return size if size * pace < self._timeout / 4 else int(self._timeout / 4 / pace) or 1

    def _find_culprit(
        self, suspects: list[R], silence: NoReplyError
    ) -> Iterator[tuple[R, Outcome]]:
        """Outcomes are given as soon as there is a culprit, which may withdraw later suspects."""
        failure = self._note_failure(silence)
        restarts, is_explained = self._restarts, False
        held: list[tuple[R, Outcome]] = []
        for request in suspects:
            try:
                outcome = self._given_up or self._outcome_alone(request)
            except NoVerdictError as error:
                outcome = self._give_up(error)
            held.append((request, outcome))
            is_explained |= outcome in (WITHDRAWN, self._given_up) or self._restarts > restarts
            if is_explained:
                yield from held
                held.clear()
        if held:  # Every document is cleared, yet the failure was real: it must not end as a pass.
            self._count_restart()
            yield held[0][0], failure.without_culprit()
            yield from held[1:]

    def _outcome_alone(self, request: Request) -> Outcome:
        if is_withdrawn(request):
            return WITHDRAWN
        first = self._try(request)
        if not isinstance(first, _Stoppage):
            return first
        second = first if first.fresh else self._try(request)
        outcome = (
            self._blame(request, second)
            if isinstance(second, _Stoppage)
            else first.without_culprit()
        )
        self._count_restart()
        return outcome

    def _try(self, request: Request) -> Outcome | _Stoppage:
        connection = self._connect()
        try:
            return connection.queue(request) or connection.reply()
        except NoReplyError as silence:
            return self._note_failure(silence)

    def _blame(self, request: Request, failure: _Stoppage) -> Crash:
        """The crash, unless the fault is in how the target reads or writes any line."""
        crash = failure.crash
        if failure.unread:
            what = "does not read" if crash.hung else f"{crash.summary} without reading"
            message = (
                f"the target {what} the request that follows the greeting. "
                "It must go on reading lines from standard input until that ends."
            )
            raise NoVerdictError(with_stderr(message, crash.detail))
        if crash.hung:
            connection = self._connect()
            connection.queue(request)
            if connection.replies_at_end_of_input():
                raise NoVerdictError(FLUSH_FAULT)
            self._disconnect()
        return crash

    def _note_failure(self, silence: NoReplyError) -> _Stoppage:
        connection = self._connect()
        unread = connection.left_request_unread()
        self._disconnect()
        self._hangs += silence.hung
        detail = "\n".join(filter(None, (silence.last_words, connection.child.stderr_tail())))
        crash = Crash(silence.summary, detail, silence.hung)
        return _Stoppage(crash, fresh=not connection.answered, unread=unread)

    def _count_restart(self) -> None:
        self._restarts += 1
        hung_seconds = self._hangs * self._timeout
        if self._restarts > limits.current().max_restarts:
            limit = limits.exceeded("max_restarts", "the target keeps failing, and")
            self._give_up(NoVerdictError(f"{limit}. The rest was not checked."))
        elif self._hangs >= MAX_HANGS and hung_seconds >= MIN_HANG_SECONDS:
            message = (
                f"the target has hung for {hung_seconds:g} s in all, so the rest was not "
                "checked. Fix the hangs first, or raise --timeout if it is only slow."
            )
            self._give_up(NoVerdictError(message))

    def _connect(self) -> Connection:
        if self._connection is None:
            self._connection = Connection(self._target.command, self._wire, self._target.options)
            if self._connection.identity is None:
                raise NoVerdictError("after a restart, the target calls the contract unsupported.")
        return self._connection

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _give_up(self, error: NoVerdictError) -> Unanswered:
        self._given_up = Unanswered(str(error))
        self._disconnect()
        return self._given_up
