"""Which options combine. `supports` gives the reason for every refusal of a combination."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from fourfold.core.settings import Settings
from fourfold.errors import Code, InputError, option
from fourfold.i18n import N_, _

# A feature is an option, an option with one of its words ("intervals classic"), or one of these.
PARAMETER = "a metric with a parameter"
RELATION = "a rule against the reference group"
OWN_THRESHOLDS = "a threshold for each case"
SEVERAL_LABELS = "several labels to a case"
# The question that is being asked. Each has its own refusals, which name this.
THE_QUESTION = "the question"

_IN_WORDS = {
    PARAMETER: N_("a metric with a parameter"),
    RELATION: N_("a rule against the reference group"),
    OWN_THRESHOLDS: N_("a threshold for each case"),
    SEVERAL_LABELS: N_("several labels to a case"),
}
_MESSAGES = {
    "meaningless": N_("{first} and {second} cannot be used together, as that has no meaning."),
    "not_yet": N_("{first} and {second} cannot be used together, as that is not yet supported."),
}
_IN_A_QUESTION = {
    "meaningless": N_("In {second}, {first} has no meaning."),
    "not_yet": N_("In {second}, {first} is not yet supported."),
}
# The advice where a true rate has a design, or its validation has.
NOT_CLASSIC = N_(
    "Lang and Reiczigel's interval cannot allow for weights, clusters or missing labels. Leave out "
    "--intervals classic."
)


@dataclass(frozen=True)
class Refusal:
    """Why two features do not combine. It is false, as the answer of `supports`."""

    first: str
    second: str
    kind: Literal["meaningless", "not_yet"]
    advice: str = N_("Leave one out.")

    def __bool__(self) -> bool:
        return False

    def error(self, shown: Mapping[str, str] | None = None) -> InputError:
        """The error that says so. `shown` has what the user wrote for some features."""
        first, second = (
            (shown or {}).get(each) or (_(_IN_WORDS[each]) if each in _IN_WORDS else option(each))
            for each in (self.first, self.second)
        )
        message = (_IN_A_QUESTION if self.second == THE_QUESTION else _MESSAGES)[self.kind]
        codes: dict[str, Code] = {PARAMETER: "unavailable_metric", RELATION: "bad_rule"}
        settles = self.first if self.second == THE_QUESTION else self.second
        return InputError(
            f"{_(message)} {_(self.advice) if self.advice else ''}".strip(),
            codes.get(self.first, "conflicting_options"),
            None if settles in _IN_WORDS else settles.partition(" ")[0],
            first=first,
            second=second,
        )


def meaningless(first: str, *others: str, advice: str = Refusal.advice) -> list[Refusal]:
    return [Refusal(first, other, "meaningless", advice) for other in others]


def not_yet(first: str, *others: str, advice: str = Refusal.advice) -> list[Refusal]:
    return [Refusal(first, other, "not_yet", advice) for other in others]


def not_yet_here(*features: str) -> list[Refusal]:
    """The refusals of a question that could take these, but does not yet."""
    return [Refusal(each, THE_QUESTION, "not_yet", "") for each in features]


REFUSALS = (
    *meaningless("cost_fn", "cost_fn_column"),
    *meaningless("cost_fp", "cost_fp_column"),
    *meaningless("lower_is_positive_for", "lower_is_positive"),
    *meaningless("brief", "explain"),
    *meaningless("no_verdicts", "target_npv", "target_precision"),
    *meaningless("vocabulary agreement", "target_npv", "target_precision"),
    *meaningless("partly_labelled", "intervals classic"),
    *meaningless(SEVERAL_LABELS, "order"),
    *meaningless("tags", "order"),
    *meaningless(
        PARAMETER, "resolution", advice=N_("It needs the exact scores. Leave out --resolution.")
    ),
    *meaningless(
        "cutoff", "resolution", advice=N_("It needs the exact scores. Leave out --resolution.")
    ),
    *meaningless(
        OWN_THRESHOLDS,
        "resolution",
        advice=N_("It needs the exact scores. Leave out --resolution."),
    ),
    *not_yet("cutoff", "study", "reader", "vocabulary agreement"),
    *meaningless("classifier", "classifier_file"),
    *not_yet("classifier", "truth_file", "mistakes"),
    *not_yet("partly_labelled", "fold", "repeat"),
    *not_yet("study", "weight", "cluster", "partly_labelled", "fold", "repeat", "time"),
    *not_yet("study", "cost_fn_column", "cost_fp_column", "resolution"),
    *not_yet("reader", "weight", "partly_labelled", "study", "fold", "repeat", "time"),
    *not_yet("reader", "cost_fn_column", "cost_fp_column", "resolution"),
    *not_yet(
        PARAMETER,
        "reader",
        advice=N_("For its value for each reader, give their column to --by instead."),
    ),
    *not_yet(SEVERAL_LABELS, "baseline", "mistakes"),
    *not_yet("tags", "baseline", "mistakes"),
    *not_yet(
        PARAMETER,
        "study",
        advice=N_(
            "It is not pooled across studies. For its value in each, give the column to --by "
            "instead of --study."
        ),
    ),
    *not_yet(
        PARAMETER,
        "partly_labelled",
        advice=N_(
            "If you know each case's chance of getting a label, give its inverse to --weight "
            "instead."
        ),
    ),
)


def supports(features: Collection[str], own: Iterable[Refusal] = ()) -> Literal[True] | Refusal:
    """True if these features combine, or else the reason. `own` are the refusals of a question."""
    for refusal in (*own, *REFUSALS):
        if refusal.first in features and refusal.second in (*features, THE_QUESTION):
            return refusal
    return True


def features_of(settings: Settings, *more: str) -> set[str]:
    """The options that were given, each of their words that was, and those features."""
    words = (f"{name} {word}" for name, word in settings.values.items() if isinstance(word, str))
    return {*settings.given, *words, *more}


def require_support(
    features: Collection[str], own: Iterable[Refusal] = (), shown: Mapping[str, str] | None = None
) -> None:
    if isinstance(refusal := supports(features, own), Refusal):
        raise refusal.error(shown)


def can_add(settings: Settings, feature: str) -> bool:
    """Whether this call could also be given that option, so that it is worth advising."""
    return feature in settings.offered and bool(supports(features_of(settings, feature)))


def conflict(first: str, second: str) -> InputError:
    """The error for two options that only the data show to contradict each other."""
    return Refusal(first, second, "meaningless").error()
