"""The cautions about scores and thresholds."""

from fourfold.audience import current_client
from fourfold.core.caution import Miscalibration
from fourfold.errors import option, option_given
from fourfold.i18n import _, ngettext
from fourfold.options.classifiers import SLOTS, ClassifierKey
from fourfold.report.notation import count, decimal, percent, plain
from fourfold.report.population import at_prevalence
from fourfold.report.wordings.catalogue import wording
from fourfold.text import printable

# Below this, a number of expected positives keeps a decimal.
_WHOLE = 20


@wording
def optimistic() -> str:
    return _(
        "The threshold was chosen on this data, so what is counted on it is optimistic. Quote "
        "the figures expected on new data, which allow for that."
    )


def calibration_sentence(expected: float, observed: float) -> str:
    return _(
        "Its probabilities add up to {expected} positives, against {observed} observed."
    ).format(
        expected=count(round(expected, 0 if expected >= _WHOLE else 1)), observed=count(observed)
    )


@wording
def miscalibrated(
    off: Miscalibration,
    by_cost: bool,
    prevalence: float | None,
    by_design: bool,
    scale: float,
    declared: bool,
) -> str:
    said = [calibration_sentence(off.expected_positives, off.positives)]
    if prevalence:
        average = _("Its probabilities average {share}.")
        said = [at_prevalence(prevalence, average.format(share=percent(off.expected_positives)))]
    if by_design and off.is_off_in_total:
        return f"{said[0]} " + _(
            "If the design set the latter, [[give --prevalence|the two cannot be compared]]."
        )
    if off.is_off_in_total:
        are_high = off.expected_positives > off.positives
        said.append(_("They are too high.") if are_high else _("They are too low."))
    else:
        evidence = _("But among cases whose scores average {score}, {observed} are positive.")
        said.append(
            evidence.format(score=decimal(scale * off.expected), observed=percent(off.observed))
        )
    if by_cost:
        remedy = _(
            "So the threshold that the costs imply is not the cheapest for them. Recalibrate them, "
            "or choose one [[with fourfold threshold|from the data]]."
        )
    elif declared:
        remedy = _("They need recalibrating for this population.")
    else:
        remedy = _(
            "Do not read them as risks.[[ If the score was never meant as one, give --score-type "
            "measurement.]]"
        )
    return " ".join([*said, remedy])


@wording
def equal_classes() -> str:
    return _(
        "An exactly even split is taken to be set by design, so calibration and net benefit "
        "hold in no real population.[[ Give the real share with --prevalence.]]"
    )


@wording
def default_threshold() -> str:
    return _(
        "The figures from counts are at a threshold of 0.5, which is only a default, so no "
        "verdict, winner or order rests on them."
    )


@wording
def score_is_confidence(to_name: tuple[str, ...]) -> str:
    said = [
        _(
            "No score is below 0.5, so it looks like the probability of the predicted label, as "
            "Weka, PyCaret and Hugging Face save it, and not that of a positive."
        )
    ]
    if to_name:
        remedy = _(
            "[[If so, name both columns with {options}, and give --score-type confidence. If not, "
            "give --score-type probability or --score-type measurement|What the score means must "
            "be settled first]]."
        ).format(options=current_client()(option(*to_name, joined_by=_(" and "))))
    else:
        remedy = _(
            "[[Give --score-type confidence to turn it into the probability of a positive, or "
            "--score-type probability if it is that already|What the score means must be settled "
            "first]]."
        )
    said.append(remedy)
    return " ".join(said)


@wording
def coarse_scores(step: float, error: float) -> str:
    return _(
        "The scores were floored to steps of {step}, which moves the AUC by at most {error}. "
        "Counts at the threshold are exact, the intervals of the AUC and of average precision "
        "allow for the steps, and the measures of probabilities are left out.[[ For less error, "
        "give a smaller --resolution.]]"
    ).format(step=plain(step), error=decimal(error))


@wording
def score_reversed(name: str | None) -> str:
    if name:
        return _(
            "The AUC is below 0.5, so the score ranks negatives first. If it is lower in "
            "positives, [[give {option}|it should be read the other way round.]]"
        ).format(option=option_given("lower_is_positive_for", printable(name, 300)))
    return _(
        "The AUC is below 0.5, so the score ranks negatives first. Check the positive label, and "
        "[[whether --lower-is-positive applies|the direction of the score]]."
    )


@wording
def no_threshold(
    slot: ClassifierKey,
    are_risks: bool = False,
    by_cost: bool = False,
    may_be_percents: bool = False,
) -> str:
    if are_risks:
        flag = current_client()(option(slot.threshold))
        return _(
            "No threshold was given, so there is no 2×2 table, cost or verdict.[[ Give one with "
            "{option}.]]"
        ).format(option=option_given("threshold", "by-cost") if by_cost else flag)
    offer = _("They may be risks in percent.[[ If so, give --score-type percent.]]")
    return _not_probabilities(slot) + f" {offer}" * may_be_percents


def _not_probabilities(slot: ClassifierKey) -> str:
    if slot.is_numbered:
        return _(
            "The scores are not probabilities, so they give no alerts without [[--threshold-for|a "
            "threshold]]."
        )
    if slot != SLOTS[0]:
        return _(
            "The scores are not probabilities, so there is no default threshold, and nothing from "
            "counts to compare.[[ Give a threshold with --baseline-threshold.]]"
        )
    return _(
        "The scores are not probabilities, so there is no default threshold, and no matrix, cost "
        "or verdict.[[ Give one with --threshold, or choose one with fourfold threshold.]]"
    )


@wording
def certain_and_wrong(n: int) -> str:
    return ngettext(
        "In {n} case, a probability of exactly 0 or 1 was wrong, which makes the log loss "
        "infinite. Use the Brier score, or keep the probabilities away from 0 and 1.",
        "In {n} cases, a probability of exactly 0 or 1 was wrong, which makes the log loss "
        "infinite. Use the Brier score, or keep the probabilities away from 0 and 1.",
        n,
    ).format(n=count(n))
