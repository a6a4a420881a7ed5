import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import fourfold as ff
from tests.documents import ROOT, validate
from tests.metric_names import COUNT_METRICS

ALARMS = [ROOT / "examples/alarms.csv", "--truth=fire", "--score=p"]
scores = st.sampled_from([-math.inf, -1.5, -0.0, 0.0, 0.1, 0.3, 0.1 + 0.2, 2.0, 7.0, math.inf])
rows = st.lists(st.tuples(st.booleans(), scores, st.integers(0, 9)), min_size=1, max_size=30)
directed = [name for name in COUNT_METRICS if name not in ("prevalence", "alert_rate", "alerts")]
LOSSES = {"error_rate", "false_positive_rate", "false_negative_rate", "lr_negative", "cost"}


def candidates(score, lower=False):
    """From the fewest alerts to the most."""
    return ["never", *sorted(set(score), reverse=not lower)]


def binormal(size, seed=0):
    random = np.random.default_rng(seed)
    truth = random.random(size) < 0.05
    return truth, random.normal(size=size) + 2 * truth


@given(rows, st.booleans(), st.sampled_from([None, Fraction(1, 10)]))
def test_the_lowest_cost_in_exact_arithmetic(table, lower, prevalence):
    truth, score, amount = zip(*table, strict=True)
    assume(not prevalence or len(set(truth)) == 2)
    share = {True: 1, False: 1}
    if prevalence:
        share = {True: prevalence / sum(truth), False: (1 - prevalence) / truth.count(False)}

    def cost(threshold):
        def alert(value):
            return threshold != "never" and (value <= threshold if lower else value >= threshold)

        return sum(share[y] * (loss if y else 3) for y, s, loss in table if alert(s) != y)

    best = min(candidates(score, lower), key=cost)
    options = {"cost_fn_column": amount, "cost_fp": 3, "prevalence": prevalence}
    choice = ff.choose_threshold(truth, score, lower_is_positive=lower, **options)
    assert ("never" if repr(choice.threshold) == "never" else choice.threshold) == best


@given(
    rows,
    st.sampled_from(directed),
    st.sampled_from([None, "recall>=0.3", "alert_rate.value<=0.5", "lr+>=0.5", "f1>=0.2"]),
)
def test_the_search_against_evaluating_every_threshold(table, name, rule):
    truth, score, _amount = zip(*table, strict=True)
    options, sign = {"beta": 2, "cost_fn": 3}, -1 if name in LOSSES else 1
    results = [ff.evaluate(truth, score=score, threshold=t, **options) for t in candidates(score)]
    holds = {
        None: lambda result: True,
        "recall>=0.3": lambda result: result.recall.low >= 0.3,
        "alert_rate.value<=0.5": lambda result: result.alert_rate.value <= 0.5,
        "lr+>=0.5": lambda result: result.lr_positive.low >= 0.5,
        "f1>=0.2": lambda result: result.f1.low >= 0.2,
    }[rule]
    allowed = [r for r in results if holds(r) and not math.isnan(r[name].value)]
    assume(allowed)
    best = max(allowed, key=lambda result: round(sign * result[name].value, 12))
    choice = ff.choose_threshold(truth, score, optimize=name, require=rule, **options)
    assert choice.counts == best.counts
    again = ff.evaluate(truth, score=score, threshold=pickle.loads(pickle.dumps(choice)).threshold)
    assert again.counts == choice.counts


@pytest.mark.parametrize(
    ("truth", "score"),
    [([0, 0], [0.1, 0.9]), ([1], [0.3]), ([1, 0, 0], [0.5] * 3), ([1, 1, 0, 0], [1, 1, 0, 0])],
)
def test_degenerate_samples_still_give_a_report(truth, score):
    choice = ff.choose_threshold(truth, score, cost_fn=5, require="specificity>=0.1")
    expected = validate(choice.to_dict())["objective"]["expected"]
    # A lone case cannot be both in a resample and left out of it.
    assert expected["high"] > 0 if len(truth) > 1 else expected["reason"] == "too_few_cases"
    assert "nan" not in choice.render().split()


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_the_printed_threshold_gives_the_printed_counts(cli, write, lang):
    truth, score = binormal(500)
    path = write(
        "truth,score\n" + "".join(f"{t},{s / 3e7}\n" for t, s in zip(truth, score, strict=True))
    )
    printed = (
        cli("threshold", path, "--optimize=f1", "--lang", lang).out.split(".\n")[0].split()[-1]
    )
    again = cli("evaluate", path, f"--threshold={printed}", "--format=json")
    assert again.json["counts"] == vars(ff.choose_threshold(data=path, optimize="f1").counts)


def test_alternatives_by_hand():
    choice = ff.choose_threshold([1, 1, 0, 0, 0], [0.9, 0.3, 0.6, 0.2, 0.1], cost_fn=10)
    objective = validate(choice.to_dict())["objective"]
    assert objective["apparent"] == pytest.approx(1 / 5)
    assert objective["alternatives"] == pytest.approx({"always": 3 / 5, "never": 4, "half": 11 / 5})


@pytest.mark.parametrize(
    ("rules", "code", "outcome"),
    [
        (["recall>=0.9"], 0, "met"),
        (["alert_rate.value<=0.01"], 0, "met"),
        (["recall>=0.99"], 3, "unproven"),
        (["recall>=0.95", "precision>=0.9"], 1, "fail"),
    ],
)
def test_constraints_and_exit_codes(cli, tmp_path, rules, code, outcome):
    arguments = ["threshold", *ALARMS, "--optimize=youden", *(f"--require={r}" for r in rules)]
    run = cli(*arguments, "--format=json", "-o", tmp_path / "report.txt")
    assert run.code == code
    assert outcome in [requirement["outcome"] for requirement in run.json["requirements"]]
    assert ("The nearest is" in (tmp_path / "report.txt").read_text("utf-8")) == bool(code)


def test_the_expected_cost_of_a_useless_score_is_that_of_guessing():
    random, gaps = np.random.default_rng(0), []
    for _ in range(10):
        objective = ff.choose_threshold(
            random.random(100) < 0.5, random.random(100), cost_fn=1
        ).objective
        gaps.append((objective.apparent, objective.expected.value))
    apparent, expected = np.mean(gaps, axis=0)
    assert apparent < 0.45
    assert expected == pytest.approx(0.5, abs=0.03)


def test_a_long_sample_comes_near_the_true_optimum():
    from scipy.special import ndtr

    choice = ff.choose_threshold(*binormal(200_000), cost_fn=20)
    best = 1 + math.log(0.95) / 2
    assert choice.objective.expected.value == pytest.approx(
        ndtr(best - 2) + 0.95 * ndtr(-best), rel=0.03
    )
    similar = choice.to_dict()["threshold_range"]
    assert best - 0.3 < similar["low"] < best < similar["high"] < best + 0.3


def test_the_outlook_depends_on_the_seed_and_not_on_the_order():
    truth, score = binormal(300)
    first = ff.choose_threshold(truth, score, optimize="f1").objective
    assert ff.choose_threshold(truth[::-1], score[::-1], optimize="f1").objective == first
    assert ff.choose_threshold(truth, score, optimize="f1", seed=1).objective != first


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "cost_fn=.*optimize="),
        ({"optimize": "alert_rate"}, "cannot be best"),
        ({"optimize": "auc"}, "cannot be best"),
        ({"optimize": "fbeta"}, "beta="),
        ({"optimize": "mcc"}, "undefined at every threshold"),
        ({"optimize": "f1", "require": "auc>=0.5"}, "does not depend"),
        ({"optimize": "f1", "prevalence": [0.1, 0.2]}, "one population"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.choose_threshold([1, 0], [0.5, 0.5], **options)


@given(rows)
def test_the_choice_fails_only_if_every_threshold_does(table):
    truth, score, _cost = zip(*table, strict=True)
    assume(len(set(truth)) == 2)
    options = {"score": score, "require": ["recall>=0.8", "specificity>=0.8"]}
    outcomes = {ff.evaluate(truth, threshold=cut, **options).outcome for cut in candidates(score)}
    chosen = ff.choose_threshold(truth, optimize="youden", **options)
    assert (chosen.outcome == "fail") == (outcomes == {"fail"})


@pytest.mark.parametrize("seed", range(8))
def test_new_data_is_never_expected_to_be_kinder(seed):
    truth, score = binormal(120, seed)
    objective = ff.choose_threshold(truth, score=score, optimize="f1").to_dict()["objective"]
    assert objective["expected"]["value"] <= objective["apparent"]


def test_a_useless_score_is_said_to_be_so():
    def cautions(truth, score):
        document = ff.choose_threshold(truth, score=score, cost_fn=1).to_dict()
        return [caution["code"] for caution in document["cautions"]]

    score = np.arange(200)
    assert "no_better_than_fixed_answer" in cautions(score % 2, score)
    assert "no_better_than_fixed_answer" not in cautions(score >= 100, score)
