"""Invalid documents that were accepted, traced to the check that is missing or too lax."""

from collections.abc import Callable, Collection, Hashable, Iterator
from itertools import chain

from msgspec.structs import replace

from conformance.case import Case
from conformance.clusters import by_key
from conformance.document.pointer import names_in, pointer
from conformance.document.values import type_of
from conformance.document.write import excerpt, write
from conformance.generate import mistakes
from conformance.generate.probes.names import RUNTIME_NAMES
from conformance.generate.strings.mistakes import (
    END_ANCHOR,
    MAX_LENGTH,
    MIN_LENGTH,
    MULTILINE,
    PATTERN,
    START_ANCHOR,
)
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.probed import RUNTIME_NAME, accepted, code_of_keyword
from conformance.invariants.terms import Terms
from conformance.phrases import first_few
from conformance.schema.node import Node, conjuncts
from conformance.triage.evidence import Evidence
from conformance.triage.group import Group, grouped, root
from conformance.triage.localise import mistyped
from conformance.triage.localise.acceptance import Acceptance, Guards
from conformance.triage.localise.faults import (
    INSIDE,
    UNIONS,
    Fault,
    Link,
    Path,
    common,
    content,
    faults_of,
)
from conformance.triage.localise.strings import StringCheck, probed_string
from conformance.triage.localise.theories import THEORIES
from conformance.triage.localise.unknown_members import unknown_members

# These probes put an ordinary fault in a special setting. The setting is to blame only if the
# fault is refused elsewhere.
_OF_A_SETTING = (
    mistakes.NAME,
    mistakes.NAME_CASE,
    mistakes.OTHER_BRANCH,
    mistakes.LATER_ITEM,
    mistakes.LATER_ENTRY,
    mistakes.RECURSION,
    mistakes.IN_ONE_MODE,
)
# A keyword under which a whole subschema is skipped by a library that lacks the keyword.
_FEATURES = (
    *("anyOf", "oneOf", "if", "contains"),
    *("dependencies", "dependentSchemas", "dependentRequired"),
)
_OF_EACH_PART = (
    "items",
    "prefixItems",
    "additionalItems",
    "patternProperties",
    "additionalProperties",
)
# Lenient libraries let these in at every place, so they do not show that nothing is checked.
_HABITS = (mistyped.COERCED, mistyped.NULL_FOR_ABSENT, mistyped.FRACTION)
_MEMBERS_NAMED = 3
_CLOSING = ("additionalProperties", "unevaluatedProperties")
_OF_ONE_KIND_OF_STRING = [theory.diagnosis for theory in THEORIES if theory.sharp]
# Whatever else is wrong with a pattern, these tend to get in too.
_INDISTINCT = (START_ANCHOR, END_ANCHOR, MULTILINE, PATTERN)
# These say less than the name of the keyword that they break.
_OF_AN_EDGE = (mistakes.BOUND, mistakes.SIZE, mistakes.MAGNITUDE, MIN_LENGTH, MAX_LENGTH)

_EVERYTHING = Diagnosis(
    "everything",
    "invalid documents are all accepted",
    "No near miss was refused. Does the adapter pass on the validator's answer?",
    code="everything-accepted",
)
_UNCHECKED = Diagnosis(
    "unchecked",
    "",
    "No near miss was refused there. Apply its subschema, with all that it refers to.",
    code="subschema-unchecked",
)
_ANY_STRING = Diagnosis(
    "unchecked-string",
    "any string is accepted",
    "The schema's pattern or list of values is not applied here.",
    code="any-string-accepted",
)
_DEFAULTED = Diagnosis(
    mistakes.MISSING.name,
    "a required member with a constant or a default is not required",
    "A default does not stand in for a required member. Give the model's field none.",
    code="required-member-defaulted",
)
_AMONG_OTHERS = Diagnosis(
    "among-others",
    "an invalid value is accepted in a larger document",
    "The same fault is refused in a plain document. Look for a path that skips the check.",
    code="check-skipped",
)


def localise_acceptances(
    failures: list[Failure], evidence: Evidence, terms: Terms, lost: Collection[str] = ()
) -> list[Group]:
    """`lost` has the pointer of each declared member that the target never writes back."""
    return _Localiser(evidence, terms).groups(failures, lost)


class _Localiser:
    def __init__(self, evidence: Evidence, terms: Terms) -> None:
        self._evidence = evidence
        self._oracle = terms.contract.oracle
        self._root = terms.contract.schema.root
        self._guards = Guards(evidence, self._root)
        self._found: dict[int, Acceptance] = {}  # by the identity of the failure
        self._takes_any_text = False
        self._skipped: dict[Path, list[Group]] = {}

    def groups(self, failures: list[Failure], lost: Collection[str]) -> list[Group]:
        faultless = [failure for failure in failures if not self._read(failure)]
        self._takes_any_text = any(each.case.mistake == mistakes.NOT_JSON for each in faultless)
        found = list(self._found.values())
        unknown, found = unknown_members(found, self._guards, lost)
        # Where a member of any name gets in, it means nothing that `__proto__` does.
        lax = {key for each in found if not _has_runtime_name(each) for key in self._edges(each)}
        named = [a for a in found if _has_runtime_name(a) and lax.isdisjoint(self._edges(a))]
        unknown += _by_invariant([each.failure for each in named], RUNTIME_NAME)
        found = [each for each in found if each not in named]
        aimed = [each for each in found if not each.failure.origin.is_random]
        groups, rest = self._skipped_subschemas(aimed)
        if () in self._skipped:
            return _by_invariant(failures, _EVERYTHING)
        groups += self._lax_checks(rest)
        novel = self._unclaimed([each for each in found if each.failure.origin.is_random], groups)
        groups += self._of_novel(novel)
        self._mark_keywords_never_enforced(groups)
        # Broken rules, and text that is not JSON.
        for alike in by_key(faultless, lambda each: (each.invariant, each.diagnosis.name)):
            groups.append(grouped(alike, roots=[root(alike[0].diagnosis.name)]))
        return groups + unknown

    def _read(self, failure: Failure) -> bool:
        document, faults = faults_of(failure.case, self._root)
        if faults and not failure.case.rule:
            self._found[id(failure)] = Acceptance(failure, document, faults)
        return id(failure) in self._found

    def _skipped_subschemas(self, found: list[Acceptance]) -> tuple[list[Group], list[Acceptance]]:
        """Parts of the schema in which no near miss is refused, and the failures outside them."""
        groups: list[Group] = []
        rest: list[Acceptance] = []
        for alike in by_key(found, lambda each: self._guards.skipped(each.fault)):
            start = self._guards.skipped(alike[0].fault)
            shared = common(each.fault.path for each in alike)
            if start is None or not (diagnosis := self._of_skipped(start, shared, alike)):
                rest += alike
                continue
            roots = [_root_of_link(shared[-1])] if shared else []
            found_here = _by_invariant([each.failure for each in alike], diagnosis, roots)
            self._skipped[() if diagnosis is _EVERYTHING else start or alike[0].fault.path[:1]] = (
                found_here
            )
            groups += found_here
        return groups, rest

    def _of_skipped(self, start: Path, shared: Path, found: list[Acceptance]) -> Diagnosis | None:
        """None where one keyword, or a habit that shows elsewhere too, accounts for them all."""
        last = shared[-1] if shared else Link(None, "")
        is_wide = len({each.fault.path for each in found}) > 1
        if not is_wide or last.keyword == "required":
            return None
        if not start and self._takes_any_text:
            return _EVERYTHING
        checks = common(tuple(n for n in each.fault.path if n.keyword != INSIDE) for each in found)
        if checks and checks[-1].keyword in _FEATURES and checks[-1].detail is None:
            return _unenforced(checks[-1].keyword)
        if len({each.position for each in found}) == 1 and all(map(self._type, found)):
            return None
        if all(map(self._is_habitual, found)) or all(probed_string(a.failure.case) for a in found):
            return None
        if not start and last.keyword != INSIDE:
            return _EVERYTHING
        outermost = start[-1] if start else last
        if outermost.keyword in _FEATURES[2:]:
            return _unenforced(outermost.keyword)
        depth = min(len(each.fault.steps) for each in found)
        place = pointer(found[0].fault.steps[: min(depth, last.depth + 1)])
        if outermost.keyword in ("allOf", "$ref", "anyOf", "oneOf") and outermost.depth == depth:
            message = f"a subschema under `{outermost.keyword}` is not applied"
        elif any(len(each.fault.steps) == depth and self._type(each) for each in found):
            message = f"nothing is checked at {place or 'the top'}"
            if outermost.keyword in _OF_EACH_PART:
                message = f"`{outermost.keyword}` is not enforced: {message}"
        else:
            holder = pointer(found[0].fault.steps[: last.depth])
            message = f"nothing is checked inside {holder or 'the document'}"
        return replace(_UNCHECKED, message=message)

    def _is_habitual(self, found: Acceptance) -> bool:
        fault = found.fault
        return self._type(found) in _HABITS or fault.keyword in _CLOSING or _has_default(fault)

    def _type(self, found: Acceptance) -> Diagnosis | None:
        return mistyped.mistyping(found, self._oracle)

    def _lax_checks(self, found: list[Acceptance]) -> list[Group]:
        in_settings = [each for each in found if each.failure.case.mistake in _OF_A_SETTING]
        plain = [each for each in found if each.failure.case.mistake not in _OF_A_SETTING]
        # A list or a union that is not applied lets in every type, and other values too.
        ignored = [a for a in by_key(plain, _check) if self._lets_in_everything(a)]
        plain = [each for each in plain if not any(each in alike for alike in ignored)]
        types = {each: kind for each in plain if (kind := self._type(each))}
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
        for alike in by_key(filter(others.__contains__, plain), _check):
            groups.append(self._of_keyword(alike))
        homes = self._homes(groups, self._edges)
        apart = []
        for each in in_settings:
            home = next(filter(None, map(homes.get, self._edges(each))), None)
            # A trailing newline that gets in does not account for another wrong string.
            if home and home.diagnosis not in _OF_ONE_KIND_OF_STRING:
                home.failures.append(replace(each.failure, place=""))
            else:
                apart.append(each)
        by_probe = by_key(apart, lambda each: (*_check(each), each.failure.diagnosis.name))
        return groups + list(map(self._of_keyword, by_probe))

    def _lets_in_everything(self, found: list[Acceptance]) -> bool:
        kinds = set(map(self._type, found))
        return {None, mistyped.ANY_TYPE} <= kinds and self._guards.skipped(
            found[0].fault
        ) is not None

    def _of_types(self, types: dict[Acceptance, Diagnosis]) -> Iterator[Group]:
        places = by_key(types, lambda each: each.position)
        coercing = [each for each in places if mistyped.COERCED in map(types.get, each)]
        # Some coercion takes null for 0 or "". It does so at every place, required or not.
        takes_null = [
            [types[each] for each in found if each.fault.value is None] for found in coercing
        ]
        is_null_coerced = all(takes_null) and any(mistyped.NULL in each for each in takes_null)
        for found in places:
            blatant = {type_of(a.fault.value) for a in found if types[a] is mistyped.ANY_TYPE}
            is_open = len(blatant) > 1 or any(
                types[each] is mistyped.ANY_TYPE and self._guards.skipped(each.fault) is not None
                for each in found
            )
            for each in found:
                if is_open or type_of(each.fault.value) in blatant:
                    types[each] = mistyped.ANY_TYPE
                elif each.fault.value is None and is_null_coerced and found in coercing:
                    types[each] = mistyped.COERCED
            for alike in by_key(found, lambda each: (each.failure.invariant, types[each])):
                yield _group(alike, mistyped.naming_the_type(types[alike[0]], alike))

    def _of_strings(self, found: list[Acceptance]) -> Iterator[Group]:
        checks = []
        for alike in by_key(found, lambda each: (each.failure.invariant, each.position)):
            places = dict.fromkeys(each.failure.place for each in alike)
            refused = [case for place in places for case in self._guards.at.get(place, ())]
            checks.append(StringCheck([each.failure for each in alike], refused, self._oracle))
        known = [theory for check in checks for theory, _ in check.explain() if theory]
        for check in checks:
            for theory, failures in check.explain(known):
                alike = [self._found[id(failure)] for failure in failures]
                if theory:
                    yield _group(alike, theory.diagnosis)
                elif check.is_unchecked:
                    yield _group(alike, _ANY_STRING)
                else:
                    yield self._of_keyword(alike)

    def _of_keyword(self, found: list[Acceptance]) -> Group:
        """Named after its probes if they agree and the keyword is otherwise enforced."""
        found.sort(key=lambda each: each.failure.plainness())
        fault, first = found[0].fault, found[0].failure
        probes = {each.failure.case.mistake for each in found}
        if fault.keyword == "required" and probes != {mistakes.NAME_CASE}:
            return _group(found, _not_required(found))
        if fault.keyword in _CLOSING and mistakes.EXTRA in probes:
            return _group(found, accepted(mistakes.EXTRA, fault.keyword))
        if probes.issubset(_OF_A_SETTING):
            return _group(found, accepted(first.case.mistake, fault.keyword))
        if found[1:] and all(self._guards.skipped(each.fault) is not None for each in found):
            return _group(found, _unenforced(fault.keyword))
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
            return _group(found, _unenforced(fault.keyword, in_full=False))
        return _group(found, grouped(telling).diagnosis)

    def _homes(
        self, groups: list[Group], keys: Callable[[Acceptance], list[Hashable]]
    ) -> dict[Hashable, Group]:
        homes: dict[Hashable, Group] = {}
        for group in groups:
            for each in filter(None, (self._found.get(id(f)) for f in group.failures)):
                for key in keys(each):
                    homes.setdefault(key, group)
        return homes

    def _kinship(self, found: Acceptance) -> list[Hashable]:
        """What a random failure may share with one of the sweep, most telling first."""
        edges = self._edges(found)
        return [*((edge, found.failure.diagnosis.name) for edge in edges), *edges]

    def _edges(self, found: Acceptance) -> list[Hashable]:
        kind = self._type(found)
        return [(fault.node, fault.keyword, fault.names, kind) for fault in found.faults]

    def _unclaimed(self, randoms: list[Acceptance], groups: list[Group]) -> list[Acceptance]:
        """Adds each random failure to the group that the sweep has for it, and returns the rest."""
        homes = self._homes(groups, self._kinship)
        by_setting = [g for g in groups if g.failures[0].case.mistake in _OF_A_SETTING[3:]]
        rest = []
        for each in randoms:
            path = each.fault.path
            skipped = (g for at in range(len(path)) for g in self._skipped.get(path[: at + 1], ()))
            akin = filter(None, map(homes.get, self._kinship(each)))
            if home := next(chain(skipped, akin, by_setting), None):
                home.failures.append(each.failure)
            else:
                rest.append(each)
        return rest

    def _of_novel(self, found: list[Acceptance]) -> Iterator[Group]:
        refused = {_probe(case) for case in self._evidence.refused}
        # Its like may have been refused for something else, so a known habit is the likelier.
        by_setting = [
            a for a in found if _probe(a.failure.case) in refused and not self._is_habitual(a)
        ]
        for alike in by_key(by_setting, lambda each: each.failure.invariant):
            yield _group(alike, _AMONG_OTHERS)
        unmet = [each for each in found if each not in by_setting]
        for alike in by_key(unmet, lambda a: (*_check(a), self._type(a), a.failure.diagnosis.code)):
            fault = alike[0].fault
            diagnosis = (
                _not_required(alike) if fault.keyword == "required" else self._type(alike[0])
            )
            yield _group(alike, diagnosis or accepted(alike[0].failure.case.mistake, fault.keyword))

    def _mark_keywords_never_enforced(self, groups: list[Group]) -> None:
        """A keyword that no place enforces in full is one mistake, whatever its values."""
        lax = {(f.place, f.case.keyword) for group in groups for f in group.failures}
        sound = {c.keyword for c in self._evidence.refused if (c.place, c.keyword) not in lax}
        firsts = [(g, found.fault) for g in groups if (found := self._found.get(id(g.failures[0])))]
        for alike in by_key(firsts, lambda pair: (pair[0].diagnosis.code, pair[1].keyword)):
            keyword = alike[0][1].keyword
            is_ignored = all(self._guards.skipped(fault) is not None for _, fault in alike)
            is_repeated = len({group.roots for group, _ in alike}) > 1
            if keyword not in sound and (is_ignored or is_repeated):
                for group, _ in alike:
                    group.roots += (root("everywhere"),)


def _check(found: Acceptance) -> tuple[Hashable, ...]:
    """The members that one object does not require are one mistake."""
    fault = found.fault
    path = (*fault.path[:-1], _has_default(fault)) if fault.keyword == "required" else fault.path
    return found.failure.invariant, path


def _has_runtime_name(found: Acceptance) -> bool:
    """Is its fault in or under an undeclared member with such a name?"""
    declared = {link.depth for link in found.fault.path if link.keyword == "properties"}
    names = [step for depth, step in enumerate(found.fault.steps) if depth not in declared]
    if found.failure.case.mistake in (mistakes.EXTRA, mistakes.RUNTIME_NAME):
        names += names_in(found.failure.pointer)[-1:]
    return any(name in RUNTIME_NAMES for name in names)


def _probe(case: Case) -> Hashable:
    return case.location, case.keyword, case.mistake.name


def _by_invariant(
    failures: list[Failure], diagnosis: Diagnosis, roots: list[str] | None = None
) -> list[Group]:
    parts = by_key(failures, lambda failure: failure.invariant)
    return [grouped(part, diagnosis, roots or ()) for part in parts]


def _group(found: list[Acceptance], diagnosis: Diagnosis) -> Group:
    roots = {key for each in found for key in _roots(each.fault)}
    return grouped((each.failure for each in found), diagnosis, sorted(roots))


def _roots(fault: Fault) -> list[str]:
    """The keyword with its value, and the subschema, where two keywords are one check."""
    source = fault.node.source if isinstance(fault.node.source, dict) else {}
    if fault.names:
        return [root(fault.keyword, fault.names)]
    roots = [root(fault.keyword, write(source.get(fault.keyword))), root(content([fault.node]))]
    if fault.keyword == "const":  # an unknown tag is one mistake, whichever branch it is tried on
        unions = (link for link in fault.path if link.keyword in UNIONS and link.node)
        roots += [_root_of_link(link._replace(detail=None)) for link in unions][-1:]
    return roots


def _root_of_link(link: Link) -> str:
    node = link.detail if isinstance(link.detail, Node) else link.node
    return root(content([node])) if node else root(link.depth, link.keyword)


def _has_default(fault: Fault) -> bool:
    if fault.keyword != "required":
        return False
    members = (each.properties.get(fault.names[0]) for each in conjuncts([fault.node]))
    return any(
        node.const or len(node.enum or ()) == 1 or "default" in node.source
        for node in conjuncts(filter(None, members))
        if isinstance(node.source, dict)
    )


def _not_required(found: list[Acceptance]) -> Diagnosis:
    if _has_default(found[0].fault):
        return _DEFAULTED
    names = list(dict.fromkeys(excerpt(name) for each in found for name in each.fault.names))
    listed = first_few(names, _MEMBERS_NAMED)
    subject = f"the members {listed} are" if names[1:] else f"the member {listed} is"
    message = f"{subject} not required"
    hint = "`required` lists it. Refuse a document that lacks it, and give the field no default."
    return Diagnosis(mistakes.MISSING.name, message, hint, code="required-not-enforced")


def _unenforced(keyword: str, *, in_full: bool = True) -> Diagnosis:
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
