"""Sheets as people keep them: codes, stray labels, headings that repeat, and changes of mind."""

import html
import io
import re

import pytest

from tests.app.test_data_pages import table
from tests.documents import COUNTS, PRED, TRUTH
from tests.report.test_advice import FRAME

pytestmark = pytest.mark.usefixtures("_no_charts")

MARKERS = table(
    "truth,CRP,albumin", TRUTH, [at * 3.5 for at in range(20)], [at / 3 for at in range(20)]
)


def proposed(form, role):
    """What the menus of that column propose, by label."""
    menus = form.within(f"labels-{role}", "</fieldset>").partition("?")[2]
    return dict(re.findall(r"(\S+) × \d+\s+(\w+)", menus))


@pytest.mark.parametrize("title", ["Study,March", "Study,March,", "Test,results", "Score,2024"])
def test_a_title_of_two_cells_hides_no_column(visitor, title):
    form = visitor.paste(f"{title}\n" + table("who,exam,strip", range(20), TRUTH, PRED))
    assert form.options["truth"] == ["", "who", "exam", "strip"]


def test_two_columns_with_one_heading_are_both_shown(visitor):
    form = visitor.paste(table("gold,test,test", TRUTH, PRED, TRUTH))
    assert form.within("preview", "</thead>").split() == ["goldtesttest"]
    assert ("Columns: 3." in form.text, "have the heading “test”" in form.text) == (True, True)
    assert "more than one column is named" in visitor.send(form, pred="test").text


@pytest.mark.parametrize("codes", [[1, 2, 3, 9], [0, 1, 2, 3], [1, 2, 3, 4, 5, 99]])
def test_codes_are_not_proposed_as_a_score(visitor, codes):
    form = visitor.paste(table("gold,test", TRUTH, (codes * 5)[:20]))
    assert (form.sent["pred"], form.sent["score"]) == ("test", "")
    assert visitor.send(form).status == 422


def test_a_rating_is_a_score_and_codes_chosen_as_one_are_warned_of(visitor):
    form = visitor.paste(table("gold,rating,strip", TRUTH, [1, 2, 3, 4, 5] * 4, [1, 2, 3, 9] * 5))
    assert (form.sent["score"], "look like codes" in form.text) == ("rating", False)
    assert "look like codes" in visitor.send(form, "save", score="strip").within("score-notes")
    assert "look like codes" in visitor.send(form, score="strip").text


@pytest.mark.parametrize(
    ("of_truth", "of_pred", "left_out", "more"),
    [
        ("indeterminate", "positive", {"missing_truth": 1}, {"tp": 9}),
        ("indeterminate", "missing", {"missing_truth": 1, "missing_prediction": 2}, {}),
        ("missing", "indeterminate", {"missing_truth": 1, "indeterminate": 2}, {}),
        ("missing", "negative", {"missing_truth": 1}, {"fn": 5}),
        ("negative", "indeterminate", {"indeterminate": 2}, {"tn": 9}),
        ("negative", "missing", {"missing_prediction": 2}, {"tn": 9}),
        ("negative", "positive", {}, {"tn": 9, "tp": 9}),
    ],
)
def test_a_label_has_its_own_meaning_in_each_column(visitor, of_truth, of_pred, left_out, more):
    form = visitor.paste(table("gold,test", [*TRUTH, 9, 1, 1], [*PRED, 0, 9, 9]))
    document = visitor.document(
        visitor.send(form, **{"truth:gold:9": of_truth, "pred:test:9": of_pred})
    )
    assert {why: n for why, n in document["input"]["left_out"].items() if n} == left_out
    assert document["counts"] == vars(COUNTS) | more


def test_one_unknown_label_leaves_the_other_menus_alone(visitor):
    truth, pred = ([["no", "yes"][each] for each in column] for column in (TRUTH, PRED))
    form = visitor.paste(table("gold,test", [*truth, "yse", "no"], [*pred, "yes", "equivocal"]))
    assert proposed(form, "truth") == {"yes": "Positive", "no": "Negative", "yse": "Choose"}
    assert proposed(form, "pred") == {
        "yes": "Positive",
        "no": "Negative",
        "equivocal": "Inconclusive",
    }
    assert '"yse"' in visitor.send(form).within("labels-truth-error", "</p>")
    answer = visitor.send(form, **{"truth:gold:yse": "positive"})
    assert visitor.document(answer)["counts"] == vars(COUNTS) | {"tp": 8}


def test_a_word_that_is_turned_round_puts_the_others_in_doubt(visitor):
    form = visitor.paste(table("gold,test", [*TRUTH, 9], [*PRED, 1]))
    form = visitor.send(form, "save", **{"truth:gold:0": "positive"})
    assert proposed(form, "truth")["1"] == proposed(form, "pred")["1"] == "Choose"


def test_a_doubtful_truth_is_counted_apart_from_an_empty_one(visitor):
    form = visitor.paste(table("gold,test", [*TRUTH, "", "doubtful", "doubtful"], [*PRED, 1, 0, 1]))
    answer = visitor.send(form)
    assert "1 with no reference standard result, 2 with a doubtful reference" in answer.text
    ledger = visitor.document(answer)["input"]
    assert (ledger["labels"]["truth"]["indeterminate"], ledger["doubtful_truths"]) == (
        ["doubtful"],
        2,
    )


def test_pastes_have_their_own_names_and_may_be_removed_twice(visitor):
    first, second = visitor.paste(MARKERS), visitor.paste(MARKERS)
    assert ("pasted-1.txt" in first.text, "pasted-2.txt" in second.text) == (True, True)
    for _tap in range(2):
        page = visitor.open(f"{first.path}/remove", "POST")
        assert (page.status, "pasted-1" in page.text, "pasted-2" in page.text) == (200, False, True)


def test_a_marker_follows_its_score_through_every_question(visitor):
    form = visitor.send(visitor.paste(MARKERS), "save", score="CRP", threshold="24")
    form = visitor.send(form, "save", score="albumin")
    assert form.sent["threshold"] == ""
    form = visitor.send(form, "save", threshold="3", lower_is_positive="yes")
    form = visitor.send(form, "save", question="compare")
    sides = "score", "threshold", "baseline_score", "baseline_threshold", "lower_is_positive_for"
    assert [form.sent[name] for name in sides] == ["CRP", "24", "albumin", "3", "albumin"]
    form = visitor.send(visitor.send(form, "save", score="albumin"), "save", baseline_score="CRP")
    assert [form.sent[name] for name in sides] == ["albumin", "3", "CRP", "24", "albumin"]
    form = visitor.send(form, "save", question="rank", baseline_threshold="30")
    assert form.sent["threshold_for"].split() == ["CRP=30", "albumin=3"]
    assert "--lower-is-positive-for albumin" in visitor.send(form).within("command", "</pre>")
    form = visitor.send(form, "save", question="evaluate")
    assert (form.sent["threshold"], form.sent["lower_is_positive"]) == ("3", "yes")
    command = visitor.send(form, score="CRP").within("command", "</pre>")
    assert ("--threshold 30" in command, "--lower" in command) == (True, False)


def test_one_score_at_two_thresholds(visitor):
    form = visitor.send(visitor.paste(MARKERS), "save", question="compare")
    answer = visitor.send(form, baseline_score="CRP", threshold="10", baseline_threshold="40")
    assert "--threshold 10 --baseline-threshold 40" in answer.within("command", "</pre>")


def test_a_ranking_names_the_numbers_that_it_leaves_out(visitor):
    risks, numbers = [at / 20 for at in range(20)], [at * 2.5 for at in range(20)]
    rows = table("truth,a,b,risk_score,CRP", TRUTH, risks, risks[::-1], numbers, numbers[::-1])
    form = visitor.send(visitor.paste(rows), "save", question="rank", score="")
    assert form.sent.getlist("score") == ["a", "b", "risk_score"]
    for page in (form, visitor.send(form)):
        assert 'not in the ranking: "CRP"' in page.text
    answer = visitor.send(form, score=["a", "b", "risk_score", "CRP"])
    assert "not in the ranking" not in answer.text


def test_measurements_alone_are_proposed_for_a_ranking(visitor):
    form = visitor.send(visitor.paste(MARKERS), "save", question="rank")
    assert form.sent.getlist("score") == ["CRP", "albumin"]


def follow(visitor, page, label):
    address = re.search(f'<a href="([^"]*)">“{re.escape(label)}”</a>', page.source)[1]
    return visitor.open(html.unescape(address))


def test_advice_leads_to_its_field_and_to_its_question(visitor):
    rows = FRAME[["ill", "too_high"]].to_csv(index=False, header=["truth", "score"])
    answer = visitor.send(visitor.paste(rows))
    assert not re.search(r"[\ue000-\ue002]|\\ue00", answer.source)
    form = follow(visitor, answer, "Kind of score: a measurement")
    assert " open" in form.source.partition('id="score_type"')[0].rpartition("<details")[2][:30]
    form = follow(visitor, answer, "Which threshold?")
    assert (form.sent["question"], form.sent["score"]) == ("threshold", "score")


@pytest.mark.parametrize(("name", "is_in_doubt"), [("b.csv", True), ("truth.csv", False)])
def test_a_doubt_about_which_file_has_the_truth_is_said(visitor, name, is_in_doubt):
    form = visitor.upload(table("id,result", range(20), PRED), "a.csv")
    second = io.BytesIO(table("id,result", range(20), TRUTH).encode()), name
    form = visitor.send(form, "save", second=second)
    assert ("Nothing says which file has the truth" in form.text) == is_in_doubt
