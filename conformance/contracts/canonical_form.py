"""The canonical form that a contract names: which part of a document is signed, and how."""

from typing import Any, Final

from msgspec import Struct

from conformance.contracts.modules import failure_of
from conformance.document.canonical import OLPC
from conformance.document.pointer import Steps, at, pointer, replaced, steps_to
from conformance.document.values import Json, is_whole, map_numbers
from conformance.errors import InputError

NO_PART: Final = object()


class CanonicalForm(Struct, frozen=True):
    profile: str | None = None  # by default, the one that the target names
    of: str = ""
    without: frozenset[str] = frozenset()  # pointers into the part
    drop_nulls: bool = False
    function: Any = None  # from a value to its text, in place of all the above

    @property
    def is_a_document(self) -> bool:
        """Whether the canonical text is JSON for the whole value, and so can be sent again."""
        is_partial = self.of or self.without or self.drop_nulls
        return not (is_partial or self.function or self.profile == OLPC)

    def part(self, document: Json) -> Json:
        """What is signed of a document, or NO_PART."""
        if (steps := steps_to(document, self.of)) is None:
            return NO_PART
        part = at(document, steps)
        return self._pruned(part, ()) if self.without or self.drop_nulls else part

    def restored(self, document: Json, written: Json) -> Json:
        """The document that a written part stands for, with what is not signed put back."""
        steps = steps_to(document, self.of) or ()
        return replaced(document, steps, self._merged(at(document, steps), written, ()))

    def text_by_function(self, document: Json) -> str | None:
        """None where the function says that the value has no canonical form."""
        value = map_numbers(document, lambda n: int(n) if is_whole(n) else float(n))
        try:
            text = self.function(value)
            text = text.decode() if isinstance(text, bytes) else text
        except ValueError:
            return None
        except Exception as error:
            advice = "For a value that has no canonical form, return None or raise ValueError."
            raise failure_of("the canonical function", error, document, advice) from error
        if text is None or isinstance(text, str):
            return text
        raise InputError(f"the canonical function must return text, not {type(text).__name__}")

    def _leaves_out(self, steps: Steps, member: Json) -> bool:
        return (member is None and self.drop_nulls) or pointer(steps) in self.without

    def _pruned(self, value: Json, steps: Steps) -> Json:
        if isinstance(value, list):
            return [self._pruned(item, (*steps, index)) for index, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        return {
            name: self._pruned(member, (*steps, name))
            for name, member in value.items()
            if not self._leaves_out((*steps, name), member)
        }

    def _merged(self, sent: Json, written: Json, steps: Steps) -> Json:
        if isinstance(sent, list) and isinstance(written, list) and len(sent) == len(written):
            return [self._merged(sent[i], written[i], (*steps, i)) for i in range(len(sent))]
        if not (isinstance(sent, dict) and isinstance(written, dict)):
            return written
        unsigned = {k: v for k, v in sent.items() if self._leaves_out((*steps, k), v)}
        return unsigned | {k: self._merged(sent.get(k), v, (*steps, k)) for k, v in written.items()}
