"""The cautions about scores and thresholds."""

import shlex

from fourfold.errors import option
from fourfold.i18n import _, ngettext
from fourfold.options.slots import SLOTS, Slot
from fourfold.report.notation import count, decimal, exact, percent, plain
from fourfold.report.sections.wordings import wording
from fourfold.text import printable, quoted


@wording
def optimistic() -> str:
    return _(
        "The threshold was chosen on this data, so the matrix, the measures and the verdicts "
        "at it are optimistic. Rely on the figure expected on new data, or evaluate the "
        "threshold on another sample."
    )


@wording
def miscalibrated(expected: float, observed: float, lower: bool, keyword: str | None) -> str:
    evidence = _(
        "The scores do not behave as probabilities: among cases whose scores average {score}, "
        "{observed} are positive."
    ).format(score=decimal(1 - expected if lower else expected), observed=percent(observed))
    if keyword:
        return f"{evidence} " + _(
            "So the default threshold of 0.5 may not suit them. Give {option}, or say what they "
            "are with --score-type measurement or --score-type probability."
        ).format(option=option(keyword))
    return f"{evidence} " + _(
        "Do not read them as risks. If they were never meant as such, give "
        "--score-type measurement."
    )


@wording
def score_is_confidence(guessed: str | None, to_name: tuple[str, ...]) -> str:
    said = [
        _(
            "No score is below 0.5, so it looks like the probability of the predicted label, as "
            "Weka, PyCaret and Hugging Face save it, and not that of a positive."
        )
    ]
    if guessed:
        said.append(
            _(
                "Column {name} was taken for the truth, but may be the model's own answer: name "
                "the truth with --truth."
            ).format(name=quoted(guessed))
        )
    if to_name:
        remedy = _(
            "If so, name both columns with {options}, and give --score-type confidence. If not, "
            "give --score-type probability or --score-type measurement."
        ).format(options=option(*to_name, joined_by=_(" and ")))
    else:
        remedy = _(
            "Give --score-type confidence to turn it into the probability of a positive, or "
            "--score-type probability if it is that already."
        )
    said.append(remedy)
    return " ".join(said)


@wording
def scores_on_two_scales() -> str:
    return _(
        "Between the cases and the validation, one has scores from 0 to 1 and the other does not, "
        "so one threshold cannot mean the same in both. Put them on one scale."
    )


@wording
def threshold_unchecked(threshold: float) -> str:
    return _(
        "Between the cases and the validation, one has yes/no answers and the other has scores. "
        "The rate holds only if those answers came from the same threshold, {threshold}."
    ).format(threshold=exact(threshold))


@wording
def threshold_off_scale(keyword: str, threshold: float) -> str:
    return _(
        "The threshold is {threshold}, but the scores seem to run from 0 to 100. If they are "
        "percentages, give {option} {rescaled}, with no sign; "
        "if not, give --score-type measurement."
    ).format(threshold=exact(threshold), option=option(keyword), rescaled=plain(100 * threshold))


@wording
def coarse_scores(step: float, error: float) -> str:
    return _(
        "The scores were floored to steps of {step}, which moves the AUC by at most {error}. "
        "Counts at the threshold are exact, the intervals of the AUC and of average "
        "precision allow for the steps, and the measures of probabilities are left out. "
        "For less error, give a smaller --resolution."
    ).format(step=plain(step), error=decimal(error))


@wording
def score_reversed(name: str | None) -> str:
    if name:
        return _(
            "The AUC is below 0.5, so the score ranks negatives first. If it is lower in "
            "positives, give --lower-is-positive-for {name}"
        ).format(name=shlex.quote(printable(name, 300)))
    return _(
        "The AUC is below 0.5, so the score ranks negatives first. Check the positive "
        "label, and whether --lower-is-positive applies."
    )


@wording
def threshold_out_of_reach() -> str:
    return _(
        "All the scores are from 0 to 1, so none reaches the threshold. A percentage needs "
        "its sign, as in --threshold 50%."
    )


@wording
def no_threshold(slot: Slot) -> str:
    if slot.is_numbered:
        return _(
            "The scores are not probabilities, so they give no alerts without --threshold-for."
        )
    if slot != SLOTS[0]:
        return _(
            "The scores are not probabilities, so there is no default threshold, and nothing from "
            "counts to compare. Give a threshold with --baseline-threshold."
        )
    return _(
        "The scores are not probabilities, so there is no default threshold, and no matrix, "
        "cost or verdict. Give one with --threshold, or choose one with fourfold threshold."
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
