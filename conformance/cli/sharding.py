"""From a command line to the file of a shard, and from those files back to the whole job."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import click
from msgspec.structs import replace

from conformance.cli.preparing import Preparation, prepared
from conformance.contracts.contract import Contract
from conformance.corpus.store import Corpus
from conformance.engine import Pair
from conformance.engine.job import Job
from conformance.engine.settings import Settings
from conformance.engine.shards.file import ShardFile
from conformance.engine.shards.passes import replayed, run_share, trace_refusals
from conformance.engine.shards.share import AllShards, Shard
from conformance.errors import InputError
from conformance.reports import writers
from conformance.reports.files import FileWriter
from conformance.results import Finished, Run


def run_shard(job: Job, which: str, report_dir: Path) -> Run:
    shard = Shard.of(which)
    if not job.can_be_shared:
        raise InputError("--shard cannot split the checks of a live server, a surface or --redeem")
    if job.settings.waivers.reason is not None:
        raise InputError("--waive needs to see every failure, so it does not go with --shard")
    context = click.get_current_context()
    if context.params.get("seed") is None:  # the shards must make the same random cases
        job = replace(job, settings=replace(job.settings, seed=0))
    settings, recorded = job.settings, _recorded(job.settings)
    plan = {
        "release": version("schema-conformance"),
        "command": "replay" if settings.replay else "run",
        "seed": settings.seed,
        "schemas": _digests(contract for contract, _ in job.pairs),
        "arguments": [*_arguments(settings), "--", *context.params["specs"]],
        "flags": settings.flags,
        "named": job.named,
        "record": settings.record,
    }
    run, own = run_share(job, shard, writers(report_dir))
    extra = trace_refusals(job, own) if run.complete else {}
    file = ShardFile(shard, plan, recorded, run.complete, own, extra)
    FileWriter(report_dir, {file.name: lambda _: file.text()})(Finished(run))
    return run


def merged_job(files: Sequence[ShardFile]) -> Job:
    plan = files[0].plan
    if plan["release"] != (release := version("schema-conformance")):
        raise InputError(f"the shards are of release {plan['release']}, and this is {release}")
    shares = [*(file.own for file in files), *(file.extra for file in files)]

    def pairs(contracts: list[Contract], *_: object) -> list[Pair]:
        if changed := _digests(contracts).items() ^ plan["schemas"].items():
            raise InputError(f"the schema of {min(changed)[0]} is not the one that the shards had")
        by_name = {(each.name, each.entry): each for each in contracts}
        return [(by_name[key[1:]], replayed(key, shares)) for key in files[0].own]

    job = prepared(plan["command"], ["--no-settings", *plan["arguments"]], Preparation(pairs))
    recorded = frozenset.intersection(*(frozenset(file.recorded) for file in files))
    if lost := recorded.difference(_recorded(job.settings)):
        raise InputError(f"the shards ran {min(lost)}, which the corpus here does not hold")
    settings = replace(job.settings, flags=tuple(plan["flags"]), share=AllShards(recorded))
    return replace(job, settings=settings, named=plan["named"])


def _arguments(settings: Settings) -> Iterator[str]:
    yield from settings.flags
    if not settings.replay:
        yield from (f"--seed={settings.seed}", f"--examples={settings.examples}")
    yield from (f"--only={each}" for each in settings.only)
    yield from (f"--require={each}" for each in settings.require)
    yield f"--waivers={settings.waivers.file}" if settings.waivers.listed else "--no-waivers"


def _digests(contracts: Iterable[Contract]) -> dict[str, str]:
    return {contract.spec: contract.schema.digest for contract in contracts}


def _recorded(settings: Settings) -> list[str]:
    if settings.corpus is None:
        return []
    entries = Corpus(settings.corpus, create=settings.record).entries
    return sorted(entry["id"] for entry in entries.values())
