import ast
import json
import re
from pathlib import Path

import pytest

from conformance import builtin as package
from conformance.contracts.load import BUILT_IN
from conformance.document.canonical import canonical
from conformance.document.parse import parse
from conformance.document.values import same
from conformance.generate.cases import Generator
from tests.contracts.kit import ENTRIES, contract, reference

REQUEST = '{"jsonrpc":"2.0","method":"m",%s}'


@pytest.mark.parametrize("spec", ENTRIES)
def test_a_reference_answers_every_generated_case_rightly(spec):
    entry, implementation = contract(spec), reference(spec)
    generator = Generator(entry)
    for case in (*generator.sweep(), *generator.random(1, 100, hypothesis=False)):
        reply = implementation.check({"id": 1, "text": case.text, "context": case.context})
        if case.expect == "reject" or case.rule:
            assert not reply["accepted"], case.id
        elif case.expect == "accept":
            assert reply["accepted"], case.id
            document = parse(case.text)
            assert same(parse(reply["emitted"]), document), case.id
            assert same(parse(reply["canonical"]), document), case.id
            if entry.name != "velox":  # which alone has fractions
                assert reply["canonical"].encode() == canonical(document, "canonicaljson")
            fields = entry.rulebook.expected_fields(
                document, case.context, True, implementation.abilities
            )
            assert {name: reply[name] for name in fields} == fields, case.id


@pytest.mark.parametrize(
    ("members", "written"),
    [
        ('"id":1e2', '"id":100,'),
        ('"id":-0.0', '"id":0,'),
        ('"id":9007199254740993.0', '"id":9007199254740993,'),
        ('"params":{"b":0.10,"a":1e-400}', '{"a":1E-400,"b":0.1}'),
        ('"params":{"a":0.' + "1" * 40 + "}", "0." + "1" * 40),
    ],
)
def test_numbers_stay_exact(members, written):
    assert (
        written in reference("velox#/$defs/Request").check({"text": REQUEST % members})["canonical"]
    )


@pytest.mark.parametrize(
    "text",
    [
        "[" * 100_000,
        REQUEST % ('"params":' + '{"a":' * 900 + "1.5" + "}" * 900),
        *(REQUEST % f'"id":{id}' for id in ("1e999999999", "1e" + "9" * 30, "9" * 5000, "1.5")),
        *(REQUEST % f'"id":{id}' for id in ("NaN", "true", '"\\ud800"', '1,"id":1')),
    ],
    ids=len,
)
def test_extreme_text_is_refused_without_a_crash(text):
    reply = reference("velox#/$defs/Request").check({"text": text})
    assert json.loads(json.dumps(reply))["accepted"] is False


def test_references_import_nothing_else_of_ours():
    folder = Path(package.__file__).parent
    parts = ("*/reference.py", "support/*.py", "*/server/*.py", "loyumi/account.py")
    paths = [path for part in parts for path in folder.glob(part)]
    own = re.compile(r"conformance\.builtin\.(support|\w+\.(reference|server))")
    assert len(paths) > len(BUILT_IN)
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text())):
            names = [node.module] if isinstance(node, ast.ImportFrom) else []
            names += [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            ours = [name for name in names if name.startswith("conformance")]
            assert all(map(own.match, ours)), path


def test_a_reference_supports_only_the_entry_points_of_its_contract():
    assert reference("verid").hello({"contract": "verid", "entry": "#/$defs/decimal"})[
        "unsupported"
    ]
