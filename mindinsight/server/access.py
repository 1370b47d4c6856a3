"""Who may ask: the rules for `Host`, the token and other sites, applied to every route."""

from __future__ import annotations

import hmac
from collections.abc import Iterable
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from flask import Flask, Response, request
from werkzeug.utils import redirect

from mindinsight.core.settings import ServerSettings, is_loopback
from mindinsight.server.errors import Code, CodedError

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


def protect(app: Flask, settings: ServerSettings) -> None:
    # Cookies ignore ports, so two servers on one machine need two names.
    cookie = f"mindinsight_token_{settings.port}"

    def is_token(given: str | None) -> bool:
        return bool(given and settings.token) and hmac.compare_digest(
            str(given).encode("utf-8", "replace"), str(settings.token).encode()
        )

    @app.before_request
    def check() -> None:
        _check_host(settings)
        # Another site may link to the page, and do nothing else: even a GET can start long work.
        if request.headers.get("Sec-Fetch-Site") == "cross-site" and request.path != "/":
            raise CodedError(Code.PERMISSION, "Other sites may not send requests here.", 403)
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        offered = (bearer, request.args.get("token"), request.cookies.get(cookie))
        if settings.token and not any(map(is_token, offered)):
            message = (
                "This server needs its token. Open the address that `mindinsight start` printed."
            )
            raise CodedError(Code.PERMISSION, message, 401)

    @app.after_request
    def finish(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if settings.token and is_token(request.args.get("token")):
            response.set_cookie(cookie, settings.token, httponly=True, samesite="Lax")
        return response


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
