"""What the CloudEvents specification says and its schema does not."""

import re

from conformance import broken, either, rule

PAYLOADS = ("data", "data_base64")
JSON_TYPES = ("application/json", None)


@rule("A producer uses the value 1.0 when it refers to this version of the specification.")
def this_version(event):
    if event["specversion"] != "1.0":
        yield broken(("specversion",), "this is another version")


@rule("An attribute's name is of lower-case ASCII letters and digits, and should have at most 20.")
def attribute_names(event):
    for name in event:
        if name not in PAYLOADS and not re.fullmatch("[a-z0-9]+", name):
            yield broken((name,), "this name has other characters")
        elif len(name) > 20 or name[0].isdigit():
            yield either((name,), "a library may hold a name to what it should be")


@rule("An attribute is a boolean, an integer of 32 bits, or a string without control characters.")
def attribute_types(event):
    for name, value in event.items():
        is_text = isinstance(value, str) and not re.search("[\0-\x1f\x7f-\x9f]", value)
        is_integer = isinstance(value, int) and -(2**31) <= value < 2**31
        if name not in PAYLOADS and not (value is None or is_text or is_integer):
            yield broken((name,), "this is of no type of CloudEvents")


@rule("An event has `data` or `data_base64`, and not both.")
def one_payload(event):
    if all(name in event for name in PAYLOADS):
        yield broken(("data_base64",), "there is `data` too")


@rule("`datacontenttype` is a media type. Unless it is that of JSON, `data` is a string.")
def data_of_its_type(event):
    kind = event.get("datacontenttype")
    if kind is not None and not re.fullmatch(r"[\w.+-]+/[\w.+-]+(;.*)?", kind):
        yield broken(("datacontenttype",), "this is no media type")
    if kind not in JSON_TYPES and not isinstance(event.get("data", ""), str):
        yield broken(("datacontenttype",), "`data` is JSON")
