"""Evaluate yes/no classifiers and diagnostic tests: how good, how sure, and fit for what.

>>> import fourfold as ff
>>> ff.from_counts(tp=190, fp=210, fn=10, tn=3590).recall.value
0.95
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from fourfold.version import __version__ as __version__

if TYPE_CHECKING:
    from fourfold import metrics as metrics
    from fourfold.public import *  # noqa: F403
else:
    # Loaded on first use, so that the command line can handle Ctrl-C before NumPy is imported.

    def __getattr__(name: str) -> object:
        if name == "metrics":
            return import_module("fourfold.metrics")
        is_a_module = not name.startswith("_") and find_spec(f"fourfold.{name}") is not None
        if not is_a_module and (name == "__all__" or not name.startswith("_")):
            public = import_module("fourfold.public")
            exported = {each: getattr(public, each) for each in public.__all__}
            globals().update(exported, __all__=sorted([*exported, "__version__", "metrics"]))
        if name not in globals():
            raise AttributeError(f"module 'fourfold' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
