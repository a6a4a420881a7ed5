"""The rest of sklearn.metrics, so that one import is enough."""

import sys
from importlib import import_module
from typing import Any

from fourfold.errors import suggestion
from fourfold.i18n import _


def from_scikit_learn(name: str, ours: list[str]) -> Any:
    """That attribute of sklearn.metrics, or an error that says why there is none."""
    # Tools probe modules for private names, and should not set off a long import.
    if name.startswith("_"):
        raise AttributeError(f"module 'fourfold.metrics' has no attribute {name!r}")
    try:
        theirs = import_module("sklearn.metrics")
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != "sklearn":
            raise
        message = _(
            "fourfold.metrics has no {name} of its own, and takes other names from scikit-learn, "
            "which is not installed. Install it with pip install scikit-learn."
        )
        hint = suggestion(name, ours)
    else:
        if hasattr(theirs, name):
            return getattr(theirs, name)
        message = _("Neither fourfold.metrics nor sklearn.metrics has {name}.")
        hint = suggestion(name, {*ours, *theirs.__all__})
    # `from fourfold.metrics import name` would put Python's own words in place of an
    # AttributeError's, while hasattr() needs one.
    importing = sys._getframe(2).f_code.co_name == "_handle_fromlist"
    raise (ImportError if importing else AttributeError)(message.format(name=name) + hint)
