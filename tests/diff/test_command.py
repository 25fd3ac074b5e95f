import json
from functools import partial
from xml.etree import ElementTree

import pytest

from conformance import ConformanceError, api
from tests.cli.kit import call
from tests.diff.kit import git, save
from tests.support import ROOT

V1_0 = ROOT / "schemas" / "verid" / "v1.0.derived.json"
HOSTILE = "\x1b[2J\n::error::<img src=x>|`@octocat"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)


def diff(*arguments):
    done = call("diff", *arguments, "--json")
    return done.status, json.loads(done.out)


def test_verid_only_added_and_cannot_go_back():
    status, onwards = diff(V1_0, "verid")
    (addition,) = onwards["changes"]
    assert (status, onwards["verdict"], addition["witness"]) == (0, "compatible", None)
    assert "old readers refuse" in addition["message"]
    status, back = diff("verid", V1_0)
    (predicate,) = json.loads(back["changes"][0]["witness"])["predicates"]
    assert (status, back["verdict"], predicate["type"]) == (1, "breaking", "model_provenance")


@pytest.mark.parametrize("direction", ["forward", "both"])
def test_the_direction_chooses_what_fails(direction):
    assert diff(V1_0, "verid", "--direction", direction)[0] == 1


def test_unknown_has_its_own_status():
    assert diff(V1_0, "verid", "--budget", 0)[0] == 3
    assert diff(V1_0, "verid", "--budget", 0, "--waive", "Too slow.")[0] == 3


def test_folders_at_a_git_revision(tmp_path, monkeypatch):
    save(tmp_path / "schemas" / "order.json", {"items": {"$ref": "../common/id.json"}})
    save(tmp_path / "schemas" / "gone.json", {"const": 1})
    save(tmp_path / "common" / "id.json", {"type": "string", "maxLength": 3})
    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    assert diff("HEAD:schemas", "schemas")[0] == 0
    save(tmp_path / "common" / "id.json", {"type": "string", "maxLength": 2})
    (tmp_path / "schemas" / "gone.json").unlink()
    status, result = diff("HEAD:schemas", "schemas")
    witnesses = {change["schema"]: change["witness"] for change in result["changes"]}
    assert (status, witnesses) == (1, {"gone.json": "1", "order.json": '["aaa"]'})
    for old, cause in (
        ("HEAD:none.json", "has no none.json"),
        ("nope:x", "no git revision"),
        ("HEAD:../x.json", "outside the git repository"),
    ):
        done = call("diff", old, "schemas/order.json")
        assert (done.status, cause in done.err) == (2, True)
    monkeypatch.chdir("schemas")
    assert diff("HEAD:order.json", "order.json")[0] == 1


def test_a_file_that_several_of_a_folder_use_changes_once(tmp_path):
    for folder, longest in (("old", 3), ("new", 2)):
        save(tmp_path / folder / "common" / "id.json", {"maxLength": longest})
        save(tmp_path / folder / "a.json", {"items": {"$ref": "common/id.json"}})
        save(tmp_path / folder / "more" / "b.json", {"items": {"$ref": "../common/id.json"}})
    (change,) = diff("old", "new")[1]["changes"]
    assert sorted(change["reaches"]) == ["a.json", "common/id.json", "more/b.json"]
    assert change["id"] == "length-changed:common/id.json#/maxLength:2"


def test_the_same_text_beside_other_neighbours_is_compared(tmp_path):
    for folder, longest in (("old", 3), ("new", 2)):
        save(tmp_path / folder / "id.json", {"maxLength": longest})
        save(tmp_path / folder / "a.json", {"$ref": "id.json"})
    assert diff("old/a.json", "new/a.json")[0] == 1
    assert diff("old/a.json", "old/a.json")[1]["changes"] == []


def test_a_break_of_open_objects_alone_names_the_flag(tmp_path):
    save(tmp_path / "old.json", {"properties": {"a": {}}})
    save(tmp_path / "new.json", {"properties": {"a": {}, "b": {"type": "string"}}})
    status, result = diff("old.json", "new.json")
    assert (status, result["format"], result["only_if_open"]) == (1, 1, True)
    assert "--members declared" in result["changes"][0]["message"]
    assert "--members declared" in call("diff", "old.json", "new.json").out.splitlines()[-1]
    status, result = diff("old.json", "new.json", "--members", "declared")
    assert (status, result["bump"], result["changes"][0]["code"]) == (0, "minor", "member-added")


def test_a_waiver_covers_its_own_change_and_no_other(tmp_path):
    def release(*states, longest=9):
        save(
            tmp_path / "order.json",
            {"properties": {"state": {"enum": [*states]}}, "maxLength": longest},
        )

    save(
        tmp_path / "old.json", {"properties": {"state": {"enum": ["a", "b", "c"]}}, "maxLength": 9}
    )
    release("a", "b")
    assert call("diff", "old.json", "order.json", "--waive", "Nobody sends it.").status == 0
    status, result = diff("old.json", "order.json")
    assert (status, result["bump"], result["changes"][0]["waiver"]) == (
        0,
        "major",
        "Nobody sends it.",
    )
    assert diff("old.json", "order.json", "--no-waivers")[0] == 1
    assert api.diff("old.json", "order.json").exit_status == 1
    release("a", "b", longest=8)
    assert diff("old.json", "order.json")[0] == 1
    release("a")
    status, result = diff("old.json", "order.json")
    assert (status, "covers no change" in result["notes"][0]) == (1, True)


def test_an_expired_waiver_waives_nothing(tmp_path):
    text = (
        '[[waiver]]\ncontract = "*"\ncode = "type-removed"\nreason = "Soon."\nexpires = {}-01-01\n'
    )
    for year, status in ((2999, 0), (2001, 1)):
        (tmp_path / "w.toml").write_text(text.format(year))
        assert api.diff({}, {"type": "string"}, waivers="w.toml").exit_status == status


def test_a_run_neither_uses_nor_removes_the_waiver_of_a_change(tmp_path):
    save(tmp_path / "old.json", {})
    save(tmp_path / "flag.json", {"type": "boolean"})
    assert call("diff", "old.json", "flag.json", "--waive", "Meant.").status == 0
    file = tmp_path / "conformance-waivers.toml"
    written = file.read_text()

    def correct(text):
        if text.strip(" \t\r\n") not in ("true", "false"):
            raise ValueError

    run = partial(api.run, "flag.json", waivers=file, examples=0)
    assert run(target=correct).stale_waivers == []
    assert run(target=lambda text: None).exit_status == 1
    run(target=correct, waive="None needed.")
    assert file.read_text() == written


def test_each_report_for_ci_shows_the_break(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    (tmp_path / "old.yaml").write_text("type: string\n")
    (tmp_path / "new.yaml").write_text("# A name.\ntype: [string, 'null']\nminLength: 1\n")
    done = call("diff", "old.yaml", "new.yaml", "--report-dir", "out")
    (annotation,) = (line for line in done.out.splitlines() if line.startswith("::"))
    assert annotation.startswith("::error file=new.yaml,line=3,title=")
    markdown = (tmp_path / "out" / "diff.md").read_text()
    assert all(each in markdown for each in ("`length-changed`", "bump: major", "now allowed"))
    assert (tmp_path / "summary.md").read_text().strip() == markdown.strip()
    junit = ElementTree.parse(tmp_path / "out" / "diff.junit.xml").getroot()
    assert (junit.get("tests"), junit.get("failures")) == ("2", "1")
    assert (
        json.loads((tmp_path / "out" / "diff.json").read_text()) == diff("old.yaml", "new.yaml")[1]
    )


def test_text_from_a_schema_stays_text(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    save(tmp_path / "old.json", {"type": "object"})
    save(tmp_path / "new.json", {"type": "object", "properties": {HOSTILE: False}})
    done = call("diff", "old.json", "new.json", "--report-dir", ".")
    assert (done.status, "\x1b" in done.out, done.out.count("::error")) == (1, False, 1)
    ElementTree.parse(tmp_path / "diff.junit.xml")
    (sentence,) = (x for x in (tmp_path / "diff.md").read_text().splitlines() if "is new" in x)
    assert r"\<img" in sentence


@pytest.mark.parametrize(
    ("new", "options", "cause"),
    [
        ({"openapi": "3.1.0", "paths": {}}, {}, "is an API description, but"),
        ({}, {"members": "closed"}, "members is one of open, declared"),
        ({}, {"include": "GET *"}, "--entry chooses definitions"),
        ({"$defs": {"Job": {}}}, {"entry": "Jbo"}, "did you mean 'Job'"),
        ({}, {"max_dept": 3}, "did you mean 'max_depth'"),
        ({"items": {"items": {"items": {}}}}, {"max_depth": 2}, "--max-depth"),
        ({"type": "text"}, {}, "invalid schema"),
        ({"enum": [object()]}, {}, "not JSON"),
        (7, {}, "a path or a dict"),
    ],
)
def test_bad_input_to_the_function_names_its_cause(new, options, cause):
    with pytest.raises(ConformanceError, match=cause):
        api.diff({"$defs": {"Job": {}}}, new, **options)
