import html
import re
import subprocess
import sys

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure

import fourfold as ff
from tests.documents import DATA, ROOT, SMEAR, figures
from tests.report.samples import KINDS, result
from tests.systems import pasted

ALARMS = [ROOT / "examples/alarms.csv", "--truth=fire", "--score=p"]


@pytest.mark.parametrize(("kind", "charts"), list(zip(KINDS, (3, 9, 8, 9), strict=True)))
def test_a_page_is_whole_and_escaped(kind, charts):
    page = result(kind).render("html", lang="fr")
    assert page.count("<svg") == page.count("<figcaption>") == charts
    assert not re.search(r"https?:|<img|<b>|<i>|@import", page)
    assert '<html lang="fr">' in page
    identifiers = re.findall(r' id="([^"]+)"', page)
    assert len(identifiers) == len(set(identifiers))


def test_the_same_input_gives_the_same_bytes(cli, tmp_path):
    arguments = ["threshold", *ALARMS, "--cost-fn=200", "-o"]
    subprocess.check_output([sys.executable, "-m", "fourfold", *arguments, tmp_path / "a.html"])
    with mpl.rc_context({"axes.facecolor": "red", "font.size": 30, "text.usetex": True}):
        cli(*arguments, tmp_path / "b.html")
        assert mpl.rcParams["font.size"] == 30
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


def test_the_size_does_not_grow_with_the_data():
    random = np.random.default_rng(0)
    truth, score, other = random.random(100_000) < 0.5, *random.random((2, 100_000))
    rules = ["recall>=0.1", "precision>=0.1"]
    for large in (
        ff.choose_threshold(truth, score, optimize="f1", require=rules, cost_fn=2),
        ff.compare(truth, score=score, baseline_score=other, by=np.arange(100_000) % 25),
    ):
        assert len(large.render("html", lang="fr").encode()) < 400_000


@pytest.mark.parametrize(
    "make",
    [
        lambda: ff.from_counts(tp=0, fp=0, fn=0, tn=3, prevalence=0.1),
        lambda: ff.from_counts(tp=10**15, fp=0, fn=1, tn=1),
        lambda: ff.evaluate([1, 0], score=[np.inf, -np.inf]),
        lambda: ff.evaluate([1, 0, 1], score=[1e308, -1e308, 0], threshold="never", by=[1, 1, 2]),
        lambda: ff.choose_threshold([1, 0, 0], [0.5] * 3, cost_fn=1),
        lambda: ff.choose_threshold([0, 0], [0, 1], cost_fn_column=[1, 1], weight=[1, 2]),
        lambda: ff.choose_threshold([1, 0, 1], [1, 3, 2], optimize="lr+", lower_is_positive=True),
        lambda: ff.compare([1, 0], [1, 0], baseline_score=[1, 0], cluster=[1, 1]),
        lambda: ff.compare([1, 0], score=[3, 2], baseline_score=[1, 0]),
        lambda: ff.plan(recall=0.9, margin=0.1),
    ],
)
def test_degenerate_results_still_give_a_page(make):
    assert not re.search(r"\b(nan|None)\b", make().render("html"))


@pytest.mark.parametrize(
    "arguments",
    [
        ["evaluate", "--tp=1", "--fp=2", "--fn=3", "--tn=4", "--level=90%", "--prevalence=1%"],
        [
            "evaluate",
            DATA / "cases/run [1].csv",
            '--truth=it\'s "true"',
            "--pred=select",
            "--seed=3",
        ],
        ["evaluate", DATA / "cases/outlier_detector.csv", "--pred-positive=-1", "--beta=2"],
        ["evaluate", DATA / "cases/counts_fr.csv", "--by=site", "--delimiter=tab"],
        ["threshold", *ALARMS, "--optimize=youden", "--require=recall>=0.5", "--intervals=classic"],
        ["compare", *ALARMS, "--baseline-score=p_old", "--baseline-threshold=never"],
    ],
)
@pytest.mark.usefixtures("_no_charts")
def test_the_methods_command_reproduces_the_run(cli, arguments, tmp_path):
    first = cli(*arguments, "--format=json", "-o", tmp_path / "page.html").json
    page = (tmp_path / "page.html").read_text("utf-8")
    command = html.unescape(re.search("<pre>(.*)</pre>", page)[1])
    assert cli(*pasted(command)[1:], "--format=json").json == first


@pytest.mark.usefixtures("_no_charts")
def test_the_methods_paragraph():
    with pytest.warns(ff.RowsLeftOutWarning):
        found = ff.evaluate(
            ["ill", "well", None], score=[0.9, 0.1, 0.5], positive="ill", threshold=0.3
        )
    paragraph = html.unescape(found.render("html").partition("<h2>Methods")[2])
    for words in (
        "covers 2 cases",
        "1 row of 3",
        'class is "ill"',
        "0.3 or more",
        "DeLong",
        ff.__version__,
    ):
        assert words in paragraph


def test_plots_leave_matplotlib_alone():
    from matplotlib import pyplot

    before, ours = dict(mpl.rcParams), Figure().add_subplot()
    assert result("scores").plot("roc", ax=ours) is ours
    for kind in (
        "matrix",
        "icons",
        "measures",
        "prevalence",
        "precision_recall",
        "threshold",
        "mcc",
    ):
        assert result("threshold").plot(kind).has_data()
    assert result("threshold").plot("decision")._repr_png_().startswith(b"\x89PNG")
    assert (pyplot.get_fignums(), dict(mpl.rcParams)) == ([], before)
    with pytest.raises(ff.InputError, match="It has: matrix, icons, measures, fagan, prevalence"):
        result("counts").plot("roc")


def test_charts_show_the_results_own_numbers():
    roc = ff.evaluate([1, 1, 0, 0], score=[0.9, 0.4, 0.6, 0.1]).plot("roc")
    _diagonal, curve, point = (line.get_xydata().tolist() for line in roc.lines)
    assert (curve, point) == ([[0, 0], [0, 0.5], [0.5, 0.5], [0.5, 1], [1, 1]], [[0.5, 0.5]])
    icons = ff.from_counts(**SMEAR, prevalence=0.02).plot("icons")
    assert [len(patch.get_path().vertices) // 5 for patch in icons.patches] == [1, 19, 54, 926]
    cost = result("threshold").plot("threshold")
    assert cost.lines[1].get_ydata()[0] == pytest.approx(
        figures(result("threshold"))["objective"]["apparent"]
    )
