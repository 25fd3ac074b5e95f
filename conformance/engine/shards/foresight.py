"""Asking now what the merge will want to know, as it will have no target."""

from collections.abc import Hashable

from conformance.clusters import by_key
from conformance.invariants.check import Failure
from conformance.triage.retrial import Retrial


def retry_the_plainest(failures: list[Failure], retrial: Retrial) -> list[Failure]:
    """A finding is shown by the plainest failure of some cause, which may be any of these."""
    tried = []
    for alike in by_key(failures, _kind):
        failure = min(alike, key=Failure.plainness)
        tried.append(retrial.shrunk(failure) if retrial.fails_alone(failure) else failure)
    return tried


def _kind(failure: Failure) -> Hashable:
    return failure.invariant, failure.symptom, failure.cause.name, failure.origin.is_random
