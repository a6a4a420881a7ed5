"""Every metric, declared once. The JSON, reports, rules, docs and property tests derive from it."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from fourfold.errors import InputError, suggestion
from fourfold.i18n import N_, _
from fourfold.model.confusion import Limits, Table, Values
from fourfold.model.estimate import Confidence
from fourfold.model.metric import CountMetric, Fraction, Method, Metric, Parameters
from fourfold.stats.counts import ratios
from fourfold.stats.counts.proportions import clopper_pearson, newcombe, wilson
from fourfold.text import fold, quoted

_UNBOUNDED = (0.0, math.inf)
_SIGNED = (-1.0, 1.0)


def _proportion(fraction: Fraction, **facts: Any) -> CountMetric:
    return CountMetric(
        formula=lambda t, _p: np.divide(*fraction(t)),
        fraction=fraction,
        default=Method("wilson", lambda t, c: wilson(*fraction(t), c)),
        classic=Method("clopper_pearson", lambda t, c: clopper_pearson(*fraction(t), c)),
        **facts,
    )


def _likelihood_ratio(cells: Callable[[Table], tuple[Values, Values]], **facts: Any) -> CountMetric:
    def terms(t: Table) -> tuple[Values, Values, Values, Values]:
        among_positives, among_negatives = cells(t)
        return among_positives, t.positives, among_negatives, t.negatives

    return CountMetric(
        formula=lambda t, _p: (cells(t)[0] / t.positives) / (cells(t)[1] / t.negatives),
        default=Method("koopman", lambda t, c: ratios.koopman(*terms(t), c)),
        classic=Method("log", lambda t, c: ratios.log_ratio(*terms(t), c)),
        bounds=_UNBOUNDED,
        percent=False,
        **facts,
    )


def _f1_limits(t: Table, confidence: Confidence) -> Limits:
    low, high = wilson(t.tp, t.tp + t.fp + t.fn, confidence)
    return 2 * low / (1 + low), 2 * high / (1 + high)


def _youden_limits(t: Table, confidence: Confidence) -> Limits:
    return newcombe(t.tp, t.positives, t.fp, t.negatives, confidence)


def _balanced_accuracy_limits(t: Table, confidence: Confidence) -> Limits:
    low, high = _youden_limits(t, confidence)
    return (1 + low) / 2, (1 + high) / 2


def _fbeta(t: Table, p: Parameters) -> Values:
    found = (1 + p.beta**2) * t.tp
    return found / (found + p.beta**2 * t.fn + t.fp)


def _mcc(t: Table, _p: Parameters) -> Values:
    spread = np.sqrt(t.positives * t.predicted_positives)
    return (t.tp * t.tn - t.fp * t.fn) / (spread * np.sqrt(t.negatives * t.predicted_negatives))


def _kappa(t: Table, _p: Parameters) -> Values:
    by_chance = t.predicted_positives * t.negatives + t.positives * t.predicted_negatives
    return 2 * (t.tp * t.tn - t.fp * t.fn) / by_chance


_FROM_COUNTS = (
    _proportion(
        lambda t: (t.tp, t.positives),
        id="recall",
        name=N_("Recall (sensitivity)"),
        short_name=N_("Recall"),
        meaning=N_("positives found (sensitivity)"),
        definition="tp / (tp + fn)",
        aliases=(
            *("sensitivity", "true positive rate", "TPR", "hit rate"),
            *("rappel", "sensibilité", "Se", "taux de vrais positifs"),
        ),
        undefined_without=("positives",),
    ),
    _proportion(
        lambda t: (t.tn, t.negatives),
        id="specificity",
        name=N_("Specificity"),
        meaning=N_("negatives that are cleared"),
        definition="tn / (tn + fp)",
        aliases=(
            *("true negative rate", "TNR", "selectivity"),
            *("spécificité", "Sp", "taux de vrais négatifs"),
        ),
        undefined_without=("negatives",),
    ),
    _proportion(
        lambda t: (t.tp, t.predicted_positives),
        id="precision",
        name=N_("Precision (PPV)"),
        short_name=N_("Precision"),
        meaning=N_("alerts that are right (PPV)"),
        definition="tp / (tp + fp)",
        aliases=("positive predictive value", "PPV", "valeur prédictive positive", "VPP"),
        undefined_without=("predicted_positives",),
        depends_on_prevalence=True,
        follows="lr_positive",
    ),
    _proportion(
        lambda t: (t.tn, t.predicted_negatives),
        id="npv",
        name=N_("Negative predictive value"),
        short_name=N_("NPV"),
        meaning=N_("all-clears that are right"),
        definition="tn / (tn + fn)",
        aliases=("negative predictive value", "valeur prédictive négative", "VPN"),
        undefined_without=("predicted_negatives",),
        depends_on_prevalence=True,
        follows="lr_negative",
    ),
    CountMetric(
        id="f1",
        name=N_("F1 (F-measure)"),
        short_name=N_("F1"),
        meaning=N_("blend of recall and precision"),
        definition="2 tp / (2 tp + fp + fn)",
        aliases=("F1 score", "F-measure", "F-score", "Dice", "F-mesure", "score F1"),
        formula=lambda t, _p: 2 * t.tp / (2 * t.tp + t.fp + t.fn),
        fraction=lambda t: (2 * t.tp, 2 * t.tp + t.fp + t.fn),
        default=Method("wilson_mapped", _f1_limits),
        undefined_without=("positives",),
        depends_on_prevalence=True,
    ),
    CountMetric(
        id="fbeta",
        name=N_("F-beta"),
        meaning=N_("F-measure in which recall counts beta times as much as precision"),
        definition="(1 + β²) tp / ((1 + β²) tp + β² fn + fp)",
        aliases=("F-beta score",),
        formula=_fbeta,
        undefined_without=("positives",),
        depends_on_prevalence=True,
        needs="beta",
    ),
    _proportion(
        lambda t: (t.tp + t.tn, t.total),
        id="accuracy",
        name=N_("Accuracy"),
        meaning=N_("answers that are right"),
        definition="(tp + tn) / n",
        aliases=("exactitude", "taux de bon classement"),
        depends_on_prevalence=True,
    ),
    _proportion(
        lambda t: (t.fp + t.fn, t.total),
        id="error_rate",
        name=N_("Error rate"),
        meaning=N_("answers that are wrong"),
        definition="(fp + fn) / n",
        aliases=("misclassification rate", "taux d'erreur"),
        better="lower",
        depends_on_prevalence=True,
    ),
    CountMetric(
        id="balanced_accuracy",
        name=N_("Balanced accuracy"),
        meaning=N_("mean of recall and specificity"),
        definition="(recall + specificity) / 2",
        aliases=("exactitude équilibrée",),
        formula=lambda t, _p: (t.tp / t.positives + t.tn / t.negatives) / 2,
        default=Method("newcombe", _balanced_accuracy_limits),
        undefined_without=("positives", "negatives"),
    ),
    _proportion(
        lambda t: (t.fp, t.negatives),
        id="false_positive_rate",
        name=N_("False positive rate"),
        meaning=N_("negatives that raise a false alarm"),
        definition="fp / (fp + tn)",
        aliases=(
            *("FPR", "fall-out", "type I error rate", "type I error", "type 1 error rate"),
            *("taux de faux positifs", "erreur de type I", "taux d'erreur de type I"),
            "erreur de première espèce",
        ),
        better="lower",
        undefined_without=("negatives",),
    ),
    _proportion(
        lambda t: (t.fn, t.positives),
        id="false_negative_rate",
        name=N_("False negative rate"),
        meaning=N_("positives that are missed"),
        definition="fn / (fn + tp)",
        aliases=(
            *("FNR", "miss rate", "type II error rate", "type II error", "type 2 error rate"),
            *("taux de faux négatifs", "erreur de type II", "taux d'erreur de type II"),
            "erreur de seconde espèce",
        ),
        better="lower",
        undefined_without=("positives",),
    ),
    _proportion(
        lambda t: (t.positives, t.total),
        id="prevalence",
        name=N_("Prevalence"),
        meaning=N_("cases that are positive"),
        definition="(tp + fn) / n",
        aliases=("base rate",),
        better=None,
    ),
    _proportion(
        lambda t: (t.predicted_positives, t.total),
        id="alert_rate",
        name=N_("Alert rate"),
        meaning=N_("cases that raise an alert"),
        definition="(tp + fp) / n",
        aliases=("predicted positive rate", "taux d'alerte", "taux d'alertes"),
        better=None,
        depends_on_prevalence=True,
    ),
    _likelihood_ratio(
        lambda t: (t.tp, t.fp),
        id="lr_positive",
        name=N_("Positive likelihood ratio"),
        short_name=N_("LR+"),
        meaning=N_("factor by which an alert multiplies the odds of being positive"),
        definition="recall / (1 - specificity)",
        aliases=(
            *("LR+", "PLR", "positive likelihood ratio"),
            *("RV+", "rapport de vraisemblance positif"),
        ),
        undefined_without=("positives", "negatives", "predicted_positives"),
    ),
    _likelihood_ratio(
        lambda t: (t.fn, t.tn),
        id="lr_negative",
        name=N_("Negative likelihood ratio"),
        short_name=N_("LR-"),
        meaning=N_("factor by which an all-clear multiplies the odds of being positive"),
        definition="(1 - recall) / specificity",
        aliases=(
            *("LR-", "NLR", "negative likelihood ratio"),
            *("RV-", "rapport de vraisemblance négatif"),
        ),
        better="lower",
        undefined_without=("positives", "negatives", "predicted_negatives"),
    ),
    CountMetric(
        id="odds_ratio",
        name=N_("Diagnostic odds ratio"),
        short_name=N_("Odds ratio"),
        meaning=N_("odds of an alert among positives over those among negatives"),
        definition="(tp × tn) / (fp × fn)",
        aliases=("diagnostic odds ratio", "DOR", "rapport de cotes", "rapport des cotes"),
        formula=lambda t, _p: t.tp * t.tn / (t.fp * t.fn),
        default=Method("woolf_add_half", ratios.woolf_add_half),
        classic=Method("woolf", ratios.woolf),
        bounds=_UNBOUNDED,
        percent=False,
        undefined_without=("positives", "negatives", "predicted_positives", "predicted_negatives"),
    ),
    CountMetric(
        id="youden",
        name=N_("Youden's index"),
        short_name=N_("Youden"),
        meaning=N_("how much more often positives raise an alert than negatives"),
        definition="recall + specificity - 1",
        aliases=("Youden's J", "Youden's index", "informedness", "indice de Youden"),
        formula=lambda t, _p: t.tp / t.positives - t.fp / t.negatives,
        default=Method("newcombe", _youden_limits),
        bounds=_SIGNED,
        percent=False,
        undefined_without=("positives", "negatives"),
    ),
    CountMetric(
        id="mcc",
        name=N_("Matthews correlation"),
        short_name=N_("MCC"),
        meaning=N_("correlation between the prediction and the truth"),
        definition="(tp × tn - fp × fn) / √(product of the four margins)",
        aliases=(
            *("Matthews correlation", "Matthews correlation coefficient", "phi"),
            *("corrélation de Matthews", "coefficient de Matthews"),
        ),
        formula=_mcc,
        bounds=_SIGNED,
        percent=False,
        undefined_without=("positives", "negatives", "predicted_positives", "predicted_negatives"),
        depends_on_prevalence=True,
    ),
    CountMetric(
        id="kappa",
        name=N_("Cohen's kappa"),
        short_name=N_("Kappa"),
        meaning=N_("agreement with the truth beyond what chance gives"),
        definition="(accuracy - chance agreement) / (1 - chance agreement)",
        aliases=("Cohen's kappa", "Cohen kappa", "kappa de Cohen"),
        formula=_kappa,
        bounds=_SIGNED,
        percent=False,
        undefined_without=("positives", "negatives"),
        depends_on_prevalence=True,
    ),
    CountMetric(
        id="cost",
        name=N_("Cost per case"),
        short_name=N_("Cost"),
        meaning=N_("mean cost of the errors, per case"),
        definition="(cost_fn × fn + cost_fp × fp) / n",
        aliases=("cost per case", "expected cost", "coût", "coût par cas", "coût moyen"),
        formula=lambda t, p: (p.cost_fn * t.fn + p.cost_fp * t.fp) / t.total,
        bounds=_UNBOUNDED,
        better="lower",
        percent=False,
        depends_on_prevalence=True,
        needs="costs",
    ),
)

# score_estimator.py computes these.
_FROM_SCORES = (
    Metric(
        id="roc_auc",
        name=N_("Area under the ROC curve"),
        short_name=N_("ROC AUC"),
        meaning=N_("ranking; 0.5 is a coin toss"),
        definition="P(positive's score > negative's) + P(tie) / 2",
        aliases=("AUC", "AUROC", "c-statistic", "ASC", "aire sous la courbe"),
        percent=False,
        undefined_without=("positives", "negatives"),
        needs="scores",
    ),
    Metric(
        id="average_precision",
        name=N_("Average precision"),
        meaning=N_("precision along the ranking"),
        definition="mean, over the positives, of the precision at their score",
        aliases=("AP", "précision moyenne"),
        percent=False,
        undefined_without=("positives",),
        depends_on_prevalence=True,
        needs="scores",
    ),
    Metric(
        id="brier",
        name=N_("Brier score"),
        meaning=N_("squared error; 0 is perfect"),
        definition="mean of (p - y)²",
        aliases=("Brier score", "score de Brier"),
        percent=False,
        better="lower",
        depends_on_prevalence=True,
        needs="probabilities",
    ),
    Metric(
        id="log_loss",
        name=N_("Log loss"),
        meaning=N_("mean surprise; 0 is perfect"),
        definition="mean of -ln(probability given to the true class), without clipping",
        aliases=("cross-entropy", "entropie croisée", "perte logarithmique"),
        percent=False,
        bounds=_UNBOUNDED,
        better="lower",
        depends_on_prevalence=True,
        needs="probabilities",
    ),
    Metric(
        id="calibration_intercept",
        name=N_("Calibration intercept"),
        meaning=N_("below 0: risks are too high"),
        definition="a in logit P(y = 1) = a + logit p",
        aliases=("calibration in the large", "biais de calibration", "ordonnée de calibration"),
        percent=False,
        bounds=(-math.inf, math.inf),
        better=None,
        undefined_without=("positives", "negatives"),
        depends_on_prevalence=True,
        needs="probabilities",
    ),
    Metric(
        id="calibration_slope",
        name=N_("Calibration slope"),
        meaning=N_("below 1: risks too extreme"),
        definition="b in logit P(y = 1) = a + b logit p",
        aliases=("pente de calibration",),
        percent=False,
        bounds=(-math.inf, math.inf),
        better=None,
        undefined_without=("positives", "negatives"),
        needs="probabilities",
    ),
)

COUNT_METRICS: dict[str, CountMetric] = {metric.id: metric for metric in _FROM_COUNTS}
SCORE_METRICS: dict[str, Metric] = {metric.id: metric for metric in _FROM_SCORES}
METRICS: dict[str, Metric] = {**COUNT_METRICS, **SCORE_METRICS}
MAIN = ("recall", "specificity", "precision", "npv", "f1")


def _key(name: str) -> str:
    # A final minus sign is part of the name: LR-.
    return re.sub(r"[ _']|-(?!$)", "", fold(name))


_BY_NAME = {
    _key(name): metric for metric in METRICS.values() for name in (metric.id, *metric.aliases)
}


def find_metric(name: str) -> Metric:
    """The metric with this id or alias, whatever the case, accents and separators."""
    if metric := _BY_NAME.get(_key(str(name))):
        return metric
    names = [known for metric in METRICS.values() for known in (*metric.aliases, metric.id)]
    raise InputError(
        _("There is no metric {name}.{hint}"),
        name=quoted(name),
        hint=suggestion(str(name), names)
        or " " + _("Choose from: {names}.").format(names=", ".join(METRICS)),
    )
