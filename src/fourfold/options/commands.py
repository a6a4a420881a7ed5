"""Every command: the functions that it calls, and how its help introduces it."""

from dataclasses import replace
from typing import Any, NamedTuple

from fourfold.core.settings import Option
from fourfold.i18n import N_
from fourfold.options import parsers
from fourfold.options.table import OPTIONS


class Command(NamedTuple):
    # Public functions. It calls the first, unless it is given an option that only another has.
    functions: tuple[str, ...]
    summary: str
    examples: tuple[str, ...]

    def takes(self, option: Option[Any]) -> bool:
        if not option.functions:
            return self.reports
        return any(name in option.functions for name in self.functions)

    @property
    def reports(self) -> bool:
        return self.functions != ("serve",)

    @property
    def reads_files(self) -> bool:
        return self.takes(OPTIONS["truth"])


def options_of(function: str) -> dict[str, Option[Any]]:
    taken = (option for option in OPTIONS.values() if function in option.functions)
    return {option.name: as_taken_by(function, option) for option in taken}


def as_taken_by(function: str | None, option: Option[Any]) -> Option[Any]:
    facts = _VARIANTS.get((function, option.name))
    return replace(option, **facts) if facts else option


# Where a function takes an option in a way of its own.
_VARIANTS: dict[tuple[str | None, str], dict[str, Any]] = {
    **{
        (name, "require_each"): {"needs": ("by", "time")}
        for name in ("compare", "rank", "true_rate", "choose_threshold")
    },
    **{
        (name, keyword): {"parse": parsers.rate, "help": help}
        for name in ("evaluate", "from_rates")
        for keyword, help in (
            ("recall", N_("A published sensitivity, instead of counts or a file.")),
            ("specificity", N_("The specificity that goes with it. Also give --prevalence.")),
        )
    },
    ("rank", "pred"): {"repeats": True, "help": N_("The answers of one classifier. Repeats.")},
    ("rank", "score"): {"repeats": True, "help": N_("The scores of one classifier. Repeats.")},
    ("rank", "metric"): {
        "help": N_(
            "What to rank by: cost, roc_auc or balanced_accuracy unless given. Repeats, to show "
            "more."
        )
    },
    ("rank", "id"): {
        "needs": ("classifier", "truth_file"),
        "help": N_("What identifies a case, with --classifier or --truth-file. Repeats."),
    },
    ("evaluate_classes", "score"): {
        "repeats": True,
        "help": N_("The scores of one class: a column named after it, or CLASS=COLUMN. Repeats."),
    },
    ("evaluate_classes", "require"): {
        "help": N_('A rule on an average, such as "macro_f1>=0.8". Repeats.')
    },
    ("evaluate_classes", "require_each"): {
        "needs": (),
        "help": N_(
            'A rule for each class, such as "recall>=0.8", in every group of --by. Repeats.'
        ),
    },
}


COMMANDS = {
    "app": Command(
        ("serve",),
        N_("Do all of this in a browser, with no flags to type."),
        ("", "--host 0.0.0.0 --port 8080 --no-browser"),
    ),
    "evaluate": Command(
        ("evaluate", "from_counts", "from_rates"),
        N_("Say how good a classifier or test is, how sure that is, and what it is fit for."),
        (
            "--tp 190 --fp 210 --fn 10 --tn 3590 --prevalence 0.5%",
            "--sensitivity 99% --specificity 95% --prevalence 1/1000",
            "results.csv --truth biopsy --pred smear --positive cancer",
            "results.xlsx --vocabulary clinical --lang fr -o report.docx",
            "preds.parquet --truth y --score p --threshold 0.3 --by region",
        ),
    ),
    "threshold": Command(
        ("choose_threshold",),
        N_("Choose the threshold for a score, and say what to expect of it on new data."),
        (
            "alarms.csv --truth fire --score p --cost-fn 200 --cost-fp 1",
            'preds.csv --optimize specificity --require "recall>=0.95"',
            "payments.csv --truth fraud --cost-fn-column amount --cost-fp 5",
        ),
    ),
    "compare": Command(
        ("compare",),
        N_("Say whether a candidate is better than a baseline on the same cases."),
        (
            'preds.csv --truth y --pred new --baseline old --require "recall.diff>=-0.02"',
            "preds.csv --truth y --score p --baseline-score p_old --by region",
        ),
    ),
    "rank": Command(
        ("rank",),
        N_("Put many classifiers in order, and say which of them could be the best."),
        (
            "preds.csv --truth y --score forest --score boosted --pred rules",
            "long.csv --classifier model --id case --metric average_precision",
        ),
    ),
    "rate": Command(
        ("true_rate",),
        N_("Estimate the true share of positives among unlabelled cases, from a validation."),
        (
            "--alerts 180 --total 1000 --tp 90 --fn 10 --fp 10 --tn 190",
            'traffic.csv --validation checked.csv --by week --require "rate<=10%"',
        ),
    ),
    "classes": Command(
        ("evaluate_classes",),
        N_("Say how good a classifier is on any number of classes, and which it confuses."),
        (
            'preds.csv --truth y --pred guess --require-each "recall>=0.8"',
            "preds.csv --truth y --score p_cat --score p_dog --score p_fox -o report.html",
        ),
    ),
    "plan": Command(
        ("plan",),
        N_("Say how many cases a study needs."),
        (
            "--recall 0.95 --margin 0.03 --prevalence 5%",
            '--recall 0.95 --require "recall>=0.9" --power 90%',
        ),
    ),
}
