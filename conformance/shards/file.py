"""The file that a shard leaves for the merge, and the check that a set of them is one run."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from conformance.document.files import read_text
from conformance.document.values import Json
from conformance.document.write import excerpt
from conformance.engine.share import Shard, SubjectKey
from conformance.errors import InputError
from conformance.schema.tables import check_table
from conformance.shards.transcript import Transcript

FORMAT = 1
_NAMES = "shard-*-of-*.json"


class ShardFile(Struct, frozen=True):
    shard: Shard
    plan: dict[str, Json]  # what every shard of the run has in common
    recorded: list[str]  # the ids in the corpus when it began
    complete: bool
    own: dict[SubjectKey, Transcript]
    extra: dict[SubjectKey, Transcript]  # of the cases of other shards, to trace refusals

    def text(self) -> str:
        transcripts = {
            name: [{"subject": key, "transcript": each.stored()} for key, each in found.items()]
            for name, found in (("own", self.own), ("extra", self.extra))
        }
        stored = {"format": FORMAT, **asdict(self), "shard": str(self.shard), **transcripts}
        return json.dumps(stored, separators=(",", ":")) + "\n"


def name_of(shard: Shard) -> str:
    return f"shard-{shard.index}-of-{shard.count}.json"


def read_shards(places: Sequence[Path]) -> list[ShardFile]:
    """In order. Raises `InputError` unless they are exactly the shards of one run."""
    found: dict[int, tuple[Path, ShardFile]] = {}
    for path in (path for place in places for path in _files(place)):
        file = _read(path)
        for first, other in list(found.values())[:1]:
            for difference in _differences(other, file):
                raise InputError(f"{first} and {path} are not of one run: {difference}")
        if file.shard.index in found:
            earlier = found[file.shard.index][0]
            raise InputError(f"shard {file.shard} is given twice: {earlier} and {path}")
        if not file.complete:
            raise InputError(f"{path}: shard {file.shard} was cut short; run it again")
        found[file.shard.index] = path, file
    count = file.shard.count
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in found]:
        many = len(missing) > 1
        raise InputError(
            f"shard{'s' * many} {', '.join(missing)} {'are' if many else 'is'} missing"
        )
    return [found[index][1] for index in sorted(found)]


def _files(place: Path) -> list[Path]:
    if place.name == "report.json" and place.is_file():
        place = place.parent
    if not place.is_dir():
        return [place]
    if not (paths := sorted(place.rglob(_NAMES))):
        raise InputError(f"{place} holds no {_NAMES}, which a run with --shard writes")
    return paths


def _read(path: Path) -> ShardFile:
    try:
        stored = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not the file of a shard: {error}") from None
    if not (isinstance(stored, dict) and "shard" in stored):
        raise InputError(f"{path} is not the file of a shard")
    check_table(stored, "shard.schema.json", str(path))
    own, extra = (
        {tuple(each["subject"]): Transcript.restored(each["transcript"]) for each in stored[name]}
        for name in ("own", "extra")
    )
    shard = Shard.of(stored["shard"])
    return ShardFile(shard, stored["plan"], stored["recorded"], stored["complete"], own, extra)


def _differences(one: ShardFile, other: ShardFile) -> Iterator[str]:
    if one.shard.count != other.shard.count:
        yield f"one is of {one.shard.count} shards and the other of {other.shard.count}"
    for name, value in one.plan.items():
        if value != other.plan[name]:
            both = " and ".join(excerpt(each, 300) for each in (value, other.plan[name]))
            yield f"they differ in {name}, {both}"
    if one.own.keys() != other.own.keys():
        odd = min(one.own.keys() ^ other.own.keys())
        yield f"only one has the target {odd[0]} on {odd[1]}"
    if one.recorded != other.recorded and not one.plan["record"]:
        yield "their corpora differ"
