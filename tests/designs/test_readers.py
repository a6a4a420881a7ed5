"""Reader studies. The reference values are from scripts/reader_reference.R, with pROC 1.19.1."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff
from tests.documents import validate

FILE = Path(__file__).parents[2] / "examples" / "reader_study.csv"
STUDY = pd.read_csv(FILE)
LONG = STUDY.melt(["reader", "case", "cancer"], var_name="modality", value_name="rating")
COLUMNS = {"truth": "cancer", "reader": "reader", "cluster": "case"}
AUC_GAIN = 0.0526666666667, 0.0009889772535, 0.1043443560799


def compared(data=STUDY, **options):
    sides = {"score": "aided", "baseline_score": "unaided", "threshold": 3, "baseline_threshold": 3}
    return ff.compare(data=data, **COLUMNS | sides | options)


def evaluated(data=STUDY, **options):
    return ff.evaluate(data=data, **COLUMNS | {"score": "aided", "threshold": 3} | options)


def limits(estimate):
    return estimate.value, estimate.low, estimate.high


@pytest.mark.parametrize(
    ("metric", "expected", "p"),
    [
        ("roc_auc", AUC_GAIN, 0.0460823115737),
        ("recall", (0.09, 0.032011042921, 0.147988957079), 0.002646418637),
    ],
)
def test_a_difference_is_obuchowski_and_rockettes(metric, expected, p):
    found = compared().differences[metric]
    assert (*limits(found), found.p) == pytest.approx((*expected, p))


def test_a_mean_has_the_same_reach_on_the_logit_scale():
    value, low, high = 0.9015416667, 0.8505337331, 0.9525496003
    classic = evaluated(intervals="classic")
    assert limits(classic.roc_auc) == pytest.approx((value, low, high))
    assert limits(classic.recall) == pytest.approx((0.95, 0.9126231787, 0.9873768213))
    reach = (high - value) / (value * (1 - value))
    odds = value / (1 - value) * np.exp([0, -reach, reach])
    assert limits(evaluated().roc_auc) == pytest.approx(odds / (1 + odds))


def test_readers_who_each_have_their_own_cases():
    own = STUDY[STUDY.case % 5 == STUDY.reader.map("ABCDE".index)]
    result = compared(own)
    expected = 0.06421620047, -0.03617548026, 0.16460788119
    assert limits(result.differences["roc_auc"]) == pytest.approx(expected)
    assert "Not every reader read every case (reads: 100)" in " ".join(str(result).split())


def test_every_layout_and_question_gives_the_same_difference():
    board = ff.rank(data=LONG, score="rating", classifier="modality", id="case", **COLUMNS)
    assert limits(board.classifiers[1].behind_best) == pytest.approx(AUC_GAIN)
    validate(board.to_dict())
    assert len(board.to_dict()["classifiers"][0]["readers"]) == 5
    split = evaluated(LONG, score="rating", by="modality", reference="unaided")
    assert limits(split.groups["aided"].gaps["roc_auc"]) == pytest.approx(AUC_GAIN)
    arrays = {name: STUDY[column].to_numpy()[::-1] for name, column in COLUMNS.items()}
    plain = ff.compare(score=STUDY.aided[::-1], baseline_score=STUDY.unaided[::-1], **arrays)
    assert limits(plain.differences["roc_auc"]) == pytest.approx(AUC_GAIN)


def test_readers_count_alike_however_many_cases_they_read():
    data = STUDY[(STUDY.reader != "B") | (STUDY.case <= 30)]
    result, each = evaluated(data), [own for _name, own in data.groupby("reader")]
    recalls = [(own.aided[own.cancer == 1] >= 3).mean() for own in each]
    alarms = [(own.aided[own.cancer == 0] >= 3).mean() for own in each]
    areas = [roc_auc_score(own.cancer, own.aided) for own in each]
    assert result.recall.value == pytest.approx(np.mean(recalls))
    assert result.counts.tp == pytest.approx(40 * np.mean(recalls))
    assert result.roc_auc.value == pytest.approx(np.mean(areas))
    tp, fp = 40 * np.mean(recalls), 60 * np.mean(alarms)
    assert result.precision.value == pytest.approx(tp / (tp + fp))
    assert result.lr_positive.value == pytest.approx(np.mean(recalls) / np.mean(alarms))
    document = result.to_dict()
    validate(document)
    assert document["sample"] == {"positives": 40, "negatives": 60, "readers": 5, "reads": 430}
    assert [own["metrics"]["roc_auc"]["value"] for own in document["readers"]] == pytest.approx(
        areas
    )


def test_predictive_values_are_at_the_prevalence_of_the_study_whoever_read_what():
    # Both readers are right on 90% of each class. The mean of their own precisions is 70%.
    cells = {"A": (9, 1, 9, 81), "B": (90, 10, 10, 90)}
    pairs = (1, 1), (1, 0), (0, 1), (0, 0)
    rows = [
        (name, *pair)
        for name, own in cells.items()
        for pair, n in zip(pairs, own, strict=True)
        for _ in range(n)
    ]
    data = pd.DataFrame(rows, columns=["reader", "cancer", "call"]).reset_index(names="case")
    result = ff.evaluate(data=data, pred="call", **COLUMNS)
    assert (result.precision.value, result.npv.value) == pytest.approx((99 / 118, 171 / 182))
    assert "83.9% of its alerts are right (99 of 118)" in str(result)
    assert "Prevalence differs between the readers" in " ".join(str(result).split())


@pytest.mark.parametrize("vocabulary", ["ml", "clinical"])
def test_a_mean_of_precisions_is_not_quoted_with_counts_that_give_another(vocabulary):
    result = evaluated(vocabulary=vocabulary)
    each = [precision_score(own.cancer, own.aided >= 3) for _name, own in STUDY.groupby("reader")]
    assert result.precision.value == pytest.approx(np.mean(each))
    calls = STUDY.aided >= 3
    tp, alerts = (calls & (STUDY.cancer == 1)).sum() / 5, calls.sum() / 5
    said = " ".join(str(result).split())
    assert f"{tp:g}/40" in said or f"{tp:g} of 40" in said
    assert f"/{alerts:g}" not in said
    assert f"of {alerts:g})" not in said


def test_a_reader_with_no_positive_counts_only_for_specificity():
    data = STUDY[(STUDY.reader != "A") | (STUDY.cancer == 0)]
    result, without = evaluated(data), evaluated(STUDY[STUDY.reader != "A"])
    for name in ("recall", "roc_auc"):
        assert limits(getattr(result, name)) == pytest.approx(limits(getattr(without, name)))
    assert limits(result.specificity) == pytest.approx(limits(evaluated().specificity))
    assert "readers_lack_a_class" in [each.code for each in result.cautions]


def test_readers_who_never_err_add_no_case():
    recall = evaluated(STUDY.assign(aided=5 * STUDY.cancer)).recall
    assert (recall.low, recall.high) == pytest.approx(proportion_confint(40, 40, method="wilson"))


def test_two_readers_who_agree_by_luck_get_a_wider_interval_than_hilliss():
    two = STUDY[STUDY.reader.isin(["A", "C"])]
    found, classic = (compared(two, intervals=each) for each in ("default", "classic"))
    assert found.differences["roc_auc"].low < classic.differences["roc_auc"].low
    assert "few_readers" in [each.code for each in found.cautions]


def test_a_group_of_one_reader_has_limits_only_if_the_groups_are_the_readers():
    assert evaluated(by="reader").groups["A"].recall.low > 0
    alone = evaluated(STUDY.assign(senior=STUDY.reader == "A"), by="senior").groups["true"].recall
    assert (math.isnan(alone.low), alone.reason) == (True, "too_few_readers")


def test_the_long_table_tells_readers_from_groups():
    table = evaluated(STUDY.assign(site=STUDY.case % 2), by="site").to_frame()
    recalls = pd.DataFrame(table).query("metric == 'recall'")
    assert [len(recalls), recalls.reader.count(), recalls.site.count()] == [8, 5, 2]


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (STUDY[STUDY.reader == "A"], {}, "a single reader"),
        (STUDY, {"cluster": None}, "Name the column of cases"),
        (STUDY, {"cluster": "none"}, "Name the column of cases"),
        (pd.concat([STUDY, STUDY[-1:]]), {}, '"E" has several rows for one case'),
        (STUDY.assign(cancer=STUDY.cancer ^ (STUDY.index == 7)), {}, r"\(1\) are positive for one"),
        (STUDY.assign(reader=STUDY.reader.mask(STUDY.index == 7)), {}, "has no value"),
        (STUDY.assign(w=2), {"weight": "w"}, "not yet supported"),
        (STUDY, {"metric": "recall@fpr=10%"}, "not yet supported"),
        # Nobody names the readers.
        (STUDY, {"reader": None, "cluster": None}, "seem to have read the same cases"),
        (STUDY.drop(columns="case"), {"reader": None, "cluster": None}, "the same cases"),
        (LONG, {"reader": None, "score": "rating"}, 'several rows.*give reader="none"'),
        (STUDY.assign(w=2), {"reader": None, "weight": "w"}, 'give reader="none"'),
    ],
)
def test_refusals(data, options, words):
    with pytest.raises(ff.InputError, match=words):
        evaluated(data, **options)


@pytest.mark.parametrize("name", ["reader", "Lecteur", "rater_id"])
def test_an_unused_column_of_readers_is_taken(name):
    data = STUDY.rename(columns={"reader": name})
    result = compared(data, reader=None)
    assert limits(result.differences["roc_auc"]) == pytest.approx(AUC_GAIN)
    assert str(result).startswith(f'Column "{name}" was taken to name readers')
    assert compared(data, reader="none").differences["roc_auc"].method == "delong_clustered"


def test_readers_who_share_no_case_are_not_taken():
    own = STUDY[STUDY.case % 5 == STUDY.reader.map("ABCDE".index)]
    assert evaluated(own, reader=None, cluster=None).recall.method == "wilson"


@pytest.mark.parametrize(
    ("lang", "phrases"),
    [
        ("en", ["readers like these", "Reader by reader", "Hillis's degrees of freedom"]),
        ("fr", ["des lecteurs et des sujets semblables", "Lecteur par lecteur", "Hillis"]),
    ],
)
def test_the_report_says_whom_it_is_about(cli, lang, phrases):
    flags = [f"--{name}={column}" for name, column in COLUMNS.items()]
    sides = "--score=aided", "--baseline-score=unaided"
    run = cli("compare", FILE, *flags, *sides, "--vocabulary=clinical", f"--lang={lang}")
    assert [each for each in phrases if each not in " ".join(run.out.split())] == []


def test_the_flow_diagram_is_not_drawn_from_reads():
    with pytest.raises(ff.InputError, match='no chart "flow"'):
        evaluated().plot("flow")


def test_the_calibration_band_allows_for_readers_who_differ():
    random, case = np.random.default_rng(0), np.tile(np.arange(2000), 5)
    reader, log_odds = np.arange(5).repeat(2000), random.normal(size=2000)
    truth = (random.random(2000) < 1 / (1 + np.exp(-log_odds)))[case]
    risk = 1 / (1 + np.exp(-log_odds[case] - 0.5 * (reader - 2)))
    fixed, sampled = (
        ff.evaluate(truth, score=risk, cluster=case, reader=each).curve("smoothed_calibration")
        for each in (None, reader)
    )
    widths = [np.median(np.subtract(each["high"], each["low"])) for each in (fixed, sampled)]
    assert widths[1] > 2 * widths[0]


@pytest.mark.parametrize("question", [ff.choose_threshold, ff.choose_zones])
def test_a_question_without_readers_says_whose_figures_they_are(question):
    options = {"truth": "cancer", "score": "aided", "cluster": "case"}
    options |= {"optimize": "youden"} if question is ff.choose_threshold else {}
    assert "those of these readers" in str(question(data=STUDY, **options))
    assert "readers" not in str(question(data=STUDY.drop(columns="reader"), **options))


def test_figures_that_mix_the_modalities_say_so_first():
    report = str(ff.evaluate(data=LONG, score="rating", by="modality", **COLUMNS))
    assert report.startswith('The overall figures mix every "modality"')
    assert report.count("mix every") == 1
