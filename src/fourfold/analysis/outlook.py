"""What a chosen threshold will do on new data: repeat the choice on resamples, test on the rest."""

import math
from dataclasses import dataclass

import numpy as np

from fourfold.analysis.search import Search
from fourfold.model.confusion import Array
from fourfold.model.estimate import Estimate
from fourfold.stats.counts.draws import central_limits
from fourfold.stats.registry import COUNT_METRICS
from fourfold.stats.scores.ranking import Ranking
from fourfold.stats.scores.resampling import coarse_steps, resamples
from fourfold.stats.scores.sweep import Sweep

ROUNDS = 400


@dataclass(frozen=True)
class Outlook:
    expected: Estimate
    # The entries of the sweep between which the resamples chose.
    steps: tuple[int, int]
    # For each rule: its metric's value out of the bag, and the share of rounds that satisfy it.
    rules: tuple[tuple[float, float], ...]


def outlook(
    ranking: Ranking, sweep: Sweep, search: Search, chosen: int, apparent: Estimate
) -> Outlook:
    confidence, rules = search.settings.confidence, search.settings.rules
    steps = coarse_steps(ranking, sweep, chosen)
    picks, tests, coarse = [], [], search.at(steps)
    for bag, rest in resamples(ranking, sweep.thresholds[steps], ROUNDS, confidence.seed):
        if (pick := coarse.best(bag)) is not None:
            picks.append(steps[pick])
            tests.append(rest.at(np.array([pick])))
    # Pooling the rounds' counts gives a mean even where single rounds are undefined or infinite.
    tested = Sweep.joined(tests or [sweep.at(np.array([chosen]))])
    value = float(search.values(tested.pooled())[0])
    expected = Estimate.undefined("too_few_cases")
    if tests and not math.isnan(value):
        # Choosing can only flatter: doing better on new data is an accident of the resamples.
        value = (min if search.objective.better == "higher" else max)(value, apparent.value)
        low, high = central_limits(search.values(tested), confidence)
        # Resamples cannot show errors that the sample lacks; the ordinary interval allows for them.
        low, high = np.fmin(low, apparent.low), np.fmax(high, apparent.high)
        expected = Estimate.within(value, low, high, "out_of_bag", search.objective.bounds)
    held = []
    for rule in rules:
        metric = COUNT_METRICS[rule.metric]
        values = search.values(tested, metric)
        values = values[~np.isnan(values)]
        rate = float(np.mean(rule.shortfall(values) <= 0)) if len(values) else math.nan
        held.append((float(search.values(tested.pooled(), metric)[0]), rate))
    similar = _about_as_good(sweep, search, chosen, np.array(picks), apparent)
    return Outlook(expected, similar, tuple(held))


def _about_as_good(
    sweep: Sweep, search: Search, chosen: int, picks: Array, apparent: Estimate
) -> tuple[int, int]:
    if not len(picks):
        return chosen, chosen
    first, last = central_limits(picks, search.settings.confidence)
    steps = np.arange(min(first, chosen), max(last, chosen) + 1)
    between = sweep.at(steps)
    values = search.values(between)
    worse = values < apparent.low if search.objective.better == "higher" else values > apparent.high
    steps = steps[search.at(steps).nearest(between, ~np.isnan(values) & ~worse)]
    return int(steps[0]), int(steps[-1])
