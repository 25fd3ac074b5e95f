"""The findings of scripts as cases of a corpus, whose text lists the steps that show each."""

from collections.abc import Iterator

import msgspec

from conformance.errors import InputError
from conformance.phases.api.hearing import Hearing
from conformance.scenario import SEQUENCE, Step
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.api.service import Service


def recorded_sequences(
    service: Service, hearing: Hearing
) -> Iterator[tuple[Endpoint, tuple[Step, ...], tuple[str, str, str]]]:
    """Each with the operation, the diagnosis and the place of the failure that it showed."""
    corpus = hearing.job.corpus
    for path, entry in corpus.entries.items() if corpus else ():
        endpoint = service.endpoints.get(entry["contract"])
        if endpoint is None or entry["entry"] != SEQUENCE or not hearing.job.selects(entry["id"]):
            continue
        try:
            steps = msgspec.json.decode(entry["text"], type=tuple[Step, ...])
        except msgspec.DecodeError as error:
            raise InputError(f"{path}: its `text` is no list of steps: {error}") from None
        if why := next(filter(None, (_why_stale(service, each) for each in steps)), None):
            hearing.task(endpoint).recorder.problem(f"{path} cannot be replayed: {why}")
        else:
            name = entry.get("found_as", "").rpartition(":")[2]
            yield endpoint, steps, (entry["contract"], name, entry.get("place", ""))


def _why_stale(service: Service, step: Step) -> str | None:
    endpoint = service.endpoints.get(step.operation)
    if endpoint is None:
        flag = "--allow-delete" if step.operation.startswith("DELETE ") else "--include"
        return f"{step.operation} is not among the operations that may be called; see {flag}"
    if step.entry and endpoint.input(step.entry) is None:
        return f"{step.operation} no longer has the input {step.entry}"
    return None
