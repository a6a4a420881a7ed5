"""What each error costs, and what that comes to."""

import math
from collections.abc import Iterator, Sequence

from fourfold.core.metric import MetricRef
from fourfold.core.results import SampleData
from fourfold.core.table import Performance
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.settings import break_even, has_own_costs
from fourfold.report.names import about, column_title, in_unit
from fourfold.report.notation import count, decimal, plain
from fourfold.report.population import at_prevalence
from fourfold.text import quoted


def cost_sentences(side: Performance, prevalence: float | None = None) -> Iterator[str]:
    if side.cost_if and not math.isnan(cost := side.metrics["cost"].value):
        sentence = _(
            "Its errors cost {cost} per case, against {always} for always alerting and {never} for "
            "never alerting."
        ).format(
            cost=in_unit(decimal(cost)),
            always=in_unit(decimal(side.cost_if.always)),
            never=in_unit(decimal(side.cost_if.never)),
        )
        if side.total_cost is not None:
            sentence += " " + _("That is {total} in all.").format(total=_total(side.total_cost))
        yield at_prevalence(prevalence, sentence)


def _total(cost: float) -> str:
    return in_unit(count(cost) if cost >= 1 else decimal(cost))


def totals_sentences(sides: Sequence[Performance]) -> Iterator[str]:
    totals = [about(s.classifier, _total(s.total_cost)) for s in sides if s.total_cost is not None]
    if totals:
        yield _("Total cost on these data. {totals}.").format(totals=_("; ").join(totals))


def by_cost_sentences(sides: Sequence[Performance], found: SampleData) -> Iterator[str]:
    """Probabilities that are cut at the default are not cut where these costs imply."""
    if not any(side.classifier.assumed_threshold for side in sides):
        return
    if has_own_costs(found.settings) and opt.PREVALENCE not in found.settings:
        yield _(
            "For calibrated probabilities, each case's costs imply its own threshold[[: give "
            "--threshold by-cost. To set that beside the cheapest single threshold, use fourfold "
            "threshold]]."
        )
        return
    if opt.PREVALENCE in found.settings:
        yield _(
            "[[To find the cheapest threshold, use fourfold threshold|Another threshold may cost "
            "less]]."
        )
        return
    yield _(
        "For calibrated probabilities, these costs imply a threshold of {threshold}[[: give "
        "--threshold by-cost. To find the cheapest on these data, use fourfold threshold]]."
    ).format(threshold=decimal(break_even(found.settings)))


def stakes_sentences(found: SampleData) -> Iterator[str]:
    if sides := found.overall.having("cost"):
        cost = sides[0].metrics["cost"].ref
        yield stakes(cost, found)
        yield from totals_sentences(sides) if found.overall.compared else ()
        yield from by_cost_sentences(sides, found)


def stakes(cost: MetricRef, found: SampleData) -> str:
    columns = found.ledger.columns if found.ledger else {}

    def of(name: str) -> str:
        if column := columns.get(f"{name}_column"):
            return _("given by the column {name}").format(name=quoted(column_title(str(column))))
        return in_unit(plain(getattr(cost.parameters, name)))

    return _("The cost of a miss is {miss}, and that of a false alarm is {alarm}.").format(
        miss=of("cost_fn"), alarm=of("cost_fp")
    )
