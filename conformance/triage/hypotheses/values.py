"""Which values of one subschema a target refuses, from its answers to a table of them."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from conformance.case import Mistake
from conformance.document.values import Json, identity, is_number, type_of
from conformance.document.write import excerpt
from conformance.generate import mistakes
from conformance.generate.specimens import Specimen
from conformance.generate.strings import mistakes as of_strings
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.probed import refused
from conformance.schema.evaluate import evaluate
from conformance.schema.node import Node, conjuncts
from conformance.triage.hypotheses.cover import cause
from conformance.triage.hypotheses.readings import MISCOUNTED

VALID_VALUE = cause("valid-value-refused", "The check at this place is stricter than the schema.")
DEMANDED = cause("optional-member-required", "Require exactly the members that `required` lists.")
ANY_VALUE = cause(
    "every-value-refused",
    "The schema allows a value here. Is the member unknown to the implementation, or does that "
    "ask for a form that the schema does not state?",
)
BRANCH = cause("branch-refused", "Other values are accepted here. Is this alternative missing?")
_TYPE = cause(
    BRANCH.code,
    "Values of other types are accepted at this place. Take this one too, or narrow the `type`.",
    "every value of one JSON type is refused where the schema allows it",
    "one-type",
)
_OF_A_MEMBER = {
    VALID_VALUE.name: "a valid value of the member {} is refused",
    DEMANDED.name: "a document without the optional member {} is refused",
    ANY_VALUE.name: "every value of the member {} is refused",
    BRANCH.name: "every value of one branch of the member {} is refused",
    _TYPE.name: "every value of one JSON type is refused for the member {}",
    "unstated-constraint": "only some of the strings that the schema allows for {} are accepted",
    mistakes.LISTED.name: "a listed value of the member {} is refused",
}
# These probes are about no habit, so two places that refuse them need have nothing in common.
ORDINARY = (
    *(mistakes.PLAIN, mistakes.RANDOM, mistakes.LISTED, mistakes.OPTIONAL, mistakes.MISSING),
    *(mistakes.OTHER_TYPE, mistakes.NULL, mistakes.COERCION),
)
_OF_LENGTH = (of_strings.UNBOUNDED, mistakes.MANY_ITEMS, mistakes.MANY_ENTRIES, mistakes.SIZE)
# A limit that is too tight refuses its edge, and with it whatever else lies beyond.
_EDGES = (
    *(mistakes.BOUND, mistakes.SIZE, of_strings.MIN_LENGTH, of_strings.MAX_LENGTH),
    *(of_strings.REPEAT, *_OF_LENGTH),
)


Tried: TypeAlias = tuple[Specimen, bool]  # with whether it was accepted


class Refused(NamedTuple):
    """Some of the values of a subschema."""

    diagnosis: Diagnosis
    has: Callable[[Json], bool]


def kind_of(value: Json, judges: Sequence[Node]) -> tuple[str, frozenset[Node]]:
    """Its type, and the branches that it takes."""
    nodes, taken = conjuncts(judges), set()
    for node in nodes:
        branches = [each for each in (*node.any_of, *node.one_of) if evaluate(each, value).valid]
        taken.update(branches)
        nodes += [each for each in conjuncts(branches) if each not in nodes]
    return type_of(value), frozenset(taken)


class Table:
    """`taken` are all the values that are known to be accepted."""

    def __init__(self, judges: Sequence[Node], taken: list[Json], tried: list[Tried]) -> None:
        self._judges = judges
        self._taken = taken
        self._kinds = {kind_of(each, judges) for each in taken}
        self._others = [each for each, is_accepted in tried if not is_accepted]
        strings = [is_accepted for each, is_accepted in tried if isinstance(each.value, str)]
        self._is_picky = 3 * sum(strings) < len(strings) and not _is_listed(conjuncts(judges))
        self._blamed: set[Hashable] = {identity(each.value) for each in self._others}
        self._classes: dict[str, Refused] = {}

    def blame(self, value: Json, probe: Mistake) -> Refused:
        """The class of a value that has been shown to be refused. `probe` is what chose it."""
        self._blamed.add(identity(value))
        key = self._class_of(value)

        def has(other: Json) -> bool:
            is_open = key in ("any", "kind", "long", "most")  # it says what else is refused
            return (is_open or identity(other) in self._blamed) and self._class_of(other) == key

        if key not in self._classes:
            self._classes[key] = Refused(self._diagnosis(key, value, probe), has)
        return self._classes[key]

    def _class_of(self, value: Json) -> str:
        kind, branches = kind_of(value, self._judges)
        if not any(kind == other and theirs <= branches for other, theirs in self._kinds):
            return "kind" if self._taken else "any"
        taken = [each for each in self._taken if type_of(each) == kind]
        if kind == "string" and self._is_picky:
            return "" if value in taken else "most"
        sizes = {len(each) for each in taken if isinstance(each, str | list | dict)}
        most = max(sizes, default=0)  # an array may also have to be of one of a few lengths
        if (
            sizes
            and len(value) not in sizes
            and len(value) > (min(sizes) if kind == "array" else most)
        ):
            long = (v for m, v in self._others if m in _OF_LENGTH and type(v) is type(value))
            # A long string shows a limit only if it is made of characters that are accepted.
            if any(len(v) > most and (kind != "string" or {*v} <= {*"".join(taken)}) for v in long):
                return "long"
        return kind

    def _diagnosis(self, key: str, value: Json, probe: Mistake) -> Diagnosis:
        alike = [each for each in self._others if self._class_of(each.value) == key]
        values, branches = [value, *(v for _, v in alike)], kind_of(value, self._judges)[1]
        nodes = conjuncts([*self._judges, *branches])
        if key in ("any", "kind") and all(each is None for each in values):
            return refused(mistakes.NULL)
        if key == "any":
            return ANY_VALUE
        if key == "kind":
            return BRANCH if branches else _TYPE
        if key == "most":
            example = next(each for each in self._taken if isinstance(each, str))
            hint = "The target asks for a form that the schema does not state."
            return cause("unstated-constraint", f"{hint} It accepts {excerpt(example)}.")
        if _is_listed(nodes):
            return refused(mistakes.LISTED)
        if any(all(_divides_badly(each, node) for each in values) for node in nodes):
            return cause("exact-multiple-refused", mistakes.MULTIPLE.hint)
        if any(all(_is_too_long_in_bytes(each, node) for each in values) for node in nodes):
            return MISCOUNTED
        probes = [each for each, _ in alike if each not in ORDINARY]
        edges = [each for each in (_OF_LENGTH if key == "long" else _EDGES) if each in probes]
        # The other values of an object or an array may be refused for their parts.
        if isinstance(value, dict | list) or not probes:
            probes = [probe] if probe not in ORDINARY else []
        # A habit is named only if it accounts for most of what is refused.
        codes = Counter(refused(each).code for each in probes)
        named = (refused(each) for each, _ in Counter(probes).most_common())
        fair = (d for d in named if d.code == VALID_VALUE.code or 2 * codes[d.code] > len(probes))
        return refused(edges[0]) if edges else next(fair, VALID_VALUE)


def naming(diagnosis: Diagnosis, member: str | None) -> Diagnosis:
    """The same, with a message that tells it from its like at other places."""
    if member is None or diagnosis.name not in _OF_A_MEMBER:
        return diagnosis
    return replace(diagnosis, message=_OF_A_MEMBER[diagnosis.name].format(excerpt(member)))


def _is_listed(nodes: list[Node]) -> bool:
    return any(node.enum or node.const for node in nodes)


def _is_too_long_in_bytes(value: Json, node: Node) -> bool:
    is_wide = isinstance(value, str) and not value.isascii() and node.max_length is not None
    return is_wide and len(value.encode(errors="surrogatepass")) > (node.max_length or 0)


def _divides_badly(value: Json, node: Node) -> bool:
    divisor = float(Decimal(node.multiple_of or 1))
    return is_number(value) and divisor % 1 != 0 and float(Decimal(value)) % divisor != 0
