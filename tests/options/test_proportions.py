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
    ],
)
def test_a_share_as_a_fraction_or_per_thousand(typed, share):
    (population,) = ff.from_counts(**SMEAR, prevalence=typed).to_dict()["at_prevalence"]
    assert population["prevalence"] == share


@pytest.mark.parametrize(
    "typed",
    ["1/100,000", "1/2.000", "1/0", "3/2", "1/2/3", "1/2%", "1/2‰", "-1/-2", "1/inf", "2000‰", "‰"],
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
