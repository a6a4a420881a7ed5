import re

import pytest
from markdown_it import MarkdownIt

import fourfold as ff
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


def cells_after(title, **counts):
    """The words that follow a title on its line of the report."""
    text = ff.from_counts(**{"fp": 1, "tn": 1} | counts).render()
    return re.search(f"{re.escape(title)} +(.*)", text, re.IGNORECASE)[1].split()


@pytest.mark.parametrize(
    ("tp", "fn", "shown"),
    [
        (9997, 3, "99.97%"),
        (99_999_999, 1, "99.999999%"),
        (5, 0, "100%"),
        (4, 99_996, "0.004%"),
        (0, 5, "0%"),
        (95, 5, "95%"),
        (1, 15, "6.3%"),
        (149, 99_851, "0.15%"),
        (51, 99_949, "0.051%"),
    ],
)
def test_a_share_keeps_its_digits_and_never_looks_exact(tp, fn, shown):
    assert cells_after("It finds", tp=tp, fn=fn)[0] == shown


def test_rounding_never_reaches_the_end_of_a_range_or_the_bound_of_a_rule():
    assert cells_after("MCC", tp=49_999, fp=1, fn=1, tn=49_999)[0] == "0.99996"
    for tp, bound, shown in ((89_996, 0.9, "89.996%"), (90_048, 0.9004, "90.05%")):
        rule = f"recall.value>={bound}"
        assert cells_after(f"\n{rule}", tp=tp, fn=100_000 - tp, require=rule)[1] == shown


@pytest.mark.parametrize(
    ("tp", "fp", "fn", "shown"),
    [(2469, 2, 1, "1,235"), (1, 4, 5, "0.0500"), (1, 0, 1, "∞"), (0, 0, 1, "undefined")],
)
def test_a_ratio_has_three_significant_digits(tp, fp, fn, shown):
    assert cells_after("Odds ratio", tp=tp, fp=fp, fn=fn)[0] == shown


def test_french_groups_its_digits_by_spaces():
    text = ff.from_counts(tp=1_234_567, fp=1, fn=1, tn=1).render(lang="fr")
    assert "(1 234 567 sur" in " ".join(text.split())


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


def test_a_narrow_interval_keeps_its_digits():
    """The limits are 0.95 less and plus 0.00013."""
    assert cells_after("\nRecall", tp=10_260_000, fn=540_000)[1:4] == ["94.99", "to", "95.01%"]
