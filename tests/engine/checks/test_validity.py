"""Cautions that undermine the answer."""

import html
import re
import warnings

import numpy as np
import pytest
from scipy import special

import fourfold as ff
from tests.documents import validate
from tests.systems import pasted


def calibrated(size=600, prevalence=0.3, shift=2.0, seed=0, model_prevalence=None):
    random = np.random.default_rng(seed)
    truth = random.random(size) < prevalence
    raw = random.normal(size=size) + shift * truth
    prior = special.logit(model_prevalence or prevalence)
    return truth, special.expit(prior + shift * raw - shift**2 / 2)


def undermining(result):
    return [caution.code for caution in result.cautions if caution.undermines]


def codes(result):
    return [caution.code for caution in result.cautions]


TRUTH, P = calibrated()
SWEEP = {"cut": [3, 5, 7], "tp": [990, 985, 980], "fp": [9, 6, 3], "fn": [10, 15, 20]}
SWEEP["tn"] = [991, 994, 997]
FAULTS = {
    "score_reversed": lambda **o: ff.evaluate(TRUTH, TRUTH, score=1 - P, **o),
    "classes_reversed": lambda **o: ff.from_counts(tp=10, fp=90, fn=90, tn=10, **o),
    "score_is_confidence": lambda **o: ff.evaluate(TRUTH, TRUTH, score=np.maximum(P, 1 - P), **o),
    "rows_repeat_cases": lambda **o: ff.evaluate(data=SWEEP, **o),
    "no_better_than_fixed_answer": lambda: ff.choose_threshold(TRUTH, P, optimize="specificity"),
}


@pytest.mark.parametrize("code", FAULTS)
def test_it_is_a_warning_comes_first_and_stops_every_yes(code):
    with pytest.warns(ff.CautionWarning) as caught:
        result = FAULTS[code]()
    assert [(each.message.code, each.filename) for each in caught] == [(code, __file__)]
    assert "--" not in str(caught[0].message)
    document = validate(result.to_dict())
    assert (document["cautions"][0]["code"], document["cautions"][0]["undermines"]) == (code, True)
    assert undermining(result) == [code]
    assert "pass" not in result.verdicts.values()
    assert {verdict["undermined_by"] for verdict in document["verdicts"].values()} == {code}
    assert result.render().startswith("Caution. ")
    assert result.render("markdown", lang="fr").startswith("**Attention. ")
    assert "Yes." not in result.render()


def test_those_verdicts_would_have_said_yes():
    assert ff.evaluate(TRUTH, TRUTH).verdicts["rule_out"] == "pass"
    assert ff.evaluate(data=SWEEP, cluster="none", prevalence=0.5).verdicts["rule_out"] == "pass"


def test_it_opens_the_page_and_holds_for_every_part():
    result = FAULTS["score_reversed"](by=np.arange(len(P)) % 2)
    first = re.search(r"<p [^>]*>(.*?)</p>", result.groups[0]._repr_html_(), re.S)[1]
    assert html.unescape(first).startswith("Caution. The AUC is below 0.5")
    for part in (result.groups[1], result.at_prevalence(0.3)):
        assert (undermining(part), part.verdicts["rule_out"]) == (["score_reversed"], "unproven")


@pytest.mark.parametrize(
    ("code", "rule", "outcome"),
    [
        ("rows_repeat_cases", "recall>=0.9", "unproven"),
        ("rows_repeat_cases", "recall>=0.999", "unproven"),
        ("rows_repeat_cases", "recall.value>=0.999", "fail"),
        ("classes_reversed", "recall<=0.5", "unproven"),
        ("classes_reversed", "recall>=0.5", "fail"),
        ("score_is_confidence", "roc_auc>=0.2", "unproven"),
        ("score_is_confidence", "recall>=0.9", "pass"),
    ],
)
def test_no_rule_passes_on_figures_that_are_not_what_they_seem(code, rule, outcome):
    assert FAULTS[code](require=rule).outcome == outcome


@pytest.mark.parametrize("kind", ["scores", "answers"])
def test_a_reversed_side_neither_loses_nor_passes(kind):
    sound, turned = (P * 9, -P * 9) if kind == "scores" else (P > 0.5, P < 0.5)
    first, second, metric = (
        ("score", "baseline_score", "roc_auc")
        if kind == "scores"
        else ("pred", "baseline", "recall")
    )
    rule = f"{metric}.diff>=0"
    ahead = ff.compare(TRUTH, **{first: sound, second: turned}, require=rule)
    behind = ff.compare(TRUTH, **{first: turned, second: sound}, require=rule)
    assert (ahead.outcome, behind.outcome) == ("unproven", "fail")
    for result in (ahead, behind):
        assert set(result.to_dict()["conclusions"].values()) == {"not_shown"}
        assert not re.search("is (better|worse)", " ".join(result.render().split()))
    assert (undermining(ahead.candidate), len(undermining(ahead.baseline))) == ([], 1)
    with pytest.raises(AssertionError, match=r"(?s)^Caution\. Baseline.*given the caution"):
        ahead.check()


def test_the_remedy_for_a_reversed_side_can_be_pasted(cli, write):
    rows = "".join(f"{int(t)},{p},{-p}\n" for t, p in zip(TRUTH, P * 9, strict=True))
    arguments = [
        "compare",
        write("truth,a,b (g/L)\n" + rows),
        "--score=a",
        "--baseline-score=b (g/L)",
    ]
    message = cli(*arguments, "--format=json").err.splitlines()[0]
    assert pasted(message[message.index("--") :]) == ["--lower-is-positive-for", "b (g/L)"]


def test_the_remedy_in_a_warning_is_python():
    with pytest.warns(ff.CautionWarning, match="lower_is_positive_for='baseline_score'$"):
        ff.compare(TRUTH, score=9 * P, baseline_score=-9 * P)


def test_a_share_is_no_threshold_for_percentages_but_is_for_a_concentration():
    with pytest.raises(ff.InputError, match="on that scale"):
        ff.evaluate(TRUTH, score=100 * P, threshold=0.5)
    assert undermining(ff.evaluate(TRUTH, score=100 * P, threshold=50)) == []
    assert undermining(ff.evaluate(TRUTH, score=100 * P**4, threshold=0.5)) == []


def test_timid_probabilities_that_are_right_on_average_leave_the_threshold_alone():
    truth, p = calibrated(4000, 0.5, 3)
    result = ff.evaluate(truth, score=special.expit(special.logit(p) / 3))
    assert ("miscalibrated" in codes(result), undermining(result)) == (True, [])


def test_readers_with_no_cluster_are_asked_for_it_before_the_totals():
    rows = {
        "truth": np.tile(TRUTH, 3),
        "pred": np.tile(P > 0.5, 3),
        "by": np.repeat([1, 2, 3], 600),
    }
    assert "cluster=" in str(ff.evaluate(**rows)).split("\n\n")[0]
    assert "groups_may_repeat_cases" not in codes(ff.evaluate(**rows).groups[0])
    assert "groups_may_repeat_cases" not in codes(
        ff.evaluate(**rows, cluster=np.arange(1800) % 600)
    )


def test_an_auc_just_under_a_half_only_advises():
    result = ff.evaluate([1, 1, 0, 0, 0], score=[2, 3, 1, 4, 5])
    assert ("score_reversed" in codes(result), undermining(result)) == (True, [])


@pytest.mark.parametrize(
    ("options", "listed"),
    [
        ({}, True),
        ({"resolution": 0.01}, True),
        ({"weight": 1 + np.arange(600) % 3}, True),
        ({"cluster": np.arange(600) // 3}, True),
        ({"threshold": 0.05}, True),
        ({"score_type": "probability"}, True),
        ({"score_type": "measurement"}, False),
    ],
)
def test_a_concentration_is_no_probability(options, listed):
    result = ff.evaluate(TRUTH, score=P / 8, **options)
    assert ("miscalibrated" in codes(result), undermining(result)) == (listed, [])


def test_one_that_is_lower_in_positives_gets_no_verdict_at_the_default():
    result = ff.evaluate(TRUTH, score=(1 - P) / 8, lower_is_positive=True)
    assert set(result.verdicts.values()) == {"unproven"}


def test_sound_scores_are_left_in_peace():
    truth, of_the_population = calibrated(prevalence=0.5, model_prevalence=0.01)
    assert "miscalibrated" in codes(ff.evaluate(truth, score=of_the_population))
    assert "miscalibrated" not in codes(
        ff.evaluate(truth, score=of_the_population, prevalence=0.01)
    )
    assert "miscalibrated" not in codes(ff.evaluate(TRUTH, score=P, prevalence=0.01))
    few, p = calibrated(25, seed=4)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        ff.evaluate(truth, score=of_the_population, prevalence=0.01)
        ff.evaluate(TRUTH, score=P, prevalence=0.01)
        ff.evaluate(TRUTH, score=(P > 0.5) * 1.0)
        ff.evaluate(few.repeat(40), score=p.repeat(40), cluster=np.arange(25).repeat(40))
        for seed in range(20):
            truth, score = calibrated(60, 0.9, 0.5, seed)
            ff.evaluate(data={"truth": truth, "score": score})


def test_a_comparison_says_when_only_the_probabilities_differ():
    ruined = special.expit(special.logit(P) + 2)
    cuts = {"threshold": special.expit(2), "baseline_threshold": 0.5}
    answer = " ".join(
        str(ff.compare(TRUTH, score=ruined, baseline_score=P, **cuts)).split("\n\n")[0].split()
    )
    assert answer.startswith("Against the baseline, no difference is shown on recall")
    assert f"Candidate: Its probabilities add up to {ruined.sum():.0f} positives" in answer


def test_a_confidence_is_noticed_without_the_predictions_and_by_threshold():
    confidence = np.maximum(P, 1 - P)
    assert undermining(ff.evaluate(TRUTH, score=confidence))[0] == "score_is_confidence"
    mostly_positive, p = calibrated(1000, 0.8)
    found = ff.evaluate(mostly_positive, score=np.maximum(p, 1 - p))
    assert undermining(found) == ["score_is_confidence"]
    assert (found.roc_auc.reason, found.recall.reason) == ("score_is_confidence",) * 2
    with pytest.raises(ff.InputError, match="probability of the predicted label"):
        ff.choose_threshold(TRUTH, confidence, optimize="f1")
    with pytest.raises(ff.InputError, match="truth="):
        ff.evaluate(data={"label": P > 0.5, "score": confidence}, require="recall>=0.9")


def test_rows_repeat_cases_unless_by_tells_them_apart():
    assert undermining(ff.evaluate(data=SWEEP, by="cut")) == ["groups_may_repeat_cases"]
    assert undermining(ff.evaluate(data=SWEEP, by="cut").groups[0]) == []
    assert "same cases" in " ".join(str(ff.evaluate(data=SWEEP, by="cut")).split("\n\n")[0].split())
    sites = {"site": list("aabb"), "tp": [9, 7, 18, 15], "fn": [1, 3, 2, 5]}
    sites |= {"fp": [5, 2, 9, 4], "tn": [15, 18, 31, 36]}
    for by in (None, "site"):
        assert undermining(ff.evaluate(data=sites, by=by)) == ["rows_repeat_cases"]
    one_case_each = {"tp": [1, 0, 0, 0], "fn": [0, 1, 0, 0], "fp": [0, 0, 1, 0], "tn": [0, 0, 0, 1]}
    assert undermining(ff.evaluate(data=one_case_each)) == []


@pytest.mark.parametrize("lower", [False, True])
def test_a_useless_threshold_names_its_rule_and_the_sample_that_would_help(lower):
    score = np.r_[-99, np.arange(74) + 100, np.arange(150)] * (-1 if lower else 1)
    rules = ["precision.value>=0.1", "recall>=0.95"]
    choice = ff.choose_threshold(
        np.arange(225) < 75, score, optimize="specificity", require=rules, lower_is_positive=lower
    )
    needed = ff.plan(recall=0.975, require="recall>=0.95").positives
    message = choice.cautions[0].message
    assert "recall\u00a0≥\u00a095% forced it: with 75 positives" in message
    assert f"About {needed} positives" in message
    assert "best" not in choice.render()


@pytest.mark.parametrize(
    "options", [{"optimize": "precision"}, {"cost_fn": 10**6}, {"cost_fp": 10**6}]
)
def test_any_objective_can_end_at_a_fixed_answer(options):
    score = np.r_[1000, -1000, np.arange(98) + 50, 999, -999, np.arange(98)]
    choice = ff.choose_threshold(np.arange(200) < 100, score, **options)
    assert undermining(choice) == ["no_better_than_fixed_answer"]


def test_a_budget_of_alerts_that_finds_many_is_no_fixed_answer():
    truth, p = calibrated(20_000)
    choice = ff.choose_threshold(truth, p, optimize="recall", require="alert_rate.value<=0.01")
    assert (choice.recall < 0.05, undermining(choice)) == (True, [])
