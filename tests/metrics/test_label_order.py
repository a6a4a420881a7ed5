"""No advice may reverse the classes."""

import math
import warnings

import pytest

from fourfold import InputError, metrics

SICK = ["cancer", "cancer"]


@pytest.mark.parametrize("loss", [metrics.log_loss, metrics.brier_score_loss])
def test_one_class_is_told_which_label_the_probability_is_for(loss):
    with pytest.raises(InputError, match="label that sorts last"):
        loss(SICK, [[0.1, 0.9]] * 2)


@pytest.mark.parametrize(
    ("loss", "proba", "expected"),
    [
        (metrics.log_loss, [0.9] * 2, -math.log(0.1)),
        (metrics.brier_score_loss, [[0.1, 0.9]] * 2, 0.81),
    ],
)
def test_unsorted_labels_warn_and_change_nothing(loss, proba, expected):
    with pytest.warns(UserWarning, match='probability of "healthy"') as caught:
        assert loss(SICK, proba, labels=["healthy", "cancer"]) == pytest.approx(expected)
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert loss(SICK, proba, labels=["cancer", "healthy"]) == pytest.approx(expected)


def test_likelihood_ratios_do_take_the_negative_first():
    with pytest.raises(InputError, match=r"labels=\[negative, positive\]"):
        metrics.class_likelihood_ratios(SICK, SICK)
    # Recall is 1/2 and specificity 3/4.
    truth, pred = SICK + ["healthy"] * 4, ["cancer", "healthy", "cancer"] + ["healthy"] * 3
    ratios = metrics.class_likelihood_ratios(truth, pred, labels=["healthy", "cancer"])
    assert ratios == pytest.approx((2, 2 / 3))


def test_names_are_asked_for_in_the_order_of_the_labels():
    with pytest.raises(InputError, match='in this order: "cancer", "healthy"'):
        metrics.classification_report(["healthy", "cancer"], SICK, target_names=["a"])
