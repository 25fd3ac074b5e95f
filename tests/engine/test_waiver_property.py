"""For every kind of target: waive, and the same run passes; add any second fault, and it fails."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from pathlib import Path

import pytest

from conformance import api
from conformance.engine.waivers.file import read_waivers, rewrite
from conformance.engine.waivers.waiver import Waiver
from tests.live.http.kit import serving
from tests.live.operations.library import Library, description
from tests.live.operations.table import TEXT, WHOLE, Api, having
from tests.live.velox import kit as velox
from tests.support import sampled

NUMBER = {"type": "integer", "minimum": 1, "maximum": 5}
PAIR = having("a", "b", a=NUMBER, b=NUMBER)
BOUNDS = ["*/?:*m*", "*:plain"]


def reader(faults):
    def read(text):
        pair = json.loads(text)
        for name in "ab":
            if f"{name} crashes" in faults and pair.get(name) == 0:
                raise KeyError(name)
            if pair.get(name) not in range(1, 7 if f"{name} too large" in faults else 6):
                raise ValueError(name)

    return read


def in_process(faults, **flags):
    return api.run(PAIR, target=reader(faults), examples=0, only=BOUNDS, **flags)


def definitions(faults, **flags):
    class Types:
        def hello(self, request):
            self.read = reader(["a too large"] * (request["entry"][-1] in faults))
            return {}

        def check(self, request):
            try:
                return {"accepted": not self.read(request["text"])}
            except ValueError:
                return {"accepted": False}

    schema = {"$defs": {"A": PAIR, "B": PAIR}}
    return api.run(schema, target=Types(), examples=0, only=BOUNDS, **flags)


def endpoint(faults, **flags):
    def answer(request):
        try:
            return 200, reader(faults)(request.body) or {}
        except (KeyError, ValueError) as error:
            return 500 if type(error) is KeyError else 422, {}

    with serving(answer) as server:
        return api.run(PAIR, target=server.url, examples=0, only=BOUNDS, **flags)


def served(faults):
    rows = [{"id": number, "nick": "", "note": ""} for number in range(60)]
    for fault in faults:
        name, _, value = fault.partition("=")
        for row in rows if fault == "note=null" else rows[-1:]:
            row.update({name: json.loads(value)}) if value else row.pop(name)
    return rows


ROWS = {"type": "array", "items": having("id", "nick", id=WHOLE, nick=TEXT, note=TEXT)}


def responses(faults, **flags):
    return Api().add("GET /rows", lambda _: served(faults), gives=ROWS).fuzz(**flags)


def surface(faults, **flags):
    with serving(lambda _: (200, served(faults))) as server:
        Path("rows.json").write_text(json.dumps(ROWS))
        return api.fuzz("rows.json", surface_url=server.url, **flags)


class Slips(set):
    """Equal to each of its faults, so that a library can have several."""

    __eq__ = set.__contains__


def storage(faults, **flags):
    Path("api.json").write_text(json.dumps(description()))
    flags |= {
        "only": ["*:sequence:*", "*:/fee:*zero*", "*:/note:*"],
        "include": ["POST /s*", "PATCH", "GET /s*/*"],
    }
    with serving(Library(Slips(faults))) as server:
        return api.fuzz(openapi="api.json", url=server.url, seed=1, examples=0, **flags)


def socket(faults, **flags):
    with velox.servers(" ".join(["unix", *faults])) as specs:
        only = ["transport:call:plain", "transport:id:*"]
        return api.run("velox", target=specs, examples=0, only=only, **flags)


KINDS = {
    in_process: ["a too large", "b too large", "a crashes", "b crashes"],
    definitions: ["A", "B"],
    endpoint: ["a too large", "b too large", "b crashes"],
    responses: ["nick", "id", "note=null", "note=5"],
    surface: ["nick", "id", 'id="x"'],
    storage: ["fee-normalised", "note-lost"],
    socket: ["digits-as-number", "wrong-code"],
}


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
@pytest.mark.parametrize("waived", sampled([slice(1), slice(1, None)], 2), ids=["first", "others"])
def test_a_waiver_covers_its_fault_and_no_other(kind, waived, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for fault in KINDS[kind][waived]:
        assert kind([fault], waive="Known", waivers=fault).causes
        assert kind([fault], waivers=fault).exit_status == 0, fault
    for known, new in permutations(KINDS[kind], 2):
        if known not in KINDS[kind][waived]:
            continue
        if (known, new) not in [("note=5", "note=null"), ("id", 'id="x"'), ('id="x"', "id")]:
            assert kind([known, new], waivers=known).exit_status == 1, (known, new)


def test_two_runs_that_waive_at_once_keep_both_their_waivers(tmp_path):
    def waive(number):
        rewrite(tmp_path / "waivers.toml", [("", Waiver(f"c{number}", "Known", code="crash"))], ())

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(waive, [*range(8), 0]))
    contracts = sorted(each.contract for each in read_waivers(tmp_path / "waivers.toml"))
    assert contracts == [f"c{number}" for number in range(8)]
