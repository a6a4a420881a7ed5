"""What a fitted classifier says of some rows. Nothing here imports scikit-learn."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.labels import interpret
from fourfold.data.request import LabelRules
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import listed, quoted, spell


class Model(NamedTuple):
    """An estimator, and what is wanted of it."""

    estimator: Any
    name: str
    # The keyword that gave it.
    keyword: str
    answers: bool
    scores: bool

    def error(self, message: str, **values: Any) -> InputError:
        return InputError(message, "bad_value", self.keyword, name=quoted(self.name), **values)

    def check(self, is_fitted: bool) -> None:
        """Raise unless it is a classifier and, if it should be, a fitted one."""
        estimator = self.estimator
        is_an_estimator = hasattr(estimator, "predict") and not isinstance(estimator, type)
        has_tags = is_an_estimator and hasattr(estimator, "__sklearn_tags__")
        kind = estimator.__sklearn_tags__().estimator_type if has_tags else None
        if not is_an_estimator or kind not in (None, "classifier"):
            raise self.error(
                _(
                    "{name} is not a classifier. Pass one, such as LogisticRegression(), or pass "
                    "its output to --pred or --score."
                )
            )
        if is_fitted and not hasattr(estimator, "classes_"):
            raise self.error(
                _(
                    "{name} is not fitted, since it has no classes_. Fit it on other rows, or give "
                    "cv=5 to cross-validate it on these."
                )
            )

    def has_no_scores(self) -> InputError:
        return self.error(
            _(
                "{name} has no scores for the positive class, from predict_proba or "
                "decision_function, and they are needed here. Use a model that has one of "
                "those methods."
            )
        )


class Predictions(NamedTuple):
    classes: list[str]
    answers: Array | None
    # A column for each class.
    scores: Array | None
    are_probabilities: bool

    def score_of(self, classes: Collection[str]) -> Array | None:
        """The score of these classes together. Only probabilities can be added up."""
        columns = [at for at, label in enumerate(self.classes) if label in classes]
        if self.scores is None or not (self.are_probabilities or len(columns) == 1):
            return None
        total = self.scores[:, columns].sum(axis=1)
        return np.asarray(np.minimum(total, 1) if self.are_probabilities else total)


def is_a_pipeline(estimator: Any) -> bool:
    return (type(estimator).__module__, type(estimator).__name__) == (
        "sklearn.pipeline",
        "Pipeline",
    )


def name_of(estimator: Any) -> str:
    """That of its class, or of a pipeline's last step."""
    if is_a_pipeline(estimator):
        return name_of(estimator.steps[-1][1])
    return estimator.__name__ if isinstance(estimator, type) else type(estimator).__name__


def predicted(model: Model, features: Any) -> Predictions:
    estimator, classes = model.estimator, [*map(spell, model.estimator.classes_)]
    # The features are transformed once, for both the answers and the scores.
    while is_a_pipeline(estimator):
        *steps, estimator = (step for _name, step in estimator.steps)
        for step in steps:
            features = step.transform(features) if hasattr(step, "transform") else features
    answers = np.asarray(estimator.predict(features)).ravel() if model.answers else None
    scores, are_probabilities = None, hasattr(estimator, "predict_proba")
    if model.scores and are_probabilities:
        scores = np.asarray(estimator.predict_proba(features))
    elif model.scores and hasattr(estimator, "decision_function"):
        margins = np.asarray(estimator.decision_function(features))
        # Between two classes, one margin is given, and it is for the second.
        scores = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
        if len(classes) > 2 and _is_one_against_one(model.estimator):
            scores = None
    if scores is not None and scores.shape[1:] != (len(classes),):
        scores = None
    return Predictions(classes, answers, scores, are_probabilities)


def _is_one_against_one(estimator: Any) -> bool:
    """Its margins are then for pairs of classes, of which three classes have three."""
    settings: Mapping[str, Any] = getattr(estimator, "get_params", dict)()
    return any(k.endswith("decision_function_shape") and v == "ovo" for k, v in settings.items())


def positive_classes(
    model: Model, classes: Collection[str], truths: Collection[str], truth: str, rules: LabelRules
) -> list[str]:
    """Those of a model's classes that mean a positive, by the rules that read its answers."""
    names = {"truth": truth, "pred": model.name}
    meanings = interpret({"truth": truths, "pred": classes}, names, rules)["pred"]
    if not (found := [label for label in classes if meanings[label] == "positive"]):
        message = _("None of the classes of {name} is positive: {labels}. Check --positive.")
        raise model.error(message, labels=listed(classes))
    return found
