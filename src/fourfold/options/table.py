"""The options that questions share, each declared once, and the groups in which they take them.

Flags, keywords, help, forms and the JSON's `settings` all derive from this.
"""

from typing import get_args

from fourfold.core.results import Policy
from fourfold.core.sample import PERIODS
from fourfold.i18n import LANGUAGES, N_, VOCABULARIES
from fourfold.options import parsers as parse
from fourfold.options.durations import duration
from fourfold.options.panel import Panel

# In place of a column that would otherwise be guessed.
NONE = ("none",)
# Usual names of the truth that models give to their own answer too.
ALSO_ANSWERS = ("label", "labels", "class", "classe", "etiquette")

_LABEL, _SHARE, _NUMBER, _RULE = N_("LABEL"), N_("SHARE"), N_("NUMBER"), N_("RULE")

_counts = Panel(N_("Four counts, instead of a file"))
TP = _counts.add(
    "tp",
    parse.whole,
    0,
    "N",
    N_("True positives: positives that it found."),
    label=N_("True positives"),
    aliases=("vp",),
)
FP = _counts.add(
    "fp", parse.whole, 0, "N", N_("False positives: false alarms."), label=N_("False positives")
)
FN = _counts.add(
    "fn",
    parse.whole,
    0,
    "N",
    N_("False negatives: positives that it missed."),
    label=N_("False negatives"),
)
TN = _counts.add(
    "tn",
    parse.whole,
    0,
    "N",
    N_("True negatives: negatives that it cleared."),
    label=N_("True negatives"),
    aliases=("vn",),
)

VALIDATED = Panel(N_("The cases and their validation"))

_rates = Panel(N_("Known rates"))
RECALL = _rates.add(
    "recall",
    parse.proportion,
    None,
    _SHARE,
    N_("The recall that you expect."),
    label=N_("Recall (sensitivity)"),
    aliases=("sensitivity",),
)
SPECIFICITY = _rates.add(
    "specificity",
    parse.proportion,
    None,
    _SHARE,
    N_("The specificity that you expect."),
    label=N_("Specificity"),
)

PLANNING = Panel(N_("The study"))

_columns = Panel(N_("Columns"))
TRUTH = _columns.column(
    "truth",
    N_("The true class. Default: a usual name, such as y_true."),
    label=N_("Truth"),
)
PRED = _columns.column(
    "pred",
    N_("The answer. Default: a usual name, such as y_pred."),
    label=N_("Result"),
)
SCORE = _columns.column(
    "score",
    N_("The score. Default: a usual name, such as y_score."),
    label=N_("Score or measurement"),
)
CLASSIFIER = _columns.column(
    "classifier",
    N_("Whose answer each row is, when a case has a row for each classifier."),
    label=N_("Which test each row is of"),
    needs=("id",),
)
BASELINE = _columns.column(
    "baseline",
    N_("The answers to compare with."),
    label=N_("Result to compare with"),
)
BASELINE_SCORE = _columns.column(
    "baseline_score",
    N_("The scores to compare with."),
    label=N_("Score to compare with"),
)
COUNT = _columns.column(
    "count",
    N_("How many cases each row stands for, or none."),
    label=N_("Number that each row stands for"),
    words=NONE,
)
WEIGHT = _columns.column(
    "weight",
    N_("Sampling weight: 50 if 1 case in 50 was checked."),
    label=N_("Sampling weight"),
)
CLUSTER = _columns.column(
    "cluster",
    N_("The patient or other unit whose rows are alike, or none."),
    label=N_("Patient or other cluster"),
    words=NONE,
)
READER = _columns.column(
    "reader",
    N_("Who read each case, or none. Needs --cluster for the case."),
    label=N_("Reader"),
    words=NONE,
)
FOLD = _columns.column(
    "fold",
    N_("The fold of a cross-validation in which each case was tested."),
    label=N_("Fold"),
)
REPEAT = _columns.column(
    "repeat",
    N_("The repeat of a cross-validation. Repeats are averaged."),
    label=N_("Repeat"),
)
PARTLY_LABELLED = _columns.switch(
    "partly_labelled",
    N_("Keep the rows with no truth: who got a label depends on the prediction."),
    label=N_("Only some rows have a truth"),
    recorded="settings",
)
LABELLED_BY = _columns.column(
    "labelled_by",
    N_("What else decided who got a label, such as an earlier model. Repeats."),
    label=N_("What else decided which rows"),
    needs=("partly_labelled",),
    repeats=True,
)
TRUTH_FILE = _columns.add(
    "truth_file",
    parse.source,
    None,
    N_("FILE"),
    N_("A second file that has the truth, joined on --id."),
    label=N_("Second file"),
    needs=("id",),
    recorded=None,
    path=True,
)
BASELINE_FILE = _columns.add(
    "baseline_file",
    parse.source,
    None,
    N_("FILE"),
    N_("A second file that has the baseline's run, joined on --id."),
    label=N_("Second file"),
    needs=("id",),
    recorded=None,
    path=True,
)
CLASSIFIER_FILE = _columns.repeated(
    "classifier_file",
    parse.named_sources,
    N_("NAME=FILE"),
    N_("One classifier's run, joined to the others on --id. Repeats."),
    needs=("id",),
    recorded=None,
    path=True,
)
ID = _columns.column(
    "id",
    N_("What identifies a case in both files; A=B if the truth's file calls it B. Repeats."),
    label=N_("Identifier"),
    needs=("classifier", "truth_file", "baseline_file", "classifier_file"),
    type="str | int | Mapping[str, str] | Iterable[str | int | tuple[str, str]]",
    repeats=True,
)
BY = _columns.column(
    "by",
    N_("Also report on each subgroup. Repeats."),
    label=N_("Subgroups"),
    repeats=True,
)
FEATURE = _columns.column(
    "feature",
    N_("A column of numbers or categories in which to look for weak slices. Repeats."),
    label=N_("Columns to search"),
    repeats=True,
)
REFERENCE = _columns.add(
    "reference",
    parse.label,
    None,
    N_("GROUP"),
    N_('The group to set the others against, for rules such as "fpr.ratio<=1.25".'),
    label=N_("Reference group"),
    needs=("by", "time"),
    recorded="settings",
)
STUDY = _columns.column(
    "study",
    N_("The study or site of each row, to pool them without adding them up."),
    label=N_("Study or site"),
)

_time = Panel(N_("Over time"), {"needs": ("time",), "recorded": "input"})
TIME = _time.column(
    "time",
    N_("The date of each case, to report on each period."),
    label=N_("Date"),
    needs=("period",),
)
PERIOD = _time.choice(
    "period",
    PERIODS,
    None,
    N_("hour, day, week, month, quarter or year."),
    label=N_("Period"),
    value=N_("PERIOD"),
    recorded="settings",
)
DATE_FORMAT = _time.add(
    "date_format",
    parse.date_format,
    None,
    N_("FORM"),
    N_("How dates are written, if that is unclear: %d/%m/%Y."),
    label=N_("How dates are written"),
)
TIMEZONE = _time.add(
    "timezone",
    parse.timezone,
    None,
    N_("ZONE"),
    N_("Where days start, such as Europe/Paris. Default: UTC."),
    label=N_("Time zone"),
)
MATURE_AFTER = _time.add(
    "mature_after",
    duration,
    None,
    N_("DURATION"),
    N_("How long labels take to come in, such as 30d. Younger rows count as alerts only."),
    label=N_("Time that labels take to come in"),
    type="Any",
    recorded="settings",
)
AS_OF = _time.add(
    "as_of",
    parse.label,
    None,
    N_("DATE"),
    N_("The date from which --mature-after counts back. Default: the last in the data."),
    label=N_("Date of the labels' export"),
    needs=("mature_after",),
    recorded="settings",
)

OF_SCORES = Panel(N_("Scores"))
THRESHOLD = OF_SCORES.add(
    "threshold",
    parse.threshold,
    None,
    _NUMBER,
    N_("Alert from this score; by-cost, for that which the costs imply; or never."),
    label=N_("Threshold"),
    words=("by-cost", "never"),
)
BASELINE_THRESHOLD = OF_SCORES.add(
    "baseline_threshold",
    parse.threshold,
    None,
    _NUMBER,
    N_("The same, for the baseline's scores."),
    label=N_("Threshold to compare with"),
    words=("by-cost", "never"),
)
CUTOFF = OF_SCORES.repeated(
    "cutoff",
    parse.cutoffs,
    _NUMBER,
    N_("One of several cut-offs to report on, with the bands between them. Repeats."),
    label=N_("Several cut-offs"),
    recorded="settings",
)
LOWER_IS_POSITIVE = OF_SCORES.switch(
    "lower_is_positive",
    N_("Alert at or below the threshold instead."),
    label=N_("Low values are positive"),
    recorded="settings",
)
THRESHOLD_FOR = OF_SCORES.repeated(
    "threshold_for",
    parse.named_thresholds,
    N_("NAME=VALUE"),
    N_("The threshold of one score, named by its column. Repeats."),
    label=N_("Threshold of each score"),
)
LOWER_IS_POSITIVE_FOR = OF_SCORES.repeated(
    "lower_is_positive_for",
    parse.each(parse.text),
    N_("NAME"),
    N_("A score, named by its column, that is lower in positives. Repeats."),
    label=N_("Scores whose low values are positive"),
    recorded="settings",
)
SCORE_TYPE = OF_SCORES.choice(
    "score_type",
    ("probability", "percent", "measurement", "confidence"),
    None,
    N_(
        "probability or percent, for a risk model; measurement; or confidence: the probability of "
        "the label in --pred."
    ),
    label=N_("Kind of score"),
    value=N_("TYPE"),
    recorded="settings",
)
RESOLUTION = OF_SCORES.add(
    "resolution",
    parse.above_zero,
    None,
    _NUMBER,
    N_("Floor scores to steps of this size, to save memory."),
    label=N_("Rounding step"),
    recorded="settings",
)
METRIC = OF_SCORES.repeated(
    "metric",
    parse.each(parse.trimmed),
    N_("METRIC"),
    N_("A metric to put first, such as recall@fpr=1% or precision@top=100. Repeats."),
    label=N_("Measures to put first"),
    recorded="settings",
)

_labels = Panel(N_("Labels"), {"recorded": "input"})
_LABELS = parse.labels
POSITIVE = _labels.repeated(
    "positive", _LABELS, _LABEL, N_("The truth's positive label. Repeats."), label=N_("Positive")
)
NEGATIVE = _labels.repeated(
    "negative", _LABELS, _LABEL, N_("The truth's negative label. Repeats."), label=N_("Negative")
)
PRED_POSITIVE = _labels.repeated(
    "pred_positive",
    _LABELS,
    _LABEL,
    N_("The predictions' positive label. Repeats."),
    label=N_("Positive result"),
)
PRED_NEGATIVE = _labels.repeated(
    "pred_negative",
    _LABELS,
    _LABEL,
    N_("The predictions' negative label. Repeats."),
    label=N_("Negative result"),
)
INDETERMINATE = _labels.repeated(
    "indeterminate",
    _LABELS,
    _LABEL,
    N_("An inconclusive prediction, or a truth that is unknown. Repeats."),
    label=N_("Inconclusive"),
)
PRED_INDETERMINATE = _labels.repeated(
    "pred_indeterminate",
    _LABELS,
    _LABEL,
    N_("The same, in the predictions alone. Repeats."),
    label=N_("Inconclusive, as a result only"),
)
UNKNOWN_TRUTH = _labels.repeated(
    "unknown_truth",
    _LABELS,
    _LABEL,
    N_("A label that means no truth, in the truth alone. Repeats."),
    label=N_("Unknown, as a truth only"),
)
INDETERMINATE_AS = _labels.choice(
    "indeterminate_as",
    get_args(Policy),
    None,
    N_("exclude (default), positive, negative or wrong."),
    label=N_("How inconclusive results count"),
    value=N_("POLICY"),
    needs=("indeterminate", "pred_indeterminate"),
    recorded="settings",
)
ONE_VS_REST = _labels.switch(
    "one_vs_rest",
    N_("Count every label but the positive as negative."),
    label=N_("All other labels are negative"),
)
MISSING = _labels.choice(
    "missing",
    ("drop", "error"),
    None,
    N_("Leave out rows with a missing value (default), or stop."),
    label=N_("Rows with a missing value"),
)

MISSING_VALUE = _labels.repeated(
    "missing_value",
    _LABELS,
    N_("TEXT"),
    N_("A code, such as 999, for a missing truth, answer or score. Repeats."),
    label=N_("Codes for a missing value"),
)
SPELLINGS = _labels.choice(
    "spellings",
    ("join", "exact"),
    None,
    N_("Whether groups or classes that differ only in case or accents are one, or stay apart."),
    label=N_("Names that differ only in case or accents"),
)
ORDER = _labels.repeated(
    "order",
    parse.order,
    N_("LABELS"),
    N_("The classes from the lowest, for weighted kappa: low,medium,high. Or repeat it."),
    label=N_("Order of the classes"),
    recorded="settings",
)
TAGS = _labels.add(
    "tags",
    parse.separator,
    None,
    N_("SEPARATOR"),
    N_("Each cell lists a case's tags, with this between them. An empty cell is no tag."),
    label=N_("Separator, if each cell lists tags"),
)
KEEP_LABEL = _labels.repeated(
    "keep_label",
    _LABELS,
    _LABEL,
    N_("A class, such as NA, that would be read as a missing value. Repeats."),
    label=N_("Labels that are not missing values"),
)

_use = Panel(N_("Setting of use"), {"recorded": "settings"})
PREVALENCE = _use.repeated(
    "prevalence",
    parse.proportions,
    _SHARE,
    N_("Share of positives where it is used: 0.5%. Repeats."),
    label=N_("Prevalence"),
)
COST_FN = _use.add(
    "cost_fn",
    parse.cost,
    None,
    _NUMBER,
    N_("Cost of a miss. Of two costs, one left out is 1."),
    label=N_("Cost of a miss"),
)
COST_FP = _use.add(
    "cost_fp",
    parse.cost,
    None,
    _NUMBER,
    N_("Cost of a false alarm."),
    label=N_("Cost of a false alarm"),
)
COST_FN_COLUMN = _use.column(
    "cost_fn_column",
    N_("Cost of missing each case."),
    label=N_("Each row's cost, if missed"),
)
COST_FP_COLUMN = _use.column(
    "cost_fp_column",
    N_("Cost of a false alarm on each case."),
    label=N_("Each row's cost, if wrongly positive"),
)
COST_UNIT = _use.add(
    "cost_unit",
    parse.line,
    None,
    N_("TEXT"),
    N_("What the costs are in, such as € or minutes."),
    label=N_("Unit of the costs"),
    needs=("cost_fn", "cost_fp", "cost_fn_column", "cost_fp_column"),
)
COMBINE = _use.switch(
    "combine",
    N_("Also evaluate the two together: positive if both are, and if either is."),
    label=N_("Also in series and in parallel"),
)
BETA = _use.add(
    "beta",
    parse.above_zero,
    None,
    _NUMBER,
    N_("Add F-beta, where recall counts beta times as much as precision."),
    label=N_("Beta"),
)

_rules = Panel(N_("Requirements and verdicts"), {"recorded": "settings"})
_RULES = parse.each(parse.trimmed)
REQUIRE = _rules.repeated(
    "require",
    _RULES,
    _RULE,
    N_('Such as "recall>=0.9", judged on the interval. Repeats.'),
    label=N_("Requirements"),
)
REQUIRE_EACH = _rules.repeated(
    "require_each",
    _RULES,
    _RULE,
    N_("The same, in every group of --by or --time. Repeats."),
    label=N_("Requirements for each group"),
    needs=("by", "time", "study"),
)
REQUIRE_LATEST = _rules.repeated(
    "require_latest",
    _RULES,
    _RULE,
    N_("The same, in the last period of --time. Repeats."),
    label=N_("Requirements for the latest period"),
    needs=("time",),
)
RULES = (REQUIRE, REQUIRE_EACH, REQUIRE_LATEST)
ALLOW_UNPROVEN = _rules.switch(
    "allow_unproven",
    N_("Exit with 0 when a rule is unproven."),
    label=N_("Accept what is unproven"),
    needs=tuple(each.name for each in RULES),
)
TARGET_NPV = _rules.add(
    "target_npv",
    parse.proportion,
    0.95,
    _SHARE,
    N_("NPV needed to trust a negative. Default: 0.95."),
    label=N_("NPV to reach"),
)
TARGET_PRECISION = _rules.add(
    "target_precision",
    parse.proportion,
    0.95,
    _SHARE,
    N_("Precision needed to trust a positive. Default: 0.95."),
    label=N_("PPV to reach"),
)
NO_VERDICTS = _rules.switch(
    "no_verdicts",
    N_("Do not say whether a negative or a positive can be trusted."),
    label=N_("No verdicts"),
)

_intervals = Panel(N_("Intervals"), {"recorded": "settings"})
LEVEL = _intervals.add(
    "level",
    parse.proportion,
    0.95,
    _SHARE,
    N_("Confidence level. Default: 0.95."),
    label=N_("Confidence level"),
    recorded=None,
)
INTERVALS = _intervals.choice(
    "intervals",
    ("default", "classic"),
    "default",
    N_("classic gives what MedCalc, epiR and pROC print."),
    label=N_("Method of the intervals"),
)
SEED = _intervals.add(
    "seed",
    parse.whole,
    0,
    "N",
    N_("Seed of the random draws. Default: 0."),
    label=N_("Seed"),
)

_reading = Panel(N_("Reading files"), {"recorded": "input"})
ENCODING = _reading.add(
    "encoding",
    parse.text,
    None,
    N_("NAME"),
    N_("Text encoding, such as cp1252. Default: UTF-8."),
    label=N_("Text encoding"),
)
DELIMITER = _reading.add(
    "delimiter",
    parse.delimiter,
    None,
    N_("CHARACTER"),
    N_("Separator, or tab. Default: that of the header."),
    label=N_("Separator"),
)
DECIMAL = _reading.choice(
    "decimal",
    (".", ","),
    None,
    N_("Decimal mark, where numbers can be read in two ways."),
    label=N_("Decimal mark"),
)
SKIP = _reading.add(
    "skip",
    parse.whole,
    None,
    "N",
    N_("Lines to ignore before looking for the header."),
    label=N_("Lines to skip"),
)
NO_HEADER = _reading.switch(
    "no_header",
    N_("There is no header; columns are named 1, 2, and so on."),
    label=N_("The columns have no names"),
)
SHEET = _reading.add(
    "sheet",
    parse.text,
    None,
    N_("NAME"),
    N_("The workbook's sheet, or the list of records in a JSON file."),
    type="str | int",
    label=N_("Sheet"),
)
TABLE = _reading.add(
    "table",
    parse.text,
    None,
    N_("NAME"),
    N_("The table or view of a SQLite or DuckDB file."),
    label=N_("Table of the database"),
)
TRUTH_TABLE = _reading.add(
    "truth_table",
    parse.text,
    None,
    N_("NAME"),
    N_("The table of --truth-file, if it is another."),
    label=N_("Table of the second file"),
    needs=("truth_file",),
)
TRUTH_SHEET = _reading.add(
    "truth_sheet",
    parse.text,
    None,
    N_("NAME"),
    N_("The sheet of --truth-file, if it is another."),
    type="str | int",
    label=N_("Sheet of the second file"),
    needs=("truth_file",),
)
TRUTH_ENCODING = _reading.add(
    "truth_encoding",
    parse.text,
    None,
    N_("NAME"),
    N_("The encoding of --truth-file, if it is another."),
    label=N_("Text encoding of the second file"),
    needs=("truth_file",),
)
BASELINE_TABLE = _reading.add(
    "baseline_table",
    parse.text,
    None,
    N_("NAME"),
    N_("The table of --baseline-file, if it is another."),
    label=N_("Table of the second file"),
    needs=("baseline_file",),
)
BASELINE_SHEET = _reading.add(
    "baseline_sheet",
    parse.text,
    None,
    N_("NAME"),
    N_("The sheet of --baseline-file, if it is another."),
    type="str | int",
    label=N_("Sheet of the second file"),
    needs=("baseline_file",),
)
BASELINE_ENCODING = _reading.add(
    "baseline_encoding",
    parse.text,
    None,
    N_("NAME"),
    N_("The encoding of --baseline-file, if it is another."),
    label=N_("Text encoding of the second file"),
    needs=("baseline_file",),
)
# The options about reading that the files of the truth and of the baseline have of their own.
OF_EACH_FILE = ("sheet", "table", "encoding")

TRUTH_IN = _reading.choice(
    "truth_in",
    ("rows", "columns"),
    None,
    N_("In a printed table, the side that is the truth."),
    label=N_("In a printed table, the truth is in the"),
)

_words = Panel(N_("Wording"), {"recorded": "settings"})
VOCABULARY = _words.choice(
    "vocabulary",
    VOCABULARIES,
    VOCABULARIES[0],
    N_("ml (default); clinical; or agreement, when the other method is no truth."),
    label=N_("Vocabulary"),
    value=N_("NAME"),
    recorded=None,
)
TITLE = _words.add(
    "title", parse.line, None, N_("TEXT"), N_("The report's title."), label=N_("Title")
)
NAME = _words.repeated(
    "name",
    parse.column_names,
    N_("COLUMN=TEXT"),
    N_("What the report calls a column; without columns, truth or pred. Repeats."),
    label=N_("Names in the report"),
)
BRIEF = _words.switch(
    "brief",
    N_("One page to hand on: the answer, its cautions, the main table and a chart."),
    recorded=None,
)
EXPLAIN = _words.switch(
    "explain",
    N_("Add each measure's working: its formula, with your numbers in it."),
    label=N_("Show the working"),
)

_output = Panel(N_("Output"))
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
    type="str | PathLike[str]",
    path=True,
)
CONFIG = _output.add(
    "config", parse.text, None, N_("FILE"), N_("Read options from a TOML file. Flags override it.")
)
LANG = _output.choice(
    "lang",
    LANGUAGES,
    None,
    N_("Language. Default: the locale's."),
)

_server = Panel(N_("Server"))
PORT = _server.add("port", parse.port, 8765, "N", N_("Default: 8765. With 0, any that is free."))
HOST = _server.add(
    "host",
    parse.trimmed,
    "127.0.0.1",
    N_("ADDRESS"),
    N_("Where it listens. Default: this computer alone. With 0.0.0.0, the whole network."),
)
PUBLIC_URL = _server.add(
    "public_url",
    parse.web_address,
    "",
    "URL",
    N_("Behind a reverse proxy: the address at which browsers open the app."),
)
NO_BROWSER = _server.switch("no_browser", N_("Do not open the browser."))

PANELS = (
    VALIDATED,
    _counts,
    _rates,
    PLANNING,
    _columns,
    _time,
    OF_SCORES,
    _labels,
    _use,
    _rules,
    _intervals,
    _reading,
    _words,
    _server,
    _output,
)
COSTS = (COST_FN, COST_FP, COST_FN_COLUMN, COST_FP_COLUMN)


WORDING = (VOCABULARY, TITLE, BRIEF, LANG)
CONFIDENCE = (LEVEL, INTERVALS)
COUNTS = (TP, FP, FN, TN)
# For any cases, read or typed.
GATE = (*WORDING, NAME, REQUIRE, ALLOW_UNPROVEN)
USE = (PREVALENCE, COST_FN, COST_FP, COST_UNIT, BETA, NO_VERDICTS, EXPLAIN)
TARGETS = (TARGET_NPV, TARGET_PRECISION)
# For any rows, whatever their labels.
ROWS = (
    *(*GATE, *CONFIDENCE, SEED, TRUTH, PRED, SCORE, COUNT, WEIGHT, CLUSTER),
    *(BY, REFERENCE, REQUIRE_EACH, TIME, PERIOD, DATE_FORMAT, TIMEZONE),
    *(REQUIRE_LATEST, MATURE_AFTER, AS_OF),
    *(MISSING, MISSING_VALUE, UNKNOWN_TRUTH, SPELLINGS),
    *(ENCODING, DELIMITER, DECIMAL, SKIP, NO_HEADER, SHEET, TABLE),
)
WITH_A_TRUTH = (TRUTH_FILE, ID, TRUTH_SHEET, TRUTH_TABLE, TRUTH_ENCODING, MISTAKES)
OF_A_BASELINE_FILE = (BASELINE_FILE, BASELINE_SHEET, BASELINE_TABLE, BASELINE_ENCODING)
FOLDS = (FOLD, REPEAT)
YES_NO_LABELS = (
    *(POSITIVE, NEGATIVE, PRED_POSITIVE, PRED_NEGATIVE, INDETERMINATE, ONE_VS_REST),
    *(PRED_INDETERMINATE, LOWER_IS_POSITIVE, SCORE_TYPE, PARTLY_LABELLED),
)
# For rows of positives and negatives; and for those whose answers are judged as they are given.
YES_NO_ROWS = (
    *(*ROWS, *WITH_A_TRUTH, *YES_NO_LABELS, *USE),
    *(LABELLED_BY, LOWER_IS_POSITIVE_FOR, COST_FN_COLUMN, COST_FP_COLUMN),
)
GIVEN_ANSWERS = (*YES_NO_ROWS, READER, *FOLDS, THRESHOLD, THRESHOLD_FOR, INDETERMINATE_AS, METRIC)
# Of the command line alone.
OUTPUTS = (FORMAT, OUTPUT, CHART, CONFIG)
SERVER = (PORT, HOST, PUBLIC_URL, NO_BROWSER, LANG)
