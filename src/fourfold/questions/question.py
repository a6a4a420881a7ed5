"""What a question declares, and how its functions get their keywords, checks and warnings."""

import functools
import inspect
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from fourfold.audience import IN_PYTHON, in_python
from fourfold.core.settings import Option, Settings
from fourfold.data.batches.source import as_arguments
from fourfold.data.batches.tally import Tally
from fourfold.data.loading import check_names
from fourfold.engine.computation import Computation, SampleComputation
from fourfold.engine.rules import Finder, check_settings
from fourfold.errors import CautionWarning, InputError, Options, RowsLeftOutWarning, did_you_mean
from fourfold.i18n import _, language, vocabulary
from fourfold.mistakes import check_ahead, write_mistakes
from fourfold.options import table as opt
from fourfold.options.models import model_entry
from fourfold.options.panel import ALIASES, OPTIONS
from fourfold.options.settings import Arguments, settings_of
from fourfold.options.support import THE_QUESTION, Refusal, conflict, supports
from fourfold.options.synonyms import option_meant
from fourfold.questions.models import Takes
from fourfold.report.sections.provenance import left_out_sentence
from fourfold.report.wordings.catalogue import message_of
from fourfold.result import Result, explaining
from fourfold.stats.registry import find_metric

R = TypeVar("R", bound=Result[Any], covariant=True)

_DATA = """data: a path, a list of paths, a data frame, a dict of columns or a Tally = None
    The table whose columns the other keywords name."""


class PublicFunction(Protocol[R]):
    name: str
    __signature__: inspect.Signature
    options: Mapping[str, Option[Any]]
    # Beside the common ones. Any other option that it does not take has no meaning for it.
    refusals: Sequence[Refusal]

    def __call__(self, *arguments: Any, **keywords: Any) -> R: ...


# By name, as they are declared; and the command of each.
FUNCTIONS: dict[str, PublicFunction[Any]] = {}
_COMMANDS: dict[str, str] = {}


class Form(NamedTuple):
    """How the app offers a question about a file."""

    title: str
    # The options whose fields are shown without being unfolded.
    in_view: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Question:
    """All that the command line, the app and the docs need to know of a question."""

    # Its command.
    name: str
    summary: str
    examples: tuple[str, ...]
    functions: tuple[PublicFunction[Any], ...]
    # For each `kind` of JSON document that it writes, the keys that are always there.
    kinds: Mapping[str, tuple[str, ...]]
    form: Form | None = None
    # The options that -h shows first, if not those that its form has in view.
    common: tuple[str, ...] = ()
    # The question whose columns it takes, if another's, so that the same are proposed.
    columns_as: str | None = None
    # Whether a command without a file is refused.
    needs_a_file: bool = True
    # From a command's options to the function that they call for, if not always the first.
    dispatch: Callable[[Mapping[str, Any]], PublicFunction[Any]] | None = None

    def __post_init__(self) -> None:
        _COMMANDS.update({each.name: self.name for each in self.functions})
        IN_PYTHON[f"fourfold {self.name}"] = f"{self.functions[0].name}()"

    @property
    def options(self) -> dict[str, Option[Any]]:
        """Those of its command, by keyword."""
        own = {name: each for f in self.functions for name, each in f.options.items()}
        return own | {each.name: each for each in opt.OUTPUTS}

    @property
    def layout(self) -> str:
        """The question for which its columns are proposed."""
        return self.columns_as or self.name

    @property
    def reads_files(self) -> bool:
        return "data" in self.functions[0].__signature__.parameters

    def ask(self, options: Mapping[str, Any]) -> Result[Any]:
        """The result of its command with these options."""
        if self.needs_a_file and options.keys().isdisjoint({"data", opt.CLASSIFIER_FILE.name}):
            raise InputError(_("Give the file to read."), "missing_option", "data")
        function = self.dispatch(options) if self.dispatch else self.functions[0]
        return cast(Result[Any], function(**options))

    def refusal(self, keyword: str) -> InputError:
        """The error that says why its command does not take that option."""
        function = self.functions[0]
        return why_not(function, keyword).error({THE_QUESTION: _command_of(function)})


def _command_of(function: PublicFunction[Any]) -> Options:
    return Options(f"fourfold {_COMMANDS[function.name]}")


def why_not(function: PublicFunction[Any], keyword: str) -> Refusal:
    """Why that function does not take that option."""
    refusal = supports({keyword}, function.refusals)
    return refusal if refusal is not True else Refusal(keyword, THE_QUESTION, "meaningless", "")


def public_function(
    options: Iterable[Option[Any]],
    *,
    positional: Sequence[str] = (),
    first: tuple[str, str] | None = None,
    refusals: Sequence[Refusal] = (),
    find: Finder = find_metric,
    models: Takes | None = None,
) -> Callable[[Callable[[Arguments], R]], PublicFunction[R]]:
    """A decorator that gives a function these options as its keywords, checked before it runs.

    Of two options with one name, the later counts. `find` reads the metric of a rule. `first` is
    the name and type of a first parameter that is no option, which the function gets as its data.
    With `models`, it also takes models, whose answers the function gets as columns.
    """
    by_name = {each.name: each for each in options}
    offered = {name: by_name[name] for name in (*positional, *OPTIONS) if name in by_name}

    def decorate(function: Callable[[Arguments], R]) -> PublicFunction[R]:
        name = function.__name__
        of_models = {each.name: each for each in (models.options if models else ())}
        signature = _signature(offered | of_models, positional, first, function)

        def checked_settings(keywords: Mapping[str, Any]) -> Settings:
            settings = settings_of(keywords, offered)
            check_settings(settings, find, refusals, _command_of(public))
            return settings

        @functools.wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> R:
            for unknown in keywords.keys() - signature.parameters.keys():
                raise TypeError(
                    f"{name}() has no keyword {unknown!r}.{_instead_of(unknown, public)}"
                )
            lang, words = keywords.get("lang"), keywords.get("vocabulary") or opt.VOCABULARY.default
            with (
                language(None if lang is None else opt.LANG.parse("lang", lang)),
                vocabulary(opt.VOCABULARY.parse("vocabulary", words)),
                explaining(),
            ):
                keywords = dict(signature.bind(*arguments, **_without_aliases(keywords)).arguments)
                data = keywords.pop(first[0] if first else "data", None)
                asked = {k: v for k in of_models if (v := keywords.pop(k, None)) is not None}
                if models and asked:
                    call = models.answer(asked, data, keywords, checked_settings)
                else:
                    if isinstance(data, Tally) and not first:
                        data, keywords = as_arguments(data, keywords, offered, positional)
                    call = Arguments(data, keywords, checked_settings(keywords))
                if opt.MISTAKES in call.settings:
                    check_ahead(*call)
                result = function(call)
                _finish(result._computation)
                return result

        entries = [_DATA] * ("data" in signature.parameters)
        entries += [*map(model_entry, of_models.values()), *map(_entry, offered.values())]
        checked.__doc__ = "\n".join(
            [inspect.getdoc(function) or "", "\nKeywords\n--------", *entries]
        )
        public = FUNCTIONS[name] = cast(PublicFunction[R], checked)
        public.name, public.__signature__ = name, signature
        public.options, public.refusals = offered, refusals
        return public

    return decorate


class _Annotation(str):
    """A type, which a signature shows without quotes."""

    __repr__ = str.__str__


def _signature(
    options: Mapping[str, Option[Any]],
    positional: Sequence[str],
    first: tuple[str, str] | None,
    function: Callable[..., Any],
) -> inspect.Signature:
    def parameter(name: str, of: Option[Any] | None) -> inspect.Parameter:
        kind, default = _type_of(of) if of else "Any", None if not of or of.value else False
        return inspect.Parameter(
            name,
            inspect.Parameter.POSITIONAL_OR_KEYWORD
            if name in positional
            else inspect.Parameter.KEYWORD_ONLY,
            default=default,
            annotation=_Annotation(kind),
        )

    parameters = [parameter(name, each) for name, each in options.items()]
    parameters += [parameter(alias, each) for each in options.values() for alias in each.aliases]
    if opt.TRUTH.name in options:
        parameters.insert(len(positional), parameter("data", None))
    if first:
        kind, annotation = inspect.Parameter.POSITIONAL_OR_KEYWORD, _Annotation(first[1])
        parameters.insert(0, inspect.Parameter(first[0], kind, default=None, annotation=annotation))
    return inspect.Signature(parameters, return_annotation=function.__annotations__["return"])


def _type_of(option: Option[Any]) -> str:
    return option.type if option.type in ("Any", "bool") else f"{option.type} | None"


def _entry(option: Option[Any]) -> str:
    """Its lines in a function's help."""
    kind = _type_of(option)
    if kind == "Any":
        kind = "a column's name, or its values" if option.column else "a label"
        kind = "a text, or a value of datetime" if option in (opt.MATURE_AFTER, opt.AS_OF) else kind
        kind = "a path or a table" if option.path else kind + ", or a list of them" * option.repeats
    meaning = in_python(option.help).replace("Repeats.", "May be a list.")
    meaning += "".join(f" Also {alias}=." for alias in option.aliases)
    default = None if option.default == () else option.default
    return f"{option.name}: {kind} = {default!r}\n    {meaning}"


def _without_aliases(keywords: Mapping[str, Any]) -> dict[str, Any]:
    own = {name: value for name, value in keywords.items() if name not in ALIASES}
    for alias in (name for name in keywords.keys() - own.keys() if keywords[name] is not None):
        if own.get(ALIASES[alias]) is not None:
            raise conflict(ALIASES[alias], alias)
        own[ALIASES[alias]] = keywords[alias]
    return own


def _instead_of(keyword: str, function: PublicFunction[Any]) -> str:
    """Why a keyword is refused and where it belongs; or else the one that means the same."""
    if others := [f"{name}()" for name, each in FUNCTIONS.items() if keyword in each.options]:
        why = why_not(function, keyword).error({THE_QUESTION: f"{function.name}()"})
        return f" {why} It is a keyword of {', '.join(others)}."
    return did_you_mean(option_meant(keyword, function.__signature__.parameters))


def _finish(computation: Computation) -> None:
    """Warn, and write the file of --mistakes."""
    if isinstance(computation, SampleComputation):
        check_names(computation.settings, *computation.samples)
        _emit_warnings(computation)
        if (path := computation.settings[opt.MISTAKES]) is not None:
            computation.mistakes = write_mistakes(computation.judged, path)


_warns = ContextVar("warns", default=True)


@contextmanager
def without_warnings() -> Iterator[None]:
    """For a client that shows the report, which says the same. The filters are every thread's."""
    token = _warns.set(False)
    try:
        yield
    finally:
        _warns.reset(token)


def _emit_warnings(computation: SampleComputation) -> None:
    """Tell a program what the top of the report tells a reader."""
    if not _warns.get():
        return
    caller = 4  # above this, `_finish` and the public function
    for ledger in (
        ledger for ledger in computation.ledgers if ledger.lost > ledger.left_out.too_recent
    ):
        warnings.warn(left_out_sentence(ledger), RowsLeftOutWarning, stacklevel=caller)
    several = len(computation.analysis.sides) > 1
    for caution in (caution for caution in computation.checked if caution.undermines):
        message = message_of(caution if several else replace(caution, classifier=None))
        warnings.warn(CautionWarning(message, caution.code), stacklevel=caller)
