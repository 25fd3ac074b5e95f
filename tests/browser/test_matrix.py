"""The page of many targets on many contracts."""

import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from conformance.case import Invariant
from conformance.results import Requirement, Result, Run, Status, Subject
from conformance.targets.base import UNSUPPORTED, Identity
from tests.reports.samples import CRASH, FLOAT, NEWLINE, NO_EMIT

CONTRACTS = ("order", "refund", "invoice", "receipt", "quote", "claim")
TARGETS = ("alpha", "beta", "gamma", "delta", "clean", "narrow")
INVARIANTS = list(Invariant)[:7]
SENTENCE = "A code is in the registry."
LONG = (
    '{"items":[' + '{"sku":"a","count":3},' * 11 + '{"count":100%s},' + '{"sku":"b"},' * 20 + "0]}"
)
CRASHED = "1 case not judged: the target crashed or hung"


def finding_at(target, contract, invariant):
    """One cause shows in every contract, each time by a document and a command of its own."""
    kinds = {
        "identifiers": NEWLINE,
        "decimals": NEWLINE,
        "robustness": CRASH,
        "rules": replace(FLOAT, code="rule-not-enforced", source=SENTENCE, roots=("rule",)),
        "canonical": replace(
            FLOAT, code="canonical-numbers", expected=LONG % "" + ", as before", got=LONG % ".0"
        ),
    }
    if target in ("clean", "narrow") or invariant not in kinds:
        return ()
    own = f"{target}-{contract}-{invariant}"
    return (replace(kinds[invariant], text=f'"{own}"', reproduce=f"again {own} --zebra"),)


def many():
    run = Run(0, gathered=len(TARGETS))
    for contract in CONTRACTS:
        for target in TARGETS:
            key = f"cmd:{target}", contract, "#"
            if target == "narrow" and contract != "order":
                run.subjects.append(Subject(*key))
                run.results += (
                    Result(*key, each, Status.NOT_CHECKED, 0, (), UNSUPPORTED)
                    for each in INVARIANTS
                )
                continue
            for invariant in INVARIANTS:
                found = finding_at(target, contract, invariant)
                result = Result(*key, invariant, Status.FAIL if found else Status.PASS, 9, found)
                if target == "alpha" and invariant in ("robustness", "decimals"):
                    result = replace(result, reason=CRASHED, remedies=("fix-crash",))
                if target == "narrow" and invariant == "identifiers":
                    result = replace(
                        result, status=Status.PARTIAL, reason="this needs `emit`", **NO_EMIT
                    )
                run.results.append(result)
            status = Status.FAIL if finding_at(target, contract, "rules") else Status.PASS
            url = "https://example.com/spec"
            rule = Requirement("R-1", "must", SENTENCE, url, *key[:2], status, 3, is_rule=True)
            run.subjects.append(Subject(*key, Identity(target), rules=(rule,)))
    return run


@pytest.fixture
def page(opened):
    return opened(many())


def cell(page, target, contract, invariant):
    row = page.locator(".matrix tr").filter(has=page.locator("th", has_text=f"{target} {contract}"))
    return row.locator(f"[data-column={invariant}] a.status")


def assert_shows(page, own):
    expect(page.locator(".document:visible")).to_have_text([f'"{own}"'])
    expect(page.locator(".document:visible")).to_be_in_viewport()
    expect(page.locator(".command pre:visible")).to_have_text([f"again {own} --zebra"])


def test_a_cell_shows_its_own_document_and_copies_its_own_command(opened):
    page = opened(many(), permissions=["clipboard-read", "clipboard-write"])
    for place in (("alpha", "claim", "decimals"), ("beta", "quote", "identifiers")):
        cell(page, *place).click()
        assert_shows(page, "-".join(place))
        expect(page.locator(".glimpse:visible")).to_contain_text(place[1])
        page.locator(".copy:visible").click()
        assert page.evaluate("navigator.clipboard.readText()") == f"again {'-'.join(place)} --zebra"
    page.get_by_text("Everywhere that it shows").locator("visible=true").click()
    page.locator("li:visible", has_text="refund, decimals").get_by_role("button").click()
    assert_shows(page, "beta-refund-decimals")


def test_without_scripts_a_cell_still_leads_to_its_own_document(opened):
    page = opened(many(), java_script_enabled=False)
    cell(page, "gamma", "claim", "decimals").click()
    card = page.locator(".cause:has(:target)")
    expect(card.locator(".document:visible")).to_have_text(['"gamma-claim-decimals"'])


def test_a_requirement_leads_to_its_source_and_each_cell_to_its_cause(page):
    row = page.locator(".requirements").nth(1).locator("tbody tr").first
    expect(row.get_by_role("link", name="R-1")).to_have_attribute(
        "href", "https://example.com/spec"
    )
    row.locator("[data-column=beta] a").click()
    assert_shows(page, "beta-refund-rules")
    expect(page.locator(".totals li").nth(4)).to_have_text("clean pass 48 of 48 passed")


def test_each_shortfall_has_its_own_remedy(page):
    remedies = {
        UNSUPPORTED: "give the target a reader",
        CRASHED: "Fix the crash",
        "needs emit": "An adapter",
    }
    for reason, remedy in remedies.items():
        expect(page.locator("#gaps li", has_text=reason).locator(".advice")).to_contain_text(remedy)
        expect(page.locator("#gaps li", has_text=remedy)).to_have_count(1)


def test_the_verdict_counts_what_the_list_shows_in_part(opened):
    page = opened(replace(many(), gathered=0))
    scopes = page.locator("#gaps li > b", has_text="(").all_inner_texts()
    listed = {name for scope in scopes for name in scope.partition(" (")[0].split(", ")}
    assert listed == {"robustness", "decimals", "identifiers"}
    expect(page.locator("header")).to_contain_text("3 invariants checked in part")
    page.locator(".matrix .also").first.click()
    expect(page.locator(":target")).to_contain_text(CRASHED)


def test_a_link_in_the_header_keeps_the_filters(page):
    page.get_by_label("Target", exact=True).select_option("beta")
    page.get_by_role("link", name="What was checked").click()
    for _ in range(2):
        expect(page.locator("#matrix h2")).to_be_in_viewport()
        expect(page.locator("output")).to_have_text("4 of 16")
        page.reload()


def test_back_from_a_cell_finds_the_place_in_the_matrix(page):
    page.get_by_role("button", name="Open all").click()
    link = cell(page, "delta", "receipt", "canonical")
    link.scroll_into_view_if_needed()
    top = link.bounding_box()["y"]
    link.click()
    expect(page.locator("output")).to_have_text("1 of 16")
    page.go_back()
    expect(link).to_be_focused()
    assert link.bounding_box()["y"] == pytest.approx(top, abs=2)
    page.go_forward()
    assert_shows(page, "delta-receipt-canonical")


def test_the_address_of_a_cell_or_of_a_search_opens_afresh(page):
    cell(page, "gamma", "invoice", "decimals").click()
    address = page.url
    page.get_by_role("searchbox").fill("newline &")
    fresh = page.context.browser.new_page()
    fresh.goto(address)
    expect(fresh.get_by_label("Contract")).to_have_value("invoice")
    assert_shows(fresh, "gamma-invoice-decimals")
    fresh.goto(page.url)
    expect(fresh.get_by_role("searchbox")).to_have_value("newline &")


def test_a_search_matches_what_is_shown(page):
    search, heading = page.get_by_role("searchbox"), page.locator(".harm h3").first.inner_text()
    search.fill(heading)
    expect(page.locator(".harm:visible h3")).to_have_text([heading])
    for hidden in ("--zebra", "beta-claim-decimals"):
        search.fill(hidden)
        expect(page.locator("output")).to_have_text("0 of 16")
    search.fill("final newline")
    expect(page.locator("dd:visible", has_text="final newline")).to_have_count(4)
    search.fill("")
    expect(page.locator("dd:visible", has_text="final newline")).to_have_count(0)


@pytest.mark.parametrize("width", [360, 768, 1024, 1280])
def test_every_column_can_be_seen_with_its_name(opened, width):
    page = opened(many(), width=width)
    cut = """[...document.querySelectorAll('td .status, td.count')].filter((each) => {
        const edges = ['.card', 'td'].map((e) => each.closest(e).getBoundingClientRect().right);
        return each.getBoundingClientRect().right > Math.min(innerWidth, ...edges) + 1;
    }).length"""
    assert (page.evaluate(cut), page.evaluate("document.documentElement.scrollWidth")) == (0, width)
    last = page.locator(".matrix tbody tr").last.locator("[data-column=robustness]")
    last.scroll_into_view_if_needed()
    if width >= 1024:
        expect(page.locator(".matrix thead th", has_text="robustness")).to_be_in_viewport(ratio=1)
    else:
        assert last.evaluate("(e) => getComputedStyle(e, '::before').content") == '"robustness"'


def test_a_target_with_no_findings_is_in_the_filter(page):
    page.get_by_label("Target", exact=True).select_option("clean")
    expect(page.locator("#no-match")).to_contain_text("No cause matches clean.")


def test_the_difference_of_two_long_texts_is_marked(page):
    cell(page, "alpha", "order", "canonical").click()
    expect(page.locator(".got:visible mark")).to_have_text([".0"])
    expect(page.locator(".expected:visible mark")).to_have_text([""])
    expect(page.locator(".expected:visible")).to_have_text(re.compile(r"0\]}, as before$"))
