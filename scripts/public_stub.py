"""Print public.pyi, which gives editors and type checkers each function's keywords: make docs"""

import inspect

from fourfold import public

HEAD = """# Written by `make docs` from the options of each question. Do not edit.
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal
"""


def stub():
    exported = {name: getattr(public, name) for name in public.__all__}
    classes = sorted(
        (each.__module__, name) for name, each in exported.items() if inspect.isclass(each)
    )
    lines = [HEAD, *(f"from {module} import {name} as {name}" for module, name in classes)]
    for name, function in exported.items():
        if inspect.isfunction(function):
            lines += ["", *definition(name, function)]
    return "\n".join(lines) + "\n"


def definition(name, function):
    signature, lines = inspect.signature(function), [f"def {name}("]
    for each in signature.parameters.values():
        if each.kind is each.KEYWORD_ONLY and "    *," not in lines:
            lines.append("    *,")
        lines.append(f"    {each.name}: {each.annotation} = {each.default},")
    summary = inspect.getdoc(function).partition("\n")[0]
    return [*lines, f") -> {signature.return_annotation.__name__}:", f'    """{summary}"""']


if __name__ == "__main__":
    print(stub(), end="")
