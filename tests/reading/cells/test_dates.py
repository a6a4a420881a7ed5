"""The same moments give the same periods, however they are written or stored."""

import json
from datetime import UTC, datetime

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fourfold as ff
from tests.systems import needs_icu

# A Sunday night and the Monday after it, and the last day of a quarter.
MOMENTS = [
    datetime(2026, 3, 15, 23, 59, 59),
    datetime(2026, 3, 16, 0, 0, 1),
    datetime(2026, 3, 31, 13, 7),
]
WEEKS = {"2026-03-09": 1, "2026-03-16": 1, "2026-03-30": 1}


def periods(dates=None, period="week", **options):
    columns = (
        {"truth": [1] * len(dates), "pred": [1] * len(dates), "time": dates}
        if dates is not None
        else {"time": "at"}
    )
    result = ff.evaluate(period=period, **columns, **options)
    return {next(iter(group.key.values())): group.counts.total for group in result.groups}


@pytest.mark.parametrize(
    "form",
    [
        *(
            "%Y-%m-%d",
            "%Y-%m-%dT%H:%M:%S.%f",
            "%Y/%m/%d %H:%M",
            "%Y%m%d",
            "%Y%m%dT%H%M%S",
            "%G-W%V-%u",
        ),
        *(
            "%d/%m/%Y",
            "%m/%d/%Y %I:%M:%S %p",
            "%d.%m.%Y %Hh%M",
            " %d-%b-%Y ",
            "%B %d, %Y",
            "%d mars %Y",
        ),
        *("%Y-%m-%d %H:%M:%SZ", "%Y-%m-%d %H:%M:%S UTC"),
    ],
)
def test_spellings(form):
    assert periods([moment.strftime(form) for moment in MOMENTS]) == WEEKS


@pytest.mark.parametrize(
    ("period", "keys"),
    [
        ("hour", ["2026-03-15T23:00", "2026-03-16T00:00", "2026-03-31T13:00"]),
        ("day", ["2026-03-15", "2026-03-16", "2026-03-31"]),
        ("month", ["2026-03-01"]),
        ("quarter", ["2026-01-01"]),
        ("year", ["2026-01-01"]),
    ],
)
def test_a_period_is_named_by_its_start(period, keys):
    assert list(periods(MOMENTS, period)) == keys


@pytest.mark.parametrize(
    ("dates", "form", "month"),
    [
        (["01/02/2026 09:30"], "%d/%m/%Y", "2026-02-01"),
        (["01/02/2026 09:30:15.25"], "%m/%d/%Y %H:%M:%S.%f", "2026-01-01"),
        (["01/02/26"], "JJ/MM/AA", "2026-02-01"),
        ([1_772_323_200], "%s", "2026-03-01"),
    ],
)
def test_a_stated_format(dates, form, month):
    assert list(periods(dates, "month", date_format=form)) == [month]


def test_offsets():
    dates = ["2026-03-15T18:29:59Z", "2026-03-15T19:30:00+01:00", "2026-03-15 21:00:00-05"]
    assert periods(dates, "day") == {"2026-03-15": 2, "2026-03-16": 1}
    assert periods(dates, "day", timezone="Asia/Kolkata") == {"2026-03-15": 1, "2026-03-16": 2}


@pytest.mark.parametrize("zone", ["Europe/Paris", "Europe/London", "Asia/Kolkata", "Etc/GMT-13"])
@pytest.mark.parametrize("kind", ["pandas", "polars", "csv", "parquet"])
def test_dates_with_a_zone_do_not_slip_to_the_day_before(tmp_path, zone, kind):
    days = pd.date_range("2026-03-01", "2026-05-01", tz=zone)
    data = frame = pd.DataFrame({"truth": 1, "pred": 1, "day": days})
    if kind == "polars":
        data = pl.from_pandas(frame)
    elif kind != "pandas":
        getattr(frame, f"to_{kind}")(data := tmp_path / f"days.{kind}", index=False)
    with pytest.raises(ff.InputError, match="midnights of a zone east of UTC"):
        ff.evaluate(data=data, time="day", period="month")
    result = ff.evaluate(data=data, time="day", period="month", timezone=zone)
    found = {group.key["day"]: group.counts.tp for group in result.groups}
    assert found == {"2026-03-01": 31, "2026-04-01": 30, "2026-05-01": 1}
    assert "UTC" not in str(result)


@pytest.mark.parametrize("clock", ["00:00Z", "00:00-05:00", "06:00Z", "23:59:59Z", "18:00+02:00"])
def test_other_times_are_placed_in_utc_and_the_report_says_so(clock):
    dates = [f"2026-03-{day} {clock}" for day in (30, 31)]
    assert periods(dates, "day") == {"2026-03-30": 1, "2026-03-31": 1}
    assert "The periods are in UTC." in str(ff.evaluate([1, 0], [1, 0], time=dates, period="day"))


@pytest.mark.parametrize(
    ("dates", "options", "words"),
    [
        (["01/02/2026", "03/04/2026"], {}, "day or the month first"),
        (["13/02/2026", "02/13/2026"], {}, "has the day first and"),
        (["2026-01-05", "2026-02-30"], {}, "Position 1.*is not a date"),
        (["01/02/26"], {}, "date_format="),
        (["2026-01-05 25:00"], {}, "is not a date"),
        (["13/02/2026"], {"date_format": "%m/%d/%Y"}, "is not a date in the form"),
        (["13/02/2026"], {"date_format": "%d/%m"}, "a form with a year"),
        (["2026-01-05"], {"period": "hour"}, "not so precise"),
        (["2026-01", "2026-02-03"], {}, "not so precise"),
        (["2026-01-05", "9999-12-31"], {}, "more than 10,000 periods"),
        (["2026-01-05 10:00", "2026-01-05 10:00Z"], {}, "some times have an offset"),
        (["2026-01-05 10:00"], {"timezone": "UTC"}, "has an offset for timezone="),
        (["2026-01-05 10:00Z"], {"timezone": "../Paris"}, "the name of a zone"),
        ([None, ""], {}, "holds no date"),
    ],
)
def test_refusals(dates, options, words):
    with pytest.raises(ff.InputError, match=words):
        periods(dates, **options)


@pytest.mark.parametrize("zone", [None, pytest.param("America/New_York", marks=needs_icu)])
@pytest.mark.parametrize("answer", ["pred", "score"])
def test_every_container(tmp_path, zone, answer):
    at = pd.Series(pd.to_datetime([*MOMENTS, None]))
    at = at.dt.tz_localize(UTC).dt.tz_convert(zone) if zone else at.astype("datetime64[ns]")
    frame = pd.DataFrame({"truth": 1, answer: 1, "at": at})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True, date_format="iso")
    sources = [frame, pl.from_pandas(frame).lazy(), pa.table(frame), duckdb.from_df(frame)]
    for data in (*sources, dict(frame), *tmp_path.iterdir()):
        assert periods(data=data) == WEEKS | {None: 1}, data


@pytest.mark.parametrize("large", [True, False])
def test_a_bad_date_has_its_line(treat_as_large, write, cli, large):
    treat_as_large(large)
    path = write("truth,pred,at\n" + "1,1,2026-03-02\n" * 30_000 + "1,1,soon\n")
    run = cli("evaluate", path, "--time", "at", "--period", "day")
    assert (run.code, "line 30002" in run.err, "--date-format" in run.err) == (2, True, True)


def test_empty_and_partial_periods():
    days = np.arange("2026-03-05", "2026-04-08", dtype="datetime64[D]")
    days = days[
        np.is_busday(days)
        & ((days < np.datetime64("2026-03-16")) | (days > np.datetime64("2026-03-22")))
    ]
    result = ff.evaluate([1] * len(days), [1] * len(days), time=days, period="week")
    document = json.loads(result.render("json"))
    assert document["time"]["empty"] == ["2026-03-16"]
    partial = [group["key"]["time"] for group in document["groups"] if group.get("partial")]
    assert partial == ["2026-03-02", "2026-04-06"]
    assert "Covered only in part: 2026-03-02, 2026-04-06." in str(result)
