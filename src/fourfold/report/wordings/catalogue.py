"""The words of each caution, by its code."""

from collections.abc import Callable

from fourfold.core.caution import Caution
from fourfold.report.names import about

# By code, which is the function's name. Each takes the caution's values.
_WORDINGS: dict[str, Callable[..., str]] = {}


def wording(function: Callable[..., str]) -> Callable[..., str]:
    _WORDINGS[function.__name__] = function
    return function


def message_of(caution: Caution) -> str:
    message = _WORDINGS[caution.wording or caution.code](**caution.values)
    return about(caution.classifier, message) if caution.classifier else message
