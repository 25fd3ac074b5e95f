import json

import pytest

from conformance.choices import SeededChoices
from conformance.generate.strings.texts import FORMS
from conformance.regex.language import Language
from conformance.schema.formats import check_format, format_language
from tests.support import SHARED, needs_shared


@pytest.mark.parametrize("name", FORMS)
def test_a_format_takes_its_language_and_its_forms(name):
    good, broken = FORMS[name]
    sample, choices = format_language(name).sampler(0, 40), SeededChoices(name)
    for text in (*good, *(sample(choices) for _ in range(60))):
        assert check_format(name, text) is True, text
    for text in (*broken, "\ud800"):
        assert check_format(name, text) is False, text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("date-time", "2016-12-31T23:59:60Z"),
        ("date-time", "2024-01-15t10:20:30z"),
        ("date", "0000-01-01"),
        ("email", '"a b"@example.com'),
        ("email", "a@localhost"),
        ("email", "a" * 65 + "@example.com"),
        ("hostname", "1.2.3.4"),
        ("uri", "a:"),
        ("uri", "http:a"),
        ("uri", "http://example.com:99999"),
        ("regex", r"\p{L}"),
    ],
)
def test_what_checkers_disagree_on_is_not_well_formed(name, text):
    assert check_format(name, text) is False


def test_an_unknown_format_has_no_answer():
    assert check_format("colour", "red") is None
    assert format_language("colour") is None


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("uri", r"^https://github\.com/[\w-]+/[\w.-]+\.git$"),
        ("uri", "^urn:x:"),
        ("email", r"@corp\.example\.com$"),
        ("hostname", r"^\w+\.s3\.eu-west-1\.amazonaws\.com$"),
        ("idn-hostname", "\xfc"),
        ("date-time", r"\.\d{6}\+02:00$"),
    ],
)
def test_a_format_meets_real_patterns(name, pattern):
    assert check_format(
        name, next((format_language(name) & Language.of_pattern(pattern)).members())
    )


@needs_shared
def test_nothing_that_the_official_suite_refuses_is_well_formed():
    refused = [
        (group["schema"]["format"], case["data"])
        for path in sorted(SHARED.glob("json-schema-test-suite/tests/*/optional/format/*.json"))
        for group in json.loads(path.read_text(encoding="utf-8"))
        for case in group["tests"]
        if not case["valid"] and "format" in group["schema"]
    ]
    assert len(refused) > 500
    assert [case for case in refused if check_format(*case)] == []
