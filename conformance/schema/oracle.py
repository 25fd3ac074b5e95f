"""The oracle: whether a document is valid, and what an implementation must do with it."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING

from conformance import limits
from conformance.document.canonical import INFINITE, fits_binary64, to_binary64
from conformance.document.parse import NotJsonError, inspect
from conformance.document.pointer import Steps
from conformance.document.values import SAFE_INTEGER, Json, Number, map_numbers
from conformance.document.write import write
from conformance.errors import LimitError
from conformance.schema import evaluate, leeway, rounding, verdict
from conformance.schema.fast import FastValidator
from conformance.schema.load import Schema
from conformance.schema.node import Node
from conformance.schema.survey import Survey, survey
from conformance.schema.verdict import Expect, Label, Violation

if TYPE_CHECKING:
    from conformance.schema.second import SecondOpinion


class _Judge:
    """Verdicts on one graph, by the fast path wherever that can be trusted."""

    def __init__(self, root: Node) -> None:
        self._root = root
        try:
            self._fast: FastValidator | None = FastValidator(root)
        except ValueError:
            self._fast = None

    def verdict(self, value: Json, fast: bool = True) -> tuple[bool, list[str]]:
        """Whether the value is valid, and the latitude under which that could be otherwise."""
        if fast and self._fast:
            broken = self._fast.broken_formats
            try:
                valid = self._fast.is_valid(value)
            except ValueError:  # a lone surrogate, or deep nesting
                pass
            else:
                if self._fast.broken_formats == broken:
                    return valid, []
        outcome = evaluate.evaluate(self._root, value)
        return outcome.valid, sorted(outcome.doubts)


class Oracle:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    def is_valid(self, value: Json) -> bool:
        """Whether the keywords hold, with `format` as an annotation."""
        return self._verdict(value, survey(value))[0]

    def violations(self, value: Json) -> list[Violation]:
        return list(evaluate.violations(evaluate.evaluate(self.schema.root, value)))

    def applied(self, value: Json) -> Iterator[tuple[Steps, Node]]:
        """The subschemas that apply, and hold, at each place of a valid value."""
        return evaluate.applied(evaluate.evaluate(self.schema.root, value))

    def label(self, text: str) -> Label:
        try:
            parsed = inspect(text)
        except NotJsonError:
            return Label(Expect.REJECT, (), None)
        except LimitError as error:  # what we do not read, we do not judge
            deep = limits.flag("max_depth") in str(error)
            return Label(Expect.EITHER, (verdict.DEPTH if deep else verdict.SIZE,), None)
        latitude = [verdict.BOM] if parsed.bom else []
        if parsed.duplicates:
            latitude.append(verdict.DUPLICATE_KEY)
        return self._label(parsed.value, latitude, text)

    def label_value(self, value: Json) -> Label:
        """The label of `write(value)`, for a value that holds no `Raw`."""
        return self._label(value, [], None)

    def confirms(self, text: str, expect: Expect) -> bool:
        """Whether a second validator, which shares no verdict with the first, agrees."""
        return expect is Expect.EITHER or self._second.accepts(text) is (expect is Expect.ACCEPT)

    @cached_property
    def _exact(self) -> _Judge:
        return _Judge(self.schema.root)

    @cached_property
    def _rounded(self) -> _Judge:
        root = rounding.rounded_schema(self.schema.root)
        return self._exact if root is self.schema.root else _Judge(root)

    @cached_property
    def _picky(self) -> list[Node]:
        """A node for each kind of latitude on numbers that the schema has."""
        nodes = filter(leeway.has_number_leeway, self.schema.root.reachable())
        return list({(node.format, node.draft4_integer): node for node in nodes}.values())

    @cached_property
    def _second(self) -> "SecondOpinion":
        from conformance.schema.second import SecondOpinion

        return SecondOpinion(self.schema)

    def _verdict(self, value: Json, found: Survey) -> tuple[bool, list[str]]:
        doubtful = any(leeway.doubt(node, n) for node in self._picky for n in found.numbers)
        return self._exact.verdict(value, not (doubtful or found.lone_surrogate))

    @limits.roomy
    def _label(self, value: Json, of_text: list[str], text: str | None) -> Label:
        found = survey(value)
        valid, latitude = self._verdict(value, found)
        if found.lone_surrogate:
            latitude.append(verdict.LONE_SURROGATE)
        if found.numbers:
            latitude += self._number_latitude(value, found, valid)
        if valid and found.depth > verdict.PORTABLE_DEPTH:
            latitude.append(verdict.DEPTH)
        if valid and _is_large(value, found, text):
            latitude.append(verdict.SIZE)
        if latitude or of_text:
            return Label(Expect.EITHER, tuple(dict.fromkeys(of_text + latitude)), value)
        return Label(Expect.ACCEPT if valid else Expect.REJECT, (), value)

    def _number_latitude(self, value: Json, found: Survey, valid: bool) -> Iterator[str]:
        numbers = [n for n in found.numbers if type(n) is not int or abs(n) > SAFE_INTEGER]
        unfit = [number for number in numbers if not fits_binary64(number)]
        if unfit or self._rounded is not self._exact:
            rounded = map_numbers(value, to_binary64) if unfit else value
            overflows = any(to_binary64(number) in (INFINITE, -INFINITE) for number in unfit)
            still_valid, _ = self._rounded.verdict(rounded, not found.lone_surrogate)
            if still_valid != valid or (valid and overflows):
                yield verdict.BINARY64
        if valid and any(map(rounding.is_big_integer, numbers)):
            outcome = evaluate.evaluate(self.schema.root, value)
            if rounding.has_unbidden_integer(value, outcome):
                yield verdict.BIG_INTEGER
        if valid and any(map(_is_long, numbers)):
            yield verdict.SIZE


def _is_long(number: Number) -> bool:
    return len(str(Decimal(number))) > verdict.PORTABLE_DIGITS


def _is_large(value: Json, found: Survey, text: str | None) -> bool:
    if text is None:
        digits = verdict.PORTABLE_DIGITS * len(found.numbers)  # a longer number is latitude too
        if found.most_bytes + digits <= verdict.PORTABLE_BYTES:
            return False
        text = write(value)
    return len(text.encode(errors="surrogatepass")) > verdict.PORTABLE_BYTES
