"""Finding by experiment which part of a valid document gets it refused.

The document loses all that it can while it stays refused. Then each part is changed in turn, the
smallest first, until a change *cures* it. Every other refusal that the same change cures has the
same cause. Where a change of either of two members cures it, no keyword of either is to blame,
but a rule between them: `end` before `start`.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeAlias

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.clusters import by_key
from conformance.contracts.definitions import allows_anything
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, pointer, replaced
from conformance.document.values import Json, is_whole, map_numbers, type_of
from conformance.document.write import write
from conformance.generate import mistakes
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import ABSENT, Diagnosis, is_number
from conformance.invariants.differences import place_of
from conformance.invariants.probed import refused
from conformance.invariants.terms import OWNERS
from conformance.schema.node import Node
from conformance.triage.experiments import Experiments, SpentError
from conformance.triage.group import Group, is_aimed, root
from conformance.triage.localise import refusals
from conformance.triage.localise.features import Suspects
from conformance.triage.localise.specimens import Outline, Specimen, Specimens, guesses
from conformance.triage.localise.subschemas import roots_at

Edits: TypeAlias = dict[Steps, Json]  # a new value, or ABSENT, for each of some places
Cure: TypeAlias = Callable[[Outline], Edits]

_CULPRITS = 30  # of one entry point
_CURES = 6  # that are tried, of one culprit in the cases of one kind of probe
_FRUITLESS = 3  # attempts in a row
_FOR_THE_INNOCENT = 2  # values to try in place of one that other documents got through with
_MEMBERS = 25  # that are added, or changed beside a culprit
# A change of any one part cures these too.
_OF_THE_WHOLE = (mistakes.REPEAT, mistakes.MANY_ITEMS, mistakes.MANY_ENTRIES)
_RESPELT = (mistakes.WHITESPACE, mistakes.WHOLE_SPELLING)


@dataclass(eq=False)
class Culprit:
    diagnosis: Diagnosis
    roots: list[str]
    invariant: Invariant
    # What would cure a document of it. Empty if the document does not hold it.
    cure: Cure
    is_curable: bool = True  # if not, `cure` only points at it
    is_at_cure: bool = True  # if not, it lies somewhere inside what `cure` removes
    shown: Failure | None = None  # on the small document in which it was found
    own: list[Failure] = field(default_factory=list)  # of cases that are about it
    others: list[Failure] = field(default_factory=list)

    def is_about(self, failure: Failure, edits: Edits) -> bool:
        return self.is_at_cure and is_aimed(failure) and failure.pointer in map(pointer, edits)

    def group(self) -> Group:
        assert self.shown
        name = self.diagnosis.name
        own = sorted(self.own, key=lambda each: (each.case.mistake.name != name, each.plainness()))
        others = [replace(each, place="") for each in self.others]
        failures = [*own, *others] if own else [self.shown, *others]
        return Group(self.invariant, self.diagnosis, failures, tuple(self.roots), is_settled=True)


class Isolator:
    def __init__(self, experiments: Experiments, suspects: Suspects) -> None:
        self._experiments = experiments
        self._suspects = suspects
        self._specimens = Specimens(experiments.terms.contract)
        self._contract = experiments.terms.contract
        self._culprits: list[Culprit] = []
        self._cures: Counter[tuple[str, Culprit]] = Counter()
        self._case: Case  # whose context the experiments are made in

    def groups(self, failures: list[Failure]) -> tuple[list[Group], list[Failure]]:
        """A group for each culprit, and the failures that experiments do not explain."""
        left, fruitless = [], 0
        for failure in sorted(failures, key=lambda each: (not is_aimed(each), each.plainness())):
            may_search = fruitless < _FRUITLESS and len(self._culprits) < _CULPRITS
            is_explained = self._explain(failure, may_search=may_search)
            fruitless = 0 if is_explained else fruitless + (is_explained is False)
            left += [] if is_explained else [failure]
        culprits = (each for each in self._culprits if each.own or each.shown)
        return [culprit.group() for culprit in culprits], left

    def _explain(self, failure: Failure, *, may_search: bool) -> bool | None:
        """None if it is its spelling that is refused."""
        self._case, document = failure.case, parse(failure.case.text)
        if failure.repeat:
            return None
        held = self._held(document)
        with suppress(SpentError):
            if failure.case.mistake in _RESPELT or write(document) != failure.case.text:
                document = map_numbers(document, lambda n: int(n) if is_whole(n) else n)
                if self._accepts(document) is not False:
                    return None
                held = self._held(document)
            if held and may_search and self._is_worth_curing(failure, held):
                document = self._cured(document)
                may_search = self._accepts(document) is False
            elif held:
                may_search = False
            if may_search and self._search(document, failure):
                return True
        if held:
            self._charge(failure, *held[0], is_alone=len(held) == 1)
        return bool(held)

    def _held(self, document: Json) -> list[tuple[Culprit, Edits]]:
        """The known culprits that a document holds, each with its cure."""
        if not self._culprits:
            return []
        outline = Outline(document, self._contract)
        return [(culprit, edits) for culprit in self._culprits if (edits := culprit.cure(outline))]

    def _is_worth_curing(self, failure: Failure, held: list[tuple[Culprit, Edits]]) -> bool:
        """A known culprit may hide another. Where it is in every document, a sample must do."""
        if not all(culprit.is_curable for culprit, _ in held):
            return False
        self._cures[failure.case.mistake.name, held[0][0]] += 1
        return self._cures[failure.case.mistake.name, held[0][0]] <= _CURES

    def _cured(self, document: Json) -> Json:
        for culprit in self._culprits:
            cured = _edited(document, culprit.cure(Outline(document, self._contract)))
            document = cured if self._contract.oracle.is_valid(cured) else document
        return document

    def _charge(self, failure: Failure, culprit: Culprit, edits: Edits, *, is_alone: bool) -> None:
        is_own = is_alone and culprit.is_about(failure, edits)
        (culprit.own if is_own else culprit.others).append(failure)

    def _accepts(self, document: Json) -> bool | None:
        return self._experiments.accepts(self._case, document)

    def _search(self, document: Json, failure: Failure) -> bool:
        outline = Outline(self._thinned(document, ()), self._contract)
        for steps, culprit in self._suspicions(outline, failure):
            culprit = self._combination(outline, steps, culprit) or culprit
            culprit.diagnosis = refusals.naming(culprit.diagnosis, _name(outline, steps))
            self._culprits.append(culprit)
            case = replace(failure.case, text=write(outline.document), pointer=pointer(steps))
            place = self._suspects.place_of(steps)
            culprit.shown = replace(
                failure, case=case, origin=case, pointer=case.pointer, place=place
            )
            edits = culprit.cure(Outline(document, self._contract))
            is_alone = write(document) == failure.case.text
            if is_alone and culprit.is_about(failure, edits):
                culprit.own.append(failure)
            elif not edits:  # thinning has led to another mistake than the one that it met
                return self._explain(failure, may_search=len(self._culprits) < _CULPRITS) or False
            return True
        return False

    def _thinned(self, document: Json, steps: Steps) -> Json:
        """Without the members and items that it stays refused without. Long runs go first."""
        if not isinstance(at(document, steps), dict | list):
            return document
        run = len(at(document, steps))
        while run:
            for end in range(len(at(document, steps)), 0, -run):
                gone = _parts(at(document, steps))[max(end - run, 0) : end]
                thinner = _edited(document, {(*steps, step): ABSENT for step in gone})
                is_valid = self._contract.oracle.is_valid(thinner)
                if is_valid and not self._held(thinner) and self._accepts(thinner) is False:
                    document = thinner
            run //= 2
        for step in _parts(at(document, steps)):
            document = self._thinned(document, (*steps, step))
        return document

    def _suspicions(self, outline: Outline, failure: Failure) -> Iterator[tuple[Steps, Culprit]]:
        """Replacing a whole cures what is wrong with its parts too, so the parts come first."""
        document = outline.document
        unseen = self._suspects.of(replace(failure.case, text=write(document)))
        novel = {steps for feature, steps in unseen.items() if not feature.is_trait}

        def likelihood(steps: Steps) -> tuple[bool, ...]:
            return (
                steps not in novel,
                not _is_named(steps, failure),
                pointer(steps) != failure.pointer,
            )

        places = sorted(outline.nodes, key=likelihood)
        scalars = [steps for steps in places if not isinstance(at(document, steps), dict | list)]
        for steps in places if failure.case.mistake in _OF_THE_WHOLE else ():
            if pointer(steps) == failure.pointer and steps not in scalars:
                whole = self._by_value(outline, steps, failure)
                yield from [(steps, whole)] if whole and len(at(document, steps)) > 1 else []
        for steps in sorted(places, key=lambda steps: -len(steps)):
            if culprit := self._by_name(outline, steps):
                yield steps, culprit
        for steps in scalars:
            is_likely = steps in novel or pointer(steps) == failure.pointer
            if culprit := self._by_value(outline, steps, failure, is_likely=is_likely):
                yield steps, culprit
        for steps in sorted(outline.absent(), key=likelihood)[:_MEMBERS]:
            if culprit := self._by_absence(outline, steps):
                yield steps, culprit
        for steps in sorted(places, key=lambda steps: -len(steps)):
            culprit = None if steps in scalars else self._by_value(outline, steps, failure)
            if culprit:
                yield steps, culprit
            elif culprit := self._by_presence(outline, steps):
                yield self._by_reason(outline, steps, failure, culprit.cure) or (steps, culprit)
        if named := self._by_reason(outline, (), failure, None):
            yield named

    def _by_reason(
        self, outline: Outline, within: Steps, failure: Failure, cure: Cure | None
    ) -> tuple[Steps, Culprit] | None:
        """A required member that no value cures is known only by the target's naming it."""
        inside = (each for each in outline.nodes if each[: len(within)] == within != each)
        named = [each for each in inside if outline.declared(each) and _is_named(each, failure)]
        if not named:
            return None
        steps = max(named, key=len)
        declared = outline.declared(steps)

        def places(found: Outline) -> Edits:
            return {where: at(found.document, where) for where in _like(found, outline, steps)}

        roots = roots_at(str(steps[-1]), declared, of_value=False)
        owner = self._owner(declared)
        return steps, Culprit(
            refusals.ANY_VALUE,
            roots,
            owner,
            cure or places,
            is_curable=bool(cure),
            is_at_cure=not cure,
        )

    def _by_value(
        self, outline: Outline, steps: Steps, failure: Failure, *, is_likely: bool = True
    ) -> Culprit | None:
        document, nodes = outline.document, outline.nodes[steps]
        value, specimens = at(document, steps), self._specimens.of(nodes)
        if is_likely and isinstance(value, str):
            specimens = [*specimens, *guesses(_reason(failure))]

        def verdict(specimen: Specimen) -> bool | None:
            return self._accepts(replaced(document, steps, specimen.value))

        others = [each for each in specimens if write(each.value) != write(value)]
        if not any(map(verdict, others if is_likely else others[:_FOR_THE_INNOCENT])):
            return None
        taken = [each for each in specimens if verdict(each)]
        of_its_kind = [each for each in specimens if self._is_alike(outline, steps, each.value)]
        tried = refusals.Tried(
            value,
            [each for each in of_its_kind if verdict(each)],
            [each for each in of_its_kind if verdict(each) is False],
            failure.case.mistake
            if is_aimed(failure) and failure.pointer == pointer(steps)
            else None,
        )
        diagnosis = refusals.of_value(tried, nodes)
        good, known = (tried.accepted or taken)[0].value, {write(each.value) for each in taken}
        is_whole_kind = not tried.accepted or not isinstance(value, dict | list)
        bad = {write(value), *(write(each.value) for each in tried.refused)}

        def is_guilty(found: Outline, where: Steps) -> bool:
            text = write(mine := at(found.document, where))
            is_alike = set(nodes[1:]) <= set(found.nodes[where]) and type_of(mine) == type_of(value)
            return (is_alike and text not in known) if is_whole_kind else text in bad

        def cure(found: Outline) -> Edits:
            return {w: good for w in _like(found, outline, steps) if is_guilty(found, w)}

        # The branches that one union lacks are one mistake.
        blamed = nodes if tried.accepted else outline.declared(steps) or nodes[:1]
        roots = roots_at(_name(outline, steps), blamed, of_value=True)
        return Culprit(diagnosis, roots + refusals.probe_roots(diagnosis), self._owner(nodes), cure)

    def _is_alike(self, outline: Outline, steps: Steps, value: Json) -> bool:
        """Has another value the same type, and does it take the same branches?"""
        if type_of(value) != type_of(at(outline.document, steps)):
            return False
        branches = {b for node in outline.nodes[steps] for b in (*node.any_of, *node.one_of)}
        taken = branches.intersection(outline.nodes[steps])
        other = Outline(replaced(outline.document, steps, value), self._contract) if taken else None
        return other is None or taken <= set(other.nodes[steps])

    def _by_absence(self, outline: Outline, steps: Steps) -> Culprit | None:
        declared = outline.declared(steps)
        for _, value in self._specimens.of(declared)[:_FOR_THE_INNOCENT]:
            if self._accepts(replaced(outline.document, steps, value)):
                break
        else:
            return None

        def cure(found: Outline) -> Edits:
            return {w: value for w in found.absent() if declared[0] in found.declared(w)}

        roots = roots_at(str(steps[-1]), declared, of_value=False)
        return Culprit(refusals.DEMANDED, roots, Invariant.VALIDATION, cure)

    def _is_cured_without(self, outline: Outline, steps: Steps) -> bool:
        """Where thinning has left several items or entries, it is their number that counts."""
        peers = (each for each in outline.nodes if each and each[:-1] == steps[:-1])
        if not outline.declared(steps) and sum(not outline.declared(each) for each in peers) > 1:
            return False
        return bool(steps and self._accepts(_edited(outline.document, {steps: ABSENT})))

    def _by_name(self, outline: Outline, steps: Steps) -> Culprit | None:
        if not (outline.is_undeclared(steps) and self._is_cured_without(outline, steps)):
            return None
        value, holder = at(outline.document, steps), steps[:-1]
        diagnosis = refusals.of_name(str(steps[-1]), outline.nodes[holder])
        renamed = ({steps: ABSENT, (*holder, name): value} for name in "ab" if name != steps[-1])
        verdicts = [self._accepts(_edited(outline.document, edits)) for edits in renamed]
        # Under a pattern, no plain name may be valid with this value.
        is_telltale = diagnosis.name != mistakes.NAME.name and False not in verdicts
        if not (any(verdicts) or is_telltale):
            return None

        def cure(found: Outline) -> Edits:
            return {
                where: ABSENT
                for where in filter(found.is_undeclared, found.nodes)
                if where[-1] == steps[-1]
                or (
                    is_telltale
                    and refusals.of_name(str(where[-1]), found.nodes[where[:-1]]) == diagnosis
                )
            }

        return Culprit(diagnosis, [], Invariant.VALIDATION, cure)

    def _by_presence(self, outline: Outline, steps: Steps) -> Culprit | None:
        if not self._is_cured_without(outline, steps):
            return None
        nodes = outline.nodes[steps]
        if _is_unknown(outline, steps):
            return Culprit(refused(mistakes.EXTRA), [], Invariant.VALIDATION, _without_unknown)

        def cure(found: Outline) -> Edits:
            return dict.fromkeys(_like(found, outline, steps), ABSENT)

        roots = roots_at(_name(outline, steps), outline.declared(steps) or nodes, of_value=False)
        return Culprit(refusals.ANY_VALUE, roots, self._owner(nodes), cure)

    def _combination(self, outline: Outline, steps: Steps, culprit: Culprit) -> Culprit | None:
        """If a change of a member beside the culprit cures the document too."""
        document, declared = outline.document, outline.declared(steps)
        if not declared:
            return None
        holder, mine = steps[:-1], at(document, steps[:-1]).get(steps[-1], ABSENT)
        names = dict.fromkeys(name for node in outline.nodes[holder] for name in node.properties)
        present = at(document, holder)
        siblings = [(*holder, name) for name in names if name != steps[-1]]
        siblings.sort(key=lambda each: type(present.get(each[-1])) is not type(mine))
        for other in siblings[:_MEMBERS]:
            for value in self._beside(mine, outline, other):
                changed = _edited(document, {other: value})
                # Another tag would put the culprit before another check.
                if self._accepts(changed) and set(declared) <= set(
                    Outline(changed, self._contract).declared(steps)
                ):
                    return _of_pair(outline, {steps[-1]: mine, other[-1]: value}, steps)
        # The other member may be at the end of its range. Then both are moved away from there.
        good = culprit.cure(outline).get(steps, ABSENT)
        for other in siblings[:_MEMBERS] if is_number(good) or isinstance(good, str) else ():
            level = _edited(document, {steps: good, other: good})
            if type(present.get(other[-1])) is type(good) and self._accepts(level) is False:
                values = self._beside(good, outline, steps)
                if any(self._accepts(_edited(level, {steps: each})) for each in values):
                    return _of_pair(
                        outline, {steps[-1]: good, other[-1]: present[other[-1]]}, steps
                    )
        return None

    def _beside(self, partner: Json, outline: Outline, steps: Steps) -> list[Json]:
        """Other values for a member: a few of any kind, and those on each side of its partner."""
        if steps not in outline.nodes:
            return [each.value for each in self._specimens.of(outline.declared(steps))[:1]]
        values = [each.value for each in self._specimens.of(outline.nodes[steps])]
        chosen = [ABSENT, *values[:_FOR_THE_INNOCENT]]
        for kind in by_key(values, type_of) if partner is not ABSENT else ():
            if type_of(kind[0]) == type_of(partner) and type_of(partner) in ("number", "string"):
                chosen += [partner, min(kind), max(kind)]
                chosen += [partner + 1, partner - 1] if is_number(partner) else []
        return chosen

    def _owner(self, nodes: tuple[Node, ...]) -> Invariant:
        roles = map(self._contract.role_of, nodes)
        return next((OWNERS[role] for role in roles if role in OWNERS), Invariant.VALIDATION)


def _of_pair(outline: Outline, values: dict[str | int, Json], steps: Steps) -> Culprit:
    holder, declared = steps[:-1], outline.declared(steps)[0]

    def cure(found: Outline) -> Edits:
        members = (*found.nodes, *found.absent())
        holders = {where[:-1] for where in members if declared in found.declared(where)}
        return {
            (*where, name): value
            for where in holders
            for name, value in values.items()
            if at(found.document, where).get(name, ABSENT) != value
        }

    diagnosis = refusals.unstated_rule(sorted(place_of((*holder, name)) for name in values))
    return Culprit(diagnosis, [root(sorted(values))], Invariant.VALIDATION, cure)


def _is_unknown(outline: Outline, steps: Steps) -> bool:
    """Is it an undeclared member that may hold anything, of an object that the schema describes?"""
    is_free = outline.is_undeclared(steps) and all(map(allows_anything, outline.nodes[steps]))
    return is_free and bool(outline.nodes[steps[:-1]])


def _without_unknown(outline: Outline) -> Edits:
    return {steps: ABSENT for steps in outline.nodes if _is_unknown(outline, steps)}


def _is_named(steps: Steps, failure: Failure) -> bool:
    """Does the target's reason have the member's name, in a path or in quotes?"""
    name = re.escape(str(steps[-1])) if steps else None
    return bool(name and re.search(rf"""(^|[/.'"`\n]){name}(?![\w-])""", _reason(failure)))


def _reason(failure: Failure) -> str:
    return failure.got.partition(": ")[2]


def _like(found: Outline, outline: Outline, steps: Steps) -> Iterator[Steps]:
    """The places of one document that have the subschema which another has at `steps`."""
    own = (outline.declared(steps) or outline.nodes[steps])[:1]
    for where, nodes in found.nodes.items():
        if own[0] in nodes if own else where == steps:
            yield where


def _name(outline: Outline, steps: Steps) -> str | None:
    return str(steps[-1]) if outline.declared(steps) else None


def _parts(value: Json) -> list[str | int]:
    return list(value) if isinstance(value, dict) else list(range(len(value)))


def _edited(document: Json, edits: Edits) -> Json:
    """Inner places and later items go first, so that no edit moves the place of another."""
    for steps in sorted(edits, key=lambda each: (len(each), _index(each)), reverse=True):
        if edits[steps] is not ABSENT:
            document = replaced(document, steps, edits[steps])
            continue
        holder: Json = at(document, steps[:-1]).copy()
        if isinstance(steps[-1], int) or steps[-1] in holder:
            del holder[steps[-1]]
        document = replaced(document, steps[:-1], holder)
    return document


def _index(steps: Steps) -> int:
    return steps[-1] if steps and isinstance(steps[-1], int) else 0
