"""PDF reports, read back by another library."""

import io
import re
import sys
from functools import cache

import pytest
from pypdf import PdfReader

import fourfold as ff
from tests.documents import ROOT, SMEAR, SMEAR_FLAGS
from tests.report.samples import MARKUP, result

# Each would be set as something else, or stop Typst, if it were read as markup.
TYPST = ["#(1 + 1)", "*bold* _it_", "$x^2$ @ref", '#read("a")', "a // b ]", "`raw` \\ --"]


@pytest.fixture
def pdf(tmp_path):
    def read(found, **how):
        found.save(tmp_path / "a.pdf", **how)
        return PdfReader(io.BytesIO((tmp_path / "a.pdf").read_bytes()))

    return read


def words(page):
    return " ".join(page.extract_text().split())


@cache
def many_groups():
    sites = [f"site {at:02}" for at in range(20) for _row in range(4)]
    data = {"y": [1, 1, 0, 0] * 20, "a": [1, 0, 1, 0] * 20, "site": sites}
    return ff.evaluate("y", "a", data=data, by="site", reference="site 00")


@pytest.mark.parametrize(("lang", "value"), [("en", "95.0%"), ("fr", "95,0 %")])
def test_it_has_real_text_vector_charts_and_numbered_pages(pdf, lang, value):
    document = pdf(ff.from_counts(**SMEAR, title="Frottis à l'essai"), lang=lang)
    assert document.metadata.title == "Frottis à l'essai"
    assert document.root_object["/Lang"] == lang
    assert value in words(document.pages[0])
    for number, page in enumerate(document.pages, 1):
        assert words(page).endswith(f"{number} / {len(document.pages)}")
        assert not page.images


@pytest.mark.parametrize("kind", ["scores", "threshold", "comparison", "ranking"])
def test_the_auc_and_the_roc_plot_are_on_the_first_page(pdf, kind):
    first = words(pdf(result(kind)).pages[0])
    assert "ROC curve" in first
    # The label of the plot's axis, which is text too.
    assert "False positive rate" in first
    assert re.search(r"ROC AUC .*0\.\d{3} to \+?0\.\d{3}", first)


def test_users_text_stays_text(pdf):
    data = {"y": [1, 1, 0, 0] * 6, "p": [1, 0, 1, 0] * 6, "g": sorted(TYPST * 4)}
    document = pdf(ff.evaluate("y", "p", data=data, by="g", title=f"= {MARKUP} #pagebreak()\x07"))
    first = words(document.pages[0])
    assert [each for each in (*TYPST, MARKUP, "#pagebreak()") if each not in first] == []


def test_a_long_table_repeats_its_header(pdf):
    pages = [words(page) for page in pdf(many_groups()).pages]
    of_gaps = [page for page in pages if re.search(r"site \d\d Alert rate 1\.00", page)]
    assert len(of_gaps) > 1
    assert all("Group Measure Ratio Gap" in page for page in of_gaps)


def test_the_same_input_gives_the_same_bytes(tmp_path):
    for name in ("a.pdf", "b.pdf"):
        ff.from_counts(**SMEAR, brief=True).save(tmp_path / name)
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()


def test_without_the_extra_it_says_what_to_install_before_reading(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "typst", None)
    run = cli("evaluate", ROOT / "no such file.csv", "-o", tmp_path / "a.pdf")
    assert (run.code, 'pip install ".[pdf]"' in run.err) == (2, True)
    assert cli("evaluate", *SMEAR_FLAGS, f"--chart=matrix={tmp_path / 'm.pdf'}").code == 0
    assert [each.name for each in tmp_path.glob("*.pdf")] == ["m.pdf"]
