"""A score that is both columns of `predict_proba`."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff
from tests.documents import COUNTS, PRED, TRUTH

RISK = np.where(PRED, 0.8, 0.3)
BOTH = np.column_stack([1 - RISK, RISK])


@pytest.mark.parametrize(
    "score",
    [
        BOTH,
        BOTH.astype(np.float16),
        BOTH.tolist(),
        pd.DataFrame(BOTH),
        pd.DataFrame({True: RISK, False: 1 - RISK}),
        pl.DataFrame(BOTH),
    ],
)
@pytest.mark.parametrize("kind", [int, bool, float])
def test_the_column_of_the_positive_class(score, kind):
    result = ff.evaluate(np.array(TRUTH, kind), score=score, threshold=0.5)
    assert (result.counts, len(result.mistakes())) == (COUNTS, 5)


@pytest.mark.parametrize("named", [{"positive": 0}, {"positive": 0, "negative": 1}])
def test_with_0_as_the_positive(named):
    counts = ff.evaluate(TRUTH, score=BOTH, threshold=0.5, **named).counts
    assert counts == ff.Counts(tp=8, fp=3, fn=2, tn=7)


def test_in_a_comparison_and_a_ranking():
    # The AUC of two scores is the mean of the recall, 0.7, and the specificity, 0.8.
    coin = np.full((20, 2), 0.5)
    assert ff.compare(TRUTH, score=coin, baseline_score=BOTH).baseline.roc_auc.value == 0.75
    assert ff.rank(TRUTH, score={"a": coin, "b": BOTH})["b"].roc_auc.value == 0.75


@pytest.mark.parametrize(
    ("truth", "keywords", "words"),
    [
        (np.where(TRUTH, "yes", "no"), {}, '"no", "yes" and not 0 and 1'),
        (np.add(TRUTH, 1), {"positive": 1}, "not 0 and 1"),
        (TRUTH, {"score": np.log(BOTH)}, "add up to 1"),
        (TRUTH, {"score": pd.DataFrame(BOTH, columns=["ill", "well"])}, 'named "ill", "well"'),
        (TRUTH, {"lower_is_positive": True}, "positive class's column"),
    ],
)
def test_what_does_not_say_which_column(truth, keywords, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate(truth, **{"score": BOTH} | keywords)
