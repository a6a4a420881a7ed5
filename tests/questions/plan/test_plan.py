import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff
from tests.documents import validate

METHODS = {"default": "wilson", "classic": "beta"}


@pytest.mark.parametrize("family", METHODS)
@pytest.mark.parametrize(("rate", "margin"), [(0.95, 0.03), (0.5, 0.1), (0.999, 0.0005)])
def test_the_smallest_size_for_a_margin(rate, margin, family):
    size = ff.plan(specificity=rate, margin=margin, intervals=family).negatives
    widths = [
        np.ptp(proportion_confint(rate * n, n, method=METHODS[family])) for n in (size - 1, size)
    ]
    assert widths[0] > 2 * margin >= widths[1]


@pytest.mark.parametrize("family", METHODS)
def test_the_power_is_reached_and_kept(family):
    def power(size):
        found = np.arange(size + 1)
        passes = proportion_confint(found, size, method=METHODS[family])[0] >= 0.9
        return stats.binom.pmf(found, size, 0.95) @ passes

    plan = ff.plan(recall=0.95, require="recall>=0.9", power="90%", intervals=family)
    assert (
        power(plan.positives - 1) < 0.9 <= min(power(plan.positives + more) for more in range(80))
    )
    assert validate(plan.to_dict())["goals"][0]["power"] == pytest.approx(power(plan.positives))


def test_an_error_rate_is_planned_as_its_complement():
    sizes = [ff.plan(specificity=0.98, require=rule).total for rule in ("sp>=0.95", "fpr<=0.05")]
    assert sizes[0] == sizes[1] > 0


def test_the_total_follows_the_scarcer_class():
    # Wilson's interval at 0.5 has a half-width of 0.1 from 93 cases on.
    plan = ff.plan(recall=0.5, specificity=0.5, margin=0.1, prevalence=0.1)
    assert (plan.positives, plan.negatives, plan.total) == (93, 93, 930)
    assert ff.plan(recall=0.5, specificity=0.5, margin=0.1).total == 186
    assert ff.plan(recall=0.5, margin=0.1, prevalence=0.1).negatives == 837


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"margin": 0.1}, "recall=, specificity= or roc_auc="),
        ({"recall": 0.9}, "margin="),
        ({"recall": 0.9, "margin": 3}, "write 3%"),
        ({"recall": 0.9, "margin": 0.1, "power": 0.9}, "power= has no effect"),
        ({"recall": 0.9, "require": "recall>=0.9"}, "No sample can prove"),
        ({"recall": 0.9, "require": "specificity>=0.5"}, "specificity="),
        ({"recall": 0.9, "require": "f1>=0.5"}, "cannot be planned"),
        (
            {"recall": 0.9, "specificity": 0.9, "require": "recall>=0.5"},
            "Nothing is asked of specificity=",
        ),
        ({"recall": 0.5, "margin": 1e-9}, "10\\^12"),
        ({"recall": 0.5, "require": "recall>=0.499999999"}, "10\\^12"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.plan(**options)


@pytest.mark.parametrize(("family", "named"), [("default", "Wilson"), ("classic", "Clopper")])
def test_it_names_its_method_and_says_how_uneven_the_margin_is(family, named):
    plan = ff.plan(recall=0.9, margin=0.05, intervals=family)
    size, text = plan.to_dict()["goals"][0]["cases_for_each_side"], " ".join(str(plan).split())
    before, after, (low, high) = (
        proportion_confint(0.9 * n, n, method=METHODS[family])
        for n in (size - 1, size, plan.positives)
    )
    assert before[0] < 0.85 <= after[0]
    assert f"at {100 * (low - 0.9):+.1f} pt and {100 * (high - 0.9):+.1f} pt" in text
    assert (f"it takes {size} instead" in text, named in text) == (True, True)
    assert "instead" not in str(ff.plan(recall=0.5, margin=0.05, intervals=family))
