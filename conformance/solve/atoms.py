"""The smallest constraints. Like a keyword, one that is about a type holds of all other types."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from conformance.document.values import TYPE_NAMES, TYPES, Json, identity, type_of
from conformance.document.write import write
from conformance.regex.match import matcher
from conformance.schema.formats import check_format
from conformance.schema.implementation_defined import NUMBER_FORMATS
from conformance.solve.formula import FALSE, Formula, any_of, both


@dataclass(eq=False)
class Types(Formula):
    kinds: frozenset[str]

    def holds(self, value: Json, formats: bool = False) -> bool:
        return TYPE_NAMES[type(value)] in self.kinds

    def negation(self) -> Formula:
        return Types(frozenset(TYPES) - self.kinds)

    def _settled_by(self, kind: str) -> bool | None:
        return kind in self.kinds


IS = {kind: Types(frozenset({kind})) for kind in TYPES}


class Values:
    """A list of JSON values that can be part of an interned formula."""

    def __init__(self, values: Iterable[Json]) -> None:
        self.listed = list(values)
        self.kinds = {type_of(value) for value in self.listed}
        self._keys = {identity(value) for value in self.listed}
        self._text = write(self.listed)

    def __contains__(self, value: Json) -> bool:
        if type(value) is str:  # its own key
            return value in self._keys
        return type_of(value) in self.kinds and identity(value) in self._keys

    def __hash__(self) -> int:
        return hash(self._text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Values) and self._text == other._text


@dataclass(eq=False)
class Among(Formula):
    values: Values

    def holds(self, value: Json, formats: bool = False) -> bool:
        return value in self.values

    def negation(self) -> Formula:
        return NotAmong(self.values)

    def _settled_by(self, kind: str) -> bool | None:
        return None if kind in self.values.kinds else False


@dataclass(eq=False)
class NotAmong(Formula):
    values: Values

    def holds(self, value: Json, formats: bool = False) -> bool:
        return value not in self.values

    def negation(self) -> Formula:
        return Among(self.values)

    def _settled_by(self, kind: str) -> bool | None:
        return None if kind in self.values.kinds else True


def equal_to(value: Json) -> Formula:
    return Among(Values([value]))


def none_of(values: Iterable[Json]) -> Formula:
    return NotAmong(Values(values))


class Atom(Formula):
    kind: str

    def test(self, value: Json, formats: bool) -> bool:
        """Whether it holds of a value of its own type."""
        raise NotImplementedError

    def failing(self) -> Formula:
        """What is true of the values of its own type of which it does not hold."""
        raise NotImplementedError

    def holds(self, value: Json, formats: bool = False) -> bool:
        return TYPE_NAMES[type(value)] != self.kind or self.test(value, formats)

    def negation(self) -> Formula:
        return both(IS[self.kind], self.failing())

    def _settled_by(self, kind: str) -> bool | None:
        return None if kind == self.kind else True


@dataclass(eq=False)
class Bound(Atom):
    kind = "number"
    limit: Fraction
    upper: bool
    exclusive: bool

    @cached_property
    def _plain_limit(self) -> Fraction | int:
        """To compare with a fraction costs ten times as much."""
        return self.limit.numerator if self.limit.denominator == 1 else self.limit

    def test(self, value: Json, formats: bool) -> bool:
        if value == self._plain_limit:
            return not self.exclusive
        return bool(value < self._plain_limit) == self.upper

    def failing(self) -> Formula:
        return Bound(self.limit, not self.upper, not self.exclusive)


@dataclass(eq=False)
class Multiple(Atom):
    kind = "number"
    of: Fraction
    wanted: bool

    def test(self, value: Json, formats: bool) -> bool:
        if type(value) is int:  # in lowest terms, its numerator alone decides
            return (value % self.of.numerator == 0) == self.wanted
        return (Fraction(value) % self.of == 0) == self.wanted

    def failing(self) -> Formula:
        return Multiple(self.of, not self.wanted)


WHOLE = Multiple(Fraction(1), True)


@dataclass(eq=False)
class Size(Atom):
    """How many characters, items or members."""

    kind: str
    low: int
    high: int | None

    def test(self, value: Json, formats: bool) -> bool:
        return self.low <= len(value) and (self.high is None or len(value) <= self.high)

    def failing(self) -> Formula:
        fewer = Size(self.kind, 0, self.low - 1) if self.low else FALSE
        more = FALSE if self.high is None else Size(self.kind, self.high + 1, None)
        return any_of((fewer, more))


@dataclass(eq=False)
class Matches(Atom):
    kind = "string"
    pattern: str
    wanted: bool

    def test(self, value: Json, formats: bool) -> bool:
        return matcher(self.pattern)(value) == self.wanted

    def failing(self) -> Formula:
        return Matches(self.pattern, not self.wanted)


@dataclass(eq=False)
class Formatted(Atom):
    kind = "string"
    name: str

    def test(self, value: Json, formats: bool) -> bool:
        return not formats or check_format(self.name, value) is not False

    def failing(self) -> Formula:
        return FALSE


@dataclass(eq=False)
class Preferred(Atom):
    """Like a format, a pattern that binds only where it helps a document to be beyond doubt."""

    kind = "string"
    pattern: str

    def test(self, value: Json, formats: bool) -> bool:
        return not formats or matcher(self.pattern)(value)

    def failing(self) -> Formula:
        return FALSE


@dataclass(eq=False)
class NumberFormat(Atom):
    kind = "number"
    name: str

    def test(self, value: Json, formats: bool) -> bool:
        return not formats or NUMBER_FORMATS[self.name](value)

    def failing(self) -> Formula:
        return FALSE


@dataclass(eq=False)
class Item(Atom):
    """The item at an index, if the array is that long."""

    kind = "array"
    index: int
    formula: Formula

    def test(self, value: Json, formats: bool) -> bool:
        return len(value) <= self.index or self.formula.holds(value[self.index], formats)

    def failing(self) -> Formula:
        return holding(self.index, self.formula.opposite)


@dataclass(eq=False)
class Items(Atom):
    kind = "array"
    start: int
    formula: Formula

    def test(self, value: Json, formats: bool) -> bool:
        items = {id(item): item for item in value[self.start :]}  # a long array repeats one object
        return all(self.formula.holds(item, formats) for item in items.values())

    def failing(self) -> Formula:
        return Contains(self.start, self.formula.opposite, 1, None)


@dataclass(eq=False)
class Contains(Atom):
    kind = "array"
    start: int
    formula: Formula
    low: int
    high: int | None

    def count(self, items: list[Json]) -> int:
        return sum(self.formula.holds(item) for item in items[self.start :])

    def test(self, value: Json, formats: bool) -> bool:
        count = self.count(value)
        return self.low <= count and (self.high is None or count <= self.high)

    def failing(self) -> Formula:
        start, formula, high = self.start, self.formula, self.high
        fewer = Contains(start, formula, 0, self.low - 1) if self.low else FALSE
        more = FALSE if high is None else Contains(start, formula, high + 1, None)
        return any_of((fewer, more))


@dataclass(eq=False)
class Unique(Atom):
    kind = "array"
    wanted: bool

    def test(self, value: Json, formats: bool) -> bool:
        return (len(set(map(identity, value))) == len(value)) == self.wanted

    def failing(self) -> Formula:
        return Unique(not self.wanted)


@dataclass(eq=False)
class Has(Atom):
    kind = "object"
    name: str

    def holds(self, value: Json, formats: bool = False) -> bool:
        return type(value) is not dict or self.name in value

    def failing(self) -> Formula:
        return lacking(self.name)


@dataclass(eq=False)
class Properties(Atom):
    """The members of these names, where they are present."""

    kind = "object"
    pairs: tuple[tuple[str, Formula], ...]

    @cached_property
    def named(self) -> dict[str, Formula]:
        return dict(self.pairs)

    def test(self, value: Json, formats: bool) -> bool:
        named = self.named
        for name, member in value.items():
            if name in named and not named[name].holds(member, formats):
                return False
        return True

    def failing(self) -> Formula:
        return any_of(holding(name, formula.opposite) for name, formula in self.pairs)


@dataclass(eq=False)
class Members(Atom):
    """Every member whose name satisfies `names`."""

    kind = "object"
    names: Formula
    formula: Formula

    def covers(self, name: str, formats: bool = False) -> bool:
        # `propertyNames` forbids the names that fail it, and those may fail by their format.
        if self.formula is FALSE:
            return not self.names.opposite.holds(name, formats)
        return self.names.holds(name)

    def test(self, value: Json, formats: bool) -> bool:
        for name, member in value.items():
            if self.covers(name, formats) and not self.formula.holds(member, formats):
                return False
        return True

    def failing(self) -> Formula:
        return SomeMember(self.names, self.formula.opposite)


@dataclass(eq=False)
class SomeMember(Atom):
    kind = "object"
    names: Formula
    formula: Formula

    def test(self, value: Json, formats: bool) -> bool:
        return any(
            self.names.holds(name) and self.formula.holds(member, formats)
            for name, member in value.items()
        )

    def failing(self) -> Formula:
        return Members(self.names, self.formula.opposite)


def lacking(name: str) -> Formula:
    return Properties(((name, FALSE),))


def holding(step: str | int, formula: Formula) -> Formula:
    """An object or array that has something at `step`, of which `formula` holds."""
    if formula is FALSE:
        return FALSE
    if isinstance(step, str):
        return both(IS["object"], Has(step), Properties(((step, formula),)))
    return both(IS["array"], Size("array", step + 1, None), Item(step, formula))


def holding_some(names: Formula, formula: Formula) -> Formula:
    """An object with a member whose name satisfies `names`, and whose value `formula`."""
    return both(IS["object"], SomeMember(names, formula))
