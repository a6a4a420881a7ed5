"""Splitting the rows and fitting a clone for each fold, which scikit-learn does."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import PredefinedSplit, StratifiedGroupKFold, StratifiedKFold
from sklearn.model_selection._search import BaseSearchCV
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.parallel import Parallel, delayed

from fourfold.core.confusion import Array
from fourfold.data.models.features import Features
from fourfold.data.models.predictions import Model, Predictions, predicted
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.progress import progress
from fourfold.text import quoted


class Split(NamedTuple):
    train: Array
    test: Array


def splits_of(cv: Any, features: Features) -> list[Split]:
    """None trains on a row that has no truth, or on a row or a cluster that it tests."""
    rows, clusters = np.arange(features.size), features.clusters
    if isinstance(cv, Integral) and int(cv) > 1:
        cv = StratifiedKFold(cv) if clusters is None else StratifiedGroupKFold(cv)
    # Given splits count positions among all the rows, and a splitter sees only the labelled ones.
    given = cv.split() if isinstance(cv, PredefinedSplit) else cv
    try:
        if hasattr(given, "split") and not isinstance(given, str):
            splits = _made_by(given, features)
        else:
            splits = [Split(rows[np.asarray(a)], rows[np.asarray(b)]) for a, b in given]
    except InputError:
        raise
    except (TypeError, ValueError, IndexError) as error:
        raise _unusable(str(error)) from error
    splits = [Split(train[features.is_labelled[train]], test) for train, test in splits]
    if not splits or not all(len(rows) for split in splits for rows in split):
        raise _unusable(_("There is nothing to train on, or nothing to test."))
    for train, test in splits:
        if np.isin(test, train).any() or len(np.unique(test)) < len(test):
            message = _(
                "A split of cv= tests a row twice, or one that it trains on. Keep them apart."
            )
            raise InputError(message, "bad_value", "cv")
        if clusters is not None and np.isin(clusters[test], clusters[train]).any():
            raise InputError(
                _(
                    "cv= trains and tests on rows of the same {name}, which flatters a model. Give "
                    "it a number of folds, or a splitter such as StratifiedGroupKFold. If the rows "
                    "are independent, give --cluster none."
                ),
                "conflicting_options",
                "cv",
                name=quoted(features.rows.names["cluster"]),
            )
    return splits


def _unusable(reason: str) -> InputError:
    message = _(
        "cv= cannot split these rows. It takes a number of folds from 2, a splitter, or pairs of "
        "positions to train and to test on. {reason}"
    )
    return InputError(message, "bad_value", "cv", reason=reason)


def _made_by(splitter: Any, features: Features) -> list[Split]:
    labelled, clusters = np.flatnonzero(features.is_labelled), features.clusters
    groups = _groups_for(splitter, clusters, labelled)
    (data,) = indexable(features.data)
    data = data if len(labelled) == features.size else _safe_indexing(data, labelled)
    leader = _leaders(features.is_labelled, clusters)
    return [
        Split(labelled[train], np.flatnonzero(np.isin(leader, labelled[test])))
        for train, test in splitter.split(data, features.labels(labelled), groups)
    ]


def _groups_for(splitter: Any, clusters: Array | None, rows: Array) -> Array | None:
    """The clusters of those rows, if that splitter may use them."""
    # scikit-learn's splitters say whether they use groups, and the others warn if given any.
    has_routing = hasattr(splitter, "get_metadata_routing")
    needs_groups = has_routing and splitter.get_metadata_routing().consumes("split", ["groups"])
    is_its_own = type(splitter).__module__.startswith("sklearn.")
    if needs_groups and clusters is None:
        message = _("This splitter keeps groups together. Name them with --cluster.")
        raise InputError(message, "missing_option", "cluster")
    return None if clusters is None or (is_its_own and not needs_groups) else clusters[rows]


def _for_a_search(estimator: Any, clusters: Array | None, rows: Array) -> dict[str, Array]:
    """The keywords of its `fit`, if it is a search that splits those rows again by cluster."""
    if not (isinstance(estimator, BaseSearchCV) and hasattr(estimator.cv, "get_n_splits")):
        return {}
    groups = _groups_for(estimator.cv, clusters, rows)
    return {} if groups is None else {"groups": groups}


def _leaders(is_labelled: Array, clusters: Array | None) -> Array:
    """The labelled row that each row is tested with: itself, one of its cluster, or a neighbour."""
    rows = np.arange(len(is_labelled))
    leader = np.maximum.accumulate(np.where(is_labelled, rows, is_labelled.argmax()))
    if clusters is None:
        return leader
    of_cluster = np.zeros(clusters.max() + 1, np.intp)
    of_cluster[clusters] = leader
    of_cluster[clusters[is_labelled]] = rows[is_labelled]
    return np.where(is_labelled, rows, of_cluster[clusters])


def repeats_of(splits: Sequence[Split], size: int) -> Array:
    """The repeat of each split. A new one starts where a row is tested again."""
    tested, repeats = [np.zeros(size, bool)], []
    for split in splits:
        if tested[-1][split.test].any():
            tested.append(np.zeros(size, bool))
        tested[-1][split.test] = True
        repeats.append(len(tested) - 1)
    # Random test sets, as ShuffleSplit's, are only ever apart by chance.
    are_alike = all(np.array_equal(each, tested[0]) for each in tested)
    return np.array(repeats) if are_alike else np.arange(len(splits))


def out_of_fold(
    models: Sequence[Model], features: Features, splits: Sequence[Split], n_jobs: int | None
) -> list[list[Predictions]]:
    """For each model and each split, what a clone says of the rows that it was not fitted on."""
    for model in models:
        _refuse_frozen(model)
    (data,) = indexable(features.of())
    labelled = np.flatnonzero(features.is_labelled)
    labels = features.labels(labelled)
    tasks = (
        delayed(_fitted_and_tested)(
            model._replace(estimator=clone(model.estimator)),
            data,
            labels[labelled.searchsorted(split.train)],
            split,
            **_for_a_search(model.estimator, features.clusters, split.train),
        )
        for model in models
        for split in splits
    )
    done: list[Predictions] = []
    with progress(_("Fitting the models"), lambda: len(done) / len(models) / len(splits)):
        for each in Parallel(n_jobs, return_as="generator")(tasks):
            done.append(each)
    return [done[at : at + len(splits)] for at in range(0, len(done), len(splits))]


def _refuse_frozen(model: Model) -> None:
    """A frozen classifier is its own clone, and may have been fitted on these very rows."""
    if not hasattr(model.estimator, "get_params"):
        raise model.error(_("{name} cannot be cloned, so cv= cannot fit it. Leave out cv=."))
    parts: Iterable[Any] = (model.estimator, *model.estimator.get_params().values())
    if any(type(part).__name__ == "FrozenEstimator" and hasattr(part, "predict") for part in parts):
        raise model.error(
            _("{name} holds a FrozenEstimator, which cv= cannot fit again. Pass it unfrozen.")
        )


def _fitted_and_tested(
    model: Model, data: Any, labels: Array, split: Split, **more: Array
) -> Predictions:
    train, test = (_safe_indexing(data, rows) for rows in split)
    if (
        hasattr(model.estimator, "__sklearn_tags__")
        and get_tags(model.estimator).input_tags.pairwise
    ):
        # A precomputed kernel has a column for each row that the model was fitted on.
        train, test = (_safe_indexing(each, split.train, axis=1) for each in (train, test))
    model.estimator.fit(train, labels, **more)
    model.check(is_fitted=True)
    return predicted(model, test)
