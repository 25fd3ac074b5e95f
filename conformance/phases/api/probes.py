"""The requests that are made once for an operation: with odd credentials, bodies or methods."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.generate.cases import Generator
from conformance.invariants.check import observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.openapi.encoding import UnsendableError
from conformance.openapi.operation import essence, is_json
from conformance.openapi.resources import shape
from conformance.phases.api.hearing import Hearing
from conformance.scenario import Step
from conformance.schema.verdict import Expect
from conformance.targets.api.conditions import with_header
from conformance.targets.api.driver import Driver
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.http.guard import WithheldError
from conformance.targets.http.wire import Call, Response

PROBES = "probe"

_OTHER_METHODS = ("GET", "POST", "PUT", "PATCH", "TRACE")
_ODD_TYPES = ("multipart/form-data", "text/plain", "application/json; charset=unknown")
_BLIND_CASES = 30
_NOT_ABOUT_THE_METHOD = (401, 403, 429, 501)

_BODY_DEMANDED = Diagnosis(
    "optional-body-required",
    "a request without its optional body is refused",
    "Mark the body `required: true`, or take a request that has none.",
)
_METHOD_HINT = "Answer 405, with an `Allow` header that lists the methods of the path."
_NOT_405 = Diagnosis(
    "unsupported-method", "a method that the path does not have does not get 405", _METHOD_HINT
)
_NO_ALLOW = replace(_NOT_405, name="allow-header", message="a 405 does not list the path's methods")


def probe_absent_body(driver: Driver, hearing: Hearing, endpoint: Endpoint) -> None:
    operation = endpoint.operation
    with suppress(UnsendableError):
        attempt = driver.perform(Step(operation.label, endpoint.bodies[0].entry))
        driver.discard_if_spare(attempt.made)
        if attempt.accepted is False and isinstance(attempt.answer, Response):
            said = driver.service.client.disclosure.said(attempt.answer)
            got = f"{attempt.answer.name} {said}".strip()
            failure = observed(Invariant.VALIDATION, _BODY_DEMANDED, "accepted", got)
            hearing.hold(endpoint, failure, attempt.call, PROBES)


def probe_media_types(driver: Driver, endpoint: Endpoint) -> None:
    """To an odd `Content-Type`, any answer will do but a crash."""
    operation = endpoint.operation
    _ask_for_each(driver, endpoint)
    for media_type in _ODD_TYPES if operation.body else _ODD_TYPES[:1]:
        with suppress(UnsendableError):
            attempt = driver.prepare(Step(operation.label))
            attempt.call = with_header(attempt.call, "Content-Type", media_type)
            attempt.occasion = "The request's Content-Type is not one that the operation lists."
            driver.discard_if_spare(driver.send(attempt).made)


def _ask_for_each(driver: Driver, endpoint: Endpoint) -> None:
    """Each answer is judged as any is. HTTP lets a server send another type than is asked for."""
    operation = endpoint.operation
    for media_type in operation.offered if len(operation.offered) > 1 else ():
        with suppress(UnsendableError):
            attempt = driver.prepare(Step(operation.label))
            others = (each for each in attempt.call.headers if each[0] != "Accept")
            attempt.call = replace(attempt.call, headers=(*others, ("Accept", media_type)))
            driver.discard_if_spare(driver.send(attempt).made)
            given = attempt.answer.media_type if isinstance(attempt.answer, Response) else ""
            is_alike = given == essence(media_type) or (is_json(given) and is_json(media_type))
            if attempt.accepted and given and not is_alike:
                reason = f"no response in {media_type} was seen, though `Accept` asked for one"
                endpoint.gap(reason, Invariant.TRANSPORT)


def probe_unreached(driver: Driver, endpoint: Endpoint) -> None:
    """With no control, an answer to a near miss proves nothing, unless it is a crash."""
    for body in endpoint.bodies[:1]:
        misses = (each for each in Generator(body.contract).sweep() if each.expect is Expect.REJECT)
        for case in islice(misses, _BLIND_CASES):
            with suppress(UnsendableError):
                driver.perform(Step(endpoint.operation.label, body.entry, case.text))


def probe_methods(driver: Driver, hearing: Hearing, endpoint: Endpoint) -> None:
    service, path = driver.service, shape(endpoint.operation.path)
    own = {each.method for each in service.description.operations if shape(each.path) == path}
    for call in _with_other_methods(driver, endpoint):
        try:
            answer = service.exchange(call)
        except WithheldError:
            reason = "other methods that write are not tried there; --allow-write permits them"
            endpoint.gap(reason, Invariant.TRANSPORT)
            continue
        if not isinstance(answer, Response) or answer.status in _NOT_ABOUT_THE_METHOD:
            continue
        hearing.task(endpoint).recorder.cases[Invariant.TRANSPORT] += 1
        allowed = answer.headers.get("allow", "")
        if answer.status != 405:
            failure = observed(Invariant.TRANSPORT, _NOT_405, "HTTP 405", answer.name)
        elif not allowed.strip():
            failure = observed(Invariant.TRANSPORT, _NO_ALLOW, ", ".join(sorted(own)), "no `Allow`")
        else:
            continue
        hearing.report(endpoint, replace(failure, detail=call.method), call, PROBES)


def _with_other_methods(driver: Driver, endpoint: Endpoint) -> Iterator[Call]:
    with suppress(UnsendableError):
        call = driver.prepare(Step(endpoint.operation.label)).call
        taken = {each.method for each in driver.service.taking(call)}
        yield from (Call(method, call.path) for method in _OTHER_METHODS if method not in taken)
