"""Rules on the latest period, and rows that are too recent for their labels. Synthetic data."""

import json
import pickle
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings(
    "ignore::fourfold.RowsLeftOutWarning", "ignore::fourfold.CautionWarning"
)
WEEKS = [str(date(2026, 1, 5) + timedelta(weeks=at)) for at in range(6)]
RULE = "recall>=0.7"


def week(day, found=160, site="A", truths=(1, 0), alarms=40):
    """Of 200 positives and 800 negatives."""
    positive, negative = truths
    cells = (positive, 1, found), (positive, 0, 200 - found)
    cells += (negative, 1, alarms), (negative, 0, 800 - alarms)
    return [{"day": day, "site": site, "truth": t, "pred": p, "n": n} for t, p, n in cells]


def steady(*more):
    return [row for part in (*map(week, WEEKS[:5]), *more) for row in part]


def ask(rows, question=ff.evaluate, **options):
    return question(data=rows, count="n", time="day", period="week", **options)


def judged(result):
    return [(each.outcome, *each.group.values()) for each in result.requirements]


def test_a_collapse_fails_although_all_the_periods_together_pass():
    result = ask(steady(week(WEEKS[5], 80)), require=RULE, require_latest=RULE)
    overall, latest = result.requirements
    assert (overall.outcome, latest.outcome, latest.group) == ("pass", "fail", {"day": WEEKS[5]})
    assert latest.estimate.value == 80 / 200
    assert not result.passed
    assert result.to_flat_dict()["passed"] == 0
    assert f"recall ≥ 70% is that of {WEEKS[5]}" in " ".join(str(result).split())
    assert [each.get("latest") for each in result.to_dict()["requirements"]] == [None, True]


def test_an_earlier_collapse_does_not_count():
    assert ask([*week("2025-12-29", 20), *steady()], require_latest=RULE).passed


@pytest.mark.parametrize("question", [ff.evaluate, ff.evaluate_classes])
@pytest.mark.parametrize(
    "last",
    [
        week(WEEKS[5], truths=(None, None)),
        week(WEEKS[5], truths=(1, None)),
        [{"day": WEEKS[5], "site": "A", "truth": None, "pred": None, "n": 900}],
    ],
    ids=["no labels", "late labels", "an outage"],
)
@pytest.mark.parametrize("by", [None, "site"])
def test_no_earlier_period_passes_in_place_of_the_last(question, last, by):
    result = ask(steady(last), question, by=by, require_latest=RULE, allow_unproven=True)
    assert not result.passed
    assert {each.group["day"] for each in result.requirements} == {WEEKS[5]}
    assert WEEKS[5] in str(result)


def test_a_period_that_has_only_begun_is_judged_and_rows_with_no_date_are_not():
    days = pd.date_range("2026-01-05", "2026-01-26").astype(str)
    rows = [row for day in days for row in week(day, 160 if day < WEEKS[3] else 50)]
    result = ask([*rows, *week(None)], require_latest=RULE)
    assert judged(result) == [("fail", WEEKS[3])]
    assert "covered only in part" in " ".join(str(result).split())
    assert "leaves out the results with no date (1,000)" in " ".join(str(result).split())


def test_groups_are_judged_together_unless_the_rule_sets_them_apart():
    rows = steady(week(WEEKS[5], 190), week(WEEKS[5], 130, "B"))
    rules = [RULE, "recall.gap>=-0.1"]
    result = ask(rows, by="site", reference="A", require_latest=rules)
    assert judged(result) == [("pass", WEEKS[5]), ("fail", WEEKS[5], "B")]
    assert [each.estimate.value for each in result.requirements] == pytest.approx([0.8, -0.3])
    gone = ask(
        [*week(WEEKS[0], site="B"), *steady()], by="site", reference="A", require_latest=rules
    )
    assert judged(gone) == [("pass", WEEKS[4]), ("no_data", WEEKS[4])]


def test_every_question_judges_its_own_figures():
    rows = pd.DataFrame(steady(week(WEEKS[5], 80)))
    rows["old"], rows["score"] = rows.truth, 0.2 + 0.6 * rows.pred
    compared = ask(rows, ff.compare, baseline="old", require_latest="recall.diff>=-0.5")
    assert compared.requirements[0].estimate.value == pytest.approx(-0.6)
    ranked = ask(rows, ff.rank, pred=["pred", "old"], require_latest=RULE).to_dict()
    assert {each["name"]: each["outcome"] for each in ranked["classifiers"]} == {
        "old": "pass",
        "pred": "fail",
    }
    classes = ask(rows, ff.evaluate_classes, require_latest=["accuracy>=0.8", RULE])
    assert [each.estimate.value for each in classes.requirements] == [0.84, 0.95, 0.4]
    validation = ff.Counts(tp=800, fn=200, fp=50, tn=950)
    rate = ask(
        rows.drop(columns="truth"), ff.true_rate, validation=validation, require_latest="rate<=0.15"
    )
    assert rate.requirements[0].estimate.value == pytest.approx((0.12 - 0.05) / 0.75)
    assert rate.passed


def test_a_threshold_is_chosen_to_meet_it():
    rows = pd.DataFrame(steady(week(WEEKS[5], 80)))
    rows["score"] = np.where(rows.pop("pred"), 0.9, np.where(rows.truth, 0.3, 0.1))
    options = {"optimize": "specificity", "score": "score"}
    assert ask(rows, ff.choose_threshold, require=RULE, **options).threshold == 0.9
    chosen = ask(rows, ff.choose_threshold, require_latest=RULE, **options)
    assert (chosen.threshold, judged(chosen)) == (0.3, [("met", WEEKS[5])])
    rows.loc[rows.day == WEEKS[5], "truth"] = None
    blind = ask(rows, ff.choose_threshold, require_latest=RULE, **options)
    assert (blind.passed, judged(blind)) == (False, [("no_data", WEEKS[5])])
    assert "no data to judge" in " ".join(str(blind).split())
    assert ask(rows, ff.choose_threshold, require_each=RULE, mature_after="1w", **options).passed
    assert str(ask(rows, ff.choose_zones, mature_after="1w").groups[-1])


def test_young_rows_count_as_alerts_only():
    rows = steady(week(WEEKS[5], 10))
    rules = {"require_latest": [RULE, "alerts<=100"], "require_each": RULE}
    result = ask(rows, mature_after="10d", as_of="2026-02-16", **rules)
    assert result.counts == ff.Counts(tp=800, fn=200, fp=200, tn=3800)
    assert result.alerts.value == 5 * 200 + 50
    assert judged(result) == [("pass", each) for each in (*WEEKS[:5], *WEEKS[4:])]
    account = result.to_dict()["input"]
    assert account["maturity"] == {"as_of": "2026-02-16", "until": "2026-02-06"}
    assert account["cases"]["left_out"]["too_recent"] == 1000
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


@pytest.mark.filterwarnings("error")
def test_they_are_no_missing_values():
    rows = steady(week(WEEKS[5], truths=(None, None)))
    assert ask(rows, mature_after="1w", missing="error", require_latest=RULE).passed


def test_labels_that_are_still_late_are_not_skipped():
    rows = steady(week(WEEKS[5], truths=(1, None)), week("2026-02-16", truths=(None, None)))
    result = ask(rows, mature_after="7d", require_latest=RULE)
    assert judged(result) == [("unproven", WEEKS[5])]


@pytest.mark.parametrize("question", [ff.evaluate, ff.evaluate_classes])
def test_young_rows_of_a_period_do_not_look_like_uneven_labels(question):
    rows = steady(week("2026-02-06", 200, truths=(None, None), alarms=700))
    result = ask(rows, question, mature_after="3d", require_latest="accuracy>=0.85")
    assert judged(result) == [("pass", WEEKS[4])]
    assert result.requirements[0].estimate.value == 0.92


def used(times, **options):
    """The number of those rows that are old enough, beside two that surely are."""
    times = ["2020-01-01" + "T00:00Z" * times[0].endswith("Z")] * 2 + times
    truth = [0, *[1] * (len(times) - 1)]
    return ff.evaluate(truth, truth, time=times, period="year", **options).counts.tp - 1


@pytest.mark.parametrize(
    ("age", "mature"),
    [
        *(
            (each, 17)
            for each in ("14d", "14 days", "14 j", "14 Jours", "2w", "2 semaines", "336h")
        ),
        *((each, 17) for each in (timedelta(14), pd.Timedelta("14D"), np.timedelta64(2, "W"))),
        *(("0d", 31), ("1,5 j", 29), ("30d", 1), ("1 mois", 0), ("1 an", 0)),
    ],
)
def test_durations(age, mature):
    assert used([f"2026-03-{day:02}" for day in range(1, 32)], mature_after=age) == mature


@pytest.mark.parametrize("age", [30, "30", "3m", "2s", "-1d", "1.5mo", "soon", timedelta(-1)])
def test_what_is_no_duration(age):
    with pytest.raises(ff.InputError, match="whole hours, days"):
        used(["2026-03-01"], mature_after=age)


def test_time_zones():
    late = ["2026-03-01T23:30Z"]  # past midnight in Paris
    options = {"mature_after": "1d", "as_of": date(2026, 3, 3)}
    assert (used(late, **options), used(late, timezone="Europe/Paris", **options)) == (1, 0)
    # Paris has no 2 o'clock on 29 March, and 24 hours are 24 hours all the same.
    times = ["2026-03-28T10:00Z", "2026-03-28T10:30Z"]
    as_of = datetime(2026, 3, 29, 10, tzinfo=UTC)
    assert used(times, mature_after="24h", as_of=as_of, timezone="Europe/Paris") == 1


def test_a_month_is_as_young_as_its_last_day():
    assert used(["2026-01", "2026-02"], mature_after="10d", as_of="2026-03-05") == 1


def test_rows_after_the_date_or_with_none_are_counted_and_set_aside():
    result = ask(steady(week(None)), mature_after="0d", as_of=WEEKS[3])
    assert result.counts.total == 4000
    maturity = result.to_dict()["input"]["maturity"]
    assert (maturity["after_as_of"], maturity["undated"]) == (4, 4)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"as_of": "2026-03-01"}, "no effect without mature_after"),
        ({"mature_after": "1y"}, "No row is 12mo old"),
        ({"mature_after": "99999y"}, "No row is"),
        ({"mature_after": "1d", "as_of": "03/04/2026"}, "one reading"),
        ({"mature_after": "1d", "as_of": "2026-03"}, "one reading"),
        ({"mature_after": "1d", "as_of": "2026-03-01T10:00+02:00"}, "has an offset"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(ff.InputError, match=words):
        ask(steady(), **options)


def test_labels_from_a_second_file():
    answers = {"id": [1, 2, 3], "pred": [1, 0, 1]}
    truths, days = {"id": [1, 2], "truth": [1, 0]}, [WEEKS[0], WEEKS[0], WEEKS[1]]
    options = {"id": "id", "time": "day", "period": "week", "require_latest": "recall.value>=1"}
    result = ff.evaluate(data=answers | {"day": days}, truth_file=truths, **options)
    assert judged(result) == [("no_data", WEEKS[1])]
    with pytest.raises(ff.InputError, match="may be the latest"):
        ff.evaluate(data=answers, truth_file=truths | {"day": days[:2]}, **options)


@pytest.mark.parametrize(
    "design", [{"weight": "w"}, {"cluster": "site"}, {"partly_labelled": True}, {"fold": "site"}]
)
def test_the_figures_are_those_of_the_older_rows_under_any_design(design):
    rows = pd.DataFrame(steady(week(WEEKS[5], 10)))
    rows = pd.concat(
        [rows.assign(site=site, w=1 + at, n=rows.n + 7 * at) for at, site in enumerate("ABC")]
    )
    ours = ask(rows, mature_after="1w", require_latest=RULE, **design)
    theirs = ask(rows[rows.day < WEEKS[5]], **design)
    assert ours.recall == theirs.recall
    assert ours.recall.low == pytest.approx(theirs.recall.low)
    assert ours.requirements[0].estimate.low == pytest.approx(theirs.groups[-1].recall.low)


def test_young_rows_are_no_mistakes():
    rows = pd.DataFrame(steady(week(WEEKS[5])))
    assert set(ask(rows, mature_after="1d").mistakes()["day"]) == set(WEEKS[:5])


def test_a_file_of_options(cli, tmp_path):
    pd.DataFrame(steady(week(WEEKS[5], 10))).to_csv(tmp_path / "a.csv", index=False)
    config = tmp_path / "gate.toml"
    options = f'time = "day"\nperiod = "week"\ncount = "n"\nrequire-latest = ["{RULE}"]\n'
    command = "evaluate", str(tmp_path / "a.csv"), "--config", str(config), "--format", "json"
    config.write_text(options + 'mature-after = "10 jours"\nas-of = 2026-02-16\n')
    assert json.loads(cli(*command).out)["requirements"][0]["group"] == {"day": WEEKS[4]}
    config.write_text(options)
    assert cli(*command).code == 1


@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
@pytest.mark.parametrize("question", [ff.evaluate, ff.evaluate_classes])
def test_young_periods_do_not_fill_the_table(question):
    days = [f"2026-0{month}-{day:02}" for month in (1, 3) for day in range(1, 26) for _ in range(8)]
    truth, pred = [1, 1, 1, 1, 0, 0, 0, 0] * 50, [1, 1, 1, 0, 0, 0, 0, 1] * 50
    said = str(question(truth, pred, time=days, period="day", mature_after="30d"))
    listed = [line[:10] for line in said.splitlines() if line[:5] + line[10:12] == "2026-  "]
    assert listed == [f"2026-01-{day:02}" for day in range(6, 26)]
    assert "Too recent to be judged: 2026-03-01," in said
