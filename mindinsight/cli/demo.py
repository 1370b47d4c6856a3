"""`mindinsight demo`"""

from __future__ import annotations

import importlib.util
import os
import signal
import subprocess
import sys
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from mindinsight.cli import options
from mindinsight.cli.output import Failure, warn
from mindinsight.cli.start import announce, start_failures
from mindinsight.core import links
from mindinsight.core.settings import ServerSettings, folder_path, workspace_path
from mindinsight.core.signals import interrupt_on_signals
from mindinsight.demo import profiles, study
from mindinsight.demo.processes import avoid_slow_kernels, run_module
from mindinsight.demo.recipes import FINISHED, LIVE, MODELS, SWEEP, VIEWS
from mindinsight.server import process
from mindinsight.store.notebook import Notebook

# The live run is slowed down, so that there is something to watch for some minutes.
_LIVE_HEAD_START = 40
_LIVE_STEP_SECONDS = 0.5


@click.command("demo")
@click.option(
    "--summary-base-dir",
    "--logdir",
    type=options.PATH,
    metavar="DIR",
    help="Folder to train into.  [default: a new one in the workspace]",
)
@options.port
@options.workspace
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(
    summary_base_dir: str | None, port: int, workspace: str | None, no_browser: bool
) -> None:
    """Train real runs on the CPU, and serve them while one more trains.

    Example: mindinsight demo
    """
    if importlib.util.find_spec("mindspore") is None:
        raise Failure(
            "The demo trains with MindSpore, which is not installed. "
            "Install MindInsight with its [mindspore] extra, on Python 3.9 to 3.12.",
            1,
        )
    avoid_slow_kernels()
    home = workspace_path(workspace)
    with start_failures():
        folder = folder_path(summary_base_dir or home / "demo" / time.strftime("%Y%m%d-%H%M%S"))
        access = process.access_settings("127.0.0.1")
        settings = ServerSettings(str(folder), str(home), port=port, reload_interval=1, **access)
        folder.mkdir(parents=True, exist_ok=True)
        addresses = _save_views(folder, home)
        server = process.spawn(settings, process.listen(settings))
    tuner = study.start(folder, home) if importlib.util.find_spec("optuna") else None
    page = f"{settings.address}/" + ("" if settings.admits_owner else f"?token={settings.token}")
    click.echo(f"Training takes a few minutes. {page} shows each run as it goes.", err=True)

    def show() -> None:
        announce(settings)
        click.echo(f"Start here: {page}#{addresses[0]}")
        click.echo(f"The run {LIVE.name!r} is training now. Press Ctrl-C to stop.")
        if not no_browser and _may_open_browser(settings):
            webbrowser.open(f"{page}#{addresses[0]}")

    try:
        with suppress(KeyboardInterrupt):
            _train(folder, tuner, show, lambda: server.poll() is None)
            server.wait()
    finally:
        for child in filter(None, (tuner, server)):
            child.send_signal(signal.SIGINT)
            child.wait()


def _may_open_browser(settings: ServerSettings) -> bool:
    """Except on macOS, the address goes into a command line, where all users could see a token."""
    if sys.platform == "darwin":
        return True
    return settings.admits_owner and bool(os.environ.get("DISPLAY"))


def _save_views(folder: Path, workspace: Path) -> list[str]:
    addresses = {name: links.address(tab, query) for name, (tab, query) in VIEWS.items()}
    for name, address in addresses.items():
        Notebook(workspace).save_view(folder, [], name, address)
    return list(addresses.values())


def _train(
    folder: Path,
    tuner: subprocess.Popen[bytes] | None,
    show: Callable[[], None],
    is_served: Callable[[], bool],
) -> None:
    from rich import progress
    from rich.console import Console

    interrupt_on_signals()
    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True)) as bars:
        swept = bars.add_task("sweep", total=len(SWEEP))
        tasks = [bars.add_task(recipe.name, total=recipe.steps, start=False) for recipe in FINISHED]
        from mindinsight.demo import networks, sweep  # Importing MindSpore takes seconds.
        from mindinsight.demo.training import Trainer

        interrupt_on_signals()  # MindSpore has put in handlers of its own.
        networks.record_graphs(folder / MODELS)
        _train_apart(folder)
        trainer = Trainer()
        for setting in SWEEP:
            sweep.train(setting, folder)
            bars.advance(swept)
        # The main runs come last, so that they are among the newest, which the page selects.
        if tuner is None:
            warn("The demo has no study, since tuning needs the [tune] extra.")
        elif tuner.wait():
            warn("The demo's study failed. The page's tab Tuning says why.")

        for remark in profiles.record_all(folder):  # Now that nothing else trains.
            warn(remark)

        def advance(task: progress.TaskID, _: int) -> None:
            bars.advance(task)

        for recipe, task in zip(FINISHED, tasks):
            bars.start_task(task)
            trainer.train(recipe, folder, partial(advance, task))

    def pace(step: int) -> None:
        interrupt_on_signals()  # Each training puts MindSpore's in again.
        if step == _LIVE_HEAD_START:
            show()
        if not is_served():
            raise KeyboardInterrupt
        time.sleep(_LIVE_STEP_SECONDS if step > _LIVE_HEAD_START else 0)

    trainer.train(LIVE, folder, pace)
    interrupt_on_signals()


def _train_apart(folder: Path) -> None:
    for name, what in (("port", "port"), ("explained", "explanation")):
        if failure := run_module(f"mindinsight.demo.{name}", folder):
            warn(f"The demo's {what} failed: {failure}")
