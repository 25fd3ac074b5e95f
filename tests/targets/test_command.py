import json
import re
from decimal import Decimal

import pytest

from conformance.errors import InputError, NoVerdictError
from conformance.targets import make_target
from conformance.targets.base import Identity, Reply
from conformance.targets.options import TargetOptions
from tests.targets.support import HELLO, fake, opened, run


def identity(**reply):
    with opened(fake("none", json.dumps(reply))) as session:
        return session.identity


def test_the_reply_to_hello_is_read():
    found = identity(name="a b", version=2, can=["rules", "emit"], profile="rfc8785", other=1)
    assert found == Identity("a b", "2", frozenset({"emit", "rules"}), "rfc8785")
    assert identity(name="a", version=None, can=None, profile=None) == Identity("a")


def test_an_unknown_ability_or_profile_gets_a_warning():
    found = identity(name="a", can=["emit", "Canonicl", "fly"], profile="rfc-8785")
    assert (found.can, found.profile) == ({"emit"}, "own")
    misspelt, unknown, profile = found.warnings
    assert "did you mean canonical?" in misspelt
    assert '"fly"' in unknown
    assert "did you mean rfc8785?" in profile


@pytest.mark.parametrize("can", ["emit", {"emit": True}, [1]])
def test_abilities_must_be_a_list_of_names(can):
    with pytest.raises(NoVerdictError, match="list of names"):
        identity(name="a", can=can)


def test_an_unsupported_contract_gives_no_session():
    assert make_target(fake("none", '{"unsupported": true}'), TargetOptions()).open(HELLO) is None


def test_a_reply_keeps_its_other_members_exactly():
    lines = [
        '{"id": ID, "accepted": true, "emitted": "1", "canonical": "2", "n": 0.10}\r',
        '{"id": ID.0, "accepted": false, "reason": ["a"], "emitted": null, "applied": null}',
    ]
    assert run(fake("none"), [f"say {line}" for line in lines]) == [
        Reply(True, "", "1", "2", {"n": Decimal("0.10")}),
        Reply(False, '["a"]', fields={"applied": None}),
    ]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("pyton:sdk:parse", "did you mean 'python:sdk:parse'"),
        ("CMD:./sdk", "did you mean 'cmd:./sdk'"),
        ("exec:node a.js", "did you mean 'cmd:node a.js'"),
        ("node adapter.js", "did you mean 'cmd:node adapter.js'"),
        ("sdk.py:parse", "did you mean 'python:sdk.py:parse'"),
        ("cmd: ", "has no command"),
        ("cmd:node 'a", "no closing quotation"),
        ("python:sdk", "python:MODULE:ATTR"),
        ("python:sdk:", "python:MODULE:ATTR"),
    ],
)
def test_a_misspelt_target_is_bad_input(spec, message):
    with pytest.raises(InputError, match=re.escape(message)):
        make_target(spec, TargetOptions())


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("./missing", "on PATH"),
        ("./plain.js", "Put its interpreter before it"),
        ("plain.js", "write ./plain.js"),
        ("DEBUG=1 node plain.js", "env NAME=VALUE"),
    ],
)
def test_a_program_that_cannot_be_run_is_named(command, advice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plain.js").touch()
    with pytest.raises(NoVerdictError, match=f"cannot run '{command.split()[0]}'.*{advice}"):
        opened(f"cmd:{command}")
