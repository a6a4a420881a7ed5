"""The reduction's shortcuts give the same sample as the long way, so only a spy tells them."""

import pytest

import fourfold as ff
from fourfold.core.sample import Sample
from fourfold.data.tallying import reduction
from tests.reading.spying import spy

SCORES = [0.9, 0.2, 0.4, 0.6]


@pytest.mark.parametrize(("truth", "lookups"), [([1, 0, 1, 0], 0), (["yes", "no", "yes", "no"], 1)])
def test_zeros_and_ones_are_cast_and_not_looked_up(monkeypatch, truth, lookups):
    looked_up = spy(monkeypatch, reduction, "_look_up")
    assert ff.evaluate(truth, score=SCORES).counts == ff.Counts(tp=1, fp=1, fn=1, tn=1)
    assert len(looked_up) == lookups


@pytest.mark.parametrize(("options", "merges"), [({}, 0), ({"weight": [1, 1, 1, 1]}, 1)])
def test_a_lone_score_is_not_merged(monkeypatch, options, merges):
    merged = spy(monkeypatch, Sample, "merged")
    assert ff.evaluate([1, 0, 1, 0], score=SCORES, **options).roc_auc == 0.75
    assert len(merged) == merges
