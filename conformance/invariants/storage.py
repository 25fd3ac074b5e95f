"""What is read back, compared with what was written.

A server may tidy free text, add members, and keep its own counters and times. Nothing in a
description marks a counter, so a member counts as stored only once it has come back as written.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import NamedTuple

from conformance.case import Invariant, Role
from conformance.contracts.contract import Contract
from conformance.document.parse import parse
from conformance.document.pointer import Steps
from conformance.document.values import ABSENT, Json, identity, is_number, is_whole, same
from conformance.errors import InputError
from conformance.invariants import diagnoses
from conformance.invariants.diagnoses import Diagnosis, likely_cause
from conformance.invariants.roles import keeps_role
from conformance.invariants.terms import OWNERS
from conformance.schema.node import Node
from conformance.targets.api.values import (
    annotation,
    branches,
    declared_at,
    holds,
    member_of,
    value_at,
)

IGNORED = Diagnosis(
    "update-ignored",
    "an accepted update leaves a member that it names as it was",
    "Store every member that an update names, or mark the member `readOnly`.",
)

_PLAIN = re.compile(r"[A-Za-z0-9]+(?:[ ._-][A-Za-z0-9]+)*")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIMES = ("date", "date-time", "time", "duration")
_OPAQUE = ("password", "binary")
_MOST_ITEMS = 30  # of an array that is matched in any order
_SHORTEST_COLUMN = 8  # characters. A shorter old value only happens to begin the new one
_ENOUGH_LIKENESS = 5_000
_UNCERTAIN = (diagnoses.CHANGED, IGNORED)
_SINGLE_PRECISION, _LEAST_SINGLE = Decimal("1e-6"), Decimal("1e-37")


class Mismatch(NamedTuple):
    steps: Steps  # in the document that was written
    sent: Json
    got: Json
    diagnosis: Diagnosis
    invariant: Invariant = Invariant.STATE
    evidence: int = 0  # how many values of the member must have been kept, for it to count
    is_reset: bool = False  # a member that no request named has gone back to its default


class Memory:
    """The values that have come back as they were written, by the name of the member."""

    def __init__(self) -> None:
        self._kept: dict[str, set[Hashable]] = defaultdict(set)

    def keep(self, steps: Steps, value: Json) -> None:
        if len(kept := self._kept[member_of(steps)]) < 3:
            kept.add(identity(value))

    def bears_out(self, steps: Steps, evidence: int) -> bool:
        return len(self._kept.get(member_of(steps), ())) >= evidence


class Alignment:
    """Which envelope of a request, and which of a reply, hold the same object."""

    def __init__(self) -> None:
        self._scores: Counter[tuple[Steps, Steps]] = Counter()

    @property
    def is_known(self) -> bool:
        return any(self._scores.values())

    @property
    def best(self) -> tuple[Steps, Steps]:
        return max(self._scores, key=lambda each: self._scores[each], default=((), ()))

    def learn(self, sent: Json, read: Json) -> None:
        for inner, mine in _envelopes(sent) if self._scores.total() < _ENOUGH_LIKENESS else ():
            for outer, theirs in _envelopes(read):
                self._scores[inner, outer] += _likeness(mine, theirs)


def gathered(sent: Json, got: Json, read: Json, shown: list[Node]) -> Json:
    """`got`, with what has come back in another part of a reply that spreads one object out."""
    listed = {name for node in branches(shown) for name in node.properties}
    others = [each for _, each in _envelopes(read)]
    return {
        name: value
        for name, value in sent.items()
        if name not in listed and any(name in each and same(each[name], value) for each in others)
    } | got


def _envelopes(document: Json, steps: Steps = ()) -> Iterator[tuple[Steps, Json]]:
    if isinstance(document, dict):
        yield steps, document
        for name in list(document)[:20] if len(steps) < 2 else ():
            yield from _envelopes(document[name], (*steps, name))


def _likeness(mine: Json, theirs: Json) -> int:
    if isinstance(mine, dict) and isinstance(theirs, dict):
        return sum(1 + _likeness(mine[name], theirs[name]) for name in mine.keys() & theirs.keys())
    return 2 * same(mine, theirs)


class ViewCheck:
    """Of one valid document with one view of it. A summary, as in a list, may leave things out."""

    def __init__(
        self, contract: Contract, document: Json, memory: Memory, *, is_summary: bool = False
    ) -> None:
        self.compared: set[Invariant] = set()
        self._contract = contract
        self._memory = memory
        self._is_summary = is_summary
        self._nodes: dict[Steps, list[Node]] = defaultdict(list)
        for steps, node in contract.oracle.applied(document):
            self._nodes[steps].append(node)

    def changes(
        self, steps: Steps, sent: Json, got: Json, shown: list[Node], before: Json = ABSENT
    ) -> Iterator[Mismatch]:
        """`shown` describe the place in the view. `before` is what it held before an update."""
        if sent is None or annotation(self._nodes[steps], "writeOnly"):
            return
        is_text = isinstance(sent, str) and self._owner(steps) is Invariant.STATE
        if is_text and got is not ABSENT and not isinstance(got, str) and _is_read_as(sent, got):
            is_described = bool(shown) and not any(holds(node, sent) for node in shown)
            yield from [Mismatch(steps, sent, got, diagnoses.RETYPED)] * (not is_described)
        elif got is ABSENT or got is None:
            yield from self._lost(steps, sent, got, shown)
        elif isinstance(sent, dict) and isinstance(got, dict):
            listed = {name for node in branches(shown) for name in node.properties}
            for name, member in sent.items():
                is_private = listed and name not in listed and name not in got  # as a password is
                if is_private and self._owner((*steps, name)) is Invariant.STATE:
                    continue
                inner = (*steps, name), member, got.get(name, ABSENT), declared_at(shown, (name,))
                yield from self.changes(*inner, value_at(before, (name,)))
        elif isinstance(sent, list) and isinstance(got, list):
            yield from self._in_items(steps, sent, got, shown, before)
        elif not isinstance(sent, dict | list) and not isinstance(got, dict | list):
            yield from self._of_value(steps, sent, got, shown, before)

    def _owner(self, steps: Steps) -> Invariant:
        roles = map(self._contract.role_of, self._nodes[steps])
        kept = (Role.DECIMAL, Role.IDENTIFIER)
        return next((OWNERS[role] for role in roles if role in kept), Invariant.STATE)

    def _lost(self, steps: Steps, sent: Json, got: Json, shown: list[Node]) -> Iterator[Mismatch]:
        nodes, name = self._nodes[steps], member_of(steps)
        default = annotation(nodes, "default")
        is_blank = not re.search("[A-Za-z0-9]", sent) if isinstance(sent, str) else not sent
        is_usual = same(sent, default) if default is not None else is_blank
        holders = self._nodes[steps[:-1]]
        is_declared = any(name in node.properties for node in holders) or (
            bool(_PLAIN.fullmatch(name)) and name.islower() and len(name) < 6 and bool(nodes)
        )
        if is_usual or (is_blank and type(sent) is not bool) or self._is_summary or not is_declared:
            return
        if annotation(shown, "writeOnly") or annotation(nodes, "format") in _OPAQUE:
            return
        if isinstance(sent, dict) and not any(sent.values()):
            return
        # If the view's schema does not give it a place, the view must have shown it at times.
        is_promised = any(name in node.properties for node in holders) and any(
            node.source not in (True, {}) for node in shown
        )
        yield Mismatch(steps, sent, got, diagnoses.LOST, Invariant.STATE, 0 if is_promised else 2)

    def _in_items(
        self, steps: Steps, sent: list[Json], got: list[Json], shown: list[Node], before: Json
    ) -> Iterator[Mismatch]:
        """A server may sort an array, add to it, and drop repeated or blank items."""

        def against(index: int, other: Json) -> list[Mismatch]:
            return list(self.changes((*steps, index), sent[index], other, items))

        items = declared_at(shown, (0,))
        for index in range(min(len(sent), _MOST_ITEMS)):
            others = [*got[index : index + 1], *got[:_MOST_ITEMS]] or [ABSENT]
            if not all(against(index, each) for each in others):
                continue
            if before is not ABSENT and same(got, before):
                yield Mismatch(steps, sent, got, IGNORED, evidence=2)
            elif len(got) == len(sent):
                yield from min((against(index, each) for each in others), key=len)
            elif len(got) < len(sent) <= _MOST_ITEMS and not self._is_summary:
                yield Mismatch(steps, sent, got, diagnoses.RESIZED, evidence=2)
            return

    def _of_value(
        self, steps: Steps, sent: Json, got: Json, shown: list[Node], before: Json
    ) -> Iterator[Mismatch]:
        nodes, owner = self._nodes[steps], self._owner(steps)
        self.compared |= {owner, Invariant.STATE}
        if keeps_role(self._contract, nodes, sent, got) or _is_same_instant(sent, got):
            self._memory.keep(steps, sent)
            return
        is_converted = bool(shown) and not any(holds(node, sent) for node in shown)
        if is_converted and not (owner is Invariant.DECIMALS and is_number(got)):
            return  # the description itself says that it comes back in another form
        if annotation(nodes, "format") in _OPAQUE:
            return
        diagnosis = self._diagnosis(sent, got, nodes, owner)
        if diagnosis is None:
            return
        is_as_before = before is not ABSENT and same(got, before)
        if is_as_before and diagnosis in (diagnoses.CHANGED, diagnoses.CUT, diagnoses.ROUNDED):
            is_short = diagnosis is diagnoses.CUT and len(str(got)) < _SHORTEST_COLUMN
            is_near = diagnosis is not diagnoses.CHANGED and not is_short and _is_near(sent, got)
            diagnosis, owner = (diagnosis, owner) if is_near else (IGNORED, Invariant.STATE)
        if type(got) is int and diagnosis in _UNCERTAIN and got - 1 in (sent, before):
            return  # a version that counts the writes
        if diagnosis is IGNORED and isinstance(sent, str) and _DATE.match(sent):
            return
        evidence = 2 if diagnosis in _UNCERTAIN else int(is_number(sent))
        yield Mismatch(steps, sent, got, diagnosis, owner, 0 if type(sent) is bool else evidence)

    def _diagnosis(
        self, sent: Json, got: Json, nodes: list[Node], owner: Invariant
    ) -> Diagnosis | None:
        if type(sent) is bool:
            return (
                None
                if str(got).lower() in (str(sent).lower(), str(int(sent)))
                else diagnoses.CHANGED
            )
        if is_number(sent):
            return _of_numbers(sent, got, nodes)
        diagnosis, form = likely_cause(sent, got), annotation(nodes, "format")
        if owner is not Invariant.STATE:
            is_other = diagnosis is diagnoses.ROUNDED and not _is_near(sent, got)
            return diagnoses.CHANGED if is_other else diagnosis
        if form in _TIMES or _DATE.match(sent):
            are_instants = _instant(sent) and _instant(got) and _has_zone(got)
            return diagnoses.CHANGED if are_instants else None
        return None if self._is_summary or form else _of_free_text(sent, got)


def _of_numbers(sent: int | Decimal, got: Json, nodes: list[Node]) -> Diagnosis | None:
    if isinstance(got, str):  # as a decimal type is often written
        with suppress(ArithmeticError):
            got = Decimal(got) if Decimal(got).is_finite() else got
    if not is_number(got):
        return diagnoses.CHANGED
    is_integer = is_whole(sent) and any("integer" in (node.types or ()) for node in branches(nodes))
    is_double = not is_integer and float(Decimal(sent)) == float(Decimal(got))
    is_single = annotation(nodes, "format") == "float" and (
        abs(got - sent) <= abs(Decimal(sent)) * _SINGLE_PRECISION + _LEAST_SINGLE
    )
    if got == sent or is_double or is_single:  # RFC 8259 lets a `number` be a double
        return None
    return likely_cause(sent, got) if _is_near(sent, got) else diagnoses.CHANGED


def _is_near(sent: Json, got: Json) -> bool:
    try:
        one, other = Decimal(sent), Decimal(got)
        gap = abs(one - other)
        return (gap < 1 and not is_whole(one)) or gap <= abs(one) * _SINGLE_PRECISION
    except (ArithmeticError, TypeError, ValueError):
        return (
            isinstance(sent, str)
            and isinstance(got, str)
            and sent[:-1].startswith(got) != (not got)
        )


def _of_free_text(sent: str, got: Json) -> Diagnosis | None:
    """Only plain words have nothing in them to tidy."""
    if not isinstance(got, str):
        return likely_cause(sent, got) if _PLAIN.fullmatch(sent) else None
    if not _PLAIN.fullmatch(sent):
        is_garbled = any(got.count(mark) > sent.count(mark) for mark in "?\ufffd")
        is_printable = sent.isprintable() and not sent.isascii()
        return diagnoses.CHANGED if is_garbled and is_printable else None
    if _letters(sent) in _letters(got):
        return None
    diagnosis = likely_cause(sent, got)
    is_other = not got or (diagnosis is diagnoses.ROUNDED and not _is_near(sent, got))
    return diagnoses.CHANGED if is_other else diagnosis


def _is_read_as(text: str, value: Json) -> bool:
    """Whether a store has taken a string, such as `"0"` or `"null"`, for JSON."""
    with suppress(InputError):
        return same(parse(text), value)
    return False


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _instant(text: Json) -> datetime | None:
    with suppress(ValueError, TypeError):
        instant = datetime.fromisoformat(text) if _DATE.match(text) else None
        return instant and instant.replace(tzinfo=instant.tzinfo or UTC)
    return None


def _has_zone(text: str) -> bool:
    return datetime.fromisoformat(text).tzinfo is not None


def _is_same_instant(sent: Json, got: Json) -> bool:
    if not (isinstance(sent, str) and isinstance(got, str)):
        return False
    one, other = _instant(sent), _instant(got)
    return bool(one and other and abs((one - other).total_seconds()) <= 1)


def side_effects(
    before: Json, after: Json, writable: Iterator[tuple[str, list[Node]]], sent: Json
) -> Iterator[tuple[str, int, bool]]:
    """The members that a write has changed unasked: the evidence needed, and whether it is reset.

    One that is worked out from others, as a slug or a total is, may change with them.
    """
    named = list(sent.values()) if isinstance(sent, dict) else []
    for name, nodes in writable:
        old, new = before.get(name), after.get(name)
        if _in_any_order(old) == _in_any_order(new):
            continue
        if type(old) is int and type(new) is int and new == old + 1:
            continue
        if any(_instant(each) for each in (old, new)) or annotation(nodes, "format") in _TIMES:
            continue
        is_reset = not new or same(new, annotation(nodes, "default"))
        if not is_reset and any(_may_follow_from(new, each) for each in named):
            continue
        yield name, 1 if bool in (type(old), type(new)) else 2, is_reset


def _in_any_order(value: Json) -> Hashable:
    """An array that is made from a set or a table may have another order at each reading."""
    if isinstance(value, dict):
        return frozenset((name, _in_any_order(each)) for name, each in value.items())
    if isinstance(value, list):
        return list, frozenset(Counter(map(_in_any_order, value)).items())
    return identity(value)


def _may_follow_from(value: Json, source: Json) -> bool:
    if type(value) is bool or type(source) is bool:
        return False
    if isinstance(value, str) and isinstance(source, str) and not _is_numeral(value):
        return _letters(source)[:8] in _letters(value)
    return isinstance(source, list | dict) or (_is_numeral(value) and _is_numeral(source))


def _is_numeral(value: Json) -> bool:
    return is_number(value) or bool(re.fullmatch(r"-?\d+(\.\d+)?", str(value)))
