"""Unanswered cases in groups, periods, rates and lists of mistakes. The values are by hand."""

import math

import numpy as np
import pandas as pd
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings(
    "ignore::fourfold.RowsLeftOutWarning", "ignore::fourfold.CautionWarning"
)
VALIDATION = {"tp": 900, "fn": 100, "fp": 100, "tn": 900}
WEEKS = [str(day.date()) for day in pd.date_range("2026-03-02", periods=8, freq="7D")]


def site(name, right, wrong, skipped, labels=(1, 0)):
    """That many cases of each class. The baseline `b` is right where `a` skips, and only there."""
    rows = []
    for truth, other in (labels, labels[::-1]):
        rows += [(name, truth, truth, truth, right), (name, truth, other, other, wrong)]
        rows += [(name, truth, None, truth, skipped)]
    return [row for row in rows if row[-1]]


def frame(rows):
    return pd.DataFrame(rows, columns=["g", "y", "a", "b", "n"])


def words(result):
    return " ".join(str(result).split())


def codes(result):
    return [caution.code for caution in result.cautions]


# Of all, A errs on 10% of each class and C on 30%. Of those answered, C never errs.
SITES = site("A", 900, 100, 0) + site("C", 700, 0, 300)
BY_SITE = {"count": "n", "by": "g", "reference": "A"}
ASK = {
    "evaluate": lambda data, **o: ff.evaluate("y", "a", data=data, **o),
    "compare": lambda data, **o: ff.compare("y", "a", baseline="b", data=data, **o),
    "threshold": lambda data, **o: ff.choose_threshold("y", "a", data=data, optimize="youden", **o),
    "classes": lambda data, **o: ff.evaluate_classes("y", "a", data=data, **o),
    "two_of_classes": lambda data, **o: ff.evaluate_classes("y", "a", baseline="b", data=data, **o),
}


@pytest.mark.parametrize("question", ASK)
def test_gaps_between_groups_count_the_unanswered(question):
    result = ASK[question](frame(SITES), **BY_SITE)
    name = "accuracy" if "classes" in question else "recall"
    assert "abstains" in codes(result)
    assert result.groups[1].ratios[name].value == pytest.approx(70 / 90)
    assert result.groups[1].gaps[name].value == pytest.approx(-0.2)
    assert "By g, with each missing answer as an error".lower() in words(result).lower()
    assert "C 2,000 70.0%" in words(result)
    own = result.to_dict()["groups"][1]["of_all"]
    assert own.get("candidate", own)["metrics"][name]["value"] == pytest.approx(0.7)
    assert "nan%" not in result.render("html", lang="fr")

    settled = ASK[question](frame(SITES), **BY_SITE, missing="drop")
    assert settled.groups[1].ratios[name].value == pytest.approx(100 / 90)


def test_each_class_counts_them_too():
    result = ASK["two_of_classes"](frame(SITES), **BY_SITE).to_dict()
    one = result["groups"][1]["classes"][0]
    assert one["ratios"]["recall"]["value"] == pytest.approx(70 / 90)
    assert one["conclusions"]["recall"] == "worse"
    assert result["groups"][1]["ratios"]["macro_f1"]["reason"] == "abstains"


@pytest.mark.parametrize("question", ASK)
def test_trends_count_the_unanswered(question):
    # Each week, 90% of those answered are right, and 5 points fewer are answered.
    rows = [
        r for at, week in enumerate(WEEKS) for r in site(week, 900 - 45 * at, 100 - 5 * at, 50 * at)
    ]
    result = ASK[question](frame(rows), count="n", time="g", period="week")
    trend = result.to_dict()["time"]["trends"][0]
    assert trend["shown"]
    assert (trend["first"], trend["last"]) == pytest.approx((0.9, 0.585))
    assert "That is of all" in words(result)


def test_one_class_that_goes_unanswered_in_one_group():
    rows = [(g, y, y, y, 1000 if g == "A" else 100) for g in "AC" for y in "xyz"]
    # 20 of 120 there, but under 2% of that class in all.
    result = ASK["classes"](frame([*rows, ("C", "z", None, "z", 20)]), count="n", by="g")
    assert 'In "C", it gave no answer on 16.7% of the cases of "z"' in words(result)
    assert result.groups[1].of_all["accuracy"].value == pytest.approx(300 / 320)


@pytest.mark.parametrize("question", ["evaluate", "classes"])
def test_even_gaps_raise_no_caution(question):
    rows = site("A", 810, 90, 100) + site("C", 800, 90, 110)
    assert "abstains" not in codes(ASK[question](frame(rows), **BY_SITE))


@pytest.mark.parametrize("question", ASK)
def test_the_mistakes_include_the_unanswered(question):
    data = frame(site("A", 90, 10, 0) + site("C", 70, 0, 30))
    data = data.loc[np.repeat(data.index, data.pop("n"))]
    listed = ASK[question](data, by="g").mistakes()
    assert listed["mistake"].str.endswith("no_answer").sum() == 60
    # The two sides agree on the 20 wrong answers.
    assert len(listed) == (60 if "right" in listed else 80)
    assert set(listed.get("right", ["baseline"])) == {"baseline"}
    assert len(ASK[question](data, by="g", missing="drop").mistakes()) == len(listed) - 60


def test_the_mistakes_include_indeterminate_results_that_count_as_errors():
    truth, pred = ["1"] * 100 + ["0"] * 100, ["1"] * 65 + ["0"] * 5 + ["?"] * 30 + ["0"] * 100
    listed = ff.evaluate(truth, pred, indeterminate="?").mistakes()
    assert listed["mistake"].value_counts().to_dict() == {"no_answer": 30, "miss": 5}


def rate(weeks, **options):
    """Each week has that many alerts, all-clears and cases with no answer."""
    rows = [
        (week, answer, n)
        for week, counts in zip(WEEKS, weeks, strict=False)
        for answer, n in zip((1, 0, None), counts, strict=True)
    ]
    data = pd.DataFrame(rows, columns=["day", "a", "n"])
    return ff.true_rate(
        "a", data=data, count="n", time="day", period="week", **VALIDATION, **options
    )


def test_a_rate_is_withheld_in_a_period_with_many_gaps():
    weeks = [(300, 700, 0)] * 7 + [(100, 700, 200)]
    result = rate(weeks)
    assert codes(result) == ["abstains"]
    assert result.groups[-1].rate.reason == result.groups[-1].apparent.reason == "abstains"
    assert result.groups[0].rate.value == pytest.approx((0.3 - 0.1) / 0.8)
    assert result.rate.value == pytest.approx((2200 / 7800 - 0.1) / 0.8)
    dropped = rate(weeks, missing="drop")
    assert dropped.groups[-1].rate.value == pytest.approx((0.125 - 0.1) / 0.8)


def test_a_rate_is_withheld_where_all_the_cases_have_many_gaps():
    result = rate([(270, 630, 100)] * 4)
    assert math.isnan(result.rate.value)
    assert "no answer on 10% of the cases" in words(result)
    assert "the true rate is unknown" in words(result)
    assert rate([(294, 686, 20)] * 4).rate.value == pytest.approx(0.25)


def test_several_labels_that_go_unanswered_in_one_group():
    # In C, 30 of 100 rows have no answer at all. Every answer that is given is right.
    truth = np.array([[1, 0], [0, 1]] * 100, float)
    pred = np.where(np.arange(200)[:, None] >= 170, np.nan, truth)
    result = ff.evaluate_classes(truth, pred, by=["A"] * 100 + ["C"] * 100, reference="A")
    assert result.groups[1].ratios["accuracy"].value == pytest.approx(0.7)
    assert "C 100 70.0%" in words(result)
