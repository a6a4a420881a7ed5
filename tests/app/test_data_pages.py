import gzip
import io
import threading

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import fourfold as ff
from tests.app.visiting import Visitor
from tests.documents import COUNTS, DATA, PRED, ROOT, SMEAR, TRUTH
from tests.systems import pasted

pytestmark = pytest.mark.usefixtures("_no_charts")

FRAME = pd.DataFrame({"patient": range(20), "Biopsy": TRUTH, "test": PRED})
WORDS = "who,exam\n" + "ill,ill\n" * 7 + "well,ill\n" * 2 + "ill,well\n" * 3 + "well,well\n" * 8
WRITERS = {
    "a.csv": lambda path: FRAME.to_csv(path, index=False),
    "A.TSV": lambda path: path.write_text("A title\n\n" + FRAME.to_csv(sep="\t", index=False)),
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_csv(sep=";").encode())),
    "a.txt": lambda path: path.write_text(FRAME.to_string(index=False)),
    "a.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1, index=False),
    "a.ods": lambda path: FRAME.to_excel(path, index=False),
    "a.parquet": FRAME.to_parquet,
    "a.feather": FRAME.to_feather,
    "columns.json": FRAME.to_json,
    "index.json": lambda path: FRAME.to_json(path, orient="index"),
    "a.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "a.npz": lambda path: np.savez(path, **FRAME),
    "a.sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "a.dta": lambda path: FRAME.to_stata(path, write_index=False),
}


def example(visitor, name):
    return visitor.upload((ROOT / "examples" / name).read_bytes(), name)


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_is_previewed_and_its_columns_proposed(visitor, tmp_path, name):
    WRITERS[name](tmp_path / name)
    form = visitor.upload((tmp_path / name).read_bytes(), name)
    assert (form.sent["truth"], form.sent["pred"], "Rows: 20." in form.text) == (
        "Biopsy",
        "test",
        True,
    )
    assert ("× 11" in form.text, "Positive (proposed)" in form.text) == (True, True)
    document = visitor.document(visitor.send(form))
    assert (document["counts"], document["input"]["files"][0]["path"]) == (vars(COUNTS), name)


def test_an_ambiguity_is_asked_beside_its_field(visitor):
    form = visitor.upload(WORDS)
    assert (form.sent["truth"], form.sent["pred"]) == ("", "")  # either could be the truth
    asked = visitor.send(form, prevalence="2%")
    assert "name the columns for “Reference standard” and “Result”" in asked.within("truth-notes")
    asked = visitor.send(asked, truth="who", pred="exam")
    assert "more than one way" in asked.within("labels-truth-error", "</p>")
    assert (asked.sent["prevalence"], "--" in asked.text) == ("2%", False)
    saved = visitor.send(asked, "save", **{"truth:who:ill": "positive"})
    assert saved.text.count("Negative (proposed)") == 2
    assert visitor.document(visitor.send(saved))["counts"] == vars(COUNTS)
    # The test's labels follow those of the truth, and keep nothing of an earlier proposal.
    turned = visitor.send(saved, **{"truth:who:ill": "negative"})
    assert visitor.document(turned)["counts"] == {"tp": 8, "fp": 3, "fn": 2, "tn": 7}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("confidence.csv", {"truth": "", "score": "Score"}),  # "Label" is the model's answer
        ("worse_everywhere.csv", {"truth": "truth", "count": "n"}),
        ("trailing_separator.csv", {"truth": "actual", "count": ""}),
        ("row_names.txt", {"truth": "actual", "pred": "predicted"}),
    ],
)
def test_what_is_proposed(visitor, name, expected):
    form = visitor.upload((DATA / "studies" / name).read_bytes(), name)
    assert {field: form.sent[field] for field in expected} == expected


def test_an_encoding_is_asked_for_and_nothing_is_lost(visitor):
    form = visitor.upload("référence;test\noui;oui\nnon;non\nnon;oui\n".encode("cp1252"))
    assert "is not UTF-8 text" in form.within("encoding-notes")
    form = visitor.send(form, "save", encoding="cp1252")
    wrong = visitor.send(form, "save", encoding="", title="Mine")
    again = visitor.send(wrong, "save", encoding="cp1252")
    assert (again.sent["truth"], again.sent["title"]) == ("référence", "Mine")
    assert "cannot be used" in visitor.send(again, "save", encoding="zlib").text


def test_the_sheet_that_is_shown_is_the_one_that_is_read(visitor, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        FRAME[5:].to_excel(book, sheet_name="pilot")
        FRAME.to_excel(book, sheet_name="study")
    form = visitor.upload((tmp_path / "a.xlsx").read_bytes(), "a.xlsx")
    assert "This is the sheet “study”" in form.text
    assert visitor.document(visitor.send(form))["counts"]["tp"] == 7
    assert visitor.document(visitor.send(form, sheet="pilot"))["counts"]["tp"] == 2


@pytest.mark.parametrize(
    ("name", "question", "chosen", "flags"),
    [
        (
            "alarms.csv",
            "compare",
            {"by": "building"},
            "--truth fire --score p --baseline-score p_old --by building",
        ),
        ("alarms.csv", "threshold", {"cost_fn": "200"}, "--truth fire --score p --cost-fn 200"),
        ("birds.csv", "classes", {"truth": "bird", "pred": "heard"}, "--truth bird --pred heard"),
        (
            "models.csv",
            "rank",
            {},
            "--truth churn --score tree --score linear --score forest --score boosted",
        ),
        ("studies.csv", "evaluate", {}, "--study study"),
        (
            "payments.csv",
            "evaluate",
            {"truth": "fraud", "time": "day", "period": "month"},
            "--truth fraud --score p --time day --period month",
        ),
        (
            "payments.csv",
            "evaluate",
            {"truth": "fraud", "time": "day", "period": "week", "mature_after": "2 semaines"}
            | {"as_of": "2026-04-01", "require_latest": "recall>=0.7"},
            "--truth fraud --score p --time day --period week --mature-after 14d "
            "--as-of 2026-04-01 --require-latest recall>=0.7",
        ),
        (
            "reviews.csv",
            "evaluate",
            {"truth": "fraud", "pred": "flagged", "score": "", "partly_labelled": "yes"},
            "--truth fraud --pred flagged --partly-labelled",
        ),
        ("smear.csv", "rate", SMEAR, "--pred smear --tp 190 --fp 210 --fn 10 --tn 3590"),
    ],
)
def test_each_question_gives_the_command_lines_figures(
    visitor, cli, monkeypatch, name, question, chosen, flags
):
    form = visitor.send(example(visitor, name), "save", question=question)
    answer = visitor.send(form, **chosen)
    monkeypatch.chdir(ROOT / "examples")
    expected = cli(question, name, *flags.split(), "--vocabulary=clinical", "--format=json").json
    assert visitor.document(answer) == expected
    assert cli(*pasted(answer.within("command", "</pre>"))[1:], "--format=json").json == expected
    assert "--" not in answer.outside_the_recipes + form.text


def test_a_second_file_has_the_truth_or_the_validation(visitor):
    form = visitor.upload(FRAME[["patient", "test"]].to_csv(index=False))
    second = (
        io.BytesIO(FRAME[["patient", "Biopsy"]][::-1].to_csv(index=False).encode()),
        "truth.csv",
    )
    form = visitor.send(form, "save", second=second)
    assert [form.sent[name] for name in ("truth", "pred", "id")] == ["Biopsy", "test", "patient"]
    answer = visitor.send(form)
    assert visitor.document(answer)["counts"] == vars(COUNTS)
    assert "--truth-file truth.csv" in answer.text
    form = visitor.send(visitor.send(form, "drop"), "save", question="rate")
    form = visitor.send(form, "save", second=(io.BytesIO(FRAME.to_csv().encode()), "checked.csv"))
    # 9 of 20 are positive, with a sensitivity of 0.7 and a specificity of 0.8.
    assert visitor.document(visitor.send(form))["rate"]["value"] == pytest.approx(0.5)


def test_choices_outlast_a_change_of_question_or_language(visitor):
    form = visitor.send(example(visitor, "alarms.csv"), "save", score="p_old", level="90%")
    other = visitor.send(form, "save", question="compare")
    assert (other.sent["score"], other.sent["level"]) == ("p", "90%")
    back = visitor.send(other, "", question="evaluate", switch="fr")
    assert (back.sent["score"], "Que voulez-vous" in back.text) == ("p_old", True)
    first = visitor.send(back)
    visitor.send(back, threshold="0.1")
    assert visitor.document(first)["threshold"] == 0.5
    assert "p_old" not in first.path + back.path


def test_the_mistakes_can_be_downloaded(visitor):
    answer = visitor.send(visitor.upload(FRAME.to_csv(index=False)))
    book = openpyxl.load_workbook(
        io.BytesIO(visitor.client.get(f"{answer.path}/mistakes.xlsx").data)
    )
    assert [row[0] for row in book.active.values] == ["patient", "7", "8", "9", "10", "11"]


def test_long_work_shows_progress_and_holds_up_nobody(app, visitor, monkeypatch, set_limit):
    form, go_on, usual = visitor.upload(FRAME.to_csv()), threading.Event(), ff.evaluate

    def slow(**keywords):
        return usual(**keywords) if keywords.get("title") is None or go_on.wait(60) else None

    monkeypatch.setattr(ff, "evaluate", slow)
    set_limit("seconds before a page waits", 0.01)
    sent = form.sent.to_dict() | {"action": "run", "title": "Slow"}
    waiting = visitor.client.post(form.action, data=sent, follow_redirects=True)
    assert (waiting.status_code, waiting.headers["Refresh"], "<progress" in waiting.text) == (
        202,
        "1",
        True,
    )
    other = Visitor(app)
    assert (
        other.document(other.send(other.upload(FRAME[:7].to_csv()), truth="Biopsy", pred="test"))[
            "counts"
        ]["tp"]
        == 7
    )
    go_on.set()
    assert visitor.document(visitor.open(waiting.request.path))["counts"] == vars(COUNTS)


FILES = [p for folder in ("cases", "studies") for p in sorted((DATA / folder).iterdir())]
# The lists of commands have flags in their own cells.
FILES = [path for path in FILES if path.name != "cases.json"]


@pytest.mark.parametrize("part", range(4))
def test_no_file_gives_a_server_error_or_shows_a_flag(visitor, part):
    for path in FILES[part::4]:
        page = form = visitor.upload(path.read_bytes()[:20_000], path.name)
        if "choices" in form.ids and "truth" in form.ids:
            page = visitor.send(form)
        assert " --" not in page.outside_the_recipes, path.name


def table(header, *columns):
    rows = (",".join(map(str, row)) for row in zip(*columns, strict=True))
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    ("header", "first", "expected"),
    [
        ("N,Biopsie,Test", range(101, 121), {"count": "", "truth": "Biopsie"}),
        ("N,Biopsie,Test", [0, 2, 1, 3] * 5, {"count": "", "truth": "Biopsie"}),
        ("Effectif,Biopsie,Test", range(101, 121), {"count": ""}),
        ("Effectif,Biopsie,Test", [5, 9, 2, 7] * 5, {"count": ""}),
        ("id,Résultat PCR,Bandelette", range(20), {"truth": "", "pred": ""}),
        ("id,Diagnostic clinique,PCR", range(20), {"truth": "", "pred": ""}),
        ("CRP,Sexe,Fumeur", np.arange(20) / 3, {"truth": "", "score": "CRP"}),
    ],
)
def test_a_doubtful_column_is_not_proposed(visitor, header, first, expected):
    form = visitor.upload(table(header, first, TRUTH, PRED))
    assert {name: form.sent[name] for name in expected} == expected
    is_in_view = form.source.index('id="count"') < form.source.index('value="run">Get')
    assert is_in_view == bool(form.sent["count"])


def test_a_pick_follows_its_column_to_another_question_and_no_further(visitor):
    form = visitor.upload(table("truth,other,score", TRUTH, PRED, np.arange(20) / 3))
    form = visitor.send(form, "save", question="threshold")
    form = visitor.send(form, "save", question="evaluate", optimize="youden")
    picks = {"truth:truth:0": "positive", "truth:truth:1": "negative"}
    form = visitor.send(form, "save", question="threshold", prevalence="2%", **picks)
    assert (form.sent["optimize"], form.sent["prevalence"]) == ("youden", "2%")
    assert "--positive 0" in visitor.send(form).within("command", "</pre>")
    assert "--positive" not in visitor.send(form, truth="other").within("command", "</pre>")


def test_a_threshold_stays_with_its_score(visitor):
    form = visitor.upload(table("truth,CRP,PCT", TRUTH, np.arange(20) * 3.5, np.arange(20) / 3))
    chosen = {"score": "PCT", "threshold": "0.5", "lower_is_positive": "yes"}
    compared = visitor.send(form, "save", question="compare", **chosen)
    assert (compared.sent["score"], compared.sent["threshold"]) == ("CRP", "")
    searched = visitor.send(form, "save", question="threshold", **chosen)
    assert (searched.sent["score"], searched.sent["lower_is_positive"]) == ("PCT", "yes")


def test_weak_slices_are_found_in_the_columns_that_are_ticked(visitor):
    truth, site = [1, 1, 0, 0] * 100, ["A"] * 300 + ["B"] * 100
    pred = [each * (where == "A") for each, where in zip(truth, site, strict=True)]
    form = visitor.upload(table("truth,pred,site", truth, pred, site))
    page = visitor.send(visitor.send(form, "save", question="slices"), feature="site")
    assert [each["where"] for each in visitor.document(page)["slices"]] == [{"site": ["B"]}]


def test_cutoffs_and_zones_have_their_fields(visitor):
    form = visitor.upload(table("truth,CRP", [0, 0, 1, 0, 1, 1] * 4, [1, 2, 3, 4, 5, 6.5] * 4))
    bands = visitor.document(visitor.send(form, score="CRP", pred="", cutoff="5\n2,5"))["bands"]
    assert [(each["low"], each["positives"]) for each in bands] == [(None, 0), (2.5, 4), (5, 8)]
    asked = visitor.send(form, "save", question="zones", score="CRP", pred="")
    assert asked.sent["score"] == "CRP"
    zones = visitor.document(visitor.send(asked, rule_in="specificity.value>=0.99"))
    assert zones["thresholds"] == {"rule_out": 3, "rule_in": 5}


def test_a_missing_label_leaves_an_equal_score_alone(visitor):
    form = visitor.upload(table("truth,test,score", [9, *TRUTH], [*PRED, 9], range(21)))
    chosen = {"score": "score", "threshold": "7", "truth:truth:9": "missing"}
    assert visitor.document(visitor.send(form, pred="", **chosen))["sample"] == {
        "positives": 10,
        "negatives": 10,
    }
    asked = visitor.send(form, **chosen, **{"pred:test:9": "missing"})
    assert "may have the value" in asked.within("missing_value-notes")


def test_columns_outlast_a_wrong_reading(visitor):
    form = visitor.upload(table("a,b", TRUTH, PRED))
    wrong = visitor.send(form, "save", truth="b", pred="a", no_header="yes")
    assert wrong.sent["truth"] == ""
    right = visitor.send(wrong, "save", no_header=[])
    assert (right.sent["truth"], right.sent["pred"]) == ("b", "a")


def test_an_earlier_result_goes_back_to_its_own_choices(visitor):
    form = example(visitor, "alarms.csv")
    first = visitor.send(form, threshold="0.1")
    visitor.send(form, threshold="0.2")
    assert f'href="{first.path}/choices"' in first.source
    assert visitor.open(f"{first.path}/choices").sent["threshold"] == "0.1"


def test_why_there_is_no_answer_is_said(visitor):
    form = example(visitor, "alarms.csv")
    assert "has its own fields" in visitor.send(form, question="compare").text
    refused = visitor.send(visitor.send(form, prevalence="abc"), "", switch="fr")
    assert "attend un nombre" in refused.within("prevalence-notes")


def test_counts_are_shown_with_their_labels_and_have_no_rows_to_list(visitor):
    assert "Frottis +" in visitor.upload(";Cancer;Sain\nFrottis +;9;1\nFrottis -;2;8").within(
        "preview"
    )
    answer = visitor.send(visitor.upload("VP,FP,FN,VN\n90,10,5,95"))
    assert ("recipes" in answer.ids, "mistakes.xlsx" in answer.source) == (True, False)


@pytest.mark.parametrize("name", ["label_is_the_answer.csv", "no_truth_at_all.csv"])
def test_a_doubtful_truth_is_asked_for(visitor, name):
    form = visitor.upload((DATA / "field" / name).read_bytes(), name)
    asked = visitor.send(form)
    assert (form.sent["truth"], asked.status) == ("", 422)
    assert "“Reference standard”" in asked.within("truth-notes")
    assert visitor.document(visitor.send(asked, truth="label"))["metrics"]["roc_auc"]["value"] == 1


def test_a_sound_label_is_proposed(visitor):
    form = visitor.upload(table("label,score", TRUTH, np.arange(20) * 7 % 20 / 20))
    assert form.sent["truth"] == "label"


def test_a_doubtful_count_is_asked_for(visitor):
    asked = visitor.send(visitor.upload(table("n,truth,pred", [0, 2, 1, 3] * 5, TRUTH, PRED)))
    assert "stands for: none, each row is one”" in asked.within("count-notes")
    assert "none" in asked.options["count"]
    assert visitor.document(visitor.send(asked, count="none"))["counts"] == vars(COUNTS)


def test_people_are_clusters_unless_the_form_says_none(visitor):
    form = visitor.upload((DATA / "field" / "ten_patients.csv").read_bytes())
    answer = visitor.send(form)
    assert "come from 10 people" in answer.text
    assert " --" not in answer.outside_the_recipes
    assert "none" in form.options["cluster"]
    assert "cluster" not in visitor.document(visitor.send(form, cluster="none"))["input"]["columns"]


def test_a_reader_study_is_asked_for_its_cases_and_then_allows_for_its_readers(visitor):
    asked = visitor.send(example(visitor, "reader_study.csv"), truth="cancer", score="aided")
    assert "seem to have read the same cases" in asked.text
    for reader in ("", "reader"):
        document = visitor.document(visitor.send(asked, cluster="case", reader=reader))
        assert document["sample"] == {"positives": 40, "negatives": 60, "readers": 5, "reads": 500}
