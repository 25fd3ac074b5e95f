"""The oracle: whether a document is valid, and what an implementation must do with it."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from conformance import limits
from conformance.document.canonical import INFINITE, fits_binary64, to_binary64
from conformance.document.parse import NotJsonError, inspect
from conformance.document.pointer import Steps
from conformance.document.values import Json, Number, is_whole, map_numbers
from conformance.document.write import write
from conformance.schema import evaluate, implementation_defined, rounding, verdict
from conformance.schema.fanout import Fanout
from conformance.schema.fast import FastValidator
from conformance.schema.load import Schema
from conformance.schema.node import Node
from conformance.schema.survey import Survey, survey
from conformance.schema.verdict import Expect, Label, Violation

if TYPE_CHECKING:
    from conformance.schema.second import SecondOpinion

_TOO_LONG: int = 10**verdict.PORTABLE_DIGITS


class _Judge:
    """Verdicts on one graph, by the fast path wherever that can be trusted."""

    def __init__(self, root: Node) -> None:
        self._root = root
        self._fanout = Fanout(root)
        # A node for each implementation-defined limit on numbers. The fast path sees none of them.
        picky = filter(implementation_defined.applies_to_numbers, root.reachable())
        self._picky = list({(node.format, node.draft4_integer): node for node in picky}.values())
        try:
            self._fast: FastValidator | None = FastValidator(root)
        except ValueError:
            self._fast = None

    def verdict(self, value: Json, found: Survey) -> tuple[bool, list[str]]:
        """Whether the value is valid, and which open choices of a target could change that."""
        if self._fast and self._is_plain(found):
            broken = self._fast.open_choices
            try:
                valid = self._fast.is_valid(value)
            except ValueError:  # deep nesting
                pass
            else:
                if self._fast.open_choices == broken:
                    return valid, []
                if self._fast.is_valid_with_formats(value) != valid:
                    return valid, [verdict.FORMAT]
        outcome = evaluate.evaluate(self._root, value)
        return outcome.valid, sorted(outcome.doubts)

    def has_one_big_integer(self, found: Survey) -> bool:
        """Whether the only wild number is an integer whose very digits no keyword looks at."""
        wild = found.wild_numbers
        is_one = len(wild) == 1 and type(wild[0]) is int and wild[0].bit_length() < 200
        return is_one and self._ignores_size

    @cached_property
    def _ignores_size(self) -> bool:
        return rounding.ignores_size(self._root.reachable())

    def _is_plain(self, found: Survey) -> bool:
        if found.wild_numbers and not self.has_one_big_integer(found):
            return False
        if found.lone_surrogate or not self._fanout.is_bearable(found.depth):
            return False
        return not any(
            implementation_defined.doubt(node, n) for node in self._picky for n in found.numbers
        )


class Oracle:
    def __init__(
        self, schema: Schema, has_loose_decimal: Callable[[Json], bool] = lambda _: False
    ) -> None:
        self.schema = schema
        self._has_loose_decimal = has_loose_decimal

    def is_valid(self, value: Json) -> bool:
        """Whether the keywords hold, with `format` as an annotation."""
        return self._exact.verdict(value, survey(value))[0]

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
        except limits.PastLimitError as error:  # what we do not read, we do not judge
            deep = error.name == "max_depth"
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
        if expect is Expect.EITHER:
            return True
        return self._second.accepts(text, self.schema.place) is (expect is Expect.ACCEPT)

    @cached_property
    def minds_how_numbers_are_spelt(self) -> bool:
        return any(node.draft4_integer for node in self.schema.root.reachable())

    @cached_property
    def _exact(self) -> _Judge:
        return _Judge(self.schema.root)

    @cached_property
    def _other_readings(self) -> list[tuple[str, _Judge]]:
        schema = self.schema
        roots = {verdict.DEPENDENCIES: schema.legacy_root, verdict.ONE_WAY: schema.one_way_root}
        return [(name, _Judge(root)) for name, root in roots.items() if root is not schema.root]

    @cached_property
    def _rounded(self) -> _Judge:
        root = rounding.rounded_schema(self.schema.root)
        return self._exact if root is self.schema.root else _Judge(root)

    @cached_property
    def _rounding_reaches_tame_numbers(self) -> bool:
        """A big integer of the schema's stays beyond all of them, unless it overflows."""
        wild = rounding.wild_numbers(self.schema.root.reachable())
        return not all(rounding.is_big_integer(each) and not _overflows(each) for each in wild)

    @cached_property
    def _second(self) -> "SecondOpinion":
        from conformance.schema.second import shared_opinion

        return shared_opinion(self.schema)

    @limits.roomy
    def _label(self, value: Json, of_text: list[str], text: str | None) -> Label:
        found = survey(value)
        valid, latitude = self._exact.verdict(value, found)
        for name, reading in self._other_readings:
            if reading.verdict(value, found)[0] != valid:
                latitude.append(name)
        if found.lone_surrogate:
            latitude.append(verdict.LONE_SURROGATE)
        if found.numbers:
            latitude += self._open_for_numbers(value, found, valid)
        if valid and self._has_loose_decimal(value):
            latitude.append(verdict.LOOSE_DECIMAL)
        if valid and found.depth > verdict.PORTABLE_DEPTH:
            latitude.append(verdict.DEPTH)
        if valid and _is_large(value, found, text):
            latitude.append(verdict.SIZE)
        if latitude or of_text:
            return Label(Expect.EITHER, tuple(dict.fromkeys(of_text + latitude)), value, valid)
        return Label(Expect.ACCEPT if valid else Expect.REJECT, (), value, valid)

    def _open_for_numbers(self, value: Json, found: Survey, valid: bool) -> Iterator[str]:
        if self._exact.has_one_big_integer(found):  # most of the sweep's, so worth a short cut
            yield from [verdict.BIG_INTEGER] * valid
            return
        unfit = [number for number in found.wild_numbers if not fits_binary64(number)]
        is_touched = found.wild_numbers or self._rounding_reaches_tame_numbers
        turns_on_rounding = False
        if unfit or (is_touched and self._rounded is not self._exact):
            rounded = map_numbers(value, to_binary64) if unfit else value
            still_valid, _ = self._rounded.verdict(rounded, survey(rounded) if unfit else found)
            turns_on_rounding = still_valid != valid
            if turns_on_rounding or (valid and any(map(_overflows, unfit))):
                yield verdict.BINARY64
        if valid and found.wild_numbers:
            outcome = evaluate.evaluate(self.schema.root, value)
            for number in rounding.unbidden_numbers(value, outcome):
                if is_whole(number):
                    yield verdict.BIG_INTEGER
                elif not (turns_on_rounding or _is_long(number)):
                    yield verdict.LONG_FRACTION
        if valid and any(map(_is_long, found.numbers)):
            yield verdict.SIZE


def _overflows(number: Number) -> bool:
    return to_binary64(number) in (INFINITE, -INFINITE)


def _is_long(number: Number) -> bool:
    if isinstance(number, int):
        return abs(number) >= _TOO_LONG
    return len(str(number)) > verdict.PORTABLE_DIGITS


def _is_large(value: Json, found: Survey, text: str | None) -> bool:
    if text is None:
        digits = verdict.PORTABLE_DIGITS * len(found.numbers)  # a longer one is `either` too
        if found.most_bytes + digits <= verdict.PORTABLE_BYTES:
            return False
        text = write(value)
    return len(text.encode(errors="surrogatepass")) > verdict.PORTABLE_BYTES
