"""Jobs on the implementations of the catalog, whose cases are made once."""

import json
from contextlib import chdir, contextmanager
from unittest.mock import patch

from click.testing import CliRunner
from msgspec.structs import replace

from conformance.api.jobs import prepare
from conformance.cli.group import cli
from conformance.config.keywords import configure
from conformance.engine.share import Shard
from conformance.errors import ConformanceError
from conformance.phases.plan import execute
from conformance.shards.file import ShardFile, name_of, read_shards
from conformance.shards.passes import replayed, run_share, subject_of, trace_refusals
from tests.implementations.in_process import InProcess, _Reused, contract_of

_PLAN = {"release": "", "command": "run", "seed": 0, "schemas": {}, "arguments": [], "flags": []}


@contextmanager
def job_for(entry, **settings):
    flags = {"seed": 0, "examples": 0, "contracts": contract_of(entry.contract)} | settings
    reused = _Reused(entry.contract, [flags["seed"]])
    with patch("conformance.engine.task.Generator", lambda *_, **__: reused):
        yield prepare(configure("run", {"target": InProcess(entry), **flags}))


def in_shards(job, count, folder):
    """The run of each shard, and the merged one. The answers go through their files."""
    runs = []
    for index in range(1, count + 1):
        run, own = run_share(job, Shard(index, count))
        plan = _PLAN | {"named": True, "record": False}
        file = ShardFile(Shard(index, count), plan, [], True, own, trace_refusals(job, own))
        (folder / name_of(file.shard)).write_text(file.text())
        runs.append(run)
    files = read_shards([folder])
    shares = [*(file.own for file in files), *(file.extra for file in files)]
    pairs = [(pair[0], replayed(subject_of(pair), shares)) for pair in job.pairs]
    return runs, execute(replace(job, pairs=pairs))


SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        "code": {"type": "string", "pattern": "^[a-c]{1,3}$"},
        "count": {"type": "integer", "minimum": 0, "maximum": 9},
    },
}
SDK = """
import json, re
FAULTS = {faults!r}

def validate(text):
    try:
        order = json.loads(text, parse_constant=int)
    except RecursionError:
        raise ValueError("too deep")
    if type(order) is not dict or order.keys() - {{"code", "count"}}:
        raise ValueError("not an order")
    code, count = order.get("code", "a"), order.get("count", 0)
    if "crash" in FAULTS and code is None:
        raise KeyError("code")
    pattern = "[a-cA-C]{{1,3}}" if "upper" in FAULTS else "[a-c]{{1,3}}"
    pattern = ".*" if "any" in FAULTS else pattern
    if type(code) is not str or not re.fullmatch(pattern + "\\n?" * ("newline" in FAULTS), code):
        raise ValueError("code")
    if type(count) not in (int, float) or count not in range(9 if "strict" in FAULTS else 10):
        raise ValueError("count")
"""
SETTINGS = 'contracts = ["order.json"]\ntarget = "python:sdk.py:validate"\nexamples = 8\n'


def small_project(folder, *faults):
    (folder / "order.json").write_text(json.dumps(SCHEMA))
    (folder / "sdk.py").write_text(SDK.format(faults=faults))
    (folder / "conformance.toml").write_text(SETTINGS)
    return folder


def said(folder, *arguments):
    """The exit status and the output of the command, called in that folder."""
    with chdir(folder):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=True)
    if isinstance(result.exception, ConformanceError):
        return result.exception.status, str(result.exception)
    if not isinstance(result.exception, SystemExit | None):
        raise result.exception
    return result.exit_code, result.output
