"""`examples/plugin`, installed by its own entry points, adds to every kind of run."""

import csv
import json
import sys
import tomllib

import pytest

from conformance import ConformanceError, api, entry_points, invariants
from conformance.plugins import invariant
from tests.live.http.kit import serving
from tests.live.velox.kit import listening
from tests.support import ROOT

PLUGIN = ROOT / "examples" / "plugin"
TRACE = "Traceback (most recent call last): oops"
ADAPTER = """
import json, sys
for request in map(json.loads, sys.stdin):
    accepted = request.get("text", "").strip(" \\t\\r\\n") == "true"
    print(json.dumps({"id": request.get("id"), "accepted": accepted, "reason": %r}), flush=True)
"""
QUICK = {"examples": 0, "only": ["*:plain", "*:opposite"]}


def install(tmp_path, monkeypatch, groups):
    record = tmp_path / "site" / "example-1.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: example\nVersion: 1\n")
    lines = [
        line
        for group, points in groups.items()
        for line in (f"[{group}]", *(f"{name} = {value}" for name, value in points.items()))
    ]
    (record / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(record.parent)
    monkeypatch.syspath_prepend(PLUGIN)


@pytest.fixture(autouse=True)
def forgetful(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    caches = (entry_points._all, invariants.added_checks)
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    project = tomllib.loads((PLUGIN / "pyproject.toml").read_text())["project"]
    install(tmp_path, monkeypatch, project["entry-points"])


def on_a_command(reason, tmp_path, **flags):
    (tmp_path / "adapter.py").write_text(ADAPTER % reason)
    target = f"cmd:{sys.executable} adapter.py"
    return api.run({"const": True}, target=target, **{"examples": 0} | flags)


def over_http(reason, _):
    def answer(request):
        return (200, "{}") if request.body.strip(b" \t\r\n") == b"true" else (422, reason)

    with serving(answer) as server:
        return api.run({"const": True}, target=server.url, examples=0)


def on_a_velox_server(reason, _):
    def handle(client):
        for line in client.makefile("rb"):
            try:
                call = json.loads(line)
                code = -32601 if isinstance(call.get("params", {}), dict) else -32600
            except ValueError:
                call, code = {"id": None}, -32700
            error = {"code": code, "message": reason}
            reply = {"jsonrpc": "2.0", "id": call["id"], "error": error}
            client.sendall(json.dumps(reply).encode() + b"\n")

    with listening(handle) as socket:
        return api.run("velox", target=socket, only=["*:call:plain", "*:bad:plain"], examples=0)


@pytest.mark.parametrize("check", [on_a_command, over_http, on_a_velox_server])
@pytest.mark.parametrize(("reason", "status"), [(TRACE, "fail"), ("it is not valid", "pass")])
def test_an_added_invariant_is_judged_on_every_kind_of_target(
    plugin, tmp_path, check, reason, status
):
    run = check(reason, tmp_path)
    (result,) = (each for each in run.results if each.invariant == "discretion")
    assert (result.status, result.cases > 0) == (status, True)
    assert [cause.code for cause in run.causes] == ["stack-trace-leaked"] * (status == "fail")
    assert run.exit_status == (status == "fail")


def test_an_added_invariant_is_required_recorded_and_waived(plugin, tmp_path):
    on_a_command(TRACE, tmp_path, record=True, waive="known")
    target = f"cmd:{sys.executable} adapter.py"
    flags = {"target": target, "corpus": "corpora"}
    assert api.replay({"const": True}, **flags).exit_status == 1
    waived = on_a_command(TRACE, tmp_path, waivers="conformance-waivers.toml", require="discretion")
    assert (waived.exit_status, waived.causes[0].waived) == (0, True)


def test_an_added_target_and_report(plugin, tmp_path):
    run = api.run({"const": True}, target="exit:grep -qi true", examples=0, report_dir="out")
    rows = list(csv.DictReader((tmp_path / "out" / "causes.csv").open()))
    assert [row["code"] for row in rows] == [cause.code for cause in run.causes] != []
    assert api.run({"const": True}, target="exit:grep -qw true", **QUICK).exit_status == 0


@pytest.mark.parametrize(
    ("value", "message"), [("absent:check", "cannot load absent:check"), ("os:sep", "not marked")]
)
def test_a_broken_package_is_named(tmp_path, monkeypatch, value, message):
    install(tmp_path, monkeypatch, {"conformance.invariants": {"mine": value}})
    with pytest.raises(ConformanceError, match=message):
        api.run(True, target=json.loads)


@pytest.mark.parametrize("name", ["validation", "Two words", ""])
def test_an_invariant_needs_a_name_of_its_own(name):
    with pytest.raises(ConformanceError, match="a new name"):
        invariant(name, "anything")
