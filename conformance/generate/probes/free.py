"""Probes for what a schema leaves free: the inside of an open array or object, and other types."""

from collections.abc import Iterator

from conformance.case import Mistake
from conformance.document.values import Json, type_of
from conformance.generate import mistakes
from conformance.generate.frame import Frame
from conformance.generate.probes.names import ESCAPED_NAMES, RUNTIME_NAMES
from conformance.generate.probes.probe import Probe
from conformance.generate.probes.widths import FLOATS, INTEGERS, LONG_FRACTIONS
from conformance.generate.site import Site
from conformance.generate.strings.mistakes import SPECIAL_CHARACTERS
from conformance.solve.atoms import Size

_TEXTS = {
    "delimiters": ["]", "}", ",", ":", "[", "{", "", "true", "//"],
    "last-backslash": "a\\",
    "all-of-ascii": "".join(map(chr, range(128))),
    # The ends of each length in UTF-8, and of the surrogates; a BOM; the replacement character.
    "utf-8-edges": "\x80\u07ff\u0800\ud7ff\ue000\ufeff\ufffd\U00010000\U0010fffd",
}
_CONTENTS: dict[str, tuple[Mistake, Json]] = {
    "runtime-names": (
        mistakes.RUNTIME_NAME,
        dict.fromkeys(RUNTIME_NAMES[:1] + RUNTIME_NAMES[2:], 7),
    ),
    "proto": (mistakes.RUNTIME_NAME, {"__proto__": {"k": 7}}),
    "long-whole-part": (mistakes.MAGNITUDE, FLOATS["long-whole-part"]),
    "2e19-1": (mistakes.MAGNITUDE, INTEGERS["2e19-1"]),
    "escaped-names": (mistakes.RUNTIME_NAME, dict.fromkeys(ESCAPED_NAMES.values(), 7)),
    **{name: (mistakes.MAGNITUDE, INTEGERS[name]) for name in ("2^53+1", "2^64-1", "2^128+1")},
    **{name: (mistakes.MAGNITUDE, number) for name, number in (FLOATS | LONG_FRACTIONS).items()},
    **{name: (mistakes.FREE_DATA, text) for name, text in _TEXTS.items()},
}
_EVERYWHERE = 4  # of the contents


def probes(site: Site) -> Iterator[Probe]:
    if not isinstance(site.base, Frame) or (site.is_branch and not site.keyword("type")):
        return
    if not any(node.properties for node in site.nodes):
        yield from _inside(site)
    yield from _texts(site)
    if not site.keyword("type"):
        for kind, value in _strays(site):
            if type_of(value) not in site.kinds_in_mind and site.valid.holds(value):
                yield Probe(kind, mistakes.OTHER_TYPE, value)


def _inside(site: Site) -> Iterator[Probe]:
    for kind in ("array", "object"):
        if site.valid.holds([[7]] if kind == "array" else {"a": [7]}):
            contents = list(_CONTENTS.items())[
                : None if site.is_first("free", kind) else _EVERYWHERE
            ]
            for name, (mistake, content) in contents:
                value = [content] if kind == "array" else {"a": content}
                if site.valid.holds(value):
                    step = 0 if kind == "array" else "a"
                    yield Probe(f"in-{kind}-{name}", mistake, value, step=step)


def _texts(site: Site) -> Iterator[Probe]:
    if site.valid.holds("a\\") and site.is_first("texts", site.valid.holds(_TEXTS["all-of-ascii"])):
        delimiters = {f"delimiter-{at}": text for at, text in enumerate(_TEXTS["delimiters"])}
        for kind, text in (_TEXTS | delimiters).items():
            if isinstance(text, str) and site.valid.holds(text):
                yield Probe(kind, SPECIAL_CHARACTERS, text)


def _strays(site: Site) -> Iterator[tuple[str, Json]]:
    """Values of other types, on which `len`, `in` or `<` would work and a keyword must not."""
    for clause in site.own:
        if isinstance(size := clause.formula, Size):
            count = min(size.low - 1 if size.high is None else size.high + 1, 300)
            keys = [f"a{number}" for number in range(count)]
            for value in ("a" * count, keys, dict.fromkeys(keys, 1)):
                yield f"{type_of(value)}-for-{clause.keyword}", value
        elif clause.keyword in ("dependentRequired", "dependentSchemas"):
            yield from (("name-as-text", clause.detail[0]), ("name-as-item", [clause.detail[0]]))
    if site.kinds_in_mind:
        yield from (("text-with-repeat", "aa"), ("array-with-repeat", ["a", "a"]))
        yield from (("object-like-an-array", {"0": "a", "1": "a", "length": 2}), ("numeral", "-9"))
