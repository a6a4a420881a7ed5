"""STARD's flow diagram."""

import re

import numpy as np
import pandas as pd
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings(
    "ignore::fourfold.CautionWarning", "ignore::fourfold.RowsLeftOutWarning"
)

# Every pair of a truth and a result, each with a number of its own.
ROWS = pd.DataFrame(
    {
        "y": np.tile(np.array(["1", "0", None], object), 4),
        "p": np.repeat(np.array(["1", "0", "?", None], object), 3),
        "n": [80, 15, 6, 20, 170, 11, 4, 7, 1, 3, 9, 2],
    }
)
EACH = ROWS.loc[ROWS.index.repeat(ROWS.n)].drop(columns="n").reset_index(drop=True)
# All; no result, by truth; tested; by result; with no truth; with one; then the final diagnoses.
EXPECTED = [328, 14, 3, 9, 2, 314, 101, 201, 12, 6, 11, 1, 95, 190, 11, 80, 15, 20, 170, 4, 7]


def study(data=EACH, **options):
    return ff.evaluate("y", "p", data=data, indeterminate="?", **options)


def words(result, kind="flow", **options):
    return " ".join(" ".join(t.get_text() for t in result.plot(kind, **options).texts).split())


def numbers(result, kind="flow"):
    return [int(n) for n in re.findall(r"n = (\d+)", words(result, kind))]


def test_every_case_has_its_place_however_it_is_given_and_counted():
    assert numbers(study()) == EXPECTED
    assert numbers(study(ROWS, count="n")) == EXPECTED
    assert numbers(study(EACH.assign(w=7.0), weight="w")) == EXPECTED
    assert numbers(study(indeterminate_as="positive")) == EXPECTED
    assert numbers(study(partly_labelled=True, missing="drop")) == EXPECTED


def test_four_counts():
    result = ff.from_counts(tp=8, fp=3, fn=2, tn=30)
    assert numbers(result) == [43, 43, 11, 32, 11, 32, 8, 3, 2, 30]


def test_cases_that_weigh_nothing_are_left_out():
    data = pd.concat([EACH.assign(w=1.0), EACH[:5].assign(w=0.0)])
    assert numbers(study(data, weight="w")) == [333, 19, *EXPECTED[1:5], 5, *EXPECTED[5:]]


def test_rows_of_one_file_alone():
    answers = pd.DataFrame({"id": range(10), "p": [1, 0] * 5})
    truths = pd.DataFrame({"id": range(3, 12), "y": [0, 1] * 4 + [0]})
    result = ff.evaluate("y", "p", data=answers, truth_file=truths, id="id", missing="drop")
    assert numbers(result) == [12, 2, 1, 1, 10, 5, 5, 2, 1, 3, 4, 3, 0, 0, 4, 5]


def test_each_side_of_a_comparison_ends_with_its_own_counts():
    other = np.where(np.arange(328) < 10, "?", "0")
    result = ff.compare("y", "p", baseline="q", data=EACH.assign(q=other), indeterminate="?")
    assert "Indeterminate on the other test (n = 10) Truly positive (n = 10)" in words(result)
    assert numbers(result)[-6:] == [70, 15, 20, 170, 4, 7]
    assert numbers(result, "baseline_flow")[-6:] == [0, 0, 90, 185, 10, 0]


def test_a_group_has_its_own_cases():
    result = study(pd.concat([EACH.assign(g="a"), EACH[:150].assign(g="b")]), by="g")
    # The 2 rows that have neither a truth nor a result are placed in no group.
    assert numbers(result.groups["a"]) == [326, 12, 3, 9, *EXPECTED[5:]]


def test_scores_are_not_cut_at_a_default():
    truth, score = [1, 1, 0, 0, 0, None], [0.9, 0.4, 0.3, 0.2, None, 0.7]
    assert numbers(ff.evaluate(truth, score=score)) == [6, 1, 0, 1, 5, 5, 1, 4, 2, 2]
    assert numbers(ff.evaluate(truth, score=score, threshold=0.5))[-4:] == [1, 0, 1, 2]


def test_only_a_study_that_left_something_out_has_it_unasked():
    assert "STARD" in study(vocabulary="clinical").render("html")
    assert "STARD" not in ff.from_counts(tp=8, fp=3, fn=2, tn=9, vocabulary="clinical").render(
        "html"
    )


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize("vocabulary", ["ml", "clinical", "agreement"])
def test_every_line_is_inside_its_box(vocabulary, lang):
    name = {"p": "Rapid antigen test on a nasopharyngeal swab, $2$"}
    result = study(ROWS.assign(n=ROWS.n * 10**5), count="n", vocabulary=vocabulary, name=name)
    ax = result.plot("flow", lang=lang)
    ax.figure.draw_without_rendering()
    boxes = [patch.get_window_extent() for patch in ax.patches]
    for line in (text for text in ax.texts if text.get_text()):
        extent = line.get_window_extent()
        around = boxes if extent.y1 > min(box.y0 for box in boxes) else [ax.figure.bbox]
        assert any(b.contains(*extent.p0) and b.contains(*extent.p1) for b in around), line


def test_it_has_the_full_width_of_a_page():
    page = study(vocabulary="clinical").render("html")
    assert '<figure class="wide"><h3>Flow of the subjects</h3>' in page
