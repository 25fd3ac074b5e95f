"""Whether a request that got no proper answer is itself the cause, or the way to the server is."""

from collections.abc import Callable

from conformance.targets.base import Crash, Unanswered
from conformance.targets.http.client import Client
from conformance.targets.http.wire import Breakdown, Call, Response, Silence

GATEWAY = (502, 503, 504)

# What is sent after the first failure: S is the suspect and C the control. Among thousands of
# cases, a short run would come about by chance; a regular one, by a balancer's rotation.
_QUICK_TRIAL = "SCSSCCCSCSSSCCSCCSSCSSCC"
_SLOW_TRIAL = "CSCSC"
_SLOW_FAULTS = (Breakdown.STALLED, Breakdown.ENDLESS)
_RECOVERY = (0, 0, 0, 0, 0, 0, 0.05, 0.1, 0.25, 0.5, 1, 1, 2)  # seconds before each control
_OUTAGES = 2


def is_doubtful(answer: Response | Silence) -> bool:
    return isinstance(answer, Silence) or answer.status in GATEWAY


def settle(
    client: Client, suspect: Call, answer: Response | Silence, control: Call
) -> Response | Crash | Unanswered:
    """A crash only if the suspect fails every time while the control never does."""
    slow = _is_slow(answer)
    steady, outages = True, 0
    for turn in _SLOW_TRIAL if slow else _QUICK_TRIAL:
        if not is_doubtful(answer) or outages >= _OUTAGES:
            break
        if turn == "S":
            answer = client.send(suspect)
        elif is_doubtful(failed := client.send(control)):
            steady = False
            outages += _await_recovery(client, control, failed)
    if isinstance(answer, Response) and not is_doubtful(answer):
        return answer
    if not steady or (isinstance(answer, Silence) and answer.fault is Breakdown.UNREACHABLE):
        return Unanswered(f"{answer.name}, but other requests failed around that time too")
    if isinstance(answer, Silence):
        return Crash(answer.name, hung=slow)
    return Crash(answer.name, client.disclosure.body(answer))


def insist(
    client: Client, call: Call, send: Callable[[Call], Response | Silence] | None = None
) -> Response:
    """For a request that has no control to be compared with. It may stop the client."""
    send = send or client.send
    return _recovered(client, call, send(call), send)


def _recovered(
    client: Client,
    call: Call,
    answer: Response | Silence,
    send: Callable[[Call], Response | Silence],
) -> Response:
    last_chance = client.pace.seconds_left - sum(_RECOVERY) - client.options.max_retry_after
    for pause in _RECOVERY:
        if not is_doubtful(answer) or client.pace.seconds_left < last_chance:
            break
        was_slow = _is_slow(answer)
        client.pace.pause(pause)
        answer = send(call)
        if was_slow and _is_slow(answer):
            break
    if isinstance(answer, Silence) or is_doubtful(answer):
        raise client.pace.stop(f"the endpoint does not answer: {answer.name}")
    return answer


def _await_recovery(client: Client, control: Call, failed: Response | Silence) -> bool:
    """Whether it was an outage, rather than a moment's failure."""
    before = client.pace.seconds_left
    _recovered(client, control, failed, client.send)
    return before - client.pace.seconds_left > 0.5


def _is_slow(answer: Response | Silence) -> bool:
    if isinstance(answer, Response):
        return False
    return answer.fault in _SLOW_FAULTS or answer.has_waited
