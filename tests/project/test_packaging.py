"""The project works once it has left its checkout: as a wheel, from git, and through nox."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support import ROOT, thorough

BUILT = ("__pycache__", "node_modules", "target")
QUICK = ["--only", "identifiers:/agent_id:trailing-newline", "--examples", "0"]
SDK = """
import json, re

def parse(text):
    if not re.match(r"^[a-z]+$", json.loads(text)["agent_id"]):
        raise ValueError("agent_id")
"""


def call(*words, cwd, status=0, **options):
    done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def environment(folder):
    """A fresh one that borrows our dependencies, but not our editable install."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"


def install(what, into, cwd):
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed", "--quiet"]
    call(into / "python", "-m", "pip", "install", *options, what, cwd=cwd)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The files of the project, as a git repository of their own."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("conformance", "schemas", "corpora", "examples"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns(*BUILT))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "-m", "all"]):
        call("git", *identity, *words, cwd=folder)
    return folder


@pytest.mark.parametrize("way", ["wheel", pytest.param("git", marks=thorough)])
def test_an_installed_copy_runs_in_another_directory(way, source, tmp_path):
    if way == "wheel":  # `build` makes it from the source distribution
        call(sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, source, cwd=tmp_path)
    programs = environment(tmp_path / "env")
    install(next(tmp_path.glob("*.whl"), f"git+file://{source}"), programs, tmp_path)
    where = call(programs / "python", "-c", "import conformance as c; print(c.__file__)", cwd="/")
    assert Path(where.stdout).is_relative_to(tmp_path)
    call(programs / "conformance", "run", "verid", *QUICK, cwd=tmp_path)
    assert (tmp_path / "reports" / "report.html").stat().st_size
    assert list(tmp_path.glob("env/lib/*/site-packages/conformance/_data/corpora/**/*.json*"))


def reproduces(folder):
    """Pastes the one finding's command into a shell that has no `conformance` on its PATH."""
    results = json.loads((folder / "reports" / "report.json").read_text())["results"]
    (finding,) = (failure for result in results for failure in result["failures"])
    call("/bin/sh", "-c", finding["reproduce"], cwd=folder, status=1, env=plain_shell())


def plain_shell(**more):
    """A new environment keeps its bytecode, or each command would compile it all again."""
    ours = ("VIRTUAL_ENV", "CONFORMANCE_PYTHON", "CONFORMANCE_COMMAND", "PYTHONDONTWRITEBYTECODE")
    kept = {name: value for name, value in os.environ.items() if name not in ours}
    folders = (each for each in os.get_exec_path() if not Path(each, "conformance").exists())
    return kept | {"PATH": os.pathsep.join(folders), **more}


def test_our_session_runs_in_the_callers_directory_and_environment(tmp_path):
    theirs = tmp_path / "theirs"
    venv.create(theirs, symlinks=True)
    (next(theirs.glob("lib/python*/site-packages")) / "acme.py").write_text(SDK)
    nox = [sys.executable, "-m", "nox", "-f", ROOT / "noxfile.py", "-s", "conformance", "--"]
    shell = plain_shell(VIRTUAL_ENV=str(theirs))
    call(*nox, "verid", "--target", "python:acme:parse", *QUICK, cwd=tmp_path, status=1, env=shell)
    reproduces(tmp_path)
    call(*nox, "no-such-contract", cwd=tmp_path, status=2, env=shell)


def test_the_session_in_the_readme_works_in_a_users_project(source, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    (session,) = (block for block in blocks if "nox.session" in block)
    (tmp_path / "noxfile.py").write_text(session.replace("../conformance", str(source)))
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "my_sdk"\nversion = "1"\n')
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "my_sdk.py").write_text(SDK)
    nox = [sys.executable, "-m", "nox", "-s", "conformance", "--"]
    shell = plain_shell(NOX_DEFAULT_VENV_BACKEND="uv|virtualenv")
    call(*nox, *QUICK, cwd=tmp_path, status=1, env=shell)
    reproduces(tmp_path)
