"""A score at several cut-offs, and the bands between them, on synthetic data."""

import math
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest
from matplotlib.text import Text
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import fourfold as ff
from tests.documents import DATA, limits, load, validate

REFERENCE = load("reference/marker.json")
CALIBRATED = {"score": "score_a", "data": DATA / "reference/calibrated.csv"}
# Of 20 positives and 40 negatives, those that score 1, 2 and 3.
POSITIVES, NEGATIVES = [2, 6, 12], [28, 8, 4]
TRUTH = np.repeat([1, 0], [20, 40])
SCORE = np.repeat([1.0, 2, 3] * 2, [*POSITIVES, *NEGATIVES])


def triples(estimates):
    return np.array([[each.value, each.low, each.high] for each in estimates])


def test_classic_figures_are_those_of_epir():
    result = ff.evaluate(**CALIBRATED, cutoff=REFERENCE["cutoffs"], intervals="classic")
    names = ("recall", "specificity", "precision", "npv", "lr_positive", "lr_negative")
    for at, expected in zip(result.cutoffs, REFERENCE["at"], strict=True):
        assert triples(map(at.metrics.get, names)) == pytest.approx(np.array(expected))
    for band, expected in zip(result.bands, REFERENCE["bands"], strict=True):
        found = triples([band.share, band.likelihood_ratio, band.post_test])
        assert found == pytest.approx(np.array(expected))


def test_the_roc_band_is_near_the_bootstrap_of_proc():
    rates, low, high = ff.evaluate(**CALIBRATED).curve("roc_band").values()
    for name, own in (("low", low), ("high", high)):
        assert np.interp(REFERENCE["rates"], rates, own) == pytest.approx(REFERENCE[name], abs=0.02)


def test_bands_have_koopmans_limits_and_follow_bayes_rule():
    result = ff.evaluate(TRUTH, score=SCORE, cutoff=[3, 2, 3], prevalence="10%")
    document = validate(result.to_dict())
    assert [(b["low"], b["high"]) for b in document["bands"]] == [(None, 2), (2, 3), (3, None)]
    assert document["cutoffs"][0]["counts"] == {"tp": 18, "fp": 12, "fn": 2, "tn": 28}
    for at, (band, ill, well) in enumerate(zip(result.bands, POSITIVES, NEGATIVES, strict=True)):
        ends = confint_proportions_2indep(
            ill, 20, well, 40, method="score", compare="ratio", correction=False
        )
        ratios = np.array([2 * ill / well, *ends])
        assert triples([band.likelihood_ratio])[0] == pytest.approx(ratios, rel=1e-4)
        assert triples([band.post_test])[0] == pytest.approx(ratios / (ratios + 9), rel=1e-4)
        assert band.share.value == pytest.approx(0.1 * ill / 20 + 0.9 * well / 40)
        assert document["bands"][at]["post_test"]["value"] == band.post_test.value
    stated = result.at_prevalence(0.1).cutoffs[1].metrics
    assert (stated["precision"].value, stated["recall"].value) == pytest.approx((0.4, 0.6))
    assert "accuracy" not in stated  # the sample's would pass for the population's
    assert result.to_flat_dict()["likelihood_ratio_at_band_2_to_3"] == pytest.approx(1.5)


def test_where_low_is_positive_a_band_includes_its_upper_bound():
    result = ff.evaluate(TRUTH, score=4 - SCORE, cutoff=[1, 2], lower_is_positive=True)
    assert [band.positives for band in result.bands] == POSITIVES[::-1]
    assert [at.counts.tp for at in result.cutoffs] == [12, 18]
    assert ">1 to 2" in str(result)


def test_no_default_threshold_is_taken():
    result = ff.evaluate(TRUTH, score=SCORE / 4, cutoff=["40%", 0.7])
    assert result.to_dict().keys().isdisjoint({"threshold", "counts", "verdicts"})
    assert "threshold of 0.5" not in str(result)
    with pytest.raises(ff.InputError, match="beside the cut-offs"):
        ff.evaluate(TRUTH, score=SCORE / 4, cutoff=0.4, require="recall>=0.5")


def test_as_many_positives_as_negatives_give_no_probability_as_the_answer():
    answer = str(ff.evaluate(TRUTH[:40], score=np.r_[SCORE[:20], SCORE[40:]], cutoff=3))
    assert "The likelihood ratio is 0.500" in answer
    assert "probability of being" not in answer


def test_a_cutoff_is_read_at_the_precision_of_the_scores():
    result = ff.evaluate([0, 1, 1], score=np.float32([0.1, 0.7, 0.9]), cutoff=0.7)
    assert result.cutoffs[0].counts.tp == 2


def test_among_risks_in_percent_a_cutoff_may_have_its_sign():
    result = ff.evaluate(TRUTH, score=20 * SCORE, cutoff=["50%", 30], score_type="percent")
    assert [(band.low, band.positives) for band in result.bands] == [(None, 2), (30, 6), (50, 12)]


def test_a_french_workbook_names_each_cutoff_and_band(tmp_path):
    ff.evaluate(TRUTH, score=SCORE, cutoff=[1.5, 3]).save(tmp_path / "bands.xlsx", lang="fr")
    sheets = openpyxl.load_workbook(tmp_path / "bands.xlsx")
    cells = {" ".join(str(cell).split()) for row in sheets["Estimations"].values for cell in row}
    assert {"Rappel (≥ 1,5)", "Probabilité post-test (1,5 à <3)"} <= cells


def test_bands_that_lack_a_class_or_any_case():
    result = ff.evaluate([0, 0, 0, 1, 1], score=[1, 1, 2, 2, 9], cutoff=[2, 4, 6])
    none, _mixed, empty, all_ = (band.likelihood_ratio for band in result.bands)
    assert (none.value, none.low, all_.value, all_.high) == (0, 0, math.inf, math.inf)
    assert 0 < none.high < math.inf
    assert 0 < all_.low < math.inf
    assert (math.isnan(empty.value), empty.reason) == (True, "empty_band")
    assert "An empty band has no likelihood ratio" in " ".join(str(result).split())
    validate(result.to_dict())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"score": SCORE / 4, "cutoff": [0.4, 50]}, "from 0 to 1"),
        ({"score": SCORE, "cutoff": [10, 20]}, "run from 1 to 3"),
        ({"score": SCORE, "cutoff": "1,2,3"}, "one number"),
        ({"score": SCORE, "cutoff": "never"}, "one number"),
        ({"pred": TRUTH[::-1], "cutoff": 2}, "no effect without score="),
        ({"score": SCORE, "cutoff": 2, "resolution": 0.5}, "exact scores"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate(TRUTH, **options)


def test_a_cutoff_past_a_limit_of_detection_is_refused():
    with pytest.raises(ff.InputError, match="on which side"):
        ff.evaluate([0, 0, 1, 1], score=["<5", "6", "7", "9"], cutoff=[3, 7])


def test_weights_groups_and_clusters():
    weight = np.where(TRUTH, 1, 5)
    weighted = ff.evaluate(TRUTH, score=SCORE, cutoff=[2, 3], weight=weight).bands[2]
    assert (weighted.negatives, weighted.post_test.value) == pytest.approx((20, 12 / 32))
    twice = {"truth": np.tile(TRUTH, 2), "score": np.tile(SCORE, 2), "cutoff": [2, 3]}
    group = ff.evaluate(**twice, by=np.arange(120) // 60).groups[1]
    assert [band.negatives for band in group.bands] == NEGATIVES
    # A copy in the same cluster adds nothing.
    copied = ff.evaluate(**twice, cluster=np.arange(120) % 60).bands[2].share
    assert limits(copied) == pytest.approx(proportion_confint(16, 60, method="wilson"), abs=0.005)


def test_uneven_labels_withhold_every_band_until_they_are_allowed_for():
    frame = pd.DataFrame({"truth": np.tile(TRUTH, 10), "score": np.tile(SCORE, 10)})
    frame["sent"] = frame.score >= 2
    frame["truth"] = frame.truth.where(frame.sent | (frame.index < 120))
    with pytest.warns(ff.CautionWarning), pytest.warns(ff.RowsLeftOutWarning):
        result = ff.evaluate("truth", score="score", data=frame, cutoff=[2, 3])
    assert {band.post_test.reason for band in result.bands} == {"labels_depend_on_prediction"}
    assert result.bands[0].share.value == 0.5  # it needs no truth
    options = {"score": "score", "data": frame, "cutoff": [2, 3], "partly_labelled": True}
    ratios = [band.likelihood_ratio.value for band in ff.evaluate("truth", "sent", **options).bands]
    assert ratios == pytest.approx([1 / 7, 1.5, 6])


@pytest.mark.parametrize("cutoffs", [[0.1, 0.3, 0.6], np.linspace(0.01, 0.9, 30).round(2)])
def test_the_roc_chart_is_square_and_its_labels_are_apart(cutoffs):
    ax = ff.evaluate(**CALIBRATED, cutoff=cutoffs).plot("roc")
    ax.figure.draw_without_rendering()
    assert ax.bbox.width == pytest.approx(ax.bbox.height)
    assert len(ax.texts) == min(len(cutoffs), 16)
    boxes = [*map(Text.get_window_extent, ax.texts), ax.get_legend().get_window_extent()]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    auc, band, _cutoff = (text.get_text() for text in ax.get_legend().get_texts())
    assert (auc.count("0."), band) == (3, "95% interval, pointwise")
