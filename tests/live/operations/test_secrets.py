"""A report shows the offending place of a response, and nothing else of the server's."""

import json
import subprocess
from pathlib import Path

import pytest

from conformance import api
from conformance.errors import InputError
from conformance.targets.http.variables import Variables
from tests.live.operations.library import closed
from tests.live.operations.table import FEW, FLAG, TEXT, WHOLE, Api, codes, having

PASSWORD = {"type": "string", "format": "password", "minLength": 20}
USER = having(email=TEXT, age=WHOLE, password={"$ref": "#/components/schemas/Password"})
PARTS = {"components": {"schemas": {"Password": PASSWORD}}}
KEPT = "kept-7731"


def written():
    return "".join(each.read_text() for each in Path("out").rglob("*.*"))


def reported(service, **flags):
    run = service.fuzz(report_dir="out", record=True, corpus="out/corpus", **flags)
    return run, written()


@pytest.mark.parametrize(
    ("schema", "body", "shown"),
    [
        (USER, {"email": KEPT, "age": "forty"}, "forty"),
        (USER, {"password": KEPT}, "/password"),
        (USER, {"age": {"of": KEPT}}, "/age"),
        (having("id"), {"email": KEPT}, "id"),
        (closed({}), {"api_key": KEPT}, "api_key"),
        ({"anyOf": [USER, {"type": "null"}]}, {"email": KEPT, "age": "forty"}, "forty"),
        ({"type": "array", "items": WHOLE}, {"email": KEPT}, "object"),
        (USER, (200, f'{{"email": "{KEPT}"'), "not JSON"),
    ],
)
def test_only_the_offending_place_is_shown(schema, body, shown):
    run, text = reported(Api(**PARTS).add("GET /user", lambda _: body, gives=schema))
    assert (run.exit_status, shown in text, KEPT in text) == (1, True, False)


def test_show_responses_shows_all_but_a_password():
    body = {"email": KEPT, "age": "forty", "password": "pw-" * 9}
    _, text = reported(Api(**PARTS).add("GET /", lambda _: body, gives=USER), show_responses=True)
    assert (KEPT in text, "pw-pw" in text) == (True, False)


@pytest.mark.parametrize("is_asked_for", [False, True])
def test_the_body_of_a_refusal_is_shown_only_on_request(is_asked_for):
    def order(request):
        return (400, {"taken_by": KEPT}) if request.sent["gift"] else {}

    service = Api().add("POST /orders", order, closed({"gift": FLAG}, "gift"))
    service.add("GET /shut", lambda _: (403, {"owner": KEPT}))
    run, text = reported(service, only=["*:/gift:*"], show_responses=is_asked_for)
    assert (run.exit_status, KEPT in text) == (1, is_asked_for)


def test_a_server_error_keeps_a_short_excerpt_with_no_password():
    error = {"error": "KeyError", "password": KEPT, "rest": "x" * 400 + KEPT}
    service = (
        Api(**PARTS).add("GET /a", lambda _: {}, gives=USER).add("GET /b", lambda _: (500, error))
    )
    run, text = reported(service)
    assert (codes(run), "KeyError" in text, KEPT in text) == (["crash"], True, False)


def test_a_variable_stays_a_variable_and_its_records_replay(monkeypatch):
    for name, value in {"HOOK": "hook-13579", "PIN": "Pin-24680", "SHOP": "shop 8642"}.items():
        monkeypatch.setenv(name, value)

    def log_in(request):
        is_right = request.ids == ["shop 8642"] and isinstance(request.json, dict)
        return {} if is_right and str(request.json.get("pin")).lower() == "pin-24680" else (422, {})

    pin = {"type": "string", "pattern": "^[A-Z][a-z]+-[0-9]+$"}
    service = Api().add(
        "POST /{shop}/logins", log_in, having("pin", pin=pin, remember=FLAG), status=201
    )
    service.routes = {("POST", "/hook-13579/([^/]+)/logins"): (log_in, None, 201)}
    given = {"base": "/${HOOK}", "set": "/pin=${PIN}", "param": "shop=${SHOP}"}
    run, text = reported(service, only=[*FEW, "*:/remember:as-*", "*:real-*"], **given)
    assert run.exit_status == 1 and "${PIN}" in text
    assert not [each for each in ("13579", "24680", "8642") if each in text]
    line = next(f.curl for c in run.causes for f in c.findings if "remember" in f.text)
    words = subprocess.check_output(f'curl() {{ echo "$@"; }}; {line}', shell=True, text=True)
    assert "/hook-13579/" in words and '"pin":"Pin-24680"' in words
    assert service.fuzz(command=api.replay, corpus="out/corpus", **given).exit_status == 1


def test_a_value_that_the_schema_forbids_is_not_shown_in_the_error(monkeypatch):
    monkeypatch.setenv("PIN", "pin-24680")
    with pytest.raises(InputError) as error:
        Api().add("POST /a", lambda _: {}, having("pin", pin=WHOLE)).fuzz(set="/pin=${PIN}")
    assert "${PIN}" in str(error.value) and "24680" not in str(error.value)


@pytest.mark.parametrize("value", ['a"b/c d', "pässword", "7"])
def test_a_value_is_hidden_in_any_spelling(value, monkeypatch):
    from urllib.parse import quote

    monkeypatch.setenv("V", value)
    spellings = [value, json.dumps(value)[1:-1], quote(value, safe="")]
    assert Variables(["${V}"]).hidden([f"<{each}> 77" for each in spellings]) == ["<${V}> 77"] * 3
