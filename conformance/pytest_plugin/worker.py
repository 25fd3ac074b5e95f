"""In an xdist worker: a job, run together with the other workers whose tests need it."""

import pickle
from collections import Counter
from typing import Any

from msgspec.structs import replace

from conformance.case import Case
from conformance.engine.job import Job
from conformance.engine.share import Dealer, Share, SubjectKey
from conformance.phases.plan import execute
from conformance.pytest_plugin import hub
from conformance.results import Run
from conformance.shards.passes import Transcripts, quiet, replayed, run_share, subject_of

_PORTIONS = {False: 16, True: 2}  # cases in one claim; an anchor brings a dozen requests


class _Claimed(Share, frozen=True):
    channel: Any
    job: str
    is_whole = False

    def ask(self, verb: str, content: Any = None) -> Any:
        self.channel.send((verb, self.job, content))
        return self.channel.receive()

    def dealer(self, subject: SubjectKey) -> Dealer:
        seen: Counter[bool] = Counter()
        mine = {False: -1, True: -1}

        def deals(case: Case, is_anchor: bool) -> bool:
            portion = seen[is_anchor] // _PORTIONS[is_anchor]
            seen[is_anchor] += 1
            if portion > mine[is_anchor]:
                mine[is_anchor] = self.ask(hub.CLAIM, ascii((subject, is_anchor)))
            return portion == mine[is_anchor]

        return deals


def run_together(job: Job, name: str, channel: Any) -> Run:
    share = _Claimed(channel, ascii(name))
    kind, content = share.ask(hub.JOIN)
    if kind == hub.WORK:
        heard: Transcripts = {}
        try:
            part, heard = run_share(quiet(job), share)
        finally:  # or the others would wait for ever
            kind, content = share.ask(hub.DELIVER, pickle.dumps(heard))
        if not part.complete:
            return part
    if kind == hub.RESULT:
        published: Run = pickle.loads(content)
        return published
    shares = list(map(pickle.loads, content))
    pairs = [(pair[0], replayed(subject_of(pair), shares, pair[1])) for pair in job.pairs]
    run = execute(replace(job, pairs=pairs) if any(shares) else job)
    channel.send((hub.PUBLISH, share.job, pickle.dumps(run)))
    return run
