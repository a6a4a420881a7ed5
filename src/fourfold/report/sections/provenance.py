"""What was read, how, and where the rows of --mistakes went."""

import re
from collections.abc import Iterable, Iterator, Mapping

from fourfold.core.ledger import FileRead, Guessed, Ledger, Maturity, RunRead, Spellings
from fourfold.core.results import Note, SampleData
from fourfold.core.sample import Slice
from fourfold.i18n import N_, Plural, _, ngettext
from fourfold.options import table as opt
from fourfold.options.classifiers import slot_named
from fourfold.options.parsers import several
from fourfold.report.blocks import Section, Sentence
from fourfold.report.names import dimension_names, group_name, name_given, side_name
from fourfold.report.notation import count
from fourfold.text import listed, printable, quoted

_REASONS = {
    "missing_truth": N_("{n} with no truth"),
    "doubtful_truth": N_("{n} with a doubtful truth"),
    "missing_prediction": N_("{n} with no prediction or score"),
    "indeterminate": N_("{n} with an indeterminate result"),
    "late_labels": N_("{n} in periods whose labels are late"),
    "too_recent": N_("{n} too recent for their labels to be in"),
}
_ROLES = {
    "truth": N_("Truth"),
    "pred": N_("Prediction"),
    "score": N_("Score"),
    "baseline": N_("Baseline"),
    "baseline_score": N_("Baseline score"),
    "classifier": N_("Classifier"),
    "count": N_("Count"),
    "weight": N_("Weight"),
    "cluster": N_("Cluster"),
    "reader": N_("Reader"),
    "time": N_("Time"),
    "study": N_("Study"),
    "fold": N_("Fold"),
    "repeat": N_("Repeat"),
    "cost_fn_column": N_("Cost of a miss"),
    "cost_fp_column": N_("Cost of a false alarm"),
}
_MEANINGS = {
    "positive": N_("positive is {labels}"),
    "negative": N_("negative is {labels}"),
    "indeterminate": N_("indeterminate is {labels}"),
}
_MOST_FILES, _MOST_COLUMNS = 5, 8
_WHOLE_FLOAT = re.compile(r"^(-?\d+)\.0$")


def part_section(found: SampleData) -> Section:
    """A part of a result may be handed on without the rest, so it says what it is."""
    said = []
    if found.alone and slot_named(found.alone.slot).is_numbered:
        said.append(
            _("Only one classifier of a ranking: {name}.").format(name=side_name(found.alone))
        )
    elif found.alone:
        said.append(_("Only one side of a comparison: {side}.").format(side=side_name(found.alone)))
    said += which_group(found.overall.slice)
    return Section("part", "", [Sentence(text) for text in said])


def which_group(where: Slice) -> Iterator[str]:
    if where.dimensions:
        sentence = _("Only one group, by {names}: {group}.")
        yield sentence.format(names=dimension_names(where), group=group_name(where))


def left_out_sentence(ledger: Ledger) -> str:
    left_out = vars(ledger.left_out) | {"doubtful_truth": ledger.doubtful_truths}
    left_out["missing_truth"] -= ledger.doubtful_truths
    reasons = (_(why).format(n=count(n)) for key, why in _REASONS.items() if (n := left_out[key]))
    sentence = ngettext(
        "{lost} row of {rows} was left out: {reasons}.",
        "{lost} rows of {rows} were left out: {reasons}.",
        ledger.lost,
    ).format(lost=count(ledger.lost), rows=count(ledger.rows), reasons=", ".join(reasons))
    if cases := ledger.cases:
        sentence += " " + ngettext(
            "That is {lost} case of {cases}.", "That is {lost} cases of {cases}.", cases.lost
        ).format(lost=count(cases.lost), cases=count(cases.rows))
    return sentence


def left_out_section(found: SampleData) -> Section:
    blocks = left_out_blocks(found.ledger) if found.ledger else []
    return Section("left-out", "", blocks)


def left_out_blocks(ledger: Ledger) -> list[Sentence]:
    blocks = [Sentence(left_out_sentence(ledger), "open")] if ledger.lost else []
    blocks += [Sentence(" ".join(_maturity(ledger.maturity)))] if ledger.maturity else []
    blocks += map(Sentence, _guesses(ledger))
    return blocks


def _maturity(found: Maturity) -> Iterator[str]:
    yield _(
        "As of {as_of}, labels are taken to be in up to {until}. Later rows count as alerts only."
    ).format(as_of=found.as_of, until=found.until)
    if found.after_as_of:
        said = _("Among them, rows dated after {as_of}: {n}.")
        yield said.format(as_of=found.as_of, n=count(found.after_as_of))
    if found.undated:
        yield _("So do the rows with no date: {n}.").format(n=count(found.undated))


def _guesses(ledger: Ledger) -> Iterator[str]:
    if not (guessed := ledger.guessed):
        return
    if "score" in guessed.options:
        sentence = _("Column {name} holds fractions, so it was taken for a score.")
        yield sentence.format(name=quoted(ledger.columns["score"]))
    if guessed.numbered and ledger.labels.get("truth", Spellings((), ())).positive:
        yield _(
            "The table has no labels, so its classes were taken to be 0 and then 1, in "
            "scikit-learn's order. The positive is {label}."
        ).format(label=listed(ledger.labels["truth"].positive))
    if "count" in guessed.options:
        yield _(
            "Column {name} was taken for the number that each row stands for.[[ If it is not, give "
            "--count none.]]"
        ).format(name=quoted(ledger.columns["count"]))
    if "reader" in guessed.options:
        yield _(
            "Column {name} was taken to name readers of the same cases.[[ For figures about these "
            "readers only, give --reader none.]]"
        ).format(name=quoted(ledger.columns["reader"]))
    if guessed.people is not None:
        account = ledger.cases or ledger
        yield ngettext(
            "These results all come from {n} person (column {name}), which allows no interval.[[ "
            "If the {results} results are independent, give --cluster none.]]",
            "These {results} results come from {n} people (column {name}), and the intervals allow "
            "for that.[[ If the results are independent, give --cluster none.]]",
            guessed.people,
        ).format(
            results=count(account.used + account.left_out.indeterminate),
            n=count(guessed.people),
            name=quoted(ledger.columns["cluster"]),
        )


def input_section(found: SampleData) -> Section:
    roles = _ROLES
    if found.overall.first.classifier.tuned and found.settings[opt.SCORE_TYPE] != "confidence":
        roles = roles | {"pred": N_("Decisions that led to a label")}
    sentences = ledger_sentences(found.ledger, roles)
    sentences += design_sentences(found)
    return Section("input", _("Data"), [Sentence(text) for text in sentences])


def ledger_sentences(ledger: Ledger | None, roles: Mapping[str, str] = _ROLES) -> list[str]:
    return [" ".join(_reading(ledger)), *_columns_read(ledger, roles)] if ledger else []


def design_sentences(found: SampleData, beside_the_answer: bool = False) -> Iterator[str]:
    parts = (found.overall, *found.overall.classes)
    rows = (row for each in parts for side in each.performances for row in side.metrics.values())
    has_scores = any(row.metric.needs in ("scores", "probabilities") for row in rows)
    guessed = found.ledger and found.ledger.guessed
    if beside_the_answer and guessed and guessed.fixed_readers:
        yield _("The overall figures are those of these readers; others may do differently.")
    yield from note_sentences(found.design, beside_the_answer, has_scores)


def note_sentences(
    notes: Iterable[Note], beside_the_answer: bool = False, has_scores: bool = False
) -> Iterator[str]:
    for note in notes:
        if note.beside_the_answer == beside_the_answer and (has_scores or not note.about_scores):
            phrase = note.phrase
            text = ngettext(*phrase, note.counts["n"]) if isinstance(phrase, Plural) else _(phrase)
            yield text.format(**{name: count(n) for name, n in note.counts.items()})


def _reading(ledger: Ledger) -> Iterator[str]:
    rows, files = ledger.rows, ledger.files
    if ledger.truth_in == "rows":
        yield _("A printed table was read, with the truth in its rows.")
    elif ledger.truth_in:
        yield _("A printed table was read, with the truth in its columns.")
    else:
        read = ngettext("{rows} row read, {used} used.", "{rows} rows read, {used} used.", rows)
        yield read.format(rows=count(rows), used=count(ledger.used))
    if ledger.guessed and ledger.guessed.question:
        yield _question_chosen(ledger, ledger.guessed)
    if ledger.table_of_counts and rows > 1 and "study" not in ledger.columns:
        yield _("Each row is a table of counts; they were added up.")
    if ledger.long_form:
        yield _("The rows of one case, one for each classifier, are counted as one.")
    if cases := ledger.cases:
        yield ngettext("That makes {n} case.", "That makes {n} cases.", cases.used).format(
            n=count(cases.used)
        )
    if runs := ledger.runs:
        yield _(
            "The runs were joined on {id}, and each id counts as one row. Ids that all have: {n}."
        ).format(id=listed(runs.each[0].id), n=count(runs.matched))
        yield from (_run(run, ledger.has_a_baseline) for run in runs.each)
    elif files:
        shown = [_file(file) for file in files[:_MOST_FILES]]
        shown += [f"... (+{len(files) - _MOST_FILES})"] * (len(files) > _MOST_FILES)
        yield _("Source: {files}.").format(files=", ".join(shown))
    if join := ledger.join:
        yield _(
            "Taken from {source}: {columns}. Pairs that match on {id}, each counted as one "
            "row: {n}."
        ).format(
            source=_file(join.truth_file) if join.truth_file else _("a second table"),
            columns=listed(join.columns),
            id=", ".join(" = ".join(map(quoted, names)) for names in join.id_names),
            n=count(join.matched),
        )


def _run(run: RunRead, is_a_side: bool) -> str:
    name = side_name(run.name) if is_a_side else quoted(run.name)
    return ngettext(
        "{name}: {n} row of {source}.", "{name}: {n} rows of {source}.", run.rows
    ).format(name=name, n=count(run.rows), source=", ".join(map(_file, run.files)) or _("a table"))


def _question_chosen(ledger: Ledger, guessed: Guessed) -> str:
    if "study" in guessed.options:
        sentence = _("Column {name} was taken to name studies, so they are pooled.")
        return sentence.format(name=quoted(ledger.columns["study"]))
    if guessed.question == "classes":
        return _("There are more than two classes, so each is evaluated against the rest.")
    return _("It was evaluated as a yes/no test.")


def _file(file: FileRead) -> str:
    name = _("standard input") if file.path == "-" else printable(file.path, 200)
    sheet = _("hidden sheet {name}") if file.hidden_sheet else _("sheet {name}")
    details = [sheet.format(name=quoted(file.sheet))] if file.sheet else []
    if file.table is not None:
        details.append(_("table {name}").format(name=quoted(file.table)))
    if file.records:
        details.append(_("records in {name}").format(name=quoted(file.records)))
    if skipped := file.skipped_lines:
        details.append(
            ngettext(
                "{n} line skipped above the header", "{n} lines skipped above the header", skipped
            ).format(n=count(skipped))
        )
    if notes := file.note_lines:
        details.append(
            ngettext(
                "{n} line of notes skipped under the table",
                "{n} lines of notes skipped under the table",
                notes,
            ).format(n=count(notes))
        )
    if empty := file.empty_rows:
        details.append(
            ngettext("{n} row ignored, being empty", "{n} rows ignored, being empty", empty).format(
                n=count(empty)
            )
        )
    if hidden := file.hidden_rows:
        details.append(
            ngettext(
                "{n} hidden or filtered row included",
                "{n} hidden or filtered rows included",
                hidden,
            ).format(n=count(hidden))
        )
    return f"{name} ({', '.join(details)})" if details else name


def _columns_read(ledger: Ledger, roles: Mapping[str, str]) -> Iterator[str]:
    for role, name in (dict.fromkeys(ledger.labels) | dict(ledger.columns)).items():
        if role not in roles or (name is None and not ledger.truth_in):
            continue
        labels = vars(ledger.labels[role]) if role in ledger.labels else {}
        meanings = [
            _(wording).format(labels=listed(_as_known(labels[meaning], ledger)))
            for meaning, wording in _MEANINGS.items()
            if labels.get(meaning)
        ]
        if past := ledger.censored.get(role):
            meanings.append(
                _(
                    "results past a limit ({labels}) rank just beyond it: {below} below, "
                    "{above} above"
                ).format(
                    labels=listed(past.spellings), below=count(past.below), above=count(past.above)
                )
            )
        more = f", ... (+{len(several(name)) - _MOST_COLUMNS})" * (
            len(several(name)) > _MOST_COLUMNS
        )
        names = (
            []
            if name is None
            else [", ".join(_column(each, role) for each in several(name)[:_MOST_COLUMNS]) + more]
        )
        if details := _("; ").join(names + meanings):
            yield _("{role}: {details}.").format(role=_(roles[role]), details=details)


def _as_known(labels: Iterable[str], ledger: Ledger) -> Iterable[str]:
    """A frame stores 1 as 1.0 once its column has a gap. A text file's spelling is the user's."""
    if any(file.delimiter for file in ledger.files):
        return labels
    return dict.fromkeys(_WHOLE_FLOAT.sub(r"\1", label) for label in labels)


def _column(name: str, role: str) -> str:
    given = name_given(name) or name_given(role)
    return f"{given} ({quoted(name)})" if given else quoted(name)


def mistakes_section(found: SampleData) -> Section:
    if not (written := found.mistakes):
        return Section("mistakes", "", [])
    if found.overall.compared:
        sentence = ngettext(
            "{n} row on which the two differ was written to {file}. Column {name} says which was "
            "right.",
            "{n} rows on which the two differ were written to {file}. Column {name} says which "
            "was right.",
            written.rows,
        )
    elif found.overall.by_class:
        sentence = ngettext(
            "{n} row was written to {file}. Column {name} has the true class and the wrong one.",
            "{n} rows were written to {file}. Column {name} has the true class and the wrong one.",
            written.rows,
        )
    else:
        sentence = ngettext(
            "{n} row was written to {file}. Column {name} tells a miss from a false alarm.",
            "{n} rows were written to {file}. Column {name} tells a miss from a false alarm.",
            written.rows,
        )
    text = sentence.format(
        n=count(written.rows), file=printable(written.path, 200), name=quoted(written.columns[-1])
    )
    if any(each.counts_the_unanswered for each in found.cautions):
        text += " " + _("A missing answer counts as a mistake there, and is marked no_answer.")
    if found.labelling:
        text += " " + _("Only the rows that have a label are listed.")
    return Section("mistakes", _("Mistakes"), [Sentence(text)])
