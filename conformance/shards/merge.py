"""From a job to the file of one shard, and from those files back to the whole job."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.metadata import version

from msgspec.structs import replace

from conformance.config import Config
from conformance.config.keywords import configure, from_words
from conformance.contracts.contract import Contract
from conformance.document.values import Json
from conformance.engine.job import Job
from conformance.engine.share import AllShards, Shard, SubjectKey
from conformance.errors import InputError
from conformance.phases.plan import can_be_shared
from conformance.reports.files import FileWriter
from conformance.results import Event, Finished, Run, Writer
from conformance.shards.file import ShardFile, name_of
from conformance.shards.passes import replayed, run_share, trace_refusals
from conformance.shards.transcript import Transcript


def run_shard(job: Job, writers: Sequence[Writer]) -> Run:
    config = job.config
    shard = Shard.of(config.shard or "")
    if not can_be_shared(job):
        raise InputError("--shard cannot split the checks of a live server, a surface or --redeem")
    if config.waive is not None:
        raise InputError("--waive needs to see every failure, so it does not go with --shard")
    if config.allow_partial:
        raise InputError("the merge needs every case, so --allow-partial does not go with --shard")
    if not (config.report_dir and all(isinstance(each, str) for each in config.contracts)):
        raise InputError("--shard needs --report-dir, and contracts that are in files")
    plan = {
        "release": version("schema-conformance"),
        "command": config.command,
        "seed": job.seed,
        "schemas": _digests(job.contracts),
        "arguments": list(_arguments(job)),
        "flags": job.flags,
        "named": job.names_targets,
        "record": config.record,
    }
    recorded = _recorded(job)
    save = FileWriter(config.report_dir, {name_of(shard): lambda _: file.text()}, announce=False)

    def until_the_end(event: Event) -> None:
        """The shard is finished only when the merge has all that it will ask for."""
        for writer in () if isinstance(event, Finished) else writers:
            writer(event)

    run, own = run_share(job, shard, [until_the_end])
    extra = trace_refusals(job, own) if run.complete else {}
    own, extra = (_mapped(each, job.variables.hidden) for each in (own, extra))
    file = ShardFile(shard, plan, recorded, run.complete, own, extra)
    for writer in (*writers, save):
        writer(Finished(run))
    return run


def config_of(files: Sequence[ShardFile]) -> Config:
    plan = files[0].plan
    if plan["release"] != (release := version("schema-conformance")):
        raise InputError(f"the shards are of release {plan['release']}, and this is {release}")
    # Flags for a target are of no use here, and may name what only the shards' machines had.
    return replace(configure(plan["command"], from_words(plan["arguments"])), target_dir=None)


def merged(job: Job, files: Sequence[ShardFile]) -> Job:
    """The job, with targets that answer from the shards' transcripts."""
    plan = files[0].plan
    if changed := _digests(job.contracts).items() ^ plan["schemas"].items():
        raise InputError(f"the schema of {min(changed)[0]} is not the one that the shards had")
    recorded = frozenset.intersection(*(frozenset(file.recorded) for file in files))
    if lost := recorded.difference(_recorded(job)):
        raise InputError(f"the shards ran {min(lost)}, which the corpus here does not hold")
    shares = [*(file.own for file in files), *(file.extra for file in files)]
    shares = [_mapped(each, job.variables.restored) for each in shares]
    by_name = {(each.name, each.entry): each for each in job.contracts}
    return replace(
        job,
        pairs=[(by_name[key[1:]], replayed(key, shares)) for key in files[0].own],
        flags=tuple(plan["flags"]),
        names_targets=plan["named"],
        share=AllShards(recorded),
    )


def _mapped(
    transcripts: dict[SubjectKey, Transcript], change: Callable[[Json], Json]
) -> dict[SubjectKey, Transcript]:
    return {
        key: dataclasses.replace(
            each,
            failure=change(each.failure),
            answers={question: change(heard) for question, heard in each.answers.items()},
            curls=each.curls and {change(text): line for text, line in each.curls.items()},
        )
        for key, each in transcripts.items()
    }


def _arguments(job: Job) -> Iterator[str]:
    config = job.config
    yield from job.flags
    if not job.is_replay:
        yield from (f"--seed={job.seed}", f"--examples={config.examples}")
    for name in ("entry", "only", "require"):
        yield from (f"--{name}={each}" for each in getattr(config, name))
    yield f"--waivers={job.waivers.file}" if job.waivers.listed else "--no-waivers"
    yield from ("--", *config.contracts)


def _digests(contracts: Iterable[Contract]) -> dict[str, str]:
    return {contract.spec: contract.schema.digest for contract in contracts}


def _recorded(job: Job) -> list[str]:
    return sorted(entry["id"] for entry in job.corpus.entries.values()) if job.corpus else []
