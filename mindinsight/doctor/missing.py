"""The evidence that would take a run's findings further, and how to record it."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from mindinsight.doctor.results import Claim, Missing

_ABOUT_RATE = ("loss-spike", "loss-divergence", "non-finite", "no-learning", "resume-jump")
_ABOUT_LAYERS = (*_ABOUT_RATE[:4], "gradient-growth", "weight-growth", "loss-scale-collapse")
_ABOUT_OPERATORS = ("non-finite", "loss-scale-collapse")
_KEPT_STEPS = 8


def missing(claims: list[Claim], has: Collection[str], is_collected: bool) -> Iterator[Missing]:
    """`has` names what is there, and `origin` is a dump that shows a non-finite value, or may yet.

    A run that `is_collected` was trained by MindSpore's `Model`.
    """

    def first_of(rules: Collection[str]) -> Claim | None:
        return next((one for one in claims if one.rule in rules and one.severity != "info"), None)

    if "loss" not in has:
        yield Missing(
            "loss",
            "No scalar is named like a training loss, so most rules cannot judge this run. Record "
            "one, or name its tag with --tag loss=TAG.",
            'record.add_value("scalar", "loss", loss)\nrecord.record(step)',
        )
    if "origin" not in has and (odd := first_of(_ABOUT_OPERATORS)):
        steps = f"range({max((odd.step or 0) - 5 * _KEPT_STEPS, 1)}, {(odd.step or 0) + 10})"
        # `capture` counts the network's calls, which need not be the run's steps.
        chosen = f"steps={steps}, " * is_collected
        choices = f'"RUN/dump", {chosen}keep_last={_KEPT_STEPS}'
        choices += ", overwrite=True" * ("dump" in has)
        yield Missing(
            "dump",
            "The run's dump holds no such value. It may end too early: it counts each call of the "
            "network as a step, from 1."
            if "dump" in has
            else "A dump in the run's folder would name the operator and the line that make the "
            "value.",
            f"callbacks.append(mi.CaptureCollector({choices}))  # In PyNative mode."
            if is_collected
            else f"with mi.capture(network, {choices}):\n    train()",
        )
    if "gradients" not in has and first_of(_ABOUT_LAYERS):
        yield Missing(
            "gradients",
            "Each layer's gradient and update would show where it begins.",
            "from mindinsight.accuracy import GradientMonitor\n\n"
            'with GradientMonitor(network, optimizer, "RUN", every=10):\n    train()',
        )
    if "learning_rate" not in has and first_of(_ABOUT_RATE):
        yield Missing(
            "learning_rate",
            "The learning rate would show whether the schedule has a part in it.",
            'record.add_value("scalar", "learning_rate", scheduler.get_last_lr()[0])',
        )
    if "profile" not in has and (slow := first_of(("falling-throughput", "memory-growth"))):
        steps = f"({(slow.step or 0) + 1}, {(slow.step or 0) + 10})"
        yield Missing(
            "profile",
            "A profile in the run's folder would show where the time and the memory go.",
            f'callbacks.append(mi.ProfileCollector("RUN", {steps}))'
            if is_collected
            else f'with mi.ProfileRecord("RUN", {steps}, network, memory=True) as profile:\n'
            "    for batch in profile.batches(loader):\n        train(batch)",
        )
