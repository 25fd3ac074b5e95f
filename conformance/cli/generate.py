"""`conformance generate`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from conformance.cli.options import COUNT, limit_options, ref_option
from conformance.reports.console import deliver, flush, tell

if TYPE_CHECKING:
    from conformance.case import Case
    from conformance.generate.cases import Generator


@click.command("generate")
@click.argument("contract")
@click.option("--random", "count", type=COUNT, metavar="N", help="N random cases.")
@click.option("--valid-only", is_flag=True, help="Only cases that must be accepted.")
@click.option("--seed", type=int, default=0, metavar="N", help="Seed of the random cases (0).")
@click.option("--limit", type=COUNT, metavar="N", help="Stop after N cases.")
@click.option(
    "--hypothesis", is_flag=True, help="Take some random cases from Hypothesis, as `run` does."
)
@click.option("--coverage", is_flag=True, help="List the keywords that the sweep did not meet.")
@ref_option
@limit_options
def command(
    contract: str,
    count: int | None,
    valid_only: bool,
    seed: int,
    limit: int | None,
    hypothesis: bool,
    coverage: bool,
    refs: dict[str, Path],
) -> None:
    """Print the cases for CONTRACT, one JSON object a line: the sweep, or random ones."""
    from conformance.contracts.load import load_contract
    from conformance.document.write import write_ascii
    from conformance.generate.cases import Generator

    generators = [Generator(entry) for entry in load_contract(contract, refs)]

    def lines() -> Iterator[dict[str, object]]:
        for index, generator in enumerate(generators):
            if count is None:
                cases = generator.sweep()
            else:
                share = len(range(index, count, len(generators)))
                cases = generator.random(seed, share, valid_only, hypothesis)
            for case in cases:
                if not valid_only or case.expect == "accept":
                    yield _line(case)
            _remark(generator, gaps=coverage and count is None)

    for number, line in enumerate(islice(lines(), limit)):
        deliver(f"{write_ascii(line)}\n".encode())
        if number == 0:
            flush()


def _line(case: "Case") -> dict[str, object]:
    line: dict[str, object] = {"id": case.id, "expect": case.expect.value, "text": case.text}
    entry = None if case.entry == "#" else case.entry
    optional = {"entry": entry, "context": case.context, "rule": case.rule}
    return line | {key: value for key, value in optional.items() if value is not None}


def _remark(generator: "Generator", gaps: bool) -> None:
    from conformance.document.write import printable
    from conformance.generate.coverage import CUT_SHORT

    summary, name = generator.coverage(), generator.contract.spec
    remarks = [f"the schema accepts {summary.accepts}"] if summary.accepts else []
    remarks += summary.faults
    if summary.cut_short:
        remarks.append(CUT_SHORT)
    if summary.accepts != "nothing" and (why := generator.why_none_is_valid()):
        remarks.append(why)
    if gaps:
        met = len(summary.places) - len(summary.gaps)
        remarks.append(f"{met} of {len(summary.places)} keyword places met from both sides")
        remarks += [f"{gap.place or '/'} {gap.keyword}: {gap.gap}" for gap in summary.gaps]
    for remark in remarks:
        tell(printable(f"{name}: {remark}") + "\n")
