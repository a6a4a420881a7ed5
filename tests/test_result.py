"""A group, a side of a comparison and another prevalence are results too."""

import pickle
import re

import pytest

import fourfold as ff
from tests.documents import SMEAR, figures, validate
from tests.results import DATA, choice, comparison, evaluation


def to_rounding(document):
    """The scores of all the groups are summed in one pass, which can change the last digit."""
    if isinstance(document, dict):
        return {key: to_rounding(value) for key, value in document.items()}
    if isinstance(document, list):
        return [*map(to_rounding, document)]
    return pytest.approx(document, rel=1e-13, abs=0) if type(document) is float else document


def test_another_prevalence_is_the_report_that_stating_it_gives():
    part = ff.from_counts(**SMEAR, require="precision>=0.6").at_prevalence("90%")
    stated = ff.from_counts(**SMEAR, require="precision>=0.6", prevalence=0.9)
    assert (part.render(), part.to_dict()) == (stated.render(), stated.to_dict())
    # 0.855 / (0.855 + 0.1 * 210 / 3800), and 0.0945 / (0.0945 + 0.045).
    assert [part.precision, part.npv] == pytest.approx([0.99358, 0.67736], abs=1e-5)
    assert (part.verdicts, part.passed) == ({"rule_out": "fail", "rule_in": "pass"}, True)


def test_a_group_is_the_evaluation_of_its_rows_and_says_which_it_is():
    south = evaluation(by="site", threshold=0.45).groups[1]
    alone = ff.evaluate(DATA["ill"][8:], score=DATA["new"][8:], threshold=0.45)
    assert (south.counts, south.threshold) == (ff.Counts(tp=2, fp=1, fn=2, tn=3), 0.45)
    assert figures(south) == to_rounding(figures(alone)) | {"part": {"key": {"site": "south"}}}
    assert south.verdicts == alone.verdicts
    assert str(south).startswith("Only one group, by site: south.\n\nIt finds 50% of the")


def test_a_side_has_its_own_threshold_and_only_the_rules_about_it():
    rules = ["recall.value>=0.7", "recall.diff.value>=0.9"]
    result = comparison(baseline_threshold=0.3, require=rules)
    assert (result.candidate.threshold, result.baseline.threshold) == (0.5, 0.3)
    assert result.baseline.counts == ff.Counts(tp=6, fp=3, fn=2, tn=5)
    assert [r.rule for r in result.candidate.requirements] == rules[:1]
    assert (result.passed, result.candidate.passed, result.baseline.requirements) == (
        False,
        True,
        (),
    )
    assert result.baseline.render(lang="fr").startswith("Un seul côté d'une comparaison")


def test_a_side_keeps_the_cases_that_the_comparison_kept():
    with pytest.warns(ff.RowsLeftOutWarning):
        result = ff.compare([1, 1, 0], [1, 0, 0], baseline=["1", "?", "0"], indeterminate="?")
    assert result.candidate.to_dict()["counts"] == {"tp": 1, "fp": 0, "fn": 0, "tn": 1}


def test_a_group_keeps_the_outcome_that_it_had_among_the_others():
    counts = {"site": list("abcdefghijkl"), "tp": [14] + [19] * 11, "fn": [6] + [1] * 11}
    data = counts | {"fp": [1] * 12, "tn": [9] * 12}
    assert ff.from_counts(tp=14, fn=6, fp=1, tn=9, require="recall>=0.88").outcome == "fail"
    first = ff.evaluate(data=data, by="site", require_each="recall>=0.88").groups[0]
    assert [(r.group, r.outcome) for r in first.requirements] == [({"site": "a"}, "unproven")]


def test_a_chosen_threshold_stays_chosen_and_optimistic_at_another_prevalence():
    chosen = choice(require="recall.value>=0.5")
    part = chosen.at_prevalence(0.001)
    assert (part.threshold, part.requirements[0].outcome) == (chosen.threshold, "met")
    assert "optimistic" in [caution.code for caution in part.cautions]


def test_parts_of_parts_keep_their_prevalence():
    result = comparison(by="site")
    one_way = result.at_prevalence(0.2).groups[0].candidate
    another = result.candidate.groups[0].at_prevalence(0.2)
    assert one_way.precision == another.precision == pytest.approx(0.2 / (0.2 + 0.8 / 4))
    assert one_way.to_dict() == another.to_dict()


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_even_a_group_with_no_case_left_renders(format):
    with pytest.warns(ff.RowsLeftOutWarning):
        result = ff.evaluate([1, 0, 1], score=[0.9, 0.1, None], by=["a", "a", "b"], cost_fn=2)
    validate(result.groups[1].to_dict())
    assert not re.search(r"\b(nan|None)\b", result.groups[1].render(format))


def test_every_part_is_valid_and_can_be_pickled():
    result = comparison(by="site", beta=2, require_each="fbeta.diff>=0")
    for part in (result.groups[1], result.baseline, result.groups[0].at_prevalence(0.1).candidate):
        assert validate(part.to_dict()) == to_rounding(pickle.loads(pickle.dumps(part)).to_dict())
