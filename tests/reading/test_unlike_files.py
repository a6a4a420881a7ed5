"""A join of two sources that differ in their id's name, their sheet or their encoding."""

import html
import json
import re

import pandas as pd
import pytest

import fourfold as ff
from tests.documents import COUNTS, PRED, TRUTH
from tests.systems import pasted

ANSWERS = pd.DataFrame({"N°": range(20), "Résultat": PRED})
TRUTHS = pd.DataFrame({"Code": range(20), "Résultat": TRUTH})[::-1]
COLUMNS = {"truth": "Résultat", "pred": "Résultat"}
FLAGS = ("--truth", "Résultat", "--pred", "Résultat")


@pytest.fixture(params=["frames", "small", "large"])
def sources(request, write, treat_as_large):
    treat_as_large(request.param == "large")

    def of(answers=ANSWERS, truths=TRUTHS):
        if request.param != "frames":
            answers = write(answers.to_csv(index=False), "answers.csv")
            truths = write(truths.to_csv(index=False), "truths.csv")
        return {"data": answers, "truth_file": truths, **COLUMNS}

    return of


@pytest.fixture
def book(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "both.xlsx") as writer:
        ANSWERS.to_excel(writer, sheet_name="TDR", index=False)
        TRUTHS.rename(columns={"Code": "N°"}).to_excel(writer, sheet_name="Culture", index=False)
    return path


@pytest.mark.parametrize("id", ["N°=Code", "code = n°", {"N°": "Code"}, [("N°", "Code")]])
def test_an_id_under_two_names(sources, id):
    result = ff.evaluate(**sources(), id=id)
    assert result.counts == COUNTS
    assert sorted(map(int, result.mistakes()["N°"])) == [7, 8, 9, 10, 11]
    assert 'match on "N°" = "Code"' in " ".join(str(result).split())


def test_the_first_name_is_that_of_the_answers(sources):
    both = sources(ANSWERS.assign(Code=range(50, 70)), TRUTHS.assign(**{"N°": range(80, 100)}))
    assert ff.evaluate(**both, id="N°=Code").counts == COUNTS


@pytest.mark.parametrize(("theirs", "id"), [("a=b", "a=b"), ("c", "a=b=c"), ("c", {"a=b": "c"})])
def test_a_name_with_an_equals_sign(sources, theirs, id):
    both = sources(ANSWERS.rename(columns={"N°": "a=b"}), TRUTHS.rename(columns={"Code": theirs}))
    assert ff.evaluate(**both, id=id).counts == COUNTS


def test_one_column_of_a_key_under_two_names(sources):
    both = sources(ANSWERS.assign(site="a"), TRUTHS.assign(site="a"))
    assert ff.evaluate(**both, id=["site", "N°=Code"]).counts == COUNTS


@pytest.mark.parametrize("id", ["N°=Cod", "Cod=N°"])
def test_the_absent_name_is_told(sources, id):
    with pytest.raises(ff.InputError, match=r'no column "Cod" in .*truth'):
        ff.evaluate(**sources(), id=id)


def test_two_sheets_of_one_workbook(book, cli, write):
    both = {"data": book, "truth_file": book, "id": "N°", **COLUMNS}
    result = ff.evaluate(**both, sheet="TDR", truth_sheet="Culture")
    assert (result.counts, len(result.mistakes())) == (COUNTS, 5)
    config = write('truth-file = "both.xlsx"\nid = "N°"\nsheet = 1\ntruth-sheet = 2', "a.toml")
    run = cli("evaluate", book, *FLAGS, "--config", config, "--format", "json")
    assert run.json["counts"] == vars(COUNTS)
    with pytest.raises(ff.InputError, match="both the truth and pred="):
        ff.evaluate(**both, sheet="TDR")
    with pytest.raises(ff.InputError, match="Choose one with truth_sheet=") as refused:
        ff.evaluate(**both)
    assert refused.value.option == "truth_sheet"


def test_two_lists_of_one_document(write):
    lists = {"a": ANSWERS.to_dict("records"), "b": TRUTHS.to_dict("records")}
    path = write(json.dumps(lists), "a.json")
    assert ff.evaluate(data=path, truth_file=path, id="N°=Code", **COLUMNS).counts == COUNTS


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.usefixtures("_no_charts")
def test_an_encoding_for_each_and_the_command(write, cli, treat_as_large, is_large):
    treat_as_large(is_large)
    answers = write(ANSWERS.to_csv(index=False), "answers.csv")
    truths = write(TRUTHS.to_csv(index=False).encode("cp1252"), "truths.csv")
    words = ("evaluate", answers, "--truth-file", truths, "--id", "Code=N°", *FLAGS)
    assert "with --truth-encoding" in cli(*words).err
    page = cli(*words, "--truth-encoding", "cp1252", "--format", "html").out
    command = html.unescape(re.search("fourfold evaluate [^<]*", page)[0])
    assert "N°=Code" in command
    assert cli(*pasted(command)[1:], "--format", "json").json["counts"] == vars(COUNTS)


def test_idle_options(write, book):
    answers = write(ANSWERS.to_csv(index=False))
    both = {"data": answers, "truth_file": book, "id": "N°", **COLUMNS}
    assert ff.evaluate(**both, sheet="Culture").counts == COUNTS
    with pytest.raises(ff.InputError, match=r"^sheet= does not apply"):
        ff.evaluate(**both, sheet="TDR", truth_sheet="Culture")
    with pytest.raises(ff.InputError, match=r"^truth_encoding= does not apply"):
        ff.evaluate(**both, truth_sheet="Culture", truth_encoding="cp1252")
