"""The words of each caution, and what to do about it."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any

from fourfold.errors import option
from fourfold.i18n import _, ngettext
from fourfold.model.finding import Caution
from fourfold.model.findings import Findings, SampleFindings
from fourfold.model.metric import MetricRef
from fourfold.model.sample import Slice
from fourfold.options.slots import SLOTS, Slot
from fourfold.report.blocks import Item, Section, Sentence
from fourfold.report.names import about, group_name, names_of
from fourfold.report.notation import count, decimal, exact, percent, plain
from fourfold.stats.registry import METRICS
from fourfold.text import listed, printable, quoted

# These cannot be told from sound data, so they only advise, but before the totals.
_BEFORE = ("groups_may_repeat_cases", "spellings_joined")
_MOST_ALIKE = 2
# By code, which is the function's name. Each takes the caution's values.
_WORDINGS: dict[str, Callable[..., str]] = {}
# Loaded on demand, as most reports need neither.
_WORDED_ELSEWHERE = ("classes.class_advice", "in_use.over_time")


def wording(function: Callable[..., str]) -> Callable[..., str]:
    _WORDINGS[function.__name__] = function
    return function


def message_of(caution: Caution) -> str:
    if caution.code not in _WORDINGS:
        for module in _WORDED_ELSEWHERE:
            import_module(f"{__package__}.{module}")
    message = _WORDINGS[caution.code](**caution.values)
    return about(caution.classifier, message) if caution.classifier else message


def _briefly(cautions: Iterable[Caution]) -> Iterator[str]:
    """What holds for many classifiers is said of a few, and the others are only named."""
    alike: dict[str, list[Caution]] = {}
    listed_in_full = []
    for caution in cautions:
        same = alike.setdefault(caution.code, []) if caution.classifier else []
        same.append(caution)
        listed_in_full += [caution] * (len(same) <= _MOST_ALIKE)
    for caution in listed_in_full:
        message, same = message_of(caution), alike.get(caution.code, [])
        if (others := same[_MOST_ALIKE:]) and caution is same[_MOST_ALIKE - 1]:
            names = listed((each.classifier.name for each in others if each.classifier), 10)
            message = _("{text} (The same for {names}.)").format(text=message, names=names)
        yield message


def doubts_section(found: Findings) -> Section:
    doubts = _briefly(caution for caution in found.cautions if caution.undermines)
    said = [Sentence(_("Caution. {message}").format(message=text), "doubt") for text in doubts]
    said += [
        Sentence(message_of(c), "open")
        for c in found.cautions
        if c.code in _BEFORE and not c.undermines
    ]
    return Section("doubts", "", said)


def beside_the_answer(found: SampleFindings) -> list[Caution]:
    """They leave the answer standing, but a reader who stops there must have them."""
    codes: tuple[str, ...] = (
        ("miscalibrated", "group_gap") if found.overall.compared else ("few_studies",)
    )
    codes = (*codes, "trend")
    return [each for each in found.cautions if each.code in codes and not each.undermines]


def cautions_section(found: Findings) -> Section:
    said = beside_the_answer(found) if isinstance(found, SampleFindings) else []
    rest = (
        each
        for each in found.cautions
        if not each.undermines and each not in said and each.code not in _BEFORE
    )
    return Section("cautions", _("Cautions"), [*map(Item, _briefly(rest))], True)


def at_face_value(sentence: str) -> str:
    return _("At face value, which the caution above puts in doubt: {text}").format(
        text=sentence[0].lower() + sentence[1:]
    )


@wording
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


@wording
def few_clusters(positive: int, negative: int) -> str:
    return _(
        "Few clusters have positives ({positive}) or negatives ({negative}), so the intervals "
        "are rough. More clusters help more than more cases in each."
    ).format(positive=count(positive), negative=count(negative))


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
def few_positives(n: int) -> str:
    return ngettext(
        "The sample has {n} positive case: too few to say much about misses. Collect more.",
        "The sample has {n} positive cases: too few to say much about misses. Collect more.",
        n,
    ).format(n=count(n))


@wording
def few_negatives(n: int) -> str:
    return ngettext(
        "The sample has {n} negative case: too few to say much about false alarms. Collect more.",
        "The sample has {n} negative cases: too few to say much about false alarms. Collect more.",
        n,
    ).format(n=count(n))


@wording
def optimistic() -> str:
    return _(
        "The threshold was chosen on this data, so the matrix, the measures and the verdicts "
        "at it are optimistic. Rely on the figure expected on new data, or evaluate the "
        "threshold on another sample."
    )


@wording
def no_better_than_fixed_answer(
    objective: MetricRef,
    answer: str | None = None,
    share: float = 1.0,
    rule: str | None = None,
    members: str | None = None,
    needed: int = 0,
    present: int = 0,
) -> str:
    if answer is None:
        return _(
            "On new data, this threshold is expected to do no better than always or never "
            "alerting. For this objective, the score is not shown to be of use."
        )
    if answer == "positive":
        effect = _(
            "This threshold alerts on {share} of the negatives, so it does little more than always "
            "alerting."
        )
    else:
        effect = _(
            "This threshold misses {share} of the positives, so it does little more than never "
            "alerting."
        )
    if rule is None and objective.metric.needs == "costs":
        cause = _("At these costs, that is the cheapest. Check them.")
    elif rule is None:
        cause = _(
            "Nothing else was asked for than {metric}. Weigh both errors with --cost-fn, or add a "
            "rule with --require."
        )
    elif members == "positives":
        cause = _(
            "The rule {rule} forced it: with {present} positives, it leaves little room for "
            "misses. About {needed} positives would leave more; or else relax the rule."
        )
    elif members == "negatives":
        cause = _(
            "The rule {rule} forced it: with {present} negatives, it leaves little room for "
            "false alarms. About {needed} negatives would leave more; or else relax the rule."
        )
    else:
        cause = _("The rule {rule} forced it. Relax the rule, or find a better score.")
    return f"{effect} {cause}".format(
        share=percent(share),
        metric=names_of([objective]),
        rule=printable(rule),
        needed=count(needed),
        present=count(present),
    )


@wording
def miscalibrated(expected: float, observed: float, lower: bool, keyword: str | None) -> str:
    evidence = _(
        "The scores do not behave as probabilities: among cases whose scores average {score}, "
        "{observed} are positive."
    ).format(score=decimal(1 - expected if lower else expected), observed=percent(observed))
    if keyword:
        return f"{evidence} " + _(
            "So the default threshold of 0.5 may not suit them. Give {option}, or say what they "
            "are with --score-type measurement or --score-type probability."
        ).format(option=option(keyword))
    return f"{evidence} " + _(
        "Do not read them as risks. If they were never meant as such, give "
        "--score-type measurement."
    )


@wording
def score_is_confidence(guessed: str | None, to_name: tuple[str, ...]) -> str:
    said = [
        _(
            "No score is below 0.5, so it looks like the probability of the predicted label, as "
            "Weka, PyCaret and Hugging Face save it, and not that of a positive."
        )
    ]
    if guessed:
        said.append(
            _(
                "Column {name} was taken for the truth, but may be the model's own answer: name "
                "the truth with --truth."
            ).format(name=quoted(guessed))
        )
    if to_name:
        remedy = _(
            "If so, name both columns with {options}, and give --score-type confidence. If not, "
            "give --score-type probability or --score-type measurement."
        ).format(options=option(*to_name, joined_by=_(" and ")))
    else:
        remedy = _(
            "Give --score-type confidence to turn it into the probability of a positive, or "
            "--score-type probability if it is that already."
        )
    said.append(remedy)
    return " ".join(said)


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
        "times. Name the column that tells the rows apart with --by."
    ).format(times=count(times))


@wording
def folds_repeat_cases(times: int) -> str:
    return _(
        "The numbers of cases in the folds look like {times} repeats of a cross-validation. Then "
        "each case counts {times} times, and the intervals are too narrow. Name the column of "
        "repeats with --repeat, even if it has one value; or that of patients with --cluster."
    ).format(times=count(times))


@wording
def clusters_span_folds(n: int) -> str:
    return _(
        "Some clusters ({n}) are in several folds. A model was then tested on clusters that it "
        "had learnt from, which flatters it on new ones. Split by cluster, as GroupKFold does; "
        "or, if the rows hold several repeats, name their column with --repeat."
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
    return _(
        "The cases were not labelled evenly: {evidence} So the labelled rows alone give wrong "
        "figures, above all for recall and specificity. Give --partly-labelled, and "
        "--labelled-by if something else, such as an earlier model, chose the cases."
    ).format(evidence=_who_has_a_label(values))


@wording
def labels_depend_on_more(**values: Any) -> str:
    return _(
        "Even cases with the same prediction were not labelled evenly: {evidence} Name what "
        "decided it with --labelled-by: a column of sites, of earlier decisions or of score bands."
    ).format(evidence=_who_has_a_label(values))


@wording
def indeterminate_cases(share: float, validated: float | None) -> str:
    if validated is None:
        return _(
            "{share} of the cases have an indeterminate result. Check that the validation met as "
            "many, and counted them in the same way."
        ).format(share=percent(share))
    return _(
        "{share} of the cases have an indeterminate result, against {validated} in the validation, "
        "so its recall and specificity do not carry over. Find out why, or run those cases again."
    ).format(share=percent(share), validated=percent(validated))


@wording
def abstains(positives: float, negatives: float) -> str:
    return _(
        "It gave no answer on {positives} of the positives and {negatives} of the negatives, which "
        "are left out for all. If those were its hard cases, that flatters it. Complete its "
        "answers, or accept that with --missing drop."
    ).format(positives=percent(positives), negatives=percent(negatives))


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
            "adding them up gives intervals that are too narrow. Name the column that tells them "
            "apart with another --by, or pool them with --study instead."
        )
    else:
        message = _(
            "The rows differ in {metrics} by more than chance explains, so adding them up gives "
            "intervals that are too narrow. If they are studies or sites, name their column with "
            "--study; if they are parts of one sample, with --by."
        )
    return message.format(metrics=names_of(MetricRef(METRICS[name]) for name in metrics))


@wording
def groups_may_repeat_cases(tables: bool, classes: bool = False) -> str:
    if classes:
        return _(
            "Every group has as many cases of each class. If they are the same cases, name the "
            "column of cases with --cluster, or the intervals will be too narrow."
        )
    if tables:
        return _(
            "Every group has the same numbers of positives and negatives. If they are the same "
            "cases, read only the table of groups: the other figures count each case several times."
        )
    return _(
        "Every group has the same numbers of positives and negatives. If they are the same cases, "
        "name the column of cases with --cluster, or the intervals will be too narrow."
    )


@wording
def validation_conflicts(below: bool, bound: float, slices: Sequence[Slice]) -> str:
    if below:
        evidence = _(
            "Fewer cases are flagged than false alarms alone would give ({bound} in the "
            "validation)."
        )
    else:
        evidence = _(
            "More cases are flagged than if all were positive ({bound} in the validation)."
        )
    where = _("That is so in {groups}.").format(groups=listed(map(group_name, slices), 5))
    remedy = _(
        "So the validation does not hold for these cases. Check that the classifier, its threshold "
        "and its positive label are the same in both, or validate it on some of these cases."
    )
    return " ".join([evidence.format(bound=percent(bound)), *[where] * bool(slices), remedy])


@wording
def validation_undermined(cause: Caution) -> str:
    return _("The validation is itself in doubt. {cause}").format(cause=message_of(cause))


@wording
def validation_tuned() -> str:
    return _(
        "The threshold was chosen on the validation's own cases, so its recall and specificity are "
        "optimistic, and the rate is biased. Evaluate that threshold on other cases."
    )


@wording
def scores_on_two_scales() -> str:
    return _(
        "Between the cases and the validation, one has scores from 0 to 1 and the other does not, "
        "so one threshold cannot mean the same in both. Put them on one scale."
    )


@wording
def threshold_unchecked(threshold: float) -> str:
    return _(
        "Between the cases and the validation, one has yes/no answers and the other has scores. "
        "The rate holds only if those answers came from the same threshold, {threshold}."
    ).format(threshold=exact(threshold))


@wording
def cases_have_truth(name: str) -> str:
    return _(
        "The cases have a truth in column {name}, which was not used. Evaluating them gives their "
        "true rate with no other validation; add --partly-labelled if only some have it."
    ).format(name=quoted(name))


@wording
def threshold_off_scale(keyword: str, threshold: float) -> str:
    return _(
        "The threshold is {threshold}, but the scores seem to run from 0 to 100. If they are "
        "percentages, give {option} {rescaled}, with no sign; "
        "if not, give --score-type measurement."
    ).format(threshold=exact(threshold), option=option(keyword), rescaled=plain(100 * threshold))


@wording
def coarse_scores(step: float, error: float) -> str:
    return _(
        "The scores were floored to steps of {step}, which moves the AUC by at most {error}. "
        "Counts at the threshold are exact, the intervals of the AUC and of average "
        "precision allow for the steps, and the measures of probabilities are left out. "
        "For less error, give a smaller --resolution."
    ).format(step=plain(step), error=decimal(error))


@wording
def score_reversed(name: str | None) -> str:
    if name:
        return _(
            "The AUC is below 0.5, so the score ranks negatives first. If it is lower in "
            "positives, give --lower-is-positive-for {name}"
        ).format(name=shlex.quote(printable(name, 300)))
    return _(
        "The AUC is below 0.5, so the score ranks negatives first. Check the positive "
        "label, and whether --lower-is-positive applies."
    )


@wording
def threshold_out_of_reach() -> str:
    return _(
        "All the scores are from 0 to 1, so none reaches the threshold. A percentage needs "
        "its sign, as in --threshold 50%."
    )


@wording
def no_threshold(slot: Slot) -> str:
    if slot.is_numbered:
        return _(
            "The scores are not probabilities, so they give no alerts without --threshold-for."
        )
    if slot != SLOTS[0]:
        return _(
            "The scores are not probabilities, so there is no default threshold, and nothing from "
            "counts to compare. Give a threshold with --baseline-threshold."
        )
    return _(
        "The scores are not probabilities, so there is no default threshold, and no matrix, "
        "cost or verdict. Give one with --threshold, or choose one with fourfold threshold."
    )


@wording
def certain_and_wrong(n: int) -> str:
    return ngettext(
        "In {n} case, a probability of exactly 0 or 1 was wrong, which makes the log loss "
        "infinite. Use the Brier score, or keep the probabilities away from 0 and 1.",
        "In {n} cases, a probability of exactly 0 or 1 was wrong, which makes the log loss "
        "infinite. Use the Brier score, or keep the probabilities away from 0 and 1.",
        n,
    ).format(n=count(n))


@wording
def classes_reversed() -> str:
    return _(
        "It alerts on negatives more often than on positives, so the classes may be "
        "reversed. Check which label is positive in each column."
    )


@wording
def accuracy_no_better_than_majority(accuracy: float, commoner: float) -> str:
    return _(
        "Accuracy ({accuracy}) is no better than always giving the commoner answer "
        "({commoner}). Judge by recall and precision instead."
    ).format(accuracy=percent(accuracy), commoner=percent(commoner))


@wording
def precision_depends_on_prevalence(prevalence: float) -> str:
    return _(
        "Precision and NPV hold only where {prevalence} of cases are positive, as here. "
        "For another population, give --prevalence."
    ).format(prevalence=percent(prevalence))
