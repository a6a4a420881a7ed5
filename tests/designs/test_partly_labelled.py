"""Expected values are worked by hand from docs/methods.md, or are scikit-learn's."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import optimize, stats
from sklearn import metrics

import fourfold as ff
from tests.documents import figures, validate

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")


def tally(alerts, rest, **options):
    """Each is its positives, its negatives and its unlabelled cases."""
    options = {"partly_labelled": True} | options
    return ff.evaluate([1, 0, None] * 2, [1] * 3 + [0] * 3, count=[*alerts, *rest], **options)


def distances(hits, trials):
    low, high = stats.beta.ppf([0.025, 0.975], hits + 0.5, trials - hits + 0.5)
    if hits == 0:
        low, high = 0, 1 - 0.05 ** (1 / trials)
    if hits == 1:
        low = 1 - 0.95 ** (1 / trials)
    return hits / trials - low, high - hits / trials


def codes(result):
    return {caution.code for caution in result.cautions if caution.undermines}


@pytest.fixture(scope="module")
def reviewed():
    random, size = np.random.default_rng(0), 4000
    truth = random.random(size) < 0.2
    raw = [random.normal(size=size) + shift * truth for shift in (2, 1.5)]
    frame = pd.DataFrame({"s": raw[0].round(2), "t": raw[1], "site": random.choice([*"ab"], size)})
    frame["new"], frame["old"] = (frame.s >= 1).astype(int), (frame.t >= 1).astype(int)
    frame["y"] = np.where(random.random(size) < np.where(frame.new, 0.8, 0.2), truth, np.nan)
    return frame


def weighted(frame, *strata):
    groups = frame.groupby(list(strata)).y
    return frame.assign(w=groups.transform("size") / groups.transform("count")).dropna()


def test_one_negative_in_ten_verified():
    result = tally((80, 90, 0), (2, 81, 747))
    assert (result.recall, result.specificity) == pytest.approx((0.8, 0.9))
    assert result.counts == ff.Counts(tp=80, fp=90, fn=20, tn=810)
    assert validate(result.to_dict())["input"]["left_out"]["missing_truth"] == 0
    assert str(result).startswith("Allowing for who got a label, it finds about 80% of the pos")


@pytest.mark.parametrize("missed", [0, 1, 7])
def test_limits_of_the_true_rate(missed):
    result = tally((30, 10, 60), (missed, 50 - missed, 850))
    q, p1, p0 = 0.1, 0.75, missed / 50
    terms = np.array([distances(30, 40), distances(missed, 50), distances(100, 1000)])
    down, up = np.sqrt(np.array([q, 1 - q, p1 - p0]) ** 2 @ terms**2)
    rate = q * p1 + (1 - q) * p0
    found = result.prevalence
    assert (found.value, found.low, found.high) == pytest.approx((rate, rate - down, rate + up))
    assert result.precision.low == pytest.approx(0.75 - distances(30, 40)[0])


def test_limits_of_recall_are_those_of_a_ratio():
    """With so many cases the alert rate is known, and logit(recall) = logit(q) + ln(p1 / p0)."""
    found = tally((30, 10, 10**10 - 40), (4, 96, 9 * 10**10 - 100)).recall
    (d1, u1), (d0, u0) = distances(30, 40), distances(4, 100)
    low = optimize.brentq(lambda r: 0.75 - r * 0.04 - math.hypot(d1, r * u0), 0, 18)
    high = optimize.brentq(lambda r: r * 0.04 - 0.75 - math.hypot(u1, r * d0), 19, 1000)
    assert (found.low, found.high) == pytest.approx([r / (r + 9) for r in (low, high)], rel=1e-6)


def test_no_miss_seen_is_no_proof():
    result = tally((200, 50, 0), (0, 30, 9720), require="recall>=0.9")
    assert (result.recall.value, result.outcome) == (1, "unproven")
    assert result.recall.low < 0.2


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_a_stratum_with_no_label(lang):
    truth, score = [1, 1, 0, None, None], [0.9, 0.8, 0.7, 0.2, 0.1]
    result = ff.evaluate(truth, score=score, partly_labelled=True, cost_fn=2, prevalence=0.1)
    document = validate(result.to_dict())
    known = {name for name, found in document["metrics"].items() if found["value"] is not None}
    assert (known, "counts" in document) == ({"precision", "alert_rate", "alerts"}, False)
    assert result.roc_auc.reason == result.recall.reason == "unlabelled_stratum"
    assert "<svg" in result.render("html", lang=lang)
    with pytest.raises(ff.InputError, match="none has a label"):
        result.curve("roc")
    with pytest.raises(ff.InputError, match="none has a label"):
        ff.choose_threshold(truth, score, pred=[1, 1, 1, 0, 0], partly_labelled=True, cost_fn=2)


def test_the_labels_advised_halve_the_interval():
    before = tally((30, 10, 9960), (5, 45, 89950))
    more = [each["more_labels"] for each in before.to_dict()["labelling"]["strata"]]
    n1, n0 = 40 + more[0], 50 + more[1]
    x1, x0 = round(0.75 * n1), round(0.1 * n0)
    after = tally((x1, n1 - x1, 10_000 - n1), (x0, n0 - x0, 90_000 - n0))
    widths = [each.prevalence.high - each.prevalence.low for each in (before, after)]
    assert widths[1] / widths[0] == pytest.approx(0.5, abs=0.015)
    # Neyman's shares: 0.1 sqrt(0.75 * 0.25) against 0.9 sqrt(0.1 * 0.9) leave the alerts enough.
    assert more[0] == 0


def test_scores_are_weighted_by_stratum(reviewed):
    result = ff.evaluate("y", "new", score="s", data=reviewed, partly_labelled=True, by="site")
    parts = [reviewed, *(part for _site, part in reviewed.groupby("site"))]
    for found, part in zip((result, *result.groups), parts, strict=True):
        rows = weighted(part, "new")
        assert found.roc_auc == pytest.approx(
            metrics.roc_auc_score(rows.y, rows.s, sample_weight=rows.w)
        )
        assert found.f1 == pytest.approx(metrics.f1_score(rows.y, rows.new, sample_weight=rows.w))
    assert codes(result) == set()


def test_a_comparison_crosses_the_predictions(reviewed):
    result = ff.compare("y", "new", baseline="old", data=reviewed, partly_labelled=True)
    rows = weighted(reviewed, "new", "old")
    for name, of in (("recall", metrics.recall_score), ("mcc", metrics.matthews_corrcoef)):
        new, old = (of(rows.y, rows[side], sample_weight=rows.w) for side in ("new", "old"))
        assert result.differences[name] == pytest.approx(new - old)
        assert result.baseline[name] == pytest.approx(old)
        assert 0 < result.differences[name].low < new - old
    assert len(validate(result.to_dict())["labelling"]["strata"]) == 4


def test_only_the_disagreements_need_labels_for_a_difference_in_accuracy():
    result = ff.compare(
        [1, 0, 1, 0, None, None],
        [1, 1, 0, 0, 1, 0],
        baseline=[0, 0, 1, 1, 1, 0],
        count=[40, 10, 5, 25, 120, 800],
        partly_labelled=True,
    )
    assert result.differences["accuracy"] == pytest.approx((40 + 25 - 10 - 5) / 1000)
    assert 0 < result.differences["accuracy"].low < 0.05
    assert result.differences["recall"].reason == "unlabelled_stratum"
    assert "2 kinds of case have no label" in result.render("html")
    said = " ".join(str(result).split())
    assert said.startswith("Against the baseline, the candidate is better on accuracy (+5.0 pt).")
    assert "the labels tell nothing of recall and specificity" in said


def test_a_threshold_is_chosen_on_the_weights_of_the_decisions_in_force(reviewed):
    rows = weighted(reviewed, "new")
    costs = {
        cut: rows.w @ (5 * rows.y * (rows.s < cut) + (1 - rows.y) * (rows.s >= cut)) / 4000
        for cut in set(rows.s)
    }
    options = {"data": reviewed, "partly_labelled": True}
    for told in ({"pred": "new"}, {"labelled_by": "new"}):
        choice = ff.choose_threshold("y", "s", cost_fn=5, **options, **told)
        assert costs[choice.threshold] == pytest.approx(min(costs.values()))
        assert choice.cost == pytest.approx(min(costs.values()))
    with pytest.raises(ff.InputError, match="decisions that were in force"):
        ff.choose_threshold("y", "s", cost_fn=5, **options)


def test_labels_that_followed_another_threshold_are_noticed(reviewed):
    options = {"score": "s", "threshold": 0, "data": reviewed, "partly_labelled": True}
    misled = ff.evaluate("y", **options, require="recall>=0.5")
    assert (codes(misled), misled.outcome) == ({"labels_depend_on_more"}, "unproven")
    told = ff.evaluate("y", **options, labelled_by="new")
    rows = weighted(reviewed.assign(now=reviewed.s >= 0), "new", "now")
    assert told.precision == pytest.approx(
        metrics.precision_score(rows.y, rows.now, sample_weight=rows.w)
    )
    assert codes(told) == set()


def test_a_site_that_labels_more_is_noticed(reviewed):
    uneven = reviewed.assign(y=reviewed.y.where((reviewed.site == "a") | (reviewed.index < 1500)))
    options = {"data": uneven, "partly_labelled": True, "by": "site"}
    assert codes(ff.evaluate("y", "new", **options)) == {"labels_depend_on_more"}
    assert codes(ff.evaluate("y", "new", **options, labelled_by="site")) == set()


def test_without_the_option(reviewed):
    fires = {"labels_depend_on_prediction"}
    assert codes(ff.evaluate("y", score="s", data=reviewed)) == fires
    assert codes(ff.compare("y", "old", baseline="new", data=reviewed)) == fires
    with pytest.raises(ff.InputError, match="partly_labelled=True"):
        ff.choose_threshold("y", "s", data=reviewed, cost_fn=5)
    uneven = (80, 90, 0), (2, 81, 747)
    assert not tally(*uneven, partly_labelled=False, require="recall>=0.8", missing="drop").passed
    assert codes(tally(*uneven, partly_labelled=False, weight=[1] * 3 + [10] * 3)) == set()
    assert codes(tally(*uneven, partly_labelled=False, weight=[2] * 6)) == fires
    # Beyond chance, but too little to matter.
    slightly = (40_000, 10_000, 50_000), (2000, 50_000, 48_000)
    assert codes(tally(*slightly, partly_labelled=False)) == set()


def test_labels_missing_at_random_do_not_trouble_a_threshold():
    random = np.random.default_rng(0)
    p = random.random(2000)
    truth = np.where(random.random(2000) < 0.5, random.random(2000) < p, np.nan)
    assert codes(ff.choose_threshold(truth, p, cost_fn=2)) == set()


@pytest.mark.parametrize(
    ("policy", "recall"), [("exclude", 40 / 60), ("positive", 70 / 90), ("wrong", 40 / 90)]
)
def test_indeterminate_results_are_a_stratum(policy, recall):
    result = ff.evaluate(
        [1, 0, None] * 3,
        [*"111000???"],
        count=[20, 5, 25, 2, 18, 180, 3, 1, 36],
        partly_labelled=True,
        indeterminate="?",
        indeterminate_as=policy,
    )
    assert result.recall == pytest.approx(recall)
    tables = result.to_dict()["indeterminate"]["tables"]
    assert tables["candidate"]["indeterminate"] == {"positives": 30, "negatives": 10}


def test_every_source_gives_the_same(reviewed, tmp_path, cli):
    options = {"truth": "y", "pred": "new", "score": "s", "partly_labelled": True}
    options["labelled_by"] = "site"
    expected = figures(ff.evaluate(data=reviewed, **options))
    reviewed.to_csv(tmp_path / "all.csv", index_label="id")
    reviewed.to_parquet(tmp_path / "all.parquet")
    for source in (pl.from_pandas(reviewed).lazy(), tmp_path / "all.csv", tmp_path / "all.parquet"):
        assert figures(ff.evaluate(data=source, **options)) == expected
    reviewed.drop(columns="y").to_csv(tmp_path / "answers.csv", index_label="id")
    join = {"data": tmp_path / "answers.csv", "truth_file": tmp_path / "labels.csv", "id": "id"}
    reviewed[["y"]].dropna().to_csv(join["truth_file"], index_label="id")
    assert figures(ff.evaluate(**join, **options)) == expected
    reviewed[["y", "site"]].dropna().to_csv(join["truth_file"], index_label="id")
    with pytest.raises(ff.InputError, match="the unlabelled rows lack it"):
        ff.evaluate(**join, **options)


@pytest.mark.parametrize("other", [{"fold": [1, 2] * 3}, {"intervals": "classic"}])
def test_refused_by_name(other):
    with pytest.raises(ff.InputError, match=f"partly_labelled=True and {next(iter(other))}="):
        tally((8, 2, 5), (1, 9, 50), **other)


def test_an_unlabelled_row_needs_its_count():
    with pytest.raises(ff.InputError, match="has no value"):
        tally((8, 2, None), (1, 9, 50))


def test_sites_that_are_alike_do_not_narrow_an_interval():
    """Forty sites have 12 positives in 400 labels, one at most in each: as one stratum would."""
    counts = [n for site in range(40) for n in (site < 12, 10 - (site < 12), 10**6)]
    options = {"partly_labelled": True, "labelled_by": np.arange(40).repeat(3)}
    result = ff.evaluate([1, 0, None] * 40, [0] * 120, count=np.array(counts), **options)
    assert result.prevalence.low == pytest.approx(0.03 - distances(12, 400)[0], abs=5e-4)


def test_gaps_that_may_mean_something_else():
    with pytest.raises(ff.InputError, match="only positives and empty cells"):
        tally((8, 0, 5), (1, 0, 50))
    assert tally((8, 0, 5), (1, 0, 50), negative=0).precision == 1
    with pytest.raises(ff.InputError, match="would undo"):
        tally((8, 2, 5), (1, 9, 50), score=[0.9, 0.8, None, 0.4, 0.1, None])


def test_a_validation_with_an_unlabelled_stratum_gives_no_rate():
    validation = ff.evaluate(
        [1, 0, 1, 0, None],
        [*"1100?"],
        count=[90, 10, 10, 190, 300],
        partly_labelled=True,
        indeterminate="?",
        indeterminate_as="negative",
    )
    result = ff.true_rate(alerts=180, total=1000, validation=validation, require="rate<=20%")
    assert (result.rate.reason, result.outcome) == ("unlabelled_stratum", "no_data")
    assert "the true rate is unknown" in str(result)
    assert "<html" in result.render("html")
    validate(result.to_dict())
