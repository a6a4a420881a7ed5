"""The true rate: its arithmetic, its rules, and what would make it confidently wrong."""

import html
import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import beta

import fourfold as ff
from tests.documents import ROOT, limits, validate
from tests.systems import pasted

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.CautionWarning")

CHECKED = ff.Counts(tp=90, fn=10, fp=10, tn=190)
FLAGS = [f"--{cell}={n}" for cell, n in vars(CHECKED).items()]
TRUTH, PRED = (np.repeat(cells, [90, 10, 10, 190]) for cells in ([1, 1, 0, 0], [1, 0, 1, 0]))
CASES = np.repeat([1, 0], [180, 820])
RATE = (0.18 - 0.05) / (0.9 - 0.05)


def rate_of(alerts, total=1000, validation=CHECKED, **options):
    return ff.true_rate(alerts=alerts, total=total, validation=validation, **options)


def codes(result):
    return [caution.code for caution in result.cautions]


def test_the_limits_are_the_roots_of_their_quadratics():
    q, s, f = shares = np.array([0.18, 0.9, 0.05])
    hits, misses = np.array([180, 90, 10]) + 0.5, np.array([820, 10, 190]) + 0.5
    down, up = shares - beta.ppf(0.025, hits, misses), beta.ppf(0.975, hits, misses) - shares
    t = np.polynomial.Polynomial([0, 1])

    def roots(a, b, c):
        return ((q - f - t * (s - f)) ** 2 - a**2 - (t * b) ** 2 - ((1 - t) * c) ** 2).roots()

    result = rate_of(180)
    assert (result.apparent.value, result.rate.value) == pytest.approx((0.18, RATE))
    expected = min(roots(down[0], up[1], up[2])), max(roots(up[0], down[1], down[2]))
    assert limits(result.rate) == pytest.approx(expected)
    assert " ".join(str(result).split()).startswith(
        "18% were flagged; if the classifier errs here as in its validation, the true rate is "
        "about 15.3% (10.5 to 19.3%)."
    )


@pytest.mark.parametrize(
    ("alerts", "total", "tp", "fn", "fp", "tn", "expected"),
    # Lang and Reiczigel's examples, as the manual of R's asht::prevSeSp quotes them.
    [
        (4060, 11284, 178, 1, 1, 358, (0.349, 0.372)),
        (51, 2971, 32, 1, 0, 20, (0, 0.053)),
        (51, 509, 23, 18, 8, 187, (0.037, 0.195)),
    ],
)
def test_classic(alerts, total, tp, fn, fp, tn, expected):
    result = rate_of(alerts, total, ff.Counts(tp=tp, fn=fn, fp=fp, tn=tn), intervals="classic")
    assert limits(result.rate) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("alerts", "value"), [(0, 0), (1000, 1)])
def test_a_conflict_gives_no_rate_and_passes_no_rule(alerts, value):
    with pytest.warns(ff.CautionWarning) as caught:
        result = rate_of(alerts, require="rate>=50%" if value else "rate<=50%")
    assert caught[0].filename == __file__
    assert (result.rate.reason, result.outcome) == ("validation_conflicts", "unproven")
    assert codes(result) == ["validation_conflicts"]
    assert np.isnan([result.rate.value, result.rate.low, result.rate.high]).all()


def test_a_weak_validation_gives_no_confident_figure():
    toss = rate_of(500, validation=ff.Counts(tp=50, fn=50, fp=50, tn=50), require="rate<=1")
    assert (toss.rate.reason, toss.outcome) == ("no_better_than_chance", "no_data")
    assert rate_of(5, validation=ff.Counts(tp=0, fn=0, fp=5, tn=50)).rate.reason == "no_positives"
    barely = rate_of(440, validation=ff.Counts(tp=55, fn=45, fp=45, tn=55))
    assert limits(barely.rate) == [0, 1]
    assert "may be anything" in str(barely)


@pytest.mark.parametrize(
    ("alerts", "total", "cells", "sample"),
    [
        (18, 100, (9000, 1000, 1000, 19000), "cases"),
        (70_000, 100_000, (18, 2, 100, 1900), "positives"),
        (7000, 100_000, (900, 100, 5, 95), "negatives"),
    ],
)
def test_the_smallest_sample_is_the_one_to_grow(alerts, total, cells, sample):
    counts = ff.Counts(**dict(zip(("tp", "fn", "fp", "tn"), cells, strict=True)))
    assert rate_of(alerts, total, counts).to_dict()["narrowing"][0]["sample"] == sample


@pytest.mark.parametrize(("bound", "code"), [("25%", 0), ("5%", 1), ("15%", 3)])
def test_exit_codes(cli, bound, code):
    run = cli("rate", "--alerts=180", "--total=1000", *FLAGS, f"--require=rate<={bound}")
    assert run.code == code


def test_groups_share_holms_allowance_and_may_conflict_alone():
    def grouped(alerts, **options):
        counts = [n for each in alerts for n in (each, 1000 - each)]
        by = np.arange(len(alerts)).repeat(2)
        return ff.true_rate(
            [1, 0] * len(alerts), count=counts, by=by, validation=CHECKED, **options
        )

    lucky = grouped([180] + [60] * 9, require_each="rate<=10%")
    assert lucky.to_dict()["requirements"][0]["unadjusted"] == "fail"
    assert [each.outcome for each in lucky.groups[:2]] == ["unproven", "pass"]
    assert pickle.loads(pickle.dumps(lucky)).groups[0].rate == rate_of(180).rate
    assert codes(grouped([400, 1])) == ["validation_conflicts"]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])
def test_frames_and_their_ledger(frame):
    data = frame({"pred": ["yes", "no", None], "n": [180, 820, 7]})
    validation = frame({"truth": TRUTH, "pred": PRED})
    with pytest.warns(ff.RowsLeftOutWarning):
        result = ff.true_rate(data=data, count="n", validation=validation)
    assert result.rate.value == pytest.approx(RATE)
    assert validate(result.to_dict())["input"]["cases"]["left_out"]["missing_prediction"] == 7


def test_a_large_file_with_some_truths(write):
    path = write("pred,truth\n" + "1,\n" * 18_000 + "0,\n" * 81_999 + "0,0\n")
    result = ff.true_rate(data=path, validation=CHECKED)
    assert (result.rate.value, codes(result)) == (pytest.approx(RATE), ["cases_have_truth"])


@pytest.mark.parametrize(("gap", "times"), [("", 1), ('""', 1), ("", 60_000)])
def test_a_blank_line_of_a_lone_column_is_a_missing_answer(write, gap, times):
    path = write("pred\n" + f"1\n{gap}\n0\n" * times + "\n" * (times == 1))
    with pytest.warns(ff.RowsLeftOutWarning):
        ledger = ff.true_rate(data=path, validation=CHECKED).to_dict()["input"]
    assert (ledger["used"], ledger["left_out"]["missing_prediction"]) == (2 * times, times)


def test_an_evaluation_lends_its_threshold_direction_and_labels():
    scored = ff.evaluate(TRUTH, score=9 - 5 * PRED, threshold=6, lower_is_positive=True)
    assert ff.true_rate(score=9 - 5 * CASES, validation=scored).rate.value == pytest.approx(RATE)
    assert codes(ff.true_rate(CASES, validation=scored)) == ["threshold_unchecked"]
    turned = ff.evaluate(1 - TRUTH, 1 - PRED, positive=0)
    assert ff.true_rate(1 - CASES, validation=turned).rate.value == pytest.approx(RATE)
    assert ff.true_rate([1, 1], validation=turned).apparent.value == 0
    unsure = ff.evaluate([*TRUTH, 1], [*PRED, "?"], indeterminate="?", indeterminate_as="positive")
    assert ff.true_rate(["?", 0, 0, 0], validation=unsure).apparent.value == 0.25
    for validation, options in (
        (scored, {"score": [1, 9], "threshold": 3}),
        (turned, {"pred": [1, 0], "pred_positive": 1}),
        (unsure, {"pred": [1, "?"], "indeterminate": "?", "indeterminate_as": "negative"}),
    ):
        with pytest.raises(ff.InputError) as raised:
            ff.true_rate(validation=validation, **options)
        assert raised.value.code == "conflicting_options"


def test_designs_widen_the_interval():
    def width(result):
        return result.rate.high - result.rate.low

    copies = {"cluster": np.arange(300).repeat(4)}
    clustered = ff.evaluate(TRUTH.repeat(4), PRED.repeat(4), **copies)
    weighted = ff.evaluate(TRUTH, PRED, weight=np.full(300, 50))
    repeated = ff.true_rate(CASES.repeat(4), cluster=np.arange(4000) // 4, validation=CHECKED)
    heavy = ff.true_rate(CASES, weight=np.full(1000, 50), validation=CHECKED)
    for result in (rate_of(180, 1000, clustered), rate_of(180, 1000, weighted), repeated, heavy):
        assert width(result) == pytest.approx(width(rate_of(180)), rel=0.05)


@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
def test_labels_chosen_by_verdict():
    cells = {"truth": [1, 0, 1, 0, None], "pred": [1, 1, 0, 0, 0], "n": [90, 10, 1, 19, 180]}
    naive = rate_of(180, validation=cells, count="n", missing="drop", require="rate<=90%")
    assert (codes(naive), naive.outcome) == (["validation_undermined"], "unproven")
    mended = rate_of(180, validation=cells, count="n", partly_labelled=True)
    assert (mended.rate.value, codes(mended)) == (pytest.approx(RATE), [])


def test_other_validations_in_doubt():
    chosen = ff.choose_threshold(TRUTH, PRED * 0.8 + 0.1, optimize="youden")
    assert rate_of(180, validation=chosen).rate.reason == "validation_tuned"
    scored = ff.evaluate(TRUTH, score=PRED * 0.8 + 0.1, threshold=0.5)
    with pytest.raises(ff.InputError, match="run from about 10 to 90"):
        ff.true_rate(score=CASES * 80 + 10, validation=scored)


@pytest.mark.parametrize(
    ("options", "keyword"),
    [
        ({"pred": ["spam", "spam"]}, "pred_positive"),
        ({"pred": [1, 1]}, "pred_positive"),
        ({"score": [0.2, 0.7]}, "threshold"),
        ({"score": [0.2, 0.7], "threshold": 0.5, "positive": 0}, "pred"),
        ({"pred": [1, 0, None], "require": "rate<=1"}, "missing"),
        ({"pred": [1, 0], "require": "recall>=0.9"}, "require"),
        ({"pred": [1, 0], "partly_labelled": True}, "partly_labelled"),
        ({"pred": [1, 0], "weight": [1, 2], "intervals": "classic"}, "intervals"),
        ({"pred": [1, "?"], "indeterminate": "?", "indeterminate_as": "wrong"}, "indeterminate_as"),
        ({"data": {"tp": [1], "fp": [2], "fn": [3], "tn": [4]}}, "validation"),
        ({"alerts": 5, "total": 4}, "total"),
        ({"alerts": 1, "total": 4, "by": "site"}, "by"),
        ({"alerts": 1, "total": 4, "tp": 3}, "tp"),
        ({}, "data"),
    ],
)
def test_refusals(options, keyword):
    with pytest.raises(ff.InputError) as raised:
        ff.true_rate(validation=CHECKED, **options)
    assert raised.value.option == keyword


def test_rate_is_no_metric_of_an_evaluation():
    with pytest.raises(ff.InputError):
        ff.evaluate(TRUTH, PRED)["rate"]


def test_every_format_and_the_command_that_gives_it_again(cli, tmp_path):
    files = [ROOT / "examples" / f"judge_{name}.csv" for name in ("verdicts", "validation")]
    options = {"pred": "judge", "positive": "unsafe", "by": "topic"}
    result = ff.true_rate(data=files[0], validation=files[1], **options)
    page = result.render("html")
    command = html.unescape(page[page.index("fourfold rate") :].partition("<")[0])
    assert cli(*pasted(command)[1:], "--format=json").json["rate"] == result.to_dict()["rate"]
    assert "le taux réel est d'environ" in result.render("markdown", lang="fr")
    assert result.to_frame()["metric"].tolist().count("rate") == 4
    assert math.isfinite(result.to_flat_dict()["topic/health/rate_low"])
    assert validate(result.groups[2].to_dict())["part"] == {"key": {"topic": "health"}}
    copy = tmp_path / "checked.txt"
    copy.write_bytes(files[1].read_bytes())
    with pytest.raises(ff.InputError):
        ff.true_rate(data=files[0], validation=copy, **options).save(copy)


def test_an_outage_counted_as_negative_passes_no_rule():
    options = {"indeterminate": "error", "indeterminate_as": "negative", "require": "rate<=10%"}
    validation = {"truth": [1, 0, 1, 0], "pred": [1, 1, 0, 0], "n": [90, 10, 10, 190]}

    def run(errors):
        cases = {"pred": ["1", "0", "error"], "n": [70, 930 - errors, errors]}
        return ff.true_rate(data=cases, validation=validation, count="n", **options)

    assert (run(600).outcome, run(600).cautions[0].code) == ("unproven", "indeterminate_cases")
    assert run(5).outcome == "pass"
    assert "0.5% of the cases have an indeterminate result" in str(run(5))


def test_classic_limits_that_are_cut_off_to_nothing_prove_nothing():
    counts = ff.Counts(tp=90, fp=10, fn=10, tn=190)
    result = ff.true_rate(
        alerts=22_000, total=10**6, validation=counts, intervals="classic", require="rate<=0.1%"
    )
    assert (result.rate.reason, result.outcome) == ("no_interval", "unproven")
