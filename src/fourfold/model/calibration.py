"""How scores depart from probabilities."""

from typing import NamedTuple

A_QUARTER_MORE = 1.25


class Miscalibration(NamedTuple):
    # In the range of scores that shows it: the mean probability, and the share of positives.
    expected: float
    observed: float
    # Over all the cases: the sum of the probabilities, and the number of positives.
    expected_positives: float
    positives: float
    # Whether that range is off by a factor of 2 in odds, and not only the total by a quarter.
    is_gross: bool = True

    @property
    def is_off_in_total(self) -> bool:
        low, high = sorted((self.expected_positives, self.positives))
        return high >= A_QUARTER_MORE * low
