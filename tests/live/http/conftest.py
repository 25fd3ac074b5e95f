import json

import pytest

from conformance.targets.http import blame
from tests.live.http.kit import ORDER


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, request):
    """A user's folder, with order.json in it."""
    (tmp_path / "order.json").write_text(json.dumps(ORDER))
    monkeypatch.chdir(tmp_path)
    if "anywhere" not in request.node.name:  # compiling the page costs more than most of these runs
        monkeypatch.setattr("conformance.reports.html.render", lambda run: "")
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    for name in ("http_proxy", "https_proxy", "all_proxy"):  # for curl and schemathesis themselves
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return tmp_path


@pytest.fixture(autouse=True)
def short_outages(monkeypatch):
    monkeypatch.setattr(blame, "_RECOVERY", (0,) * len(blame._RECOVERY))
