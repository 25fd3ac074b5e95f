import itertools
import time
from decimal import Decimal

import pytest

from conformance import limits
from conformance.targets import pipeline
from conformance.targets.base import Crash, Unanswered
from tests.targets.support import SHORT, Document, fake, opened, outcomes, run, verdicts


def test_replies_are_matched_to_their_requests(started):
    texts = [f"{'ok' if number % 3 else 'no'} {number}" for number in range(1000)]
    found = run(fake("none"), texts)
    assert [each.fields["request"]["text"] for each in found] == texts
    assert verdicts(found) == [text.startswith("ok") for text in texts]
    assert len(started()) == 1


def test_a_request_is_ascii_and_has_only_the_text_and_the_context():
    text, context = 'ok \n\r\u2028\x00"é\U0001f600\\ud800', {"é": Decimal("0.5")}
    with opened(fake("none")) as session:
        (bare,), (fitted,) = outcomes(session, [text]), outcomes(session, [text], context)
    assert bare.fields["request"] == {"op": "check", "id": 1, "text": text}
    assert fitted.fields["request"] == {"op": "check", "id": 2, "text": text, "context": context}


def test_documents_larger_than_a_pipe_do_not_deadlock():
    assert verdicts(run(fake("none"), ["ok" + "x" * 300_000] * 12)) == [True] * 12


def test_it_reads_ahead_but_only_a_bounded_way():
    counter = itertools.count(1)
    with opened(fake("none")) as session:
        checked = session.check(Document(f"ok {number}") for number in counter)
        list(itertools.islice(checked, 500))
        assert 500 + pipeline.WINDOW // 4 < next(counter) <= 501 + pipeline.WINDOW
        assert verdicts(outcomes(session, ["no", "ok"])) == [False, True]


@pytest.mark.parametrize("fault", ["none", "buffers"])
@pytest.mark.parametrize("places", [{0, 149}, {90, 91, 95}])
def test_a_crash_is_pinned_on_its_document_and_the_run_goes_on(fault, places):
    found = run(fake(fault), ["die" if place in places else "ok" for place in range(150)])
    assert verdicts(found) == [Crash if place in places else True for place in range(150)]
    assert found[min(places)] == Crash("exited with status 7", "it broke")


def test_a_hang_is_pinned_on_its_document_and_the_run_goes_on():
    with opened(fake("none"), timeout=SHORT) as session:
        found = outcomes(session, ["ok"] * 20 + ["hang", "no"])
    assert verdicts(found) == [True] * 20 + [Crash, False]
    assert found[20] == Crash("no reply in 0.5 s", hung=True)


def test_a_slow_consumer_does_not_count_against_the_timeout(started):
    with opened(fake("none"), timeout=SHORT) as session:
        checked = session.check([Document("ok" + "x" * 200_000)] * 8)
        found = [outcome for _, outcome in itertools.islice(checked, 4)]
        time.sleep(SHORT * 1.2)
        found += [outcome for _, outcome in checked]
    assert verdicts(found) == [True] * 8
    assert len(started()) == 1


def test_a_slow_target_that_answers_in_batches_is_given_small_ones():
    assert verdicts(run(fake("buffers"), ["nap"] * 30, timeout=SHORT)) == [False] * 30


@pytest.mark.parametrize(
    ("fault", "count", "advice"),
    [("exits-midway", 60, "exited with status 0 midway"), ("hangs-midway", 3, "raise --timeout")],
)
def test_a_failure_that_does_not_repeat_alone_neither_blames_nor_passes(fault, count, advice):
    found = run(fake(fault), ["ok"] * count, timeout=SHORT)
    assert set(verdicts(found)) == {True, Unanswered}
    assert all(advice in each.reason for each in found if isinstance(each, Unanswered))


@pytest.mark.parametrize("allowed", [0, 2])
def test_restarts_are_limited(allowed):
    with limits.applied(limits.Limits(max_restarts=allowed)), opened(fake("none")) as session:
        found = outcomes(session, ["die"] * 10)
        assert outcomes(session, ["ok"]) == found[-1:]
        assert not session.restart()
    assert verdicts(found) == [Crash] * (allowed + 1) + [Unanswered] * (9 - allowed)
    assert "--max-restarts" in found[-1].reason


def test_the_time_spent_on_hangs_is_limited(monkeypatch):
    monkeypatch.setattr(pipeline, "MIN_HANG_SECONDS", 0)
    found = run(fake("none"), ["hang"] * 100, timeout=0.05)
    assert verdicts(found).count(Crash) <= 3
    assert set(verdicts(found[3:])) == {Unanswered}


def test_restart_gives_a_new_process(started):
    with limits.applied(limits.Limits(max_restarts=0)), opened(fake("none")) as session:
        assert session.restart()
        assert verdicts(outcomes(session, ["ok"])) == [True]
    assert len(set(started())) == 2


def test_a_target_that_cannot_start_again_leaves_the_rest_unanswered(monkeypatch):
    with opened(fake("none")) as session:
        monkeypatch.delenv("PID_FILE")
        found = outcomes(session, ["ok", "die", "ok"])
    assert verdicts(found) == [True, Unanswered, Unanswered]
    assert "PID_FILE" in found[1].reason


def test_a_suspect_that_is_withdrawn_meanwhile_costs_no_restart(started):
    class Probe(Document):
        is_withdrawn = False

    with opened(fake("none")) as session:
        found = []
        for _, outcome in session.check([*[Document("ok")] * 70, *[Probe("die")] * 30]):
            found.append(outcome)
            Probe.is_withdrawn |= isinstance(outcome, Crash)
    assert verdicts(found) == [True] * 70 + [Crash] + [Unanswered] * 29
    assert len(started()) <= 4
