"""Shrinking: the smallest document that keeps a case's label, and still fails."""

from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal

from msgspec.structs import replace

from conformance.case import Case
from conformance.contracts.contract import Contract
from conformance.document.parse import NotJsonError, parse
from conformance.document.pointer import Steps, at, names_in, pointer, replaced, steps_to
from conformance.document.values import Json, type_of
from conformance.document.write import write
from conformance.errors import LimitError
from conformance.generate.descent import possible_subschemas
from conformance.generate.labels import relabelled
from conformance.schema.implementation_defined import doubt
from conformance.schema.node import Node
from conformance.schema.verdict import Expect
from conformance.solve.formula import Formula
from conformance.solve.residual import Hole
from conformance.solve.search import found
from conformance.solve.solver import Solver
from conformance.solve.translate import Translator

_CHARACTERS = 4_000_000  # in all the edits together
_EDITS = 5_000


def shrink(contract: Contract, case: Case, still_fails: Callable[[Case], bool]) -> Case:
    try:
        document = parse(case.text)
    except (NotJsonError, LimitError):
        return case
    if write(document) != case.text:  # its spelling is the point, and no value keeps that
        return case
    best = case

    def keywords_broken(value: Json) -> list[str]:
        violations = contract.oracle.violations(value) if case.expect is not Expect.ACCEPT else []
        return sorted(each.keyword for each in violations)

    def is_curable(value: Json, focus: Steps) -> bool:
        """Inside a union, a second fault breaks no further keyword. But it spoils every cure."""
        return not (faults and focus) or _has_cure(schema, value, focus)

    faults = keywords_broken(document)
    ill_formed = _ill_formed(contract.schema.root, document)
    schema = Translator().formula(contract.schema.root)

    def will_do(smaller: Json, focus: Steps) -> bool:
        nonlocal best
        new = replace(relabelled(contract, case, write(smaller)), pointer=pointer(focus))
        if (new.expect, new.latitude, new.rule) != (case.expect, case.latitude, case.rule):
            return False
        if keywords_broken(smaller) != faults or not is_curable(smaller, focus):
            return False
        if not _ill_formed(contract.schema.root, smaller) <= ill_formed:
            return False
        if not still_fails(new):
            return False
        best = new
        return True

    _Shrinker(document, _steps_of(case.pointer, document), will_do).run()
    return best


def _ill_formed(root: Node, document: Json) -> Counter[Node]:
    """How often each subschema's format is broken, on any branch.

    The label of an invalid document does not show that, yet a target may refuse it for that alone.
    """
    places = possible_subschemas(root, document)
    return Counter(node for _, nodes, value in places for node in nodes if doubt(node, value))


def _has_cure(schema: Formula, document: Json, focus: Steps) -> bool:
    """Would the document be valid with another value at `focus`, or with none?"""
    for step in focus[:-1]:
        schema, document = Hole(document, step).residual(schema), document[step]
    step = focus[-1]
    if isinstance(document, dict):
        if schema.holds({name: member for name, member in document.items() if name != step}):
            return True
        document = {**document, step: None}
    return found(Solver(formats=False).solve(Hole(document, step).residual(schema)))


def smallest(document: Json, will_do: Callable[[Json], bool]) -> Json:
    return _Shrinker(document, (), lambda smaller, _: will_do(smaller)).run()


class _Shrinker:
    """The value at `focus` is what a case's description is about, so it stays as it is."""

    def __init__(
        self, document: Json, focus: Steps, will_do: Callable[[Json, Steps], bool]
    ) -> None:
        self._document = document
        self._text = write(document)
        self._focus = focus
        self._will_do = will_do
        self._tried = {hash(self._text)}
        self._characters_left = _CHARACTERS

    def run(self) -> Json:
        before = None
        while before != self._text:
            before = self._text
            self._reduce(())
        return self._document

    def _reduce(self, steps: Steps) -> None:
        on_the_way = steps == self._focus[: len(steps)]
        if self._is_spent() or (steps and steps == self._focus):
            return
        if not on_the_way or not self._focus:
            self._simplify(steps)
        value = at(self._document, steps)
        if isinstance(value, dict | list):
            self._thin(steps)
            value = at(self._document, steps)
            for step in list(value) if isinstance(value, dict) else range(len(value)):
                self._reduce((*steps, step))

    def _simplify(self, steps: Steps) -> None:
        while any(
            self._take(replaced(self._document, steps, simpler), self._focus)
            for simpler in _simpler(at(self._document, steps))
        ):
            pass

    def _thin(self, steps: Steps) -> None:
        """Remove runs of members or items: long runs first, and from the end."""
        run = len(at(self._document, steps))
        while run:
            for end in range(len(at(self._document, steps)), 0, -run):
                if self._is_spent():
                    return
                self._remove(steps, range(max(end - run, 0), end))
            run //= 2

    def _remove(self, steps: Steps, positions: range) -> None:
        value, focus, depth = at(self._document, steps), self._focus, len(steps)
        kept = focus[depth] if len(focus) > depth and focus[:depth] == steps else None
        if isinstance(value, dict):
            pairs = enumerate(value.items())
            rest: Json = {name: v for i, (name, v) in pairs if i not in positions or name == kept}
        else:
            staying = [i for i in range(len(value)) if i not in positions or i == kept]
            rest = [value[index] for index in staying]
            if isinstance(kept, int) and kept in staying:
                focus = (*steps, staying.index(kept), *focus[depth + 1 :])
        self._take(replaced(self._document, steps, rest), focus)

    def _is_spent(self) -> bool:
        return len(self._tried) > _EDITS or self._characters_left < 0

    def _take(self, document: Json, focus: Steps) -> bool:
        if self._is_spent() or hash(text := write(document)) in self._tried:
            return False
        self._characters_left -= len(text)
        self._tried.add(hash(text))
        if _weight(text) >= _weight(self._text) or not self._will_do(document, focus):
            return False
        self._document, self._text, self._focus = document, text, focus
        return True


def _weight(text: str) -> tuple[int, int]:
    return len(text.encode()), -text.count("a")


def _steps_of(place: str, document: Json) -> Steps:
    """The steps to a place, or to its holder and on, if the case is about a missing member."""
    holder, _, name = place.rpartition("/")
    missing = (*(steps_to(document, holder) or ()), *names_in(f"/{name}"))
    steps = steps_to(document, place)
    return missing if steps is None else steps


def _simpler(value: Json) -> Iterator[Json]:
    match type_of(value):
        case "string":
            half = len(value) // 2
            yield from ("a", value[:1], value[-1:], value[:half], value[half:], "a" * len(value))
            yield from (value[:i] + value[i + 1 :] for i in range(min(len(value), 32)))
            yield value[:-1]
        case "number":
            whole = int(value)
            yield from (0, 1, whole, int(Decimal(whole).scaleb(-1)), whole // 2)
        case "array" | "object":
            yield from (None, type(value)())
            # A recursive schema takes a part in place of the whole.
            yield from (part for part in _parts(value, 2) if type(part) is type(value))


def _parts(value: Json, levels: int) -> Iterator[Json]:
    if levels and isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield part
            yield from _parts(part, levels - 1)
