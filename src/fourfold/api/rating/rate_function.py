"""The true share of positives among unlabelled cases, as a program asks for it."""

from dataclasses import dataclass
from typing import Any, Unpack

from fourfold.api.accepting import with_options
from fourfold.api.keywords import Column, RateOptions
from fourfold.api.loading import check_names
from fourfold.api.rating.flagged import cases_of, check_cases
from fourfold.api.rating.validating import has_rows, validation_of
from fourfold.api.result import Result
from fourfold.api.warning import warn_of
from fourfold.core.estimate import Estimate
from fourfold.core.kinds.rates import Rates
from fourfold.core.sample import Key
from fourfold.engine.questions.true_rate import EstimateRate
from fourfold.options.settings import given, settings_of


@dataclass(frozen=True, eq=False, repr=False)
class TrueRate(Result[EstimateRate], Rates):
    """The share of cases that were flagged (`apparent`), and that are truly positive (`rate`)."""

    def _attribute(self, name: str) -> Estimate:
        return self._question.analysis.named(name).estimate

    @property
    def key(self) -> Key | None:
        """For a group: its value in each column of `by`."""
        return self._question.analysis.cases.slice.key or None

    @property
    def groups(self) -> tuple["TrueRate", ...]:
        """With `by`: the rates of each group, with its `key`."""
        return tuple(map(TrueRate, self._question.groups()))

    def __repr__(self) -> str:
        return f"<TrueRate: apparent={self.apparent:.4g}, rate={self.rate:.4g}>"


@with_options
def true_rate(
    pred: Column = None,
    *,
    score: Column = None,
    data: Any = None,
    validation: Any = None,
    **options: Unpack[RateOptions],
) -> TrueRate:
    """Estimate the share of positives among unlabelled cases, allowing for a classifier's errors.

    The cases are `pred` or `score`, as in `evaluate`; or else `alerts` and `total`. `validation`
    says how the classifier does where the truth is known: it is `Counts`, an evaluation (whose
    threshold and labels then apply to the cases), a path or a frame. Its recall and specificity
    are assumed to hold for these cases.

    >>> true_rate(alerts=180, total=1000, tp=90, fn=10, fp=10, tn=190)
    <TrueRate: apparent=0.18, rate=0.1529>
    """
    keywords = given({"validation": validation, **options})
    # An empty list of answers is a column with no rows.
    keywords |= {
        name: each for name, each in (("pred", pred), ("score", score)) if each is not None
    }
    settings = settings_of(keywords, "true_rate")
    EstimateRate.check(settings)
    check_cases(keywords, data, settings)
    validated = validation_of(keywords, data)
    cases = cases_of(keywords, data, settings, validated)
    check_names(settings, cases.sample, validated.sample)
    question = EstimateRate.of(cases, validated, settings)
    # An evaluation has already warned of its own rows.
    read = (cases, validated) if has_rows(validation) else (cases,)
    warn_of([each.sample.ledger for each in read], question.analysis.cautions)
    return TrueRate(question)
