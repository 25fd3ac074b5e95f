"""Cases from documents: each is fitted to the contract's rules, then labelled by the oracle."""

from msgspec.structs import replace

from conformance.case import Case, Mistake, Role
from conformance.choices import Choices
from conformance.contracts.authoring import Example
from conformance.contracts.contract import Contract
from conformance.contracts.draft import find
from conformance.document.pointer import Steps, at, pointer, replaced
from conformance.document.values import Json, Raw
from conformance.document.write import write
from conformance.generate.labels import Ruling, invariant_of, ruling
from conformance.generate.sweep import Candidate
from conformance.schema.verdict import Expect


class CaseBuilder:
    """The id of each case is `invariant:place:kind`. Making it unique is up to the caller."""

    def __init__(self, contract: Contract, context: Json = None) -> None:
        self._contract = contract
        self._context = context
        # An inferred role makes no promise about the rest of the document.
        declared = {**(contract.roles or {}), **contract.given_roles}
        self._has_identifiers = Role.IDENTIFIER in declared.values()
        moves = contract.ordinary.has_work or contract.rulebook.moves_values
        self._is_drawn_apart = moves and not contract.rulebook.has_fit

    def fitted(self, document: Json, choices: Choices, keep: Steps | None = None) -> Json:
        """The document and its context."""
        rulebook = self._contract.rulebook
        document = self._contract.ordinary.document(document, keep, dates=not rulebook.has_fit)
        return rulebook.fit(document, keep=keep, choices=choices, context=self._context)

    def of_candidate(self, candidate: Candidate, choices: Choices) -> Case:
        site, probe, frame = candidate.site, candidate.probe, candidate.frame
        inner = () if probe.step is None else (probe.step,)
        document, context = self._fitted_around(candidate, choices)
        oracle = self._contract.oracle
        text = _spelt(candidate, document)
        label = oracle.label_value(document) if probe.raw is None else oracle.label(text)
        ruled = ruling(self._contract, label, context)
        channel = probe.is_channel and ruled.expect is Expect.REJECT and self._has_identifiers
        invariant = invariant_of(Role.IDENTIFIER if channel else site.role, ruled)
        invariant = invariant if ruled.rule else probe.invariant or invariant
        clause = next(iter(candidate.broken), None)
        # An undeclared name is no place of its own: the check that it meets is the object's.
        place = site.name + pointer(() if probe.is_channel else inner)
        return Case(
            f"{invariant}:{site.name}{pointer(inner)}:{probe.kind}",
            text,
            ruled.expect,
            invariant,
            self._mistake(probe.mistake, ruled),
            pointer((*frame.steps, *inner)),
            place,
            clause.written if clause else None,
            clause.node.location if clause else site.focus[-1].location if site.focus else None,
            self._contract.entry,
            context,
            ruled.rule,
            ruled.latitude,
            drawn=_spelt(candidate, frame.document) if self._is_drawn_apart else "",
        )

    def of_example(self, example: Example) -> Case:
        assert example.mistake
        place, document = pointer(example.steps), example.document
        label = self._contract.oracle.label_value(document)
        ruled = ruling(self._contract, label, example.context)
        name = f"{example.invariant}:{place}:{example.kind}"
        case = self._whole(name, write(document), example.mistake, ruled, example.context)
        case = replace(case, id=name, invariant=example.invariant, mistake=example.mistake)
        return replace(case, pointer=place, place=place)

    def of_document(
        self,
        name: str,
        document: Json,
        mistake: Mistake,
        choices: Choices,
        keep: Steps | None = None,
    ) -> Case:
        fitted, context = self.fitted(document, choices, keep)
        ruled = ruling(self._contract, self._contract.oracle.label_value(fitted), context)
        case = self._whole(name, write(fitted), mistake, ruled, context)
        return replace(case, drawn=write(document)) if self._is_drawn_apart else case

    def of_text(self, name: str, text: str, mistake: Mistake, context: Json) -> Case:
        ruled = ruling(self._contract, self._contract.oracle.label(text), context)
        return self._whole(name, text, mistake, ruled, context)

    def _fitted_around(self, candidate: Candidate, choices: Choices) -> Json:
        probe, frame = candidate.probe, candidate.frame
        if probe.raw or probe.kind == "plain":  # any value of its type will do, so it may be fitted
            document, context = self.fitted(frame.document, choices)
            if type(find(document, *frame.steps)) is type(frame.value) is not type(None):
                return document, context
        inner = () if probe.step is None else (probe.step,)
        document, context = self.fitted(frame.document, choices, (*frame.steps, *inner))
        if probe.beside is not None:
            sibling = (*frame.steps[:-1], probe.beside)
            document = replaced(document, sibling, at(frame.document, sibling))
        return document, context

    def _whole(self, name: str, text: str, mistake: Mistake, ruled: Ruling, context: Json) -> Case:
        invariant = invariant_of(None, ruled)
        return Case(
            f"{invariant}:{name}",
            text,
            ruled.expect,
            invariant,
            self._mistake(mistake, ruled),
            entry=self._contract.entry,
            context=context,
            rule=ruled.rule,
            latitude=ruled.latitude,
        )

    def _mistake(self, probed: Mistake, ruled: Ruling) -> Mistake:
        return self._contract.rulebook.mistake(ruled.rule) if ruled.rule else probed


def _spelt(candidate: Candidate, document: Json) -> str:
    raw, steps = candidate.probe.raw, candidate.frame.steps
    return write(replaced(document, steps, Raw(raw(at(document, steps)))) if raw else document)
