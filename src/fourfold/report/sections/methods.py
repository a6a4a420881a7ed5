"""A paragraph for a paper's methods section, and the options that reproduce the run."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from fourfold.errors import option
from fourfold.i18n import N_, _, ngettext
from fourfold.model.figures import ByMetric
from fourfold.model.findings import Findings, ReadFindings, SampleFindings
from fourfold.model.metric import MetricRef
from fourfold.options import table as opt
from fourfold.options.checking import recorded
from fourfold.report.blocks import Code, Section, Sentence
from fourfold.report.names import about, names_of
from fourfold.report.notation import count, plain, stated
from fourfold.report.sections.answer import threshold_sentence
from fourfold.report.sections.policies import POLICIES
from fourfold.report.sections.provenance import design_sentences, left_out_sentence
from fourfold.text import listed, printable, quoted
from fourfold.version import __version__

METHODS = {
    "wilson": N_("Wilson's score method"),
    "clopper_pearson": N_("the Clopper–Pearson method"),
    "wilson_mapped": N_("Wilson's method on the Jaccard index"),
    "newcombe": N_("Newcombe's hybrid score method"),
    "koopman": N_("Koopman's score method"),
    "log": N_("the log method"),
    "woolf": N_("Woolf's method"),
    "woolf_add_half": N_("Woolf's method with 0.5 added to each cell"),
    "koopman_bayes": N_("Koopman's limits for the likelihood ratio, through Bayes' rule"),
    "log_bayes": N_("Mercaldo's logit method"),
    "dirichlet": N_("quantiles of Dirichlet draws, with 0.5 added to each cell"),
    "gamma": N_("the gamma method"),
    "delong": N_("DeLong's method"),
    "delong_newcombe": N_("the outer limits of DeLong's logit method and Newcombe's score method"),
    "logit_wilson": N_("the outer limits of a logit interval and Wilson's"),
    "profile_score": N_("Wilson's method, profiled over the thresholds that could be the true one"),
    "sandwich": N_("Wald's method with the larger of the model and sandwich variances"),
    "wald": N_("Wald's method"),
    "logit_normal": N_("posterior quantiles"),
    "bivariate": N_("draws from the normal law of the two typical log odds"),
    "tango": N_("Tango's score method, with McNemar's test"),
    "begg_greenes": N_(
        "Begg and Greenes's correction, with Jeffreys's limits combined by variance estimates "
        "recovery"
    ),
    "stratum_draws": N_("quantiles of Dirichlet draws within each kind of case"),
    "joint_draws": N_(
        "joint draws of the cells, widened to the jackknife's variance, allowing for one unseen "
        "case and for the bias of small classes"
    ),
    "jackknife_beta": N_(
        "a beta distribution with the jackknife's variance, allowing for one unseen case and for "
        "the bias of small classes"
    ),
    "mover": N_("the method of variance estimates recovery"),
}


def methods_section(found: SampleFindings) -> Section:
    return with_the_options([*_cases(found), *_decisions(found), *_intervals(found)], found)


def with_the_options(sentences: list[str], found: ReadFindings) -> Section:
    version = _("The analysis used fourfold {version}, with these options:")
    sentences.append(version.format(version=__version__))
    return Section("methods", _("Methods"), [Sentence(" ".join(sentences)), Code(_command(found))])


def _cases(found: SampleFindings) -> Iterator[str]:
    size = found.overall.size
    yield ngettext(
        "The analysis covers {n} case (truly positive: {positives}; truly negative: {negatives}).",
        "The analysis covers {n} cases (truly positive: {positives}; truly negative: {negatives}).",
        size.total,
    ).format(n=count(size.total), positives=count(size.positives), negatives=count(size.negatives))
    if found.labelling:
        yield _("They were chosen for labelling from {n} cases.").format(
            n=count(sum(each.cases for each in found.labelling.strata))
        )
    if ledger := found.ledger:
        yield left_out_sentence(ledger) if ledger.lost else _("No row was left out.")
        if "truth" in ledger.columns and (labels := ledger.labels["truth"].positive):
            yield _("The positive class is {labels} in the column {name}.").format(
                labels=listed(labels), name=quoted(ledger.columns["truth"])
            )
    if found.indeterminate:
        policy = _(POLICIES[found.indeterminate.policy])
        yield _('Indeterminate results follow the policy "{policy}".').format(policy=policy)


def _decisions(found: SampleFindings) -> Iterator[str]:
    for classifier in (side.classifier for side in found.overall.performances):
        if classifier.threshold is not None:
            text = threshold_sentence(classifier)
            yield about(classifier, text) if found.overall.compared else text
    if found.settings[opt.SCORE_TYPE] == "confidence":
        yield _("The probability of the predicted label was turned into that of a positive.")
    if found.choice:
        yield _(
            "That threshold was chosen on these data among all distinct scores (objective: "
            "{metric}); its value on new data was estimated by an out-of-bag bootstrap."
        ).format(metric=names_of([found.choice.apparent.ref]))
        if rules := found.settings[opt.REQUIRE]:
            yield _("The search was constrained by {rules}.").format(rules=listed(rules, 20))
    if found.resolution:
        yield _(
            "Scores were first floored to steps of {step}, and the intervals of the AUC and of "
            "average precision were widened to allow for it."
        ).format(step=plain(found.resolution.step))
    if cost := found.overall.first.metrics.get("cost"):
        columns = found.ledger.columns if found.ledger else {}
        miss, alarm = (
            quoted(columns[f"{name}_column"])
            if f"{name}_column" in columns
            else plain(getattr(cost.ref.parameters, name))
            for name in ("cost_fn", "cost_fp")
        )
        yield _("The cost of a miss is {miss}, and that of a false alarm is {alarm}.").format(
            miss=miss, alarm=alarm
        )


def _intervals(found: SampleFindings) -> Iterator[str]:
    wording = _("Two-sided {level} intervals use {methods}.")
    if found.overall.compared:
        wording = _("Two-sided {level} intervals for the paired differences use {methods}.")
    yield wording.format(level=stated(found.level), methods=by_method(found.overall.leading))
    if found.overall.at_prevalence:
        yield _("At a stated prevalence ({prevalences}), they use {methods}.").format(
            prevalences=_("; ").join(map(stated, found.settings[opt.PREVALENCE])),
            methods=by_method(found.overall.at_prevalence[0].leading),
        )
    yield from design_sentences(found)
    if found.timeline:
        yield _(
            "Trends over the periods were tested by Cochran and Armitage's score test, allowing "
            "for the design, at 2% after Holm's adjustment."
        )
    if found.reference:
        yield _(
            "Against the reference group, ratios of proportions have Koopman's limits, and all "
            "else comes from each group's own limits by variance estimates recovery."
        )
    if found.settings[opt.REQUIRE_EACH] and opt.STUDY in found.settings:
        yield _("Failures across studies were adjusted by Holm's method.")
    elif found.settings[opt.REQUIRE_EACH]:
        yield _(
            "Failures across groups were adjusted by Holm's method, and a rule on a mean of the "
            "groups was also tested on all of them together."
        )


def by_method(findings: ByMetric) -> str:
    refs: dict[str, list[MetricRef]] = {}
    for each in findings.values():
        if (method := each.estimate.method) not in (
            None,
            "exact",
        ) and each.estimate.reason != "held_fixed":
            method = str(method).removesuffix("_folds").removesuffix("_clustered")
            refs.setdefault(method, []).append(each.ref)
    clauses = (f"{_(METHODS[method])} ({names_of(of)})" for method, of in refs.items())
    return _("; ").join(clauses) or _("no interval")


def _command(found: ReadFindings) -> str:
    """Columns that were not in a file are named as they were in memory, for a file to be given."""
    options: dict[str, Any] = {}
    files = []
    if ledger := found.ledger:
        files = [file.path for file in ledger.files] or [_("FILE")]
        if join := ledger.join:
            options["truth_file"] = join.truth_file.path if join.truth_file else _("FILE")
            options["id"] = list(join.id)
        options |= {**ledger.columns, **ledger.options}
    elif isinstance(found, SampleFindings):
        options |= vars(found.overall.first.counts)
    return command_line(found.command, files, options | dict(found.implied), found)


def command_line(command: str, files: list[str], options: dict[str, Any], found: Findings) -> str:
    options = options | recorded(found.settings, "settings")
    if found.settings[opt.LEVEL] != opt.LEVEL.default:
        options["level"] = found.settings[opt.LEVEL]
    words = ["fourfold", command, *files]
    for keyword, values in options.items():
        for value in values if isinstance(values, list) else [values]:
            words.append(option(keyword))
            words += [] if value is True else ["tab" if value == "\t" else str(value)]
    # Names match whatever their spaces, so a line break in a header can be typed as one.
    return shlex.join(printable(re.sub(r"[\r\n]+", " ", word), 300) for word in words)
