"""`serve`, a FastAPI service and a Node one, each in a process of its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.builtin.loyumi.account import SURFACE_PATH
from conformance.contracts.load import load_contract
from conformance.openapi.description import Description
from conformance.openapi.directions import Direction
from conformance.openapi.wrapping import wrapped
from tests.live.http.kit import asgi, command, is_order, orders, serving, started
from tests.support import ROOT, sampled

DECIMALS = ("--only", "decimals:*", "--examples", 0)


@pytest.fixture(scope="module")
def reference():
    with started(sys.executable, "-m", "conformance", "serve", "--port", "0") as url:
        yield url


def schemathesis(*words, **environment):
    program = [sys.executable, "-m", "schemathesis.cli", "run", "--seed", "1", *words]
    return subprocess.run(program, env=os.environ | environment, capture_output=True, text=True)


def test_the_natural_fastapi_service_has_a_handful_of_findings():
    places = ("*@amountPredicate/value:*", "*@recordCountPredicate/value:*", "*:/requested_at:*")
    only = [word for place in places for word in ("--only", place)]
    with asgi("tests.live.http.natural:app") as url:
        done = command("fuzz", "verid", "--url", f"{url}/verid", "--echo", "--examples", 0, *only)
    assert len(done.findings) <= 12
    assert {each["code"] for each in done.findings} >= {
        "number-for-decimal-accepted",
        "coercion-accepted",
        "timestamp-rewritten",
        "pattern-not-enforced",
    }
    crashes = "".join(each["text"] for each in done.findings if "HTTP 500" in each["message"])
    assert all(cause in crashes for cause in ("NaN", "1e400", "\\ud800"))


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_a_node_service_fails_only_where_it_writes_floats():
    with started("node", ROOT / "tests/live/http/verid_server.js") as url:
        right, floats = (
            command("run", "verid", "--target", f"{url}/{path}", "--echo-at", "/data", *DECIMALS)
            for path in ("right", "floats")
        )
    assert right.status == 0, right.output
    assert floats.statuses()["decimals"] == "fail"


PLACES = {"verid": "rules:*", "loyumi": "*/href:*", "wazuh": "*/verdict:*", "velox": "*/id:*"}


@pytest.mark.parametrize("contract", sampled(PLACES, 4))
def test_serve_passes_for_each_contract(reference, contract):
    only = PLACES[contract]
    flags = ("--echo", "--examples", 0, "--only", only, "--only", "validation::*")
    done = command("fuzz", contract, "--url", f"{reference}/{contract}", *flags)
    assert done.status == 0, done.output


def test_serve_passes_as_an_api_and_redeems(reference):
    api = ("--openapi", f"{reference}/openapi.json", "--url", reference, "--examples", 2)
    done = command("fuzz", *api, "--include", "/velox/request")
    assert done.status == 0, done.output
    assert done.report["subjects"][0]["identity"]["can"] == ["emit", "store"]
    assert (
        command("fuzz", "loyumi", "--surface-url", reference + SURFACE_PATH, "--redeem").status == 0
    )


@pytest.mark.thorough
def test_serve_passes_plain_schemathesis(reference):
    done = schemathesis(f"{reference}/openapi.json", "--include-path", "/verid", "-n", "3")
    assert done.returncode == 0, done.stdout


def test_a_port_in_use_is_named(reference):
    done = command("serve", "--port", reference.rpartition(":")[2])
    assert (done.status, "cannot listen" in done.output) == (2, True)


def test_one_url_for_all_entry_points_is_not_blamed_for_taking_another():
    oracles = [entry.oracle for entry in load_contract("velox")]

    def answer(request):
        labels = [oracle.label(request.body.decode()).expect for oracle in oracles]
        return (200, "") if "accept" in labels else (400, "")

    with serving(answer) as server:
        done = command(
            "run", "velox", "--target", server.url, "--examples", 0, "--only", "*:missing"
        )
    assert done.status == 0, done.output
    assert "another entry point allows them" in done.output


def test_our_checks_join_a_plain_schemathesis_run():
    Path("api.json").write_text(command("openapi", "order.json", "--echo").output)

    def answer(request):
        order = request.json
        if is_order(order):
            return 200, order | {"count": {8: 7, 9: 10}.get(order["count"], order["count"])}
        return (
            (200, {"item": "a", "count": 1})
            if order == {"item": "a", "count": 0} or request.body == b"null"
            else orders(request)
        )

    checks = "conformance_request,conformance_response,conformance_echo"
    with serving(answer) as server:
        flags = ("--checks", checks, "--phases", "coverage", "--continue-on-failure")
        done = schemathesis(
            "api.json", "--url", server.url, *flags, SCHEMATHESIS_HOOKS="conformance.live.hooks"
        )
    assert done.returncode == 1
    for found in (
        "an invalid body is accepted",
        "breaks its schema's `maximum`",
        "/count: 8 became 7",
    ):
        assert found in done.stdout


def test_an_exported_schema_that_refers_to_itself_keeps_its_meaning():
    children = {"type": "array", "items": {"$ref": "#"}, "maxItems": 1}
    Path("tree.json").write_text(json.dumps({"type": "object", "properties": {"in": children}}))
    description = Description(wrapped({"/": load_contract("tree.json")}), "api", None, {})
    (operation,) = description.operations
    oracle = description.contract(
        "tree", operation.body.content["application/json"].schema, Direction.REQUEST
    ).oracle
    assert oracle.is_valid({"in": [{"in": [{"in": []}]}]})
    assert not oracle.is_valid({"in": [{"in": [{"in": [{}, {}]}]}]})
