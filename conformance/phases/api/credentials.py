"""Each security scheme of an operation is tried alone, in a request that is otherwise valid."""

import base64
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote_plus

from msgspec.structs import replace

from conformance.case import Invariant
from conformance.invariants.check import observed
from conformance.invariants.diagnoses import Diagnosis
from conformance.openapi.encoding import UnsendableError
from conformance.openapi.operation import SecurityScheme
from conformance.phases.api.hearing import Hearing
from conformance.phases.api.probes import PROBES
from conformance.scenario import Step
from conformance.targets.api.driver import Driver
from conformance.targets.api.endpoints import Endpoint
from conformance.targets.api.resources import Attempt
from conformance.targets.http.address import Slot
from conformance.targets.http.credentials import less
from conformance.targets.http.wire import Call, Response

_WRONG = "conformance-wrong-credentials"
_AUTHORIZATION = ("header", "authorization")
_NONE = Diagnosis(
    "no-credentials",
    "a request with no credentials is accepted",
    "Check the credentials before anything else is done, or take `security` off the operation.",
    code="credentials-ignored",
)
_FORGED = replace(_NONE, name="wrong-credentials", message="wrong credentials are accepted")


class _Trial(NamedTuple):
    diagnosis: Diagnosis
    scheme: str = ""  # the one that is missing or wrong
    kept: frozenset[Slot] = frozenset()  # the credentials that are right
    forged: tuple[SecurityScheme, ...] = ()


def probe_credentials(driver: Driver, hearing: Hearing, endpoint: Endpoint) -> None:
    service = driver.service
    known = service.description.security_schemes
    for name in (name for each in endpoint.operation.security for name in each):
        if name not in known or not known[name].location:
            why = "is a certificate" if name in known else "is not among the description's schemes"
            endpoint.gap(f"credentials are not tried, as `{name}` {why}", Invariant.TRANSPORT)
            return
    given = _given(driver)
    declared = set(map(_slot, known.values()))
    usual = {_AUTHORIZATION, *declared, *(each for each in given if each[0] == "cookie")}
    # Where no declared scheme has what the user gave, any of it may be the credential.
    rounds = [usual] if given & declared or given <= usual else [usual | given, usual]
    for trial in _trials(endpoint, known, given):
        try:
            for slots in rounds:
                attempt = _sent(driver, endpoint, trial, frozenset(slots - trial.kept))
                if attempt.accepted or attempt.status in (401, 403):
                    break
        except UnsendableError:
            endpoint.gap("no request could be made to try its credentials", Invariant.TRANSPORT)
            return
        if attempt.accepted and isinstance(attempt.answer, Response) and attempt.status < 300:
            got = attempt.answer.name + f", whatever `{trial.scheme}` holds" * bool(trial.scheme)
            expected = "HTTP 401 or 403"
            found = observed(
                Invariant.TRANSPORT, trial.diagnosis, expected, got, detail=trial.scheme
            )
            hearing.report(endpoint, found, attempt.call, PROBES)
            if not trial.scheme:
                return


def _given(driver: Driver) -> set[Slot]:
    client = driver.service.client
    pinned = {name.lower() for name in driver.given}
    schemes = map(_slot, driver.service.description.security_schemes.values())
    return client.credentials.slots | client.address.slots | {s for s in schemes if s[1] in pinned}


def _trials(
    endpoint: Endpoint, known: dict[str, SecurityScheme], given: set[Slot]
) -> Iterator[_Trial]:
    yield _Trial(_NONE)
    ways = [{_slot(known[name]): name for name in each} for each in endpoint.operation.security]
    tried = set()
    for way in ways:
        for slot, name in way.items():
            kept = frozenset(way.keys() & given - {slot})
            forged = tuple(known[each] for at, each in way.items() if at not in kept)
            is_enough = any(other.keys() <= kept for other in ways)
            if not is_enough and (kept, forged) not in tried:
                tried.add((kept, forged))
                yield _Trial(_FORGED, name, kept, forged)
                yield from [_Trial(_NONE, name, kept)] * bool(kept)


def _sent(driver: Driver, endpoint: Endpoint, trial: _Trial, without: frozenset[Slot]) -> Attempt:
    attempt = driver.prepare(Step(endpoint.operation.label))
    call = attempt.call
    pairs = (
        pair
        for pair in call.query.split("&")
        if ("query", unquote_plus(pair.partition("=")[0]).lower()) not in without
    )
    headers = tuple(less(call.headers, without))
    attempt.call = replace(call, query="&".join(pairs), headers=headers, without=without)
    for scheme in trial.forged:
        attempt.call = _with_wrong(attempt.call, scheme)
    driver.discard_if_spare(driver.send(attempt).made)
    return attempt


def _slot(scheme: SecurityScheme) -> Slot:
    return scheme.location, scheme.name.lower()


def _with_wrong(call: Call, scheme: SecurityScheme) -> Call:
    name = quote(scheme.name)
    if scheme.location == "query":
        return replace(call, query="&".join(filter(None, [call.query, f"{name}={_WRONG}"])))
    if scheme.location == "cookie":
        header = "Cookie", f"{name}={_WRONG}"
    elif scheme.kind == "basic":
        header = name, "Basic " + base64.b64encode(f"{_WRONG}:{_WRONG}".encode()).decode()
    else:
        header = name, _WRONG if scheme.kind == "apiKey" else f"Bearer {_WRONG}"
    return replace(call, headers=(*call.headers, header))
