"""Every metric that comes from the four counts, declared once."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fourfold.core.confusion import Limits, Table, Values
from fourfold.core.estimate import Confidence
from fourfold.core.metric import CountMetric, Declared, Fraction, Method, Parameters
from fourfold.i18n import N_
from fourfold.stats import proportions
from fourfold.stats.proportions import clopper_pearson, newcombe, wilson

_UNBOUNDED = (0.0, math.inf)
_SIGNED = (-1.0, 1.0)


def _from_counts(**facts: Any) -> Declared:
    return Declared(CountMetric(**facts))


def _proportion(fraction: Fraction, **facts: Any) -> Declared:
    tp, fp, fn, tn = fraction(Table(*np.eye(4)))[1]
    return _from_counts(
        pooled_by="truth" if (tp, fp) == (fn, tn) else "answers",
        formula=lambda t, _p: np.divide(*fraction(t)),
        fraction=fraction,
        default=Method("wilson", lambda t, c: wilson(*fraction(t), c)),
        classic=Method("clopper_pearson", lambda t, c: clopper_pearson(*fraction(t), c)),
        **facts,
    )


def _likelihood_ratio(cells: Callable[[Table], tuple[Values, Values]], **facts: Any) -> Declared:
    def terms(t: Table) -> tuple[Values, Values, Values, Values]:
        among_positives, among_negatives = cells(t)
        return among_positives, t.positives, among_negatives, t.negatives

    return _from_counts(
        formula=lambda t, _p: (cells(t)[0] / t.positives) / (cells(t)[1] / t.negatives),
        default=Method("koopman", lambda t, c: proportions.koopman(*terms(t), c)),
        classic=Method("log", lambda t, c: proportions.log_ratio(*terms(t), c)),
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


class CountMetrics:
    recall = _proportion(
        lambda t: (t.tp, t.positives),
        name=N_("Recall (sensitivity)"),
        short_name=N_("Recall"),
        meaning=N_("positives found (sensitivity)"),
        definition="tp / (tp + fn)",
        aliases=(
            *("sensitivity", "true positive rate", "TPR", "hit rate"),
            *("PPA", "positive percent agreement", "concordance positive"),
            *("rappel", "sensibilité", "Se", "taux de vrais positifs"),
        ),
        undefined_without=("positives",),
    )
    specificity = _proportion(
        lambda t: (t.tn, t.negatives),
        name=N_("Specificity"),
        meaning=N_("negatives that are cleared"),
        definition="tn / (tn + fp)",
        aliases=(
            *("true negative rate", "TNR", "selectivity"),
            *("NPA", "negative percent agreement", "concordance négative"),
            *("spécificité", "Sp", "taux de vrais négatifs"),
        ),
        undefined_without=("negatives",),
    )
    precision = _proportion(
        lambda t: (t.tp, t.predicted_positives),
        name=N_("Precision (PPV)"),
        short_name=N_("Precision"),
        meaning=N_("alerts that are right (PPV)"),
        definition="tp / (tp + fp)",
        aliases=("positive predictive value", "PPV", "valeur prédictive positive", "VPP"),
        undefined_without=("predicted_positives",),
        depends_on_prevalence=True,
        follows="lr_positive",
    )
    npv = _proportion(
        lambda t: (t.tn, t.predicted_negatives),
        name=N_("Negative predictive value"),
        short_name=N_("NPV"),
        meaning=N_("all-clears that are right"),
        definition="tn / (tn + fn)",
        aliases=("negative predictive value", "valeur prédictive négative", "VPN"),
        undefined_without=("predicted_negatives",),
        depends_on_prevalence=True,
        follows="lr_negative",
    )
    f1 = _from_counts(
        name=N_("F1 (F-measure)"),
        short_name=N_("F1"),
        meaning=N_("harmonic mean (F-measure)"),
        definition="2 tp / (2 tp + fp + fn)",
        aliases=("F1 score", "F-measure", "F-score", "Dice", "F-mesure", "score F1"),
        formula=lambda t, _p: 2 * t.tp / (2 * t.tp + t.fp + t.fn),
        fraction=lambda t: (2 * t.tp, 2 * t.tp + t.fp + t.fn),
        default=Method("wilson_mapped", _f1_limits),
        pooled_by="answers",
        undefined_without=("positives",),
        depends_on_prevalence=True,
    )
    fbeta = _from_counts(
        name=N_("F-beta"),
        meaning=N_("F-measure in which recall counts beta times as much as precision"),
        definition="(1 + β²) tp / ((1 + β²) tp + β² fn + fp)",
        aliases=("F-beta score",),
        formula=_fbeta,
        pooled_by="answers",
        undefined_without=("positives",),
        depends_on_prevalence=True,
        needs="beta",
    )
    accuracy = _proportion(
        lambda t: (t.tp + t.tn, t.total),
        name=N_("Accuracy"),
        meaning=N_("answers that are right"),
        definition="(tp + tn) / n",
        aliases=(
            *("exactitude", "taux de bon classement"),
            *("OPA", "overall percent agreement", "overall agreement", "concordance globale"),
        ),
        depends_on_prevalence=True,
    )
    error_rate = _proportion(
        lambda t: (t.fp + t.fn, t.total),
        name=N_("Error rate"),
        meaning=N_("answers that are wrong"),
        definition="(fp + fn) / n",
        aliases=("misclassification rate", "taux d'erreur"),
        better="lower",
        depends_on_prevalence=True,
    )
    balanced_accuracy = _from_counts(
        name=N_("Balanced accuracy"),
        meaning=N_("mean of recall and specificity"),
        definition="(recall + specificity) / 2",
        aliases=("exactitude équilibrée",),
        formula=lambda t, _p: (t.tp / t.positives + t.tn / t.negatives) / 2,
        default=Method("newcombe", _balanced_accuracy_limits),
        undefined_without=("positives", "negatives"),
    )
    false_positive_rate = _proportion(
        lambda t: (t.fp, t.negatives),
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
    )
    false_negative_rate = _proportion(
        lambda t: (t.fn, t.positives),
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
    )
    prevalence = _proportion(
        lambda t: (t.positives, t.total),
        name=N_("Prevalence"),
        meaning=N_("cases that are positive"),
        definition="(tp + fn) / n",
        aliases=("base rate",),
        better=None,
    )
    alert_rate = _proportion(
        lambda t: (t.predicted_positives, t.total),
        name=N_("Alert rate"),
        meaning=N_("cases that raise an alert"),
        definition="(tp + fp) / n",
        aliases=("predicted positive rate", "taux d'alerte", "taux d'alertes"),
        better=None,
        depends_on_prevalence=True,
    )
    alerts = _from_counts(
        name=N_("Alerts"),
        meaning=N_("number of cases that raise an alert"),
        definition="tp + fp",
        aliases=("alertes", "predicted positives", "nombre d'alertes"),
        formula=lambda t, _p: t.predicted_positives,
        default=Method("exact", lambda t, _c: (t.predicted_positives, t.predicted_positives)),
        bounds=_UNBOUNDED,
        better=None,
        percent=False,
        is_amount=True,
    )
    lr_positive = _likelihood_ratio(
        lambda t: (t.tp, t.fp),
        name=N_("Positive likelihood ratio"),
        short_name=N_("LR+"),
        meaning=N_("factor by which an alert multiplies the odds of being positive"),
        definition="recall / (1 - specificity)",
        aliases=(
            *("LR+", "PLR", "positive likelihood ratio"),
            *("RV+", "rapport de vraisemblance positif"),
        ),
        undefined_without=("positives", "negatives", "predicted_positives"),
    )
    lr_negative = _likelihood_ratio(
        lambda t: (t.fn, t.tn),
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
    )
    odds_ratio = _from_counts(
        name=N_("Diagnostic odds ratio"),
        short_name=N_("Odds ratio"),
        meaning=N_("odds of an alert among positives over those among negatives"),
        definition="(tp × tn) / (fp × fn)",
        aliases=("diagnostic odds ratio", "DOR", "rapport de cotes", "rapport des cotes"),
        formula=lambda t, _p: t.tp * t.tn / (t.fp * t.fn),
        default=Method(
            "woolf_add_half",
            proportions.woolf_add_half,
            unless=(proportions.rests_on_one_case, Method("cornfield", proportions.cornfield)),
        ),
        classic=Method("woolf", proportions.woolf),
        bounds=_UNBOUNDED,
        percent=False,
        undefined_without=("positives", "negatives", "predicted_positives", "predicted_negatives"),
    )
    youden = _from_counts(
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
    )
    mcc = _from_counts(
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
    )
    kappa = _from_counts(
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
    )
    cost = _from_counts(
        name=N_("Cost per case"),
        meaning=N_("mean cost of the errors, per case"),
        definition="(cost_fn × fn + cost_fp × fp) / n",
        aliases=("cost per case", "expected cost", "coût", "coût par cas", "coût moyen"),
        formula=lambda t, p: (p.cost_fn * t.fn + p.cost_fp * t.fp) / t.total,
        bounds=_UNBOUNDED,
        better="lower",
        percent=False,
        depends_on_prevalence=True,
        pooled_by="truth",
        needs="costs",
    )
