"""Examples that open in one click. All their data are synthetic."""

from importlib.resources import files
from typing import Any, NamedTuple

from flask import Blueprint, abort, g, redirect, render_template, url_for
from werkzeug.wrappers import Response

from fourfold.app.data_pages import add_run, store
from fourfold.app.fields import Typed
from fourfold.app.uploads import Submission
from fourfold.i18n import N_, _

pages = Blueprint("examples", __name__, url_prefix="/examples")


class Example(NamedTuple):
    title: str
    lesson: str
    # A typed page; or, with a file, a question.
    page: str
    fields: dict[str, str]
    file: str = ""
    vocabulary: str = "clinical"
    # What the report calls the file's columns.
    names: tuple[str, ...] = ()

    @property
    def typed(self) -> Typed:
        typed = {name: [value] for name, value in self.fields.items()}
        return typed | {"title": [self.title], "name": [*self.names]} if self.file else typed


EXAMPLES = {
    "smear": Example(
        N_("The smear test"),
        N_(
            "Of 4,000 women, 200 have a lesion. The smear finds 95% of those and clears 94.5% of "
            "the others, yet half its positive results are wrong: the healthy are 19 times as "
            "many. It can screen, but not diagnose. Lower the prevalence, and watch what a "
            "positive result is worth."
        ),
        "counts",
        {"tp": "190", "fp": "210", "fn": "10", "tn": "3590"},
    ),
    "alarm": Example(
        N_("The fire alarm"),
        N_(
            "A detector gives a probability of fire on 5,000 nights. If a missed fire costs as "
            "much as 200 false alarms, the usual threshold of 0.5 costs more than ringing every "
            "night. The best one is far lower, and most of its alarms are false. When errors are "
            "not equal, judge by their cost."
        ),
        "threshold",
        {"truth": "fire", "score": "p", "cost_fn": "200", "cost_fp": "1"},
        "alarms.csv",
        "ml",
        (N_("p=Detector"),),
    ),
    "rare": Example(
        N_("A rare disease"),
        N_(
            "A test is 99% sensitive and 95% specific, and one person in 1,000 has the disease. "
            "Most people guess that a positive result is nearly always right. It is right about "
            "once in 50."
        ),
        "rates",
        {"recall": "99%", "specificity": "95%", "prevalence": "1/1000"},
    ),
    "throat": Example(
        N_("A rapid test, from a workbook"),
        N_(
            "A rapid test for strep throat is checked against culture in 420 children, in three "
            "centres. The report gives its predictive values where 30% of sore throats are "
            "strep, and shows that the centres differ no more than chance explains."
        ),
        "evaluate",
        {"truth": "Culture", "pred": "TDR", "by": "Centre", "prevalence": "30%"},
        "angine.xlsx",
    ),
    "two": Example(
        N_("A new detector against the old one"),
        N_(
            "Both watched the same nights, so they are compared night by night. A difference "
            "counts only where its whole interval is on one side of zero. “No difference is "
            "shown” does not mean that there is none."
        ),
        "compare",
        {"truth": "fire", "score": "p", "baseline_score": "p_old"}
        | {"threshold": "0.02", "baseline_threshold": "0.02"},
        "alarms.csv",
        "ml",
        (N_("p=New detector"), N_("p_old=Old detector")),
    ),
    "survey": Example(
        N_("A survey with an imperfect test"),
        N_(
            "A test is positive in 180 people of 1,000. Some of those results are false, and "
            "some people are missed, so the true rate is not 18%. A validation on 300 others "
            "corrects it, and widens its interval."
        ),
        "rate",
        {"alerts": "180", "total": "1000", "tp": "90", "fp": "10", "fn": "10", "tn": "190"},
    ),
    "studies": Example(
        N_("Several studies of one test"),
        N_(
            "Adding up studies that differ gives intervals that are far too narrow. The report "
            "describes the typical study, and the much wider range to expect in a new one."
        ),
        "evaluate",
        {"study": "study"},
        "studies.csv",
    ),
    "birds": Example(
        N_("Five kinds of birdsong"),
        N_(
            "With more than two classes, one share of right answers hides which are confused. "
            "Each class has its own 2×2 table, against all the rest."
        ),
        "classes",
        {"truth": "bird", "pred": "heard"},
        "birds.csv",
        "ml",
    ),
}


def lesson_for(name: str, page: str, typed: Typed) -> str:
    """That example's lesson while the page has its fields and no other, or else the empty text."""
    example = EXAMPLES.get(name)
    filled = {field: values for field, values in typed.items() if any(values)}
    return _(example.lesson) if example and (example.page, example.typed) == (page, filled) else ""


@pages.get("")
def index() -> str:
    return render_template("examples.html", page="examples", examples=EXAMPLES)


@pages.get("/<name>")
def show(name: str) -> Response:
    example = EXAMPLES.get(name) or abort(404)
    if not example.file:
        values: dict[str, Any] = example.fields | {
            "example": name,
            "vocabulary": example.vocabulary,
        }
        return redirect(url_for("typed.form", page=example.page, **values), 303)
    opened = (u for u in store().of(g.browser) if u.runs and u.runs[0].lesson == example.lesson)
    if not (upload := next(opened, None)):
        with files("fourfold.app").joinpath("examples", example.file).open("rb") as content:
            upload = store().add(g.browser, example.file, content)
        run = Submission(example.page, example.typed, None, example.lesson)
        upload.question, upload.drafts[example.page] = example.page, run.translated().typed
        add_run(upload, run)
    return redirect(url_for("data.result", id=upload.id, run=1, vocabulary=example.vocabulary), 303)
