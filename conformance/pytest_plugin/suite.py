"""A test for each contract and invariant."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import pytest
from msgspec import Struct
from msgspec.structs import replace

from conformance import limits
from conformance.api.jobs import prepare
from conformance.case import Invariant
from conformance.config.files import with_settings
from conformance.config.keywords import configure
from conformance.engine.job import Job
from conformance.errors import ConformanceError
from conformance.phases.plan import can_be_shared, execute, plan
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

    def test(conformance_check: _InvariantTest, request: pytest.FixtureRequest) -> None:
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
        job = replace(self.job, require=())
        try:
            with chdir(self.folder):
                if self.channel and can_be_shared(job):
                    return run_together(job, self.name, self.channel)
                return execute(job)
        except ConformanceError as error:
            return error


class _InvariantTest(Struct, frozen=True):
    run: _ContractRun
    target: str | None  # None if there is only one
    invariant: Invariant

    def perform(self, item: pytest.Item) -> None:
        run = self.run.outcome
        if isinstance(run, ConformanceError):
            pytest.fail(inert(str(run)), pytrace=False)
        if not run.complete:
            raise KeyboardInterrupt
        is_required = self.invariant in self.run.job.require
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
        try:
            checks = list(self._checks(metafunc))
        except ConformanceError as error:
            raise pytest.Collector.CollectError(f"conformance: {inert(str(error))}") from None
        metafunc.parametrize("conformance_check", checks)

    def _checks(self, metafunc: pytest.Metafunc) -> Iterator[Any]:
        job, channel = self._job(metafunc.config), metafunc.config.stash[CHANNEL]
        names = list(dict.fromkeys(contract.name for contract in job.contracts))
        is_optional = len(names) > 1 and not self.table.keys() & {"contracts", "contract"}
        for name in names:
            contracts = [each for each in job.contracts if each.name == name]
            pairs = [pair for pair in job.pairs if pair[0].name == name]
            part = replace(job, contracts=contracts, pairs=pairs)
            key = f"{metafunc.definition.nodeid} {name}"
            run = _ContractRun(key, part, channel, Path.cwd(), is_optional)
            tasks = [task for batch in plan(part) for task in batch.tasks]
            targets = list(dict.fromkeys(task.target.name for task in tasks))
            invariants = dict.fromkeys(each for task in tasks for each in task.invariants)
            for target, invariant in product(targets if targets[1:] else [None], invariants):
                label = "-".join(brief(word) for word in (name, invariant, target) if word)
                yield pytest.param(_InvariantTest(run, target, invariant), id=label)

    def _job(self, config: pytest.Config) -> Job:
        defaults: dict[str, Any] = {"seed": config.stash[SEED]}
        if Path(active_interpreter()).parent != Path(sys.executable).parent:
            defaults["python"] = sys.executable
        given = {} if (seed := config.getoption("conformance_seed")) is None else {"seed": seed}
        table = dict(self.table)
        for name in ("target", "contracts"):  # a callable or a schema has no place in a file
            values = table.get(name, "")
            values = values if isinstance(values, list | tuple) else [values]
            if not all(isinstance(each, str | os.PathLike) for each in values):
                given[name] = table.pop(name)
        keywords = with_settings(
            "run", given, True, start=config.rootpath, table=table, defaults=defaults
        )
        chosen = configure("run", keywords)
        with limits.applied(chosen.limits):
            return prepare(chosen)
