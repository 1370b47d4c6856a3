"""Which steps a collector records, and the number that each gets."""

from __future__ import annotations

from dataclasses import dataclass

_DEFAULT_TENSOR_COUNT = 20


@dataclass(frozen=True)
class Schedule:
    """Ticks count the steps of one `train` call from 1, or its epochs when the dataset is sunk."""

    frequency: int
    tensor_frequency: int | None
    total_ticks: int

    def is_due(self, tick: int) -> bool:
        return tick == 1 or tick % self.frequency == 0

    def is_tensor_due(self, tick: int) -> bool:
        """Tensors are large, so by default about 20 are spread over the training."""
        if self.tensor_frequency:
            return tick == 1 or tick % self.tensor_frequency == 0
        if self.total_ticks < self.frequency * _DEFAULT_TENSOR_COUNT:
            return self.is_due(tick)
        return tick == 1 or tick % (self.total_ticks // (_DEFAULT_TENSOR_COUNT - 1)) == 0


def step_offset(first_step: int, first_epoch: int, steps_per_epoch: int, last_step: int) -> int:
    """What to add to MindSpore's step, which starts from 1 in every `train` call.

    Without it, a training resumed with `initial_epoch`, or continued by a second call, would
    look like a new training from step 1.
    """
    skipped = (first_epoch - 1) * steps_per_epoch
    if first_step > steps_per_epoch:  # MindSpore has restored its own count.
        return 0
    return skipped or last_step
