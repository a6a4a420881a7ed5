"""The cautions about the answers and their counts."""

from collections.abc import Sequence

from fourfold.audience import current_client
from fourfold.core.metric import MetricRef
from fourfold.core.rule import Rule
from fourfold.core.sample import Slice
from fourfold.i18n import _, ngettext
from fourfold.report.names import (
    are_named,
    both_sides,
    group_name,
    names_of,
    rule_words,
    without_capital,
)
from fourfold.report.notation import count, percent
from fourfold.report.population import at_prevalence
from fourfold.report.wordings.catalogue import wording
from fourfold.text import listed, quoted


@wording
def group_gap(ref: MetricRef, slices: Sequence[Slice], compared: bool) -> str:
    if compared and are_named():
        message = _(
            "In {groups}, {candidate} is worse on {metric} by more than chance explains. Look at "
            "those cases before replacing {baseline}."
        )
    elif compared:
        message = _(
            "The candidate is worse on {metric} in {groups}, by more than chance explains. "
            "Look at those cases before replacing the baseline."
        )
    else:
        message = _(
            "In {groups}, {metric} is below that of the other groups by more than chance "
            "explains. Do not rely on the overall figure there."
        )
    groups = listed(map(group_name, slices), 5)
    return message.format(metric=names_of([ref]), groups=groups, **both_sides())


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
def no_better_than_fixed_answer(
    objective: MetricRef,
    answer: str | None = None,
    share: float = 1.0,
    rule: Rule | None = None,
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
            "Nothing else was asked for than {metric}. [[Weigh both errors with --cost-fn, or add "
            "a rule with --require|A useful threshold also needs costs, or a rule]]."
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
        rule=rule_words(rule) if rule else "",
        needed=count(needed),
        present=count(present),
    )


@wording
def abstains(
    skipped: Sequence[float],
    sizes: Sequence[float],
    counted: bool,
    unclear: bool,
    within: Slice | None,
) -> str:
    positives, negatives = (
        percent(n / size if size else 0) for n, size in zip(skipped, sizes, strict=True)
    )
    evidence = _(
        "It gave no answer on {positives} of the positives and {negatives} of the negatives."
    ).format(positives=positives, negatives=negatives)
    if within:
        text = without_capital(evidence)
        evidence = _("In {group}, {text}").format(group=quoted(group_name(within)), text=text)
    if not counted:
        return f"{evidence} " + _(
            "Those are left out for all, which flatters it if they were hard."
        )
    return f"{evidence} {_counted_as_errors(unclear)}"


def _counted_as_errors(unclear: bool) -> str:
    remedy = _(
        "Verdicts and winners count each missing answer as an error[[, unless you give {option}]]."
    )
    return remedy.format(
        option=current_client()("--indeterminate-as" if unclear else "--missing drop")
    )


@wording
def abstains_in_a_group(
    within: Slice, onward: bool, share: float, rest: float, unclear: bool = False
) -> str:
    evidence = _("In {group}, it gave no answer on {share} of the cases, against {rest} elsewhere.")
    if onward:
        evidence = _(
            "From {group} on, it gave no answer on {share} of the cases, against {rest} before."
        )
    shares = {"share": percent(share), "rest": percent(rest)}
    evidence = evidence.format(group=quoted(group_name(within)), **shares)
    return f"{evidence} {_counted_as_errors(unclear)}"


@wording
def abstains_with_no_truth(share: float | None, within: Slice | None, most: float) -> str:
    said = []
    if share is not None:
        said.append(_("It gave no answer on {share} of the cases.").format(share=percent(share)))
    if within:
        sentence = _("In {group}, {share} of the cases have no answer.")
        said.append(sentence.format(group=quoted(group_name(within)), share=percent(most)))
    remedy = _(
        "Nothing tells whether those are like the others, so the rates that they could move are "
        "withheld.[[ To leave those out all the same, give --missing drop.]]"
    )
    return " ".join([*said, remedy])


@wording
def classes_reversed() -> str:
    return _(
        "It alerts on negatives more often than on positives, so the classes may be "
        "reversed. Check which label is positive in each column."
    )


@wording
def accuracy_no_better_than_majority(
    accuracy: float, commoner: float, prevalence: float | None
) -> str:
    said = _(
        "Accuracy ({accuracy}) is no better than always giving the commoner answer "
        "({commoner}). Judge by recall and precision instead."
    ).format(accuracy=percent(accuracy), commoner=percent(commoner))
    return at_prevalence(prevalence, said)


@wording
def precision_depends_on_prevalence(prevalence: float) -> str:
    return _(
        "Precision and NPV hold only where {prevalence} of cases are positive, as here.[[ For "
        "another population, give --prevalence.]]"
    ).format(prevalence=percent(prevalence))


@wording
def skewed_costs() -> str:
    return _(
        "The costs are very uneven, and only a few were incurred. In the long run, the mean cost "
        "may be above its interval."
    )
