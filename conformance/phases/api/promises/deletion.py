"""A DELETE of what is no longer there may get any answer but a crash."""

from contextlib import suppress

from conformance.openapi.encoding import UnsendableError
from conformance.phases.api.promises.trial import Trial
from conformance.scenario import Step


def delete_twice(trial: Trial) -> None:
    driver, step = trial.driver, Step(trial.operation.label)
    kind = driver.graph.subject(trial.operation)
    if not (kind and trial.operation in kind.deleters and (resource := trial.make(kind))):
        return
    with suppress(UnsendableError):  # it is still served, so the guard cannot place it
        if driver.perform(step, resource).accepted:
            again = driver.prepare(step, resource)
            again.is_real = False
            driver.send(again)
