"""What a run means for the test of one invariant."""

from collections.abc import Iterator

import pytest
from msgspec.structs import replace

from conformance.case import Invariant
from conformance.engine.statuses import unmet_requirements
from conformance.errors import ExitStatus
from conformance.pytest_plugin import SHORTFALL
from conformance.reports import wording
from conformance.reports.text import brief_lines
from conformance.results import Result, Run, Status

_HELD = (Status.PASS, Status.PARTIAL)


def conclude(
    item: pytest.Item,
    run: Run,
    target: str | None,
    invariant: Invariant,
    *,
    is_required: bool,
    is_optional: bool,
) -> None:
    """Fails, skips or xfails the test, or returns if it passes."""
    results = [r for r in run.results if r.invariant is invariant and target in (None, r.target)]
    faults = [*_faults(results)]
    faults += (each.message for each in run.stale_waivers if each.invariant is invariant)
    if is_required and any(result.status is not Status.NOT_APPLICABLE for result in results):
        faults += unmet_requirements((invariant,), results)
    if run.problems and (faults or not _has_error(run)):
        faults += ("\n  | ".join(brief_lines(problem)) for problem in run.problems)
    open_ = "; ".join(dict.fromkeys(filter(None, map(wording.shortfall, results))))
    if not (faults or is_optional or _has_error(run)) and run.exit_status is ExitStatus.NO_VERDICT:
        faults.append(f"no verdict: {open_}")
    if faults:
        pytest.fail("\n\n".join([*faults, f"--conformance-seed {run.seed}"]), pytrace=False)
    if waived := [result for result in results if result.findings]:
        item.add_report_section("call", "waived", "\n\n".join(map(wording.account, waived)))
        pytest.xfail("; ".join(map(wording.waivers, waived)))
    if not any(result.status in _HELD for result in results):
        pytest.skip(open_ or "it does not apply to this target")
    if any(result.status in (Status.PARTIAL, Status.NOT_CHECKED) for result in results):
        item.user_properties.append((SHORTFALL, open_))


def _faults(results: list[Result]) -> Iterator[str]:
    for result in results:
        if result.status is Status.FAIL:
            new = tuple(finding for finding in result.findings if not finding.waiver)
            yield wording.account(replace(result, findings=new))
        elif result.status is Status.ERROR or result.unanswered:
            yield f"no verdict on {wording.contract_name(result)}: {wording.shortfall(result)}"


def _has_error(run: Run) -> bool:
    """Then the tests with that status tell of the run's problems."""
    return any(result.status is Status.ERROR for result in run.results)
