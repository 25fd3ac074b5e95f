"""The commands and examples of the docs run, and their links lead somewhere."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from conformance.case import Invariant
from tests.project.stage import blocks, furnish, serving
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
FOLLOWED = (TUTORIAL, ROOT / "docs" / "how-to" / "publish.md")  # by tests of their own
# What a page calls a server, and how to start one in its place.
SERVERS = {
    "http://127.0.0.1:8000": "conformance serve --port 0",
    "https://staging.internal": "conformance serve --port 0",
    "unix:/run/velox.sock": "conformance.reference.velox_server unix velox.sock",
    "ws://127.0.0.1:8765": "conformance.reference.velox_server ws",
}


def commands(page):
    return ours_in("".join(blocks(page, "sh")))


def ours_in(script):
    """Set-up has tests of its own, and the servers are started for the page."""
    lines = script.replace("\\\n", "").splitlines()
    ours = (line for line in lines if re.match(r"(\w+=\S+ )?(conformance|schemathesis) ", line))
    return [line for line in ours if not line.startswith("conformance serve")]


def assert_shown(excerpt, output):
    """Each line of the excerpt is in the output, but for its counts, which grow with the sweep."""
    shown, printed = (re.sub(r"\d[\d,]*", "N", text).splitlines() for text in (excerpt, output))
    assert set(shown) <= {*printed, ""}, output


def name_of(page):
    return str(page.relative_to(ROOT))


def shell(line, folder):
    path = os.pathsep.join(
        [str(folder / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
    )
    variables = os.environ | {"PATH": path, "TOKEN": "a-token", "VIRTUAL_ENV": sys.prefix}
    return subprocess.run(
        line, shell=True, cwd=folder, env=variables, capture_output=True, text=True
    )


def test_the_tutorial_goes_from_a_bug_to_its_fix(tmp_path):
    """Its files are saved and its commands are run in order, on all of their cases."""
    fences = r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```'
    statuses = []
    for language, file, content in re.findall(fences, TUTORIAL.read_text(), re.DOTALL | re.M):
        if file:
            (tmp_path / file).write_text(content)
        for line in ours_in(content) if language == "sh" else ():
            done = shell(line, tmp_path)
            assert done.returncode == line.endswith("# exits 1"), line + done.stdout + done.stderr
            statuses.append(done.returncode)
        if language == "text":
            assert_shown(content, done.stdout)
    assert statuses == [1, 1, 0, 0]


def test_the_page_of_commands_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "commands.py"))
    assert script["PAGE"].read_text() == script["render"](), "run python scripts/commands.py"


def test_the_invariants_are_listed_and_counted_once():
    page = ROOT / "docs" / "concepts" / "invariants.md"
    assert re.findall(r"^\| `(\w+)` \|", page.read_text(), re.M) == list(Invariant)
    assert len(Invariant) == 11 and "There are eleven." in page.read_text()
    counts = r"\b(?:four|five|six|seven|eight|nine|ten|eleven) \[?invariants"
    assert [page for page in PAGES if re.search(counts, page.read_text(), re.I)] == []


def test_the_glossary_defines_each_term_once():
    page = (ROOT / "docs" / "concepts" / "glossary.md").read_text()
    terms = re.findall(r"^\| (?!Term )(.*?) \|", page, re.M)
    assert len(terms) == len(set(terms)) > 20


def test_the_index_leads_to_every_page():
    index = ROOT / "docs" / "README.md"
    linked = {index.parent / file for file in re.findall(r"\]\(([^)#]+)", index.read_text())}
    assert set(ROOT.glob("docs/**/*.md")) - linked == {index}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page) and page not in FOLLOWED], ids=name_of
)
def test_the_commands_run(page, tmp_path_factory):
    lines = commands(page)
    if "node" in "".join(lines) and not shutil.which("node"):
        pytest.skip("needs Node")
    folder = tmp_path_factory.mktemp("page")
    furnish(folder, page)
    with ExitStack() as servers:
        for named, command in SERVERS.items():
            if named in "".join(lines):
                address = servers.enter_context(serving(command, folder))
                lines = [line.replace(named, address) for line in lines]
        for line in lines:
            done = shell(line + " -n 1 --phases fuzzing" * ("schemathesis run" in line), folder)
            assert done.returncode == line.endswith("# exits 1"), line + done.stdout + done.stderr
            for shown in blocks(page, "text") if line.endswith("# exits 1") else ():
                assert_shown(shown.partition("\n")[2], done.stdout)


@pytest.mark.parametrize("name", ["reference/api.md", "how-to/hypothesis.md", "how-to/ci.md"])
def test_the_examples_of_tests_pass(name, tmp_path):
    page = ROOT / "docs" / name
    furnish(tmp_path, page)
    (tmp_path / "conformance.toml").write_text('only = ["*:plain"]')
    (tmp_path / "test_example.py").write_text("".join(blocks(page, "python")))
    done = shell("python -m pytest -q -p no:schemathesis test_example.py", tmp_path)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings
            ]
