"""What was released keeps working. The files in `released/` are added to, and never changed.

Commit 52dc582 wrote the folder of that name, and release 0.1.0 the rest.
These tests use only the command line and public names, and let a later release add to each.
"""

import importlib
import inspect
import json
import lzma
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import tomllib
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from importlib.metadata import version
from pathlib import Path
from socketserver import ThreadingUnixStreamServer

import jsonschema
import pytest

import conformance
from tests.cli.kit import call
from tests.live.http import kit
from tests.live.operations import library
from tests.project.released.live import servers

RELEASED = Path(__file__).parent / "released"
SCHEMAS = Path(__file__).parents[2] / "schemas"
SURFACE = (RELEASED / "surface.txt").read_text().splitlines()
COMMAND_LINES = [line for line in SURFACE if line.startswith("conformance ")]
CONTRACTS = ("verid", "loyumi", "velox", "wazuh")


@pytest.mark.parametrize("command", [line for line in COMMAND_LINES if " -" not in line])
def test_a_command_keeps_its_flags(command):
    outcome = call(*command.split()[1:], "--help-all")
    flags = {line.split()[-1] for line in COMMAND_LINES if line.startswith(f"{command} -")}
    assert outcome.status == 0
    assert flags <= set(re.findall(r"--[a-z-]+", outcome.out))


def python_words(name, thing):
    """Each parameter with its position, if it has one, since callers rely on both."""
    yield name
    if inspect.isclass(thing):
        for member, value in vars(thing).items():
            if inspect.isfunction(value) and not member.startswith("_"):
                yield from python_words(f"{name}.{member}", value)
        if issubclass(thing, Exception):
            return
    for position, parameter in enumerate(inspect.signature(thing).parameters.values()):
        place = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {position}"
        yield f"{name}({parameter.name}{place})"


def test_the_public_names_keep_their_parameters():
    pinned = set(SURFACE) - set(COMMAND_LINES)
    names = {line for line in pinned if line.isidentifier()}
    assert names <= set(conformance.__all__)
    assert pinned <= {word for n in names for word in python_words(n, getattr(conformance, n))}


def test_an_action_is_where_the_docs_said():
    from conformance.contracts.actions import Action

    action = Action("redeem", "/redeem", {}, "key", "reward", 5, ("other",))
    assert (action.href, action.key, action.item, action.cost) == ("/redeem", "key", "reward", 5)
    assert (action.name, action.input, action.other_items) == ("redeem", {}, ("other",))


def test_the_plugins_of_other_tools_are_where_the_docs_said():
    assert importlib.import_module("conformance.pytest_plugin").pytest_addoption
    program = (
        "import schemathesis.checks, conformance.live.hooks;"
        "print(*schemathesis.checks.CHECKS.get_all_names())"
    )
    checks = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"conformance_request", "conformance_response", "conformance_echo"} <= set(checks)


def test_the_reference_velox_server_is_where_the_docs_said():
    request = b'{"jsonrpc":"2.0","id":7,"method":"ping"}'
    command = [sys.executable, "-m", "conformance.reference.velox_server", "native"]
    framed = len(request).to_bytes(4, sys.byteorder) + request
    assert b'"id":7' in subprocess.check_output(command, input=framed).replace(b" ", b"")


@pytest.mark.parametrize("name", CONTRACTS)
def test_a_sweep_keeps_its_ids(name):
    pinned = lzma.decompress((RELEASED / "sweeps" / f"{name}.txt.xz").read_bytes())
    ids = {json.loads(line)["id"] for line in call("generate", name).out.split("\n") if line}
    assert set(pinned.decode().splitlines()) - ids == set()


@pytest.fixture
def copy_of(tmp_path, monkeypatch):
    """Copies folders of `released/` into an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def copy(*names):
        for name in names:
            shutil.copytree(RELEASED / name, tmp_path, dirs_exist_ok=True)

    return copy


def results(folder="reports"):
    return json.loads(Path(folder, "report.json").read_text())["results"]


def statuses(folder="reports"):
    return {result["invariant"]: result["status"] for result in results(folder)}


@pytest.mark.parametrize("name", CONTRACTS)
def test_a_manifest_may_name_the_rules_of_a_built_in_contract(name, copy_of):
    copy_of("built-in")
    for schema in SCHEMAS.glob("*.json"):
        shutil.copy(schema, ".")
    shutil.copytree(SCHEMAS / name, name, ignore=lambda *_: ["contract.toml"], dirs_exist_ok=True)
    outcome = call("generate", f"./{name}", "--limit", 1)
    assert (outcome.status, json.loads(outcome.out)["expect"]) == (0, "accept")


def test_a_manifest_with_every_key_opens(copy_of):
    copy_of("manifest")
    Path("free.json").write_text('{"price": "0.00"}')
    Path("tariff.json").write_text('{"free": "0.00"}')
    outcome = call("validate", ".", "free.json", "--context", "tariff.json")
    assert outcome.status == 1
    assert "this is free" in outcome.out


def test_a_stored_project_still_replays_under_its_waivers(copy_of):
    copy_of("format-1")
    assert call("replay", "--no-waivers").status == 1
    assert statuses()["identifiers"] == "fail"
    assert call("replay").status == 0
    assert statuses()["identifiers"] == "waived"
    assert call("corpus", "lint", "room", "--corpus", "corpora").status == 0


def test_settings_with_every_key_open(copy_of):
    copy_of("format-1", "settings")
    assert call("replay", "--python", sys.executable).status == 0
    assert statuses("elsewhere")["identifiers"] == "waived"


def test_stored_shards_still_merge(copy_of):
    copy_of("format-1")
    for shard in Path("shards").iterdir():  # only those of one release are merged
        shard.write_text(shard.read_text().replace("0.1.0", version("schema-conformance")))
    assert call("merge", "shards").status == 0
    assert statuses()["identifiers"] == "waived"


@pytest.mark.parametrize("folder", ["format-1", "live", "52dc582"])
def test_a_stored_report_still_keeps_the_schema_of_reports(folder):
    report, schema = RELEASED / folder / "report.json", SCHEMAS / "report.schema.json"
    jsonschema.validate(json.loads(report.read_text()), json.loads(schema.read_text()))


@contextmanager
def serving(server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        yield server
        server.shutdown()


def assert_each_waiver_matches(file, *words):
    """Each is given a reason of its own, by which the report shows that it was used."""
    waivers = tomllib.loads(text := Path(file).read_text())["waiver"]
    reasons = [f"Reason {number}" for number, _ in enumerate(waivers)]
    for reason in reasons:
        text = text.replace('"Known"', f'"{reason}"', 1)
    Path(file).write_text(text)
    outcome = call(*words, "--waivers", file, "--seed", 1, "--examples", 0)
    assert outcome.status in (0, 3), outcome.out + outcome.err
    assert set(re.findall(r"Reason \d+", json.dumps(results()))) == set(reasons)


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("endpoint.toml", "room.json --url {}/rooms"),
        ("surface.toml", "room.json --surface-url {}/surface"),
        ("api.toml", "--openapi api.json --url {}"),
    ],
)
@pytest.mark.parametrize("release", ["live", "52dc582"])
def test_stored_waivers_match_the_faults_of_an_http_service(file, words, release, copy_of):
    copy_of("live", release)
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), servers.Rooms)) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        assert_each_waiver_matches(file, "fuzz", *words.format(url).split())


@pytest.mark.parametrize("release", ["live", "52dc582"])
def test_stored_waivers_match_the_faults_of_a_velox_server(release, copy_of):
    copy_of("live", release)
    named = re.findall(r'"(transport:[^"]+)"', Path("velox.toml").read_text())
    only = [f"--only={name}" for name in (*named, "transport:call:plain")]
    with (
        tempfile.TemporaryDirectory() as folder,  # the path of a socket must be short
        serving(ThreadingUnixStreamServer(f"{folder}/s", servers.Velox)),
    ):
        assert_each_waiver_matches("velox.toml", "run", "velox", f"--target=unix:{folder}/s", *only)


def test_a_stored_sequence_still_replays_under_its_waiver(copy_of):
    copy_of("52dc582")
    Path("library.json").write_text(json.dumps(library.description()))
    words = ("replay", "--openapi", "library.json", "--corpus", "corpus", "--allow-delete", "--url")
    with kit.serving(library.Library("reopened")) as server:
        assert call(*words, server.url).status == 1
        assert call(*words, server.url, "--waivers", "library.toml").status == 0
