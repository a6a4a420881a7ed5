"""A report names things as its reader does."""

import html
import re

import numpy as np
import pytest

import fourfold as ff
from tests.documents import ROOT, SMEAR, SMEAR_FLAGS

ALARMS = [ROOT / "examples/alarms.csv", "--truth=fire", "--score=p"]
COMPARE = ["compare", *ALARMS, "--baseline-score=p_old", "--by=building"]


def words(text):
    return " ".join(str(text).split())


@pytest.fixture
def page(_no_charts):
    def text_of(result, **options):
        body = result.render("html", **options).partition("</style>\n<header>")[2]
        return words(html.unescape(re.sub("<script.*?</script>|<[^>]*>", " ", body, flags=re.S)))

    return text_of


def test_a_vocabulary_changes_no_figure():
    usual, clinical, agreement = (
        ff.from_counts(**SMEAR, vocabulary=name).to_dict() | {"cautions": []}
        for name in ("ml", "clinical", "agreement")
    )
    assert clinical == usual
    assert agreement.pop("mcnemar")["value"] == pytest.approx((210 - 10) / 4000)
    assert agreement == {key: each for key, each in usual.items() if key != "verdicts"}


def test_verdicts_can_be_dropped(cli):
    assert ff.from_counts(**SMEAR, no_verdicts=True).verdicts == {}
    assert "trusted" not in cli("evaluate", *SMEAR_FLAGS, "--no-verdicts").out
    for flag in ("--no-verdicts", "--vocabulary=agreement"):
        run = cli("evaluate", *SMEAR_FLAGS, flag, "--target-npv=0.9")
        assert (run.code, flag.replace("=", " ") in run.err) == (2, True)


def test_the_step_to_the_post_test_probability():
    result = ff.from_counts(**SMEAR, vocabulary="clinical", prevalence=0.2)
    # Odds of 1/4, times 17.19 and 0.05292.
    assert re.search(r"of 20% becomes 81.1% .* and 1.3% \(", words(result))
    assert "Bayes' theorem" in words(result)
    positive, negative = (line.get_xydata() for line in result.plot("fagan").lines)
    assert positive[0, 1] == negative[0, 1] == pytest.approx(np.log10(4))
    # The middle scale is at half size, so a straight line crosses it at the likelihood ratio.
    ratios = [10 ** line[:, 1].sum() for line in (positive, negative)]
    assert ratios == pytest.approx([0.95 * 3800 / 210, 0.05 * 3800 / 3590])


def test_agreement_has_no_predictive_values(cli):
    flags = ["--tp=90", "--fp=6", "--fn=10", "--tn=94", "--vocabulary=agreement"]
    text = words(cli("evaluate", *flags).out)
    assert text.startswith("Positive percent agreement is 90% (90/100;")
    assert "Overall agreement is 92% (184/200;" in text
    assert "kappa 0.840" in text
    assert not re.search(r"93\.8|90\.4|LR\+|F1", text)  # 90/96 and 94/104
    rules = [f"--require={name}.value>=0.9" for name in ("ppa", "npa", "opa")]
    found = cli("evaluate", *flags, *rules, "--format=json").json["requirements"]
    assert [each["metric"] for each in found] == ["recall", "specificity", "accuracy"]


def test_a_sentence_shows_a_rule_in_words(cli):
    assert "VPN ≥ 95 % : atteint" in cli("evaluate", *SMEAR_FLAGS, "--lang=fr").out
    unproven = words(cli("evaluate", *SMEAR_FLAGS, "--require=false_positive_rate<=0.06").out)
    assert "would settle false positive rate ≤ 6%" in unproven
    plan = words(cli("plan", "--sensitivity=95%", "--require=tpr>=.9").out)
    assert "Prove recall ≥ 90%" in plan


def test_french_has_its_own_quotation_marks(cli):
    text = cli("evaluate", *ALARMS, "--lang=fr").out
    assert ("« fire »" in text, '"' in text) == (True, False)


def test_the_sides_are_called_by_their_columns(cli):
    text = words(cli(*COMPARE).out)
    assert text.startswith("Against p_old, p is better")
    assert "andidate" not in text
    names = ["--name=P=New alarm", "--name=p_old=Old alarm", "--name=building=Type of building"]
    text = words(cli(*COMPARE, *names, "--title=Trial <1>").out)
    assert text.startswith("Trial <1> Against Old alarm, New alarm is better")
    assert "Differences by Type of building" in text
    assert cli(*COMPARE, "--title=A *b* #", "--format=markdown").out.startswith(
        "## A \\*b\\* &#35;\n"
    )


def test_sides_with_no_name_or_the_same_one_keep_their_roles(cli):
    assert str(ff.compare([1, 0], [1, 0], baseline=[1, 1])).startswith("Against the baseline, ")
    twice = ["compare", *ALARMS, "--baseline-score=p", "--threshold=0.1", "--name=p=Alarm"]
    twice.append("--baseline-threshold=0.5")
    assert "Against the baseline, the candidate" in cli(*twice).out


def test_names_in_every_kind_of_report(page, write, cli):
    counts = ff.from_counts(**SMEAR, name={"pred": "Smear", "truth": "Biopsy"})
    assert page(counts).startswith("Evaluation of Smear against Biopsy")
    board = ff.rank([1, 1, 0, 0], {"a": [1, 0, 1, 0], "b": [1, 1, 0, 0]}, name="b=Forest")
    assert "Forest comes first" in words(board)
    assert board.to_dict()["classifiers"][0]["name"] == "b"
    config = write('title = "Essai"\n[name]\np = "New"', "a.toml")
    assert cli(*COMPARE, "--config", config).out.startswith("Essai\n\nAgainst p_old, New")
    labelled = ff.evaluate(["cancer", "benign"], ["yes", "no"], positive="cancer")
    assert "Truly positive (cancer)" in str(labelled)


@pytest.mark.parametrize(
    ("flag", "said"),
    [
        ("--name=p_new=New", '"p_new" is none'),
        ("--name=p=A --name=p_old=a", "Two columns"),
        ("--name=New", "such as crp=CRP"),
        ("--cost-unit=€", "no effect without --cost-fn"),
        ("--title=" + "a" * 201, "1 to 200 characters"),
    ],
)
def test_a_name_that_would_be_lost_is_refused(cli, flag, said):
    run = cli(*COMPARE, *flag.split())
    assert (run.code, said in run.err) == (2, True), run.err


def test_the_main_table_is_at_the_stated_prevalence():
    text = words(ff.from_counts(**SMEAR, prevalence=0.005))
    main = text.partition("Main measures, at a prevalence of 0.5%")[2].partition("At a prev")[0]
    assert ("Precision 8.0%" in main, "47.5%" in main, "190/400" in main) == (True, False, False)
    assert "Precision 47.5%" in text.partition("Other measures, in the sample")[2]


def test_the_costs_are_at_the_top_with_their_unit(cli):
    text = words(cli("threshold", *ALARMS, "--cost-fn=200", "--cost-unit=€").out)
    assert "a miss is 200 €, and that of a false alarm is 1 €" in text[:200]
    assert "Cost per case (€)" in text


@pytest.mark.parametrize(
    ("scores", "lower", "shown"),
    [
        ([0.1, 0.2, 0.87654321, 0.9], False, "0.876"),
        ([0.1, 0.87651, 0.87654321, 0.9], False, "0.87654"),
        ([0.1, 0.876, 0.87654321, 0.9], False, "0.8765"),
        ([90000, 80000, 12345.678, 1], True, "12346"),
        ([-9, -8, -1.23456, 1], False, "-1.24"),
        (np.float32([0.1, 0.123, 0.1234567, 0.9]), False, "0.1234"),
    ],
)
def test_a_threshold_is_rounded_only_as_far_as_keeps_its_decisions(scores, lower, shown):
    truth, options = [0, 0, 1, 1], {"score": scores, "lower_is_positive": lower}
    chosen = ff.choose_threshold(truth, optimize="youden", **options)
    assert f"A score of {shown} or " in words(chosen)
    assert chosen.threshold == pytest.approx(scores[2], rel=1e-7)
    assert ff.evaluate(truth, threshold=shown, **options).counts == chosen.counts


def test_the_methods_name_the_design_the_groups_and_each_test(page):
    random = np.random.default_rng(1)
    patient = np.arange(400) // 4
    truth = patient % 2
    data = {"y": truth, "patient": patient, "site": patient % 3}
    data |= {name: (truth + random.normal(size=100)[patient]) for name in ("new", "old")}
    columns = {"score": "new", "baseline_score": "old", "by": "site", "cluster": "patient"}
    result = ff.compare("y", data=data, threshold=0.5, baseline_threshold=0.5, **columns)
    methods = page(result).partition("Methods")[2]
    for expected in (
        'clusters are those of the column "patient"',
        "3 subgroups, by site",
        "McNemar's test without continuity correction (recall, specificity",
        "Kosinski's weighted generalised score test (precision and NPV)",
        "DeLong's test (ROC AUC)",
    ):
        assert expected in methods
    # Four copies of each of 50 patients: 4, times 50/49, times (t/z)² = (2.0096/1.96)².
    assert methods.count("is 4.29 (recall) and 4.29 (specificity)") == 2


def test_a_given_name_shows_in_text_too():
    rates = {"recall": 0.9, "specificity": 0.9, "prevalence": "1/700"}
    text = words(ff.from_rates(**rates, name={"pred": "PCR", "truth": "Culture"}))
    assert text.startswith("Evaluation of PCR against Culture At a prevalence of 0.143%,")
    assert "PCR" in str(ff.from_counts(**SMEAR, name="pred=PCR"))


def test_the_methods_claim_only_what_was_done():
    one_class = words(ff.from_counts(tp=0, fp=3, fn=0, tn=9, prevalence=0.1, vocabulary="clinical"))
    assert not re.search("use no interval|stated prevalence|Post-test", one_class)


def test_the_long_table_marks_the_winners_wider_intervals():
    board = ff.rank([1, 1, 0, 0], {"a": [1, 0, 1, 0], "b": [1, 1, 0, 0], "c": [0, 0, 0, 1]})
    table = board.to_frame().query("metric == 'recall'")
    assert list(table.method) == ["wilson_widened", "wilson", "wilson"]


def test_a_rate_from_counts_takes_the_words_too():
    rate = ff.true_rate(alerts=18, total=100, **SMEAR, vocabulary="clinical", title="Survey")
    assert str(rate).startswith("Survey")
