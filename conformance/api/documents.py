"""`generate` and `validate`: the commands that make and judge documents, with no target."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from conformance import limits
from conformance.config import Config
from conformance.config.keywords import configure
from conformance.errors import InputError

if TYPE_CHECKING:
    from conformance.case import Case
    from conformance.contracts.contract import Contract
    from conformance.contracts.load import Named
    from conformance.contracts.validation import Validation
    from conformance.generate.cases import Generator


def generate(
    contract: "Named", *, remark: Callable[[str], None] | None = None, **flags: Any
) -> Iterator["Case"]:
    """The sweep of a contract, or so many `random` cases, each made when it is asked for.

    `remark` is told what could not be made and, with `coverage`, each keyword that was not met.
    """
    from conformance.generate.cases import Generator

    config = configure("generate", flags)
    random, valid_only = config.random, config.valid_only
    with limits.applied(config.limits), limits.room():
        contracts = _loaded(contract, config)

    def cases() -> Iterator["Case"]:
        for index, generator in enumerate(map(Generator, contracts)):
            if random is None:
                made = generator.sweep()
            else:
                share = len(range(index, random, len(contracts)))
                made = generator.random(config.seed or 0, share, valid_only, config.hypothesis)
            yield from (case for case in made if not valid_only or case.expect == "accept")
            if remark:
                for text in _remarks(generator, gaps=config.coverage and random is None):
                    remark(f"{generator.contract.spec}: {text}")

    return _under(config.limits, islice(cases(), config.limit))


def validate(contract: "Named", *documents: Any, **flags: Any) -> "Validation":
    """Judge documents by a contract's schema and rules.

    A string or a path names a file, bytes are the document's text, and any other value is the
    document itself. `context` is a file or a value in the same way.
    """
    from conformance.contracts.validation import validate as judged

    config = configure("validate", flags)
    context = config.context
    names = (
        each.partition("#")[0] for each in (contract, context, *documents) if type(each) is str
    )
    if list(names).count("-") > 1:
        raise InputError("standard input can be read only once")
    with limits.applied(config.limits), limits.room():
        return judged(_loaded(contract, config), documents, context, config.lines)


def _loaded(contract: "Named", config: Config) -> list["Contract"]:
    from conformance.contracts.declarations import with_roles
    from conformance.contracts.load import load_contract

    return with_roles(load_contract(contract, config.ref, entries=config.entry), config.role)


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
