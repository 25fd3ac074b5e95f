"""The role of each subschema, declared or inferred, and what follows from it."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from enum import StrEnum
from functools import cached_property

from msgspec import Struct

from conformance.case import Role
from conformance.contracts import inference
from conformance.contracts.layout import Layout, takes
from conformance.document.amounts import AMOUNT, amount_in
from conformance.document.pointer import Steps, at
from conformance.document.values import Json
from conformance.phrases import first_few
from conformance.schema.formats import check_format, formats_of
from conformance.schema.node import Node, conjuncts
from conformance.solve.atoms import IS, Matches
from conformance.solve.search import found

SENTENCE = r"[A-Za-z]{2} [A-Za-z]{2,} [A-Za-z]{2}"
_ORDINARY_AMOUNTS = ("1.00", "10.50", "1.0", "1.000", "1.0000", "1")

_LISTED_PLACES = 5


class Source(StrEnum):
    DECLARED = "a declaration"
    PATTERN = "the pattern"
    FORMAT = "the format"
    EXAMPLES = "the examples"


class Assignment(Struct, frozen=True):
    """A role, as one subschema has it."""

    role: Role
    source: Source
    location: str  # of the subschema that gives it
    # The role names all the cases of its place. Any other only adds cases, as waivers store ids.
    is_defining: bool = False
    unit: tuple[str, str] = ("", "")
    ignores_case: bool = False


class InferredRole(Struct, frozen=True):
    """The subschemas of one entry point that have one role by one kind of sign."""

    role: str
    source: str
    places: tuple[str, ...]

    def said_of(self, places: str) -> str:
        return f"the role {self.role} was inferred from {self.source} at {places}"

    @property
    def note(self) -> str:
        return self.said_of(first_few(self.places, _LISTED_PLACES))


class Roles:
    """`declared` is by location. What it leaves out is inferred, if `infers`."""

    def __init__(self, layout: Layout, declared: Mapping[str, Role], *, infers: bool) -> None:
        self._layout = layout
        self._declared = declared
        self._infers = infers
        self._known: dict[Node, Assignment | None] = {}
        self._required: dict[Node, tuple[str, ...] | None] = {}

    def of(self, node: Node) -> Assignment | None:
        """A subschema also takes its role from its `$ref` and its `allOf`."""
        if node not in self._known:
            nodes = conjuncts([node])
            self._known[node] = self._as_declared(nodes) or self._as_inferred(nodes)
        return self._known[node]

    def among(self, nodes: Iterable[Node]) -> Assignment | None:
        """That of a place which all these subschemas judge."""
        assigned = filter(None, map(self.of, nodes))
        return min(assigned, key=lambda each: each.source is not Source.DECLARED, default=None)

    @cached_property
    def assigned(self) -> dict[Node, Assignment]:
        return {node: each for node in self._layout.outermost if (each := self.of(node))}

    @cached_property
    def in_use(self) -> frozenset[Role]:
        return frozenset(each.role for each in self.assigned.values())

    @cached_property
    def open_to_prose(self) -> list[str]:
        """Where an identifier admits a sentence, and no known format speaks against it."""
        identifiers = (n for n, each in self.assigned.items() if each.role is Role.IDENTIFIER)
        sentence = IS["string"], Matches(SENTENCE, True)
        admitting = (n for n in identifiers if found(self._layout.plainest(n, *sentence)))
        return list(dict.fromkeys(self.assigned[node].location for node in admitting))

    def must_accept(self, nodes: Iterable[Node]) -> tuple[str, ...] | None:
        """At a decimal that admits other text too, its examples. None at any other place."""
        each = [self._must_accept(node) for node in nodes if self.of(node)]
        if not each or None in each:
            return None
        return tuple(dict.fromkeys(text for texts in each for text in texts or ()))

    def loose_decimals(self, document: Json) -> Iterator[tuple[Steps, tuple[str, ...]]]:
        """Each place whose decimal a target may refuse, with those that it must accept there."""
        for steps, nodes in self._layout.strings(document, self.loose_nodes):
            examples = self.must_accept(self._layout.applying(nodes))
            if examples is not None and at(document, steps) not in examples:
                yield steps, examples

    @cached_property
    def loose_nodes(self) -> set[Node]:
        """The subschemas that lead to a decimal which admits other text."""
        loose = (node for node in self.assigned if self._must_accept(node) is not None)
        return self._layout.leading_to(loose)

    def _must_accept(self, node: Node) -> tuple[str, ...] | None:
        if node not in self._required:
            each = self.of(node)
            is_loose = each and each.role is Role.DECIMAL and self._admits_other_text(node)
            self._required[node] = self._amounts(node, each) if each and is_loose else None
        return self._required[node]

    def _admits_other_text(self, node: Node) -> bool:
        if any(map(_is_listed, conjuncts([node]))):
            return False
        other = IS["string"], Matches(AMOUNT, False)
        return found(self._layout.plainest(node, *other, formats=False))

    def _amounts(self, node: Node, assigned: Assignment) -> tuple[str, ...]:
        """With no example, an ordinary amount stands for one: else nothing need be accepted."""
        amounts = filter(amount_in, self._texts(self._layout.applying([node])))
        if examples := tuple(text for text in amounts if takes(node, text)):
            return examples
        ordinary = (numeral.join(assigned.unit) for numeral in _ORDINARY_AMOUNTS)
        text: Json = next((text for text in ordinary if takes(node, text)), None)
        text = text or self._layout.plainest(node, IS["string"], Matches(AMOUNT, True))
        return (text,) if type(text) is str else ()

    def _as_declared(self, nodes: list[Node]) -> Assignment | None:
        location = next((node.location for node in nodes if node.location in self._declared), None)
        if location is None:
            return None
        role = self._declared[location]
        guess = _guess_from_patterns(nodes) if role in (Role.DECIMAL, Role.IDENTIFIER) else None
        guess = guess or inference.from_examples(self._texts(nodes))
        guess = guess if guess and guess.role is role else inference.Guess(role)
        return _assignment(guess, Source.DECLARED, location, nodes, is_defining=True)

    def _as_inferred(self, nodes: list[Node]) -> Assignment | None:
        if not self._infers:
            return None
        patterned = [node.location for node in nodes if node.pattern is not None]
        if patterned and (guess := _guess_from_patterns(nodes)):
            is_defining = bool(inference.defined_by_patterns(*_patterns_and_lengths(nodes)))
            return _assignment(guess, Source.PATTERN, patterned[0], nodes, is_defining)
        if any(map(_is_listed, nodes)) or not self._is_of_strings(nodes):
            return None
        for node in nodes:
            if node.format and (guess := inference.from_format(node.format)):
                return _assignment(guess, Source.FORMAT, node.location, nodes)
        applying = self._layout.applying(nodes)
        known = (check_format(name, "") for node in applying for name in formats_of(node))
        if any(each is not None for each in known) or any(map(_is_listed, applying)):
            return None
        guess = inference.from_examples(self._texts(nodes))
        if not guess or (takes(nodes[0], "1.2.3") and not takes(nodes[0], "a")):  # a version
            return None
        location = next(node.location for node in nodes if self._layout.examples([node]))
        return _assignment(guess, Source.EXAMPLES, location, nodes)

    def _texts(self, nodes: list[Node]) -> list[str]:
        """Its examples. In YAML, that of a string often lacks its quotation marks."""
        return [
            str(each)
            for each in self._layout.examples(nodes)
            if type(each) is str or (type(each) is Decimal and not takes(nodes[0], each))
        ]

    def _is_of_strings(self, nodes: list[Node]) -> bool:
        """Whether it names the type, itself or in a branch, as an optional member does."""
        if any(node.types and "string" not in node.types for node in nodes):
            return False
        return any("string" in (node.types or ()) for node in self._layout.applying(nodes))


def _assignment(
    guess: inference.Guess,
    source: Source,
    location: str,
    nodes: list[Node],
    is_defining: bool = False,
) -> Assignment:
    formats = (node.format for node in nodes if node.format)
    ignores_case = guess.ignores_case or any(map(inference.format_ignores_case, formats))
    return Assignment(guess.role, source, location, is_defining, guess.unit, ignores_case)


def _guess_from_patterns(nodes: list[Node]) -> inference.Guess | None:
    patterns, least, most = _patterns_and_lengths(nodes)
    return inference.from_patterns(patterns, least, most) if patterns else None


def _patterns_and_lengths(nodes: list[Node]) -> tuple[tuple[str, ...], int, int | None]:
    return (
        tuple(node.pattern for node in nodes if node.pattern is not None),
        max(node.min_length or 0 for node in nodes),
        min((node.max_length for node in nodes if node.max_length is not None), default=None),
    )


def _is_listed(node: Node) -> bool:
    return any(type(value) is str for value in (*(node.enum or ()), *(node.const or ())))
