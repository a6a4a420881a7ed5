"""--brief: one page for any question, however much there is to say."""

import re
import shutil
import subprocess

import docx
import numpy as np
import openpyxl
import pytest
from pypdf import PdfReader

import fourfold as ff
from tests.documents import ROOT, SMEAR, SMEAR_FLAGS
from tests.report.samples import CROWDED, KINDS, OTHER_KINDS, crowded, result

EVERY = (*KINDS, *OTHER_KINDS, *CROWDED)


def flowing(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("kind", "lang"), [(k, ("fr", "en")[at % 2]) for at, k in enumerate(EVERY)]
)
def test_a_pdf_is_one_page(tmp_path, kind, lang):
    crowded(kind).save(tmp_path / "a.pdf", brief=True, lang=lang)
    assert len(PdfReader(tmp_path / "a.pdf").pages) == 1


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_word_is_one_page(tmp_path):
    kinds = ("counts", "threshold", "clinical", *CROWDED)
    for kind in kinds:
        crowded(kind).save(tmp_path / f"{kind}.docx", brief=True, lang="fr")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", *tmp_path.glob("*.docx")]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    pages = {kind: len(PdfReader(tmp_path / f"{kind}.pdf").pages) for kind in kinds}
    assert pages == dict.fromkeys(kinds, 1)


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize("kind", EVERY)
def test_text_is_a_page_with_one_table_and_no_option(kind, lang):
    text = crowded(kind).render(brief=True, lang=lang)
    assert not re.search(r"--[a-z]|[a-z]=[\"A-Z\d]|fourfold", text.replace("onerror=", ""))
    # Thirty prevalences have a sentence each in the answer.
    assert text.count("\n") <= 60 or kind == "prevalences"
    assert crowded(kind).render("markdown", brief=True, lang=lang).count("\n| :--") == 1


def test_every_caution_that_undermines_is_there():
    found = crowded("doubts")
    doubts = [each["message"] for each in found.to_dict()["cautions"] if each.get("undermines")]
    assert len(doubts) > 1
    text = flowing(found.render(brief=True))
    assert [each for each in doubts if flowing(each) not in text] == []


def test_what_is_left_out_is_said():
    text = flowing(crowded("many classifiers").render(brief=True))
    shown = len(re.findall(r" 0\.\d{3} 0\.\d{3} to ", text))
    assert f"room for only the first {shown} of the table's 20 rows." in text
    assert "The full report has 1 more caution." in flowing(
        crowded("prevalences").render(brief=True)
    )


def test_the_main_table_is_the_one_that_answers():
    assert "ROC AUC" in ff.evaluate([0, 1] * 9, score=np.arange(18) / 18).render(brief=True)
    assert "Main measures, expected on new data" in result("threshold").render(brief=True)
    assert "By habitat" in result("classes").render(brief=True)
    assert "p-value" in result("comparison").render(brief=True)


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_the_bands_keep_their_likelihood_ratios(lang):
    zones = ff.choose_zones("fire", "p", data=ROOT / "examples/alarms.csv")
    (header,) = re.findall(r"(.*)\n\| :--", zones.render("markdown", brief=True, lang=lang))
    assert {"en": "Likelihood ratio", "fr": "vraisemblance"}[lang] in header
    assert max(map(len, zones.render(brief=True, lang=lang).splitlines())) <= 80


def test_rules_keep_their_outcome_and_exit_code(cli):
    run = cli("evaluate", *SMEAR_FLAGS, "--brief", "--require=precision>=0.9")
    assert (run.code, "Precision ≥ 90%: fail" in run.out) == (1, True)


def test_office_files_have_one_table_and_one_chart(cli, tmp_path):
    cli("evaluate", *SMEAR_FLAGS, "--brief", "-o", tmp_path / "a.docx", "-o", tmp_path / "a.xlsx")
    document = docx.Document(tmp_path / "a.docx")
    assert (len(document.tables), len(document.inline_shapes)) == (1, 1)
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames == ["Report"]


@pytest.mark.parametrize("format", ["json", "csv"])
def test_programs_get_everything(format):
    whole, brief = (ff.from_counts(**SMEAR, brief=each) for each in (False, True))
    assert brief.render(format) == whole.render(format)
    assert brief.render(brief=False) == whole.render() != brief.render()


def test_groups_do_not_push_out_the_cutoffs_or_the_zones():
    truth = np.arange(400) < 100
    score, by = np.arange(400) % 50 + 30 * truth, np.arange(400) % 2
    cut = ff.evaluate(truth, score=score, cutoff=[35, 45], by=by)
    page = flowing(cut.render("text", brief=True))
    assert "≥ 35 90.0%" in page
    assert "All 400 0.920" in page
    assert "In each band" in ff.choose_zones(truth, score, by=by).render("text", brief=True)
