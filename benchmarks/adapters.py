"""The example SDKs for orders, in each language whose tools are present, and each on the others.

Java needs Jackson, on CLASSPATH or as Debian installs it. Rust takes serde from Debian's packages
where those are installed, and from its registry otherwise.
"""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks._measure import ROOT, table
from benchmarks._sdks import HOME, node_project, run

EXAMPLES = ROOT / "examples"
ORDERS = EXAMPLES / "orders" / "orders.json"
FLAGS = ["--tolerate=unknown-members,defaults,null-as-absent", "--python", sys.executable]
DEBIAN_CRATES = Path("/usr/share/cargo/registry")


def built(language: str, *command: str) -> Path:
    folder = shutil.copytree(EXAMPLES / language, HOME / language, dirs_exist_ok=True)
    subprocess.run(command, cwd=folder, check=True)
    return Path(folder)


def pydantic() -> str:
    return f"python:{ORDERS.with_name('sdk.py')}:{{entry}}"


def zod() -> str | None:
    if not shutil.which("npm"):
        return None
    module = shutil.copy(ORDERS.with_name("sdk.mjs"), node_project("zod@4.6.7"))
    return f"node:{module}:{{entry}}"


def go() -> str | None:
    if not shutil.which("go"):
        return None
    return f"cmd:{shlex.quote(str(built('go', 'go', 'build', '-o', 'adapter') / 'adapter'))}"


def java() -> str | None:
    jars = [f"/usr/share/java/jackson-{part}.jar" for part in ("core", "databind", "annotations")]
    jackson = os.environ.get("CLASSPATH") or os.pathsep.join(filter(os.path.exists, jars))
    if not (jackson and shutil.which("javac")):
        return None
    folder = built("java", "javac", "-cp", jackson, "Adapter.java", "Sdk.java")
    return "cmd:" + shlex.join(["java", "-cp", f"{folder}{os.pathsep}{jackson}", "Adapter"])


def rust() -> str | None:
    if not shutil.which("cargo"):
        return None
    build = ["cargo", "build", "--quiet"]
    if any(DEBIAN_CRATES.glob("serde_json-*")):
        build += ["--config", 'source.crates-io.replace-with="debian"']
        build += ["--config", f'source.debian.directory="{DEBIAN_CRATES}"']
    return f"cmd:{shlex.quote(str(built('rust', *build) / 'target/debug/adapter'))}"


def rows() -> Iterator[list[object]]:
    targets = []
    for make in (pydantic, zod, go, java, rust):
        if (target := make()) is None:
            yield [make.__name__, "", "", "Not run: its tools are not installed"]
            continue
        targets.append(f"--target={target}")
        outcome = run(f"orders-{make.__name__}", ORDERS, targets[-1], *FLAGS)
        yield [make.__name__, outcome.cases, f"{outcome.cpu:.0f}", outcome.codes]
    if targets[1:]:
        outcome = run("orders-interop", ORDERS, *targets, *FLAGS, "--interop")
        yield ["All, with `--interop`", outcome.cases, f"{outcome.cpu:.0f}", outcome.codes]


if __name__ == "__main__":
    table("Example SDKs", ["SDK", "Cases", "CPU s", "Causes"], rows())
