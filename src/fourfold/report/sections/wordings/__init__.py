"""The words of each caution, and what to do about it."""

from collections.abc import Callable
from importlib import import_module

# In the order in which they are loaded, until one has the code: most reports need only the first.
_MODULES = (
    ".wordings.of_answers",
    ".wordings.of_scores",
    ".wordings.of_sampling",
    ".classes.class_advice",
    ".over_time",
)
# By code, which is the function's name. Each takes the caution's values.
_WORDINGS: dict[str, Callable[..., str]] = {}


def wording(function: Callable[..., str]) -> Callable[..., str]:
    _WORDINGS[function.__name__] = function
    return function


def wording_of(code: str) -> Callable[..., str]:
    for module in _MODULES:
        if code not in _WORDINGS:
            import_module(module, "fourfold.report.sections")
    return _WORDINGS[code]
