"""The step of action.yml that checks. Its inputs are variables, so no shell reads them."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

BAD_INPUT = 2


def given(name: str) -> str:
    return os.environ.get(f"INPUT_{name}", "").strip()


def arguments() -> list[str]:
    suite, contract = given("SUITE"), given("CONTRACT")
    targets = [f"--target={line.strip()}" for line in given("TARGET").split("\n") if line.strip()]
    if bool(suite) == bool(contract):
        raise ValueError("the action takes either `suite` or `contract`")
    if not targets:  # a run would check the reference implementation, and pass
        raise ValueError("the action needs `target`")
    try:
        flags = [*targets, f"--report-dir={given('REPORT_DIR')}", *shlex.split(given("ARGS"))]
    except ValueError as error:
        raise ValueError(f"`args` cannot be split into words: {error}") from None
    return ["replay", f"--suite={suite}", *flags] if suite else ["run", *flags, "--", contract]


def check() -> int:
    try:
        command = [sys.executable, "-P", "-m", "conformance", *arguments()]
    except ValueError as error:
        print(f"::error::{error}")
        return BAD_INPUT
    own_python = shutil.which("python") or shutil.which("python3") or ""
    return subprocess.run(command, env={"CONFORMANCE_PYTHON": own_python, **os.environ}).returncode


if __name__ == "__main__":
    status = check()
    with Path(os.environ["GITHUB_OUTPUT"]).open("a") as outputs:
        outputs.write(f"status={status}\n")
    sys.exit(status)
