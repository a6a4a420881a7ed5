"""Columns that no option names: a second truth, a count, a person's id, a study's tests."""

import html
import io
import re
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff
from tests.reading.containers import FILES, FRAMES
from tests.systems import pasted

CELLS = {"truth": [1, 0, 1, 0], "pred": [1, 1, 0, 0]}
COUNTS = ff.Counts(tp=61, fp=12, fn=32, tn=239)
TABLE = CELLS | {"Freq": [61, 12, 32, 239]}
# 40 of 50 positives are found, and 40 of 50 negatives cleared.
TRUTH, PRED = [1] * 50 + [0] * 50, [1] * 40 + [0] * 50 + [1] * 10
CASES = {"truth": TRUTH, "pred": PRED}
OF_CASES = ff.Counts(tp=40, fp=10, fn=10, tn=40)
TENS = [f"P{row // 10}" for row in range(100)]
FEATURE = [row * 7 % 11 for row in range(100)]
SCORES = np.random.default_rng(0).random(100).round(3)
# Wilson's lower limit for 40 of 50.
INDEPENDENT = pytest.approx(0.6696, abs=1e-4)
# Past the rows that are looked at in Python, and the size from which DuckDB reads text.
LONG = 24_000
LONG_SOURCES = ("a.csv", "a.parquet", "a.jsonl", "dict", "pandas", "polars lazy", "arrow", "duckdb")

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.CautionWarning")


@pytest.fixture
def source(tmp_path):
    def made(kind, columns):
        if kind in FRAMES:
            return FRAMES[kind](columns)
        FILES[kind](columns, tmp_path / kind)
        return tmp_path / kind

    return made


def refusal(function=ff.evaluate, *arguments, **keywords):
    with pytest.raises(ff.InputError) as raised:
        function(*arguments, **keywords)
    return raised.value


def columns_of(result):
    return result.to_dict()["input"]["columns"]


def long_cases(**more):
    return {name: cells * (LONG // 100) for name, cells in CASES.items()} | more


@pytest.mark.parametrize("kind", [*FRAMES, *FILES])
def test_every_source(source, kind):
    assert ff.evaluate(data=source(kind, TABLE)).counts == COUNTS
    assert refusal(data=source(kind, CASES | {"n": FEATURE})).option == "count"
    found = ff.evaluate(data=source(kind, CASES | {"patient_id": TENS})).to_dict()["input"]
    assert found["guessed"] == {"options": ["cluster"], "people": 10}
    assert refusal(data=source(kind, CASES | {"gold": PRED})).option == "truth"
    sound = CASES | {"user_id": [*range(100)], "n": FEATURE, "gold": TRUTH}
    assert ff.evaluate(data=source(kind, sound)).recall.low == INDEPENDENT


@pytest.mark.parametrize("kind", LONG_SOURCES)
def test_the_last_row_of_a_long_source_decides(source, kind):
    ids = [f"user-{row:08}" for row in range(LONG)]
    features = long_cases(user_id=ids, n=FEATURE * (LONG // 100), gold=TRUTH * (LONG // 100))
    assert columns_of(ff.evaluate(data=source(kind, features))).keys() == {"truth", "pred"}
    again = ff.evaluate(data=source(kind, long_cases(user_id=[*ids[:-1], ids[0]])))
    assert again.to_dict()["input"]["guessed"]["people"] == LONG - 1
    assert refusal(data=source(kind, long_cases(n=[1] * (LONG - 1) + [9]))).option == "count"
    gold = [*features["gold"][:-1], 1]
    assert refusal(data=source(kind, long_cases(gold=gold))).option == "truth"


@pytest.mark.parametrize(("kind", "most"), [("a.csv", LONG), ("a.parquet", 9), ("polars", LONG)])
def test_a_long_source_is_counted_by_its_engine(source, wrap, set_limit, kind, most):
    set_limit("rows sorted in DuckDB", most)
    # Going through all the rows in Python asks for None of them, which this fails on.
    wrap("read unused columns", lambda real, file, names, rows: real(file, names, rows + 0))
    ids = [f"user-{row:08}" for row in range(LONG - 3)]
    once, twice = (long_cases(user_id=[*ids, "NA", "NA", last]) for last in (None, ids[0]))
    assert "cluster" not in columns_of(ff.evaluate(data=source(kind, once)))
    assert refusal(data=source(kind, twice)).option == "cluster"


@pytest.mark.parametrize("kind", ["a.csv", "pandas"])
def test_a_long_table_of_cells(source, kind):
    table = {name: cells * (LONG // 4) for name, cells in TABLE.items()}
    table["site"] = [row // 4 for row in range(LONG)]
    assert ff.evaluate(data=source(kind, table)).counts.tp == 61 * LONG // 4
    table["site"][-1] = 0
    assert refusal(data=source(kind, table)).option == "count"


def test_a_lazy_frame_whose_rows_come_in_any_order():
    cells = pl.LazyFrame(CASES | {"gold": TRUTH, "site": [*"abcde"] * 20})
    table = cells.group_by("truth", "gold", "pred", "site").agg(count=pl.len())
    assert ff.evaluate(data=table.drop("gold")).counts == OF_CASES
    assert ff.evaluate(data=table, count="count").counts == OF_CASES


def test_standard_input(cli, monkeypatch):
    text = pd.DataFrame(TABLE).to_csv(sep=";").encode("utf-16")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text)))
    run = cli("evaluate", "-", "--encoding", "utf-16", "--format", "json")
    assert run.json["counts"] == vars(COUNTS)


def test_people_who_come_once_in_each_file(tmp_path):
    frame = pd.DataFrame(CASES | {"patient": [row // 2 for row in range(100)]})
    frame[::2].to_csv(tmp_path / "left.csv")
    frame[1::2].iloc[:, ::-1].to_parquet(tmp_path / "right.parquet")
    both = ff.evaluate(data=[tmp_path / "left.csv", tmp_path / "right.parquet"])
    assert both.to_dict()["input"]["guessed"]["people"] == 50
    assert ff.evaluate(data=tmp_path / "left.csv").to_dict()["input"].get("guessed") is None


@pytest.mark.parametrize(
    "name",
    ["groundtruth", "Ground Truth", "gold", "true_label", "Vérité", "target", "trueLabel", "y"],
)
def test_a_second_truth(name):
    data = {"label": PRED, "pred": PRED, name: TRUTH}
    error = refusal(data=data)
    assert (error.option, f'"label", "{name}"' in str(error)) == ("truth", True)
    assert ff.evaluate(name, data=data).counts == OF_CASES
    assert refusal(ff.evaluate_classes, data=data).option == "truth"


@pytest.mark.parametrize(
    "more",
    [
        {"target": [f"host{row}" for row in range(100)]},
        {"target": SCORES},
        {"target": ["ill" if each else "well" for each in TRUTH]},
        {"gold": TRUTH[:10] + [None] * 90},
        {"class": PRED},
        {"true_positive": PRED},
    ],
)
def test_no_second_truth(more):
    assert ff.evaluate(data=CASES | more).counts == OF_CASES


def test_a_truth_that_is_turned_round_is_a_second_one():
    assert refusal(data=CASES | {"gold": [not each for each in TRUTH]}).option == "truth"


@pytest.mark.parametrize(
    ("label", "score"),
    [
        (SCORES >= 0.5, SCORES),
        (SCORES < 0.5, SCORES),
        (SCORES > 0.5, SCORES.round(1)),
        (SCORES > 0.5, np.where(SCORES > 0.5, 0.999, 0.002)),
        (SCORES > 0.5, np.log(SCORES / (1 - SCORES))),
        (SCORES > 0.5, 100 * SCORES),
        (np.arange(999) > 300, np.arange(999) / 999),
    ],
)
def test_a_label_that_is_the_cut_score(label, score):
    assert refusal(data={"label": label, "score": score}).option == "truth"
    assert ff.evaluate("label", data={"label": label, "score": score}).roc_auc.value is not None
    assert ff.evaluate(data={"y_true": label, "score": score}).roc_auc.value is not None


def test_a_cut_label_in_every_question():
    data = {"label": SCORES > 0.5, "score": SCORES, "old": SCORES[::-1]}
    for error in (
        refusal(ff.choose_threshold, data=data, optimize="f1"),
        refusal(ff.compare, data=data, score="old", baseline_score="score"),
        refusal(ff.rank, data=data, score=["old", "score"]),
        refusal(ff.true_rate, validation=data, alerts=5, total=50),
    ):
        assert error.option == "truth"
    scores = dict(zip("abc", np.random.default_rng(1).dirichlet([1] * 3, 60).T, strict=True))
    data = scores | {"label": np.array([*"abc"])[np.argmax([*scores.values()], axis=0)]}
    assert refusal(ff.evaluate_classes, data=data, score=[*"abc"]).option == "truth"


def test_a_perfect_label_stands_if_it_is_small_or_has_an_error():
    small = {
        "label": [1] * 5 + [0] * 4,
        "score": [0.9, 0.8, 0.7, 0.6, 0.95, 0.1, 0.2, 0.3, 0.4],
    }
    assert ff.evaluate(data=small).roc_auc.value == 1
    with pytest.raises(ff.InputError, match="truth="):
        ff.evaluate(data={name: values * 2 for name, values in small.items()})
    label = SCORES >= 0.5
    label[SCORES.argmax()] = False
    assert ff.evaluate(data={"label": label, "score": SCORES}).counts.fp == 1


@pytest.mark.parametrize(
    "name", ["count", "N", "Effectifs", "Fréquence", "n_cases", "count_star()"]
)
def test_a_table_of_cells(name):
    table = {"": [1, 2, 3, 4], **CELLS, name: TABLE["Freq"], "percent": [17.7, 3.5, 9.3, 69.5]}
    result = ff.evaluate(data=table)
    assert (result.counts, f'Column "{name}" was taken' in str(result)) == (COUNTS, True)
    assert ff.evaluate(data=table, count="none").counts == ff.Counts(tp=1, fp=1, fn=1, tn=1)


@pytest.mark.parametrize(
    "data",
    [
        CASES | {"id": range(100), "count": FEATURE},
        CASES | {"N° patient": range(100), "effectif": FEATURE},
        CASES | {"n": range(1, 101)},
        CASES | {"n": np.random.default_rng(0).permutation(400)[:100]},
        CASES | {"count": [1] * 100},
        CASES | {"freq": SCORES},
        CASES | {"word_count": FEATURE, "size": FEATURE},
        CASES | {"patient": TENS, "n": FEATURE},
        CASES | {"image_id": TENS, "n": FEATURE},
    ],
)
def test_no_count(data):
    assert ff.evaluate(data=data).counts == OF_CASES


@pytest.mark.parametrize(
    "data",
    [
        CASES | {"Unnamed: 0": range(100), "count": FEATURE},
        CASES | {"site_id": TENS, "count": FEATURE},
        {"truth": TRUTH, "score": np.arange(100) / 100, "n": FEATURE},
        TABLE | {"n": [5, 9, 7, 7]},
        CELLS | {"size": TABLE["Freq"]},
        CELLS | {"whatever": TABLE["Freq"]},
        {name: cells * 2 for name, cells in TABLE.items()} | {"model": [*"aaaabbbb"]},
    ],
)
def test_a_count_in_doubt(data):
    error = refusal(data=data)
    assert (error.option, 'count="none"' in str(error)) == ("count", True)
    assert ff.evaluate(data=data, count="none").to_dict()["input"]["used"] == len(data["truth"])


def test_a_column_that_is_named_none():
    assert ff.evaluate(data=CELLS | {"none": TABLE["Freq"]}, count="none").counts == COUNTS
    assert ff.evaluate(data=CASES | {"none": TENS}, cluster="none").recall.low < 0.5


def test_counts_in_every_question():
    table = TABLE | {"old": [0, 1, 0, 0]}
    assert ff.compare(data=table, baseline="old").candidate.counts == COUNTS
    assert ff.rank(data=table, pred=["pred", "old"])["pred"].counts == COUNTS
    assert ff.evaluate_classes(data=TABLE).accuracy.value == pytest.approx(300 / 344)
    ratings = {"truth": [0, 0, 0, 1, 1, 1], "score": [1, 2, 3] * 2, "n": [50, 9, 1, 2, 8, 30]}
    assert ff.choose_threshold(data=ratings, optimize="youden").counts.tp == 38
    rate = ff.true_rate(data={"pred": [1, 0], "n": [180, 820]}, validation=TABLE)
    assert rate.rate.value == pytest.approx((0.18 - 12 / 251) / (61 / 93 - 12 / 251))
    assert refusal(ff.true_rate, data=CASES, validation=TABLE, count="m").code == "missing_column"


@pytest.mark.parametrize(
    "name",
    ["patient", "PatientID", "id_patient", "N° patient", "participant", "user_id", "subject"],
)
def test_people_are_clusters(name):
    data = CASES | {name: TENS}
    result, named = ff.evaluate(data=data), ff.evaluate(data=data, cluster=name)
    assert result.recall == named.recall
    assert "These 100 results come from 10 people" in str(result)
    assert ff.evaluate(data=data, cluster="none").recall.low == INDEPENDENT


@pytest.mark.parametrize(
    "more",
    [
        {"subject": ["maths", "history"] * 50},
        {"patient": ["yes", "no"] * 50},
        {"user": ["Is this the way to the station?"] * 100},
        {"patient_age": FEATURE},
        {"patient_id": [*range(97), None, None, None]},
    ],
)
def test_no_people(more):
    assert ff.evaluate(data=CASES | more).recall.low == INDEPENDENT


def test_people_in_every_question():
    data = CASES | {"old": PRED[::-1], "p": SCORES, "user": TENS}
    for result in (
        ff.compare(data=data, baseline="old"),
        ff.rank(data=data, pred=["pred", "old"]),
        ff.choose_threshold(data=data, score="p", optimize="f1"),
        ff.evaluate_classes(data=data),
        ff.true_rate(data=data, validation=COUNTS),
        ff.evaluate(data=pd.DataFrame(data).set_index("user")),
    ):
        assert columns_of(result)["cluster"] == "user"
    guessed, named = (
        ff.true_rate(alerts=400, total=1000, validation=data, cluster=each)
        for each in (None, "user")
    )
    assert guessed.rate == named.rate


def test_a_person_comes_once_for_each_classifier_or_repeat():
    twice = {name: cells * 2 for name, cells in CASES.items()} | {"run": [0] * 100 + [1] * 100}
    once, often = (twice | {"patient": [*ids] * 2} for ids in (range(100), TENS))
    assert "cluster" not in columns_of(ff.evaluate(data=once, repeat="run"))
    assert "cluster" in columns_of(ff.evaluate(data=often, repeat="run"))
    assert "cluster" not in columns_of(ff.rank(data=once, classifier="run", id="patient"))
    often["eye"] = [*range(10)] * 20
    board = ff.rank(data=often, classifier="run", id=["patient", "eye"])
    assert board.to_dict()["input"]["guessed"]["people"] == 10


@pytest.mark.parametrize("kind", ["a.csv", "pandas"])
@pytest.mark.parametrize("times", [1, LONG // 100])
def test_joins(tmp_path, kind, times):
    def saved(name, **columns):
        frame = pd.DataFrame({n: [*cells] * times for n, cells in columns.items()})
        frame["id"] = frame.index + 10**9
        frame.to_csv(tmp_path / name, index=False)
        return frame if kind == "pandas" else tmp_path / name

    answers, truths = saved("a", pred=PRED, n=FEATURE), saved("b", truth=TRUTH)
    assert ff.evaluate(data=answers, truth_file=truths, id="id").counts.tp == 40 * times
    for sides in (
        {"data": saved("c", pred=PRED, patient=TENS), "truth_file": truths},
        {"data": answers, "truth_file": saved("d", truth=TRUTH, patient=TENS)},
    ):
        assert columns_of(ff.evaluate(**sides, id="id"))["cluster"] == "patient"
    rivals = saved("e", label=PRED, gold=TRUTH)
    assert refusal(data=answers, truth_file=rivals, id="id").option == "truth"


@pytest.mark.parametrize(
    ("more", "keywords"),
    [
        ({"patient": TENS, "site": [row // 20 for row in range(100)]}, {"study": "site"}),
        ({"patient": [*TENS[:-1], None]}, {}),
        ({"patient": TENS, "user_id": FEATURE}, {}),
    ],
)
def test_people_who_cannot_be_clusters(more, keywords):
    error = refusal(data=CASES | more, **keywords)
    assert (error.option, 'cluster="none"' in str(error)) == ("cluster", True)
    assert ff.evaluate(data=CASES | more, **keywords, cluster="none").counts.tp == 40


def test_a_row_of_counts_for_each_person():
    data = {
        "patient": [*"abcdef"],
        "tp": [9, 0] * 3,
        "fp": [1] * 6,
        "fn": [0, 9] * 3,
        "tn": [5] * 6,
    }
    assert ff.evaluate(data=data).to_dict()["input"]["guessed"]["people"] == 6


@pytest.mark.parametrize(
    ("columns", "flags"),
    [
        (TABLE, ""),
        (TABLE, "--count none"),
        (CASES | {"patient": TENS}, ""),
        (CASES | {"patient": TENS}, "--cluster none"),
    ],
)
@pytest.mark.usefixtures("_no_charts")
def test_the_command_of_a_report_makes_the_same_choices(cli, source, columns, flags):
    arguments = "evaluate", source("a.csv", columns), *flags.split()
    page = cli(*arguments, "--format", "html").out
    command = html.unescape(re.search("fourfold evaluate [^<]*", page)[0])
    first, again = (
        cli(*each, "--format", "json").json for each in (arguments, pasted(command)[1:])
    )
    assert first["metrics"] == again["metrics"]


def test_mistakes_are_those_of_a_guessed_count():
    table = TABLE | {"Freq": [61, 0, 32, 239]}
    assert len(ff.evaluate(data=table).mistakes()) == 1


def test_one_column_on_both_sides():
    data, frame, matrix = CASES | {"score": SCORES}, pd.DataFrame(CASES), np.c_[SCORES, SCORES]
    for error in (
        refusal(ff.compare, data=data, pred="pred", baseline="PRED"),
        refusal(ff.compare, data=data, score="score", baseline_score="score"),
        refusal(ff.compare, data=data, score="score", baseline_score="score", threshold=0.5),
        refusal(ff.compare, data=data, pred="pred", baseline_score="pred"),
        refusal(ff.compare, TRUTH, PRED, baseline=PRED),
        refusal(ff.compare, frame["truth"], frame["pred"], baseline=frame["pred"]),
        refusal(ff.compare, TRUTH, score=matrix[:, 1], baseline_score=matrix[:, 1]),
        refusal(ff.rank, data=data, pred={"a": "pred", "b": "pred"}),
        refusal(ff.rank, TRUTH, score={"a": SCORES, "b": SCORES}),
    ):
        assert error.code == "conflicting_options"


def test_equal_columns_and_two_thresholds_are_two_sides():
    frame, matrix = pd.DataFrame(CASES).assign(old=lambda f: f.pred), np.c_[SCORES, SCORES]
    for result in (
        ff.compare(data=frame, baseline="old"),
        ff.compare(frame.truth, frame.pred, baseline=frame.old),
        ff.compare(TRUTH, pl.Series("p", PRED), baseline=pl.Series("p", PRED)),
        ff.compare(
            TRUTH,
            score=matrix[:, 0],
            baseline_score=matrix[:, 1],
            threshold=0.5,
            baseline_threshold=0.5,
        ),
    ):
        assert result.differences["recall"].value == 0
    cut = ff.compare(
        TRUTH, score=SCORES, baseline_score=SCORES, threshold=0, baseline_threshold="never"
    )
    assert cut.differences["recall"].value == 1


def studies(name, second):
    rows = [
        (study, level, *cells)
        for study in "ABC"
        for level, cells in enumerate([(90, 9, 10, 91), second])
    ]
    return pd.DataFrame(rows, columns=["study", name, "tp", "fp", "fn", "tn"])


@pytest.mark.parametrize(
    ("name", "second"),
    [("kit", (40, 9, 40, 70)), ("kit", (39, 4, 11, 46)), ("threshold", (89, 9, 11, 91))],
)
def test_a_study_with_several_tests(name, second):
    table = studies(name, second)
    cells = table.melt(["study", name], value_name="n")
    cells = cells.assign(
        truth=cells.variable.isin(["tp", "fn"]), pred=cells.pop("variable").str[1] == "p"
    )
    for error in (
        refusal(data=table, study="study"),
        refusal(data=cells, study="study", count="n"),
    ):
        assert (error.option, f'"{name}"' in str(error)) == ("by", True)
    assert len(ff.evaluate(data=table, by=name).groups) == 2


def test_the_like_parts_of_a_study_add_up():
    assert ff.evaluate(data=studies("sex", (44, 5, 6, 45)), study="study").counts.tp == 402


FOUR = {"truth": [1, 1, 0, 0], "pred": [1, 0, 1, 0]}


@pytest.mark.parametrize("name", ["Count of ID", "Nombre de ID", "Nombre de patient"])
def test_the_values_of_a_pivot_table_are_counts(name):
    assert ff.evaluate(data=FOUR | {name: [90, 10, 30, 370]}).recall.value == 0.9


def test_the_cells_of_a_table_are_no_cases_for_being_numbered():
    with pytest.raises(ff.InputError, match="count="):
        ff.evaluate(data=FOUR | {"id": [1, 2, 3, 4], "n": [90, 10, 30, 370]})


def test_a_kind_of_patient_is_no_person():
    data = {name: values * 10 for name, values in FOUR.items()}
    result = ff.evaluate(data=data | {"patient": ["hospitalisé", "externe"] * 20})
    assert result.recall == ff.evaluate(data=data).recall


def test_ids_that_start_again_in_each_centre_may_be_other_people():
    data = {name: values * 10 for name, values in FOUR.items()}
    data |= {"patient": [*range(10)] * 4, "centre": np.arange(4).repeat(10)}
    with pytest.raises(ff.InputError, match="only in another") as refusal:
        ff.evaluate(data=data)
    assert refusal.value.option == "cluster"
