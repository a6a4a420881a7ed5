"""The words of each caution, and what to do about it."""

from collections.abc import Callable, Sequence

from fourfold.i18n import _, ngettext
from fourfold.model.finding import Caution
from fourfold.model.findings import Findings
from fourfold.model.metric import MetricRef
from fourfold.model.sample import Slice
from fourfold.report.blocks import Item, Section
from fourfold.report.names import about, group_name, names_of
from fourfold.report.notation import count, decimal, percent, plain
from fourfold.text import listed

# By code, which is the function's name. Each takes the caution's values.
_WORDINGS: dict[str, Callable[..., str]] = {}


def _wording(function: Callable[..., str]) -> Callable[..., str]:
    _WORDINGS[function.__name__] = function
    return function


def message_of(caution: Caution) -> str:
    message = _WORDINGS[caution.code](**caution.values)
    return about(caution.classifier, message) if caution.classifier else message


def cautions_section(found: Findings) -> Section:
    items = [Item(message_of(caution)) for caution in found.cautions]
    return Section("cautions", _("Cautions"), items, needs_title=True)


@_wording
def group_gap(ref: MetricRef, slices: Sequence[Slice], compared: bool) -> str:
    if compared:
        message = _(
            "The candidate is worse on {metric} in {groups}, by more than chance explains. "
            "Look at those cases before replacing the baseline."
        )
    else:
        message = _(
            "In {groups}, {metric} is below that of the other groups by more than chance "
            "explains. Do not rely on the overall figure there."
        )
    return message.format(metric=names_of([ref]), groups=listed(map(group_name, slices), 5))


@_wording
def few_clusters(positive: int, negative: int) -> str:
    return _(
        "Few clusters have positives ({positive}) or negatives ({negative}), so the intervals "
        "are rough. More clusters help more than more cases in each."
    ).format(positive=count(positive), negative=count(negative))


@_wording
def few_positives(n: int) -> str:
    return ngettext(
        "The sample has {n} positive case: too few to say much about misses. Collect more.",
        "The sample has {n} positive cases: too few to say much about misses. Collect more.",
        n,
    ).format(n=count(n))


@_wording
def few_negatives(n: int) -> str:
    return ngettext(
        "The sample has {n} negative case: too few to say much about false alarms. Collect more.",
        "The sample has {n} negative cases: too few to say much about false alarms. Collect more.",
        n,
    ).format(n=count(n))


@_wording
def optimistic() -> str:
    return _(
        "The threshold was chosen on this data, so the matrix, the measures and the verdicts "
        "at it are optimistic. Rely on the figure expected on new data, or evaluate the "
        "threshold on another sample."
    )


@_wording
def no_better_than_fixed_answer() -> str:
    return _(
        "On new data, this threshold is expected to do no better than always or never "
        "alerting. For this objective, the score is not shown to be of use."
    )


@_wording
def coarse_scores(step: float, error: float) -> str:
    return _(
        "The scores were floored to steps of {step}, which moves the AUC by at most {error}. "
        "Counts at the threshold are exact, the intervals of the AUC and of average "
        "precision allow for the steps, and the measures of probabilities are left out. "
        "For less error, give a smaller --resolution."
    ).format(step=plain(step), error=decimal(error))


@_wording
def score_reversed() -> str:
    return _(
        "The AUC is below 0.5, so the score ranks negatives first. Check the positive "
        "label, and whether --lower-is-positive applies."
    )


@_wording
def threshold_out_of_reach() -> str:
    return _(
        "All the scores are from 0 to 1, so none reaches the threshold. A percentage needs "
        "its sign, as in --threshold 50%."
    )


@_wording
def no_threshold() -> str:
    return _(
        "The scores are not probabilities, so there is no default threshold, and no matrix, "
        "cost or verdict. Give one with --threshold, or choose one with fourfold threshold."
    )


@_wording
def certain_and_wrong() -> str:
    return _(
        "A probability of exactly 0 or 1 was wrong, which makes the log loss infinite. "
        "Use the Brier score, or keep the probabilities away from 0 and 1."
    )


@_wording
def classes_reversed() -> str:
    return _(
        "It alerts on negatives more often than on positives, so the classes may be "
        "reversed. Check which label is positive in each column."
    )


@_wording
def accuracy_no_better_than_majority(accuracy: float, commoner: float) -> str:
    return _(
        "Accuracy ({accuracy}) is no better than always giving the commoner answer "
        "({commoner}). Judge by recall and precision instead."
    ).format(accuracy=percent(accuracy), commoner=percent(commoner))


@_wording
def precision_depends_on_prevalence(prevalence: float) -> str:
    return _(
        "Precision and NPV hold only where {prevalence} of cases are positive, as here. "
        "For another population, give --prevalence."
    ).format(prevalence=percent(prevalence))
