"""A paragraph for a paper's methods section, with the name of each interval's method."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import cast

from fourfold.core.estimate import Difference, Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.results import SampleData
from fourfold.core.row import EstimateRow, overlaid
from fourfold.core.sample import Slice
from fourfold.core.settings import Settings
from fourfold.core.table import Figures, SampleSize
from fourfold.i18n import N_, _, current_vocabulary, ngettext
from fourfold.options import table as opt
from fourfold.report.blocks import Section
from fourfold.report.names import (
    about,
    both_sides,
    column_title,
    has_a_truth,
    leading,
    names_of,
    role_title,
    rule_words,
)
from fourfold.report.notation import count, decimal, plain, stated
from fourfold.report.quoted import note_described
from fourfold.report.sections.answer import threshold_sentence
from fourfold.report.sections.cautions import shows_verdicts
from fourfold.report.sections.clinical import post_test_section
from fourfold.report.sections.command import command_of, with_the_command
from fourfold.report.sections.costs import stakes_sentences
from fourfold.report.sections.cutoffs import cutoff_methods, cutoff_rows, roc_band_methods
from fourfold.report.sections.differences import tabled_differences
from fourfold.report.sections.indeterminate import POLICIES
from fourfold.report.sections.over_time import period_name
from fourfold.report.sections.provenance import design_sentences, left_out_sentence, which_group
from fourfold.report.sections.readers import reader_methods
from fourfold.report.sections.risks import risk_methods
from fourfold.report.sections.tested_difference import mcnemar_rows
from fourfold.report.sections.two_groups import two_groups_methods
from fourfold.text import listed, quoted

METHODS = {
    "wilson": N_("Wilson's score method"),
    "clopper_pearson": N_("the Clopper–Pearson method"),
    "wilson_mapped": N_("Wilson's method on the Jaccard index"),
    "newcombe": N_("Newcombe's hybrid score method"),
    "koopman": N_("Koopman's score method"),
    "log": N_("the log method"),
    "woolf": N_("Woolf's method"),
    "woolf_add_half": N_("Woolf's method with 0.5 added to each cell"),
    "cornfield": N_("Cornfield's score method"),
    "koopman_bayes": N_("Koopman's limits for the likelihood ratio, through Bayes' rule"),
    "log_bayes": N_("Mercaldo's logit method"),
    "dirichlet": N_("quantiles of Dirichlet draws, with 0.5 added to each cell"),
    "gamma": N_("the gamma method"),
    "delong": N_("DeLong's method"),
    "delong_newcombe": N_("the outer limits of DeLong's logit method and Newcombe's score method"),
    "logit_wilson": N_("the outer limits of a logit interval and Wilson's"),
    "profile_score": N_("Wilson's method, profiled over the thresholds that could be the true one"),
    "sandwich": N_("Wald's method with the larger of the model and sandwich variances"),
    "wilson_ratio": N_("Wilson's method at the linearised variance of the ratio"),
    "wilson_mover": N_(
        "Wilson's limits for each of its two shares, combined by variance estimates recovery"
    ),
    "upper_limit": N_("an upper limit only, from the variance of the mean residual"),
    "wald": N_("Wald's method"),
    "bivariate_posterior": N_("posterior quantiles"),
    "bivariate": N_("draws from the normal law of the two summary log odds"),
    "jeffreys": N_("Jeffreys's method"),
    "out_of_bag": N_("the counts corrected for optimism"),
    "mover_fieller": N_("the method of variance estimates recovery, in Fieller's form"),
    "lang_reiczigel": N_("Lang and Reiczigel's method"),
    "tango": N_("Tango's score method"),
    "begg_greenes": N_(
        "Begg and Greenes's correction, with Jeffreys's limits combined by variance estimates "
        "recovery"
    ),
    "stratum_draws": N_("quantiles of Dirichlet draws within each kind of case"),
    "joint_draws": N_(
        "joint draws of the cells, widened to the jackknife's variance, allowing for one unseen "
        "case and for the bias of small classes"
    ),
    "jackknife_beta": N_(
        "a beta distribution with the jackknife's variance, allowing for one unseen case and for "
        "the bias of small classes"
    ),
    "jackknife_kappa": N_(
        "a beta distribution with the jackknife's variance, allowing for half an unseen case"
    ),
    "paired_jackknife": N_(
        "Wald's method with the jackknife's variance of the paired difference, allowing for half "
        "an unseen error on each side"
    ),
    "obuchowski_rockette": N_("Obuchowski and Rockette's method"),
    "obuchowski_rockette_logit": N_("Obuchowski and Rockette's method on the logit scale"),
    "obuchowski_rockette_log": N_("Obuchowski and Rockette's method on the log scale"),
    "outer_of_readers": N_("the outer limits of the readers' own, since no variance shows"),
    "mover": N_("the method of variance estimates recovery"),
}
_FROM_DRAWS = ("dirichlet", "gamma", "stratum_draws")


def about_intervals(sentence: str, findings: Iterable[EstimateRow], **values: str) -> list[str]:
    """The sentence with its {methods}; none if no figure has an interval."""
    methods = _by_method(findings)
    return [sentence.format(methods=methods, **values)] if methods else []


def _by_method(findings: Iterable[EstimateRow]) -> str:
    refs: dict[str, list[MetricRef]] = {}
    for each in findings:
        if each.estimate.method not in (None, "exact") and each.estimate.reason != "held_fixed":
            refs.setdefault(_(METHODS[_method(each)]), []).append(each.ref)
            note_described(each.metric, each.estimate)
    return method_clauses(refs)


def by_test(differences: Iterable[EstimateRow], classic: bool) -> str:
    refs: dict[str, list[MetricRef]] = {}
    for each in differences:
        if not math.isnan(cast(Difference, each.estimate).p):
            refs.setdefault(_test(each, classic), []).append(each.ref)
    return method_clauses(refs)


def method_of(estimate: Estimate) -> str:
    """Its key in METHODS. The design has sentences of its own."""
    method = str(estimate.method).removesuffix("_prediction")
    return method.removesuffix("_folds").removesuffix("_clustered")


def _method(each: EstimateRow) -> str:
    return method_of(each.estimate)


def method_name(each: EstimateRow) -> str | None:
    """That of the row's interval in words, or else its identifier. None if there is no method."""
    if each.estimate.method in (None, "exact", "planned"):
        return None
    return _(METHODS[_method(each)]) if _method(each) in METHODS else each.estimate.method


def _test(each: EstimateRow, classic: bool) -> str:
    method, is_predictive = _method(each), getattr(each.metric, "follows", None)
    if method == "tango":
        exact = _("McNemar's exact test")
        return exact if classic else _("McNemar's test without continuity correction")
    if method == "delong":
        return _("DeLong's test")
    if method == "obuchowski_rockette":
        return _("Student's test with Hillis's degrees of freedom")
    if method == "dirichlet" and is_predictive and each.prevalence is None:
        return _("Kosinski's weighted generalised score test")
    if method in _FROM_DRAWS:
        return _("twice the share of draws beyond zero")
    return _("the normal test that agrees with the interval")


def method_clauses(refs: Mapping[str, list[MetricRef]]) -> str:
    return _("; ").join(f"{name} ({names_of(of)})" for name, of in refs.items())


def methods_section(
    found: SampleData, roomy: bool = True, model: str = "", sizes: Sequence[str] = ()
) -> Section:
    """`sizes` say how many cases there are, where those of the groups must not be added up."""
    said = [*_opening(found), *_cases(found, sizes), *_decisions(found), *filter(None, [model])]
    said += [*risk_methods(found), *_intervals(found)]
    said += [*(roc_band_methods(found) if roomy else ()), *_groups(found)]
    return with_the_command(said, command_of(found) if roomy else None)


def _opening(found: SampleData) -> Iterator[str]:
    if found.overall.compared:
        yield _("The study compared {candidate} with {baseline} on the same cases.").format(
            **both_sides()
        )
    elif current_vocabulary() != "ml":
        test, truth = (
            f" ({title})" * bool(title)
            for title in map(role_title, (found.overall.first.classifier.slot, "truth"))
        )
        sentence = _("The index test{test} was evaluated against the reference standard{truth}.")
        if not has_a_truth():
            sentence = _(
                "The candidate method{test} was set against a comparator{truth} that is not a "
                "reference standard, so agreement was estimated rather than accuracy."
            )
        yield sentence.format(test=test, truth=truth)


def size_sentence(size: SampleSize) -> str:
    return ngettext(
        "The analysis covers {n} case (truly positive: {positives}; truly negative: {negatives}).",
        "The analysis covers {n} cases (truly positive: {positives}; truly negative: {negatives}).",
        size.total,
    ).format(n=count(size.total), positives=count(size.positives), negatives=count(size.negatives))


def _cases(found: SampleData, sizes: Sequence[str]) -> Iterator[str]:
    yield from which_group(found.overall.slice)
    yield from sizes or [size_sentence(found.overall.size)]
    if found.ledger and found.ledger.guessed and (people := found.ledger.guessed.people):
        yield _("Those numbers count rows, and the number of people is {n}.").format(
            n=count(people)
        )
    if found.labelling:
        yield _("They were chosen for labelling from {n} cases.").format(
            n=count(sum(each.cases for each in found.labelling.strata))
        )
    if ledger := found.ledger:
        yield left_out_sentence(ledger) if ledger.lost else _("No row was left out.")
        if "truth" in ledger.columns and (labels := ledger.labels["truth"].positive):
            yield _("The positive class is {labels} in the column {name}.").format(
                labels=listed(labels), name=quoted(column_title(str(ledger.columns["truth"])))
            )
    if found.of_all:
        yield _("For the conclusions, those with no answer were put back, each as an error.")
    if found.indeterminate:
        policy = _(POLICIES[found.indeterminate.policy])
        yield _('Indeterminate results follow the policy "{policy}".').format(policy=policy)


def _decisions(found: SampleData) -> Iterator[str]:
    for classifier in (side.classifier for side in found.overall.performances):
        if classifier.is_cut:
            text = threshold_sentence(classifier)
            yield about(classifier, text) if found.overall.compared else text
    if found.settings[opt.SCORE_TYPE] == "confidence":
        yield _("The probability of the predicted label was turned into that of a positive.")
    yield from cutoff_methods(found)
    if found.overall.combinations:
        yield _(
            "The two tests were also combined case by case, in series (positive if both are) and "
            "in parallel (positive if either is), without assuming that they are independent."
        )
    if found.choice:
        yield _(
            "That threshold was chosen on these data among all distinct scores (objective: "
            "{metric}); its value on new data was estimated by an out-of-bag bootstrap."
        ).format(metric=names_of([found.choice.apparent.ref]))
        if rules := dict.fromkeys(rule_words(judged.rule) for judged in found.requirements):
            yield _("The search was constrained by {rules}.").format(rules=_("; ").join(rules))
    if found.on_new_data:
        yield _(
            "The figures expected on new data, and their intervals, come from counts corrected "
            "for optimism: 1.5 times the excess of errors out of bag, over 400 repeats of the "
            "choice."
        )
    if found.resolution:
        yield _(
            "Scores were first floored to steps of {step}, and the intervals of the AUC and of "
            "average precision were widened to allow for it."
        ).format(step=plain(found.resolution.step))
    yield from stakes_sentences(found)


def _intervals(found: SampleData) -> Iterator[str]:
    wording = _("Two-sided {level} intervals use {methods}.")
    if found.overall.compared:
        wording = _("Two-sided {level} intervals for the paired differences use {methods}.")
    yield from about_intervals(wording, _reported(found.overall, found), level=stated(found.level))
    for figures in found.overall.at_prevalence[:1]:
        yield from about_intervals(
            _("At a stated prevalence ({prevalences}), they use {methods}."),
            _reported(figures, found),
            prevalences=_("; ").join(map(stated, found.settings[opt.PREVALENCE])),
        )
    yield from about_tests(found)
    if refs := dict.fromkeys(each.ref for each in found.primary_differences):
        sentence = _("The conclusion rests on {metrics}.")
        if len(refs) > 1:
            sentence = _("The conclusion rests on {metrics}, with Holm's adjustment.")
        yield sentence.format(metrics=names_of(refs))
    for series in found.overall.combinations[:1]:
        rows = overlaid(series.metrics, found.overall.populations[0].combinations[0].metrics)
        shown = (rows[name] for name in (*leading(), "cost", "fbeta") if name in rows)
        yield from about_intervals(_("For the two tests together, intervals use {methods}."), shown)
    for row in mcnemar_rows(found)[:1]:
        yield _(
            "The paired difference in the share of positives has its interval from {method}, and "
            "its two-sided p-value from {test}."
        ).format(
            method=method_name(row), test=_test(row, found.settings[opt.INTERVALS] == "classic")
        )
    if post_test_section(found).blocks:
        yield _("Post-test probabilities follow from the likelihood ratios by Bayes' theorem.")
    if shows_verdicts(found.overall.first):
        yield _(
            "Each verdict sets the intervals of a predictive value and of a likelihood ratio "
            "against their targets."
        )
    yield from (*sampling_sentences(found), *_design_effects(found))


def about_tests(found: SampleData) -> Iterator[str]:
    """The tests behind the p-values in a table of differences."""
    tested = tabled_differences(found.overall.as_used, found) if found.overall.compared else []
    if tests := by_test(tested, found.settings[opt.INTERVALS] == "classic"):
        yield _("Two-sided p-values come from {tests}.").format(tests=tests)
        yield _("They were not adjusted for the number of measures.")


def _reported(figures: Figures, found: SampleData) -> list[EstimateRow]:
    """The main results, whose methods come first. `with_all_methods` adds those of the rest."""
    names = list(figures.leading)
    if current_vocabulary() != "ml":
        asked = [*found.named, *(judged.rule.ref for judged in found.requirements)]
        names = [*leading(), "roc_auc", "cost", "fbeta", *(ref.id for ref in asked)]
    present = (figures.leading[name] for name in dict.fromkeys(names) if name in figures.leading)
    own = [each for each in present if not each.estimate.is_withheld]
    said = {(each.ref, each.estimate.method) for each in own}
    return own + [
        each for each in cutoff_rows(figures) if (each.ref, each.estimate.method) not in said
    ]


def sampling_sentences(found: SampleData) -> Iterator[str]:
    """The design, and the columns that it comes from."""
    columns = found.ledger.columns if found.ledger else {}
    for keyword, sentence in (
        ("weight", _("The sampling weights are those of the column {name}.")),
        ("cluster", _("The clusters are those of the column {name}.")),
        ("reader", _("The readers are those of the column {name}.")),
        ("study", _("The studies are those of the column {name}.")),
        ("fold", _("The folds are those of the column {name}.")),
        ("repeat", _("The repeats are those of the column {name}.")),
    ):
        if keyword in columns:
            yield sentence.format(name=quoted(column_title(str(columns[keyword]))))
    yield from (*reader_methods(found), *design_sentences(found))


def _design_effects(found: SampleData) -> Iterator[str]:
    for side in found.overall.performances:
        if own := found.design_effects.get(side.classifier.slot):
            effects = (f"{decimal(own[n])} ({names_of([side.metrics[n].ref])})" for n in own)
            sentence = _(
                "The design effect, by which the number of cases is divided, allows for the number "
                "of clusters too, and is {effects}."
            ).format(effects=_(" and ").join(effects))
            yield about(side.classifier, sentence) if found.overall.compared else sentence
    if found.design_effects and found.overall.compared:
        yield _("Each paired difference has a design effect of its own.")


def subgroup_sentence(where: Slice, groups: int, settings: Settings) -> str:
    names = [
        period_name(settings) if d.calendar else column_title(d.name) for d in where.dimensions
    ]
    return ngettext(
        "The analysis was repeated in {n} subgroup, by {names}.",
        "The analysis was repeated in {n} subgroups, by {names}.",
        groups,
    ).format(n=count(groups), names=" / ".join(names))


def _groups(found: SampleData) -> Iterator[str]:
    are_studies = opt.STUDY in found.settings and opt.BY not in found.settings
    if found.groups and not are_studies:
        yield subgroup_sentence(found.groups[0].slice, len(found.groups), found.settings)
        if found.weakest and found.overall.compared:
            yield _("A loss in a subgroup was judged on its interval, with Holm's adjustment.")
        elif found.weakest and (found.gaps or not found.two_groups):
            yield _(
                "The weakest were tested against all the others together, by exact limits "
                "combined through variance estimates recovery, with Bonferroni's adjustment."
            )
    yield from follow_up_methods(found)
    if found.settings[opt.REQUIRE_EACH] and are_studies:
        yield _("Failures across studies were adjusted by Holm's method.")
    elif found.settings[opt.REQUIRE_EACH]:
        yield _(
            "Failures across groups were adjusted by Holm's method, and a rule on a mean of the "
            "groups was also tested on all of them together."
        )


def follow_up_methods(found: SampleData) -> Iterator[str]:
    """How trends and the reference group were tested."""
    if found.timeline:
        yield _(
            "Trends over the periods were tested by Cochran and Armitage's score test, allowing "
            "for the design, and by a regression with a random effect for each period, at 2% "
            "after Holm's adjustment. The last one to three periods were set against the earlier "
            "ones by such a regression and by exact limits, at 1% after Bonferroni's adjustment."
        )
    if found.reference and opt.STUDY in found.settings:
        yield _(
            "Against the reference group, ratios and gaps come from the limits of the two summary "
            "estimates, taken as independent, by variance estimates recovery."
        )
    elif found.reference and found.overall.size.readers:
        yield _(
            "Against the reference group, gaps and ratios come from the same model where the "
            "readers are the same, and otherwise from each group's own limits by variance "
            "estimates recovery."
        )
    elif found.reference:
        yield _(
            "Against the reference group, ratios of proportions have Koopman's limits, and all "
            "else comes from each group's own limits by variance estimates recovery."
        )
    yield from two_groups_methods(found)
