"""Every option of the command line. A command has those that its Python function has."""

from typing import NamedTuple

from fourfold.i18n import N_


class Flag(NamedTuple):
    keyword: str
    # What its value is called in the help; a switch has none.
    value: str | None
    help: str
    repeats: bool = False


COLUMN, LABEL, SHARE, NUMBER = N_("COLUMN"), N_("LABEL"), N_("SHARE"), N_("NUMBER")

GROUPS: dict[str, tuple[Flag, ...]] = {
    N_("Four counts, instead of a file"): (
        Flag("tp", "N", N_("True positives: positives that it found.")),
        Flag("fp", "N", N_("False positives: false alarms.")),
        Flag("fn", "N", N_("False negatives: positives that it missed.")),
        Flag("tn", "N", N_("True negatives: negatives that it cleared.")),
    ),
    N_("The study"): (
        Flag("recall", SHARE, N_("The recall that you expect.")),
        Flag("specificity", SHARE, N_("The specificity that you expect.")),
        Flag("margin", SHARE, N_("Half the width that the interval may have.")),
        Flag("power", SHARE, N_("Chance of proving each rule. Default: 0.8.")),
    ),
    N_("Columns"): (
        Flag("truth", COLUMN, N_("The true class. Default: y_true, truth, label or actual.")),
        Flag("pred", COLUMN, N_("The answer. Default: y_pred, pred, prediction or predicted.")),
        Flag("score", COLUMN, N_("The score. Default: y_score, score or probability.")),
        Flag("baseline", COLUMN, N_("The answers to compare with.")),
        Flag("baseline_score", COLUMN, N_("The scores to compare with.")),
        Flag("count", COLUMN, N_("How many cases each row stands for.")),
        Flag("weight", COLUMN, N_("Sampling weight: 50 if 1 case in 50 was checked.")),
        Flag("cluster", COLUMN, N_("The patient, or other unit whose rows are alike.")),
        Flag("by", COLUMN, N_("Also report on each subgroup. Repeats."), True),
    ),
    N_("Scores"): (
        Flag("threshold", NUMBER, N_("Alert from this score, or never. For probabilities: 0.5.")),
        Flag("baseline_threshold", NUMBER, N_("The same, for the baseline's scores.")),
        Flag("lower_is_positive", None, N_("Alert at or below the threshold instead.")),
        Flag("resolution", NUMBER, N_("Floor scores to steps of this size, to save memory.")),
        Flag("optimize", N_("METRIC"), N_("What the threshold is best for. With costs: cost.")),
    ),
    N_("Labels"): (
        Flag("positive", LABEL, N_("The truth's positive label. Repeats."), True),
        Flag("negative", LABEL, N_("The truth's negative label. Repeats."), True),
        Flag("pred_positive", LABEL, N_("The predictions' positive label. Repeats."), True),
        Flag("pred_negative", LABEL, N_("The predictions' negative label. Repeats."), True),
        Flag(
            "indeterminate",
            LABEL,
            N_("An inconclusive prediction, or a truth that is unknown. Repeats."),
            True,
        ),
        Flag(
            "indeterminate_as", N_("POLICY"), N_("exclude (default), positive, negative or wrong.")
        ),
        Flag("one_vs_rest", None, N_("Count every label but the positive as negative.")),
        Flag(
            "missing", "drop|error", N_("Leave out rows with a missing value (default), or stop.")
        ),
    ),
    N_("Setting of use"): (
        Flag("prevalence", SHARE, N_("Share of positives where it is used: 0.5%. Repeats."), True),
        Flag("cost_fn", NUMBER, N_("Cost of a miss. Of two costs, one left out is 1.")),
        Flag("cost_fp", NUMBER, N_("Cost of a false alarm.")),
        Flag("cost_fn_column", COLUMN, N_("Cost of missing each case.")),
        Flag("cost_fp_column", COLUMN, N_("Cost of a false alarm on each case.")),
        Flag(
            "beta", NUMBER, N_("Add F-beta, where recall counts beta times as much as precision.")
        ),
    ),
    N_("Requirements and verdicts"): (
        Flag(
            "require",
            N_("RULE"),
            N_('Such as "recall>=0.9", judged on the interval. Repeats.'),
            True,
        ),
        Flag("require_each", N_("RULE"), N_("The same, in every group of --by. Repeats."), True),
        Flag("allow_unproven", None, N_("Exit with 0 when a rule is unproven.")),
        Flag("target_npv", SHARE, N_("NPV needed to trust a negative. Default: 0.95.")),
        Flag("target_precision", SHARE, N_("Precision needed to trust a positive. Default: 0.95.")),
    ),
    N_("Intervals"): (
        Flag("level", SHARE, N_("Confidence level. Default: 0.95.")),
        Flag(
            "intervals", "default|classic", N_("classic gives what MedCalc, epiR and pROC print.")
        ),
        Flag("seed", "N", N_("Seed of the random draws. Default: 0.")),
    ),
    N_("Reading files"): (
        Flag("encoding", N_("NAME"), N_("Text encoding, such as cp1252. Default: UTF-8.")),
        Flag("delimiter", N_("CHARACTER"), N_("Separator, or tab. Default: that of the header.")),
        Flag("decimal", ".|,", N_("Decimal mark, where numbers can be read in two ways.")),
        Flag("skip", "N", N_("Lines to ignore before looking for the header.")),
        Flag("no_header", None, N_("There is no header; columns are named 1, 2, and so on.")),
        Flag("sheet", N_("NAME"), N_("The workbook's sheet.")),
    ),
    N_("Output"): (
        Flag("format", N_("FORMAT"), N_("text (default), json, markdown or html.")),
        Flag(
            "output",
            N_("FILE"),
            N_("Also save the report: .html, .md, .json or .txt. Repeats."),
            True,
        ),
        Flag("lang", "en|fr", N_("Language. Default: the locale's.")),
    ),
}
