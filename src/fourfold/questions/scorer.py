"""Any metric as the `scoring` of scikit-learn's searches and cross-validations."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fourfold.core.metric import Metric
from fourfold.data.loading import YesNoEncoder, build_sample, gathered
from fourfold.data.models.predictions import Model, name_of, positive_classes, predicted
from fourfold.data.readers.arrays import as_array
from fourfold.data.request import LabelRules
from fourfold.engine.multiclass import ClassAnalysis
from fourfold.engine.rules import check_settings
from fourfold.engine.thresholds import with_thresholds
from fourfold.engine.yes_no import YesNoAnalysis
from fourfold.errors import InputError, did_you_mean
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.settings import Arguments, has_costs, settings_of
from fourfold.options.synonyms import option_meant
from fourfold.questions.classes import evaluate_classes
from fourfold.questions.question import without_warnings
from fourfold.stats.registry import METRICS, find_metric
from fourfold.text import spell

_OPTIONS = {
    each.name: each
    for each in (
        *(opt.POSITIVE, opt.NEGATIVE, opt.ONE_VS_REST, opt.THRESHOLD),
        *(opt.PREVALENCE, opt.COST_FN, opt.COST_FP, opt.BETA),
    )
}


def scorer(metric: str, **options: Any) -> Any:
    """A `scoring` for GridSearchCV or cross_val_score, negated where a lower value is better.

    The options are `positive`, `negative`, `one_vs_rest`, `threshold`, `prevalence`, `cost_fn`,
    `cost_fp` and `beta`. A metric that is undefined on a fold scores NaN.

    >>> scorer("cost", cost_fn=10)
    scorer('cost', cost_fn=10)
    """
    for unknown in options.keys() - _OPTIONS.keys():
        instead = did_you_mean(option_meant(unknown, _OPTIONS))
        raise TypeError(f"scorer() has no keyword {unknown!r}.{instead}")
    found = Scorer(metric, options)
    found.check()
    return found


@dataclass(frozen=True, repr=False)
class Scorer:
    name: str
    options: Mapping[str, Any]

    def __repr__(self) -> str:
        keywords = "".join(f", {name}={value!r}" for name, value in self.options.items())
        return f"scorer({self.name!r}{keywords})"

    @property
    def metric(self) -> Metric:
        find = find_metric if "@" in self.name or self.options else ClassAnalysis.find_metric
        return find(self.name, "metric")

    def check(self) -> None:
        """Raise now, since a search would turn the error into NaN for every fold."""
        metric, settings = self.metric, settings_of(self.options, _OPTIONS)
        check_settings(settings, find_metric, (), "scorer()")
        message, keyword = None, "metric"
        if metric.better is None:
            message = _("Neither a higher nor a lower {metric} is better, so it cannot be a score.")
        elif metric.needs == "costs" and not has_costs(settings):
            message, keyword = _("{metric} needs --cost-fn or --cost-fp."), "cost_fn"
        elif metric.needs == "beta" and opt.BETA not in settings:
            message, keyword = _("{metric} needs --beta."), "beta"
        elif len(settings[opt.PREVALENCE]) > 1:
            message, keyword = (
                _("A score is for one population. Give --prevalence once."),
                "prevalence",
            )
        if message:
            raise InputError(message, "bad_value", keyword, metric=metric.id)

    def __call__(
        self, estimator: Any, features: Any, truth: Any, sample_weight: Any = None
    ) -> float:
        metric, columns = self.metric, {"truth": truth, "weight": sample_weight}
        is_an_average = metric.id not in METRICS and metric.at is None
        if is_an_average or (len(getattr(estimator, "classes_", ())) > 2 and not self.options):
            with without_warnings():
                value = evaluate_classes(model=estimator, data=features, **columns)[self.name].value
        else:
            value = self._of_two_classes(estimator, features, columns)
        return float(value if metric.better == "higher" else -value)

    def _of_two_classes(self, estimator: Any, features: Any, columns: Mapping[str, Any]) -> float:
        """The value alone, without the checks and intervals of a report."""
        metric, keywords = find_metric(self.name), {**self.options, **columns}
        scores = metric.needs in ("scores", "probabilities") or opt.THRESHOLD.name in self.options
        model = Model(estimator, name_of(estimator), "model", answers=not scores, scores=scores)
        model.check(is_fitted=True)
        found = predicted(model, features)
        keywords["pred"] = found.answers
        if scores:
            truths = [*map(spell, dict.fromkeys(as_array("truth", columns["truth"]).tolist()))]
            rules = gathered(LabelRules, settings_of(self.options))
            positive = positive_classes(model, found.classes, truths, "truth", rules)
            if (score := found.score_of(positive)) is None:
                raise model.has_no_scores()
            keywords["score"] = score
        sample, settings = build_sample(
            YesNoEncoder(Arguments(None, keywords, settings_of(keywords)))
        )
        measures = YesNoAnalysis.of(with_thresholds(sample, settings), settings).sides[0]
        prevalence = metric.applied(next(iter(settings[opt.PREVALENCE]), None))
        return measures.estimator.value(measures.ref(metric), prevalence)
