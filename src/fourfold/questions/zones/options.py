"""The options that only this question has."""

from fourfold.i18n import N_
from fourfold.options import parsers
from fourfold.options import table as opt

RULE_OUT = opt.OF_SCORES.repeated(
    "rule_out",
    parsers.each(parsers.trimmed),
    N_("RULE"),
    N_('What ruling out must meet. Default: "recall.value>=0.95". Repeats.'),
    label=N_("Rule for ruling out"),
    recorded="settings",
)
RULE_IN = opt.OF_SCORES.repeated(
    "rule_in",
    parsers.each(parsers.trimmed),
    N_("RULE"),
    N_('What ruling in must meet. Default: "specificity.value>=0.95". Repeats.'),
    label=N_("Rule for ruling in"),
    recorded="settings",
)
