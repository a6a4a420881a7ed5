"""The measures of a risk model, and the band of its calibration curve."""

from itertools import product

import numpy as np
from scipy import special, stats

import fourfold as ff
from benchmarks.coverage.scoring import coverage, shown
from benchmarks.pages import table

SAMPLES, DESIGN_SAMPLES = 1000, 600
# The true log odds are normal. A model's are an intercept, plus a slope times them.
MEAN, SPREAD = -2.0, 1.2
MODELS = {"Calibrated": (0, 1), "Too low": (-0.6, 1), "Too extreme": (0.8, 1.5)}
LOGITS = MEAN + SPREAD * stats.norm.ppf(np.arange(0.5, 200_000) / 200_000)
TRUE = special.expit(LOGITS)
PREVALENCE = TRUE.mean()
AT_A_RISK = ["net_benefit@threshold=10%", "net_benefit@threshold=40%"]
AT_A_RISK += ["net_benefit_all@threshold=10%", "net_benefit_gain@threshold=10%"]
NAMES = ["observed_expected", "ici", "recalibration_intercept", *AT_A_RISK]
# The band is read at these quantiles of the risks.
PLACES = (0.1, 0.5, 0.9)


def risks_of(logits, model):
    return special.expit(model[0] + model[1] * logits)


def true_values(model):
    risks = risks_of(LOGITS, model)

    def benefit(risk, treated):
        return np.mean(treated * (TRUE - (1 - TRUE) * risk / (1 - risk)))

    own, of_all = benefit(0.1, risks >= 0.1), benefit(0.1, True)
    values = [PREVALENCE / risks.mean(), np.abs(TRUE - risks).mean(), -model[0] / model[1]]
    values += [own, benefit(0.4, risks >= 0.4), of_all, own - of_all]
    return dict(zip(NAMES, values, strict=True))


def held(results, model):
    truths = true_values(model)
    cells = [
        "exact"
        if results[0][name].method == "exact"
        else coverage((result[name] for result in results), truths[name])
        for name in NAMES
    ]
    curves = [result.curve("smoothed_calibration") for result in results]
    for logit in np.quantile(LOGITS, PLACES):
        at, truth = risks_of(logit, model), special.expit(logit)
        limits = ([np.interp(at, c["score"], c[end]) for end in ("low", "high")] for c in curves)
        cells.append(shown(100 * np.mean([low <= truth <= high for low, high in limits]), 93))
    return cells


def drawn(random, size):
    logits = random.normal(MEAN, SPREAD, round(size))
    return random.random(len(logits)) < special.expit(logits), logits


def plain(random, positives):
    return *drawn(random, positives / PREVALENCE), {}


def clustered(random, positives):
    """Four rows to a person, who has one risk, and outcomes that go together."""
    people = round(positives / PREVALENCE / 4)
    logits = random.normal(MEAN, SPREAD, people).repeat(4)
    luck = (random.normal(size=people).repeat(4) + random.normal(size=4 * people)) / np.sqrt(2)
    truth = special.ndtr(luck) < special.expit(logits)
    return truth, logits, {"cluster": np.arange(people).repeat(4)}


def weighted(random, positives):
    """Cases of low risk are kept one time in three."""
    truth, logits = drawn(random, 1.2 * positives / PREVALENCE)
    weight = np.where(logits < MEAN, 3.0, 1.0)
    kept = random.random(len(truth)) < 1 / weight
    return truth[kept], logits[kept], {"weight": weight[kept]}


def case_control(random, positives):
    truth, logits = drawn(random, 3 * positives / PREVALENCE)
    kept = np.r_[np.flatnonzero(truth)[:positives], np.flatnonzero(~truth)[: 2 * positives]]
    return truth[kept], logits[kept], {"prevalence": PREVALENCE}


def column(design, model, positives, samples):
    random, results = np.random.default_rng(0), []
    for _ in range(samples):
        truth, logits, options = design(random, positives)
        result = ff.evaluate(truth, score=risks_of(logits, model), **options)
        results.append(result.at_prevalence(PREVALENCE) if "prevalence" in options else result)
    return held(results, model)


def differences(positives):
    """Of a model that is too low, from one that is too extreme."""
    random, results = np.random.default_rng(0), []
    models = MODELS["Too low"], MODELS["Too extreme"]
    for _ in range(DESIGN_SAMPLES):
        truth, logits, _options = plain(random, positives)
        first, second = (risks_of(logits, model) for model in models)
        results.append(ff.compare(truth, score=first, baseline_score=second, metric=AT_A_RISK[:2]))
    first, second = map(true_values, models)
    return [
        coverage((each.differences[name] for each in results), first[name] - second[name])
        if name in results[0].differences
        else ""
        for name in NAMES
    ] + [""] * len(PLACES)


def laid_out(columns):
    names = [*(f"`{name}`" for name in NAMES), *(f"Band at {at:.0%} of the cases" for at in PLACES)]
    return table(
        ["Mean positives", *columns], [*map(list, zip(names, *columns.values(), strict=True))]
    )


def study():
    return laid_out(
        {
            f"{name}, {positives}": column(plain, MODELS[name], positives, SAMPLES)
            for name, positives in product(MODELS, (30, 300))
        }
    )


def design_study():
    designs = {"Clusters": clustered, "Weights": weighted, "Case-control": case_control}
    columns = {
        f"{name}, {positives}": column(designs[name], MODELS["Too low"], positives, DESIGN_SAMPLES)
        for name, positives in product(designs, (30, 300))
    }
    return laid_out(columns | {f"Difference, {n}": differences(n) for n in (30, 300)})
