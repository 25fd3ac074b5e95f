"""`suite.json`: all of a contract that is data, as `schemas/suite.schema.json` describes it."""

from collections.abc import Iterator, Mapping, Sequence

from conformance.contracts.canonical_form import CanonicalForm
from conformance.contracts.contract import Contract
from conformance.document.values import Json
from conformance.invariants import CHECKS
from conformance.invariants.terms import Terms
from conformance.published.folder import FORMAT, digest_of
from conformance.published.schemas import SchemaCopies
from conformance.published.vectors import BY_FUNCTION
from conformance.reports.requirements import in_order
from conformance.results import PROMISES, Status
from conformance.targets.base import ABILITIES, Identity


def index_of(
    contracts: Sequence[Contract],
    copies: SchemaCopies,
    vectors: Sequence[Json],
    gaps: Mapping[str, list[Json]],
    retired: Sequence[Json],
) -> Json:
    first = contracts[0]
    return {
        "format": FORMAT,
        "contract": first.name,
        "version": first.version,
        "digest": digest_of(vectors),
        "vectors": len(vectors),
        "requirements": [
            *sorted(_rules(contracts), key=lambda each: in_order(each["id"])),
            *_invariants(contracts),
        ],
        **copies.described(first.schema),
        "files": list(copies.files),
        "roles": {**(first.roles or {}), **first.given_roles},
        "infers_roles": first.roles is None,
        "canonical": _form(first.canonical),
        "entries": [_entry(each, copies, gaps[each.entry]) for each in contracts],
        "retired": retired,
    }


def _rules(contracts: Sequence[Contract]) -> Iterator[Json]:
    entries: dict[tuple[tuple[str, Json], ...], list[str]] = {}
    for contract in contracts:
        for rule in contract.rulebook.rules:
            names = ("id", "level", "source", "url", "name", "hint", "needs_context")
            members = tuple((name, getattr(rule, name)) for name in names)
            entries.setdefault(members, []).append(contract.entry)
    return (dict(members, entries=where) for members, where in entries.items())


def _invariants(contracts: Sequence[Contract]) -> Iterator[Json]:
    able = [Terms(contract, Identity("", can=frozenset(ABILITIES))) for contract in contracts]
    for check in (each for each in CHECKS if not each.is_on_request):
        shortfalls = map(check.shortfall, able)
        if any(not each or each.status is not Status.NOT_APPLICABLE for each in shortfalls):
            source = PROMISES[check.invariant]
            yield {"id": check.invariant, "level": "must", "source": source, "url": None}


def _form(form: CanonicalForm) -> Json:
    members = {
        "profile": BY_FUNCTION if form.function else form.profile,
        "of": form.of,
        "without": sorted(form.without),
        "drop_nulls": form.drop_nulls,
    }
    return {name: value for name, value in members.items() if value}


def _entry(contract: Contract, copies: SchemaCopies, gaps: list[Json]) -> Json:
    members = {
        "entry": contract.entry,
        "is_definition": contract.is_definition,
        "has_code": bool(contract.rulebook.rules or contract.rulebook.notes),
        "notes": list(contract.remarks),
        "gaps": gaps,
        "versions": [
            {"name": each.name, "note": each.note, **copies.described(each.schema)}
            for each in contract.versions
        ],
    }
    return {name: value for name, value in members.items() if value}
