"""The textbook exercise. Expected values are Bayes' rule, worked by hand."""

import math

import pytest

import fourfold as ff
from tests.documents import SMEAR, validate

RATES = {"sensitivity": "99%", "specificity": "95%", "prevalence": "1/1000"}
FLAGS = [f"--{name}={value}" for name, value in RATES.items()]


def words(result, **options):
    return " ".join(result.render(**options).split())


def test_the_figures_have_no_limits_and_say_why():
    result = ff.from_rates(**RATES, cost_fn=100, beta=2)
    assert (result.recall.value, result.specificity.value) == (0.99, 0.95)
    expected = {"precision": 99 / 5094, "npv": 94905 / 94906, "lr+": 19.8, "lr-": 1 / 95}
    expected |= {"cost": (100 + 4995) / 1e5, "fbeta": 495 / (495 + 4 + 4995)}
    assert {name: result[name].value for name in expected} == pytest.approx(expected)
    assert result.at_prevalence(0.1).precision.value == pytest.approx(99 / (99 + 45))
    document = validate(result.to_dict())
    assert document.keys() & {"counts", "sample", "input"} == set()
    estimates = [*document["metrics"].values(), *document["at_prevalence"][0]["metrics"].values()]
    assert {(e["low"], e["high"], e["reason"]) for e in estimates} == {(None, None, "no_counts")}
    assert ("alerts" in document["metrics"], document["cautions"]) == (False, [])
    assert "tp" not in result.to_flat_dict()


def test_it_is_explained_on_a_round_number(cli):
    text = " ".join(cli("evaluate", *FLAGS).out.split())
    assert text.startswith("At a prevalence of 0.1%, 1.9% of its alerts")
    assert "Picture 100,000 cases: 100 positive and 99,900 negative." in text
    assert "alerts on 99 of the former and on 4,995 of the latter" in text
    assert "interval" not in text
    few = ff.from_rates(recall=0.9, specificity=0.8, prevalence=0.1)
    assert "Picture 1,000 cases: 100 positive and 900 negative. It alerts on 90" in words(few)
    page = ff.from_rates(**RATES).render("html")
    assert ('data-explorer="prevalence"' in page, "Out of 1,000 cases" in page) == (True, True)


def test_no_rare_cell_is_rounded_away():
    result = ff.from_rates(recall=0.9997, specificity=1 / 3, prevalence=1 / 7)
    assert "4 false negatives" in words(result)  # of 100,000: 14,286 x 0.0003 = 4.3


def test_rates_prove_nothing_but_can_fail(cli):
    assert ff.from_rates(**RATES).verdicts == {"rule_out": "unproven", "rule_in": "fail"}
    codes = {"recall>=0.9": 3, "recall.value>=0.99": 0, "ppv>=0.5": 1}
    assert {rule: cli("evaluate", *FLAGS, "--require", rule).code for rule in codes} == codes


@pytest.mark.parametrize("vocabulary", ["ml", "clinical", "agreement"])
@pytest.mark.parametrize(("recall", "specificity"), [(1, 1), (0, 1), (1, 0), (0.3, 0.4)])
def test_rates_at_the_edges(recall, specificity, vocabulary):
    result = ff.from_rates(
        recall=recall, specificity=specificity, prevalence=[0.2, 0.01], vocabulary=vocabulary
    )
    alerts = 0.2 * recall + 0.8 * (1 - specificity)
    expected = 0.2 * recall / alerts if alerts else math.nan
    assert result.precision.value == pytest.approx(expected, nan_ok=True)
    assert [c.code for c in result.cautions] == ["classes_reversed"] * (recall == 0.3)
    assert "nan" not in words(result).split()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (FLAGS[:2], "Missing: --prevalence"),
        (FLAGS[1:], "Missing: --recall"),
        (["--sensitivity=99", *FLAGS[1:]], "write 99%"),
        (["--sensitivity=99", *FLAGS[1:]], "--sensitivity must be"),
        (["--recall=99", *FLAGS[1:]], "--recall must be"),
        (["--vp=-1", "--fp=1", "--fn=1", "--vn=1"], "--vp must be"),
        ([*FLAGS, "--recall=0.5"], "takes one value"),
        ([*FLAGS, "--level=0.9"], "--level"),
        ([*FLAGS, "--by=site"], "--by"),
        ([*FLAGS, "--require=alerts<=5"], "four counts"),
        ([*FLAGS, "data.csv"], "not both"),
        ([*FLAGS, "--vp=1", "--fp=1", "--fn=1", "--vn=1"], "cannot be used together"),
    ],
)
def test_refusals(cli, arguments, named):
    run = cli("evaluate", *arguments)
    assert (run.code, named in run.err) == (2, True), run.err


def test_what_needs_counts_is_refused():
    result = ff.from_rates(**RATES)
    for call in (
        lambda: result.counts,
        result.mistakes,
        lambda: ff.true_rate(alerts=5, total=100, validation=result),
        lambda: ff.from_rates(**RATES, recall=0.9),
    ):
        with pytest.raises(ff.InputError):
            call()


def test_the_french_names_of_the_counts(cli, write):
    assert ff.from_counts(vp=190, fp=210, fn=10, vn=3590).counts == ff.Counts(**SMEAR)
    config = write("vp = 190\nfp = 210\nfn = 10\nvn = 3590", "a.toml")
    assert cli("evaluate", "--config", config, "--format=json").json["counts"] == SMEAR
