import random
import shlex
import shutil
import subprocess

import pytest

from conformance.reports.excerpt import described, excerpt, laid_out
from conformance.reports.shell import command_line
from conformance.reports.text import inert, shortened, spelt_out


@pytest.mark.parametrize("character", "\0\t\n\r\x1b\x7f\x9b\xa0\xad\u200b\u202e\u2028\u3164\ud800")
def test_an_invisible_character_is_spelt_out(character):
    assert inert(f"a{character}b") == f"a<U+{ord(character):04X}>b"


@pytest.mark.parametrize("text", ["café 東京", "http://[::1]:80/", "std::fmt::Error", "a#/b"])
def test_ordinary_text_is_left_alone(text):
    assert inert(text) == text


@pytest.mark.parametrize("command", ["::error::", "::stop-commands::", "##[error]", "##vso[task"])
def test_a_command_to_a_ci_runner_is_broken_up(command):
    for text in (command, f"  {command}", f"x\n{command}"):
        assert command not in inert(text)


def test_a_look_alike_is_told_from_a_latin_letter():
    assert spelt_out("\u0430a") == "<U+0430>a"


def test_a_long_text_keeps_both_ends():
    assert shortened("a" * 500 + "z" * 500, 8) == "aaaa[... 994 more characters ...]zz"


WORDS = ["", "a b", "it's", "$(id) `id` *", "-\x1b[0m%s\\n'", "a\nb", "\u202eé", "::error::x"]


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_shell_gets_the_same_words_back(shell):
    if not shutil.which(shell):
        pytest.skip(f"no {shell}")
    words = WORDS + ["final\n\n"] * (shell == "bash")
    line = command_line(["printf", "%s\\0", *words])
    assert inert(line) == line
    output = subprocess.run([shell, "-c", line], capture_output=True, encoding="utf-8").stdout
    assert output.split("\0")[:-1] == words


def test_a_plain_command_is_quoted_plainly():
    words = ["conformance", "run", "--target", "cmd:node adapter.js"]
    assert command_line(words) == shlex.join(words)


@pytest.mark.parametrize(
    ("text", "pointer", "place"),
    [
        ('{"a":1,"b":[true,{"a":"x,]}"}]}', "/b/1/a", '"a":"x,]}"'),
        ('{"a":[[1,2],[3, 4 ]]}', "/a/1/1", "4"),
        ('{"a":{"b":1},"c":2}', "/a", '"a":{"b":1}'),
        ('{"a":{"b":1},"c":2}', "/a/absent", '"a":{"b":1}'),
        ('{"\\u0061/~":NaN}', "/a~1~0", '"\\u0061/~":NaN'),
        ('{"a":1,"a":2}', "/a", '"a":2'),
        ('\ufeff{"":0}', "/", '"":0'),
        ('{"a":1}', "", ""),
        ('{"a":"cut', "/a", ""),
        ("]}," + "[" * 20, "/0", ""),
    ],
)
def test_the_place_is_found_in_raw_text(text, pointer, place):
    parts = excerpt(text, pointer, 100)
    assert parts.place == place
    assert "".join(parts) == text


def test_the_place_stays_in_view_in_a_long_document():
    padding = "x" * 10_000
    parts = excerpt(f'["{padding}",7,"{padding}"]', "/1", 100)
    assert parts.place == "7"
    assert len("".join(parts)) < 300


def test_only_compact_text_is_laid_out():
    assert laid_out('{"a":[],"b":[1.0]}') == '{\n  "a": [],\n  "b": [\n    1.0\n  ]\n}'
    for text in ('{"a" :1}', '{"a":1,}', "[" * 100, "nul l", '{"a":1}{"a":1}'):
        assert laid_out(text).replace("\n", "").replace(" ", "") == text.replace(" ", "")
    assert laid_out('{"a" :1}') == '{"a" :1}'


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("[" * 9_000 + "]" * 9_000, "<arrays nested 9,000 deep>"),
        ("[" * 9_000, "<arrays nested 9,000 deep, never closed>"),
        ('{"a":' * 99 + "{}" + "}" * 99, "<objects nested 99 deep>"),
        ('[{"a":' * 50 + "1" + "}]" * 50, "<arrays and objects nested 100 deep>"),
        ('{"id":' + "[" * 40 + "]" * 40 + ',"n":1}', '{"id":<arrays nested 40 deep>,"n":1}'),
        ("-1" + "0" * 400, "<a number of 401 digits>"),
        ("[" + "0," * 999 + "0]", "<an array of 1,000 items>"),
        ('"' + "[" * 50 + '"', '"' + "[" * 50 + '"'),
        ("[[[1]]]", "[[[1]]]"),
    ],
    ids=range(9),
)
def test_a_huge_value_is_described(value, shown):
    assert described(value, 160) == shown


def test_a_long_string_keeps_its_ends_and_gives_its_length():
    shown = described('"' + "\\ud83d\\ude00" + "a" * 998 + '\\n"', 160)
    assert shown.startswith('"\\ud83d\\ude00a') and shown.endswith('a\\n"')
    assert "<a string of 1,000 characters in all>" in shown


def test_the_place_of_a_described_value_is_still_marked():
    text = '{"a":1,"b":' + "[" * 30_000 + "]" * 30_000 + "}"
    assert excerpt(text, "/b", 400, indent=True).place == '"b": <arrays nested 30,000 deep>'


@pytest.mark.parametrize("seed", range(3))
def test_any_text_is_excerpted_within_its_limit_and_a_short_one_is_kept_whole(seed):
    chance = random.Random(seed)
    pieces = ["[", "]", "{", "}", '"', "\\", ",", ":", '{"a":', '"a"', "1", "\\u00e9", "<b>", " "]
    for _ in range(100):
        runs = (chance.choice(pieces) * chance.choice([1, 1, 2, 40, 300]) for _ in range(6))
        text, pointer = "".join(runs), chance.choice(["", "/a", "/0", "/a/0"])
        assert all(len(part) <= 140 for part in excerpt(text, pointer, 100))
        assert "".join(excerpt(text[:25], pointer, 100)) == text[:25]
