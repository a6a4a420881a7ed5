"""The same data gives the same figures, whatever holds it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff
from tests.documents import figures
from tests.reading.containers import sources

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")

answer = st.sampled_from([0, 1, 0, 1, None])
spelling = st.sampled_from([(0, 1), (0.0, 1.0), (False, True), ("Négatif", " positif")])
rows = st.lists(st.tuples(answer, answer, st.integers(0, 3)), max_size=12).map(
    lambda drawn: [(1, 1, 1), *drawn]
)


def spelt(values, words):
    return [None if value is None else words[value] for value in values]


@settings(max_examples=12)
@given(rows, spelling, spelling, st.booleans())
def test_every_container(tmp_path, treat_as_large, table, truth_words, pred_words, large):
    treat_as_large(large)
    truth, pred, count = map(list, zip(*table, strict=True))
    cells = {"tp": (1, 1), "fp": (0, 1), "fn": (1, 0), "tn": (0, 0)}
    by_hand = {cell: sum(n for *pair, n in table if tuple(pair) == cells[cell]) for cell in cells}
    expected = figures(ff.from_counts(**by_hand))
    # A row with no truth is still an alert, or not.
    alerts, others = (sum(n for _truth, said, n in table if said == answer) for answer in (1, 0))
    everyone = figures(ff.from_counts(tp=0, fp=alerts, fn=0, tn=others))["metrics"]
    expected["metrics"] |= {name: everyone[name] for name in ("alerts", "alert_rate")}
    columns = {"n": count, "pred": spelt(pred, pred_words), "truth": spelt(truth, truth_words)}
    for name, data in sources(columns, tmp_path):
        document = ff.evaluate(data=data, count="n", missing="drop").to_dict()
        ledger = document.pop("input")
        assert document == expected, name
        assert ledger["rows"] == len(table) == ledger["used"] + sum(ledger["left_out"].values())
        assert ledger["left_out"]["missing_truth"] == truth.count(None), name


@given(rows, st.randoms(use_true_random=False))
def test_a_count_is_repeated_rows_in_any_order(table, random):
    repeated = [(truth, pred) for truth, pred, count in table for _ in range(count)]
    random.shuffle(repeated)
    truth, pred, count = zip(*table, strict=True)
    options = {"beta": 2, "cost_fn": 3, "missing": "drop"}
    counted = ff.evaluate(truth, pred, count=count, **options)
    assert figures(counted) == figures(ff.evaluate(*zip(*repeated, strict=True), **options))
