"""Every metric with a parameter, declared once, and how its name is read."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, partial
from typing import Any, NamedTuple

from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.options.parsers import as_share
from fourfold.stats.points.cuts import PRECISION, RECALL, SPECIFICITY
from fourfold.stats.points.partial_area import partial_area
from fourfold.stats.points.profile import among_the_top, best_where
from fourfold.stats.scores.linearised import Linearised, ScoreMetric
from fourfold.text import fold, quoted

_TOP = ("top", "k", "premiers")


class Family(NamedTuple):
    name: str
    definition: str
    example: str
    # From the parameter, the ranking and the confidence.
    linearise: Callable[..., Linearised]
    # Those on the precision-recall curve depend on prevalence; the others are on the ROC curve.
    depends_on_prevalence: bool


FAMILIES = {
    "recall@fpr": Family(
        N_("Recall at {at} FPR"),
        "the highest recall among the thresholds whose false positive rate is at most that",
        "1%",
        lambda most, *rest: best_where(RECALL, SPECIFICITY, 1 - most, *rest),
        False,
    ),
    "specificity@recall": Family(
        N_("Specificity at {at} recall"),
        "the highest specificity among the thresholds whose recall is at least that",
        "95%",
        partial(best_where, SPECIFICITY, RECALL),
        False,
    ),
    "precision@recall": Family(
        N_("Precision at {at} recall"),
        "the highest precision among the thresholds whose recall is at least that",
        "80%",
        partial(best_where, PRECISION, RECALL),
        True,
    ),
    "recall@precision": Family(
        N_("Recall at {at} precision"),
        "the highest recall among the thresholds whose precision is at least that",
        "90%",
        partial(best_where, RECALL, PRECISION),
        True,
    ),
    "precision@top": Family(
        N_("Precision in the top {at}"),
        "the share of positives among that many of the highest scores",
        "100",
        partial(among_the_top, PRECISION),
        True,
    ),
    "recall@top": Family(
        N_("Recall in the top {at}"),
        "the share of the positives that are among that many of the highest scores",
        "100",
        partial(among_the_top, RECALL),
        True,
    ),
    "roc_auc@fpr": Family(
        N_("ROC AUC up to {at} FPR"),
        "McClish's partial area, up to that false positive rate: 0.5 is a coin toss, 1 is perfect",
        "10%",
        partial_area,
        False,
    ),
}


@dataclass(frozen=True, kw_only=True, eq=False)
class PointMetric(ScoreMetric):
    def __reduce__(self) -> tuple[Any, ...]:
        return _bound, (self.id.partition("=")[0], self.at)


def point_metric(name: str, keyword: str | None, id_of: Callable[[str], str]) -> PointMetric:
    """From a name such as sensitivity@fpr=0.01. `id_of` knows the aliases of each side."""
    goal, _at, rest = name.partition("@")
    condition, _equals, text = (part.strip() for part in rest.partition("="))
    condition = "top" if fold(condition) in _TOP else id_of(condition)
    short = "fpr" if condition in ("false_positive_rate", "specificity") else condition
    family = f"{id_of(goal)}@{short}"
    if family not in FAMILIES or not text:
        raise InputError(
            _("There is no metric {name}. Those with a parameter are written like: {names}."),
            "unknown_metric",
            keyword,
            name=quoted(name),
            names=", ".join(f"{known}={each.example}" for known, each in FAMILIES.items()),
        )
    number = as_share(text)
    if condition == "top":
        if number >= 1 and number.is_integer() and text.isdecimal():
            return _bound(family, int(number))
        message = _("In {name}, top must be a whole number of cases, in digits alone: top=1000.")
    else:
        if 0 < round(number, 12) < 1:
            return _bound(family, round(1 - number if condition == "specificity" else number, 12))
        message = _(
            "In {name}, the share must be strictly between 0 and 1. A percentage needs its sign, "
            "as in 5%."
        )
    raise InputError(message, "bad_value", keyword, name=quoted(name))


@cache
def _bound(family: str, at: float) -> PointMetric:
    """Metrics compare by identity, so there is one for all the spellings of a name."""
    declared = FAMILIES[family]
    written = at if isinstance(at, int) else f"{Decimal(repr(at)).scaleb(2):f}%"
    return PointMetric(
        id=f"{family}={written}",
        name=declared.name,
        meaning=declared.definition,
        definition=declared.definition,
        at=at,
        percent=declared.linearise is not partial_area,
        depends_on_prevalence=declared.depends_on_prevalence,
        undefined_without=("positives", "negatives"),
        needs="scores",
        linearise=partial(declared.linearise, at),
    )
