"""How classifiers are given when each one's run is in a source of its own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.data.file import files_of
from fourfold.data.loading import (
    Encoder,
    YesNoEncoder,
    excludes_unclear,
    own_reading,
    thresholds_of,
)
from fourfold.data.request import Request, Run, check_classifier_count
from fourfold.data.rows import Rows
from fourfold.data.tallying.yes_no import reduced
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.classifiers import SLOTS, ClassifierKey, numbered, threshold_specs
from fourfold.options.parsers import several
from fourfold.options.settings import Arguments
from fourfold.text import quoted

_BOTH, _SCORES = ("pred", "score"), ("score",)


def _roles(slot: ClassifierKey) -> dict[str, str]:
    return {"pred": slot.pred, "score": slot.score}


def _named(slot: ClassifierKey, request: Request) -> dict[str, Any]:
    roles = _roles(slot).items()
    return {own: request.columns[role] for own, role in roles if role in request.columns}


class BaselineFileEncoder(YesNoEncoder):
    """For a candidate's run and a baseline's, which is read alike unless its options are given."""

    def __init__(self, arguments: Arguments) -> None:
        super().__init__(arguments._replace(settings=_with_a_shared_threshold(arguments.settings)))

    def request(self, request: Request, names: Mapping[str, str]) -> Request:
        data, _keywords, settings = self.arguments
        ours, theirs = (_named(slot, request) for slot in SLOTS)
        is_scored = opt.BASELINE_THRESHOLD in settings
        theirs = theirs or {r: c for r, c in ours.items() if not (is_scored and r == "pred")}
        columns = {_roles(SLOTS[1])[own]: column for own, column in theirs.items()}
        request = super().request(replace(request, columns={**request.columns, **columns}), names)
        source = settings[opt.BASELINE_FILE]
        source = [replace(file, is_the_baseline=True) for file in files_of(source)] or source
        candidate = Run(
            SLOTS[0].name, _("the data"), data, _roles(SLOTS[0]), ours, is_the_data=True
        )
        baseline = Run(
            SLOTS[1].name,
            option(opt.BASELINE_FILE.name),
            source,
            _roles(SLOTS[1]),
            theirs,
            _SCORES if is_scored else _BOTH,
            own_reading(settings, "baseline"),
        )
        return replace(request, runs=(candidate, baseline))


def _with_a_shared_threshold(settings: Settings) -> Settings:
    """Left at the default beside a chosen threshold, even a copy of the run would differ."""
    own = (opt.BASELINE, opt.BASELINE_SCORE, opt.BASELINE_THRESHOLD, opt.THRESHOLD_FOR)
    if opt.THRESHOLD not in settings or any(each in settings for each in own):
        return settings
    settings = settings.having(opt.BASELINE_THRESHOLD, settings[opt.THRESHOLD])
    return replace(settings, given=settings.given | {opt.BASELINE_THRESHOLD.name})


class ClassifierFilesEncoder(Encoder[Sample]):
    """For many classifiers, with a source for each."""

    own_keywords = _BOTH

    def request(self, request: Request, names: Mapping[str, str]) -> Request:
        data, keywords, settings = self.arguments
        if data is not None:
            message = _(
                "With --classifier-file, give every run in that way, and a file of truths with "
                "--truth-file."
            )
            raise InputError(message, "conflicting_options", "classifier_file")
        sources = settings[opt.CLASSIFIER_FILE]
        check_classifier_count(len(sources))
        named = {role: _lone(role, keywords[role]) for role in _BOTH if role in settings.given}
        slots = {numbered(at): name for at, (name, _source) in enumerate(sources)}
        specs = threshold_specs(settings, slots, list(slots))
        runs = []
        for (slot, spec), (name, source) in zip(specs.items(), sources, strict=True):
            answers = _BOTH if spec.threshold is None else _SCORES
            runs.append(Run(name, quoted(name), source, _roles(slot), named, answers))
        return replace(request, runs=tuple(runs), thresholds=thresholds_of(specs))

    def encode(self, rows: Rows, request: Request, names: Mapping[str, str]) -> Sample:
        own = {role: run.name for run in request.runs for role in run.roles.values()}
        rows.names |= {role: name for role, name in own.items() if role in rows.names}
        rows.names |= names
        return reduced(rows, request, excludes_unclear(self.arguments.settings))


def _lone(keyword: str, given: Any) -> Any:
    """The command line gives a list."""
    columns = several(given)
    if len(columns) > 1 or isinstance(given, Mapping) or not isinstance(columns[0], str | int):
        message = _("With --classifier-file, {option} names one column, which every run has.")
        raise InputError(message, "bad_value", keyword, option=option(keyword))
    return columns[0]
