"""The failures that scenarios show in an HTTP service."""

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.invariants.check import Failure, Symptom, observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.targets.http.client import Client
from conformance.targets.http.curl import curl
from conformance.targets.http.wire import Call


def shown_by(failure: Failure, client: Client, call: Call, origin: str) -> Failure:
    """The failure with its request, and an id that names the check as its `origin`."""
    assert failure.scenario
    name = f"{failure.invariant}:{origin}:{failure.case.mistake.name}"
    case = replace(failure.case, id=name, text=failure.case.text or call.shown)
    scenario = replace(failure.scenario, curl=curl(client, call))
    return replace(failure, case=case, origin=case, scenario=scenario)


def crashed(summary: str, detail: str) -> Failure:
    hint = "Answer every request, however malformed: turn this error into a refusal, or avoid it."
    name = "-".join(summary.lower().split()[:2])  # as in ids
    diagnosis = Diagnosis(name, f"the target crashes: {summary}", hint, code="crash")
    found = observed(Invariant.ROBUSTNESS, diagnosis, "an answer", f"{summary}\n{detail}".strip())
    return replace(found, symptom=Symptom.CRASHED, diagnosis=replace(diagnosis, name=summary))
