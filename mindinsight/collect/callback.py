"""MindSpore's `Callback`, or an error that says what to do without it."""

try:
    from mindspore.train.callback import Callback
except ModuleNotFoundError as error:
    raise ImportError(
        "The collectors need MindSpore, which is not installed. Install "
        "MindInsight with its [mindspore] extra, or use SummaryRecord, which needs no framework."
    ) from error

__all__ = ["Callback"]
