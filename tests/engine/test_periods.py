"""What is said of a classifier over time. The data are synthetic, and the figures set by hand."""

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.documents import validate

WEEKLY = {"time": "day", "period": "week"}
LATEST = "latest_period_differs"
RISE = [60, 65, 70, 75, 80, 85, 90, 90, 92, 92, 93, 93, 94, 94, 95]


def monday(week):
    return str(np.datetime64("2026-01-05") + np.timedelta64(7, "D") * week)


def weeks(found, times=1, alarms=None):
    """Each week has 100 positives and 900 negatives, `times` over."""
    rows = [
        (monday(week), truth, pred, n * times)
        for week, (tp, fp) in enumerate(zip(found, alarms or [30] * len(found), strict=True))
        for truth, pred, n in ((1, 1, tp), (1, 0, 100 - tp), (0, 1, fp), (0, 0, 900 - fp))
    ]
    return pd.DataFrame(rows, columns=["day", "truth", "pred", "n"])


def one_to_a_row(data):
    return data.loc[data.index.repeat(data.n)].drop(columns="n").reset_index(drop=True)


def evaluated(data, **options):
    return ff.evaluate(data=data, count="n" if "n" in data else None, **WEEKLY, **options)


def codes(result):
    return [each.code for each in result.cautions]


def said(result, lines=None, **options):
    return " ".join(" ".join(result.render("text", **options).splitlines()[:lines]).split())


def latest(result, metric="recall"):
    found = validate(result.to_dict())["time"]["latest"]
    return [each for each in found if each["metric"] == metric]


@pytest.mark.parametrize("times", [1, 1000])
@pytest.mark.parametrize(
    ("earlier", "last"),
    [
        ([82], [36]),
        ([80, 84], [36]),
        ([80, 84], [35, 36, 37]),
        ([80, 84] * 3, [34, 38]),
        ([80, 84] * 20, [36]),
    ],
)
def test_a_collapse_comes_first(earlier, last, times):
    result = evaluated(weeks(earlier + last, times))
    start = monday(len(earlier))
    assert f"since {start}, recall is 36.0%, against 82.0% before" in said(result, 2)
    assert codes(result)[0] == LATEST
    (found,) = latest(result)
    assert (found["earlier"]["value"], found["latest"]["value"]) == pytest.approx((0.82, 0.36))
    assert result.recall.value == pytest.approx(np.mean(earlier + last) / 100)
    assert "no steady rise or fall" not in said(result)


def test_it_withholds_nothing():
    result = evaluated(weeks([80, 84] * 6 + [36]), require="recall>=0.7")
    assert (result.outcome, result.cautions[0].undermines) == ("pass", False)


def test_more_false_alarms_are_found_too():
    result = evaluated(weeks([80] * 8, alarms=[27] * 7 + [180]))
    assert "specificity is 80.0%, against 97.0% before" in said(result, 2)
    assert "spécificité" in said(result, 3, lang="fr")


@pytest.mark.parametrize(
    ("found", "times", "fires"),
    [
        ([80] * 12 + [78], 10_000, True),
        ([80] * 12 + [79], 10_000, False),
        ([80] * 12 + [72], 1, False),
        ([77, 83] * 6 + [75], 10_000, False),
        ([80] * 25 + [36, 80], 10, False),
        (range(92, 68, -2), 10_000, False),
    ],
    ids=["2 points", "1 point", "chance", "own spread", "recovered", "a trend"],
)
def test_what_it_takes(found, times, fires):
    assert (LATEST in codes(evaluated(weeks(list(found), times)))) == fires


@pytest.mark.parametrize(("missed", "fires"), [(2, False), (20, True)])
def test_a_last_period_that_has_only_begun(missed, fires):
    begun = pd.DataFrame({"day": monday(10), "truth": [1, 0], "pred": 0, "n": [missed, 40]})
    assert (LATEST in codes(evaluated(pd.concat([weeks([90] * 10), begun])))) == fires


def test_copies_and_weights_are_no_evidence():
    few = weeks([80] * 7 + [60]).assign(n=lambda data: data.n // 10)
    cases = one_to_a_row(few).rename_axis("case").reset_index()
    copies = cases.loc[cases.index.repeat(50)]
    assert LATEST in codes(evaluated(copies.drop(columns="case")))
    assert LATEST not in codes(evaluated(copies, cluster="case"))
    assert LATEST not in codes(evaluated(cases.assign(w=50), weight="w"))


@pytest.mark.parametrize("design", [{"cluster": "case"}, {"cluster": "week"}, {"weight": "w"}])
def test_a_collapse_under_a_design(design):
    data = one_to_a_row(weeks([80, 84] * 4 + [36]))
    data = data.assign(case=data.index // 2, week=data.day, w=1 + 4 * (data.truth == 0))
    assert "recall is 36.0%, against 82.0% before" in said(evaluated(data, **design), 3)


@pytest.mark.parametrize("scale", [1, 10])
def test_scores_alone(scale):
    """With two values of the score, the AUC is the mean of recall and specificity."""
    data = one_to_a_row(weeks([80] * 6 + [30], alarms=[90] * 7))
    data["score"] = scale * (0.1 + 0.3 * data.pop("pred")) + 2 * (scale > 1)
    (found,) = latest(evaluated(data), "roc_auc")
    assert (found["earlier"]["value"], found["latest"]["value"]) == pytest.approx((0.85, 0.6))


def test_figures_at_the_default_threshold_say_so():
    data = weeks([80] * 6 + [30])
    data["score"] = 0.02 + 0.7 * data.pop("pred")
    assert "are at 0.5" in evaluated(data).cautions[0].message
    assert "are at 0.5" not in evaluated(data, threshold=0.5).cautions[0].message


def test_a_collapse_in_one_small_group():
    data = pd.concat(
        [weeks([80] * 8, 100).assign(site="a"), weeks([80] * 7 + [30]).assign(site="b")]
    )
    result = evaluated(data, by="site")
    assert [each["group"] for each in latest(result)] == [{"site": "b"}]
    assert f"in b, since {monday(7)}, recall is 30.0%" in said(result, 2)


def test_in_the_other_questions():
    data = one_to_a_row(weeks([80] * 7 + [30]))
    data = data.assign(sound=one_to_a_row(weeks([80] * 8)).pred, score=data.pred + 2)
    options = {"data": data, **WEEKLY}
    for result, whose in (
        (ff.compare("truth", "sound", baseline="pred", **options), "pred: "),
        (ff.compare("truth", "pred", baseline="sound", **options), "Candidate: "),
        (ff.choose_threshold("truth", "score", optimize="youden", **options), ""),
    ):
        assert codes(result).count(LATEST) == 1
        assert said(result, 2).startswith(f"{whose}The latest figures differ")
        assert "recall is 30.0%, against 80.0% before" in said(result, 3)
    # A ranking opens with its answer.
    board = ff.rank("truth", ["sound", "pred"], **options)
    assert codes(board).count(LATEST) == 1
    told = f"pred: The latest figures differ: since {monday(7)}, recall is 30.0%, against 80.0%"
    assert told in " ".join(str(board).split())


@pytest.mark.parametrize("times", [1, 100])
@pytest.mark.parametrize("found", [[*RISE, 30], [60, 70, 80, 90, 95, 30], [*RISE, 85, 75, 65, 55]])
def test_a_rise_and_a_fall_is_no_rise(found, times):
    result = evaluated(weeks(found, times))
    assert " rose " not in said(result)
    assert f"{found[-1]}.0%" in said(result, 8) or latest(result)


def test_a_turn_is_told():
    result = evaluated(weeks([40, 45, 50, 55, *RISE, 75]))
    assert f"recall went from 40.0% to 95.0% ({monday(18)}), then to 75.0%" in said(result)
    trend = validate(result.to_dict())["time"]["trends"][0]
    assert (trend["first"], trend["turn"]["value"], trend["last"]) == (0.4, 0.95, 0.75)


def test_small_periods_are_quoted_together():
    data = weeks([90] * 10 + [70] * 10 + [50] * 10).assign(n=lambda data: data.n // 10)
    spans = f"90.0% ({monday(0)} to {monday(2)}) to 50.0% ({monday(27)} to {monday(29)})"
    assert f"recall fell from {spans}" in said(evaluated(data))


def test_a_wobble_is_no_trend_however_many_cases():
    assert "trend" not in codes(evaluated(weeks([82, 78, 81, 83, 77, 80, 78, 79], 10_000)))


def test_no_trend_is_not_no_change():
    result = evaluated(weeks([60, 70, 80, 90, 95, 90, 80, 70, 61]))
    assert f"But recall varies, from 60.0% ({monday(0)}) to 95.0% ({monday(4)})" in said(result)
    assert "varies" not in said(evaluated(weeks([80, 84] * 4)))


@pytest.mark.parametrize(
    "command",
    [
        ["evaluate"],
        ["compare", "--baseline", "b"],
        ["rank", "--pred", "a", "--pred", "b"],
        ["threshold", "--optimize", "recall"],
    ],
)
def test_a_cap_is_for_each_period_or_for_all(cli, command):
    run = cli(*command, "absent.csv", "--time", "day", "--period", "day", "--require", "alerts<=9")
    assert (run.code, "--require-each" in run.err) == (2, True)


def test_other_rules_on_alerts_are_judged():
    assert evaluated(weeks([80] * 2), require=["alerts>=220", "alert_rate<=0.2"]).passed
    assert ff.evaluate(data=weeks([80] * 2), count="n", require="alerts<=220").passed
