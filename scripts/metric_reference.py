"""Print docs/metrics.md from the registry: make docs"""

from fourfold.core.metric import CountMetric
from fourfold.i18n import _, language
from fourfold.stats.operating_points import FAMILIES
from fourfold.stats.registry import METRICS

INTRODUCTION = """\
# Metric reference

<!-- Written by `make docs` from the declarations in src/fourfold/stats. -->

The id is the metric's key in JSON. An alias works wherever an id does, whatever its case, accents,
spaces or hyphens. An *alert* is a positive prediction and an *all-clear* a negative one; n is the
number of cases. [Methods](methods.md) describes the intervals.
"""
WITH_A_PARAMETER = """\
## Metrics with a parameter

These need `--score`, and are computed when `--metric`, a rule or `result[...]` names them. Either
side of the `@` takes its aliases, and a share may be a fraction: `sensitivity@fpr=0.01` and
`recall@specificity=99%` both have the id `recall@fpr=1%`. Nothing is interpolated between
thresholds, except that a tie at the end of a top or of a partial area counts in proportion.

| Example | Definition | Depends on prevalence |
|:--|:--|:--|"""
NEEDS = {
    "beta": "`--beta`",
    "costs": "a cost",
    "scores": "`--score`",
    "probabilities": "`--score`, with every score from 0 to 1, or `--score-type percent`",
}


def entry(metric):
    with language("fr"):
        french = _(metric.name)
    facts = {
        "Meaning": metric.meaning,
        "Definition": metric.definition,
        "Range": "{:g} to {:g}".format(*metric.bounds)
        + (f"; {metric.better} is better" if metric.better else ""),
        "Depends on prevalence": "yes" if metric.depends_on_prevalence else "no",
        "Needs": NEEDS.get(metric.needs),
        "Aliases": ", ".join(metric.aliases),
    }
    if isinstance(metric, CountMetric):
        facts["Interval"] = f"`{metric.default.name if metric.default else 'dirichlet'}`"
        facts["Interval"] += f"; classic: `{metric.classic.name}`" if metric.classic else ""
    lines = [f"- {name}: {fact}" for name, fact in facts.items() if fact]
    return "\n".join([f"## `{metric.id}`", "", f"{metric.name}. In French: {french}.", "", *lines])


def page():
    entries = (entry(metric) + "\n" for metric in METRICS.values())
    families = (
        f"| `{name}={f.example}` | {f.definition} | {'yes' if f.depends_on_prevalence else 'no'} |"
        for name, f in FAMILIES.items()
    )
    return "\n".join([INTRODUCTION, *entries, WITH_A_PARAMETER, *families, ""])


if __name__ == "__main__":
    print(page(), end="")
