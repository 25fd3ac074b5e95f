"""Probes that only raw text can express: spellings, duplicate keys, and what is not JSON."""

from collections.abc import Iterator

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

_DEPTH = 5_000


def probes(site: Site) -> Iterator[Probe]:
    if site.is_branch and not site.keyword("type"):
        return
    for kind, texts in (("number", _number_texts), ("string", _string_texts)):
        if frame := site.sample(kind):
            for name, mistake, text in texts(site, frame):
                yield Probe(name, mistake, frame.value, frame=frame, raw=text)
    if site.way and isinstance(site.way.step, str) and isinstance(site.base, Frame):
        yield from _duplicate_keys(site, site.base, site.way.step)


def _number_texts(site: Site, frame: Frame) -> Iterator[tuple[str, Mistake, str]]:
    if type(number := frame.value) is int:
        yield "whole-with-point", mistakes.WHOLE_SPELLING, f"{number}.0"
        yield "whole-with-exponent", mistakes.WHOLE_SPELLING, f"{number}e0"
        yield "leading-zero", mistakes.NOT_JSON, f"0{abs(number)}"
    if site.valid.holds(100):
        yield "hundred-with-exponent", mistakes.WHOLE_SPELLING, "1E+2"
    if site.valid.holds(0):
        yield "negative-zero", mistakes.WHOLE_SPELLING, "-0"
    yield "nan", mistakes.NOT_A_NUMBER, "NaN"
    yield "infinity", mistakes.NOT_A_NUMBER, "Infinity"
    yield "overflow", mistakes.MAGNITUDE, "1e400"
    yield "underflow", mistakes.MAGNITUDE, "1e-400"


def _string_texts(site: Site, frame: Frame) -> Iterator[tuple[str, Mistake, str]]:
    unclosed = write(frame.value)[:-1]
    yield "lone-surrogate", mistakes.ODD_TEXT, unclosed + '\\ud800"'
    if site.role:
        yield "nan", mistakes.NOT_A_NUMBER, "NaN"
        yield "overflow", mistakes.MAGNITUDE, "1e400"
    if site.valid.holds(frame.value + "\t"):
        yield "unescaped-tab", mistakes.NOT_JSON, unclosed + '\t"'


def _duplicate_keys(site: Site, frame: Frame, name: str) -> Iterator[Probe]:
    def twice(kind: str, first: Json, second: Json) -> Probe:
        text = f"{write(first)},{write(name)}:{write(second)}"
        return Probe(kind, mistakes.DUPLICATE_KEY, frame.value, frame=frame, raw=text)

    # One member of each object is enough, unless a role makes a promise about this one.
    if not site.role and next(iter(at(frame.document, frame.steps[:-1]))) != name:
        return
    if not site.valid.holds(PROSE):
        yield twice("duplicate-key-invalid-first", PROSE, frame.value)
        yield twice("duplicate-key-invalid-last", frame.value, PROSE)
    other = site.logic.solve(both(site.valid, none_of([frame.value])))
    yield twice("duplicate-key", frame.value, other if found(other) else frame.value)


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
