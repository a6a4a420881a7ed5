"""The lesson, as a browser without JavaScript meets it."""

import html
import re
from statistics import NormalDist

import pytest

from tests.app.visiting import Visitor

STEPS = ["", "/measures", "/threshold", "/prevalence", "/exercises?seed=a"]


def roles(page):
    found = re.findall(r'id="(\w+)-roles"[^>]*>(.*?)<input', page.source, re.S)
    return {cell: " ".join(re.sub("<[^>]*>", "", inside).split()) for cell, inside in found}


def test_the_navigation_leads_through_every_step(visitor):
    assert 'href="/learn"' in visitor.open("/").source
    page, seen = visitor.open("/learn"), []
    while found := re.search(r'href="([^"]+)">Next:', page.source):
        seen.append((page := visitor.open(found[1])).path)
    assert seen == [f"/learn{step}".partition("?")[0] for step in STEPS[1:]]


@pytest.mark.parametrize("step", STEPS)
def test_under_a_path_every_address_keeps_it(app, step):
    source = app.test_client().get(f"/learn{step}", base_url="http://localhost/stats/").text
    addresses = re.findall(r'(?:href|src|action|data-address)="(/[^"]*)"', source)
    assert len(addresses) > 15
    assert [each for each in addresses if not each.startswith("/stats/")] == []


@pytest.mark.parametrize("step", STEPS)
def test_every_step_is_in_french_and_calls_its_data_synthetic(app, step):
    text = Visitor(app, **{"Accept-Language": "fr"}).open(f"/learn{step}").text
    assert "synthétique" in text
    assert not re.search(r"\b(the|of|and)\b", text)


def test_the_fire_alarm_names_both_errors(visitor):
    text = visitor.open("/learn?detector=watchful").text
    assert "100 False positives (FP) type I errors" in text
    assert "3 False negatives (FN) type II errors" in text
    assert "α (alpha) = 100 / (100 + 9,880) = 1.0%" in text
    assert "β (beta) = 3 / (3 + 17) = 15.0%" in text
    assert "Power, 1 − β = 17 / (17 + 3) = 85.0%" in text


@pytest.mark.parametrize(
    ("cost", "best"),
    [
        ("1", "Calm lowest cost 8 5 8 × 1 + 5 = 13"),
        ("100", "Watchful lowest cost 3 100 3 × 100 + 100 = 400"),
        ("99999", "Nervous lowest cost 1 600 1 × 500 + 600 = 1,100"),
        ("much", "Calm lowest cost 8 5 8 × 1 + 5 = 13"),
    ],
)
def test_the_best_detector_follows_the_cost(visitor, cost, best):
    text = visitor.open(f"/learn?cost={cost}").text
    assert (best in text, text.count("lowest cost")) == (True, 1)


BOTH, BELOW = "numerator denominator", "denominator"


@pytest.mark.parametrize(
    ("measure", "parts", "working"),
    [
        ("recall", (BOTH, "", BELOW, ""), "7 / (7 + 3) = 70.0%"),
        ("precision", (BOTH, BELOW, "", ""), "7 / (7 + 2) = 77.8%"),
        ("specificity", ("", BELOW, "", BOTH), "8 / (8 + 2) = 80.0%"),
        ("npv", ("", "", BELOW, BOTH), "8 / (8 + 3) = 72.7%"),
        ("error_rate", (BELOW, BOTH, BOTH, BELOW), "(2 + 3) / 20 = 25.0%"),
        ("f1", ("numerator ×2 denominator ×2", BELOW, BELOW, ""), "(2 × 7 + 2 + 3) = 73.7%"),
    ],
)
def test_a_measure_marks_its_cells_in_words(visitor, measure, parts, working):
    page = visitor.open(f"/learn/measures?tp=7&fp=2&fn=3&tn=8&measure={measure}")
    assert tuple(roles(page).values()) == parts
    assert working in page.text


def test_the_two_means_part_for_a_test_that_always_alerts(visitor):
    text = visitor.open("/learn/measures").text
    assert "Recall 100% Precision 5% Ordinary mean 52.5% Harmonic mean (F) 9.5%" in text


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("measures?tp=<b>", 'must be a whole number from 0 to 10^15, not "<b>"'),
        ("measures?typed=1&fp=2&fn=3&tn=8", "must be a whole number"),
        ("measures?tp=", "must be a whole number"),
        ("measures?tp=0&fp=0&fn=0&tn=0", "All four counts are 0"),
        ("measures?tp=0&fp=0&measure=precision", "0 / (0 + 0) = undefined"),
        ("measures?tp=0&fn=0", "there is no positive case"),
        ("prevalence?prevalence=5", "For a percentage, write 5%"),
        ("prevalence?prevalence=", "strictly between 0 and 1"),
        ("threshold?threshold=100", "it raised no alert"),
    ],
)
def test_odd_numbers_are_explained(visitor, query, said):
    assert said in visitor.open(f"/learn/{query}").text


@pytest.mark.parametrize(("threshold", "gap"), [(0, 20), (43, 20), (50, 8), (61, 36), (100, 8)])
def test_the_matrix_and_the_roc_point_follow_the_threshold(visitor, threshold, gap):
    tp = round(400 * (1 - NormalDist(50 + gap / 2, 10).cdf(threshold)))
    fp = round(600 * (1 - NormalDist(50 - gap / 2, 10).cdf(threshold)))
    page = visitor.open(f"/learn/threshold?threshold={threshold}&gap={gap}")
    assert f"{tp} True positives (TP) {fp} False positives (FP)" in page.text
    point = re.search(r'<circle cx="([\d.]+)" cy="([\d.]+)"', page.source).groups()
    assert [*map(float, point)] == pytest.approx([fp / 3, 200 - tp / 2], abs=0.06)
    area = float(re.search(r"\(AUC\) is (0\.\d+)", page.text)[1])
    assert area == pytest.approx(NormalDist().cdf(gap / 10 / 2**0.5), abs=0.002)


def test_the_smear_screens_and_only_diagnoses_where_lesions_are_common(visitor):
    text = visitor.open("/learn/prevalence").text
    assert "190 / (190 + 210) = 47.5%" in text
    assert re.findall(r"(\w+) needs\? (\w+)", text) == [("screening", "Yes"), ("diagnosis", "No")]
    # 3,200 lesions, of which 95% are found; and 800 × 210 / 3,800 false alarms.
    text = visitor.open("/learn/prevalence?prevalence=80%25").text
    assert "3,040 / (3,040 + 44.2) = 98.6%" in text
    assert re.findall(r"(\w+) needs\? (\w+)", text) == [("screening", "No"), ("diagnosis", "Yes")]


def test_a_link_without_a_seed_gets_one_and_the_link_to_share_has_no_answers(visitor):
    assert visitor.open("/learn/exercises").sent["seed"].isdigit()
    page = visitor.open("/learn/exercises?seed=<b>&recall=1")
    link = html.unescape(re.search(r'id="shared" href="([^"]+)"', page.source)[1])
    assert "recall" not in link
    assert "Exercise <b>" in page.text
    assert visitor.open(link).within("story", "</p>") == page.within("story", "</p>")


def test_the_typed_page_has_a_field_for_the_working(visitor):
    page = visitor.open("/?tp=190&fp=210&fn=10&tn=3590&explain=yes")
    assert "explain" in page.ids
    assert "190 / (190 + 10) = 95.0%" in page.text


@pytest.mark.parametrize(
    ("seed", "story"),
    [
        # By hand, from `printf 4B/0 | sha256sum`: ea 38 ab d2 2c.
        ("4B", "490 messages, of which 90 are spam. It blocks 142 messages, and 54 of"),
        # Its first table is passed over. `printf 2027/1 | sha256sum`: 5a 0c 4a d8 9e.
        ("2027", "910 messages, of which 160 are spam. It blocks 225 messages, and 105 of"),
    ],
)
def test_a_seed_gives_the_same_exercise_in_every_release(visitor, seed, story):
    assert story in visitor.open(f"/learn/exercises?seed={seed}").text


def test_seeds_give_different_numbers_and_every_story(visitor):
    stories = {
        visitor.open(f"/learn/exercises?seed={n}").within("story", "</p>") for n in range(20)
    }
    assert len(stories) == 20
    assert {story.split()[4] for story in stories} == {"spam", "rapid", "camera"}


@pytest.mark.parametrize(
    ("measure", "answers", "said"),
    [
        # The table of 4B is 54, 88, 36 and 312.
        ("recall", ["60%", "60 %", "60", "0,6", "0.60", ".6", "54/90", "3 / 5"], "That is right"),
        ("f1", ["47%", "46,6 %", "0.4655", "108/232"], "That is right"),
        ("f1", ["46%", "46.5%", "47.0%"], "Nearly"),
        ("f1", ["49%"], "That is the ordinary mean"),
        ("recall", ["49%"], "That is not it"),
        ("recall", ["54/(54+36)", "54 / 90 = 60 %", "≈ 0,6", "60 pour cent"], "That is right"),
        ("f1", ["0,5"], "Give it more closely"),
        ("recall", ["38%", "54/142"], "That is another measure: precision."),
        ("recall", ["0,4"], "That is another measure: false negative rate."),
        ("error_rate", ["74.7%"], "That is another measure: accuracy."),
        ("specificity", ["312/348"], "That is another measure: NPV."),
        ("recall", ["90/54"], "The fraction is upside down"),
        ("precision", ["5%", "1", "0", "54/143"], "That is not it"),
        ("recall", ["most", "190", "-3", "1/0", "inf", "nan", "1:2", "1e999"], "Write a share"),
    ],
)
def test_answers_are_marked(visitor, measure, answers, said):
    for answer in answers:
        page = visitor.open("/learn/exercises", query_string={"seed": "4B", measure: answer})
        assert page.within(f"{measure}-mark", "</p>").startswith(said), answer
        assert f"Right answers: {int(said == 'That is right')} out of 5." in page.text
