"""`mindconverter`"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
import msgspec

from mindinsight import converter
from mindinsight.cli import SETTINGS, options
from mindinsight.cli.gating import fail_on_gaps
from mindinsight.cli.output import Failure, failures, print_json
from mindinsight.core.text import counted, listed, path_text, terminal_text
from mindinsight.core.version import VERSION

_LISTS = ("--shape", "--input_nodes", "--output_nodes")


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A list's flag takes all the words that follow it, as MindConverter 1.7's does."""
        spread, flag = list[str](), ""
        for word in args:
            if word.startswith("-"):
                flag = word if word in _LISTS else ""
            elif flag and spread[-1] != flag:
                spread.append(flag)
            spread.append(word)
        return super().parse_args(ctx, spread)


def _shapes(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[list[int]]:
    if wrong := [
        one for one in given if not re.fullmatch(r",|[1-9]\d{0,9}(, ?[1-9]\d{0,9})*,?", one)
    ]:
        raise click.BadParameter(f"{wrong[0]!r} is no shape, such as 1,3,224,224.")
    return [[int(size) for size in one.split(",") if size] for one in given]


@click.command("mindconverter", cls=_Command, context_settings=SETTINGS, no_args_is_help=True)
@click.version_option(VERSION, message="mindconverter (%(version)s)")
@click.option(
    "--in_file",
    type=options.PATH,
    metavar="FILE",
    help="PyTorch source to rewrite. It is never run.",
)
@click.option(
    "--model_file",
    type=options.PATH,
    metavar="FILE",
    help="ONNX, a frozen graph of TensorFlow, or TorchScript. TorchScript is a program: convert "
    "only files that you trust.",
)
@click.option(
    "--shape",
    "shapes",
    multiple=True,
    callback=_shapes,
    metavar="1,3,224,224…",
    help="Each input's.",
)
@click.option("--input_nodes", multiple=True, metavar="NAME…", help="Begin at these tensors.")
@click.option("--output_nodes", multiple=True, metavar="NAME…", help="End at these tensors.")
@click.option(
    "--inputs",
    type=options.PATH,
    metavar="NPZ",
    help="Arrays to check with, in place of random ones.",
)
@click.option(
    "--output",
    "output_dir",
    default="output",
    show_default=True,
    type=options.PATH,
    metavar="DIR",
    help="Where the script and its weights go.",
)
@click.option(
    "--report",
    "report_dir",
    type=options.PATH,
    metavar="DIR",
    help="Where the report goes, if not there.",
)
@click.option("--overwrite", is_flag=True, help="Replace a script that has been edited.")
@click.option("--no_verify", is_flag=True, help="Run neither the model nor the script.")
@click.option(
    "--check",
    type=options.PATH,
    metavar="SCRIPT",
    help="Only verify this script against the model.",
)
@click.option(
    "--fix_checkpoint",
    type=options.PATH,
    metavar="SCRIPT",
    help="Run a script whose layers were renamed, and rename its weights to match.",
)
@options.as_json
def main(
    in_file: str | None,
    model_file: str | None,
    fix_checkpoint: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Convert a model or PyTorch source to a MindSpore script, and check the numbers.

    Example: mindconverter --model_file resnet50.onnx --output converted
    """
    result: Any
    with failures(), _needing_extra():
        if in_file:
            result = converter.convert_source(in_file, given["output_dir"], given["report_dir"])
            lines = _of_source(result)
        elif fix_checkpoint:
            result = {"renamed": (names := converter.fix_checkpoint(fix_checkpoint))}
            lines = iter(
                [
                    *(f"{old} → {new}" for old, new in names.items()),
                    f"Renamed {counted(len(names), 'weight')}. The outputs are as before.",
                ]
            )
        elif model_file:
            given["verify"] = not given.pop("no_verify")
            result = converter.convert_model(model_file, **given)
            lines = _of_model(result)
        elif given["check"]:
            raise click.UsageError(
                "--check needs --model_file. For a live module, call pytorch2mindspore with check=."
            )
        else:
            raise click.UsageError("Give --model_file, --in_file or --fix_checkpoint.")
        is_complete = getattr(result, "is_complete", True)
        if as_json:
            print_json(
                {**msgspec.to_builtins(result, enc_hook=path_text), "is_complete": is_complete}
            )
        for line in () if as_json else lines:
            click.echo(terminal_text(line))
    if not is_complete:
        raise click.exceptions.Exit(1)
    if model_file and given["check"] and result.verification.verdict == "unchecked":
        fail_on_gaps([result.verification.message])


@contextmanager
def _needing_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise Failure(
            f"mindconverter needs the [convert] extra: {error.name} is missing.", 2
        ) from None


def _of_source(result: Any) -> Iterator[str]:
    for one in result.remarks:
        yield (
            f"Line {one.line}: {'' if one.is_converted else 'not converted: '}{one.name}. "
            f"{one.advice}"
        )
    yield from (f"Wrote {path_text(path)}" for path in (result.script, result.report))


def _of_model(result: Any) -> Iterator[str]:
    yield f"Script: {path_text(result.script)}"
    if checkpoints := result.checkpoints:
        yield f"Weights: {listed(list(map(path_text, checkpoints)))}"
    yield f"Report: {path_text(result.report)}"
    yield from result.verdict()


if __name__ == "__main__":
    main()
