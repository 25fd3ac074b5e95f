"""The search for the one part of a refused document whose change gets it accepted."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.document.pointer import Steps, at, pointer, replaced
from conformance.document.values import Json, type_of
from conformance.document.write import write
from conformance.generate import mistakes
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import ABSENT, Diagnosis
from conformance.invariants.probed import refused
from conformance.invariants.terms import OWNERS
from conformance.schema.node import Node
from conformance.triage.group import Group, is_aimed
from conformance.triage.localise import refusals
from conformance.triage.localise.outline import Edits, Outline, edited
from conformance.triage.localise.specimens import Specimen, Specimens, guesses
from conformance.triage.localise.subschemas import roots_at

Cure: TypeAlias = Callable[[Outline], Edits]
Accepts: TypeAlias = Callable[[Json], bool | None]  # None of a document that proves nothing

_FOR_THE_INNOCENT = 2  # values to try in place of one that other documents got through with
_MEMBERS = 25  # that are added
# A change of any one part cures these too.
_OF_THE_WHOLE = (mistakes.REPEAT, mistakes.MANY_ITEMS, mistakes.MANY_ENTRIES)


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

    def charge(self, failure: Failure, edits: Edits, *, is_alone: bool) -> None:
        """`is_alone`: the failure's document holds no other culprit."""
        is_about = self.is_at_cure and is_aimed(failure) and failure.pointer in map(pointer, edits)
        (self.own if is_about and is_alone else self.others).append(failure)

    def group(self) -> Group:
        assert self.shown
        name = self.diagnosis.name
        own = sorted(self.own, key=lambda each: (each.case.mistake.name != name, each.plainness()))
        others = [replace(each, place="") for each in self.others]
        failures = [*own, *others] if own else [self.shown, *others]
        return Group(self.invariant, self.diagnosis, failures, tuple(self.roots), is_settled=True)


class CureSearch:
    def __init__(
        self, outline: Outline, failure: Failure, accepts: Accepts, specimens: Specimens
    ) -> None:
        self._outline = outline
        self._failure = failure
        self._accepts = accepts
        self._specimens = specimens
        self._contract = outline.contract
        self._reason = failure.got.partition(": ")[2]

    def culprits(self, novel: set[Steps]) -> Iterator[tuple[Steps, Culprit]]:
        """Replacing a whole cures what is wrong with its parts too, so the parts come first.

        `novel` are the places whose values no accepted document had.
        """
        document = self._outline.document

        def likelihood(steps: Steps) -> tuple[bool, ...]:
            return (
                steps not in novel,
                not self._is_named(steps),
                pointer(steps) != self._failure.pointer,
            )

        places = sorted(self._outline.nodes, key=likelihood)
        scalars = [steps for steps in places if not isinstance(at(document, steps), dict | list)]
        for steps in places if self._failure.case.mistake in _OF_THE_WHOLE else ():
            if pointer(steps) == self._failure.pointer and steps not in scalars:
                whole = self._by_value(steps)
                yield from [(steps, whole)] if whole and len(at(document, steps)) > 1 else []
        for steps in sorted(places, key=lambda steps: -len(steps)):
            if culprit := self._by_name(steps):
                yield steps, culprit
        for steps in scalars:
            is_likely = steps in novel or pointer(steps) == self._failure.pointer
            if culprit := self._by_value(steps, is_likely=is_likely):
                yield steps, culprit
        absent = sorted(self._outline.absent(), key=likelihood)
        for steps in (
            absent if absent[_MEMBERS:] and self._lacks_one_of(absent) else absent[:_MEMBERS]
        ):
            if culprit := self._by_absence(steps):
                yield steps, culprit
        for steps in sorted(places, key=lambda steps: -len(steps)):
            culprit = None if steps in scalars else self._by_value(steps)
            if culprit:
                yield steps, culprit
            elif culprit := self._by_presence(steps):
                yield self._by_reason(steps, culprit.cure) or (steps, culprit)
        if named := self._by_reason((), None):
            yield named

    def _by_reason(self, within: Steps, cure: Cure | None) -> tuple[Steps, Culprit] | None:
        """A required member that no value cures is known only by the target's naming it."""
        inside = (each for each in self._outline.nodes if each[: len(within)] == within != each)
        named = [each for each in inside if self._outline.declared(each) and self._is_named(each)]
        if not named:
            return None
        steps = max(named, key=len)
        declared = self._outline.declared(steps)

        def places(found: Outline) -> Edits:
            return {
                where: at(found.document, where)
                for where in found.places_like(self._outline, steps)
            }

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

    def _by_value(self, steps: Steps, *, is_likely: bool = True) -> Culprit | None:
        document, nodes = self._outline.document, self._outline.nodes[steps]
        value, specimens = at(document, steps), self._specimens.of(nodes)
        if is_likely and isinstance(value, str):
            specimens = [*specimens, *guesses(self._reason)]

        def verdict(specimen: Specimen) -> bool | None:
            return self._accepts(replaced(document, steps, specimen.value))

        others = [each for each in specimens if write(each.value) != write(value)]
        if not any(map(verdict, others if is_likely else others[:_FOR_THE_INNOCENT])):
            return None
        taken = [each for each in specimens if verdict(each)]
        of_its_kind = [each for each in specimens if self._is_alike(steps, each.value)]
        tried = refusals.Tried(
            value,
            [each for each in of_its_kind if verdict(each)],
            [each for each in of_its_kind if verdict(each) is False],
            self._failure.case.mistake
            if is_aimed(self._failure) and self._failure.pointer == pointer(steps)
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
            return {w: good for w in found.places_like(self._outline, steps) if is_guilty(found, w)}

        # The branches that one union lacks are one mistake.
        blamed = nodes if tried.accepted else self._outline.declared(steps) or nodes[:1]
        roots = roots_at(self._outline.name(steps), blamed, of_value=True)
        return Culprit(diagnosis, roots + refusals.probe_roots(diagnosis), self._owner(nodes), cure)

    def _is_alike(self, steps: Steps, value: Json) -> bool:
        """Has another value the same type, and does it take the same branches?"""
        if type_of(value) != type_of(at(self._outline.document, steps)):
            return False
        branches = {b for node in self._outline.nodes[steps] for b in (*node.any_of, *node.one_of)}
        taken = branches.intersection(self._outline.nodes[steps])
        other = (
            Outline(replaced(self._outline.document, steps, value), self._contract)
            if taken
            else None
        )
        return other is None or taken <= set(other.nodes[steps])

    def _lacks_one_of(self, absent: list[Steps]) -> bool:
        """Is the document accepted with all of these members?"""
        values = {steps: self._specimens.of(self._outline.declared(steps)) for steps in absent}
        plainest = {steps: each[0].value for steps, each in values.items() if each}
        return bool(self._accepts(edited(self._outline.document, plainest)))

    def _by_absence(self, steps: Steps) -> Culprit | None:
        declared = self._outline.declared(steps)
        for _, value in self._specimens.of(declared)[:_FOR_THE_INNOCENT]:
            if self._accepts(replaced(self._outline.document, steps, value)):
                break
        else:
            return None

        def cure(found: Outline) -> Edits:
            return {w: value for w in found.absent() if declared[0] in found.declared(w)}

        roots = roots_at(str(steps[-1]), declared, of_value=False)
        return Culprit(refusals.DEMANDED, roots, Invariant.VALIDATION, cure)

    def _is_cured_without(self, steps: Steps) -> bool:
        """Where thinning has left several items or entries, it is their number that counts."""
        peers = (each for each in self._outline.nodes if each and each[:-1] == steps[:-1])
        if (
            not self._outline.declared(steps)
            and sum(not self._outline.declared(each) for each in peers) > 1
        ):
            return False
        return bool(steps and self._accepts(edited(self._outline.document, {steps: ABSENT})))

    def _by_name(self, steps: Steps) -> Culprit | None:
        if not (self._outline.is_undeclared(steps) and self._is_cured_without(steps)):
            return None
        value, holder = at(self._outline.document, steps), steps[:-1]
        diagnosis = refusals.of_name(str(steps[-1]), self._outline.nodes[holder])
        renamed = ({steps: ABSENT, (*holder, name): value} for name in "ab" if name != steps[-1])
        verdicts = [self._accepts(edited(self._outline.document, edits)) for edits in renamed]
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

    def _by_presence(self, steps: Steps) -> Culprit | None:
        if not self._is_cured_without(steps):
            return None
        nodes = self._outline.nodes[steps]
        if self._outline.is_unknown(steps):
            return Culprit(refused(mistakes.EXTRA), [], Invariant.VALIDATION, _without_unknown)

        def cure(found: Outline) -> Edits:
            return dict.fromkeys(found.places_like(self._outline, steps), ABSENT)

        roots = roots_at(
            self._outline.name(steps), self._outline.declared(steps) or nodes, of_value=False
        )
        return Culprit(refusals.ANY_VALUE, roots, self._owner(nodes), cure)

    def _owner(self, nodes: tuple[Node, ...]) -> Invariant:
        roles = map(self._contract.role_of, nodes)
        return next((OWNERS[role] for role in roles if role in OWNERS), Invariant.VALIDATION)

    def _is_named(self, steps: Steps) -> bool:
        """Does the target's reason have the member's name, in a path or in quotes?"""
        name = re.escape(str(steps[-1])) if steps else None
        return bool(name and re.search(rf"""(^|[/.'"`\n]){name}(?![\w-])""", self._reason))


def _without_unknown(outline: Outline) -> Edits:
    return {steps: ABSENT for steps in outline.nodes if outline.is_unknown(steps)}
