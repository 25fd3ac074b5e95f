"""Refusals for a rule between two members that the schema does not state: `end` before `start`.

If a check of one value refuses a document, only a change of that value cures it. So where a
change of either of two members cures it, no keyword of either is to blame.
"""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from conformance.case import Case
from conformance.clusters import by_key
from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, pointer, replaced
from conformance.document.values import Json, same, type_of
from conformance.document.write import write
from conformance.invariants.diagnoses import ABSENT, Diagnosis, is_number
from conformance.invariants.differences import place_of
from conformance.schema.node import Node
from conformance.triage.experiments import Experiments
from conformance.triage.group import Group, root, swept
from conformance.triage.localise.features import Suspects

_REQUESTS = 150  # for one entry point
_SIBLINGS = 8
_WITNESSES = 3
_HINT = (
    "Each value is accepted beside another. If that is meant, the schema or its rules should say "
    "so: name a module of rules in the contract's manifest, or pin a member with --set."
)


class Combinations:
    def __init__(self, experiments: Experiments, suspects: Suspects) -> None:
        self._experiments = experiments
        self._suspects = suspects
        self._contract = experiments.terms.contract
        self._requests = 0

    def examined(self, group: Group) -> Group:
        """The group, with another diagnosis if it is about two members."""
        if self._contract.rulebook:  # it states such rules, and fitting moves both members
            return group
        plain = (each for each in swept(group.failures) if not each.repeat)
        for failure in islice(plain, _WITNESSES):
            if pair := self._pair(failure.case, failure.pointer):
                names = " and ".join(sorted(map(place_of, pair)))
                message = f"valid documents are refused for a rule between {names}"
                diagnosis = Diagnosis(
                    "unstated-rule", f"{message} that the schema does not state", _HINT
                )
                failures = sorted(group.failures, key=lambda each: each is not failure)
                roots = (root(sorted(str(steps[-1]) for steps in pair)),)
                return replace(group, diagnosis=diagnosis, failures=failures, roots=roots)
        return group

    def _pair(self, case: Case, blamed: str) -> tuple[Steps, Steps] | None:
        document = parse(case.text)
        members = self._members(document)
        mine = next((steps for steps in members if pointer(steps) == blamed), None)
        if mine is None:
            return None
        siblings = [steps for steps in members if steps[:-1] == mine[:-1] and steps != mine]
        kind = _kind(_at(document, mine))
        siblings.sort(key=lambda steps: _kind(_at(document, steps)) != kind)
        for other in siblings[:_SIBLINGS]:
            if self._cures(case, document, other, mine):
                return (mine, other) if self._cures(case, document, mine, other) else None
        return None

    def _members(self, document: Json) -> dict[Steps, Node]:
        """The declared ones, whether they are present or not."""
        return {
            (*steps, name): member
            for steps, node in self._contract.oracle.applied(document)
            if isinstance(at(document, steps), dict)
            for name, member in node.properties.items()
        }

    def _cures(self, case: Case, document: Json, changed: Steps, kept: Steps) -> bool:
        """Is the document accepted with another value at `changed`?"""
        holder, declared = at(document, changed[:-1]), self._members(document)[kept]
        for value in self._values(document, changed, kept):
            members = {**holder, changed[-1]: value}
            members = {name: each for name, each in members.items() if each is not ABSENT}
            other = replaced(document, changed[:-1], members)
            # Another tag would put the kept value before another check.
            if self._contract.oracle.is_valid(other) and self._members(other).get(kept) is declared:
                self._requests += 1
                if self._requests > _REQUESTS:
                    return False
                if self._experiments.refuses(case, other, kept) is False:
                    return True
        return False

    def _values(self, document: Json, changed: Steps, kept: Steps) -> Iterator[Json]:
        present, partner = _at(document, changed), _at(document, kept)
        values = []
        if _kind(present) == _kind(partner) and partner is not ABSENT:
            values += [partner, partner + 1, partner - 1] if is_number(partner) else [partner]
        seen = map(parse, self._suspects.accepted_at(changed))
        for kind in by_key(seen, type_of):
            ordered = kind if kind[0] is None else sorted(kind)
            values += [ordered[0], ordered[-1]] if _kind(kind[0]) == _kind(partner) else kind[:2]
        for value in {write(each): each for each in values}.values():
            if present is ABSENT or not same(value, present):
                yield value
        if present is not ABSENT:
            yield ABSENT


def _at(document: Json, steps: Steps) -> Json:
    return at(document, steps[:-1]).get(steps[-1], ABSENT)


def _kind(value: Json) -> str:
    return "absent" if value is ABSENT else type_of(value)
