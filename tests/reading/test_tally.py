"""A tally of batches gives what one call on all the rows gives."""

import copy
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings(
    "ignore::fourfold.RowsLeftOutWarning", "ignore::fourfold.CautionWarning"
)
RANDOM, SIZE = np.random.default_rng(0), 1200
TRUTH = RANDOM.integers(2, size=SIZE)
SCORE = 1 / (1 + np.exp(1 - 2 * TRUTH - RANDOM.normal(size=SIZE)))
PRED, OLD = (SCORE >= 0.5).astype(int), (SCORE >= 0.7).astype(int)
SITE = RANDOM.choice(["north", "south", "é"], SIZE)
CLASSES = RANDOM.choice(["cat", "dog", "fox"], (2, SIZE))
PROBABILITIES = RANDOM.dirichlet([1, 1, 1], SIZE)


def cut(values, part):
    return {k: v[part] for k, v in values.items()} if isinstance(values, dict) else values[part]


def tallied(resolution=None, truth=None, **columns):
    """By three workers, in batches of 50."""
    workers = [ff.Tally(resolution=resolution) for _worker in range(3)]
    for at in range(SIZE // 50):
        part = slice(50 * at, 50 * at + 50)
        own = {name: cut(values, part) for name, values in columns.items()}
        workers[at % 3].update(None if truth is None else truth[part], **own)
    return sum(pickle.loads(pickle.dumps(each)) for each in workers)


def assert_alike(ours, theirs):
    assert ours.to_flat_dict() == pytest.approx(theirs.to_flat_dict(), nan_ok=True)
    assert ours.to_dict()["input"] == theirs.to_dict()["input"]
    assert str(ours) == str(theirs)


JUDGE = {"validation": ff.Counts(tp=90, fn=10, fp=10, tn=190)}
WITH_GAPS = np.where(np.arange(SIZE) % 40, TRUTH, np.nan)


@pytest.mark.parametrize(
    ("question", "columns", "options"),
    [
        (ff.evaluate, {"pred": PRED}, {}),
        (ff.evaluate, {"pred": PRED, "score": SCORE, "by": SITE}, {"reference": "north"}),
        (ff.evaluate, {"pred": PRED, "by": {"site": SITE, "old": OLD}}, {}),
        (ff.evaluate, {"truth": WITH_GAPS, "pred": PRED}, {"require": "recall>=0.5"}),
        (ff.evaluate, {"score": np.c_[1 - SCORE, SCORE]}, {"threshold": 0.3}),
        (ff.compare, {"pred": PRED, "baseline": OLD}, {}),
        (ff.compare, {"score": SCORE, "baseline_score": PROBABILITIES[:, 0]}, {}),
        (ff.choose_threshold, {"score": SCORE}, {"optimize": "f1"}),
        (ff.rank, {"pred": {"new": PRED, "old": OLD}}, {"metric": "f1"}),
        (ff.rank, {"score": {"new": SCORE, "old": PROBABILITIES[:, 0]}}, {}),
        (ff.choose_zones, {"score": SCORE}, {}),
        (ff.true_rate, {"truth": None, "pred": PRED, "by": SITE}, JUDGE),
        (ff.evaluate_classes, {"truth": CLASSES[0], "pred": CLASSES[1], "by": SITE}, {}),
        (ff.evaluate_classes, {"truth": CLASSES[0], "score": PROBABILITIES}, {}),
        (
            ff.evaluate_classes,
            {
                "truth": CLASSES[0],
                "score": dict(zip(["fox", "cat", "dog"], PROBABILITIES.T, strict=True)),
            },
            {},
        ),
    ],
)
def test_the_same_as_one_call(question, columns, options):
    columns = {"truth": TRUTH} | columns
    assert_alike(question(data=tallied(**columns), **options), question(**columns, **options))


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.float16])
@pytest.mark.parametrize("step", [0.01, 0.35])
@pytest.mark.parametrize("lower", [False, True])
def test_the_same_under_a_resolution(kind, step, lower):
    score = np.where(np.arange(SIZE) % 3, SCORE, SCORE.round(1)).astype(kind)
    score[::97] = np.nan
    options = {"threshold": 0.7, "lower_is_positive": lower}
    assert_alike(
        ff.evaluate(data=tallied(step, TRUTH, score=score), **options),
        ff.evaluate(TRUTH, score=score, resolution=step, **options),
    )


def test_each_question_takes_the_columns_that_it_needs():
    tally = tallied(None, TRUTH, pred=PRED, score=SCORE, by={"site": SITE, "old": OLD})
    assert ff.evaluate(data=tally, threshold=0.7).counts.tp == (TRUTH & OLD).sum()
    assert len(ff.evaluate(data=tally, by="site").groups) == 3
    assert ff.choose_threshold(data=tally, optimize="f1").threshold in SCORE
    rate = ff.true_rate(data=tally, validation=tally, by="site").rate
    assert rate.value == pytest.approx(TRUTH.mean())


class Tensor:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


def test_any_container_and_type_and_a_buffer_that_is_used_again():
    tally, buffer = ff.Tally(), np.array([[1], [1], [1]])
    tally.update(Tensor(buffer), buffer[:, 0])
    buffer[:] = 0
    tally.update([True, False], pl.Series([False, True]))
    tally.update(np.array([0, 1, np.nan], np.float32), pd.Series([0, None, 1], dtype="Int64"))
    tally.update([], [])
    tally.update(["0", None], np.array([0, 0], np.uint8))
    result = ff.evaluate(data=tally)
    assert result.counts == ff.Counts(tp=3, fn=1, fp=1, tn=2)
    assert len(tally) == result.to_dict()["input"]["rows"] == 10


@pytest.mark.parametrize(
    ("batch", "words"),
    [
        ({"pred": [1]}, "Give one per case"),
        ({"pred": [0.9, 0.2]}, "which is no label"),
        ({"pred": [[0.1, 0.9], [0.8, 0.2]]}, "two columns"),
        ({"pred": np.array([{}, {}])}, "one plain value"),
        ({"pred": None}, "needs pred"),
        ({"score": [0.5, 0.5]}, "The tally has truth, pred,"),
        ({"score": ["high", "low"]}, "must hold numbers"),
        ({"truth": np.arange(2000), "pred": np.arange(2000)}, "1,000"),
        ({"truth": pd.Series([1, 0], ["a", "b"]), "pred": pd.Series([1, 0], ["b", "a"])}, "order"),
    ],
)
def test_a_bad_batch_leaves_it_as_it_was(batch, words):
    tally = ff.Tally()
    tally.update([1, 0], [1, 1])
    before = pickle.dumps(tally)
    with pytest.raises(ff.InputError, match=words):
        tally.update(**{"truth": [1, 0], "pred": [1, 0]} | batch)
    assert pickle.dumps(tally) == before


def test_sums_copies_and_results_are_apart_from_it():
    tally = ff.Tally()
    tally.update([1, 0], [1, 1])
    total, twin, result = tally + tally + ff.Tally(), copy.copy(tally), ff.evaluate(data=tally)
    tally.update([1], [0])
    sizes = [ff.evaluate(data=each).counts.total for each in (tally, total, twin)]
    assert (sizes, result.counts.total) == ([3, 4, 2], 2)


@pytest.mark.parametrize(
    ("work", "words"),
    [
        (lambda t: ff.evaluate(data=t, threshold=0.333), "must be a multiple"),
        (lambda t: ff.evaluate(data=t, resolution=0.001), "must be a multiple"),
        (lambda t: ff.evaluate(data=t, weight=np.ones(SIZE)), "only the columns of its batches"),
        (lambda t: ff.evaluate(data=t, threshold=0.5).mistakes(), "no rows to list"),
        (lambda t: ff.choose_zones(data=t), "needs exact scores"),
        (lambda t: t + tallied(0.1, TRUTH, score=SCORE), "differ in resolution"),
        (lambda t: t + tallied(0.01, TRUTH, score=SCORE, by=SITE), "The tally has"),
        (lambda _t: ff.evaluate(data=ff.Tally()), "no rows"),
    ],
)
def test_what_it_cannot_tell_is_refused(work, words):
    with pytest.raises(ff.InputError, match=words):
        work(tallied(0.01, TRUTH, score=SCORE))


def test_its_memory_does_not_grow():
    tally, random, held = ff.Tally(resolution=0.01), np.random.default_rng(0), []
    tracemalloc.start()
    for _batch in range(600):
        tally.update(WITH_GAPS, PRED, score=random.random(SIZE))
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert max(held[300:]) < 1.1 * max(held[:100])
    assert len(pickle.dumps(tally)) < 30_000
    assert ff.evaluate(data=tally).counts.tp == 600 * ((WITH_GAPS == 1) & PRED).sum()
