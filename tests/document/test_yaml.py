"""What YAML 1.2 allows and 1.1 scanners do not."""

import pytest

from conformance.document.yaml import parse_yaml
from conformance.errors import InputError


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a:\t1\t# note\nb\t: 2\t\n", {"a": 1, "b": 2}),
        ("a: x\ty \t z\t\n", {"a": "x\ty \t z"}),
        ("-\ta\n- \tb\n", ["a", "b"]),
        ("a: 1\n\t\n \t# note\nb: 2", {"a": 1, "b": 2}),
        ("a:\t\n  b: x\n   \ty\n", {"a": {"b": "x y"}}),
        ("a:\n \tb\n", {"a": "b"}),
        ("a: [x\ty,\tz\t,\n\t\tw]", {"a": ["x\ty", "z", "w"]}),
        ("a: |\t# note\n  x\ty\n  \tz\n", {"a": "x\ty\n\tz\n"}),
        ("%YAML\t1.2\n---\t\na: &x\t!!str\t1\nb: *x\t", {"a": "1", "b": "1"}),
        ("a: 'x\ty'\nb: \"x\\\ty\"", {"a": "x\ty", "b": "x\ty"}),
        ("a: x\x85y\nb\u2028: 'x\x85 y'\n# c\x85d: 1", {"a": "x\x85y", "b\u2028": "x\x85 y"}),
        ("a: |\n  x\u2029y\x85\n", {"a": "x\u2029y\x85\n"}),
        ('a: "\x7f\x85\\N\\U000F0000\U000f0001"', {"a": "\x7f\x85\x85\U000f0000\U000f0001"}),
    ],
)
def test_tabs_separate_and_only_two_characters_break_lines(text, value):
    assert parse_yaml(text) == value


@pytest.mark.parametrize(
    "text", ["a:\n\tb: 1", "a:\n  \t- b", "a:\r\n b: 1\r\n\tc: 2", "a:\n\t? b"]
)
def test_a_tab_does_not_indent(text):
    with pytest.raises(InputError, match=r"a tab in the indentation at line [23]"):
        parse_yaml(text)
