"""From a `Config` to a `Job`: everything is loaded, and every output is tried, before a run."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.config import Config
from conformance.config.keywords import to_words
from conformance.contracts.contract import Contract
from conformance.contracts.declarations import with_roles
from conformance.contracts.definitions import name_of
from conformance.contracts.load import BUILT_IN, load_contract, load_contracts
from conformance.contracts.pins import Pin
from conformance.corpus.store import Corpus, belongs_to, built_in_spec
from conformance.document.files import read_data
from conformance.document.values import Json
from conformance.engine.job import Job, Pair
from conformance.engine.waivers.file import open_waivers
from conformance.errors import InputError, NoVerdictError
from conformance.generate.real_values import with_pins
from conformance.invariants import all_checks
from conformance.invariants.tolerance import tolerances_named
from conformance.limits import flag
from conformance.phrases import suggestion
from conformance.reports.files import check_writable
from conformance.schema.tables import as_json
from conformance.shipped import CORPORA
from conformance.targets import make_target
from conformance.targets.base import Target
from conformance.targets.http.variables import Variables, expanded
from conformance.targets.options import HttpOptions, TargetOptions

_DEFINITIONS_IN_FULL = 10  # more than this many share the random cases of so many
_FEWEST_EXAMPLES = 20
_FOR_AN_API = (
    "include",
    "exclude",
    "param",
    "allow_delete",
    "allow_write",
    "public",
    "rules",
    "exempt",
    "read_lag",
)
_URL_STARTS = ("http://", "https://", "ws://", "${")
_FOR_A_CONTRACT = ("surface_url", "redeem", "context", "entry")


def prepare(config: Config, *, with_targets: bool = True) -> Job:
    """Raises `ConformanceError`. No target is started."""
    config = _completed(config)
    corpus = None if config.suite else _corpus(config)
    contracts = _contracts(config, corpus)
    config = _with_shared_examples(config, contracts)
    context = _context(config, contracts)
    pins = tuple(Pin.of(expanded(each, "--set")) for each in config.set)
    options = _target_options(config)
    if contracts and not config.is_of_a_surface:
        contracts = with_pins(_as_sent(contracts, config), pins)
    if corpus and config.record:
        for folder in {
            corpus.folder,
            *filter(Path.exists, (corpus.folder_of(each.name) for each in contracts)),
        }:
            check_writable(folder, what="the corpus", flag="--corpus")
    return Job(
        config=config,
        seed=int.from_bytes(os.urandom(3)) if config.seed is None else config.seed,
        contracts=contracts,
        pairs=list(_pairs(contracts, config, options))
        if with_targets and not config.is_of_a_service
        else [],
        options=options,
        flags=tuple(to_words(_without_secrets(config, options))),
        names_targets=bool(config.target or config.is_of_a_service),
        variables=variables_of(config),
        context=context,
        pins=pins,
        corpus=corpus,
        newer=_newer(config, contracts),
        tolerate=tolerances_named(config.tolerate),
        require=_invariants(config.require),
        waivers=open_waivers(
            config.waivers, config.waive, config.expires, no_waivers=config.no_waivers
        ),
    )


def _completed(config: Config) -> Config:
    """With the defaults that depend on other flags, once they are known to go together."""
    if config.command == "fuzz" or config.openapi or config.url:
        _check_fuzz(config)
    if config.command == "replay":
        if config.corpus is None and config.suite is None:
            raise InputError("replay needs --corpus, the folder of the recorded cases, or --suite")
        config = replace(config, seed=0)
    if config.interop and len(set(config.target)) < 2:
        raise InputError("--interop takes two or more targets: repeat --target")
    if config.shard is not None and (config.interop or config.newer):
        raise InputError("--interop and --newer build on earlier answers, so they take no --shard")
    if config.target_dir and not os.path.isdir(config.target_dir):
        raise InputError(f"--target-dir: there is no folder {config.target_dir}")
    if config.record and not config.corpus:
        config = replace(config, corpus=Path("corpora"))
    if config.shard is not None and config.seed is None:  # the shards must make the same cases
        config = replace(config, seed=0)
    if not config.python and any(str(spec).startswith("python:") for spec in config.target):
        # Taken as a flag, so that a finding's command needs no such variable.
        config = replace(config, python=os.environ.get("CONFORMANCE_PYTHON") or None)
    return config


def _check_fuzz(config: Config) -> None:
    if bool(config.contracts) == bool(config.openapi):
        raise InputError(f"{config.command} takes either a CONTRACT or --openapi SPEC")
    if config.command == "replay" and (config.target or config.shard or not config.openapi):
        raise InputError("--openapi and --url go together in a replay, with no --target or --shard")
    if not (config.url or config.surface_url):
        raise InputError(f"{config.command} needs --url")
    for name in _FOR_AN_API if config.contracts else _FOR_A_CONTRACT:
        if getattr(config, name):
            owner = "--openapi" if config.contracts else "a CONTRACT"
            raise InputError(f"{flag(name)} goes with {owner}")


def _corpus(config: Config) -> Corpus | None:
    if config.corpus:
        return Corpus(config.corpus, create=config.record, variables=variables_of(config))
    is_as_shipped = config.command == "run" and config.context is None and not config.set
    names = (isinstance(spec, str) and spec.partition("#")[0] for spec in config.contracts)
    is_built_in = all(name in BUILT_IN for name in names)
    return Corpus(CORPORA) if is_as_shipped and is_built_in and CORPORA.is_dir() else None


def _contracts(config: Config, corpus: Corpus | None) -> list[Contract]:
    if config.suite:
        from conformance.published.tasks import contracts_of

        return contracts_of(config)
    if config.command != "replay" or config.openapi:
        return _loaded(config.contracts or (() if config.openapi else BUILT_IN), config)
    assert corpus
    entries = list(corpus.entries.values())
    contracts = _loaded(config.contracts or sorted(set(map(built_in_spec, entries))), config)
    recorded = [each for each in contracts if any(belongs_to(entry, each) for entry in entries)]
    if not entries:
        raise NoVerdictError(f"the corpus {corpus.folder} holds no case")
    for contract in contracts:
        if all(each.name != contract.name for each in recorded):
            raise NoVerdictError(f"the corpus {corpus.folder} holds no case for {contract.spec}")
    return recorded


def _loaded(specs: Sequence[Any], config: Config) -> list[Contract]:
    ready = [spec for spec in specs if isinstance(spec, Contract)]
    named = [spec for spec in specs if not isinstance(spec, Contract)]
    loaded = load_contracts(named, config.ref, entries=config.entry)
    return with_roles(ready + loaded, config.role)


def _with_shared_examples(config: Config, contracts: Sequence[Contract]) -> Config:
    """Definitions hold each other, so together they need fewer random cases than apart."""
    count = sum(contract.is_definition for contract in contracts)
    if not (config.has_usual_examples and count):
        return config
    each = max(_DEFINITIONS_IN_FULL * config.examples // count, _FEWEST_EXAMPLES)
    return replace(config, examples=min(each, config.examples))


def _newer(config: Config, contracts: Sequence[Contract]) -> tuple[Contract, ...]:
    """The entry points of the later release that the earlier one has too."""
    if config.newer is None:
        return ()
    if len({contract.name for contract in contracts}) > 1:
        raise InputError("--newer goes with one CONTRACT, the release that the target is built for")
    names = {name_of(contract.entry) for contract in contracts}
    later = load_contract(config.newer, config.ref, entries=() if "" in names else ["*"])
    if not (shared := tuple(each for each in later if name_of(each.entry) in names)):
        raise InputError(f"--newer {config.newer} has none of the contract's entry points")
    return shared


def _as_sent(contracts: list[Contract], config: Config) -> list[Contract]:
    """Over HTTP, a schema of an OpenAPI file is that of a request."""
    urls = (str(spec).lower().startswith(("http://", "https://", "${")) for spec in config.target)
    if config.suite or not (config.url or (config.target and all(urls))):
        return contracts
    from conformance.openapi.description import as_request

    return list(map(as_request, contracts))


def _context(config: Config, contracts: Sequence[Contract]) -> Json:
    given = config.context
    if given is None:
        return None
    context, name = (
        (read_data(given), given) if isinstance(given, str) else (as_json(given), "this")
    )
    for contract in contracts:
        contract.check_context(context, name)
    return context


def _target_options(config: Config) -> TargetOptions:
    def values(kind: Any) -> dict[str, Any]:
        given = {name: getattr(config, name, None) for name in kind.__struct_fields__}
        return {name: value for name, value in given.items() if value is not None}

    http = HttpOptions(**values(HttpOptions), templates=_templates(config))
    return TargetOptions(**values(TargetOptions), http=http)


def variables_of(config: Config) -> Variables:
    return Variables(_templates(config))


def _templates(config: Config) -> tuple[str, ...]:
    urls = (each for each in config.target if str(each).lower().startswith(_URL_STARTS))
    given = (*config.set, *config.param, config.url, config.openapi, config.surface_url, *urls)
    return tuple(filter(None, given))


def _pairs(contracts: list[Contract], config: Config, options: TargetOptions) -> Iterator[Pair]:
    made = (_target(spec, options) for spec in config.target)
    targets = list({target.name: target for target in made}.values())
    if config.suite:
        from conformance.published.tasks import pose_questions

        pose_questions(contracts, targets)
    references: dict[str, Target] = {}
    for contract in contracts:
        if not (spec := contract.reference) and not targets:
            why = "has no reference implementation: name one with --target"
            raise InputError(f"{contract.spec} {why}")
        if spec and not targets and spec not in references:
            own = replace(options, python=sys.executable, target_dir=str(contract.folder))
            references[spec] = make_target(spec, own)
        yield from ((contract, target) for target in targets or [references[str(spec)]])


def _target(given: Any, options: TargetOptions) -> Target:
    if isinstance(given, Target):
        return given
    if isinstance(given, str):
        return make_target(given, options)
    from conformance.targets.in_process import InProcessTarget

    return InProcessTarget(given, options)


def _without_secrets(config: Config, options: TargetOptions) -> Config:
    """With variables in place of credentials."""
    if not (config.header or config.token_command):
        return config
    from conformance.targets.http.credentials import shown_value, written_headers
    from conformance.targets.http.secrets import stand_in

    headers = (
        f"{name}: {shown_value(name, value)}" for name, value in written_headers(options.http)
    )
    command = config.token_command and stand_in("token_command", config.token_command)
    return replace(config, header=tuple(headers), token_command=command)


def _invariants(lists: Sequence[str]) -> tuple[Invariant, ...]:
    names = [name.strip() for each in lists for name in each.split(",")]
    known = list(map(str, dict.fromkeys([*Invariant, *(each.invariant for each in all_checks())])))
    for name in names:
        if name not in known:
            advice = suggestion(name, known) or f"; they are {', '.join(known)}"
            raise InputError(f"--require: there is no invariant {name!r}{advice}")
    return tuple(map(Invariant, dict.fromkeys(names)))
