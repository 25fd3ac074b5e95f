import json
import random
from contextlib import suppress
from decimal import Decimal

import pytest
import yaml

from conformance import limits
from conformance.document.files import read_data, read_document
from conformance.document.values import map_numbers, same
from conformance.document.write import write
from conformance.document.yaml import parse_yaml
from conformance.errors import InputError, LimitError
from tests.document.samples import mutated, random_value

TEXT = '{\n "enum": ["é // x,]", 0.1]\n}\n'
VALUE = {"enum": ["é // x,]", Decimal("0.1")]}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="a.json"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(saved, encoding, mark, newline):
    path = saved((mark + TEXT.replace("\n", newline)).encode(encoding))
    assert read_data(path) == read_document(path) == VALUE


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '// "a\n{"enum": [/* , */ "é // x,]", 0.1, /**/],} // end'),
        ("ü b.JSON", TEXT),
        ("a.txt", TEXT),
        ("a.yaml", TEXT.replace(" ", "\t", 1)),
        ("a.YML", "{enum: ['é // x,]', 0.1]}"),
        ("a.txt", "---\r\nenum:\r\n- é // x,]\r\n- .1\r\n---\r\n"),
        ("a.json", '{"enum": ["é // x,]", 0.1], "enum": ["é // x,]", 0.10]}'),
    ],
)
def test_forms_of_one_file(saved, name, content):
    assert read_data(saved(content, name)) == VALUE


def test_yaml_is_read_as_1_2():
    text = """
    base: &base {a: no, b: on, c: 2024-01-02, d: 1:30}
    more: {a: 1, <<: *base}
    200: [0.10, 1e3, 0x1F, 0o17, ~, True, '1', !!str 2, 1_000, "\\ud83d\\ude00"]
    1.10:
    """
    base = {"a": "no", "b": "on", "c": "2024-01-02", "d": "1:30"}
    value = parse_yaml(text)
    assert write(value.pop("200")) == '[0.10,1E+3,31,15,null,true,"1","2","1_000","😀"]'
    assert value == {"base": base, "more": base | {"a": 1}, "1.10": None}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", b'{\n"caf\xe9": 1}', "not UTF-8: byte 0xE9 at line 2, column 5"),
        ("a.json", "", "the text is empty"),
        ("a.json", "type: string", "not JSON: expected a value at line 1, column 1"),
        ("a.json", '/* x */\n{"a" 1}', "expected a colon at line 2, column 6"),
        ("a.json", "[,]", "not JSON"),
        ("a.json", "{} /* open", "a comment at line 1, column 4"),
        (
            "a.json",
            '[0,{"a":1,\n "a":2},{"a":3}]',
            'key "/1/a" with another value at line 2, column 2',
        ),
        ("a.yaml", "a: 1\na: 2", 'key "a" with another value at line 2, column 1'),
        ("a.yaml", "a: [1\nb: 2", "not YAML: .* at line 2"),
        ("a.yaml", "a: 1\n---\nb: 2", "a second starts at line 2"),
        ("a.yaml", "a: &a [*a]", "does not follow a finished anchor"),
        ("a.yaml", "a: !!python/name:os.getcwd", "nothing for the tag"),
        ("a.yaml", "a: .inf", "no JSON number at line 1, column 4"),
        ("a.yaml", "a: 0755", "octal in YAML 1.1"),
        ("a.yaml", "%YAML 1.1\n---\na: no", "a boolean in YAML 1.1"),
        ("a.yaml", "[1]: 2", "not a string"),
        ("a.yaml", "a: \x01", "a control character at line 1, column 4"),
        ("a.yaml", "# nothing", "the file is empty"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(saved, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_data(saved(content, name))


def test_a_document_may_not_have_comments(saved):
    with pytest.raises(InputError, match="a comment"):
        read_document(saved("1 // one"))


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "absent", tmp_path):
        with pytest.raises(InputError, match="cannot read"):
            read_data(path)


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("- &a0 x\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "yaml-nodes"),
        ("- &a0 x\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(300)), "depth"),
        ("- " * 5000, "depth"),
        ("a: 1e999999999", "number-digits"),
    ],
    ids=range(4),
)
def test_yaml_limits(saved, text, flag):
    with pytest.raises(LimitError, match=f"--max-{flag}"):
        read_data(saved(text, "a.yaml"))


def test_the_size_limit(saved):
    with limits.applied(limits.Limits(max_file_bytes=3)):
        assert read_data(saved("123")) == 123
        with pytest.raises(LimitError, match="--max-file-bytes"):
            read_data(saved("1234"))


def test_yaml_agrees_with_an_independent_writer_and_damage_is_an_input_error():
    rng = random.Random(3)
    for _ in range(400):
        value = random_value(rng)
        plain = map_numbers(value, lambda n: n if type(n) is int else float(n))
        flow = rng.random() < 0.5
        text = yaml.safe_dump([plain, plain], default_flow_style=flow, allow_unicode=flow)
        assert same(parse_yaml(text), [value, value]), text
        with suppress(InputError):
            write(parse_yaml(mutated(rng, text, "&*!|>%?:-[]{}'\"\\#\n\t ")))


def test_comments_and_commas_change_no_value(saved):
    rng = random.Random(4)
    for _ in range(200):
        value = map_numbers(random_value(rng), int)
        lines = json.dumps(value, indent=1).split("\n")
        for index, line in enumerate(lines[:-1]):
            comma = "" if line[-1] in ",[{" else ","
            lines[index] += comma + rng.choice(["", ' // "]', "/* ,\n} */"])
        assert same(read_data(saved("\n".join(lines))), value)
