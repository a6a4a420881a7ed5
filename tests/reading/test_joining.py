"""The truth in one source and the answers in another. Expected counts are tallied by hand."""

import html
import random
import re
from collections import Counter

import duckdb
import pandas as pd
import polars as pl
import pytest

import fourfold as ff
from tests.reading.containers import FILES, FRAMES
from tests.systems import pasted

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")

TRUTHS = {"id": ["a", "b", "c", "d", "e", "f"], "truth": [1, 1, 1, 0, 0, 0], "site": [*"xyxyxz"]}
ANSWERS = {"id": ["e", "d", "c", "b", "a", "q", "r"], "pred": [1, 0, 0, 1, 1, 1, 0]}
COUNTS = ff.Counts(tp=2, fp=1, fn=1, tn=1)
WAYS = ["memory", "a.csv", "a.parquet", "pandas", "polars", "polars lazy", "arrow", "duckdb"]


@pytest.fixture(params=WAYS)
def joined(request, tmp_path, watch, treat_as_large):
    """Asks a question of two tables, and checks that the join ran where it should."""
    way = request.param
    treat_as_large()
    in_memory = watch("join in memory")

    def source(columns, name):
        if way not in FILES:
            return FRAMES.get(way, dict)(columns)
        FILES[way](columns, path := tmp_path / f"{name}_{way}")
        return path

    def ask(answers=ANSWERS, truths=TRUTHS, question=ff.evaluate, **options):
        in_memory.clear()
        data, truth_file = source(answers, "answers"), source(truths, "truths")
        result = question(data=data, truth_file=truth_file, **{"id": "id"} | options)
        assert bool(in_memory) == (way == "memory")
        return result

    return ask


def groups(result):
    return [name for group in result.groups for name in group.key.values()]


def refusal(ask, *tables, **options):
    with pytest.raises(ff.InputError) as caught:
        ask(*tables, **options)
    return caught.value.code, str(caught.value)


def test_every_row_is_accounted_for(joined):
    result = joined(by="site")
    ledger = result.to_dict()["input"]
    assert result.counts == COUNTS
    assert (ledger["rows"], ledger["used"], ledger["join"]["matched"]) == (8, 5, 5)
    assert ledger["left_out"] == {"missing_truth": 2, "missing_prediction": 1, "indeterminate": 0}
    assert ledger["join"]["columns"] == ["truth", "site"]
    # The model never answered in z, which must not pass unseen.
    assert groups(result) == ["x", "y", "z"]


def test_a_case_with_no_answer_is_in_no_group_of_the_answers(joined):
    assert groups(joined(ANSWERS | {"run": [*"1122112"]}, by="run")) == ["1", "2"]


def test_an_absent_row_is_no_empty_tick_box(joined):
    truths = TRUTHS | {"truth": ["x", "x", "x", "", "", ""]}
    assert joined(truths=truths, negative="", positive="x").counts == COUNTS


def test_unanswered_cases_stop_a_gate(joined):
    assert refusal(joined, require="recall>=0.01")[0] == "abstention"
    assert joined(require="recall>=0.01", missing="drop").passed


@pytest.mark.parametrize(
    ("answers", "truths", "named"),
    [("aabcdqr", "abcdef", "a"), ("abcdeqq", "abcdef", "q"), ("abcdeqr", "abcdff", "f"),
     ("bbacdeq", "abbdef", "b"), ("aaaaaaa", "aaaaaa", "a")],
)  # fmt: skip
def test_a_repeated_id_is_named(joined, answers, truths, named):
    code, message = refusal(joined, ANSWERS | {"id": [*answers]}, TRUTHS | {"id": [*truths]})
    assert (code, f'the id "{named}"' in message) == ("repeated_id", True)


def test_rows_with_no_id_match_nothing(joined):
    answers = ANSWERS | {"id": [*"edcba", None, ""]}
    result = joined(answers, TRUTHS | {"id": [*"abcde", None]})
    assert (result.counts, result.to_dict()["input"]["rows"]) == (COUNTS, 8)


def test_numbers_match_their_spellings_but_not_leading_zeros(joined):
    truths = TRUTHS | {"id": [1, 2, 3, 4, 5, 6]}
    assert joined(ANSWERS | {"id": ["5.0", "4", "3 ", "2", "1", "8", "9"]}, truths).counts == COUNTS
    code, message = refusal(joined, ANSWERS | {"id": [*"543", "02", *"189"]}, truths)
    assert (code, '"02"' in message, '"2"' in message) == ("unmatched_ids", True, True)


def test_large_ids_stay_apart(joined):
    def ids(columns):
        return columns | {"id": [2**60 + ord(letter) for letter in columns["id"]]}

    assert joined(ids(ANSWERS), ids(TRUTHS)).counts == COUNTS


def test_few_matches_show_an_id_of_each_side(joined):
    answers = ANSWERS | {"id": ["a", *(f"p{n}" for n in range(6))]}
    code, message = refusal(joined, answers)
    assert (code, '"p0"' in message, '"b"' in message) == ("unmatched_ids", True, True)
    assert joined(answers, missing="drop").counts == ff.Counts(tp=1, fp=0, fn=0, tn=0)


@pytest.mark.parametrize("seed", range(2))
def test_compound_ids_against_a_lookup(joined, seed):
    draw = random.Random(seed)
    keys = [(patient, eye) for patient in range(40) for eye in "LR"]
    truth = {key: draw.randrange(2) for key in draw.sample(keys, 74)}
    score = {key: round(draw.random(), 2) for key in draw.sample(keys, 74)}
    count = {key: draw.randint(1, 4) for key in truth}

    def table(**columns):
        found = list(next(iter(columns.values())))
        ids = {"patient": [key[0] for key in found], "eye": [key[1] for key in found]}
        return ids | {name: [column[key] for key in found] for name, column in columns.items()}

    tally = Counter()
    for key in truth.keys() & score.keys():
        tally[truth[key], score[key] >= 0.3] += count[key]
    options = {"id": ["patient", "eye"], "threshold": 0.3, "count": "n", "cluster": "patient"}
    result = joined(table(score=score), table(truth=truth, n=count), **options)
    assert result.counts == ff.Counts(
        tp=tally[1, 1], fp=tally[0, 1], fn=tally[1, 0], tn=tally[0, 0]
    )


def test_a_baseline_comes_with_the_answers(joined):
    result = joined(ANSWERS | {"old": [0] * 6 + [1]}, question=ff.compare, baseline="old")
    assert result.differences["recall"].value == pytest.approx(2 / 3)


@pytest.mark.parametrize("name", FILES)
def test_any_file_joins_a_frame(name, tmp_path):
    FILES[name](TRUTHS, truths := tmp_path / name)
    assert ff.evaluate(data=pl.DataFrame(ANSWERS), truth_file=truths, id="id").counts == COUNTS


def test_mistakes_are_listed_against_a_series_of_truths():
    truths = pd.Series([1, 0], pd.Index(["a", "b"], name="patient_id"))
    answers = pd.DataFrame({"patient_id": ["b", "a"], "pred": [1, 1]})
    result = ff.evaluate(data=answers, truth_file=truths, id="patient_id")
    assert result.mistakes()["patient_id"].tolist() == ["b"]


def test_the_truth_may_be_a_series():
    truths = pd.Series(TRUTHS["truth"], pd.Index(TRUTHS["id"], name="id"))
    assert ff.evaluate(data=pd.DataFrame(ANSWERS), truth_file=truths, id="id").counts == COUNTS
    with pytest.raises(ff.InputError, match="truth_file= must be"):
        ff.evaluate(data=ANSWERS, truth_file=[1, 0], id="id")


def test_an_index_is_an_id_and_relations_may_be_of_two_connections():
    frames = [pd.DataFrame(columns) for columns in (ANSWERS, TRUTHS)]
    for make in (lambda frame: frame.set_index("id"), lambda f: duckdb.connect().from_df(f)):
        data, truth_file = map(make, frames)
        assert ff.evaluate(data=data, truth_file=truth_file, id="id").counts == COUNTS


@pytest.mark.parametrize("large", [True, False])
def test_files_keep_their_guards(write, treat_as_large, large):
    treat_as_large(large)
    truths = write("id,truth\n1,1\n2,0\n3,1\n", "truths.csv")
    for rows, words in [
        ("1,0.9\n2,0.1\n9,ND\n", "line 4"),
        ("1,0.9\n2,0,1\n3,0.4\n", "line 3"),
        ("1,450\n2,1.200\n3,7\n", "decimal="),
    ]:
        with pytest.raises(ff.InputError, match=words):
            ff.evaluate(data=write("id,score\n" + rows), truth_file=truths, id="id")
    parts = [write("id,pred\n1,1\n,\n", "a.csv"), write("pred;id\n1;2\n0;3\n", "b.csv")]
    result = ff.evaluate(data=parts, truth_file=truths, id="id")
    assert result.counts == ff.Counts(tp=1, fp=1, fn=1, tn=0)
    assert [file["rows"] for file in result.to_dict()["input"]["files"]] == [1, 2]


def test_the_report_says_how_to_run_it_again_and_spares_the_truth(cli, write):
    truths = write('[{"id": 1, "y": 1}, {"id": 2, "y": 0}]', "truths.json")
    command = ["evaluate", write("id,y\n2,0\n1,1\n"), "--truth-file", truths, "--id", "id"]
    command += ["--truth", "y", "--pred", "y"]
    assert 'match on "id", each counted as one row: 2.' in " ".join(cli(*command).out.split())
    page = cli(*command, "--format=html").out
    again = pasted(html.unescape(re.search("fourfold evaluate [^<]*", page)[0]))
    assert cli(*again[1:], "--format=json").json == cli(*command, "--format=json").json
    assert cli(*command, "-o", truths).code == 2


def test_options_that_do_not_make_a_join():
    for options, keyword in [
        ({"data": ANSWERS, "truth_file": TRUTHS}, "id"),
        ({"data": ANSWERS, "id": "id"}, "truth_file"),
        ({"data": ANSWERS, "truth_file": TRUTHS, "id": "id", "pred": [1] * 7}, "pred"),
        ({"data": ANSWERS, "truth_file": TRUTHS, "id": ["id", "id"]}, "id"),
        ({"data": ANSWERS, "truth_file": TRUTHS, "id": "id", "by": "nowhere"}, "by"),
    ]:
        with pytest.raises(ff.InputError) as caught:
            ff.evaluate(**options)
        assert caught.value.option == keyword
