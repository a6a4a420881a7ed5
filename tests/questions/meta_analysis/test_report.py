"""What is said and drawn of several studies."""

import numpy as np
import pytest
from scipy import special, stats

import fourfold as ff
from tests.documents import ROOT, load

EXAMPLE = ROOT / "examples" / "studies.csv"


@pytest.fixture(scope="module")
def result():
    return ff.evaluate(data=EXAMPLE, study="study", require="recall>=0.8", cost_fn=5)


def test_no_added_count_is_passed_off_as_the_typical_studys(result):
    text = " ".join(result.render().split())
    assert text.startswith("In the typical study, it finds")
    # The file has 672 true positives among 742 positives.
    assert (result.counts.tp, result.counts.fn) == (672, 70)
    assert [words for words in ("672", "742", "added up") if words in text] == []
    assert "require= judges the typical study" in text
    assert "Study K 49 235 67.3%" in text


def test_the_spread_is_in_every_table(result, cli):
    new = result.between_studies.recall.new_study
    assert new.low < result.recall.low < result.recall.high < new.high
    document = cli("evaluate", EXAMPLE, "--study", "study", "--format", "json").json
    assert document["between_studies"]["recall"]["new_study"]["low"] == new.low
    assert (document["input"]["columns"], len(document["groups"])) == ({"study": "study"}, 13)
    assert result.to_flat_dict()["recall_in_new_study_low"] == new.low
    frame = result.to_frame()
    assert frame[frame.study.isna()].set_index("metric").low["recall_in_new_study"] == new.low


def test_the_charts_show_each_study(result):
    forest = result.plot("forest")
    names = [label.get_text() for label in forest.get_yticklabels()]
    assert names[-3:] == ["Study M", "Summary estimate", "Prediction interval"]
    # Study A, with Wilson's limits for 95 of 100.
    first = [" ".join(t.get_text().split()) for t in forest.texts if t.get_position()[1] == 0]
    assert first[::-1][:5] == ["95", "62", "5", "160", "95.0% (88.8 to 97.8)"]
    assert forest.collections[1].get_offsets()[0].tolist() == [95 / 100, 0]
    points = result.plot("roc").collections[0].get_offsets()
    assert points[0].tolist() == pytest.approx([62 / 222, 95 / 100])
    with pytest.raises(
        ff.InputError, match="It has: forest, roc, icons, measures, fagan, prevalence"
    ):
        result.plot("matrix")


def lines_of(ax):
    """By label: the log odds of recall and of specificity along the line."""
    named = (line for line in ax.lines if not line.get_label().startswith("_"))
    return {
        line.get_label(): special.logit([line.get_ydata(), 1 - np.array(line.get_xdata())])
        for line in named
    }


@pytest.mark.parametrize(("intervals", "tolerance"), [("classic", 0.03), (None, 0.1)])
def test_the_summary_roc_plot_is_that_of_glmers_fit(intervals, tolerance):
    fit = load("reference/glmer.json")["sets"]["hundred"]
    data = {"s": range(100)} | {cell: np.array(fit[cell]) for cell in ("tp", "fp", "fn", "tn")}
    ax = ff.evaluate(data=data, study="s", intervals=intervals).plot("roc")
    lines, mu = lines_of(ax), special.logit([[fit["recall"][0]], [fit["specificity"][0]]])
    assert ax.get_box_aspect() == 1
    error, between = np.reshape(fit["error"], (2, 2)), np.diag(np.square(fit["tau"]))
    between[[0, 1], [1, 0]] = fit["covariance"][0]
    for name, covariance in (("confidence", error), ("prediction", error + between)):
        away = lines[f"95% {name} region"] - mu
        distances = np.sqrt((away * np.linalg.solve(covariance, away)).sum(axis=0))
        assert distances == pytest.approx(np.sqrt(stats.chi2.ppf(0.95, 2)), rel=tolerance), name
    recall, specificity = lines["Summary curve"] - mu
    assert recall == pytest.approx(-specificity * fit["tau"][0] / fit["tau"][1], abs=tolerance)
    own = data["tn"] / (data["tn"] + data["fp"])
    assert special.expit(lines["Summary curve"][1]).min() == pytest.approx(own.min())


def test_what_the_studies_cannot_show_is_not_drawn():
    data = {"s": [*"ab"], "tp": [21, 52], "fp": [3, 14], "fn": [9, 8], "tn": [67, 36]}
    drawn = lines_of(ff.evaluate(data=data, study="s").plot("roc"))
    assert [*drawn] == ["Summary point", "95% confidence region", "95% prediction region"]
    classic = ff.evaluate(data=data, study="s", intervals="classic")
    assert [*lines_of(classic.plot("roc"))] == ["Summary point"]


def test_a_page_in_french_keeps_names_as_text():
    data = {"s": ["<b>$a$", "b"], "tp": [0, 0], "fp": [3, 9], "fn": [0, 0], "tn": [20, 30]}
    page = ff.evaluate(data=data, study="s").render("html", lang="fr")
    assert "il reconnaît" in page
    assert "Jeffreys" in page
    assert "--study s" in page
    assert "<b>$a$" not in page
    assert "&lt;b&gt;$a$" in page


def test_a_fit_that_runs_off_has_no_limits():
    # One study finds 0 of 2 positives and another 1 of 1, so tau has no finite maximum.
    cells = {"tp": [0, 0, 0, 0, 1], "fp": [0, 0, 1, 1, 1], "fn": [0, 2, 0, 0, 0]}
    data = {"study": list("abcde"), **cells, "tn": [4, 2, 3, 3, 1]}
    result = ff.evaluate(data=data, study="study", intervals="classic")
    recall = result.to_dict()["metrics"]["recall"]
    assert recall["value"] == pytest.approx(1 / 3)
    assert (recall["low"], recall["high"], recall["reason"]) == (None, None, "no_convergence")
    assert result.specificity.reason == "no_convergence"
    # Here the search meets a singular matrix. One study finds 2 of 2, and another 0 of 2.
    cells = {"tp": [0, 0, 2, 0], "fp": [0, 2, 1, 3], "fn": [0, 0, 0, 2], "tn": [4, 4, 1, 1]}
    result = ff.evaluate(data={"study": list("abcd"), **cells}, study="study", intervals="classic")
    assert (result.recall.value, result.recall.reason) == (0.5, "no_convergence")


def test_the_charts_of_a_group_name_it_and_the_table_has_all():
    cells = {"tp": [9, 8, 7, 6], "fp": [1, 2, 3, 4], "fn": [1, 2, 3, 4], "tn": [9, 18, 17, 26]}
    data = {"study": list("abcd"), "test": ["scan", "scan", "strip", "strip"], **cells}
    result = ff.evaluate(data=data, study="study", by="test")
    assert result.plot("forest").get_xlabel().endswith("test: scan")
    assert result.plot("roc_2").get_xlabel().endswith("test: strip")
    assert "All 4 " in " ".join(str(result).split())
