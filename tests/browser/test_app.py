"""The app in a real browser, against the real server."""

import json
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.checks import overflowing, violations
from tests.documents import ROOT, SMEAR, SMEAR_FLAGS

ANGINE = ROOT / "examples/angine.xlsx"
WORDS = (
    "who\texam\n" + "ill\till\n" * 7 + "well\till\n" * 2 + "ill\twell\n" * 3 + "well\twell\n" * 8
)


def settled(page):
    expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")
    page.wait_for_timeout(300)
    expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON").click()
    return json.loads(download.value.path().read_text())


def test_the_answer_follows_the_typing_and_the_slider(opened, cli):
    page = opened()
    page.focus("#tp")
    for count in SMEAR.values():
        page.keyboard.type(str(count))
        page.keyboard.press("Tab")
    expect(page.locator("#total-all")).to_have_text("4,000")
    expect(page.locator("#answer")).to_contain_text("47.5%")
    expect(page.locator("#status")).to_contain_text("Sensitivity is 95%")
    page.locator("[type=range]").press("Home")
    for _stop in range(8):
        page.keyboard.press("ArrowRight")
    expect(page.locator("#answer")).to_contain_text("At a prevalence of 0.5%")
    expect(page.locator("#icons img:not(.stale)[src*='prevalence=0.5']")).to_be_visible()
    expect(page.locator("[type=range]")).to_be_focused()
    flags = "--prevalence=0.005", "--vocabulary=clinical", "--format=json"
    expected = cli("evaluate", *SMEAR_FLAGS, *flags).json
    assert downloaded(page) == downloaded(opened("?" + page.url.partition("?")[2])) == expected


def test_an_error_a_reload_and_a_switch_lose_nothing(opened):
    page = opened("?tp=190&fp=210&fn=10&tn=3590")
    page.get_by_text("Costs", exact=True).click()
    page.fill("#cost_fn", "much")
    expect(page.locator("#cost_fn")).to_have_attribute("aria-invalid", "true")
    expect(page.locator("#answer")).not_to_contain_text("95%")
    page.reload()
    page.get_by_role("button", name="Français").click()
    expect(page.locator("#cost_fn")).to_have_value("much")
    expect(page.locator("#cost_fn-notes")).to_contain_text("attend un nombre")


@pytest.mark.parametrize("scripts", [True, False])
def test_from_a_workbook_to_the_command_lines_figures(opened, cli, monkeypatch, scripts):
    page = opened("data", java_script_enabled=scripts)
    page.set_input_files("#file", ANGINE)
    if not scripts:
        page.get_by_role("button", name="Continue").click()
    page.get_by_text("Subgroups").first.click()
    page.get_by_label("Centre", exact=True).first.check()
    page.fill("#prevalence", "30%")
    page.press("#prevalence", "Enter")
    expect(page.locator("article")).to_contain_text("145/168", timeout=30_000)
    monkeypatch.chdir(ANGINE.parent)
    flags = "--truth=Culture --pred=TDR --by=Centre --prevalence=30% --vocabulary=clinical"
    assert downloaded(page) == cli("evaluate", ANGINE.name, *flags.split(), "--format=json").json
    page.go_back()
    expect(page.locator("#prevalence")).to_have_value("30%")
    page.get_by_role("button", name="Remove this file").click()
    expect(page.get_by_text(ANGINE.name)).to_have_count(0)


def test_the_counts_work_without_scripts(opened):
    page = opened(java_script_enabled=False)
    for name, count in SMEAR.items():
        page.fill(f"#{name}", str(count))
    page.get_by_role("button", name="Work it out").click()
    expect(page.locator("#answer")).to_contain_text("47.5%")
    expect(page.locator("#icons img")).to_be_visible()


def test_pasted_cells_and_the_question_that_they_raise(opened):
    page = opened("data")
    page.fill("#pasted", WORDS)
    page.reload()
    page.get_by_role("button", name="Continue").click()
    page.select_option("#truth", "who")
    page.select_option("#pred", "exam")
    expect(page.locator("#labels-pred")).to_contain_text("× 11")
    page.get_by_role("button", name="Get the answer").first.click()
    expect(page.locator("#label-truth-1")).to_be_focused()
    assert violations(page) == []
    page.get_by_label("ill × 10").select_option("positive")
    page.fill("#prevalence", "2%")
    settled(page)
    page.reload()
    page.get_by_role("button", name="Machine learning").click()
    page.get_by_role("button", name="Get the answer").first.click()
    expect(page.locator("article")).to_contain_text(
        "70% of the positives (7 of 10)", timeout=30_000
    )
    expect(page.locator("article")).to_contain_text("At a prevalence of 2%")


def test_a_file_can_be_dropped_and_the_question_changed(opened):
    page = opened("data")
    dropped = page.evaluate_handle(
        """text => { const held = new DataTransfer(); held.items.add(new File([text], "a.csv"));
            return held; }""",
        (ROOT / "examples/alarms.csv").read_text(),
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    page.locator("#question-evaluate").press("ArrowDown")
    expect(page.locator("#baseline_score")).to_have_value("p_old")
    expect(page.locator("#question-compare")).to_be_focused()


@pytest.mark.parametrize("locale", ["en-GB", "fr-FR"])
@pytest.mark.parametrize(
    "path",
    [
        *("", "data", "examples", "nothing", "plan?recall=.9&margin=.03&require=x", "rates"),
        *("examples/smear", "examples/survey", "examples/alarm", "plan/report?recall=.9&margin=.1"),
    ],
)
def test_every_page_fits_and_is_accessible(opened, path, locale):
    page = opened(path, locale)
    expect(page.locator("#progress")).to_have_count(0, timeout=60_000)
    expect(page.locator("html")).to_have_attribute("lang", locale[:2])
    assert (violations(page), overflowing(page)) == ([], {})
    if path == "examples/alarm":
        page.locator(".tools > a").click()
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert (violations(page), overflowing(page)) == ([], {})


def test_of_a_file_and_pasted_cells_the_later_is_meant(opened):
    page = opened("data")
    page.fill("#pasted", WORDS)
    page.set_input_files("#file", ANGINE)
    expect(page.locator("h1")).to_have_text("angine.xlsx")
    page.go_back()
    page.fill("#pasted", WORDS + "\n")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("h1")).to_have_text("pasted-1.txt")


def test_the_preview_follows_the_sheet(opened, tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        for sheet, word in (("Before", "early"), ("After", "late")):
            table = pd.DataFrame({"truth": [1, 0], "pred": [1, 0], "when": word})
            table.to_excel(book, sheet_name=sheet, index=False)
    page = opened("data")
    page.set_input_files("#file", tmp_path / "two.xlsx")
    page.locator("details:has(#sheet) summary").click()
    page.select_option("#sheet", "After")
    expect(page.locator("#preview")).to_contain_text("late")


def test_counts_outlast_a_look_at_another_tab(opened):
    page = opened()
    page.fill("#tp", "12")
    expect(page.locator("#tabs a").nth(1)).to_have_attribute(
        "href", re.compile(r"/rates\?(.*&)?tp=12(&|$)")
    )
    page.get_by_role("link", name="Published rates").click()
    page.fill("#recall", "0.9")
    page.get_by_role("link", name="Four counts").click()
    expect(page.locator("#tp")).to_have_value("12")
