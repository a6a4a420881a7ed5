import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest

import fourfold as ff
from tests.documents import COUNTS, PRED, SMEAR, TRUTH, figures, validate
from tests.systems import needs_links


def codes(**counts):
    return {caution["code"] for caution in ff.from_counts(**counts).to_dict()["cautions"]}


def test_the_smear_test_screens_and_does_not_diagnose():
    result = ff.from_counts(**SMEAR)
    values = [result[name].value for name in ("recall", "specificity", "precision", "npv", "f1")]
    assert values == pytest.approx([0.950, 0.945, 0.475, 0.997, 0.633], abs=5e-4)
    assert result.verdicts == {"rule_out": "pass", "rule_in": "fail"}
    assert result.at_prevalence(0.005).precision.value == pytest.approx(0.080, abs=5e-4)


def test_verdicts_follow_the_targets():
    result = ff.from_counts(**SMEAR, target_npv="99.9%", target_precision=0.4)
    assert result.verdicts == {"rule_out": "fail", "rule_in": "pass"}


def test_verdicts_of_a_case_control_sample_are_judged_at_the_stated_prevalences():
    counts = {"tp": 990, "fp": 10, "fn": 10, "tn": 990}
    assert ff.from_counts(**counts).verdicts["rule_in"] == "unproven"
    document = validate(ff.from_counts(**counts, prevalence=[0.5, 0.005]).to_dict())
    outcomes = [entry["verdicts"]["rule_in"]["outcome"] for entry in document["at_prevalence"]]
    assert (outcomes, document["verdicts"]["rule_in"]["outcome"]) == (["pass", "fail"], "fail")


def test_a_failure_outranks_no_data_which_outranks_unproven():
    # No alert: precision is undefined, and an all-clear tells nothing.
    assert ff.from_counts(tp=0, fp=0, fn=50, tn=50).verdicts == {
        "rule_out": "fail",
        "rule_in": "no_data",
    }


def test_costs_are_set_against_always_and_never_alerting():
    document = ff.from_counts(**SMEAR, cost_fn=10, cost_fp=2, prevalence=0.5).to_dict()
    assert document["metrics"]["cost"]["value"] == pytest.approx((100 + 420) / 4000)
    assert document["cost_if"] == pytest.approx({"always": 1.9, "never": 0.5})
    assert document["at_prevalence"][0]["cost_if"] == pytest.approx({"always": 1, "never": 5})


def test_cautions():
    usual = "precision_depends_on_prevalence"
    assert codes(tp=90, fp=10, fn=10, tn=90) == {usual}
    assert codes(tp=90, fp=10, fn=10, tn=90, prevalence=0.2) == set()
    assert codes(tp=9, fp=1, fn=1, tn=99) == {usual, "few_positives"}
    assert codes(**SMEAR) == {usual, "accuracy_no_better_than_majority"}
    assert "classes_reversed" in codes(tp=10, fp=90, fn=90, tn=10)


def test_arrays_and_counts_give_the_same_document():
    assert figures(ff.evaluate(TRUTH, PRED)) == figures(ff.from_counts(**vars(COUNTS)))


def test_a_result_is_immutable_and_survives_pickling():
    truth = np.array(TRUTH)
    result = ff.evaluate(truth, PRED, beta=2)
    truth[:] = 0
    result.to_dict()["counts"]["tp"] = 0
    with pytest.raises(AttributeError):
        result.recall = 1
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    assert result.to_dict()["counts"] == vars(COUNTS)
    assert pickle.loads(pickle.dumps(result.at_prevalence(0.5))).precision.value == 7 / 9


def test_counts_add():
    assert sum([COUNTS, COUNTS]) == COUNTS + COUNTS == ff.Counts(tp=14, fp=4, fn=6, tn=16)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"tp": -1}, "tp= must be a whole number"),
        ({"tp": 1.5}, "whole number"),
        ({"tp": 10**15 + 1}, "10\\^15"),
        ({"tp": 10**400}, "10\\^15"),
        ({"tp": "1.200"}, "two ways"),
        ({"tp": float("nan")}, "whole number"),
        ({"prevalence": 0}, "strictly between"),
        ({"level": 95}, "write 95%"),
        ({"beta": 0}, "above 0"),
        ({"cost_fn": -1}, "cost_fn="),
        ({"cost_fn": float("inf")}, "cost_fn="),
        ({"cost_fn": 0, "cost_fp": 0}, "both 0"),
        ({"intervals": "wald"}, "classic"),
        ({"lang": "de"}, '"en" or "fr"'),
        ({"tp": -1, "lang": "fr"}, "un entier"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.from_counts(**SMEAR | options)


def test_asking_for_what_is_not_there():
    result = ff.from_counts(**SMEAR)
    with pytest.raises(ff.InputError, match='Did you mean "recall"'):
        result["recal"]
    with pytest.raises(ff.InputError, match="cost_fn="):
        result["cost"]
    assert not hasattr(result, "cost")
    with pytest.raises(TypeError, match='Did you mean "prevalence"'):
        ff.from_counts(**SMEAR, prevalance=0.1)
    assert "pred_positive" in inspect.signature(ff.evaluate).parameters


@pytest.mark.parametrize(
    "link", [pytest.param(Path.symlink_to, marks=needs_links), Path.hardlink_to]
)
def test_saving_never_overwrites_an_input_or_leaves_a_draft(write, tmp_path, monkeypatch, link):
    source = write("truth,pred\n1,1\n0,0\n", "data.txt")
    monkeypatch.chdir(tmp_path)
    result = ff.evaluate(data="data.txt")
    link(tmp_path / "link.md", source)
    (tmp_path / "folder.md").mkdir()
    monkeypatch.chdir("/")
    refused = {
        "data.txt": "input",
        "link.md": "input",
        "folder.md": "written",
        "r.doc": "extension",
    }
    for name, words in refused.items():
        with pytest.raises(ff.InputError, match=words):
            result.save(tmp_path / name)
    result.save(tmp_path / "r.MD", lang="fr")
    assert "Matrice de confusion" in (tmp_path / "r.MD").read_text(encoding="utf-8")
    assert source.read_text() == "truth,pred\n1,1\n0,0\n"
    assert len(list(tmp_path.iterdir())) == 4


@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
@pytest.mark.parametrize(
    ("content", "slip", "remedy", "hint"),
    [
        ("id,truth,pred\na,1,1\nb,1,\nc,0,\nd,0,", {}, {"pred_negative": ""}, "--pred-negative"),
        ("id,truth,pred\na,1,1\nb,1,\nc,0,\nd,0,", {}, {"missing": "drop"}, "--missing drop"),
        ("id,truth,pred\na,1,1\nb,,1\nc,,\nd,,", {}, {"negative": ""}, "--negative"),
        ("truth,score\n1,80%", {"threshold": 50}, {"threshold": "50%"}, "--threshold"),
    ],
)
def test_a_likely_slip_stops_with_its_remedy(write, content, slip, remedy, hint):
    with pytest.raises(ff.InputError) as refusal:
        ff.evaluate(data=write(content), **slip)
    assert hint in refusal.value.command_line
    assert ff.evaluate(data=write(content), **remedy).counts.tp >= 1


def test_from_the_counts_of_another_result():
    counts = ff.Counts(tp=190, fp=210, fn=10, tn=3590)
    assert ff.from_counts(counts, prevalence="1%").recall.value == 0.95
    for arguments, keywords in (([counts], {"tp": 1}), ([(190, 210, 10, 3590)], {})):
        with pytest.raises(TypeError, match="either a Counts"):
            ff.from_counts(*arguments, **keywords)
