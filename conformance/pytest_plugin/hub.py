"""In xdist's controller: deals out each job's cases, and passes the answers round.

It speaks over xdist's own connections, so workers need no common file system.
"""

import threading
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

JOIN, CLAIM, DELIVER, PUBLISH = "join", "claim", "deliver", "publish"
WORK, ANSWERS, RESULT = "work", "answers", "result"


@dataclass
class _SharedJob:
    claimed: Counter[str] = field(default_factory=Counter)  # portions, of each stream of cases
    working: set[Any] = field(default_factory=set)
    waiting: list[Any] = field(default_factory=list)
    answers: list[bytes] = field(default_factory=list)
    result: bytes | None = None


class Hub:
    def __init__(self) -> None:
        self._jobs: dict[str, _SharedJob] = {}
        self._lock = threading.Lock()  # each worker's messages arrive on a thread of their own

    def connect(self, gateway: Any) -> Any:
        channel = gateway.newchannel()
        channel.setcallback(lambda message: self._receive(channel, message), endmarker=None)
        return channel

    def _receive(self, worker: Any, message: tuple[str, str, Any] | None) -> None:
        with self._lock:
            if message is None:  # it has ended; whoever concludes asks what it left unanswered
                for job in self._jobs.values():
                    job.working.discard(worker)
                    _release(job)
            else:
                verb, name, content = message
                _serve(self._jobs.setdefault(name, _SharedJob()), worker, verb, content)


def _serve(job: _SharedJob, worker: Any, verb: str, content: Any) -> None:
    if verb == CLAIM:
        worker.send(job.claimed[content])
        job.claimed[content] += 1
    elif verb == PUBLISH:
        job.result = job.result or content
    elif verb == JOIN and not job.answers:
        job.working.add(worker)
        worker.send((WORK, None))
    else:
        if verb == DELIVER:
            job.answers.append(content)
            job.working.discard(worker)
        job.waiting.append(worker)
        _release(job)


def _release(job: _SharedJob) -> None:
    while job.waiting and not job.working:
        if not (worker := job.waiting.pop()).isclosed():
            worker.send((RESULT, job.result) if job.result else (ANSWERS, job.answers))
