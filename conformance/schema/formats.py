"""The standard formats, held to what every reasonable checker takes.

jsonschema-rs checks each against its specification. The patterns here then leave out what the
specification allows and well-known checkers refuse, such as second 60 or a quoted mailbox.
"""

import re
import warnings
from collections.abc import Callable
from functools import cache

from conformance.errors import InputError
from conformance.regex.language import Language
from conformance.regex.match import matcher
from conformance.regex.syntax import parse

_HEX = "[0-9A-Fa-f]"
_ESCAPED = f"%{_HEX}{{2}}"
_LETTERS = r"\xc0-\xd6\xd8-\xf6\xf8-\u02af\u0391-\u03a1\u03a3-\u03c9\u0400-\u0481\u3041-\u3096"
_LETTERS += r"\u30a1-\u30fa\u4e00-\u9fa5\uac00-\ud7a3"

_YEAR = r"(?:[1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])"
_FOURTH = "(?:0[48]|[2468][048]|[13579][26])"
_DAY = r"(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
_DATE = rf"(?:{_YEAR}-(?:{_DAY})|(?:\d\d{_FOURTH}|{_FOURTH}00)-02-29)"
_OFFSET = r"(?:Z|[+-](?:(?:0\d|1[0-3]):[0-5]\d|14:00))"
_TIME = rf"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?{_OFFSET}"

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


def check_format(name: str, text: str) -> bool | None:
    """None for a format that is not standard. False also where checkers disagree."""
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
