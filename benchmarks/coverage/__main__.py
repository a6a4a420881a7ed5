"""Measure how often intervals hold the truth: python -m benchmarks.coverage [STUDY...]

The tables go into the README beside this file. All data are synthetic and seeded.
"""

import sys
import warnings

import fourfold as ff
from benchmarks.coverage import (
    auc_plans,
    cautions,
    claims,
    class_combinations,
    classes,
    combinations,
    counts,
    decisions,
    designs,
    folds,
    following,
    labels,
    lattice,
    markers,
    points,
    ranks,
    rates,
    readers,
    risks,
    scores,
    studies,
    threshold,
    two_tests,
)
from benchmarks.pages import publish

STUDIES = {
    "counts": counts.study,
    "lattice": lattice.study,
    "scores": scores.study,
    "risks": risks.study,
    "risk-designs": risks.design_study,
    "points": points.study,
    "point-designs": points.design_study,
    "costs": scores.cost_study,
    "threshold": threshold.study,
    "threshold-rates": threshold.rates_study,
    "threshold-designs": threshold.design_study,
    "bands": markers.band_study,
    "roc-band": markers.roc_study,
    "zones": markers.zone_study,
    "clusters": designs.cluster_study,
    "weights": designs.weight_study,
    "labels": labels.study,
    "labelled_by": labels.sites_study,
    "labelled_scores": labels.paired_study,
    "studies": studies.study,
    "study-spread": studies.spread_study,
    "disagreement": studies.disagreement_study,
    "folds": folds.study,
    "fold_factor": folds.factor_study,
    "paired": decisions.paired_study,
    "two-tests": two_tests.combination_study,
    "mcnemar": two_tests.mcnemar_study,
    "two-groups": two_tests.two_groups_study,
    "weighted-kappa": two_tests.kappa_study,
    "claims": claims.study,
    "ranks": ranks.study,
    "gate": decisions.gate_study,
    "readers": decisions.readers_study,
    "reader-studies": readers.study,
    "cautions": cautions.study,
    "rate": rates.study,
    "rate-designs": rates.design_study,
    "rate-gap": rates.gap_study,
    "rate-tools": rates.tools_study,
    "over_time": following.time_study,
    "in_use": following.study,
    "plan": decisions.plan_study,
    "plan-auc": auc_plans.study,
    "few-classes": classes.few_study,
    "many-classes": classes.many_study,
    "class-designs": classes.design_study,
    "stray-answers": classes.stray_study,
    "class-baseline": class_combinations.baseline_study,
    "class-folds": class_combinations.fold_study,
    "class-reference": class_combinations.reference_study,
    "class-time": class_combinations.time_study,
    "reference": combinations.reference_study,
    "rate-reference": combinations.rate_reference_study,
    "trends": combinations.trend_study,
    "rank-labels": combinations.rank_study,
    "study-groups": combinations.pooled_study,
}

warnings.simplefilter("ignore", ff.CautionWarning)
for name in sys.argv[1:] or STUDIES:
    publish("coverage", name, STUDIES[name]())
