import json
import random
import re
from itertools import product

import pytest

from conformance.audit.patterns.ambiguity import ambiguous_text, loops
from conformance.audit.patterns.engines import PYTHON, RE2
from conformance.errors import InputError
from conformance.regex.match import check_pattern, matcher
from conformance.regex.syntax import parse
from tests.audit.shapes import SMALL, checks, claiming, closed, text


def of_check(check, result):
    return [each for each in result.findings if each.check == check]


@pytest.mark.parametrize(
    "pattern", [r"^\d+$", r"^\w+$", r"^\S+$", r"\Aa", r"a\Z", "^a{,2}$", r"a\b"]
)
def test_python_really_differs_on_the_sample(audited, pattern):
    (finding,) = of_check("pattern-dialect", audited(closed(a=text(pattern))))
    sample = json.loads(finding.sample)
    assert bool(re.search(pattern, sample)) != matcher(pattern)(sample)
    valid = json.dumps({"a": sample}, ensure_ascii=False, separators=(",", ":"))
    assert finding.witness == (valid if matcher(pattern)(sample) else None)


@pytest.mark.parametrize(
    ("pattern", "said"),
    [
        ("^(?!a)[a-z]$", "RE2 cannot compile"),
        (r"^([a-z])\1$", "RE2 cannot compile"),
        ("^(a{50}){21}$", "RE2 cannot compile"),
        (r"^\u0041$", "RE2 cannot compile"),
        ("^[[:alpha:]]$", "RE2 does not match"),
        (r"^\p{Lu}$", "Python cannot compile"),
        ("^(?<year>a)$", "Python cannot compile"),
    ],
)
def test_what_one_engine_lacks(audited, pattern, said):
    (finding,) = of_check("pattern-dialect", audited(closed(a=text(pattern))))
    assert said in finding.message


@pytest.mark.parametrize(
    "place",
    [
        text("^[a-z]+$"),
        text("^.{1,3}$"),
        text(r"^[\s\S]$"),
        text(r"^\x41\.a{1000}$"),
        text(r"^\d$", enum=["1"]),
        text(r"^\w+$", allOf=[{"pattern": "^[ -~]*$"}]),
    ],
)
def test_no_finding_where_the_language_stays_the_same_but_for_line_ends(audited, place):
    assert audited(closed(a=place)).exit_status == 0


def test_a_pattern_that_only_python_reads_is_a_finding_and_a_broken_one_an_error(audited):
    names = {**closed(), "patternProperties": {"(?i)^a$": SMALL}, "required": ["A"]}
    result = audited(claiming(a=text("^(?P<x>a)$"), b=names, c={"type": "integer"}))
    assert checks(result.findings) == ["big-integer", "pattern-dialect", "pattern-dialect"]
    with pytest.raises(InputError, match="not an ECMA-262 regular expression"):
        audited(text("("))


def test_a_final_newline_is_a_note(audited):
    (note,) = audited(closed(a=text("^[a-z]$"))).notes
    assert (note.check, note.sample) == ("pattern-dialect", '"a\\n"')


def test_the_patterns_of_names_are_audited_too(audited):
    result = audited({**closed(), "patternProperties": {r"^(\d+)+$": SMALL}})
    assert checks(result.findings) == ["exponential-pattern", "pattern-dialect"]
    assert result.findings[0].pointer == r"#/patternProperties/^(\d+)+$"


def test_the_reading_of_a_random_pattern_matches_what_python_matches():
    tokens = r"a 0 . ^ $ \d \D \w \W \s \S \b \A \Z [^\s] [\w-] [^\W\d] []a] [$.] * ? {,2} |"
    stream, compared = random.Random(1), 0
    for _ in range(200):
        pattern = "".join(stream.choices(tokens.split(), k=3))
        try:
            check_pattern(pattern)
        except InputError:
            continue
        if not PYTHON.refusal(pattern):
            ours = matcher(PYTHON.reading(pattern, line_ends=True))
            for _ in range(20):
                sample = "".join(
                    stream.choices("a0]. \n\r\u0663\xe9\x1c\ufeff", k=stream.randrange(4))
                )
                assert ours(sample) == bool(re.search(pattern, sample)), (
                    pattern,
                    sample,
                )
                compared += 1
    assert compared > 2000


def test_re2_has_ascii_spaces_and_a_strict_end():
    matches = matcher(RE2.reading(r"^a\s$", line_ends=True))
    assert [matches(each) for each in ("a ", "a\xa0", "a\v", "a \n")] == [True, False, False, False]


@pytest.mark.parametrize(
    ("ruinous", "twin"),
    [
        ("^(a+)+$", "^(a+b)+$"),
        ("^(a*)*$", "^(a*)b*$"),
        ("^(a|a)*$", "^(a|b)*$"),
        ("^(a|ab|b)*$", "^(a|ab)*$"),
        ("^x-([a-z]+ ?)*$", "^x-([a-z]+ )*$"),
        ("^([a-z]{1,20}-?){1,40}$", "^([a-z]{1,20}-){1,40}$"),
        ("^" + "(" * 6 + "a*" + ")*" * 6 + "$", "^((((a*))))$"),
        ("^(a{2,3})+$", "^(a{2})+$"),
        ("^(.*,)*x$", "^([^,]*,)*x$"),
        ("(a+)+b", "(a+)+"),
        ("^(?:a|(?!b).)*$", "^(?:a|(?!a).)*$"),
        ("^(?=(a+)+b)", "^(?=a+b)"),
        ("^([a-z]+(-|))+$", "^([a-z]+(-|$))+$"),
        ("^((a?|b?)c)*$", "^((a|b)?c)*$"),
    ],
)
def test_exponential_backtracking(audited, ruinous, twin):
    (finding,) = of_check("exponential-pattern", audited(text(ruinous)))
    assert finding.invariant == "robustness"
    assert not matcher(ruinous)(json.loads(finding.sample))
    assert not of_check("exponential-pattern", audited(text(twin)))


def test_ambiguity_agrees_with_counting_the_ways_to_split_a_text():
    def ways(rest, words):
        return sum(ways(rest[len(w) :], words) for w in words if rest.startswith(w)) if rest else 1

    stream, answers = random.Random(2), set()
    texts = ["".join(each) for size in range(1, 8) for each in product("ab", repeat=size)]
    for _ in range(60):
        words = stream.sample(texts[:14], 3)
        (loop,) = loops(parse(f"(?:{'|'.join(words)})+").tree)
        pump = ambiguous_text(loop, lambda: None)
        assert ways(pump, words) > 1 if pump else all(ways(each, words) < 2 for each in texts)
        answers.add(bool(pump))
    assert answers == {True, False}
