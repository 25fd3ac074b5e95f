import copy
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from conformance.cli.group import cli
from conformance.contracts.contract import Contract
from conformance.corpus.store import Corpus
from conformance.errors import ConformanceError, ExitStatus
from conformance.schema.load import schema_from
from tests.engine import shop
from tests.engine.harness import examine, findings, shop_with, statuses
from tests.implementations.catalog import CORRECT, FAULTY
from tests.implementations.in_process import contract_of

SAMPLE = """{
  "format": 1,
  "id": "identifiers:corpus:trailing-newline-0123456789ab",
  "contract": "shop",
  "entry": "#",
  "schema_digest": "of an earlier schema",
  "invariant": "identifiers",
  "expect": "reject",
  "text": "{\\"buyer\\":\\"a\\\\n\\",\\"seller\\":\\"a\\"}"
}
"""


def invoke(*arguments):
    """The exit status, and what was said."""
    result = CliRunner().invoke(cli, list(map(str, arguments)))
    if isinstance(result.exception, ConformanceError):
        return result.exception.status, str(result.exception)
    return result.exit_code, result.output


def contents(folder):
    return {path: path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def schema(tmp_path):
    path = tmp_path / "shop.json"
    path.write_text(json.dumps(shop.SCHEMA))
    return path


@pytest.mark.parametrize(
    ("invariant", "faulty"),
    [
        ("validation", shop_with(count=lambda self, n: shop.Shop.count(self, n == 100 or n))),
        ("identifiers", shop.TrailingNewline),
        ("decimals", shop_with(price=lambda self, p: shop.Shop.price(self, p).lstrip("-"))),
        ("canonical", shop.Unsorted),
        ("robustness", shop_with(price=lambda self, p: shop.Shop.price(self, p + ""))),
    ],
)
def test_a_recorded_failure_fails_until_it_is_fixed(tmp_path, invariant, faulty):
    examine(faulty, corpus=tmp_path, record=True)
    recorded = contents(tmp_path)
    examine(faulty, corpus=tmp_path, record=True, seed=1, examples=9)
    assert contents(tmp_path) == recorded
    assert statuses(examine(faulty, corpus=tmp_path, replay=True))[invariant] == "fail"
    assert examine(shop.Shop, corpus=tmp_path, replay=True).exit_status is ExitStatus.HOLDS
    refuses = shop_with(check=lambda *_: {"accepted": False})
    assert examine(refuses, corpus=tmp_path, replay=True).exit_status is ExitStatus.VIOLATION


@pytest.mark.parametrize(
    "name", ["verid-stuck-at-the-first-release", "wazuh-compares-only-the-index"]
)
def test_so_does_one_of_a_version_or_a_rule(tmp_path, name):
    entry = FAULTY[name]
    fixed = next(each for each in CORRECT.values() if each.contract == entry.contract)
    settings = {"contract": contract_of(entry.contract), "corpus": tmp_path}
    examine(entry.build, record=True, only=(f"{entry.breaks}:*",), **settings)
    assert statuses(examine(entry.build, replay=True, **settings))[entry.breaks] == "fail"
    assert examine(fixed.build, replay=True, **settings).exit_status is ExitStatus.HOLDS
    assert invoke("corpus", "lint", "--corpus", tmp_path)[0] == 0


class KeepsTheFirstPrice(shop.Shop):
    kept = None

    def price(self, value):
        self.kept = self.kept or super().price(value)
        return super().price(value) and self.kept


def test_a_failure_that_needs_an_earlier_document_is_recorded_with_it(tmp_path):
    examine(KeepsTheFirstPrice, corpus=tmp_path, record=True, only=("decimals:*",))
    entries = {entry["id"]: entry for entry in Corpus(tmp_path).entries.values()}
    needed = [name for entry in entries.values() for name in entry.get("after", ())]
    assert needed and set(needed) <= set(entries)
    assert statuses(examine(KeepsTheFirstPrice, corpus=tmp_path, replay=True))["decimals"] == "fail"
    assert examine(shop.Shop, corpus=tmp_path, replay=True).exit_status is ExitStatus.HOLDS


def test_the_first_format_is_read(tmp_path):
    (tmp_path / "case.json").write_text(SAMPLE)
    (finding,) = findings(examine(shop.TrailingNewline, corpus=tmp_path, replay=True))
    assert finding.id == json.loads(SAMPLE)["id"]


def test_writers_side_by_side_leave_whole_files_and_no_drafts(tmp_path):
    entries = [json.loads(SAMPLE) | {"id": f"rules:corpus:{n}", "text": str(n)} for n in range(5)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda entry: Corpus(tmp_path).add(entry), entries * 4))
    assert sorted(map(json.loads, contents(tmp_path).values()), key=str) == entries


def test_a_stale_case_is_named_and_accuses_nobody(tmp_path, schema):
    folder = tmp_path / "corpus"
    examine(shop.TrailingNewline, corpus=folder, record=True)
    assert invoke("corpus", "lint", schema, "--corpus", folder)[0] == 0
    looser = copy.deepcopy(shop.SCHEMA)
    del looser["$defs"]["id"]["pattern"]
    schema.write_text(json.dumps(looser))
    status, said = invoke("corpus", "lint", schema, "--corpus", folder)
    assert (status, said.count("is stale")) == (1, 1)
    contract = Contract("shop", "shop.json", schema_from(looser))
    run = examine(shop.TrailingNewline, contract=contract, corpus=folder, replay=True)
    assert (run.exit_status, findings(run)) == (ExitStatus.NO_VERDICT, [])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (SAMPLE.replace('"reject"', '"refuse"'), "/expect"),
        (SAMPLE.replace('"format": 1', '"format": 2'), "format 2"),
        (SAMPLE[:-5], "line"),
        ("[]", "object"),
    ],
)
def test_a_malformed_case_is_named(tmp_path, text, said):
    (tmp_path / "case.json").write_text(text)
    for command, expected in ((["corpus", "lint"], 1), (["replay"], 2)):
        status, output = invoke(*command, "--corpus", tmp_path)
        assert status == expected
        assert "case.json" in output and said in output


def test_an_empty_or_missing_corpus_is_never_a_pass(tmp_path):
    for command in (["corpus", "lint"], ["replay"], ["replay", "verid"]):
        assert invoke(*command, "--corpus", tmp_path)[0] == 3
        assert invoke(*command, "--corpus", tmp_path / "none")[0] == 2


def test_a_users_own_document_is_added_once_with_its_label(tmp_path, schema):
    order, folder = tmp_path / "order.json", tmp_path / "corpus"
    order.write_text('{"seller": "a", "buyer": "b", "counts": [1e2]}')
    add = ("corpus", "add", schema, order, "--corpus", folder)
    assert invoke(*add, "--expect", "reject")[0] == 2
    assert "added" in invoke(*add)[1]
    assert "already" in invoke(*add)[1]
    (entry,) = Corpus(folder).entries.values()
    assert (entry["expect"], entry["text"]) == ("accept", order.read_text())
    assert entry["canonical"]["rfc8785"] == '{"buyer":"b","counts":[100],"seller":"a"}'
    assert findings(examine(shop.Unsorted, corpus=folder, replay=True))


def test_a_document_whose_rules_need_a_context_gets_one_that_fits(tmp_path):
    envelope, folder = tmp_path / "envelope.json", tmp_path / "corpus"
    members = {"schema_version": "1.0", "environment": "staging"}
    members |= {"agent_id": "a", "tool": "mail", "action": "send"}
    envelope.write_text(json.dumps(members | {"requested_at": "2024-02-29T10:00:00.000Z"}))
    assert invoke("corpus", "add", "verid", envelope, "--corpus", folder)[0] == 0
    (entry,) = Corpus(folder).entries.values()
    assert entry["expect"] == "accept"
    assert "send" in entry["context"]["tools"]["mail"]


@pytest.mark.parametrize(
    ("schema", "text", "then", "now"),
    [
        ({"type": "number"}, "0.12345678901234567890123", {"expect": "accept"}, "either"),
        ({"type": "number"}, "2e19", {"expect": "either", "latitude": ["big-integer"]}, "accept"),
        ({"format": "byte"}, '"a b"', {"expect": "accept"}, "either"),
        ({"pattern": "^[[:digit:]]$"}, '"1"', {"expect": "reject"}, "either"),
        ({"type": "number"}, "1", {"expect": "reject"}, None),
    ],
)
def test_a_case_of_an_earlier_release_gets_todays_label(tmp_path, schema, text, then, now):
    contract = Contract("shop", "shop.json", schema_from(schema))
    entry = json.loads(SAMPLE) | {"schema_digest": contract.schema.digest, "text": text, **then}
    (tmp_path / "case.json").write_text(json.dumps(entry))
    cases, stale = Corpus(tmp_path).cases_for(contract)
    assert ([case.expect for case in cases], len(stale)) == (([now], 0) if now else ([], 1))
