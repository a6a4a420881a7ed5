"""The options that only this question has."""

from fourfold.i18n import N_
from fourfold.options import parsers
from fourfold.options import table as opt

ROC_AUC = opt.PLANNING.add(
    "roc_auc",
    parsers.proportion,
    None,
    N_("SHARE"),
    N_("The area under the ROC curve that you expect."),
    label=N_("ROC AUC"),
    aliases=("auc",),
)


MARGIN = opt.PLANNING.add(
    "margin",
    parsers.margin,
    None,
    N_("SHARE"),
    N_("Half the width that the interval may have."),
    label=N_("Margin of error"),
)


POWER = opt.PLANNING.add(
    "power",
    parsers.proportion,
    0.8,
    N_("SHARE"),
    N_("Chance of proving each rule. Default: 0.8."),
    label=N_("Power"),
    needs=("require",),
)
