"""`--tolerate`: what an SDK or a framework does on purpose.

A tolerated difference is undone, and the usual checks then run on what remains. So it can hide
no other: an invalid document is excused only if it is valid without its tolerated parts, and an
output is compared with the input once those parts are put back.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from itertools import combinations
from typing import TypeAlias

from conformance import limits
from conformance.case import Case, Role
from conformance.contracts.contract import Contract
from conformance.document.canonical import to_binary64
from conformance.document.differences import differences
from conformance.document.pointer import Steps, at, replaced, steps_to, walk
from conformance.document.values import ABSENT, Json, is_number, same
from conformance.errors import InputError
from conformance.invariants.coercion import conversions
from conformance.invariants.shapes import Shape, holds, shapes
from conformance.phrases import suggestion
from conformance.schema.evaluate import Verdicts
from conformance.schema.node import Node, conjuncts


class Tolerance(StrEnum):
    UNKNOWN_MEMBERS = "unknown-members"
    DEFAULTS = "defaults"
    NULL_AS_ABSENT = "null-as-absent"
    TIMESTAMPS = "timestamps"
    BINARY64 = "binary64"
    COERCION = "coercion"
    TRIMMING = "trimming"


Needed: TypeAlias = tuple[Tolerance, ...]  # the names that it takes, together, to allow one thing
Excuses: TypeAlias = dict[Steps, Needed]

_ON_READING = (Tolerance.UNKNOWN_MEMBERS, Tolerance.NULL_AS_ABSENT)
_OF_SCALARS = (Tolerance.COERCION, Tolerance.TRIMMING)
_OF_INPUT = (*_ON_READING, *_OF_SCALARS)
# Leaving out an unknown member mends none of these, which is slow to find out by trying.
_OF_A_DECLARED_VALUE = frozenset(
    (
        *("type", "enum", "const", "required", "pattern", "minLength", "maxLength", "multipleOf"),
        *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems"),
    )
)
_VERBATIM = (Role.IDENTIFIER, Role.DECIMAL, Role.VERSION)
_TIMESTAMP = re.compile(
    r"(?:(\d{4}-\d\d-\d\d)[Tt ])?(\d\d:\d\d:\d\d)(?:[.,](\d{1,400}))?([Zz]|[+-]\d\d(?::?\d\d)?)?",
    re.ASCII,
)
_TIME_FORMATS = ("date-time", "time", "date-time-local", "time-local")
_MICROSECOND = Fraction(1, 10**6)
_DAY = 86_400


def tolerances_named(lists: Iterable[str]) -> tuple[Tolerance, ...]:
    """From what a user wrote, each a name or several with commas between them."""
    known = [str(each) for each in Tolerance]
    names = [name for each in lists for name in each.replace(",", " ").split()]
    for name in names:
        if name not in known:
            advice = suggestion(name, known) or f"; they are {', '.join(known)}"
            raise InputError(f"--tolerate: there is no name {name!r}{advice}")
    return tuple(each for each in Tolerance if each in names)


def hint_for(needed: Sequence[str]) -> str:
    """A sentence for the end of a finding's hint. Empty if no name would allow the finding."""
    return f" If that is on purpose, pass --tolerate {','.join(needed)}." if needed else ""


class Tolerator:
    """Applies some names to the documents of one entry point."""

    def __init__(self, contract: Contract, names: Iterable[str] = ()) -> None:
        self.contract = contract
        self.names = frozenset(map(Tolerance, names))
        self._needed: dict[Hashable, Needed] = {}

    def reading(self, document: Json) -> Json:
        """An invalid document, made valid as a target may read it; or ABSENT."""
        if self.names.isdisjoint(_OF_INPUT):
            return ABSENT
        return _reading(self, document)

    @limits.roomy
    def may_refuse(self, document: Json) -> bool:
        """Whether a valid document is invalid once it is trimmed, as a blank name is."""
        if Tolerance.TRIMMING not in self.names or not any(
            _is_padded(v) for _, v in walk(document)
        ):
            return False
        trimmed = document
        for steps, nodes in self.contract.nodes_in(document).items():
            is_free = set(map(self.contract.role_of, nodes)).isdisjoint(_VERBATIM)
            if is_free and _is_padded(text := at(document, steps)):
                trimmed = replaced(trimmed, steps, text.strip())
        return trimmed is not document and not self.contract.oracle.is_valid(trimmed)

    @limits.roomy
    def reconciled(self, sent: Json, got: Json) -> Json:
        """What a target wrote, with each tolerated difference from what it was sent undone."""
        return _undone(_excuses(self, sent, got), sent, got) if self.names else got

    def needed_for(self, case: Case, document: Json) -> Needed:
        """As `needed_to_accept`, which is slow, but once for all the cases of one probe."""
        steps = steps_to(document, case.pointer)
        value = ABSENT if steps is None else at(document, steps)
        if not (case.keyword and case.location) or (steps and value is None):
            return self.needed_to_accept(document)
        if _has_other_readings(value):
            is_declared = case.keyword in _OF_A_DECLARED_VALUE
            return self.needed_to_accept(document, _OF_SCALARS if is_declared else _OF_INPUT)
        if case.keyword in _OF_A_DECLARED_VALUE:
            return ()
        probe = case.location, case.keyword, case.mistake.name
        if probe not in self._needed:
            self._needed[probe] = self.needed_to_accept(document, _ON_READING)
        return self._needed[probe]

    def needed_to_accept(self, document: Json, among: Needed = _OF_INPUT) -> Needed:
        """The fewest further names under which a target could accept an invalid document."""
        missing = [name for name in among if name not in self.names]

        def suffice(more: Iterable[Tolerance]) -> bool:
            return Tolerator(self.contract, [*self.names, *more]).reading(document) is not ABSENT

        if not (missing and suffice(missing)):
            return ()
        fewer = (each for size in range(1, len(missing)) for each in combinations(missing, size))
        return next(filter(suffice, fewer), tuple(missing))

    def covers_output(self, needed: Needed, sent: Json, got: Json) -> bool:
        """Whether a scalar that further names let in is written back as they read it."""
        if set(needed).isdisjoint(_OF_SCALARS):
            return True
        wider = Tolerator(self.contract, [*self.names, *needed])
        read = {each.steps for each in differences(sent, wider.reading(sent))}
        return read.isdisjoint(
            each.steps for each in differences(sent, wider.reconciled(sent, got))
        )

    def needed_to_refuse(self, document: Json) -> Needed:
        """The further names under which a target could refuse a valid document."""
        needed = (Tolerance.TRIMMING,)
        return needed if Tolerator(self.contract, needed).may_refuse(document) else ()

    def needed_to_write(self, sent: Json, got: Json) -> Excuses:
        """The further names that would allow a difference, at each place where some would."""
        if self.names == set(Tolerance):
            return {}
        return {
            steps: tuple(name for name in needed if name not in self.names)
            for steps, needed in _excuses(Tolerator(self.contract, Tolerance), sent, got).items()
        }


def _is_padded(value: Json) -> bool:
    return type(value) is str and value != value.strip()


def _has_other_readings(value: Json) -> bool:
    return _is_padded(value) or any(True for _ in conversions(value))


@limits.roomy
def _reading(tolerator: Tolerator, document: Json) -> Json:
    return _Walk(tolerator).read([tolerator.contract.schema.root], document)


@limits.roomy
def _excuses(tolerator: Tolerator, sent: Json, got: Json) -> Excuses:
    return _Walk(tolerator).excuses([tolerator.contract.schema.root], sent, got)


class _Walk:
    """One pass over a document. Values are remembered by identity, or unions would multiply."""

    def __init__(self, tolerator: Tolerator) -> None:
        self._names = tolerator.names
        self._role_of = tolerator.contract.role_of
        self._verdicts = Verdicts()
        self._readings: dict[Hashable, Json] = {}
        self._excuses: dict[Hashable, Excuses] = {}

    def read(self, nodes: list[Node], value: Json) -> Json:
        key = (*nodes, id(value))
        if key not in self._readings:
            if holds(nodes, value, self._verdicts):
                self._readings[key] = value
            elif type(value) not in (dict, list):
                self._readings[key] = next((new for new, _ in self._scalars(nodes, value)), ABSENT)
            else:
                each = (self._read_as(shape, value) for shape in shapes(nodes, value))
                self._readings[key] = next((read for read in each if read is not ABSENT), ABSENT)
        return self._readings[key]

    def _scalars(self, nodes: list[Node], value: Json) -> Iterator[tuple[Json, Needed]]:
        """The valid values that a scalar may be read as, each with the names that allow it."""
        if self._names.isdisjoint(_OF_SCALARS):
            return
        bases: list[tuple[Json, Needed]] = [(value, ())]
        if Tolerance.TRIMMING in self._names and _is_padded(value):
            bases.append((value.strip(), (Tolerance.TRIMMING,)))
        readings = bases[1:]
        if Tolerance.COERCION in self._names and not holds(nodes, value):
            readings += [
                (new, (Tolerance.COERCION, *needed))
                for base, needed in bases
                for new in conversions(base)
            ]
        for new, needed in readings:
            applying = (node for shape in shapes(nodes, new) for node in shape.nodes)
            if holds(nodes, new) and set(map(self._role_of, applying)).isdisjoint(_VERBATIM):
                yield new, needed

    def _read_as(self, shape: Shape, value: Json) -> Json:
        if type(value) is list:
            read: Json = [self.read(shape.inside(index), item) for index, item in enumerate(value)]
            parts = read
        elif type(value) is dict:
            kept = (name for name in value if not self._is_ignored(shape, name, value[name]))
            read = {name: self.read(shape.inside(name), value[name]) for name in kept}
            parts = read.values()
        else:
            return ABSENT
        is_read = all(part is not ABSENT for part in parts)
        return read if is_read and holds(shape.roots, read, self._verdicts) else ABSENT

    def _is_ignored(self, shape: Shape, name: str, value: Json) -> bool:
        if Tolerance.UNKNOWN_MEMBERS in self._names and shape.is_unknown(name):
            return True
        return value is None and Tolerance.NULL_AS_ABSENT in self._names and shape.is_optional(name)

    def excuses(self, nodes: list[Node], sent: Json, got: Json) -> Excuses:
        """The tolerated differences, under the shape of `sent` that accounts for the most."""
        if self._is_unchanged(sent, got):
            return {}
        if type(sent) not in (dict, list):
            for new, needed in self._scalars(nodes, sent):
                if same(new, got):
                    return {(): needed}
            name = self._respelling(nodes, sent, got)
            return {(): (name,)} if name in self._names else {}
        if type(sent) is not type(got) or (type(sent) is list and len(sent) != len(got)):
            return {}
        key = (*nodes, id(sent), id(got))
        if key not in self._excuses:
            found = (dict(self._inside(shape, sent, got)) for shape in self._fitting(nodes, sent))
            self._excuses[key] = max(found, key=len, default={})
        return self._excuses[key]

    def _is_unchanged(self, sent: Json, got: Json) -> bool:
        """To Python, `true` equals `1`."""
        return sent == got and (Tolerance.COERCION not in self._names or same(sent, got))

    def _fitting(self, nodes: list[Node], value: Json) -> list[Shape]:
        """The shapes that a target may take a value for.

        Where one branch declares all that another does and more, to read the value as the lesser
        one is to lose declared members. That is the mistake of a union whose first match wins.
        """
        near = list(shapes(nodes, value))
        if len(near) < 2:
            return near
        exact = [shape for shape in near if holds(shape.roots, value, self._verdicts)]
        fitting = [s for s in near if s in exact or self._read_as(s, value) is not ABSENT]
        if type(value) is list:
            return fitting
        declared = {shape: set(filter(shape.declares, value)) for shape in fitting}
        return [s for s in fitting if not any(declared[s] < declared[other] for other in exact)]

    def _inside(self, shape: Shape, sent: Json, got: Json) -> Iterator[tuple[Steps, Needed]]:
        pairs: Iterable[tuple[str | int, Json, Json]]
        if type(sent) is list:
            pairs = zip(range(len(sent)), sent, got, strict=True)
        else:
            pairs = ((name, sent.get(name, ABSENT), got.get(name, ABSENT)) for name in sent | got)
        for step, mine, theirs in pairs:
            if self._is_unchanged(mine, theirs):
                continue
            if isinstance(step, str) and (needed := self._of_member(shape, step, mine, theirs)):
                yield (step,), needed
            elif mine is not ABSENT and theirs is not ABSENT:
                for steps, needed in self.excuses(shape.inside(step), mine, theirs).items():
                    yield (step, *steps), needed

    def _of_member(self, shape: Shape, name: str, sent: Json, got: Json) -> Needed:
        """The names under which `sent` is read as absent, and `got` is written for that."""
        if got is ABSENT and Tolerance.UNKNOWN_MEMBERS in self._names and shape.is_unknown(name):
            return (Tolerance.UNKNOWN_MEMBERS,)
        if not shape.is_optional(name) or (got is not ABSENT and not shape.lists(name)):
            return ()
        nodes = shape.inside(name)
        read = self._as_absent(nodes, sent, is_output=False)
        written = None if read is None else self._as_absent(nodes, got, is_output=True)
        if read is None or written is None:
            return ()
        return tuple(each for each in Tolerance if each in (*read, *written))

    def _as_absent(self, nodes: list[Node], value: Json, *, is_output: bool) -> Needed | None:
        """The names under which a value stands for an absent member. None if none make it so."""
        if value is ABSENT:
            return ()
        if value is None and Tolerance.NULL_AS_ABSENT in self._names:
            return (Tolerance.NULL_AS_ABSENT,)
        if Tolerance.DEFAULTS not in self._names:
            return None
        for default in _defaults(nodes, with_const=is_output):
            # A default is written like any value: with its own defaults, say, or as a timestamp.
            inside = self.excuses(nodes, default, value) if is_output else {}
            if same(default, _undone(inside, default, value)):
                return (Tolerance.DEFAULTS, *(name for each in inside.values() for name in each))
        return None

    def _respelling(self, nodes: list[Node], sent: Json, got: Json) -> Tolerance | None:
        """The name under which two strings or two numbers are one value."""
        is_rounded = type(sent) is Decimal and is_number(got) and _is_nearest(sent, got)
        is_retimed = type(sent) is str and type(got) is str and _is_one_instant(sent, got)
        if not (is_rounded or is_retimed):
            return None
        applying = [node for shape in shapes(nodes, sent) for node in shape.nodes]
        roles = set(map(self._role_of, applying))
        if is_rounded:
            return None if Role.IDENTIFIER in roles else Tolerance.BINARY64
        is_formatted = any(node.format in _TIME_FORMATS for node in applying)
        is_timestamp = (is_formatted or Role.TIMESTAMP in roles) and roles.isdisjoint(_VERBATIM)
        return Tolerance.TIMESTAMPS if is_timestamp and holds(nodes, got) else None


def _defaults(nodes: list[Node], *, with_const: bool) -> Iterator[Json]:
    own = conjuncts(nodes)
    branches = conjuncts(branch for node in own for branch in (*node.any_of, *node.one_of))
    for node in (*own, *branches):
        if type(node.source) is dict and "default" in node.source:
            yield node.source["default"]
    for node in own if with_const else ():
        if len(only := node.const or node.enum or ()) == 1:
            yield from only


def _undone(excused: Iterable[Steps], sent: Json, got: Json) -> Json:
    """Each holder is copied once, however many of its parts are put back."""
    inside: dict[str | int, list[Steps]] = {}
    for steps in excused:
        if not steps:
            return sent
        inside.setdefault(steps[0], []).append(steps[1:])
    undone = got.copy() if inside else got
    for step, below in inside.items():
        if isinstance(step, str) and step not in sent:
            undone.pop(step, None)
        else:
            undone[step] = sent[step] if () in below else _undone(below, sent[step], got[step])
    return undone


def _is_nearest(sent: Decimal, got: int | Decimal) -> bool:
    return to_binary64(sent) == to_binary64(got)


def _is_one_instant(sent: str, got: str) -> bool:
    """To the microsecond: a type that keeps six digits may cut the rest off, or round it."""
    mine, theirs = _instant(sent), _instant(got)
    if mine is None or theirs is None or mine[:2] != theirs[:2]:
        return False
    apart = abs(mine[2] - theirs[2])
    has_date = mine[0]
    return (apart if has_date else min(apart % _DAY, -apart % _DAY)) < _MICROSECOND


def _instant(text: str) -> tuple[bool, bool, Fraction] | None:
    """Whether it has a date, whether it has a zone, and its seconds since the epoch."""
    if not (match := _TIMESTAMP.fullmatch(text)):
        return None
    day, clock, fraction, zone = match.groups("")
    try:
        moment = datetime.fromisoformat(f"{day or '2000-01-02'}T{clock}{zone.upper() or 'Z'}")
    except ValueError:
        return None
    seconds = int((moment - datetime.fromtimestamp(0, UTC)).total_seconds())
    return bool(day), bool(zone), seconds + Fraction(f"0.{fraction or 0}")
