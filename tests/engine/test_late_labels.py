"""Labels that thin out over the last periods. The data are synthetic."""

import math

import pandas as pd
import pytest

import fourfold as ff
from tests.documents import validate
from tests.engine.test_periods import WEEKLY, codes, evaluated, monday, one_to_a_row, said
from tests.systems import pasted

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")

UNEVEN = "labels_depend_on_prediction"
# Of 1,000 cases with 110 alerts, 42 have a truth so far.
THIN = (1, 1, 40), (1, 0, 2), (None, 1, 70), (None, 0, 888)
NONE = (None, 1, 110), (None, 0, 890)
HALF = (1, 1, 40), (1, 0, 10), (0, 1, 15), (0, 0, 435), (None, 1, 55), (None, 0, 445)
# All the alerts, and a tenth of the rest.
AUDIT = (1, 1, 80), (0, 1, 30), (1, 0, 2), (0, 0, 87), (None, 0, 801)
FULL = (1, 1, 80), (1, 0, 20), (0, 1, 30), (0, 0, 870)


def table(*periods, times=1):
    rows = [(monday(at), t, p, n * times) for at, each in enumerate(periods) for t, p, n in each]
    return pd.DataFrame(rows, columns=["day", "truth", "pred", "n"])


@pytest.mark.parametrize("times", [1, 10_000])
@pytest.mark.parametrize(
    ("whole", "last"), [(1, [THIN]), (8, [HALF]), (3, [HALF, THIN, THIN]), (40, [HALF, THIN])]
)
def test_late_periods_stay_out(whole, last, times):
    result = evaluated(table(*[FULL] * whole, *last, times=times))
    document, late = validate(result.to_dict()), [monday(whole + at) for at in range(len(last))]
    assert (result.recall.value, result.counts.tp) == (0.8, 80 * whole * times)
    assert result.alerts.value == 110 * (whole + len(last)) * times
    assert document["time"]["late"] == late
    assert ", ".join(late) in said(result, 3)
    assert {"late_labels"} == {*codes(result)} & {"late_labels", UNEVEN, "trend", "group_gap"}
    assert not document["time"]["latest"]
    for group in result.groups[whole:]:
        assert math.isnan(group.recall.value)
        assert (group.recall.reason, group.alerts.value) == ("late_labels", 110 * times)
    for account in (document["input"], document["input"]["cases"]):
        assert account["rows"] == account["used"] + sum(account["left_out"].values())
    assert document["input"]["cases"]["used"] == 1000 * whole * times


@pytest.mark.parametrize("more", [[], ["--missing", "drop"], ["--partly-labelled"]])
def test_rules(cli, write, more):
    path = write(table(*[FULL] * 8, THIN).to_csv(index=False, float_format="%d"))

    def run(*rules):
        return cli(
            "evaluate", path, "--count", "n", "--time", "day", "--period", "week", *more, *rules
        )

    assert run("--require", "recall>=0.7").code == 0
    assert run("--require", "recall>=0.9").code == 1
    assert run("--require-each", "recall>=0.6", "--allow-unproven").code == 3
    assert run("--require-each", "alerts<=110").code == 0
    judged = run("--require-each", "alerts<=109", "--format", "json").json["requirements"]
    assert (judged[-1]["outcome"], judged[-1]["estimate"]["value"]) == ("fail", 110)


@pytest.mark.parametrize("empty", [1, 6])
def test_periods_with_no_label_at_all(empty):
    result = evaluated(table(*[FULL] * 4, *[NONE] * empty), require_each="recall>=0.6")
    assert (result.recall.value, result.outcome) == (0.8, "no_data")
    assert f"From {monday(4)} on, no case has a truth" in said(result, 1)
    assert "Over 4 periods, no steady rise" in said(result)


def test_a_collapse_before_the_late_period_is_found():
    fallen = (1, 1, 30), (1, 0, 70), *FULL[2:]
    result = evaluated(table(*[FULL] * 6, fallen, THIN))
    assert f"since {monday(6)}, recall is 30.0%, against 80.0% before" in said(result, 8)


def test_with_groups():
    data = table(*[FULL] * 5, THIN)
    result = evaluated(pd.concat([data.assign(site="a"), data.assign(site="b")]), by="site")
    assert result.recall.value == 0.8
    assert [g.recall.reason for g in result.groups[-3:]] == [None, "late_labels", "late_labels"]
    assert math.isnan(result.plot("time").get_lines()[0].get_ydata()[-1])


def test_in_the_other_questions():
    data = one_to_a_row(table(*[FULL] * 5, THIN))
    options = {"data": data.assign(old=data.pred * (data.index % 2), s=data.pred + 2), **WEEKLY}
    compared = ff.compare("truth", "pred", baseline="old", **options)
    ranked = ff.rank("truth", ["pred", "old"], **options)
    chosen = ff.choose_threshold("truth", "s", optimize="youden", **options)
    for result in (compared, ranked, chosen):
        assert codes(result)[0] == "late_labels"
        assert "withheld" in said(result) or result is ranked
        validate(result.to_dict())
    assert compared.differences["recall"].value == pytest.approx(0.4)
    assert ranked.classifiers[0].recall.value == chosen.recall.value == 0.8


def test_mistakes_are_those_counted(write):
    data = one_to_a_row(table(*[FULL] * 3, THIN))
    for source in (data, write(data.to_csv(index=False, float_format="%d"))):
        result = ff.evaluate(data=source, **WEEKLY)
        assert len(listed := result.mistakes()) == 150
        assert monday(3) not in set(listed.day)
        assert (len(result.groups[0].mistakes()), len(result.groups[3].mistakes())) == (50, 0)


def test_a_truth_file_that_lags(write):
    data = one_to_a_row(table(*[FULL] * 3, THIN)).rename_axis("id").reset_index()
    truth = write(data[["id", "truth"]].dropna().astype(int).to_csv(index=False), "truth.csv")
    answers = write(data.drop(columns="truth").to_csv(index=False))
    result = ff.evaluate(data=answers, truth_file=truth, id="id", **WEEKLY)
    assert (result.recall.value, result.groups[3].alerts.value) == (0.8, 110)
    assert len(result.mistakes()) == 150


def test_weights_that_stand_for_the_unlabelled_rows():
    data = one_to_a_row(table(*[AUDIT] * 3, THIN[:1] + THIN[2:]))
    data["w"] = (10 - 9 * data.pred).where(data.truth.notna())
    assert evaluated(data, weight="w").groups[3].alerts.value == 110


def test_an_audit_with_late_labels():
    result = evaluated(table(*[AUDIT] * 6, THIN), partly_labelled=True)
    assert (result.recall.value, codes(result)[0]) == (pytest.approx(0.8), "late_labels")
    assert result.alerts.value == 770


def test_a_lower_rate_that_was_meant():
    data = table(*[FULL] * 6, HALF).assign(plan=lambda data: data.day == monday(6))
    result = evaluated(data, partly_labelled=True, labelled_by="plan")
    assert (result.counts.total, result.groups[6].recall.value) == pytest.approx((7000, 0.8))


def test_a_classifier_that_stops_alerting_has_no_late_labels():
    silent = (1, 1, 4), (0, 1, 6), (1, 0, 10), (0, 0, 89), (None, 0, 891)
    result = evaluated(table(*[AUDIT] * 6, silent, times=10), partly_labelled=True)
    assert "late_labels" not in codes(result)
    assert "recall is 3.8%, against 80.0% before" in said(result, 3)


@pytest.mark.parametrize(
    "periods",
    [
        [HALF] * 8,
        [FULL] * 6 + [THIN, FULL],
        [FULL, HALF] * 4,
        [HALF] * 4 + [(*HALF[:4], (None, 1, 220), (None, 0, 1780))] * 4,
        [FULL] * 7 + [(*FULL, (None, 1, 5), (None, 0, 45))],
    ],
    ids=["at random", "a gap", "by turns", "an audit of one size", "a few"],
)
def test_labels_that_are_not_late(periods):
    result = evaluated(table(*periods, times=100))
    assert "late_labels" not in codes(result)
    assert result.counts.total == 100 * sum(n for p in periods for t, _, n in p if t is not None)


@pytest.mark.parametrize("last", [[HALF] * 4, [HALF, HALF, THIN, THIN, NONE]])
def test_more_than_three_are_uneven(last):
    result = evaluated(table(*[FULL] * 6, *last), require="recall>=0.5", missing="drop")
    assert (result.recall.reason, result.outcome) == (UNEVEN, "unproven")
    assert [g.recall.value for g in result.groups[:6]] == [0.8] * 6
    assert result.groups[6].recall.reason == UNEVEN
    assert codes(result).count(UNEVEN) == 1
    assert f"in the last {len(last)} periods, from {monday(6)} on" in said(result, 3)
    assert ("partly_labelled=True" in said(result)) == (NONE not in last)
    assert not result.to_dict()["time"]["trends"]
    assert "trend" not in said(result)


def test_the_advice_works(cli, write):
    worse = (1, 1, 20), (1, 0, 30), (0, 1, 15), (0, 0, 435), (None, 1, 35), (None, 0, 465)
    path = write(table(*[FULL] * 4, *[worse] * 4).to_csv(index=False, float_format="%d"))
    out = cli("evaluate", path, "--count", "n", "--time", "day", "--period", "week").out
    command = out[out.index("fourfold evaluate") :].split("\n\n")[0].replace("\\\n", " ")
    arguments = [path if "data.csv" in each else each for each in pasted(command)[1:]]
    document = cli(*arguments, "--format", "json").json
    assert document["metrics"]["recall"]["value"] == pytest.approx((80 + 40) / 200)
