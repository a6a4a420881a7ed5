import pytest

import fourfold as ff
from tests.documents import SMEAR


@pytest.mark.parametrize(
    ("typed", "share"),
    [
        ("1/200", 0.005),
        ("5‰", 0.005),
        ("0,7 ‰", 0.0007),
        ("2.5 / 100 000", 0.000025),
        ("1/1,000,000", 0.000001),
        ("1/100,000", 0.00001),
        ("1 in 1,000", 0.001),
        ("1 In 3,125", 0.00032),
        ("1,500 per 100,000", 0.015),
        ("3 out of 4", 0.75),
        ("1 sur 1000", 0.001),
        ("2,5 pour 100\u202f000", 0.000025),
        ("1:1000", 0.001),
        ("1 : 100", 0.01),
        ("25/3,125", 0.008),
    ],
)
def test_a_share_as_a_fraction_or_per_thousand(typed, share):
    (population,) = ff.from_counts(**SMEAR, prevalence=typed).to_dict()["at_prevalence"]
    assert population["prevalence"] == share


@pytest.mark.parametrize(
    "typed",
    ["1/0", "3/2", "1/2/3", "1/2%", "1/2‰", "-1/-2", "1/inf", "2000‰", "‰"],
)
def test_what_is_no_share(typed):
    with pytest.raises(ff.InputError, match="strictly between 0 and 1"):
        ff.from_counts(**SMEAR, prevalence=typed)


@pytest.mark.parametrize("cell", ["1/2", "5‰"])
def test_a_cell_is_no_share(write, cell):
    with pytest.raises(ff.InputError, match="not a number"):
        ff.evaluate(data=write(f"truth,score\n1,{cell}\n0,0.1\n"))


def test_the_bound_of_a_rule():
    result = ff.from_counts(tp=9, fp=1, fn=1, tn=999, require=["fpr<=5‰", "recall>=19/20"])
    assert [each.bound for each in result.requirements] == [0.005, 0.95]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("1:3", "1/3 for the share, or 1/4"),
        ("1:99", "1/99 for the share, or 1/100"),
        ("50:200", "50/200 for the share, or 50/250"),
        ("1/2.000", "two ways"),
        ("1 sur 2,125", "two ways"),
        ("1,250 pour 10 000", "two ways"),
    ],
)
def test_a_share_with_two_readings(typed, words):
    for keywords in ({"prevalence": typed}, {"require": f"fpr<={typed}"}):
        with pytest.raises(ff.InputError, match=words) as refused:
            ff.from_counts(**SMEAR, **keywords)
        assert (refused.value.code, refused.value.option) == ("ambiguous_number", *keywords)


@pytest.mark.parametrize("typed", ["3,590", "3 590", "3\u202f590", "3\u00a0590", "3'590"])
def test_a_count_with_a_thousands_separator(typed):
    result = ff.from_counts(tp=190, fp=210, fn=10, tn=typed, require=f"alerts<={typed}")
    assert (result.counts.tn, result.requirements[0].bound) == (3590, 3590)


def test_a_bound_that_may_have_thousands():
    with pytest.raises(ff.InputError, match="two ways"):
        ff.from_counts(**SMEAR, require="lr_positive>=1,000")


def test_the_top_thousand():
    result = ff.evaluate([0, 1] * 1000, score=range(2000), metric="recall@top=1,000")
    assert result["recall@top=1000"].value == 0.5


@pytest.mark.parametrize("typed", ["±5%", "± 5 %", "+/-5%", "+-0.05"])
def test_a_margin_with_its_sign(cli, typed):
    run = cli("plan", "--recall", "90%", "--prevalence", "10%", "--margin", typed)
    assert run.out == cli("plan", "--recall", "90%", "--prevalence", "10%", "--margin", "5%").out
    assert run.code == 0
    assert cli("plan", "--recall", typed, "--prevalence", "10%", "--margin", "5%").code == 2
