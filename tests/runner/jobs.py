"""Jobs on the implementations of the catalog, whose cases are made once."""

from contextlib import contextmanager
from unittest.mock import patch

from conformance import limits
from conformance.runner.job import Job, subject_of
from conformance.runner.settings import Settings
from conformance.runner.shards.file import ShardFile, read_shards
from conformance.runner.shards.passes import replayed, run_share, trace_refusals
from conformance.runner.shards.share import Shard
from tests.implementations.in_process import InProcess, _Reused, contract_of

_PLAN = {"release": "", "command": "run", "seed": 0, "schemas": {}, "arguments": [], "flags": []}


@contextmanager
def job_for(entry, **settings):
    seeds = [settings.get("seed", 0)]
    pairs = [(contract_of(entry.contract), InProcess(entry))]
    with patch("conformance.runner.subject.Generator", lambda *_: _Reused(entry.contract, seeds)):
        yield Job(pairs, Settings(**settings), True, limits.current())


def in_shards(job, count, folder):
    """The run of each shard, and the merged one. The answers go through their files."""
    runs = []
    for index in range(1, count + 1):
        run, own = run_share(job, Shard(index, count))
        plan = _PLAN | {"named": True, "record": False}
        file = ShardFile(Shard(index, count), plan, [], True, own, trace_refusals(job, own))
        (folder / file.name).write_text(file.text())
        runs.append(run)
    files = read_shards([folder])
    shares = [*(file.own for file in files), *(file.extra for file in files)]
    pairs = [(pair[0], replayed(subject_of(pair), shares)) for pair in job.pairs]
    return runs, Job(pairs, job.settings, True, job.limits).run()
