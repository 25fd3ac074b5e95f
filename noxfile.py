"""`nox -s conformance -- ARGS` checks an implementation; the other sessions check this project."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import nox

ROOT = Path(__file__).parent
LOCK = ROOT / "requirements.lock"
# One worker more, since many tests wait for a child process.
_ON_EVERY_CORE = [f"-n{(os.cpu_count() or 1) + 1}", "--dist=worksteal", "-q"]

nox.options.sessions = ["lint", "types", "tests", "browser"]
nox.options.default_venv_backend = "uv|virtualenv"
nox.options.reuse_existing_virtualenvs = True


def _install(session: nox.Session, extras: str = "[dev]", *, compiled: bool = True) -> None:
    """Install the locked versions, unless this environment has them already.

    Compiling them pays only in a session that starts many processes.
    """
    stamp = Path(session.virtualenv.location, "installed")
    wanted = f"{ROOT}{extras}\n" + LOCK.read_text() + (ROOT / "pyproject.toml").read_text()
    if not stamp.exists() or stamp.read_text() != wanted:
        variables = {"UV_COMPILE_BYTECODE": str(int(compiled))}
        session.install("--constraint", LOCK.name, "--editable", f".{extras}", env=variables)
        if compiled:
            session.run("python", "-m", "compileall", "-q", "conformance", "tests", silent=True)
        stamp.write_text(wanted)


@nox.session
def conformance(session: nox.Session) -> None:
    """Run `conformance run ARGS` in the caller's directory and environment."""
    _install(session, extras="", compiled=False)
    interpreters = runpy.run_path(str(ROOT / "conformance" / "targets" / "interpreter.py"))
    program = str(Path(session.bin, "conformance").resolve())
    environment = os.environ | {
        "CONFORMANCE_PYTHON": interpreters["active_interpreter"]("nox"),
        "CONFORMANCE_COMMAND": "conformance" if shutil.which("conformance") else program,
    }
    # `session.run` would put its own environment first on PATH, and turn every failure into 1.
    command = [program, "run", *session.posargs]
    with subprocess.Popen(command, cwd=session.invoked_from, env=environment) as run:
        try:
            run.wait()
        except KeyboardInterrupt:  # it has had the signal too, and is writing its report
            run.wait()
    if run.returncode:
        sys.exit(run.returncode)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests, on every core unless arguments for pytest are given."""
    _install(session)
    session.run("pytest", *(session.posargs or _ON_EVERY_CORE))


@nox.session
def thorough(session: nox.Session) -> None:
    """Run the tests on the inputs that `tests` leaves out for time."""
    _install(session)
    session.run("pytest", "-m", "thorough", *(session.posargs or _ON_EVERY_CORE))


@nox.session
def browser(session: nox.Session) -> None:
    """Use report.html in a real browser. Needs `chromium` on the PATH."""
    _install(session, extras="[browser]", compiled=False)
    session.run("pytest", "-q", "tests/browser", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, formatting and the layers of the package."""
    _install(session, compiled=False)
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("lint-imports")


@nox.session
def types(session: nox.Session) -> None:
    """Check the types of the source."""
    _install(session, compiled=False)
    session.run("mypy")


@nox.session
def benchmark(session: nox.Session) -> None:
    """Measure against peers. Name benchmarks to run only those."""
    _install(session)
    session.run("python", "-m", "benchmarks", *session.posargs)


@nox.session
def matrix(session: nox.Session) -> None:
    """Compare six stock libraries, and keep the report in reports/matrix. Needs Node and npm."""
    _install(session)
    # Only Bowtie's schemas are read, so its need of a later Python does not matter.
    is_uv = session.venv_backend == "uv"
    any_python = "--python-version=3.14" if is_uv else "--ignore-requires-python"
    session.install("--no-deps", any_python, "bowtie-json-schema==2026.10.2")
    session.run("pytest", "-q", "tests/targets/test_bowtie.py")
    with session.chdir("examples/matrix"):
        session.run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", external=True)
    session.run("python", "scripts/matrix.py")


@nox.session
def lock(session: nox.Session) -> None:
    """Bring requirements.lock in line with pyproject.toml. Pass `--upgrade` to move it on."""
    session.install("uv")
    options = [
        "--universal",
        "--python-version=3.11",
        "--all-extras",
        "--no-header",
        "--no-annotate",
    ]
    session.run(
        "uv", "pip", "compile", "pyproject.toml", "-qo", LOCK.name, *options, *session.posargs
    )
