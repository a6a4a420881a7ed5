"""The Flask application: its pages, their language, and what it says when it cannot answer."""

import zlib
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from flask import Flask, Response, current_app, g, redirect, render_template, request
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as AnyResponse

from fourfold.api.client import refusing_a_full_disk, without_warnings
from fourfold.api.showing import web_file
from fourfold.app import data_pages, showcase, typed_pages
from fourfold.app.captions import VOCABULARY_NAMES
from fourfold.app.fields import Typed, address_with
from fourfold.app.guards import guard
from fourfold.app.plain_words import Problem, number
from fourfold.app.uploads import Store
from fourfold.errors import InputError
from fourfold.i18n import LANGUAGES, VOCABULARIES, _, language, vocabulary
from fourfold.version import __version__

_CHOICES = {"lang": LANGUAGES, "vocabulary": VOCABULARIES}
_A_YEAR = 365 * 24 * 3600
_OF_THE_REPORT = {"style.css": "text/css", "controls.js": "text/javascript"}
# Beside a file or pasted cells, a request holds its form.
_SPARE_BYTES, _MOST_FIELDS = 2**19, 3000


def create_app(
    store: Store, names: Collection[str] = (), is_shared: bool = False, lang: str = LANGUAGES[0]
) -> Flask:
    """`names` are this computer's. `lang` is for a browser that asks for none of ours."""
    app = Flask(__name__, root_path=str(Path(__file__).parent))
    app.config.update(
        MAX_CONTENT_LENGTH=store.limits.file + _SPARE_BYTES,
        MAX_FORM_MEMORY_SIZE=store.limits.file + _SPARE_BYTES,
        MAX_FORM_PARTS=_MOST_FIELDS,
        STORE=store,
        LANG=lang,
    )
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals |= {"_": _, "version": __version__, "vocabularies": VOCABULARY_NAMES}
    app.jinja_env.filters |= {"number": number, "checksum": _checksum}
    app.before_request(_choose_the_words)
    guard(app, names, is_shared)
    app.before_request(_after_a_switch)
    app.after_request(_remember)
    app.teardown_request(lambda _error: g.get("words", ExitStack()).close())
    app.url_defaults(_keep_the_words)
    app.add_url_rule("/report/<any('style.css', 'controls.js'):name>", "of_the_report", _web_file)
    for module in (typed_pages, data_pages, showcase):
        app.register_blueprint(module.pages)
    app.register_error_handler(InputError, _bad_input)
    app.register_error_handler(OSError, _on_a_full_disk)
    app.register_error_handler(HTTPException, _refused)
    return app


def _checksum(text: str) -> int:
    """By which the script tells whether a part of the page has changed."""
    return zlib.crc32(text.encode(errors="replace"))


def _choose_the_words() -> None:
    """What the address says; else what this browser chose before; else what it asks for."""
    asked = (tag[:2].lower() for tag, quality in request.accept_languages if quality)
    usual = {
        "lang": next((code for code in asked if code in LANGUAGES), current_app.config["LANG"]),
        "vocabulary": "clinical",
    }
    g.in_address = {n: request.args[n] for n in _CHOICES if request.args.get(n) in _CHOICES[n]}
    for name, choices in _CHOICES.items():
        chosen = request.cookies.get(f"fourfold_{name}")
        setattr(g, name, g.in_address.get(name) or (chosen if chosen in choices else usual[name]))
    g.words = ExitStack()
    for context in (language(g.lang), vocabulary(g.vocabulary), without_warnings()):
        g.words.enter_context(context)


def _after_a_switch() -> AnyResponse | None:
    """A switch is a button of the page's form, so that what was typed comes along."""
    chosen = request.values.get("switch")
    for name in (name for name, choices in _CHOICES.items() if chosen in choices):
        g.switched = name, chosen
        g.in_address.pop(name, None)
        if request.method == "GET":
            typed: Typed = request.args.to_dict(flat=False) | {"switch": [], name: []}
            return redirect(address_with(request.path, typed), 303)
    return None


def _remember(response: Response) -> Response:
    if "switched" in g:
        name, chosen = g.switched
        response.set_cookie(f"fourfold_{name}", chosen, _A_YEAR, httponly=True, samesite="Lax")
    return response


def _keep_the_words(endpoint: str, values: dict[str, Any]) -> None:
    if "." in endpoint:
        values |= g.in_address | values


def _web_file(name: str) -> Response:
    response = Response(web_file(name), mimetype=_OF_THE_REPORT[name])
    response.headers["Cache-Control"] = "no-cache"
    return response


def _bad_input(error: InputError) -> tuple[str, int]:
    return render_template("refused.html", message=Problem.of(error).message), 422


def _on_a_full_disk(error: OSError) -> tuple[str, int]:
    """Any other error is a fault, and is raised again."""
    try:
        with refusing_a_full_disk():
            raise error
    except InputError as refusal:
        return _bad_input(refusal)


def _refused(error: HTTPException) -> tuple[str, int]:
    limits, code = current_app.config["STORE"].limits, error.code or 500
    messages = {
        403: _("This request came from another site, or by a name that is not this computer's."),
        404: _(
            "There is nothing here. A file can only be seen from the browser that sent it, and is "
            "removed after {minutes} minutes without use."
        ).format(minutes=round(limits.idle_seconds / 60)),
        413: limits.too_large(),
        429: _("Too much work is under way. Wait for it to end, then reload this page."),
        500: _("This is a fault in fourfold, not in your data. Please report it."),
    }
    message = messages.get(code) or _("This request cannot be understood.")
    return render_template("refused.html", message=message), code
