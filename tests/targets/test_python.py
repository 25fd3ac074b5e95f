import ast
import shutil
import sys
from pathlib import Path

import pytest

from conformance.errors import NoVerdictError
from conformance.targets import python
from conformance.targets.base import Crash, Identity, Reply
from conformance.targets.interpreter import active_interpreter
from conformance.targets.protocol import UNWRITTEN
from tests.targets.support import SHORT, opened, outcomes, run, verdicts

SDK = """
import os, signal, sys

class ValidationError(Exception): pass
class TooLong(ValidationError): pass
class Rejected(Exception): pass
class Denied(Exception): pass
print("loading")

def evaluate(text):
    print("checking"); os.write(1, b"checking\\n"); sys.stdin.read()
    exec(text)

async def later(text):
    exec(text)

class Adapter:
    def hello(self, request):
        return dict(name=request["contract"], version=request["schema"]["type"], can=["decide"])
    def check(self, request):
        return eval(request["text"])

adapter = Adapter()
number = 1
"""
MODELS = """
from pydantic import BaseModel, Field, TypeAdapter, field_serializer

class Order(BaseModel):
    from_: int = Field(alias="from")
    note: str | None = None

    @field_serializer("from_")
    def nonzero(self, value):
        return value if value else int("zero")

order = TypeAdapter(Order)
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CONFORMANCE_PYTHON", sys.executable)
    save({"sdk.py": SDK})


def save(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize("spec", ["python:sdk:evaluate", "python:sdk.py:later"])
def test_a_function_refuses_by_some_exceptions_and_crashes_by_the_rest(spec):
    texts = ["pass", "int('x')", "raise TooLong('long')", "{}['key']", "sys.exit(0)", "pass"]
    found = run(spec, texts)
    assert verdicts(found) == [True, False, False, Crash, Crash, True]
    assert found[2].reason == "long"
    assert [found[3].summary, found[4].summary] == ["KeyError", "SystemExit"]
    assert "sdk.py" in found[3].detail
    assert "python_child" not in found[3].detail


def test_more_exceptions_may_refuse():
    texts = ["raise Rejected", "raise Denied", "[][0]", "1 / 0"]
    found = run("python:sdk:evaluate", texts, refuses=("Rejected,sdk.Denied", "LookupError"))
    assert verdicts(found) == [False, False, False, Crash]


def test_a_segfault_is_pinned_with_its_line():
    fault = "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); "
    found = run("python:sdk:evaluate", ["pass", fault + "signal.raise_signal(11)", "pass"])
    assert verdicts(found) == [True, Crash, True]
    assert found[1].summary == "was killed by SIGSEGV"
    assert "in evaluate" in found[1].detail


def test_a_loop_is_pinned_with_its_line():
    loop, after = run("python:sdk:evaluate", ["while True: pass", "pass"], timeout=SHORT)
    assert loop.hung
    assert "in evaluate" in loop.detail
    assert after.accepted


@pytest.mark.parametrize("name", ["Order", "order"])
def test_a_pydantic_model_emits_by_alias_what_was_set(name):
    save({"models.py": MODELS})
    with opened(f"python:models:{name}") as session:
        found = outcomes(session, ['{"from": 1}', "{}", "{", '{"from": 0}'])
    assert session.identity.can == {"emit"}
    assert found[0] == Reply(True, emitted='{"from":1}')
    assert verdicts(found) == [True, False, False, Crash]  # a failure to emit is no refusal


@pytest.mark.parametrize("name", ["adapter", "Adapter"])
def test_an_object_gets_the_dicts_of_the_protocol(name):
    texts = ["dict(id=request['id'], accepted=True, **request['context'])", "int('x')", "None"]
    with opened(f"python:sdk:{name}") as session:
        found = outcomes(session, texts, {"decision": "deny"})
    assert session.identity == Identity("verid", "object", frozenset({"decide"}))
    assert found[0] == Reply(True, fields={"decision": "deny"})
    assert verdicts(found[1:]) == [Crash, Crash]
    assert "must return a dict" in found[2].detail


def test_the_users_modules_are_found_and_none_of_ours_is():
    save(
        {
            "base.py": "parse = int",
            "tools dir/json.py": "from options import parse",
            "tools dir/options.py": "from base import parse",
            "src/package/__init__.py": "",
            "src/package/core.py": "parse = int",
            "src/package/api.py": "from .core import parse",
        }
    )
    for source in ("base", "tools dir/json.py", "src/package/api.py"):
        assert verdicts(run(f"python:{source}:parse", ["1", "x"])) == [True, False]


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("pipeline:parse", {}, "(?s)No module named 'pipeline'.*interpreter is .*--python"),
        ("missing.py:parse", {}, "no file .*missing.py"),
        ("sdk:evalute", {}, "did you mean evaluate"),
        ("sdk:number", {}, "must be a function"),
        ("broken:parse", {}, "(?s)broken.py.*ZeroDivisionError"),
        ("sdk:evaluate", {"refuses": ("sdk.Nope",)}, "--refuses sdk.Nope"),
        ("sdk:evaluate", {"python": "./no-python"}, "cannot run './no-python'"),
    ],
)
def test_what_cannot_be_loaded_gets_one_message(spec, options, message):
    save({"broken.py": "1 / 0"})
    with pytest.raises(NoVerdictError, match=message) as raised:
        opened(f"python:{spec}", **options)
    assert "Traceback" not in str(raised.value)


def test_a_reference_runs_in_our_environment_whatever_the_user_has(monkeypatch):
    save({"conformance.py": "1 / 0"})
    monkeypatch.setenv("CONFORMANCE_PYTHON", "./no-python")
    assert verdicts(run("python:conformance.builtin.verid.reference:adapter", ["{}"])) == [False]


def test_the_child_needs_only_the_standard_library_of_an_old_python():
    source = (Path(python.__file__).parent / "python_child" / "__main__.py").read_text()
    nodes = list(ast.walk(ast.parse(source, feature_version=(3, 8))))
    imported = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    imported += [node.names[0].name for node in nodes if isinstance(node, ast.Import)]
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names


@pytest.mark.parametrize(
    ("variables", "path", "expected"),
    [
        ({"CONFORMANCE_PYTHON": "conda/bin/python", "VIRTUAL_ENV": "theirs"}, "system", "conda"),
        ({"VIRTUAL_ENV": "theirs", "CONDA_PREFIX": "conda"}, "system", "theirs"),
        ({"VIRTUAL_ENV": "deleted", "CONDA_PREFIX": "conda"}, "system", "conda"),
        ({}, "theirs system", "theirs"),
        ({}, "pipx system", "system"),
        ({}, "system", "ours"),  # called by path, from an environment that is not activated
        ({}, "pipx", "ours"),
    ],
)
def test_the_default_interpreter_is_the_active_one(variables, path, expected, monkeypatch):
    programs = [f"{name}/bin/python" for name in ("ours", "theirs", "conda", "system")]
    programs.append("ours/bin/conformance")
    save(dict.fromkeys([*programs, "ours/pyvenv.cfg", "theirs/pyvenv.cfg", "pipx/bin/other"], ""))
    for program in programs:
        Path(program).chmod(0o755)
    Path("pipx/bin/conformance").symlink_to("../../ours/bin/conformance")
    for name in ("CONFORMANCE_PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.setenv(name, variables.get(name, ""))
    monkeypatch.setenv("PATH", ":".join(f"{name}/bin" for name in path.split()))
    monkeypatch.setattr(sys, "executable", "ours/bin/python")
    monkeypatch.setattr(sys, "prefix", "ours")
    assert active_interpreter() == f"{expected}/bin/python"


HOOKED = """
import msgspec, pydantic, typing

class Money:
    def __init__(self, text): self.text = text

decoder = msgspec.json.Decoder(list[Money], dec_hook=lambda kind, text: kind(text))
adapter = pydantic.TypeAdapter(list[typing.Annotated[typing.Any, pydantic.AfterValidator(Money)]])
"""


@pytest.mark.parametrize("name", ["decoder", "adapter"])
def test_a_value_that_our_writer_does_not_know_is_no_crash(name):
    save({"hooked.py": HOOKED})
    unknown, plain = run(f"python:hooked:{name}", ['["1.50"]', "[]"])
    assert unknown.accepted and unknown.emitted is None and "Money" in unknown.fields[UNWRITTEN]
    assert plain == Reply(True, emitted="[]")


def test_the_child_starts_on_the_oldest_python_that_it_names():
    oldest = next(Path.home().glob(".pyenv/versions/3.8.*/bin/python"), shutil.which("python3.8"))
    if not oldest:
        pytest.skip("Python 3.8 is absent")
    assert verdicts(run("python:json:loads", ["1", "{"], python=str(oldest))) == [True, False]
