"""Jobs on the implementations of the catalog, whose cases are made once."""

import json
from contextlib import chdir, contextmanager
from unittest.mock import patch

from click.testing import CliRunner

from conformance import limits
from conformance.cli.group import cli
from conformance.engine.job import Job, subject_of
from conformance.engine.settings import Settings
from conformance.engine.shards.file import ShardFile, read_shards
from conformance.engine.shards.passes import replayed, run_share, trace_refusals
from conformance.engine.shards.share import Shard
from conformance.errors import ConformanceError
from tests.implementations.in_process import InProcess, _Reused, contract_of

_PLAN = {"release": "", "command": "run", "seed": 0, "schemas": {}, "arguments": [], "flags": []}


@contextmanager
def job_for(entry, **settings):
    seeds = [settings.get("seed", 0)]
    pairs = [(contract_of(entry.contract), InProcess(entry))]
    with patch("conformance.engine.audition.Generator", lambda *_: _Reused(entry.contract, seeds)):
        yield Job(pairs, Settings(**settings), True, limits.current())


def in_shards(job, count, folder):
    """The run of each shard, and the merged one. The answers go through their files."""
    runs = []
    for index in range(1, count + 1):
        run, own = run_share(job, Shard(index, count))
        plan = _PLAN | {"named": True, "record": False}
        file = ShardFile(Shard(index, count), plan, [], True, own, trace_refusals(job, own))
        (folder / file.name).write_text(file.text())
        runs.append(run)
    files = read_shards([folder])
    shares = [*(file.own for file in files), *(file.extra for file in files)]
    pairs = [(pair[0], replayed(subject_of(pair), shares)) for pair in job.pairs]
    return runs, Job(pairs, job.settings, True, job.limits).run()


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
