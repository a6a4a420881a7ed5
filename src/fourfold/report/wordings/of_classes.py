"""The words of each caution about classes."""

from collections.abc import Sequence

from fourfold.core.classifier import Classifier
from fourfold.core.sample import Slice
from fourfold.i18n import _, ngettext
from fourfold.report.names import column_title, group_name, side_name, without_capital
from fourfold.report.notation import count, decimal, percent
from fourfold.report.wordings.catalogue import wording
from fourfold.text import listed, quoted

_MOST_LISTED, _MOST_PAIRS = 5, 3


@wording
def labels_mismatched(
    pairs: Sequence[tuple[str, str]], strays: Sequence[str], as_written: bool
) -> str:
    said = [_("The truth and the predictions may not name the classes in the same way.")]
    if pairs:
        shown = (f"{quoted(true)} → {quoted(taken)}" for true, taken in pairs[:_MOST_PAIRS])
        sentence = _("These are mostly predicted as another: {pairs}.")
        said.append(sentence.format(pairs=", ".join(shown)))
    if strays:
        sentence = _("Predicted but never true: {labels}.")
        said.append(sentence.format(labels=listed(strays, _MOST_LISTED)))
    said.append(_("Check the codes and spellings of both, and which class each score is for."))
    if not as_written:
        said.append(
            _(
                "[[If they are right as written, give --spellings exact|Until then, the figures "
                "are withheld]]."
            )
        )
    return " ".join(said)


@wording
def spellings_joined(spellings: Sequence[Sequence[str]], column: str | None = None) -> str:
    if column is None:
        return _(
            "Labels that differ only in case, accents, spaces or zeros count as one class: "
            "{labels}.[[ To keep them apart, give --spellings exact.]]"
        ).format(labels=_equated(spellings))
    return _(
        "In column {name}, names that differ only in case, accents or spaces count as one: "
        "{labels}.[[ To keep them apart, give --spellings exact.]]"
    ).format(name=quoted(column_title(column)), labels=_equated(spellings))


@wording
def tags_joined(lists: Sequence[Sequence[str]]) -> str:
    return _(
        "The same tags in any order count as one class: {labels}. A case is right only if all its "
        "tags are.[[ If the order matters, give --spellings exact.]]"
    ).format(labels=_equated(lists))


def _equated(sets: Sequence[Sequence[str]]) -> str:
    shown = [" = ".join(map(quoted, each[:_MOST_PAIRS])) for each in sets[:_MOST_PAIRS]]
    return _("; ").join(shown + [f"(+{len(sets) - _MOST_PAIRS})"] * (len(sets) > _MOST_PAIRS))


@wording
def labels_missing(n: int) -> str:
    return ngettext(
        "{n} case lacks a value for some labels. It counts for its other labels, but not for "
        "accuracy, which needs them all.",
        "{n} cases lack a value for some labels. They count for their other labels, but not for "
        "accuracy, which needs them all.",
        n,
    ).format(n=count(n))


@wording
def abstains_on_a_class(
    label: str, share: float, rest: float, of_rival: bool, within: Slice | None
) -> str:
    sentence = _(
        "It gave no answer on {share} of the cases of {label}, against {rest} of the others.[[ To "
        "leave those out all the same, give --missing drop.]]"
    )
    if of_rival:
        sentence = _(
            "It gave no answer on {share} of the cases of {label}, and the other classifier on "
            "{rest}.[[ To leave those out all the same, give --missing drop.]]"
        )
    text = sentence.format(label=quoted(label), share=percent(share), rest=percent(rest))
    if not within:
        return text
    group = quoted(group_name(within))
    return _("In {group}, {text}").format(group=group, text=without_capital(text))


@wording
def classes_differ(slices: Sequence[Slice]) -> str:
    return _(
        "In {groups}, the classes are not those of the reference group. Against it, macro recall "
        "is over the classes that both have, and a macro average that cannot be is withheld."
    ).format(groups=listed(map(group_name, slices), _MOST_LISTED))


@wording
def labels_depend_on_the_class(
    share: float,
    rest: float,
    label: str | None,
    above: float | None,
    weighted: bool,
    side: Classifier | None = None,
) -> str:
    if above is not None:
        evidence = _(
            "{share} of those that score over {score} have a truth, against {rest} of the others."
        )
    elif side:
        evidence = _(
            "{share} of those that {side} predicts as {label} have a truth, against {rest} of the "
            "others."
        )
    else:
        evidence = _(
            "{share} of those predicted as {label} have a truth, against {rest} of the others."
        )
    evidence = evidence.format(
        share=percent(share),
        rest=percent(rest),
        label=quoted(label),
        score=decimal(above or 0),
        side=side and side_name(side),
    )
    if weighted:
        return _(
            "The cases were not labelled evenly: {evidence} The weights do not make up for it, so "
            "the labelled rows would give wrong figures. Each weight must be the number of cases "
            "that its labelled row stands for."
        ).format(evidence=evidence)
    return _(
        "The cases were not labelled evenly: {evidence} So the labelled rows alone would give "
        "wrong figures. If the prediction alone decided who got a label, [[give --weight a column "
        "with the number of cases that each labelled row stands for|weighting the rows would "
        "allow for that]]."
    ).format(evidence=evidence)


@wording
def groups_have_the_same_classes() -> str:
    return _(
        "Every group has as many cases of each class. If they are the same cases, the overall "
        "intervals are too narrow[[: name the column of cases with --cluster. If they are not, "
        "give --cluster none]]."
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
        "macro F1 count it as 0.[[ If it means no answer, name it with --missing-value.]]",
        "{labels} are predicted but never true. Macro recall leaves them out; macro precision and "
        "macro F1 count them as 0.[[ If one means no answer, name it with --missing-value.]]",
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
