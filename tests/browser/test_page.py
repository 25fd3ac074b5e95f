"""report.html, used as a reader would use it. `nox -s browser` runs these."""

import re

import pytest
from playwright.sync_api import expect

from tests.reports.samples import CRASH, HOSTILE, compared_run, run_saying, three_targets

CRASHES, NEWLINE = "the target crashes: RecursionError", "a trailing newline is accepted"
NUMBER = "a JSON number is accepted"
EVERY_CAUSE = [CRASHES, NEWLINE, NEWLINE, NUMBER]


@pytest.fixture
def page(opened):
    return opened(three_targets())


def shown(page):
    return expect(page.locator(".cause:visible .message"))


def test_the_page_has_a_date_and_starts_with_the_most_harmful_cause(page):
    expect(page.locator("header time")).to_have_text(re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d UTC"))
    shown(page).to_have_text(EVERY_CAUSE)
    expect(page.locator(".document:visible")).to_have_text("<arrays nested 15,000 deep>")
    page.get_by_role("button", name="Open all").click()
    expect(page.locator("#cause-2 mark:visible")).to_have_text(
        '"agent_id": "a\\n"', use_inner_text=True
    )


def test_each_word_of_a_search_matches_by_itself(page):
    for words, causes in {
        "crash ": [CRASHES],
        " Newline  agent_id": [NEWLINE, NEWLINE],
        "acme-node": [NEWLINE],
        "sdk.py:parse accepted": [NEWLINE, NUMBER],
        "trailing-newline-accepted counterparty": [NEWLINE],
        "copy": [],
        "": EVERY_CAUSE,
    }.items():
        page.get_by_role("searchbox").fill(words)
        shown(page).to_have_text(causes)


def test_no_match_is_said_in_a_sentence_with_a_way_out(page):
    page.get_by_label("Invariant").select_option("decimals")
    page.get_by_role("searchbox").fill("crash")
    expect(page.locator("#no-match")).to_contain_text(
        "No cause matches every word of “crash” and decimals."
    )
    expect(page.locator(".harm:visible")).to_have_count(0)
    page.get_by_role("button", name="Show every cause").click()
    shown(page).to_have_text(EVERY_CAUSE)
    expect(page.get_by_role("searchbox")).to_have_value("")


def test_filters_combine_and_find_a_cause_by_any_invariant_that_it_breaks(page):
    page.get_by_label("Invariant").select_option("decimals")
    shown(page).to_have_text([NEWLINE, NUMBER])
    page.get_by_label("Invariant").select_option("identifiers")
    page.get_by_label("Target", exact=True).select_option("acme-node")
    shown(page).to_have_text([NEWLINE])
    expect(page.locator("output")).to_have_text("1 of 4")


@pytest.mark.parametrize("detour", ["another page", "reload", "a cell", "a section"])
def test_the_controls_and_the_list_agree_after_going_back(page, detour):
    page.get_by_role("searchbox").fill("number")
    page.get_by_label("Invariant").select_option("decimals")
    if detour == "reload":
        page.reload()
    else:
        if detour == "another page":
            page.goto("about:blank")
        else:
            page.locator(".matrix a.fail" if detour == "a cell" else "nav a").last.click()
        page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("number")
    expect(page.get_by_label("Invariant")).to_have_value("decimals")
    shown(page).to_have_text([NUMBER])


def test_a_cell_of_the_matrix_leads_to_its_causes_whatever_was_filtered_out(page):
    page.get_by_role("searchbox").fill("crash")
    page.locator(".matrix [data-column=decimals] a.fail").click()
    shown(page).to_have_text([NEWLINE, NUMBER])
    expect(page.get_by_label("Invariant")).to_have_value("decimals")
    expect(page.locator("#cause-2 .document:visible")).to_be_in_viewport()


def test_a_link_to_a_cause_opens_it(page):
    address = page.url
    page.goto("about:blank")
    page.goto(address + "#cause-4")
    expect(page.locator("#cause-4 .document")).to_be_visible()


def test_an_unchecked_cell_leads_to_its_reason_and_the_remedy(page):
    page.locator(".matrix a.not-checked").click()
    expect(page.locator(":target")).to_contain_text("does not declare canonical")
    expect(page.locator(":target .advice")).to_be_in_viewport()
    expect(page.locator(":target .advice")).to_contain_text("canonical gives a document's")


def test_a_command_has_a_label_and_is_reached_and_copied_with_the_keyboard(opened):
    page = opened(three_targets(), permissions=["clipboard-read", "clipboard-write"])
    command = page.get_by_role("group", name="Run this case again").first
    page.locator("#cause-1 summary.label").last.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(command.get_by_role("button")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == CRASH.reproduce
    page.keyboard.press("Tab")
    expect(command.locator("pre")).to_be_focused()


@pytest.mark.parametrize("run", [three_targets(), compared_run(), run_saying("x" * 300)])
def test_nothing_is_wider_than_a_phone(opened, run):
    page = opened(run, width=390)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_on_a_phone_the_matrix_keeps_its_names_and_paths_stay_whole(opened):
    page = opened(three_targets(), width=390)
    row = page.locator(".matrix tbody tr").first
    row.scroll_into_view_if_needed()
    expect(row.locator("th")).to_have_text("sdk.py:parse verid")
    for part in row.locator("th, td").all():
        expect(part).to_be_in_viewport(ratio=1)
    name = "(cell) => getComputedStyle(cell, '::before').content"
    assert row.locator("td").first.evaluate(name) == '"identifiers"'
    page.locator("#cause-2 > summary").click()
    page.locator("#cause-2").get_by_text("Everywhere that it shows").click()
    places = page.locator("#cause-2 pre", has_text="counterparty")
    assert places.bounding_box()["height"] < 80  # two places, on a line each


def test_the_theme_can_be_switched(page):
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.get_by_role("button", name="Light / dark").click()
    assert page.evaluate(background) != light


def test_the_causes_can_be_read_without_scripts(opened):
    page = opened(three_targets(), java_script_enabled=False)
    shown(page).to_have_text(EVERY_CAUSE)
    expect(page.get_by_role("button")).to_have_count(0)


def test_foreign_text_does_nothing(opened):
    page = opened(run_saying(HOSTILE))
    page.locator(".matrix a.fail").click()
    expect(page.locator(".cause")).to_be_visible()
    assert (page.title(), page.locator("img").count()) == ("FAIL: conformance report", 0)
