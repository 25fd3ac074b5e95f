import json
import re

import pytest

from conformance.api import audit
from conformance.contracts.load import BUILT_IN, load_contract
from conformance.document.parse import parse
from conformance.reports.audit import as_lines
from conformance.schema.verdict import Expect
from tests.audit.shapes import SMALL, checks, claiming, closed, text
from tests.support import ROOT, SHARED, conformance, needs_shared

LOOSE = closed(a={"type": "integer"})


def acknowledging(pointer, check="big-integer"):
    keys = f'pointer = {json.dumps(pointer)}\ncheck = "{check}"\nreason = "Why."'
    return f"[[audit.acknowledge]]\n{keys}\n"


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_contract_acknowledges_just_what_its_page_lists(name):
    result = audit(name)
    assert (result.exit_status, result.undecided, result.stale) == (0, [], [])

    page = (ROOT / "docs" / "reference" / "contract-findings.md").read_text()
    section = page.partition(f"\n## {name.title()}\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `([^`]+)` \| ([^|]+) \|", section, re.MULTILINE)
    listed = {(check, at) for check, cell in rows for at in re.findall("`([^`]+)`", cell)}
    assert listed == {(each.check, each.pointer) for each in result.findings}

    rules = {f"rule:{rule.name}" for each in load_contract(name) for rule in each.rulebook.rules}
    assert rules == {check for check in checks(result.findings) if check.startswith("rule:")}
    for finding in filter(lambda each: each.witness, result.findings):
        contract = finding.evidence.contract
        assert contract.oracle.confirms(finding.witness, Expect.ACCEPT)
        if finding.check in rules:
            broken = contract.rulebook.judge(
                parse(finding.witness), finding.evidence.context
            ).broken
            assert finding.check in [f"rule:{each.rule}" for each in broken]


def test_the_json_of_a_finding_and_the_exit_statuses(tmp_path):
    path = tmp_path / "schema.json"
    path.write_text(json.dumps(LOOSE))
    done = conformance("audit", path, "--json")
    (finding,) = json.loads(done.stdout)["findings"]
    assert done.returncode == 1
    assert finding["message"]
    assert [finding[key] for key in ("invariant", "pointer", "witness", "acknowledged")] == [
        "decimals",
        "#/properties/a",
        '{"a":9007199254740993}',
        False,
    ]

    out_of_time = conformance("audit", path, "--budget", "0")
    assert out_of_time.returncode == 3
    assert "--budget raises it. Unfinished: references" in out_of_time.stdout

    path.write_text("{")
    bad = conformance("audit", path)
    assert (bad.returncode, bad.stdout, len(bad.stderr.splitlines())) == (2, "", 1)


def test_an_acknowledgement_covers_its_own_finding_and_is_otherwise_stale(audited):
    known = audited(LOOSE, acknowledging(["#/properties/a", "#/properties/b"]))
    assert (known.exit_status, known.findings[0].reason) == (0, "Why.")
    assert [each.pointer for each in known.stale] == ["#/properties/b"]
    assert "1 stale acknowledgement" in "".join(as_lines(known, every_note=False))

    other = audited(LOOSE, acknowledging("#/properties/a", "free-string"))
    assert (other.exit_status, len(other.stale)) == (1, 1)


def test_a_partial_audit_calls_nothing_stale_and_cannot_be_acknowledged(audited):
    assert audit("velox#/$defs/Request").stale == []
    cut = audited(LOOSE, acknowledging("#", "budget") + acknowledging("#/x"), budget=0)
    assert (cut.exit_status, cut.stale) == (3, [])


def test_the_real_file_ends_the_finding_of_a_stand_in(tmp_path):
    real = tmp_path / "codes.json"
    real.write_text('{"enum": [-32700, -32601, -32013, -32011, -32014]}')
    result = audit("velox", ref={"ErrorCode.schema.json": real})
    assert "unresolved-ref" not in checks(result.findings)
    assert (result.exit_status, result.stale) == (0, [])


def test_a_document_that_the_contract_demands(audited):
    manifest = "[[audit.must_accept]]\ndocument = '{\"a\": 10}'\nsource = 'The manual has it.'"
    (finding,) = audited(closed(a=SMALL), manifest).findings
    assert (finding.check, finding.pointer) == ("refused-document", "#/properties/a")
    assert audited(closed(a={**SMALL, "maximum": 10}), manifest).exit_status == 0


def test_a_rule_is_a_finding_only_with_a_valid_document_that_breaks_it(audited, tmp_path):
    (tmp_path / "rules.py").write_text(
        "from conformance.contracts.authoring import broken, rule\n"
        "@rule('It is small.')\n"
        "def small(number):\n"
        "    if number > 4:\n"
        "        yield broken((), 'it is large')\n"
    )
    (finding,) = audited(SMALL, 'rules = "rules.py"').findings
    assert (finding.check, int(finding.witness) > 4) == ("rule:small", True)
    enforced = audited({**SMALL, "maximum": 4}, 'rules = "rules.py"')
    assert (enforced.exit_status, checks(enforced.undecided)) == (3, ["rule:small"])


def test_a_schema_need_not_enforce_a_should(audited, tmp_path):
    (tmp_path / "rules.py").write_text(
        "from conformance import broken, rule\n"
        "@rule('It should be small.', level='should')\n"
        "def small(number):\n"
        "    if number > 4:\n"
        "        yield broken((), 'it is large')\n"
    )
    result = audited(SMALL, 'rules = "rules.py"')
    assert (result.exit_status, checks(result.notes)) == (0, ["rule:small"])


def test_what_the_search_gives_up_on_is_undecided_and_a_finding_still_counts(audited):
    assert audited(claiming(a=text("^[a-z]+$")), steps=0).exit_status == 3
    schema = claiming(a=text("^[ab]{90}c{90}$"), b={"type": "integer"})
    result = audited(schema, max_automaton_states=20)
    assert (result.exit_status, checks(result.findings)) == (1, ["big-integer"])
    assert "#/properties/a" in {each.pointer for each in result.undecided}


def test_text_from_a_schema_stays_text(audited):
    result = audited(closed(**{"\x1b[2J\n::error::": {"type": "integer"}}))
    lines = "\n".join(as_lines(result, every_note=True))
    assert "\x1b" not in lines
    assert "::error::" not in lines


@needs_shared
def test_real_schemas_are_decided():
    paths = sorted((SHARED / "schemastore").glob("*.json"))[::20]
    results = [audit(str(path)) for path in paths]
    assert not any(result.undecided for result in results)
    assert {result.exit_status for result in results} == {0, 1}


def test_a_role_on_the_command_line_is_a_claim(audited):
    schema = {"type": "object", "properties": {"key": {"type": "string"}}}
    assert "free-string" not in checks(audited(schema).findings)
    assert "free-string" in checks(audited(schema, role="identifier=#/properties/key").findings)
    described = {
        "openapi": "3.1.0",
        "paths": {},
        "components": {"schemas": {"Key": {"type": "string"}}},
    }
    assert "free-string" in checks(audit(described, role="identifier=Key").findings)


def test_a_demanded_document_of_a_definition_that_is_no_entry_point_is_judged(audited):
    schema = {"type": "null", "$defs": {"A": {"type": "boolean"}}}
    demand = '[[audit.must_accept]]\ndocument = "1"\nsource = "So."\nentry = "#/$defs/A"\n'
    assert checks(audited(schema, demand).findings) == ["refused-document"]
