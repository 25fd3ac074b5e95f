"""The formats and encodings of strings, held to what every reasonable checker takes.

jsonschema-rs checks those of the drafts against their specifications. The patterns here then
leave out what a specification allows and well-known checkers refuse, such as second 60 or a
quoted mailbox. Those of OpenAPI's registry and of `contentEncoding` are in `registered`.
"""

import base64
import ipaddress
import re
import warnings
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from conformance.document.parse import parse as parse_json
from conformance.errors import InputError
from conformance.regex.language import Language
from conformance.regex.match import matcher
from conformance.regex.syntax import parse
from conformance.schema.node import CONTENT_SCHEMA, JSON, JSON_IN_BASE64, Node

INTEGER_RANGES = {
    **{f"int{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)},
}
# Spellings from earlier drafts and from generators, which checkers take for the same format.
_OTHER_NAMES = {
    "base64": "byte",
    "decimal128": "decimal",
    "guid": "uuid",
    "host-name": "hostname",
    "imf-fixdate": "http-date",
    "ip-address": "ipv4",
    "uriref": "uri-reference",
    "url": "uri",
}

_HEX = "[0-9A-Fa-f]"
_ESCAPED = f"%{_HEX}{{2}}"
_LETTERS = r"\xc0-\xd6\xd8-\xf6\xf8-\u02af\u0391-\u03a1\u03a3-\u03c9\u0400-\u0481\u3041-\u3096"
_LETTERS += r"\u30a1-\u30fa\u4e00-\u9fa5\uac00-\ud7a3"

_YEAR = r"(?:[1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])"
_FOURTH = "(?:0[48]|[2468][048]|[13579][26])"
_DAY = r"(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
_DATE = rf"(?:{_YEAR}-(?:{_DAY})|(?:\d\d{_FOURTH}|{_FOURTH}00)-02-29)"
_OFFSET = r"(?:Z|[+-](?:(?:0\d|1[0-3]):[0-5]\d|14:00))"
_SECOND = r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d"
_TIME = rf"{_SECOND}(?:\.\d+)?{_OFFSET}"

_N = r"\d{1,6}"
_CLOCK = f"T(?:{_N}H(?:{_N}M(?:{_N}S)?)?|{_N}M(?:{_N}S)?|{_N}S)"
_CALENDAR = f"(?:{_N}D|{_N}M(?:{_N}D)?|{_N}Y(?:{_N}M(?:{_N}D)?)?)"

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"
_PORT = r"(?:[1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5])"
_POINTER = r"(?:/(?:[^/~\x00-\x1f]|~[01])*)*"
_VARIABLE = r"\w+(?::[1-9]\d{0,2}|\*)?"
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]"

_LONGEST_HOST, _LONGEST_MAILBOX, _LONGEST_ADDRESS = 253, 64, 254


def _ipv6() -> str:
    word = f"{_HEX}{{1,4}}"

    def words(least: int, most: int) -> str:
        run = f"{word}(?::{word}){{{max(least - 1, 0)},{most - 1}}}" if most else ""
        return run if least or not most else f"(?:{run})?"

    shortened = [f"{words(count, count)}::{words(0, 7 - count)}" for count in range(8)]
    return f"(?:{'|'.join([words(8, 8), *shortened, f'::(?:[Ff]{{4}}:)?{_IPV4}'])})"


def _label(letters: str = "") -> str:
    """No double hyphen, which IDNA reserves."""
    return f"[A-Za-z0-9{letters}](?:-?[A-Za-z0-9{letters}])*"


def _host(letters: str = "") -> str:
    """The last label starts with a letter, or a URL parser would take the name for an address."""
    return rf"(?:{_label(letters)}\.)*[A-Za-z{letters}](?:-?[A-Za-z0-9{letters}])*"


def _email(letters: str = "") -> str:
    atom = f"[{letters}{_ATOM[1:]}+"
    return rf"{atom}(?:\.{atom})*@(?:{_label(letters)}\.)+[A-Za-z{letters}]{{2,}}"


def _uri(letters: str = "", *, relative: bool = False) -> str:
    plain = rf"\w.~!$&'()*+,;={letters}"
    part = f"(?:[{plain}:@-]|{_ESCAPED})"
    path = f"(?:/{part}*)*"
    host = rf"(?:{_host()}|{_IPV4}|\[{_ipv6()}\])"
    authority = rf"//(?:[\w.~-]+(?::[\w.~-]+)?@)?{host}(?::{_PORT})?{path}"
    local = f"/?{part}+{path}"
    web = "(?:[Hh][Tt][Tt][Pp][Ss]?|[Ww][Ss][Ss]?|[Ff][Tt][Pp]):"
    forms = [f"(?!{web}(?:[^/]|/[^/]))[A-Za-z][A-Za-z0-9+.-]*:(?:{authority}|{local})"]
    forms.append(f"file:///{part}+{path}")
    if relative:
        forms += [authority, f"/(?:{part}+{path})?", f"(?:[{plain}@-]|{_ESCAPED})+{path}", ""]
    extra = f"(?:[{plain}:@/?-]|{_ESCAPED})*"
    return rf"(?:{'|'.join(forms)})(?:\?{extra})?(?:#{extra})?"


@cache
def _undisputed() -> dict[str, str]:
    return {
        "date": _DATE,
        "time": _TIME,
        "date-time": f"{_DATE}T{_TIME}",
        "duration": f"P(?:{_CALENDAR}(?:{_CLOCK})?|{_CLOCK}|{_N}W)",
        "email": _email(),
        "idn-email": _email(_LETTERS),
        "hostname": _host(),
        "idn-hostname": _host(_LETTERS),
        "ipv4": _IPV4,
        "ipv6": _ipv6(),
        "uri": _uri(),
        "uri-reference": _uri(relative=True),
        "iri": _uri(_LETTERS),
        "iri-reference": _uri(_LETTERS, relative=True),
        "uri-template": (
            rf"(?:[\w!#$&()*+,./:;=?@\[\]~-]|{_ESCAPED}|\{{[+#./;?&]?{_VARIABLE}(?:,{_VARIABLE})*\}})*"
        ),
        "uuid": f"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}",
        "json-pointer": _POINTER,
        "relative-json-pointer": rf"(?:0|[1-9]\d{{0,8}})(?:#|{_POINTER})",
        "regex": r"\^?(?:(?:[\w ,:/@=.-]|\\[dws.]|\[(?:a-z|A-Z|0-9)+\])[*+?]?)*\$?",
    }


class Registered(NamedTuple):
    """A format that no draft defines, or an encoding."""

    pattern: str
    samples: tuple[str, ...]
    broken: tuple[str, ...]
    verify: Callable[[str], object] = lambda text: True  # beyond the pattern; it may raise
    drawn: str | None = None  # strings that pass `verify`, where not all of the pattern's do


def _integers(least: int, most: int) -> Registered:
    """Written as a string, as Google's APIs do to keep all 64 bits."""
    sign = "-?" if least else ""
    return Registered(
        rf"0|{sign}[1-9]\d{{0,19}}",
        (str(most), str(least), "7"),
        (str(most + 1), "1.5"),
        lambda text: least <= int(text) <= most,
        rf"0|{sign}[1-9]\d{{0,{len(str(most)) - 2}}}",
    )


def _is_json(text: str) -> bool:
    parse_json(text)
    return True


def _is_http_date(text: str) -> bool:
    """The day of the week must be the right one."""
    from email.utils import format_datetime, parsedate_to_datetime  # slow to import

    return format_datetime(parsedate_to_datetime(text), usegmt=True) == text


@cache
def registered() -> dict[str, Registered]:
    digit = "[A-Za-z0-9+/]"
    # The last digit before padding has no stray bits, which strict decoders refuse.
    in_base64 = f"(?:{digit}{{4}})*(?:{digit}[AQgw]==|{digit}{{2}}[AEIMQUYcgkosw048]=)?"
    local = rf"{_SECOND}(?:\.\d{{1,9}})?"
    decimal = r"-?(?:0|[1-9]\d{0,13})(?:\.\d{1,14})?"  # the 28 digits of .NET's and Python's
    return {
        "byte": Registered(in_base64, ("YQ==", "YWI=", "+/+/", ""), ("YQ", "YQ==\n", "-_-_")),
        # Decoders differ on whether it is padded, so only what needs no padding is safe.
        "base64url": Registered(r"(?:[\w-]{4})*", ("YWJj", "-_-_"), ("+/+/", "Y")),
        "base32": Registered("(?:[A-Z2-7]{8})*", ("MFRGGZDF",), ("MFRGGZD1",)),
        "base16": Registered("(?:[0-9A-F]{2})*", ("00FF",), ("0", "0G")),
        "quoted-printable": Registered("(?:[!-<>-~]|=[0-7][0-9A-F]){0,25}", ("a=3Db",), ("a=",)),
        "7bit": Registered("[ -~]*", ("a b",), ("\xe9",)),
        JSON: Registered(
            r"[\s\S]*", ('{"a":[1,"b"]}', "[]"), ("{",), _is_json, r'\{(?:"[a-z]+":[1-9])?\}'
        ),
        JSON_IN_BASE64: Registered(
            in_base64,
            ("eyJhIjoxfQ==",),
            ("ew==",),
            lambda text: _is_json(base64.b64decode(text).decode()),
            "e30=|W10=|eyJhIjoxfQ==",
        ),
        "char": Registered(r"[\x00-\ud7ff]", ("a", "\xe9"), ("", "ab")),
        "date-time-local": Registered(
            f"{_DATE}T{local}", ("2024-02-29T10:20:30",), ("2024-01-15T10:20:30Z",)
        ),
        "time-local": Registered(local, ("10:20:30", "23:59:59.120"), ("10:20:30Z",)),
        "http-date": Registered(
            rf"\w{{3}}, \d\d \w{{3}} \d{{4}} {_SECOND} GMT",
            ("Sun, 06 Nov 1994 08:49:37 GMT",),
            ("2024-01-15T10:20:30Z",),
            _is_http_date,
            f"Mon, (?:01|08|15|22|29) (?:Jan|Apr|Jul) 2024 {_SECOND} GMT",
        ),
        "unixtime": _integers(0, 2**31 - 1),
        "decimal": Registered(decimal, ("10.50", "-0.01", "7"), ("1,5", "a")),
        "ipv4-cidr": Registered(
            rf"{_IPV4}/(?:0|[1-9]\d?)",
            ("192.0.2.0/24", "0.0.0.0/0"),
            ("192.0.2.0/33",),
            ipaddress.IPv4Network,
            rf"{_IPV4}/32|(?:{_OCTET}\.){{3}}0/24",
        ),
        "ipv6-cidr": Registered(
            rf"{_ipv6()}/(?:0|[1-9]\d{{0,2}})",
            ("2001:db8::/32", "::/0"),
            ("2001:db8::/129",),
            ipaddress.IPv6Network,
            "2001:db8:[1-9a-f][0-9a-f]{0,3}::/(?:48|64)",
        ),
        # Some checkers also look each part up in its registry, so these keep to common ones.
        "language": Registered(
            "(?:ar|de|en|es|fr|ja|pt|zh(?:-Han[st])?)(?:-(?:BR|CN|DE|FR|GB|JP|TW|US|419))?",
            ("en", "pt-BR", "zh-Hant-TW"),
            ("en_US", "e"),
        ),
        "media-range": Registered(
            r"\*/\*|(?:application|audio|image|text|video)/(?:\*|[a-z][a-z0-9.+-]{0,40})",
            ("text/plain", "image/*", "application/problem+json"),
            ("text",),
        ),
        "sf-binary": Registered(f":{in_base64}:", (":YQ==:",), ("YQ==",)),
        "sf-boolean": Registered(r"\?[01]", ("?0", "?1"), ("true",)),
        "sf-string": Registered(r'"(?:[ !#-\[\]-~]|\\["\\])*"', ('"a \\" b"',), ("a",)),
        "sf-token": Registered(r"[A-Za-z*][\w!#$%&'*+.^`|~:/-]*", ("a/b:c",), ("1a",)),
        **{name: _integers(*bounds) for name, bounds in INTEGER_RANGES.items()},
    }


def formats_of(node: Node) -> tuple[str, ...]:
    """Its `format` and its content keywords, each under the name that is used here."""
    names = node.content if node.format is None else (node.format, *node.content)
    return tuple(_OTHER_NAMES.get(name, name) for name in names)


def format_pattern(name: str) -> str | None:
    """Unanchored. It matches all that `check_format` takes, and for some formats a little more."""
    return known.pattern if (known := registered().get(name)) else _undisputed().get(name)


def check_format(name: str, text: str) -> bool | None:
    """None for a format that is not known. False also where checkers disagree."""
    if name == CONTENT_SCHEMA:
        return False
    if known := registered().get(name):
        try:
            return matcher(f"^(?:{known.pattern})$")(text) and bool(known.verify(text))
        except (ValueError, InputError):
            return False
    pattern = _undisputed().get(name)
    if pattern is None:
        return None
    if name == "regex":
        return _is_common_regex(text)
    if not matcher(f"^(?:{pattern})$")(text):
        return False
    if name.endswith("email") and not _has_deliverable_size(text):
        return False
    try:
        return _specified(name)(text)
    except ValueError:  # a lone surrogate
        return False


@cache
def format_language(name: str, rare: bool = False) -> Language | None:
    """Strings that every checker takes: most of those that `check_format` does.

    `rare` adds forms that are valid but unusual, for a bound that nothing else reaches.
    """
    if name == CONTENT_SCHEMA:
        return ~Language.ANY
    if known := registered().get(name):
        return Language.of_pattern(f"^(?:{known.drawn or known.pattern})$")
    pattern = _undisputed().get(name)
    if pattern is None:
        return None
    language = Language.of_pattern(f"^(?:{pattern})$")
    if name in ("time", "date-time") and not rare:
        return language & ~Language.of_pattern(r"\d{10}")
    if name == "hostname":
        return language & Language.of_pattern(f"^{_short_labels(_LONGEST_HOST)}$")
    if name == "idn-hostname":
        return _with_few_foreign_letters(language, "hostname")
    if name == "idn-email":
        return _with_few_foreign_letters(language, "email")
    if name == "email":
        domain = _short_labels(_LONGEST_ADDRESS - _LONGEST_MAILBOX - 1)
        return language & Language.of_pattern(f"^[^@]{{1,{_LONGEST_MAILBOX}}}@{domain}$")
    return language


def _with_few_foreign_letters(language: Language, ascii_format: str) -> Language:
    """IDNA limits the length of the encoded name, and refuses capitals and some letters."""
    short = Language.of_pattern(r"^[a-z0-9.@\xe0-\xf6\xf8-\xff-]{1,24}$")
    return (language & short) | (format_language(ascii_format) or language)


def _short_labels(total: int) -> str:
    """Few long labels or many short ones: counting both at once would take too many states."""
    shapes = [(count, min(63, (total + 1) // count - 1)) for count in (3, 4, 8)]
    forms = [rf"[^.]{{1,{size}}}(?:\.[^.]{{1,{size}}}){{0,{count - 1}}}" for count, size in shapes]
    return f"(?:{'|'.join(forms)})"


def _has_deliverable_size(address: str) -> bool:
    encoded = address.encode()
    return len(encoded) <= _LONGEST_ADDRESS and encoded.index(b"@") <= _LONGEST_MAILBOX


@cache
def _specified(name: str) -> Callable[[str], bool]:
    import jsonschema_rs

    return jsonschema_rs.Draft202012Validator({"format": name}, validate_formats=True).is_valid


def _is_common_regex(text: str) -> bool:
    """Read by ECMA-262's strict grammar, by Python and by jsonschema-rs."""
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(text)
        return parse(text).unicode_mode and _specified("regex")(text)
    except (InputError, re.error, Warning, ValueError, OverflowError, RecursionError):
        return False
