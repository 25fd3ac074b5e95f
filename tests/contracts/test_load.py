import json
import re

import pytest

from conformance.case import Role
from conformance.contracts.load import BUILT_IN, load_contract
from conformance.errors import InputError
from conformance.generate.cases import Generator
from conformance.shipped import SCHEMAS
from tests.contracts.kit import ENVELOPE, contract
from tests.support import ROOT, SHARED, needs_shared

ERROR_CODE = "https://velox.dev/schema/types/ErrorCode.schema.json"
BOOKING = {
    "type": "object",
    "required": ["room", "start", "end"],
    "additionalProperties": False,
    "properties": {
        "room": {"$ref": "#/$defs/room id"},
        "start": {"type": "integer", "minimum": 0, "maximum": 1000},
        "end": {"type": "integer", "minimum": 0, "maximum": 1000},
    },
    "$defs": {"room id": {"type": "string", "pattern": "^[a-z0-9_-]{1,16}$"}},
}
HEAD = 'format = 1\nschema = "booking.json"\n'
RULES = """
from conformance.contracts.authoring import broken, rule

CONTEXTS = [{"rooms": ["attic", "hall"]}, {"rooms": ["cellar"]}]

@rule("A booking ends after it starts.")
def ends_later(booking):
    if booking["end"] <= booking["start"]:
        yield broken(("end",), "too early")

@rule("The room exists.")
def known_room(booking, context):
    if booking["room"] not in context["rooms"]:
        yield broken(("room",), "no such room")
"""


@pytest.fixture
def folder(tmp_path):
    def write(manifest=HEAD, rules=None):
        path = tmp_path / "book#ing"
        path.mkdir(exist_ok=True)
        (path / "booking.json").write_text(json.dumps(BOOKING))
        (path / "contract.toml").write_text(manifest + ('rules = "rules.py"' if rules else ""))
        (path / "rules.py").write_text(rules or "")
        return str(path)

    return write


@needs_shared
def test_the_schemas_are_shipped_byte_for_byte():
    originals = sorted((SHARED / "contracts").iterdir())
    assert len(originals) == len(BUILT_IN)
    assert [(SCHEMAS / p.name).read_bytes() for p in originals] == [
        p.read_bytes() for p in originals
    ]


def test_verid_1_0_is_1_1_without_model_provenance():
    (old,) = contract("verid").versions
    derived = json.loads((SCHEMAS / "verid-predicate-envelope.v1.json").read_text())
    del derived["$defs"]["modelProvenancePredicate"]
    derived["$defs"]["predicate"]["oneOf"].remove({"$ref": "#/$defs/modelProvenancePredicate"})
    assert old.schema.document == {**derived, "$comment": old.schema.document["$comment"]}
    assert any("derived" in note for note in contract("verid").notes)


def test_verid_s_roles():
    amount = {"type": "amount", "currency": "USD", "value": "1.0"}
    envelope = {**ENVELOPE, "predicates": [amount, {"type": "data_class", "value": "1.0"}]}

    def places(role):
        return {steps for steps, _ in contract("verid").values_with(role, envelope)}

    assert places(Role.DECIMAL) == {("predicates", 0, "value")}
    assert places(Role.IDENTIFIER) == {
        ("agent_id",),
        ("tool",),
        ("action",),
        ("predicates", 1, "value"),
    }
    assert places(Role.VERSION) == {
        ("schema_version",),
        *(("predicates", n, "type") for n in (0, 1)),
    }


def test_each_entry_point_has_a_name_of_its_own_and_only_its_own_rules():
    entries = load_contract("velox")
    assert [load_contract(each.spec)[0].entry for each in entries] == [e.entry for e in entries]
    assert [bool(each.rulebook) for each in entries] == [False, True, False]
    assert load_contract("velox#/%24defs/Response")[0].rulebook
    assert "no rule applies" in contract("verid#/$defs/decimal").notes[0]


@pytest.mark.parametrize(
    "uri", [ERROR_CODE, "ErrorCode.schema.json", "types/ErrorCode.schema.json"]
)
def test_a_ref_overrides_the_stand_in(tmp_path, uri):
    (tmp_path / "real.json").write_text('{"enum": [1]}')
    response = {"jsonrpc": "2.0", "id": 1, "error": {"code": 2, "message": ""}}
    stand_in = contract("velox#/$defs/Response")
    (real,) = load_contract(stand_in.spec, {uri: tmp_path / "real.json"})
    assert stand_in.oracle.is_valid(response) and "stand-in" in stand_in.notes[0]
    assert not real.oracle.is_valid(response) and "stand-in" not in str(real.notes)


def test_roles_are_inferred_unless_they_are_declared(folder):
    def roles(spec):
        (loaded,) = load_contract(spec)
        return loaded.role_of(loaded.schema.root.properties["room"]), "was inferred" in str(
            loaded.notes
        )

    assert roles(folder()) == (Role.IDENTIFIER, True)
    assert roles(folder() + "/booking.json") == (Role.IDENTIFIER, True)
    assert roles(folder(HEAD + "[roles]")) == (None, False)
    assert roles(folder(HEAD + '[roles]\nversion = ["room id"]')) == (Role.VERSION, False)
    assert roles(folder() + "/contract.toml#") == (Role.IDENTIFIER, True)


def test_checks_alone_get_cases_on_both_sides_of_each_rule(folder):
    (loaded,) = load_contract(folder(rules=RULES))
    cases = [case for case in Generator(loaded).sweep() if case.invariant == "rules"]
    assert {case.rule for case in cases} == {None, "ends-later", "known-room"}
    accepted = [(json.loads(c.text), c.context) for c in cases if c.expect == "accept"]
    assert len(accepted) > 3
    assert all(b["start"] < b["end"] and b["room"] in its["rooms"] for b, its in accepted)


def test_checks_alone_do_not_hide_the_schema_s_own_edges(folder):
    (loaded,) = load_contract(folder(rules=RULES))
    cases = [case for case in Generator(loaded).sweep() if case.place in ("/start", "/end")]
    accepted = [json.loads(case.text) for case in cases if case.expect == "accept"]
    assert any(booking["start"] == 0 for booking in accepted)
    assert any(booking["end"] == 1000 for booking in accepted)
    (past,) = (case for case in cases if '"end":1001' in case.text)
    assert loaded.rulebook.judge(json.loads(past.text), past.context).clean


def test_the_manual_s_module_of_rules_works(folder):
    manual = (ROOT / "docs" / "how-to" / "contracts.md").read_text()
    module = "".join(re.findall("```python\n(.*?)```", manual, re.DOTALL))
    (loaded,) = load_contract(folder(rules=module))
    cases = {case.id: case for case in Generator(loaded).sweep()}
    assert cases["rules:/end:empty"].rule == "ends-later"
    assert cases["rules:/end:shortest"].expect == "accept"


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("format = ", "is not TOML"),
        ('schema = "booking.json"', "format"),
        ("format = 2\nnew = 1", "has format 2"),
        (HEAD + "entrys = []", "did you mean 'entries'"),
        (HEAD + "[roles]\ndecimals = []", "did you mean 'decimal'"),
        (HEAD + '[[versions]]\nnmae = "1"', "did you mean 'name'"),
        (HEAD + "version = 1.0", "quotation marks"),
        (HEAD + '[roles]\ndecimal = ["room-id"]', "did you mean 'room id'"),
        (HEAD + '[roles]\ndecimal = ["#/properties/none"]', "none"),
        (HEAD + '[roles]\ndecimal = ["room id"]\nversion = ["room id"]', "two roles"),
        (HEAD + '[rules]\n"#/x" = "rules.py"', "not in entries"),
        (HEAD + 'rules = "absent.py"', "does not exist"),
        (HEAD + 'rules = "rules.py"', "no function marked"),
        ('format = 1\nschema = "absent.json"', "absent.json"),
    ],
)
def test_a_bad_manifest_gets_a_message_that_names_the_cause(folder, manifest, message):
    with pytest.raises(InputError, match=message):
        load_contract(folder(manifest))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("CONTEXTS =", "CONTEXTS ==", "cannot be imported: NameError"),
        ('@rule("The room exists.")', "@rule", "cites its source"),
        ('booking["end"]', 'booking["finish"]', "ends-later raised KeyError"),
        ('broken(("end",), "too early")', "False", "a check yields broken"),
    ],
)
def test_a_fault_in_a_module_of_rules_is_named(folder, old, new, message):
    with pytest.raises(InputError, match=message):
        (loaded,) = load_contract(folder(rules=RULES.replace(old, new)))
        loaded.rulebook.judge({"room": "a", "start": 1, "end": 1})


def test_an_unknown_contract_gets_a_suggestion(tmp_path):
    with pytest.raises(InputError, match="did you mean 'wazuh'"):
        load_contract("Wazhu")
    with pytest.raises(InputError, match=r"holds no contract\.toml"):
        load_contract(str(tmp_path))


def test_a_contract_loads_without_running_its_code(tmp_path):
    (tmp_path / "booking.json").write_text(json.dumps(BOOKING))
    (tmp_path / "rules.py").write_text("raise SystemExit('it ran')")
    (tmp_path / "contract.toml").write_text(HEAD + 'rules = "rules.py"')
    assert not load_contract(tmp_path, runs_code=False)[0].rulebook
    with pytest.raises(InputError, match="it ran"):
        load_contract(tmp_path)
