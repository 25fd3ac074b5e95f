"""The official cases and real schemas, and the validators against each other."""

import random

import jsonschema_rs
import pytest

from conformance.document.files import read_data
from conformance.document.write import write
from conformance.schema.dialect import DRAFTS
from conformance.schema.evaluate import Verdicts
from conformance.schema.load import load_schema, schema_from
from conformance.schema.oracle import Oracle
from conformance.schema.verdict import Expect
from tests.support import SHARED, needs_shared

SUITE = SHARED / "json-schema-test-suite"


def verdicts(oracle, value):
    return {
        "fast path": oracle.is_valid(value),
        "graph": not oracle.violations(value),
        "verdict alone": Verdicts().of(oracle.schema.root, value),
        "second": oracle.confirms(write(value), Expect.ACCEPT),
    }


@needs_shared
@pytest.mark.parametrize("draft", DRAFTS, ids=lambda draft: draft.name)
def test_every_required_case(draft):
    files = sorted((SUITE / "tests" / f"draft{draft.name}").glob("*.json"))
    assert files
    for group in (group for file in files for group in read_data(file)):
        source = group["schema"]
        if isinstance(source, dict):
            source = {"$schema": draft.metaschema, **source}
        oracle = Oracle(schema_from(source, {"http://localhost:1234/": SUITE / "remotes"}))
        stock = jsonschema_rs.validator_for(
            oracle.schema.bundled, offline=True, validate_formats=False
        )
        for case in group["tests"]:
            found = verdicts(oracle, case["data"]) | {"bundled": stock.is_valid(case["data"])}
            assert found == dict.fromkeys(found, case["valid"]), (group["description"], case)


@needs_shared
def test_real_schemas_load_and_stand_alone():
    paths = [*SHARED.glob("schemastore/*.json"), *SHARED.glob("hard-schemas/*.json")]
    assert len(paths) > 100
    for path in sorted(paths):
        schema = load_schema(str(path))
        assert len(set(verdicts(Oracle(schema), {}).values())) == 1, path.name
        assert schema.bundled is schema.document, path.name


def random_schema(rng, depth):
    def sub():
        return random_schema(rng, depth - 1)

    leaves = [
        *({"type": name} for name in ("integer", "string", "array", "object")),
        *({"required": ["a"]}, {"const": 1}, {"maxItems": 1}, {"uniqueItems": True}, {}),
    ]
    if not depth:
        return rng.choice([*leaves, True, False])
    one = ["not", "if", "then", "else", "items", "contains", "additionalProperties"]
    one += ["unevaluatedItems", "unevaluatedProperties"] * 2
    makers = [
        lambda: rng.choice(leaves),
        lambda: {rng.choice(one): sub()},
        lambda: {rng.choice(one): sub()},
        lambda: {rng.choice(["allOf", "anyOf", "oneOf", "prefixItems"]): [sub(), sub()]},
        lambda: {rng.choice(["properties", "patternProperties", "dependentSchemas"]): {"a": sub()}},
        lambda: {rng.choice(["minContains", "maxContains"]): rng.randrange(3), "contains": sub()},
        lambda: {"properties": {"b": {"$ref": "#"}}},
    ]
    return {key: value for _ in range(3) for key, value in rng.choice(makers)().items()}


def random_document(rng, depth):
    if not depth or rng.random() < 0.2:
        return rng.choice([1, 2, True, "a"])
    items = [random_document(rng, depth - 1) for _ in range(rng.randrange(4))]
    return items if rng.random() < 0.5 else {rng.choice(["a", "b", "ab"]): item for item in items}


@pytest.mark.parametrize("draft", DRAFTS[:2], ids=lambda draft: draft.name)
def test_the_validators_agree_on_random_schemas(draft):
    rng = random.Random(5)
    seen = set()
    for _ in range(200):
        source = {"$schema": draft.metaschema, **random_schema(rng, rng.randint(1, 3))}
        oracle = Oracle(schema_from(source))
        for _ in range(10):
            value = random_document(rng, 2)
            found = verdicts(oracle, value)
            assert len(set(found.values())) == 1, (write(source), write(value), found)
            seen.add(found["graph"])
    assert seen == {True, False}
