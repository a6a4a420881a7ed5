"""Trends, budgets and reference groups, against their definitions worked out here."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

import fourfold as ff
from tests.documents import ROOT, limits, validate

DAILY = {"time": "day", "period": "day"}


@pytest.fixture(scope="module")
def payments():
    return pd.read_csv(ROOT / "examples/payments.csv")


def weekly(found, weeks, **options):
    """100 positives a week and no false alarm, so that only recall and NPV can move."""
    days = (np.datetime64("2026-01-05") + np.timedelta64(7, "D") * np.array(weeks)).repeat(3)
    count = [n for tp in found for n in (tp, 100 - tp, 300)]
    size = len(weeks)
    return ff.evaluate(
        [1, 1, 0] * size, [1, 0, 0] * size, count=count, time=days, period="week", **options
    )


def test_a_trend_quotes_the_periods_themselves():
    result = weekly([92, 90, 85, 84, 78], [0, 1, 2, 6, 7])
    recall, _npv = validate(result.to_dict())["time"]["trends"]
    assert (recall["first"], recall["last"]) == (0.92, 0.78)
    said = " ".join(str(result).split())
    assert "recall fell from 92.0% to 78.0%" in said
    assert "recall is 2026-02-23. Chance" not in said


def test_cochran_and_armitage_with_a_gap():
    """The p-value is never below theirs."""
    found, weeks = np.array([92, 90, 85, 84, 78]), np.array([0, 1, 2, 6, 7])
    recall, _npv = weekly(found, weeks).to_dict()["time"]["trends"]
    # The statistic is n times the squared correlation of the outcome with the period.
    line = stats.linregress(weeks.repeat(100), np.concatenate([np.arange(100) < n for n in found]))
    assert 2 * stats.chi2.sf(500 * line.rvalue**2, 1) <= recall["p"] < 0.02


def test_many_large_periods_have_students_test():
    weeks = np.arange(200)
    found = np.random.default_rng(0).integers(77, 84, 200) - (weeks > 150)
    count = [1000 * n for tp in found for n in (tp, 100 - tp)]
    days = (np.datetime64("2026-01-05") + np.timedelta64(1, "D") * weeks).repeat(2)
    result = ff.evaluate([1, 1] * 200, [1, 0] * 200, count=count, time=days, period="day")
    (recall,) = result.to_dict()["time"]["trends"]
    line = stats.linregress(weeks, found)
    assert stats.t.isf(recall["p"] / 2, 198) == pytest.approx(abs(line.slope) / line.stderr, 0.005)


def test_a_bad_week_is_no_trend():
    result = weekly([90, 90, 60, 90, 90], range(5))
    assert [c.code for c in result.cautions if c.code in ("trend", "group_gap")] == ["group_gap"]
    assert "no steady rise or fall is shown" in str(result)


def test_copies_and_weights_are_no_evidence_of_a_trend():
    days = (
        (np.datetime64("2026-01-05") + np.timedelta64(1, "D") * np.arange(6)).astype(str).repeat(10)
    )
    found = np.concatenate([np.arange(10) < n for n in (9, 9, 8, 8, 7, 7)])
    once = pd.DataFrame({"truth": 1, "pred": found, "day": days})
    copies = once.loc[once.index.repeat(100)].reset_index()

    def shown(data, **options):
        return "trend" in [c.code for c in ff.evaluate(data=data, **DAILY, **options).cautions]

    assert shown(copies)
    assert not shown(copies, cluster="index")
    assert not shown(once.assign(w=100), weight="w")


def test_periods_cross_with_groups(payments):
    data = payments.assign(
        p=payments.p.where((payments.region == "south") | (payments.fraud == 0), 0.9)
    )
    result = ff.evaluate("fraud", score="p", data=data, time="day", period="month", by="region")
    assert [tuple(group.key.values()) for group in result.groups[:3]] == [
        ("2026-03-01", "north"),
        ("2026-03-01", "south"),
        ("2026-04-01", "north"),
    ]
    trends = result.to_dict()["time"]["trends"]
    falling = [t["group"] for t in trends if t["shown"] and t["metric"] == "recall"]
    assert falling == [None, {"region": "south"}]
    assert len(result.plot("time").get_lines()[0].get_xdata()) == 3


def test_the_cap_holds_on_every_day(payments):
    choice = ff.choose_threshold(
        "fraud", "p", data=payments, optimize="recall", require_each="alerts<=12", **DAILY
    )
    positives = payments.p[payments.fraud == 1]
    barred = payments.groupby("day").p.agg(lambda scores: scores.nlargest(13).min()).max()
    assert choice.threshold == positives[positives > barred].min()
    alerts = (payments.p >= choice.threshold).groupby(payments.day).sum()
    (budget,) = validate(choice.to_dict())["budgets"]
    assert (budget["busiest"], budget["most_alerts"]) == ({"day": alerts.idxmax()}, alerts.max())
    on_average = (positives > payments.p.nlargest(12 * 84 + 1).min()).mean()
    assert [
        budget[key] for key in ("chance_over", "recall", "recall_without", "recall_on_average")
    ] == (pytest.approx([1 / 85, (positives > barred).mean(), 1, on_average]))
    assert (choice.passed, choice.groups[0].alerts) == (True, alerts.iloc[0])
    assert "The cap lowers recall" in " ".join(choice.render().split())
    assert "<svg" in pickle.loads(pickle.dumps(choice)).render("html", lang="fr")


def test_a_cap_as_a_gate_is_exact(payments):
    most = (payments.p >= 0.5).groupby(payments.day).sum()
    for cap, outcome in ((most.max(), "pass"), (most.max() - 1, "fail")):
        result = ff.evaluate(
            "fraud", score="p", data=payments, require_each=f"alerts<={cap}", **DAILY
        )
        assert result.outcome == outcome
    assert result.to_dict()["budgets"][0]["over"] == (most == most.max()).sum()


def test_alerts_from_weights_are_not_exact():
    result = ff.evaluate([1, 0, 0], [1, 1, 0], weight=[10, 10, 1], require="alerts<=20")
    assert (result.alerts, result.outcome) == (20, "unproven")


def test_a_rule_on_an_interval_in_every_group(payments):
    options = {"optimize": "specificity", "by": "region", "require_each": "recall>=0.8"}
    choice = ff.choose_threshold("fraud", "p", data=payments, **options)

    def highest(scores):
        scores = np.sort(scores)[::-1]
        found = next(
            k
            for k in range(1, len(scores))
            if stats.binomtest(k, len(scores)).proportion_ci(method="wilson").low >= 0.8
        )
        return scores[found - 1]

    assert choice.threshold == payments[payments.fraud == 1].groupby("region").p.agg(highest).min()


TABLES = {
    "group": ["a", "b"],
    "tp": [700, 520],
    "fp": [450, 230],
    "fn": [300, 480],
    "tn": [550, 770],
}


def test_ratios_and_gaps():
    result = ff.evaluate(data=TABLES, by="group", reference="B")
    a, b = result.groups
    assert (a.ratios["alert_rate"], a.gaps["recall"], b.ratios) == (
        pytest.approx(1150 / 750),
        pytest.approx(0.18),
        {},
    )
    # A ratio of two proportions is a likelihood ratio, and their gap is Youden's index.
    alike = ff.from_counts(tp=450, fn=550, fp=230, tn=770)
    assert limits(a.ratios["false_positive_rate"]) == pytest.approx(limits(alike.lr_positive))
    assert limits(a.gaps["false_positive_rate"]) == pytest.approx(limits(alike.youden))
    assert ("mcc" in a.gaps, "mcc" in a.ratios, "alerts" in a.gaps) == (True, False, False)
    assert result.to_flat_dict()["group/a/recall.ratio"] == pytest.approx(700 / 520)
    assert "whose false positive rate is 1.96 times as high" in " ".join(str(result).split())
    validate(a.to_dict())
    assert result.render("html", lang="fr").count("<svg") == 5


@pytest.mark.parametrize(
    ("reference", "rule", "outcome"),
    [
        ("a", "alert_rate.ratio>=0.8", "fail"),
        ("b", "alert_rate.ratio>=0.8", "pass"),
        ("a", "recall.gap>=-0.18", "unproven"),
        ("a", "recall.gap.value>=-0.18", "pass"),
    ],
)
def test_rules_against_the_reference(reference, rule, outcome):
    for keyword in ("require", "require_each"):
        result = ff.evaluate(data=TABLES, by="group", reference=reference, **{keyword: rule})
        assert [each.outcome for each in result.requirements] == [outcome]


def test_each_period_has_its_own_reference(payments):
    data = payments[(payments.day < "2026-05") | (payments.region == "south")]
    options = {"time": "day", "period": "month", "by": "region", "reference": "north"}
    result = ff.evaluate("fraud", score="p", data=data, require_each="fpr.ratio<=9", **options)
    rates = (data.p >= 0.5).groupby([data.day.str[:7], data.region]).mean()
    assert result.groups[3].ratios["alert_rate"] == pytest.approx(
        rates["2026-04", "south"] / rates["2026-04", "north"]
    )
    assert (result.groups[4].ratios["recall"].reason, result.outcome) == ("no_positives", "no_data")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"by": "group", "reference": "c"}, 'They are: "a", "b"'),
        ({"reference": "a"}, "without by= or time="),
        ({"by": "group", "require_each": "fpr.ratio<=1.25"}, "Name that one with reference="),
        ({"by": "group", "reference": "a", "require_each": "mcc.ratio>=1"}, "no meaning between"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate(data=TABLES, **options)


def test_an_ordered_categorical_keeps_its_order():
    order = ["low", "middle", "high"]
    level = pd.Categorical(["high", "low", "middle", None], order, ordered=True)
    frame = pd.DataFrame({"truth": 1, "pred": 1, "level": level})
    polars = pl.from_pandas(frame).with_columns(pl.col("level").cast(pl.Enum(order)))
    results = [
        ff.evaluate(data=data, by="level") for data in (frame, polars.lazy(), pa.table(frame))
    ]
    results += [
        ff.evaluate([1] * 4, score=[1] * 4, by=by) for by in (level, frame.level, polars["level"])
    ]
    for result in results:
        assert [next(iter(group.key.values())) for group in result.groups] == [*order, None]


def test_against_fairlearn(payments):
    """Version 0.15.0, whose ratios are the lower group's over the higher's."""
    north, south = (
        ff.evaluate("fraud", score="p", data=payments, by="region", reference=name).groups[at]
        for at, name in enumerate(("south", "north"))
    )
    assert north.ratios["alert_rate"] == pytest.approx(0.9275521652918223)
    assert south.gaps["alert_rate"] == pytest.approx(0.006021528836541362)
    assert north.ratios["false_positive_rate"] == pytest.approx(0.6388241471750605)
    assert south.ratios["recall"] == pytest.approx(0.9941609977324263)
    assert north.gaps["recall"] == pytest.approx(0.003723250433776748)


def test_a_trend_is_worded_before_any_report_is_made():
    program = (
        "import fourfold as ff; print(*ff.evaluate(data='examples/payments.csv', truth='fraud', "
        "score='p', time='day', period='week').cautions)"
    )
    run = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert "From the first period to the last, recall fell" in run.stdout, run.stderr


@pytest.mark.parametrize("in_a_file", [False, True])
@pytest.mark.parametrize("form", ["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%Y-%m-%dT23:30:00-02:00"])
def test_a_period_lists_its_own_mistakes(payments, tmp_path, form, in_a_file):
    days = pd.to_datetime(payments.day)
    data = payments.assign(day=days.dt.strftime(form))
    data.to_csv(tmp_path / "payments.csv", index=False)
    source = tmp_path / "payments.csv" if in_a_file else data
    result = ff.evaluate(
        data=source, truth="fraud", score="p", time="day", period="month", by="region"
    )
    april = next(g for g in result.groups if g.key == {"day": "2026-04-01", "region": "south"})
    in_utc = days + pd.Timedelta(days=int("T" in form))
    wrong = (in_utc.dt.month == 4) & (data.region == "south") & ((data.p >= 0.5) != data.fraud)
    assert sorted(map(int, april.mistakes().payment)) == data.payment[wrong].tolist()


def test_a_reference_holds_within_each_period(payments):
    result = ff.evaluate(
        data=payments, truth="fraud", score="p", time="day", period="month", by="region",
        reference="north",
    )  # fmt: skip
    april = payments[payments.day.str.startswith("2026-04")]
    rates = (april.p >= 0.5).groupby(april.region).mean()
    south = next(g for g in result.groups if g.key == {"day": "2026-04-01", "region": "south"})
    assert south.ratios["alert_rate"].value == pytest.approx(rates.south / rates.north)
    assert "Against north" in result.render("text")
