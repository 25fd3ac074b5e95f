"""A test for each contract and invariant."""

import os
import sys
from collections.abc import Callable
from contextlib import chdir
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest
from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Invariant
from conformance.cli.preparing import Preparation, prepared
from conformance.engine.job import Job
from conformance.errors import ConformanceError
from conformance.invariants import CHECKS
from conformance.pytest_plugin import CHANNEL, SEED
from conformance.pytest_plugin.outcome import conclude
from conformance.pytest_plugin.worker import run_together
from conformance.reports.text import brief, inert
from conformance.results import Run
from conformance.targets.interpreter import active_interpreter


def suite(*contracts: str | os.PathLike[str], **settings: Any) -> Callable[..., None]:
    """A test function, to be assigned to a name that starts with `test_`.

    `settings` are those of a settings file, and win over them. Paths are relative to the rootdir.
    """

    def test(conformance_check: _Check, request: pytest.FixtureRequest) -> None:
        conformance_check.perform(request.node)

    table = settings | ({"contracts": list(contracts)} if contracts else {})
    vars(test)["conformance_suite"] = _Suite(table)
    return test


@dataclass
class _ContractRun:
    """One run serves all the tests of a contract."""

    name: str
    job: Job
    channel: Any
    folder: Path
    is_optional: bool  # a target need not support it

    @cached_property
    def outcome(self) -> Run | ConformanceError:
        job = replace(self.job, settings=replace(self.job.settings, require=()))
        try:
            with chdir(self.folder):
                if self.channel and job.can_be_shared:
                    return run_together(job, self.name, self.channel)
                return job.run()
        except ConformanceError as error:
            return error


class _Check(Struct, frozen=True):
    run: _ContractRun
    target: str | None  # None if there is only one
    invariant: Invariant

    def perform(self, item: pytest.Item) -> None:
        run = self.run.outcome
        if isinstance(run, ConformanceError):
            pytest.fail(inert(str(run)), pytrace=False)
        if not run.complete:
            raise KeyboardInterrupt
        is_required = self.invariant in self.run.job.settings.require
        conclude(
            item,
            run,
            self.target,
            self.invariant,
            is_required=is_required,
            is_optional=self.run.is_optional,
        )


class _Suite(Struct, frozen=True):
    table: dict[str, Any]

    def parametrize(self, metafunc: pytest.Metafunc) -> None:
        job, config = self._job(metafunc.config), metafunc.config
        names = list(dict.fromkeys(contract.name for contract, _ in job.pairs))
        is_optional = len(names) > 1 and not self.table.keys() & {"contracts", "contract"}
        invariants = [each.invariant for each in CHECKS] if job.can_be_shared else list(Invariant)
        checks = []
        for name in names:
            part = replace(job, pairs=[pair for pair in job.pairs if pair[0].name == name])
            key = f"{metafunc.definition.nodeid} {name}"
            run = _ContractRun(key, part, config.stash[CHANNEL], Path.cwd(), is_optional)
            targets = list(dict.fromkeys(target.name for _, target in part.pairs))
            for target in targets if len(targets) > 1 else [None]:
                checks += [
                    pytest.param(
                        _Check(run, target, invariant),
                        id="-".join(brief(word) for word in (name, invariant, target) if word),
                    )
                    for invariant in invariants
                ]
        metafunc.parametrize("conformance_check", checks)

    def _job(self, config: pytest.Config) -> Job:
        defaults = {"seed": str(config.stash[SEED])}
        if Path(active_interpreter()).parent != Path(sys.executable).parent:
            defaults["python"] = sys.executable
        seed = config.getoption("conformance_seed")
        how = Preparation(folder=config.rootpath, table=self.table, defaults=defaults)
        try:
            return prepared("run", [] if seed is None else [f"--seed={seed}"], how)
        except ConformanceError as error:
            raise pytest.Collector.CollectError(f"conformance: {inert(str(error))}") from None
