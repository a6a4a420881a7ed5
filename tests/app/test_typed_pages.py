import contextlib
import io
import re
import sys
import zipfile

import pytest
from pypdf import PdfReader

from tests.app.visiting import Visitor
from tests.documents import ROOT, SMEAR
from tests.systems import pasted

COUNTS = "tp=190&fp=210&fn=10&tn=3590"


def test_the_table_has_its_totals_and_its_answer(visitor):
    page = visitor.open(f"/?{COUNTS}&prevalence=0,5%25&vocabulary=ml")
    totals = [page.within(f"total-{name}", "</td>") for name in ("alerts", "negatives", "all")]
    assert totals == ["400", "3,800", "4,000"]
    assert "At a prevalence of 0.5%, 8% of its alerts" in page.text
    half = visitor.open("/?tp=190&fp=210")
    assert (half.within("total-alerts", "</td>"), "problem" in half.within("answer")) == (
        "400",
        False,
    )


def test_an_error_is_beside_its_field_and_keeps_what_was_typed(visitor):
    page = visitor.open(f"/?{COUNTS}&cost_fn=<b>much&level=90%25")
    assert page.within("cost_fn-notes").startswith("“Cost of a false negative” must be a number")
    assert (page.sent["cost_fn"], page.sent["level"], "b" in page.tags) == ("<b>much", "90%", False)


@pytest.mark.parametrize(
    ("page", "query"),
    [
        (
            "counts",
            f"{COUNTS}&prevalence=1/200;5%25&cost_fn=20&require=npv>=0.9%0Af1>=0.5&title=-a'b",
        ),
        ("rates", "recall=99%25&specificity=0,95&prevalence=1/1000&lang=fr&no_verdicts=yes"),
        ("rate", "alerts=180&total=1000&tp=90&fn=10&fp=10&tn=190&vocabulary=agreement"),
        ("plan", "recall=95%25&margin=3%25&prevalence=5%25"),
        ("plan", "roc_auc=0.85&margin=0.05&prevalence=30%25"),
    ],
)
@pytest.mark.usefixtures("_no_charts")
def test_the_command_and_the_python_give_the_pages_figures(visitor, cli, page, query):
    document = visitor.client.get(f"/{page}/files/report.json?{query}").json
    shown = visitor.open(f"/{page}/report?{query}")
    run = cli(*pasted(shown.within("command", "</pre>"))[1:], "--format=json")
    assert run.json == document
    program = {}
    with contextlib.redirect_stdout(io.StringIO()):
        exec(shown.within("python", "</pre>"), program)
    assert program["result"].to_dict() == document
    assert "--" not in shown.outside_the_recipes


def test_every_format_can_be_downloaded(visitor):
    links = re.findall(
        r'href="(/counts/files/[^"]*)"', visitor.open(f"/counts/report?{COUNTS}").source
    )
    names = {link.split("?")[0].rpartition("/")[2] for link in links}
    reports = {f"report.{each}" for each in ("docx", "xlsx", "html", "csv", "json", "md", "txt")}
    assert names >= {*reports, "fagan.png", "icons.svg", "matrix.pdf"}
    word, chart = (
        visitor.client.get(f"/counts/files/{n}?{COUNTS}") for n in ("report.docx", "fagan.png")
    )
    assert word.headers["Content-Disposition"] == "attachment; filename=fourfold-report.docx"
    assert (zipfile.is_zipfile(io.BytesIO(word.data)), chart.data[1:4]) == (True, b"PNG")
    assert visitor.client.get(f"/counts/files/report.json?{COUNTS}").json["counts"] == SMEAR
    assert visitor.open(f"/counts/files/roc.png?{COUNTS}").status == 404


def test_a_pdf_and_one_page_can_be_downloaded(visitor):
    whole, brief, chart = (
        PdfReader(io.BytesIO(visitor.client.get(f"/counts/files/{name}.pdf?{COUNTS}").data)).pages
        for name in ("report", "brief", "matrix")
    )
    assert "Methods" in whole[-1].extract_text()
    assert (len(brief), "95.0%" in brief[0].extract_text()) == (1, True)
    assert (len(chart), "95.0%" in chart[0].extract_text()) == (1, False)


def test_no_pdf_report_is_offered_without_its_extra(visitor, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    names = re.findall(r"/counts/files/([\w.]+)", visitor.open(f"/counts/report?{COUNTS}").source)
    assert {*names} >= {"brief.docx", "matrix.pdf"}
    assert {*names}.isdisjoint({"report.pdf", "brief.pdf"})
    assert visitor.open(f"/counts/files/report.pdf?{COUNTS}").status == 404


@pytest.mark.parametrize(
    ("asked", "lang"), [("fr-CA,en;q=0.5", "fr"), ("de, fr;q=0.3, en;q=0.7", "en"), ("de", "en")]
)
def test_the_language_follows_the_browser(app, asked, lang):
    assert f'<html lang="{lang}">' in Visitor(app, **{"Accept-Language": asked}).open("/").source


def test_a_switch_keeps_what_was_typed_and_is_remembered(visitor):
    page = visitor.open("/?tp=19&cost_fn=x&lang=en&switch=fr")
    assert (page.sent["tp"], page.sent["cost_fn"], "Que vaut ce test" in page.text) == (
        "19",
        "x",
        True,
    )
    visitor.open("/plan?switch=ml")
    assert "Il trouve 95" in visitor.open(f"/?{COUNTS}").text
    assert "Sensitivity is 95%" in visitor.open(f"/?{COUNTS}&lang=en&vocabulary=clinical").text


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("smear", "positive predictive value is 47.5%"),
        ("alarm", "Threshold 0.5 2.28 Always alerting 0.979"),
        ("rare", "positive predictive value is 1.9%"),
        ("throat", "Chance could explain that"),
        ("two", "no difference is shown on recall"),
        ("survey", "about 15.3%"),
        ("studies", "In a new study"),
        ("birds", "Among 5 classes"),
    ],
)
@pytest.mark.usefixtures("_no_charts")
def test_each_example_shows_what_it_teaches(visitor, name, said):
    page = visitor.open(f"/examples/{name}")
    assert ("A synthetic example." in page.text, said in page.text) == (True, True)
    assert "--" not in page.outside_the_recipes
    assert visitor.open(f"/examples/{name}").path == page.path


def test_the_app_ships_the_examples_of_the_docs():
    shipped = {
        path.name: path.read_bytes() for path in (ROOT / "src/fourfold/app/examples").iterdir()
    }
    assert shipped
    assert [
        name for name in shipped if shipped[name] != (ROOT / "examples" / name).read_bytes()
    ] == []


@pytest.mark.parametrize(
    "value", ["", "-1", "0", "1e400", "nan", "%00", "%FF", "9" * 3000, "{x}", "١"]
)
def test_no_value_gives_a_server_error(visitor, value):
    sound = {"counts": COUNTS, "rates": "recall=.9&specificity=.9&prevalence=.1"}
    sound |= {"rate": f"{COUNTS}&alerts=5&total=90", "plan": "recall=.9&margin=.1"}
    for page, query in sound.items():
        path = "/" + page.removeprefix("counts")
        form = visitor.open(path)
        fields = form.ids & {*re.findall(r' name="(\w+)"', form.source)}
        assert fields >= {pair.split("=")[0] for pair in query.split("&")}
        for name in fields:
            assert visitor.client.get(f"{path}?{name}={value}&{query}").status_code == 200


def test_what_is_typed_passes_from_tab_to_tab(visitor):
    assert 'href="/rates?tp=9&amp;fp=2"' in visitor.open("/?tp=9&fp=2").source
    rates = visitor.open("/rates?tp=9&fp=2&recall=0.9")
    assert (rates.sent["tp"], 'href="/?tp=9&amp;fp=2&amp;recall=0.9"' in rates.source) == (
        "9",
        True,
    )


def test_a_plan_that_no_number_can_hold(visitor):
    assert "10^12" in visitor.open("/plan?recall=0.9&margin=0.05&prevalence=1e-320").text


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("clinical", ("Sensibilité rappel", "VPP précision")),
        ("ml", ("Rappel sensibilité", "Précision VPP")),
    ],
)
def test_each_measure_has_its_other_name(visitor, words, names):
    text = visitor.open(f"/?{COUNTS}&lang=fr&vocabulary={words}").text
    # 190/200, 190/400, 380/600, 220/4000, 210/3800 and 10/200.
    values = {names[0]: "95", names[1]: "47,5", "F1 F-mesure": "63,3", "exactitude": "5,5"}
    for name, value in (values | {"type I, α": "5,5", "type II, β": "5"}).items():
        assert f"{name} {value}" in text


def test_agreement_has_no_errors(visitor):
    page = visitor.open(f"/?{COUNTS}&vocabulary=agreement")
    answer = page.within("answer", "<figure")
    assert ("type I" in page.text, "recall" in answer, "Kappa" in answer) == (False, False, True)


@pytest.mark.parametrize(
    "field", ["beta=2", "title=Mine", "name=truth%3DBiopsy", "cost_fn=9", "prevalence=1%25;9%25"]
)
def test_a_field_changes_the_answer_on_the_page(visitor, field):
    def answer(query):
        return visitor.open(f"/?{query}").within("answer", '<p class="actions">')

    usual = f"{COUNTS}&prevalence=1%25"
    assert answer(f"{field}&{usual}") != answer(usual)


@pytest.mark.parametrize(
    ("more", "is_shown"),
    [
        ("example=smear&cost_fn=", True),
        ("", False),
        ("example=rare", False),
        ("example=smear&prevalence=0.5", False),
        ("example=smear&level=0.5", False),
    ],
)
def test_a_note_is_only_over_its_own_untouched_example(visitor, more, is_shown):
    assert ("A synthetic example." in visitor.open(f"/?{COUNTS}&{more}").text) == is_shown


@pytest.mark.usefixtures("_no_charts")
def test_an_example_on_a_file_has_its_title_and_names_in_either_language(visitor):
    page = visitor.open("/examples/two")
    assert "Against Old detector" in page.text
    assert "vocabulary=" not in page.source.partition("<main")[0]
    french = visitor.open(f"{page.path}?switch=fr")
    assert ("Nouveau détecteur" in french.text, "detector" in french.text) == (True, False)
