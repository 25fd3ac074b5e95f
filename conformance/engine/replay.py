"""Sending cases again on triage's behalf. Their answers count towards no result."""

import time
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

from conformance.case import Case
from conformance.engine.executor import Anchors, Executor
from conformance.engine.recorder import Recorder
from conformance.errors import NoVerdictError
from conformance.invariants.exchange import Repeat
from conformance.targets.base import Session
from conformance.triage.evidence import Evidence
from conformance.triage.hypotheses import Known

_QUICK_START = 0.5  # seconds


@dataclass
class Effort:
    """What triage may yet spend on one target, over all its entry points."""

    restarts: float = 12  # later findings are tried again on the process as it is
    histories: int = 3  # searches for the earlier documents that a failure takes
    shrunk: Counter[Hashable] = field(default_factory=Counter)  # the examples of each cause
    known: Known = field(default_factory=Known)  # the causes that need no localising again


class Replayer:
    def __init__(
        self, executor: Executor, reopen: Callable[[], Session | None], effort: Effort
    ) -> None:
        self._executor = executor
        self._reopen = reopen
        self._effort = effort
        self._has_crashed = bool(executor.breaker.crashes)

    def __call__(
        self, cases: Sequence[Case], *, repeat: Repeat | None = None, fresh: bool = False
    ) -> Evidence | None:
        old, recorder, anchors = self._executor, Recorder(), Anchors(every=True)
        try:
            session = self._fresh_session() if fresh else old.session
        except NoVerdictError:
            return None
        if session is None:
            return None
        executor = self._executor = Executor(session, old.terms, old.spare_context)
        began = time.monotonic()
        list(executor.ask(cases, recorder, anchors))
        if fresh:  # a large SDK takes seconds to import, and gets fewer
            self._effort.restarts -= (time.monotonic() - began) // _QUICK_START
        if repeat:
            list(executor.follow_up(anchors.exchanges, recorder, [repeat]))
        self._has_crashed |= bool(executor.breaker.crashes)
        return None if recorder.unanswered else evidence_in(recorder)

    def _fresh_session(self) -> Session | None:
        session = self._executor.session
        if self._has_crashed:  # it may be near the end of its restarts
            self._has_crashed = False
            session.close()
            return self._reopen()
        if self._effort.restarts > 0:
            self._effort.restarts -= 1
            session.restart()
        return session


def evidence_in(recorder: Recorder) -> Evidence:
    return Evidence(
        recorder.failures(),
        recorder.accepted.cases,
        recorder.refused.cases,
        recorder.guarded,
        list(recorder.alibis.values()),
    )
