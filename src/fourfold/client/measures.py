"""The table of measures for a learner, who may know each of them by another name."""

from dataclasses import replace

from fourfold.core.results import SampleData
from fourfold.i18n import N_, _
from fourfold.report.blocks import Section
from fourfold.report.names import has_a_truth, leading
from fourfold.report.sections.tables import explained

# The usual names of each measure. Those that its row does not have already are set beside it.
_NAMES = {
    "recall": (N_("recall"), N_("sensitivity")),
    "specificity": (N_("true negative rate"),),
    "precision": (N_("precision"), N_("PPV")),
    "npv": (N_("negative predictive value"),),
    "f1": (N_("F-measure"),),
    "fbeta": (),
    "error_rate": (N_("1 − accuracy"),),
    "false_positive_rate": (N_("type I error, α"),),
    "false_negative_rate": (N_("type II error, β"),),
    "lr_positive": (N_("positive likelihood ratio"),),
    "lr_negative": (N_("negative likelihood ratio"),),
}


def with_other_names(measures: Section, found: SampleData) -> Section:
    """The section of main measures, with those that a course teaches and their other names."""
    side = found.overall.as_used.first
    # Agreement has no errors, and the names of accuracy would misdescribe it.
    names = _NAMES if has_a_truth() else dict.fromkeys((*leading(), "fbeta"), ())
    shown = [name for name in names if name in side.metrics]
    table = explained(shown, side, found, side.counts is not None)
    rows = [
        [_beside(str(own), names[name]), *cells]
        for name, (own, *cells) in zip(shown, table.rows, strict=True)
    ]
    return replace(measures, blocks=[replace(table, rows=rows)])


def _beside(own: str, names: tuple[str, ...]) -> str:
    others = [name for name in map(_, names) if name.casefold() != own.casefold()]
    return f"{own}\n{', '.join(others)}" if others else own
