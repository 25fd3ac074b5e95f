import pytest

from conformance import api
from tests.published.licence import write_contract


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def suite(tmp_path_factory):
    """Of the licence, whose contract is then gone. No test may change it."""
    home = tmp_path_factory.mktemp("published")
    contract = write_contract(home)
    api.export(contract, home / "suite", corpus=tmp_path_factory.mktemp("empty"))
    (contract / "rules.py").unlink()
    return home / "suite"
