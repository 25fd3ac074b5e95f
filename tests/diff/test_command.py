import json
import subprocess

import pytest

from tests.support import ROOT, conformance

V1_0 = ROOT / "schemas" / "verid" / "v1.0.derived.json"


def diff(*arguments, **options):
    done = conformance("diff", *arguments, "--json", **options)
    return done.returncode, json.loads(done.stdout)


def save(path, schema):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(schema))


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


def test_folders_at_a_git_revision(tmp_path):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *words], cwd=tmp_path, check=True, capture_output=True)

    save(tmp_path / "schemas" / "order.json", {"items": {"$ref": "../common/id.json"}})
    save(tmp_path / "schemas" / "gone.json", {"const": 1})
    save(tmp_path / "common" / "id.json", {"type": "string", "maxLength": 3})
    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    assert diff("HEAD:schemas", "schemas", cwd=tmp_path)[0] == 0
    save(tmp_path / "common" / "id.json", {"type": "string", "maxLength": 2})
    (tmp_path / "schemas" / "gone.json").unlink()
    status, result = diff("HEAD:schemas", "schemas", cwd=tmp_path)
    witnesses = {change["schema"]: change["witness"] for change in result["changes"]}
    assert (status, witnesses) == (1, {"gone.json": "1", "order.json": '["aaa"]'})
    assert diff("HEAD:order.json", "order.json", cwd=tmp_path / "schemas")[0] == 1
    for old, cause in (("HEAD:none.json", "has no none.json"), ("nope:x", "no git revision")):
        done = conformance("diff", old, "schemas/order.json", cwd=tmp_path)
        assert done.returncode == 2
        assert cause in done.stderr


def test_text_from_a_schema_stays_text(tmp_path):
    save(tmp_path / "old.json", {"type": "object"})
    save(tmp_path / "new.json", {"type": "object", "properties": {"\x1b[2J\n::error::": False}})
    done = conformance("diff", "old.json", "new.json", cwd=tmp_path)
    assert done.returncode == 1
    assert "\x1b" not in done.stdout
    assert "\n::error" not in done.stdout
