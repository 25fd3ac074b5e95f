"""Every kind of input file, saved in every way, gives what the clean file gives."""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

import pytest

from conformance.config.files import read_settings
from conformance.engine.waivers.file import read_waivers
from tests.cli.kit import call

SCHEMA = """{
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "properties": {"answer": {"enum": ["no", "café", "2024-01-02"]}},
  "required": ["answer"]
}
"""
DOCUMENT = '{\n  "answer": "café"\n}\n'
LINES = '{"answer": "café"}\n\n{"answer": "on"}\n  \n{"answer": "no"}\n'
MANIFEST = 'format = 1\n# café\nname = "shop"\nschema = "../s.json"\n'
WAIVERS = 'format = 1\n[[waiver]]\ncontract = "s"\ncases = ["validation:*"]\nreason = "café"\n'

FORMS = {
    "bom": lambda name, text: (name, text.encode("utf-8-sig")),
    "utf-16": lambda name, text: (name, text.replace("\n", "\r\n").encode("utf-16")),
    "crlf": lambda name, text: (name, text.replace("\n", "\r\n").encode()),
    "cr": lambda name, text: (name, text.replace("\n", "\r").encode()),
    "upper-case": lambda name, text: (name.upper(), text.encode()),
    "txt": lambda name, text: (f"{name}.txt", text.encode()),
    "odd-name": lambda name, text: (f"kópia (2) {name}", text.encode()),
}


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("s.json").write_text(SCHEMA, encoding="utf-8")
    Path("d.json").write_text(DOCUMENT, encoding="utf-8")
    Path("saved").mkdir()


@pytest.fixture(params=FORMS)
def saved(request):
    def save(name, text):
        name, data = FORMS[request.param](name, text)
        Path("saved", name).write_bytes(data)
        return Path("saved", name)

    return save


def test_a_schema(saved):
    file = saved("s.json", SCHEMA)
    assert call("generate", file, "--limit", 30) == call("generate", "s.json", "--limit", 30)
    assert call("diff", file, "s.json", "--direction", "both").status == 0
    assert call("validate", file, "d.json").status == 0
    assert call("audit", file).status == 0
    assert "2024-01-02" in call("openapi", file).out
    assert call("init", file, "made").status == 0
    assert call("diff", "./made", "s.json", "--direction", "both").status == 0


def test_a_document(saved):
    file = saved("d.json", DOCUMENT)
    assert call("canonical", file).out == '{"answer":"café"}'
    assert call("validate", "s.json", file).status == 0
    assert call("corpus", "add", "s.json", file, "--expect", "accept").status == 0


def test_json_lines(saved):
    status, out, _ = call("validate", "s.json", saved("d.jsonl", LINES), "--lines")
    assert status == 1
    assert ":3: invalid" in out
    assert "3 documents: 2 valid, 1 invalid" in out


def test_a_context(saved):
    case = json.loads(call("generate", "verid", "--limit", 1).out)
    Path("d.json").write_text(case["text"])
    file = saved("c.json", "// ours\n" * 2 + json.dumps(case["context"], indent=1))
    status, out, _ = call("validate", "verid", "d.json", "--context", file)
    assert (status, "not checked" in out) == (0, False)
    assert call("corpus", "add", "verid", "d.json", "--context", file).status == 0


def test_a_manifest(saved):
    file = saved("contract.toml", MANIFEST)
    assert call("generate", file, "--limit", 9).out == call("generate", "s.json", "--limit", 9).out


def test_waivers_and_settings(saved):
    (waiver,) = read_waivers(saved("waivers.toml", WAIVERS))
    assert (waiver.cases, waiver.reason) == (("validation:*",), "café")
    settings = saved("conformance.toml", 'seed = 3\nonly = ["café"]\n')
    assert read_settings(settings) == {"seed": 3, "only": ["café"]}


def test_a_corpus_case(saved):
    call("corpus", "add", "s.json", "d.json")
    (case,) = Path("corpora").rglob("*.json")
    saved(case.name, case.read_text())
    Path("saved/notes.txt").write_text("These came from production.")
    assert call("corpus", "lint", "s.json", "--corpus", "saved")[:2] == (0, "1 case, 0 flaws\n")


def test_a_corpus_case_behind_a_broken_link_is_missed_aloud():
    Path("saved/case.json").symlink_to("gone")
    status, _, err = call("replay", "--corpus", "saved")
    assert status == 2
    assert "case.json" in err


@pytest.mark.parametrize("keyword", ["$ref", "$schema"])
def test_loading_opens_no_connection(keyword):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/other.json"
        Path("s.json").write_text(json.dumps({keyword: url}))
        status, _, err = call("validate", "s.json", "d.json")
        assert (status, url in err) == (2, True)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("line", ["generate {}", "validate {} d.json", "openapi {} --path /a"])
def test_a_schema_on_standard_input(line, monkeypatch):
    with Path("s.json").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        status, out, _ = call(*line.format("-").split())
    clean = call(*line.format("s.json").split()).out
    assert (status, out.count("\n"), out.count("answer")) == (
        0,
        clean.count("\n"),
        clean.count("answer"),
    )


@pytest.mark.parametrize("line", ["generate {} --limit 9", "diff s.json {}", "init {} made"])
def test_a_schema_in_a_pipe(line):
    """As `<(command)` gives it: it can be read only once."""
    expected = call(*line.format("s.json").split())
    shutil.rmtree("made", ignore_errors=True)
    reader, writer = os.pipe()
    os.write(writer, SCHEMA.encode())
    os.close(writer)
    status, out, err = call(*line.format(f"/dev/fd/{reader}").split())
    os.close(reader)
    if line.startswith("init"):
        assert (status, "takes a file" in err) == (2, True)
    else:
        assert (status, out) == expected[:2]
