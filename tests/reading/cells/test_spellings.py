"""Two spellings of a group or class: joined where they behave alike, and otherwise asked about."""

import csv

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")


def sites(found_in_pena, repeats=1):
    """Peña finds 18 of its 20 positives."""
    cells = [("Peña", 18), ("Pena", found_in_pena), ("Oslo", 15)]
    rows = [
        (site, truth, pred)
        for site, tp in cells
        for truth, pred, n in ((1, 1, tp), (1, 0, 20 - tp), (0, 1, 3), (0, 0, 27))
        for _case in range(n * repeats)
    ]
    frame = pd.DataFrame(rows, columns=["site", "truth", "pred"])
    return frame.assign(score=0.2 + 0.6 * frame.pred, other=frame.truth)


QUESTIONS = {
    "answers": lambda **more: ff.evaluate("truth", "pred", **more),
    "scores": lambda **more: ff.evaluate("truth", score="score", **more),
    "compare": lambda **more: ff.compare("truth", "other", baseline="pred", **more),
    "rank": lambda **more: ff.rank("truth", ["other", "pred"], **more),
    "threshold": lambda **more: ff.choose_threshold("truth", "score", optimize="youden", **more),
    "rate": lambda **more: ff.true_rate("pred", tp=95, fn=5, fp=2, tn=98, **more),
    "classes": lambda **more: ff.evaluate_classes("truth", "pred", **more),
}


def codes(result):
    return [caution["code"] for caution in result.to_dict()["cautions"]]


def groups(result):
    return [group["key"]["site"] for group in result.to_dict()["groups"]]


def asks_for_spellings(call, *arguments, **keywords):
    with pytest.raises(ff.InputError) as caught:
        call(*arguments, **keywords)
    return caught.value.option == "spellings"


@pytest.mark.parametrize("ask", QUESTIONS.values(), ids=QUESTIONS)
def test_groups_that_behave_differently_stop_every_question(ask):
    data = sites(2, repeats=3)
    assert asks_for_spellings(ask, data=data, by="site")
    apart = ask(data=data, by="site", spellings="exact")
    assert groups(apart) == ["Oslo", "Pena", "Peña"]
    assert "spellings_joined" not in codes(apart)
    assert groups(ask(data=data, by="site", spellings="join")) == ["Oslo", "Pena"]


@pytest.mark.parametrize("ask", QUESTIONS.values(), ids=QUESTIONS)
def test_groups_that_behave_alike_are_joined_and_the_report_says_so_once(ask):
    result = ask(data=sites(17), by="site")
    assert (groups(result), codes(result).count("spellings_joined")) == (["Oslo", "Pena"], 1)
    assert " ".join(str(result).split()).count('"Pena" = "Peña"') == 1


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx", "jsonl"])
def test_in_every_file(cli, tmp_path, suffix):
    path, data = tmp_path / f"sites.{suffix}", sites(2)[["site", "truth", "pred"]]
    if suffix == "jsonl":
        data.to_json(path, orient="records", lines=True)
    else:
        getattr(data, {"xlsx": "to_excel"}.get(suffix, f"to_{suffix}"))(path, index=False)
    assert "--spellings" in cli("evaluate", path, "--by", "site").err
    assert groups(ff.evaluate(data=path, by="site", spellings="exact")) == ["Oslo", "Pena", "Peña"]


def test_in_a_large_file_and_a_polars_frame(tmp_path):
    data = pl.from_pandas(sites(17, repeats=2000))
    data.write_csv(path := tmp_path / "large.csv")
    for source in (data, path):
        assert asks_for_spellings(ff.evaluate, "truth", "pred", data=source, by="site")


def test_studies(write):
    path = write("study,tp,fn,fp,tn\nLi,90,10,5,95\nLI,40,50,9,80\nRay,70,20,9,70\nWu,60,9,4,50\n")
    assert asks_for_spellings(ff.evaluate, data=path, study="study")
    assert len(ff.evaluate(data=path, study="study", spellings="exact").groups) == 4


def test_a_few_clusters_show_no_difference():
    data = sites(2).assign(patient=lambda frame: frame.site + (frame.index % 2).astype(str))
    result = ff.evaluate("truth", "pred", data=data, by="site", cluster="patient")
    assert "spellings_joined" in codes(result)


def test_spaces_around_a_name_and_its_unicode_form_are_no_spelling():
    data = sites(2).replace({"Pena": " Pen\u0303a "})
    for spellings in (None, "exact"):
        result = ff.evaluate("truth", "pred", data=data, by="site", spellings=spellings)
        assert (len(groups(result)), "spellings_joined" in codes(result)) == (2, False)


def test_exact_keeps_clusters_and_classifiers_apart():
    ids = ["ab", "aB", "Ab", "AB", "cd", "CD"]
    sizes = [
        ff.evaluate([1, 0] * 3, [1, 0] * 3, cluster=ids, spellings=spellings).to_dict()["sample"]
        for spellings in (None, "exact")
    ]
    assert [each["clusters"] for each in sizes] == [2, 6]
    long = {"id": [1, 2] * 2, "model": [*"mmMM"], "truth": [1, 0] * 2, "pred": [1, 0, 0, 0]}
    board = ff.rank("truth", "pred", data=long, classifier="model", id="id", spellings="exact")
    assert {each["name"] for each in board.to_dict()["classifiers"]} == {"m", "M"}


def test_the_reference_and_the_mistakes_of_a_group_that_was_kept_apart(tmp_path):
    asked = {"data": sites(2), "by": "site", "spellings": "exact"}
    gaps = ff.evaluate("truth", "pred", reference="Peña", **asked).to_dict()["groups"][1]["gaps"]
    assert gaps["recall"]["value"] == pytest.approx(2 / 20 - 18 / 20)
    with pytest.raises(ff.InputError, match="not a group"):
        ff.evaluate("truth", "pred", reference="PENA", **asked)
    sites(2).to_csv(path := tmp_path / "sites.csv", index=False)
    for group, wrong in zip(
        ff.evaluate("truth", "pred", **asked | {"data": path}).groups, (8, 21, 5), strict=True
    ):
        group.mistakes(listed := tmp_path / f"{wrong}.csv")
        rows = csv.DictReader(listed.read_text("utf-8-sig").splitlines())
        assert [row["site"] for row in rows] == [group.key["site"]] * wrong


def test_letters():
    truth, pred = [*"aaaAAAbB"] * 10, [*"aaAAAAbB"] * 10
    assert asks_for_spellings(ff.evaluate_classes, truth, pred)
    apart = ff.evaluate_classes(truth, pred, spellings="exact")
    assert (apart.labels, apart.accuracy.value) == (("A", "a", "B", "b"), 7 / 8)
    assert apart.classes["a"].recall.value == pytest.approx(2 / 3)
    joined = ff.evaluate_classes(truth, pred, spellings="join")
    assert (joined.accuracy.value, "spellings_joined" in codes(joined)) == (1, True)


def test_an_alphabet_with_too_few_cases_for_any_one_letter_to_tell():
    letters = [*"abcdefghijklABCDEFGHIJKL"] * 2
    assert asks_for_spellings(ff.evaluate_classes, letters, letters)


def test_letters_that_have_scores():
    truth = [*"aAb"] * 12
    score = {label: np.equal(truth, label) * 0.9 for label in "aAb"}
    with pytest.raises(ff.InputError, match='spellings="exact"'):
        ff.evaluate_classes(truth, score=score)
    assert ff.evaluate_classes(truth, score=score, spellings="exact").accuracy.value == 1


def test_one_letter_against_the_rest():
    truth, pred = [*"aaaAAAbB"] * 10, [*"aaAAAAbB"] * 10
    asked = {"positive": "a", "one_vs_rest": True}
    assert asks_for_spellings(ff.evaluate, truth, pred, **asked)
    counts = ff.evaluate(truth, pred, spellings="exact", **asked).counts
    assert counts == ff.Counts(tp=20, fn=10, fp=0, tn=50)


def test_yes_and_no_have_one_meaning_in_any_spelling():
    words = ["Yes", "yes", "No", "no"] * 20
    for spellings in (None, "exact"):
        assert ff.evaluate(words, words, spellings=spellings).counts.tp == 40


def test_a_careless_spelling_of_a_class_is_joined():
    truth, pred = ["Cat", "cat", "dog", "dog"] * 20, ["CAT", "CAT", "DOG", "CAT"] * 20
    result = ff.evaluate_classes(truth, pred)
    assert (result.accuracy.value, "spellings_joined" in codes(result)) == (0.75, True)


def test_codes_that_are_equal_as_numbers():
    truth, pred = ["1.1", "1.10", "1.2", "2"], ["1.10", "1.10", "1.2", "2.0"]
    assert asks_for_spellings(ff.evaluate_classes, truth, pred)
    assert ff.evaluate_classes(truth, pred, spellings="exact").accuracy.value == 0.75
    assert ff.evaluate_classes(truth, pred, spellings="join").accuracy.value == 1


@pytest.mark.parametrize("form", ["{},{}", "{}; {}", "{}|{}", "{} {}", "{}+{}", "['{}', '{}']"])
def test_the_same_tags_in_another_order(form):
    alone = "['{}']" if "[" in form else "{}"
    both, turned = form.format("spam", "abuse"), form.format("abuse", "spam")
    truth = [both, turned, alone.format("spam"), alone.format("abuse")]
    pred = [turned, turned, alone.format("spam"), both]
    are_plainly_tags = not {*form}.isdisjoint(",;|")
    result = ff.evaluate_classes(truth, pred, spellings="join" if are_plainly_tags else None)
    assert (result.accuracy.value, len(result.labels)) == (0.75, 3)
    assert "tags_joined" in codes(result)
    assert result.classes[both].counts == result.classes[turned].counts
    assert ff.evaluate_classes(truth, pred, spellings="exact").accuracy.value == 0.5


@pytest.mark.parametrize(
    "labels",
    [("a/b", "b/a", "a"), ("a > b", "b > a", "a"), ("1,2", "2,1", "1"), ("x y", "y x", "x")],
)
def test_paths_numbers_and_phrases_keep_their_order(labels):
    first, second, _alone = labels
    result = ff.evaluate_classes([*labels, first], [*labels, second])
    assert (result.accuracy.value, len(result.labels)) == (0.75, 3)


def test_pairs_whose_order_may_matter():
    pairs = ["0|1", "1|0", "0|0"]
    assert len(ff.evaluate_classes(pairs, pairs).labels) == 3
    assert asks_for_spellings(ff.evaluate_classes, [*pairs, "0|1"], [*pairs, "1|0"])
    assert ff.evaluate_classes(["a,b", "a,c"], ["b,a", "a,c"]).accuracy.value == 1


def test_groups_of_cases_that_have_several_labels():
    truth, by = [[1, 0], [0, 1]] * 30, ["Lyon"] * 30 + ["LYON"] * 30
    assert asks_for_spellings(ff.evaluate_classes, truth, truth[:30] + [[0, 0]] * 30, by=by)
    assert "spellings_joined" in codes(ff.evaluate_classes(truth, truth, by=by))
