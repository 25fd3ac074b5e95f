"""Parameters, forms and multipart bodies as they go on the wire."""

from decimal import Decimal
from email import message_from_bytes

import pytest

from conformance.openapi import encoding
from conformance.openapi.operation import Content, Parameter

COLOURS, RGB = ["blue", "black"], {"R": 100, "G": 200}


def parameter(location, style, explode, **more):
    return Parameter("color", location, style=style, explode=explode, steps=("p",), **more)


@pytest.mark.parametrize(
    ("location", "style", "explode", "spellings"),
    [
        ("path", "simple", False, ["blue", "blue,black", "R,100,G,200"]),
        ("path", "simple", True, ["blue", "blue,black", "R=100,G=200"]),
        ("path", "label", False, [".blue", ".blue,black", ".R,100,G,200"]),
        ("path", "label", True, [".blue", ".blue.black", ".R=100.G=200"]),
        ("path", "matrix", False, [";color=blue", ";color=blue,black", ";color=R,100,G,200"]),
        ("path", "matrix", True, [";color=blue", ";color=blue;color=black", ";R=100;G=200"]),
        ("query", "form", False, ["color=blue", "color=blue,black", "color=R,100,G,200"]),
        ("query", "form", True, ["color=blue", "color=blue&color=black", "R=100&G=200"]),
        ("query", "spaceDelimited", False, [None, "color=blue%20black", "color=R%20100%20G%20200"]),
        ("query", "pipeDelimited", False, [None, "color=blue%7Cblack", "color=R%7C100%7CG%7C200"]),
        ("query", "deepObject", True, [None, None, "color%5BR%5D=100&color%5BG%5D=200"]),
        ("header", "simple", False, ["blue", "blue,black", "R,100,G,200"]),
        ("header", "simple", True, ["blue", "blue,black", "R=100,G=200"]),
        ("cookie", "form", False, ["color=blue", "color=blue,black", "color=R,100,G,200"]),
        ("cookie", "cookie", True, ["color=blue", "color=blue; color=black", "R=100; G=200"]),
    ],
)
def test_each_style(location, style, explode, spellings):
    write = getattr(encoding, f"{location}_of")
    for value, spelling in zip(("blue", COLOURS, RGB), spellings, strict=True):
        assert spelling in (None, write(parameter(location, style, explode), value))


def test_a_value_cannot_leave_its_place():
    assert encoding.query_of(parameter("query", "form", False), ["a,b", "&=#"]) == (
        "color=a%2Cb,%26%3D%23"
    )
    assert encoding.path_of(parameter("path", "simple", False), "../a?b") == "..%2Fa%3Fb"
    assert encoding.cookie_of(parameter("cookie", "form", True), "a; b\n") == "color=a%3B%20b%0A"
    for text in ("a\r\nb: c", " a", "\ud800"):
        with pytest.raises(encoding.UnsendableError):
            encoding.header_of(parameter("header", "simple", False), text)


def test_a_parameter_with_content_is_one_document():
    described = parameter("query", "form", True, media_type="application/json")
    assert encoding.query_of(described, [1, "a"]) == "color=%5B1%2C%22a%22%5D"


def test_a_form_and_a_multipart_body():
    content = Content("", fields={"tags": Parameter("tags", "query", explode=False)})
    document = {"tags": ["a", "b"], "n": [1, 2], "to": {"zip": "01"}, "scan": "data"}
    assert encoding.form_of(content, document) == (
        "tags=a,b&n=1&n=2&to=%7B%22zip%22%3A%2201%22%7D&scan=data"
    )
    body, media_type = encoding.multipart_of(content, document, {"scan": "*/*"})
    parts = message_from_bytes(f"Content-Type: {media_type}\r\n\r\n".encode() + body).get_payload()
    assert [(each.get_payload(), each["Content-Type"], each.get_filename()) for each in parts] == [
        ("a,b", None, None),
        ("1", None, None),
        ("2", None, None),
        ('{"zip":"01"}', "application/json", None),
        ("data", "application/octet-stream", "file"),
    ]


@pytest.mark.parametrize("value", ["", None, [], {}, ["a,b"], [[1]], Decimal("1.0"), "a\0"])
def test_a_valid_value_that_servers_read_differently(value):
    assert not encoding.arrives_intact(parameter("query", "form", False), value)


@pytest.mark.parametrize("value", ["a b&c", 0, False, ["a", 1], {"a": 1}, Decimal("0.5")])
def test_one_that_they_all_read_alike(value):
    assert encoding.arrives_intact(parameter("query", "form", False), value)
