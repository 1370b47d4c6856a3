"""`mindinsight doctor`"""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.choosing import repeatable
from mindinsight.cli.doctoring import choices_given, doctor_for, rule_options
from mindinsight.cli.output import print_json, print_table, warn, warn_of_all
from mindinsight.cli.results_text import print_wrapped, title_of
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.findings import SEVERITIES, Severity
from mindinsight.core.progress import progress_bar
from mindinsight.core.text import counted, listed, terminal_text
from mindinsight.doctor.choices import Choices, save_choices
from mindinsight.doctor.doctor import Doctor, claim_in
from mindinsight.doctor.results import Account, Claim, Coverage, Diagnosis
from mindinsight.doctor.watching import Watch
from mindinsight.doctor.webhook import Webhook

_RELATIONS = {None: "", "coincides": "coincides with ", "follows": "leads to ", "made": "made by "}
_EXIT_STATUSES = {"passed": 0, "failed": 1, "incomplete": 1, "nothing_examined": 2}
_MAX_OMISSIONS = 20


@click.command("doctor")
@click.argument("folder", type=options.PATH, metavar="DIR")
@repeatable("--run", "NAME", "Only this run.")
@rule_options
@click.option("--save", is_flag=True, help="Keep --off, --on, --set, --tag and --golden for DIR.")
@click.option("--reset", is_flag=True, help="Drop what was saved for DIR.")
@click.option("--rules", "lists_rules", is_flag=True, help="List the rules and their limits.")
@repeatable("--dismiss", "ID", "Hide this finding from now on.")
@repeatable("--restore", "ID", "Show this finding again.")
@click.option("--watch", is_flag=True, help="Follow the runs, and report each finding once.")
@click.option(
    "--interval",
    type=click.FloatRange(0.05, 86_400),
    default=3,
    show_default=True,
    metavar="SECONDS",
    help="How often --watch looks.",
)
@options.setting("--webhook", metavar="URL", help="Let --watch post each finding here.")
@click.option(
    "--severity",
    type=click.Choice(SEVERITIES),
    default="info",
    help="The mildest that --watch reports.  [default: info]",
)
@options.workspace
@options.cache_size
@options.as_json
def command(as_json: bool, watch: bool, **given: Any) -> None:
    """Say what is wrong with the runs below DIR, from their curves, layers, profiles and dumps.

    Exits with 1 if a finding is an error, if something cannot be read, or if no run has a loss.
    Exits with 2 if nothing was examined.

    Example: mindinsight doctor runs
    """
    context = click.get_current_context()
    for name in ("webhook", "interval", "severity") if not watch else ():
        if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name} is for --watch.")
    doctor = doctor_for(given, may_be_empty=watch or given["lists_rules"])
    if given["reset"]:
        save_choices(doctor.store, None)
    choices = choices_given(doctor, given)
    if given["save"]:
        save_choices(doctor.store, choices)
    for name in (*given["dismiss"], *given["restore"]):
        claim = claim_in(_diagnosed(doctor, choices, given["run"]), name)
        doctor.dismiss(claim, name in given["dismiss"])
    if given["lists_rules"]:
        _print_rules(doctor, choices, as_json)
    elif watch:
        webhook = Webhook(given["webhook"], doctor.store) if given["webhook"] else None
        following = Watch(doctor, choices, given["run"])
        _follow(following, webhook, given["interval"], given["severity"], as_json)
    else:
        found = _diagnosed(doctor, choices, given["run"])
        _print(found, doctor.store.all_diagnostics() + found.diagnostics, as_json)
        context.exit(_EXIT_STATUSES[found.outcome])


def _print(found: Diagnosis, diagnostics: list[Diagnostic], as_json: bool) -> None:
    if as_json:
        names = "findings", "accounts", "coverage", "outcome"
        print_json({**{name: getattr(found, name) for name in names}, "diagnostics": diagnostics})
    else:
        _print_diagnosis(found)
        warn_of_all(diagnostics)


def _diagnosed(doctor: Doctor, choices: Choices, runs: tuple[str, ...]) -> Diagnosis:
    with progress_bar("Examining", None) as report:

        def pace(names: list[str]) -> Iterator[str]:
            for done, name in enumerate(names):
                report(done / len(names))
                yield name

        return doctor.diagnose(choices, runs or None, pace=pace)


def _print_rules(doctor: Doctor, choices: Choices, as_json: bool) -> None:
    rules = doctor.catalogue.described(choices.off, choices.limits)
    if as_json:
        print_json({"rules": rules, "diagnostics": doctor.catalogue.diagnostics})
        return
    rows = [
        [
            one.name,
            "on" if one.is_on else "off",
            "  ".join(f"{own.name}={own.value:g}" for own in one.limits),
        ]
        for one in rules
    ]
    print_table(["rule", "is", "limits"], rows, 3)
    warn_of_all(doctor.catalogue.diagnostics)


def _print_diagnosis(found: Diagnosis) -> None:
    told = [one for one in found.accounts if one.stories]
    for account in told:
        _print_account(account)
    _print_coverage(found.coverage)
    dismissed = [f"{c.id} ({c.rule})" for one in found.accounts for c in one.dismissed]
    if dismissed:
        print_wrapped(f"Dismissed: {', '.join(dismissed)}. --restore ID shows one again.", 0)
    click.secho(_headline(found), bold=True)


def _headline(found: Diagnosis) -> str:
    """It is no all-clear unless everything was examined, by every rule."""
    coverage = found.coverage
    runs = counted(coverage.total, "run")
    if not coverage.examined:
        return f"Nothing was examined: no curve, profile or dump was read, in {runs}."
    if coverage.examined < coverage.total:
        runs = f"{coverage.examined:,} of {runs} examined"
    counts = [sum(one.severity == own for one in found.findings) for own in SEVERITIES]
    tally = ", ".join(map(counted, reversed(counts), ("error", "warning", "hint")))
    sentences = [f"{runs}: {tally}."]
    if coverage.omissions:
        sentences.append("Not everything could be examined, as listed above.")
    elif coverage.idle_rules and not found.findings:
        idle = sum(len(group.rules) for group in coverage.idle_rules)
        sentences.append(f"{counted(idle, 'rule')} lacked data, as listed above.")
    return " ".join(sentences)


def _print_coverage(coverage: Coverage) -> None:
    runs_by_message: dict[str, list[str]] = {}
    for omission in coverage.omissions:
        runs_by_message.setdefault(omission.message, []).extend(filter(None, [omission.run]))
    if coverage.archived:
        runs_by_message["Archived. --run NAME examines one all the same."] = coverage.archived
    lines = [f"{listed(runs)}: {text}" if runs else text for text, runs in runs_by_message.items()]
    if rest := len(lines[_MAX_OMISSIONS:]):
        lines[_MAX_OMISSIONS:] = [f"And {rest:,} more, which --json lists."]
    _print_list("Not examined", lines)
    lines = [
        f"{', '.join(idle.rules)}: {idle.description} ({counted(idle.runs, 'run')})"
        for idle in coverage.idle_rules
    ]
    _print_list("Rules without data, and what to log for them", lines)
    _print_list("Rules that are off", [", ".join(coverage.rules_off)] if coverage.rules_off else [])


def _print_list(title: str, lines: list[str]) -> None:
    if lines:
        click.secho(title, bold=True)
        for line in lines:
            print_wrapped(line, 2)
        click.echo()


def _print_account(account: Account) -> None:
    title = "The folder's own run" if account.run == "." else account.run
    click.secho(terminal_text(title), bold=True, underline=True)
    for story in account.stories:
        for claim in story.claims:
            _print_claim(claim, _RELATIONS[claim.relation])
        click.echo()
    for missing in account.missing:
        print_wrapped(missing.reason, 2)
        click.secho("".join(f"      {line}\n" for line in missing.code.splitlines()), fg="cyan")


def _print_claim(claim: Claim, opening: str) -> None:
    number = click.style(f"[{claim.id}]", dim=True)
    click.echo(f"  {terminal_text(opening)}{title_of(claim)}  {number}")
    print_wrapped(claim.message, 4)
    print_wrapped(claim.advice, 4, dim=True)


def _follow(
    watch: Watch, webhook: Webhook | None, interval: float, mildest: Severity, as_json: bool
) -> None:
    click.echo("Watching. Press Ctrl-C to stop.", err=True)
    wanted = SEVERITIES[SEVERITIES.index(mildest) :]
    with suppress(KeyboardInterrupt):
        for _, findings, diagnostics in watch.rounds(interval):
            warn_of_all(diagnostics)
            findings = [claim for claim in findings if claim.severity in wanted]
            for claim in findings:
                if as_json:
                    print_json(claim)
                else:
                    _print_claim(claim, f"{time.strftime('%H:%M:%S')} {claim.run}: ")
            if webhook and (failure := webhook.deliver(findings)):
                warn(failure)
