"""Print public.pyi, which gives editors and type checkers each function's keywords: make docs"""

import inspect

from fourfold import public

HEAD = """# Written by `make docs` from the options of each question. Do not edit.
import os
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
        # One that is required may be given by its alias.
        default = "..." if each.default is each.empty else each.default
        kind = inspect.formatannotation(each.annotation)
        is_the_rest = each.kind is each.VAR_KEYWORD
        lines.append(
            f"    **{each.name}: {kind},"
            if is_the_rest
            else f"    {each.name}: {kind} = {default},"
        )
    summary = inspect.getdoc(function).partition("\n")[0]
    # Only the data say which of two classes comes back.
    returned = getattr(signature.return_annotation, "__name__", "Any")
    return [*lines, f") -> {returned}:", f'    """{summary}"""']


if __name__ == "__main__":
    print(stub(), end="")
