import math

import pytest
from markdown_it import MarkdownIt

import fourfold as ff
from fourfold.i18n import language
from fourfold.report.notation import count, decimal, figure, interval, percent
from fourfold.stats.registry import METRICS
from tests.documents import ROOT, SMEAR


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_the_example_fits_one_screen(lang, monkeypatch):
    monkeypatch.chdir(ROOT)
    lines = ff.evaluate("biopsy", "smear", data="examples/smear.csv").render(lang=lang).splitlines()
    assert len(lines) <= 45
    assert max(map(len, lines)) <= 80


def test_the_answer_comes_first_and_needs_no_jargon():
    assert str(ff.from_counts(**SMEAR)).splitlines()[:2] == [
        "It finds 95% of the positives (190 of 200) and misses 10.",
        "47.5% of its alerts are right (190 of 400); 210 are false alarms.",
    ]


def test_rows_left_out_and_then_costs_come_before_it():
    with pytest.warns(ff.RowsLeftOutWarning):
        text = str(ff.evaluate([1, 0, None, 1], [1, 0, 1, 0], cost_fn=6))
    assert text.startswith(
        "1 row of 4 was left out: 1 with no truth.\n\nIts errors cost 2.00 per case, against 0.333"
    )


def test_french_numbers_and_plurals():
    text = ff.from_counts(**SMEAR).render(lang="fr")
    assert "94,5 %" in text
    assert "3 590 vrais négatifs" in text
    # Zero is singular in French and plural in English.
    few = ff.from_counts(tp=0, fp=2, fn=1, tn=5)
    assert "0 vrai positif " in few.render(lang="fr")
    assert "0 true positives" in few.render()


def test_rounding_never_makes_a_figure_look_exact():
    shown = [percent(value) for value in (0.9997, 0.99999999, 1, 0.00004, 0, 0.95, 0.0625)]
    assert shown == ["99.97%", "99.999999%", "100%", "0.004%", "0%", "95%", "6.3%"]
    assert figure(METRICS["mcc"], 0.99996) == "0.99996"
    assert figure(METRICS["recall"], 0.89996, apart_from=(0.9,)) == "89.996%"
    assert [decimal(v) for v in (1234.5, 0.05, math.inf, math.nan)] == [
        "1,235",
        "0.0500",
        "∞",
        "undefined",
    ]
    with language("fr"):
        assert count(1234567).split() == ["1", "234", "567"]


@pytest.mark.parametrize(
    "label", ["<img src=x>", "a|b", "**b** _i_ `c`", "[x](y) ~~z~~", "&lt; \\", "[red]x[/red] {0}"]
)
def test_labels_stay_text(label):
    result = ff.evaluate([label, "n"], [label, "n"], positive=label)
    assert label in result.render().replace("\n", " ")
    tokens = MarkdownIt("gfm-like", {"linkify": False}).parse(result.render("markdown"))
    texts = [child.content for token in tokens for child in token.children or ()]
    assert any(f'positive is "{label}"' in text for text in texts)


def test_control_characters_do_not_reach_the_terminal():
    text = ff.evaluate(["\x1b[2Jx", "n"], [1, 0], positive="\x1b[2Jx").render()
    assert "\x1b" not in text
    assert r"\x1b[2Jx" in text


def test_small_shares_and_narrow_intervals_keep_their_digits():
    assert [percent(value) for value in (0.00149, 0.00051)] == ["0.15%", "0.051%"]
    narrow = ff.Estimate(0.95, 0.94987, 0.95013)
    assert interval(METRICS["recall"], narrow).split() == ["94.99", "to", "95.01%"]
    assert figure(METRICS["recall"], 0.90048, apart_from=(0.9004,)) == "90.05%"
