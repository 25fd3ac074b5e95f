"""The same payloads must get the same ids, results and error codes on every transport."""

from collections import Counter
from collections.abc import Hashable, Sequence

from conformance.builtin.velox.live import causes
from conformance.builtin.velox.live.examination import Examination
from conformance.builtin.velox.live.ledger import Fault
from conformance.builtin.velox.live.probes import Due, Probe
from conformance.builtin.velox.wire import Answer
from conformance.document.values import identity
from conformance.document.write import excerpt

_MOST_RETRIALS = 20


def compare(examinations: Sequence[Examination]) -> None:
    """Blames the server that is outvoted; of two, the one that was named later.

    Only replies are compared: whether to close or to keep silent is each transport's choice.
    """
    probes = {name: probe for e in examinations for name, (probe, _) in e.record.answers.items()}
    retrials = _MOST_RETRIALS
    # Where all answer there may be a majority, and who loses that vote also loses a tie.
    voters = Counter(name for each in examinations for name in each.record.answers)
    for name, _ in voters.most_common():
        probe = probes[name]
        if probe.messages[0].due is Due.ANYTHING:
            continue
        trusted = sorted(examinations, key=lambda each: each.record.knows(causes.DIFFERS))
        answers = {e: e.record.answers[name][1] for e in trusted if name in e.record.answers}
        usual = Counter(map(_gist, answers.values())).most_common(1)[0][0]
        for odd in (each for each, answer in answers.items() if _gist(answer) != usual):
            peers = (e for e in answers if e.server.transport != odd.server.transport)
            peer = next((e for e in peers if _gist(answers[e]) == usual), None)
            if peer is None:
                continue
            is_proven = odd.record.knows(causes.DIFFERS) and not probe.messages[0].safe_method
            pair = {each: answers[each] for each in (peer, odd)}
            if is_proven or (retrials and _is_steady(probe, pair)):
                _blame(probe, odd, peer, answers)
            else:
                retrials = max(retrials - 1, 0)
                odd.record.uncompared += 1


def _is_steady(probe: Probe, answers: dict[Examination, Answer]) -> bool:
    """Does each say the same when it is asked again? A clock or a counter does not."""
    return all(
        (again := each.answer_alone(probe)) is not None and _gist(again) == _gist(answer)
        for each, answer in answers.items()
    )


def _blame(
    probe: Probe, odd: Examination, peer: Examination, answers: dict[Examination, Answer]
) -> None:
    cause = causes.differs(f"{_described(answers[peer])}, as over {peer.server.transport}")
    fault = Fault(cause, probe, probe.messages[0], _described(answers[odd]))
    odd.record.add(fault, [probe], peer.server.name)


def _gist(answer: Answer) -> Hashable:
    return identity([answer.id, answer.is_error, answer.code, answer.result])


def _described(answer: Answer) -> str:
    code, result = excerpt(answer.code), excerpt(answer.result, 300)
    outcome = f"error {code}" if answer.is_error else f"the result {result}"
    return f"{outcome} with the id {excerpt(answer.id)}"
