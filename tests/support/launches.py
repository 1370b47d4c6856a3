"""Folders with several launches, whose clocks behave as those of real ones do."""

import mindinsight as mi
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.store import unloaded_store
from mindinsight.summary import charts
from tests.support.events import EPOCH, TENSORBOARD


def launch(folder, points, at=0, fmt=TENSORBOARD, suffix="", head=b""):
    """A file that is created `at` some second, and then gets a point every tenth of a second."""
    timed = [(*point, EPOCH + at + 1 + place / 10) for place, point in enumerate(points)]
    path = fmt.path(folder, at)
    path = path.with_name(path.name + suffix)
    path.write_bytes(head + fmt.records(timed))
    return path


def curve(steps, value=1.0):
    return [(step, value) for step in steps]


def loaded(folder):
    store = unloaded_store(folder)
    store.load()
    return store


def stats(folder, tag="loss", run="."):
    return loaded(folder).run(run).stats(SeriesKey(Kind.SCALAR, tag))


def chart(folder, tag="loss", run=".", **view):
    return charts.line(loaded(folder).run(run), tag, charts.View(**view))


def steps_by_run(folder, tag="loss"):
    runs = mi.open(folder).runs
    return {name: run.scalars(tag).step.tolist() for name, run in runs.items() if tag in run.tags()}


def findings(folder, rule="non-finite"):
    return [finding for finding in mi.diagnose(folder).findings if finding.rule == rule]
