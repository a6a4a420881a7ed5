"""Listening, until the user stops it."""

import errno
import logging
import socket
import threading
import webbrowser
from collections.abc import Callable
from ipaddress import ip_address
from typing import Any, cast
from urllib.parse import urlsplit

from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask
from waitress.utilities import RequestEntityTooLarge

from fourfold.app.application import create_app
from fourfold.app.uploads import Store, UploadLimits
from fourfold.core.settings import Settings
from fourfold.errors import InputError
from fourfold.i18n import LANGUAGES, _, current_language, language
from fourfold.options import table as opt
from fourfold.text import quoted

# A class of thirty, each with a page and its chart on the way.
_THREADS, _CONNECTIONS = 64, 400
# Beside a file, a request holds its form.
_SPARE_BYTES = 2**20


def serve(settings: Settings, say: Callable[[str], None], warn: Callable[[str], None]) -> None:
    with (
        _listen(settings[opt.HOST], settings[opt.PORT]) as listener,
        Store(UploadLimits()) as store,
    ):
        bound, port = listener.getsockname()[:2]
        is_shared, is_anywhere = not ip_address(bound).is_loopback, ip_address(bound).is_unspecified
        names = {settings[opt.HOST].lower()}
        if is_shared:
            names |= {(own := socket.gethostname().lower()), f"{own}.local"}
            warn(
                _(
                    "Anyone who can reach this computer can use the app, with no password, and "
                    "what they send is not encrypted."
                )
            )
        public, origin = settings[opt.PUBLIC_URL], ""
        if public:
            parts = urlsplit(public)
            names, origin = names | {str(parts.hostname)}, f"{parts.scheme}://{parts.netloc}"
        app = create_app(store, names, is_shared, current_language(), origin)
        host = "127.0.0.1" if is_anywhere and ":" not in bound else "::1" if is_anywhere else bound
        local = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        address = public or f"{local}/"
        server = create_web_server(app, listener, store.limits, address)
        say(_("fourfold is at {address} (Ctrl-C stops it).").format(address=address))
        if public:
            say(_("Its proxy must pass requests on to {address}").format(address=local))
            warn(
                _(
                    "Anyone who can reach that address can use the app, unless the proxy asks for "
                    "a password."
                )
            )
        elif is_anywhere:
            others = f"http://{own}:{port}/"
            say(_("From another computer, try {address}").format(address=others))
        if not settings[opt.NO_BROWSER]:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        threading.Thread(target=_warm_up, args=(app,), daemon=True).start()
        server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host or opt.HOST.default, port), family=family)
    except (OSError, TypeError) as error:
        if isinstance(error, OSError) and error.errno in (errno.EADDRINUSE, errno.EACCES):
            message = _("Port {port} is busy or reserved. Choose another with --port.")
            raise InputError(message, "bad_value", "port", port=port) from None
        message = _("{host} is not an address of this computer. Check --host.")
        raise InputError(message, "bad_value", "host", host=quoted(host)) from None


def create_web_server(app: Any, listener: socket.socket, limits: UploadLimits, address: str) -> Any:
    """Its scheme and path are those of `address`. Waitress drops any X-Forwarded header."""

    class Refusal(ErrorTask):
        """A request that is too large is refused from its headers, before the app sees it."""

        def execute(self) -> None:
            if isinstance(error := cast(Any, self.request).error, RequestEntityTooLarge):
                error.body = "\n".join(_too_large_in(code, limits) for code in LANGUAGES)
            super().execute()

    class Channel(HTTPChannel):
        error_task_class = Refusal

    # It would log every request that has to wait for a moment.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server: Any = create_server(
        app,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_CONNECTIONS,
        max_request_body_size=limits.file + _SPARE_BYTES,
        ident="fourfold",
        url_scheme=urlsplit(address).scheme,
        url_prefix=urlsplit(address).path.rstrip("/"),
    )
    server.channel_class = Channel
    return server


def _too_large_in(code: str, limits: UploadLimits) -> str:
    with language(code):
        return limits.too_large()


def _warm_up(app: Any) -> None:
    """Request two pages, so that the first visitor does not wait for the libraries to load."""
    for path in ("/", "/counts/icons.svg"):
        app.test_client().get(f"{path}?tp=9&fp=2&fn=1&tn=8")
