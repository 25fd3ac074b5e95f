import os
import subprocess
import sys
from itertools import islice

import pytest

from conformance import limits
from conformance.choices import SeededChoices
from conformance.errors import LimitError
from conformance.regex.language import Language
from conformance.regex.match import matcher

of = Language.of_pattern


def first(language, count, *bounds):
    return list(islice(language.members(*bounds), count))


def samples(language, *bounds, count=600):
    sample, choices = language.sampler(*bounds), SeededChoices(1)
    return [sample(choices) for _ in range(count)]


def test_members_come_shortest_and_plainest_first_and_end():
    assert list(of("^(?:[B0b-]|a{2,3}|b)$").members()) == ["b", "0", "B", "-", "aa", "aaa"]
    assert first(Language.ANY, 3) == ["", "a", "b"]
    assert list(of("^(aa)*$").members(3, 7)) == ["aaaa", "aaaaaa"]
    assert list(of(r"^[\ud7ff-\ue000]$").members()) == ["\ud7ff", "\ue000"]


def test_languages_combine():
    words = Language.of_strings(["b", "a.", ""])
    assert list((words & ~of("^a") | of("^c$")).members()) == ["", "b", "c"]
    assert (words & Language.ANY) is words is ~~words


@pytest.mark.parametrize(
    ("narrow", "wide", "length"),
    [
        ("^[a-z]{1,63}$", "^[a-z]{1,64}$", 64),
        ("^(ab)+$", "^a(ba)*b?$", 1),
        (r"^(?!0)\d+$", "^[0-9][0-9]*$", 1),
        ("^a|b$", "a|b", 2),
        (r"\bx\b", "x", 2),
    ],
)
def test_inclusion_is_decided(narrow, wide, length):
    assert first(of(narrow) & ~of(wide), 1) == []
    (found,) = first(of(wide) & ~of(narrow), 1)
    assert len(found) == length
    assert matcher(wide)(found) and not matcher(narrow)(found)


def test_patterns_with_huge_automata_yield_members():
    assert first(of("(a|b)*a.{30}"), 1) == ["a" * 31]
    assert first(of("^.{0,1000000}$"), 2) == ["", "a"]


def test_great_lengths():
    assert of("^(ab)+c$").longest(100_000) == "ab" * 49_999 + "c"
    assert of("^a{2,5}$").longest(100_000) == "aaaaa"
    assert of("^a{2,5}$").longest(1) is None


def test_the_limit_on_states_holds_whatever_was_built_before():
    language = of("^x{300}$")
    assert first(language, 1) == ["x" * 300]
    with limits.applied(limits.Limits(max_automaton_states=100)), pytest.raises(LimitError):
        first(language, 1)


def test_a_backreference_is_approximated_from_both_sides():
    pattern = r"^([a-z]{3})-\1$"
    language = of(pattern)
    assert not language.exact and not (~language).exact
    assert all(map(matcher(pattern), first(language, 5) + samples(language, 0, None)))
    assert first(~language & Language.of_strings(["abc-abd"]), 1) == ["abc-abd"]
    assert first(language & of("[0-9]"), 1) == []


def test_samples_are_members_and_reach_the_edges():
    pattern = r"^(?!.*--)[a-z](?:[a-z\d-]{0,98}[a-z\d])?$"
    found = samples(of(pattern), 2, None)
    assert all(map(matcher(pattern), found))
    assert {2, 100} <= set(map(len, found))
    assert set("az09-") <= set("".join(found))
    assert len(set(found)) > 550


def test_samples_of_free_text_meet_the_bounds_and_leave_ascii():
    found = samples(Language.ANY, 1, 500)
    assert (min(map(len, found)), max(map(len, found))) == (1, 500)
    assert max("".join(found)) > "\uffff"
    assert all(text.encode() for text in found)


def test_an_empty_language_has_no_sampler():
    with pytest.raises(ValueError, match="no member"):
        of("^a{3}$").sampler(0, 2)


def test_samples_depend_on_neither_the_hash_seed_nor_earlier_work():
    script = """
import sys
from conformance.choices import SeededChoices
from conformance.regex.language import Language
list(Language.of_pattern(sys.argv[1]).members(0, 2))
sample = Language.of_pattern("^(?=.*b)(a|ab|[a-c]c|d+){1,9}$").sampler(0, None)
choices = SeededChoices(3)
print([sample(choices) for _ in range(50)])
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script, earlier], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed, earlier in (("1", "^$"), ("2", "^(d+|[a-c]c|ab)$"))
    }
    assert len(outputs) == 1
