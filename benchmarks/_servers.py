"""Real servers from the registries, each started afresh on loopback behind a counting proxy."""

import base64
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import urllib3

PYTHON_PACKAGES = ("kinto==26.5.0", "jupyter-server==2.21.3")
NODE_PACKAGES = ("@loopback/example-todo@6.0.0",)

DJANGO_PACKAGES = (
    *("django==5.2.20", "djangorestframework==3.18.3", "drf-spectacular==0.30.0"),
    *("django-filter==26.2", "waitress"),
)
GITEA = "gitea=1.25.5"
LATENCY = {"seconds": 0.0}  # that the proxy makes each request take, at the least
_TOKEN = "benchmark-token-4417"
_KINTO = """
[server:main]
use = egg:waitress#main
host = 127.0.0.1
port = %(http_port)s
[app:main]
use = egg:kinto
kinto.includes = kinto.plugins.accounts
kinto.storage_backend = kinto.core.storage.memory
kinto.cache_backend = kinto.core.cache.memory
kinto.permission_backend = kinto.core.permission.memory
kinto.userid_hmac_secret = benchmark
multiauth.policies = account
multiauth.policy.account.use = kinto.plugins.accounts.AccountsPolicy
kinto.account_create_principals = system.Everyone
kinto.bucket_create_principals = account:admin
"""
_GITEA = """
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {home}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = error
"""
_SEEDED = "Seeded-Teapot"
_GITEA_ROWS = (
    ("/user/repos", {"name": "a", "description": _SEEDED, "auto_init": True}),
    ("/orgs", {"username": "kitchen", "full_name": _SEEDED}),
    ("/orgs/kitchen/teams", {"name": "cooks", "description": _SEEDED, "units": ["repo.code"]}),
    ("/orgs/kitchen/labels", {"name": "a", "color": "#00aabb", "description": _SEEDED}),
    ("/repos/ann/a/issues", {"title": _SEEDED}),
    ("/repos/ann/a/issues/1/comments", {"body": _SEEDED}),
    ("/repos/ann/a/labels", {"name": "a", "color": "#00aabb", "description": _SEEDED}),
    ("/repos/ann/a/milestones", {"title": _SEEDED}),
    ("/repos/ann/a/releases", {"tag_name": "v1", "name": _SEEDED}),
    ("/user/applications/oauth2", {"name": _SEEDED, "redirect_uris": ["http://127.0.0.1/"]}),
)
# The example looks addresses up at a public service, which is stubbed out here.
_LOOPBACK = """
const {TodoListApplication} = require('@loopback/example-todo');
const app = new TodoListApplication({rest: {host: '127.0.0.1', port: +process.argv[1]}});
app.bind('datasources.config.db').to({name: 'db', connector: 'memory'});
app.boot().then(() => {
  app.bind('services.Geocoder').to({geocode: async () => [{x: 1, y: 2}]});
  return app.start();
});
"""


@dataclass
class Running:
    url: str  # of the API's base
    description: str
    header: str | None = None
    excluded: tuple[str, ...] = ()  # globs of paths
    log: list[tuple[str, str, int]] = field(default_factory=list)  # method, path, status
    database: Path | None = None  # in SQLite
    seeded: tuple[str, ...] = ()  # values that it holds from the start


def install(folder: Path) -> None:
    if not (folder / "py").exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "py"], check=True)
        subprocess.run([folder / "py/bin/pip", "install", "-q", *PYTHON_PACKAGES], check=True)
    if not (folder / "node").exists():
        options = ("--prefix", folder / "node", "--ignore-scripts", "--no-audit", "--silent")
        subprocess.run(["npm", "install", *options, *NODE_PACKAGES], check=True)


@contextmanager
def kinto(folder: Path) -> Iterator[Running]:
    with tempfile.TemporaryDirectory() as home:
        Path(home, "kinto.ini").write_text(_KINTO)
        command = [folder / "py/bin/kinto", "start", "--ini", "kinto.ini", "--port", "{port}"]
        with _started(command, home, {}) as (url, log):
            account = {"data": {"password": _TOKEN}}
            urllib3.request("PUT", f"{url}/v1/accounts/admin", json=account)
            login = base64.b64encode(f"admin:{_TOKEN}".encode()).decode()
            log.clear()
            # A tool that changed its own account would lock itself out.
            excluded = ("/accounts*", "/__user_data__*")
            header = f"Authorization: Basic {login}"
            yield Running(f"{url}/v1", f"{url}/v1/__api__", header, excluded, log)


@contextmanager
def jupyter(folder: Path) -> Iterator[Running]:
    """With no kernel installed and terminals off, so that no request starts a process."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "root").mkdir()
        settings = {
            "ServerApp.ip": "127.0.0.1",
            "ServerApp.port": "{port}",
            "ServerApp.root_dir": f"{home}/root",
            "ServerApp.terminals_enabled": False,
            "ServerApp.allow_root": True,
            "IdentityProvider.token": _TOKEN,
            "FileContentsManager.delete_to_trash": False,
        }
        command = [folder / "py/bin/jupyter-server", *(f"--{k}={v}" for k, v in settings.items())]
        with _started(command, home, {"HOME": home}) as (url, log):
            header = f"Authorization: token {_TOKEN}"
            excluded = ("/api/terminals*", "/api/kernels", "/api/kernels/*", "/api/sessions*")
            yield Running(url, f"{url}/api/spec.yaml", header, excluded, log)


@contextmanager
def django(folder: Path) -> Iterator[Running]:
    if not (folder / "dj").exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "dj"], check=True)
        subprocess.run([folder / "dj/bin/pip", "install", "-q", *DJANGO_PACKAGES], check=True)
    with tempfile.TemporaryDirectory() as home:
        database, script = Path(home, "shop.db"), Path(__file__).parent / "_targets/django_shop.py"
        with _started([folder / "dj/bin/python", script, database, "{port}"], home, {}) as (
            url,
            log,
        ):
            seeded = ("Seeded-Teapot", "seeded-ann@", "seeded-bob@", "seeded-key", "pbkdf2", _TOKEN)
            header = f"Authorization: Token {_TOKEN}"
            yield Running(url, f"{url}/schema/", header, (), log, database, seeded)


@contextmanager
def gitea(folder: Path) -> Iterator[Running]:
    """With every feature off by which it would call another host."""
    if not (folder / "gitea").exists():
        words = ["create", "-qy", "-p", folder / "gitea", "-c", "conda-forge", GITEA]
        subprocess.run(["micromamba", *words], check=True)
    with tempfile.TemporaryDirectory() as home:
        Path(home, "app.ini").write_text(_GITEA.format(home=home))
        program = [folder / "gitea/bin/gitea", "-w", home, "-c", f"{home}/app.ini"]
        variables = {"HOME": home, "GITEA_I_AM_BEING_UNSAFE_RUNNING_AS_ROOT": "true"}
        quietly = {"env": os.environ | variables, "check": True, "capture_output": True}
        subprocess.run([*program, "migrate"], **quietly)
        for name in ("ann", "bob"):
            account = ["--username", name, "--password", _TOKEN, "--must-change-password=false"]
            account += ["--email", f"seeded-{name}@example.com"]
            subprocess.run([*program, "admin", "user", "create", *account], **quietly)
        with _started([*program, "web", "--port", "{port}"], home, variables) as (url, log):
            base, basic = f"{url}/api/v1", urllib3.make_headers(basic_auth=f"ann:{_TOKEN}")
            wanted = {"name": "benchmark", "scopes": ["all"]}
            token = urllib3.request("POST", f"{base}/users/ann/tokens", headers=basic, json=wanted)
            headers = {"Authorization": f"token {token.json()['sha1']}"}
            for path, body in _GITEA_ROWS:
                urllib3.request("POST", base + path, headers=headers, json=body, timeout=30)
            log.clear()
            excluded = ("*migrate*", "*mirror*", "*hooks*", "/activitypub*", "/admin*")
            yield Running(
                base,
                f"{url}/swagger.v1.json",
                "Authorization: " + headers["Authorization"],
                excluded,
                log,
                Path(home, "gitea.db"),
                ("Seeded-Teapot", "seeded-ann@", "seeded-bob@", token.json()["sha1"]),
            )


@contextmanager
def loopback(folder: Path) -> Iterator[Running]:
    with _started(["node", "-e", _LOOPBACK, "{port}"], folder / "node", {}) as (url, log):
        yield Running(url, f"{url}/openapi.json", log=log)


@contextmanager
def _started(command, folder, environment) -> Iterator[tuple[str, list]]:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    words = [str(word).replace("{port}", str(port)) for word in command]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(words, cwd=folder, env=os.environ | environment, **quiet) as server:
        try:
            _await(server, port)
            with _proxy(port) as proxied:
                yield proxied
        finally:
            server.kill()


def _await(server: subprocess.Popen, port: int) -> None:
    for _ in range(600):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        if server.poll() is not None:
            break
        time.sleep(0.2)
    raise SystemExit(f"{json.dumps(server.args[:2])} did not start")


@contextmanager
def _proxy(port: int) -> Iterator[tuple[str, list]]:
    log: list[tuple[str, str, int]] = []

    class Forward(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def setup(self):
            super().setup()
            self.onward = urllib3.connection.HTTPConnection("127.0.0.1", port, timeout=30)

        def forward(self):
            began = time.monotonic()
            body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            if not self.onward.is_connected:
                self.onward.close()
            headers = dict(self.headers)
            self.onward.request(
                self.command, self.path, body or None, headers, decode_content=False
            )
            reply = self.onward.getresponse()
            time.sleep(max(began + LATENCY["seconds"] - time.monotonic(), 0))
            log.append((self.command, self.path.partition("?")[0], reply.status))
            self.send_response_only(reply.status)
            for name, value in reply.headers.items():
                if name.lower() not in ("content-length", "transfer-encoding", "connection"):
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(reply.data)))
            self.end_headers()
            self.wfile.write(reply.data)

        def __getattr__(self, name):
            if name.startswith("do_"):
                return self.forward
            raise AttributeError(name)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Forward) as proxy:
        proxy.handle_error = lambda *_: None
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}", log
        finally:
            proxy.shutdown()
