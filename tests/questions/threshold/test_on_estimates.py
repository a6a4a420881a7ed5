"""When a rule's interval costs much, the report says what the same rule on the estimate allows."""

import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.CautionWarning")


def choose(lowest, positives=40, **options):
    """The negatives score 1 to 100. One positive scores `lowest`, and the others 90.5."""
    truth = [0] * 100 + [1] * positives
    score = [*range(1, 101), lowest, *[90.5] * (positives - 1)]
    return ff.choose_threshold(truth, score, optimize="specificity", **options)


def advice(result):
    return " ".join(each.message for each in result.cautions if each.code == "rule_on_interval")


# Wilson's lower limit is 91.2% for 40 of 40, and 87.1% for 39 of 40. Missing the lowest positive
# clears 90 negatives.
@pytest.mark.parametrize(
    ("lowest", "rule", "written", "chosen"),
    [
        (2.5, "recall>=0.9", "recall.value>=0.9", "2.0%"),
        (60.5, "sensitivity ≥ 90%", "sensitivity.value≥90%", "60.0%"),
        (88.5, "recall>=0.95", "recall.value>=0.95", "88.0%"),
    ],
    ids=["useless", "far worse", "out of reach"],
)
def test_the_rule_is_given_as_it_would_be_written(lowest, rule, written, chosen):
    result = choose(lowest, require=rule)
    assert f'write it as "{written}"' in advice(result)
    assert f"90.5, and specificity 90.0% instead of {chosen}" in advice(result)
    assert " ".join(str(result).split()).count(written) == 1
    followed = choose(lowest, require=written)
    assert (followed.threshold, followed.passed, advice(followed)) == (90.5, True, "")


def test_a_rule_that_only_the_estimate_can_meet():
    assert '"recall.value>=0.99". This threshold would then' in advice(
        choose(88.5, require="recall>=0.99")
    )


def test_only_the_rules_in_the_way_are_named():
    said = advice(choose(60.5, require=["specificity>=0.1", "recall>=0.9"]))
    assert ("recall.value" in said, "specificity.value" in said) == (True, False)


def test_a_rule_for_each_group():
    result = choose(60.5, positives=80, by=["a", "b"] * 90, require_each="recall>=0.9")
    assert '"recall.value>=0.9". The threshold would then be 90.5' in advice(result)


@pytest.mark.parametrize(
    ("lowest", "rules"),
    [
        (88.5, "recall>=0.9"),
        (2.5, "recall>=0.8"),
        (2.5, "recall.value>=1"),
        (2.5, ["recall>=0.99", "specificity>=0.5"]),
    ],
    ids=["it costs two points", "it costs nothing", "on the estimate", "no estimate meets them"],
)
def test_nothing_is_said_where_it_would_not_help(lowest, rules):
    assert advice(choose(lowest, require=rules)) == ""
