"""What could mislead the reader of these figures, and what to do about it."""

from collections.abc import Iterator

from fourfold.i18n import _, ngettext
from fourfold.model.confusion import Table
from fourfold.report.blocks import Document, Item, Section
from fourfold.report.notation import count, decimal, number, percent, plain
from fourfold.report.sections.policies import SIDES
from fourfold.report.sections.subgroups import group_name
from fourfold.report.sections.tables import names_of
from fourfold.stats.registry import METRICS
from fourfold.text import listed

Caution = tuple[str, str]

_FEW, _FEW_CLUSTERS = 30, 20
# Youden's index below which even a small sample suggests swapped classes.
_REVERSED = -0.25


def cautions(document: Document) -> list[Document]:
    found: list[Caution] = []
    if "sample" in document:
        found += [*_gaps(document), *_class_sizes(document), *_clusters(document["sample"])]
    if "metrics" in document:
        found += [*_scores(document), *_direction(document), *_counts(document)]
    for side, name in SIDES.items():
        if side in document:
            wording = _("{side}: {text}")
            own = [*_scores(document[side]), *_direction(document[side])]
            found += [(code, wording.format(side=_(name), text=text)) for code, text in own]
    return [{"code": code, "message": message} for code, message in found]


def cautions_section(document: Document) -> Section:
    items = [Item(caution["message"]) for caution in document["cautions"]]
    return Section("cautions", _("Cautions"), items, needs_title=True)


def _gaps(document: Document) -> Iterator[Caution]:
    for name in dict.fromkeys(gap["metric"] for gap in document.get("gaps", ())):
        groups = [group_name(gap["key"]) for gap in document["gaps"] if gap["metric"] == name]
        if "differences" in document:
            message = _(
                "The candidate is worse on {metric} in {groups}, by more than chance explains. "
                "Look at those cases before replacing the baseline."
            )
        else:
            message = _(
                "In {groups}, {metric} is below that of the other groups by more than chance "
                "explains. Do not rely on the overall figure there."
            )
        yield (
            "group_gap",
            message.format(metric=names_of([name], document), groups=listed(groups, 5)),
        )


def _clusters(sample: Document) -> Iterator[Caution]:
    positive, negative = (
        sample.get(f"clusters_with_{c}", _FEW) for c in ("positives", "negatives")
    )
    if min(positive, negative) < _FEW_CLUSTERS:
        message = _(
            "Few clusters have positives ({positive}) or negatives ({negative}), so the intervals "
            "are rough. More clusters help more than more cases in each."
        )
        yield "few_clusters", message.format(positive=count(positive), negative=count(negative))


def _class_sizes(document: Document) -> Iterator[Caution]:
    positives, negatives = (document["sample"][name] for name in ("positives", "negatives"))
    if positives < _FEW:
        message = ngettext(
            "The sample has {n} positive case: too few to say much about misses. Collect more.",
            "The sample has {n} positive cases: too few to say much about misses. Collect more.",
            positives,
        )
        yield "few_positives", message.format(n=count(positives))
    if negatives < _FEW:
        message = ngettext(
            "The sample has {n} negative case: too few to say much about false alarms. "
            "Collect more.",
            "The sample has {n} negative cases: too few to say much about false alarms. "
            "Collect more.",
            negatives,
        )
        yield "few_negatives", message.format(n=count(negatives))


def _scores(document: Document) -> Iterator[Caution]:
    metrics = document["metrics"]
    if "objective" in document:
        message = _(
            "The threshold was chosen on this data, so the matrix, the measures and the verdicts "
            "at it are optimistic. Rely on the figure expected on new data, or evaluate the "
            "threshold on another sample."
        )
        yield "optimistic", message
        yield from _fixed_answers(document)
    if grid := document.get("resolution"):
        message = _(
            "The scores were floored to steps of {step}, which moves the AUC by at most {error}. "
            "Counts at the threshold are exact, the intervals of the AUC and of average "
            "precision allow for the steps, and the measures of probabilities are left out. "
            "For less error, give a smaller --resolution."
        )
        yield (
            "coarse_scores",
            message.format(step=plain(grid["step"]), error=decimal(grid["roc_auc_error"])),
        )
    if "roc_auc" in metrics and number(metrics["roc_auc"]["value"]) < 0.5:
        message = _(
            "The AUC is below 0.5, so the score ranks negatives first. Check the positive "
            "label, and whether --lower-is-positive applies."
        )
        yield "score_reversed", message
    if "brier" in metrics and number(document.get("threshold")) > 1:
        message = _(
            "All the scores are from 0 to 1, so none reaches the threshold. A percentage needs "
            "its sign, as in --threshold 50%."
        )
        yield "threshold_out_of_reach", message
    if "counts" not in document:
        message = _(
            "The scores are not probabilities, so there is no default threshold, and no matrix, "
            "cost or verdict. Give one with --threshold, or choose one with fourfold threshold."
        )
        yield "no_threshold", message
    if metrics.get("log_loss", {}).get("value") == "inf":
        message = _(
            "A probability of exactly 0 or 1 was wrong, which makes the log loss infinite. "
            "Use the Brier score, or keep the probabilities away from 0 and 1."
        )
        yield "certain_and_wrong", message


def _fixed_answers(document: Document) -> Iterator[Caution]:
    objective, counts = document["objective"], Table(**document["counts"])
    if "requirements" in document or not counts.predicted_positives:
        return
    sign = 1 if METRICS[objective["name"]].better == "higher" else -1
    expected = sign * number(objective["expected"]["value"])
    if any(
        sign * number(objective["alternatives"][way]) >= expected for way in ("always", "never")
    ):
        message = _(
            "On new data, this threshold is expected to do no better than always or never "
            "alerting. For this objective, the score is not shown to be of use."
        )
        yield "no_better_than_fixed_answer", message


def _direction(document: Document) -> Iterator[Caution]:
    youden = document["metrics"].get("youden")
    if youden and (number(youden["high"]) < 0 or number(youden["value"]) <= _REVERSED):
        message = _(
            "It alerts on negatives more often than on positives, so the classes may be "
            "reversed. Check which label is positive in each column."
        )
        yield "classes_reversed", message


def _counts(document: Document) -> Iterator[Caution]:
    if "counts" not in document:
        return
    table = Table(**document["counts"])
    commoner = max(table.positives, table.negatives)
    if table.tp + table.tn <= commoner:
        message = _(
            "Accuracy ({accuracy}) is no better than always giving the commoner answer "
            "({commoner}). Judge by recall and precision instead."
        ).format(
            accuracy=percent(document["metrics"]["accuracy"]["value"]),
            commoner=percent(commoner / table.total),
        )
        yield "accuracy_no_better_than_majority", message
    if "at_prevalence" not in document and table.positives and table.negatives:
        message = _(
            "Precision and NPV hold only where {prevalence} of cases are positive, as here. "
            "For another population, give --prevalence."
        ).format(prevalence=percent(table.positives / table.total))
        yield "precision_depends_on_prevalence", message
