"""A schema against every earlier release."""

import json
import shlex

import pytest

from conformance import api
from conformance.document.files import read_data
from tests.cli.kit import call
from tests.diff.kit import git, save
from tests.support import ROOT


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """Its limit went 3, 9, 5 over three releases, after one without the schema."""
    monkeypatch.chdir(tmp_path)
    git("init")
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


def test_the_hooks_stop_a_break_and_let_a_new_file_through(repository):
    save(repository / "a.schema.json", {"maxLength": 6})
    save(repository / "new.schema.json", {})
    hooks = read_data(ROOT / ".pre-commit-hooks.yaml")
    commands = {each["id"]: shlex.split(each["entry"])[1:] for each in hooks}
    statuses = {
        n: call(*words, "a.schema.json", "new.schema.json").status for n, words in commands.items()
    }
    assert statuses == {"conformance-diff": 0, "conformance-history": 1}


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
