"""Each fast way of counting and ordering runs where it should, and gives the right figure."""

import os
from concurrent import futures

import numpy as np
import pytest
from scipy import special, stats

import fourfold as ff
from fourfold import metrics
from tests.designs.test_grouped import GROUPS, sample
from tests.internals import spy
from tests.white_box.private import BLOCK, LONG

AUC = {
    "evaluate": lambda truth, score, weights=None: (
        ff.evaluate(truth, score=score, weight=weights).roc_auc.value
    ),
    "drop-in": lambda truth, score, weights=None: metrics.roc_auc_score(
        truth, score, sample_weight=weights
    ),
}


def use_cores(monkeypatch, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _process: range(cores), raising=False)


def alternating(pairs):
    """Negative, positive, negative... by rising score: positive k outranks k negatives."""
    return np.tile([0, 1], pairs), np.arange(2.0 * pairs), (pairs + 1) / (2 * pairs)


@pytest.mark.parametrize(
    ("kind", "size", "cores", "blocks", "pools"),
    [
        (np.int64, BLOCK, 2, 1, 0),
        (np.int64, LONG - 2, 2, 4, 0),
        (np.int64, LONG, 2, 4, 1),
        (np.int64, LONG, 1, 4, 0),
        (np.int8, 2 * LONG, 2, 2, 1),
    ],
)
def test_labels_are_counted_by_blocks_and_on_threads_when_long(
    monkeypatch, watch, kind, size, cores, blocks, pools
):
    use_cores(monkeypatch, cores)
    started = spy(monkeypatch, futures, "ThreadPoolExecutor")
    counted = watch("count by blocks")
    truth = np.tile(np.array([0, 1], kind), size // 2)
    counts = ff.evaluate(truth, np.ones(size, kind)).counts
    assert counts == ff.Counts(tp=size // 2, fp=size // 2, fn=0, tn=0)
    assert [len(each) for each in counted] == [blocks]
    assert None not in counted[0]
    assert len(started) == pools


def test_booleans_need_no_comparison(watch):
    truth, ones = np.array([True, False]), watch("find the ones")
    assert metrics.accuracy_score(truth, truth) == 1
    assert [np.shares_memory(block, truth) for block, _count in ones] == [True, True]


@pytest.mark.parametrize("auc", AUC)
@pytest.mark.parametrize(("weights", "value_sorts"), [(None, 1), ([2, 2, 2, 2], 0)])
def test_scores_alone_are_sorted_by_value(watch, auc, weights, value_sorts):
    by_value = watch("sort scores by value")
    assert AUC[auc]([0, 1, 0, 1], [0.1, 0.2, 0.3, 0.4], weights) == 3 / 4
    assert len(by_value) == value_sorts


@pytest.mark.parametrize(("cores", "pieces"), [(1, 2), (2, 3)])
def test_a_large_class_is_sorted_in_pieces(monkeypatch, watch, cores, pieces):
    use_cores(monkeypatch, cores)
    sorts, size = watch("sort in pieces"), 2 * LONG
    started = spy(monkeypatch, futures, "ThreadPoolExecutor")
    score = np.arange(size, 0.0, -1)
    assert metrics.roc_auc_score(score == 11, score) == 10 / (size - 1)
    assert [len(each) for each in sorts] == [pieces]
    assert bool(started) == (cores > 1)


def searches(monkeypatch):
    """The number of scores in each search of a whole class."""
    found = spy(monkeypatch, np, "searchsorted")
    return lambda: [np.size(positions) for positions in found]


@pytest.mark.parametrize(("pairs", "searched"), [(2048, [2048]), (5000, [4])])
def test_many_scores_are_searched_in_runs(monkeypatch, pairs, searched):
    """Only the ends of the runs are sought in the whole class; with no tie, nothing again."""
    truth, score, expected = alternating(pairs)
    sizes = searches(monkeypatch)
    assert metrics.roc_auc_score(truth, score) == expected
    assert sizes() == searched


def test_a_few_ties_are_searched_alone(monkeypatch):
    truth, score, untied = alternating(100)
    score[[1, 3]] = score[[0, 2]]
    sizes = searches(monkeypatch)
    assert metrics.roc_auc_score(truth, score) == pytest.approx(untied - 2 * 0.5 / 100**2)
    assert sizes() == [100, 2]


def test_many_ties_are_searched_once_for_each_score(monkeypatch):
    sizes = searches(monkeypatch)
    assert metrics.roc_auc_score([0, 1] * 90, np.repeat([0.1, 0.2, 0.3], 60)) == 0.5
    assert sizes() == [90, 3]


@pytest.mark.parametrize("design", [None, "weight", "cluster", "fold", "prevalence", "intervals"])
def test_groups_are_not_computed_one_by_one(design, wrap, set_limit):
    set_limit("groups that each get an ICI", GROUPS - 1)
    truth, new, old, _by = sample(200 * GROUPS)
    sizes = {}
    for step in (
        "estimate from counts",
        "estimate from scores",
        "compare from counts",
        "compare from scores",
    ):

        def counting(real, self, *arguments, step=step):
            if not self.confidence.exact:
                sizes.setdefault(step, {})[id(getattr(self, "ranking", self))] = self
            return real(self, *arguments)

        wrap(step, counting)
    rows = np.arange(len(truth))
    columns = {"weight": 1 + (new < 0.5), "cluster": rows // 7, "fold": rows % 5}
    columns |= {"prevalence": 0.05, "intervals": "classic"}
    options = {design: columns[design]} if design else {}
    ff.compare(truth, score=new, baseline_score=old, by=rows % GROUPS, **options).to_dict()
    assert [len(sizes[step]) for step in sorted(sizes)] == [1, 1, 2, 2]


@pytest.mark.parametrize(("groups", "shared"), [(39, 0), (40, 160)])
def test_many_weighted_groups_share_the_work_of_their_draws(watch, groups, shared):
    """A group alone takes its draws from NumPy, and must get the same."""
    truth, score, _old, _by = sample(4000)
    weight, by = 1 + np.arange(4000) % 7, np.minimum(np.arange(4000) ** 2 // 300_000, groups - 1)
    draws = watch("draw from shared attempts")
    found = ff.evaluate(truth, score > 0.1, weight=weight, by=by).groups
    limits = [(found[at].mcc.low, found[at].mcc.high) for at in range(groups)]
    assert len(draws) == shared
    for at in (0, 15, groups - 2):
        alone = ff.evaluate(truth[by == at], score[by == at] > 0.1, weight=weight[by == at]).mcc
        assert limits[at] == pytest.approx((alone.low, alone.high), rel=1e-12)


@pytest.mark.parametrize("digits", [2, 17])
def test_long_plain_scores_give_what_rows_with_a_count_of_one_do(digits, watch):
    """The first are taken in blocks, with no influence for each case."""
    random = np.random.default_rng(0)
    truth = random.random(300_000) < 0.5
    score = special.expit(random.normal(size=len(truth)) + truth - 1).round(digits).clip(0.01, 0.99)
    spreads = watch("sum the influence of each case")
    plain = ff.evaluate(truth, score=score).to_dict()["metrics"]
    assert not spreads
    counted = ff.evaluate(truth, score=score, count=np.ones(len(truth))).to_dict()["metrics"]
    assert len(spreads) == 8
    for name, estimate in plain.items():
        for key in ("value", "low", "high"):
            assert estimate[key] == pytest.approx(counted[name][key], rel=1e-8), name


@pytest.mark.parametrize(("spread", "sandwiches"), [(1, 0), (1e-3, 2)])
def test_one_pass_over_many_scores_gives_their_slope_and_its_sandwich(
    watch, wrap, spread, sandwiches
):
    """Unless they are so alike that the sandwich needs its own, one for each class."""
    random, sizes = np.random.default_rng(0), []
    logits = spread * random.normal(size=2 * LONG) - 1
    score = special.expit(logits)
    truth = random.random(len(score)) < score

    def measured(fit, classes, *arguments):
        sizes.append(sum(len(each.scores) for each in classes))
        return fit(classes, *arguments)

    wrap("pass over scores to fit them", measured)
    again = watch("pass over scores for a sandwich")
    slope = ff.evaluate(truth, score=score).calibration_slope
    assert sizes.count(len(score)) == 1
    assert len(again) == sandwiches
    # Newton's method from the true line, in a basis where nothing cancels.
    x, line = np.array([np.ones(len(score)), logits + 1]), np.array([-1.0, 1.0])
    for _ in range(5):
        fitted = special.expit(line @ x)
        bread = np.linalg.inv(x * fitted * (1 - fitted) @ x.T)
        line += bread @ x @ (truth - fitted)
    squares = (bread[1] @ x * (truth - fitted)) ** 2
    sandwich = sum(squares[rows].sum() * rows.sum() / (rows.sum() - 1) for rows in (truth, ~truth))
    reach = stats.norm.ppf(0.975) * max(sandwich, bread[1, 1]) ** 0.5
    assert tuple(getattr(slope, key) for key in ("low", "value", "high")) == pytest.approx(
        line[1] + reach * np.array([-1, 0, 1]), rel=1e-7
    )


@pytest.mark.parametrize(("prevalence", "tied"), [(0.03, 0.0), (0.5, 0.01), (0.97, 0.9)])
def test_long_arrays_stay_exact_on_any_number_of_cores(monkeypatch, prevalence, tied):
    random, size = np.random.default_rng(0), 2 * LONG + 12_345
    truth = random.random(size) < prevalence
    # Neighbouring doubles of both signs, which any rounding would merge.
    score = (1 + random.permutation(size) * 2.0**-52) * random.choice([-1, 1], size)
    edges = random.choice([-np.inf, -0.0, 0.0, 5e-324, 1.0, np.inf], size)
    score = np.where(random.random(size) < tied, edges, score)
    auc = stats.mannwhitneyu(score[truth], score[~truth]).statistic / (truth.sum() * (~truth).sum())
    pred = (score > 0).astype(np.int64)
    expected = np.bincount(2 * truth + pred).reshape(2, 2).tolist()
    for cores in (1, 2, 5):
        use_cores(monkeypatch, cores)
        assert ff.evaluate(truth, score=score).roc_auc.value == auc, cores
        assert metrics.confusion_matrix(truth.astype(np.int64), pred).tolist() == expected, cores
        third = metrics.confusion_matrix(truth, np.append(pred[:-1], 2))
        assert third[:, 2].tolist() == [1 - truth[-1], truth[-1], 0], cores
        assert third.sum() == size, cores
