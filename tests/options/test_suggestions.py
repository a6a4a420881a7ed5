"""A suggestion means what was typed. A name that only looks like it gives a wrong result."""

import re

import pytest

import fourfold as ff
from tests.documents import SMEAR

COMMANDS = [
    "app",
    "evaluate",
    "compare",
    "threshold",
    "zones",
    "rate",
    "classes",
    "rank",
    "slices",
    "plan",
    "show",
]


def suggested(message):
    found = re.search('Did you mean "(.*?)"', str(message))
    return found and found[1]


def refusal(function, *arguments, **keywords):
    with pytest.raises((ff.InputError, TypeError)) as caught:
        function(*arguments, **keywords)
    return str(caught.value)


def closest(typed, columns):
    """The column that is suggested for a truth that is not among them."""
    with pytest.raises(ff.InputError, match="no column") as caught:
        ff.evaluate(typed, columns[0], data={name: [1, 0] for name in columns})
    return suggested(caught.value)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("compare --sensibilite", None),
        ("plan --sensibilite", "--recall"),
        ("plan --sensibilité", "--recall"),
        ("plan --precision", None),
        ("evaluate --vrais-positifs", "--tp"),
        ("evaluate --fpr", None),
        ("evaluate --target-ppv", "--target-precision"),
        ("evaluate --seuil=3", "--threshold"),
        ("threshold --cutoff", None),
        ("evaluate --group", "--by"),
        ("evaluate --prev", "--prevalence"),
        ("evaluate --pred-pos", "--pred-positive"),
        ("evaluate --cost_fn", "--cost-fn"),
        ("evaluate --treshold", "--threshold"),
        ("evaluate --optimise", None),
        ("threshold --optimise", "--optimize"),
        ("evaluate --pre", None),
        ("evaluate --cost", None),
        ("evaluate --cout", None),
        ("evaluate --cost-tp", None),
        ("evaluate --header", None),
        ("evaluate --label", None),
        ("evaluate --higher-is-positive", None),
        ("evaluate --hepl", "--help"),
        ("--verison", "--version"),
    ],
)
def test_flags(cli, typed, meant):
    run = cli(*typed.split())
    assert (run.code, "There is no option" in run.err, suggested(run.err)) == (2, True, meant)


def test_a_flag_of_another_command_is_placed_and_never_corrected(cli):
    flags = {
        name: re.findall(r"^  (--[a-z-]+)", cli(name, "--help").out, re.M) for name in COMMANDS
    }
    every_flag = set().union(*flags.values())
    assert len(every_flag) > 50
    for name in COMMANDS:
        for flag in every_flag.difference(flags[name]):
            error = cli(name, flag).err
            owners = ", ".join(other for other in COMMANDS if flag in flags[other])
            assert (suggested(error), f"an option of: {owners}." in error) == (None, True), error


def test_a_flag_with_no_command(cli):
    assert "Missing: --fp, --fn, --tn." in cli("--tp=1").err
    assert "It is an option of: compare, classes, slices." in cli("--baseline=old").err


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("y_true", "truth"),
        ("sample_weight", "weight"),
        ("pos_label", "positive"),
        ("dat", "data"),
        ("groups", None),
        ("alpha", None),
        ("sensitivity", None),
        ("output", None),
    ],
)
def test_keywords(typed, meant):
    assert suggested(refusal(ff.evaluate, **{typed: 1})) == meant


def test_a_keyword_of_another_function_is_placed():
    places = refusal(ff.evaluate, baseline_score=1).partition("It is a keyword of ")[2]
    assert sorted(places.rstrip(".").split(", ")) == ["compare()", "find_slices()"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("fdr", None),
        ("false discovery rate", None),
        ("false omission rate", None),
        ("f2", None),
        ("f2 score", None),
        ("pr_auc", None),
        ("lr", None),
        ("type III error", None),
        ("count", None),
        ("sensitivty", "recall"),
        ("spec", "specificity"),
        ("false postive rate", "false_positive_rate"),
    ],
)
def test_metrics(typed, meant):
    assert suggested(refusal(ff.from_counts(**SMEAR).__getitem__, typed)) == meant


@pytest.mark.parametrize(
    "pair",
    [
        "abnormal/normal",
        "undetected/detected",
        "not detected/detected",
        "atypical/typical",
        "harm/harmless",
        "female/male",
        "microcytic/macrocytic",
        "hypertensive/hypotensive",
        "model1/model2",
        "model100/model1000",
        "modelA/modelB",
        "stage III/stage IIIb",
        "type VII/type VIII",
        "HER2+/HER2-",
        "HER2/HER2-",
        "-1/1",
        ".5/5",
        "1-2/12",
        "<50/>50",
        "y_test/y_pred",
        "count/country",
        "cost_fn/cost_fp",
        "ppv/npv",
        "检测结果合格/检测结果不合格",
        "_/.",
    ],
)
def test_names_that_only_look_alike(pair):
    one, other = pair.split("/")
    assert (closest(one, [other]), closest(other, [one])) == (None, None)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ytrue", "Y_True"),
        ("model-1", "model1"),
        ("non reactive", "Nonreactive"),
        ("malignent", "malignant"),
        ("bengin", "benign"),
        ("abnormall", "abnormal"),
        ("biopsy reslt", "biopsy_result"),
    ],
)
def test_slips(typed, meant):
    assert closest(typed, ["normal", meant, "model2"]) == meant


def test_a_slip_for_two_names_gets_neither():
    assert (closest("scor", ["score"]), closest("scor", ["score", "scorr"])) == ("score", None)


def test_labels_columns_and_charts():
    data = {"truth": ["normal", "lesion"], "y_pred": ["normal", "lesion"]}
    scored = ff.evaluate([1, 0], score=[0.9, 0.1])
    for ask, slip, meant, other in (
        (lambda name: ff.evaluate(data=data, positive=name), "lesoin", "lesion", "abnormal"),
        (lambda name: ff.evaluate(name, data=data), "thruth", "truth", "y_test"),
        (scored.plot, "matirx", "matrix", "prc"),
        (scored.curve, "reliabilty", "reliability", "false discovery rate"),
    ):
        assert (suggested(refusal(ask, slip)), suggested(refusal(ask, other))) == (meant, None)
