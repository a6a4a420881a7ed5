"""A page names its fields where a terminal has flags, and a download has plain words."""

import pytest

from tests.report.test_advice import FLAG, FRAME, KEYWORD, prose

pytestmark = pytest.mark.usefixtures("_no_charts")


def answer(visitor, columns, **fields):
    frame = FRAME[[*columns]].rename(columns=columns)
    return visitor.send(visitor.upload(frame.to_csv(index=False)), **fields)


@pytest.mark.parametrize(
    ("columns", "fields", "advice"),
    [
        ({"ill": "truth", "level": "score"}, {}, "choose one with “Which threshold?”"),
        ({"checked": "truth", "said": "pred"}, {}, "give “Only some rows have a"),
        ({"ill": "truth", "shy": "pred"}, {}, "“Rows with a missing value: leave them out”"),
        ({"ill": "truth", "too_high": "score"}, {}, "“Kind of score: a measurement”"),
    ],
)
def test_a_report_names_fields_and_its_downloads_do_not(visitor, columns, fields, advice):
    page = answer(visitor, columns, **fields)
    assert advice in page.text
    text = prose(page.source).partition("The same from a terminal")[0]
    assert (FLAG.findall(text), KEYWORD.findall(text)) == ([], [])
    for name in ("report.md", "report.txt"):
        text = " ".join(visitor.client.get(f"{page.path}/{name}").text.split())
        assert "sensitivity" in text.lower() or "AUC" in text
        assert (advice in text, FLAG.findall(text), KEYWORD.findall(text)) == (False, [], [])


def test_an_error_names_the_question_to_ask(visitor):
    page = answer(visitor, {"ill": "truth", "said": "pred"}, require="f1.diff>=0")
    assert "Only “Which of two is better?” and “How good is it, with several classes?”" in page.text
    assert not FLAG.search(page.outside_the_recipes)


def test_a_name_that_looks_like_a_flag_stays(visitor):
    page = answer(
        visitor, {"ill": "truth", "said": "pred", "part": "--prevalence"}, by="--prevalence"
    )
    assert "By --prevalence" in page.text
