"""The pages about a file, as somebody who brings their own sheet meets them."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.checks import overflowing, violations
from tests.documents import PAIRS

ROWS = "gold\tCRP\talbumin\n" + "".join(
    f"{truth}\t{at * 3.5}\t{at / 4}\n" for at, (truth, _pred) in enumerate(PAIRS)
)


@pytest.fixture
def pasted(opened):
    def paste(text, locale="en-GB"):
        page = opened("data", locale)
        page.fill("#pasted", text)
        page.locator("button.go").click()
        expect(page.locator("h1")).to_have_text("pasted-1.txt", timeout=30_000)
        return page

    return paste


def answer(page):
    page.locator("button.go").first.click()
    expect(page.locator("article")).to_be_visible(timeout=60_000)
    return page.locator("article")


def csv(name, text, encoding="utf-8"):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode(encoding)}


@pytest.mark.parametrize("locale", ["en-GB", "fr-FR"])
def test_a_pasted_table_is_shown_back_and_its_side_can_be_turned(pasted, locale):
    page = pasted("\tyes\tno\nyes\t190\t210\nno\t10\t3590\n", locale)
    expect(page.locator("#truth")).to_have_count(0)
    expect(page.locator("#truth_in")).to_have_value("rows")
    page.select_option("#truth_in", "columns")
    expect(page.locator("#preview")).to_contain_text(re.compile("the columns|en colonnes"))
    assert (violations(page), overflowing(page)) == ([], {})
    expect(answer(page)).to_contain_text("190/200")


def test_a_title_a_repeated_heading_and_codes(pasted):
    rows = "".join(f"{at % 2}\t{[1, 2, 3, 9][at // 5]}\ta\tb\n" for at in range(20))
    page = pasted(f"Score\t2024\ngold\ttest\tnote\tnote\n{rows}")
    expect(page.locator("#preview th")).to_have_text(["gold", "test", "note", "note"])
    expect(page.locator("#pred")).to_have_value("test")
    page.select_option("#score", "test")
    expect(page.locator("#score-notes")).to_contain_text("look like codes")


def test_the_truth_first_with_its_own_id_and_encoding(opened):
    truths = "".join(f"P{at},{['sain', 'malade'][t]}\n" for at, (t, _p) in enumerate(PAIRS))
    answers = "".join(f"P{at},{p}\n" for at, (_t, p) in enumerate(PAIRS))
    page = opened("data")
    page.set_input_files("#file", csv("a.csv", f"Code,Résultat\n{truths}", "cp1252"))
    page.select_option("#encoding", "cp1252")
    page.get_by_role("link", name="Add a second file").click()
    expect(page.locator("#second")).to_be_visible()
    page.set_input_files("#second", csv("b.csv", f"N°,Résultat\n{answers}"))
    page.check("#truth_first")
    expect(page.locator("#labels-truth")).to_contain_text("malade")
    expect(page.locator("#labels-pred")).not_to_contain_text("malade")
    expect(page.locator("#truth_id").get_by_label("N°")).to_be_checked()
    expect(answer(page)).to_contain_text("7/10")


def test_one_label_with_two_meanings_and_a_doubtful_truth(pasted):
    rows = "".join(f"{truth},{pred}\n" for truth, pred in PAIRS)
    page = pasted(f"gold,test\n{rows}9,1\n,1\n1,9\n")
    expect(page.locator("#labels-truth")).to_contain_text("Positive (proposed)")
    page.locator("[name='truth:gold:9']").select_option("indeterminate")
    page.locator("[name='pred:test:9']").select_option("positive")
    report = answer(page)
    expect(report).to_contain_text("8/11")
    expect(report).to_contain_text("1 with no reference standard result, 1 with a doubtful")


def test_removed_rows_stay_removed(pasted):
    page = pasted(ROWS)
    # The first of two taps, whose answer the browser never shows.
    page.evaluate("fetch(document.getElementById('remove').action, {method: 'POST'})")
    page.get_by_role("button", name="Remove this file").click()
    expect(page.locator("h1")).to_have_text("Your data")
    page.go_back()
    expect(page.locator("main")).not_to_contain_text("albumin")
    page.go_back()
    expect(page.locator("#pasted")).to_have_value("")


def test_a_marker_follows_its_score(pasted):
    page = pasted(ROWS)
    page.select_option("#score", "albumin")
    page.locator("summary", has_text="Scores").click()
    expect(page.locator("[name=was_score]")).to_have_value("albumin")
    page.fill("#threshold", "3")
    page.check("#lower_is_positive")
    page.check("#question-compare")
    expect(page.locator("#baseline_threshold")).to_have_value("3")
    page.select_option("#score", "albumin")
    page.select_option("#baseline_score", "CRP")
    expect(page.locator("#threshold")).to_have_value("3")
    expect(page.locator("#baseline_threshold")).to_have_value("")
    expect(page.locator("#lower_is_positive_for").get_by_label("albumin")).to_be_checked()
    page.check("#question-rank")
    expect(page.locator("#threshold_for")).to_have_value("albumin=3")
    page.locator("#score").get_by_label("CRP").uncheck()
    expect(page.locator("#score-notes")).to_contain_text('not in the ranking: "CRP"')


def test_a_caution_leads_to_the_field_that_it_names(pasted):
    page = pasted("gold,score\n" + "".join(f"{at < 30:d},{at}\n" for at in range(60)))
    answer(page).get_by_role("link", name="Low values are positive").first.click()
    expect(page.locator("#lower_is_positive")).to_be_focused()
    expect(page.locator("#lower_is_positive")).to_be_in_viewport()
