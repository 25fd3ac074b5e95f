"""`export` and `matrix`: the commands of a contract's owner who publishes a suite."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from conformance import limits
from conformance.config import Config
from conformance.config.files import configured
from conformance.errors import InputError

if TYPE_CHECKING:
    from conformance.case import Case
    from conformance.contracts.contract import Contract
    from conformance.contracts.load import Named
    from conformance.published.export import Export
    from conformance.results import Run


def export(contract: "Named", folder: str | os.PathLike[str], **flags: Any) -> "Export":
    """Write the sweep and the corpus as a folder of plain data, or add to an earlier export.

    `corpus`, `context`, `entry`, `role` and `ref` are as in `run`.
    """
    from msgspec.structs import replace

    from conformance.api.jobs import prepare
    from conformance.contracts.load import split_spec
    from conformance.published.export import earlier_index
    from conformance.published.export import export as write_suite

    config = replace(configured("export", flags | {"contracts": [contract]}), no_waivers=True)
    with limits.applied(config.limits), limits.room():
        job = prepare(replace(config, command="run"), with_targets=False)
        contracts, notes = job.contracts, list[str]()
        published = earlier_index(Path(folder), contracts[0].name).get("entries", ())
        lost = {each["entry"] for each in published} - {each.entry for each in contracts}
        if lost and (config.entry or (isinstance(contract, str) and split_spec(contract)[1])):
            raise InputError(f"{folder} also has {min(lost)}, whose vectors this would retire")
        corpora = [*([job.corpus.folder] if job.corpus else []), *_usual_corpus(config)]
        recorded = list(_recorded(contracts, corpora, notes))
        done = write_suite(contracts, Path(folder), recorded, job.context)
    return replace(done, notes=(*dict.fromkeys(notes), *done.notes))


def _usual_corpus(config: Config) -> list[Path]:
    """Where `--record` and `corpus add` put their cases."""
    return [Path("corpora")] if config.corpus is None and os.path.isdir("corpora") else []


def _recorded(
    contracts: Sequence["Contract"], folders: Sequence[Path], notes: list[str]
) -> Iterator["Case"]:
    from conformance.corpus.store import Corpus

    for folder in {each.resolve(): each for each in folders}.values():
        corpus = Corpus(folder)
        private = corpus.leave_out_private_cases(contracts[0].name)
        notes += (f"{path} was left out: it needs the value of a variable" for path in private)
        for contract in contracts:
            cases, stale = corpus.cases_for(contract)
            notes += (f"{path} is stale and was left out: {why}" for path, why in stale)
            yield from cases


def matrix(*folders: str | os.PathLike[str], **flags: Any) -> "Run":
    """Put the reports of separate runs side by side.

    With `report_dir`, write the four reports there, and a badge for each target.
    """
    from conformance.reports.matrix import gather, publish

    config = configured("matrix", flags)
    if not folders:
        raise InputError("matrix takes the report folders of the runs")
    with limits.applied(config.limits), limits.room():
        site = config.report_dir
        run = gather(list(map(Path, folders)), site)
        if site:
            publish(run, site)
    return run
