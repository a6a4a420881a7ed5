"""Models in place of their answers. The references are scikit-learn's own loops."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import fourfold as ff
from tests.documents import ROOT

X, Y = make_classification(240, 5, weights=[0.65], flip_y=0.15, random_state=0)
FRAME = pd.DataFrame(X, columns=list("abcde"))
WORDS = np.where(Y, "ill", "well")
PATIENT = np.arange(len(Y)) // 4
MODEL = make_pipeline(StandardScaler(), LogisticRegression())
FITTED = LogisticRegression().fit(X, Y)


def approx(value):
    return pytest.approx(value, abs=1e-9)


def cells(truth, pred):
    tn, fp, fn, tp = metrics.confusion_matrix(truth, pred).ravel()
    return ff.Counts(tp=tp, fp=fp, fn=fn, tn=tn)


class Spy(ClassifierMixin, BaseEstimator):
    """It alerts on a row whose first feature it was fitted on, and has no scores."""

    fits = 0

    def fit(self, features, truth):
        Spy.fits += 1
        self.classes_, self.seen_ = np.unique(truth), np.asarray(features)[:, 0]
        return self

    def predict(self, features):
        return np.isin(np.asarray(features)[:, 0], self.seen_).astype(int)


@pytest.mark.parametrize(
    "data",
    [X, X.tolist(), FRAME, pl.DataFrame(X, list("abcde")), sparse.coo_matrix(X)],
    ids=lambda data: type(data).__module__,
)
def test_any_features_give_scikit_learns_own_figures(data):
    model = LogisticRegression()
    found = ff.evaluate(Y, model=model, data=data, cv=5)
    assert found.counts == cells(Y, ms.cross_val_predict(model, X, Y))
    assert found.roc_auc.value == approx(ms.cross_val_score(model, X, Y, scoring="roc_auc").mean())
    assert found.to_dict()["sample"]["folds"] == 5
    assert not hasattr(model, "classes_")
    fitted = ff.evaluate(Y, model=model.fit(data, Y), data=data)
    assert fitted.counts == cells(Y, FITTED.predict(X))


def test_texts_and_a_precomputed_kernel():
    texts = [" ".join(f"w{at}{value > 0}" for at, value in enumerate(row)) for row in X]
    for model, data in (
        (make_pipeline(CountVectorizer(), MultinomialNB()), texts),
        (SVC(kernel="precomputed"), X @ X.T),
    ):
        found = ff.evaluate(Y, model=model, data=data, cv=3, by=["a", "b"] * 120)
        assert found.counts == cells(Y, ms.cross_val_predict(model, data, Y, cv=3))
        assert len(found.groups) == 2


@pytest.mark.parametrize("model", [LogisticRegression(), RidgeClassifier()])
@pytest.mark.parametrize("positive", ["ill", "well"])
def test_the_score_is_that_of_the_positive_class(model, positive):
    expected = ms.cross_val_score(model, X, Y, scoring="roc_auc").mean()
    found = ff.evaluate(WORDS, model=model, data=X, cv=5, positive=positive)
    assert found.roc_auc.value == pytest.approx(expected, abs=0.01)
    answers = ms.cross_val_predict(model, X, WORDS)
    assert found.counts == cells(positive == WORDS, answers == positive)


def test_the_answers_are_the_models_own_unless_a_threshold_is_given():
    model = ms.FixedThresholdClassifier(LogisticRegression(), threshold=0.2).fit(X, Y)
    risk = FITTED.predict_proba(X)[:, 1]
    assert ff.evaluate(Y, model=model, data=X).counts == cells(Y, risk >= 0.2)
    assert ff.evaluate(Y, model=model, data=X, threshold=0.7).counts == cells(Y, risk >= 0.7)
    both = ff.compare(Y, model=model, baseline_model=model, data=X, baseline_threshold=0.7)
    assert both.candidate.counts == cells(Y, risk >= 0.2)
    assert both.baseline.counts == cells(Y, risk >= 0.7)
    board = ff.rank(Y, model={"a": model, "b": FITTED}, data=X, threshold_for={"b": 0.99})
    assert [each.name for each in board.classifiers] == ["a", "b"]
    assert board.classifiers[1].counts == cells(Y, risk >= 0.99)


@pytest.mark.parametrize("library", [pd, pl])
def test_the_truth_is_never_a_feature(library):
    noise = np.random.default_rng(0).normal(size=len(Y))
    frame = library.DataFrame({"x": noise, "y": Y, "w": 1 + 9 * Y})
    tree = DecisionTreeClassifier(random_state=0)
    expected = metrics.recall_score(Y, ms.cross_val_predict(tree, noise[:, None], Y))
    for truth in ("y", "Y", frame["y"]):
        found = ff.evaluate(truth, model=tree, data=frame, cv=5, weight="w")
        assert found.recall.value == approx(expected)
    with pytest.raises(ff.InputError, match="as a feature"):
        ff.evaluate("y", model=tree.fit(frame, Y), data=frame)


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize(
    ("column", "name"),
    [(Y, "outcome"), (WORDS, "outcome"), (2 * Y + PATIENT % 2, "y"), (Y + PATIENT / 100, "y")],
    ids=["copied", "in_words", "a_grade", "a_measurement"],
)
def test_a_column_that_the_truth_was_made_from_is_refused(library, column, name):
    frame = library.DataFrame({"x": X[:, 0], name: column})
    with pytest.raises(ff.InputError, match=f'"{name}" gives the truth away'):
        ff.evaluate(pd.Series(Y, name="y"), model=Spy(), data=frame, cv=5)


def test_a_strong_feature_or_a_namesake_is_not_taken_for_the_truth():
    frame = pd.DataFrame(
        {"y": X[:, 0], "parts": Y + PATIENT / 100, "near": np.r_[Y[:-1], 1 - Y[-1]]}
    )
    found = ff.evaluate(pd.Series(Y, name="y"), model=MODEL, data=frame, cv=5)
    assert found.counts == cells(Y, ms.cross_val_predict(MODEL, frame, Y))


def test_a_search_inside_a_fold_keeps_clusters_whole():
    search = ms.GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 9]}, cv=ms.GroupKFold(2))
    cv = ms.StratifiedGroupKFold(3)
    answers = ms.cross_val_predict(search, X, Y, groups=PATIENT, cv=cv, params={"groups": PATIENT})
    assert ff.evaluate(Y, model=search, data=X, cv=3, cluster=PATIENT).counts == cells(Y, answers)
    with pytest.raises(ff.InputError, match="cluster="):
        ff.evaluate(Y, model=search, data=X, cv=3)


@pytest.mark.parametrize("cv", [None, 3])
def test_slices_of_a_model(cv):
    site = np.resize([*"AAAB"], len(Y))
    frame = pd.DataFrame({"x": np.where(site == "B", 0, Y), "site": site, "y": Y})
    model = make_pipeline(make_column_transformer(("passthrough", ["x"])), GaussianNB())
    model.fit(frame[["x", "site"]], Y)
    found = ff.find_slices("y", model=model, data=frame, cv=cv, feature="site")
    assert [(each.where, each.metric) for each in found.slices] == [({"site": ["B"]}, "recall")]


@pytest.mark.parametrize(
    ("question", "options"),
    [
        (ff.evaluate, {"model": FITTED, "truth_file": FRAME}),
        (ff.compare, {"model": FITTED, "baseline_file": FRAME}),
        (ff.rank, {"model": {"a": FITTED}, "classifier_file": {"b": FRAME}}),
    ],
)
def test_a_model_is_not_joined_to_a_file(question, options):
    with pytest.raises(ff.InputError, match="Merge that file with the features"):
        question(Y, data=FRAME, id="a", **options)


def test_a_tally_has_no_features():
    with pytest.raises(ff.InputError, match="holds its features"):
        ff.evaluate(data=ff.Tally(), model=FITTED)


def test_a_fitted_model_gets_its_own_columns_and_features_are_not_guessed_at():
    names = {"a": "score", "b": "count", "c": "y_pred"}
    frame = FRAME.rename(columns=names).assign(count=np.arange(len(Y)) % 3)
    model = LogisticRegression().fit(frame, Y)
    wider = frame.assign(y=Y, site=["north", "south"] * 120).iloc[:, ::-1]
    found = ff.evaluate("y", model=model, data=wider, by="site")
    assert found.counts == cells(Y, model.predict(frame))
    assert found.groups["south"].counts == cells(Y[1::2], model.predict(frame)[1::2])


@pytest.mark.parametrize(
    ("cv", "sample"),
    [
        (ms.RepeatedStratifiedKFold(n_splits=4, n_repeats=3, random_state=0), (4, 3)),
        (ms.ShuffleSplit(6, test_size=0.25, random_state=0), (1, 6)),
        (ms.TimeSeriesSplit(3), (3, None)),
        (ms.PredefinedSplit(np.arange(240) % 4 - 1), (3, None)),
    ],
    ids=lambda each: type(each).__name__,
)
def test_any_splitter_or_its_splits(cv, sample):
    expected = ms.cross_validate(MODEL, X, Y, cv=cv, scoring=["roc_auc", "accuracy"])
    for given in (cv, cv.split(X, Y)):
        found = ff.evaluate(Y, model=MODEL, data=FRAME, cv=given)
        assert found.roc_auc.value == approx(expected["test_roc_auc"].mean())
        assert found.accuracy.value == approx(expected["test_accuracy"].mean())
        size = found.to_dict()["sample"]
        assert (size["folds"], size.get("repeats")) == sample
    assert "cross-validation" in found.render("text")


def test_each_fold_is_fitted_once_and_tested_on_other_rows():
    Spy.fits = 0
    found = ff.evaluate(Y[:30], model=Spy(), data=X[:30], cv=ms.LeaveOneOut())
    assert (Spy.fits, found.alerts.value, found.counts.total) == (30, 0, 30)


def test_a_cluster_is_never_split():
    frame = pd.DataFrame({"patient_id": PATIENT, "x": X[:, 0]})
    assert ff.evaluate(Y, model=Spy(), data=frame, cv=5, cluster="none").alerts.value > 0
    for options in ({}, {"cluster": "patient_id"}, {"cluster": PATIENT, "cv": ms.GroupKFold(3)}):
        found = ff.evaluate(Y, model=Spy(), data=frame, **{"cv": 5, **options})
        assert (found.alerts.value, found.to_dict()["sample"]["clusters"]) == (0, 60)
    with pytest.raises(ff.InputError, match='same "patient_id"'):
        ff.evaluate(Y, model=Spy(), data=frame, cv=ms.KFold(5, shuffle=True, random_state=0))
    names = np.char.add("p", PATIENT.astype(str))
    answers = ms.cross_val_predict(MODEL, X, Y, groups=names, cv=ms.StratifiedGroupKFold(5))
    assert ff.evaluate(Y, model=MODEL, data=X, cv=5, cluster=names).counts == cells(Y, answers)


@pytest.mark.parametrize("gap", [None, "", "unsure"])
def test_rows_with_no_truth_are_answered_but_never_trained_on(gap):
    known = np.arange(len(Y)) % 7 > 0
    truth = [word if has else gap for word, has in zip(WORDS, known, strict=True)]
    options = {"unknown_truth": gap} if gap else {}
    with pytest.warns(ff.RowsLeftOutWarning):
        found = ff.evaluate(truth, model=MODEL, data=X, cv=5, positive="ill", **options)
    answers = ms.cross_val_predict(MODEL, X[known], WORDS[known])
    assert found.counts == cells(Y[known], answers == "ill")
    assert found.alerts.value > np.sum(answers == "ill")


def test_the_other_questions():
    other, auc = GaussianNB(), {"scoring": "roc_auc"}
    ours, theirs = (ms.cross_val_score(each, X, Y, **auc).mean() for each in (MODEL, other))
    both = ff.compare(Y, model=MODEL, baseline_model=other, data=X, cv=5, n_jobs=2)
    assert both.differences["roc_auc"].value == approx(ours - theirs)
    board = ff.rank(Y, model={"lr": MODEL, "nb": other}, data=X, cv=5, metric="roc_auc")
    assert {c.name: c.roc_auc.value for c in board.classifiers} == approx(
        {"lr": ours, "nb": theirs}
    )
    rule = ff.compare(Y, model=MODEL, baseline=X[:, 0] > 0, data=X, cv=5)
    assert rule.baseline.counts == cells(Y, X[:, 0] > 0)
    risk = ms.cross_val_predict(MODEL, X, Y, method="predict_proba")[:, 1]
    fpr, recall, thresholds = metrics.roc_curve(Y, risk)
    choice = ff.choose_threshold(Y, model=MODEL, data=X, cv=5, optimize="youden")
    assert choice.counts == cells(Y, risk >= thresholds[np.argmax(recall - fpr)])
    zones = ff.choose_zones(Y, model=MODEL, data=X, cv=5)
    assert np.mean(risk[Y == 1] >= zones.rule_out) >= 0.95
    for result in (both, board, choice, zones):
        assert "cross-validation" in result.render("markdown")


@pytest.mark.parametrize("model", [LogisticRegression(), RidgeClassifier()])
def test_classes(model):
    features, truth = make_classification(150, n_informative=4, n_classes=3, random_state=0)
    truth = np.array([10, 2, 33])[truth]
    found = ff.evaluate_classes(
        truth, model=model, baseline_model=GaussianNB(), data=features, cv=3
    )
    answers = ms.cross_val_predict(model, features, truth, cv=3)
    assert found.macro_f1.value == approx(metrics.f1_score(truth, answers, average="macro"))
    margins = model.fit(features, truth).decision_function(features)
    scores = model.predict_proba(features) if hasattr(model, "predict_proba") else margins
    fitted = ff.evaluate_classes(truth, model=model, data=features)
    assert fitted.classes["10"].roc_auc.value == approx(
        metrics.roc_auc_score(truth == 10, scores[:, 1])
    )


def test_the_mistakes_name_their_rows():
    model = make_pipeline(make_column_transformer(("passthrough", ["a"])), KNeighborsClassifier())
    wrong = np.flatnonzero(ms.cross_val_predict(model, FRAME, Y) != Y)
    assert sorted(ff.evaluate(Y, model=model, data=FRAME, cv=5).mistakes()["row"]) == list(wrong)


@pytest.mark.parametrize(
    "cv", [None, ms.TimeSeriesSplit(3), ms.RepeatedKFold(n_repeats=2, random_state=0)]
)
def test_the_mistakes_keep_every_column_of_the_frame(cv):
    frame = FRAME.assign(y=Y, note=[f"n{at}" for at in range(len(Y))])
    frame.index = pd.Index(1000 - np.arange(len(Y)), name="dossier")
    model = make_pipeline(make_column_transformer(("passthrough", ["a"])), KNeighborsClassifier())
    model = model if cv else model.fit(frame[["a"]], Y)
    listed = ff.evaluate("y", model=model, data=frame, cv=cv).mistakes()
    (place,) = {"position", "row"} & {*listed}
    source = frame.reset_index().iloc[listed[place]]
    assert len(source) > 10
    assert listed[[*source]].to_dict("list") == source.to_dict("list")


def test_and_every_digit_of_an_id_beside_a_gap():
    ids = [2**60 + at if at % 2 else None for at in range(len(Y))]
    frame = pl.from_pandas(FRAME).with_columns(number=pl.Series(ids))
    listed = ff.evaluate(Y, model=KNeighborsClassifier().fit(FRAME, Y), data=frame).mistakes()
    assert {None} < {*listed["number"]}
    assert [*listed["number"]] == [ids[at] for at in listed["position"]]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": MODEL}, "not fitted"),
        ({"model": LinearRegression(), "cv": 5}, "not a classifier"),
        ({"model": LogisticRegression}, "not a classifier"),
        ({"model": Spy(), "cv": 2, "threshold": 0.3}, "has no scores"),
        ({"model": Spy(), "cv": 2, "require": "roc_auc>=0.5"}, "has no scores"),
        ({"model": FrozenEstimator(FITTED), "cv": 5}, "FrozenEstimator"),
        ({"model": MODEL, "cv": [(range(200), range(190, 240))]}, "one that it trains on"),
        ({"model": MODEL, "cv": 1}, "number of folds from 2"),
        ({"model": MODEL, "cv": ms.GroupKFold()}, "cluster="),
        ({"model": MODEL, "cv": 5, "fold": Y}, "cannot be used together"),
        ({"model": FITTED, "pred": Y}, "cannot be used together"),
        ({"model": FITTED, "data": None}, "holds its features"),
        ({"model": FITTED, "data": X[:9]}, "has 9 values"),
        ({"model": FITTED, "data": FRAME, "by": "site"}, "site"),
        ({"model": FITTED, "data": FRAME[::-1], "by": pd.Series(Y)}, "in another order"),
        ({"model": FITTED, "by": "site"}, "no named columns"),
        ({"model": {"a": FITTED}}, "rank"),
        ({"pred": Y, "cv": 5}, "no effect without model="),
    ],
)
def test_refusals(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate(Y, **{"data": X, **options})


def test_scikit_learn_is_not_imported_without_cv():
    code = "import sys, fourfold as ff; ff.evaluate([1, 0], [1, 0]); ff.scorer('f1')"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'sklearn' not in sys.modules"], check=True
    )


def recall_at_a_tenth(truth, score):
    fpr, recall, _thresholds = metrics.roc_curve(truth, score, drop_intermediate=False)
    return recall[fpr <= 0.1].max()


def ppv_at_one_percent(truth, pred):
    found, alarms = pred[truth == 1].mean() * 0.01, pred[truth == 0].mean() * 0.99
    return found / (found + alarms)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ff.scorer("f1"), "f1"),
        (ff.scorer("brier"), "neg_brier_score"),
        (ff.scorer("macro_f1"), "f1_macro"),
        (ff.scorer("recall", positive=0), metrics.make_scorer(metrics.recall_score, pos_label=0)),
        (ff.scorer("precision", prevalence="1%"), metrics.make_scorer(ppv_at_one_percent)),
        (
            ff.scorer("recall@fpr=10%"),
            metrics.make_scorer(recall_at_a_tenth, response_method="predict_proba"),
        ),
        (
            ff.scorer("cost", cost_fn=10),
            metrics.make_scorer(lambda y, p: -np.mean(10 * (y > p) + (y < p))),
        ),
    ],
)
def test_a_scorer_is_higher_when_better(ours, theirs):
    ours = pickle.loads(pickle.dumps(ours))
    found, expected = (ms.cross_val_score(MODEL, X, Y, scoring=each) for each in (ours, theirs))
    assert found == approx(expected)


def test_a_scorer_in_a_search():
    grid = {"C": [1e-6, 1]}
    scoring = ff.scorer("log_loss", positive="ill")
    assert ms.GridSearchCV(LogisticRegression(), grid, scoring=scoring).fit(
        X, WORDS
    ).best_params_ == {"C": 1}
    for metric in ("prevalence", "cost", "recal"):
        with pytest.raises(ff.InputError):
            ff.scorer(metric)


def test_the_example_goes_from_a_pipeline_to_a_gate(tmp_path):
    script, report = ROOT / "examples/pipeline_to_gate.py", tmp_path / "gate.json"
    subprocess.run([sys.executable, script, report], check=True)
    stored = json.loads(report.read_text(encoding="utf-8"))
    assert [rule["outcome"] for rule in stored["requirements"]] == ["pass", "pass"]
    assert stored["sample"]["clusters"] == 800


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
def test_oversampled_rows_are_not_tested_on_their_copies(container):
    random = np.random.default_rng(0)
    features = np.column_stack([random.normal(size=200), random.integers(50, size=(200, 3))])
    truth = np.arange(200) < 30
    rows = np.r_[:200, random.integers(30, size=140)]
    options = {"model": KNeighborsClassifier(1), "data": container(features[rows]), "cv": 5}
    with pytest.raises(ff.InputError, match="140 of the 340 rows are copies"):
        ff.evaluate(truth[rows], **options)
    # The features are noise.
    assert ff.evaluate(truth[rows], cluster=rows, **options).recall < 0.5
    assert ff.evaluate(truth[rows], cluster="none", **options).recall > 0.9


def test_rows_that_are_equal_by_chance_are_no_copies():
    features = np.random.default_rng(0).integers(4, size=(400, 3))
    truth = features.sum(axis=1) > 4
    assert ff.evaluate(truth, model=KNeighborsClassifier(1), data=features, cv=5).recall > 0.9
