"""Hypotheses for valid documents that fail: which values, at which subschema, are to blame.

Each is found by reducing one failure, and then predicts the others that hold such a value.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeAlias

from msgspec.structs import replace

from conformance.case import Case, Invariant
from conformance.clusters import by_key
from conformance.codes import code_named
from conformance.contracts.definitions import allows_anything
from conformance.document.canonical import fits_binary64
from conformance.document.pointer import Steps, pointer
from conformance.document.values import ABSENT, Json, identity, is_whole, map_numbers, type_of
from conformance.document.write import write
from conformance.generate import mistakes
from conformance.generate.descent import subschemas_at
from conformance.generate.outline import Outline, edited, is_same
from conformance.generate.probes.names import RUNTIME_NAMES
from conformance.generate.specimens import Specimen, Specimens, usual_forms
from conformance.invariants.check import Symptom
from conformance.invariants.diagnoses import Diagnosis
from conformance.invariants.probed import RUNTIME_NAME, refused
from conformance.invariants.signed import numbers_in
from conformance.invariants.terms import OWNERS
from conformance.schema.node import Node, conjuncts
from conformance.triage.answers import Answer, RightAnswers, Wrong
from conformance.triage.experiments import Experiments
from conformance.triage.faults import content, roots_at
from conformance.triage.group import is_aimed, root
from conformance.triage.hypotheses import edits, values
from conformance.triage.hypotheses.cover import TYPE, Edit, Hypothesis, cause
from conformance.triage.hypotheses.readings import of_matched_name
from conformance.triage.isolate import Culprit, Isolator

Judges: TypeAlias = tuple[Node, ...]
Name: TypeAlias = str | None  # of a declared member

UNSTATED_RULE = "unstated-rule"
EVERYTHING = cause(
    "everything-refused", "Start from this one: the target's reason should show what is wrong."
)
_ROUNDED_FIRST = cause(
    "whole-number-spelling-refused",
    "A parser that reads such a number as a double rounds it. Read it exactly.",
    "a large whole number written with a point or an exponent is refused",
)
_UNKNOWN = refused(mistakes.EXTRA)
_RESPELT = (mistakes.WHITESPACE, mistakes.WHOLE_SPELLING, mistakes.ORDER)
_PLAIN_VALUES: tuple[Json, ...] = ("a", 0, True, {})


@dataclass(eq=False)
class Blame:
    """It holds of any document, and so of other entry points too."""

    diagnosis: Diagnosis
    roots: list[str]
    is_at: Callable[[Outline, Steps], bool]  # does it blame that place?
    owner: Invariant | None = Invariant.VALIDATION  # None: that of each failure
    edit: Edit = ()
    is_of_absence: bool = False  # it is also asked about the members that a document lacks
    table: values.Table | None = None


class Refusals:
    """`known` are the blames of earlier entry points."""

    def __init__(
        self, right: RightAnswers, experiments: Experiments | None, known: list[Blame]
    ) -> None:
        self.blames: dict[Hypothesis, Blame] = {}
        self.right = right
        self._experiments = experiments
        self._contract = right.contract
        self._specimens = Specimens(right.contract)
        self._known, self._learnt = list(known), known
        self._found: dict[Hashable, Blame] = {}
        self._tables: dict[Judges, values.Table] = {}
        self._refuted: dict[Hashable, bool] = {}
        self.is_deployed = bool(experiments and experiments.is_deployed)

    def hypotheses(self, answers: list[Wrong]) -> list[Hypothesis]:
        reduced: dict[Wrong, tuple[Blame, Culprit]] = {}
        spelt: dict[Wrong, Diagnosis] = {}
        answers = sorted(answers, key=lambda a: (not is_aimed(a.failure), a.failure.plainness()))
        for each in sorted(answers, key=_is_respelt):
            isolator = Isolator(each, self.right, self._specimens, self._experiments)
            if diagnosis := _of_spelling(each, isolator):
                spelt[each] = diagnosis
            elif hit := next(((b, at) for b in self._all() for at in self._blamed(b, each)), None):
                if hit[0].table and self.is_deployed:
                    self._tables.setdefault(_nodes(each.outline, hit[1]), hit[0].table)
            else:
                culprit = isolator.culprit(each.outline)
                reduced[each] = self._blame(each, culprit, isolator), culprit
        rest = [each for each in answers if each not in spelt]
        blamed = {a: {b: at for b in self._all() if (at := self._blamed(b, a))} for a in rest}
        for each, (blame, culprit) in reduced.items():
            blamed[each].setdefault(blame, list(culprit.places))
        self.blames = {self._hypothesis(blame, blamed, reduced): blame for blame in self._all()}
        found = [each for each in self.blames if each.predicted]
        for alike in by_key(spelt, spelt.get):
            found.append(Hypothesis(spelt[alike[0]], (), alike))
        return found

    def learn(self, chosen: Hypothesis) -> None:
        if chosen in self.blames and not chosen.is_proved:
            self._learnt.append(self.blames[chosen])

    def _all(self) -> list[Blame]:
        return [*self._known, *self._found.values()]

    def _blamed(self, blame: Blame, answer: Answer) -> list[Steps]:
        """The places of a document for which it is predicted to fail."""
        outline = answer.outline
        places = [*outline.nodes, *(outline.absent() if blame.is_of_absence else ())]
        return [s for s in places if blame.is_at(outline, s) and self._stands(blame, outline, s)]

    def _stands(self, blame: Blame, outline: Outline, steps: Steps) -> bool:
        """A subschema may be used at several places, and be wrongly checked at only one."""
        if blame.diagnosis == _UNKNOWN and outline.is_undeclared(steps):
            return True  # what is accepted there may have got into a branch that is too lax
        key = blame, self.right.place(steps), outline.route(steps)
        if key not in self._refuted:
            accepted = self.right.accepted_like(outline, steps)
            near = (each for each in accepted if blame.is_of_absence or each[2] is not ABSENT)
            self._refuted[key] = any(blame.is_at(other, where) for other, where, _ in near)
        return not self._refuted[key]

    def _hypothesis(
        self,
        blame: Blame,
        blamed: dict[Wrong, dict[Blame, list[Steps]]],
        reduced: dict[Wrong, tuple[Blame, Culprit]],
    ) -> Hypothesis:
        def keeps_its_cause(case: Case) -> bool:
            answer = Answer(case, self._contract)
            return not any(self._blamed(each, answer) for each in self._all() if each is not blame)

        found = Hypothesis(blame.diagnosis, blame.roots, (), TYPE, blame.edit, owner=blame.owner)
        found.is_proved, found.keeps_its_cause = blame in self._known, keeps_its_cause
        culprits = {each: culprit for each, (own, culprit) in reduced.items() if own is blame}
        for each in (each for each in blamed if blame in blamed[each]):
            failure, places = each.failure, list(map(pointer, blamed[each][blame]))
            is_own = is_aimed(failure) and failure.pointer in places and len(blamed[each]) == 1
            elsewhere = replace(failure, pointer=places[0], place="")
            found.predicted[each] = failure if is_own or not blame.owner else elsewhere
            # A value that a rule allows, and that its example is about, is refused by that rule.
            is_plain = blame.owner is Invariant.VALIDATION and not blame.edit
            if is_plain and failure.invariant is Invariant.RULES and (is_own or each in culprits):
                found.diagnosis, found.owner = failure.diagnosis, Invariant.RULES
        if found.predicted and not any(each.place for each in found.predicted.values()):
            # No case is about the place, so the small document that blamed it is shown.
            answer = next(iter(culprits or found.predicted))
            failure, steps = found.predicted[answer], blamed[answer][blame][0]
            if culprits and not self._contract.rulebook:
                outline, (steps, *_) = culprits[answer]
                case = replace(answer.case, text=write(outline.document), pointer=pointer(steps))
                failure = replace(failure, case=case, origin=case, pointer=case.pointer)
            found.predicted[answer] = replace(failure, place=pointer(self.right.place(steps)))
        # One kind of probe that is refused at several places meets one mistake.
        name, code = found.diagnosis.name, found.diagnosis.code
        if any(each.failure.symptom is not Symptom.REFUSED for each in blamed):
            # A crash is the same wherever that very value sets it off.
            held = ((a, o.value(at[0])) for a, (o, at) in culprits.items() if at[0] in o.nodes)
            triggers = (v for a, v in held if v is None or a.case.mistake not in values.ORDINARY)
            found.roots = [*blame.roots, *map(root, map(write, triggers))]
        elif code == values.VALID_VALUE.code != name:
            found.roots = [*blame.roots, root(name)]
        return found

    def _blame(self, answer: Wrong, culprit: Culprit, isolator: Isolator) -> Blame:
        outline, (steps, *others) = culprit
        judges, value = _judges(outline, steps), outline.value(steps)
        table = self._tables.get(nodes := _nodes(outline, steps))
        if (
            others := others
            or isolator.twins(culprit)
            or ([] if table else [*isolator.partners(culprit)])
        ):
            return self._of_rule(outline, steps, others)
        name = str(steps[-1]) if outline.declared(steps) else None
        if value is ABSENT:
            return self._of_absence(judges, name)
        if outline.is_undeclared(steps) and (blame := self._of_name(culprit, isolator)):
            return blame
        is_own = is_aimed(answer.failure) and answer.failure.pointer == pointer(steps)
        own = Specimen(answer.case.mistake if is_own else mistakes.PLAIN, value)
        table = self._tables[nodes] = table or self._table(culprit, own, nodes, isolator)
        refusing = table.blame(value, own.mistake)
        blame = self._found.setdefault(refusing, self._of_values(refusing, culprit, name))
        blame.table = table
        return blame

    def _table(
        self, culprit: Culprit, own: Specimen, nodes: Judges, isolator: Isolator
    ) -> values.Table:
        outline, (steps,) = culprit
        judges = _judges(outline, steps)
        accepted = self.right.accepted_like(outline, steps)
        odd = {*RUNTIME_NAMES} - {*steps}  # a runtime may drop such a member unread
        present = (each for each in accepted if each[2] is not ABSENT and odd.isdisjoint(each[1]))
        taken = {identity(v): v for other, where, v in present if _is_judged(other, where, judges)}
        specimens = self._specimens.of(nodes) if self._experiments else []
        if isinstance(own.value, str):
            specimens = [*specimens, *(Specimen(mistakes.PLAIN, v) for v in usual_forms(judges))]
        tried = [(own, False)]
        for each in specimens:
            document = edited(outline.document, (steps, each.value))
            verdict = identity(each.value) in taken or isolator.accepts(document, steps)
            tried += [] if verdict is None else [(each, verdict)]
        taken |= {identity(each.value): each.value for each, verdict in tried if verdict}
        taken.pop(identity(own.value), None)
        return values.Table(judges, list(taken.values()), tried)

    def _of_values(self, some: values.Refused, culprit: Culprit, name: Name) -> Blame:
        small, (where,) = culprit
        judges, value = _judges(small, where), small.value(where)
        is_habit, has_copies = not code_named(some.diagnosis.code).is_local, self.is_deployed

        def is_at(outline: Outline, steps: Steps) -> bool:
            """Each operation of a service has its own copy of a subschema."""
            if _is_judged(outline, steps, judges):
                return some.has(outline.value(steps))
            mine, is_like = outline.value(steps), is_habit or steps[-2:] == where[-2:]
            is_like = has_copies and is_like and type(mine) is type(value) and some.has(mine)
            return is_like and content(_judges(outline, steps)) == content(judges)

        diagnosis, (_, branches) = some.diagnosis, values.kind_of(value, judges)
        is_total = diagnosis is values.ANY_VALUE
        dropped = judges if is_total else branches if diagnosis is values.BRANCH else ()
        roots = roots_at(name, judges, of_value=not is_total)
        roots += [root(content([each])) for each in dropped if not is_total]
        if is_total and not self.right.accepted:
            return Blame(EVERYTHING, roots, is_at, None, edits.dropping(*dropped))
        members = (each for node in conjuncts(dropped) for each in node.properties.values())
        tags = (each for each in members if any(node.const for node in conjuncts([each])))
        roles = map(self._contract.role_of, (*judges, *branches, *tags))
        owner = next((OWNERS[role] for role in roles if role in OWNERS), Invariant.VALIDATION)
        return Blame(values.naming(diagnosis, name), roots, is_at, owner, edits.dropping(*dropped))

    def _of_absence(self, judges: Judges, name: Name) -> Blame:
        def is_at(outline: Outline, steps: Steps) -> bool:
            return steps not in outline.nodes and not {*judges}.isdisjoint(outline.declared(steps))

        roots = roots_at(name, judges, of_value=False)
        blame = Blame(values.naming(values.DEMANDED, name), roots, is_at, is_of_absence=True)
        return self._found.setdefault((ABSENT, judges), blame)

    def _of_name(self, culprit: Culprit, isolator: Isolator) -> Blame | None:
        """Of an undeclared member that is refused for its name, or for being there at all."""
        outline, (steps,) = culprit
        holder, value, diagnosis = steps[:-1], outline.value(steps), _by_name(outline, steps)

        def renamed(name: str) -> bool | None:
            return isolator.accepts(
                edited(outline.document, (steps, ABSENT), ((*holder, name), value))
            )

        name = str(steps[-1])
        if diagnosis is RUNTIME_NAME and renamed(f"{name[:2]}zq{name[2:]}") is False:
            diagnosis = refused(mistakes.NAME)  # an ordinary name of its shape fares no better
        verdicts = [renamed(each) for each in "ab" if (*holder, each) not in outline.nodes]
        # Under a pattern, no plain name may be valid with this value.
        is_telltale = diagnosis.name != mistakes.NAME.name and False not in verdicts
        if any(verdicts) or is_telltale:
            key = diagnosis if is_telltale else steps[-1]

            def is_at(other: Outline, where: Steps) -> bool:
                return other.is_undeclared(where) and key in (where[-1], _by_name(other, where))

            return self._found.setdefault(key, Blame(diagnosis, [], is_at))
        plainer = (edited(outline.document, (steps, each)) for each in _PLAIN_VALUES)
        nodes = outline.nodes[holder]
        holders = [node for node in nodes if node.properties] or nodes
        if not _is_free(holders, steps) or any(map(isolator.accepts, plainer)):
            return None

        def is_unknown(other: Outline, where: Steps) -> bool:
            """To these subschemas, though another branch may declare it."""
            is_theirs = bool(where) and {*holders} <= {*other.nodes[where[:-1]]}
            return is_theirs and _is_free(holders, where)

        blame = Blame(_UNKNOWN, [], is_unknown)
        return self._found.setdefault(frozenset(holders), blame)

    def _of_rule(self, outline: Outline, steps: Steps, others: list[Steps]) -> Blame:
        """Two members of one type may have to be in order. Else only these values are known."""
        first, second, *_ = places = sorted([steps, *others], key=pointer)
        names = sorted({pointer(self.right.place(each)) for each in places})
        judges, relations = outline.judges(first), set[Hashable]()

        def relation(other: Outline, where: Steps) -> Hashable:
            one, two = other.value(where), other.value((*where[:-1], *second[len(first) - 1 :]))
            if ABSENT in (one, two):
                return one is ABSENT, two is ABSENT
            if type_of(one) == type_of(two) in ("number", "string"):
                return "order", one < two, is_same(one, two)
            return identity(one), identity(two)

        def is_at(other: Outline, where: Steps) -> bool:
            return other.judges(where) == judges and relation(other, where) in relations

        between = " and ".join(names) if names[1:] else f"the items at {names[0]}"
        message = f"valid documents are refused for a rule between {between}"
        hint = "Each value is accepted beside another."
        diagnosis = cause(UNSTATED_RULE, hint, f"{message} that the schema does not state")
        roots = [
            root(sorted({next((s for s in p[::-1] if isinstance(s, str)), "") for p in places}))
        ]
        blame = Blame(diagnosis, roots, is_at, is_of_absence=True)
        if len(places) == len(names) == 2 and first and second[: len(first) - 1] == first[:-1]:
            relations.add(relation(outline, first))
        return self._found.setdefault((*names, *relations), blame)


def _is_respelt(answer: Wrong) -> bool:
    return answer.case.mistake in _RESPELT or write(answer.document) != answer.case.text


def _of_spelling(answer: Wrong, isolator: Isolator) -> Diagnosis | None:
    """None unless the same value is accepted as it is plainly written."""
    plain = map_numbers(answer.document, lambda n: int(n) if is_whole(n) else n)
    if answer.failure.repeat:
        return answer.failure.diagnosis
    if not _is_respelt(answer) or write(plain) == answer.case.text or not isolator.accepts(plain):
        return None
    is_of_number = answer.case.mistake == mistakes.WHOLE_SPELLING
    if not is_of_number and isolator.accepts(answer.document) is not False:
        return answer.failure.diagnosis
    is_large = not all(map(fits_binary64, numbers_in(plain)))
    return _ROUNDED_FIRST if is_large else refused(mistakes.WHOLE_SPELLING)


def _judges(outline: Outline, steps: Steps) -> Judges:
    """An entry point may be another name for a definition, which is what other documents use."""
    judges = outline.judges(steps)
    while not steps and judges[0].refs and {*judges[0].source} == {"$ref"}:
        judges = tuple(judges[0].refs)
    return judges


def _nodes(outline: Outline, steps: Steps) -> Judges:
    branches = outline.branches(steps) if steps in outline.nodes else ()
    return *_judges(outline, steps), *sorted(branches, key=str)


def _is_judged(outline: Outline, steps: Steps, judges: Judges) -> bool:
    nodes = outline.nodes[steps]
    return judges[0] in nodes if judges else not nodes


def _is_free(holders: list[Node], steps: Steps) -> bool:
    """Do they leave a member undeclared, and let it hold anything?"""
    is_named = isinstance(steps[-1], int) or any(steps[-1] in node.properties for node in holders)
    others = subschemas_at(holders, steps[-1])
    return bool(holders) and not is_named and all(map(allows_anything, others))


def _by_name(outline: Outline, steps: Steps) -> Diagnosis:
    if steps[-1] in RUNTIME_NAMES:
        return RUNTIME_NAME
    holders = conjuncts(outline.nodes[steps[:-1]])
    has_patterns = any(node.pattern_properties or node.property_names for node in holders)
    return (of_matched_name(str(steps[-1])) if has_patterns else None) or refused(mistakes.NAME)
