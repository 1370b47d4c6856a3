"""What to tell the user."""

from __future__ import annotations

from collections.abc import Mapping

AMBIGUOUS = "This name is PyTorch's only on some paths through the code. Give the import its own."
ASSUMED = "This was taken to be a tensor. If it is a NumPy array or the like, restore the call."
ASSUMED_LAYER = "This was taken to be a module. If it is something else, restore the call."
CUMULATIVE = "MindSpore has no cumulative average: running statistics now move by 0.1 a step."
DEVICE = "MindSpore runs all on one device. Choose it with mindspore.set_device."
DROPPED = "The result is not used, and MindSpore's layers do not work in place. Assign it."
FOREIGN_BASE = "The base class was taken to be a module. Convert its file too."
IN_PLACE = "inplace=True was dropped. That matters only if the input is used again afterwards."
MODE = "A cell starts in evaluation mode, unlike a module. Call set_train() before training."
NAMES = "Norms call their weight and bias gamma and beta, which a filter by name must know."
PRECISION = "Use the cell's to_float, or mindspore.amp."
RANDOM = "The same seed gives other numbers than in PyTorch."
SUBCLASS = "MindSpore's class takes other arguments. Derive from nn.Cell, and hold the layer."
UNCHECKED = "There is no rule for this method. See whether mindspore.Tensor has one that agrees."

_GRADIENTS = "Get gradients from mindspore.value_and_grad, and call the optimizer with them."
_CHECKPOINTS = "Use mindspore.save_checkpoint and load_checkpoint, or load_torch_weights."
_HOOKS = "A cell's hooks take other arguments, and run in PyNative mode only."

RESHAPING = {"squeeze", "unsqueeze", "transpose", "swapaxes", "t", "detach"}
"""What these do in place is not to write values."""
_UNCHECKED_METHODS = (
    "addcmul baddbmm index_add index_fill kthvalue masked_scatter masked_select multinomial "
    "new_full new_tensor scatter scatter_add unflatten unfold"
)
METHODS = {
    **dict.fromkeys(_UNCHECKED_METHODS.split(), UNCHECKED),
    "backward": _GRADIENTS,
    "zero_grad": "MindSpore does not accumulate gradients. Remove this call.",
    "requires_grad_": "Set requires_grad on each Parameter.",
    "state_dict": _CHECKPOINTS,
    "load_state_dict": _CHECKPOINTS,
    "flatten_parameters": "MindSpore has no need of it. Remove this call.",
    "register_forward_hook": _HOOKS,
    "register_full_backward_hook": _HOOKS,
}
ATTRIBUTES = {"grad": _GRADIENTS, "is_cuda": DEVICE}
_BY_PREFIX = {
    "torch.optim.lr_scheduler": "Give the optimizer a list of rates, or a LearningRateSchedule.",
    "torch.optim": "Use the optimizer in mindspore.nn, and check its defaults. " + _GRADIENTS,
    "torch.autograd.Function": "Write a Cell with construct and bprop.",
    "torch.autograd": _GRADIENTS,
    "torch.utils.data": "Wrap the data in mindspore.dataset.GeneratorDataset, and batch that.",
    "torch.utils.checkpoint": "Call recompute() on the cell.",
    "torch.nn.utils.rnn": "MindSpore's recurrent layers take padded input and seq_length.",
    "torch.nn.utils.clip_grad": "Apply ops.clip_by_global_norm to the gradients.",
    "torch.nn.InstanceNorm": "Use nn.GroupNorm with a group for each channel.",
    "torch.nn.DataParallel": "Start the script with msrun, in data-parallel mode.",
    "torch.distributed": "Use mindspore.communication, and start the script with msrun.",
    "torch.einsum": "ops.einsum has no CPU kernel. Write it with matmul and permute.",
    "torch.cuda.amp": "Use mindspore.amp.",
    "torch.amp": "Use mindspore.amp.",
    "torch.cuda": DEVICE,
    "torch.backends": "MindSpore has no such setting. Remove it.",
    "torch.jit": "Use mindspore.jit.",
    "torch.compile": "Use mindspore.jit.",
    "torch.save": _CHECKPOINTS,
    "torch.load": _CHECKPOINTS,
    "torchvision.models": "Convert the model's own source, or export it to ONNX and convert that.",
    "torchvision": "Use mindspore.dataset and mindspore.dataset.vision.",
}


def about(name: str, mismatch: str = "") -> str:
    """For a name without a rule, or a call that its rule does not fit."""
    if mismatch:
        return f"Here {mismatch}. Write this call by hand, and compare its result."
    found = (text for prefix, text in _BY_PREFIX.items() if name.startswith(prefix))
    return next(found, "There is no rule for this. Look for it in mindspore.nn and mindspore.ops.")


def renamed(names: Mapping[str, str]) -> str:
    return f"Some of MindSpore's layers call this {' or '.join(dict.fromkeys(names.values()))}."
