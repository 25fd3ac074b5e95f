"""Whether `fuzz --openapi --allow-delete` leaves a seeded store as it was, and keeps its secrets.

Each server's database is dumped before and after. `REAL_APIS` names a folder that keeps the
servers and the reports. Gitea needs `micromamba`.
"""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks import _servers
from benchmarks._measure import CONFORMANCE, table

_SECONDS = int(os.environ.get("SECONDS_EACH", 240))


def rows(database: Path) -> dict[tuple[str, int], dict]:
    with closing(sqlite3.connect(database)) as store:
        store.row_factory = sqlite3.Row
        tables = store.execute("select name from sqlite_master where type = 'table'").fetchall()
        return {
            (name, row[0]): dict(row)
            for (name,) in tables
            if not name.startswith("sqlite_")
            for row in store.execute(f'select rowid, * from "{name}"')
        }


def measured(folder: Path, start) -> list[object]:
    reports = folder / f"harm-{start.__name__}"
    shutil.rmtree(reports, ignore_errors=True)
    with start(folder) as server:
        before = rows(server.database)
        words = ["--openapi", server.description, "--url", server.url, "--header", server.header]
        words += [word for glob in server.excluded for word in ("--exclude", glob)]
        words += ["--allow-delete", "--seed", 1, "--examples", 5, "--report-dir", reports]
        words += ["--time-budget", _SECONDS, "--allow-partial", "--record"]
        words += ["--corpus", reports / "corpus"]
        command = [*CONFORMANCE, "fuzz", *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True)
        after, writes = rows(server.database), sum(each[0] != "GET" for each in server.log)
    (reports / "terminal.txt").write_text(done.stdout + done.stderr)
    written = "".join(each.read_text() for each in reports.rglob("*.*"))
    altered = [key for key, row in before.items() if after.get(key) != row]
    for key in altered:
        columns = [
            name for name, value in before[key].items() if after.get(key, {}).get(name) != value
        ]
        print(start.__name__, *key, columns if key in after else "is gone")
    shown = [each for each in server.seeded if each in written]
    counts = (len(before), len(altered), len(shown), len(after.keys() - before.keys()))
    return [start.__name__, f"{writes:,}", *counts]


def main() -> None:
    os.environ |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    servers = {each.__name__: each for each in (_servers.django, _servers.gitea)}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("REAL_APIS", scratch))
        found = [measured(folder, servers[name]) for name in sys.argv[1:] if name in servers]
        found = found or [measured(folder, each) for each in servers.values()]
    heads = ["Server", "Writes", "Earlier rows", "Changed or gone", "Seeded values shown"]
    table("Harm to a seeded store, seed 1", [*heads, "New rows left"], found)


if __name__ == "__main__":
    main()
