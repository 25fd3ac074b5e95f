"""A body that a service wrote, held to a schema by the exact oracle."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.contracts.contract import Contract
from conformance.document.differences import place_of
from conformance.document.parse import NotJsonError, inspect
from conformance.document.pointer import Steps, at, pointer, steps_to
from conformance.document.values import Json, type_of
from conformance.document.write import excerpt, write
from conformance.errors import InputError
from conformance.invariants.check import Failure, observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.terms import OWNERS
from conformance.scenario import Scenario
from conformance.schema.evaluate import evaluate, violations
from conformance.schema.node import Node
from conformance.schema.verdict import BOM, DUPLICATE_KEY, LONE_SURROGATE, Expect, Violation
from conformance.targets.http.disclosure import Disclosure, is_marked_secret

_HINT = "Write only what the schema allows, or correct the schema."
_NUMBER_HINT = "Keep a decimal as a string, or an exact decimal type, all the way to the writer."
_EXCUSES_NOTHING = {BOM, DUPLICATE_KEY, LONE_SURROGATE}  # in one place, for what is in another
_CLOSING = ("additionalProperties", "unevaluatedProperties")
# The keywords whose messages quote none of the value.
_DISCREET = frozenset(
    (
        *("dependentRequired", "propertyNames", *_CLOSING),
        *("anyOf", "oneOf", "contains", "uniqueItems", "items", "unevaluatedItems"),
        *(end + what for end in ("min", "max") for what in ("Items", "Properties", "Contains")),
    )
)


class Flaw(NamedTuple):
    steps: Steps
    violation: Violation
    missing: tuple[str, ...] = ()  # the required members that are not there


class BodyJudge:
    """`subject` names the body in messages, and `status` tells it from others in waivers."""

    def __init__(
        self, contract: Contract, subject: str, disclosure: Disclosure, status: str = ""
    ) -> None:
        self.contract = contract
        self.gaps: dict[str, None] = {}  # why some bodies were not judged
        self._subject = subject
        self._status = status
        self._shown = disclosure
        self._confirmed: set[tuple[str, str]] = set()

    @cached_property
    def invariants(self) -> set[Invariant]:
        """Those that a body is judged on."""
        roles = map(self.contract.role_of, self._nodes.values())
        return {Invariant.VALIDATION, *(OWNERS[role] for role in roles if role in OWNERS)}

    def read(self, body: bytes) -> tuple[Json, list[Flaw]] | Failure:
        """Its value, and what is wrong with that; or the failure, if it is not JSON."""
        try:
            text = body.decode()
            label = self.contract.oracle.label(text)
            if label.expect is Expect.ACCEPT:
                return label.value, []
            parsed = inspect(text)
        except UnicodeDecodeError:
            return self._unreadable(body, "bytes that are not UTF-8")
        except NotJsonError as error:
            return self._unreadable(body, str(error))
        except InputError as error:
            self.gaps[f"{self._subject} is not judged where it is past a limit: {error}"] = None
            return None, []
        if parsed.duplicates:
            self.gaps[f"{self._subject} holds a key twice, and only the last is judged"] = None
        return parsed.value, [] if label.valid else self.flaws(parsed.value)

    def flaws(self, value: Json) -> list[Flaw]:
        oracle = self.contract.oracle
        label = oracle.label_value(value)
        if label.valid:
            return []
        found = list(self._within(self.contract.schema.root, value, ()))
        edges = {(each.violation.location, each.violation.keyword) for each in found}
        if _EXCUSES_NOTHING.issuperset(label.latitude) and (
            edges <= self._confirmed or oracle.confirms(write(value), Expect.REJECT)
        ):
            self._confirmed |= edges
            return found
        self.gaps[f"{self._subject} holds a value on which validators may differ"] = None
        return []

    def failures(self, document: Json, flaws: list[Flaw]) -> Iterator[Failure]:
        """One for each place of the schema and way of failing, however many rows share it."""
        seen = set()
        for flaw in flaws:
            violation, value = flaw.violation, at(document, flaw.steps)
            kind = type_of(value) if violation.keyword == "type" else ""
            for detail in flaw.missing or (kind,):
                key = place_of(flaw.steps), violation.location, violation.keyword, detail
                if key not in seen:
                    seen.add(key)
                    yield self._failure(document, flaw, detail)

    @cached_property
    def _nodes(self) -> dict[str, Node]:
        return {node.location: node for node in self.contract.schema.root.reachable()}

    def _within(self, node: Node, value: Json, steps: Steps) -> Iterator[Flaw]:
        """A union is looked into where its value's type leaves one branch, as beside a null."""
        for violation in violations(evaluate(node, value)):
            inner = steps_to(value, violation.pointer) or ()
            part, holder = at(value, inner), self._nodes[violation.location]
            union = {"anyOf": holder.any_of, "oneOf": holder.one_of}.get(violation.keyword, [])
            meant = [each for each in union if _takes_its_type(each, part)]
            if len(meant) == 1 and isinstance(part, dict | list):
                yield from self._within(meant[0], part, (*steps, *inner))
            elif violation.keyword == "required":
                missing = tuple(name for name in holder.required if name not in part)
                yield Flaw((*steps, *inner), violation, missing)
            else:
                yield Flaw((*steps, *inner), violation)

    def _failure(self, document: Json, flaw: Flaw, detail: str) -> Failure:
        steps, violation, shown = flaw.steps, flaw.violation, self._shown
        value, keyword, node = (
            at(document, steps),
            violation.keyword,
            self._nodes[violation.location],
        )
        nodes = (node, *node.in_place())
        roles = map(self.contract.role_of, nodes)
        invariant = next((OWNERS[role] for role in roles if role in OWNERS), Invariant.VALIDATION)
        is_secret = shown.is_secret(steps) or any(is_marked_secret(each.source) for each in nodes)
        got = violation.message
        if flaw.missing:
            got = f"the required member {excerpt(detail)} is missing"
        elif (is_secret or isinstance(value, dict | list)) and keyword not in _DISCREET:
            got = f"a value of the type {type_of(value)}, which `{keyword}` does not allow"
        # Nothing describes an undeclared member, so it may be anything. Its name is the fault.
        is_secret |= keyword in _CLOSING and not shown.is_whole
        diagnosis = Diagnosis(
            f"response-{keyword}",
            f"{self._subject} breaks its schema's `{keyword}`",
            _HINT,
            code="response-breaks-schema",
        )
        if invariant is Invariant.DECIMALS and type_of(value) == "number":
            message = f"{self._subject} has a decimal as a JSON number"
            diagnosis = Diagnosis("decimal-as-number", message, _NUMBER_HINT)
        return observed(
            invariant,
            diagnosis,
            f"what {violation.location} allows",
            shown.masked(got),
            text=shown.around(document, steps, is_secret=is_secret),
            pointer=shown.masked(pointer(steps)),
            place=shown.masked(place_of(steps)),
            scenario=Scenario(value=shown.value(value, is_secret=is_secret)),
            roots=(shown.masked(f"{diagnosis.name}:{_culprit(flaw, value)}"),),
            detail=f"{self._status} {detail}".strip(),
        )

    def _unreadable(self, body: bytes, why: str) -> Failure:
        hint = "Write one JSON text in UTF-8: no `NaN` or `Infinity`, and every string escaped."
        message = f"{self._subject} is not JSON"
        diagnosis = Diagnosis("not-json", message, hint, code="output-not-json")
        text = self._shown.text(body.decode(errors="replace")) if self._shown.is_whole else ""
        found = observed(Invariant.VALIDATION, diagnosis, "JSON", why, text=text)
        return replace(found, detail=self._status)


def _takes_its_type(branch: Node, value: Json) -> bool:
    faults = violations(evaluate(branch, value))
    return not any(
        each.keyword in ("type", "enum", "const") and not each.pointer for each in faults
    )


def _culprit(flaw: Flaw, value: Json) -> str:
    """One member that is wrong is one cause, in however many responses."""
    keyword = flaw.violation.keyword
    if flaw.missing:  # an object that lacks several is most often of another type
        return flaw.missing[0]
    if keyword == "additionalProperties" or (keyword == "type" and value is None):
        return ""  # a habit of the writer, or of the description
    return next((step for step in reversed(flaw.steps) if isinstance(step, str)), "")
