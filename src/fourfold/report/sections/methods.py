"""A paragraph for a paper's methods section, and the options that reproduce the run."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from fourfold.i18n import N_, _, ngettext
from fourfold.report.blocks import Code, Document, Section, Sentence
from fourfold.report.notation import count, plain, stated
from fourfold.report.sections.answer import threshold_sentence
from fourfold.report.sections.policies import POLICIES, SIDES
from fourfold.report.sections.provenance import design_sentences, left_out_sentence
from fourfold.report.sections.tables import names_of
from fourfold.text import listed, printable, quoted

_COMMANDS = {"evaluation": "evaluate", "threshold": "threshold", "comparison": "compare"}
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
    "sandwich": N_("Wald's method with the larger of the model and sandwich variances"),
    "wald": N_("Wald's method"),
    "tango": N_("Tango's score method, with McNemar's test"),
    "mover": N_("the method of variance estimates recovery"),
}


def methods_section(document: Document) -> Section:
    sentences = [*_cases(document), *_decisions(document), *_intervals(document)]
    version = _("The analysis used fourfold {version}, with these options:")
    sentences.append(version.format(version=document["version"]))
    return Section(
        "methods", _("Methods"), [Sentence(" ".join(sentences)), Code(command(document))]
    )


def _cases(document: Document) -> Iterator[str]:
    sample, ledger = document["sample"], document.get("input", {})
    size = sample["positives"] + sample["negatives"]
    yield ngettext(
        "The analysis covers {n} case (truly positive: {positives}; truly negative: {negatives}).",
        "The analysis covers {n} cases (truly positive: {positives}; truly negative: {negatives}).",
        size,
    ).format(
        n=count(size), positives=count(sample["positives"]), negatives=count(sample["negatives"])
    )
    if ledger:
        lost = ledger["used"] < ledger["rows"]
        yield left_out_sentence(ledger) if lost else _("No row was left out.")
    if labels := ledger.get("labels", {}).get("truth", {}).get("positive"):
        yield _("The positive class is {labels} in the column {name}.").format(
            labels=listed(labels), name=quoted(ledger["columns"]["truth"])
        )
    if "indeterminate" in document:
        policy = _(POLICIES[document["indeterminate"]["policy"]])
        yield _('Indeterminate results follow the policy "{policy}".').format(policy=policy)


def _decisions(document: Document) -> Iterator[str]:
    if "threshold" in document:
        yield threshold_sentence(document, document["threshold"])
    for side, name in SIDES.items():
        if "threshold" in document.get(side, {}):
            text = threshold_sentence(document, document[side]["threshold"])
            yield _("{side}: {text}").format(side=_(name), text=text)
    if "objective" in document:
        yield _(
            "That threshold was chosen on these data among all distinct scores (objective: "
            "{metric}); its value on new data was estimated by an out-of-bag bootstrap."
        ).format(metric=names_of([document["objective"]["name"]], document))
        if rules := document["settings"].get("require"):
            yield _("The search was constrained by {rules}.").format(rules=listed(rules, 20))
    if step := document["settings"].get("resolution"):
        yield _(
            "Scores were first floored to steps of {step}, and the intervals of the AUC and of "
            "average precision were widened to allow for it."
        ).format(step=plain(step))
    if "cost" in document.get("candidate", document)["metrics"]:
        yield _("The cost of a miss is {miss}, and that of a false alarm is {alarm}.").format(
            miss=_cost(document, "cost_fn"), alarm=_cost(document, "cost_fp")
        )


def _cost(document: Document, keyword: str) -> str:
    column = document.get("input", {}).get("columns", {}).get(f"{keyword}_column")
    return quoted(column) if column else plain(document["settings"].get(keyword, 1))


def _intervals(document: Document) -> Iterator[str]:
    key = "differences" if "differences" in document else "metrics"
    wording = _("Two-sided {level} intervals use {methods}.")
    if key == "differences":
        wording = _("Two-sided {level} intervals for the paired differences use {methods}.")
    yield wording.format(
        level=stated(document["level"]), methods=_by_method(document[key], document)
    )
    if stated_ones := document.get("at_prevalence"):
        yield _("At a stated prevalence ({prevalences}), they use {methods}.").format(
            prevalences=_("; ").join(stated(entry["prevalence"]) for entry in stated_ones),
            methods=_by_method(stated_ones[0][key], document),
        )
    yield from design_sentences(document)
    if "require_each" in document["settings"]:
        yield _("Failures across groups were adjusted by Holm's method.")


def _by_method(estimates: Document, document: Document) -> str:
    names: dict[str, list[str]] = {}
    for name, estimate in estimates.items():
        if estimate["method"]:
            names.setdefault(estimate["method"].removesuffix("_clustered"), []).append(name)
    clauses = (
        f"{_(METHODS[method])} ({names_of(found, document)})" for method, found in names.items()
    )
    return _("; ").join(clauses) or _("no interval")


def command(document: Document) -> str:
    """Columns that were not in a file are named as they were in memory, for a file to be given."""
    ledger, options = document.get("input", {}), dict[str, Any]()
    files = [file["path"] for file in ledger.get("files", ())] or ([_("FILE")] if ledger else [])
    options |= ledger["columns"] | ledger.get("options", {}) if ledger else document["counts"]
    if "objective" in document:
        options["optimize"] = document["objective"]["name"]
    else:
        sides = {"threshold": document.get("candidate", document)}
        sides["baseline_threshold"] = document.get("baseline", {})
        for keyword, side in sides.items():
            if "threshold" in side:
                options[keyword] = "never" if side["threshold"] is None else side["threshold"]
    options |= document["settings"] | (
        {} if document["level"] == 0.95 else {"level": document["level"]}
    )
    words = ["fourfold", _COMMANDS[document["kind"]], *files]
    for keyword, values in options.items():
        flag = "--" + keyword.replace("_", "-")
        for value in values if isinstance(values, list) else [values]:
            words += [flag] if value is True else [flag, "tab" if value == "\t" else str(value)]
    # Names match whatever their spaces, so a line break in a header can be typed as one.
    return shlex.join(printable(re.sub(r"[\r\n]+", " ", word), 300) for word in words)
