"""A confusion matrix as the data of `evaluate` or, with more classes, of `classes`."""

from functools import partial
from typing import Any

from fourfold.data.sources.matrix import MatrixSource, table_of
from fourfold.data.sources.source import Matrix
from fourfold.i18n import language
from fourfold.options import table as opt
from fourfold.questions.classes import evaluate_classes
from fourfold.questions.classes.result import ClassEvaluation
from fourfold.questions.evaluate import evaluate
from fourfold.questions.evaluate.result import Evaluation

_YES_NO = {each.name for each in opt.YES_NO_LABELS}


def from_matrix(
    matrix: Any, *, truth_in: str | None = None, labels: Any = None, **options: Any
) -> Evaluation | ClassEvaluation:
    """Evaluate a classifier from its confusion matrix: an array, nested lists or a crosstab.

    `truth_in` is "rows", as in scikit-learn, or "columns". The names of a crosstab's axes may
    settle it. `labels` names the classes in their order; without it, an array's are 0, 1 and so on.
    Two classes give the result of `evaluate`, as do more if `positive` names one. Otherwise it is
    that of `evaluate_classes`. Any other keyword is passed on to that function.

    >>> from_matrix([[3590, 210], [10, 190]], truth_in="rows").recall.value
    0.95
    """
    with language(options.get("lang") and opt.LANG.parse("lang", options["lang"])):
        table = table_of(matrix, labels)
    has_a_pair = 2 in table.shape and not table.has_one_set_of_labels
    is_yes_no = max(table.shape) == 2 or has_a_pair or options.keys() & _YES_NO
    function = evaluate if is_yes_no else evaluate_classes
    return function(data=Matrix(partial(MatrixSource, table)), truth_in=truth_in, **options)
