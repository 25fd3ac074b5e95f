"""A target whose answers are written down, and one that answers from what was written."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import cast

from conformance.engine.executor import Question
from conformance.errors import NoVerdictError
from conformance.shards.transcript import Transcript, key_of
from conformance.targets.base import Hello, Identity, Outcome, R, Session, Target, Unanswered

_UNHEARD = "no shard has the answer to a case: its target gave up, or its checkout differs"


class Recorded(Target):
    """For one entry point."""

    def __init__(self, target: Target) -> None:
        self.name = target.name
        self.is_deployed, self.runs_in_copies = target.is_deployed, target.runs_in_copies
        self.transcript = Transcript(curls={} if target.is_deployed else None)
        self._target = target

    def open(self, hello: Hello) -> Session | None:
        try:
            session = self._target.open(hello)
        except NoVerdictError as error:
            self.transcript.failure = str(error)
            raise
        if session is None:
            return None
        self.transcript.identity = session.identity
        return _RecordedSession(session, self.transcript)

    def curl(self, entry: str, text: str) -> str | None:
        command = self._target.curl(entry, text)
        if command and self.transcript.curls is not None:
            self.transcript.curls[text] = command
        return command

    def interrupt(self) -> None:
        self._target.interrupt()

    def close(self) -> None:
        self._target.close()


class _RecordedSession:
    def __init__(self, session: Session, transcript: Transcript) -> None:
        self.identity = session.identity
        self._session = session
        self._transcript = transcript

    def check(self, requests: Iterable[R]) -> Iterator[tuple[R, Outcome]]:
        for request, outcome in self._session.check(requests):
            self._transcript.add(cast(Question, request), outcome)
            yield request, outcome

    def restart(self) -> bool:
        restarted = self._session.restart()
        self._transcript.restarts &= restarted
        return restarted

    def close(self) -> None:
        self._session.close()


class Replayed(Target):
    """For one entry point. `live`, if there is one, is asked what the transcript lacks."""

    def __init__(self, name: str, transcript: Transcript, live: Target | None = None) -> None:
        self.name = name
        self._transcript = transcript
        self._live = live
        self._asked: Counter[str] = Counter()
        self.is_deployed = transcript.curls is not None

    def curl(self, entry: str, text: str) -> str | None:
        return (
            self._live.curl(entry, text) if self._live else (self._transcript.curls or {}).get(text)
        )

    def close(self) -> None:
        if self._live:
            self._live.close()

    def open(self, hello: Hello) -> Session | None:
        transcript = self._transcript
        if transcript.identity is None:
            if transcript.failure:
                raise NoVerdictError(transcript.failure)
            return None
        connect = partial(self._live.open, hello) if self._live else None
        return _ReplayedSession(transcript.identity, transcript, self._asked, connect)


class _ReplayedSession:
    def __init__(
        self,
        identity: Identity,
        transcript: Transcript,
        asked: Counter[str],
        connect: Callable[[], Session | None] | None,
    ) -> None:
        self.identity = identity
        self._transcript = transcript
        self._asked = asked
        self._connect = connect

    def check(self, requests: Iterable[R]) -> Iterator[tuple[R, Outcome]]:
        for request in requests:
            key = key_of(cast(Question, request))
            heard, turn = self._transcript.answers.get(key, []), self._asked[key]
            self._asked[key] += 1
            if turn >= len(heard) and self._live:
                yield from list(self._live.check([request]))
            elif heard:
                yield request, heard[min(turn, len(heard) - 1)]
            else:
                yield request, Unanswered(self._transcript.failure or _UNHEARD)

    def restart(self) -> bool:
        if live := vars(self).get("_live"):
            live.restart()
        return self._transcript.restarts

    def close(self) -> None:
        if live := vars(self).get("_live"):
            live.close()

    @cached_property
    def _live(self) -> Session | None:
        """Started only if it is needed."""
        try:
            return self._connect() if self._connect else None
        except NoVerdictError:
            return None
