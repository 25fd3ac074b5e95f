"""JSON values as parameters, forms and multipart bodies, and what a server may read them as.

Text has no types: `"1"` and `1` are one query. So a value that is invalid as JSON may be valid
once it is sent, and a valid one, such as `[]`, may have no spelling at all.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from itertools import islice, product
from urllib.parse import quote

from msgspec.structs import replace
from urllib3 import encode_multipart_formdata
from urllib3.fields import RequestField

from conformance.document.values import Json, has_surrogate, is_whole
from conformance.document.write import write
from conformance.openapi.operation import FORM, Content, Parameter, essence, is_json

_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}
_RESERVED = ":/?@!$'()*,;"  # those that cannot be taken for a part of the query's own syntax
_COOKIE_OCTETS = "!#$&'()*+,-./:<=>?@[]^_`{|}~"
_CONTROL = re.compile("[\x00-\x1f\x7f]")
_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_LONGEST = 1_000  # servers and gateways limit a request line, or a header, to a few times this
_TRUTHS = dict.fromkeys(("true", "1", "yes", "on", "t", "y"), True)
_TRUTHS |= dict.fromkeys(("false", "0", "no", "off", "f", "n"), False)
_WITHIN = {"image": "image/png", "audio": "audio/mpeg", "video": "video/mp4", "text": "text/plain"}
_BYTES = "application/octet-stream"
MOST_MEMBERS = 5  # of an object whose every reading is tried
_BOUNDARY = "conformance-boundary-5c1f0e7b"


class UnsendableError(Exception):
    """HTTP has no way to carry the value there."""


def text_of(value: Json) -> str:
    text = "" if value is None else value if isinstance(value, str) else write(value)
    if has_surrogate(text):
        raise UnsendableError
    return text


def query_of(parameter: Parameter, value: Json) -> str:
    """`id=3&id=4`, `id=3,4`, `id[role]=admin` and so on."""
    if parameter.location == "querystring":
        if is_json(parameter.media_type or ""):
            return quote(text_of(write(value)), safe="")
        if essence(parameter.media_type or FORM) == FORM:
            return form_of(Content("", fields=parameter.fields), value)
        if isinstance(value, dict | list):
            raise UnsendableError
        return quote(text_of(value), safe="")
    safe = _RESERVED if parameter.allow_reserved else ""
    joint = quote(_DELIMITERS.get(parameter.style, ","), safe=",")
    return "&".join(
        f"{quote(name, safe='')}={joint.join(quote(each, safe=safe) for each in texts)}"
        for name, texts in _fields(parameter, value)
    )


def path_of(parameter: Parameter, value: Json) -> str:
    fields = [
        (quote(name, safe=""), ",".join(quote(each, safe="") for each in texts))
        for name, texts in _fields(parameter, value)
    ]
    if parameter.style == "matrix":
        return "".join(f";{name}={text}" for name, text in fields)
    has_names = parameter.explode and isinstance(value, dict)
    items = [f"{name}={text}" if has_names else text for name, text in fields]
    if parameter.style == "label":
        return "." + ".".join(items)
    return ",".join(items).replace(",", quote(_DELIMITERS.get(parameter.style, ","), safe=","))


def header_of(parameter: Parameter, value: Json) -> str:
    has_names = parameter.explode and isinstance(value, dict)
    joint = _DELIMITERS.get(parameter.style, ",")
    fields = ((name, joint.join(texts)) for name, texts in _fields(parameter, value))
    text = ",".join(f"{name}={each}" if has_names else each for name, each in fields)
    if _CONTROL.search(text.replace("\t", "")) or text != text.strip(" \t"):
        raise UnsendableError
    return text


def cookie_of(parameter: Parameter, value: Json) -> str:
    return "; ".join(
        f"{quote(name)}={quote(','.join(texts), safe=_COOKIE_OCTETS)}"
        for name, texts in _fields(parameter, value)
    )


def form_of(content: Content, document: Json) -> str:
    if not isinstance(document, dict):
        raise UnsendableError
    fields = (query_of(field_of(content, n, value), value) for n, value in document.items())
    return "&".join(filter(None, fields))


def multipart_of(
    content: Content,
    document: Json,
    files: Mapping[str, str | None],
    headers: Mapping[str, Mapping[str, str]] | None = None,
) -> tuple[bytes, str]:
    """The body and its media type. By member, `files` has the media type of each upload."""
    if not isinstance(document, dict):
        raise UnsendableError
    parts = []
    for member, value in document.items():
        parameter = field_of(content, member, value)
        for name, texts in _fields(parameter, value):
            data = _DELIMITERS.get(parameter.style, ",").join(texts)
            part = RequestField(name, data, "file" if files.get(member) else None)
            media_type = parameter.media_type or files.get(member)
            part.make_multipart(content_type=media_type and within(media_type))
            part.headers |= (headers or {}).get(member, {})
            parts.append(part)
    return encode_multipart_formdata(parts, _BOUNDARY)


def within(media_type: str) -> str:
    """A media type itself, or a common one of a range."""
    return _WITHIN.get(media_type.partition("/")[0], _BYTES) if "*" in media_type else media_type


def in_charset(text: str, charset: str) -> bytes:
    try:
        return text.encode(charset)
    except (LookupError, ValueError):
        raise UnsendableError from None


def field_of(content: Content, name: str, value: Json) -> Parameter:
    """How a member of a form is written. By default, an object is written as JSON."""
    first = value[0] if isinstance(value, list) and value else value
    usual = "application/json" if isinstance(first, dict) else None
    field = content.fields.get(name) or Parameter(text_of(name), "query", is_styled=False)
    return field if field.is_styled or field.media_type else replace(field, media_type=usual)


def has_no_spelling(parameter: Parameter, value: Json) -> bool:
    """An object can be written as JSON or as a form, but not as XML or in another media type."""
    first = value[0] if isinstance(value, list) and value else value
    media_type = essence(parameter.media_type or FORM)
    return isinstance(first, dict) and not (is_json(media_type) or media_type == FORM)


def _fields(parameter: Parameter, value: Json) -> Iterator[tuple[str, list[str]]]:
    """Each name on the wire, with the texts that a delimiter joins there."""
    name = parameter.name
    if has_no_spelling(parameter, value):
        raise UnsendableError
    if is_json(parameter.media_type or ""):
        is_of_a_form = not parameter.steps and isinstance(value, list)
        for each in value if is_of_a_form else [value]:
            yield name, [text_of(write(each))]
    elif parameter.style == "deepObject" and isinstance(value, dict):
        yield from ((key, [text_of(leaf)]) for key, leaf in _bracketed(name, value))
    elif isinstance(value, dict) and parameter.explode:
        yield from ((text_of(member), [text_of(each)]) for member, each in value.items())
    elif isinstance(value, dict):
        yield name, [text_of(each) for pair in value.items() for each in pair]
    elif isinstance(value, list) and parameter.explode:
        yield from ((name, [text_of(item)]) for item in value)
    else:
        yield name, list(map(text_of, value if isinstance(value, list) else [value]))


def _bracketed(name: str, value: Json) -> Iterator[tuple[str, Json]]:
    if isinstance(value, dict | list):
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{name}[{text_of(step)}]", each)
    else:
        yield name, value


def arrives_intact(parameter: Parameter, value: Json) -> bool:
    """Whether every server reads a valid value back as itself, and so must accept it."""
    if is_json(parameter.media_type or ""):
        return parameter.location != "cookie" and len(write(value)) < _LONGEST
    if has_no_spelling(parameter, value):
        return False
    if not isinstance(value, dict | list):
        return _is_plain(parameter, value)
    if isinstance(value, dict) and not all(map(_NAME.fullmatch, value)):
        return False
    items = list(value.values() if isinstance(value, dict) else value)
    delimiters = {",", _DELIMITERS.get(parameter.style), "." * (parameter.style == "label")}
    return 0 < len(write(items)) - 2 < _LONGEST and all(
        _is_plain(parameter, item) and delimiters.isdisjoint(text_of(item)) for item in items
    )


def _is_plain(parameter: Parameter, value: Json) -> bool:
    if isinstance(value, Decimal):
        return not is_whole(value) and "e" not in write(value).lower()
    if value is None or isinstance(value, dict | list):
        return False
    text = text_of(value)
    if parameter.location == "cookie" and quote(text, safe=_COOKIE_OCTETS) != text:
        return False  # some servers decode a cookie, and some do not
    if parameter.location == "header" and not text.isascii():
        return False
    is_cut = parameter.location == "path" and re.search(r"[%;?#]|^\.|\.$", text)
    return 0 < len(text) < _LONGEST and not (is_cut or _CONTROL.search(text))


def readings(parameter: Parameter, value: Json) -> Iterator[Json]:
    """The values that a server may take a value for, once it has been sent as text."""
    if isinstance(value, dict):
        ways = [[_read(each, way) for way in (str, _number, _truth)] for each in value.values()]
        for members in islice(product(*ways), 3**MOST_MEMBERS):
            yield dict(zip(value, members, strict=True))
        return
    delimiter = _DELIMITERS.get(parameter.style, ",")
    items = list(map(text_of, value if isinstance(value, list) else [value]))
    whole = delimiter.join(items)
    if parameter.location == "cookie":
        items.append(quote(whole, safe=_COOKIE_OCTETS))
    if whole.lower() in ("", "null", "none"):
        yield from (None, [], {})
    for convert in (str, _number, _truth):
        yield from (_read(each, convert) for each in (whole, *items[:1], *items[-1:]))
        yield [_read(each, convert) for each in items]
        yield [_read(each, convert) for each in whole.split(delimiter)]


def _read(value: Json, convert: Json) -> Json:
    read = convert(text_of(value))
    return text_of(value) if read is None else read


def _number(text: str) -> Json:
    """As leniently as the usual parsers read one: `+1`, `01`, ` 1`, `1.0`, `1_000`."""
    with suppress(ArithmeticError):
        number = Decimal(text)
        if number.is_finite() and abs(number.adjusted()) < _LONGEST:
            return int(number) if is_whole(number) else number
    return None


def _truth(text: str) -> bool | None:
    return _TRUTHS.get(text.strip().lower())
