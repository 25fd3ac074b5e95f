"""Running a share of a job, and running all of it from the shares' transcripts."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from conformance.engine.job import Job, Pair
from conformance.engine.share import Share, SubjectKey, ValidCases
from conformance.engine.waivers.waiver import Waivers
from conformance.phases.plan import execute
from conformance.results import Run, Writer
from conformance.shards.targets import Recorded, Replayed
from conformance.shards.transcript import Transcript, joined
from conformance.targets.base import Target

Transcripts = dict[SubjectKey, Transcript]


def subject_of(pair: Pair) -> SubjectKey:
    contract, target = pair
    return target.name, contract.name, contract.entry


def run_share(job: Job, share: Share, writers: Sequence[Writer] = ()) -> tuple[Run, Transcripts]:
    targets = [Recorded(target) for _, target in job.pairs]
    pairs: list[Pair] = [(pair[0], each) for pair, each in zip(job.pairs, targets, strict=True)]
    # What is required holds of the whole, and need not of a part.
    run = execute(replace(job, pairs=pairs, share=share, require=()), writers)
    return run, {subject_of(p): each.transcript for p, each in zip(pairs, targets, strict=True)}


def quiet(job: Job) -> Job:
    """One that is run only for the target's answers."""
    return replace(job, config=replace(job.config, record=False), waivers=Waivers())


def trace_refusals(job: Job, own: Transcripts) -> Transcripts:
    """Why a valid document was refused shows only beside all the others, and by asking again."""
    pairs = [pair for pair in job.pairs if own[subject_of(pair)].refused_what_is_valid]
    return run_share(quiet(replace(job, pairs=pairs)), ValidCases())[1] if pairs else {}


def replayed(
    subject: SubjectKey,
    shares: Iterable[Mapping[SubjectKey, Transcript]],
    live: Target | None = None,
) -> Target:
    found = [share[subject] for share in shares if subject in share]
    return Replayed(subject[0], joined(subject[0], found), live)
