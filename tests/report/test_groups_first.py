"""The answer by group follows the opening, and says how wide the gap is."""

import re

import docx
import pytest

import fourfold as ff
from tests.documents import ROOT

pytestmark = pytest.mark.usefixtures("_no_charts")

# Recall is 50 in 100 in the north and 90 in 100 in the south, so 70% in all.
CELLS = {"truth": [1, 1, 0] * 2, "pred": [1, 0, 0] * 2, "site": ["north"] * 3 + ["south"] * 3}
CELLS |= {"n": [50, 50, 80, 90, 10, 70], "old": [1, 1, 0, 0, 0, 0]}
GAP = "is north. There it is 50.0%, against 70.0% overall, a gap of -20.0 pt. That gap is beyond"


def plain(text):
    return " ".join(text.split())


def test_the_size_of_the_gap_comes_before_the_matrix(tmp_path):
    result = ff.evaluate("truth", "pred", data=CELLS, count="n", by="site")
    result.save(tmp_path / "a.docx")
    paragraphs = docx.Document(tmp_path / "a.docx").paragraphs
    assert next(p.text for p in paragraphs if p.style.name == "Heading 1") == "By site"
    for text in (str(result), result.render("html"), " ".join(p.text for p in paragraphs)):
        assert GAP in plain(text)


def test_a_comparison_gives_the_difference_there_and_overall():
    """In the north it finds 50 against 100; in all, 140 against 100 of 200."""
    result = ff.compare("truth", "pred", baseline="old", data=CELLS, count="n", by="site")
    assert "The difference there is -50.0 pt, against +20.0 pt overall." in plain(str(result))


@pytest.mark.parametrize(
    "command",
    [
        "evaluate payments.csv --truth=fraud --score=p --threshold=0.3 --time=day --period=week",
        "classes birds.csv --truth=bird --pred=heard --by=habitat",
    ],
)
def test_on_a_page_the_groups_follow_the_answer(cli, monkeypatch, command):
    monkeypatch.chdir(ROOT / "examples")
    sections = re.findall(r'<section class="ff-(.*?)"', cli(*command.split(), "--format=html").out)
    # Only the AUC and its plot come between them.
    after = [each for each in sections[sections.index("answer") :] if each not in ("scores", "roc")]
    assert after[1] == "groups"
