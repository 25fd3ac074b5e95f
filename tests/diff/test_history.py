"""A schema against every earlier release."""

import json
import re
import shlex
from pathlib import Path

import pytest

from conformance import api
from conformance.document.files import read_data
from tests.cli.kit import call
from tests.diff.kit import git, save
from tests.support import ROOT

HOOKS = read_data(ROOT / ".pre-commit-hooks.yaml")
LONG, SHORT = {"type": "string", "description": "A name. " * 9}, {"maxLength": 1}


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """Its limit went 3, 9, 5 over three releases, after one without the schema."""
    monkeypatch.chdir(tmp_path)
    git("init")
    git("config", "column.ui", "always")
    for tag, longest in (("v0.1", None), ("v1.2", 3), ("v1.10-rc1", 9), ("v1.10", 5)):
        save(tmp_path / ("a.schema.json" if longest else "other.json"), {"maxLength": longest or 0})
        git("add", ".")
        git("commit", "-m", tag)
        git("tag", tag)
    return tmp_path


def test_the_first_broken_release_is_named(repository):
    save(repository / "a.schema.json", {"maxLength": 4})
    done = call("history", "a.schema.json", "--json")
    result = json.loads(done.out)
    assert (done.status, result["first_broken"]) == (1, "v1.10-rc1")
    assert [each["name"] for each in result["releases"]] == ["v1.2", "v1.10-rc1", "v1.10"]
    assert call("history", "a.schema.json", "--since", "v1.10").out.endswith("breaks is v1.10\n")
    assert call("history", "a.schema.json", "--tags", "v1.2*").status == 0
    assert "no earlier versions" in call("history", "velox").err
    for flag, cause in (("--tags", "no git tag matches"), ("--since", "no earlier release")):
        done = call("history", "a.schema.json", flag, "v9")
        assert (done.status, cause in done.err) == (2, True)


def hooks(*files):
    return [call(*shlex.split(each["entry"])[1:], *files).status for each in HOOKS]


def test_the_hooks_stop_a_break_and_let_a_new_file_through(repository):
    save(repository / "a.schema.json", {"maxLength": 6})
    save(repository / "new.schema.json", {})
    assert hooks("a.schema.json", "new.schema.json") == [0, 1]


def test_the_hooks_work_on_a_first_commit_and_before_any_tag(empty):
    git("remote", "add", "origin", "elsewhere")
    save(Path("a.schema.json"), LONG)
    git("add", ".")
    assert hooks("a.schema.json") == [0, 0]
    commit()
    assert hooks("a.schema.json") == [0, 0]
    assert status("a.schema.json") == 3  # its tags may not have been fetched


def test_the_hooks_take_descriptions_and_leave_the_files_of_tools_alone():
    taken = [
        "openapi.json",
        "v1/api.openapi.yaml",
        "swagger-v2.yml",
        "openapi3.yaml",
        "a.schema.json",
    ]
    for hook in HOOKS:
        names = [*taken, "openapitools.json", "package.json", "openapi/tsconfig.json"]
        assert [name for name in names if re.search(hook["files"], name)] == taken


def commit(tag=None):
    git("add", "--all")
    git("commit", "--allow-empty", "-m", "A step")
    if tag:
        git("tag", tag)


def status(path, **options):
    return api.history(path, **options).exit_status


@pytest.fixture
def empty(tmp_path, monkeypatch):
    (tmp_path / "repository").mkdir()
    monkeypatch.chdir(tmp_path / "repository")
    git("init")


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize(("old", "new"), [("a/b.json", "c.json"), ("a", "d/e")])
def test_renames_are_followed(empty, old, new, is_committed):
    save(Path("a/b.json"), LONG)
    commit("v1")
    git("mv", old, "between")
    commit()
    Path(new).parent.mkdir(exist_ok=True)
    git("mv", "between", new)
    if is_committed:
        commit()
        save(Path(new if new.endswith(".json") else f"{new}/b.json"), SHORT)
    assert status(new) == is_committed
    assert [each.name for each in api.history(new).releases] == ["v1"]


@pytest.mark.parametrize(
    ("gone", "content", "expected"),
    [("spec/order.yaml", LONG, 1), ("other.json", LONG, 3), ("tsconfig.json", {"files": []}, 0)],
)
def test_a_file_that_came_as_another_went(empty, gone, content, expected):
    save(Path(gone), content)
    commit("v1")
    Path(gone).unlink()
    save(Path("order.json"), SHORT)
    assert status("order.json") == expected
    commit()
    assert status("order.json") == expected
    assert status("order.json", waive="Unrelated.") == 0


def test_a_copy_is_a_rename_once_its_original_is_gone(empty):
    save(Path("a.json"), LONG)
    commit("v1")
    save(Path("b.json"), LONG)
    commit()
    save(Path("b.json"), SHORT)
    assert status("b.json") == 0
    Path("a.json").unlink()
    assert status("b.json") == 1


def test_links_are_followed_within_the_repository(empty, tmp_path):
    save(Path("real/a.schema"), LONG)
    save(tmp_path / "outside.json", LONG)
    for name, target in (
        ("a.json", "real/a.schema"),
        ("folder", "real"),
        ("out.json", "../outside.json"),
    ):
        Path(name).symlink_to(target)
    commit("v1")
    Path("young.json").symlink_to("a.json")
    save(Path("real/a.schema"), SHORT)
    assert list(map(status, ("a.json", "folder/a.schema", "young.json", "out.json"))) == [
        1,
        1,
        1,
        3,
    ]


def test_a_link_that_led_nowhere_has_no_verdict(empty):
    Path("a.json").symlink_to("build/a.json")
    commit("v1")
    Path("a.json").unlink()
    save(Path("a.json"), SHORT)
    assert status("a.json") == 3


def test_a_submodule_is_followed_if_it_has_the_commit(empty):
    save(Path("spec/a.json"), LONG)
    for words in (("init",), ("add", "."), ("commit", "-m", "First")):
        git("-C", "spec", *words)
    commit("v1")
    save(Path("spec/a.json"), SHORT)
    assert status("spec/a.json") == 1
    Path("spec/.git").rename("../away")
    assert (status("spec/a.json"), call("diff", "v1:spec/a.json", "spec/a.json").status) == (3, 3)


def test_a_file_that_git_ignores_has_no_verdict(empty):
    Path(".gitignore").write_text("build\n")
    commit("v1")
    save(Path("build/a.json"), SHORT)
    assert status("build/a.json") == 3


def test_a_shallow_clone_passes_only_what_it_can_see(repository, monkeypatch):
    git("clone", "--depth", "2", repository.as_uri(), "shallow")
    monkeypatch.chdir("shallow")
    save(Path("a.schema.json"), {"maxLength": 9})
    assert status("a.schema.json") == status("a.schema.json", waive="Never.") == 3
    assert status("a.schema.json", since="v1.10-rc1") == 0
    save(Path("a.schema.json"), {"maxLength": 1})
    assert status("a.schema.json") == 1


def test_comparing_runs_no_code_and_notes_that_rules_differ(empty):
    rules = f"open({str(Path('ran').resolve())!r}, 'w')\n"
    save(Path("deal/schema.json"), LONG)
    Path("deal/contract.toml").write_text(
        'format = 1\nschema = "schema.json"\nrules = "rules.py"\n'
    )
    Path("deal/rules.py").write_text(rules)
    commit("v1")
    Path("deal/rules.py").write_text(rules * 2)
    assert [call(command, "deal").status for command in ("history", "openapi")] == [0, 0]
    assert "`rules` changed, and was not compared" in call("diff", "v1:deal", "deal").out
    assert not Path("ran").exists()


def test_a_definition_that_an_earlier_version_had_is_missed(tmp_path):
    save(tmp_path / "1.json", {"$defs": {"A": LONG, "B": LONG}})
    save(tmp_path / "now.json", {"$defs": {"A": LONG}})
    versions = '[[versions]]\nname = "1.0"\nschema = "1.json"\n'
    (tmp_path / "contract.toml").write_text(f'format = 1\nschema = "now.json"\n{versions}')
    assert status(tmp_path) == 1


@pytest.mark.parametrize(("identifier", "broken"), [("urn:v1", "1.0"), ("urn:v2", None)])
def test_a_manifest_gives_the_releases(tmp_path, identifier, broken):
    save(tmp_path / "1.json", {"$id": "urn:v1", "maxLength": 9})
    save(tmp_path / "2.json", {"$id": identifier, "maxLength": 3})
    save(tmp_path / "now.json", {"$id": identifier, "maxLength": 4})
    versions = "".join(f'[[versions]]\nname = "{n}.0"\nschema = "{n}.json"\n' for n in (1, 2))
    (tmp_path / "contract.toml").write_text(
        f'format = 1\nschema = "now.json"\nversion = "2.1"\n{versions}'
    )
    result = api.history(tmp_path)
    assert [each.diff.verdict for each in result.releases] == ["breaking", "compatible"]
    assert (result.first_broken and result.first_broken.name) == broken
