"""Probes for the grammar of JSON: each rule of RFC 8259 broken once, around a valid value."""

import re
from collections.abc import Iterator
from functools import partial

from conformance.document.values import Json
from conformance.document.write import write
from conformance.generate import mistakes
from conformance.generate.frame import Frame
from conformance.generate.probes.probe import Probe
from conformance.generate.site import Site
from conformance.solve.atoms import IS, Size
from conformance.solve.formula import TRUE, both

# In these, VALUE is the valid value's text, and INSIDE that text without its quotes or brackets.
# An object's first member is NAME:FIRST, and the others, each after a comma, are REST.
_MALFORMED = {
    "boolean": {"title-case": "True", "upper-case": "FALSE", "short": "tru", "long": "truee"},
    "null": {"none": "None", "undefined": "undefined", "upper-case": "NULL", "short": "nul"},
    "number": {
        "plus": "+VALUE",
        "bare-minus": "-",
        "two-minuses": "--VALUE",
        "spaced-minus": "- VALUE",
        "bare-point": "VALUE.",
        "point-first": ".5",
        "minus-point": "-.5",
        "two-points": "VALUE.0.0",
        "point-before-exponent": "VALUE.e0",
        "bare-exponent": "VALUEe",
        "bare-exponent-sign": "VALUEe+",
        "fraction-in-exponent": "VALUEe0.0",
        "minus-leading-zero": "-01",
        "hexadecimal": "0xVALUE",
        "underscore": "VALUE_0",
        "suffix": "VALUEn",
        "other-digits": "VALUE\u0660",
    },
    "string": {
        "raw-line-break": '"INSIDE\n"',
        "raw-nul": '"INSIDE\0"',
        "raw-control": '"INSIDE\x1f"',
        "escaped-line-break": '"INSIDE\\\n"',
        "escaped-apostrophe": '"INSIDE\\\'"',
        "unknown-escape": r'"INSIDE\a"',
        "octal-escape": r'"INSIDE\101"',
        "hex-escape": r'"INSIDE\x41"',
        "long-escape": r'"INSIDE\U00000041"',
        "short-escape": r'"INSIDE\u41"',
        "braced-escape": r'"INSIDE\u{41}"',
        "signed-escape": r'"INSIDE\u+041"',
        "spaced-escape": r'"INSIDE\u 041"',
        "underscore-escape": r'"INSIDE\u0_41"',
        "non-hex-escape": r'"INSIDE\u004G"',
        "unquoted": "INSIDE",
    },
    "array": {
        "trailing-comma": "[INSIDE,]",
        "leading-comma": "[,INSIDE]",
        "two-commas": "[INSIDE,,INSIDE]",
        "only-comma": "[,]",
        "no-comma": "[INSIDE INSIDE]",
        "colon": "[INSIDE:INSIDE]",
        "closed-by-brace": "[INSIDE}",
        "form-feed": "[\fINSIDE]",
    },
    "object": {
        "trailing-comma": "{INSIDE,}",
        "leading-comma": "{,INSIDE}",
        "two-commas": "{INSIDE,,}",
        "no-comma": "{INSIDE NAME:FIRST}",
        "no-value": "{NAME:REST}",
        "only-name": "{NAMEREST}",
        "no-colon": "{NAME FIRSTREST}",
        "two-colons": "{NAME::FIRSTREST}",
        "comma-for-colon": "{NAME,FIRSTREST}",
        "unquoted-name": "{INSIDE,a:1}",
        "number-as-name": "{INSIDE,1:1}",
        "null-as-name": "{INSIDE,null:1}",
        "array-as-name": '{INSIDE,["a"]:1}',
        "object-as-name": '{INSIDE,{"a":"a"}:1}',
        "closed-by-bracket": "{INSIDE]",
        "line-comment": "{INSIDE// a comment\n}",
        "vertical-tab": "{\vINSIDE}",
    },
}
# Where a text can end too soon. A scanner may read on past its end.
_UNFINISHED = (
    '"a',
    '"a\\',
    '"\\u',
    '"\\u26',
    '"\\ud83d',
    '"\\ud83d\\u',
    "[",
    "[1,",
    "{",
    '{"a"',
    '{"a":',
)
# Texts that are JSON. Those with surrogates that make no pair may be refused, and must not crash.
_ESCAPES = {
    "short-escapes": r'"INSIDE\"\\\/\b\f\n\r\t"',
    "each-hex-digit": r'"INSIDE\u0123\u4567\u89ab\ucdef\u89AB\uCDEF"',
    "escaped-pairs": r'"INSIDE\ud800\udc00\uD83D\uDE00\udbff\udffd"',
}
_SURROGATES = {
    "lone-low-surrogate": r'"INSIDE\udc00"',
    "surrogates-reversed": r'"INSIDE\udc00\ud800"',
    "surrogate-before-text": r'"INSIDE\ud800a"',
    "surrogate-before-escape": r'"INSIDE\ud800\u0041"',
}
_MISTAKES = {"number": mistakes.MALFORMED_NUMBER, "string": mistakes.MALFORMED_STRING}
_FILLED = re.compile("VALUE|INSIDE|NAME|FIRST|REST")


def probes(site: Site) -> Iterator[Probe]:
    if site.is_branch and not site.keyword("type"):
        return
    for kind, forms in _MALFORMED.items():
        is_free = kind == "string" and site.valid.holds("A\n'") and site.valid.holds("a" * 20)
        if site.valid.by_type[kind] is False or not site.may_be_first("syntax", kind, is_free):
            continue
        filled = Size(kind, 1, None) if kind in ("array", "object") else TRUE
        frame = site.reach(both(site.valid, IS[kind], filled))
        if not isinstance(frame, Frame) or not site.is_first("syntax", kind, is_free):
            continue
        spelt = [
            (
                _MISTAKES.get(kind, mistakes.NOT_JSON),
                {f"malformed-{kind}-{name}": form for name, form in forms.items()},
            )
        ]
        spelt += [(mistakes.WHITESPACE, _ESCAPES), (mistakes.ODD_TEXT, _SURROGATES)] * is_free
        for mistake, each in spelt:
            for name, form in each.items():
                yield Probe(name, mistake, frame.value, frame=frame, raw=partial(_filled, form))
    for number, text in enumerate(
        _UNFINISHED if site.way is None and site.is_first("unfinished") else (), 1
    ):
        assert isinstance(site.base, Frame)
        yield Probe(
            f"unfinished-{number}", mistakes.NOT_JSON, site.base.value, raw=partial(_filled, text)
        )


def _filled(form: str, value: Json) -> str:
    text = write(value)
    parts = {"VALUE": text, "INSIDE": text[1:-1]}
    if isinstance(value, dict) and value:
        name, first = map(write, next(iter(value.items())))
        parts |= {"NAME": name, "FIRST": first, "REST": text[len(name) + len(first) + 2 : -1]}
    return _FILLED.sub(lambda found: parts.get(found[0], ""), form)
