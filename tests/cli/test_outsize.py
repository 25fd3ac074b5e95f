"""Schemas at and past the limits: each command ends, covers what it can, and says what it left."""

import json
import resource
import sys
from pathlib import Path

import pytest

from tests.cli.kit import call
from tests.support import conformance

LITTLE_WORK = ("--max-sweep-steps", 40_000)
STOCK_VALIDATOR = """
import json, jsonschema_rs

validator = jsonschema_rs.validator_for(json.load(open("s.json")))

def read(text):
    is_too_deep = text.count("[") + text.count("{") > 200
    if is_too_deep or not validator.is_valid(json.loads(text, parse_constant=int)):
        raise ValueError("invalid")
"""


def nested(levels, wrap):
    schema = {"type": "string"}
    for _ in range(levels):
        schema = wrap(schema)
    return schema


def chained(links, wrap):
    definitions = {f"d{n}": wrap({"$ref": f"#/$defs/d{n + 1}"}) for n in range(links)}
    return {"$defs": definitions | {f"d{links}": {"type": "string"}}, "$ref": "#/$defs/d0"}


def requiring(**members):
    return {"type": "object", "properties": members, "required": list(members)}


def saved(schema, name="s.json"):
    Path(name).write_text(schema if isinstance(schema, str) else json.dumps(schema))
    return name


def texts(out, expect):
    return [case["text"] for case in map(json.loads, out.splitlines()) if case["expect"] == expect]


def run(schema, *flags):
    Path("sdk.py").write_text(STOCK_VALIDATOR)
    target = ("--target", "python:sdk:read", "--python", sys.executable)
    outcome = call("run", saved(schema), *target, "--examples", 4, "--seed", 1, *flags)
    results = json.loads(Path("reports/report.json").read_text())["results"]
    return outcome.status, next(each for each in results if each["invariant"] == "validation")


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


ORDINARY = {
    "deep-not": nested(198, lambda inner: {"not": inner}),
    "deep-any-of": nested(98, lambda inner: {"anyOf": [inner, {"type": "null"}]}),
    "long-chain": chained(190, lambda ref: ref),
    "all-of-fan-out": chained(10, lambda ref: {"allOf": [ref, ref]}),
    "member-fan-out": chained(40, lambda ref: {"properties": {"a": ref, "b": ref}}),
    "max-length": {"type": "string", "maxLength": 2147483647},
    "vast-counts": '{"type": ["string", "array"], "maxLength": 1e3000, "maxItems": 1e400}',
    "large-enum": {"enum": [f"v{n}" for n in range(3_000)]},
    "catastrophic": {"type": "string", "pattern": "^(a+)+$", "maxLength": 5_000},
    "vast-automaton": {"type": "string", "pattern": "^[ab]*a[ab]{40}$"},
    "branches": {"oneOf": [requiring(kind={"const": n}) for n in range(120)]},
}
NO_DOCUMENT = {
    "min-items": {"type": "array", "minItems": 1_000_000},
    "min-length": {"type": "string", "minLength": 2147483647},
    "min-properties": {"type": "object", "minProperties": 1_000_000},
    "product": nested(4, lambda inner: {"type": "array", "minItems": 1_000, "items": inner}),
    "required-fan-out": chained(40, lambda ref: requiring(a=ref, b=ref)),
    "required-chain": chained(250, lambda ref: requiring(a=ref)),
}
ALIAS_BOMB = "$defs:\n  a0: &a0 {}\n" + "".join(
    f"  a{n}: &a{n} {{anyOf: [{', '.join([f'*a{n - 1}'] * 9)}]}}\n" for n in range(1, 12)
)
REFUSED = {
    "--max-depth": chained(300, lambda ref: ref),
    "--max-subschemas": chained(40, lambda ref: {"allOf": [ref, ref]}),
    "--max-number-digits": '{"maximum": 1e999999999}',
    "--max-automaton-states": {"pattern": "|".join(map(str, range(20_000)))},
    "--max-yaml-nodes": ALIAS_BOMB,
}


@pytest.mark.parametrize("name", ORDINARY)
def test_what_is_under_the_limits_is_covered(name):
    file = saved(ORDINARY[name])
    status, out, _ = call("generate", file, *LITTLE_WORK)
    assert (status, '"accept"' in out, '"reject"' in out) == (0, True, True)
    assert call("generate", file, "--random", 4, *LITTLE_WORK).out.count("\n") == 4
    assert call("diff", file, file).status == 0
    assert call("diff", file, saved({"const": 0}, "zero.json")).status == 1
    status, out, err = call("audit", file, "--budget", 0.2, "--max-repeated-places", 50)
    assert (status != 2, "finding" in out, err) == (True, True, "")


@pytest.mark.parametrize("name", NO_DOCUMENT)
def test_where_no_document_can_be_made_each_command_says_so(name):
    file = saved(NO_DOCUMENT[name])
    for flags in ((), ("--random", 4)):
        status, out, err = call("generate", file, *flags)
        assert (status, '"accept"' in out, "--max-document-size" in err) == (0, False, True)
    assert call("diff", file, saved({"const": 0}, "zero.json")).status == 3
    assert call("audit", file).status == 3


@pytest.mark.parametrize("flag", REFUSED)
def test_a_refusal_names_the_flag(flag):
    file = saved(REFUSED[flag], "s.txt")
    for words in (("generate", file), ("run", file), ("diff", file, file), ("audit", file)):
        status, _, err = call(*words)
        assert (status, err.count("\n"), flag in err) == (2, 1, True)


@pytest.mark.parametrize("schema", [REFUSED["--max-yaml-nodes"], NO_DOCUMENT["required-fan-out"]])
def test_an_explosion_is_met_under_a_cap_on_memory_and_time(schema):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    assert "--max-" in conformance("generate", saved(schema, "s.txt"), preexec_fn=cap).stderr


@pytest.mark.parametrize(
    ("schema", "why"),
    [(NO_DOCUMENT["min-items"], "--max-document-size"), ({"not": {}}, "accepts nothing")],
)
def test_a_run_with_no_valid_document_is_no_pass(schema, why):
    status, validation = run(schema)
    assert (status, validation["status"]) == (3, "error")
    assert why in validation["reason"]


def test_a_run_whose_valid_documents_may_all_be_refused_is_partial():
    status, validation = run(nested(35, lambda inner: requiring(a=inner)))
    assert (status, validation["status"]) == (0, "partial")


def test_a_member_that_is_too_large_costs_only_itself():
    schema = {"properties": {"list": NO_DOCUMENT["min-items"], "n": {"maximum": 5}}}
    _, out, err = call("generate", saved(schema), "--coverage")
    assert '{"n":6}' in texts(out, "reject")
    assert '{"list":[]}' in texts(out, "reject")
    assert "/list minItems: too large" in err


def test_a_sweep_short_of_work_still_breaks_each_keyword_and_is_partial():
    schema = {"properties": {f"p{n}": {"maximum": n} for n in range(100)}}
    _, out, err = call("generate", saved(schema), "--max-sweep-steps", 80_000)
    assert any(text.startswith('{"p99":') for text in texts(out, "reject"))
    assert "--max-sweep-steps" in err
    status, validation = run(schema, "--max-sweep-steps", 5_000, "--require", "validation")
    assert (status, validation["status"]) == (3, "partial")
    assert "--max-sweep-steps" in validation["reason"]


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "object", "minProperties": 5_000},
        {"type": "array", "minItems": 5_000, "uniqueItems": True, "items": {"type": "integer"}},
        {"type": "array", "minItems": 5_000, "uniqueItems": True, "items": requiring(id={})},
    ],
)
def test_thousands_of_different_parts(schema):
    (plainest,) = texts(call("generate", saved(schema), "--limit", 1).out, "accept")
    assert len(set(map(str, json.loads(plainest)))) == 5_000


def test_random_documents_that_can_only_be_vast_are_cut_short():
    file = saved({"type": "array", "minItems": 2_000, "items": {"const": 0}})
    _, out, err = call("generate", file, "--random", 1_000, "--valid-only", *LITTLE_WORK)
    assert 0 < len(texts(out, "accept")) < 10
    assert "--max-sweep-steps" in err


@pytest.mark.parametrize(
    "keywords", ['"exclusiveMaximum": 1e-3000', '"multipleOf": 1e-3000, "maximum": 1e-3000']
)
def test_tiny_bounds_are_exact(keywords):
    file = saved(f'{{"type": "number", "exclusiveMinimum": 0, {keywords}}}')
    saved(json.loads(call("generate", file, "--limit", 1).out)["text"], "d.json")
    assert call("validate", file, "d.json").status == 0
