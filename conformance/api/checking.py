"""`run`, `replay`, `fuzz` and `merge`: the commands that check a target."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from conformance import limits
from conformance.config import Config
from conformance.config.files import configured
from conformance.errors import ConformanceError, InputError

if TYPE_CHECKING:
    from conformance.contracts.load import Named
    from conformance.results import Event, Run, Writer


def run(*contracts: "Named", **flags: Any) -> "Run":
    """Check a target: recorded cases, the sweep, then random cases.

    `target` is a `--target` string, a callable, model or adapter to run in this process, or a list
    of those. `settings` names a settings file, or is True for the nearest. `terminal` prints
    what the command would, and `writers` are called with each event of the run.
    """
    return _check("run", contracts, **flags)


def replay(*contracts: "Named", **flags: Any) -> "Run":
    """Run the cases of `corpus` alone. With no contract, for all those that it has cases of."""
    return _check("replay", contracts, **flags)


def fuzz(contract: "Named | None" = None, **flags: Any) -> "Run":
    """Fuzz the endpoint at `url` with a contract's cases, or the API that `openapi` describes."""
    return _check("fuzz", () if contract is None else (contract,), **flags)


def merge(
    *folders: str | os.PathLike[str],
    writers: "Sequence[Writer]" = (),
    terminal: bool = False,
    **flags: Any,
) -> "Run":
    """Give the report of a whole run, from the report folders of its shards."""
    from conformance.api.jobs import prepare
    from conformance.phases.plan import execute
    from conformance.shards.file import read_shards
    from conformance.shards.merge import config_of, merged

    config = configured("merge", flags)
    if not folders:
        raise InputError("merge takes the report folders of the shards")
    with limits.applied(config.limits), limits.room():
        files = read_shards(list(map(Path, folders)))
        job = merged(prepare(config_of(files), with_targets=False), files)
        return execute(job, _writers(config, writers, terminal))


def _check(
    command: str,
    contracts: Sequence["Named"],
    /,
    *,
    writers: "Sequence[Writer]" = (),
    terminal: bool = False,
    **flags: Any,
) -> "Run":
    from conformance.api.jobs import variables_of
    from conformance.engine.run import why_ended
    from conformance.results import Finished, Run

    config = configured(command, flags | ({"contracts": contracts} if contracts else {}))
    has_finished = False

    def note(event: "Event") -> None:
        nonlocal has_finished
        has_finished |= isinstance(event, Finished)

    with limits.applied(config.limits), limits.room():
        try:
            return _run(config, [note, *writers], terminal)
        except (Exception, KeyboardInterrupt) as error:
            if isinstance(error, ConformanceError):
                error.args = variables_of(config).hidden(error.args)
            if not (has_finished or config.dry_run or isinstance(error, InputError)):
                # The report of an earlier run must not pass for this one's.
                why = why_ended(error) if isinstance(error, Exception) else "the run was cut short"
                ending = Finished(Run(config.seed or 0, problems=[why], complete=False))
                with suppress(InputError):
                    for writer in _writers(replace(config, verbose=False), (), False):
                        writer(ending)
            raise


def _run(config: Config, writers: "Sequence[Writer]", terminal: bool) -> "Run":
    from conformance.api.jobs import prepare
    from conformance.engine.run import run as run_batches
    from conformance.phases.plan import plan

    job = prepare(config)
    if config.dry_run:
        from conformance.phases.dry_run import dry_run

        return dry_run(job, plan(job))
    if config.shard is not None:
        from conformance.shards.merge import run_shard

        return run_shard(job, _writers(config, writers, terminal))
    return run_batches(job, plan(job), _writers(config, writers, terminal))


def _writers(config: Config, own: "Sequence[Writer]", terminal: bool) -> "list[Writer]":
    """Each file is known to be writable before the run starts."""
    from conformance.reports import writers

    is_shown = terminal or config.verbose
    return [*own, *writers(config.report_dir, terminal=is_shown, verbose=config.verbose)]
