"""What the counts of the folds give away, with scikit-learn's own splitters."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.CautionWarning")
SPLITTERS = RepeatedKFold, RepeatedStratifiedKFold


def split(splitter, truth, folds, repeats):
    splits = splitter(n_splits=folds, n_repeats=repeats, random_state=0).split(truth, truth)
    tests = [test for _train, test in splits]
    return np.concatenate(tests), np.repeat(np.arange(len(tests)), [*map(len, tests)])


def codes(result):
    return [caution["code"] for caution in result.to_dict()["cautions"]]


@pytest.mark.parametrize("splitter", SPLITTERS)
@pytest.mark.parametrize("ids", [5, 15], ids=["starting again", "running on"])
def test_a_stack_without_its_repeats_proves_nothing(splitter, ids):
    truth = np.arange(203) < 71
    case, fold = split(splitter, truth, 5, 3)
    score = truth[case] + np.random.default_rng(0).random(len(case)) * 1.1
    given = {"score": score, "fold": fold % ids, "require": "roc_auc>=0.6"}
    found = ff.evaluate(truth[case], **given).to_dict()
    assert "like 3 repeats" in found["cautions"][0]["message"]
    assert found["requirements"][0]["undermined_by"] == "folds_repeat_cases"
    named = ff.evaluate(truth[case], repeat=fold // 5, **given).to_dict()
    assert named["requirements"][0]["outcome"] == "pass"


def test_copies_show_even_in_folds_that_are_all_alike():
    rows = np.tile(np.arange(100), 2)
    found = ff.evaluate(rows % 2, score=rows, fold=rows // 20)
    assert "folds_repeat_cases" in codes(found)


def test_stratified_folds_of_even_sizes_are_no_copies():
    truth = ([1] * 2 + [0] * 8) * 12
    found = ff.evaluate(truth, truth, fold=np.arange(120) // 10)
    assert "folds_repeat_cases" not in codes(found)
    assert 0.5 < found.recall.low < 1


def test_one_cross_validation_is_not_taken_for_a_stack():
    random, raised = np.random.default_rng(0), set()
    for trial in range(100):
        truth = random.random(random.choice([120, 200, 301])) < random.uniform(0.2, 0.5)
        case, fold = split(SPLITTERS[trial % 2], truth, random.choice([3, 5, 10, 12]), 1)
        raised |= {each.code for each in ff.evaluate(truth[case], score=case, fold=fold).cautions}
    assert "folds_repeat_cases" not in raised


def test_the_tables_of_stratified_folds_are_not_one_sample():
    rows = pd.DataFrame({"tp": [15, 16, 17], "fn": [5, 4, 3], "fp": 2, "tn": 28, "k": [1, 2, 3]})
    assert "rows_repeat_cases" in codes(ff.evaluate(data=rows))
    assert "rows_repeat_cases" not in codes(ff.evaluate(data=rows, fold="k"))
    assert ff.evaluate(data=rows, repeat="k").counts == ff.Counts(tp=16, fp=2, fn=4, tn=28)


def test_a_cluster_in_two_folds_of_a_repeat():
    rows = {"truth": [1, 0] * 4, "pred": [1, 0] * 4, "cluster": [*"aabbaabb"]}
    fold = [0, 0, 1, 1, 1, 1, 0, 0]
    assert "clusters_span_folds" in codes(ff.evaluate(**rows, fold=fold))
    apart = ff.evaluate(**rows, fold=fold, repeat=[0] * 4 + [1] * 4)
    assert "clusters_span_folds" not in codes(apart)
