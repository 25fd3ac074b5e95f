"""An audit from start to end: load, survey, merge, confirm and acknowledge."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from conformance.audit.acknowledgements import Acknowledgement, acknowledged, listed_in
from conformance.audit.budget import Budget
from conformance.audit.checks.references import UNRESOLVED
from conformance.audit.descriptions import is_fair, subjects_of
from conformance.audit.finding import AuditFinding, Standing
from conformance.audit.subject import AuditScope
from conformance.audit.survey import BUDGET, survey
from conformance.audit.witness import witnessed
from conformance.config import Config
from conformance.contracts.contract import Contract
from conformance.contracts.declarations import with_roles
from conformance.contracts.definitions import check_globs, is_chosen
from conformance.contracts.load import split_spec
from conformance.contracts.manifest import FILE_NAME
from conformance.diff.inputs import (
    Definitions,
    Given,
    Release,
    SchemaFolder,
    check_selection,
    read_release,
)
from conformance.errors import ExitStatus, InputError
from conformance.openapi.description import Description
from conformance.schema.dialect import DEFINITIONS
from conformance.schema.load import Schema
from conformance.schema.node import Node
from conformance.schema.place import Place


class Audit(Struct, frozen=True):
    contract: str
    findings: list[AuditFinding]
    undecided: list[AuditFinding]
    notes: list[AuditFinding]
    stale: list[Acknowledgement]

    @property
    def exit_status(self) -> ExitStatus:
        if any(finding.reason is None for finding in self.findings):
            return ExitStatus.VIOLATION
        if any(question.reason is None for question in self.undecided):
            return ExitStatus.NO_VERDICT
        return ExitStatus.HOLDS


def audit(given: Given, config: Config) -> Audit:
    """With a pointer or `--entry`, just what those entry points use; without, the whole file."""
    budget, entries = Budget(config.budget, config.steps), config.entry
    release = read_release(given, config.ref, entries, tolerant=True, runs_code=True)
    content = release.content
    check_selection(release, entries, [*config.include, *config.exclude])
    if isinstance(content, Description):
        subjects, invalid = subjects_of(content, budget, config)
        said = (each for subject in subjects for each in _said(subject) if is_fair(each, subjects))
        return _sorted(release.name, _merged((*invalid, *said)), [])
    is_whole = not entries and split_spec(release.spec)[1] in (None, "#")
    contracts = with_roles(_contracts(release, entries), config.role)
    others = _root_and_definitions(contracts[0].schema) if is_whole else []
    subject = AuditScope(
        contracts, others, budget, is_declared=not isinstance(content, Definitions)
    )
    known = listed_in(contracts[0])
    found = [e if e.check == BUDGET.name else acknowledged(e, known) for e in _said(subject)]
    saw_all = is_whole and not any(each.check == BUDGET.name for each in found)
    binding = [each for each in found if each.standing is not Standing.NOTE]
    stale = [each for each in known if saw_all and not any(map(each.covers, binding))]
    if config.ref:  # they resolve a reference for this run only
        stale = [each for each in stale if each.check != UNRESOLVED.name]
    return _sorted(release.name, found, stale)


def _contracts(release: Release, entries: Sequence[str]) -> list[Contract]:
    content, contracts = release.content, release.contracts
    if isinstance(content, SchemaFolder):
        raise InputError(f"the folder {release.spec} holds no {FILE_NAME}")
    if isinstance(content, Definitions):
        places = (node.location.replace("%", "%25") for node in content.named.values())
        schemas = map(content.schema.at, places)
        contracts = [Contract(release.name, release.spec + each.entry, each) for each in schemas]
    elif isinstance(content, Schema) and not contracts:
        contracts = [Contract(release.name, release.spec, content)]
    check_globs(entries, (each.entry for each in contracts))
    return [each for each in contracts if is_chosen(each.entry, entries)]


def _said(subject: AuditScope) -> list[AuditFinding]:
    return [witnessed(subject, _placed(subject, each)) for each in _merged(survey(subject))]


def _sorted(name: str, said: list[AuditFinding], stale: list[Acknowledgement]) -> Audit:
    findings, undecided, notes = (
        [each for each in said if each.standing is standing]
        for standing in (Standing.FINDING, Standing.UNDECIDED, Standing.NOTE)
    )
    return Audit(name, findings, undecided, notes, stale)


def _root_and_definitions(schema: Schema) -> list[Node]:
    return schema.nodes_at(list(filter(_stands_alone, schema.sources.main.walk())))


def _stands_alone(place: Place) -> bool:
    if place.steps:
        holder = place.steps[:-1]
        return holder == ("components", "schemas") or not DEFINITIONS.isdisjoint(holder[-1:])
    # A manifest may pick its entry points out of a file that is no schema.
    is_object = isinstance(place.value, dict)
    return is_object and not place.is_api and bool(place.value.keys() & {"$schema", *DEFINITIONS})


def _merged(findings: Iterable[AuditFinding]) -> list[AuditFinding]:
    """One for each definition, with all the places at which it has its highest standing."""
    best: dict[tuple[str, str, str], AuditFinding] = {}
    places: dict[tuple[str, str, str], dict[str, None]] = {}
    for finding in findings:
        key = finding.check, finding.pointer, finding.about
        if key not in best or finding.standing > best[key].standing:
            best[key], places[key] = finding, {}
        if finding.standing is best[key].standing:
            places[key].update(dict.fromkeys(finding.places))
            best[key] = max(best[key], finding, key=_room)
    return [replace(finding, places=tuple(places[key])) for key, finding in best.items()]


def _room(finding: AuditFinding) -> tuple[bool, int | str]:
    return isinstance(finding.capacity, str), finding.capacity or 0


def _placed(subject: AuditScope, finding: AuditFinding) -> AuditFinding:
    """A finding about a subschema, or one of its keywords, concerns each use of that."""
    return replace(finding, places=finding.places or subject.places_of(finding.pointer))
