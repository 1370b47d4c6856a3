"""`mindoptimizer`"""

from __future__ import annotations

import sys
from collections import Counter
from typing import Any

import click

from mindinsight.cli import SETTINGS, options
from mindinsight.cli.output import Failure, failures, print_json
from mindinsight.core.signals import interrupt_on_signals
from mindinsight.core.text import path_text, terminal_text
from mindinsight.core.version import VERSION
from mindinsight.formats.trial_record import State, Trial
from mindinsight.lineage.cells import cell_text
from mindinsight.lineage.studies import Study
from mindinsight.tuner.config import read_config
from mindinsight.tuner.search import Options, search
from mindinsight.tuner.trial import LOG_FILE

_INTERRUPTED = 130
_COUNT: dict[str, Any] = {
    "type": click.IntRange(1),
    "default": 1,
    "metavar": "N",
    "show_default": True,
}


@click.command("mindoptimizer", context_settings=SETTINGS, no_args_is_help=True)
@click.version_option(VERSION, message="mindoptimizer (%(version)s)")
@click.option(
    "--config",
    required=True,
    type=options.PATH,
    metavar="YAML",
    help="The file that describes the study.",
)
@click.option("--iter", "iterations", help="How many trials to run.", **_COUNT)
@click.option("--parallel", help="How many trials run at once.", **_COUNT)
@click.option("--keep-going", is_flag=True, help="Go on after a trial has failed.")
@click.option("--seed", type=int, metavar="N", help="Make the choice of trials repeatable.")
@click.option("--quiet", is_flag=True, help="Leave the trials' own output in their logs.")
@options.as_json
@options.workspace
def main(config: str, quiet: bool, as_json: bool, **given: Any) -> None:
    """Tune a training's hyper-parameters by running it again and again.

    It learns from the runs that are already in the folder. After an interruption, the same
    command does the trials that are left.

    Example: mindoptimizer --config study.yaml --iter 20
    """
    failed: list[Trial] = []

    def tell(run: str, trial: Trial) -> None:
        _say(_news(run, trial))
        if trial.state is State.FAILED:
            failed.append(trial)
            for line in trial.output.splitlines():
                _say(f"  | {line.expandtabs()}")
            _say(f"  Its whole output is in {path_text(study.base_dir / run / LOG_FILE)}")

    interrupt_on_signals()
    echo = None if quiet or as_json or given["parallel"] > 1 else _echo
    with failures():
        study = read_config(config)
        _say(f"Tuning {study.target.name}: {study.target.goal.text}. target.goal sets that.")
        try:
            result = search(study, Options(on_message=_say, on_trial=tell, on_output=echo, **given))
        except KeyboardInterrupt:
            raise Failure(
                "Interrupted. The same command resumes the study.", _INTERRUPTED
            ) from None
        if as_json:
            print_json(result.described())
        else:
            _print(result)
    if failed and not given["keep_going"]:
        raise Failure(f"Trial {failed[0].number} failed. --keep-going would go on regardless.", 1)
    if result.best is None:
        raise Failure("No trial gave a finite result.", 1)


def _say(message: str) -> None:
    click.echo(terminal_text(message), err=True)


def _echo(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.flush()


def _settings(trial: Trial) -> str:
    return "  ".join(f"{name}={cell_text(value, 6)}" for name, value in trial.parameters.items())


def _news(run: str, trial: Trial) -> str:
    if trial.ended is None:
        return f"Trial {trial.number} begins in {run}: {_settings(trial)}"
    outcome = trial.reason if trial.value is None else f"{trial.study.target} = {trial.value:.6g}"
    seconds = trial.ended - trial.began
    return f"Trial {trial.number} {trial.state.value} after {seconds:.1f} s. {outcome}".rstrip()


def _print(study: Study) -> None:
    states = Counter(trial.state.value for trial in study.trials.values())
    counts = ", ".join(f"{count} {state}" for state, count in states.items())
    click.echo(terminal_text(f"Study {study.name}: {counts}."))
    if study.best:
        best = study.trials[study.best]
        result = f"{best.study.target} = {best.value:.6g} ({best.study.goal.text})"
        click.echo(terminal_text(f"Best: {result} in {study.best}, with {_settings(best)}"))


if __name__ == "__main__":
    main()
