"""Finding by experiment which part of a valid document gets it refused, or sets off a crash.

The document loses all that it can while it stays refused. Then each part is changed in turn, the
smallest first, until a change *cures* it. Every other refusal that the same change cures has the
same cause.
"""

from collections import Counter
from contextlib import suppress

from msgspec.structs import replace

from conformance.document.parse import parse
from conformance.document.pointer import Steps, at, pointer
from conformance.document.values import Json, is_whole, map_numbers
from conformance.document.write import write
from conformance.generate import mistakes
from conformance.invariants.check import Failure
from conformance.invariants.diagnoses import ABSENT
from conformance.triage.experiments import Experiments, SpentError
from conformance.triage.group import Group, is_aimed
from conformance.triage.localise import refusals
from conformance.triage.localise.combinations import combination
from conformance.triage.localise.cures import Culprit, CureSearch
from conformance.triage.localise.features import Suspects
from conformance.triage.localise.outline import Edits, Outline, edited
from conformance.triage.localise.specimens import Specimens

_CULPRITS = 30  # of one entry point
_CURES = 6  # that are tried, of one culprit in the cases of one kind of probe
_FRUITLESS = 3  # attempts in a row
_RESPELT = (mistakes.WHITESPACE, mistakes.WHOLE_SPELLING)


class Isolator:
    def __init__(self, experiments: Experiments, suspects: Suspects) -> None:
        self._experiments = experiments
        self._suspects = suspects
        self._specimens = Specimens(experiments.terms.contract)
        self._contract = experiments.terms.contract
        self._culprits: list[Culprit] = []
        self._cures: Counter[tuple[str, Culprit]] = Counter()
        self._failure: Failure  # whose context and symptom the experiments go by

    def groups(self, failures: list[Failure]) -> tuple[list[Group], list[Failure]]:
        """A group for each culprit, and the failures that experiments do not explain."""
        # Under rules, a value cannot be changed alone; and a version is about whole documents.
        if self._contract.rulebook or self._contract.versions:
            return [], failures
        left, fruitless = [], 0
        for failure in sorted(failures, key=lambda each: (not is_aimed(each), each.plainness())):
            may_search = fruitless < _FRUITLESS and len(self._culprits) < _CULPRITS
            is_explained = self._explain(failure, may_search=may_search)
            fruitless = 0 if is_explained else fruitless + (is_explained is False)
            left += [] if is_explained else [failure]
        return [culprit.group() for culprit in self._culprits], left

    def _explain(self, failure: Failure, *, may_search: bool) -> bool | None:
        """None if it is its spelling that is refused."""
        self._failure, document = failure, parse(failure.case.text)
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
                # A cure that would make the document invalid is not applied.
                may_search = not self._held(document) and self._accepts(document) is False
            elif held:
                may_search = False
            if may_search and self._search(document, failure):
                return True
        if held:
            culprit, edits = held[0]
            culprit.charge(failure, edits, is_alone=len(held) == 1)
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
            cured = edited(document, culprit.cure(Outline(document, self._contract)))
            document = cured if self._contract.oracle.is_valid(cured) else document
        return document

    def _accepts(self, document: Json) -> bool | None:
        return self._experiments.accepts(self._failure.case, document, self._failure.symptom)

    def _search(self, document: Json, failure: Failure) -> bool:
        outline = Outline(self._thinned(document, ()), self._contract)
        small = replace(failure.case, text=write(outline.document))
        novel = {steps for each, steps in self._suspects.of(small).items() if not each.is_trait}
        search = CureSearch(outline, failure, self._accepts, self._specimens)
        if (found := next(search.culprits(novel), None)) is None:
            return False
        steps, culprit = found
        culprit = combination(outline, steps, culprit, self._accepts, self._specimens) or culprit
        culprit.diagnosis = refusals.naming(culprit.diagnosis, outline.name(steps))
        case, place = replace(small, pointer=pointer(steps)), self._suspects.place_of(steps)
        culprit.shown = replace(
            failure, case=case, origin=case, pointer=case.pointer, place=place, more=0
        )
        self._culprits.append(culprit)
        if edits := culprit.cure(Outline(document, self._contract)):
            culprit.charge(failure, edits, is_alone=write(document) == failure.case.text)
            return True
        # Thinning has led to another mistake than the one that the document met.
        return bool(self._explain(failure, may_search=len(self._culprits) < _CULPRITS))

    def _thinned(self, document: Json, steps: Steps) -> Json:
        """Without the members and items that it stays refused without. Long runs go first."""
        if not isinstance(at(document, steps), dict | list):
            return document
        run = len(at(document, steps))
        while run:
            for end in range(len(at(document, steps)), 0, -run):
                gone = _parts(at(document, steps))[max(end - run, 0) : end]
                thinner = edited(document, {(*steps, step): ABSENT for step in gone})
                is_valid = self._contract.oracle.is_valid(thinner)
                if is_valid and not self._held(thinner) and self._accepts(thinner) is False:
                    document = thinner
            run //= 2
        for step in _parts(at(document, steps)):
            document = self._thinned(document, (*steps, step))
        return document


def _parts(value: Json) -> list[str | int]:
    return list(value) if isinstance(value, dict) else list(range(len(value)))
