"""The option that only this question has."""

from fourfold.i18n import N_
from fourfold.options import parsers
from fourfold.options import table as opt

OPTIMIZE = opt.OF_SCORES.add(
    "optimize",
    parsers.text,
    None,
    N_("METRIC"),
    N_("What the threshold is best for. With costs: cost."),
    label=N_("Best for"),
)
