"""What a typed page shows and keeps, and what a phone shows of long numbers and of groups."""

import re

from playwright.sync_api import expect

from tests.browser.checks import overflowing, violations
from tests.documents import SMEAR

COUNTS = "?tp=190&fp=210&fn=10&tn=3590"


def test_a_student_finds_the_lessons_measures_and_keeps_her_table(opened):
    page = opened(locale="fr-FR")
    expect(page.get_by_role("group", name="Vocabulaire")).to_contain_text("Vocabulaire")
    for name, count in SMEAR.items():
        page.fill(f"#{name}", str(count))
    for name in ("rappel", "précision", "F-mesure", "Taux d'erreur", "type I,", "type II,"):
        expect(page.locator("#answer").get_by_role("rowheader", name=name)).to_be_visible()
    expect(page.locator(".lesson")).to_have_count(0)
    page.locator("details:has(#beta) summary").click()
    page.fill("#beta", "2")
    expect(page.locator("#answer tr", has_text="F-bêta")).to_contain_text("79,2")  # 950 / 1200
    page.get_by_role("link", name="Exemples").click()
    page.locator("[href*='examples/rare']").click()
    page.get_by_role("link", name="Tableau 2×2").click()
    expect(page.locator("#tn")).to_have_value("3590")
    expect(page.locator("#beta")).to_have_value("2")
    expect(opened("?" + page.url.partition("?")[2]).locator("html")).to_have_attribute("lang", "fr")


def test_an_examples_note_goes_when_the_prevalence_moves(opened):
    page = opened("examples/smear")
    expect(page.locator(".lesson")).to_be_visible()
    page.locator("[type=range]").press("End")
    expect(page.locator(".lesson")).to_have_count(0)


def test_an_example_keeps_its_vocabulary_to_itself(opened):
    page = opened("examples/two")
    expect(page.locator("h1")).to_have_text("A new detector against the old one", timeout=60_000)
    page.get_by_role("link", name="2×2 table").click()
    expect(page.get_by_role("button", name="Clinical")).to_have_attribute("aria-pressed", "true")


def test_after_a_cut_it_asks_again_and_no_link_has_the_old_numbers(browser, address):
    with browser.new_context(locale="en-GB") as context:
        page = context.new_page()
        page.goto(address + COUNTS)
        context.set_offline(True)
        page.fill("#tn", "590")
        expect(page.get_by_role("button", name="Try again")).to_be_visible()
        report = page.get_by_role("link", name="Full report")
        expect(report).to_have_attribute("href", re.compile("&tn=590(&|$)"))
        context.set_offline(False)
        expect(page.locator("#total-all")).to_have_text("1,000", timeout=10_000)
        # What a proxy says while the app is restarted.
        page.route(re.compile("&tn=90(&|$)"), lambda route: route.fulfill(status=502), times=1)
        page.fill("#tn", "90")
        expect(page.locator("#offline")).to_be_visible()
        expect(page.locator("#total-all")).to_have_text("500", timeout=10_000)
        expect(page.locator("#offline")).to_be_hidden()


def test_on_a_phone_no_total_breaks(opened):
    lines = """cells => cells.map(cell => {
        const text = document.createRange(); text.selectNodeContents(cell);
        return text.getClientRects().length; })"""
    counts = "?tp=1900000&fp=2100000&fn=100000&tn=35900000&lang=fr"
    for path, cells in (("", ".total"), ("counts/report", ".ff-matrix td span:first-child")):
        page = opened(path + counts, viewport={"width": 320, "height": 700})
        assert set(page.eval_on_selector_all(cells, lines)) == {1}
        assert (violations(page), overflowing(page)) == ([], {})
