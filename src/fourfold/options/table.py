"""Every option, declared once. Flags, help, checks and the JSON's `settings` derive from this."""

from typing import get_args

from fourfold.core.findings import Policy
from fourfold.core.sample import PERIODS
from fourfold.i18n import LANGUAGES, N_, VOCABULARIES
from fourfold.options import parsers as parse
from fourfold.options.panel import Panel

_EVALUATE, _COUNTS, _THRESHOLD = ("evaluate",), ("from_counts",), ("choose_threshold",)
_COMPARE, _PLAN, _RATE = ("compare",), ("plan",), ("true_rate",)
_RANK, _CLASSES, _PUBLISHED = ("rank",), ("evaluate_classes",), ("from_rates",)
# Those that judge given yes/no answers; that read rows of two classes with a truth, or maybe with
# none; and that read any rows.
_ANSWERS = _EVALUATE + _COMPARE + _RANK
_ROWS = _ANSWERS + _THRESHOLD
_YES_NO = _ROWS + _RATE
_ANY_ROWS = _YES_NO + _CLASSES
_VERDICTS = _EVALUATE + _COUNTS + _PUBLISHED + _THRESHOLD
_CASES = _ROWS + _COUNTS + _PUBLISHED
_COUNTED = _ANY_ROWS + _COUNTS
_ANY_CASES = _COUNTED + _PUBLISHED
_ALL = _ANY_CASES + _PLAN

# In place of a column that would otherwise be guessed.
NONE = ("none",)

_LABEL, _SHARE, _NUMBER, _RULE = N_("LABEL"), N_("SHARE"), N_("NUMBER"), N_("RULE")

_counts = Panel(N_("Four counts, instead of a file"), {"functions": _COUNTS + _RATE})
TP = _counts.add(
    "tp", parse.whole, 0, "N", N_("True positives: positives that it found."), aliases=("vp",)
)
FP = _counts.add("fp", parse.whole, 0, "N", N_("False positives: false alarms."))
FN = _counts.add("fn", parse.whole, 0, "N", N_("False negatives: positives that it missed."))
TN = _counts.add(
    "tn", parse.whole, 0, "N", N_("True negatives: negatives that it cleared."), aliases=("vn",)
)

_rate = Panel(N_("The cases and their validation"), {"functions": _RATE})
ALERTS = _rate.add(
    "alerts", parse.whole, 0, "N", N_("Cases flagged, instead of a file."), needs=("total",)
)
TOTAL = _rate.add("total", parse.whole, 0, "N", N_("Cases, flagged or not."), needs=("alerts",))
VALIDATION = _rate.add(
    "validation",
    lambda _keyword, source: source,
    None,
    N_("FILE"),
    N_("Other cases, with their truth. The four counts can stand for them."),
    path=True,
)

_rates = Panel(N_("Known rates"), {"functions": _PLAN + _PUBLISHED})
RECALL = _rates.add(
    "recall",
    parse.proportion,
    None,
    _SHARE,
    N_("The recall that you expect."),
    aliases=("sensitivity",),
)
SPECIFICITY = _rates.add(
    "specificity", parse.proportion, None, _SHARE, N_("The specificity that you expect.")
)

_study = Panel(N_("The study"), {"functions": _PLAN})
MARGIN = _study.add(
    "margin", parse.proportion, None, _SHARE, N_("Half the width that the interval may have.")
)
POWER = _study.add(
    "power",
    parse.proportion,
    0.8,
    _SHARE,
    N_("Chance of proving each rule. Default: 0.8."),
    needs=("require",),
)

_columns = Panel(N_("Columns"), {"functions": _ANY_ROWS})
TRUTH = _columns.column("truth", N_("The true class. Default: y_true, truth, label or actual."))
PRED = _columns.column("pred", N_("The answer. Default: y_pred, pred, prediction or predicted."))
SCORE = _columns.column("score", N_("The score. Default: y_score, score or probability."))
CLASSIFIER = _columns.column(
    "classifier",
    N_("Whose answer each row is, when a case has a row for each classifier."),
    functions=_RANK,
    needs=("id",),
    excludes=("truth_file",),
)
BASELINE = _columns.column(
    "baseline",
    N_("The answers to compare with."),
    functions=_COMPARE,
)
BASELINE_SCORE = _columns.column(
    "baseline_score", N_("The scores to compare with."), functions=_COMPARE
)
COUNT = _columns.column("count", N_("How many cases each row stands for, or none."), words=NONE)
WEIGHT = _columns.column(
    "weight", N_("Sampling weight: 50 if 1 case in 50 was checked."), design="weighted"
)
CLUSTER = _columns.column(
    "cluster",
    N_("The patient or other unit whose rows are alike, or none."),
    words=NONE,
    design="clustered",
)
FOLD = _columns.column(
    "fold",
    N_("The fold of a cross-validation in which each case was tested."),
    functions=_ANSWERS,
    design="out_of_fold",
)
REPEAT = _columns.column(
    "repeat",
    N_("The repeat of a cross-validation. Repeats are averaged."),
    functions=_ANSWERS,
    design="out_of_fold",
)
PARTLY_LABELLED = _columns.switch(
    "partly_labelled",
    N_("Keep the rows with no truth: who got a label depends on the prediction."),
    excludes=("weight", "cluster", "fold", "repeat"),
    recorded="settings",
    design="partly_labelled",
    functions=_EVALUATE + _COMPARE + _THRESHOLD + _RATE,
)
LABELLED_BY = _columns.column(
    "labelled_by",
    N_("What else decided who got a label, such as an earlier model. Repeats."),
    needs=("partly_labelled",),
    repeats=True,
    functions=_EVALUATE + _COMPARE + _THRESHOLD,
)
TRUTH_FILE = _columns.add(
    "truth_file",
    lambda _keyword, source: source,
    None,
    N_("FILE"),
    N_("A second file that has the truth, joined on --id."),
    needs=("id",),
    recorded=None,
    path=True,
    functions=_ROWS + _CLASSES,
)
ID = _columns.column(
    "id",
    N_("What identifies a case in both files. Repeats."),
    needs=("truth_file",),
    repeats=True,
    functions=_ROWS + _CLASSES,
)
BY = _columns.column(
    "by",
    N_("Also report on each subgroup. Repeats."),
    repeats=True,
    functions=_ROWS + _RATE + _CLASSES,
)
REFERENCE = _columns.add(
    "reference",
    parse.label,
    None,
    N_("GROUP"),
    N_('The group to set the others against, for rules such as "fpr.ratio<=1.25".'),
    functions=_EVALUATE,
    needs=("by", "time"),
    recorded="settings",
)
STUDY = _columns.column(
    "study",
    N_("The study or site of each row, to pool them without adding them up."),
    functions=_EVALUATE,
    excludes=(
        *("by", "weight", "cluster", "partly_labelled", "fold", "repeat"),
        *("cost_fn_column", "cost_fp_column", "resolution"),
    ),
    design="pooled",
)

_time = Panel(
    N_("Over time"), {"functions": _ROWS + _RATE, "needs": ("time",), "recorded": "input"}
)
TIME = _time.column(
    "time",
    N_("The date of each case, to report on each period."),
    needs=("period",),
    excludes=("study",),
)
PERIOD = _time.choice(
    "period",
    PERIODS,
    None,
    N_("hour, day, week, month, quarter or year."),
    value=N_("PERIOD"),
    recorded="settings",
)
DATE_FORMAT = _time.add(
    "date_format",
    parse.date_format,
    None,
    N_("FORM"),
    N_("How dates are written, if that is unclear: %d/%m/%Y."),
)
TIMEZONE = _time.add(
    "timezone",
    parse.timezone,
    None,
    N_("ZONE"),
    N_("Where days start, such as Europe/Paris. Default: UTC."),
)

_scores = Panel(N_("Scores"), {"functions": _ROWS})
THRESHOLD = _scores.add(
    "threshold",
    parse.threshold,
    None,
    _NUMBER,
    N_("Alert from this score; by-cost, for that which the costs imply; or never."),
    functions=_ANSWERS + _RATE,
    words=("by-cost", "never"),
)
BASELINE_THRESHOLD = _scores.add(
    "baseline_threshold",
    parse.threshold,
    None,
    _NUMBER,
    N_("The same, for the baseline's scores."),
    functions=_COMPARE,
    words=("by-cost", "never"),
)
LOWER_IS_POSITIVE = _scores.switch(
    "lower_is_positive",
    N_("Alert at or below the threshold instead."),
    functions=_YES_NO,
    recorded="settings",
)
THRESHOLD_FOR = _scores.repeated(
    "threshold_for",
    parse.named_thresholds,
    N_("NAME=VALUE"),
    N_("The threshold of one score, named by its column. Repeats."),
    functions=_ANSWERS,
)
LOWER_IS_POSITIVE_FOR = _scores.repeated(
    "lower_is_positive_for",
    parse.each(parse.text),
    N_("NAME"),
    N_("A score, named by its column, that is lower in positives. Repeats."),
    excludes=("lower_is_positive",),
    recorded="settings",
)
SCORE_TYPE = _scores.choice(
    "score_type",
    ("probability", "measurement", "confidence"),
    None,
    N_("probability, measurement, or confidence: the probability of the label in --pred."),
    value=N_("TYPE"),
    functions=_YES_NO,
    recorded="settings",
)
RESOLUTION = _scores.add(
    "resolution",
    parse.above_zero,
    None,
    _NUMBER,
    N_("Floor scores to steps of this size, to save memory."),
    functions=_EVALUATE + _THRESHOLD + _RATE,
    recorded="settings",
)
OPTIMIZE = _scores.add(
    "optimize",
    parse.text,
    None,
    N_("METRIC"),
    N_("What the threshold is best for. With costs: cost."),
    functions=_THRESHOLD,
)
METRIC = _scores.repeated(
    "metric",
    parse.each(parse.trimmed),
    N_("METRIC"),
    N_("A metric to put first, such as recall@fpr=1% or precision@top=100. Repeats."),
    functions=_ANSWERS,
    recorded="settings",
)

_labels = Panel(N_("Labels"), {"functions": _YES_NO, "recorded": "input"})
_LABELS = parse.each(parse.label)
POSITIVE = _labels.repeated("positive", _LABELS, _LABEL, N_("The truth's positive label. Repeats."))
NEGATIVE = _labels.repeated("negative", _LABELS, _LABEL, N_("The truth's negative label. Repeats."))
PRED_POSITIVE = _labels.repeated(
    "pred_positive",
    _LABELS,
    _LABEL,
    N_("The predictions' positive label. Repeats."),
)
PRED_NEGATIVE = _labels.repeated(
    "pred_negative",
    _LABELS,
    _LABEL,
    N_("The predictions' negative label. Repeats."),
)
INDETERMINATE = _labels.repeated(
    "indeterminate",
    _LABELS,
    _LABEL,
    N_("An inconclusive prediction, or a truth that is unknown. Repeats."),
)
INDETERMINATE_AS = _labels.choice(
    "indeterminate_as",
    get_args(Policy),
    None,
    N_("exclude (default), positive, negative or wrong."),
    value=N_("POLICY"),
    functions=_ANSWERS + _RATE,
    needs=("indeterminate",),
    recorded="settings",
)
ONE_VS_REST = _labels.switch("one_vs_rest", N_("Count every label but the positive as negative."))
MISSING = _labels.choice(
    "missing",
    ("drop", "error"),
    None,
    N_("Leave out rows with a missing value (default), or stop."),
    functions=_ANY_ROWS,
)

MISSING_VALUE = _labels.repeated(
    "missing_value",
    _LABELS,
    N_("TEXT"),
    N_("A code, such as 999, for a missing truth, answer or score. Repeats."),
    functions=_ANY_ROWS,
)
SPELLINGS = _labels.choice(
    "spellings",
    ("join", "exact"),
    None,
    N_("Whether groups or classes that differ only in case or accents are one, or stay apart."),
    functions=_ANY_ROWS,
)
KEEP_LABEL = _labels.repeated(
    "keep_label",
    _LABELS,
    _LABEL,
    N_("A class, such as NA, that would be read as a missing value. Repeats."),
    functions=_CLASSES,
)

_use = Panel(N_("Setting of use"), {"functions": _CASES, "recorded": "settings"})
PREVALENCE = _use.repeated(
    "prevalence",
    parse.proportions,
    _SHARE,
    N_("Share of positives where it is used: 0.5%. Repeats."),
    functions=_CASES + _PLAN,
)
COST_FN = _use.add(
    "cost_fn",
    parse.amount,
    None,
    _NUMBER,
    N_("Cost of a miss. Of two costs, one left out is 1."),
    excludes=("cost_fn_column",),
)
COST_FP = _use.add(
    "cost_fp",
    parse.amount,
    None,
    _NUMBER,
    N_("Cost of a false alarm."),
    excludes=("cost_fp_column",),
)
COST_FN_COLUMN = _use.column("cost_fn_column", N_("Cost of missing each case."), functions=_ROWS)
COST_FP_COLUMN = _use.column(
    "cost_fp_column", N_("Cost of a false alarm on each case."), functions=_ROWS
)
COST_UNIT = _use.add(
    "cost_unit",
    parse.line,
    None,
    N_("TEXT"),
    N_("What the costs are in, such as € or minutes."),
    needs=("cost_fn", "cost_fp", "cost_fn_column", "cost_fp_column"),
)
BETA = _use.add(
    "beta",
    parse.above_zero,
    None,
    _NUMBER,
    N_("Add F-beta, where recall counts beta times as much as precision."),
)

_rules = Panel(N_("Requirements and verdicts"), {"functions": _CASES, "recorded": "settings"})
_RULES = parse.each(parse.trimmed)
REQUIRE = _rules.repeated(
    "require",
    _RULES,
    _RULE,
    N_('Such as "recall>=0.9", judged on the interval. Repeats.'),
    functions=_ALL,
)
REQUIRE_EACH = _rules.repeated(
    "require_each",
    _RULES,
    _RULE,
    N_("The same, in every group of --by or --time. Repeats."),
    needs=("by", "time", "study"),
    functions=_ROWS + _RATE + _CLASSES,
)
ALLOW_UNPROVEN = _rules.switch(
    "allow_unproven",
    N_("Exit with 0 when a rule is unproven."),
    needs=("require", "require_each"),
    functions=_ANY_CASES,
)
TARGET_NPV = _rules.add(
    "target_npv",
    parse.proportion,
    0.95,
    _SHARE,
    N_("NPV needed to trust a negative. Default: 0.95."),
    functions=_VERDICTS,
)
TARGET_PRECISION = _rules.add(
    "target_precision",
    parse.proportion,
    0.95,
    _SHARE,
    N_("Precision needed to trust a positive. Default: 0.95."),
    functions=_VERDICTS,
)
NO_VERDICTS = _rules.switch(
    "no_verdicts",
    N_("Do not say whether a negative or a positive can be trusted."),
    excludes=("target_npv", "target_precision"),
)

_intervals = Panel(N_("Intervals"), {"functions": _COUNTED + _PLAN, "recorded": "settings"})
LEVEL = _intervals.add(
    "level", parse.proportion, 0.95, _SHARE, N_("Confidence level. Default: 0.95."), recorded=None
)
INTERVALS = _intervals.choice(
    "intervals",
    ("default", "classic"),
    "default",
    N_("classic gives what MedCalc, epiR and pROC print."),
)
SEED = _intervals.add(
    "seed", parse.whole, 0, "N", N_("Seed of the random draws. Default: 0."), functions=_COUNTED
)

_reading = Panel(N_("Reading files"), {"functions": _ANY_ROWS, "recorded": "input"})
ENCODING = _reading.add(
    "encoding", parse.text, None, N_("NAME"), N_("Text encoding, such as cp1252. Default: UTF-8.")
)
DELIMITER = _reading.add(
    "delimiter",
    parse.delimiter,
    None,
    N_("CHARACTER"),
    N_("Separator, or tab. Default: that of the header."),
)
DECIMAL = _reading.choice(
    "decimal", (".", ","), None, N_("Decimal mark, where numbers can be read in two ways.")
)
SKIP = _reading.add(
    "skip", parse.whole, None, "N", N_("Lines to ignore before looking for the header.")
)
NO_HEADER = _reading.switch(
    "no_header", N_("There is no header; columns are named 1, 2, and so on.")
)
SHEET = _reading.add("sheet", parse.text, None, N_("NAME"), N_("The workbook's sheet."))

TRUTH_IN = _reading.choice(
    "truth_in",
    ("rows", "columns"),
    None,
    N_("In a printed 2x2 table, the side that is the truth."),
    functions=_EVALUATE + _RATE,
)

_words = Panel(N_("Wording"), {"functions": _ALL, "recorded": "settings"})
VOCABULARY = _words.choice(
    "vocabulary",
    VOCABULARIES,
    VOCABULARIES[0],
    N_("ml (default); clinical; or agreement, when the other method is no truth."),
    value=N_("NAME"),
    recorded=None,
)
TITLE = _words.add("title", parse.line, None, N_("TEXT"), N_("The report's title."))
NAME = _words.repeated(
    "name",
    parse.column_names,
    N_("COLUMN=TEXT"),
    N_("What the report calls a column; without columns, truth or pred. Repeats."),
    functions=_ANY_CASES,
)

_output = Panel(N_("Output"), {"functions": ()})
FORMAT = _output.add("format", parse.text, "text", N_("FORMAT"), N_("{formats}. Default: text."))
OUTPUT = _output.repeated(
    "output",
    parse.each(parse.text),
    N_("FILE"),
    N_("Also save the report: {extensions}. Repeats."),
    path=True,
)
CHART = _output.repeated(
    "chart",
    parse.chart_files,
    N_("KIND=FILE"),
    N_("Save one chart as .png, .svg or .pdf, as in roc=roc.png. Repeats."),
    path=True,
)
MISTAKES = _output.add(
    "mistakes",
    parse.text,
    None,
    N_("FILE"),
    N_("Write the rows that it got wrong, or on which two differ: .csv, .parquet or .xlsx."),
    functions=_EVALUATE + _THRESHOLD + _COMPARE,
    path=True,
)
CONFIG = _output.add(
    "config", parse.text, None, N_("FILE"), N_("Read options from a TOML file. Flags override it.")
)
LANG = _output.choice(
    "lang", LANGUAGES, None, N_("Language. Default: the locale's."), functions=(*_ALL, "serve")
)

_server = Panel(N_("Server"), {"functions": ("serve",)})
PORT = _server.add("port", parse.port, 8765, "N", N_("Default: 8765. With 0, any that is free."))
HOST = _server.add(
    "host",
    parse.trimmed,
    "127.0.0.1",
    N_("ADDRESS"),
    N_("Where it listens. Default: this computer alone. With 0.0.0.0, the whole network."),
)
NO_BROWSER = _server.switch("no_browser", N_("Do not open the browser."))

PANELS = (
    _rate,
    _counts,
    _rates,
    _study,
    _columns,
    _time,
    _scores,
    _labels,
    _use,
    _rules,
    _intervals,
    _reading,
    _words,
    _server,
    _output,
)
OPTIONS = {option.name: option for panel in PANELS for option in panel.options}
ALIASES = {alias: name for name, option in OPTIONS.items() for alias in option.aliases}
COSTS = (COST_FN, COST_FP, COST_FN_COLUMN, COST_FP_COLUMN)
