"""Serving the built page."""

from __future__ import annotations

import base64
import hashlib
import re
from pathlib import Path

from flask import Blueprint, Response, send_from_directory

_STATIC = Path(__file__).parent / "static"
_YEAR = 365 * 24 * 3600


def page_blueprint() -> Blueprint:
    page = Blueprint("page", __name__)

    @page.get("/")
    def index() -> Response:
        html = (_STATIC / "index.html").read_text(encoding="utf-8")
        return Response(html, headers={"Content-Security-Policy": _policy(html)})

    @page.get("/assets/<name>")
    def asset(name: str) -> Response:
        # Each name holds a hash of the content, so it may be kept for good.
        return send_from_directory(_STATIC / "assets", name, max_age=_YEAR)

    return page


def _policy(html: str) -> str:
    """Nothing from other hosts, and no inline script but the page's own loader."""
    scripts = re.findall(r"<script>(.*?)</script>", html, re.DOTALL)
    digests = (base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts)
    hashes = " ".join(f"'sha256-{digest}'" for digest in digests)
    return (
        f"default-src 'self'; script-src 'self' {hashes}; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; frame-ancestors 'self'"
    )
