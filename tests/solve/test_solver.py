"""The solver finds a value where there is one, and says EMPTY only where there is none."""

import random
from decimal import Decimal

import pytest

from conformance.document.parse import parse
from conformance.schema.load import schema_from
from conformance.schema.oracle import Oracle
from conformance.solve.residual import Hole
from conformance.solve.search import Miss, found
from conformance.solve.solver import Solver
from conformance.solve.translate import Translator
from tests import random_schemas

POOL = [random_schemas.document(random.Random(seed)) for seed in range(200)]


def formula_of(schema):
    return Translator().formula(schema_from(schema).root)


def solve(text, **options):
    return Solver(formats=True, **options).solve(formula_of(parse(text)))


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ('{"type":"number","multipleOf":0.01,"exclusiveMinimum":0.06}', Decimal("0.07")),
        ('{"type":"integer","allOf":[{"multipleOf":4},{"multipleOf":6}],"minimum":1}', 12),
        ('{"type":"number","not":{"multipleOf":0.5},"minimum":3,"maximum":3.1}', Decimal("3.1")),
        ('{"type":"integer","minimum":9007199254740993}', 9007199254740993),
        ('{"type":"string","pattern":"^a+$","minLength":3,"not":{"const":"aaa"}}', "aaaa"),
        (
            '{"type":"array","items":{"type":"boolean"},"uniqueItems":true,"minItems":2}',
            [False, True],
        ),
        (
            '{"type":"array","prefixItems":[{"enum":[1,2]},{"const":1}],"uniqueItems":true,'
            '"minItems":2}',
            [2, 1],
        ),
        (
            '{"type":"array","maxItems":1,'
            '"allOf":[{"contains":{"enum":[1,2]}},{"contains":{"enum":[3,2]}}]}',
            [2],
        ),
        (
            '{"type":"object","propertyNames":{"enum":["x","y"]},"minProperties":2,'
            '"additionalProperties":{"const":0}}',
            {"x": 0, "y": 0},
        ),
    ],
)
def test_finds_the_plainest_value(schema, value):
    assert solve(schema) == value


@pytest.mark.parametrize(
    "schema",
    [
        '{"type":"integer","exclusiveMinimum":1,"exclusiveMaximum":2}',
        '{"type":"integer","multipleOf":4,"not":{"multipleOf":2}}',
        '{"type":"string","pattern":"^(ab)+$","minLength":3,"maxLength":3}',
        '{"type":"array","items":{"type":"boolean"},"uniqueItems":true,"minItems":3}',
        '{"type":"array","items":{"const":1},"contains":{"const":1},"maxContains":1,"minItems":2}',
        '{"type":"object","required":["a"],"unevaluatedProperties":false}',
        '{"type":"object","required":["next"],"properties":{"next":{"$ref":"#"}}}',
        '{"oneOf":[{"type":"string"},{"type":"string"}]}',
    ],
)
def test_proves_that_there_is_no_value(schema):
    assert solve(schema) is Miss.EMPTY


def test_a_goal_that_failed_inside_a_cycle_is_not_remembered_as_empty():
    holder = {"type": "object", "required": ["x"], "properties": {"x": {"$ref": "#/$defs/a"}}}
    boxed = {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/b"}}
    schema = schema_from({"$defs": {"a": {"anyOf": [boxed, {"type": "object"}]}, "b": holder}})
    translator, solver = Translator(), Solver(formats=False)
    outer = schema.at("#/$defs/a").root
    inner = outer.any_of[0].items
    assert found(solver.solve(translator.formula(inner.refs[0].properties["x"])))
    assert found(solver.solve(translator.formula(inner)))


def test_what_is_too_large_or_too_hard_is_never_called_empty():
    assert solve('{"type":"array","minItems":1000000}') is Miss.TOO_LARGE
    assert solve('{"type":"object","required":["a"]}', steps=0) is Miss.BEYOND_US


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_the_oracle_on_random_schemas(seed):
    rng = random.Random(seed)
    for _ in range(40):
        schema = schema_from(written := random_schemas.schema(rng))
        formula, oracle = Translator().formula(schema.root), Oracle(schema)
        verdicts = [oracle.is_valid(document) for document in POOL]
        assert [formula.holds(document) for document in POOL] == verdicts, written
        for goal, wanted in ((formula, True), (formula.opposite, False)):
            answer = Solver(formats=False).solve(goal)
            if found(answer):
                assert oracle.is_valid(answer) is wanted, written
            else:
                assert wanted not in verdicts, written


def test_a_residual_holds_exactly_when_the_whole_does():
    rng = random.Random(1)
    containers = [each for each in POOL if isinstance(each, dict | list) and each]
    for _ in range(300):
        formula, container = formula_of(random_schemas.schema(rng)), rng.choice(containers)
        step = rng.choice(list(container) if isinstance(container, dict) else range(len(container)))
        residual = Hole(container, step).residual(formula)
        for value in POOL[:30]:
            filled = container.copy()
            filled[step] = value
            assert residual.holds(value) == formula.holds(filled)
