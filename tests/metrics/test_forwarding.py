"""Other names come from scikit-learn, and fourfold's own do without it."""

import sys

import numpy as np
import pytest
from sklearn import metrics as theirs

from fourfold import metrics


@pytest.fixture
def _without_scikit_learn(monkeypatch):
    for name in [name for name in sys.modules if name.partition(".")[0] == "sklearn"]:
        monkeypatch.setitem(sys.modules, name, None)


def test_other_names_are_those_of_scikit_learn():
    from fourfold.metrics import make_scorer

    assert make_scorer is theirs.make_scorer
    assert metrics.pairwise is theirs.pairwise
    assert not hasattr(metrics, "_scorer")


def test_a_slip_is_pointed_out():
    with pytest.raises(AttributeError, match='Did you mean "make_scorer"'):
        _ = metrics.make_scorrer


@pytest.mark.usefixtures("_without_scikit_learn")
def test_without_it_they_say_so():
    assert not hasattr(metrics, "make_scorer")
    with pytest.raises(AttributeError, match=r"make_scorer.*pip install scikit-learn"):
        _ = metrics.make_scorer
    with pytest.raises(ImportError, match=r"make_scorer.*pip install scikit-learn"):
        from fourfold.metrics import make_scorer  # noqa: F401


@pytest.mark.usefixtures("_without_scikit_learn")
def test_without_it_many_classes_and_labels_work():
    assert metrics.roc_auc_score(["a", "b", "c"], np.eye(3), multi_class="ovo") == 1
    assert metrics.jaccard_score(np.eye(2), np.ones((2, 2)), average="samples") == 1 / 2
    with pytest.warns(UserWarning, match="ill-defined") as caught:
        assert metrics.precision_score([0, 1, 2], [0, 1, 1], average="macro") == 1 / 2
    assert caught[0].category is UserWarning
