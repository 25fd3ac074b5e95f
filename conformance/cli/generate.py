"""`conformance generate`."""

from typing import TYPE_CHECKING, Any

import click

from conformance import api
from conformance.cli.options import COUNT, entry_option, limit_flags, ref_flag
from conformance.reports.console import deliver, flush, tell

if TYPE_CHECKING:
    from conformance.case import Case


@click.command("generate")
@click.argument("contract")
@click.option("--random", type=COUNT, metavar="N", help="N random cases.")
@click.option("--valid-only", is_flag=True, help="Only cases that must be accepted.")
@click.option("--seed", type=int, default=0, metavar="N", help="Seed of the random cases (0).")
@click.option("--limit", type=COUNT, metavar="N", help="Stop after N cases.")
@click.option(
    "--hypothesis", is_flag=True, help="Take some random cases from Hypothesis, as `run` does."
)
@click.option("--coverage", is_flag=True, help="List the keywords that the sweep did not meet.")
@entry_option
@ref_flag("ref")
@limit_flags
def command(contract: str, **flags: Any) -> None:
    """Print the cases for CONTRACT, one JSON object a line: the sweep, or random ones."""
    from conformance.document.write import printable, write_ascii

    cases = api.generate(contract, remark=lambda text: tell(printable(text) + "\n"), **flags)
    for number, case in enumerate(cases):
        deliver(f"{write_ascii(_line(case))}\n".encode())
        if number == 0:
            flush()


def _line(case: "Case") -> dict[str, object]:
    line: dict[str, object] = {"id": case.id, "expect": case.expect.value, "text": case.text}
    entry = None if case.entry == "#" else case.entry
    optional = {"entry": entry, "context": case.context, "rule": case.rule}
    return line | {key: value for key, value in optional.items() if value is not None}
