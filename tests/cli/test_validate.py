import json
import re

import pytest
from click.testing import CliRunner

from conformance.cli.validate import command
from conformance.errors import InputError
from tests.contracts.kit import ENVELOPE, FINDING, TOOLS, VERDICT
from tests.support import conformance


@pytest.fixture
def validate(tmp_path, monkeypatch):
    """Writes the files, with `_` for the dot in each name, and runs the command among them."""
    monkeypatch.chdir(tmp_path)

    def run(arguments, stdin=None, **files):
        for name, content in files.items():
            data = json.dumps(content) if isinstance(content, dict) else content
            path = tmp_path / name.replace("_", ".")
            path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return CliRunner().invoke(command, arguments.split(), stdin, catch_exceptions=False)

    return run


def lines(*documents):
    return "".join(json.dumps(document) + "\r\n" for document in documents)


@pytest.mark.parametrize(
    ("content", "status", "shown"),
    [
        (ENVELOPE, 0, "not checked, for want of --context: registered-action, registered-tool"),
        ({**ENVELOPE, "agent_id": "a\n"}, 1, "/agent_id: "),
        ({**ENVELOPE, "requested_at": "2024-02-30T00:00:00.000Z"}, 1, "says: RFC 3339, UTC"),
        ({**ENVELOPE, "requested_at": "2024-02-20T00:00:60.000Z"}, 0, "warning: /requested_at"),
        ('{"tool":"x",' + json.dumps(ENVELOPE)[1:], 0, "warning: /tool: duplicate key"),
        ("\ufeff" + json.dumps(ENVELOPE), 0, "byte order mark"),
        (json.dumps(ENVELOPE).encode("utf-16"), 0, "valid"),
        ({**ENVELOPE, "\x1b[2J": 1}, 1, "<U+001B>"),
        (lines(ENVELOPE, ENVELOPE), 1, "not JSON: more text after the value at line 2"),
        ("", 1, "not JSON"),
        (b'"\xff"', 1, "not UTF-8"),
    ],
)
def test_one_document(validate, content, status, shown):
    result = validate("verid a.json", a_json=content)
    assert (result.exit_code, shown in result.stdout) == (status, True), result.output
    assert "\x1b" not in result.output


def test_a_context_brings_its_rules_in(validate):
    wrong = {**ENVELOPE, "action": "send"}
    result = validate(
        "verid a.json b.json --context c.json", a_json=ENVELOPE, b_json=wrong, c_json=TOOLS
    )
    assert result.exit_code == 1
    assert "a.json: valid\nb.json: invalid\n  /action: " in result.stdout
    assert "not checked" not in result.stdout
    with pytest.raises(InputError, match=r"a\.json is no context for verid.*tools"):
        validate("verid a.json --context a.json")


def test_a_format_only_warns(validate):
    result = validate("s.json a.yaml", s_json={"items": {"format": "date"}}, a_yaml="- 2024-13-01")
    assert result.exit_code == 0
    assert "warning: /0: a checker of the format date" in result.stdout


def test_json_lines_get_a_count_for_each_rule(validate):
    other = {**VERDICT, "finding_ref": {"doc_id": "x", "index": "y"}}
    text = lines(VERDICT, other, other, {}) + "\n{\n"
    result = validate("wazuh a.jsonl --context c.json", a_jsonl=text, c_json=FINDING)
    assert result.exit_code == 1
    assert "a.jsonl:6: not JSON" in result.stdout
    assert "5 documents: 1 valid, 4 invalid" in result.stdout
    counts = dict(re.findall(r"^  (\S.*?)  +(\d+)$", result.stdout, re.MULTILINE))
    assert [counts[n] for n in ("same-finding", "evidence-source", "schema", "not JSON")] == [
        *"2011"
    ]
    assert re.search("same-finding +not checked", validate("wazuh --lines -", text).stdout)


def test_each_line_may_have_its_own_context(validate):
    reference = {"finding_ref": {"doc_id": "x", "index": "y"}}
    files = {
        "a_jsonl": lines(VERDICT, VERDICT | reference),
        "c_jsonl": lines(FINDING, FINDING | reference),
    }
    assert validate("wazuh a.jsonl --context c.jsonl", **files).exit_code == 0
    for count in (1, 3):
        with pytest.raises(InputError, match="context"):
            validate("wazuh a.jsonl --context c.jsonl", c_jsonl=lines(*[FINDING] * count))


def test_a_document_may_be_of_any_entry_point(validate):
    assert (
        "valid as #/$defs/Request" in validate("velox -", '{"jsonrpc":"2.0","method":"m"}').stdout
    )
    assert validate("velox#/$defs/Response -", '{"jsonrpc":"2.0","method":"m"}').exit_code == 1
    result = validate("velox -", '{"jsonrpc":"2.0","id":1}')
    assert (result.exit_code, "result-or-error" in result.stdout) == (1, True)
    assert "stand-in" in result.stderr


def test_what_was_not_judged_does_not_pass(validate):
    assert validate("verid a.jsonl", a_jsonl="\n").exit_code == 3
    result = validate("verid absent.json deep.json a.json", a_json=ENVELOPE, deep_json="[" * 999)
    assert result.exit_code == 2
    assert "absent.json" in result.stderr and "--max-depth" in result.stderr
    assert "a.json: valid" in result.stdout


def test_the_installed_command_reads_standard_input():
    assert conformance("validate", "verid", "-", input=json.dumps(ENVELOPE)).returncode == 0
