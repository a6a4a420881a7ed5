"""The pages about a file. Whatever comes from it stays on the server, never in an address."""

import io
import tempfile
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from flask import (
    Blueprint,
    Response,
    abort,
    current_app,
    g,
    redirect,
    render_template,
    request,
    url_for,
)
from werkzeug.wrappers import Response as AnyResponse

from fourfold.app import markers
from fourfold.app.advice_links import marking_fields, with_links
from fourfold.app.calls import Call
from fourfold.app.downloads import chart_files, download, report_files, send_attachment
from fourfold.app.drafts import save_draft, with_proposals
from fourfold.app.fields import FILE_FORMS, Problem, build_field, group_fields
from fourfold.app.form_files import ANSWERS, AS_CASES, OF_THE_SECOND_FILE, READING, reading_keywords
from fourfold.app.pickers import MEANINGS
from fourfold.app.questionnaire import Questionnaire
from fourfold.app.uploads import MEGABYTE, BackgroundTask, Store, Submission, Unfinished, Upload
from fourfold.audience import speaking
from fourfold.client.display import Shown
from fourfold.client.previews import Contents, File, contents, format_of
from fourfold.client.stored import is_a_report, opened
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.options.table import MISTAKES
from fourfold.questions.question import FUNCTIONS

T = TypeVar("T")

pages = Blueprint("data", __name__, url_prefix="/data")

# In seconds: how long a page waits for its work before it shows the progress instead.
_PATIENCE = 1.5
_STEPS = (N_("Reading the file"), N_("Working out the figures"), N_("Drawing the charts"))
_MOST_RUNS, _LARGEST_FORM, _COLUMNS_IN_A_PREVIEW = 1000, 200_000, 30


class Answer(NamedTuple):
    call: Call
    shown: Shown
    title: str
    report: str


def store() -> Store:
    return cast(Store, current_app.config["STORE"])


def _upload(id: str) -> Upload:
    return store().find(g.browser, id) or abort(404)


def _await_task(
    upload: Upload, name: str, key: Hashable, work: Callable[[BackgroundTask[T]], T]
) -> T:
    """The result of the upload's task of that name, started anew if its key has changed."""
    task = upload.tasks.get(name)
    if task is None or task.key != key:
        task = upload.tasks[name] = BackgroundTask(key, g.browser, work)
    # A download has no page to show progress on.
    is_a_download = request.endpoint in ("data.file", "data.stored_file")
    return cast(T, task.result(None if is_a_download else _PATIENCE))


@pages.errorhandler(Unfinished)
def _progress(work: Unfinished) -> tuple[str, int, dict[str, str]]:
    step = work.step or _STEPS[0]
    facts = {"step": _(step), "done": _STEPS.index(step), "steps": len(_STEPS)}
    page = render_template("progress.html", page="data", seconds=int(work.seconds), **facts)
    return page, 202, {"Refresh": "1"}


def _start(problem: Problem | None = None) -> str:
    limits = store().limits
    return render_template(
        "upload.html",
        page="data",
        problem=problem,
        pasted=request.form.get("pasted", ""),
        uploads=store().of(g.browser),
        limits=limits,
        megabyte=MEGABYTE,
    )


@pages.get("")
def start() -> str:
    return _start()


@pages.post("")
def receive() -> AnyResponse | tuple[str, int]:
    sent, pasted = request.files.get("file"), request.form.get("pasted", "")
    try:
        if sent and pasted.strip():
            raise InputError(_("Choose a file or paste cells, but not both."), "bad_value")
        if sent:
            upload = store().add(g.browser, sent.filename or "", sent.stream)
        elif pasted.strip():
            name = store().name_for_a_paste(g.browser)
            upload = store().add(g.browser, name, io.BytesIO(pasted.encode(errors="replace")))
        elif "switched" in g:
            return redirect(url_for(".start"), 303)
        else:
            raise InputError(_("Choose a file, or paste some cells."), "missing_option")
    except InputError as error:
        return _start(Problem.of(error)), 413 if error.code == "over_limit" else 422
    return redirect(url_for(".form", id=upload.id), 303)


@pages.post("/<id>/remove")
def remove(id: str) -> AnyResponse:
    # A double tap asks twice.
    if upload := store().find(g.browser, id):
        store().remove(upload)
    elif not store().has_removed(g.browser, id):
        abort(404)
    return redirect(url_for(".start"), 303)


@pages.get("/<id>/source")
def source(id: str) -> Response:
    file = _upload(id).file
    return send_attachment(file.path, file.given)


def _contents(upload: Upload, file: File, run: Submission) -> Contents:
    keywords, limits = reading_keywords(run.typed, file), store().limits
    may_be_a_table = not (run.second or any(run.typed.get(AS_CASES.name, [])))
    key = file, file.has_the_truth, repr(keywords), may_be_a_table

    def work(_task: BackgroundTask[Contents]) -> Contents:
        return contents(file, keywords, limits.cells, limits.columns, may_be_a_table)

    name = "second" if file == upload.second else "first"
    try:
        return _await_task(upload, name, key, work)
    except InputError:
        upload.tasks.pop(name, None)  # its message is in one language
        raise


def _questionnaire(upload: Upload, run: Submission) -> Questionnaire:
    second = run.second and replace(run.second, has_the_truth=run.question != "rate")
    files, found, problem = (upload.file, *filter(None, [second])), [], None
    try:
        for file in files:
            found.append(_contents(upload, file, run))
    except InputError as error:
        problem = Problem.of(error)
    previews, table = tuple(each.preview for each in found), found[0].table if found else None
    return Questionnaire(run.typed, files, previews, run.question, problem, table)


def _form(upload: Upload, asked: Questionnaire) -> str:
    fields, shown = asked.fields(), asked.in_view
    if asked.question == "rate":
        shown += ("tp", "fp", "fn", "tn", "truth")
    folded = [each for name, each in fields.items() if name not in shown]
    return render_template(
        "questions.html",
        page="data",
        upload=upload,
        asked=asked,
        questions={name: FILE_FORMS[name].title for name in asked.questions},
        meanings=MEANINGS,
        format_of=format_of,
        fields=fields,
        as_cases=build_field(AS_CASES, asked.typed, None),
        scores=markers.scores_of(asked.question, asked.typed),
        as_shown=markers.as_sent(asked.typed),
        pickers=list(asked.pickers.shown(asked.problem)),
        reading=group_fields(each for each in folded if each.name in READING),
        more=group_fields(each for each in folded if each.name not in READING),
        wanted=request.args.get("field", ""),
        problem=asked.problem,
        most_columns=_COLUMNS_IN_A_PREVIEW,
        limits=store().limits,
    )


@pages.get("/<id>")
def form(id: str) -> str:
    upload = _upload(id)
    if is_a_report(upload.file):
        return _stored_report(upload)
    draft = Submission(upload.question, upload.drafts.get(upload.question, {}), upload.second)
    return _form(upload, with_proposals(upload, _questionnaire(upload, draft)))


def _stored(upload: Upload) -> tuple[Shown, str]:
    """The report that the file stores, and its HTML."""

    def work(_task: BackgroundTask[tuple[Shown, str]]) -> tuple[Shown, str]:
        shown = Shown(opened(upload.file, {"lang": lang}, words))
        return shown, shown.report()

    lang, words = g.lang, g.vocabulary
    return _await_task(upload, "stored", (lang, words), work)


def _stored_report(upload: Upload) -> str:
    shown, report = _stored(upload)
    return render_template(
        "stored.html",
        page="data",
        title=shown.title(),
        report=report,
        reports=report_files(),
        address=lambda _endpoint, name: url_for(".stored_file", id=upload.id, name=name),
    )


@pages.get("/<id>/stored/<name>")
def stored_file(id: str, name: str) -> Response:
    return download(_stored(_upload(id))[0], name)


@pages.post("/<id>")
def save(id: str) -> AnyResponse | tuple[str, int]:
    upload, typed = _upload(id), request.form.to_dict(flat=False)
    shown, question, action = (typed.pop(name, [""])[0] for name in ("shown", "question", "action"))
    if not {shown, question} <= FILE_FORMS.keys():
        abort(400)
    if sum(len(name) + sum(map(len, values)) for name, values in typed.items()) > _LARGEST_FORM:
        abort(413)
    # The form that says why there is no answer must still say so in the other language.
    action = "run" if typed.pop("failed", None) and "switched" in g else action
    typed, second = save_draft(upload, shown, question, typed), request.files.get("second")
    try:
        if second:
            file = store().keep(upload, second.filename or "", second.stream)
            store().drop_second(upload)
            upload.second = file
        elif action == "drop":
            store().drop_second(upload)
            for draft in upload.drafts.values():
                for name in OF_THE_SECOND_FILE:
                    draft.pop(name, None)
    except InputError as error:
        asked = _questionnaire(upload, Submission(question, upload.drafts[question], upload.second))
        return _form(upload, replace(asked, problem=Problem.of(error))), 422
    if action == "run" and question == shown and not second:
        return redirect(
            url_for(
                ".result", id=id, run=add_run(upload, Submission(question, typed, upload.second))
            ),
            303,
        )
    unseen: dict[str, Any] = {"check": "yes"} if action == "run" and question != shown else {}
    return redirect(url_for(".form", id=id, **unseen), 303)


@pages.get("/<id>/<int:run>/choices")
def choices(id: str, run: int) -> AnyResponse:
    """Back to the form of that answer, or on to a `question` or `field` that its advice names."""
    upload, field = _upload(id), request.args.get("field")
    asked = _run(upload, run)
    if (question := request.args.get("question", asked.question)) not in FILE_FORMS:
        abort(400)
    save_draft(upload, asked.question, question, asked.typed | markers.as_sent(asked.typed))
    return redirect(url_for(".form", id=id, field=field, _anchor=field), 303)


def add_run(upload: Upload, run: Submission) -> int:
    """The number of this submission among the upload's, where it is added if it is new."""
    if run not in upload.runs:
        if len(upload.runs) >= _MOST_RUNS:
            abort(429)
        upload.runs.append(run)
    return upload.runs.index(run) + 1


def _run(upload: Upload, number: int) -> Submission:
    run = upload.runs[number - 1] if 0 < number <= len(upload.runs) else abort(404)
    return run.translated() if run.second in (None, upload.second) else abort(404)


def _answer(upload: Upload, number: int, asked: Questionnaire) -> Answer:
    call = asked.call()

    def work(task: BackgroundTask[Answer]) -> Answer:
        shown = call.run()
        task.step = _STEPS[1]
        title = shown.title()
        task.step = _STEPS[2]
        with speaking(marking_fields):
            return Answer(call, shown, title, shown.report())

    return _await_task(upload, "answer", (number, g.lang, g.vocabulary), work)


@pages.get("/<id>/<int:run>")
def result(id: str, run: int) -> str | tuple[str, int]:
    upload = _upload(id)
    asked = _questionnaire(upload, _run(upload, run))
    try:
        answer = None if asked.problem else _answer(upload, run, asked)
    except InputError as error:
        answer, asked = None, replace(asked, problem=Problem.of(error))
    if answer is None:
        return _form(upload, asked), 422

    def address(endpoint: str, **values: Any) -> str:
        return url_for(f".{endpoint}", id=id, run=run, **values)

    others = {url_for(".source", id=id): _("The data, as they were sent")}
    # A table of counts has no rows to list.
    if MISTAKES.name in FUNCTIONS[asked.function].options and answer.call.keywords.keys() & ANSWERS:
        others[address("file", name="mistakes.xlsx")] = _("The rows that disagree, for Excel")
    return render_template(
        "result.html",
        page="data",
        title=answer.title,
        report=with_links(answer.report, asked, partial(address, "choices")),
        warnings=[*filter(None, map(asked.warning, ("score", "baseline_score")))],
        call=answer.call,
        lesson=_(lesson) if (lesson := _run(upload, run).lesson) else "",
        back=address("choices"),
        reports=report_files(),
        charts=chart_files(answer.shown),
        others=others,
        address=address,
    )


@pages.get("/<id>/<int:run>/<name>")
def file(id: str, run: int, name: str) -> Response:
    upload = _upload(id)
    asked = _questionnaire(upload, _run(upload, run))
    shown = _answer(upload, run, asked).shown
    if name != "mistakes.xlsx" or MISTAKES.name not in FUNCTIONS[asked.function].options:
        return download(shown, name)
    with tempfile.TemporaryDirectory(dir=upload.folder) as scratch:
        cast(Any, shown.result).mistakes(path := Path(scratch) / name)
        return send_attachment(path.read_bytes(), f"fourfold-{name}")
