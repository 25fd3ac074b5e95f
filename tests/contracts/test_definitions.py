import json

import pytest

from conformance.contracts.load import load_contract, load_contracts
from conformance.errors import InputError

TYPES = {"Tool": {"type": "object"}, "ToolList": {"type": "array"}, "Id": {"type": "string"}}


@pytest.fixture
def saved(tmp_path):
    def save(schema):
        (tmp_path / "types.json").write_text(json.dumps(schema))
        return str(tmp_path / "types.json")

    return save


def entries(contracts):
    return [contract.entry for contract in contracts]


@pytest.mark.parametrize("keyword", ["$defs", "definitions"])
@pytest.mark.parametrize("root", [{}, {"title": "Types"}, {"additionalProperties": True}])
def test_each_definition_is_an_entry_point(saved, keyword, root):
    loaded = load_contract(saved({**root, keyword: TYPES}))
    assert entries(loaded) == [f"#/{keyword}/{name}" for name in TYPES]
    assert [each.oracle.is_valid([]) for each in loaded] == [False, True, False]


@pytest.mark.parametrize(
    "root",
    [
        {"type": "object"},
        {"$ref": "#/$defs/Tool"},
        {"required": ["a"]},
        {"not": {}},
        {"dependencies": {"a": ["b"]}},
        {"$defs": {}},
    ],
)
def test_a_root_that_constrains_is_the_only_entry_point(saved, root):
    assert entries(load_contract(saved({"$defs": TYPES, **root}))) == ["#"]


def test_a_reference_that_leads_nowhere_may_constrain(saved):
    file = saved({"$ref": "missing.json", "$defs": TYPES})
    assert entries(load_contract(file, tolerant=True)) == ["#"]


def test_the_root_can_still_be_named(saved):
    assert entries(load_contract(saved({"$defs": TYPES}) + "#")) == ["#"]


@pytest.mark.parametrize("name", ["a b", "a/b", "50%25", "List[int]", "a#b", "é~"])
def test_an_odd_name_is_chosen_by_name_and_loads_again_by_its_spec(saved, name):
    (chosen,) = load_contract(saved({"$defs": {**TYPES, name: {"const": 7}}}), entries=[name])
    (again,) = load_contract(chosen.spec)
    assert again.entry == chosen.entry
    assert again.schema.root.const == (7,)


def test_globs_choose_among_several_contracts(saved):
    chosen = load_contracts([saved({"$defs": TYPES}), "verid"], entries=["Tool*", "#/$defs/Id"])
    assert len(chosen) == 3


def test_a_definition_that_is_not_chosen_need_not_load(saved):
    file = saved({"$defs": {**TYPES, "Broken": {"$ref": "missing.json"}}})
    assert entries(load_contract(file, entries=["Id"])) == ["#/$defs/Id"]


def test_a_glob_that_matches_nothing_is_refused(saved):
    with pytest.raises(InputError, match=r"'toolist' matches no entry point.*'ToolList'"):
        load_contract(saved({"$defs": TYPES}), entries=["Id", "toolist"])


def test_a_manifest_without_entries_takes_every_definition(saved, tmp_path):
    saved({"$defs": TYPES})
    (tmp_path / "contract.toml").write_text('format = 1\nschema = "types.json"\n')
    assert len(load_contract(str(tmp_path))) == 3
    assert entries(load_contract(str(tmp_path), entries=["Id"])) == ["#/$defs/Id"]


def test_a_definition_beside_a_root_that_constrains_can_be_chosen(saved):
    file = saved({"type": "object", "$defs": TYPES})
    assert entries(load_contract(file, entries=["Id"])) == ["#/$defs/Id"]
