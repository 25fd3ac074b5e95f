import itertools
import random

import jsonschema_rs
import pytest
import regress

from conformance import limits
from conformance.choices import SeededChoices
from conformance.errors import InputError, LimitError
from conformance.regex import backtrack
from conformance.regex.language import Language
from conformance.regex.match import Scanner, check_pattern, matcher
from conformance.regex.portable import portable
from conformance.regex.syntax import parse
from tests.regex.patterns import random_pattern, real_patterns
from tests.support import needs_shared

TEXTS = ["".join(each) for size in range(5) for each in itertools.product("ab-\n", repeat=size)]


@pytest.mark.parametrize(
    ("pattern", "found", "not_found"),
    [
        ("^a$", "a", "a\n"),
        (r"^\d\w$", "1_", "\u0663a"),
        ("^.$", "\U0001f600", "\u2028"),
        ("^.$", "\ud800", "\r"),
        (r"^\s$", "\ufeff", "\x85"),
        (r"^\p{Lu}\P{L}$", "\xc9\ud800", "\xe91"),
        (r"^a\-\_[\w-.]$", "a-_-", "a-_,"),
        ("^a{,2}]$", "a{,2}]", "aa]"),
        (r"^\ud83d\ude00\cJ\0$", "\U0001f600\n\0", "\ud83d\n\0"),
        (r"^\ud83d?a$", "a", "ba"),
        ("^[^]$|^[]", "\n", ""),
        (r"^(?<q>['`])a\k<q>$", "`a`", "'a`"),
        (r"^(\1a){2}$", "aa", "aaa"),
        ("^(?i:k)k$", "\u212ak", "kK"),
        (r"(?<=\bun)do", "a undo", "aundo"),
    ],
)
def test_a_pattern_means_what_ecma_262_says(pattern, found, not_found):
    for finds in (matcher(pattern), Scanner(parse(pattern).tree).finds):
        assert finds(found)
        assert not finds(not_found)


@pytest.mark.parametrize("pattern", ["(", "[b-a]", "a**", "(?i)a", "(?P<n>a)"])
def test_a_malformed_pattern_is_named(pattern):
    with pytest.raises(InputError, match="not an ECMA-262 regular expression"):
        check_pattern(pattern)


def test_deep_nesting_names_its_limit():
    with pytest.raises(LimitError, match="--max-depth"):
        check_pattern("(" * 100 + ")" * 100)


@pytest.mark.parametrize(
    "pattern",
    [
        "^([a-z]+ ?)*$",
        "^(a|aa)+$",
        "^((a{1,50}){1,50}){1,50}$",
        "a.{0,10000}b",
        "^(a?){500}a{500}$",
        r"^(a*)*\1b$",
    ],
)
def test_a_long_near_miss_is_refused(pattern):
    assert not matcher(pattern)("a" * 2000 + "!")


def test_a_costly_backreference_stops_at_the_limit():
    with limits.applied(limits.Limits(max_automaton_states=100)), pytest.raises(LimitError):
        matcher(r"^(.*)(.*)(.*)\3\2\1$")("abcdefghij" * 50 + "k")


@pytest.mark.parametrize("seed", range(3))
def test_every_engine_agrees_with_regress_on_random_patterns(seed):
    stream = random.Random(seed)
    alphabet = Language.of_pattern("^[ab\n-]*$")
    for _ in range(60):
        pattern = random_pattern(stream, references=seed == 0)
        tree = parse(pattern).tree
        language = Language.of_pattern(pattern)
        inside = set((language & alphabet).members(0, 4))
        outside = set((~language & alphabet).members(0, 4))
        assert not (language.exact and inside & outside), pattern
        scanner = Scanner(tree)
        for text in stream.sample(TEXTS, 25):
            expected = matcher(pattern)(text)  # regress, on a text this short
            assert scanner.finds(text) == backtrack.search(tree, text) == expected, (pattern, text)
            assert text in (inside if expected else outside), (pattern, text)


def test_the_reader_agrees_with_regress_on_random_source():
    stream = random.Random(0)
    tokens = [*"ab-^$.|[]{}(),0128ckuxdbW<>=!:?*+", *"\\" * 9, "[^", "(?<n>", r"\k<n>", "{1,2}"]
    compared = 0
    for _ in range(2500):
        source = "".join(stream.choices(tokens, k=stream.randint(1, 6)))
        try:
            pattern = parse(source)
        except InputError:
            continue
        compared += 1
        for size in range(5):
            text = "".join(stream.choices(source + "\0\1\b", k=size))
            expected = pattern.engine.find(text) is not None
            assert backtrack.search(pattern.tree, text) == expected, (source, text)
    assert compared > 1000


@needs_shared
def test_real_patterns_agree_with_regress_and_in_their_portable_form():
    choices = SeededChoices(0)
    assert len(real_patterns()) > 200
    for pattern in real_patterns():
        language = Language.of_pattern(pattern)
        engine = regress.Regex(pattern, "u" if parse(pattern).unicode_mode else "")
        sample = language.sampler(0, len(next(language.members())) + 8)
        cases = [(sample(choices), True) for _ in range(6)]
        cases += [(text, False) for text in itertools.islice((~language).members(), 3)]
        rewritten = portable(pattern)
        fast = rewritten is not None and jsonschema_rs.validator_for({"pattern": rewritten})
        for text, expected in cases:
            assert (engine.find(text) is not None) == expected, (pattern, text)
            assert not fast or fast.is_valid(text) == expected, (pattern, text)


@pytest.mark.parametrize(
    ("pattern", "text"), [("^.$", "\r"), ("^[^]$", "\n"), (r"^\s$", "\x85"), ("^[a&&b~~]$", "&")]
)
def test_the_portable_form_is_read_rightly_where_the_original_is_not(pattern, text):
    validator = jsonschema_rs.validator_for({"pattern": portable(pattern)})
    assert validator.is_valid(text) == matcher(pattern)(text)


@pytest.mark.parametrize("pattern", ["(?=a)", r"\ba", r"(a)\1", "^.{0,100000}$"])
def test_some_patterns_have_no_portable_form(pattern):
    assert portable(pattern) is None
