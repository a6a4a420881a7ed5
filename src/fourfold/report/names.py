"""What a report calls metrics, classifiers and groups, in the user's vocabulary and names."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import zip_longest

from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Counts
from fourfold.core.estimate import Estimate
from fourfold.core.ledger import Spellings
from fourfold.core.metric import MetricRef
from fourfold.core.results import ResultData, SampleData
from fourfold.core.rule import Rule
from fourfold.core.sample import Slice
from fourfold.i18n import N_, _, current_vocabulary, ngettext
from fourfold.options import table as opt
from fourfold.options.classifiers import SLOTS, slot_named
from fourfold.options.parsers import LONGEST_LINE
from fourfold.options.table import LEVEL
from fourfold.report.notation import NO_BREAK, count, percent, plain, stated
from fourfold.stats.registry import MAIN
from fourfold.text import normalize, printable

_LEADING = {
    "ml": MAIN,
    "clinical": ("recall", "specificity", "precision", "npv", "lr_positive", "lr_negative"),
    "agreement": ("recall", "specificity", "accuracy", "kappa"),
}
# These say what a result is worth as evidence of the truth, and a comparator is no truth.
_PREDICTIVE = (
    *("precision", "npv", "f1", "lr_positive", "lr_negative", "odds_ratio"),
    *("average_precision", "macro_precision", "macro_f1", "weighted_f1", "micro_f1"),
)


def leading() -> tuple[str, ...]:
    return _LEADING[current_vocabulary()]


def is_clinical() -> bool:
    return current_vocabulary() == "clinical"


def has_a_truth() -> bool:
    return current_vocabulary() != "agreement"


def fitting(names: Iterable[str]) -> list[str]:
    """Those of these metrics that a report offers unasked."""
    return [name for name in dict.fromkeys(names) if has_a_truth() or name not in _PREDICTIVE]


# The user's own names, which hold while one report is written. Outside of that, as in the JSON, two
# classifiers are the candidate and the baseline, like its keys.

# Labels that would tell a reader nothing beside "positive" or "negative".
_PLAIN = ("0", "1", "0.0", "1.0", "true", "false", "vrai", "faux", "+", "-")


@dataclass(frozen=True)
class Names:
    # From --name, by folded column.
    given: Mapping[str, str] = field(default_factory=dict)
    # Of the truth and of each slot, where they have one.
    roles: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, Spellings] = field(default_factory=dict)
    cost_unit: str = ""


_names = ContextVar("names", default=Names())  # noqa: B039


@contextmanager
def naming(found: ResultData | None) -> Iterator[None]:
    token = _names.set(_names_in(found) if found else Names())
    try:
        yield
    finally:
        _names.reset(token)


def _names_in(found: ResultData) -> Names:
    given = {normalize(column): text for column, text in found.settings[opt.NAME]}
    ledger = found.ledger if isinstance(found, SampleData) else None
    columns = ledger.columns if ledger else {}

    def of(*keywords: str) -> str:
        own = [str(columns[k]) for k in keywords if isinstance(columns.get(k), str)]
        if ledger and ledger.runs and "truth" not in keywords:
            # Runs have their columns' names in common, and those tell nothing of either.
            apart = [name for name in own if [*columns.values()].count(name) == 1]
            return next((given[k] for k in map(normalize, (*apart, *keywords)) if k in given), "")
        chosen = [given[key] for key in map(normalize, (*own, *keywords)) if key in given]
        return next(iter(chosen or [name for name in own[:1] if name not in keywords]), "")

    # Beside a threshold's scores, the answers only say who got a label.
    is_a_choice = isinstance(found, SampleData) and found.overall.first.classifier.tuned
    roles = {s.name: of(s.score) if is_a_choice else of(s.pred, s.score) for s in SLOTS}
    # One column under two thresholds, say.
    roles = roles if len({*roles.values()}) > 1 else {}
    unit = printable(found.settings[opt.COST_UNIT] or "")
    return Names(given, roles | {"truth": of("truth")}, ledger.labels if ledger else {}, unit)


def name_given(column: str) -> str:
    return printable(_names.get().given.get(normalize(column), ""), LONGEST_LINE)


def column_title(column: str, longest: int = 60) -> str:
    return name_given(column) or printable(column, longest)


def role_title(role: str) -> str:
    """Of "truth" or of a slot. Empty if it has no name of its own."""
    return printable(_names.get().roles.get(role, ""), LONGEST_LINE)


def with_its_label(text: str, role: str, meaning: str) -> str:
    """A class's heading, with what the data call that class."""
    spellings = getattr(_names.get().labels.get(role), meaning, ())
    labels = {normalize(each): each.strip() for each in spellings}
    if len(labels) != 1 or not (label := min(labels)) or label in _PLAIN:
        return text
    return text if label.startswith(meaning[:3]) else f"{text} ({printable(labels[label], 30)})"


def cost_unit() -> str:
    return _names.get().cost_unit


_SLOTS = {"candidate": N_("Candidate"), "baseline": N_("Baseline")}
_SHORT_NAME, _IN_A_CHART = 11, 28
_RELATED = {
    "diff": N_("difference in {metric}"),
    "ratio": N_("ratio of {metric}"),
    "gap": N_("gap in {metric}"),
}
_REASONS = {
    "no_positives": N_("there is no positive case"),
    "no_negatives": N_("there is no negative case"),
    "no_predicted_positives": N_("it raised no alert"),
    "no_predicted_negatives": N_("it gave no all-clear"),
    "no_better_than_chance": N_("positives are flagged no more often than negatives"),
    "both_zero": N_("it is 0 in both groups"),
    "empty_band": N_("the band is empty"),
    "no_cases": N_("there is no case"),
    "one_class": N_("the truth or the predictions have a single class"),
    "several_labels": N_("a case may have several labels"),
    "perfect_separation": N_("the scores separate the classes perfectly"),
    "constant_scores": N_("all the scores are equal"),
    "certain_and_wrong": N_("a probability of exactly 0 or 1 was wrong"),
    "no_risk": N_("every risk is 0"),
    "no_convergence": N_("the fit does not settle"),
    "too_few_cases": N_("there are too few cases to resample"),
    "too_few_clusters": N_("there are too few clusters"),
    "no_heavy_rows": N_("this group has none of the heavily weighted rows"),
    "too_few_readers": N_("there are too few readers"),
    "no_reader_with_both_classes": N_("no reader read both classes"),
    "no_fold_with_both_classes": N_("no fold has both classes"),
    "unlabelled_stratum": N_("it depends on cases with no label"),
    "too_few_studies": N_("there are too few studies"),
    "no_finite_fit": N_("a rate is 0% or 100% in every study"),
    "not_pooled": N_("it is not pooled across studies"),
    "too_few_negatives": N_("with so few negatives, the condition allows less than one error"),
    "too_few_positives": N_("with so few positives, the condition allows less than one error"),
    "too_small_folds": N_("that rate is too extreme to be seen in a fold"),
    "too_few_for_top": N_("that top would hold every case"),
    "condition_not_met": N_("no threshold meets the condition"),
    "past_a_limit": N_("its threshold is outside the range that was measured"),
    "held_fixed": N_("it is held fixed"),
    "no_counts": N_("published rates have no counts"),
    "no_interval": N_("the method has no interval for these data"),
}


def reason(estimate: Estimate) -> str:
    if estimate.is_withheld:
        return _("see the caution above")
    code = estimate.reason or "no_interval"
    return _(_REASONS[code]) if code in _REASONS else code  # a stored report may have another


def side_name(classifier: Classifier | str) -> str:
    """Of a classifier, or of its slot."""
    if isinstance(classifier, str):
        return role_title(classifier) or _(_SLOTS[classifier])
    if classifier.slot in _SLOTS:
        return side_name(classifier.slot)
    return column_title(classifier.name, 200)


def short_side_name(classifier: Classifier | str) -> str:
    """For a chart."""
    return shortened(side_name(classifier), _IN_A_CHART, [*map(side_name, _SLOTS)])


def have_long_names() -> bool:
    """Whether a legend must give each side a line of its own."""
    return are_named() and max(len(side_name(slot)) for slot in _SLOTS) > _SHORT_NAME


def both_sides() -> dict[str, str]:
    """For the middle of a sentence."""
    return {
        "candidate": role_title("candidate") or _("the candidate"),
        "baseline": role_title("baseline") or _("the baseline"),
    }


def are_named() -> bool:
    return any(map(role_title, _SLOTS))


def difference_title() -> str:
    if not are_named():
        return _("Candidate minus baseline")
    first, second = (short_side_name(slot) for slot in _SLOTS)
    return _("{first} minus {second}").format(first=first, second=second)


def in_unit(cost: str) -> str:
    return f"{cost}{NO_BREAK}{cost_unit()}" if cost_unit() else cost


def about(classifier: Classifier, text: str) -> str:
    return _("{side}: {text}").format(side=side_name(classifier), text=text)


def name_of(ref: MetricRef, unit: bool = True) -> str:
    if unit and ref.metric.needs == "costs" and cost_unit():
        return f"{name_of(ref, False)} ({cost_unit()})"
    if ref.metric.needs == "beta":
        return f"{_(ref.metric.name)} ({plain(ref.parameters.beta)})"
    if (at := ref.metric.at) is not None:
        return _(ref.metric.name).format(at=count(at) if isinstance(at, int) else stated(at))
    return _(ref.metric.short_name or ref.metric.name)


def names_of(refs: Iterable[MetricRef]) -> str:
    """For the middle of a sentence."""
    *others, last = (without_capital(name_of(ref, False)) for ref in refs)
    return _("{others} and {last}").format(others=", ".join(others), last=last) if others else last


def without_capital(name: str) -> str:
    """Unless it is an acronym or a person's name."""
    keeps = (
        name[1:2].isupper()
        or name[1:2].isdigit()
        or name[1:2] == "-"
        or name.startswith(("Youden", "Brier"))
    )
    return name if keeps else name[0].lower() + name[1:]


def rule_words(rule: Rule, opens: bool = False) -> str:
    """As a person reads it: NPV ≥ 95%. With `opens`, for the start of a line."""
    metric, name = rule.ref.metric, names_of([rule.ref])
    is_a_difference = rule.on_difference or rule.relation == "gap"
    bound = stated(rule.bound) if metric.percent and rule.relation != "ratio" else plain(rule.bound)
    if is_a_difference and metric.percent:
        bound = _("{points} pt").format(points=plain(100 * rule.bound))
    elif metric.needs == "costs" and rule.relation != "ratio":
        bound = in_unit(bound)
    if wording := _RELATED.get("diff" if rule.on_difference else rule.relation or ""):
        name = _(wording).format(metric=name)
    if rule.on_value and not metric.is_amount:
        name = _("{metric} (estimate alone)").format(metric=name)
    name = name[0].upper() + name[1:] if opens else name
    return NO_BREAK.join((name, "≥" if rule.at_least else "≤", bound.replace(" ", NO_BREAK)))


def interval_title(found: ResultData, level: float | None = None) -> str:
    level = level or found.level
    write = stated if level == found.settings[LEVEL] else percent
    return _("{level} interval").format(level=write(level))


def group_name(where: Slice, longest: int = 40) -> str:
    levels = zip(where.key.values(), where.dimensions, strict=True)
    return " / ".join(
        _("(empty)")
        if level is None
        else printable(shortened(level, longest, each.levels), LONGEST_LINE)
        for level, each in levels
    )


def as_errors(title: str, of_all: object) -> str:
    """The title, which says so if its figures are `of_all`."""
    if not of_all:
        return title
    return _("{title}, with each missing answer as an error").format(title=title)


def dimension_names(where: Slice) -> str:
    return " / ".join(column_title(dimension.name) for dimension in where.dimensions)


def shortened(name: str, longest: int, among: Sequence[str | None] = ()) -> str:
    """Where that would make it look like another, it keeps what differs, and its number."""
    if (short := _without_its_middle(name, longest)) == name:
        return name
    twins = [o for o in among if o and o != name and _without_its_middle(o, longest) == short]
    if not twins:
        return short
    number = f" ({among.index(name) + 1})"
    room = max(longest - len(number) - 2, 4)
    differs = next(
        at for at, letters in enumerate(zip_longest(name, *twins)) if len({*letters}) > 1
    )
    start = max(differs - room // 2, 0)
    return f"…{name[start : start + room]}…{number}"


def _without_its_middle(name: str, longest: int) -> str:
    """Since long names often differ only at their end."""
    head = (longest - 3) // 2
    return name if len(name) <= longest else f"{name[:head]}...{name[head + 3 - longest :]}"


def cell_names(counts: Counts) -> dict[str, str]:
    tp, fp, fn, tn = counts.tp, counts.fp, counts.fn, counts.tn
    return {
        "tp": ngettext("true positive", "true positives", tp),
        "fp": ngettext("false positive\n(type I error)", "false positives\n(type I errors)", fp),
        "fn": ngettext("false negative\n(type II error)", "false negatives\n(type II errors)", fn),
        "tn": ngettext("true negative", "true negatives", tn),
    }


def class_titles() -> tuple[str, str]:
    return (
        with_its_label(_("Truly positive"), "truth", "positive"),
        with_its_label(_("Truly negative"), "truth", "negative"),
    )


def answer_titles(slot: str) -> tuple[str, str]:
    role = slot_named(slot).pred
    return (
        with_its_label(_("Predicted positive"), role, "positive"),
        with_its_label(_("Predicted negative"), role, "negative"),
    )
