"""Several sessions of one target, behind the interface of one: `--workers`."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle

from conformance.targets.base import Outcome, R, Session


class Pool:
    """Deals the requests round, and gives their outcomes in order.

    It needs no thread: each session sends ahead, so the others work while we wait for one.
    """

    def __init__(self, sessions: Sequence[Session]) -> None:
        self.identity = sessions[0].identity
        self._sessions = sessions

    def check(self, requests: Iterable[R]) -> Iterator[tuple[R, Outcome]]:
        hands: list[deque[R]] = [deque() for _ in self._sessions]
        dealing = zip(requests, cycle(hands))

        def share(own: deque[R]) -> Iterator[R]:
            while True:
                if own:
                    yield own.popleft()
                elif dealt := next(dealing, None):
                    dealt[1].append(dealt[0])
                else:
                    return

        replies = [each.check(share(own)) for each, own in zip(self._sessions, hands, strict=True)]
        for turn in cycle(replies):
            if (answered := next(turn, None)) is None:
                return
            yield answered

    def restart(self) -> bool:
        restarted = [session.restart() for session in self._sessions]
        return all(restarted)

    def close(self) -> None:
        for session in self._sessions:
            session.close()
