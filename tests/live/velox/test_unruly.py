"""Servers that are absent, stall, flood or never end a frame, and what a server is never sent."""

import os
import re
import shlex
import socket
import sys

import pytest

from conformance import limits
from conformance.builtin.velox import wire
from conformance.builtin.velox.live import caller, defects
from conformance.errors import InputError
from tests.live.velox import kit

TICK = b'{"jsonrpc":"2.0","method":"tick","params":{"n":%d}}\n'


@pytest.fixture(autouse=True)
def _little_grace(monkeypatch):
    monkeypatch.setattr(caller, "_GRACE", 0.1)


def host(code):
    return "native:" + shlex.join([sys.executable, "-ISc", code])


def messages(run):
    return [finding.message for _, finding in kit.findings(run)]


def test_a_server_that_is_not_there_gives_no_verdict(tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"ws://127.0.0.1:{unheard.getsockname()[1]}"
        run = kit.run([f"unix:{tmp_path}/s", address, f"native:{tmp_path}/host"])
    assert run.exit_status == 3
    assert set(kit.statuses(run).values()) == {"error"}
    assert "connection refused" in run.problems[1]
    assert "cannot run" in run.problems[2]


def test_a_port_that_never_shakes_hands_gives_no_verdict():
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        run = kit.run([f"ws://127.0.0.1:{deaf.getsockname()[1]}"], timeout=0.2)
    assert run.exit_status == 3
    assert "handshake" in run.problems[0]


@pytest.mark.parametrize(
    ("code", "shown"),
    [("raise SystemExit('no config')", "no config"), ("print('Starting up')", "Starting up")],
)
def test_a_host_that_never_speaks_gives_no_verdict(code, shown):
    run = kit.run([host(code)])
    assert (run.exit_status, messages(run)) == (3, [])
    assert shown in run.problems[0].rpartition("gave no JSON-RPC reply")[2]


def test_a_host_that_stalls_is_not_left_running(tmp_path):
    log = tmp_path / "pids"
    log.touch()
    code = f"import os, time; open({str(log)!r}, 'a').write(f'{{os.getpid()}} '); time.sleep(99)"
    assert kit.run([host(code)], timeout=0.3).exit_status == 3
    for pid in log.read_text().split():
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid), 0)


def test_a_flood_of_notifications_does_not_renew_the_wait():
    def flood(client):
        for number in range(10**9):
            client.sendall(TICK % number)

    with kit.listening(flood) as spec:
        assert messages(kit.run([spec], timeout=0.4)) == [defects.LOST.message]


def test_an_endless_frame_ends_at_the_limit():
    def endless(client):
        client.sendall(b'{"jsonrpc":"2.0","result":"')
        while True:
            client.sendall(b"a" * 65536)

    with kit.listening(endless) as spec, limits.applied(limits.Limits(max_reply_bytes=1 << 20)):
        ((_, finding),) = kit.findings(kit.run([spec]))
    assert finding.message == defects.GARBLED.message
    assert "--max-reply-bytes" in finding.got


def test_every_method_is_made_up_and_a_closing_server_loses_no_message():
    kept, closed = [], []
    for traits, seen in (((), kept), (("closes",), closed)):
        with kit.unix(*traits, seen=seen) as spec:
            assert kit.run([spec], examples=60).exit_status == 0
    names = re.findall(rb"""(?i)method\\?["']\s*:[\s\[]*\\?["'](.{0,20})""", b"\n".join(kept))
    assert len(names) > 400
    assert set(names) == {wire.UNKNOWN.encode()}
    assert {sent for sent in kept if b'"id":9000' not in sent} <= set(closed)


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ('{"method":"ping"}', '{"method":"ping"}'),
        ('{"method":"ping2"}', '{"method":"?ping2"}'),
        ('{"\\u006Dethod" : ["stop"]}', '{"\\u006Dethod" : ["?stop"]}'),
        ("{'METHOD':'stop'", "{'METHOD':'?stop'"),
    ],
)
def test_only_a_safe_method_keeps_its_name(text, sent):
    assert wire.disarmed(text, ["ping"]) == sent.replace("?", wire.UNKNOWN)


@pytest.mark.parametrize(
    ("spec", "safe"),
    [
        ("unix:", ()),
        ("ws:nowhere", ()),
        ("native:", ()),
        ("unix:s", ("a=[]",)),
        ("unix:s", ("a={",)),
    ],
)
def test_bad_usage_is_refused_before_anything_is_sent(spec, safe):
    with pytest.raises(InputError):
        kit.run([spec], safe=safe)
