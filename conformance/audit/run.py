"""An audit from start to end: load, survey, merge, confirm and acknowledge."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType

from msgspec import Struct
from msgspec.structs import replace

from conformance.audit.acknowledgements import Acknowledgement, acknowledged, listed_in
from conformance.audit.budget import Budget
from conformance.audit.checks.references import UNRESOLVED
from conformance.audit.finding import Finding, Standing
from conformance.audit.subject import Subject
from conformance.audit.survey import BUDGET, survey
from conformance.audit.witness import witnessed
from conformance.contracts.load import load_contract, split_spec
from conformance.errors import ExitStatus
from conformance.schema.dialect import DEFINITIONS
from conformance.schema.load import Schema
from conformance.schema.node import Node
from conformance.schema.place import Place


class Audit(Struct, frozen=True):
    contract: str
    findings: list[Finding]
    undecided: list[Finding]
    notes: list[Finding]
    stale: list[Acknowledgement]

    @property
    def status(self) -> ExitStatus:
        if any(finding.reason is None for finding in self.findings):
            return ExitStatus.VIOLATION
        if any(question.reason is None for question in self.undecided):
            return ExitStatus.NO_VERDICT
        return ExitStatus.HOLDS


def audit(
    spec: str, refs: Mapping[str, Path] = MappingProxyType({}), budget: Budget | None = None
) -> Audit:
    """With a pointer in `spec`, just what that entry point uses; without, the whole file."""
    budget = budget or Budget()
    contracts = load_contract(spec, refs, tolerant=True)
    is_whole = split_spec(spec)[1] in (None, "#")
    others = _root_and_definitions(contracts[0].schema) if is_whole else []
    subject = Subject(contracts, others, budget)
    said = [witnessed(subject, _placed(subject, each)) for each in _merged(survey(subject))]
    known = listed_in(contracts[0])
    said = [each if each.check == BUDGET.name else acknowledged(each, known) for each in said]
    findings, undecided, notes = (
        [each for each in said if each.standing is standing]
        for standing in (Standing.FINDING, Standing.UNDECIDED, Standing.NOTE)
    )
    saw_all = is_whole and not any(each.check == BUDGET.name for each in undecided)
    stale = [each for each in known if not any(map(each.covers, (*findings, *undecided)))]
    if refs:  # they resolve a reference for this run only
        stale = [each for each in stale if each.check != UNRESOLVED.name]
    return Audit(contracts[0].name, findings, undecided, notes, stale if saw_all else [])


def _root_and_definitions(schema: Schema) -> list[Node]:
    return schema.nodes_at(list(filter(_stands_alone, schema.sources.main.walk())))


def _stands_alone(place: Place) -> bool:
    if place.steps:
        holder = place.steps[:-1]
        return holder == ("components", "schemas") or not DEFINITIONS.isdisjoint(holder[-1:])
    # A manifest may pick its entry points out of a file that is no schema.
    is_object = isinstance(place.value, dict)
    return is_object and not place.is_api and bool(place.value.keys() & {"$schema", *DEFINITIONS})


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    """One for each definition, with all the places at which it has its highest standing."""
    best: dict[tuple[str, str, str], Finding] = {}
    places: dict[tuple[str, str, str], dict[str, None]] = {}
    for finding in findings:
        key = finding.check, finding.pointer, finding.about
        if key not in best or finding.standing > best[key].standing:
            best[key], places[key] = finding, {}
        if finding.standing is best[key].standing:
            places[key].update(dict.fromkeys(finding.places))
            best[key] = max(best[key], finding, key=_room)
    return [replace(finding, places=tuple(places[key])) for key, finding in best.items()]


def _room(finding: Finding) -> tuple[bool, int | str]:
    return isinstance(finding.capacity, str), finding.capacity or 0


def _placed(subject: Subject, finding: Finding) -> Finding:
    """A finding about a subschema, or one of its keywords, concerns each use of that."""
    return replace(finding, places=finding.places or subject.places_of(finding.pointer))
