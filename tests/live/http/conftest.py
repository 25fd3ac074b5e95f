import json

import pytest

from tests.live.http.kit import ORDER


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A user's folder, with order.json in it."""
    (tmp_path / "order.json").write_text(json.dumps(ORDER))
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    for name in ("http_proxy", "https_proxy", "all_proxy"):  # for curl and schemathesis themselves
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return tmp_path
