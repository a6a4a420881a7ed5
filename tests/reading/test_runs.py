"""Classifiers whose runs are in sources of their own, joined by id."""

import html
import json
import re
import shlex

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff
from tests.documents import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")


@pytest.fixture
def wide():
    """Synthetic cases, and the scores of a good, a fair and a poor model."""
    random, size = np.random.default_rng(0), 600
    truth = np.arange(size) % 5 < 2
    noise = {"good": 0.15, "fair": 0.3, "poor": 0.6}
    scores = {
        n: (0.3 + 0.4 * truth + random.normal(0, s, size)).clip(0, 1) for n, s in noise.items()
    }
    facts = {"id": np.arange(size), "truth": truth * 1, "region": random.choice(["N", "S"], size)}
    return pd.DataFrame(facts | scores).round(3)


def run(wide, model, kind="pred", columns=("id", "truth", "region")):
    answers = (wide[model] >= 0.5) * 1 if kind == "pred" else wide[model]
    return wide[[*columns]].assign(**{kind: answers}).sample(frac=1, random_state=ord(model[0]))


def counts(wide, model, threshold=0.5):
    truth, alert = wide.truth == 1, wide[model] >= threshold
    cells = truth & alert, ~truth & alert, truth & ~alert, ~truth & ~alert
    return dict(zip(("tp", "fp", "fn", "tn"), (int(each.sum()) for each in cells), strict=True))


def sides(result):
    document = result.to_dict()
    return document["candidate"]["counts"], document["baseline"]["counts"]


def refusal(function=ff.compare, **keywords):
    with pytest.raises(ff.InputError) as caught:
        function(id="id", **keywords)
    return caught.value


@pytest.fixture
def files(wide, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for model in ("good", "fair", "poor"):
        run(wide, model).to_csv(f"{model}.csv", index=False)


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx", "pandas", "polars", "dict"])
def test_any_source_and_order(wide, tmp_path, kind):
    old = run(wide, "fair").astype({"truth": bool, "pred": bool, "id": float})
    source = {"pandas": old, "polars": pl.from_pandas(old), "dict": old.to_dict("list")}.get(kind)
    if source is None:
        save = getattr(old, "to_excel" if kind == "xlsx" else f"to_{kind}")
        save(source := tmp_path / f"old.{kind}", index=False)
    result = ff.compare(data=run(wide, "good"), baseline_file=source, id="id", by="region")
    assert sides(result) == (counts(wide, "good"), counts(wide, "fair"))
    assert sides(result.groups["N"])[1] == counts(wide[wide.region == "N"], "fair")
    assert str(result).startswith("Against the baseline, the candidate is better")


def test_the_rows_are_paired_as_in_one_table(wide):
    apart = ff.compare(
        data=run(wide, "good", "score"), baseline_file=run(wide, "fair", "score"), id="id"
    )
    together = ff.compare(data=wide, score="good", baseline_score="fair")
    found, expected = (each.differences["roc_auc"] for each in (apart, together))
    assert (found.low, found.high) == pytest.approx((expected.low, expected.high))


@pytest.mark.parametrize(
    ("options", "theirs"),
    [({}, 0.4), ({"score": "score"}, 0.4), ({"baseline_threshold": 0.7}, 0.7)],
)
def test_the_baseline_shares_the_threshold_unless_it_has_one(wide, options, theirs):
    new, old = run(wide, "good", "score"), run(wide, "fair", "score").astype({"score": "float32"})
    result = ff.compare(data=new, baseline_file=old, id="id", threshold=0.4, **options)
    assert sides(result) == (counts(wide, "good", 0.4), counts(wide, "fair", theirs))


def test_a_threshold_is_for_the_runs_that_have_scores(wide):
    new, old = run(wide, "good", "score").assign(pred=0), run(wide, "fair")
    expected = counts(wide, "good", 0.4), counts(wide, "fair")
    assert sides(ff.compare(data=new, baseline_file=old, id="id", threshold=0.4)) == expected
    board = ff.rank(classifier_file={"a": new, "b": old}, id="id", threshold=0.4).to_dict()
    assert tuple(each["counts"] for each in board["classifiers"]) == expected
    assert refusal(data=old, baseline_file=old, baseline_threshold=0.4).code == "missing_option"


def test_a_baseline_with_headings_of_its_own(wide):
    old = run(wide, "fair", columns=["id"]).set_axis(["case", "said"], axis=1)
    assert (
        refusal(data=old.set_axis(["id", "pred"], axis=1), baseline_file=wide[["id"]]).option
        == "baseline"
    )
    result = ff.compare(data=run(wide, "good"), baseline_file=old, baseline="said", id="id=case")
    assert sides(result)[1] == counts(wide, "fair")
    assert {"candidate", "baseline"} <= set(result.to_frame()["classifier"])


def test_the_truth_may_be_in_any_run_or_in_a_file_of_its_own(wide):
    runs = {model: run(wide, model, columns=["id"]) for model in ("poor", "good")}
    assert refusal(ff.rank, classifier_file=runs).option == "truth"
    result = ff.compare(data=runs["poor"], baseline_file=run(wide, "good"), id="id", by="region")
    assert sides(result)[0] == counts(wide, "poor")
    assert refusal(data=runs["poor"], baseline_file=run(wide, "good"), by="site").option == "by"
    # Its stale truths are overruled, and its last hundred cases have none.
    runs["fair"], known = run(wide, "fair").assign(truth=0), wide[:500]
    truths = known[["id", "truth"]].rename(columns={"id": "case"})
    board = ff.rank(classifier_file=runs, truth_file=truths, id="id=case").to_dict()
    found = [(each["name"], each["counts"]) for each in board["classifiers"]]
    assert found == [(model, counts(known, model)) for model in ("good", "fair", "poor")]
    assert (board["input"]["rows"], board["input"]["left_out"]["missing_truth"]) == (600, 100)


def test_a_threshold_for_one_of_many(wide):
    runs = {"a": run(wide, "good", "score"), "b": run(wide, "poor")}
    board = ff.rank(classifier_file=runs, id="id", threshold_for={"a": 0.45}).to_dict()
    assert board["classifiers"][0]["counts"] == counts(wide, "good", 0.45)


@pytest.mark.parametrize(("column", "value"), [("truth", 0), ("region", "W")])
def test_runs_that_disagree_are_refused(wide, column, value):
    old = run(wide, "fair")
    old.loc[old.id == 5, column] = value
    error = refusal(data=run(wide, "good"), baseline_file=old, by="region")
    assert error.code == "disagreeing_runs"
    assert f'column "{column}". For the id "5"' in str(error)


def test_a_truth_that_came_later_is_no_disagreement(wide):
    new = run(wide, "good")
    new["truth"] = new.truth.where(new.id > 99)
    result = ff.compare(data=new, baseline_file=run(wide, "fair"), id="id")
    assert sides(result)[0] == counts(wide, "good")


@pytest.mark.parametrize("again", [{}, {"pred": 2}])
def test_a_repeated_id_is_refused(wide, again):
    old = run(wide, "fair")
    old = pd.concat([old, old[old.id == 7].assign(**again)])
    error = refusal(data=run(wide, "good"), baseline_file=old)
    assert (error.code, '"7"' in str(error)) == ("repeated_id", True)


def test_runs_of_other_cases_crown_nobody(wide):
    """One run is the other without ten of its mistakes, and with two rows that lack their id."""
    whole = run(wide, "fair")
    part = whole.drop(whole.index[whole.truth != whole.pred][:10])
    for new, old in ((part, whole), (whole, part)):
        error = refusal(data=new, baseline_file=old)
        assert (error.code, error.option) == ("unmatched_ids", "missing")
    part = pd.concat([part, part[:2].assign(id=None)])
    found = ff.compare(data=part, baseline_file=whole, id="id", missing="drop").to_dict()
    ledger = found["input"]
    assert (ledger["rows"], ledger["used"], ledger["left_out"]["missing_prediction"]) == (
        602,
        590,
        12,
    )
    assert [each["rows"] for each in ledger["runs"]["each"]] == [592, 600]
    assert found["primary"]["conclusion"] == "not_shown"


def test_runs_with_nothing_in_common(wide):
    new = run(wide, "good")
    for old, code in ((new.assign(id=new.id + 1000), "unmatched_ids"), (new[:0], "no_cases")):
        assert refusal(data=new, baseline_file=old, missing="drop").code == code


@pytest.mark.parametrize("kind", ["pred", "score"])
def test_identical_runs(wide, kind):
    new, options = run(wide, "fair", kind), {"threshold": 0.4} if kind == "score" else {}
    rules = ["recall.diff>=-0.02", *["roc_auc.diff>=-0.02"] * (kind == "score")]
    result = ff.compare(data=new, baseline_file=new[::-1], id="id", require=rules, **options)
    assert (result.differences["recall"].value, result.outcome) == (0, "pass")
    assert "The two runs are identical" in " ".join(str(result).splitlines()[:3])
    runs = {"a": new, "b": run(wide, "poor", kind), "c": new[::-1]}
    said = " ".join(str(ff.rank(classifier_file=runs, id="id")).split())
    assert 'so they differ by 0: "a", "c".' in said


def test_a_sheet_is_not_its_own_baseline_unasked(wide, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "runs.xlsx") as book:
        for model in ("good", "poor"):
            run(wide, model).to_excel(book, sheet_name=model, index=False)
    assert refusal(data=path, sheet="good", baseline_file=path).option == "baseline_sheet"


@pytest.mark.filterwarnings("ignore::fourfold.CautionWarning")
@pytest.mark.parametrize("metric", ["recall", "roc_auc"])
def test_a_default_threshold_that_decides_a_rule_is_said_to(wide, metric):
    new, old = run(wide, "fair", "score"), run(wide, "good", "score")
    for result in (
        ff.compare(data=new, baseline_file=old, id="id", require=f"{metric}.diff>=0"),
        ff.rank(classifier_file={"a": new, "b": old}, id="id", require=f"{metric}>=0.9"),
    ):
        said = " ".join(str(result).split())
        assert ("decide nothing" in said) == (metric == "roc_auc")
        assert ("requirements are judged" in said) == (metric == "recall")


def test_one_score_at_two_thresholds_is_not_called_identical(wide):
    new = run(wide, "fair", "score")
    result = ff.compare(data=new, baseline_file=new, id="id", threshold=0.4, baseline_threshold=0.6)
    assert "identical" not in str(result)


@pytest.mark.usefixtures("files")
def test_names_and_paths_with_equal_signs(cli, tmp_path):
    (tmp_path / "lr=0.1").mkdir()
    (tmp_path / "good.csv").rename("lr=0.1/run.csv")
    (tmp_path / "poor.csv").rename("k=3.csv")
    given = ("lr=0.1=lr=0.1/run.csv", "C=2=fair.csv", "k=3.csv")
    flags = [word for each in given for word in ("--classifier-file", each)]
    found = json.loads(cli("rank", *flags, "--id", "id", "--format", "json").out)
    assert [each["name"] for each in found["classifiers"]] == ["lr=0.1", "C=2", "k=3"]
    error = refusal(ff.rank, classifier_file=["a=fair.csv", r"b=C:\runs\lr=1\x.csv"])
    assert r"C:\runs\lr=1\x.csv" in str(error).replace("\\\\", "\\")
    assert "Two classifiers" in str(refusal(ff.rank, classifier_file=["fair.csv", "fair=k=3.csv"]))


@pytest.mark.usefixtures("files")
def test_the_files_of_a_config_are_beside_it(cli, write):
    config = write(
        'id = "id"\n[classifier-file]\na = "../poor.csv"\nb = "../good.csv"', "ci/g.toml"
    )
    assert "b is the best" in cli("rank", "--config", config).out


COMMANDS = [
    "compare good.csv --baseline-file fair.csv --id id",
    "rank --classifier-file a=poor.csv --classifier-file b=fair.csv --id id",
]


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("command", COMMANDS)
def test_no_output_overwrites_a_run(cli, command, tmp_path):
    before = (tmp_path / "fair.csv").read_bytes()
    for flag in ("-o", "--mistakes"):
        assert cli(*command.split(), flag, "./fair.csv").code == 2
    assert (tmp_path / "fair.csv").read_bytes() == before


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("command", COMMANDS)
def test_the_report_gives_the_command_that_reproduces_it(cli, command):
    page = cli(*command.split(), "--format", "html").out
    [again] = re.findall(rf"fourfold ({command.split()[0]} .*?)</(?:code|pre)>", page)
    words = shlex.split(html.unescape(re.sub("<.*?>", "", again)))
    assert cli(*words).out == cli(*command.split()).out != ""


@pytest.mark.usefixtures("files")
def test_the_mistakes(wide):
    wrong = {m: set(wide.id[(wide[m] >= 0.5) != wide.truth]) for m in ("good", "fair")}
    for more in ({}, {"truth_file": wide[["id", "truth"]]}):
        result = ff.compare(data="good.csv", baseline_file="fair.csv", id="id", **more)
        assert set(map(int, result.mistakes()["id"])) == wrong["good"] ^ wrong["fair"]
        runs = {"a": "poor.csv", "b": run(wide, "fair")}
        ff.rank(classifier_file=runs, id="id", mistakes="rows.csv", **more)
        listed = pd.read_csv("rows.csv")
        assert set(listed.id) == wrong["fair"]
        assert (listed.pred != listed.truth).all()


def test_people_are_noticed_in_any_run(wide):
    old = run(wide, "fair").assign(patient_id=lambda rows: rows.id // 3)
    found = ff.compare(data=run(wide, "good"), baseline_file=old, id="id").to_dict()
    assert found["input"]["guessed"]["people"] == 200


@pytest.mark.parametrize(("model", "codes"), [("good", [0, 0]), ("fair", [0, 0]), ("poor", [1, 1])])
def test_the_workflow_of_the_docs(wide, cli, tmp_path, monkeypatch, model, codes):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    run(wide, model).to_csv("runs/candidate.csv", index=False)
    run(wide, "fair").to_csv("runs/released.csv", index=False)
    page = (ROOT / "docs/gating.md").read_text(encoding="utf-8")
    steps = re.findall(r"run: >\n +fourfold (.*?)\n +- ", page, re.S)
    assert [cli(*shlex.split(step)).code for step in steps] == codes
    assert len([*tmp_path.glob("gate-*.md")]) == 2
