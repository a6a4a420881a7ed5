"""A call that gives models and their features, turned into one that names columns of answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fourfold.core.classifier import ByCost
from fourfold.core.confusion import Array
from fourfold.core.settings import Option, Settings
from fourfold.data.classes.multilabel import is_matrix
from fourfold.data.models.features import Features, size_of
from fourfold.data.models.predictions import (
    Model,
    Predictions,
    name_of,
    positive_classes,
    predicted,
)
from fourfold.data.request import check_classifier_count
from fourfold.data.row_tables import free_name
from fourfold.engine.multiclass import ClassAnalysis
from fourfold.engine.rules import all_rules, named_metrics
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.options.classifiers import SLOTS
from fourfold.options.models import BASELINE_MODEL, CV, MODEL, MODELS, N_JOBS
from fourfold.options.panel import OPTIONS
from fourfold.options.settings import Arguments, idle_without
from fourfold.options.support import SEVERAL_LABELS, Refusal, conflict
from fourfold.text import normalize

_SLOTS = {MODEL.name: SLOTS[0], BASELINE_MODEL.name: SLOTS[1]}
# What each keyword leaves no room for.
_REPLACES = {
    MODEL.name: ("pred", "score", "classifier", "lower_is_positive"),
    BASELINE_MODEL.name: ("baseline", "baseline_score", "lower_is_positive"),
    CV.name: ("fold", "repeat"),
}
_JOINED = ("truth_file", "baseline_file", "classifier_file")


@dataclass(frozen=True)
class Takes:
    """Which models a question takes, and what it reads of them."""

    baseline: bool = False
    many: bool = False
    classes: bool = False
    scores_only: bool = False

    @property
    def options(self) -> list[Option[Any]]:
        return [MODELS if self.many else MODEL, *[BASELINE_MODEL] * self.baseline, CV, N_JOBS]

    def answer(
        self,
        asked: Mapping[str, Any],
        data: Any,
        keywords: Mapping[str, Any],
        settings_of: Callable[[Mapping[str, Any]], Settings],
    ) -> Arguments:
        """The same call with the models' answers as columns. `asked` has the keywords of models."""
        _check_call(asked, data, keywords)
        # Whatever can be refused is, before anything is fitted.
        to_come = [slot.pred for keyword, slot in _SLOTS.items() if keyword in asked]
        to_come += [opt.FOLD.name] * (CV.name in asked)
        settings = settings_of({**keywords, **dict.fromkeys(to_come, "")})
        settings = replace(settings, given=settings.given.difference(to_come))
        models = self._models(asked, settings)
        for model in models:
            model.check(is_fitted=CV.name not in asked)
        features = Features(Arguments(data, keywords, settings), self.classes)
        if CV.name in asked:
            table, predictions = _cross_validated(models, features, asked)
        else:
            table = _Table(*features.table(None))
            predictions = [[predicted(model, features.of(model))] for model in models]
        for model, folds in zip(models, predictions, strict=True):
            self._add(model, folds, table, features, settings)
        settings = settings_of(table.keywords).having(CV, CV.name in asked)
        return Arguments(table.columns, table.keywords, settings)

    def _models(self, asked: Mapping[str, Any], settings: Settings) -> list[Model]:
        given = {keyword: asked[keyword] for keyword in _SLOTS if keyword in asked}
        if self.many != isinstance(given.get(MODEL.name), Mapping):
            message = _(
                "A dict of models is for fourfold rank, which takes nothing else as model=."
            )
            raise InputError(message, "bad_value", MODEL.name)
        if self.many:
            check_classifier_count(len(given[MODEL.name]))
            named = [(each, str(name), MODEL.name) for name, each in given[MODEL.name].items()]
        else:
            differ = len({*map(name_of, given.values())}) == len(given)
            named = [(each, name_of(each) if differ else k, k) for k, each in given.items()]
        return [
            Model(
                estimator,
                name,
                keyword,
                answers=not (self.scores_only or _has_a_threshold(name, keyword, settings)),
                scores=not (self.classes and keyword == BASELINE_MODEL.name),
            )
            for estimator, name, keyword in named
        ]

    def _add(
        self,
        model: Model,
        folds: Sequence[Predictions],
        table: "_Table",
        features: Features,
        settings: Settings,
    ) -> None:
        slot, key = _SLOTS[model.keyword], model.name if self.many else None
        if model.answers:
            table.add(slot.pred, model.name, [np.asarray(fold.answers) for fold in folds], key)
        if not model.scores:
            return
        classes = list(dict.fromkeys(label for fold in folds for label in fold.classes))
        wanted: dict[str | None, Sequence[str]]
        if self.classes:
            wanted = {label: [label] for label in (*classes, *features.truths)}
        else:
            truth, rules = features.rows.names["truth"], features.request.labels
            wanted = {key: positive_classes(model, classes, features.truths, truth, rules)}
        scores = {
            each: [score for fold in folds if (score := fold.score_of(labels)) is not None]
            for each, labels in wanted.items()
        }
        if all(len(parts) == len(folds) for parts in scores.values()):
            name = f"{model.name} score" if model.answers else model.name
            for each, parts in scores.items():
                table.add(slot.score, f"{name} {each}" if self.classes else name, parts, each)
        elif not model.answers or self._needs_scores(settings):
            raise model.has_no_scores()

    def _needs_scores(self, settings: Settings) -> bool:
        rules = (
            all_rules(settings, ClassAnalysis.find_metric) if self.classes else all_rules(settings)
        )
        metrics = [rule.ref.metric for _keyword, rule in rules]
        metrics += named_metrics(settings)
        return opt.CUTOFF in settings or any(
            m.needs in ("scores", "probabilities") for m in metrics
        )


@dataclass
class _Table:
    columns: dict[str, Any]
    keywords: dict[str, Any]
    # What puts the folds' rows back in the order of the data, repeat after repeat.
    order: Array | slice = field(default_factory=lambda: slice(None))

    def add(
        self, keyword: str | None, name: str, folds: Sequence[Array], key: str | None = None
    ) -> None:
        """A column for that keyword, or for one `key` of the dict that it takes."""
        name = free_name(name, list(self.columns))
        self.columns[name] = np.concatenate(folds)[self.order]
        if keyword:
            others = self.keywords.get(keyword) or {}
            self.keywords[keyword] = name if key is None else {**others, key: name}


def _cross_validated(
    models: Sequence[Model], features: Features, asked: Mapping[str, Any]
) -> tuple[_Table, list[list[Predictions]]]:
    try:
        from fourfold.data.models.cross_validation import out_of_fold, repeats_of, splits_of
    except ImportError as error:
        message = _("cv= needs scikit-learn 1.6 or later. Install it: pip install -U scikit-learn")
        raise InputError(message, "missing_library", CV.name) from error
    splits = splits_of(asked[CV.name], features)
    tests = [split.test for split in splits]
    folds = [np.full(len(test), at) for at, test in enumerate(tests)]
    repeat_of = repeats_of(splits, features.size)
    repeats = [repeat_of[fold] for fold in folds]
    order = np.lexsort([np.concatenate(tests), np.concatenate(repeats)])
    table = _Table(*features.table(np.concatenate(tests)[order]), order)
    table.add(None, "row", tests)
    table.add(opt.FOLD.name, "fold", folds)
    if repeat_of.any():
        table.add(opt.REPEAT.name, "repeat", repeats)
    return table, out_of_fold(models, features, splits, asked.get(N_JOBS.name))


def _check_call(asked: Mapping[str, Any], data: Any, keywords: Mapping[str, Any]) -> None:
    for idle, needed in ((N_JOBS.name, [CV.name]), (CV.name, [*_SLOTS])):
        if idle in asked and asked.keys().isdisjoint(needed):
            raise idle_without(idle, needed[0])
    for keyword in asked:
        for other in _REPLACES.get(keyword, ()):
            if keywords.get(other) is not None and keywords[other] is not False:
                raise conflict(keyword, other)
    for other in (each for each in _JOINED if keywords.get(each) is not None):
        advice = N_("Merge that file with the features first, and pass its column.")
        raise Refusal(next(iter(asked)), other, "not_yet", advice).error()
    size_of(data)
    if keywords.get("truth") is None:
        message = _("With a model, give the truth: its values, or the name of its column.")
        raise InputError(message, "missing_option", "truth")
    if is_matrix(keywords["truth"]):
        raise Refusal(SEVERAL_LABELS, MODEL.name, "not_yet").error()


def _has_a_threshold(name: str, keyword: str, settings: Settings) -> bool:
    """Whether one was given for that model, to be used in place of its own predict."""
    slot = _SLOTS[keyword]
    named = {normalize(each) for each, _threshold in settings[opt.THRESHOLD_FOR]}
    return (
        OPTIONS[slot.threshold] in settings
        or isinstance(settings[opt.THRESHOLD], ByCost)
        or not named.isdisjoint({normalize(name), slot.name})
    )
