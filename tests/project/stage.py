"""A folder with every file that the docs' commands name, and the servers that they call."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import trustme

from conformance.contracts.load import load_contract
from conformance.generate.cases import Generator
from tests.support import ROOT

ORDER = {
    "type": "object",
    "required": ["count"],
    "additionalProperties": False,
    "properties": {"count": {"type": "integer", "minimum": 1, "maximum": 9}},
}
BOOKING = {
    "type": "object",
    "required": ["room", "start", "end"],
    "properties": {
        "room": {"$ref": "#/$defs/room"},
        "price": {"type": "string", "pattern": r"^[0-9]{1,6}\.[0-9]{2}$"},
        **dict.fromkeys(("start", "end"), ORDER["properties"]["count"]),
    },
    "$defs": {"room": {"type": "string", "pattern": "^[a-z]{1,16}$"}},
}
# The commands run as written, but on a few of their cases.
NARROWING = """#!/bin/sh
case $1 in
  run) set -- "$@" --examples 0 --only '*:plain' --only '*_id:trailing-*' --only 'transport:id:*' ;;
  fuzz) set -- "$@" --examples 0 --only '*:plain' --only '*redeem*' --only '*redemption*' ;;
  *) exec {python} -m conformance "$@" ;;
esac
case $* in *--openapi*) set -- "$@" --include /velox/request ;; esac
command=$1; shift
exec {python} -m conformance $command {bound} "$@"
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.M)


def plainest(contract):
    return next(Generator(*load_contract(contract)).sweep())


def furnish(folder, page):
    for name in ("examples", "schemas"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("node_modules"))
    shutil.copytree(ROOT / "corpora" / "verid", folder / "corpora" / "verid")
    manual = ROOT / "docs" / "how-to" / "contracts.md"
    verdict, booking = plainest("wazuh"), '{"room": "hall", "start": 1, "end": 2}'
    adapter = f'#!/bin/sh\nexec {sys.executable} "{folder}/examples/adapter.py"\n'
    native = f"#!/bin/sh\nexec {sys.executable} -m conformance.reference.velox_server native\n"
    # Most of a narrowed run goes on making the sweep, which only a page with a finding needs whole.
    bound = "" if "# exits 1" in page.read_text("utf-8") else "--max-sweep-steps 5000"
    files = {
        "order.json": plainest("verid").text if page.stem == "corpora" else json.dumps(ORDER),
        "api.yaml": json.dumps({"openapi": "3.1.0", "components": {"schemas": {"Order": ORDER}}}),
        "sample.json": '{"count": 1}',
        "vendor/common/none.json": "{}",
        "ErrorCode.schema.json": '{"type": "integer"}',
        **dict.fromkeys(("booking.json", "booking/booking.json"), json.dumps(BOOKING)),
        "booking/contract.toml": blocks(manual, "toml")[0],
        "booking/rules.py": "".join(blocks(manual, "python")),
        **dict.fromkeys(("a.json", "b.yaml"), booking),
        "rooms.json": '{"rooms": ["hall"]}',
        "verdicts.jsonl": verdict.text + "\n",
        "contexts.jsonl": json.dumps(verdict.context, default=float) + "\n",
        "traffic.log": plainest("velox#/$defs/Request").text + "\n",
        **dict.fromkeys(("adapter.js", "sdk.js"), 'require("./examples/adapter.js");'),
        "sdk.py": "from conformance.builtin.verid.reference import Implementation as adapter",
        "sdk": adapter,
        "client": VELOX_CLIENT.format(python=sys.executable),
        "velox-host": native,
        "bin/conformance": NARROWING.format(python=sys.executable, bound=bound),
        "ca.pem": trustme.CA().cert_pem.bytes().decode(),
    }
    if page.stem in ("ci", "waivers"):  # their commands name no contract
        files["conformance.toml"] = 'contracts = "verid"'
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
        (folder / name).chmod(0o755)


@contextmanager
def serving(command, folder):
    """Gives the address that the server prints first."""
    words = [sys.executable, "-m", *command.split()]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(words, cwd=folder, **pipes) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


VELOX_CLIENT = """#!{python}
import json, sys
from conformance.builtin.velox.reference import Implementation

client = Implementation()
for request in map(json.loads, sys.stdin):
    reply = getattr(client, request["op"])(request)
    print(json.dumps({{"id": request.get("id"), **reply}}), flush=True)
"""
