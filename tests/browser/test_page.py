"""The HTML report in a real browser: make test-browser"""

import io
import re
import subprocess
from functools import cache

import pytest
from pypdf import PdfReader

import fourfold as ff
from tests.browser.checks import overflowing, violations
from tests.documents import SMEAR
from tests.report.samples import IN_A_CHART, KINDS, MARKUP, OTHER_KINDS, alarms, crowded, result

every_report = pytest.mark.parametrize(
    ("kind", "lang"), [(kind, lang) for kind in KINDS for lang in ("en", "fr")]
)
every_page = pytest.mark.parametrize(
    ("kind", "lang"), [(kind, lang) for kind in (*KINDS, *OTHER_KINDS) for lang in ("en", "fr")]
)


@cache
def html(kind, lang):
    return result(kind).render("html", lang=lang)


@pytest.fixture
def opened(browser, write):
    """Opens a report, and fails afterwards if it logged anything or asked for anything."""
    pages, events = [], []

    def open_report(kind, lang="en", **settings):
        address, page = (
            write(html(kind, lang), "report.html").as_uri(),
            browser.new_page(**settings),
        )
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda found: events.append(found))
        page.on("request", lambda request: request.url == address or events.append(request.url))
        page.goto(address)
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert events == []


def first_page(page):
    command = ["pdftotext", "-l", "1", "-layout", "-", "-"]
    return subprocess.check_output(command, input=page.pdf(prefer_css_page_size=True)).decode()


def explored(page, name):
    """The slider's label, its four counts, and its measures as numbers."""
    explorer = page.locator(f"[data-explorer={name}]")
    tp, fn, fp, tn = re.findall(r": ([\d,]+)", explorer.locator(".frame p").inner_text())
    rows = [row.split("\t") for row in explorer.locator(".plain tbody tr").all_inner_texts()]
    return (
        explorer.locator("output").inner_text(),
        [int(text.replace(",", "")) for text in (tp, fp, fn, tn)],
        {row[0]: float(row[1].strip().rstrip("%")) for row in rows if "undefined" not in row[1]},
    )


@every_page
def test_nothing_overflows_at_any_width(opened, kind, lang):
    assert overflowing(opened(kind, lang)) == {}


@every_page
def test_it_is_accessible(opened, kind, lang):
    page = opened(kind, lang, viewport={"width": 1000 if lang == "en" else 360, "height": 700})
    assert violations(page) == []


@every_page
def test_on_a_phone_each_figure_keeps_its_heading(opened, kind, lang):
    bare = opened(kind, lang, viewport={"width": 320, "height": 700}).evaluate(
        """[...document.querySelectorAll('tbody td')].filter(cell => cell.innerText.trim()
            && cell.closest('table').tHead.getBoundingClientRect().width < 9
            && !getComputedStyle(cell, '::before').content.includes(cell.dataset.label?.[0])
        ).map(cell => cell.innerText)"""
    )
    assert bare == []


@pytest.mark.parametrize("kind", [*KINDS, "rates"])
def test_the_slider_is_beside_the_answer_and_the_matrix_comes_once(opened, kind):
    page = opened(kind, viewport={"width": 1400, "height": 900})
    # Only the AUC with its plot, and the answer by group, may push it down.
    top = page.locator("input[type=range]").first.bounding_box()["y"]
    may = page.locator(".ff-scores, .ff-differences, .ff-roc, .ff-groups").all()
    boxes = [each.bounding_box() for each in may]
    assert top - sum(box["height"] for box in boxes if box["y"] < top) < 800
    assert page.locator(".matrix").count() == 1 + (kind == "comparison")


@every_page
def test_no_text_of_a_chart_is_clipped(opened, kind, lang):
    clipped = opened(kind, lang).evaluate(
        """[...document.querySelectorAll('svg text')].filter(text => {
            const a = text.getBoundingClientRect();
            const b = text.ownerSVGElement.getBoundingClientRect();
            const past = [b.left - a.left, a.right - b.right, b.top - a.top, a.bottom - b.bottom];
            return Math.max(...past) > 1;
        }).map(text => text.textContent)"""
    )
    assert clipped == []


@every_report
def test_the_first_printed_page_has_the_answer(opened, kind, lang):
    first = first_page(opened(kind, lang))
    opening = result(kind).render(lang=lang).split()[:2]
    assert " ".join(opening) in first
    # For scores, the AUC and its plot come before the matrix and the measures.
    roc = {"en": ("ROC AUC", "ROC curve"), "fr": ("AUC ROC", "Courbe ROC")}[lang]
    wanted = ("type II", "\nF1 ") if kind == "counts" else roc
    assert [text for text in wanted if text not in first] == []


@pytest.mark.parametrize("kind", ["counts", "threshold", "clinical", "groups", "prevalences"])
def test_a_brief_prints_on_one_page(browser, kind):
    page = browser.new_page()
    page.set_content(crowded(kind).render("html", brief=True, lang="fr"))
    assert len(PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages) == 1
    page.close()


def test_on_a_phone_each_table_of_differences_names_its_measure(opened):
    page = opened("comparison", viewport={"width": 375, "height": 700})
    shown = "tables => tables.map(table => getComputedStyle(table, '::before').content)"
    assert "ROC AUC" in page.eval_on_selector_all(".ff-groups .table", shown)[-1]


def test_many_prevalences_do_not_push_the_measures_off_it(browser):
    page = browser.new_page()
    page.set_content(ff.from_counts(**SMEAR, prevalence=[0.001, 0.01, 0.1]).render("html"))
    first = first_page(page)
    assert ("type II" in first, "\nF1 " in first) == (True, True)


def test_markup_is_shown_as_text(opened):
    page = opened("scores")
    assert page.locator("img, b, i").count() == 0
    assert MARKUP in page.locator(".ff-input").inner_text()
    assert IN_A_CHART in page.locator("svg text").all_text_contents()


def test_the_prevalence_slider_agrees_with_python(opened):
    page = opened("counts")
    seen = set()
    for key in ("Home", "ArrowRight", "PageUp", "PageUp", "End"):
        page.locator("[data-explorer=prevalence] input").press(key)
        label, counts, measures = explored(page, "prevalence")
        view, share = result("counts").at_prevalence(label), float(label.rstrip("%")) / 100
        assert counts[:2] == pytest.approx(
            [1e5 * share * 0.95, 1e5 * (1 - share) * 210 / 3800], abs=0.51
        )
        for name in ("Precision", "NPV", "Alert rate"):
            assert measures[name] == pytest.approx(100 * view[name].value, abs=0.051)
        seen.add(label)
    assert len(seen) == 5


def test_the_threshold_slider_agrees_with_python(opened):
    page = opened("threshold")
    assert float(explored(page, "threshold")[0]) == result("threshold").threshold
    seen = set()
    for key in ("ArrowLeft", "PageUp", "PageUp", "Home", "End"):
        page.locator("[data-explorer=threshold] input").press(key)
        label, counts, measures = explored(page, "threshold")
        again = ff.evaluate("fire", score="<i>p", data=alarms(), positive=MARKUP, threshold=label)
        assert counts == list(vars(again.counts).values())
        assert measures["Alert rate"] == pytest.approx(
            100 * again.at_prevalence(0.01).alert_rate.value, abs=0.051
        )
        seen.add(label)
    assert (len(seen), label) == (5, "never")


def test_the_page_is_complete_without_javascript(opened):
    with_script, without = (opened("threshold", java_script_enabled=on) for on in (True, False))
    assert (
        without.locator("main").inner_text().split()
        == with_script.locator("main").inner_text().split()
    )
    assert without.locator("input:visible").count() == 0


def test_a_notebook_keeps_its_own_styles(browser):
    host = "<h1>a</h1><p class='lead pass'>b</p><table><tr><td class=r>c</table><svg></svg>"
    styles = """[document.body, ...document.querySelectorAll('#host *')].map(element => {
        const style = getComputedStyle(element);
        return [...style].filter(name => !/size|height|origin/.test(name)).map(name => style[name]);
    })"""
    page, found = browser.new_page(), []
    for output in (
        "",
        result("scores")._repr_html_() + result("scores").full_report()._repr_html_(),
    ):
        page.set_content(f"<div id=host>{host}</div>{output}")
        found.append(page.evaluate(styles))
    page.close()
    assert found[0] == found[1]
