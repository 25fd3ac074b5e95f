"""`If-Match`: a write with a stale `ETag` is refused, and changes nothing."""

from collections.abc import Iterator
from itertools import chain

from conformance.document.write import write
from conformance.invariants.diagnoses import Diagnosis
from conformance.phases.api.promises.trial import Trial
from conformance.scenario import Step
from conformance.targets.api.conditions import IF_MATCH, with_header
from conformance.targets.api.resources import Attempt, Resource

_UPDATES = 6  # that are tried, until one gives a new tag
_NEVER_GIVEN = '"1"', '"2"'
_STALE = Diagnosis(
    "stale-tag-accepted",
    "a write with a stale `If-Match` takes effect",
    "Compare the header with the resource's `ETag` in the same step as the write, and answer 412.",
)


def check_stale_tag(trial: Trial) -> None:
    driver, operation = trial.driver, trial.operation
    kind, header = driver.graph.subject(operation), trial.endpoint.header(IF_MATCH)
    if not (header and kind and operation in (*kind.updaters, *kind.deleters)):
        return None
    resource = trial.make(kind)
    if not (resource and (first := driver.tag_of(operation, resource.values))):
        return trial.gap("a stale `If-Match` is not tried: nothing that it made shows an `ETag`")
    stale, calls = first, list(resource.calls)
    for update in _updates(trial, resource):
        calls += [update.call] if update.accepted else []
        if driver.tag_of(operation, resource.values) != first:
            break
    current = driver.tag_of(operation, resource.values)
    if current == stale:
        stale = next(each for each in _NEVER_GIVEN if each != current.removeprefix("W/"))
    if not current or current != driver.tag_of(operation, resource.values):
        return trial.gap("a stale `If-Match` is not tried: the `ETag` changes with no write")
    attempt = driver.prepare(Step(operation.label), resource)
    attempt.call = with_header(attempt.call, header.name, stale)
    driver.send(attempt)
    is_changed = driver.tag_of(operation, resource.values) != current
    if is_changed and attempt.status:
        got = f"HTTP {attempt.status}, and the resource has changed"
        trial.fail(_STALE, "HTTP 412, and no change", got, [*calls, attempt.call])
    elif 400 <= attempt.status < 500:
        trial.held()
    else:  # RFC 9110 allows a 2xx where the write would change nothing
        trial.gap("a write with a stale `If-Match` was neither refused nor seen to take effect")
    return None


def _updates(trial: Trial, resource: Resource) -> Iterator[Attempt]:
    service = trial.driver.service
    for updater in resource.kind.updaters[:1]:
        for body in service.of(updater).bodies[:1] if service.of(updater).is_reached else ():
            for document in chain(body.accepted[-2:], body.samples(_UPDATES)):
                step = Step(updater.label, body.entry, write(document))
                yield trial.driver.perform(step, resource)
