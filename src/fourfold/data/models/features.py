"""The rows that a model is asked about: their features, and the columns that options name."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.labels import interpret
from fourfold.data.cells.spelling import MISSING, label_key
from fourfold.data.dimensions import ordered_levels
from fourfold.data.header import arrays_of
from fourfold.data.loading import column_names, request_beside_answers
from fourfold.data.models.predictions import Model
from fourfold.data.readers.arrays import as_array, refuse_reordered_index
from fourfold.data.request import CROSSED, FEATURES, keyword_of
from fourfold.data.sources.columns import Answered, DictSource
from fourfold.data.tallying.amounts import is_gap, refuse_gaps
from fourfold.data.unused.people import person_column
from fourfold.data.unused.profiler import ColumnProfiler
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options.settings import Arguments
from fourfold.text import listed, quoted

# Weights and counts often follow from the truth, so they would give it away.
_NO_FEATURES = ("truth", "weight", "count")
# With fewer rows outside the commonest class, a column may match the truth by chance.
_FEWEST_TO_TELL = 10


class Features:
    """Its other columns are never guessed to be a count or a score, but may be a person's id."""

    def __init__(self, arguments: Arguments, of_classes: bool) -> None:
        self.data, keywords, settings = arguments
        self.size, self.of_classes = size_of(self.data), of_classes
        self.columns = _columns_of(self.data)
        self.keywords = {k: self._as_one_column(k, given) for k, given in keywords.items()}
        # The answers are still to come.
        with_answers = dict(self.keywords)
        if keywords.get("pred") is None:
            with_answers["pred"] = np.zeros(self.size, bool)
        self.request = request_beside_answers(Arguments(self.columns, with_answers, settings))
        self._check_alignment()
        with Workspace(_("the data")) as workspace:
            source = self._source(workspace)
            # By role, the names of the columns of the data that are used.
            self.named = {r: source.columns[at] for r, at in source.header.positions.items()}
            if not {*self.request.columns, *self.request.declined} & {"cluster"}:
                table = ColumnProfiler(self.columns, lambda: [source])
                if person := person_column(table, self.named, has_counts=False):
                    self.named["cluster"] = next(n for n in self.columns if n.strip() == person)
            self.rows = next(self._source(workspace, self.named).batches(lambda _role: True))

    def _source(self, workspace: Workspace, named: Mapping[str, str] = {}) -> DictSource:
        request = replace(self.request, columns={**self.request.columns, **named})
        return DictSource(self.columns, request, workspace)

    def _as_one_column(self, keyword: str, given: Any) -> Any:
        """A list with a value for each row is no list of names."""
        is_long = (
            keyword in (*CROSSED, *FEATURES)
            and isinstance(given, list | tuple)
            and len(given) == self.size
        )
        if is_long and np.ndim(given[0]) == 0 and not self.columns.keys() >= set(given):
            return as_array(keyword, given)
        return [*given] if isinstance(given, Iterator) else given

    def _check_alignment(self) -> None:
        arrays = arrays_of(self.request)
        for role, values in arrays.items():
            if (found := len(as_array(role, values))) != self.size:
                raise InputError(
                    _("{first} has {expected} values and {option} has {found}. Give one per case."),
                    "misaligned_columns",
                    keyword_of(role),
                    first=option("data"),
                    expected=self.size,
                    option=option(keyword_of(role)),
                    found=found,
                )
        for role in () if self.columns else self.request.columns.keys() - arrays.keys():
            message = _("--data has no named columns, so give {option} its values, not a name.")
            raise InputError(
                message, "missing_column", keyword_of(role), option=option(keyword_of(role))
            )
        refuse_reordered_index({"data": self.data, **arrays})

    def _values(self, role: str) -> Array:
        given = self.columns[self.named[role]] if role in self.named else self.request.columns[role]
        return as_array(role, given)

    @cached_property
    def truths(self) -> list[str]:
        """The spellings that are a class, and not a missing or doubtful truth."""
        spellings, rules = self.rows.text["truth"].spellings, self.request.labels
        if self.of_classes:
            gaps = MISSING - {*map(label_key, self.request.kept_labels)}
            gaps |= {*map(label_key, (*rules.missing_value, *rules.unknown_truth))}
            return [text for text in spellings if label_key(text) not in gaps]
        meanings = interpret({"truth": spellings}, self.rows.names, rules)["truth"]
        return [text for text in spellings if meanings[text] in ("positive", "negative")]

    @cached_property
    def is_labelled(self) -> Array:
        codes, spellings = self.rows.text["truth"]
        return np.asarray(np.isin(spellings, self.truths)[codes])

    def labels(self, rows: Array) -> Array:
        """The truth of labelled rows, in the type that it has without its gaps."""
        labels = self._values("truth")[rows]
        return np.array(labels.tolist()) if labels.dtype.kind in "OT" else labels

    @cached_property
    def clusters(self) -> Array | None:
        """A code for each row's cluster, in the order of scikit-learn's groups."""
        if "cluster" not in self.rows.text:
            return None
        codes, levels = ordered_levels(*self.rows.text["cluster"], None, exact=self.rows.exact)
        refuse_gaps(
            self.rows, "cluster", np.array([*map(is_gap, levels)])[codes] & self.is_labelled
        )
        is_text = isinstance(self._values("cluster")[self.is_labelled.argmax()], str)
        return np.argsort(np.argsort([*map(str, levels)]))[codes] if is_text else codes

    def of(self, model: Model | None = None) -> Any:
        """The features: those that a fitted model names, or else all that cannot tell the truth."""
        if not self.columns:
            return self.data
        hidden = {self.named[role] for role in _NO_FEATURES if role in self.named}
        truth = self.named.get("truth") or self._truth_among_the_columns()
        own = {str(name): name for name in column_names(self.data)}
        wanted = [name for name in own if name not in (*hidden, truth)]
        if model and hasattr(model.estimator, "feature_names_in_"):
            wanted = list(model.estimator.feature_names_in_)
            if truth in wanted:
                message = _("{name} has the truth, {column}, as a feature. Fit it without that.")
                raise model.error(message, column=quoted(truth))
            if absent := [name for name in wanted if name not in own]:
                message = _("{name} was fitted on columns that --data lacks: {columns}.")
                raise model.error(message, columns=listed(absent))
        for name in filter(self._gives_the_truth, wanted):
            message = _(
                "Column {name} gives the truth away, so a model must not have it as a feature. "
                "Leave it out of --data, and of the fitting."
            )
            raise InputError(message, "bad_column", "data", name=quoted(name))
        if wanted == [*own]:
            return self.data
        kept = [own[name] for name in wanted]
        return self.data[kept] if hasattr(self.data, "iloc") else self.data.select(kept)

    def _truth_among_the_columns(self) -> str | None:
        """As in evaluate(frame["y"], data=frame)."""
        name = self.rows.names["truth"]
        if name not in self.columns:
            return None
        ours, theirs = self._values("truth"), as_array("data", self.columns[name])
        return name if np.array_equal(ours[self.is_labelled], theirs[self.is_labelled]) else None

    @cached_property
    def _rows_by_class(self) -> tuple[Array, Array]:
        """The labelled rows of the commonest class, and the other labelled rows."""
        rows = np.flatnonzero(self.is_labelled)
        codes = self.rows.text["truth"].codes[rows]
        is_commonest = codes == np.bincount(codes, minlength=1).argmax()
        return rows[is_commonest], rows[~is_commonest]

    def _gives_the_truth(self, name: str) -> bool:
        """Whether it is the truth in other words, or the source of a truth like frame["y"] > 2."""
        common, others = self._rows_by_class
        if len(others) < _FEWEST_TO_TELL:
            return False
        # Most columns are cleared by a few rows.
        few = np.r_[common[:_FEWEST_TO_TELL], others[:_FEWEST_TO_TELL]]
        return all(self._tells_the_class(name, rows) for rows in (few, np.r_[common, others]))

    def _tells_the_class(self, name: str, rows: Array) -> bool:
        values = np.asarray(_taken("data", self.columns[name], rows))
        truths = self.rows.text["truth"].codes[rows]
        has_its_name = name == self.rows.names["truth"]
        if has_its_name and values.dtype.kind in "iuf":
            in_order = truths[values.argsort()]
            if np.count_nonzero(np.diff(in_order)) >= len(np.unique(truths)):
                return False
        texts = [*map(str, values)]
        pairs = len({*zip(texts, truths.tolist(), strict=True)})
        return pairs == len({*texts}) and (has_its_name or pairs == len(np.unique(truths)))

    def table(self, rows: Array | None) -> tuple[Answered, dict[str, Any]]:
        """The columns that are used and the keywords, for these rows or for all."""
        used = {name: self.columns[name] for name in self.named.values()}
        table = Answered(used if rows is None else _taken("data", used, rows))
        table.others = {name: own for name, own in self.columns.items() if name not in used}
        table.rows = rows
        if rows is None:
            return table, dict(self.keywords)
        of_columns = {keyword_of(role) for role in arrays_of(self.request)} & self.keywords.keys()
        taken = {keyword: _taken(keyword, self.keywords[keyword], rows) for keyword in of_columns}
        return table, self.keywords | taken


def _taken(keyword: str, given: Any, rows: Array) -> Any:
    """Some rows of a column or of several. A name stays as it is, and a Series keeps its name."""
    if given is None or isinstance(given, str | int):
        return given
    if isinstance(given, Mapping):
        return {name: _taken("data", column, rows) for name, column in given.items()}
    if keyword in (*CROSSED, *FEATURES) and isinstance(given, list | tuple):
        return [_taken("data", column, rows) for column in given]
    if hasattr(given, "iloc"):
        return given.iloc[rows].reset_index(drop=True)
    is_polars = type(given).__module__.startswith("polars")
    return given[rows] if is_polars else as_array(keyword, given)[rows]


def size_of(data: Any) -> int:
    """Its number of rows. Raises unless it can be a model's features."""
    if not isinstance(data, str | bytes | PathLike | Mapping):
        shape = (len(data),) if isinstance(data, list | tuple) else getattr(data, "shape", ())
        if shape and isinstance(shape[0], int) and shape[0]:
            return shape[0]
    raise InputError(
        _(
            "With a model, --data holds its features, with a row for each case: an array, a sparse "
            "matrix, a list or a data frame in memory."
        ),
        "missing_option" if data is None else "bad_value",
        "data",
    )


def _columns_of(data: Any) -> dict[str, Any]:
    """By name, with the levels of an index."""
    if not hasattr(data, "columns"):
        return {}
    columns = {str(name): data[name] for name in column_names(data)}
    for level in filter(None, data.index.names) if hasattr(data, "iloc") else ():
        columns.setdefault(str(level), data.index.get_level_values(level).to_series(data.index))
    return columns
