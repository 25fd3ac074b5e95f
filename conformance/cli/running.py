"""From the flags of a command that checks a target to its run, and its exit status."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click
from msgspec.structs import asdict

from conformance import limits
from conformance.cli.http import http_flags, http_from
from conformance.cli.preparing import Prepared, preparation
from conformance.cli.settings import reconciled
from conformance.cli.signals import shield_the_ending
from conformance.cli.waiving import waivers_from
from conformance.errors import InputError, NoVerdictError
from conformance.targets.options import TargetOptions

if TYPE_CHECKING:
    from conformance.case import Invariant
    from conformance.contracts.contract import Contract
    from conformance.contracts.pins import Pin
    from conformance.document.values import Json
    from conformance.engine import Pair
    from conformance.engine.settings import Settings
    from conformance.results import Run

_DEFAULTS = TargetOptions()

Plan = Callable[["list[Contract]", "list[Pin]", "Settings"], "list[Pair]"]


def load_contracts(specs: Sequence[str], refs: dict[str, Path]) -> "list[Contract]":
    from conformance.contracts.load import load_contract

    loaded = (contract for spec in specs for contract in load_contract(spec, refs))
    return list({contract.spec: contract for contract in loaded}.values())


def read_context(file: str | None, contracts: "Sequence[Contract]") -> "tuple[Json, list[str]]":
    """What `--context` names, and the words that name it again."""
    if file is None:
        return None, []
    from conformance.document.files import read_data

    context = read_data(file)
    for contract in contracts:
        contract.check_context(context, file)
    return context, ["--context", file]


def new_seed(given: int | None) -> int:
    return int.from_bytes(os.urandom(3)) if given is None else given


def check(
    contracts: "Sequence[Contract]",
    given: dict[str, Any],
    flags: Sequence[str],
    plan: Plan | None = None,
    **settings: Any,
) -> NoReturn:
    """Run, and exit with the verdict.

    `given` holds the values of the shared options; `flags` and `settings` are the command's own.
    `plan` pairs contracts with targets, where `--target` does not.
    """
    from conformance.engine.job import Job
    from conformance.engine.settings import Settings
    from conformance.reports import writers

    given, caller = reconciled(given), preparation()
    named = {name: given[name] for name in asdict(_DEFAULTS) if name in given}
    if not named.get("python") and any(spec.startswith("python:") for spec in given["targets"]):
        # Taken as a flag, so that a finding's command needs no such variable.
        named["python"] = os.environ.get("CONFORMANCE_PYTHON") or None
    options = TargetOptions(**named, http=http_from(given))
    pins = [word for pin in given["pins"] for word in ("--set", pin)]
    chosen = Settings(
        only=given["only"],
        require=_invariants(given["require"]),
        options=options,
        flags=(*flags, *pins, *_changed_flags(options, given["refs"])),
        waivers=waivers_from(given),
        **settings,
    )
    pairs = _pairs(list(contracts), given, chosen, plan or (caller.plan if caller else None))
    job = Job(pairs, chosen, bool(given["targets"]), limits.current())
    if caller:
        raise Prepared(job)
    if given["dry_run"]:
        _rehearse(pairs, chosen)
    if given.get("shard") is not None:
        from conformance.cli.sharding import run_shard

        finish(run_shard(job, given["shard"], given["report_dir"]))
    finish(job.run([shield_the_ending, *writers(given["report_dir"])]))


def finish(run: "Run") -> NoReturn:
    _tell_problems(run)
    sys.exit(run.exit_status)


def _pairs(
    contracts: "list[Contract]", given: dict[str, Any], settings: "Settings", plan: Plan | None
) -> "list[Pair]":
    from conformance import engine
    from conformance.contracts.pins import Pin
    from conformance.generate.real_values import with_pins
    from conformance.targets import make_target

    pins, specs = list(map(Pin.of, given["pins"])), list(dict.fromkeys(given["targets"]))
    if given.get("surface_url") or given.get("redeem"):
        from conformance.engine.http.plans import surface_plan

        if len(specs) > 1 or not (specs or given["surface_url"]):
            raise InputError("--redeem takes --surface-url, the one URL that redeems, or both")
        urls = given["surface_url"], next(iter(specs), None)
        return surface_plan(contracts, urls, settings, pins, redeem=given["redeem"])
    if specs and all(spec.lower().startswith(("http://", "https://")) for spec in specs):
        from conformance.openapi.description import as_request

        contracts = list(map(as_request, contracts))
    contracts = with_pins(contracts, pins) if contracts else []
    if plan:
        return plan(contracts, pins, settings)
    targets = [make_target(spec, settings.options) for spec in specs]
    return list(engine.pairs_of(contracts, targets, settings))


def _rehearse(pairs: "list[Pair]", settings: "Settings") -> NoReturn:
    from conformance.engine.http.rehearsal import rehearsal
    from conformance.reports.text import inert

    for line in rehearsal(pairs, settings):
        click.echo(inert(line))
    raise NoVerdictError("a dry run: nothing was checked")


def _invariants(lists: Sequence[str]) -> "tuple[Invariant, ...]":
    from conformance.case import Invariant
    from conformance.phrases import suggestion

    known = [str(invariant) for invariant in Invariant]
    names = [name.strip() for each in lists for name in each.split(",")]
    for name in names:
        if name not in known:
            advice = suggestion(name, known) or f"; they are {', '.join(known)}"
            raise InputError(f"--require: there is no invariant {name!r}{advice}")
    return tuple(map(Invariant, dict.fromkeys(names)))


def _changed_flags(options: TargetOptions, refs: dict[str, Path]) -> Iterator[str]:
    """The words that give these options, refs and limits again."""
    for uri, path in refs.items():
        yield from ("--ref", f"{uri}={path}")
    for now, default in ((asdict(options), _DEFAULTS), (vars(limits.current()), limits.Limits())):
        for name, value in now.items():
            if name == "http":
                yield from http_flags(value)
            elif value != getattr(default, name):
                for each in value if isinstance(value, tuple) else [value]:
                    yield from (limits.flag(name), str(each))


def _tell_problems(run: "Run") -> None:
    from conformance.reports.console import is_terminal, tell
    from conformance.reports.text import brief_lines

    if not (is_terminal(sys.stdout) and is_terminal(sys.stderr)):  # or it would show twice
        for problem in run.problems:
            tell("conformance: " + "\n  | ".join(brief_lines(problem)) + "\n")
