"""Simulated limits depend on neither which side is the candidate nor what clusters are called."""

import numpy as np
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def sample(seed, size):
    """Synthetic, with tied scores and few weights."""
    random = np.random.default_rng(seed)
    truth = random.random(size) < 0.45
    rows = {name: truth ^ (random.random(size) < 0.25) for name in "abc"}
    rows |= {
        "truth": truth,
        "score": np.round(0.3 + 0.3 * truth + random.normal(0, 0.2, size), 1).clip(0.05, 0.95),
        "weight": random.choice([1.1, 2.3, 7.7], size),
        "slide": random.integers(size // 3, size=size),
        "site": random.integers(size // 6, size=size),
    }
    rows["third"] = rows["slide"] % 3
    checked = random.random(size) < 0.5 + 0.2 * rows["a"] + 0.2 * rows["b"]
    return rows | {"checked": np.where(checked, truth, np.nan)}


def renamed(rows):
    random = np.random.default_rng(0)
    names = {n: (rows[n].max() - rows[n] + 1) % (rows[n].max() + 1) for n in ("slide", "third")}
    order = random.permutation(len(rows["truth"]))
    return {name: column[order] for name, column in (rows | names).items()}


def same(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-12, nan_ok=True)


def assert_mirrored(first, second):
    for name, ours in first.differences.items():
        theirs = second.differences[name]
        assert (ours.low, ours.high, ours.p) == same((-theirs.high, -theirs.low, theirs.p)), name
        ours, theirs = first.candidate[name], second.baseline[name]
        assert (ours.low, ours.high) == same((theirs.low, theirs.high)), name
    for pair in zip(first.groups, second.groups, strict=True):
        assert_mirrored(*pair)


DESIGNS = {
    "plain": {},
    "weights": {"weight": "weight"},
    "clusters": {"cluster": "slide"},
    "folds": {"fold": "third", "weight": "weight", "cluster": "slide"},
    "partly labelled": {"truth": "checked", "partly_labelled": True, "labelled_by": "third"},
    "a few groups": {"by": "third"},
    "many groups": {"by": "site"},
}


@pytest.mark.parametrize("design", DESIGNS)
def test_exchanging_the_sides_mirrors_every_difference(design):
    options = {"truth": "truth", "data": sample(0, 240), **DESIGNS[design]}
    first, second = (ff.compare(pred=a, baseline=b, **options) for a, b in ("ab", "ba"))
    assert first.differences["f1"].low < first.differences["f1"].high
    assert_mirrored(first, second)


@pytest.mark.parametrize("groups", [1, 40])
def test_two_sides_with_the_same_counts_get_limits_that_are_opposites(groups):
    truth, first, second = np.tile(
        [[1, 1, 1, 0, 0, 0], [1, 1, 0, 1, 0, 0], [1, 0, 1, 0, 1, 0]], groups
    )
    result = ff.compare(truth, first, baseline=second, by=np.arange(groups).repeat(6))
    difference = result.groups[0].differences["f1"]
    assert difference.low == -difference.high < 0


def test_a_ranking_does_not_depend_on_the_order_given():
    boards = (
        ff.rank("truth", [*names], data=sample(0, 120), metric="f1") for names in ("abc", "cab")
    )
    first, second = ([(c.name, c.behind_best) for c in board.classifiers] for board in boards)
    assert first == second


@pytest.mark.parametrize("design", ["clusters", "folds", "partly labelled"])
@pytest.mark.parametrize(("seed", "size"), [(0, 120), (3, 16)])
def test_renaming_clusters_folds_or_strata_changes_no_limit(design, seed, size):
    rows, options = sample(seed, size), {"truth": "truth", "pred": "a", **DESIGNS[design]}
    first, second = (ff.evaluate(score="score", data=d, **options) for d in (rows, renamed(rows)))
    assert first.to_flat_dict() == same(second.to_flat_dict())


@pytest.mark.parametrize("seed", [13, 53])
def test_nor_in_repeats_where_two_clusters_are_alike_in_only_one(seed):
    rows = {name: np.tile(column, 2) for name, column in sample(seed, 24).items()}
    rows["repeat"], rows["slide"] = np.arange(2).repeat(24), np.tile(np.arange(24), 2)
    rows["third"] = rows["slide"] // (1 + rows["repeat"]) % 2
    rows["score"][:24], rows["weight"] = (
        np.where(rows["a"][:24], 0.6, 0.4),
        rows["weight"].round(-1) + 1,
    )
    options = {"score": "score", "repeat": "repeat", **DESIGNS["folds"]}
    first, second = (ff.evaluate("truth", data=d, **options).roc_auc for d in (rows, renamed(rows)))
    assert first.low == same(second.low)
    assert first.low < first.high


@pytest.mark.parametrize("weight", [None, "weight"])
@pytest.mark.parametrize(("seed", "size"), [(0, 120), (2, 16)])
def test_nor_a_threshold_and_its_bootstrap(weight, seed, size):
    options = {"optimize": "f1", "require": "recall>=0.3", "cluster": "slide", "weight": weight}
    rows = sample(seed, size)
    first, second = (
        ff.choose_threshold("truth", "score", data=each, **options)
        for each in (rows, renamed(rows))
    )
    assert first.to_flat_dict() == same(second.to_flat_dict())


def test_a_perfect_recall_in_clusters_does_not_depend_on_the_unit_of_the_weights():
    """Its derivative is zero, which rounding turned into a design effect."""
    rows = sample(1, 60)
    found = [
        ff.evaluate(
            rows["truth"], rows["truth"], weight=rows["weight"] * unit, cluster=rows["site"]
        )
        for unit in range(1, 30)
    ]
    assert [each.recall.low for each in found] == same([found[0].recall.low] * len(found))
