"""The options that only this question has."""

from fourfold.i18n import N_
from fourfold.options import parsers
from fourfold.options import table as opt

ALERTS = opt.VALIDATED.add(
    "alerts",
    parsers.whole,
    0,
    "N",
    N_("Cases flagged, instead of a file."),
    label=N_("Number found positive"),
    needs=("total",),
)


TOTAL = opt.VALIDATED.add(
    "total",
    parsers.whole,
    0,
    "N",
    N_("Cases, flagged or not."),
    label=N_("Number tested"),
    needs=("alerts",),
)


VALIDATION = opt.VALIDATED.add(
    "validation",
    parsers.source,
    None,
    N_("FILE"),
    N_("Other cases, with their truth. The four counts can stand for them."),
    label=N_("Second file"),
    path=True,
)
