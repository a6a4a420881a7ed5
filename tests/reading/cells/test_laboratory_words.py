import pytest

import fourfold as ff

COUNTS = ff.Counts(tp=2, fp=0, fn=1, tn=1)


def evaluate(truth, pred, **options):
    (ill, well), (yes, no) = truth.split("/"), pred.split("/")
    return ff.evaluate([ill, ill, ill, well], [yes, yes, no, no], **options)


@pytest.mark.parametrize(
    "words",
    [
        *("Detected/Not detected", "detected/undetected", "Positive/not-detected"),
        *("Détectée/Non détectée", "détecté/négative", "Reactive/Non-reactive"),
        *("reactive/nonreactive", "Réactif/non réactif", "Present/Absent", "présente/absente"),
        *("Malade/Saine", "malade/non malade"),
    ],
)
def test_they_need_no_option(words):
    assert evaluate(words, "1/0").counts == evaluate("1/0", words).counts == COUNTS


@pytest.mark.parametrize(
    "words", ["pass/fail", "abnormal/normal", "bad/good", "yes/absent", "positive/reactive"]
)
def test_words_that_depend_on_what_is_sought(words):
    with pytest.raises(ff.InputError, match="more than one way"):
        evaluate(words, "1/0")


@pytest.mark.parametrize("pred", ["absent/present", "yes/no", "1/0"])
def test_either_side_may_be_named(pred):
    assert evaluate("absent/present", pred, positive="absent").counts == COUNTS


def test_a_side_named_against_its_word_leaves_other_words_in_doubt():
    assert evaluate("malade/non malade", "détecté/non détecté", positive="malade").counts == COUNTS
    with pytest.raises(ff.InputError, match="pred_positive"):
        evaluate("sain/malade", "détecté/non détecté", positive="sain")


def test_a_patient_who_was_absent_is_no_negative():
    with pytest.warns(ff.RowsLeftOutWarning):
        result = ff.evaluate(["yes", "no", "absent"], [1, 0, 0], indeterminate="absent")
    assert result.counts.tn == 1


def test_they_may_name_columns(write):
    path = write("malade,detected\n1,1\n1,1\n1,0\n0,0\n")
    assert ff.evaluate("malade", "detected", data=path).counts == COUNTS
