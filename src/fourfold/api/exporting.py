"""The long table in whichever library of data frames the user has."""

from importlib.util import find_spec
from typing import Any

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options.parsers import choice
from fourfold.report.long_table import NUMBER_COLUMNS

_MODULES = {"pandas": "pandas", "polars": "polars", "arrow": "pyarrow", "pyarrow": "pyarrow"}


def frame_module(backend: str | None) -> Any:
    names = _MODULES if backend is None else [choice("backend", backend, tuple(_MODULES))]
    wanted = list(dict.fromkeys(_MODULES[name] for name in names))
    module: Any = next(filter(find_spec, wanted), None)
    if module is None:
        raise InputError(
            _("A data frame needs {libraries}. Install that, or use to_dict()."),
            "missing_library",
            "backend",
            libraries=_(" or ").join(wanted),
        )
    return module


def data_frame(columns: dict[str, list[Any]], backend: str | None) -> Any:
    import narwhals as nw

    module = frame_module(backend)
    # pandas would spell None as text, were it told that a column is text.
    text = None if module == "pandas" else nw.String()
    schema = {name: nw.Float64() if name in NUMBER_COLUMNS else text for name in columns}
    return nw.from_dict(columns, schema, backend=module).to_native()
