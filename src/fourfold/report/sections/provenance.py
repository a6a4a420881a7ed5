"""What was read, and how."""

from collections.abc import Iterator

from fourfold.errors import option
from fourfold.i18n import N_, _, ngettext
from fourfold.report.blocks import Document, Section, Sentence
from fourfold.report.notation import count
from fourfold.text import listed, printable, quoted

_REASONS = {
    "missing_truth": N_("{n} with no truth"),
    "missing_prediction": N_("{n} with no prediction or score"),
    "indeterminate": N_("{n} with an indeterminate result"),
}
_ROLES = {
    "truth": N_("Truth"),
    "pred": N_("Prediction"),
    "score": N_("Score"),
    "baseline": N_("Baseline"),
    "baseline_score": N_("Baseline score"),
    "count": N_("Count"),
    "weight": N_("Weight"),
    "cluster": N_("Cluster"),
    "cost_fn_column": N_("Cost of a miss"),
    "cost_fp_column": N_("Cost of a false alarm"),
}
_MEANINGS = {
    "positive": N_("positive is {labels}"),
    "negative": N_("negative is {labels}"),
    "indeterminate": N_("indeterminate is {labels}"),
}
_MOST_FILES = 5


def left_out_sentence(ledger: Document) -> str:
    lost = ledger["rows"] - ledger["used"]
    reasons = (_(_REASONS[why]).format(n=count(n)) for why, n in ledger["left_out"].items() if n)
    sentence = ngettext(
        "{lost} row of {rows} was left out: {reasons}.",
        "{lost} rows of {rows} were left out: {reasons}.",
        lost,
    ).format(lost=count(lost), rows=count(ledger["rows"]), reasons=", ".join(reasons))
    if cases := ledger.get("cases"):
        lost = cases["rows"] - cases["used"]
        sentence += " " + ngettext(
            "That is {lost} case of {cases}.", "That is {lost} cases of {cases}.", lost
        ).format(lost=count(lost), cases=count(cases["rows"]))
    return sentence


def left_out_section(document: Document) -> Section:
    ledger = document.get("input")
    lost = ledger and ledger["used"] < ledger["rows"]
    blocks = [Sentence(left_out_sentence(document["input"]), "open")] if lost else []
    for role, labels in ledger.get("labels", {}).items() if ledger else ():
        if "" in labels.get("missing", ()) and labels["positive"] and not labels["negative"]:
            hint = _(
                "A column holds only positives and missing values, which were left out. If an "
                'empty cell means no, say so with {option} "".'
            )
            flag = option("negative" if role == "truth" else "pred_negative")
            blocks.append(Sentence(hint.format(option=flag)))
    return Section("left-out", "", blocks)


def input_section(document: Document) -> Section:
    ledger = document.get("input")
    sentences = [" ".join(_reading(ledger)), *columns_read(ledger)] if ledger else []
    # Not a caution, since those are the same whatever the source.
    if ledger and "files" in ledger and "cases" not in ledger and _is_a_grid(document):
        sentences.append(
            _(
                "The four cells have as many rows each. If a column says how many cases a row "
                "stands for, name it with --count."
            )
        )
    sentences += design_sentences(document)
    return Section("input", _("Data"), [Sentence(text) for text in sentences])


def _is_a_grid(document: Document) -> bool:
    return "threshold" not in document and len(set(document.get("counts", {}).values())) == 1


def design_sentences(document: Document) -> Iterator[str]:
    if "weight" in document.get("input", {}).get("columns", {}):
        yield _("The figures and their intervals allow for the weights.")
    if clusters := document["sample"].get("clusters"):
        yield ngettext(
            "The intervals allow for the cases being in {n} cluster.",
            "The intervals allow for the cases being in {n} clusters.",
            clusters,
        ).format(n=count(clusters))


def _reading(ledger: Document) -> Iterator[str]:
    rows, files = ledger["rows"], ledger.get("files", [])
    yield ngettext("{rows} row read, {used} used.", "{rows} rows read, {used} used.", rows).format(
        rows=count(rows), used=count(ledger["used"])
    )
    if ledger.get("table_of_counts"):
        yield _("Each row is a table of counts; they were added up.")
    if cases := ledger.get("cases"):
        yield ngettext("That makes {n} case.", "That makes {n} cases.", cases["used"]).format(
            n=count(cases["used"])
        )
    if files:
        shown = [_file(file) for file in files[:_MOST_FILES]]
        shown += [f"... (+{len(files) - _MOST_FILES})"] * (len(files) > _MOST_FILES)
        yield _("Source: {files}.").format(files=", ".join(shown))


def _file(file: Document) -> str:
    name = _("standard input") if file["path"] == "-" else printable(file["path"], 200)
    details = [_("sheet {name}").format(name=quoted(file["sheet"]))] if "sheet" in file else []
    if skipped := file.get("skipped_lines"):
        details.append(
            ngettext(
                "{n} line skipped above the header", "{n} lines skipped above the header", skipped
            ).format(n=count(skipped))
        )
    if empty := file.get("empty_rows"):
        details.append(
            ngettext(
                "{n} row ignored, being empty or all errors",
                "{n} rows ignored, being empty or all errors",
                empty,
            ).format(n=count(empty))
        )
    return f"{name} ({', '.join(details)})" if details else name


def columns_read(ledger: Document) -> Iterator[str]:
    for role, name in ledger["columns"].items():
        if role not in _ROLES:
            continue
        labels = ledger["labels"].get(role, {})
        meanings = [
            _(wording).format(labels=listed(labels[meaning]))
            for meaning, wording in _MEANINGS.items()
            if labels.get(meaning)
        ]
        yield _("{role}: {details}.").format(
            role=_(_ROLES[role]), details=_("; ").join([quoted(name), *meanings])
        )
