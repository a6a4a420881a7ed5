"""The report on a true rate: what it says, in order, and as data."""

from collections.abc import Iterator
from functools import partial
from typing import Any, cast

from fourfold.core.kinds.rates import RateData, RateFigures
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.report import shapes
from fourfold.report.blocks import (
    Block,
    Cell,
    Chart,
    Count,
    Interval,
    Section,
    Sentence,
    Table,
    Value,
)
from fourfold.report.long_table import flat_estimates, folders_of, row_of
from fourfold.report.names import interval_title
from fourfold.report.notation import count, stated
from fourfold.report.outline import Outline, Row, pictures
from fourfold.report.sections import provenance
from fourfold.report.sections.answer import threshold_sentence
from fourfold.report.sections.cautions import undermining_section
from fourfold.report.sections.indeterminate import POLICIES
from fourfold.report.sections.provenance import note_sentences
from fourfold.report.sections.requirements import gate_section, requirements_section
from fourfold.report.sections.sampling import true_share
from fourfold.stats.registry import METRICS

_METHODS = {
    "mover_fieller": N_(
        "Its two-sided {level} interval joins the limits of those three shares (Jeffreys's for "
        "simple counts) by the method of variance estimates recovery, in Fieller's form."
    ),
    "lang_reiczigel": N_("Its two-sided {level} interval is Lang and Reiczigel's."),
}


def _sections(found: RateData, on_a_page: bool = False) -> Iterator[Section]:
    yield undermining_section(found)
    yield Section("part", "", [*map(Sentence, provenance.which_group(found.overall.slice))])
    yield Section("left-out", "", list(_left_out(found)))
    yield true_share.rate_section(found)
    yield from [gate_section(found)] if on_a_page else []
    yield requirements_section(found, with_outcome=not on_a_page)
    yield from (true_share.narrowing_section(found), true_share.assumption_section(found))
    yield true_share.rate_groups_section(found)
    yield from [pictures(_charts(found))] if on_a_page else []
    yield Section("validation", _("Validation"), list(_validation(found)), needs_title=True)
    sentences = [
        *provenance.ledger_sentences(found.ledger),
        *_decision(found),
        *note_sentences(found.design),
    ]
    yield Section("input", _("Cases"), [*map(Sentence, sentences)], needs_title=True)
    yield from [_methods(found)] if on_a_page else []


def _left_out(found: RateData) -> Iterator[Sentence]:
    if found.ledger:
        yield from provenance.left_out_blocks(found.ledger)
        if found.ledger.lost:
            yield Sentence(_("The rates are those of the other cases."), "open")
    if found.validation.ledger:
        for block in provenance.left_out_blocks(found.validation.ledger):
            yield Sentence(_("Validation: {text}").format(text=block.text), block.tone)


def _decision(found: RateData) -> Iterator[str]:
    classifier = found.overall.rate.classifier
    if classifier.threshold is not None:
        yield threshold_sentence(classifier)
    if found.policy:
        policy = _(POLICIES[found.policy])
        yield _('Indeterminate results follow the policy "{policy}".').format(policy=policy)


def _validation(found: RateData) -> Iterator[Block]:
    own = found.validation
    shares = (
        (METRICS["recall"], own.size.positives, own.recall),
        (METRICS["specificity"], own.size.negatives, own.specificity),
    )
    rows: list[list[Cell]] = [
        [_(metric.name), Count(size), Value(metric, share), Interval(metric, share)]
        for metric, size, share in shares
    ]
    yield Table([_("Measure"), _("Cases"), _("Value"), interval_title(found)], rows, "lrrl")
    yield from map(Sentence, provenance.ledger_sentences(own.ledger))
    if own.classifier.threshold is not None:
        yield Sentence(threshold_sentence(own.classifier))
    yield from map(Sentence, note_sentences(own.design))


def _charts(found: RateData) -> list[Chart]:
    from fourfold.report.charts.rate_bars import flagged_and_true

    caption = _(
        "The dot is the true rate, and the square is the share that the classifier flagged. The "
        "bars are intervals: that of the true rate also allows for the validation."
    )
    height = 1.7 + 0.4 * len(true_share.groups_shown(found))
    return [Chart("rate", _("Flagged and true"), caption, partial(flagged_and_true, found), height)]


def _methods(found: RateData) -> Section:
    from fourfold.report.sections.command import command_line, with_the_command
    from fourfold.report.sections.methods import sampling_sentences, subgroup_sentence

    own, ledger = found.validation, found.ledger
    said = [
        _(
            "The true rate was estimated by Rogan and Gladen's correction of the share flagged "
            "(cases: {cases}), with the recall and specificity of a separate validation (truly "
            "positive: {positives}; truly negative: {negatives}), which were assumed to hold for "
            "these cases."
        ).format(
            cases=count(found.overall.cases),
            positives=count(own.size.positives),
            negatives=count(own.size.negatives),
        )
    ]
    if method := found.overall.rate.estimate.method:
        said.append(_(_METHODS[method]).format(level=stated(found.level)))
    said += [block.text for block in _left_out(found) if block.tone == "open"]
    said += [*_decision(found), *sampling_sentences(found)]
    said += (
        subgroup_sentence(each.slice, len(found.groups), found.settings)
        for each in found.groups[:1]
    )
    said += (_("Validation: {text}").format(text=text) for text in note_sentences(own.design))
    if found.settings[opt.REQUIRE_EACH]:
        said.append(
            _(
                "Failures across groups were adjusted by Holm's method, and a rule on a mean of "
                "the groups was also tested on all of them together."
            )
        )
    files = [file.path for file in ledger.files] or [_("FILE")] if ledger else []
    return with_the_command(said, command_line("rate", files, _options(found), found))


def _options(found: RateData) -> dict[str, Any]:
    own, ledger, classifier = found.validation, found.ledger, found.overall.rate.classifier
    options: dict[str, Any] = {}
    if not ledger:
        options |= {"alerts": found.overall.alerts, "total": found.overall.cases}
        classifier = own.classifier
    if own.ledger:
        files = own.ledger.files
        options["validation"] = files[0].path if len(files) == 1 else _("FILE")
        options |= {**own.ledger.columns, **own.ledger.options}
    else:
        options |= vars(own.counts)
    options |= {**ledger.columns, **ledger.options} if ledger else {}
    if classifier.threshold is not None:
        options["threshold"] = classifier.threshold
        options |= {"lower_is_positive": True} if classifier.lower_is_positive else {}
    options |= {"indeterminate_as": found.policy} if found.policy else {}
    # An evaluation may have had others, such as its own groups.
    return {
        name: value
        for name, value in options.items()
        if "true_rate" in opt.OPTIONS[name].functions and (name != "by" or found.groups)
    }


def _figures(figures: RateFigures) -> shapes.Figures:
    return {
        "cases": figures.cases,
        "alerts": figures.alerts,
        "apparent": figures.apparent.estimate,
        "rate": figures.rate.estimate,
    }


def _body(found: RateData) -> shapes.Body:
    own, classifier = found.validation, found.overall.rate.classifier
    body: shapes.Body = {}
    if key := found.overall.slice.key:
        body["part"] = {"key": key}
    if found.ledger:
        body["input"] = found.ledger
    if classifier.threshold is not None:
        body["threshold"] = classifier.threshold
    if classifier.lower_is_positive:
        body["lower_is_positive"] = True
    body.update(cast(shapes.Body, _figures(found.overall)))
    metrics = {"recall": own.recall, "specificity": own.specificity}
    body["validation"] = {"sample": own.size, "counts": own.counts, "metrics": metrics}
    if own.ledger:
        body["validation"]["input"] = own.ledger
    body["narrowing"] = found.narrowing
    if found.groups:
        body["groups"] = [
            cast(shapes.Group, {"key": group.slice.key, **_figures(group)})
            for group in found.groups
        ]
    return body


def _rows(found: RateData, _only_at: float | None) -> Iterator[Row]:
    own, where = found.validation, found.overall.slice
    for figures in (found.overall, *found.groups):
        yield from (row_of(finding, False) for finding in (figures.apparent, figures.rate))
        if figures is found.overall:
            for name, share in (("recall", own.recall), ("specificity", own.specificity)):
                yield Row(own.classifier.name, None, where, None, f"validation_{name}", share)


def _flat(found: RateData, _only_at: float | None) -> dict[str, float]:
    folders = {found.overall.slice: "", **folders_of([group.slice for group in found.groups])}
    flat = flat_estimates(_rows(found, None), folders, None)
    for figures in (found.overall, *found.groups):
        folder = folders[figures.slice]
        flat |= {f"{folder}cases": figures.cases, f"{folder}alerts": figures.alerts}
    return flat | {"threshold": found.overall.rate.classifier.cut}


OUTLINE = Outline[RateData](
    title=lambda _found: _("True rate of positives"),
    body=_body,
    brief=_sections,
    full=lambda found, _interactive: _sections(found, on_a_page=True),
    charts=_charts,
    rows=_rows,
    flat=_flat,
)
