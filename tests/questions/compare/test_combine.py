"""Two tests in series and in parallel."""

import json

import numpy as np
import pandas as pd
import pytest

import fourfold as ff

# Both alert, only the first does, only the second, and neither: the positives, then the negatives.
CASES = pd.DataFrame({"y": [1] * 4 + [0] * 4, "a": [1, 1, 0, 0] * 2, "b": [1, 0] * 4})
CASES = CASES.loc[CASES.index.repeat([60, 20, 15, 5, 5, 15, 25, 155])].reset_index(drop=True)
CASES = CASES.assign(unit=CASES.index // 3, w=1.0 + CASES.index % 4, part=CASES.index % 5)


def combined(data=CASES, **options):
    return ff.compare("y", "a", baseline="b", data=data, combine=True, **options)


def words(result, **options):
    return " ".join(result.render(**options).split())


def limits(estimate):
    return estimate.value, estimate.low, estimate.high


def test_counts_and_limits_agree_with_epir():
    """epiR 2.0.91, by scripts/two_tests_reference.R."""
    both, either = combined().combinations.values()
    assert both.counts == ff.Counts(tp=60, fp=5, fn=40, tn=195)
    assert either.counts == ff.Counts(tp=95, fp=45, fn=5, tn=155)
    assert limits(both.metrics["recall"]) == pytest.approx((0.6, 0.502002586791, 0.690598713568))
    expected = 0.775, 0.712258767643, 0.827376302849
    assert limits(either.metrics["specificity"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    "design",
    [{"cluster": "unit"}, {"weight": "w"}, {"fold": "part"}, {"prevalence": "2%", "cost_fn": 9}],
)
def test_each_is_what_its_own_column_would_give(design):
    result = combined(**design)
    for name, pred in (("both", CASES.a & CASES.b), ("either", CASES.a | CASES.b)):
        alone = ff.evaluate("y", "c", data=CASES.assign(c=pred), **design).to_dict()
        document = result.to_dict()
        pairs = [
            (document, alone),
            *zip(*(d.get("at_prevalence", []) for d in (document, alone)), strict=True),
        ]
        for ours, theirs in pairs:
            for metric, estimate in theirs["metrics"].items():
                assert ours["combinations"][name]["metrics"][metric] == pytest.approx(estimate)


def test_unlabelled_cases_are_weighed_within_each_pair_of_answers():
    unchecked = CASES[(CASES.a == 0) & (CASES.b == 0)].assign(y=np.nan)
    data = pd.concat([CASES, unchecked, unchecked])
    either = combined(data, partly_labelled=True).combinations["either"]
    assert either.metrics["recall"].value == pytest.approx(95 / (95 + 3 * 5))
    with pytest.warns((ff.CautionWarning, ff.RowsLeftOutWarning)):
        naive = combined(data).combinations["both"].metrics
    assert (naive["recall"].reason, naive["npv"].reason) == ("labels_depend_on_prediction",) * 2
    assert naive["alerts"].value == 65


def test_unanswered_cases_are_also_counted_as_errors():
    skipped = pd.DataFrame({"y": 1, "a": np.nan, "b": [1] * 30 + [0] * 10})
    with pytest.warns((ff.CautionWarning, ff.RowsLeftOutWarning)):
        result = combined(pd.concat([CASES, skipped]))
    of_all = result.to_dict()["of_all"]["combinations"]
    assert [of_all[name]["counts"]["tp"] for name in ("both", "either")] == [60, 125]
    assert "Recall 42.9%" in words(result)
    assert "Recall 60.0%" in words(result)


def test_a_threshold_that_nobody_chose_is_refused():
    scores = {"score": 0.1 + 0.8 * CASES.a, "baseline": CASES.b, "combine": True}
    with pytest.raises(ff.InputError, match=r"yes or a no from each test.*threshold"):
        ff.compare(CASES.y, **scores)
    assert ff.compare(CASES.y, threshold=0.5, **scores).combinations["both"].counts.tp == 60


def test_it_reaches_groups_frames_and_reports_only_when_asked(cli, tmp_path):
    result = combined(by="part")
    assert sum(group.combinations["either"].counts.fp for group in result.groups) == 45
    assert result.to_flat_dict()["either/recall"] == 0.95
    assert {"a and b", "a or b"} <= set(result.to_frame().classifier)
    assert "Recall 60.0% (50.2 to 69.1) 95.0% (88.8 to 97.8)" in words(result)
    assert "Les deux tests associés" in words(result, lang="fr")
    CASES.to_csv(path := tmp_path / "a.csv", index=False)
    command = "compare", path, "--truth", "y", "--pred", "a", "--baseline", "b", "--format", "json"
    assert json.loads(cli(*command, "--combine").out)["combinations"]["both"]["counts"]["fn"] == 40
    assert "combinations" not in json.loads(cli(*command).out)
