"""A predicted 1 may be a yes, or class 1."""

import pytest

import fourfold as ff

REST = {"positive": 2, "one_vs_rest": True}


def cells(counts):
    return counts.tp, counts.fp, counts.fn, counts.tn


def table(truth, pred, **options):
    return cells(ff.evaluate(truth.split(), pred.split(), **options).counts)


@pytest.mark.parametrize(
    ("truth", "pred", "options", "as_classes", "as_answers"),
    [
        ("2 2 2", "1 1 0", REST, (0, 0, 3, 0), (2, 0, 1, 0)),
        ("2 2 2", "1.0 1 1", REST, (0, 0, 3, 0), (3, 0, 0, 0)),
        ("2 3 4", "1 1 0", REST, (0, 0, 1, 2), (1, 1, 0, 1)),
        ("2 1 3", "1 0 0", REST, (0, 0, 1, 2), (1, 0, 0, 2)),
        ("2 2", "1 1", {"positive": 2}, (0, 0, 2, 0), (2, 0, 0, 0)),
    ],
)
def test_both_readings_are_offered_and_work(truth, pred, options, as_classes, as_answers):
    with pytest.raises(ff.InputError, match=r"give pred_positive=2\. If 1 means yes") as caught:
        table(truth, pred, **options)
    assert (caught.value.code, caught.value.option) == ("ambiguous_labels", "pred_positive")
    assert "give --pred-positive 2. If 1 means yes" in caught.value.command_line
    assert table(truth, pred, pred_positive=2, **options) == as_classes
    assert table(truth, pred, pred_positive=1, **options) == as_answers


@pytest.mark.parametrize(
    ("truth", "pred", "options", "words"),
    [
        ("2 2", "1 0", {"positive": 2}, "give pred_positive=2, one_vs_rest=True"),
        ("2 3", "1 0", {"positive": [2, 3]}, r"pred_positive=\[2, 3\]"),
        ("2 2", "0 0", {"negative": 2}, "pred_positive="),
        ("cat dog", "yes no", REST | {"positive": "cat", "pred_positive": "cat"}, "not among"),
        ("cat dog", "1 0", REST | {"positive": "cat", "pred_positive": "cat"}, "not among"),
        ("2 3", "yes no", REST | {"pred_positive": 2}, "not among"),
        ("2 3", "1 0", REST | {"pred_positive": 3}, "not among"),
        ("2 4", "1 1", {"positive": 4, "pred_positive": 4}, "not among"),
    ],
)
def test_refused(truth, pred, options, words):
    with pytest.raises(ff.InputError, match=words):
        table(truth, pred, **options)


@pytest.mark.parametrize(
    ("truth", "pred", "options", "expected"),
    [
        ("4 2 2", "1 1 0", {"positive": 4}, (1, 1, 0, 1)),
        ("4 4", "1 0", {"positive": 4, "negative": 2}, (1, 0, 1, 0)),
        ("2 2", "yes no", REST, (1, 0, 1, 0)),
        ("2 3", "True True", REST, (1, 1, 0, 0)),
        ("2 3", "0 0", REST, (0, 0, 1, 1)),
        ("1 1", "1 0", REST | {"positive": 1}, (1, 0, 1, 0)),
        ("0 0", "1 1", {"negative": 0}, (0, 2, 0, 0)),
        ("cat dog ant", "1 1 0", REST | {"positive": "cat"}, (1, 1, 0, 1)),
    ],
)
def test_what_has_one_reading(truth, pred, options, expected):
    assert table(truth, pred, **options) == expected


def compared(pred, baseline, **options):
    result = ff.compare([2, 2, 2], pred, baseline=baseline, **REST, **options)
    return result.candidate.counts.tp, result.baseline.counts.tp


def test_the_baseline_too():
    with pytest.raises(ff.InputError, match=r'"baseline" holds.*write them as yes and no'):
        compared([2, 2, 1], [1, 1, 0])
    assert compared([2, 2, 1], [1, 1, 0], pred_positive=2) == (2, 0)


def test_naming_a_class_leaves_the_other_side_s_words_alone():
    assert compared([1, 1, 0], ["yes", "no", "no"], pred_positive=2) == (0, 1)
