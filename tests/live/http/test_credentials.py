import base64
import json
import shlex
import ssl
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest
import trustme

from conformance.targets.http.address import Address, Origin
from conformance.targets.http.client import Client
from conformance.targets.http.curl import curl
from conformance.targets.http.pacing import Pace
from conformance.targets.http.secrets import Secrets
from conformance.targets.http.wire import Call
from conformance.targets.options import HttpOptions, TargetOptions
from tests.live.http.kit import command, fuzz, is_order, orders, run, serving

KEY, PASSWORD, QUERY, COOKIE = "k3y/Zq9+Xw7Lm2", "pw-Hn4 Tb8", "qT5vR1yU6", "c00k1eJ3"


def everything_written(done):
    files = (path for path in Path().rglob("*") if path.is_file() and path.suffix != ".py")
    return done.output + "".join(path.read_text() for path in files)


def tattles(request):
    """It writes the whole request back, in every kind of reply."""
    told = f"{request.target} {dict(request.headers)} {PASSWORD} {quote(KEY, safe='')}"
    order = request.json
    if not is_order(order):
        return 500 if order == [] else 400, told
    return (422, told) if order["count"] == 9 else (200, {**order, "told": told})


@pytest.mark.parametrize("check", [run, fuzz])
def test_no_credential_is_written_anywhere_even_when_it_is_echoed(check, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    flags = ["--header", "X-Api-Key: ${MY_KEY}", "--header", f"Cookie: a=1; sid={COOKIE}", "--echo"]
    with serving(tattles) as server:
        url = server.url.replace("//", f"//alice:{quote(PASSWORD)}@") + f"/?v=1&t={QUERY}"
        done = check(url, *flags, *(["--record"] if check is run else []))
    basic = base64.b64encode(f"alice:{PASSWORD}".encode()).decode()
    assert {
        (each.target, each.headers["Authorization"], each.headers["X-Api-Key"])
        for each in server.seen
    } == {(f"/?v=1&t={QUERY}", f"Basic {basic}", KEY)}
    assert len(done.findings) >= 3
    written = everything_written(done)
    assert "[redacted]" in written
    for secret in (KEY, quote(KEY, safe=""), PASSWORD, quote(PASSWORD), basic, QUERY, COOKIE):
        assert secret not in written


def test_the_lines_of_a_finding_work_once_their_variables_are_set(monkeypatch):
    def answer(request):
        if (request.headers["Authorization"], request.target) != (
            f"Bearer {KEY}",
            f"/?key={QUERY}",
        ):
            return 401, ""
        return (500, "") if request.json == [] else orders(request)

    with serving(answer) as server:
        (finding,) = run(
            f"{server.url}/?key={QUERY}", "--header", f"Authorization: Bearer {KEY}"
        ).findings
        again = shlex.split(finding["reproduce"])[1:]
        assert "needs the environment variable CONFORMANCE_KEY" in command(*again).output
        monkeypatch.setenv("CONFORMANCE_TOKEN", KEY)
        monkeypatch.setenv("CONFORMANCE_KEY", QUERY)
        assert command(*again).status == 1
        assert b"HTTP/1.1 500" in subprocess.check_output(finding["curl"], shell=True)


def test_a_header_whose_value_is_in_a_document_changes_no_verdict():
    with serving(orders) as server:
        assert run(server.url, "--echo", "--header", "X-Unit: count").status == 0


@pytest.mark.parametrize("workers", [1, 3])
def test_a_token_is_renewed_and_never_shown(workers):
    Path("mint.py").write_text(
        "import os; n = len(os.listdir('minted')); os.mkdir(f'minted/{n}'); print(f'{n}Vb7Qe2Rk9s')"
    )
    Path("minted").mkdir()

    def answer(request):
        token = request.headers["Authorization"]
        if token != f"Bearer {min(request.number // 60, 2)}Vb7Qe2Rk9s":
            return 401, token
        return (500, token) if request.json == [] else orders(request)

    minter = f"{shlex.quote(sys.executable)} -S mint.py --secret {KEY}"
    with serving(answer) as server:
        done = run(server.url, "--token-command", minter, "--workers", workers)
    assert (done.status, done.report["problems"]) == (1, [])
    assert len(list(Path("minted").iterdir())) == 3
    assert not any(secret in everything_written(done) for secret in ("Vb7Qe2Rk9s", KEY))


def test_a_token_command_that_fails_sends_nothing():
    with serving(orders) as server:
        done = run(server.url, "--token-command", f"sh -c 'echo {KEY} >&2; exit 4'")
    assert (done.status, server.seen) == (3, [])
    assert "status 4" in done.output
    assert KEY not in everything_written(done)


def test_a_private_ca_and_a_client_certificate():
    authority = trustme.CA()
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.configure_trust(tls)
    tls.verify_mode = ssl.CERT_REQUIRED
    authority.cert_pem.write_to_path("ca.pem")
    authority.issue_cert("client.test").private_key_and_cert_chain_pem.write_to_path("client.pem")
    with serving(orders, tls) as server:
        untrusted, anonymous = run(server.url), run(server.url, "--cacert", "ca.pem")
        assert not server.seen
        assert fuzz(server.url, "--cacert", "ca.pem", "--cert", "client.pem").status == 0
        assert run(server.url, "--cacert", "order.json").status == 2
    assert (untrusted.status, anonymous.status) == (3, 3)
    assert "--cacert" in untrusted.output


@pytest.mark.parametrize(
    "spell",
    [str, json.dumps, quote, lambda key: key[:9] + "...", lambda key: key.replace("/", "\\/")],
)
def test_a_secret_is_masked_in_each_spelling(spell):
    secrets = Secrets()
    secrets.add(f"Bearer {KEY}")
    masked = secrets.masked(f"Bearer token {spell(KEY)} is bad")
    assert masked.startswith("Bearer token ")
    assert masked.endswith(" is bad")
    assert "Zq9" not in masked


@pytest.mark.parametrize(
    "body",
    [b"", b"@order.json", b"'$(exit 1)' %s \\n", "-\ufeff\x00\n".encode(), b"[" * 200_000],
    ids=len,
)
def test_curl_sends_the_very_bytes(body):
    with serving(orders) as server:
        client = Client(Address(server.url, "--url"), TargetOptions())
        line = curl(client, Call("POST", "/a%20b", "q=[1]", body, (("X-Odd", "$x 'é'"),)))
        subprocess.run(["sh"], input=line.encode(), check=True, capture_output=True)
    assert line.isascii()
    assert line.isprintable()
    (request,) = server.seen
    assert (request.target, request.body) == ("/a%20b?q=[1]", body)
    assert request.headers["X-Odd"].encode("latin-1").decode() == "$x 'é'"


def test_only_loopback_has_no_rate_limit_by_default():
    rates = [Pace(Origin("http", host, 80), HttpOptions()).rate for host in ("::1", "api.test")]
    assert rates == [0, 50]
