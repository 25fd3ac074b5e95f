from html.parser import HTMLParser

from conformance.reports import html
from conformance.reports.tree import tree_of
from tests.reports.samples import COVERAGE, HOSTILE, compared_run, run_saying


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
