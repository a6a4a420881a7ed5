"""How classifiers are given when each one's run is in a source of its own."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.data.file import files_of
from fourfold.data.loading import (
    Encoder,
    YesNoEncoder,
    build_sample,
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
from fourfold.options.settings import Arguments, idle_without
from fourfold.text import quoted

_BOTH = ("pred", "score")


def _roles(slot: ClassifierKey) -> dict[str, str]:
    return {"pred": slot.pred, "score": slot.score}


def _named(slot: ClassifierKey, request: Request) -> dict[str, Any]:
    roles = _roles(slot).items()
    return {own: request.columns[role] for own, role in roles if role in request.columns}


def sample_of_two_runs(arguments: Arguments) -> tuple[Sample, Settings]:
    """The sample of a candidate's run and a baseline's, and its settings.

    The baseline's scores share --threshold. Left at the default, even a copy would differ.
    """
    settings, shared = arguments.settings, opt.BASELINE_THRESHOLD
    own = (opt.BASELINE, opt.BASELINE_SCORE, shared, opt.THRESHOLD_FOR)
    is_read_alike = not any(each in settings for each in own)
    if is_read_alike:
        _refuse_one_table_twice(arguments)
    if opt.THRESHOLD in settings and is_read_alike:
        settings = settings.having(shared, settings[opt.THRESHOLD])
        settings = replace(settings, given=settings.given | {shared.name})
    sample, settings = build_sample(_BaselineFileEncoder(arguments._replace(settings=settings)))
    if sample.classifiers[1].score is None:
        if shared in arguments.settings:
            raise idle_without(shared.name, opt.BASELINE_SCORE.name)
        settings = replace(settings.having(shared, None), given=settings.given - {shared.name})
    return sample, settings


def _refuse_one_table_twice(arguments: Arguments) -> None:
    """The baseline inherits --table and --sheet, and a run set against itself passes any gate."""
    data, _keywords, settings = arguments
    ours, theirs = files_of(data), files_of(settings[opt.BASELINE_FILE])
    for part, own in ((opt.TABLE, opt.BASELINE_TABLE), (opt.SHEET, opt.BASELINE_SHEET)):
        if part not in settings or own in settings:
            continue
        for file, other in product(ours, theirs):
            if file.is_on_disk and other.is_on_disk and file.path.samefile(other.path):
                message = _(
                    "Both runs would be read from {name} in {file}. Say where the other one is "
                    "with {option}."
                )
                shown = {"name": quoted(settings[part]), "option": option(own.name)}
                raise InputError(message, "missing_option", own.name, file=file.name, **shown)


class _BaselineFileEncoder(YesNoEncoder):
    """The baseline's run has the candidate's columns, unless its own are named."""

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
            is_scored,
            own_reading(settings, "baseline"),
        )
        return replace(request, runs=(candidate, baseline))

    def reduce(self, rows: Rows, request: Request, exclude_indeterminate: bool) -> Sample:
        return _named_by_slot(reduced(rows, request, exclude_indeterminate))


def _named_by_slot(sample: Sample) -> Sample:
    """A run's headings tell nothing of its classifier."""
    return replace(
        sample,
        classifiers=tuple(replace(each, name=each.slot) for each in sample.classifiers),
        unlabelled=sample.unlabelled and _named_by_slot(sample.unlabelled),
        unanswered=sample.unanswered and _named_by_slot(sample.unanswered),
    )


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
            is_cut = spec.threshold is not None
            runs.append(Run(name, quoted(name), source, _roles(slot), named, is_cut))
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
