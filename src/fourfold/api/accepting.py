"""Giving a public function its signature and its help, from the table of options."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec, TypeVar, get_args

from fourfold.api.explaining import explaining
from fourfold.core.settings import Option
from fourfold.errors import did_you_mean, in_python
from fourfold.i18n import language, vocabulary
from fourfold.options import table as opt
from fourfold.options.commands import options_of
from fourfold.options.settings import conflict
from fourfold.options.synonyms import option_meant

P = ParamSpec("P")
R = TypeVar("R")

_DATA = """data: a path, a list of paths, a data frame or a dict of columns = None
    The table whose columns the other keywords name."""


def with_options(function: Callable[P, R]) -> Callable[P, R]:
    """For a function with `**options: Unpack[...]`. Its errors are then worded as asked."""
    options, own = options_of(function.__name__), inspect.signature(function)
    *parameters, gathered = own.parameters.values()
    kinds = get_args(gathered.annotation)[0].__annotations__
    parameters += [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None if options[name].value else False,
            annotation=kind,
        )
        for name, kind in kinds.items()
    ]
    signature = own.replace(parameters=parameters)
    aliases = {alias: name for alias, name in opt.ALIASES.items() if name in options}

    @functools.wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
        for name in keywords.keys() - signature.parameters.keys() - aliases.keys():
            hint = _instead_of(name, signature.parameters)
            raise TypeError(f"{function.__name__}() has no keyword {name!r}.{hint}")
        lang, words = keywords.get("lang"), keywords.get("vocabulary") or opt.VOCABULARY.default
        with language(None if lang is None else opt.LANG.parse("lang", lang)):
            for alias in keywords.keys() & aliases.keys():
                if (value := keywords.pop(alias)) is not None:
                    if keywords.get(aliases[alias]) is not None:
                        raise conflict(aliases[alias], alias)
                    keywords[aliases[alias]] = value
            with vocabulary(opt.VOCABULARY.parse("vocabulary", words)), explaining():
                return function(*arguments, **keywords)

    entries = [_entry(option, signature.parameters[name]) for name, option in options.items()]
    entries = [_DATA] * ("data" in signature.parameters) + entries
    checked.__doc__ = "\n".join([inspect.getdoc(function) or "", "\nKeywords\n--------", *entries])
    checked.__signature__ = signature  # type: ignore[attr-defined]
    return checked


def _instead_of(keyword: str, offered: Iterable[str]) -> str:
    """Where an unknown keyword belongs, or else the one of this function that means the same."""
    known = opt.OPTIONS[keyword].functions if keyword in opt.OPTIONS else ()
    if functions := [name for name in known if name != "serve"]:
        return f" It is a keyword of {', '.join(f'{name}()' for name in functions)}."
    return did_you_mean(option_meant(keyword, offered))


def _entry(option: Option[Any], parameter: inspect.Parameter) -> str:
    kind = inspect.formatannotation(parameter.annotation).replace("collections.abc.", "")
    if parameter.annotation is Any:
        kind = "a column's name, or its values" if option.column else "a label"
        kind += ", or a list of them" * option.repeats
    default = None if option.default == () else option.default
    shown = "" if parameter.default is parameter.empty else f" = {default!r}"
    meaning = in_python(option.help).replace("Repeats.", "May be a list.")
    meaning += "".join(f" Also {alias}=." for alias in option.aliases)
    return f"{option.name}: {kind}{shown}\n    {meaning}"
