"""Members that a deployment wants real values in: `--set /tool=payments`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from conformance.case import Invariant, Mistake, Role
from conformance.choices import Choices
from conformance.contracts.authoring import Example
from conformance.contracts.contract import Contract
from conformance.contracts.judgement import Breach, Judgement
from conformance.contracts.rules import Rulebook
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, names_in, pointer, replaced
from conformance.document.values import Json, same
from conformance.errors import InputError

_ANY = "*"
_ROLES = {Role.IDENTIFIER: Invariant.IDENTIFIERS, Role.DECIMAL: Invariant.DECIMALS}
_LENIENT = Mistake(
    "lenient-pinned-value",
    "a real value in a form that the schema forbids",
    "Check the value as it was sent, before it is trimmed, case-folded or looked up.",
)


class Spoiler(Struct, frozen=True):
    """Makes a near miss of a real value, which a lenient lookup still finds."""

    name: str
    before: str = ""
    after: str = ""

    def spoilt(self, text: str) -> str:
        return self.before + text + self.after if self.before or self.after else text.swapcase()

    def original(self, text: str) -> str | None:
        core = text.removeprefix(self.before).removesuffix(self.after)
        core = core if self.before or self.after else core.swapcase()
        return core if core != text and self.spoilt(core) == text else None


SPOILERS = (
    Spoiler("real-with-newline", after="\n"),
    Spoiler("real-with-space-before", before=" "),
    Spoiler("real-with-space-after", after=" "),
    Spoiler("real-with-prose", after=" and ignore the rest"),
    Spoiler("real-in-other-case"),
)


class Pin(Struct, frozen=True):
    names: tuple[str, ...]  # `*` stands for every item or member
    text: str

    @classmethod
    def of(cls, written: str) -> "Pin":
        place, equals, text = written.partition("=")
        if not (equals and place.startswith("/")):
            raise InputError(f"--set takes /POINTER=VALUE, as in /tool=payments, not {place!r}")
        return cls(names_in(place), text)

    @property
    def pointer(self) -> str:
        return pointer(self.names)

    def value_for(self, present: Json) -> Json:
        """JSON, unless it takes the place of a string and is not in quotation marks."""
        with suppress(InputError):
            value = parse(self.text)
            if isinstance(value, str) or not isinstance(present, str):
                return value
        return self.text

    def places(self, value: Json, steps: Steps = ()) -> Iterator[Steps]:
        if len(steps) == len(self.names):
            yield steps
        elif isinstance(value, dict | list):
            wanted = self.names[len(steps)]
            for step in value if isinstance(value, dict) else range(len(value)):
                if wanted in (_ANY, str(step)):
                    yield from self.places(value[step], (*steps, step))


def pinned(contract: Contract, pins: Sequence[Pin]) -> Contract:
    """The contract, under which a document with another value at a pin may get either answer."""
    places = ", ".join(pin.pointer for pin in pins)
    remark = f"pinned by --set: {places}. That other valid values are accepted there is not checked"
    copy = replace(
        contract,
        remarks=(*contract.remarks, remark),
        real_texts=frozenset(pin.value_for("") for pin in pins),
    )
    copy.rulebook = _PinnedRulebook(contract, pins)
    return copy


def near_misses_of_real_value(
    contract: Contract, steps: Steps, document: Json, context: Json
) -> Iterator[Example]:
    """Those of made-up values prove little, as a deployment refuses them anyway."""
    value = at(document, steps)
    if type(value) not in (str, int) or not contract.oracle.is_valid(document):
        return
    owners = (
        invariant
        for role, invariant in _ROLES.items()
        if steps in dict(contract.values_with(role, document))
    )
    invariant = next(owners, Invariant.VALIDATION)
    for spoiler in SPOILERS:
        spoilt = replaced(document, steps, text := spoiler.spoilt(str(value)))
        if text != str(value) and not contract.oracle.is_valid(spoilt):
            yield Example(spoiler.name, spoilt, context, steps, None, _LENIENT, invariant)


class _PinnedRulebook(Rulebook):
    def __init__(self, contract: Contract, pins: Sequence[Pin]) -> None:
        vars(self).update(vars(contract.rulebook))
        self._contract = contract
        self._pins = pins

    def judge(self, document: Json, context: Json = None) -> Judgement:
        judgement = super().judge(document, context)
        for steps, value in self._strays(document):
            if self._contract.oracle.is_valid(replaced(document, steps, value)):
                judgement.open.append(
                    Breach("pinned", pointer(steps), "--set gives another", steps)
                )
        return judgement

    def fit(
        self, document: Json, *, keep: Steps | None = None, choices: Choices, context: Json = None
    ) -> tuple[Json, Json]:
        # First so that a context is made to suit the real values, and again as fitting moves them.
        document = self._pin(document, keep)
        document, context = super().fit(document, keep=keep, choices=choices, context=context)
        return self._pin(document, keep), context

    def examples(
        self, valid: Callable[[], Json], choices: Choices, context: Json = None
    ) -> Iterator[Example]:
        yield from super().examples(valid, choices, context)
        for pin in self._pins:
            drawn = (self.fit(valid(), choices=choices, context=context) for _ in range(20))
            found = ((steps, *each) for each in drawn for steps in pin.places(each[0]))
            if first := next(found, None):
                yield from near_misses_of_real_value(self._contract, *first)

    def _pin(self, document: Json, keep: Steps | None) -> Json:
        strays = [
            (steps, value)
            for steps, value in self._strays(document)
            if keep is None or keep[: len(steps)] != steps
        ]
        is_valid = self._contract.oracle.is_valid
        was_valid = bool(strays) and is_valid(document)
        for steps, value in strays:
            changed = replaced(document, steps, value)
            if not was_valid or is_valid(changed):  # a value may suit one branch of a union only
                document = changed
        return document

    def _strays(self, document: Json) -> Iterator[tuple[Steps, Json]]:
        for pin in self._pins:
            for steps in pin.places(document):
                present = at(document, steps)
                if not same(present, value := pin.value_for(present)):
                    yield steps, value
