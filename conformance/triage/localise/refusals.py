"""What to call the refusal of a valid value, from the other values that were tried in its place."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from conformance.case import Mistake
from conformance.document.values import Json
from conformance.document.write import excerpt
from conformance.generate import mistakes
from conformance.generate.probes.names import RUNTIME_NAMES
from conformance.generate.strings import mistakes as of_strings
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.probed import RUNTIME_NAME, refused
from conformance.schema.node import Node
from conformance.triage.group import root
from conformance.triage.localise.specimens import Specimen
from conformance.triage.localise.telltales import of_matched_name

VALID_VALUE = Diagnosis(
    "valid-value",
    "a valid value is refused",
    "The check at this place is stricter than the schema.",
    code="valid-value-refused",
)
DEMANDED = Diagnosis(
    "demanded-member",
    "a document without an optional member is refused",
    "Require exactly the members that `required` lists.",
    code="optional-member-required",
)
ANY_VALUE = Diagnosis(
    "any-value",
    "every value is refused at this place",
    "The schema allows a value here. Is the member unknown to the implementation, or does that "
    "ask for a form that the schema does not state?",
    code="every-value-refused",
)
BRANCH = Diagnosis(
    "branch",
    "every value of one branch of a union is refused",
    "Other values are accepted at this place. Does the implementation lack this alternative?",
    code="branch-refused",
)
_TYPE = Diagnosis(
    "one-type",
    "every value of one JSON type is refused where the schema allows it",
    "Values of other types are accepted at this place. Take this one too, or narrow the `type`.",
    code=BRANCH.code,
)
_SOME_STRINGS = Diagnosis(
    "some-strings",
    "only some of the strings that the schema allows are accepted",
    "The target asks for a form that the schema does not state, and its reason may say which. "
    "Drop that check, or put it in the schema as a `pattern` or a `format`.",
    code="unstated-constraint",
)
_OF_A_MEMBER = {
    VALID_VALUE.name: "a valid value of the member {} is refused",
    DEMANDED.name: "a document without the optional member {} is refused",
    ANY_VALUE.name: "every value of the member {} is refused",
    BRANCH.name: "every value of one branch of the member {} is refused",
    _TYPE.name: "every value of one JSON type is refused for the member {}",
    _SOME_STRINGS.name: "only some of the strings that the schema allows for {} are accepted",
    mistakes.LISTED.name: "a listed value of the member {} is refused",
}
# These probes are about no habit, so two places that refuse them need have nothing in common.
_ORDINARY = (
    *(mistakes.PLAIN, mistakes.RANDOM, mistakes.LISTED, mistakes.OPTIONAL, mistakes.MISSING),
    *(mistakes.OTHER_TYPE, mistakes.NULL, mistakes.COERCION),
)
# A limit that is too tight refuses its edge, and with it whatever else lies beyond.
_EDGES = (
    *(mistakes.BOUND, mistakes.SIZE, of_strings.MIN_LENGTH, of_strings.MAX_LENGTH),
    *(of_strings.REPEAT, of_strings.UNBOUNDED, mistakes.MANY_ITEMS, mistakes.MANY_ENTRIES),
)
_PROBES = {each.name for each in _ORDINARY} | {each.name for each in (VALID_VALUE, BRANCH)}


class Tried(NamedTuple):
    """A refused value, and the answers to others of its type and branch."""

    value: Json
    accepted: list[Specimen]
    refused: list[Specimen]
    probe: Mistake | None  # that the value was chosen for


def of_value(tried: Tried, nodes: Sequence[Node]) -> Diagnosis:
    if any(node.enum or node.const for node in nodes) and tried.accepted:
        return refused(mistakes.LISTED)
    if not tried.accepted:
        is_union = any(node.any_of or node.one_of for node in nodes)
        return refused(mistakes.NULL) if tried.value is None else BRANCH if is_union else _TYPE
    if isinstance(tried.value, str) and len(tried.refused) > 2 * len(tried.accepted):
        example = f" It accepts {excerpt(tried.accepted[0].value)}."
        return replace(_SOME_STRINGS, hint=_SOME_STRINGS.hint + example)
    counts = Counter(each.mistake for each in tried.refused if _tells(each.mistake))
    edge = next(filter(counts.__contains__, _EDGES), None)
    own = tried.probe if tried.probe and _tells(tried.probe) else None
    if isinstance(tried.value, dict | list):  # whose other values may be refused for their parts
        probe = edge or own
    else:
        probe = edge or next((each for each, _ in counts.most_common()), own)
    return refused(probe) if probe else VALID_VALUE


def naming(diagnosis: Diagnosis, member: str | None) -> Diagnosis:
    """The same, with a message that tells it from its like at other places."""
    if member is None or diagnosis.name not in _OF_A_MEMBER:
        return diagnosis
    return replace(diagnosis, message=_OF_A_MEMBER[diagnosis.name].format(excerpt(member)))


def of_name(name: str, holders: Sequence[Node]) -> Diagnosis:
    if name in RUNTIME_NAMES:
        return RUNTIME_NAME
    has_patterns = any(node.pattern_properties or node.property_names for node in holders)
    return (of_matched_name(name) if has_patterns else None) or refused(mistakes.NAME)


def unstated_rule(places: Sequence[str]) -> Diagnosis:
    return Diagnosis(
        "unstated-rule",
        f"valid documents are refused for a rule between {' and '.join(places)} "
        "that the schema does not state",
        "Each value is accepted beside another. If that is meant, say so in a module of rules, "
        "so that cases keep the rule.",
    )


def probe_roots(diagnosis: Diagnosis) -> list[str]:
    """One kind of probe that is refused at several places meets one mistake there."""
    is_of_probe = diagnosis.code == VALID_VALUE.code and diagnosis.name not in _PROBES
    return [root(diagnosis.name)] if is_of_probe else []


def _tells(probe: Mistake) -> bool:
    return probe not in _ORDINARY and not probe.name.startswith("breaks-")
