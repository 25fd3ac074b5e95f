"""The same payloads must get the same ids, results and error codes on every transport."""

from collections import Counter
from collections.abc import Hashable, Sequence

from conformance.builtin.velox.live import defects
from conformance.builtin.velox.live.check import ServerCheck
from conformance.builtin.velox.live.correlator import Anomaly
from conformance.builtin.velox.live.probes import Due, LiveProbe
from conformance.builtin.velox.wire import Answer
from conformance.document.values import identity
from conformance.document.write import excerpt
from conformance.reports.text import counted

_MOST_RETRIES = 20


def compare(checks: Sequence[ServerCheck]) -> None:
    """Blames the server that is outvoted; of two, the one that was named later.

    Only replies are compared: whether to close or to keep silent is each transport's choice.
    """
    probes = {name: probe for e in checks for name, (probe, _) in e.answers.items()}
    retries = _MOST_RETRIES
    uncompared: Counter[ServerCheck] = Counter()
    # Where all answer there may be a majority, and who loses that vote also loses a tie.
    voters = Counter(name for each in checks for name in each.answers)
    for name, _ in voters.most_common():
        probe = probes[name]
        if probe.messages[0].due is Due.ANYTHING:
            continue
        trusted = sorted(checks, key=lambda each: each.knows(defects.DIFFERS))
        answers = {e: e.answers[name][1] for e in trusted if name in e.answers}
        usual = Counter(map(_gist, answers.values())).most_common(1)[0][0]
        for odd in (each for each, answer in answers.items() if _gist(answer) != usual):
            peers = (e for e in answers if e.server.transport != odd.server.transport)
            peer = next((e for e in peers if _gist(answers[e]) == usual), None)
            if peer is None:
                continue
            is_proven = odd.knows(defects.DIFFERS) and not probe.messages[0].safe_method
            pair = {each: answers[each] for each in (peer, odd)}
            if is_proven or (retries and _is_steady(probe, pair)):
                _blame(probe, odd, peer, answers)
            else:
                retries = max(retries - 1, 0)
                uncompared[odd] += 1
    for check, count in uncompared.items():
        check.task.recorder.note(
            f"{counted(count, 'case')} not compared: the reply varies by itself"
        )


def _is_steady(probe: LiveProbe, answers: dict[ServerCheck, Answer]) -> bool:
    """Does each say the same when it is asked again? A clock or a counter does not."""
    return all(
        (again := each.answer_alone(probe)) is not None and _gist(again) == _gist(answer)
        for each, answer in answers.items()
    )


def _blame(
    probe: LiveProbe, odd: ServerCheck, peer: ServerCheck, answers: dict[ServerCheck, Answer]
) -> None:
    defect = defects.differs(f"{_described(answers[peer])}, as over {peer.server.transport}")
    fault = Anomaly(defect, probe, probe.messages[0], _described(answers[odd]))
    odd.add(fault, [probe], peer.server.name)


def _gist(answer: Answer) -> Hashable:
    return identity([answer.id, answer.is_error, answer.code, answer.result])


def _described(answer: Answer) -> str:
    code, result = excerpt(answer.code), excerpt(answer.result, 300)
    outcome = f"error {code}" if answer.is_error else f"the result {result}"
    return f"{outcome} with the id {excerpt(answer.id)}"
