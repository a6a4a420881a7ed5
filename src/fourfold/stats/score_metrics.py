"""Every metric that comes from scores, declared once."""

import math
from functools import partial
from typing import Any

from fourfold.core.confusion import Array, Limits
from fourfold.core.estimate import Confidence
from fourfold.core.metric import Declared
from fourfold.i18n import N_
from fourfold.stats import discrimination, losses, risks
from fourfold.stats.calibration import Calibration, wald
from fourfold.stats.linearised import Linearised, ScoreMetric
from fourfold.stats.sorted_scores import SortedScores
from fourfold.stats.variance import effective_size, unbiased


def _from_scores(**facts: Any) -> Declared:
    return Declared(ScoreMetric(**facts))


def _roc_auc(ranking: SortedScores, confidence: Confidence) -> Linearised:
    value = discrimination.roc_auc(ranking)
    influence = partial(discrimination.roc_auc_influence, ranking, value)
    variance = partial(discrimination.delong_variance, ranking, value)
    if not confidence.classic:
        sizes = [effective_size(side.cases) for side in ranking.sides]
        limits = partial(discrimination.roc_auc_limits, sizes, value, confidence=confidence)
        return Linearised(value, influence, "delong_newcombe", limits, variance)
    # DeLong's variance needs two cases of each class.
    centre = value if min(side.cases.size for side in ranking.sides) > 1 else math.nan
    return Linearised(value, influence, "delong", partial(wald, centre, confidence), variance)


def _average_precision(ranking: SortedScores, confidence: Confidence) -> Linearised:
    value = discrimination.average_precision(ranking)
    size = ranking.positives.cases.size
    limits = partial(discrimination.average_precision_limits, size, value, confidence=confidence)
    influence = partial(discrimination.average_precision_influence, ranking, value)
    variance = partial(discrimination.average_precision_variance, ranking, value)
    return Linearised(value, influence, "logit_wilson", limits, variance)


def _loss(of: losses.Loss, ranking: SortedScores, confidence: Confidence) -> Linearised:
    classes = [(ranking.positives.cases, True), (ranking.negatives.cases, False)]
    totals = [losses.totalled(of, *each) for each in classes]
    mass = ranking.positives.total + ranking.negatives.total
    value = sum(each.total for each in totals) / mass

    def influence() -> list[Array]:
        return [u for _cases, u in losses.loss_influence([of(*each) for each in classes], value)]

    def plain_variance() -> float:
        return (
            sum(unbiased(len(each.cases)) * each.squares_around(value) for each in totals) / mass**2
        )

    limits = partial(losses.loss_limits, totals, value, confidence=confidence)
    return Linearised(value, influence, "gamma", limits, plain_variance)


def _calibration(with_slope: bool, ranking: SortedScores, confidence: Confidence) -> Linearised:
    fit = Calibration(ranking).fit(with_slope)
    limits = partial(wald, fit.value, confidence)
    return Linearised(
        fit.value,
        fit.influence,
        "sandwich",
        limits,
        fit.plain_variance,
        model_variance=fit.model_variance,
        surprise=0.0 if with_slope or confidence.classic else fit.model_variance,
    )


def _roc_auc_ties(ranking: SortedScores, _value: float) -> Limits:
    error = discrimination.tied_share(ranking) / 2
    return -error, error


def _average_precision_ties(ranking: SortedScores, value: float) -> Limits:
    low, high = discrimination.average_precision_range(ranking)
    return low - value, high - value


class ScoreMetrics:
    roc_auc = _from_scores(
        name=N_("Area under the ROC curve"),
        short_name=N_("ROC AUC"),
        meaning=N_("ranking; 0.5 is a coin toss"),
        definition="P(positive's score > negative's) + P(tie) / 2",
        aliases=("AUC", "AUROC", "c-statistic", "ASC", "aire sous la courbe"),
        percent=False,
        undefined_without=("positives", "negatives"),
        needs="scores",
        linearise=_roc_auc,
        hidden_by_ties=_roc_auc_ties,
        symmetric=True,
    )
    average_precision = _from_scores(
        name=N_("Average precision"),
        meaning=N_("precision along the ranking"),
        definition="mean, over the positives, of the precision at their score",
        aliases=("AP", "précision moyenne"),
        percent=False,
        undefined_without=("positives",),
        depends_on_prevalence=True,
        needs="scores",
        linearise=_average_precision,
        hidden_by_ties=_average_precision_ties,
    )
    brier = _from_scores(
        name=N_("Brier score"),
        meaning=N_("squared error; 0 is perfect"),
        definition="mean of (p - y)²",
        aliases=("Brier score", "score de Brier"),
        percent=False,
        better="lower",
        depends_on_prevalence=True,
        needs="probabilities",
        pooled_by="truth",
        linearise=partial(_loss, losses.brier_losses),
    )
    log_loss = _from_scores(
        name=N_("Log loss"),
        meaning=N_("mean surprise; 0 is perfect"),
        definition="mean of -ln(probability given to the true class), without clipping",
        aliases=("cross-entropy", "entropie croisée", "perte logarithmique"),
        percent=False,
        bounds=(0.0, math.inf),
        better="lower",
        depends_on_prevalence=True,
        needs="probabilities",
        pooled_by="truth",
        linearise=partial(_loss, losses.log_losses),
    )
    calibration_intercept = _from_scores(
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
        linearise=partial(_calibration, False),
    )
    calibration_slope = _from_scores(
        name=N_("Calibration slope"),
        meaning=N_("below 1: risks too extreme"),
        definition="b in logit P(y = 1) = a + b logit p",
        aliases=("pente de calibration",),
        percent=False,
        bounds=(-math.inf, math.inf),
        better=None,
        undefined_without=("positives", "negatives"),
        needs="probabilities",
        linearise=partial(_calibration, True),
    )
    observed_expected = _from_scores(
        name=N_("Observed / expected"),
        meaning=N_("below 1: risks are too high"),
        definition="positives / sum of p",
        aliases=("O/E", "O:E", "OE ratio", "observés sur attendus"),
        percent=False,
        bounds=(0.0, math.inf),
        better=None,
        depends_on_prevalence=True,
        needs="probabilities",
        shares_a_numerator=True,
        linearise=risks.observed_expected,
    )
    ici = _from_scores(
        name=N_("Integrated calibration index"),
        short_name=N_("ICI"),
        meaning=N_("mean miscalibration"),
        definition="mean distance from p to the lowess curve of y on p, with an upper limit only",
        aliases=("integrated calibration index", "Eavg", "indice de calibration intégré"),
        percent=False,
        better="lower",
        depends_on_prevalence=True,
        needs="probabilities",
        upper_limit_only=True,
        linearise=risks.calibration_index,
    )
    recalibration_intercept = _from_scores(
        name=N_("Recalibration intercept"),
        meaning=N_("goes with the slope"),
        definition="a in logit P(y = 1) = a + b logit p",
        aliases=("ordonnée de recalibration",),
        percent=False,
        bounds=(-math.inf, math.inf),
        better=None,
        undefined_without=("positives", "negatives"),
        depends_on_prevalence=True,
        needs="probabilities",
        linearise=risks.recalibration_intercept,
    )
