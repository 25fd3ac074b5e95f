"""Invalid documents that get past one keyword, which is ignored or too lax."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.clusters import by_key
from conformance.document.values import type_of
from conformance.document.write import excerpt
from conformance.generate import mistakes
from conformance.generate.strings.mistakes import (
    EMPTY,
    END_ANCHOR,
    MAX_LENGTH,
    MIN_LENGTH,
    MULTILINE,
    PATTERN,
    START_ANCHOR,
)
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.probed import accepted, code_of_keyword
from conformance.phrases import first_few
from conformance.schema.oracle import Oracle
from conformance.triage.group import Group, grouped, root
from conformance.triage.localise import mistyped
from conformance.triage.localise.acceptance import (
    CLOSING,
    Acceptance,
    Guards,
    as_group,
    homes_of,
)
from conformance.triage.localise.string_slips import SLIPS
from conformance.triage.localise.strings import StringCheck, probed_string

# These probes put an ordinary fault in a special setting. The setting is to blame only if the
# fault is refused elsewhere.
OF_A_POSITION = (
    mistakes.LATER_ITEM,
    mistakes.LATER_ENTRY,
    mistakes.RECURSION,
    mistakes.IN_ONE_MODE,
    mistakes.MISSING_BESIDE_OTHERS,
)
_OF_A_SETTING = (mistakes.NAME, mistakes.NAME_CASE, mistakes.OTHER_BRANCH, *OF_A_POSITION)
_MEMBERS_NAMED = 3
_OF_ONE_KIND_OF_STRING = [slip.diagnosis for slip in SLIPS if slip.sharp]
# Whatever else is wrong with a pattern, these tend to get in too.
_INDISTINCT = (START_ANCHOR, END_ANCHOR, MULTILINE, PATTERN)
# These say less than the name of the keyword that they break.
_OF_AN_EDGE = (mistakes.BOUND, mistakes.SIZE, mistakes.MAGNITUDE, MIN_LENGTH, MAX_LENGTH)
_ANY_STRING = Diagnosis(
    "unchecked-string",
    "any string is accepted",
    "The schema's pattern or list of values is not applied here.",
    code="any-string-accepted",
)
DEFAULTED = Diagnosis(
    mistakes.MISSING.name,
    "a required member with a constant or a default is not required",
    "A default does not stand in for a required member. Give the model's field none.",
    code="required-member-defaulted",
)


class LaxChecks:
    def __init__(self, guards: Guards, oracle: Oracle) -> None:
        self._guards = guards
        self._oracle = oracle

    def groups(self, found: list[Acceptance]) -> list[Group]:
        in_settings = [each for each in found if each.failure.case.mistake in _OF_A_SETTING]
        plain = [each for each in found if each.failure.case.mistake not in _OF_A_SETTING]
        # A list or a union that is not applied lets in every type, and other values too.
        ignored = [a for a in by_key(plain, lambda each: each.check) if self._lets_in_everything(a)]
        taken = {each for alike in ignored for each in alike}
        plain = [each for each in plain if each not in taken]
        types = {each: kind for each in plain if (kind := each.mistyping)}
        strings = [
            each
            for each in plain
            if each not in types
            and isinstance(each.fault.value, str)
            and self._guards.knows(each.failure.place)
            and probed_string(each.failure.case)
        ]
        others = set(plain).difference(types, strings)
        groups = [
            *map(self._of_keyword, ignored),
            *self._of_types(types),
            *self._of_strings(strings),
        ]
        for alike in by_key(filter(others.__contains__, plain), lambda each: each.check):
            groups.append(self._of_keyword(alike))
        homes = homes_of(groups, found, lambda each: each.edges)
        apart = []
        for each in in_settings:
            home = next(filter(None, map(homes.get, each.edges)), None)
            # A trailing newline that gets in does not account for another wrong string.
            if home and home.diagnosis not in _OF_ONE_KIND_OF_STRING:
                home.failures.append(replace(each.failure, place=""))
            else:
                apart.append(each)
        by_probe = by_key(apart, lambda each: (*each.check, each.failure.diagnosis.name))
        return groups + list(map(self._of_keyword, by_probe))

    def _lets_in_everything(self, found: list[Acceptance]) -> bool:
        kinds = {each.mistyping for each in found}
        return {None, mistyped.ANY_TYPE} <= kinds and self._guards.skipped(
            found[0].fault
        ) is not None

    def _of_types(self, types: dict[Acceptance, Diagnosis]) -> Iterator[Group]:
        places = by_key(types, lambda each: each.position)
        coercing = [each for each in places if mistyped.COERCED in map(types.get, each)]
        # Some coercion reads null as 0, "" or false, wherever that is valid: required or not.
        takes_null = any(types[each] is mistyped.NULL for found in coercing for each in found)
        is_null_coerced = takes_null and not any(self._tells_null_from_zero(f[0]) for f in coercing)
        # A decoder that leaves a null member unset, as Go's does, leaves a null item at zero.
        leaves_null_unset = mistyped.NULL_FOR_ABSENT in types.values()
        for found in places:
            unlike = [each for each in found if types[each] is mistyped.ANY_TYPE]
            if self._takes_only_empty(unlike):
                types.update(dict.fromkeys(unlike, mistyped.EMPTY))
                unlike = []
            blatant = {type_of(each.fault.value) for each in unlike}
            is_open = len(blatant) > 1 or any(
                self._guards.skipped(each.fault) is not None for each in unlike
            )
            is_coercing = mistyped.COERCED in map(types.get, found)
            for each in found:
                if is_open or type_of(each.fault.value) in blatant:
                    types[each] = mistyped.ANY_TYPE
                elif each.fault.value is None and is_null_coerced and is_coercing:
                    types[each] = mistyped.COERCED
            for alike in by_key(found, lambda each: (each.failure.invariant, types[each])):
                values = [each.fault.value for each in alike]
                group = as_group(alike, mistyped.naming_the_type(types[alike[0]], values))
                if leaves_null_unset and types[alike[0]] is mistyped.NULL:
                    group.roots += (root("null-unset"),)
                yield group

    def _takes_only_empty(self, found: list[Acceptance]) -> bool:
        """`[]` gets in where a filled array is refused, as with `if (value) check(value)`."""
        if any(each.fault.value for each in found) or [] not in (a.fault.value for a in found):
            return False
        refused = self._guards.at.get(found[0].failure.place, ())
        return any(case.id.endswith("-in-array") for case in refused)

    def _tells_null_from_zero(self, found: Acceptance) -> bool:
        refused = self._guards.at.get(found.failure.place, ())
        refuses_null = any(case.mistake == mistakes.NULL for case in refused)
        return refuses_null and mistyped.allows_zero(found.document, found.fault, self._oracle)

    def _of_strings(self, found: list[Acceptance]) -> Iterator[Group]:
        checks, by_failure = [], {id(each.failure): each for each in found}
        for alike in by_key(found, lambda each: (each.failure.invariant, each.position)):
            places = dict.fromkeys(each.failure.place for each in alike)
            refused = [case for place in places for case in self._guards.at.get(place, ())]
            checks.append(StringCheck([each.failure for each in alike], refused, self._oracle))
        known = [slip for check in checks for slip, _ in check.explain() if slip]
        for check in checks:
            for slip, failures in check.explain(known):
                alike = [by_failure[id(failure)] for failure in failures]
                if slip:
                    yield as_group(alike, slip.diagnosis)
                elif check.is_unchecked:
                    yield as_group(alike, _ANY_STRING)
                else:
                    yield self._of_keyword(alike)

    def _of_keyword(self, found: list[Acceptance]) -> Group:
        """Named after its probes if they agree and the keyword is otherwise enforced."""
        found.sort(key=lambda each: each.failure.plainness())
        fault, first = found[0].fault, found[0].failure
        probes = {each.failure.case.mistake for each in found}
        if fault.keyword == "required" and not probes.issubset(_OF_A_SETTING):
            return as_group(found, not_required(found))
        if probes == {EMPTY} and fault.keyword in ("pattern", "enum", "const"):
            return as_group(found, mistyped.EMPTY)
        if fault.keyword in CLOSING and mistakes.EXTRA in probes:
            return as_group(found, accepted(mistakes.EXTRA, fault.keyword))
        if probes.issubset(_OF_A_SETTING):
            return as_group(found, accepted(first.case.mistake, fault.keyword))
        if found[1:] and all(self._guards.skipped(each.fault) is not None for each in found):
            return as_group(found, unenforced(fault.keyword))
        telling = [
            each.failure
            for each in found
            if each.failure.case.keyword == each.fault.keyword
            and each.failure.case.mistake not in _OF_AN_EDGE
        ]
        if len({each.failure.diagnosis.code for each in found}) > 1:
            code = code_of_keyword(fault.keyword)
            telling = [each for each in telling if each.diagnosis.code == code]
        telling = [each for each in telling if each.case.mistake not in _INDISTINCT] or telling
        if not telling or fault.keyword == "false":
            return as_group(found, unenforced(fault.keyword, in_full=False))
        return as_group(found, grouped(telling).diagnosis)


def not_required(found: list[Acceptance]) -> Diagnosis:
    if found[0].has_default:
        return DEFAULTED
    names = list(dict.fromkeys(excerpt(name) for each in found for name in each.fault.names))
    listed = first_few(names, _MEMBERS_NAMED)
    subject = f"the members {listed} are" if names[1:] else f"the member {listed} is"
    message = f"{subject} not required"
    hint = "`required` lists it. Refuse a document that lacks it, and give the field no default."
    return Diagnosis(mistakes.MISSING.name, message, hint, code="required-not-enforced")


def unenforced(keyword: str, *, in_full: bool = True) -> Diagnosis:
    if keyword == "false":
        message = "a value is accepted where the schema allows none"
        hint = "The subschema there is `false`, which no value meets. Refuse whatever stands there."
    elif in_full:
        message = f"`{keyword}` is not enforced"
        hint = f"No document that breaks only `{keyword}` at these places was refused."
    else:
        message = f"a value that breaks `{keyword}` is accepted"
        hint = f"`{keyword}` is not enforced here, or not in full. Compare the two, edge by edge."
    return Diagnosis(f"breaks-{keyword}", message, hint, code=code_of_keyword(keyword))
