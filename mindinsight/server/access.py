"""Who may ask: the rules for `Host`, the owner, the token and other sites, on every route."""

from __future__ import annotations

import hmac
import os
import socket
from collections.abc import Iterable
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from flask import Flask, Response, request
from werkzeug.utils import redirect

from mindinsight.core.settings import ServerSettings, is_loopback
from mindinsight.server.errors import Code, CodedError
from mindinsight.server.peer_user import peer_user

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIApplication, WSGIEnvironment

_HEADERS = {
    # The page replaces this policy with its own. Nothing else that we serve may run or load.
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_NO_TOKEN = "This server needs its token. Open the address with ?token= that it printed at start."


def protect(app: Flask, settings: ServerSettings) -> None:
    gate = _Gate(settings, settings.token) if settings.token else None

    @app.before_request
    def check() -> None:
        _check_host(settings)
        # Another site may link to the page, and do nothing else: even a GET can start long work.
        if request.headers.get("Sec-Fetch-Site") == "cross-site" and request.path != "/":
            raise CodedError(Code.PERMISSION, "Other sites may not send requests here.", 403)
        if gate and not gate.admits_request():
            raise CodedError(Code.PERMISSION, _NO_TOKEN, 401)

    @app.after_request
    def finish(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if gate:
            gate.remember_token(response)
        return response


class _Gate:
    """Lets in the owner's connections, and requests with the token or with its cookie."""

    def __init__(self, settings: ServerSettings, token: str) -> None:
        self._token, self._admits_owner = token, settings.admits_owner
        # Cookies ignore ports, so two servers on one machine need two names.
        self._cookie_name = f"mindinsight_token_{settings.port}"
        self._users: WeakKeyDictionary[socket.socket, int | None] = WeakKeyDictionary()

    def admits_request(self) -> bool:
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        return (
            self._is_owner()
            or _is_secret(bearer, self._token)
            or _is_secret(request.args.get("token"), self._token)
            or _is_secret(request.cookies.get(self._cookie_name), self._cookie())
        )

    def remember_token(self, response: Response) -> None:
        if _is_secret(request.args.get("token"), self._token) and not self._is_owner():
            response.set_cookie(self._cookie_name, self._cookie(), httponly=True, samesite="Lax")

    def _cookie(self) -> str:
        """A browser sends it to every port of this host, and so to other users' servers too.

        So it is not the token, and is valid only on connections of the user who received it.
        """
        return hmac.new(self._token.encode(), f"user {self._user()}".encode(), "sha256").hexdigest()

    def _is_owner(self) -> bool:
        return self._admits_owner and self._user() == os.geteuid()

    def _user(self) -> int | None:
        """Looked up once for each connection, which may carry many requests."""
        connection = request.environ.get("gunicorn.socket")
        if connection is None:
            return None
        if connection not in self._users:
            self._users[connection] = peer_user(connection)
        return self._users[connection]


def _is_secret(given: str | None, secret: str) -> bool:
    return hmac.compare_digest((given or "").encode("utf-8", "replace"), secret.encode())


def check_write(settings: ServerSettings) -> None:
    """Only our own page may write, or a program that is no browser.

    To a browser another port of this machine is the same site, so that is not enough. Older
    browsers do not say where a request comes from, but do name its `Origin`.
    """
    if settings.is_read_only:
        raise CodedError(Code.PERMISSION, "This server was started with --read-only.", 403)
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    hosts = (request.headers.get("Host"), request.headers.get("X-Forwarded-Host"))
    is_ours = site == "same-origin" if site else not origin or origin.partition("://")[2] in hosts
    if not is_ours:
        raise CodedError(Code.PERMISSION, "Other sites may not change anything here.", 403)


def _check_host(settings: ServerSettings) -> None:
    """A foreign name that resolves to this machine would let a web page read the runs."""
    if not settings.allowed_hosts and not is_loopback(settings.host):
        return  # Its names are unknown to us, and the token keeps strangers out.
    try:
        name = urlsplit(f"//{request.headers.get('Host', '')}").hostname or ""
    except ValueError:
        name = ""
    known = [host.lower() for host in (settings.host, *settings.allowed_hosts)]
    if not is_loopback(name) and name not in known:
        message = f"The host {name!r} is not allowed. To allow it, start with --allowed-host."
        raise CodedError(Code.PERMISSION, message, 403)


def under_prefix(app: WSGIApplication, prefix: str) -> WSGIApplication:
    """Serve an application below a path, with or without the last slash."""

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if path == "/":
            return redirect(f"{prefix}/")(environ, start_response)
        is_inside = path == prefix or path.startswith(f"{prefix}/")
        environ["SCRIPT_NAME"] = prefix
        environ["PATH_INFO"] = (path[len(prefix) :] or "/") if is_inside else "/outside-the-prefix"
        return app(environ, start_response)

    return application
