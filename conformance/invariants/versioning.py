"""Versions only add: old documents stay accepted with the same bytes, and new ones are accepted."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from conformance.case import Case, Invariant, Mistake, Role
from conformance.contracts.contract import Contract, Version
from conformance.diff.releases import still_binding
from conformance.document.parse import parse
from conformance.document.values import Json
from conformance.generate import mistakes
from conformance.generate.cases import Generator
from conformance.invariants import release_steps
from conformance.invariants.answers import changed, changes_owned, wrong_answer
from conformance.invariants.canonical import bytes_of_profile
from conformance.invariants.check import Alibi, Check, Remark, Shortfall
from conformance.invariants.diagnoses import ADDED
from conformance.invariants.exchange import Exchange
from conformance.invariants.terms import Terms
from conformance.results import Remedy, Status
from conformance.schema.oracle import Oracle
from conformance.schema.verdict import Expect

OLD, NEW = "earlier-version", "added-since"

# A release adds members, branches and words. The edges of values are for the other invariants.
_ABOUT_SHAPE = (
    mistakes.PLAIN,
    mistakes.OPTIONAL,
    mistakes.MISSING,
    mistakes.LISTED,
    mistakes.OTHER_TYPE,
)


def judge(exchange: Exchange) -> Iterator[Remark]:
    if release_steps.is_about_a_step(exchange.case):
        yield from release_steps.judge(exchange)
        return
    yield from wrong_answer(exchange, Invariant.VERSIONING)
    yield from changes_owned(exchange, Invariant.VERSIONING)
    if exchange.case.mistake.name in (OLD, NEW) and exchange.first is None:
        yield from _treated_apart(exchange)


def _treated_apart(exchange: Exchange) -> Iterator[Remark]:
    """An output that is wrong for old documents and new ones alike is not about versions."""
    side = exchange.case.mistake
    other = NEW if side.name == OLD else OLD
    wrongs = [
        (change.field, changed(exchange, Invariant.VERSIONING, change))
        for change in exchange.changes
        if change.owner is None
    ]
    wrongs += [("canonical", each) for each in bytes_of_profile(exchange, Invariant.VERSIONING)]
    for field, wrong in wrongs:
        name = wrong.diagnosis.name
        if side.name == NEW or field == "canonical":
            message = f"in {side.subject}, {wrong.diagnosis.message}"
            apart = replace(
                wrong.diagnosis, name=f"{side.name}:{name}", message=message, explains=()
            )
            yield replace(wrong, diagnosis=apart)
        # A default in old bytes is the very way in which a release breaks them.
        if other == NEW or name != ADDED.name:
            reason = "`canonical` is wrong for every version" if other == OLD else ""
            yield Alibi(Invariant.VERSIONING, f"{other}:{name}", reason)


def extend(sweep: Iterable[Case], contract: Contract, context: Json) -> Iterator[Case]:
    """Each shape of document once more, under the name of the oldest version that has it."""
    versions = [(version, Oracle(version.schema)) for version in still_binding(contract)]
    unmet: list[Version] | None = None
    for case in sweep:
        yield case
        if not (versions and _is_about_shape(case)):
            continue
        document = parse(case.text)
        having = [version for version, oracle in versions if oracle.is_valid(document)]
        if unmet is None:  # the plainest document, of which the sweep's others are variations
            unmet = [version for version, _ in versions if version not in having]
        yield _of_version(case, having[0]) if having else _as_added(case, contract)
    for version in unmet or ():
        earlier = replace(contract, schema=version.schema, versions=())
        for case in filter(_is_about_shape, Generator(earlier, context).sweep()):
            # Where the contract itself has narrowed, the target is not to blame: `diff` shows it.
            if contract.oracle.label(case.text).expect is Expect.ACCEPT:
                yield _of_version(replace(case, id=f"{case.id}-own"), version)
    yield from release_steps.cases(contract, context)


def _of_version(case: Case, version: Version) -> Case:
    hint = "A release may only add. What was valid stays valid, and what was optional stays so."
    mistake = Mistake(OLD, f"a document of version {version.name}", hint)
    return _as_versioning(case, f"in-{version.name}", mistake)


def _as_added(case: Case, contract: Contract) -> Case:
    version = f"version {contract.version}" if contract.version else "the latest version"
    mistake = Mistake(NEW, f"a document that uses what {version} added", f"Implement {version}.")
    return _as_versioning(case, "as-added", mistake)


def _is_about_shape(case: Case) -> bool:
    return (
        case.expect is Expect.ACCEPT
        and case.invariant in (Invariant.VALIDATION, Invariant.VERSIONING)
        and case.mistake in _ABOUT_SHAPE
    )


def _as_versioning(case: Case, suffix: str, mistake: Mistake) -> Case:
    name = f"{Invariant.VERSIONING}:{case.name}-{suffix}"
    return replace(case, id=name, invariant=Invariant.VERSIONING, mistake=mistake)


def shortfall(terms: Terms) -> Shortfall | None:
    if not still_binding(terms.contract):
        if Role.VERSION in terms.roles:
            return None
        what = "earlier version with the same major" if terms.contract.versions else "versions"
        return Shortfall(Status.NOT_APPLICABLE, f"the contract names no {what}")
    if not terms.can("canonical"):
        return Shortfall(
            Status.PARTIAL,
            "that old documents keep their bytes needs `canonical`",
            Remedy.DECLARE_CANONICAL,
        )
    return None


CHECK = Check(Invariant.VERSIONING, judge, shortfall, extend=extend)
