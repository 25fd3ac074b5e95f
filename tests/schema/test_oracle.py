import pytest
from msgspec.structs import astuple

from conformance import limits
from conformance.document.parse import parse
from conformance.schema.load import schema_from
from conformance.schema.oracle import Oracle
from conformance.schema.verdict import Expect

DRAFT_4 = '"$schema":"http://json-schema.org/draft-04/schema#"'
DRAFT_7 = '"$schema":"http://json-schema.org/draft-07/schema#"'
INT64 = '{"minimum":-9223372036854775808,"maximum":9223372036854775807}'
ADDRESS = '{"oneOf":[{"format":"ipv4"},{"format":"ipv6"}]}'


def oracle_of(schema):
    return Oracle(schema_from(parse(schema)))


# The answer is "accept", "reject", or the latitude of an `either`.
LABELS = [
    ('{"pattern":"^a$"}', '"a\\n"', "reject"),
    ('{"pattern":"^.$"}', '"\\u2028"', "reject"),
    ('{"pattern":"^(?=.)\\\\d$"}', '"٣"', "reject"),
    ('{"pattern":"^(?<x>.)\\\\k<x>[^]$"}', '"aa\\n"', "accept"),
    (
        '{"patternProperties":{"^(?!b)\\\\d$":true},"additionalProperties":false}',
        '{"٣":1}',
        "reject",
    ),
    ('{"patternProperties":{"^a$":true},"unevaluatedProperties":false}', '{"a\\n":1}', "reject"),
    (
        '{"patternProperties":{"^\\\\p{Lu}":true},"unevaluatedProperties":false}',
        '{"É":1}',
        "accept",
    ),
    ('{"multipleOf":0.01}', "0.07", "accept"),
    ('{"multipleOf":0.01}', "0.075", "reject"),
    ('{"uniqueItems":true}', "[[1],[true],[1.0]]", "reject"),
    ("{}", "NaN", "reject"),
    ("{}", "\ufeff{", "reject"),
    ('{"type":"null"}', "\ufeff1", "bom"),
    ('{"type":"null"}', '{"a":1,"a":1}', "duplicate-key"),
    ('{"pattern":"^.$"}', '"\\ud800"', "lone-surrogate"),
    ('{"maxProperties":0}', '{"\\udfff":1}', "lone-surrogate"),
    ('{"maxLength":1}', '"\\ud83d\\ude00"', "accept"),
    ('{"format":"date"}', '"2024-02-29"', "accept"),
    ('{"format":"date"}', '"2023-02-29"', "format"),
    ('{"format":"date","maxLength":3}', '"2023-02-29"', "reject"),
    ('{"format":"made-up"}', '"a"', "accept"),
    ('{"anyOf":[{"format":"date"},{"type":"string"}]}', '"a"', "accept"),
    ('{"not":{"format":"date"}}', '"a"', "format"),
    ('{"not":{"format":"date"}}', '"2024-02-29"', "reject"),
    (ADDRESS, '"1.1.1.1"', "format"),
    ('{"if":{"format":"date"},"then":false}', '"a"', "format"),
    ('{"if":{"format":"date"},"then":{"minLength":1}}', '"a"', "accept"),
    ('{"contains":{"format":"date"}}', '["a","2024-02-29"]', "accept"),
    ('{"contains":{"format":"date"},"maxContains":1}', '["a","2024-02-29"]', "format"),
    ('{"propertyNames":{"format":"date"}}', '{"a":1}', "format"),
    ('{"anyOf":[{"items":{"format":"date"}},true],"unevaluatedItems":false}', '["a"]', "format"),
    ('{"format":"int32"}', "2147483647", "accept"),
    ('{"format":"int32"}', "2147483648", "format"),
    (f'{{{DRAFT_7},"contentEncoding":"base64"}}', '"a"', "format"),
    ('{"contentEncoding":"base64"}', '"a"', "format"),
    ('{"maximum":1.0}', "1.0000000000000000000001", "binary64"),
    ('{"multipleOf":1}', "4503599627370497.5", "binary64"),
    ('{"maximum":1}', "1.1000000000000000000001", "reject"),
    ('{"maximum":2}', "1.1000000000000000000001", "long-fraction"),
    ('{"const":1.1000000000000000000001}', "1.1000000000000000000001", "accept"),
    ('{"exclusiveMaximum":0.10000000000000000001}', "0.1", "binary64"),
    ('{"exclusiveMinimum":0}', "1e-400", "binary64"),
    ('{"uniqueItems":true}', "[0.1,0.10000000000000000001]", "binary64"),
    ('{"maximum":1e500}', "1e400", "binary64"),
    ('{"maximum":5}', "1e400", "reject"),
    ("{}", "-9007199254740991", "accept"),
    ("{}", "[-9007199254740992]", "big-integer"),
    ('{"minimum":0}', "1e20", "accept"),
    ('{"minimum":0}', "100000000000000000000", "big-integer"),
    ('{"type":"integer"}', "1e20", "big-integer"),
    ('{"multipleOf":5}', "1e20", "big-integer"),
    ('{"maximum":5}', "100000000000000000000", "reject"),
    ('{"maximum":5}', "9007199254740993", "reject"),
    (INT64, "9223372036854775807", "accept"),
    (INT64, "9223372036854775808", "binary64"),
    (INT64, "19223372036854775808", "reject"),
    (f'{{"properties":{{"a":{INT64}}}}}', '{"a":1,"b":9007199254740993}', "big-integer"),
    ('{"const":[9007199254740993]}', "[9007199254740993]", "accept"),
    (f'{{{DRAFT_4},"type":"integer"}}', "1.0", "draft4-integer"),
    (f'{{{DRAFT_4},"type":"integer"}}', "1e0", "draft4-integer"),
    (f'{{{DRAFT_4},"not":{{"type":"integer"}}}}', "1.0", "draft4-integer"),
    (f'{{{DRAFT_4},"type":"integer","minimum":2}}', "1.0", "reject"),
    (f'{{{DRAFT_4},"type":["integer","number"]}}', "1.0", "accept"),
    ('{"type":"integer"}', "1.0", "accept"),
    ("{}", "[" * 30 + "]" * 30, "accept"),
    ("{}", "[" * 31 + "]" * 31, "depth"),
    ('{"type":"null"}', "[" * 31 + "]" * 31, "reject"),
    ("{}", '"' + "é" * 49_999 + '"', "accept"),
    ("{}", '"' + "é" * 50_000 + '"', "size"),
    ('{"maxLength":9}', '"' + "é" * 50_000 + '"', "reject"),
    ("{}", "0." + "3" * 500, "size"),
]


@pytest.mark.parametrize(("schema", "text", "answer"), LABELS, ids=lambda text: ascii(text[:50]))
def test_labels(schema, text, answer):
    oracle = oracle_of(schema)
    label = oracle.label(text)
    if answer in ("accept", "reject"):
        assert label[:2] == (answer, ())
        wrong = Expect.REJECT if answer == "accept" else Expect.ACCEPT
        assert oracle.confirms(text, label.expect)
        assert not oracle.confirms(text, wrong)
    else:
        assert label[:2] == (Expect.EITHER, (answer,))
    if label.value is not None and answer not in ("bom", "duplicate-key"):
        assert oracle.label_value(label.value) == label


def test_a_text_past_a_limit_is_not_judged():
    oracle = oracle_of("{}")
    assert oracle.label("[" * 9999 + "]" * 9999) == (Expect.EITHER, ("depth",), None, False)
    assert oracle.label("1e999999999") == (Expect.EITHER, ("size",), None, False)


def test_violations_say_where_and_why():
    oracle = oracle_of(
        '{"properties":{"a/b":{"items":{"$ref":"#/$defs/n"}}},"required":["c"],'
        '"additionalProperties":false,"$defs":{"n":{"maximum":1}}}'
    )
    assert [astuple(found) for found in oracle.violations({"a/b": [1, 2], "{}": 0})] == [
        ("", "required", "#", 'the required member "c" is missing'),
        ("/a~1b/1", "maximum", "#/$defs/n", "2 is greater than 1"),
        ("/{}", "additionalProperties", "#", 'the member "{}" is not allowed'),
    ]


def test_only_the_branches_that_hold_are_applied():
    oracle = oracle_of('{"items":{"anyOf":[{"type":"null"},{"type":"number"}],"not":{"const":5}}}')
    assert [(steps, node.location) for steps, node in oracle.applied([1])] == [
        ((), "#"),
        ((0,), "#/items"),
        ((0,), "#/items/anyOf/1"),
    ]


def test_alternatives_that_all_recurse_do_not_multiply_the_work():
    oracle = oracle_of('{"allOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}],"maxItems":1}')
    text = "[" * 200 + "]" * 200
    assert oracle.label(text).latitude == ("depth",)
    assert oracle.confirms(text, Expect.ACCEPT)


@pytest.mark.parametrize(("core", "valid"), [("", True), ("1,2", False)])
def test_the_second_opinion_goes_deeper_than_the_stack(core, valid):
    oracle = oracle_of('{"allOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}],"maxItems":1}')
    text = "[" * 900 + core + "]" * 900
    with limits.applied(limits.Limits(max_depth=900)):
        assert oracle.confirms(text, Expect.ACCEPT) is valid
        assert oracle.confirms(text, Expect.REJECT) is not valid
