"""A body that a service wrote, held to a schema by the exact oracle."""

from collections.abc import Callable, Iterator
from functools import cached_property

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.clusters import by_key
from conformance.contracts.contract import Contract
from conformance.document.parse import NotJsonError, inspect
from conformance.document.pointer import at, steps_to
from conformance.document.values import Json
from conformance.document.write import write
from conformance.errors import InputError
from conformance.invariants.check import Failure, observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.differences import place_of
from conformance.invariants.terms import OWNERS
from conformance.scenario import Scenario
from conformance.schema.node import Node
from conformance.schema.verdict import Expect, Violation

_MOST_VIOLATIONS = 50
_MOST_SHOWN = 200_000  # characters of a body
_HINT = "Write only what the schema allows, or correct the schema."
_NUMBER_HINT = "Keep a decimal as a string, or an exact decimal type, all the way to the writer."


class BodyJudge:
    """`subject` names the body in messages. `mask` takes credentials out of a text."""

    def __init__(self, contract: Contract, subject: str, mask: Callable[[str], str] = str) -> None:
        self.contract = contract
        self._subject = subject
        self._mask = mask
        self._confirmed: set[tuple[str, str]] = set()

    @cached_property
    def invariants(self) -> set[Invariant]:
        """Those that a body is judged on."""
        roles = map(self.contract.role_of, self._nodes.values())
        return {Invariant.VALIDATION, *(OWNERS[role] for role in roles if role in OWNERS)}

    def owner(self, violation: Violation) -> Invariant:
        node = self._nodes.get(violation.location)
        roles = map(self.contract.role_of, (node, *node.in_place()) if node else ())
        return next((OWNERS[role] for role in roles if role in OWNERS), Invariant.VALIDATION)

    def flaws(self, body: bytes) -> Iterator[Failure]:
        try:
            text = body.decode()
        except UnicodeDecodeError:
            yield self._unreadable(body.decode(errors="replace"), "bytes that are not UTF-8")
            return
        oracle = self.contract.oracle
        label = oracle.label(text)
        if label.expect is Expect.ACCEPT:
            return
        try:
            value = inspect(text).value
        except NotJsonError as error:
            yield self._unreadable(text, str(error))
            return
        except InputError:  # past a limit, so not judged
            return
        # A lone surrogate or a duplicate key in one place excuses nothing in another.
        if label.expect is Expect.REJECT or oracle.label_value(value).expect is Expect.REJECT:
            violations = oracle.violations(value)[:_MOST_VIOLATIONS]
            edges = {(each.location, each.keyword) for each in violations}
            if edges <= self._confirmed or oracle.confirms(write(value), Expect.REJECT):
                self._confirmed |= edges
                shown = self._mask(text[:_MOST_SHOWN])
                yield from (self._flaw(each, value, shown) for each in _distinct(violations))

    @cached_property
    def _nodes(self) -> dict[str, Node]:
        return {node.location: node for node in self.contract.schema.root.reachable()}

    def _flaw(self, violation: Violation, document: Json, shown: str) -> Failure:
        steps = steps_to(document, violation.pointer) or ()
        value, invariant, keyword = at(document, steps), self.owner(violation), violation.keyword
        is_number = invariant is Invariant.DECIMALS and not isinstance(value, str | dict | list)
        is_number = is_number and value is not None and not isinstance(value, bool)
        what = "has a decimal as a JSON number" if is_number else f"breaks its schema's `{keyword}`"
        diagnosis = Diagnosis(
            "decimal-as-number" if is_number else f"response-{keyword}",
            f"{self._subject} {what}",
            _NUMBER_HINT if is_number else _HINT,
            code="decimal-as-number" if is_number else "response-breaks-schema",
        )
        return observed(
            invariant,
            diagnosis,
            f"what {violation.location} allows",
            self._mask(violation.message),
            text=shown,
            pointer=self._mask(violation.pointer),
            place=self._mask(place_of(steps)),
            scenario=Scenario(value=self._mask(write(value)[:_MOST_SHOWN])),
        )

    def _unreadable(self, text: str, why: str) -> Failure:
        hint = "Write one JSON text in UTF-8: no `NaN` or `Infinity`, and every string escaped."
        message, shown = f"{self._subject} is not JSON", self._mask(text[:_MOST_SHOWN])
        diagnosis = Diagnosis("not-json", message, hint, code="output-not-json")
        return observed(Invariant.VALIDATION, diagnosis, "JSON", self._mask(why), text=shown)


def _distinct(violations: list[Violation]) -> Iterator[Violation]:
    """An object that lacks several members has one flaw: most often it is of another type."""
    for first, *rest in by_key(
        violations, lambda each: (each.pointer, each.location, each.keyword)
    ):
        if rest and first.keyword == "required":
            yield replace(first, message=f"{first.message}; so are others")
        else:
            yield from (first, *rest)
