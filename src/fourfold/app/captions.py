"""What a form says beside an option's label, where the words of its help would not do."""

from fourfold.i18n import N_

VOCABULARY_NAMES = {
    "clinical": N_("Clinical"),
    "ml": N_("Machine learning"),
    "agreement": N_("Agreement"),
}


# Where the help is about the command line, or says no more than the label.
HINTS = {
    **dict.fromkeys(("tp", "fp", "fn", "tn", "alerts", "total", "baseline", "baseline_score"), ""),
    **dict.fromkeys(("count", "fold", "repeat", "period", "delimiter", "sheet", "title"), ""),
    **dict.fromkeys(("no_header", "truth_in", "one_vs_rest", "missing", "allow_unproven"), ""),
    **dict.fromkeys(("no_verdicts", "indeterminate_as", "cost_fn_column", "cost_fp_column"), ""),
    **dict.fromkeys(("baseline_threshold", "score_type", "lower_is_positive_for", "by"), ""),
    **dict.fromkeys(("classifier", "lower_is_positive", "cost_fp", "decimal", "spellings"), ""),
    "explain": "",
    "recall": N_("Such as 95%."),
    "specificity": N_("Such as 95%."),
    "roc_auc": N_("For a score. Such as 0.85."),
    "margin": N_("Half the interval's width, such as 3%. Near 100%, more of that width is below."),
    "truth": N_("What really was so, or the best test that there is."),
    "pred": N_("What the test or model answered."),
    "score": N_("If it gives a number instead, or as well."),
    "cluster": N_("The patient, or other unit whose rows are alike."),
    "reader": N_("If several people read the same cases. The cluster is then the case."),
    "id": N_("The column that tells which rows go together."),
    "truth_id": N_("Only if it has another heading there."),
    **dict.fromkeys(("truth_sheet", "table", "truth_table"), ""),
    "truth_encoding": N_("If it is not UTF-8."),
    "threshold": N_(
        "For a score: positive from this value. With probabilities and costs, type by-cost."
    ),
    "cutoff": N_("One to a line. Each band between them gets its likelihood ratio."),
    "threshold_for": N_("One to a line, as in crp=24."),
    "optimize": N_("If you give costs, leave this empty."),
    "prevalence": N_("Where the test is used, such as 0.5% or 1/200."),
    "cost_fn": N_("Of the two costs, one that is left empty is 1."),
    "require": N_("One to a line, such as sensitivity>=90%. Each is judged on its interval."),
    "require_each": N_("The same, in each subgroup, period or class."),
    "require_latest": N_("The same, in the last period."),
    "mature_after": N_("Such as 30 days. Younger rows count as alerts only."),
    "as_of": N_("Such as 2026-03-31. If empty, the last date in the data."),
    "reference": N_("The subgroup to set the others against."),
    "name": N_("One to a line, as in crp=C-reactive protein. With no file: truth=Biopsy."),
    "encoding": N_("A CSV file from Excel on Windows is often Windows-1252."),
    "intervals": N_("The classic ones are those of MedCalc, epiR and pROC."),
}

# The words that options take.
WORDS = {
    "period": {
        "hour": N_("hour"),
        "day": N_("day"),
        "week": N_("week"),
        "month": N_("month"),
        "quarter": N_("quarter"),
        "year": N_("year"),
    },
    "score_type": {
        "probability": N_("the probability of a positive"),
        "percent": N_("a risk in percent, from 0 to 100"),
        "measurement": N_("a measurement"),
        "confidence": N_("the confidence in the result"),
    },
    "indeterminate_as": {
        "exclude": N_("Left out"),
        "positive": N_("As positive"),
        "negative": N_("As negative"),
        "wrong": N_("As wrong"),
    },
    "count": {"none": N_("none, each row is one")},
    "reader": {"none": N_("none, conclude about these readers only")},
    "cluster": {"none": N_("none, the rows are independent")},
    "missing": {"drop": N_("leave them out"), "error": N_("stop")},
    "spellings": {"join": N_("count them as one"), "exact": N_("keep them apart")},
    "intervals": {"classic": N_("classic")},
    "decimal": {".": N_("point"), ",": N_("comma")},
    "delimiter": {
        "comma": N_("comma"),
        "semicolon": N_("semicolon"),
        "tab": N_("tab"),
        "bar": N_("vertical bar"),
        "space": N_("space"),
    },
    "truth_in": {"rows": N_("rows"), "columns": N_("columns")},
}
# No other is accepted, since some of Python's codecs are not encodings of text.
ENCODINGS = {
    "cp1252": "Windows-1252",
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "iso8859-15": "ISO 8859-15",
    "mac_roman": "Mac OS Roman",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "gb18030": "GB 18030",
    "shift_jis": "Shift JIS",
}

# Headings that gather options; any other stays under that of the help.
HEADINGS = {
    N_("Subgroups"): ("by", "reference"),
    N_("Over time"): ("time", "period", "date_format", "timezone", "mature_after", "as_of"),
    N_("Clusters, weights and folds"): ("cluster", "reader", "count", "weight", "fold", "repeat"),
    N_("Several studies"): ("study",),
    N_("Only some rows have a truth"): ("partly_labelled", "labelled_by", "pred"),
    N_("A second file, with the truth or with other results"): (
        "truth_file",
        "as_baseline",
        "truth_first",
        "id",
        "truth_id",
        "truth_sheet",
        "truth_table",
        "truth_encoding",
    ),
    N_("Costs"): ("cost_fn", "cost_fp", "cost_unit", "cost_fn_column", "cost_fp_column", "beta"),
}
