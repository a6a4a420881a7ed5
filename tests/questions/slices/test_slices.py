"""The search for weak slices, on synthetic cases in which the weakness is known."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import binomtest
from sklearn.tree import DecisionTreeClassifier

import fourfold as ff

FEATURES = ["age", "channel", "noise"]


def cases(rows=3000, seed=0):
    """A classifier that is right 85% of the time, everywhere."""
    random = np.random.default_rng(seed)
    truth = random.random(rows) < 0.4
    return pd.DataFrame(
        {
            "truth": truth * 1,
            "pred": (truth ^ (random.random(rows) < 0.15)) * 1,
            "age": random.integers(20, 80, rows),
            "channel": random.choice(["app", "phone", "shop", "web"], rows),
            "noise": random.normal(size=rows).round(5),
        }
    )


def spoiled(frame, where, truth=1, share=0.7):
    """With that share of errors among those cases of that class."""
    is_wrong = np.random.default_rng(1).random(len(frame)) < share
    return frame.assign(pred=frame.pred.mask(where & (frame.truth == truth), truth ^ is_wrong))


def weak(rows=3000):
    frame = cases(rows)
    return spoiled(frame, (frame.age >= 55) & (frame.channel == "phone"))


def found(data, feature=FEATURES, **more):
    return ff.find_slices(data=data, feature=feature, **more).slices


def test_a_slice_of_two_conditions_is_found_once():
    frame = weak()
    (only,) = found(frame)
    assert (only.metric, only.where["channel"], only.where["age"]["to"]) == (
        "recall",
        ["phone"],
        None,
    )
    assert 51 <= only.where["age"]["from"] <= 59
    inside = frame[(frame.age >= only.where["age"]["from"]) & (frame.channel == "phone")]
    assert only.size == inside.truth.sum()
    assert only.estimate.low < 0.3 < only.estimate.high < 0.8 < only.rest.value
    wilson = binomtest(round(only.estimate.value * only.held_out), only.held_out)
    assert (only.estimate.low, only.estimate.high) == pytest.approx(
        wilson.proportion_ci(method="wilson")
    )


def test_misses_and_false_alarms_are_searched_apart():
    frame = spoiled(cases(), cases().channel.isin(["app", "web"]), truth=0, share=0.4)
    frame = spoiled(frame, frame.age.between(40, 49), share=0.9)
    assert [(each.metric, each.where) for each in found(frame)] == [
        ("recall", {"age": {"from": 40, "to": 49}}),
        ("specificity", {"channel": ["app", "web"]}),
    ]


@pytest.mark.parametrize("name", ["noise", "channel"])
def test_empty_cells_are_a_slice(name):
    frame, is_empty = cases(), np.arange(3000) % 9 == 0
    frame = spoiled(frame.assign(**{name: frame[name].mask(is_empty)}), is_empty)
    result = ff.find_slices(data=frame, feature=FEATURES)
    assert [each.where for each in result.slices] == [{name: [None]}]
    assert f"Where {name} is empty" in result.render()


def test_the_worst_end_of_a_gradient_comes_first():
    frame = cases(20_000)
    frame = spoiled(frame, frame.age >= 45, share=0.45)
    core, broad = found(spoiled(frame, frame.age >= 75, share=0.9))
    assert core.where == {"age": {"from": 75, "to": None}}
    assert broad.where == {"age": {"from": 45, "to": None}}


def test_a_uniform_classifier_seldom_has_a_slice():
    assert sum(bool(found(cases(600, seed))) for seed in range(40)) <= 4


def test_clustered_errors_invent_no_slice():
    def reports(seed, cluster):
        frame, random = cases(1600, seed), np.random.default_rng([seed, 1])
        ward = np.arange(1600) // 40
        frame = frame.assign(ward=ward, age=random.integers(20, 80, 40)[ward])
        frame["pred"] = frame.truth ^ (random.random(40) < 0.2)[ward]
        return bool(found(frame, ["age"], cluster=cluster))

    assert sum(reports(seed, "ward") for seed in range(15)) <= 2
    assert sum(reports(seed, "none") for seed in range(15)) >= 12


def test_weights_change_the_estimate():
    frame = spoiled(cases(6000), cases(6000).channel == "phone", share=0.5)
    frame["w"] = np.where(frame.pred == 0, 3, 1)
    # As many found as missed, and each miss stands for three.
    assert found(frame, weight="w")[0].estimate.value == pytest.approx(0.25, abs=0.05)


def test_only_what_got_worse_is_found_against_a_baseline():
    old = spoiled(cases(seed=2), cases(seed=2).channel == "shop")
    frame = spoiled(old, old.channel == "phone", share=0.6).assign(old=old.pred)
    result = ff.find_slices(data=frame, feature=FEATURES, baseline="old")
    (only,) = result.to_dict()["slices"]
    assert only["where"] == {"channel": ["phone"]}
    assert only["estimate"]["low"] < 0.4 - 0.85 < only["estimate"]["high"]
    change = only["candidate"]["value"] - only["baseline"]["value"]
    assert only["estimate"]["value"] == pytest.approx(change)


def test_a_slice_that_gained_less_did_not_get_worse():
    frame = cases()
    old = spoiled(frame, frame.channel != "phone")
    result = ff.find_slices(data=frame.assign(old=old.pred), feature=FEATURES, baseline="old")
    assert result.slices == ()
    assert "unless the difference in its" in " ".join(result.render().split())


def test_one_category_among_many():
    frame = cases(20_000).assign(town=[f"t{at % 150}" for at in range(20_000)])
    frame = spoiled(frame, frame.town == "t77", share=0.9)
    assert [each.where for each in found(frame, ["town", "age"])] == [{"town": ["t77"]}]


def test_order_counts_and_containers_change_nothing():
    frame, names = weak().drop(columns="noise"), ["age", "channel"]
    expected = found(frame, names)
    counted = frame.value_counts().rename("n").reset_index()
    assert len(expected) == 1
    assert found(frame.sample(frac=1, random_state=0), names[::-1]) == expected
    assert found(counted, names, count="n") == expected
    assert found(pl.from_pandas(frame), names) == expected
    assert ff.find_slices(frame.truth, frame.pred, feature=frame[names]).slices == expected
    lists = {name: frame[name].tolist() for name in names}
    assert ff.find_slices(frame.truth, frame.pred, feature=lists).slices == expected


@pytest.mark.parametrize("rows", [3000, 60_000])
def test_files_give_what_the_frame_gives(tmp_path, rows):
    frame = weak(rows)
    frame.loc[::50, ["noise", "channel"]] = None
    frame["id"] = np.arange(rows)
    expected = found(frame)
    frame.to_csv(tmp_path / "a.csv", index=False, sep=";", decimal=",")
    frame.to_parquet(tmp_path / "a.parquet")
    frame.fillna({"channel": ""}).to_stata(tmp_path / "a.dta", write_index=False)
    frame.drop(columns=["truth", "age"]).to_csv(tmp_path / "answers.csv", index=False)
    frame[["id", "truth", "age"]][::-1].to_csv(tmp_path / "truths.csv", index=False)
    assert expected
    assert found(tmp_path / "a.dta") == expected
    assert found(tmp_path / "a.csv") == found(tmp_path / "a.parquet") == expected
    assert found(tmp_path / "answers.csv", truth_file=tmp_path / "truths.csv", id="id") == expected


def test_a_word_far_down_a_column_of_numbers(tmp_path):
    frame = weak().astype({"noise": object})
    frame.loc[2500, "noise"] = "unknown"
    frame.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(ff.InputError, match=r'"noise": "unknown" is not a number.*missing.value'):
        found(tmp_path / "a.csv")
    assert found(tmp_path / "a.csv", missing_value="unknown")[0].where["channel"] == ["phone"]


def test_unanswered_cases_count_as_errors():
    frame = cases()
    frame["pred"] = frame.pred.mask(
        (frame.channel == "web") & (frame.truth == 1) & (frame.age < 70)
    )
    with pytest.warns((ff.CautionWarning, ff.RowsLeftOutWarning)):
        result = ff.find_slices(data=frame, feature=["channel"])
    assert result.slices[0].where == {"channel": ["web"]}
    assert "each missing answer as an error: where channel" in " ".join(result.render().split())


def test_a_score_needs_a_threshold_that_was_chosen():
    frame = weak()
    frame["score"] = 0.1 + 0.8 * frame.pop("pred")
    with pytest.raises(ff.InputError, match="none was chosen") as refusal:
        found(frame)
    assert refusal.value.option == "threshold"
    assert found(frame, threshold=0.5) == found(weak())


@pytest.mark.parametrize(
    ("feature", "words"),
    [
        ([], "Name the columns to search"),
        (["age", "age"], "same column twice"),
        (["copy"], "gives the truth exactly"),
        (["risk"], "gives the answers exactly"),
        (["y_score"], "named as a model's score"),
        (["truth"], "is that of truth"),
        (["pred"], "is that of pred"),
        (["position"], "is an id"),
        (["patient_id"], "is an id"),
        (["remark"], "more than 200 different texts"),
        ([f"x{at}" for at in range(51)], "more than 50 columns"),
    ],
)
def test_columns_that_are_no_features_are_refused(feature, words):
    frame = cases().assign(
        copy=lambda f: f.truth.map({0: "no", 1: "yes"}),
        risk=lambda f: f.pred + f.age / 100,
        y_score=lambda f: f.pred + f.noise,
        position=np.arange(3000),
        patient_id=np.arange(3000) // 3,
        remark=[f"remark {at % 300}" for at in range(3000)],
    )
    with pytest.raises(ff.InputError, match=words):
        found(frame, feature, truth="truth", pred="pred")


@pytest.mark.parametrize("rows", [2, 30, 3000])
def test_finding_nothing_says_what_could_be_missed(rows):
    result = ff.find_slices(data=cases(rows), feature=FEATURES)
    assert result.to_dict()["slices"] == []
    assert "could be missed" in " ".join(result.render().split())
    assert result.plot("slices")


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_every_format_has_the_slice(cli, tmp_path, lang):
    weak().replace("phone", "<b>$x$").to_csv(tmp_path / "a.csv", index=False)
    outputs = [
        tmp_path / f"r.{kind}" for kind in ("json", "csv", "html", "md", "docx", "xlsx", "pdf")
    ]
    flags = [f"--feature={name}" for name in FEATURES] + [f"--output={path}" for path in outputs]
    run = cli("slices", str(tmp_path / "a.csv"), "--lang", lang, *flags)
    assert run.code == 0, run.err
    (only,) = json.loads(outputs[0].read_text(encoding="utf-8"))["slices"]
    table = pd.read_csv(outputs[1]).dropna(subset="slice").query("metric == 'recall'")
    assert table.slice.tolist() == [f"age={only['where']['age']['from']:.0f}.. & channel=<b>$x$"]
    assert table.value.tolist() == pytest.approx([only["estimate"]["value"]])
    page = outputs[2].read_text(encoding="utf-8")
    assert "channel = &lt;b&gt;$x$" in page
    assert "--feature age --feature channel --feature noise" in page
    assert all(path.stat().st_size for path in outputs)


def test_a_tracker_gets_the_slice():
    result = ff.find_slices(data=weak(), feature=FEATURES)
    flat = result.to_flat_dict()
    (name,) = (name for name in flat if name.startswith("slice/") and name.endswith("/recall"))
    assert flat[name] == result.slices[0].estimate.value


def test_a_model_is_searched_on_its_own_features():
    frame = weak()
    data = frame[["pred", "age"]].assign(phone=(frame.channel == "phone") * 1)
    # A stump repeats the column that holds the answers.
    model = DecisionTreeClassifier(max_depth=1)
    result = ff.find_slices(frame.truth, model=model, data=data, cv=5, feature=["age", "phone"])
    assert result.slices[0].where["phone"] == ["1"]
    assert result.slices[0].estimate.high < 0.6
