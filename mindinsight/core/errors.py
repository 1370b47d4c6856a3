"""The one family of errors. Each message is written for the user and needs no traceback."""

from __future__ import annotations


class MindInsightError(Exception):
    """Base of every error that MindInsight raises on purpose."""


class InvalidValueError(MindInsightError, ValueError):
    """An argument or a setting has a value that cannot be used."""


class NotFoundError(MindInsightError, KeyError):
    """A folder, run, tag or step does not exist."""

    def __str__(self) -> str:
        # KeyError would put the whole message in quotes.
        return str(self.args[0])


class RunNotFoundError(NotFoundError):
    """No run has this name."""


class TooLargeError(InvalidValueError):
    """A request goes past a stated limit."""


class FilterError(InvalidValueError):
    """A filter has a mistake, in its characters `start:end`."""

    def __init__(self, message: str, text: str, start: int, end: int) -> None:
        super().__init__(message)
        self.text, self.start, self.end = text, start, end

    @property
    def pointer(self) -> list[str]:
        """Two lines: the filter, and marks below its mistake."""
        return [self.text, " " * self.start + "^" * max(self.end - self.start, 1)]


class ConflictError(MindInsightError):
    """Somebody else has changed what a write would replace. `stored` has the present texts."""

    def __init__(self, message: str, stored: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.stored = stored or {}


class FormatError(MindInsightError):
    """Bytes in a file do not mean what their format says they should."""


class WriteError(MindInsightError, OSError):
    """Recorded values, or notes about runs, could not be written."""


def reason(error: BaseException) -> str:
    """Say why something failed, without Python's `[Errno 28]` prefix or the repeated path."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) or type(error).__name__
