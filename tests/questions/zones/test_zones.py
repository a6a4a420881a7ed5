"""A rule-out and a rule-in threshold, on synthetic data."""

import json

import numpy as np
import pytest
from scipy.special import ndtr
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff
from tests.documents import DATA, ROOT, load, validate

RANDOM = np.random.default_rng(0)
TRUTH = np.arange(400) < 100
SCORE = (RANDOM.normal(size=400) + 1.5 * TRUTH).round(2)
ALARMS = [ROOT / "examples/alarms.csv", "--truth", "fire", "--score", "p"]


def test_the_zones_are_those_of_proc():
    zones = ff.choose_zones(score="score_a", data=DATA / "reference/calibrated.csv")
    out, in_ = (at.metrics for at in zones.cutoffs)
    found = out["specificity"].value, in_["recall"].value
    assert found == pytest.approx(load("reference/marker.json")["zones"])
    assert [band["name"] for band in validate(zones.to_dict())["bands"]] == [
        *("clear", "review", "block")
    ]


def test_each_threshold_is_the_last_to_meet_its_rules_on_their_intervals():
    def lowest(hits, trials):
        return proportion_confint(hits.sum(), trials.sum(), method="wilson")[0]

    scores = np.unique(SCORE)
    out = max(t for t in scores if lowest(TRUTH & (t <= SCORE), TRUTH) >= 0.85)
    in_ = min(t for t in scores if lowest(TRUTH & (t <= SCORE), t <= SCORE) >= 0.6)
    zones = ff.choose_zones(TRUTH, SCORE, rule_out="recall>=0.85", rule_in="ppv>=0.6")
    assert (zones.rule_out, zones.rule_in, zones.crossed) == (out, in_, False)
    assert [each.outcome for each in zones.requirements] == ["met", "met"]


def test_a_rule_on_a_predictive_value_is_at_the_stated_prevalence():
    def precision(t):
        found, false = (np.mean(SCORE[members] >= t) for members in (TRUTH, ~TRUTH))
        return 0.05 * found / (0.05 * found + 0.95 * false)

    zones = ff.choose_zones(TRUTH, SCORE, rule_in="ppv.value>=0.3", prevalence=0.05)
    assert zones.rule_in == min(t for t in SCORE if precision(t) >= 0.3)
    assert zones.bands[2].post_test.value == pytest.approx(precision(zones.rule_in))


def test_where_low_is_positive_the_zones_are_mirrored():
    zones = ff.choose_zones(TRUTH, -SCORE, lower_is_positive=True)
    # The sixth lowest of 100 positives, and the score just past the 16th highest of 300 negatives.
    assert zones.rule_out == -np.sort(SCORE[TRUTH])[5]
    assert zones.rule_in == -SCORE[np.sort(SCORE[~TRUTH])[-16] < SCORE].min()
    assert [band.name for band in zones.bands] == ["block", "review", "clear"]


def test_thresholds_that_cross_give_way_to_one():
    zones = ff.choose_zones(TRUTH, np.where(TRUTH, 1000, 0) + np.arange(400))
    assert (zones.rule_out, zones.rule_in, zones.crossed) == (1000, 1000, True)
    assert [(b.positives, b.negatives) for b in zones.bands] == [(0, 300), (0, 0), (100, 0)]
    assert str(zones).startswith("One threshold meets both rules")
    assert validate(zones.to_dict())["crossed"]


def test_a_rule_that_nothing_meets_leaves_its_zone_empty(cli):
    run = cli("zones", *ALARMS, "--rule-out", "recall>=0.99", "--format", "json")
    document = validate(json.loads(run.out))
    assert (run.code, document["thresholds"]["rule_out"]) == (3, None)
    assert (document["bands"][0]["negatives"], "recall" in document["on_new_data"]) == (0, False)
    neither = ff.choose_zones(
        [1, 0, 1, 0], [1, 2, 3, 4], rule_out="npv.value>=0.9", rule_in="lr+.value>=5"
    )
    assert (neither.rule_out, neither.rule_in, neither.outcome) == (None, None, "fail")
    assert "no score rules in" in neither.render("html")


def test_what_is_expected_on_new_data_is_not_flattered():
    """With 30 positives, the second lowest is on average above 2 in 31 of new ones."""
    random, truth, errors = np.random.default_rng(1), np.arange(120) < 30, []
    for _ in range(30):
        zones = ff.choose_zones(truth, random.normal(size=120) + 1.5 * truth)
        assert zones.on_new_data["recall"].value < zones.cutoffs[0].metrics["recall"].value
        errors.append(zones.on_new_data["recall"].value - ndtr(1.5 - zones.rule_out))
    assert -0.045 < np.mean(errors) < 0.015


def test_a_weight_counts_as_that_many_cases():
    weight = 1 + np.arange(400) % 3
    copies = ff.choose_zones(TRUTH.repeat(weight), SCORE.repeat(weight))
    zones = ff.choose_zones(TRUTH, SCORE, weight=weight)
    assert (zones.rule_out, zones.rule_in) == (copies.rule_out, copies.rule_in)


def test_each_group_is_cut_at_the_same_thresholds():
    zones = ff.choose_zones(TRUTH, SCORE, by=np.arange(400) % 2)
    own = TRUTH[::2] & (SCORE[::2] < zones.rule_out)
    assert zones.groups[0].bands[0].positives == own.sum()
    validate(zones.to_dict())


def test_a_brief_does_not_say_that_a_rule_passed():
    page = " ".join(ff.choose_zones(TRUTH, SCORE, brief=True).render().split())
    assert ("95%: met on this data" in page, ": pass" in page) == (True, False)


def test_a_reversed_score_meets_no_rule():
    with pytest.warns(ff.CautionWarning):
        zones = ff.choose_zones(TRUTH, -SCORE)
    assert (zones.outcome, "At face value" in str(zones)) == ("unproven", True)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rule_out": "specificity>=0.9"}, "does not limit the errors"),
        ({"rule_in": "specificity<=0.9"}, "does not limit the errors"),
        ({"score": np.ones(400)}, "tells these scores apart"),
        ({"truth": np.zeros(400, bool)}, "single class"),
        ({"truth": np.arange(400) < 200, "rule_in": "ppv>=0.8"}, "is a design"),
        ({"prevalence": [0.1, 0.2]}, "one population"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.choose_zones(**{"truth": TRUTH, "score": SCORE} | options)


def test_a_proposed_command_keeps_the_question(cli):
    run = cli("zones", ROOT / "examples/reviews.csv", "--truth", "fraud")
    assert (run.code, "fourfold zones" in run.err, "--score p" in run.err) == (2, True, True)


@pytest.mark.parametrize("lower", [False, True])
def test_a_zone_that_tells_nothing_is_disowned_first(lower):
    def report(score):
        zones = ff.choose_zones(TRUTH, -score if lower else score, lower_is_positive=lower)
        return " ".join(str(zones).split())

    # Both classes have the same scores, so every likelihood ratio is 1.
    useless = np.arange(400) % 100
    first, _zones = report(useless).split("By the rules alone: clear a score")
    assert "do not rule out" in first
    assert "do not rule in" in first
    one_way = report(useless + 100 * (TRUTH & (useless >= 50)))
    assert "do not rule out" in one_way
    assert "do not rule in" not in one_way
    assert "do not rule" not in report(SCORE) + report(useless + 100 * TRUTH)
