"""A waiver covers what it was written for, and nothing else."""

import copy
import random

import pytest

from conformance import api
from conformance.document.parse import parse
from conformance.document.write import write
from conformance.schema.load import schema_from
from conformance.schema.oracle import Oracle
from tests import random_schemas
from tests.diff.descriptions import LIST, asks, described, gives, ref, secured, served, takes
from tests.diff.kit import INTEGER, STRING, having


@pytest.fixture
def statuses(tmp_path):
    """Waive the step to the first release, and then give the status of the step to each."""

    def after_waiving(old, *news, **options):
        file = tmp_path / "waivers.toml"
        file.unlink(missing_ok=True)
        assert api.diff(old, news[0], waivers=file, waive="Meant.", **options).exit_status == 0
        return [api.diff(old, new, waivers=file, **options).exit_status for new in news]

    return after_waiving


def two(first, second, **more):
    whole = described(first, "/a", **more)
    return whole | {"paths": whole["paths"] | described(second, "/b")["paths"]}


SHORT, KEY = STRING | {"maxLength": 3}, secured({"key": []})
CLOSED = {"additionalProperties": False}


@pytest.mark.parametrize(
    "releases",
    [
        (two({}, {}), two({}, secured()) | KEY, two({}, {}) | KEY),
        [described(served(f"/v{number}")) for number in (1, 2, 3)],
        [described(asks(LIST, **x)) for x in ({}, {"explode": False}, {"style": "pipeDelimited"})],
        [described(asks({"default": number})) for number in (1, 2, 3)],
        [described(takes(STRING | {"format": x})) for x in ("password", "uri", "uuid")],
        [
            two(takes(first), takes(second), A=SHORT)
            for first, second in ((STRING, STRING), (ref("A"), STRING), (ref("A"), ref("A")))
        ],
        [
            having(a={"$ref": f"#/$defs/{a}"}, b={"$ref": f"#/$defs/{b}"})
            | {"$defs": {"Long": STRING, "Short": SHORT}}
            for a, b in (("Long", "Long"), ("Short", "Long"), ("Short", "Short"))
        ],
        (having(a={}), having(a={}, b=STRING), having(a={}, b=SHORT)),
        ({}, {"not": STRING}, {"not": {"type": ["string", "null"]}}),
        [
            {"not": {"properties": {"a": x}}}
            for x in ({"const": 1}, INTEGER | {"maximum": 5}, INTEGER)
        ],
        ({}, {"additionalProperties": STRING}, {"additionalProperties": SHORT}),
        (
            having(a=STRING) | CLOSED | {"patternProperties": {"^x": {}}},
            having(a=SHORT) | CLOSED | {"patternProperties": {"^x": {}}},
            having(a=SHORT) | CLOSED,
        ),
    ],
)
def test_a_second_break_fails(statuses, releases):
    assert statuses(*releases) == [0, 1]


def test_an_unreadable_schema_is_waived_as_it_stands(statuses):
    releases = (described(takes({"type": kind})) for kind in ("string", "text", "word"))
    assert statuses(*releases) == [0, 3]


def test_a_waiver_outlives_additions_and_a_narrower_choice(statuses, tmp_path):
    def release(schema, **more):
        return two(takes(ref("A")), takes(having(a=ref("A"), **more)), A=schema)

    old, new = release(STRING), release(SHORT)
    assert statuses(old, new, release(SHORT | {"title": "A"}, b=INTEGER)) == [0, 0]
    assert api.diff(old, new, waivers=tmp_path / "waivers.toml", include="/b").exit_status == 0


def test_a_waiver_for_another_name_says_so(statuses, tmp_path):
    statuses(STRING, SHORT)
    (tmp_path / "renamed.json").write_text(write(SHORT))
    result = api.diff(STRING, tmp_path / "renamed.json", waivers=tmp_path / "waivers.toml")
    assert (result.exit_status, result.notes[0].endswith("not for renamed")) == (1, True)


def test_stored_ids_keep_their_meaning(tmp_path):
    def status(old, new, name):
        file = tmp_path / "waivers.toml"
        file.write_text(f"[[waiver]]\ncontract = '*'\nreason = 'Meant.'\nchanges = ['{name}']\n")
        return api.diff(old, new, waivers=file).exit_status

    old, new = two({}, {}), two({}, {}) | KEY
    assert status(old, new, "security-changed:request:POST /a:a key in the header x-key") == 0
    assert status(old, new, "security-changed:*") == 0
    assert status(old, new, "security-changed:request:POST /a:*") == 1
    old, new = having(a={}), having(a={}, b=SHORT)
    assert status(old, new, "member-added:#/properties/b") == 0
    assert status(old, new, "member-added:#/properties/b@e2fbdb17d8f0") == 0


BREAKS = [
    lambda op: op.update(KEY),
    lambda op: op.update(served("/v2")),
    lambda op: op.update(served("/v3")),
    lambda op: op.update(asks(INTEGER | {"maximum": 5})),
    lambda op: op.update(asks(INTEGER, required=True)),
    lambda op: op.update(parameters=[]),
    lambda op: op.update(takes(ref("Narrow"))),
    lambda op: op.update(takes(having(a=ref("Short"), b=STRING))),
    lambda op: op.update(takes(having(a=ref("Short"), b=ref("Short")))),
    lambda op: op.update(gives(ref("Lesser"))),
    lambda op: op.update(gives(ref("Thing"), "201")),
]


def test_any_second_break_of_a_description_fails(statuses):
    thing = having(a=STRING, b=STRING)
    named = {"Thing": thing, "Narrow": thing | {"required": ["a"]}, "Lesser": having(a=STRING)}
    operation = asks(INTEGER) | takes(ref("Thing")) | gives(ref("Thing")) | served("/v1")
    old, rng = two(operation, operation, Short=SHORT, **named), random.Random(1)

    def broken(release):
        release = copy.deepcopy(release)
        rng.choice(BREAKS)(release["paths"][rng.choice(["/a", "/b"])]["post"])
        return release

    tried = 0
    for _ in range(14):
        second = broken(first := broken(old))
        if api.diff(first, second).failing:
            tried += 1
            assert statuses(old, first, second) == [0, 1], (first, second)
    assert tried > 6


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.thorough) for n in range(1, 9))]
)
def test_any_second_break_of_a_schema_fails(statuses, seed):
    """The second loses a document that the first release kept."""
    rng, tried = random.Random(seed), 0
    pool = [parse(write(random_schemas.document(rng))) for _ in range(200)]
    while tried < 10:
        old = random_schemas.schema(rng)
        second = random_schemas.edited(rng, first := random_schemas.edited(rng, old))
        takes_old, takes_first, takes_second = (
            Oracle(schema_from(x)).is_valid for x in (old, first, second)
        )
        valid = list(filter(takes_old, pool))
        kept = list(filter(takes_first, valid))
        if kept != valid and not all(map(takes_second, kept)):
            tried += 1
            assert statuses(old, first, second) == [0, 1], (old, first, second)
