import shutil
from contextlib import closing
from pathlib import Path

import pytest

from conformance import api
from conformance.errors import InputError, NoVerdictError
from conformance.targets import make_target
from conformance.targets.base import Crash, Hello
from conformance.targets.options import TargetOptions
from tests.targets.support import opened, outcomes, run, verdicts

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")

PARSE = "(text) => { console.log('noise'); if (JSON.parse(text) !== 1) throw 'not one'; }"
FILES = {
    "common.js": f"setInterval(() => {{}}, 1000); Object.assign(exports, {{ parse: {PARSE} }});",
    "whole.cjs": f"module.exports = {PARSE};",
    "compiled.js": f"exports.__esModule = true; exports.default = {PARSE};",
    "modern.mjs": f"""
        await null;
        export class Convert {{
            static check = {PARSE};
            static async read(text) {{ this.check(text); }}
        }}
    """,
    "node_modules/@acme/sdk/package.json": '{"exports": {"./types": {"import": "./types.mjs"}}}',
    "node_modules/@acme/sdk/types.mjs": f"export const parse = {PARSE};",
    "node_modules/old/package.json": '{"exports": {"require": "./main.js"}}',
    "node_modules/old/main.js": f"exports.parse = {PARSE};",
    "broken.js": "require('absent-dependency');",
    "schemas.mjs": """
        const schema = (validate) => Object.assign(() => {}, { "~standard": { validate } });
        export const PairSchema = schema(async (value) => {
            if (value === null) value.a;
            const issues = [{ message: "no a", path: [{ key: "a" }, 0] }];
            return value.a ? { value: { a: value.a } } : { issues };
        });
        export const PidSchema = schema(() => ({ value: process.pid }));
        export const number = 1, VersionSchema = 2;
    """,
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize(
    "spec",
    [
        "common.js:parse",
        "./common:parse",
        "whole.cjs:default",
        "compiled.js:default",
        "./modern.mjs:Convert.read",
        "@acme/sdk/types:parse",
        "old:parse",
    ],
)
def test_a_function_refuses_by_throwing(spec):
    found = run(f"node:{spec}", ["1", "2", "{"])
    assert verdicts(found) == [True, False, False]
    assert found[1].reason == "not one"


def test_a_standard_schema_emits_and_crashes_by_throwing():
    with opened("node:schemas.mjs:PairSchema") as session:
        assert session.identity.can == {"emit"}
        found = outcomes(session, ['{"a":"\\ud800","b":2}', "{}", "{", "null", '{"a":1}'])
    assert verdicts(found) == [True, False, False, Crash, True]
    assert found[0].emitted == '{"a":"\\ud800"}'
    assert found[1].reason == "/a/0: no a"
    assert found[3].summary == "TypeError"
    assert "schemas.mjs" in found[3].detail


def test_one_process_serves_every_entry_point():
    def answer(name):
        session = target.open(Hello("types", f"#/$defs/{name}", {}))
        if session is None:
            return None
        with closing(session):
            return outcomes(session, ["{}"])[0]

    with closing(make_target("node:schemas.mjs:{entry}Schema", TargetOptions())) as target:
        pid = answer("Pid").emitted
        assert not answer("Pair").accepted
        assert answer("Missing") is answer("Version") is None
        assert answer("Pid").emitted == pid


def test_what_every_object_inherits_is_no_export():
    with closing(make_target("node:common.js:{entry}", TargetOptions())) as target:
        assert target.open(Hello("types", "#/$defs/constructor", {})) is None


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("absent:{entry}", "cannot find absent from"),
        ("broken.js:parse", "(?s)Loading broken.js threw.*absent-dependency"),
        ("schemas.mjs:Pair", "has no export Pair; did you mean PairSchema"),
        ("schemas.mjs:number", "must be a function of the text"),
    ],
)
def test_a_wrong_name_is_told(spec, message):
    with pytest.raises(NoVerdictError, match=message):
        opened(f"node:{spec}", Hello("types", "#/$defs/Pair", {}))


def test_an_export_must_be_named():
    with pytest.raises(InputError, match="node:MODULE:EXPORT"):
        make_target("node:sdk.js", TargetOptions())


@pytest.mark.parametrize(
    "made", ["BigInt(value)", "new Set([value])", "new (class {})()", "void 0"]
)
def test_a_value_that_json_stringify_cannot_write_leaves_emit_unchecked(made):
    validate = f"(value) => value === 1 ? {{ value: {made} }} : {{ issues: [{{ message: 'no' }}] }}"
    Path("made.mjs").write_text(
        f"const validate = {validate}; export const One = {{ '~standard': {{ validate }} }};"
    )
    done = api.run({"const": 1}, target="node:./made.mjs:One", examples=0)
    statuses = {str(result.invariant): str(result.status) for result in done.results}
    assert (statuses["validation"], statuses["robustness"]) == ("partial", "pass")
