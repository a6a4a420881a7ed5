"""The command that reproduces a run."""

from collections.abc import Sequence
from typing import Any

from fourfold.core.classifier import Percentage
from fourfold.core.ledger import RunRead
from fourfold.core.results import ResultData, SampleData
from fourfold.i18n import LANGUAGES, _, current_language
from fourfold.options import table as opt
from fourfold.options.argv import to_argv
from fourfold.options.settings import recorded
from fourfold.report.blocks import Code, Section, Sentence
from fourfold.text import normalize, shell_command


def with_the_command(sentences: list[str], command: str | None) -> Section:
    """The paragraph stands by itself, so that it can be pasted. `with_all_methods` ends it."""
    paragraph = Sentence(" ".join(sentences))
    again: list[Sentence | Code] = (
        [Sentence(_("This command reproduces it:"), "detail"), Code(command)] if command else []
    )
    return Section("methods", _("Methods"), [paragraph, *again], needs_title=True)


def command_of(found: SampleData) -> str:
    """Columns that were not in a file are named as they were in memory, for a file to be given."""
    options: dict[str, Any] = {}
    files = []
    if ledger := found.ledger:
        files = [file.path for file in ledger.files] or [_("FILE")]
        if join := ledger.join:
            options["truth_file"] = join.truth_file.path if join.truth_file else _("FILE")
            options["id"] = join.id_names
        options |= {**ledger.columns, **ledger.options}
        if ledger.runs:
            options = _with_runs(options, ledger.runs.each, ledger.has_a_baseline)
            files *= ledger.has_a_baseline
    elif isinstance(found, SampleData):
        options |= vars(found.overall.first.counts)
    return command_line(found.command, files, options | dict(found.implied), found)


def _with_runs(options: dict[str, Any], runs: Sequence[RunRead], are_sides: bool) -> dict[str, Any]:
    paths = [run.files[0].path if run.files else _("FILE") for run in runs]
    names = zip(runs[0].id, runs[1].id, strict=True)
    options = {"id": [tuple(dict.fromkeys(pair)) for pair in names], **options}
    if are_sides:
        return {opt.BASELINE_FILE.name: paths[1], **options}
    options = {name: value for name, value in options.items() if name not in ("pred", "score")}
    # Columns that differ between the runs were found by their usual names.
    forms = {tuple((role, normalize(name)) for role, name in run.columns.items()) for run in runs}
    files = [(run.name, path) for run, path in zip(runs, paths, strict=True)]
    return {
        opt.CLASSIFIER_FILE.name: files,
        **(runs[0].columns if len(forms) == 1 else {}),
        **options,
    }


def _with_its_sign(value: Any) -> Any:
    """Among scores in percent, a threshold of 0.5% would be refused without it."""
    if isinstance(value, list):
        return [*map(_with_its_sign, value)]
    return f"{value!r}%" if isinstance(value, Percentage) and 0 < value < 1 else value


def command_line(command: str, files: list[str], options: dict[str, Any], found: ResultData) -> str:
    options = options | recorded(found.settings, "settings")
    if found.settings[opt.SCORE_TYPE] == "percent":
        options = {name: _with_its_sign(value) for name, value in options.items()}
    if opt.INDETERMINATE_AS not in found.settings:
        options.pop(opt.INDETERMINATE_AS.name, None)  # to give the default would settle a caution
    for each in (opt.LEVEL, opt.VOCABULARY):
        if found.settings[each] != each.default:
            options[each.name] = found.settings[each]
    if current_language() != LANGUAGES[0] or opt.LANG in found.settings:
        options[opt.LANG.name] = current_language()
    return shell_command(to_argv(command, files, options))
