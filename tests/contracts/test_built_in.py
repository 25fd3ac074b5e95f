"""A built-in contract is known by its manifest, and never by its name."""

import shutil

import pytest

from conformance import ConformanceError, api
from tests.live.velox import kit
from tests.support import ROOT

RELEASED = ROOT / "tests" / "project" / "released" / "built-in"


@pytest.fixture(params=["of today", "as released"])
def copy(request, tmp_path):
    """Velox's folder, under another name."""
    shutil.copy(ROOT / "schemas" / "velox-envelope.schema.json", tmp_path)
    folder = shutil.copytree(ROOT / "schemas" / "velox", tmp_path / "ours")
    if request.param == "as released":
        shutil.copy(RELEASED / "velox" / "contract.toml", folder)
    return folder


def test_a_copy_keeps_its_live_checks(copy):
    with kit.unix("digits-as-number") as server:
        report = api.run(copy, target=server, only="*:id:digits")
    assert [(cause.code, cause.where[0].contract) for cause in report.causes] == [
        ("reply-id-retyped", "ours")
    ]


def test_a_copy_keeps_its_reference(copy):
    assert api.run(copy, entry="Request", only="*:plain").exit_status == 0


def test_a_file_with_a_built_in_name_gets_nothing_of_that_contract(tmp_path):
    for name in ("verid", "velox"):
        (tmp_path / f"{name}.json").write_text('{"type": "integer"}')
    with pytest.raises(ConformanceError, match="has no reference implementation"):
        api.run(tmp_path / "verid.json")
    with kit.unix() as server:
        report = api.run(tmp_path / "velox.json", target=server)
    assert {result.status for result in report.results} == {"not-checked"}
