"""Probes that only raw text can express: spellings, duplicate keys, and what is not JSON."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial

from conformance.case import Mistake
from conformance.document.pointer import at
from conformance.document.values import Json
from conformance.document.write import write
from conformance.generate import mistakes
from conformance.generate.frame import Frame
from conformance.generate.probes.probe import PROSE, Probe
from conformance.generate.site import Site
from conformance.solve.atoms import none_of
from conformance.solve.formula import both
from conformance.solve.search import found

_DEPTH = 15_000  # past what the `json` of Python 3.13 follows, and still under 100 kB


Spelt = Iterator[tuple[str, Mistake, Callable[[Json], str]]]


def probes(site: Site) -> Iterator[Probe]:
    if site.is_branch and not site.keyword("type"):
        return
    families = (
        (site.sample("number"), _numbers),
        (site.sample("string"), _strings),
        (site.base, _duplicate_keys),
    )
    for frame, family in families:
        if isinstance(frame, Frame):
            for kind, mistake, spell in family(site, frame):
                yield Probe(kind, mistake, frame.value, frame=frame, raw=spell)


def _numbers(site: Site, frame: Frame) -> Spelt:
    if type(frame.value) is int:
        yield "whole-with-point", mistakes.WHOLE_SPELLING, "{}.0".format
        yield "whole-with-exponent", mistakes.WHOLE_SPELLING, "{}e0".format
        yield "leading-zero", mistakes.MALFORMED_NUMBER, "0{}".format
    if site.valid.holds(100):
        yield "hundred-with-exponent", mistakes.WHOLE_SPELLING, lambda _: "1E+2"
    if site.valid.holds(0):
        yield "negative-zero", mistakes.WHOLE_SPELLING, lambda _: "-0"
    yield "nan", mistakes.NOT_A_NUMBER, lambda _: "NaN"
    yield "infinity", mistakes.NOT_A_NUMBER, lambda _: "Infinity"
    yield "overflow", mistakes.MAGNITUDE, lambda _: "1e400"
    if not site.valid.holds(Decimal("1e-400")):  # valid, it would fail every reader of doubles
        yield "underflow", mistakes.MAGNITUDE, lambda _: "1e-400"


def _strings(site: Site, frame: Frame) -> Spelt:
    yield "lone-surrogate", mistakes.ODD_TEXT, lambda text: write(text)[:-1] + '\\ud800"'
    if site.role:
        yield "nan", mistakes.NOT_A_NUMBER, lambda _: "NaN"
        yield "overflow", mistakes.MAGNITUDE, lambda _: "1e400"
    if site.valid.holds(frame.value + "\t"):
        yield "unescaped-tab", mistakes.MALFORMED_STRING, lambda text: write(text)[:-1] + '\t"'


def _duplicate_keys(site: Site, frame: Frame) -> Spelt:
    name = frame.steps[-1] if frame.steps else None
    if not isinstance(name, str):
        return
    # One member of each object is enough, unless a role makes a promise about this one.
    if not site.role and next(iter(at(frame.document, frame.steps[:-1]))) != name:
        return

    def twice(first: Json, second: Json) -> str:
        return f"{write(first)},{write(name)}:{write(second)}"

    if not site.valid.holds(PROSE):
        yield "duplicate-key-invalid-first", mistakes.DUPLICATE_KEY, partial(twice, PROSE)
        yield "duplicate-key-invalid-last", mistakes.DUPLICATE_KEY, partial(twice, second=PROSE)
    other = site.logic.solve(both(site.valid, none_of([frame.value])))
    yield (
        "duplicate-key",
        mistakes.DUPLICATE_KEY,
        partial(twice, other if found(other) else frame.value),
    )


def whole_texts(document: Json) -> Iterator[tuple[str, Mistake, str]]:
    """Ways to spoil or respell the text of a valid document as a whole."""
    text = write(document)
    yield "padded", mistakes.WHITESPACE, f" \t\r\n{text}\r\n\t "
    yield "byte-order-mark", mistakes.ODD_TEXT, "\ufeff" + text
    spoilt = {
        "empty-text": "",
        "cut-off": text[:-1],
        "cut-in-half": text[: len(text) // 2],
        "twice": f"{text}\n{text}",
        "prose-before": f"Here is the JSON: {text}",
        "prose-after": f"{text}\nLet me know if you need more.",
        "code-fence": f"```json\n{text}\n```",
        "comment": f"/* a comment */{text}",
        "trailing-comma": f"{text[:-1]},{text[-1]}",
        "extra-bracket": text + "}",
        "single-quotes": text.replace('"', "'"),
        "trailing-nul": text + "\0",
        "no-break-space": text + "\xa0",
    }
    yield from ((kind, mistakes.NOT_JSON, each) for kind, each in spoilt.items())
    yield "deep-arrays", mistakes.DEEP, "[" * _DEPTH + "]" * _DEPTH
    yield "deep-objects", mistakes.DEEP, '{"a":' * _DEPTH + "0" + "}" * _DEPTH
