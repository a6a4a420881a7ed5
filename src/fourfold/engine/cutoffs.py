"""A score at several cut-offs, and the bands between them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from fourfold.core.caution import Caution
from fourfold.core.classifier import Classifier
from fourfold.core.row import EstimateRow, LazyRows
from fourfold.core.table import Band, Banding, Performance
from fourfold.designs.estimators import Estimator
from fourfold.engine.measures import NEED_NO_TRUTH, Measures
from fourfold.engine.rules import named_metrics
from fourfold.stats.registry import COUNT_METRICS, METRICS

# Beside those of --metric. The last are slow at a stated prevalence, and so only of the sample.
_AT_A_CUTOFF = (
    *("recall", "specificity", "precision", "npv", "lr_positive", "lr_negative"),
    *("false_positive_rate", "youden", "fbeta", "cost"),
)
_OF_THE_SAMPLE = ("accuracy", "f1", "alert_rate")
# A band's figures are those of alerting on that band alone.
_OF_A_BAND = {"share": "alert_rate", "likelihood_ratio": "lr_positive", "post_test": "precision"}


def at_cutoff(measures: Measures, cutoff: float) -> Measures:
    """The rows of the same score, were that its threshold."""
    return _answering(measures, partial(Classifier.at_cutoff, cutoff=cutoff))


def _answering(measures: Measures, changed: Callable[[Classifier], Classifier]) -> Measures:
    def again(estimator: Estimator) -> Estimator:
        cases, classifier = estimator.given
        return estimator.design.estimator(cases, changed(classifier), estimator.confidence)

    return replace(
        measures,
        estimator=again(measures.estimator),
        everyone=measures.everyone and again(measures.everyone),
        cautions=tuple(_for_other_answers(c) for c in measures.cautions if "scores" in c.aspects),
    )


def _for_other_answers(caution: Caution) -> Caution:
    """What it spared of the classifier's own answers, such as their precision, is in doubt here."""
    spares = caution.spares & {*NEED_NO_TRUTH, "prevalence"}
    return replace(caution, aspects=Caution.aspects, spares=spares)


class CutScore:
    """One classifier on one slice, at each of its cut-offs and in each band."""

    def __init__(self, measures: Measures, names: Sequence[str] = ()) -> None:
        """`names` are those of the bands, from the one that looks most negative."""
        classifier = measures.classifier
        cutoffs, self._settings = classifier.cutoffs, measures.settings
        self._at = [at_cutoff(measures, c) for c in dict.fromkeys(cutoffs) if math.isfinite(c)]
        # Lowest scores first.
        levels = range(len(cutoffs) + 1)[:: -1 if classifier.lower_is_positive else 1]
        self._inside = [_answering(measures, partial(_in_band, level)) for level in levels]
        self._names = [names[level] if names else None for level in levels]
        # They are the same at every cut-off.
        self._refs = (self._at or self._inside)[0].refs
        self._made: dict[float | None, Banding] = {}

    def banding(self, prevalence: float | None) -> Banding:
        if prevalence not in self._made:
            self._made[prevalence] = Banding(
                tuple(self._cutoff(each, prevalence) for each in self._at),
                tuple(self._band(at, prevalence) for at in range(len(self._inside))),
            )
        return self._made[prevalence]

    def _cutoff(self, measures: Measures, prevalence: float | None) -> Performance:
        named = (each.id for each in named_metrics(self._settings) if each.id in COUNT_METRICS)
        names = {*_AT_A_CUTOFF, *named, *(_OF_THE_SAMPLE if prevalence is None else ())}
        # Whether uneven costs leave an interval is checked only at the classifier's own answers.
        names -= {"cost"} if measures.estimator.cases.cost is not None else set()
        refs = {name: ref for name, ref in self._refs(prevalence).items() if name in names}
        qualifier = "{}@cutoff=" + _written(measures.classifier.cut)
        rows = LazyRows(
            refs, prevalence, lambda *at: replace(measures.row(*at), qualifier=qualifier)
        )
        is_counted = prevalence is None and not measures.estimator.unknown
        return Performance(measures.classifier, rows, measures.counts if is_counted else None)

    def _band(self, at: int, prevalence: float | None) -> Band:
        measures, name = self._inside[at], self._names[at]
        low, high = measures.classifier.band
        where = name or f"{_written(low) or 'min'}_to_{_written(high) or 'max'}"

        def row(figure: str) -> EstimateRow:
            metric = METRICS[_OF_A_BAND[figure]]
            found = measures.row(metric, metric.applied(prevalence))
            estimate = found.estimate
            if estimate.reason == "no_predicted_positives":
                estimate = replace(estimate, reason="empty_band")
            return replace(found, estimate=estimate, qualifier=f"{figure}@band={where}")

        counts = None if measures.estimator.unknown else measures.counts
        sizes = (counts.tp, counts.fp) if counts else (math.nan, math.nan)
        return Band(name, low, high, *sizes, *map(row, _OF_A_BAND))


def _in_band(level: int, classifier: Classifier) -> Classifier:
    """It alerts on the cases that reach exactly that many of its cut-offs."""
    steps = classifier.cutoffs[:: -1 if classifier.lower_is_positive else 1]
    inside = np.ones(len(np.asarray(classifier.score)), np.int8)
    if level > 0:
        inside &= classifier.at_cutoff(steps[level - 1]).answers()
    if level < len(steps):
        inside &= 1 - classifier.at_cutoff(steps[level]).answers()
    bands = [*pairwise([None, *map(float, classifier.cutoffs), None])]
    band = bands[~level if classifier.lower_is_positive else level]
    return replace(classifier, pred=inside, threshold=None, assumed_threshold=False, band=band)


def _written(bound: float | None) -> str:
    return "" if bound is None else repr(float(bound)).removesuffix(".0").replace("+", "")
