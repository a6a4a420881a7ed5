"""Whose requests are answered, and what a page may do."""

import secrets
from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, request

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


def guard(app: Flask, names: Collection[str], is_shared: bool) -> None:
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
    """Another site can point its own name at this computer, but it cannot own an address."""
    try:
        parts = urlsplit(f"//{host}")
        if parts.netloc != host or "@" in host or parts.port == 0:
            return False
        if parts.hostname in ("localhost", *names):
            return True
        return ip_address(parts.hostname or "").is_loopback or is_shared
    except ValueError:
        return False
