"""Measure how often intervals hold the truth: python -m benchmarks.coverage [STUDY...]

The tables go into docs/coverage.md. All data are synthetic and seeded.
"""

import sys

from benchmarks.coverage import counts, decisions, designs, scores, threshold
from benchmarks.pages import publish

STUDIES = {
    "counts": counts.study,
    "scores": scores.study,
    "costs": scores.cost_study,
    "threshold": threshold.study,
    "clusters": designs.cluster_study,
    "weights": designs.weight_study,
    "paired": decisions.paired_study,
    "gate": decisions.gate_study,
    "plan": decisions.plan_study,
}

for name in sys.argv[1:] or STUDIES:
    publish("coverage.md", name, STUDIES[name]())
