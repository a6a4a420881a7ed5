"""The Flask application: whose requests it answers, in which language, and its error pages."""

import secrets
import zlib
from collections.abc import Collection
from contextlib import ExitStack
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flask import (
    Flask,
    Response,
    abort,
    current_app,
    g,
    redirect,
    render_template,
    request,
    send_from_directory,
)
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as AnyResponse

from fourfold.app import data_pages, example_pages, lesson_pages, typed_pages
from fourfold.app.captions import VOCABULARY_NAMES
from fourfold.app.fields import Problem, Typed, build_url, number, replace_flags
from fourfold.app.media_types import media_type
from fourfold.app.uploads import Store
from fourfold.audience import speaking
from fourfold.client.display import web_file
from fourfold.client.outputs import refusing_a_full_disk, without_warnings
from fourfold.errors import InputError
from fourfold.i18n import LANGUAGES, VOCABULARIES, _, language, vocabulary
from fourfold.version import __version__

_CHOICES = {"lang": LANGUAGES, "vocabulary": VOCABULARIES}
_A_YEAR = 365 * 24 * 3600
# Beside a file or pasted cells, a request holds its form.
_SPARE_BYTES, _MOST_FIELDS = 2**19, 3000


def create_app(
    store: Store, names: Collection[str] = (), is_shared: bool = False, lang: str = LANGUAGES[0]
) -> Flask:
    """The app. `names` are this computer's; `lang` is for a browser that asks for none of ours."""
    app = Flask(__name__, root_path=str(Path(__file__).parent), static_folder=None)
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
    app.before_request(_choose_wording)
    _add_guards(app, names, is_shared)
    app.before_request(_handle_switch)
    app.after_request(_remember_switch)
    app.teardown_request(lambda _error: g.get("words", ExitStack()).close())
    app.url_defaults(_keep_wording)
    app.add_url_rule("/static/<filename>", "static", _static_file)
    app.add_url_rule("/report/<any('style.css', 'controls.js'):name>", "of_the_report", _web_file)
    for module in (typed_pages, data_pages, example_pages, lesson_pages):
        app.register_blueprint(module.pages)
    app.register_error_handler(InputError, _bad_input)
    app.register_error_handler(OSError, _on_a_full_disk)
    app.register_error_handler(HTTPException, _refused)
    return app


def _checksum(text: str) -> int:
    """A hash by which the script tells whether a part of the page has changed."""
    return zlib.crc32(text.encode(errors="replace"))


def _choose_wording() -> None:
    """Set the language and vocabulary: from the address, else a cookie, else the browser's."""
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
    wording = language(g.lang), vocabulary(g.vocabulary), speaking(replace_flags)
    for context in (*wording, without_warnings()):
        g.words.enter_context(context)


def _handle_switch() -> AnyResponse | None:
    """Apply a switch of language or vocabulary. It submits the form, so what was typed stays."""
    chosen = request.values.get("switch")
    for name in (name for name, choices in _CHOICES.items() if chosen in choices):
        g.switched = name, chosen
        g.in_address.pop(name, None)
        if request.method == "GET":
            typed: Typed = request.args.to_dict(flat=False) | {"switch": [], name: []}
            return redirect(build_url(request.path, typed), 303)
    return None


def _remember_switch(response: Response) -> Response:
    if "switched" in g:
        name, chosen = g.switched
        response.set_cookie(f"fourfold_{name}", chosen, _A_YEAR, httponly=True, samesite="Lax")
    return response


def _keep_wording(endpoint: str, values: dict[str, Any]) -> None:
    if "." in endpoint:
        values |= g.in_address | values


def _static_file(filename: str) -> Response:
    return send_from_directory("static", filename, mimetype=media_type(filename))


def _web_file(name: str) -> Response:
    response = Response(web_file(name), mimetype=media_type(name))
    response.headers["Cache-Control"] = "no-cache"
    return response


def _bad_input(error: InputError) -> tuple[str, int]:
    return render_template("refused.html", message=Problem.of(error).message), 422


def _on_a_full_disk(error: OSError) -> tuple[str, int]:
    """The refusal page if the disk is full. Any other error is a fault, and is raised again."""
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


_COOKIE, _TOKEN_BYTES = "fourfold_browser", 24
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # With no referrer at all, a browser would hide the origin of the app's own forms.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def _add_guards(app: Flask, names: Collection[str], is_shared: bool) -> None:
    """Refuse requests from other sites, identify the browser, and set the security headers."""

    @app.before_request
    def refuse_strangers() -> None:
        host = request.headers.get("Host", "")
        if not _is_ours(host, names, is_shared):
            abort(403)
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403)
        # Another site may link to a page, but not post to it or embed it.
        is_a_link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
        if (
            request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
            and not is_a_link
        ):
            abort(403)
        known = request.cookies.get(_COOKIE, "")
        is_a_token = len(known) == 2 * _TOKEN_BYTES and known.isascii()
        g.browser = known if is_a_token else secrets.token_hex(_TOKEN_BYTES)

    @app.after_request
    def restrain(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        if "browser" in g and g.browser != request.cookies.get(_COOKIE):
            response.set_cookie(_COOKIE, g.browser, httponly=True, samesite="Lax")
        return response


def _is_ours(host: str, names: Collection[str], is_shared: bool) -> bool:
    """Whether the Host header is a known name or an address, which DNS rebinding cannot forge."""
    try:
        parts = urlsplit(f"//{host}")
        if parts.netloc != host or "@" in host or parts.port == 0:
            return False
        if parts.hostname in ("localhost", *names):
            return True
        return ip_address(parts.hostname or "").is_loopback or is_shared
    except ValueError:
        return False
