"""A run on a file of definitions, and on a later release of one."""

import json
import sys
from pathlib import Path

import pytest

from conformance import api
from conformance.contracts.load import load_contract
from conformance.engine.sweeps import SharedSweeps
from conformance.errors import InputError
from conformance.schema.load import load_schema
from conformance.schema.oracle import Oracle
from tests.support import ROOT

ORDERS = ROOT / "examples" / "orders"


def record(**members):
    return {"type": "object", "properties": members}


OLD = {
    "Order": record(item={"$ref": "#/$defs/Item"}, note={"type": "string"}),
    "Item": record(kind={"enum": ["book", "film"]}, code={"pattern": "^[a-z]{2}$"}),
}
NEW = OLD | {
    "Item": record(
        **OLD["Item"]["properties"] | {"kind": {"enum": ["book", "film", "game"]}},
        size={"type": "boolean"},
    )
}


@pytest.fixture(autouse=True)
def releases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, definitions in {"old": OLD, "new": NEW}.items():
        Path(f"{name}.json").write_text(json.dumps({"$defs": definitions}))


class Reader:
    """It validates by one release, and writes back `written(text)`."""

    release, lacks = "old", ()

    def hello(self, request):
        self.oracle = Oracle(load_schema(f"{self.release}.json{request['entry']}"))
        return {"can": ["emit"], "unsupported": request["definition"] in self.lacks, "reason": "no"}

    def written(self, text):
        return text

    def check(self, request):
        label = self.oracle.label(request["text"])
        accepted = label.valid and not label.latitude
        return {"accepted": accepted, "emitted": self.written(request["text"])}


class Upgraded(Reader):
    release = "new"


class Strips(Reader):
    def written(self, text):
        return text.replace('"size":', '"":')


class LacksItem(Reader):
    lacks = ("Item",)


def run(target, **flags):
    return api.run("old.json", target=target(), examples=0, **flags)


def cases(report):
    return {r.entry[8:]: r.cases for r in report.results if r.invariant == "robustness"}


def test_a_shared_definition_is_swept_in_full_once_for_each_target_that_has_it():
    together, alone = cases(run(Reader)), cases(run(Reader, entry="Order"))
    assert list(together) == ["Item", "Order"]
    assert together["Order"] < alone["Order"] - together["Item"] / 4
    lacking = run(LacksItem)
    assert cases(lacking) == {"Item": 0, **alone}
    assert lacking.exit_status == 3
    assert run(LacksItem, allow_partial=True).exit_status == 0
    assert {r.status for r in lacking.results if r.entry.endswith("Item")} == {"not-checked"}


def test_an_old_reader_refuses_a_new_value_and_loses_a_new_member():
    lost, refused = run(Strips, newer="new.json").causes
    assert (lost.code, refused.code) == ("new-member-lost", "new-value-refused")
    assert refused.message == 'the new value "game" is refused'
    assert {each.pointer for each in lost.findings} == {"/size", "/item/size"}
    again = run(Strips, newer="new.json", only=refused.findings[0].id)
    assert [cause.code for cause in again.causes] == [refused.code]


def test_a_reader_that_keeps_what_is_new_passes_versioning():
    report = run(Upgraded, newer="new.json", only="versioning:*")
    assert [r.status for r in report.results if r.invariant == "versioning"] == ["pass"] * 2


def test_a_newer_release_must_share_an_entry_point():
    with pytest.raises(InputError, match="none of the contract's entry points"):
        run(Reader, newer=str(ORDERS / "orders.json"), entry="Item")


def test_a_correct_pydantic_sdk_passes_with_what_it_does_on_purpose_and_is_told_the_names():
    def report(*names):
        target = f"python:{ORDERS / 'sdk.py'}:{{entry}}"
        flags = {"python": sys.executable, "examples": 0, "tolerate": names}
        return api.run(str(ORDERS / "orders.json"), target=target, **flags)

    assert report("unknown-members", "null-as-absent").exit_status == 0
    hints = [cause.findings[0].hint for cause in report("unknown-members").causes]
    assert hints
    assert all("--tolerate null-as-absent" in hint for hint in hints)


def test_of_several_additions_in_one_document_the_refused_one_is_blamed():
    def reader(text):
        if not isinstance(document := json.loads(text), dict) or "c" in document:
            raise ValueError("no")

    # No document has one of them alone.
    newer = record(**{name: {"type": "boolean"} for name in "abcd"}) | {"required": [*"abcd"]}
    Path("new.json").write_text(json.dumps(newer))
    report = api.run(record(), target=reader, newer="new.json", examples=0, only="versioning:*")
    (cause,) = report.causes
    assert (cause.code, cause.findings[0].places) == ("new-member-refused", ("/c",))


def test_later_entry_points_get_the_same_cases_with_the_bulky_ones_in_brief():
    Path("list.json").write_text('{"type": "array", "items": {"type": "number"}}')
    (contract,), shared = load_contract("list.json"), SharedSweeps(None, many_targets=False)
    for _ in range(8):
        shared.generator("sdk", contract)
    whole, brief = (
        {case.id: case.text for case in shared.generator("sdk", contract).sweep()} for _ in range(2)
    )
    assert list(whole) == list(brief)
    shortened = {each.rpartition(":")[2] for each in whole if whole[each] != brief[each]}
    assert shortened == {"many-binary64", "many-binary32", "many-fractions"}
    assert all(whole[each].startswith(brief[each][:-1]) for each in whole)
