import json
import re
import shutil
import subprocess
from html import unescape
from html.parser import HTMLParser

import pytest

from conformance.reports import html
from conformance.reports.tree import tree_of
from tests.reports.samples import COVERAGE, HOSTILE, compared_run, run_saying

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

# Opens each report in a frame, uses it as a reader would, and leaves what it saw in the page.
DRIVER = """<iframe src="report.html"></iframe><iframe src="hostile.html"></iframe><pre></pre>
<script>onload = () => {
  const page = frames[0].document, form = page.getElementById("filters"), seen = {};
  const visible = () => [...page.querySelectorAll(".finding")]
    .filter((f) => f.offsetHeight).map((f) => f.dataset.invariant);
  const enter = (name, value) => {
    form.elements[name].value = value;
    form.dispatchEvent(new Event("input"));
    return visible();
  };
  const background = () => frames[0].getComputedStyle(page.body).backgroundColor;
  seen.marked = page.querySelector("mark").textContent;
  seen.all = visible();
  seen.searched = enter("text", "JSON number");
  seen.both = enter("invariant", "identifiers");
  page.querySelector(".matrix a.fail").click();
  seen.followed = visible();
  seen.themes = [background(), (page.getElementById("theme").click(), background())];
  seen.hostile = [frames[1].document.title, frames[1].document.images.length];
  document.querySelector("pre").textContent = JSON.stringify(seen);
};</script>"""


def elements(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


def test_the_page_needs_no_other_file_and_its_links_lead_somewhere():
    found = elements(html.render(compared_run()))
    ids = {"#" + attributes["id"] for _, attributes in found if "id" in attributes}
    links = {value for _, a in found for name, value in a.items() if name in ("href", "src")}
    assert links and links <= ids


def test_foreign_text_adds_no_element_and_no_attribute():
    def vocabulary(text):
        found = elements(html.render(run_saying(text)))
        scripts = sum(tag == "script" for tag, _ in found)
        return scripts, {(tag, name) for tag, attributes in found for name in ("", *attributes)}

    assert vocabulary(HOSTILE) == vocabulary("plain/`code`")


def test_invisible_characters_are_shown():
    page = html.render(run_saying(HOSTILE))
    assert '<span class="char">U+202E</span>' in page
    assert all(line.isprintable() for line in page.split("\n"))


def test_the_tree_adds_up_the_coverage_below_each_place():
    root = tree_of(COVERAGE, {"/agent_id"})
    child = root.children["agent_id"]
    assert (root.met, root.total, child.met, child.total) == (2, 3, 1, 2)
    assert child.has_finding and root.leads_to_finding and not root.has_finding


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_works_in_a_browser(tmp_path):
    (tmp_path / "report.html").write_text(html.render(compared_run()), "utf-8")
    (tmp_path / "hostile.html").write_text(html.render(run_saying(HOSTILE)), "utf-8")
    (tmp_path / "driver.html").write_text(DRIVER)
    flags = ["--headless", "--no-sandbox", "--allow-file-access-from-files", "--dump-dom"]
    flags += ["--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"]
    command = [CHROMIUM, *flags, (tmp_path / "driver.html").as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    seen = json.loads(unescape(re.search("<pre>(.*?)</pre>", page)[1]))
    assert len(set(seen.pop("themes"))) == 2
    assert seen == {
        "marked": '"agent_id": "a\\n"',
        "all": ["identifiers", "decimals"],
        "searched": ["decimals"],
        "both": [],
        "followed": ["identifiers", "decimals"],
        "hostile": ["FAIL: conformance report", 0],
    }
