"""Waivers that name the code of a cause, and those that an earlier release wrote by message."""

import json

import pytest

from conformance import api
from conformance.engine.waivers.file import read_waivers
from conformance.errors import InputError

SCHEMA = {"type": "integer", "maximum": 5}


def taking(test):
    def validate(text):
        value = json.loads(text, parse_constant=int)
        if isinstance(value, bool) or not isinstance(value, int | float | str) or not test(value):
            raise ValueError

    return validate


def is_whole(value):
    return not isinstance(value, str) and value % 1 == 0


CORRECT = taking(lambda value: is_whole(value) and value <= 5)
UNBOUNDED = taking(is_whole)
ALSO_COERCING = taking(lambda value: is_whole(value) or value == "0")


def run(tmp_path, target, waiver=None, **flags):
    file = tmp_path / "waivers.toml"
    if waiver:
        file.write_text(f'[[waiver]]\nreason = "known"\n{waiver}\n')
    refuses = "RecursionError"
    return api.run(SCHEMA, target=target, examples=0, waivers=file, refuses=refuses, **flags)


def by_code(code, contract="schema"):
    return f'contract = "{contract}"\ncode = "{code}"'


@pytest.mark.parametrize("waiver", [by_code("range-not-enforced"), by_code("range-*", "*")])
def test_a_code_waives_its_cause_and_no_other(tmp_path, waiver):
    assert run(tmp_path, UNBOUNDED, waiver).exit_status == 0
    report = run(tmp_path, ALSO_COERCING, waiver)
    assert report.exit_status == 1
    assert [(each.code, each.waived) for each in report.causes] == [
        ("coercion-accepted", False),
        ("range-not-enforced", True),
    ]


def test_a_code_holds_when_the_run_is_narrowed(tmp_path):
    waiver = by_code("range-not-enforced")
    assert run(tmp_path, UNBOUNDED, waiver, only="*:far-past-*").causes[0].waived


def test_a_code_that_no_longer_shows_fails_the_run_if_it_could_have_shown(tmp_path):
    assert run(tmp_path, CORRECT, by_code("range-not-enforced")).stale_waivers
    assert not run(tmp_path, CORRECT, by_code("range-not-enforced"), only="*:plain").stale_waivers
    assert not run(tmp_path, CORRECT, by_code("range-not-enforced", "*")).stale_waivers
    assert not run(tmp_path, CORRECT, by_code("member-lost")).stale_waivers  # it does not emit


def test_waive_writes_the_code(tmp_path):
    assert run(tmp_path, ALSO_COERCING, waive="known").exit_status == 0
    written = {each.code for each in read_waivers(tmp_path / "waivers.toml")}
    assert written == {"coercion-accepted", "range-not-enforced"}
    assert run(tmp_path, ALSO_COERCING).exit_status == 0


def test_a_misspelt_code_is_an_error(tmp_path):
    with pytest.raises(InputError, match="did you mean range-not-enforced"):
        run(tmp_path, CORRECT, by_code("range-not-enforce"))


@pytest.mark.parametrize(
    ("message", "code", "symptom"),
    [
        ("the server hangs", "hang", None),
        ("the target crashes: HTTP 500 Oops", "crash", "crash:HTTP 500 Oops"),
        ("the 200 response breaks its schema's `type`", "response-breaks-schema", "*type*"),
        (
            "HTTP 202 Accepted is not among the documented responses",
            "response-status-undocumented",
            "*202*",
        ),
        ("a reply breaks the rule one_of", "response-breaks-rule", "*one_of*"),
    ],
)
def test_an_old_message_is_read_as_its_code(tmp_path, message, code, symptom):
    file = tmp_path / "waivers.toml"
    file.write_text(f'[[waiver]]\ncontract = "a"\nreason = "known"\nmessage = "{message}"\n')
    (waiver,) = read_waivers(file)
    assert (waiver.message, waiver.code, waiver.symptom) == (None, code, symptom)
