"""`mindwizard`"""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import click

from mindinsight.cli import SETTINGS, options
from mindinsight.cli.output import Failure, failures, print_json
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.text import path_text, terminal_text
from mindinsight.core.version import VERSION
from mindinsight.wizard import FolderError, Project, choices, create_project
from mindinsight.wizard.folder import free_folder


def _choice(flag: str, among: Iterable[str], meaning: str) -> Callable[[Any], Any]:
    names = list(among)
    kind = click.Choice(names, case_sensitive=False)
    return click.option(flag, type=kind, metavar=f"[{'|'.join(names)}]", help=meaning)


@click.command("mindwizard", context_settings=SETTINGS, no_args_is_help=True)
@click.version_option(VERSION, message="mindwizard (%(version)s)")
@click.argument("name")
@_choice("--network", choices.NETWORKS, "The network. With this flag, nothing is asked.")
@_choice("--loss", choices.LOSSES, "The loss function.")
@_choice("--optimizer", choices.OPTIMIZERS, "The optimizer.  [default: Momentum]")
@_choice("--dataset", choices.DATASETS, "The dataset.  [default: MNIST for lenet, else Cifar10]")
@options.as_json
def main(name: str, as_json: bool, **flags: str | None) -> None:
    """Write a MindSpore project into the folder NAME, which must be new or empty.

    The project trains, evaluates and records for MindInsight. Until you give it a dataset's
    folder, it uses generated data. Without --network, the wizard asks for what no flag has chosen.

    Example: mindwizard digits --network lenet --optimizer Adam
    """
    chosen = {key: value for key, value in flags.items() if value}
    with failures():
        try:
            free_folder(name)  # Before anyone answers questions in vain.
            project = create_project(name, **(chosen if "network" in chosen else _complete(chosen)))
        except FolderError as error:
            raise Failure(str(error), 1) from None
        if as_json:
            print_json({**dataclasses.asdict(project), "folder": path_text(project.folder)})
        else:
            _print(project)


def _complete(chosen: Mapping[str, str]) -> dict[str, str]:
    network = _ask(choices.NETWORK)
    questions = choices.questions_after(network)
    return {"network": network, **{one.key: chosen.get(one.key) or _ask(one) for one in questions}}


def _ask(question: choices.Question) -> str:
    """Takes an option's number or its name, and asks again after anything else."""
    numbered = {str(number): option for number, option in enumerate(question.options, 1)}
    click.echo(f"Select {question.subject}:", err=True)
    for number, option in numbered.items():
        click.echo(f"  {number}: {option}{' (default)' * (option == question.default)}", err=True)
    while True:
        answer = _read_answer(question)
        try:
            return question.resolve(numbered.get(answer, answer) or None)
        except InvalidValueError:
            click.echo(f"Answer with {' or '.join(numbered)}.", err=True)


def _read_answer(question: choices.Question) -> str:
    # click.prompt writes to standard output, and takes the end of input for Ctrl-C.
    click.echo("> ", nl=False, err=True)
    line = sys.stdin.buffer.readline() if sys.stdin else b""
    if not (line and sys.stdin.isatty()):  # Only a terminal echoes the end of the line.
        click.echo(err=True)
    if not line:
        message = f"The input ended before {question.subject} was selected."
        raise Failure(message, 1, ["With --network, nothing is asked. --help lists the flags."])
    return line.decode(errors="replace").strip()


def _print(project: Project) -> None:
    what = f"{project.network} on {project.dataset} with {project.optimizer}"
    click.echo(terminal_text(f"Created {path_text(project.folder)}: {what}."))
    click.echo("Try it on generated data:")
    steps = (project.first_run, "python eval.py", "mindinsight start --summary-base-dir runs")
    for command in (f"cd {project.folder.name}", *steps):
        click.echo(f"  {command}")


if __name__ == "__main__":
    main()
