"""Training a classifier by a plan, recorded as a careful user would."""

import time
from contextlib import ExitStack

import numpy as np

import mindinsight as mi
from mindinsight.accuracy import GradientMonitor
from tests.support.clinic.learners import LEARNERS
from tests.support.clinic.models import MODELS, data
from tests.support.monitored import one_thread

TAGS = (
    ("loss/auto", "eval/loss", "learning_rate/auto", "loss_scale"),
    ("train/loss", "eval/loss", "train/learning_rate", "train/loss_scale"),
    ("train_loss_step", "val_loss", "lr-Adam", "amp_scale"),
)
_HELD_OUT, _EVALUATIONS = 350, 20


def _batches(plan, inputs, labels, chance):
    if plan.has_random_labels:
        labels = chance.permutation(labels)
    order = np.argsort(labels, kind="stable") if plan.order == "sorted" else np.arange(len(labels))
    done = 0
    while True:
        order = chance.permutation(order) if plan.order == "shuffled" else order
        for start in range(0, len(order) - plan.batch + 1, plan.batch):
            time.sleep(plan.delay((done := done + 1) / plan.steps))
            yield (
                inputs[order[start : start + plan.batch]],
                labels[order[start : start + plan.batch]],
            )


class _Training:
    def __init__(self, folder, framework, model, plan, seed):
        self.folder, self.plan, self.tags = folder, plan, TAGS[seed % len(TAGS)]
        self.learner = LEARNERS[framework](MODELS[model], plan, seed)
        chance = np.random.default_rng(seed)
        inputs, labels = data(MODELS[model].data)
        order = chance.permutation(len(labels))
        held, own = order[:_HELD_OUT], order[_HELD_OUT:][: plan.examples]
        self.held_out = inputs[held], labels[held]
        self.batches = _batches(plan, inputs[own], labels[own], chance)
        self.fault_step, self.leaked = round(plan.fault_at * plan.steps) + seed % 7, []

    def run(self, steps, hangs=False):
        learner = self.learner
        record = mi.SummaryRecord(self.folder, collect_hardware=True)
        with ExitStack() as stack:
            monitor = GradientMonitor(learner.network, learner.optimizer, record, every=5)
            stack.enter_context(monitor)
            batches = (next(self.batches) for _ in steps)
            if self.plan.is_profiled:
                profile = mi.ProfileRecord(self.folder, (20, 30), learner.network)
                batches = stack.enter_context(profile).batches(batches)
            for step, batch in zip(steps, batches):
                monitor.step = step
                self._step(record, step, *batch)
        (record.flush if hangs else record.close)()

    def _step(self, record, step, inputs, labels):
        plan, learner = self.plan, self.learner
        factor = (
            {"nan": np.nan, "corrupt": 255}.get(plan.event, 1) if step == self.fault_step else 1
        )
        if factor != 1:
            inputs, labels = inputs * np.float32(factor), np.roll(labels, 1)
        rate = (plan.adam_rate or learner.model.rate) * plan.schedule(step / plan.steps)
        loss = learner.step(
            inputs, labels, rate, plan.event == "poison" and step >= self.fault_step
        )
        self.leaked.append(np.ones(plan.leaked_bytes, np.uint8))
        values = {self.tags[0]: loss, self.tags[2]: rate}
        if learner.scale:
            values[self.tags[3]] = learner.scale
        if step % (plan.steps // _EVALUATIONS) == 0:
            values[self.tags[1]], activations = learner.evaluate(*self.held_out)
            named = {f"activations/{name}": one for name, one in activations.items()}
            for tag, array in {**named, **learner.weights()}.items():
                record.add_value("histogram", tag, array)
        for tag, value in values.items():
            record.add_value("scalar", tag, value)
        record.record(step)


@one_thread()
def train(folder, framework, model, plan, seed):
    """After `hang`, the record stays open for as long as this process lives."""
    training = _Training(folder, framework, model, plan, seed)
    learner, event, stop = training.learner, plan.event, training.fault_step
    if event not in ("hang", "resume", "lose optimizer", "lose weights"):
        return training.run(range(1, plan.steps + 1))
    initial = learner.weights()
    training.run(range(1, stop), hangs=event == "hang")
    for name, values in initial.items() if event == "lose weights" else ():
        learner.assign(name, values)
    if event == "lose optimizer":
        learner.renew_optimizer()
    return None if event == "hang" else training.run(range(stop, plan.steps + 1))
