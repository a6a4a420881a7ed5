"""The widest zones that meet their rules, and how much choosing them flatters them."""

import math
from typing import NamedTuple

import numpy as np

from fourfold.core.confusion import Array, Table
from fourfold.designs.estimators import Estimator
from fourfold.questions.threshold.out_of_bag import ROUNDS
from fourfold.questions.threshold.search import Search
from fourfold.stats.bootstrap import Optimism, coarse_steps
from fourfold.stats.sorted_scores import Sweep

# In place of an entry, where no threshold meets the rules.
NONE = -1


class ZoneSearch(NamedTuple):
    rule_out: Search
    rule_in: Search

    def at(self, entries: Array) -> "ZoneSearch":
        return ZoneSearch(*(each.at(entries) for each in self))

    def usable(self, sweeps: Sweep, length: int) -> Array:
        """For sweeps of one length, a row each: the thresholds with cases on both sides."""
        table, classifier = sweeps.table, self.rule_out.classifier
        splits = (table.predicted_positives > 0) & (table.predicted_negatives > 0)
        return np.asarray(
            np.reshape(splits, (-1, length)) & classifier.can_cut(sweeps.thresholds[:length])
        )

    def best(self, sweeps: Sweep, length: int) -> Array:
        """For each sweep: the entry that rules out, and that which rules in, in two rows."""
        usable = self.usable(sweeps, length)
        out, in_ = (_meeting(each, sweeps, usable) for each in self)
        first, last = _first(out), _last(in_)
        crosses, both = (first != NONE) & (last >= first), out & in_
        if crosses.any():
            youden = self.rule_out.values(sweeps).reshape(usable.shape)
            one = np.where(both, youden, -np.inf).argmax(axis=1)
            # A predictive value may rise and fall, so that no threshold meets both. Ruling out
            # then keeps its zone, since a miss is the graver error.
            apart = _last(in_ & (np.arange(length) < first[:, None]))
            shared = both.any(axis=1)
            first = np.where(crosses & shared, one, first)
            last = np.where(crosses, np.where(shared, one, apart), last)
        return np.array([first, last])

    def optimism(self, estimator: Estimator, sweep: Sweep, chosen: Array) -> list[Optimism]:
        """Of each threshold, from repeating the whole choice and testing it out of bag."""
        ranking, seed = estimator.ranking, estimator.confidence.seed
        steps = np.union1d(*(coarse_steps(ranking, sweep, max(at, 0)) for at in chosen))
        size, places = len(steps), steps.searchsorted(chosen)
        rounds: list[list[tuple[Sweep, ...]]] = [[], []]
        for bags, rests in estimator.design.resamples(
            ranking, sweep.thresholds[steps], ROUNDS, seed
        ):
            picks = self.at(np.resize(steps, len(bags.thresholds))).best(bags, size)
            for own, picked, place in zip(rounds, picks, places, strict=True):
                starts, picked = size * np.flatnonzero(picked != NONE), picked[picked != NONE]
                own.append(
                    (sweep.at(steps[picked]), rests.at(starts + place), rests.at(starts + picked))
                )
        return [
            Optimism(math.nan, math.nan)
            if entry == NONE
            else Optimism.of(
                Table(*(cell[entry] for cell in sweep.table)),
                *(Sweep.joined(parts).table for parts in zip(*own, strict=True)),
            )
            for entry, own in zip(chosen, rounds, strict=True)
        ]


def _meeting(search: Search, sweeps: Sweep, usable: Array) -> Array:
    meets = usable.ravel() & (search.shortfall(sweeps, "value") == 0)
    # A limit can satisfy a rule only where the value does.
    if meets.any() and not all(rule.on_value for rule in search.rules):
        met = np.flatnonzero(meets)
        meets[met] = search.at(met).shortfall(sweeps.at(met), "worse limit") == 0
    return np.asarray(meets.reshape(usable.shape))


def _first(meets: Array) -> Array:
    return np.where(meets.any(axis=1), meets.argmax(axis=1), NONE)


def _last(meets: Array) -> Array:
    return np.where(meets.any(axis=1), meets.shape[1] - 1 - meets[:, ::-1].argmax(axis=1), NONE)
