"""The lesson on the confusion matrix. The address of each step holds all that it shows."""

import secrets
from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from flask import Blueprint, g, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from fourfold.app.fields import Problem
from fourfold.client import exercises, teaching
from fourfold.client.teaching import Worked
from fourfold.errors import InputError
from fourfold.i18n import N_, vocabulary

pages = Blueprint("lesson", __name__, url_prefix="/learn")

_STEPS = {
    "errors": N_("Two errors"),
    "measures": N_("The measures"),
    "threshold": N_("The threshold"),
    "prevalence": N_("Prevalence"),
    "practice": N_("Exercises"),
}
_SMEAR = {"tp": 190, "fp": 210, "fn": 10, "tn": 3590}
_NIGHTS, _FIRES = 10_000, 20
# Each with the fires that it finds, and its false alarms.
_DETECTORS = {
    "silent": (N_("Never rings"), 0, 0),
    "calm": (N_("Calm"), 12, 5),
    "watchful": (N_("Watchful"), 17, 100),
    "nervous": (N_("Nervous"), 19, 600),
}
_MEASURES = {
    "recall": N_("Recall (sensitivity)"),
    "precision": N_("Precision (PPV)"),
    "specificity": N_("Specificity"),
    "npv": N_("Negative predictive value"),
    "error_rate": N_("Error rate"),
    "f1": N_("F-measure (F1)"),
}
# By the distance between the means of the two kinds of case.
_GAPS = {"8": N_("Wide"), "20": N_("Moderate"), "36": N_("Slight")}
_PREVALENCES = (0.001, 0.002, 0.005, 0.01, 0.02, *(step / 20 for step in range(1, 20)))
_MOST_COST, _HIGHEST_SCORE, _LONGEST_TEXT, _SEEDS = 500, 100, 40, 1_000_000


@pages.before_request
def _in_its_own_words() -> None:
    """The lesson gives a measure's other name itself, so the vocabulary is not the reader's."""
    g.words.enter_context(vocabulary("ml"))


def _chosen(name: str, choices: Mapping[str, Any], usual: str) -> str:
    return request.args[name] if request.args.get(name) in choices else usual


def _position(name: str, lowest: int, highest: int, usual: int) -> int:
    """That of a slider, which can be no further than its ends."""
    return min(max(request.args.get(name, usual, type=int), lowest), highest)


def _typed(name: str, usual: str = "") -> str:
    """A field that a form left out was emptied; one that a link leaves out has its usual value."""
    return request.args.get(name, "" if "typed" in request.args else usual).strip()


def _step(step: str, state: dict[str, Any], **values: Any) -> str:
    names = list(_STEPS)
    return render_template(
        f"lesson_{step}.html",
        page="learn",
        steps=_STEPS,
        step=step,
        following=next(iter(names[names.index(step) + 1 :]), None),
        state=state,
        address=url_for(f".{step}", **state),
        count=teaching.count,
        percent=teaching.percent,
        **values,
    )


@pages.get("")
def errors() -> str:
    chosen, cost = _chosen("detector", _DETECTORS, "calm"), _position("cost", 1, _MOST_COST, 1)
    rates = "false_positive_rate", "false_negative_rate", "recall"
    worked = {
        name: Worked.of(*rates, tp=tp, fp=fp, fn=_FIRES - tp, tn=_NIGHTS - _FIRES - fp)
        for name, (_title, tp, fp) in _DETECTORS.items()
    }
    return _step(
        "errors",
        {"detector": chosen, "cost": cost},
        titles={name: each[0] for name, each in _DETECTORS.items()},
        detectors={name: each.result.counts for name, each in worked.items()},
        costs={name: each.total_cost(cost) for name, each in worked.items()},
        worked=worked[chosen],
        most=_MOST_COST,
    )


def _worked(*names: str, **keywords: Any) -> dict[str, Any]:
    """The working of what was typed, or else the problem with it."""
    try:
        return {"worked": Worked.of(*names, **keywords), "problem": None}
    except InputError as error:
        return {"worked": None, "problem": Problem.of(error)}


@pages.get("/measures")
def measures() -> str:
    cells = {name: _typed(name, str(usual)) for name, usual in _SMEAR.items()}
    chosen = _chosen("measure", _MEASURES, "recall")
    state = cells | {"measure": chosen}
    return _step("measures", state, measures=_MEASURES, **_worked(chosen, **cells))


@cache
def _shapes(gap: int, at: int) -> dict[str, str]:
    """As SVG paths: each cell's part of the two histograms, and the ROC curve."""
    scores = teaching.synthetic_scores(gap)
    shapes = {"tp": "", "fp": "", "fn": "", "tn": ""}
    halves = (scores.positives, -1, ("fn", "tp")), (scores.negatives, 1, ("tn", "fp"))
    for cases, up, cells in halves:
        for score, n in cases.items():
            shapes[cells[score >= at]] += f"M{4 * score} 90v{4 * up * n}h4V90z"
    points = (f"{200 * alarms:.1f} {200 - 200 * recall:.1f}" for _at, alarms, recall in scores.roc)
    return shapes | {"roc": "M" + "L".join(points)}


@pages.get("/threshold")
def threshold() -> str:
    at, gap = _position("threshold", 0, _HIGHEST_SCORE, 50), _chosen("gap", _GAPS, "20")
    scores = teaching.synthetic_scores(int(gap))
    return _step(
        "threshold",
        {"threshold": at, "gap": gap},
        gaps=_GAPS,
        area=scores.area,
        shapes=_shapes(int(gap), at),
        worked=Worked.of("recall", "false_positive_rate", "precision", **vars(scores.counts(at))),
    )


@pages.get("/prevalence")
def prevalence() -> str:
    typed = _typed("prevalence", teaching.stated(0.05))
    smear = partial(_worked, "precision", "npv", "recall", "specificity", **_SMEAR)
    if "prevalence" not in request.args:
        # The page is being opened: have each stop of its slider ready before a class drags it.
        for stop in map(teaching.stated, _PREVALENCES):
            smear(prevalence=stop)["worked"].prepare()
    found = smear(prevalence=typed)
    cells = found["worked"] and found["worked"].cells
    here = cells.positives / cells.total if cells else 0
    return _step(
        "prevalence",
        {"prevalence": typed},
        stops=[*map(teaching.stated, _PREVALENCES)],
        stop=min(range(len(_PREVALENCES)), key=lambda at: abs(_PREVALENCES[at] - here)),
        smear=_SMEAR,
        **found,
    )


@pages.get("/exercises")
def practice() -> str | Response:
    if not (seed := _typed("seed")[:_LONGEST_TEXT]):
        fresh = url_for(".practice", seed=secrets.randbelow(_SEEDS))
        return redirect(fresh, 303)
    story, counts = exercises.exercise(seed)
    answers = {name: _typed(name) for name in exercises.ASKED}
    return _step(
        "practice",
        {"seed": seed, **answers},
        story=story,
        measures={name: _MEASURES[name] for name in answers},
        marks={name: exercises.mark(text, name, counts) for name, text in answers.items() if text},
        worked=Worked.of(*answers, **vars(counts)),
    )
