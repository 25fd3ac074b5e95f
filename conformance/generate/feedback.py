"""A search that learns from the target: documents that made it do something new are varied.

Something new is a reason for a refusal, or a step in the code of a Python target. The constants of
that code, and the values that its reasons quote, are tried at every place.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from msgspec.structs import replace

from conformance.case import Case
from conformance.choices import SeededChoices, pick
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, replaced, walk
from conformance.document.values import SAFE_INTEGER, Json, has_surrogate, type_of
from conformance.errors import InputError
from conformance.generate import mistakes
from conformance.generate.cases import SIZES, Generator
from conformance.schema.verdict import Expect
from conformance.solve.search import found

Constant = str | int

_QUOTED = re.compile(r"'([^']{1,60})'|\"([^\"]{1,60})\"|`([^`]{1,60})`|(-?\b[0-9]{1,15}\b)")
_VARYING = re.compile(r"""['"`\[{].*['"`\]}]|[0-9]+""", re.DOTALL)
_MOST_KEPT, _MOST_CONSTANTS, _MOST_PLACES, _MOST_SEEN = 1_000, 2_000, 500, 500_000
_LONGEST = 20_000  # characters of a document that is varied
_LONGEST_RUN = 5_000  # characters or items, where a constant is tried as a length
_FIRST_DRAWS = 30
_BARREN = 1_000  # tries in a row that give no new document, after which there is none


class Feedback:
    def __init__(self, generator: Generator, seed: int) -> None:
        self._generator = generator
        self._choices = SeededChoices(seed, "feedback")
        self._kept: list[Json] = []
        self._reasons: set[str] = set()
        self._constants: dict[Constant, None] = {}
        # For each place of a valid document, with `*` for an index: an example, and how many of the
        # constants have been tried there.
        self._places: dict[tuple[Steps, str], tuple[Json, Steps]] = {}
        self._tried: dict[tuple[Steps, str], int] = {}

    def learn(self, case: Case, reason: str, of_new_code: Json = None) -> None:
        """Take in what the target made of a case, from any phase.

        `of_new_code` lists the constants of the code that it reached for the first time, if any.
        """
        reached_new_code = isinstance(of_new_code, list)
        constants = of_new_code if reached_new_code else []
        shape = _VARYING.sub("", reason[:300])
        is_new_reason = shape not in self._reasons and len(self._reasons) < _MOST_KEPT
        if is_new_reason:
            self._reasons.add(shape)
            quoted = (
                int(number) if number else "".join(texts)
                for *texts, number in _QUOTED.findall(reason)
            )
            constants = [*constants, *quoted]
        for constant in filter(_is_usable, constants):
            if len(self._constants) < _MOST_CONSTANTS:
                self._constants.setdefault(constant)
        if (is_new_reason or reached_new_code) and len(self._kept) < _MOST_KEPT:
            self._keep(case)

    def cases(self) -> Iterator[Case]:
        """Without end, unless the schema runs out of documents. The caller names them."""
        seen: set[int] = set()
        barren = 0
        for case in self._attempts():
            barren += 1
            if case and hash(case.text) not in seen:
                barren = 0
                if len(seen) > _MOST_SEEN:
                    seen.clear()
                seen.add(hash(case.text))
                yield case
            elif barren > _BARREN:
                return

    def _keep(self, case: Case) -> None:
        with suppress(InputError):
            if len(case.text) <= _LONGEST and not case.latitude:
                self._kept.append(parse(case.text))
                self._note_places(case, self._kept[-1])

    def _note_places(self, case: Case, document: Json) -> None:
        for steps, value in walk(document) if case.expect is Expect.ACCEPT else ():
            place = tuple("*" if isinstance(step, int) else step for step in steps), type_of(value)
            # An empty array has no item to repeat, so it gives way to a later example.
            is_new = place not in self._places or (value and at(*self._places[place]) == [])
            if is_new and len(self._places) < _MOST_PLACES:
                self._places[place], self._tried[place] = (document, steps), 0

    def _attempts(self) -> Iterator[Case | None]:
        for _ in range(_FIRST_DRAWS):
            if (case := self._fresh()) and len(case.text) <= _LONGEST:
                self._note_places(case, parse(case.text))
            yield case
        while True:
            yield from self._next_constant()
            yield from (self._varied() for _ in range(4))
            yield (
                self._fresh()
                if self._choices.below(2)
                else self._generator.near_miss(self._choices)
            )

    def _fresh(self) -> Case | None:
        return self._generator.valid(self._choices, SIZES[:-3])

    def _next_constant(self) -> Iterator[Case | None]:
        """At the place that has had the fewest. The outermost code gave the first."""
        place = min(self._tried, key=self._tried.__getitem__, default=None)
        if place is not None and self._tried[place] < len(self._constants):
            constant = list(self._constants)[self._tried[place]]
            self._tried[place] += 1
            document, steps = self._places[place]
            for value in _with_constant(at(document, steps), constant):
                yield self._case(replaced(document, steps, value), steps)

    def _varied(self) -> Case | None:
        """A kept document, most often a recent one, with a constant or a part of another in it."""
        choices, kept = self._choices, self._kept
        if not kept:
            return None
        document = pick(choices, kept[-8:] if choices.below(2) else kept)
        steps, value = pick(choices, list(walk(document)))
        if self._constants and choices.below(3):
            constants = list(self._constants)
            constant = pick(choices, pick(choices, (constants[:20], constants[-20:], constants)))
            values = list(_with_constant(value, constant))
        else:
            donor = (
                pick(choices, kept) if choices.below(2) else self._generator.document(choices, 20)
            )
            parts = dict(walk(donor)) if found(donor) else {}
            values = list(_from_donor(value, parts.get(steps, value)))
        return (
            self._case(replaced(document, steps, pick(choices, values)), steps) if values else None
        )

    def _case(self, document: Json, steps: Steps) -> Case | None:
        """Only a valid document, or one with a single fault, shows what went wrong."""
        generator = self._generator
        case = generator.case("random", document, mistakes.RANDOM, self._choices, keep=steps)
        if case.expect is not Expect.REJECT:
            return case
        fault, *more = generator.contract.oracle.violations(parse(case.text))
        if more:
            return None
        place = fault.pointer
        mistake = mistakes.unenforced(fault.keyword)
        return replace(
            case,
            mistake=mistake,
            pointer=place,
            place=place,
            keyword=fault.keyword,
            location=fault.location,
        )


def _is_usable(constant: Json) -> bool:
    if type(constant) is int:
        return abs(constant) < SAFE_INTEGER
    return type(constant) is str and 0 < len(constant) <= 60 and not has_surrogate(constant)


def _with_constant(value: Json, constant: Constant) -> Iterator[Json]:
    """The value, changed so that code which looks for the constant may find it."""
    if isinstance(constant, str):
        if isinstance(value, str):
            yield from dict.fromkeys((constant, constant + value, value + constant))
        elif isinstance(value, dict) and constant not in value:
            yield from (
                value | {constant: member} for member in (*list(value.values())[:1], "a", True)
            )
        elif isinstance(value, list):
            yield [*value, constant]
    elif type(value) in (int, Decimal):
        yield from (constant, constant + 1, constant - 1)
    elif isinstance(value, str | list) and 1 < constant < _LONGEST_RUN and (value or value == ""):
        unit: Json = value[-1:] or "a"
        yield from ((value + unit * length)[:length] for length in (constant, constant + 1))
        yield from [str(constant)] if isinstance(value, str) else ()


def _from_donor(value: Json, other: Json) -> Iterator[Json]:
    yield other
    if isinstance(value, dict) and isinstance(other, dict):
        yield from (other | value, value | other)
    elif isinstance(value, list) and isinstance(other, list):
        yield from (value + other, other + value)
