"""`generate` and `validate`: the commands that make and judge documents, with no target."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from conformance import limits
from conformance.config.keywords import checked_count, references, refuse_unknown, split_limits
from conformance.errors import InputError

if TYPE_CHECKING:
    from conformance.case import Case
    from conformance.contracts.contract import Contract
    from conformance.contracts.load import Named
    from conformance.contracts.validation import Validation
    from conformance.generate.cases import Generator

Refs = Mapping[str, str | os.PathLike[str]] | None


def generate(
    contract: "Named",
    *,
    random: int | None = None,
    valid_only: bool = False,
    seed: int = 0,
    limit: int | None = None,
    hypothesis: bool = False,
    coverage: bool = False,
    entry: str | Sequence[str] = (),
    ref: Refs = None,
    remark: Callable[[str], None] | None = None,
    **more: int,
) -> Iterator["Case"]:
    """The sweep of a contract, or so many `random` cases, each made when it is asked for.

    `remark` is told what could not be made and, with `coverage`, each keyword that was not met.
    """
    from conformance.generate.cases import Generator

    bounds, unknown = split_limits(more)
    refuse_unknown("generate", unknown, generate.__kwdefaults__ or ())
    for name, count in (("random", random), ("limit", limit)):
        checked_count(name, count or 0)
    with limits.applied(bounds), limits.room():
        contracts = _loaded(contract, ref, entry)

    def cases() -> Iterator["Case"]:
        for index, generator in enumerate(map(Generator, contracts)):
            if random is None:
                made = generator.sweep()
            else:
                share = len(range(index, random, len(contracts)))
                made = generator.random(seed, share, valid_only, hypothesis)
            yield from (case for case in made if not valid_only or case.expect == "accept")
            if remark:
                for text in _remarks(generator, gaps=coverage and random is None):
                    remark(f"{generator.contract.spec}: {text}")

    return _under(bounds, islice(cases(), limit))


def validate(
    contract: "Named",
    *documents: Any,
    context: Any = None,
    lines: bool = False,
    entry: str | Sequence[str] = (),
    ref: Refs = None,
    **more: int,
) -> "Validation":
    """Judge documents by a contract's schema and rules.

    A string or a path names a file, bytes are the document's text, and any other value is the
    document itself. `context` is a file or a value in the same way.
    """
    from conformance.contracts.validation import validate as judged

    bounds, unknown = split_limits(more)
    refuse_unknown("validate", unknown, validate.__kwdefaults__ or ())
    names = (
        each.partition("#")[0] for each in (contract, context, *documents) if type(each) is str
    )
    if list(names).count("-") > 1:
        raise InputError("standard input can be read only once")
    with limits.applied(bounds), limits.room():
        return judged(_loaded(contract, ref, entry), documents, context, lines)


def _loaded(contract: "Named", ref: Refs, entry: str | Sequence[str]) -> list["Contract"]:
    from conformance.contracts.load import load_contract

    globs = [entry] if isinstance(entry, str) else entry
    return load_contract(contract, references(ref or {}), entries=globs)


def _under(bounds: limits.Limits, cases: Iterator["Case"]) -> Iterator["Case"]:
    """The limits hold while a case is made, and not while the caller has it."""
    while True:
        with limits.applied(bounds), limits.room():
            case = next(cases, None)
        if case is None:
            return
        yield case


def _remarks(generator: "Generator", gaps: bool) -> Iterator[str]:
    from conformance.generate.coverage import CUT_SHORT

    summary = generator.coverage()
    if summary.accepts:
        yield f"the schema accepts {summary.accepts}"
    if summary.cut_short:
        yield CUT_SHORT
    if summary.accepts != "nothing" and (why := generator.why_none_is_valid()):
        yield why
    yield from summary.faults
    if gaps:
        met = len(summary.places) - len(summary.gaps)
        yield f"{met} of {len(summary.places)} keyword places met from both sides"
        yield from (f"{gap.place or '/'} {gap.keyword}: {gap.gap}" for gap in summary.gaps)
