import os
import signal
import threading
import tracemalloc

import pytest

from conformance import limits
from conformance.errors import NoVerdictError
from conformance.targets import lines, process
from conformance.targets.base import Crash, Unanswered
from tests.targets.support import SHORT, fake, opened, outcomes, run, survivors, verdicts


@pytest.fixture(autouse=True)
def _short_grace(monkeypatch):
    monkeypatch.setattr(process, "_GRACE", 0.5)
    monkeypatch.setattr(lines, "_DYING", 0)


@pytest.mark.parametrize(
    ("fault", "options", "message"),
    [
        ("banner", {}, '"Starting server v1.0".* to standard error'),
        ("cannot-start", {}, "(?s)^the target exited with status 1 .{,400}no licence key$"),
        ("never-reads", {"start_timeout": 0.05}, "must read a line .* --start-timeout"),
        ("never-flushes", {"start_timeout": SHORT}, "flush"),
    ],
)
def test_a_target_that_never_speaks_the_protocol_gets_one_message(fault, options, message):
    with pytest.raises(NoVerdictError, match=message):
        opened(fake(fault), **options)


@pytest.mark.parametrize(
    ("fault", "options", "advice"),
    [
        ("json-log", {}, "logs to standard error"),
        ("twice", {}, "answered request 1 twice"),
        ("out-of-order", {}, "in the order in which they came"),
        ("no-newline", {"timeout": SHORT}, "End each reply with a newline"),
        ("invalid-utf8", {}, "not UTF-8"),
        ("only-greets", {}, "exited with status 0 without reading"),
        ("stops-reading", {"timeout": 0.1}, "does not read"),
        ("flushes-only-hello", {"timeout": 0.8}, "flush standard output"),
    ],
)
def test_a_breach_of_the_protocol_ends_the_session_and_blames_no_document(fault, options, advice):
    found = run(fake(fault), ["ok"] * 30, **options)
    assert set(verdicts(found)) <= {True, Unanswered}
    assert advice in found[-1].reason


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("INFO checking", "logs to standard error"),
        ("", "logs to standard error"),
        ("[ID, true]", "not a JSON object"),
        ("{", "on one line"),
        ("[" * 100_000, "not a JSON object"),
        ('{"id": 1e99999999999999999999}', "not a JSON object"),
        ('{"accepted": true}', "no `id`"),
        ('{"id": 99, "accepted": true}', "`id` 99"),
        ('{"id": "ID", "accepted": true}', '`id` "1"'),
        ('{"id": true, "accepted": true}', "`id` true"),
        ("\x1b[2J", '"\\u001b[2J"'),
    ],
    ids=range(11),
)
def test_a_line_that_is_not_the_reply_ends_the_session(line, advice):
    found = run(fake("none"), [f"say {line}", "ok"])
    assert verdicts(found) == [Unanswered, Unanswered]
    assert advice in found[0].reason
    assert len(found[0].reason) < 300


def test_a_malformed_reply_costs_only_its_own_document():
    faults = {
        '"ok": true': "no `accepted`",
        '"accepted": null': "no `accepted`",
        '"accepted": "false"': '`accepted`: "false"',
        '"accepted": 1': "`accepted`: 1",
        '"accepted": true, "emitted": {}': "`emitted` is not a string",
        '"accepted": true, "canonical": [1]': "`canonical` is not a string",
    }
    *found, last = run(fake("none"), [*(f'say {{"id": ID, {each}}}' for each in faults), "ok"])
    for outcome, advice in zip(found, faults.values(), strict=True):
        assert advice in outcome.reason
        assert isinstance(outcome, Unanswered)
    assert last.accepted


def peak_memory(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_an_endless_line_stops_at_the_limit():
    with limits.applied(limits.Limits(max_reply_bytes=1 << 20)):
        (found,), peak = peak_memory(lambda: run(fake("endless-line"), ["ok"]))
    assert "--max-reply-bytes" in found.reason
    assert peak < 8 << 20


def test_a_line_that_drips_for_ever_is_a_hang():
    (found,) = run(fake("drips"), ["ok"], timeout=SHORT)
    assert found.hung


def test_a_flood_on_standard_error_is_not_kept_and_changes_no_answer():
    found, peak = peak_memory(lambda: run(fake("floods-stderr"), ["ok", "no"] * 10 + ["die"]))
    assert verdicts(found) == [True, False] * 10 + [Crash]
    assert peak < 8 << 20


def test_a_fatal_error_on_standard_output_is_a_crash(monkeypatch):
    monkeypatch.setattr(lines, "_DYING", 10)
    found = run(fake("fatal-on-stdout"), ["ok"])
    assert found == [Crash("exited with status 255", "Fatal error: out of cheese")]


def test_closing_standard_output_is_a_crash():
    assert run(fake("closes-stdout"), ["ok"]) == [Crash("closed its standard output")]


def test_a_target_that_ignores_end_of_input_and_sigterm_is_killed(started):
    assert verdicts(run(fake("ignores-sigterm"), ["ok"])) == [True]
    assert not survivors(started())


def test_children_neither_hide_a_crash_nor_survive(started):
    assert run(fake("leaves-children"), ["die"]) == [Crash("exited with status 7", "it broke")]
    assert len(started()) == 6
    assert not survivors(started())


@pytest.mark.parametrize("fault", ["never-reads", "leaves-children"])
def test_an_interrupt_leaves_no_process(fault, started):
    def interrupt(*_):
        if started():
            raise KeyboardInterrupt

    def knock():
        while not done.wait(0.3):
            os.kill(os.getpid(), signal.SIGUSR1)

    done, knocker = threading.Event(), threading.Thread(target=knock)
    previous = signal.signal(signal.SIGUSR1, interrupt)
    knocker.start()
    try:
        with pytest.raises(KeyboardInterrupt), opened(fake(fault)) as session:
            outcomes(session, ["hang"])
    finally:
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        done.set()
        knocker.join()
        signal.signal(signal.SIGUSR1, previous)
    assert started()
    assert not survivors(started())
