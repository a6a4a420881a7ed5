import pytest
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint, proportions_ztest

import fourfold as ff
from tests.documents import DATA, SMEAR, SMEAR_FLAGS
from tests.engine.test_groups import sites


@pytest.mark.parametrize(
    ("rule", "outcome"),
    [
        ("recall>=0.91", "pass"),
        (" Sensibilité ≥ 91,1 %", "unproven"),
        ("recall>=0.973", "fail"),
        ("recall.value>=0.95", "pass"),
        ("recall.value>=0.9500001", "fail"),
        ("type II error rate <= 9%", "pass"),
        ("LR-<=0.01", "fail"),
        ("youden>=-1", "pass"),
    ],
)
def test_outcomes(rule, outcome):
    assert ff.from_counts(**SMEAR, require=rule).outcome == outcome


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"require": "recall>0.9"}, "not a rule"),
        ({"require": "recall"}, "shell needs the quotes"),
        ({"require": "recall>=nan"}, "not a rule"),
        ({"require": "recall>=0.9 or True"}, "not a rule"),
        ({"require": "__import__('os')>=1"}, "no metric"),
        ({"require": "recal>=0.9"}, 'Did you mean "recall"'),
        ({"require": "recall>=90"}, "from 0 to 1"),
        ({"require": "recall.diff>=0"}, "no meaning without a baseline"),
        ({"require": "auc>=0.9"}, "score="),
        ({"require": "cost<=1"}, "cost_fn="),
        ({"allow_unproven": True}, "without require="),
        ({"require_each": "recall>=0.9"}, "without by="),
        ({"indeterminate_as": "wrong"}, "without indeterminate="),
    ],
)
def test_bad_rules(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate([1, 0], [1, 0], **options)


@pytest.mark.parametrize(
    ("rules", "codes"),
    [(["recall>=0.9"], (0, 0)), (["recall>=0.95"], (3, 0)), (["recall>=0.95", "ppv>=0.9"], (1, 1))],
)
def test_exit_codes(cli, rules, codes):
    arguments = ["evaluate", *SMEAR_FLAGS, *(f"--require={rule}" for rule in rules)]
    assert (cli(*arguments).code, cli(*arguments, "--allow-unproven").code) == codes


def test_undefined_never_passes(cli):
    path = DATA / "cases/one_class.csv"
    for rule in ("recall>=0", "recall.value<=1"):
        assert cli("evaluate", path, "--require", rule, "--allow-unproven").code == 3


def test_no_passing_by_abstaining(cli):
    arguments = ["evaluate", DATA / "cases/indeterminate.csv", "--indeterminate=unclear"]
    assert "--indeterminate-as" in cli(*arguments, "--require=recall>=0.1").err
    assert cli(*arguments, "--require=recall>=0.1", "--indeterminate-as=exclude").code == 0
    assert (
        cli("evaluate", DATA / "cases/missing.csv", "--require=recall>=0.1", "--missing=drop").code
        == 0
    )


def test_check_reads_well():
    assert ff.from_counts(**SMEAR, require="recall>=0.9").check() is None
    with pytest.raises(
        AssertionError, match=r"not met[^|]*precision>=0.6 +fail +47.5% +42.7 to 52.4%"
    ):
        ff.from_counts(**SMEAR, require="precision>=0.6").check()
    with pytest.raises(ff.InputError, match="require="):
        ff.from_counts(**SMEAR).check()


def test_groups_never_change_the_overall_gate():
    assert sites([990, 1], [1, 9], require="recall>=0.9").passed
    assert sites([990, 1], [1, 9], require_each="recall>=0.9").outcome == "fail"


def test_failures_in_groups_follow_holm():
    # 832 would fail alone, but not among eight groups.
    found = [760, 800, 821, 823, 832, 850, 860, 900]
    p = [proportions_ztest(n, 1000, 0.855, prop_var=0.855)[1] for n in found]
    rejected = multipletests(p, method="holm")[0]
    expected = [bool(r and n < 855) for r, n in zip(rejected, found, strict=True)]
    result = sites(found, [1000 - n for n in found], require_each="recall>=0.855")
    judged = result.to_dict()["requirements"]
    assert [requirement["outcome"] == "fail" for requirement in judged] == expected
    assert (judged[4]["outcome"], judged[4]["unadjusted"]) == ("unproven", "fail")


def test_how_many_more_cases_would_settle_it():
    result = ff.from_counts(tp=95, fn=5, fp=30, tn=270, require="recall>=0.9")
    more = result.to_dict()["requirements"][0]["more_needed"]
    enough = next(
        n for n in range(100, 999) if proportion_confint(0.95 * n, n, method="wilson")[0] >= 0.9
    )
    assert more["positives"] == enough - 100
    assert more["cases"] == pytest.approx(4 * more["positives"], abs=4)
    on_the_bound = ff.from_counts(**SMEAR, require="recall>=0.95").to_dict()
    assert "more_needed" not in on_the_bound["requirements"][0]


def test_a_rule_is_judged_at_each_stated_prevalence():
    result = ff.from_counts(**SMEAR, prevalence=[0.5, 0.01], require=["ppv>=0.9", "recall>=0.9"])
    judged = [(r["prevalence"], r["outcome"]) for r in result.to_dict()["requirements"]]
    assert judged == [(0.5, "pass"), (0.01, "fail"), (None, "pass")]


def test_markdown_notifies_nobody():
    result = ff.evaluate(
        [1, 1], [1, 0], by=["@team", "#12"], require_each="false_negative_rate<=0.1"
    )
    text = result.render("markdown")
    assert "| false_negative_rate<=0.1 |" in text
    assert "@team" not in text
    assert "#12" not in text
