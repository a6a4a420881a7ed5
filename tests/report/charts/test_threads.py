import io
import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import matplotlib as mpl
import pytest
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import fourfold as ff
from tests.documents import SMEAR

USERS = {"axes.facecolor": "red", "font.size": 14, "svg.hashsalt": "theirs", "savefig.dpi": 40}


def shared_state():
    return dict(dict.items(mpl.rcParams)), type(mpl.rcParams), list(warnings.filters)


def png(result):
    picture = io.BytesIO()
    result.plot("measures").figure.savefig(picture, format="png")
    return picture.getvalue()


def page_during(meanwhile):
    """A page during whose drawing another thread runs `meanwhile`."""
    plot, calls = Axes.plot, []

    def interrupted(*arguments, **options):
        with ThreadPoolExecutor(1) as pool:
            calls.append(pool.submit(meanwhile).result(timeout=60))
        return plot(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Axes, "plot", interrupted)
        page = ff.from_counts(**SMEAR).render("html")
    assert calls
    return page


def test_pages_and_plots_on_threads_are_those_made_alone():
    result = ff.from_counts(**SMEAR)
    pages = [partial(result.render, "html", lang=lang) for lang in ("en", "fr")]
    alone = [page() for page in pages]
    with mpl.rc_context(USERS):
        alone.append(png(result))
        before = shared_state()
        with ThreadPoolExecutor(3) as pool:
            jobs = [pool.submit(job) for job in (*pages, partial(png, result))]
        assert [job.result() == one for job, one in zip(jobs, alone, strict=True)] == [True] * 3
        assert shared_state() == before


def test_another_thread_keeps_its_settings_and_they_stay_out_of_the_chart():
    def meanwhile():
        assert mpl.rcParams["font.size"] == 14
        mpl.rcParams["lines.linewidth"] = 9
        warnings.filterwarnings("ignore", "theirs")

    with mpl.rc_context(USERS):
        during = page_during(meanwhile)
        assert mpl.rcParams["lines.linewidth"] == 9
        assert warnings.filters[0][1].pattern == "theirs"
    assert during == ff.from_counts(**SMEAR).render("html")


def test_a_chart_that_fails_changes_nothing():
    with mpl.rc_context(USERS):
        before = shared_state()
        with pytest.raises(ZeroDivisionError):
            page_during(lambda: 1 / 0)
        assert (shared_state(), mpl.rcParams["font.size"]) == (before, 14)


def test_no_warning_is_caught_or_given_even_for_glyphs_that_matplotlib_lacks(monkeypatch):
    groups = ["事務所", "บ้าน"] * 4
    result = ff.evaluate(
        [1, 1, 0, 0] * 2, score=[0.9, 0.4, 0.6, 0.1, 0.3, 0.8, 0.2, 0.5], by=groups
    )
    result.render("html")  # Importing a library may catch warnings.
    ax = Figure().add_subplot()
    with monkeypatch.context() as patch:
        patch.delattr(warnings, "catch_warnings")
        page = result.render("html")
        result.plot("groups", ax=ax)
    assert all(f">{name}</text>" in page for name in groups)


def test_the_axes_handed_back_are_ordinary():
    ax = ff.from_counts(**SMEAR).plot("measures")
    copy = pickle.loads(pickle.dumps(ax))
    assert copy.get_xticklabels()[-1].get_text() == "100%"
    assert ax.set_xticks([0, 1], ["no", "yes"])
    assert [label.get_text() for label in ax.set_xticklabels(["a", "b"])] == ["a", "b"]
