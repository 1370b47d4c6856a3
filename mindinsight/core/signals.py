"""Ending on a signal as on Ctrl-C, so that `finally` blocks run."""

from __future__ import annotations

import signal


def interrupt_on_signals() -> None:
    """A signal that is ignored, as under `nohup`, stays so. Windows has no SIGHUP."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
