"""A mistake in one type is one cause, in whatever types and unions that one is used."""

import json

import pytest

from conformance import api
from conformance.schema.load import schema_from
from conformance.schema.oracle import Oracle


def record(*required, **members):
    return {"type": "object", "properties": members, "required": list(required)}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


FLAG = {"type": "boolean"}
TYPES = {
    "Ping": record("kind", kind={"const": "ping"}),
    "Stop": record("kind", "now", kind={"const": "stop"}, now=FLAG),
    "Quit": record("kind", kind={"const": "quit"}),
    "Message": {"anyOf": [ref("Ping"), ref("Stop"), ref("Quit")]},
}


class Sdk:
    """It validates by its own idea of the types, and writes back `written(document)`."""

    def __init__(self, types, written=lambda document: document):
        self.types, self.written = types, written

    def hello(self, request):
        self.oracle = Oracle(schema_from({"$defs": self.types}).at(request["entry"]))
        return {"can": ["emit"]}

    def check(self, request):
        label = self.oracle.label(request["text"])
        if label.latitude or not label.valid:
            return {"accepted": False}
        kept = self.written(label.value)
        emitted = request["text"] if kept == label.value else json.dumps(kept, default=float)
        return {"accepted": True, "emitted": emitted}


def codes(schema, sdk, tmp_path, examples=0):
    (tmp_path / "types.json").write_text(json.dumps({"$defs": schema}))
    flags = {"examples": examples, "seed": 1, "tolerate": "unknown-members"}
    return [each.code for each in api.run(str(tmp_path / "types.json"), target=sdk, **flags).causes]


@pytest.mark.parametrize(
    ("mistake", "code"),
    [
        ({"Ping": record(kind={"const": "ping"})}, "required-member-defaulted"),
        ({"Ping": TYPES["Ping"] | {"additionalProperties": False}}, "unknown-member-refused"),
        ({"Message": ref("Ping")}, "branch-refused"),
        (
            {"Stop": record("kind", kind={"const": "stop"}, now={"type": ["boolean", "null"]})},
            "required-not-enforced",
        ),
    ],
)
def test_one_mistake_is_one_cause(mistake, code, tmp_path):
    assert codes(TYPES, Sdk(TYPES | mistake), tmp_path) == [code]


def test_a_known_cause_hides_no_other(tmp_path):
    mistakes = {
        "Ping": record(kind={"const": "ping"}),
        "Message": {"anyOf": [ref("Ping"), ref("Stop")]},
    }
    assert len(codes(TYPES, Sdk(TYPES | mistakes), tmp_path)) == 2


def test_a_member_that_is_lost_beside_a_tolerated_fault_is_the_same_cause(tmp_path):
    types = {"Pair": record("a", a=FLAG, b=FLAG) | {"additionalProperties": False}}
    sdk = Sdk({"Pair": record("a", a=FLAG, b=FLAG)}, lambda d: {n: d[n] for n in d if n == "b"})
    assert codes(types, sdk, tmp_path) == ["member-lost"]


def test_a_union_whose_first_match_wins_is_one_cause(tmp_path):
    types = {"Result": {"anyOf": [record(a=FLAG), record("b", a=FLAG, b=FLAG, c=FLAG)]}}
    sdk = Sdk(types, lambda document: {name: document[name] for name in document if name == "a"})
    assert codes(types, sdk, tmp_path) == ["lesser-branch-chosen"]


def test_the_tags_that_one_union_lacks_are_one_cause(tmp_path):
    branches = [record("kind", kind={"const": tag}) for tag in ("a", "b", "c", "d")]
    sdk = Sdk({"Message": {"anyOf": branches[:2]}})
    assert len(codes({"Message": {"anyOf": branches}}, sdk, tmp_path)) == 1


def test_a_check_of_strings_that_is_skipped_is_one_cause_whatever_the_probe(tmp_path):
    def types(**keywords):
        day = {"type": "string", **keywords}
        return {"Day": record(on={"oneOf": [day, {"type": "null"}]})}

    schema = types(pattern="^[0-9]{4}-[0-9]{2}-[0-9]{2}$")
    assert codes(schema, Sdk(types()), tmp_path) == ["any-string-accepted"]


def test_a_default_for_a_required_member_is_one_cause_in_a_union_too(tmp_path):
    types = {"Empty": record(), "Call": record("ok", ok=FLAG)}
    types["Result"] = {"anyOf": [ref("Empty"), ref("Call")]}

    class Defaulting(Sdk):
        def hello(self, request):
            fills = not request["entry"].endswith("Empty")
            self.written = lambda document: ({"ok": True} if fills else {}) | document
            return super().hello(request)

    sdk = Defaulting(types | {"Call": record(ok=FLAG)})
    assert codes(types, sdk, tmp_path) == ["required-not-enforced"]


def test_a_spelling_that_one_branch_refuses_is_one_cause_where_another_takes_it(tmp_path):
    types = {"Ask": record("id", id={"type": "integer"}), "Tell": record()}
    types["Message"] = {"anyOf": [ref("Ask"), ref("Tell")]}

    class Strict(Sdk):
        def hello(self, request):
            self.entry = request["entry"].rpartition("/")[2]
            return super().hello(request)

        def check(self, request):
            reply = super().check(request)
            document = json.loads(request["text"]) if reply["accepted"] else {}
            if type(document.get("id")) is not float or self.entry == "Tell":
                return reply
            del document["id"]
            return {"accepted": self.entry == "Message", "emitted": json.dumps(document)}

    assert codes(types, Strict(types), tmp_path) == ["whole-number-spelling-refused"]


def test_a_fallback_for_invalid_values_is_one_cause(tmp_path):
    words = {"type": "array", "items": {"type": "string"}}
    types = {"A": record(on=FLAG, tags=words), "B": record(n={"type": "integer", "minimum": 0})}
    types["C"] = record(a=ref("A"), b=ref("B"))

    class Forgiving(Sdk):
        def check(self, request):
            label = self.oracle.label(request["text"])
            is_plain = not (label.latitude or "null" in request["text"])
            if isinstance(label.value, dict) and is_plain and not label.valid:
                kept = {n: v for n, v in label.value.items() if self.oracle.is_valid({n: v})}
                return {"accepted": True, "emitted": json.dumps(kept, default=float)}
            return super().check(request)

    assert codes(types, Forgiving(types), tmp_path) == ["invalid-value-discarded"]


def test_a_tag_with_a_default_is_one_cause_where_no_branch_is_nearest(tmp_path):
    types = {"Message": {"anyOf": [TYPES["Ping"], TYPES["Quit"]]}}

    class Defaulting(Sdk):
        def check(self, request):
            document = self.oracle.label(request["text"]).value
            if isinstance(document, dict) and "kind" not in document:
                return {"accepted": True, "emitted": '{"kind": "quit"}'}
            return super().check(request)

    assert codes(types, Defaulting(types), tmp_path) == ["required-member-defaulted"]


def test_the_entries_that_one_type_loses_are_one_cause_under_any_name(tmp_path):
    types = {"Free": {"type": "object"}}
    types["Holder"] = record(free={"anyOf": [ref("Free"), {"type": "null"}]})

    class Emptying(Sdk):
        def hello(self, request):
            def inside(held):
                return {n: {} if n == "free" and v else v for n, v in held.items()}

            self.written = inside if request["entry"].endswith("Holder") else lambda _: {}
            return super().hello(request)

    assert codes(types, Emptying(types), tmp_path, examples=40) == ["entry-lost"]
