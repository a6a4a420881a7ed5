"""The options that would most likely settle labels that were refused."""

import re
from collections.abc import Mapping

from fourfold.data.cells.polarity import class_of, is_doubtful, likely_positive
from fourfold.data.cells.spelling import is_fraction, is_number
from fourfold.errors import Remedy

# For each label's key, a spelling.
Labels = Mapping[str, str]

# Beside two classes, these usually stand for no value.
_CODE = re.compile(r"-?9+|-1|-100|255")


def for_the_truth(truth: Labels, predicted: Labels) -> Remedy | None:
    """For a truth whose positive label is not known."""
    keys = sorted(truth, key=lambda key: (float(key) if is_number(key) else 0, key))
    clear = [key for key in keys if not is_doubtful(key)]
    if len(keys) > len(clear) == 2:
        return Remedy({"unknown_truth": [truth[key] for key in keys if key not in clear]})
    if len(keys) <= 2:
        spellings = [truth[key] for key in keys]
        return Remedy({"positive": likely_positive(spellings)}, spellings)
    if any(map(is_fraction, keys)):
        return None
    codes = [key for key in keys if _CODE.fullmatch(key)]
    is_sure = _are_classes(keys, predicted)
    if len(keys) - len(codes) == 2 and not is_sure:
        keyword = "unknown_truth" if predicted.keys().isdisjoint(codes) else "missing_value"
        return Remedy({keyword: [truth[key] for key in codes]})
    may_be_slips = {*map(class_of, keys)} > {True, False} and not all(map(is_number, keys))
    return Remedy({}, command="classes", is_sure=is_sure) if is_sure or not may_be_slips else None


def _are_classes(keys: list[str], predicted: Labels) -> bool:
    """Whether the labels beyond two are classes too, and not slips or codes such as 99."""
    shared = predicted.keys() & keys
    if all(map(is_number, keys)):
        # Whole numbers with gaps between them may be codes, or amounts that were predicted.
        return int(keys[-1]) - int(keys[0]) < len(keys) and len(shared) > 2
    others = [key for key in keys if class_of(key) is None]
    has_a_pair = {*map(class_of, keys)} >= {True, False}
    return not shared.isdisjoint(others) if has_a_pair else len(shared) > 1


def for_the_predictions(truth: Labels, predicted: Labels) -> Remedy | None:
    """For predictions that have a label of no known class."""
    odd = [key for key in sorted(predicted) if key not in truth and class_of(key) is None]
    doubtful = [key for key in odd if is_doubtful(key)]
    if aside := doubtful or (odd if len(predicted) - len(odd) >= 2 and len(odd) < 3 else []):
        return Remedy({"pred_indeterminate": [predicted[key] for key in aside]})
    if len(predicted) > 2:
        return None
    spellings = [predicted[key] for key in sorted(predicted)]
    return Remedy({"pred_positive": likely_positive(spellings)}, spellings)
