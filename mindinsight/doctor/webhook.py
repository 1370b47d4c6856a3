"""Posting findings to an address that the user gave."""

from __future__ import annotations

import hashlib
import html
import http.client
import time
import urllib.error
import urllib.request
from collections.abc import Iterable
from urllib.parse import urlsplit

import msgspec

from mindinsight.core.errors import InvalidValueError, WriteError, reason
from mindinsight.doctor.marks import Marks, training_named
from mindinsight.doctor.results import Claim
from mindinsight.store.store import Store
from mindinsight.store.training_identity import Training

_TIMEOUT, _FIRST_WAIT, _LONGEST_WAIT = 10, 2, 300


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: object) -> None:
        """Findings go to the address that was given, and to no other."""


class Webhook:
    """What it has sent is noted in the workspace, so a new watch does not send it again."""

    def __init__(self, url: str, store: Store) -> None:
        self._url, self._host, self._store = url, _host(url), store
        self._sent = Marks(store, f"sent {hashlib.sha256(url.encode()).hexdigest()[:16]}")
        # A run's name may pass to a newer training while its finding waits.
        self._waiting: list[tuple[Claim, Training]] = []
        self._wait, self._due = _FIRST_WAIT, 0.0

    def deliver(self, claims: Iterable[Claim]) -> str | None:
        """Send these, after any that failed before. Says why not, without the secret address."""
        claims = list(claims)
        sent = self._sent.of({one.run or "." for one in claims}) if claims else {}
        self._waiting += [
            (claim, training_named(self._store, claim.run or "."))
            for claim in claims
            if claim not in sent[claim.run or "."]
        ]
        while self._waiting and time.monotonic() >= self._due:
            claim, training = self._waiting[0]
            if cause := self._post(claim):
                wait, self._wait = self._wait, min(2 * self._wait, _LONGEST_WAIT)
                self._due = time.monotonic() + wait
                return f"The webhook at {self._host} failed: {cause}. Trying again in {wait} s."
            self._wait = _FIRST_WAIT
            del self._waiting[0]
            try:
                self._sent.change(claim, True, training)
            except WriteError as error:
                return f"{error} A later watch will send this finding again."
        return None

    def _post(self, claim: Claim) -> str | None:
        # Chat services show `text`, and take what is between < and > for a command.
        text = html.escape(f"{claim.run}: {claim.severity} {claim.rule}. {claim.message}", False)
        body = msgspec.json.encode({"text": text, "finding": claim})
        request = urllib.request.Request(self._url, body, {"Content-Type": "application/json"})
        try:
            urllib.request.build_opener(_NoRedirects).open(request, timeout=_TIMEOUT).close()
        except urllib.error.HTTPError as error:
            return f"it answered {error.code}"
        except urllib.error.URLError as error:
            return reason(error.reason) if isinstance(error.reason, OSError) else "it is no address"
        except (OSError, http.client.HTTPException) as error:
            return reason(error) if isinstance(error, OSError) else "its answer is no HTTP"
        return None


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_plain = url.isascii() and url.isprintable() and " " not in url and not parts.username
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and is_plain:
            return parts.hostname
    except ValueError:
        pass
    raise InvalidValueError(
        "A webhook is an http:// or https:// address in ASCII, without a login."
    )
