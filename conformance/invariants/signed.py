"""What the canonical form asks of one document, and what a target's text for it stands for."""

from decimal import Decimal
from functools import cached_property

from msgspec.structs import replace

from conformance.contracts.canonical_form import NO_PART, CanonicalForm
from conformance.document.canonical import NAMED_PROFILES, OLPC, canonical, fits_binary64
from conformance.document.pointer import names_in
from conformance.document.values import Json, Number, is_number, is_whole, same
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.form import with_controls_escaped
from conformance.invariants.outputs import Output, read_output
from conformance.schema.rounding import is_big_float

_WRONG_PART = Diagnosis(
    "wrong-part",
    "the canonical text does not hold the part that is signed",
    "Write what `[canonical]` in the contract's manifest covers: the part under `of`, less "
    "`without`, and less nulls if `drop_nulls`. With no such table, that is the whole document.",
    code="canonical-wrong-part",
)


class Signed:
    def __init__(self, form: CanonicalForm, document: Json) -> None:
        self._form = form
        self._document = document
        self._part = form.part(document)

    @cached_property
    def _numbers(self) -> list[Number]:
        return numbers_in(self._part)

    @cached_property
    def _numbers_are_plain(self) -> bool:
        """A big float would be written as an integer, and refused when it is sent again."""
        return all(fits_binary64(each) and not is_big_float(each) for each in self._numbers)

    @property
    def is_impossible(self) -> bool:
        """Whether the form has no text for the value, so that a target may refuse it."""
        if self._form.function:
            return self._numbers_are_plain and self.text is None
        return self._form.profile == OLPC and Decimal in map(type, self._numbers)

    @property
    def is_judged(self) -> bool:
        return self._part is not NO_PART and self._numbers_are_plain and not self.is_impossible

    @cached_property
    def text(self) -> str | None:
        """None where the form does not settle the very bytes."""
        if self._form.function:
            return self._form.text_by_function(self._document)
        return _text(self._part, self._numbers, self._form.profile)

    def text_of_what_is_kept(self, written: str | None, emitted: str | None) -> str | None:
        """Under `--tolerate`: the text for the value that the target kept."""
        form = self._form
        if form.function:
            kept = read_output("emitted", "emit", emitted)
            return self.text if kept.flaw else form.text_by_function(kept.value)
        kept = self._parsed(written)
        is_other = not kept.flaw and not same(kept.value, self._part)
        return profile_text(kept.value, form.profile) if is_other else self.text

    def read(self, text: str | None) -> Output:
        """Its value is the whole document. A function's text is not read, but compared."""
        form, document = self._form, self._document
        if form.function and text is not None:
            return Output("canonical", text, document)
        output = self._parsed(text)
        if output.flaw:
            return output
        whole = form.restored(document, output.value)
        if self._is_another_part(output.value) or not same(form.part(whole), output.value):
            return replace(output, flaw=_WRONG_PART)
        return replace(output, value=whole)

    def _parsed(self, text: str | None) -> Output:
        if text is None or self._form.profile != OLPC:
            return read_output("canonical", "canonical", text)
        output = read_output("canonical", "canonical", with_controls_escaped(text))
        return replace(output, shown=text)

    def _is_another_part(self, written: Json) -> bool:
        """The document in place of its part, or one member in place of the document."""
        part = self._part
        if not isinstance(written, dict) or same(written, part):
            return False
        if self._form.of:
            name = names_in(self._form.of)[0]
            return name in written and not (isinstance(part, dict) and name in part)
        return isinstance(part, dict) and any(same(written, each) for each in part.values())


def profile_text(document: Json, profile: str | None) -> str | None:
    """The canonical text of a document, where the profile settles it."""
    return _text(document, numbers_in(document), profile)


def _text(value: Json, numbers: list[Number], profile: str | None) -> str | None:
    if profile is None or profile not in NAMED_PROFILES or not all(map(fits_binary64, numbers)):
        return None
    if profile == "canonicaljson" and not all(map(is_whole, numbers)):
        return None
    if profile == OLPC and Decimal in map(type, numbers):
        return None
    return canonical(value, profile).decode()


def numbers_in(document: Json) -> list[Number]:
    values = [document]
    for value in values:
        if type(value) is dict:
            values += value.values()
        elif type(value) is list:
            values += value
    return list(filter(is_number, values))
