"""Sentences that must say just what was read and done."""

import re

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.report.test_advice import EXAMPLES, FRAME, on_one_line

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_the_decisions_behind_the_labels_are_not_the_index_test():
    options = {"pred": "said", "partly_labelled": True, "optimize": "f1", "vocabulary": "clinical"}
    text = str(ff.choose_threshold("checked", "risk", data=FRAME, **options))
    assert ('Results that led to verification: "said"' in text, "Index test:" in text) == (
        True,
        False,
    )


def test_whole_numbers_that_a_frame_stores_as_floats(write, tmp_path):
    frame = pd.DataFrame({"truth": [1, 0, np.nan, 1], "pred": [1, 0, 0, 0]})
    frame.to_parquet(tmp_path / "a.parquet")
    for data in (frame, tmp_path / "a.parquet"):
        assert 'Truth: "truth"; positive is "1"; negative is "0".' in str(ff.evaluate(data=data))
    assert 'positive is "1.0"' in str(ff.evaluate(data=write("truth,pred\n1.0,1\n0.0,0\n")))


def test_where_more_labels_would_help_a_ranking():
    frame = pd.read_csv(EXAMPLES / "models.csv")
    frame["churn"] = frame.churn.where((frame.boosted >= 0.5) | (frame.index % 2 == 0))
    result = ff.rank(
        "churn", score=["tree", "boosted"], data=frame, threshold=0.5, partly_labelled=True
    )
    # All that boosted calls positive have a label already.
    where = r"most where tree says (positive|negative) and boosted says negative\."
    assert re.search(where, on_one_line(str(result)))


def test_folds_speak_of_the_auc_only_if_there_are_scores():
    results = [
        ff.evaluate_classes("animal", "guess", data=FRAME, fold="part"),
        ff.evaluate("ill", "said", data=FRAME, fold="part"),
        ff.evaluate("ill", score="risk", data=FRAME, fold="part"),
        ff.evaluate_classes(
            "ill", score=np.c_[1 - FRAME.risk, FRAME.risk], data=FRAME, fold="part"
        ),
    ]
    texts = [on_one_line(str(each)) for each in results]
    assert all("The cases are in 5 folds." in text for text in texts)
    assert ["a mean over the folds" in text for text in texts] == [False, False, True, True]


def test_the_verdicts_of_studies_are_at_their_median_prevalence():
    rows = pd.read_csv(EXAMPLES / "two_tests.csv").query("test == 'scan'")
    median = ((rows.tp + rows.fn) / (rows.tp + rows.fn + rows.fp + rows.tn)).median()
    text = str(ff.evaluate(data=EXAMPLES / "two_tests.csv", study="study", by="test"))
    assert f"At the studies' median prevalence, {median:.1%}," in text
    assert "prevalence here" not in text
