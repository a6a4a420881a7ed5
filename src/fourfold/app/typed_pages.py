"""The pages whose numbers are typed. Their address holds all that they show."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from flask import Blueprint, Response, abort, g, render_template, request, url_for

from fourfold.app.calls import Call
from fourfold.app.downloads import chart_files, download, report_files
from fourfold.app.example_pages import lesson_for
from fourfold.app.fields import (
    Problem,
    Typed,
    build_field,
    build_url,
    form_options,
    group_fields,
    number,
    parse_form,
)
from fourfold.client.display import Shown
from fourfold.core.settings import Option
from fourfold.errors import InputError
from fourfold.options.panel import OPTIONS

pages = Blueprint("typed", __name__)

CELLS = ("tp", "fp", "fn", "tn")
_MARGINS = {
    "alerts": ("tp", "fp"),
    "clears": ("fn", "tn"),
    "positives": ("tp", "fn"),
    "negatives": ("fp", "tn"),
    "all": CELLS,
}
# The sections of the report that stand above the icon array, and below it.
_ABOVE = ("title", "doubts", "answer", "requirements", "measures")
_BELOW = ("post-test", "verdicts", "prevalence", "cautions", "assumption", "narrowing", "working")
_ANY = "<any(counts, rates, rate, plan):page>"


class TypedForm(NamedTuple):
    function: str
    # There is no answer without each of these, and they come first.
    needed: tuple[str, ...]
    in_view: tuple[str, ...] = ()
    # If not all that the function takes.
    others: tuple[str, ...] | None = None

    @property
    def options(self) -> dict[str, Option[Any]]:
        taken = form_options(self.function)
        names = (*self.needed, *self.in_view, *(taken if self.others is None else self.others))
        return {name: taken[name] for name in names}


FORMS = {
    "counts": TypedForm("from_counts", CELLS, ("prevalence",)),
    "rates": TypedForm("from_rates", ("recall", "specificity", "prevalence")),
    "rate": TypedForm(
        "true_rate", ("alerts", "total", *CELLS), (), ("require", "level", "intervals", "title")
    ),
    "plan": TypedForm(
        "plan", (), ("recall", "specificity", "roc_auc", "margin", "require", "prevalence")
    ),
}
# From one tab to the next.
_CARRIED = (*CELLS, "alerts", "total", "recall", "specificity", "prevalence")


def _typed(page: str) -> Typed:
    return {name: request.args.getlist(name) for name in FORMS[page].options}


def _call(page: str) -> Call | None:
    """The page's call, or None until enough has been typed."""
    form = FORMS[page]
    keywords = parse_form(form.options, _typed(page))
    is_complete = keywords.keys() >= {*form.needed}
    if page == "plan":
        is_complete = all(keywords.keys() & pair for pair in (form.in_view[:3], form.in_view[3:5]))
    return Call.with_page_wording(form.function, keywords) if is_complete else None


def _addresses(page: str) -> Callable[..., str]:
    """A maker of URLs with what was typed and its wording, so that each always gives one report."""
    query = build_url("", _typed(page) | {name: [word] for name, word in _unseen(page).items()})

    def address(endpoint: str, **values: Any) -> str:
        return url_for(f".{endpoint}", page=page, **values).partition("?")[0] + query

    return address


def _unseen(page: str) -> dict[str, str]:
    """What the address holds beside the fields: the wording, and the example while it is intact."""
    name = request.args.get("example", "")
    example = {"example": name} if lesson_for(name, page, _typed(page)) else {}
    return example | {"vocabulary": g.vocabulary, "lang": g.lang}


def _totals(typed: Typed) -> dict[str, str]:
    cells = {}
    for name in CELLS:
        with suppress(InputError, IndexError):
            cells[name] = OPTIONS[name].parse(name, typed.get(name, [])[0])
    return {
        margin: number(sum(map(cells.__getitem__, parts))) if cells.keys() >= {*parts} else ""
        for margin, parts in _MARGINS.items()
    }


@pages.get("/", defaults={"page": "counts"})
@pages.get("/<any(rates, rate, plan):page>")
def form(page: str) -> str:
    typed, asked = _typed(page), FORMS[page]
    call = shown = problem = None
    answer = ["", ""]
    try:
        if call := _call(page):
            shown = call.run()
            answer = shown.answer(_ABOVE, _BELOW)
    except InputError as error:
        shown, problem = None, Problem.of(error)
    fields = {name: build_field(option, typed, problem) for name, option in asked.options.items()}
    stops = shown.prevalences() if shown else None
    return render_template(
        f"{page}.html",
        page=page,
        fields=fields,
        more=group_fields(
            f for name, f in fields.items() if name not in asked.needed + asked.in_view
        ),
        totals=_totals(typed),
        carried={name: text for name in _CARRIED if (text := request.args.get(name))},
        carriable=_CARRIED,
        problem=problem,
        call=call if shown else None,
        answer=answer,
        lesson=lesson_for(request.args.get("example", ""), page, typed),
        unseen=_unseen(page),
        stops=stops,
        icons=shown.charts().get("icons") if shown else None,
        reports=report_files(),
        address=_addresses(page),
    )


def _answered(page: str) -> tuple[Call, Shown]:
    call = _call(page) or abort(404)
    return call, call.run()


@pages.get(f"/{_ANY}/icons.svg")
def icons(page: str) -> Response:
    _call_made, shown = _answered(page)
    if "icons" not in shown.charts():
        abort(404)
    return Response(shown.image("icons"), mimetype="image/svg+xml")


@pages.get(f"/{_ANY}/report")
def report(page: str) -> str:
    call, shown = _answered(page)
    return render_template(
        "result.html",
        page=page,
        title=shown.title(),
        report=shown.report(),
        call=call,
        lesson="",
        back=_addresses(page)("form"),
        reports=report_files(),
        charts=chart_files(shown),
        others={},
        address=_addresses(page),
    )


@pages.get(f"/{_ANY}/files/<name>")
def file(page: str, name: str) -> Response:
    return download(_answered(page)[1], name)
