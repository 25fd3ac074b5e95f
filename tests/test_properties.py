"""Seeded Hypothesis tests of our own parser, writer, automata, solver and shrinker."""

import json
from decimal import Decimal
from itertools import islice

import msgspec
import regress
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conformance.document.parse import NotJsonError, parse
from conformance.document.pointer import walk
from conformance.document.spellings import spellings
from conformance.document.values import same
from conformance.document.write import write, write_ascii
from conformance.errors import LimitError
from conformance.generate.shrink import smallest
from conformance.regex.language import Language
from conformance.regex.match import Scanner
from conformance.regex.syntax import parse as parse_pattern
from conformance.schema.evaluate import evaluate
from conformance.schema.load import schema_from
from conformance.schema.oracle import Oracle
from conformance.solve.residual import Hole
from conformance.solve.search import Miss, found
from conformance.solve.solver import Solver
from conformance.solve.translate import Translator
from tests import random_schemas
from tests.regex.patterns import random_pattern

SEEDED = settings(
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)

NUMBERS = st.integers() | st.builds(
    lambda digits, exponent: Decimal(f"{digits}e{exponent}"), st.integers(), st.integers(-40, 40)
)
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=10,
)
RANDOMS = st.randoms(use_true_random=False)
SCHEMAS, DOCUMENTS = RANDOMS.map(random_schemas.schema), RANDOMS.map(random_schemas.document)
PATTERNS = RANDOMS.map(random_pattern)
TOKENS = [*'[]{},:"\\-+.e019 \n', "true", "null", '"a"', "\\u00e9", "NaN"]


@SEEDED
@given(VALUES)
def test_every_text_of_a_value_reads_as_that_value(value):
    for text in (write(value), write_ascii(value), *dict(spellings(value)).values()):
        assert same(parse(text), value)
        assert same(json.loads(text, parse_float=Decimal), value)
    assert write_ascii(value).isascii()


@SEEDED
@given(VALUES, st.data())
def test_the_parser_takes_an_edited_text_only_if_another_does(value, data):
    text = write(value)
    at = data.draw(st.integers(0, len(text)))
    text = (
        text[:at] + data.draw(st.sampled_from(TOKENS)) + text[at + data.draw(st.integers(0, 1)) :]
    )
    try:
        theirs = [msgspec.json.Decoder(float_hook=Decimal).decode(text)]
    except msgspec.DecodeError:
        theirs = []
    try:
        ours = [parse(text)]
    except NotJsonError:
        ours = []
    except LimitError:
        return
    assert same(ours, theirs)


@SEEDED
@given(PATTERNS, st.lists(st.text("abc01 -\n", max_size=6), max_size=8))
def test_the_automaton_finds_what_regress_finds(pattern, texts):
    engine, scanner = regress.Regex(pattern, "u"), Scanner(parse_pattern(pattern).tree)
    for text in texts:
        assert scanner.finds(text) == (engine.find(text) is not None)


@SEEDED
@given(PATTERNS, PATTERNS)
def test_members_of_a_difference_match_one_pattern_only(wanted, unwanted):
    language = Language.of_pattern(wanted) & ~Language.of_pattern(unwanted)
    for text in islice(language.members(0, 6), 5) if language.exact else ():
        assert regress.Regex(wanted, "u").find(text) is not None
        assert regress.Regex(unwanted, "u").find(text) is None


@SEEDED
@given(SCHEMAS, st.lists(DOCUMENTS, max_size=5))
def test_the_solver_finds_a_value_wherever_one_is_known(source, documents):
    schema = schema_from(source)
    oracle, formula = Oracle(schema), Translator().formula(schema.root)
    for goal, verdict in ((formula, True), (formula.opposite, False)):
        answer = Solver(formats=False).solve(goal)
        if found(answer):
            assert oracle.is_valid(answer) is verdict
        elif answer is Miss.EMPTY:
            assert verdict not in map(oracle.is_valid, documents)


@SEEDED
@given(
    st.sampled_from(["anyOf", "oneOf"]),
    st.lists(st.tuples(st.booleans(), SCHEMAS), min_size=2, max_size=3),
    st.dictionaries(st.sampled_from(["tag", "a"]), st.sampled_from([0, 1, 13, "x", "x1", None])),
    DOCUMENTS,
)
def test_a_tagged_union_means_what_its_branches_do(keyword, extras, document, other):
    pins = [{"const": n} for n in range(12)] + [{"pattern": "^x"}, {"enum": [0, "x"]}, {}]
    union = [
        {"properties": {"tag": pin, "a": member}, "required": ["tag"] * is_required}
        for pin, (is_required, member) in zip(pins, extras * 8, strict=False)
    ]
    root = schema_from({keyword: union}).root
    formula = Translator().formula(root)
    count = sum(evaluate(branch, document).valid for branch in root.any_of or root.one_of)
    valid = count == 1 if keyword == "oneOf" else count > 0
    assert formula.holds(document) == evaluate(root, document).valid == valid
    for name in document:
        residual = Hole(document, name).residual(formula)
        assert residual.holds(other) == formula.holds(document | {name: other})
        if found(answer := Solver(formats=False).solve(residual)):
            assert formula.holds(document | {name: answer})


@SEEDED
@given(VALUES, st.data())
def test_a_shrunk_document_still_fails_and_has_nothing_to_spare(value, data):
    document = [value, {"key": ["fault", data.draw(VALUES)]}]

    def fails(candidate):
        return any(part == "fault" for _, part in walk(candidate))

    shrunk = smallest(document, fails)
    assert fails(shrunk)
    assert all(len(part) == 1 for _, part in walk(shrunk) if isinstance(part, list | dict))
