import pytest

from conformance.document.canonical import PROFILES, canonical, fits_binary64
from conformance.document.files import read_document
from conformance.document.parse import parse
from conformance.errors import InputError
from tests.support import SHARED, conformance, needs_shared


@needs_shared
def test_the_published_rfc8785_cases():
    inputs = sorted((SHARED / "jcs/input").iterdir())
    assert inputs
    for path in inputs:
        expected = (SHARED / "jcs/output" / path.name).read_bytes()
        assert canonical(read_document(path), "rfc8785") == expected


@pytest.mark.parametrize(
    ("text", "by_canonicaljson", "by_rfc8785"),
    [
        ("[1e2, 100.0, -0, -0.0]", "[100,100,0,0]", "[100,100,0,0]"),
        ("[1e21, 1e-5]", "[1000000000000000000000,1e-05]", "[1e+21,0.00001]"),
        ("9007199254740993", "9007199254740993", "9007199254740992"),
        ('{"😀":1,"\uffff":2}', '{"\uffff":2,"😀":1}', '{"😀":1,"\uffff":2}'),
    ],
)
def test_the_profiles(text, by_canonicaljson, by_rfc8785):
    assert canonical(parse(text), "canonicaljson").decode() == by_canonicaljson
    assert canonical(parse(text), "rfc8785").decode() == by_rfc8785


@pytest.mark.parametrize("profile", PROFILES)
def test_a_lone_surrogate_has_no_canonical_form(profile):
    for value in (["\ud800"], {"\ud800": 1}):
        with pytest.raises(InputError, match="lone surrogate"):
            canonical(value, profile)


def test_what_fits_binary64():
    assert all(map(fits_binary64, parse("[0.1, 9007199254740992, 1e308, 5e-324, 1.000]")))
    assert not any(
        map(fits_binary64, parse("[9007199254740993, 1e309, 1e-400, 0.10000000000000001]"))
    )


def test_the_command_prints_bytes_and_warns_of_rounding():
    done = conformance(
        "canonical", "-", "--profile", "rfc8785", input='{"é":9007199254740993, "a":1.0}'
    )
    assert (done.returncode, done.stdout) == (0, '{"a":1,"é":9007199254740992}')
    assert 'rounds the number at "/é"' in done.stderr


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ('{"a":1,"a":2}', [], "duplicate key"),
        ("1e400", ["--profile", "rfc8785"], "too large for binary64"),
        ("[[1]]", ["--max-depth", "1"], "--max-depth"),
    ],
)
def test_the_command_refuses_bad_input(text, flags, cause):
    done = conformance("canonical", "-", *flags, input=text)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
