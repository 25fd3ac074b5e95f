"""From a contract to a published suite."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from conformance import limits
from conformance.case import Case, Invariant
from conformance.contracts.contract import Contract
from conformance.document.atomic import staged
from conformance.document.parse import parse
from conformance.document.spellings import spellings
from conformance.document.values import Json
from conformance.document.write import write
from conformance.engine.executor import Anchors
from conformance.engine.sweeps import SharedSweeps
from conformance.errors import InputError, NoVerdictError
from conformance.generate.cases import Generator
from conformance.generate.coverage import CUT_SHORT
from conformance.generate.mistakes import SIZE
from conformance.invariants import CHECKS, release_steps
from conformance.invariants.roles import notes_on_roles
from conformance.invariants.terms import Terms
from conformance.published import folder as files
from conformance.published.growth import Vectors
from conformance.published.index import index_of
from conformance.published.readme import readme
from conformance.published.schemas import SchemaCopies
from conformance.published.vectors import respelt, vector_of
from conformance.reports.files import check_writable
from conformance.reports.text import counted
from conformance.results import Remedy
from conformance.schema.verdict import Expect
from conformance.targets.base import Identity

_RESPELT = 300  # documents, shared among the entry points
_LONG, _LONG_OF_A_KIND = 4_000, 4  # characters; such documents over all the definitions of a file


class Export(Struct, frozen=True):
    folder: Path
    digest: str
    vectors: int
    added: tuple[str, ...]
    retired: dict[str, str]  # by this export: the reason for each id
    notes: tuple[str, ...]


def export(
    contracts: Sequence[Contract], folder: Path, recorded: Sequence[Case], context: Json
) -> Export:
    """`contracts` are the entry points of one contract."""
    earlier = earlier_index(folder, contracts[0].name)
    check_writable(folder, what="the suite", flag="DIR")
    vectors = Vectors(earlier.get("retired", ()))
    old = {each["id"]: each for each in (files.read_vectors(folder) if earlier else ())}
    by_entry = {contract.entry: contract for contract in contracts}
    for vector in old.values():
        vectors.keep(vector, by_entry)
    gaps = {}
    long: Counter[str] = Counter()
    notes = notes_on_roles(contracts)
    for contract, generator in _generators(contracts, context):
        own = [case for case in recorded if case.entry == contract.entry]
        swept = _swept(generator, context)
        cases = [*(_with_few_long(swept, long) if contract.is_definition else swept), *own]
        doubted = _add(vectors, contract, cases, max(_RESPELT // len(contracts), 2))
        gaps[contract.entry] = list(_gaps(generator, vectors.current.values()))
        notes += (f"{contract.spec}: {gap['reason']}" for gap in gaps[contract.entry])
        if doubted:
            why = "a second validator does not agree with the expected answer"
            notes.append(f"{contract.spec}: {counted(doubted, 'case')} left out: {why}")
    current = list(vectors.current.values())
    if not any(each["expect"] == Expect.ACCEPT for each in current):
        raise NoVerdictError("no document must be accepted, so a suite could prove nothing")
    copies = SchemaCopies(s for c in contracts for s in (c.schema, *(v.schema for v in c.versions)))
    index = index_of(contracts, copies, current, gaps, list(vectors.retired.values()))
    contents = {
        **copies.files,
        files.README: readme(index).encode(errors="backslashreplace"),
        files.VECTORS: files.as_lines(current),
        files.INDEX: f"{json.dumps(index, indent=2)}\n".encode(),
    }
    if len(contents[files.VECTORS]) > limits.current().max_file_bytes:  # no run could read it
        raise limits.exceeded("max_file_bytes", str(folder / files.VECTORS))
    _write(folder, contents, outdated=set(earlier.get("files", ())) - set(contents))
    return Export(
        folder,
        index["digest"],
        len(current),
        tuple(name for name in vectors.current if name not in old),
        {name: each["reason"] for name, each in vectors.retired.items() if name in old},
        tuple(notes),
    )


def earlier_index(folder: Path, name: str) -> Json:
    """Empty for a first export, which writes over nothing."""
    if not os.path.exists(folder / files.INDEX):
        for each in (files.README, files.VECTORS, files.SCHEMA_FOLDER):
            if os.path.lexists(folder / each):
                raise InputError(f"{folder} holds {each} and is no suite; name a folder of its own")
        return {}
    index = files.read_index(folder)
    if index["contract"] != name:
        raise InputError(f"{folder} is the suite of {index['contract']}, not of {name}")
    return index


def _generators(
    contracts: Sequence[Contract], context: Json
) -> Iterator[tuple[Contract, Generator]]:
    """A definition comes after those that it uses, which it then sweeps lightly."""
    shared = SharedSweeps(context, many_targets=False)
    yield from ((c, Generator(c, context)) for c in contracts if not c.is_definition)
    definitions = (each for each in contracts if each.is_definition)
    for contract in sorted(definitions, key=lambda each: len(each.schema.root.reachable())):
        yield contract, shared.generator("", contract)


def _swept(generator: Generator, context: Json) -> Iterator[Case]:
    cases: Iterable[Case] = generator.sweep()
    for check in CHECKS:
        cases = check.extend(cases, generator.contract, context)
    # A release that breaks an earlier one is no implementer's doing.
    return (case for case in cases if not release_steps.is_about_a_step(case))


def _with_few_long(cases: Iterable[Case], seen: Counter[str]) -> Iterator[Case]:
    """A long document that meets no keyword tries the parser, which definitions share."""
    for case in cases:
        if len(case.text) > _LONG and (case.expect is not Expect.REJECT or not case.keyword):
            seen[case.mistake.name] += 1
            if seen[case.mistake.name] > _LONG_OF_A_KIND and case.mistake != SIZE:
                continue
        yield case


def _add(vectors: Vectors, contract: Contract, cases: Sequence[Case], respellings: int) -> int:
    """Gives the count of those whose label is in doubt, which no one must be held to."""
    oracle, anchors, doubted = contract.oracle, Anchors(), 0
    usual = next((case.context for case in cases if case.expect is Expect.ACCEPT), None)
    for case in cases:
        label = oracle.label(case.text)
        if not oracle.confirms(case.text, label.expect):
            doubted += 1
            continue
        if case.context is None and not label.valid:  # a runner has a context to pass on
            case = replace(case, context=usual)
        vector = vectors.add(vector_of(case, contract))
        may_respell = respellings and vector["expect"] == Expect.ACCEPT and len(case.text) < _LONG
        if may_respell and anchors.choose(replace(case, is_recorded=False)):
            respellings -= 1
            document = parse(case.text)
            others = [("plainly", write(document)), *spellings(document)]
        else:
            others = []
        others += (("as-recorded", text) for text in case.spellings)
        for kind, text in others:
            if text != case.text and oracle.label(text).expect is Expect.ACCEPT:
                vectors.add(respelt(vector, kind, text))
    return doubted


def _gaps(generator: Generator, vectors: Iterable[Json]) -> Iterator[Json]:
    """What the vectors leave unproved, so that no run of them passes it."""
    contract = generator.contract
    own = [each for each in vectors if each["entry"] == contract.entry]
    if generator.coverage().cut_short:
        yield {"reason": CUT_SHORT}
    if not any(each["expect"] == Expect.ACCEPT for each in own):
        yield {"reason": "no vector must be accepted"}
    if why := Terms(contract, Identity("")).why_fit_is_needed:
        yield {"invariant": Invariant.VALIDATION, "reason": why}
    broken = {each.get("requirement") for each in own}
    if untried := [rule.id for rule in contract.rulebook.rules if rule.id not in broken]:
        reason = f"no vector breaks {', '.join(untried)}"
        yield {"invariant": Invariant.RULES, "reason": reason, "remedy": Remedy.ADD_VECTOR}


def _write(folder: Path, contents: dict[str, bytes], outdated: set[str]) -> None:
    """Nothing is replaced until all is on the disk, and the index is replaced last."""
    removed = [files.schema_file(folder, name) for name in outdated]
    with ExitStack() as cleanup:
        ready = {
            name: cleanup.enter_context(staged(folder, data)) for name, data in contents.items()
        }
        for name, path in ready.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.replace(folder / name)
    for path in removed:
        with suppress(OSError):
            path.unlink()
