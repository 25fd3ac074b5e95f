"""`Idempotency-Key`: the same request twice, also at once, makes one resource."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from conformance.document.values import Json
from conformance.invariants.diagnoses import Diagnosis
from conformance.openapi.encoding import UnsendableError
from conformance.phases.api.promises.trial import Trial
from conformance.phases.http.idempotency import AT_ONCE
from conformance.scenario import Step
from conformance.targets.api.conditions import with_header
from conformance.targets.api.resources import Attempt, Resource
from conformance.targets.api.values import holds
from conformance.targets.http.wire import Response

_HEADERS = ("idempotency-key", "x-idempotency-key")
_ROUNDS = 3
_TWICE = Diagnosis(
    "same-key-twice",
    "the same `Idempotency-Key`, sent twice, makes two resources",
    "Store each key with its result, and answer a repeat from that store.",
    code="key-makes-twice",
)
_RACE = Diagnosis(
    "same-key-at-once",
    "the same `Idempotency-Key`, sent at once, makes more than one resource",
    "Claim the key and make the resource in one atomic step. "
    f"The curl line shows it only if {AT_ONCE} copies run at once, with a new key.",
    code="key-makes-in-race",
)


def check_key(trial: Trial) -> None:
    driver, operation = trial.driver, trial.operation
    header = next(filter(None, map(trial.endpoint.header, _HEADERS)), None)
    if not (header and operation.method == "POST" and operation in driver.graph.made_by):
        return None
    first = _with_new_key(trial, header.name)
    again = replace(first)
    if not trial.keep(driver.send(first).made):
        return trial.gap("its `Idempotency-Key` is not checked: what it makes cannot be told")
    again.repeats = [*trial.made]
    trial.keep(driver.send(again).made)
    is_kept = _judge(trial, trial.made, _TWICE, [first, again])
    for _ in range(_ROUNDS if is_kept and first.call.body else 0):
        attempt = _with_new_key(trial, header.name)
        made: list[Resource] = []
        for answer in driver.service.client.send_at_once(attempt.call, AT_ONCE):
            if isinstance(answer, Response) and answer.status < 400:
                one = driver.note(replace(attempt, answer=answer, repeats=made))
                made += filter(None, [trial.keep(one.made)])
        if not _judge(trial, made, _RACE, [attempt]):
            break
    return None


def _with_new_key(trial: Trial, name: str) -> Attempt:
    """Not from the seed: a server remembers the keys of earlier runs."""
    assert trial.endpoint.parameters
    steps, uniques = ("header", name), trial.driver.uniques(trial.operation)
    nodes = trial.endpoint.parameters.nodes_at(steps)
    key: Json = str(uuid4())
    if not all(holds(node, key) for node in nodes):
        key = uniques.unused(nodes, steps, uuid4().hex)
    if key is None:
        raise UnsendableError
    attempt = trial.driver.prepare(Step(trial.operation.label))
    attempt.call = with_header(attempt.call, name, str(key))
    return attempt


def _judge(
    trial: Trial, made: Sequence[Resource], diagnosis: Diagnosis, sent: Sequence[Attempt]
) -> bool:
    there = [each for each in made if trial.driver.creations.is_there(each) is not False]
    if there[1:]:
        trial.fail(diagnosis, "one resource", "more than one", [each.call for each in sent])
    elif there:
        trial.held()
    else:
        trial.gap("requests with one `Idempotency-Key` made nothing that could be read")
    return len(there) == 1
