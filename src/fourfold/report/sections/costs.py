"""What each error costs, and what that comes to."""

import math
from collections.abc import Iterator

from fourfold.i18n import _
from fourfold.model.figures import Performance
from fourfold.model.findings import ReadFindings, SampleFindings
from fourfold.model.metric import MetricRef
from fourfold.report.names import in_unit
from fourfold.report.naming import column_title
from fourfold.report.notation import decimal, plain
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
        yield at_prevalence(prevalence, sentence)


def stakes_sentences(found: SampleFindings) -> Iterator[str]:
    if sides := found.overall.having("cost"):
        yield stakes(sides[0].metrics["cost"].ref, found)


def stakes(cost: MetricRef, found: ReadFindings) -> str:
    columns = found.ledger.columns if found.ledger else {}

    def of(name: str) -> str:
        if column := columns.get(f"{name}_column"):
            return _("given by the column {name}").format(name=quoted(column_title(str(column))))
        return in_unit(plain(getattr(cost.parameters, name)))

    return _("The cost of a miss is {miss}, and that of a false alarm is {alarm}.").format(
        miss=of("cost_fn"), alarm=of("cost_fp")
    )
