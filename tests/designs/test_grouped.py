"""Many groups at once must give what each gives by itself, which other tests hold to references."""

import json

import numpy as np
import pytest
from scipy import stats

import fourfold as ff
from tests.documents import validate

GROUPS = 36


def sample(size, digits=None, seed=0):
    """From a few cases in a group to hundreds."""
    random = np.random.default_rng(seed)
    truth, noise = random.random(size) < 0.3, random.normal(size=(2, size))
    logits = 2 * (noise[0] + 2 * truth) - 3
    new, old = 1 / (1 + np.exp(-np.array([logits, logits + noise[1]])))
    by = (random.random(size) ** 0.4 * GROUPS).astype(int)
    by[:GROUPS] = range(GROUPS)
    return truth, *(np.round([new, old], digits) if digits else (new, old)), by


def assert_alike(found, alone, path="", rel=1e-9):
    if isinstance(alone, dict):
        assert list(found) == list(alone), path
        for key in alone:
            assert_alike(found[key], alone[key], f"{path}.{key}", rel)
    else:
        close = pytest.approx(alone, rel=rel, abs=1e-12) if type(alone) is float else alone
        assert found == close, path


def of_rows(rows, **arguments):
    return {
        name: value[rows] if isinstance(value, np.ndarray) else value
        for name, value in arguments.items()
    }


@pytest.mark.parametrize(
    ("digits", "options"),
    [
        (None, {"cost_fn": 5, "beta": 2, "prevalence": 0.02}),
        (1, {}),  # with ties, and probabilities of 0 and 1
        (2, {"count": np.arange(3000) % 4, "level": 0.9}),
        (None, {"intervals": "classic", "cost_fn_column": np.arange(3000) % 7}),
        (2, {"lower_is_positive": True, "threshold": 0.3, "baseline_threshold": 0.4}),
        (None, {"level": 0.99}),
    ],
)
def test_each_group_is_as_it_would_be_alone(digits, options):
    truth, new, old, by = sample(3000, digits)
    arguments = {"truth": truth, "score": new, "baseline_score": old, **options}
    groups = validate(ff.compare(**arguments, by=by).to_dict())["groups"]
    found = {int(*group["key"].values()): group for group in groups}
    for group in (10, 20, 35):
        alone = ff.compare(**of_rows(by == group, **arguments)).to_dict()
        assert_alike(found[group]["differences"], alone["differences"])
        for side in ("candidate", "baseline"):
            assert_alike(found[group][side]["metrics"], alone[side]["metrics"])


def test_limits_do_not_depend_on_how_many_groups_there_are():
    truth, new, old, by = sample(3000)
    arguments = {"truth": truth, "score": new, "baseline_score": old, "by": by, "cost_fn": 5}
    found = [
        ff.compare(**of_rows(by >= GROUPS - size, **arguments)).to_dict()["groups"][-1]
        for size in (2, 31, 32, GROUPS)
    ]
    for other in found[1:]:
        assert_alike(other["differences"], found[0]["differences"])
        assert_alike(other["candidate"]["metrics"], found[0]["candidate"]["metrics"])


@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
def test_indeterminate_answers_and_a_group_that_they_empty():
    truth, new, _old, by = sample(3000)
    pred = np.where((by == 3) | (abs(new - 0.5) < 0.1), "?", np.where(new > 0.5, "1", "0"))
    options = {"indeterminate": "?", "indeterminate_as": "exclude"}
    found = ff.evaluate(truth, pred, by=by, **options).to_dict()["groups"]
    alone = ff.evaluate(truth[by == 30], pred[by == 30], **options).to_dict()
    assert_alike(found[30]["metrics"], alone["metrics"])
    assert found[3]["metrics"]["recall"]["value"] is None


@pytest.mark.parametrize("misses", [0, 1, 4, 30, 10**9])
def test_drawn_limits_beside_exact_ones(misses):
    """With equal costs, the cost is the error rate, whose draws follow a beta law."""
    counts = np.tile([20 + 3 * misses, 2, misses, 50], GROUPS)
    truth, pred = np.tile([1, 0, 1, 0], GROUPS), np.tile([1, 1, 0, 0], GROUPS)
    by = np.arange(GROUPS).repeat(4)
    cost = ff.evaluate(truth, pred, count=counts, by=by, cost_fn=1).groups[5].cost
    low, high = stats.beta.interval(0.95, 2 + misses + 1, 70 + 3 * misses + 1)
    assert (cost.low, cost.high) == pytest.approx((low, high), abs=0.025 * (high - low))


def test_the_json_is_laid_out_as_the_standard_library_does():
    truth, new, old, by = sample(400)
    names = np.array([f'{n}": {{"\r}},\n' for n in range(GROUPS)])[by]
    result = ff.compare(truth, score=new, baseline_score=old, by=names, prevalence=0.1)
    assert result.render("json") == json.dumps(result.to_dict(), indent=2) + "\n"


DRAWN = np.random.default_rng(5)
WEIGHT, CLUSTER = DRAWN.choice([0.1, 1, 7.3], 3000), DRAWN.integers(400, size=3000)
FOLD = CLUSTER % 5
DESIGNS = {
    "weights": {"weight": WEIGHT, "cost_fn": 4, "prevalence": 0.02},
    "equal weights": {"weight": np.full(3000, 0.3), "count": np.arange(3000) % 3},
    "very uneven weights": {"weight": WEIGHT**6},
    "clusters": {"cluster": CLUSTER, "beta": 2, "prevalence": 0.02},
    "few clusters": {"cluster": CLUSTER % 3, "count": np.arange(3000) % 3},
    "folds": {"fold": FOLD, "cost_fn": 4},
    "many folds": {"fold": CLUSTER % 60, "count": np.arange(3000) % 3},
    "weights and clusters": {"weight": WEIGHT, "cluster": CLUSTER, "level": 0.9},
    "folds and clusters": {"fold": FOLD, "cluster": CLUSTER},
    "folds and weights": {"fold": FOLD, "weight": WEIGHT},
    "folds at a prevalence": {"fold": FOLD, "prevalence": 0.3},
    "a rare disease": {"prevalence": 1e-6},
    "classic weights": {"weight": WEIGHT, "intervals": "classic"},
    "classic folds": {"fold": FOLD, "intervals": "classic"},
    "classic clusters": {"cluster": CLUSTER, "intervals": "classic", "prevalence": 0.1},
}


def assert_groups_are_as_alone(arguments, by):
    by = np.where(np.isin(by, (8, 12, 20)), by, 35)
    groups = ff.compare(**arguments, by=by).to_dict()["groups"]
    found = {int(*group["key"].values()): group for group in groups}
    for group in (8, 12, 20, 35):
        alone = ff.compare(**of_rows(by == group, **arguments)).to_dict()
        stated = [each.get("at_prevalence", [None])[0] for each in (found[group], alone)]
        for ours, theirs in [(found[group], alone)] + [stated] * bool(stated[1]):
            # Either fit of the calibration stops at a step of 1e-7.
            for side in ("candidate", "baseline"):
                assert_alike(ours[side]["metrics"], theirs[side]["metrics"], rel=1e-7)
                assert_alike(ours[side].get("counts"), theirs[side].get("counts"))
            assert_alike(ours["differences"], theirs["differences"], rel=1e-7)
            assert_alike(ours.get("changes"), theirs.get("changes"))
            assert ours["conclusions"] == theirs["conclusions"]


@pytest.mark.parametrize("digits", [None, 1])
@pytest.mark.parametrize("design", DESIGNS)
def test_each_group_of_a_design_is_as_it_would_be_alone(design, digits):
    truth, new, old, by = sample(3000, digits)
    scores = {"score": new.clip(0.01, 0.99), "baseline_score": old.clip(0.01, 0.99)}
    cuts = {"threshold": 0.5, "baseline_threshold": 0.5}
    assert_groups_are_as_alone({"truth": truth, **scores, **cuts, **DESIGNS[design]}, by)


def test_groups_of_a_repeated_cross_validation():
    truth, new, old, by = sample(3000)
    arguments = {"truth": np.tile(truth, 3), "score": np.r_[new, old, (new + old) / 2]}
    arguments["baseline_score"] = np.r_[old, old**2, new]
    arguments |= {"repeat": np.arange(9000) // 3000, "fold": DRAWN.integers(4, size=9000)}
    assert_groups_are_as_alone(arguments, np.tile(by, 3))


def test_a_reader_has_the_limits_of_their_own_cases_alone():
    truth, score, _old, _by = sample(300)
    reads = {"reader": np.arange(300) // 100, "cluster": np.arange(300) % 100}
    first = ff.evaluate(np.tile(truth[:100], 3), score=score, **reads).to_dict()["readers"][0]
    alone = ff.evaluate(truth[:100], score=score[:100]).to_dict()["metrics"]
    assert_alike(first["metrics"], {name: alone[name] for name in first["metrics"]})
