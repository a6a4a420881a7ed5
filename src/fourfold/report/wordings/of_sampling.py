"""The cautions about how the cases were sampled and labelled."""

from collections.abc import Mapping, Sequence
from typing import Any

from fourfold.core.metric import MetricRef
from fourfold.i18n import N_, _, ngettext
from fourfold.report.names import group_name, names_of
from fourfold.report.notation import count, decimal, percent
from fourfold.report.wordings.catalogue import wording
from fourfold.report.wordings.of_time import thinning_labels
from fourfold.stats.registry import METRICS
from fourfold.text import listed, quoted

_FOR_UNEVEN_LABELS = {
    "strata": N_(
        "If the prediction alone decided who got a label, [[give --partly-labelled; if something "
        "else did, such as an earlier model, add --labelled-by|the analysis can be run again to "
        "allow for that]]."
    ),
    "decisions": N_(
        "[[Give --partly-labelled, and name with --pred the column of|A correction needs]] the "
        "decisions that led to a label."
    ),
    "studies": N_(
        "[[Evaluate each study by itself, with --partly-labelled|Each study would need its own "
        "correction]]."
    ),
    "weights": N_(
        "[[If you know|A correction needs]] each row's chance of a label[[, give its inverse to "
        "--weight]]."
    ),
    "labels": N_(
        "Nothing can correct that until some rows with each answer, picked at random, have a label."
    ),
}


@wording
def few_clusters(positive: int, negative: int) -> str:
    return _(
        "Few clusters have positives ({positive}) or negatives ({negative}), so the intervals "
        "are rough. More clusters help more than more cases in each."
    ).format(positive=count(positive), negative=count(negative))


@wording
def few_readers(n: int) -> str:
    return _(
        "With only {n} readers, little shows how much readers differ, so the intervals are rough. "
        "More readers help more than more cases."
    ).format(n=count(n))


@wording
def readers_lack_a_class(names: Sequence[str]) -> str:
    return _(
        "Some readers read only one class: {names}. They are left out of the means that need the "
        "other."
    ).format(names=listed(names))


@wording
def few_studies(n: int) -> str:
    return ngettext(
        "Recall or specificity rests on {n} study, which cannot show how much studies differ. The "
        "limits are therefore wide or absent; the table of studies has that study's own.",
        "Recall or specificity rests on {n} studies, too few to show how much studies differ. The "
        "limits are therefore wide or absent. More studies help more than larger ones.",
        n,
    ).format(n=count(n))


@wording
def rows_repeat_cases(times: int, studies: bool = False) -> str:
    if studies:
        return _(
            "A study has {times} rows with the same numbers of positives and negatives, as when it "
            "reports several thresholds, so its cases count {times} times. Keep one row for each."
        ).format(times=count(times))
    return _(
        "The same numbers of positives and negatives come back in {times} rows, so these look like "
        "one sample under several thresholds or models, and adding them counts each case {times} "
        "times. [[Name the column that tells the rows apart with --by; or, if they are different "
        "cases, give --cluster none|Unless they are independent, the rows should be analysed "
        "apart]]."
    ).format(times=count(times))


@wording
def folds_repeat_cases(times: int) -> str:
    return _(
        "The numbers of cases in the folds look like {times} repeats of a cross-validation. Then "
        "each case counts {times} times, and the intervals are too narrow. [[Name the column of "
        "repeats with --repeat, even if it has one value; or that of patients with --cluster|The "
        "analysis should be run again, allowing for the repeats]]."
    ).format(times=count(times))


@wording
def clusters_span_folds(n: int) -> str:
    return _(
        "Some clusters ({n}) are in several folds. A model was then tested on clusters that it had "
        "learnt from, which flatters it on new ones. [[Split by cluster, as GroupKFold does; or, "
        "if the rows hold several repeats, name their column with --repeat|Each cluster should be "
        "kept within one fold]]."
    ).format(n=count(n))


@wording
def folds_lack_a_class(n: int, folds: int) -> str:
    if n == folds:
        return _(
            "No fold has both classes, as in leave-one-out. Scores are ranked only within a fold, "
            "so there is no AUC or average precision. Use larger folds, stratified by class."
        )
    return _(
        "The AUC and average precision leave out the folds that have only one class ({n} of "
        "{folds}). Use larger folds, stratified by class."
    ).format(n=count(n), folds=count(folds))


def _who_has_a_label(values: Mapping[str, Any]) -> str:
    shares = {"share": percent(values["share"]), "rest": percent(values["rest"])}
    if "group" in values:
        said = _("{share} of those in {group} have a truth, against {rest} of the others.")
        return said.format(group=group_name(values["group"]), **shares)
    if "above" in values:
        said = _(
            "{share} of those that score over {score} have a truth, against {rest} of the others."
        )
        return said.format(score=decimal(values["above"]), **shares)
    if values["whose"]:
        said = _("{share} of the alerts of {name} have a truth, against {rest} of the other cases.")
        return said.format(name=quoted(values["whose"]), **shares)
    return _("{share} of the alerts have a truth, against {rest} of the other cases.").format(
        **shares
    )


@wording
def labels_depend_on_prediction(**values: Any) -> str:
    if "thinning" in values:
        return thinning_labels(**values)
    evidence = _who_has_a_label(values)
    if where := values.get("within"):
        evidence = _("in {group}, {text}").format(group=quoted(group_name(where)), text=evidence)
    said = _(
        "The cases were not labelled evenly: {evidence} So the labelled rows alone would give "
        "wrong figures."
    )
    return f"{said.format(evidence=evidence)} {_(_FOR_UNEVEN_LABELS[values['remedy']])}"


@wording
def labels_depend_on_more(**values: Any) -> str:
    return _(
        "Even cases with the same prediction were not labelled evenly: {evidence} [[Name what "
        "decided it with --labelled-by: a column of sites, of earlier decisions or of score "
        "bands|A correction needs to know what decided it, such as the site, an earlier decision "
        "or the score]]."
    ).format(evidence=_who_has_a_label(values))


@wording
def few_labels(n: int) -> str:
    return ngettext(
        "In one kind of case, only {n} label stands for all the rest, so intervals are rough.",
        "In one kind of case, only {n} labels stand for all the rest, so intervals are rough.",
        n,
    ).format(n=count(n))


@wording
def rows_disagree(metrics: Sequence[str], grouped: bool) -> str:
    if grouped:
        message = _(
            "Within the groups, the rows differ in {metrics} by more than chance explains, so "
            "adding them up gives intervals that are too narrow. [[Name the column that tells them "
            "apart with another --by, or pool them with --study instead|They should be analysed "
            "apart, or pooled as separate studies]]."
        )
    else:
        message = _(
            "The rows differ in {metrics} by more than chance explains, so adding them up gives "
            "intervals that are too narrow. [[If they are studies or sites, name their column with "
            "--study; if they are parts of one sample, with --by|They should be analysed apart "
            "or, if they are studies or sites, pooled in a meta-analysis]]."
        )
    return message.format(metrics=names_of(MetricRef(METRICS[name]) for name in metrics))


@wording
def groups_may_repeat_cases(tables: bool) -> str:
    if tables:
        return _(
            "Every group has the same numbers of positives and negatives. If they are the same "
            "cases, read only the table of groups: the other figures count each case several "
            "times.[[ If they are not, give --cluster none.]]"
        )
    return _(
        "Every group has the same numbers of positives and negatives. If they are the same cases, "
        "the overall intervals are too narrow[[: name the column of cases with --cluster. If they "
        "are not, give --cluster none]]."
    )


@wording
def studies_in_several_groups() -> str:
    return _(
        "Some studies are in several groups, which may be several tests on the same cases. So each "
        "group is pooled by itself, and there is no figure for all of them together.[[ To judge a "
        "rule in each, give it to --require-each.]]"
    )
