"""The name of the method behind each interval, and of the test behind each p-value."""

import math
from collections.abc import Iterable, Mapping
from typing import cast

from fourfold.i18n import N_, _
from fourfold.model.estimate import Difference
from fourfold.model.finding import Finding
from fourfold.model.metric import MetricRef
from fourfold.report.names import names_of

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
    "wald": N_("Wald's method"),
    "logit_normal": N_("posterior quantiles"),
    "bivariate": N_("draws from the normal law of the two typical log odds"),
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
    "mover": N_("the method of variance estimates recovery"),
}
_FROM_DRAWS = ("dirichlet", "gamma", "stratum_draws")


def about_intervals(sentence: str, findings: Iterable[Finding], **values: str) -> list[str]:
    """The sentence with its {methods}; none if no figure has an interval."""
    methods = _by_method(findings)
    return [sentence.format(methods=methods, **values)] if methods else []


def _by_method(findings: Iterable[Finding]) -> str:
    refs: dict[str, list[MetricRef]] = {}
    for each in findings:
        if each.estimate.method not in (None, "exact") and each.estimate.reason != "held_fixed":
            refs.setdefault(_(METHODS[_method(each)]), []).append(each.ref)
    return _clauses(refs)


def by_test(differences: Iterable[Finding], classic: bool) -> str:
    refs: dict[str, list[MetricRef]] = {}
    for each in differences:
        if not math.isnan(cast(Difference, each.estimate).p):
            refs.setdefault(_test(each, classic), []).append(each.ref)
    return _clauses(refs)


def _method(each: Finding) -> str:
    return str(each.estimate.method).removesuffix("_folds").removesuffix("_clustered")


def _test(each: Finding, classic: bool) -> str:
    method, is_predictive = _method(each), getattr(each.metric, "follows", None)
    if method == "tango":
        exact = _("McNemar's exact test")
        return exact if classic else _("McNemar's test without continuity correction")
    if method == "delong":
        return _("DeLong's test")
    if method == "dirichlet" and is_predictive and each.prevalence is None:
        return _("Kosinski's weighted generalised score test")
    if method in _FROM_DRAWS:
        return _("twice the share of draws beyond zero")
    return _("the normal test that agrees with the interval")


def _clauses(refs: Mapping[str, list[MetricRef]]) -> str:
    return _("; ").join(f"{name} ({names_of(of)})" for name, of in refs.items())
