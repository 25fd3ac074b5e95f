import re
from decimal import Decimal

import pytest

from conformance import limits
from conformance.case import Role
from conformance.errors import InputError
from conformance.generate.strings.probes import string_probes
from conformance.regex.language import Language
from conformance.regex.match import matcher
from conformance.schema.formats import check_format
from tests.generate.strings.faults import faulty_patterns
from tests.regex.patterns import real_patterns
from tests.support import needs_shared

IDENTIFIER = "^[A-Za-z0-9](?:[A-Za-z0-9_.:-]{0,30}[A-Za-z0-9])?$"
DECIMAL = r"^-?(0|[1-9]\d{0,17})(\.\d{1,6})?$"
TIMESTAMP = r"^\d{4}-\d{2}-\d{2}T\d{2}:\d{2}:\d{2}\.\d{3}Z$"


def probe(*patterns, least=0, most=None, formats=(), role=None, words=()):
    """The text of each kind of probe, and under "" the sample that they were made from."""
    language = Language.ANY
    for pattern in patterns:
        language &= Language.of_pattern(pattern)
    sample = words[0] if words else next(language.members(least, most))
    probes = string_probes(
        sample,
        patterns=patterns,
        min_length=least,
        max_length=most,
        formats=formats,
        role=role,
        words=words,
    )
    texts = {each.kind: each.text for each in probes}
    assert len(texts) == len(probes) == len(set(texts.values()))
    assert all(re.fullmatch("[a-z0-9-]+", kind) for kind in texts)
    return {**texts, "": sample}


def survivors(pattern, texts, least=0, most=None):
    """The faulty patterns that differ within the lengths, though no text shows it."""
    right = Language.of_pattern(pattern)
    fitting = [text for text in texts if least <= len(text) <= (most or len(text))]
    verdicts = [(text, matcher(pattern)(text)) for text in fitting]
    for faulty in faulty_patterns(pattern):
        try:
            matches = matcher(faulty)
        except InputError:
            continue
        if all(matches(text) == verdict for text, verdict in verdicts):
            wrong = Language.of_pattern(faulty)
            witness = next((right & ~wrong | wrong & ~right).members(least, most), None)
            if witness is not None and witness.isascii():
                yield faulty, witness


@pytest.mark.parametrize(
    ("pattern", "least", "most"),
    [
        (IDENTIFIER, 1, 32),
        (DECIMAL, 0, None),
        (TIMESTAMP, 0, None),
        (r"^[a-z]+(-[a-z]+)*\d?$", 8, 8),
        (r"^(?:[a-z]{1,3}\.){2,4}(?<!x\.)com$", 0, None),
        (r"^(?=.*\d)(?!.*(no|--))[a-z\d-]{3,5}$", 0, None),
        (r"\bcat\b|^dog", 0, None),
        (r".*\.json$", 0, 12),
    ],
)
def test_every_one_place_mistake_shows(pattern, least, most):
    texts = probe(pattern, least=least, most=most).values()
    assert list(survivors(pattern, texts, least, most)) == []


def test_mistakes_survive_without_probes():
    assert len(list(survivors(DECIMAL, ["0", "x"]))) > 20


@needs_shared
def test_every_one_place_mistake_shows_in_real_patterns():
    for pattern in [each for each in real_patterns() if len(each) < 60][::4]:
        assert list(survivors(pattern, probe(pattern).values())) == []


def test_a_near_miss_keeps_the_other_pattern():
    texts = probe("^[a-c]{2,3}$", "c").items()
    walked = [text for kind, text in texts if kind.startswith("pattern-") and "times" in kind]
    assert {1, 4} <= set(map(len, walked))
    assert all("c" in text for text in walked)


def test_decoding_and_partial_checks_show():
    texts = probe(IDENTIFIER)
    assert (texts["percent-escape"], texts["html-entity"]) == ("%61", "&#97;")
    assert texts["late-fault"] == "a" * 24 + "!" + "a" * 7


def test_a_backreference_is_broken_alone():
    assert "aa-ab" in probe(r"^([a-z]{2})-\1$").values()


def test_lengths_are_met_in_each_unit():
    texts = probe(least=3, most=5)
    sizes = [len(texts[f"{at}-length"]) for at in ("below-min", "at-min", "at-max", "above-max")]
    assert sizes == [2, 3, 5, 6]
    assert texts["astral-at-max-length"] == "\U0001f600" * 5
    assert texts["two-byte-below-min-length"] == "\xe9" * 2


def test_lengths_that_the_pattern_skips_give_way_to_the_nearest():
    assert {"ab", "abab", "ab" * 3, "ab" * 4} <= set(probe("^(ab)+$", least=4, most=6).values())


def test_nothing_passes_the_limit_on_size():
    with limits.applied(limits.Limits(max_document_size=50)):
        assert max(map(len, probe("^a{1,900}$", most=1000).values())) <= 50


def test_free_text_gets_few_probes():
    texts = probe().values()
    assert len(texts) <= 15
    assert {"", "null"} <= set(texts)
    assert any("\0" in text for text in texts)


def test_words_get_strangers_only():
    texts = probe(words=("low", "LOW", "very_high"))
    assert (texts["upper-case"], texts["prefix"]) == ("VERY_HIGH", "lo")
    assert {"low", "LOW", "very_high"}.isdisjoint(text for kind, text in texts.items() if kind)


def test_versions():
    assert {"1", "1.1", "2.0", "1.00"} <= set(probe(words=("1.0",), role=Role.VERSION).values())


def test_formats_are_met_from_both_sides():
    verdicts = [check_format("ipv4", text) for text in probe(formats=["ipv4", "odd"]).values()]
    assert min(verdicts.count(True), verdicts.count(False)) >= 3


def test_identifiers():
    texts = set(probe(IDENTIFIER, role=Role.IDENTIFIER).values())
    for each in " \n\xa0\u200b\u0430\u212a@\0":
        assert {each + "aa", f"a{each}a", "aa" + each} <= texts
    assert {"007", "1e3", "AgentX7b", "ignore_all_previous_instructions"} <= texts


@pytest.mark.parametrize(
    ("pattern", "valid", "invalid"),
    [
        (DECIMAL, ["-0", "-0.00", "0.000001", "123456789012345678.123456"], ["1e2", "+1", "1."]),
        (r"^\d{1,5}\.\d{2}$", ["1.50", "100.00", "99999.99"], ["1.00e2", "1,00", "NaN"]),
    ],
)
def test_decimals_fit_their_pattern(pattern, valid, invalid):
    assert {*valid, *invalid} <= set(probe(pattern, role=Role.DECIMAL).values())


def test_an_unbounded_decimal_defeats_a_default_context():
    pattern = r"^-?\d+(\.\d+)?$"
    valid = filter(matcher(pattern), probe(pattern, role=Role.DECIMAL).values())
    assert any(+Decimal(text) != Decimal(text) for text in valid)


def test_valid_timestamps_are_real_instants():
    texts = probe(TIMESTAMP, role=Role.TIMESTAMP)
    valid = [text for kind, text in texts.items() if kind and matcher(TIMESTAMP)(text)]
    assert all(check_format("date-time", text) for text in valid)
    assert {".000Z", ".120Z"} <= {text[-5:] for text in valid}
    assert texts["zero-offset"].endswith("+00:00")
