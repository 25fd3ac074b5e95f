"""`conformance generate`."""

from typing import TYPE_CHECKING, Any

import click

from conformance import api
from conformance.cli.options import flags_of, keywords_of
from conformance.reports.console import deliver, flush, tell

if TYPE_CHECKING:
    from conformance.case import Case


@click.command("generate")
@click.argument("contract")
@flags_of("generate")
def command(contract: str, **flags: Any) -> None:
    """Print the cases for CONTRACT, one JSON object a line: the sweep, or random ones."""
    from conformance.document.write import printable, write_ascii

    cases = api.generate(
        contract, remark=lambda text: tell(printable(text) + "\n"), **keywords_of(flags)
    )
    for number, case in enumerate(cases):
        deliver(f"{write_ascii(_line(case))}\n".encode())
        if number == 0:
            flush()


def _line(case: "Case") -> dict[str, object]:
    line: dict[str, object] = {"id": case.id, "expect": case.expect.value, "text": case.text}
    entry = None if case.entry == "#" else case.entry
    optional = {"entry": entry, "context": case.context, "rule": case.rule}
    return line | {key: value for key, value in optional.items() if value is not None}
