"""The words of each caution about classes."""

from collections.abc import Sequence

from fourfold.i18n import _, ngettext
from fourfold.report.notation import count, percent
from fourfold.report.sections.wordings import wording
from fourfold.text import listed, quoted

_MOST_LISTED, _MOST_PAIRS = 5, 3


@wording
def labels_mismatched(pairs: Sequence[tuple[str, str]], strays: Sequence[str]) -> str:
    said = [_("The truth and the predictions may not name the classes in the same way.")]
    if pairs:
        shown = (f"{quoted(true)} → {quoted(taken)}" for true, taken in pairs[:_MOST_PAIRS])
        sentence = _("These are mostly predicted as another: {pairs}.")
        said.append(sentence.format(pairs=", ".join(shown)))
    if strays:
        sentence = _("Predicted but never true: {labels}.")
        said.append(sentence.format(labels=listed(strays, _MOST_LISTED)))
    said.append(_("Check the codes and spellings of both, and which class each score is for."))
    return " ".join(said)


@wording
def spellings_joined(spellings: Sequence[Sequence[str]]) -> str:
    return _(
        "Labels that differ only in case, accents, spaces or zeros count as one class: {labels}. "
        "If they are different classes, rename them."
    ).format(
        labels=_("; ").join(
            [" = ".join(map(quoted, each[:_MOST_PAIRS])) for each in spellings[:_MOST_PAIRS]]
            + [f"(+{len(spellings) - _MOST_PAIRS})"] * (len(spellings) > _MOST_PAIRS)
        )
    )


@wording
def never_predicted(labels: Sequence[str]) -> str:
    return ngettext(
        "{labels} is never predicted, so its precision is undefined. Macro precision leaves it "
        "out, and its interval allows for any value there.",
        "{labels} are never predicted, so their precision is undefined. Macro precision leaves "
        "them out, and its interval allows for any value there.",
        len(labels),
    ).format(labels=listed(labels, _MOST_LISTED))


@wording
def never_true(labels: Sequence[str]) -> str:
    return ngettext(
        "{labels} is predicted but never true. Macro recall leaves it out; macro precision and "
        "macro F1 count it as 0. If it means no answer, name it with --missing-value.",
        "{labels} are predicted but never true. Macro recall leaves them out; macro precision and "
        "macro F1 count them as 0. If one means no answer, name it with --missing-value.",
        len(labels),
    ).format(labels=listed(labels, _MOST_LISTED))


@wording
def few_cases_in_class(labels: Sequence[str]) -> str:
    return ngettext(
        "{labels} has fewer than 10 cases, so the intervals of the macro averages are rough. "
        "Collect more, or merge rare classes.",
        "{labels} have fewer than 10 cases each, so the intervals of the macro averages are "
        "rough. Collect more, or merge rare classes.",
        len(labels),
    ).format(labels=listed(labels, _MOST_LISTED))


@wording
def class_scores_reversed(labels: Sequence[str]) -> str:
    return _(
        "The AUC is below 0.5 for {labels}. Check that each column of scores is that of its "
        "class, and that a higher score means a likelier class."
    ).format(labels=listed(labels, _MOST_LISTED))


@wording
def few_clusters_in_all(n: int) -> str:
    return _(
        "There are few clusters ({n}), so the intervals are rough. More clusters help more than "
        "more cases in each."
    ).format(n=count(n))


@wording
def no_better_than_commonest_class(label: str, share: float) -> str:
    return _(
        "Accuracy is no better than always answering {label} ({share}). Judge by each class's "
        "recall and precision instead."
    ).format(label=quoted(label), share=percent(share))
